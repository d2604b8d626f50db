"""A study as a summary, a page and a table."""
