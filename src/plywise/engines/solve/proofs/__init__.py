"""Proving one value by search: null-window alpha-beta and df-pn, on one table."""
