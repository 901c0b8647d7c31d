PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)

.PHONY: demo test lint

demo: .venv/ready
	$(BIN)/hdptopics demo

test: .venv/ready-test
	$(BIN)/python -m pytest -q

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
