"""Where the package keeps what its own commands have trained."""

from pathlib import Path

NETWORKS = Path(__file__).parent / "networks"
BOOKS = Path(__file__).parent / "books"
