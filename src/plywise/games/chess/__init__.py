"""Chess: its rules, evaluation and notations, and the Universal Chess Interface."""
