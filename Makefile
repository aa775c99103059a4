PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python

.PHONY: demo test lint wheel floors

demo: $(VENV)/.base
	$(BIN)/fadewell demo

test: $(VENV)/.dev
	bash scripts/install-postgres.sh
	bash scripts/install-pgbouncer.sh
	bash scripts/install-chromium.sh
	$(BIN)/python -m compileall -q core integrations benchmarks  # Many tests start a new Python.
	$(BIN)/pytest -n 2 --dist loadfile

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

wheel: $(VENV)/.dev
	bash scripts/check-wheel.sh $(BIN)

floors: $(VENV)/.dev
	bash scripts/install-postgres.sh
	bash scripts/check-floors.sh $(BIN)

$(BIN)/uv:
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet uv

$(VENV)/.base: pyproject.toml | $(BIN)/uv
	$(INSTALL) --editable .
	bash scripts/install-spacy-model.sh $(BIN)/python
	touch $@

# torch goes first and through pip, which honours a CPU build that is configured for it.
$(VENV)/.dev: $(VENV)/.base
	$(BIN)/pip install --quiet torch==2.13.0
	$(INSTALL) --editable ".[dev]"
	bash scripts/install-spacy-model.sh $(BIN)/python
	$(BIN)/python -c "import en_core_web_sm"
	touch $@
