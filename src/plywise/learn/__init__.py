"""Players that learn: self-play, and fitting evaluations to it."""
