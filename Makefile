PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin

.PHONY: book serve test test-all lint pins

# OPTIONS=-W makes warnings errors.
book: .venv/requirements.installed
	@$(BIN)/jupyter-book build . $(OPTIONS)

serve: .venv/requirements.installed
	@$(BIN)/python -m forestlab.publish.serve --port $(PORT)

test: .venv/requirements.installed .venv/requirements-dev.installed
	$(BIN)/pytest -n 2 --dist loadgroup -m "not slow"

# Adds the end-to-end tests, which need Chromium, Node.js, git and the network.
test-all: test node_modules/.package-lock.json
	$(BIN)/pytest -n 2 --dist loadgroup -m slow

lint: .venv/requirements.installed .venv/requirements-dev.installed node_modules/.package-lock.json
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	npm ci --prefix src/forestlab/publish/editor --ignore-scripts
	npm run lint

# One version of each package for every system and Python. UPGRADE=--upgrade renews all.
COMPILE = $(BIN)/uv pip compile --quiet --universal --python-version 3.14 \
	--fork-strategy fewest --no-header --no-annotate $(UPGRADE)
CONSTRAINTS = grep -v '^-e' requirements.txt
pins: .venv/requirements-dev.installed
	echo "-e ." | $(COMPILE) - --group labs -o requirements.txt
	$(CONSTRAINTS) | $(COMPILE) --group dev -c - -o requirements-dev.txt
	$(CONSTRAINTS) | $(COMPILE) --group labs -c - -o requirements-labs.txt

node_modules/.package-lock.json: package-lock.json
	npm ci

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(None if sys.version_info >= (3, 14) \
	else "Forestlab needs Python 3.14 or later. Try: make PYTHON=python3.15")'
	$(PYTHON) -m venv .venv

.venv/%.installed: %.txt pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet -r $<
	@touch $@
