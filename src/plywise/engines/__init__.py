"""Algorithms over the rules table. None of them knows any game."""
