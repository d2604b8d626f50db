"""Gambit's files: trees in `.efg`, and tables of payoffs in `.nfg`."""
