"""`plywise.rules`: compiled rules for people who write their own algorithm."""
