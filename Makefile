PYTHON ?= python3
# Each `make train` gets a folder of its own. For other settings: make train ARGS="--minutes 20"
OUT ?= runs/$(shell date +%Y%m%d-%H%M%S)
WORKERS ?= 2
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
READY := .venv/installed

.PHONY: train test lint wheel-test headline budgets observations verdicts

train: $(READY)
	$(BIN)/yukon train --out $(OUT) $(ARGS)

test: $(READY)
	$(BIN)/python -m pytest --numprocesses $(WORKERS) --dist loadfile $(ARGS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy

wheel-test: $(READY)
	$(BIN)/python scripts/try_wheel.py

# The figures of docs/results.md. Each target resumes where it was stopped.
headline: $(READY)
	$(BIN)/yukon bench --agents random,greedy,ppo --deals 1-10000 --out results/quick --workers $(WORKERS)
	$(BIN)/yukon bench --agents search,solver --deals 1-1000 --out results/search --workers $(WORKERS)
	$(BIN)/yukon bench --agents ppo-search --deals 1-1000 --out results/ppo-search --workers $(WORKERS)
	$(BIN)/yukon report results/quick results/search results/ppo-search --out results/headline
	cp results/headline/plot.png docs/headline.png

budgets: headline
	$(BIN)/yukon bench --agents ppo-search@budget=100 --deals 1-1000 --out results/budget --workers $(WORKERS)
	$(BIN)/yukon report results/quick results/budget results/ppo-search --out results/budgets

observations: $(READY)
	$(BIN)/python scripts/compare_observations.py

verdicts: $(READY)
	mkdir -p results
	$(BIN)/yukon solve --deals 1-10000 --json --workers $(WORKERS) > results/with-returns.jsonl
	$(BIN)/yukon solve --deals 1-10000 --json --workers $(WORKERS) --no-return > results/without-returns.jsonl
	$(BIN)/python scripts/ship_verdicts.py results/with-returns.jsonl results/without-returns.jsonl

$(READY): pyproject.toml constraints.txt
	test -d .venv || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@
