# Every target sets up .venv for itself; only Python 3.11 or later and make are needed.
PYTHON ?= python3
BIN := .venv/bin
LOWEST ?= .venv-lowest

.PHONY: report serve test test-lowest lint bench study notebook reference

report: .venv/.sim
	$(BIN)/sim report scenarios/armor-as-protection.toml --out out

serve: .venv/.sim
	@mkdir -p workbench
	$(BIN)/sim serve workbench

test: .venv/.test
	$(BIN)/python -m pytest -n auto

# Pins each `>=` of pyproject.toml. The oldest releases have wheels only for Python 3.11 and 3.12.
test-lowest:
	$(PYTHON) -m venv --clear $(LOWEST)
	sed 's/\[distributed]//' pyproject.toml | grep -oE '[a-z0-9-]+>=[0-9.]+' | sed 's/>=/==/' > $(LOWEST)/pins.txt
	$(LOWEST)/bin/python -m pip install --quiet --constraint $(LOWEST)/pins.txt --editable ".[test]"
	$(LOWEST)/bin/python -m pytest $(PYTEST)

lint: .venv/.lint .venv/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

bench: .venv/.bench
	$(BIN)/python -m benchmarks

study: .venv/.sim
	$(BIN)/python -m reports.study

notebook: .venv/.notebooks
	$(BIN)/jupyter notebook notebooks

reference: .venv/.sim
	$(BIN)/python docs/reference/generate.py

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.sim: pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --quiet --no-compile --editable .
	@touch $@

.venv/.test .venv/.lint .venv/.bench .venv/.notebooks: .venv/.%: pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --quiet --no-compile --editable ".[$*]"
	@touch $@
