"""The stated limits. docs/limits.md lists them for users."""

MAX_MOVES = 1 << 20
"""Legal moves in one position."""

MAX_DEPTH = 2000
"""Plies from the root of a search or of a perft."""

MAX_DRAWS = 1000
"""In one move, or in the setting up."""

MAX_INT_BITS = 4095
"""The magnitude of an integer in compiled rules."""

MAX_STATE_BYTES = 4 << 20
"""One compiled position."""

MAX_PLAYERS = 64

MAX_SCRATCH_BYTES = 256 << 20
"""The lists, sets and dicts that one call of a compiled rule may build."""

DEFAULT_MEMORY = 256 << 20
LONGEST_LINE, MOST_LINES = 5, 4000
ENDGAME_MEMORY = 7 << 29
SOLVING_MEMORY = 1 << 30
"""The default for a solve, or a quarter of the machine's memory if that is less."""
MIN_MEMORY = 1 << 20

MAX_THREADS = 64

RANDOM_BITS = 32
"""In the number that `playout_move` is given."""

MAX_TREE_NODES = 5_000_000
MAX_NODES_DRAWN = 1000
MAX_PROFILES = 1_000_000
"""The cells of a normal form."""
MAX_EQUILIBRIA = 10_000
MAX_EXACT_SEQUENCES = 3000

MASK_BITS = 64
"""How many of a network's inputs each of `input_masks` stands for."""
SUM_TOLERANCE = 1e-9
"""Payoffs have a sum if they are within this share of the largest of them."""
MAX_CACHE_BYTES = 256 << 20
MAX_COMPILE_SECONDS = 60.0
"""For one compilation of a game's rules. Past it they run interpreted."""
