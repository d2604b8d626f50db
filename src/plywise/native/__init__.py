"""From a game's Python rules to the rules table that engines call."""
