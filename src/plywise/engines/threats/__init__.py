"""Threat-space search, for games that are won by taking every point of a line."""
