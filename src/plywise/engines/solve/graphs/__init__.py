"""Solving every position: retrograde analysis, backward induction and value iteration."""
