"""A game played against itself, to answer its designer's questions."""
