"""Whole games between alpha-beta searches, with no return to Python."""
