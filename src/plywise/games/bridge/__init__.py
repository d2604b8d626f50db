"""The card play of contract bridge."""
