"""Saved games, and other programs' records."""
