"""CFR for two players whose moves are public, with every private hand at once as a vector."""
