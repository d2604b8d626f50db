"""From the rules in Python to a rules table: profile, infer, lay out, emit and verify."""
