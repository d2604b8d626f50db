"""No-limit Texas hold'em: its rules and records, a solver for ranges, and a player."""
