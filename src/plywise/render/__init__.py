"""Drawing positions and results."""
