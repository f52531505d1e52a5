PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: install demo test lint

install: $(INSTALLED)

$(INSTALLED): pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint requirements.txt --editable '.[dev,llm,ocr,postgres]'
	$(BIN)/python -m compileall -q sayso workers bot connectors brain policies
	touch $@

demo: install
	$(BIN)/sayso demo

test: install
	$(BIN)/pytest --numprocesses auto $(ARGS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
