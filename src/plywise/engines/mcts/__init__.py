"""Monte Carlo tree search: plain UCT, our best, and PUCT."""
