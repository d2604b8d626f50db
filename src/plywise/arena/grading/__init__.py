"""Marking a class's evaluations, each alone against the same opponents."""
