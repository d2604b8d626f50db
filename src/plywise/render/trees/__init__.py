"""A searched tree as text and as pictures."""
