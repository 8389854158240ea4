PYTHON ?= python3
# Each `make train` gets a folder of its own. For other settings: make train ARGS="--minutes 20"
OUT ?= runs/$(shell date +%Y%m%d-%H%M%S)
WORKERS ?= 2
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
READY := .venv/installed

.PHONY: train test lint wheel-test headline calibration judges observations verdicts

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
	$(BIN)/yukon bench --agents random,greedy --deals 1-800 --luck quick --out results/baselines --workers $(WORKERS)
	$(BIN)/yukon bench --agents ppo,search,ppo-search,solver --deals 1-800 --luck deep --out results/strong --workers $(WORKERS)
	$(BIN)/yukon report results/baselines results/strong --out results/headline
	cp results/headline/plot.png docs/headline.png

calibration: $(READY)
	$(BIN)/python scripts/calibrate_advice.py --workers $(WORKERS)

judges: $(READY)
	$(BIN)/python scripts/judge_means.py

observations: $(READY)
	$(BIN)/yukon sweep --vary observation=board,cards,moves,plans,plans-v2 --steps 400000 --games 128 --evaluations 4 \
		--evaluation-games 100 --deals 1-500 --out results/observations --workers $(WORKERS)

verdicts: $(READY)
	mkdir -p results
	$(BIN)/yukon solve --deals 1-10000 --json --workers $(WORKERS) > results/with-returns.jsonl
	$(BIN)/yukon solve --deals 1-10000 --json --workers $(WORKERS) --no-return > results/without-returns.jsonl
	$(BIN)/python scripts/ship_verdicts.py results/with-returns.jsonl results/without-returns.jsonl

$(READY): pyproject.toml constraints.txt
	test -d .venv || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --no-compile --constraint constraints.txt --editable ".[dev]"
	touch $@
