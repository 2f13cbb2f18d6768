PYTHON ?= python3
BIN := .venv/bin
# Most tests wait on servers, so more processes than cores pays.
TEST_PROCESSES ?= 4
# Files or folders to test. Empty means all.
TESTS ?=
CLUTRR ?= $(or $(wildcard ../shared/data/clutrr/data_089907f8),clutrr)

.PHONY: setup demo test test-slow test-deploy test-training test-oldest lint bench bench-scale

setup: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) scripts/check_python.py
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

demo: setup
	$(BIN)/orchestrator run examples/quickstart.yaml --report quickstart-report.html

# Tests start hundreds of processes. With PYTHONDONTWRITEBYTECODE set, each would compile our code again.
test: setup
	$(BIN)/python -m compileall -q orchestrator workers sandbox
	$(BIN)/pytest -n $(TEST_PROCESSES) --dist worksteal -m 'not deploy and not slow and not training' $(TESTS)

test-slow: setup
	$(BIN)/python -m compileall -q orchestrator workers sandbox
	$(BIN)/pytest -n $(TEST_PROCESSES) --dist worksteal -m slow $(TESTS)

test-deploy: setup
	$(BIN)/pytest -m deploy

test-training: .venv-training/installed
	.venv-training/bin/python -m compileall -q orchestrator workers sandbox
	HF_HUB_DISABLE_TELEMETRY=1 .venv-training/bin/pytest -m training $(or $(TESTS),tests/training)

# Several GB, mostly PyTorch. verifiers needs an older openai than the other tests use.
.venv-training/installed: pyproject.toml constraints.txt orchestrator/exchange/adapters/verifiers_tasks.py
	@$(PYTHON) scripts/check_python.py
	$(PYTHON) -m venv .venv-training
	grep -v '^openai==' constraints.txt > .venv-training/constraints.txt
	.venv-training/bin/pip install --quiet --no-compile --constraint .venv-training/constraints.txt \
		--editable '.[transformers]' pytest pytest-timeout trl verifiers
	touch $@

# The tests again, with each dependency at its lower bound.
test-oldest: .venv-oldest/installed
	.venv-oldest/bin/pytest -n $(TEST_PROCESSES) --dist worksteal -m 'not deploy and not slow and not training' $(TESTS)

.venv-oldest/installed: pyproject.toml
	@$(PYTHON) scripts/check_python.py
	$(PYTHON) -m venv --clear .venv-oldest
	$(PYTHON) scripts/lower_bounds.py > .venv-oldest/constraints.txt
	.venv-oldest/bin/pip install --quiet --constraint .venv-oldest/constraints.txt --editable '.[dev]'
	touch $@

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Each benchmark runs even if an earlier one misses a target.
bench: setup
	@missed=0; for bench in cost library 'datasets --clutrr $(CLUTRR)' programs limits growth workers pages commands \
		bundles local chaos findings; do \
		echo "== $$bench"; $(BIN)/python -m bench.$$bench || missed=1; \
	done; exit $$missed

bench-scale: setup
	$(BIN)/python -m bench.scale
