PYTHON ?= $(if $(shell command -v python3.14),python3.14,python3)
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)

KERNELS := tests/engine/test_lanes.py tests/engine/test_oracles.py tests/engine/test_threads.py \
	tests/engine/test_sequences.py tests/engine/test_shards.py tests/meanfield/test_bound.py tests/text \
	tests/meaning
BROAD := tests/encoders tests/readers tests/blocks tests/cli/test_fit.py tests/test_format.py \
	tests/engine/test_oracles.py

.PHONY: demo test test-bounds test-oldest lint

demo: .venv/ready
	$(BIN)/hdptopics demo

test: .venv/ready-test
	$(BIN)/python -m pytest -q $(OPTIONS)

# Kernels do not check their indices, unless they are compiled like this.
test-bounds: .venv/ready-test
	NUMBA_BOUNDSCHECK=1 $(BIN)/python -m pytest -q $(KERNELS)

# The lowest allowed version of each dependency, and then today's tools for testing.
test-oldest: .venv/ready-test
	$(BIN)/uv venv -q --clear --python $(BIN)/python .venv/oldest
	$(BIN)/uv pip install -q --python .venv/oldest --resolution lowest-direct \
		-r pyproject.toml --extra dask --extra segment
	$(BIN)/uv pip install -q --python .venv/oldest -e ".[test]"
	$(subst .venv,.venv/oldest,$(BIN))/python -m pytest -q $(BROAD)

lint: .venv/ready-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

.venv/ready: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -q -e .
	touch $@

.venv/ready-test: .venv/ready
	$(BIN)/python -m pip install -q -e ".[test,lint]"
	touch $@
