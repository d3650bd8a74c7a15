PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable
EVERYTHING := '.[dev,kaggle,slurm,torch,xgboost]'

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

# Pin what .venv holds now. Run it on Python 3.11, the oldest that is supported.
pins: .venv/installed-dev
	$(BIN)/python scripts/pins.py

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("blendrec needs Python 3.11 or later. Name one: make PYTHON=python3.12")'
	@$(PYTHON) -c 'import shutil, sys; sys.version_info < (3, 14) or shutil.which("cc") or sys.exit("From Python 3.14, Snakemake needs a C compiler to build immutables. Install one, or name an older Python: make PYTHON=python3.13")'
	$(PYTHON) -m venv .venv

.venv/installed-core: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) .
	touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) $(EVERYTHING)
	touch .venv/installed-core $@
