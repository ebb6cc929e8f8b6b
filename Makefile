PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test check lock

demo: .venv/demo.installed
	$(BIN)/facelatch demo

test: .venv/dev.installed
	$(BIN)/pytest

check: .venv/dev.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# Needs uv. Run it after changing a dependency.
lock:
	uv pip compile pyproject.toml --extra dev --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file requirements.lock

.venv/%.installed: pyproject.toml requirements.lock
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("facelatch needs Python 3.11 or later. Try: make PYTHON=python3.11")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint requirements.lock --editable '.[$*]'
	touch $@
