PYTHON ?= python3
BIN := .venv/bin
# Most tests wait on servers, so more processes than cores pays.
TEST_PROCESSES ?= 4

.PHONY: setup demo test test-deploy lint bench bench-scale

setup: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -c 'import sys; sys.exit(None if sys.version_info >= (3, 11) else "Python 3.11 or later is needed.")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

demo: setup
	$(BIN)/orchestrator run examples/quickstart.yaml --report quickstart-report.html

test: setup
	$(BIN)/pytest -n $(TEST_PROCESSES) --dist worksteal -m 'not deploy'

test-deploy: setup
	$(BIN)/pytest -m deploy

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: setup
	$(BIN)/python -m bench.cost
	$(BIN)/python -m bench.programs
	$(BIN)/python -m bench.limits
	$(BIN)/python -m bench.workers
	$(BIN)/python -m bench.chaos
	$(BIN)/python -m bench.datasets speed
	$(BIN)/python -m bench.pages

bench-scale: setup
	$(BIN)/python -m bench.scale
