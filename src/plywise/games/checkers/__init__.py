"""English checkers: its rules, evaluation, endgame numbering and notations."""
