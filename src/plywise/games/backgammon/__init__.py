"""Backgammon: its rules and its notation."""
