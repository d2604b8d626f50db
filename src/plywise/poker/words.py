"""How people type a bet, as patterns in any letter case."""

RAISING = r"(?:raise|bet|cbr|r|b)\s*(?:to\s*)?\$?(-?[0-9]{1,18}(?:\.[0-9]{0,9})?)"
ALL_IN = r"all[\s-]?in|shove"
SHORT_MOVES = {"f": "fold", "x": "check", "k": "check"}
