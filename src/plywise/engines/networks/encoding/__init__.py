"""Games as numbers, for networks."""
