"""Matches: who plays whom, the referee, the workers, the log and the statistics."""
