PYTHON ?= python3
# Each `make train` gets a folder of its own. For other settings: make train ARGS="--minutes 20"
OUT ?= runs/$(shell date +%Y%m%d-%H%M%S)
WORKERS ?= 2
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
READY := .venv/installed

.PHONY: train test lint wheel-test headline budgets calibration fair-bounds judges parts verdicts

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

# The figures of docs/results.md. Those that fill a folder resume where they were stopped.
JUDGED = $(BIN)/yukon bench --luck deep --workers $(WORKERS)

headline: $(READY)
	$(BIN)/yukon bench --agents random,greedy,ppo-board --deals 1-500 --luck quick --out results/baselines --workers $(WORKERS)
	$(JUDGED) --agents ppo-search --deals 1-500 --out results/ppo-search
	$(JUDGED) --agents ppo,search,solver --deals 1-500 --out results/strong
	$(BIN)/yukon report results/baselines results/strong results/ppo-search --out results/headline
	cp results/headline/plot.png docs/headline.png

# Long games are few, so each budget plays as many deals as a few minutes allow.
budgets: headline
	$(JUDGED) --agents ppo-search@budget=0 --deals 1-500 --losses 0 --out results/budgets
	$(JUDGED) --agents ppo-search@budget=40 --deals 1-300 --losses 0 --out results/budgets
	$(JUDGED) --agents ppo-search@budget=1300 --deals 1-80 --losses 0 --out results/budgets
	$(JUDGED) --agents ppo-search@budget=4500 --deals 1-40 --losses 0 --out results/budgets
	$(JUDGED) --agents ppo-search@budget=4500,horizon=10 --deals 1-24 --losses 0 --out results/budgets
	$(BIN)/yukon report results/strong results/ppo-search results/budgets --losses 0 --out results/by-budget
	cp results/by-budget/plot.png docs/budgets.png

calibration: $(READY)
	$(BIN)/python scripts/calibrate_advice.py --workers $(WORKERS)

fair-bounds: $(READY)
	$(BIN)/python scripts/fair_bounds.py --workers $(WORKERS)

judges: $(READY)
	$(BIN)/python scripts/judge_means.py

parts: $(READY)
	$(BIN)/yukon sweep --vary policy=mlp,card-net,scorer actions=moves,plans-v2 --minutes 1 --threads 1 --seeds 3 \
		--evaluations 2 --evaluation-games 100 --deals 1-200 --out results/parts --workers $(WORKERS)

verdicts: $(READY)
	$(BIN)/python scripts/settle_deals.py --workers $(WORKERS)

$(READY): pyproject.toml constraints.txt
	test -d .venv || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --no-compile --constraint constraints.txt --editable ".[dev]"
	touch $@
