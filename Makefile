PYTHON ?= python3
# Each `make train` gets a folder of its own. For other settings: make train ARGS="--minutes 20"
OUT ?= runs/$(shell date +%Y%m%d-%H%M%S)
WORKERS ?= 2
# PyPI's torch for Linux brings gigabytes of CUDA. For a GPU, start with: make install TORCH_INDEX=https://pypi.org/simple
TORCH_INDEX ?= https://download.pytorch.org/whl/cpu
SCRIPTS := $(if $(filter Windows_NT,$(OS)),Scripts,bin)
BIN := .venv/$(SCRIPTS)
READY := .venv/installed
TOOLS := .venv/tools-installed

.PHONY: install tools train test lint docs wheel-test lowest interop
.PHONY: reference headline horizons calibration fair-bounds judges parts learners mini solver-check verdicts

train: $(READY)
	$(BIN)/yukon train --out $(OUT) $(ARGS)

install: $(READY)
	$(BIN)/yukon compile

tools: $(TOOLS)

test: $(TOOLS)
	$(BIN)/python -m pytest --numprocesses $(WORKERS) --dist loadfile $(ARGS)

lint: $(TOOLS)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy

# The build fails on a broken link. See mkdocs.yml for why the files are copied.
docs: $(TOOLS)
	rm -rf build/manual && mkdir -p build/manual/experiments
	cp -R README.md CHANGELOG.md CONTRIBUTING.md CITATION.cff docs build/manual
	cp -R experiments/configs build/manual/experiments
	tar -c --exclude runs --exclude __pycache__ examples | tar -x -C build/manual
	$(BIN)/zensical build --strict --clean

# With ARGS=--git, the last commit is installed from its git URL instead.
wheel-test: $(READY)
	$(BIN)/python scripts/try_wheel.py $(ARGS)

# The same trial with the oldest release that pyproject.toml allows of each dependency but torch.
lowest: .venv-lowest/installed
	NUMBA_CACHE_DIR="$(CURDIR)/.venv-lowest/kernels" .venv-lowest/$(SCRIPTS)/python scripts/try_wheel.py --extras

# Other libraries' examples, briefly. Without their options they train and play for minutes.
INTEROP := .venv-interop/$(SCRIPTS)/python
interop: .venv-interop/installed
	$(INTEROP) -m pytest tests/test_examples.py tests/experiments/integrations

# The figures of docs/results.md. Those that fill a folder resume where they were stopped.
BENCH = $(BIN)/yukon bench --losses 0 --workers $(WORKERS)

# experiments/reference is a copy of this folder's bench.json and games.jsonl. The slowest agents play fewer deals.
REFERENCE = $(BENCH) --luck quick --out results/reference
reference: $(READY)
	$(REFERENCE) --deals 1-500 --agents random,greedy,mc,mcts,ppo-board,ppo,ppo-search,solver
	$(REFERENCE) --deals 1-300 --agents gumbel,hindsight,search,gumbel@budget=100
	$(REFERENCE) --deals 1-500 --agents mc,mcts --vary budget=10,100 --freeze

headline: $(READY)
	$(BIN)/yukon report experiments/reference --out results/headline
	cp results/headline/plot.png docs/headline.png

horizons: $(READY)
	$(BIN)/python scripts/compare_horizons.py --positions 600 --workers $(WORKERS)

calibration: $(READY)
	$(BIN)/python scripts/calibrate_advice.py --workers $(WORKERS)

fair-bounds: $(READY)
	$(BIN)/python scripts/fair_bounds.py --workers $(WORKERS)

judges: $(READY)
	$(BIN)/python scripts/judge_means.py

parts: $(READY)
	$(BIN)/yukon sweep --vary policy=mlp,card-net,scorer actions=moves,plans-v2 --minutes 1 --threads 1 --seeds 3 \
		--evaluations 2 --evaluation-games 100 --deals 1-200 --out results/parts --workers $(WORKERS)

learners: $(READY)
	$(BIN)/python scripts/compare_learners.py $(ARGS)

# The tables and the figure of docs/mini.md.
mini: $(READY)
	$(BIN)/python scripts/mini_study.py --out results/mini --workers $(WORKERS)
	cp results/mini/mini.png docs/mini.png

solver-check: $(READY)
	$(BIN)/python scripts/solver_check.py --ranks 6 --games 150 --seed 1
	$(BIN)/python scripts/solver_check.py --games 300

verdicts: $(READY)
	$(BIN)/python scripts/settle_deals.py --workers $(WORKERS)

# Installing. Each environment gets torch first, so that pip never chooses a build with CUDA for it.
# A wheel in a folder that pip is set to search (find-links) saves the download.
INSTALL = $(@D)/$(SCRIPTS)/python -m pip install --quiet --no-compile
# Bytecode is made on all cores, where pip would use one. Some libraries ship files that are not for this Python.
COMPILE ?= $(@D)/$(SCRIPTS)/python -m compileall -qq -j 0 -x '/tests/' $(@D) yukon_env agents experiments || true

# Python's version is checked first, and an environment that was made with an older one is made again.
NEW_ENOUGH := "import sys; sys.version_info >= (3, 11) or sys.exit('Python 3.11 or newer is needed: try make PYTHON=python3.11')"

.PRECIOUS: %/torch-installed
%/torch-installed:
	$(@D)/$(SCRIPTS)/python -c $(NEW_ENOUGH) 2> /dev/null && test -x $(@D)/$(SCRIPTS)/pip \
		|| { $(PYTHON) -c $(NEW_ENOUGH) && $(PYTHON) -m venv --clear $(@D); }
	$(INSTALL) --no-deps --no-index torch 2> /dev/null || $(INSTALL) --no-deps --index-url $(TORCH_INDEX) torch
	touch $@

$(READY): pyproject.toml | .venv/torch-installed
	$(INSTALL) --editable .
	$(COMPILE)
	touch $@

$(TOOLS): pyproject.toml | .venv/torch-installed
	$(INSTALL) --editable ".[dev]"
	$(COMPILE)
	touch $(READY) $@

.venv-lowest/installed: pyproject.toml | .venv-lowest/torch-installed
	$(PYTHON) scripts/lowest_versions.py > $(@D)/lowest.txt
	$(INSTALL) --requirement $(@D)/lowest.txt
	touch $@

# This one also sees the packages of .venv, and is held to the torch that is there.
PACKAGES_FOLDER := -c "import sysconfig; print(sysconfig.get_path('purelib'))"
.venv-interop/installed: examples/libraries/requirements.txt $(TOOLS)
	$(BIN)/python -m venv $(@D)
	echo "import site; site.addsitedir(r'$$($(BIN)/python $(PACKAGES_FOLDER))')" > "$$($(INTEROP) $(PACKAGES_FOLDER))/main.pth"
	$(INSTALL) --requirement $< "$$($(BIN)/python -m pip freeze | grep '^torch==')"
	touch $@
