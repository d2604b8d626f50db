"""Whole games between our own players, in native code."""
