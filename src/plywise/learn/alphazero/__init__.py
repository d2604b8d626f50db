"""A policy and value network, trained on its own searches."""
