PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --constraint .venv/pins.txt --editable

.PHONY: install demo test lint

# pip takes only versions as constraints, and requirements.txt also names Sayso itself.
.venv/pins.txt: pyproject.toml requirements.txt requirements-dev.txt
	$(PYTHON) -m venv .venv
	grep -h == requirements.txt requirements-dev.txt > $@

.venv/has-sayso: .venv/pins.txt
	$(INSTALL) .
	$(BIN)/python -m compileall -q sayso workers bot connectors brain policies
	touch $@

.venv/has-tools: .venv/has-sayso
	$(INSTALL) '.[dev,llm,ocr,postgres]'
	touch $@

install: .venv/has-tools

demo: .venv/has-sayso
	$(BIN)/sayso demo

test: install
	$(BIN)/pytest --numprocesses auto $(ARGS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
