export PYTHON ?= python3
LITBANK ?= litbank
DEVICE ?= cuda
BIN := .venv/bin
PINS := .ci/constraints.txt
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check --no-compile --constraint $(PINS)

.PHONY: demo install test lint check-install check-gpu comparisons

demo: install
	$(BIN)/corefcli predict fixtures/paragraph.txt

install: .venv/.installed

# The test models are too small to gain from threads, so the cores go to processes.
test: install
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

check-install:
	.ci/check-install

check-gpu: install
	HF_HUB_OFFLINE=1 $(BIN)/python -m benchmarks.gpu --device $(DEVICE)

comparisons: install
	$(BIN)/python -m benchmarks.comparisons $(LITBANK) build/comparisons

# pip would compile on one core, and the libraries' tests too. A few of their files are not valid Python.
.venv/.installed: pyproject.toml $(PINS)
	.ci/new-environment .venv
	$(PIP) --editable '.[dev]'
	$(BIN)/python -m compileall -qq -j 0 -x /tests/ .venv/lib || true
	touch $@
