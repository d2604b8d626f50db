"""Searching a game with hidden information, through positions that the mover cannot rule out."""
