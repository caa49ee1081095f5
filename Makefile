PYTHON ?= python3
LITBANK ?= litbank
BIN := .venv/bin
PINS := .ci/constraints.txt
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint $(PINS)
TORCH := $(shell grep '^torch==' $(PINS))

.PHONY: demo install test lint comparisons

demo: install
	$(BIN)/corefcli predict fixtures/paragraph.txt

install: .venv/.installed

test: install
	$(BIN)/pytest

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

comparisons: install
	$(BIN)/python -m benchmarks.comparisons $(LITBANK) build/comparisons

# On Linux the default PyTorch brings several GB of CUDA, so its CPU build is tried first: from wherever pip already
# looks, then from PyTorch's own index. If neither has it, the last line installs the default build.
.venv/.installed: pyproject.toml $(PINS)
	$(PYTHON) -m venv .venv
ifeq ($(shell uname -s),Linux)
	-$(PIP) --no-deps '$(TORCH)+cpu' 2>/dev/null || $(PIP) --no-deps --index-url https://download.pytorch.org/whl/cpu '$(TORCH)+cpu'
endif
	$(PIP) --editable '.[dev]'
	touch $@
