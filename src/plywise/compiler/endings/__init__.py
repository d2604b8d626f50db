"""What the source of `utility` shows about every ending, including those that no game has met."""
