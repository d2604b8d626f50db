"""Games, players, results and errors: what every other package builds on."""
