"""`Game` and its hooks, history, notation, views and results."""
