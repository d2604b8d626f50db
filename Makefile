# Each target sets up what it needs in .venv.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --no-compile --disable-pip-version-check -c constraints.txt -e
# Bytecode is made for what is imported, and kept: the tests start many processes.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test quick lint bench

demo: .venv/base.installed
	$(BIN)/plywise check examples/pawns.py
	$(BIN)/plywise best examples/pawns.py
	$(BIN)/plywise best connect-four --moves "4 4" --seconds 2

test: .venv/test.installed
	$(BIN)/python -m pytest -q -n 2 --dist loadfile

# The main layers, in under a minute once the engines have been compiled.
QUICK := compiler/test_rare_lines engines/test_alphabeta engines/test_expectimax \
	engines/solve/test_solve_methods checks/test_check formats/test_records test_promises
quick: .venv/test.installed
	$(BIN)/python -m pytest -q -n 2 --dist loadfile $(QUICK:%=tests/%.py)

lint: .venv/lint.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# A finished script is not run again until the code changes.
BENCHMARKS := start_up perft strangers playouts negamax deadlines connect_four reversi gomoku uct go depth clients cfr chess_engine \
	gains-chess gains-checkers small-gains deep-gains checkers tuning strength hidden studies grading holdem gnubg cube learning \
	robustness differential spiel fuzzing
MEASURED := $(shell find src benchmarks tests -name '*.py' -o -name '*.plywise')
SCRIPT = benchmarks/$*.py

bench: $(BENCHMARKS:%=.bench/%.txt)
	@echo "The figures are in .bench."

.bench/gains-%.txt: SCRIPT = benchmarks/gains.py $(*:gains-%=%)
.bench/small-gains.txt: SCRIPT = benchmarks/gains.py chess 1000 5000 null_move move_counts
.bench/deep-gains.txt: SCRIPT = benchmarks/gains.py chess 400 40000 move_counts
.bench/differential.txt: SCRIPT = tests/differential.py 0 2000
.bench/spiel.txt: SCRIPT = tests/spiel.py 1000
.bench/fuzzing.txt: SCRIPT = tests/fuzzing.py 600
.bench/%.txt: $(MEASURED) .venv/bench.installed
	@mkdir -p .bench
	bash -o pipefail -c '$(BIN)/python -u $(SCRIPT) | tee $@.part'
	@mv $@.part $@

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/base.installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) .
	@touch $@

.PRECIOUS: .venv/%.installed
.venv/%.installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) ".[$*]"
	@touch $@
