"""Endgame databases: every position with few pieces, by the game's own numbering."""
