"""Alpha-beta, with its table, move ordering, quiescence and selective search."""
