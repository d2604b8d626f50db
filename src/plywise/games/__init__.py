"""The built-in games, and loading and saving any game."""
