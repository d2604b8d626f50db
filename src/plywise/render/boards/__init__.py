"""A position as a picture that can be clicked."""
