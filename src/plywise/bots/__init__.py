"""`plywise.export`: a game, an engine and their machine code as one file of plain Python."""
