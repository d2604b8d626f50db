"""Minimax, alpha-beta, max^n, expectiminimax and UCT."""
