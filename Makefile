# Every target sets up what it needs, from Python 3.11+ alone.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --no-compile

# Most of what is installed is never imported, so a module is compiled at its first use, and kept.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint format wheel-check plugin-check gate-check bench clean

demo: .venv/.product
	@$(BIN)/flakewarden demo

test: .venv/.tools
	$(BIN)/pytest --numprocesses=auto --dist=worksteal $(ARGS)

lint: .venv/.tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: .venv/.tools
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

# The wheel, built from the sdist and installed alone, must run the demo away from this checkout.
wheel-check: .venv/.tools
	set -e; scratch=$$(mktemp -d); trap 'rm -rf "$$scratch"' EXIT; \
	$(BIN)/python -m build --outdir "$$scratch" . >/dev/null; \
	$(PYTHON) -m venv "$$scratch/venv"; \
	"$$scratch/venv/bin/pip" install --quiet "$$scratch"/*.whl; \
	cd "$$scratch"; venv/bin/flakewarden demo >demo.txt; grep "Issue #1 is closed" demo.txt

# The plugin alone, on the oldest pytest that it supports.
plugin-check:
	set -e; scratch=$$(mktemp -d); trap 'rm -rf "$$scratch"' EXIT; \
	$(PYTHON) -m venv "$$scratch"; \
	"$$scratch/bin/pip" install --quiet ./plugin 'pytest==8.0.*' 'pytest-rerunfailures==14.0' \
		'pytest-subtests==0.13.*' pytest-xdist flaky pytest-timeout pytest-asyncio anyio pytest-randomly pytest-cov; \
	"$$scratch/bin/pytest" --quiet --numprocesses=auto -p no:randomly --confcutdir=tests/plugin tests/plugin

gate-check: .venv/.tools
	.ci/check-gate-alone

bench: .venv/.tools
	$(BIN)/python -m benchmarks.decisions $(DECISIONS)
	$(BIN)/python -m benchmarks.speed $(SPEED)
	$(BIN)/python -m benchmarks.repro

clean:
	rm -rf .venv dist .*_cache .hypothesis

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11+ is needed. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/.product: pyproject.toml | $(BIN)/python
	$(INSTALL) --editable .
	@touch $@

.venv/.tools: pyproject.toml | $(BIN)/python
	$(INSTALL) --editable '.[dev]'
	@touch $@ .venv/.product
