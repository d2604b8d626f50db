# Each target sets up what it needs in .venv.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --no-compile --disable-pip-version-check -c constraints.txt -e
# Bytecode is made for what is imported, and kept: the tests start many processes.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint bench

demo: .venv/base.installed
	$(BIN)/plywise check examples/pawns.py
	$(BIN)/plywise best examples/pawns.py
	$(BIN)/plywise best connect-four --moves "4 4" --seconds 2

test: .venv/test.installed
	$(BIN)/python -m pytest -q -n 2 --dist loadfile

lint: .venv/lint.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: export PATH := $(PATH):/usr/games
bench: .venv/bench.installed
	$(BIN)/python benchmarks/perft.py
	$(BIN)/python benchmarks/negamax.py
	$(BIN)/python benchmarks/deadlines.py
	$(BIN)/python benchmarks/connect_four.py
	$(BIN)/python benchmarks/proofs.py
	$(BIN)/python benchmarks/uct.py
	$(BIN)/python benchmarks/gnugo.py
	$(BIN)/python benchmarks/depth.py
	$(BIN)/python benchmarks/clients.py
	$(BIN)/python benchmarks/cfr.py
	$(BIN)/python benchmarks/chess_engine.py
	$(BIN)/python benchmarks/gains.py chess
	$(BIN)/python benchmarks/gains.py checkers
	$(BIN)/python benchmarks/checkers.py
	$(BIN)/python benchmarks/tuning.py
	$(BIN)/python benchmarks/hidden.py
	$(BIN)/python benchmarks/holdem.py
	$(BIN)/python benchmarks/gnubg.py
	$(BIN)/python benchmarks/learning.py
	$(BIN)/python benchmarks/robustness.py
	$(BIN)/python tests/differential.py 0 2000
	$(BIN)/python tests/spiel.py 1000
	$(BIN)/python tests/fuzzing.py 600

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/base.installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) .
	@touch $@

.venv/%.installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) ".[$*]"
	@touch $@
