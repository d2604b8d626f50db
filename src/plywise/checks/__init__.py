"""`check`: what kind of game this is, and what is wrong with its rules."""
