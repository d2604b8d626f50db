"""Exact solutions: proofs by search, and the values of every position of a game."""
