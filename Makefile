PYTHON ?= python3
BIN := .venv/bin
# Most tests wait on servers, so more processes than cores pays.
TEST_PROCESSES ?= 4
CLUTRR ?= $(or $(wildcard ../shared/data/clutrr/data_089907f8),clutrr)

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

# Each benchmark runs even if an earlier one misses a target.
bench: setup
	@missed=0; for bench in cost programs limits workers chaos pages 'datasets speed --clutrr $(CLUTRR)'; do \
		echo "== $$bench"; $(BIN)/python -m bench.$$bench || missed=1; \
	done; exit $$missed

bench-scale: setup
	$(BIN)/python -m bench.scale
