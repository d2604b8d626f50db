"""Training with no method: candidates learn, and race each other at equal time."""
