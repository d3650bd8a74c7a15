PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable
EVERYTHING := '.[dev,kaggle,slurm,torch,tune,xgboost]'

.PHONY: demo install test lint pins

demo: .venv/installed-core
	$(BIN)/python scripts/demo.py

install: .venv/installed-core

test: .venv/installed-dev
	$(BIN)/python -m pytest --numprocesses 3 --dist loadfile $(TESTS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint

# Pin what .venv holds now.
pins: .venv/installed-dev
	$(BIN)/python scripts/pins.py

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 15) or sys.exit("blendrec needs Python 3.15 or later. Name one: make PYTHON=python3.15")'
	@$(PYTHON) -c 'import shutil, sys; shutil.which("cc") or sys.exit("Install a C compiler: pip needs one to build immutables and CleverCSV.")'
	$(PYTHON) -m venv .venv

.venv/installed-core: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) .
	touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) $(EVERYTHING)
	touch .venv/installed-core $@
