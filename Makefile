PYTHON ?= python3
ifeq ($(OS),Windows_NT)
BIN := .venv/Scripts
else
BIN := .venv/bin
endif
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: demo test lint bench package clean

demo: .venv/engine.installed
	$(BIN)/mcmo demo

test: lint
	$(BIN)/python -m pytest --numprocesses auto --dist loadfile

lint: .venv/test.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/bench.installed
	$(BIN)/python -m benchmarks $(ONLY)

package:
	$(PYTHON) tools/package.py

clean:
	rm -rf .venv build dist

.venv/pyvenv.cfg:
	$(PYTHON) -m venv .venv

.venv/engine.installed: pyproject.toml constraints.txt | .venv/pyvenv.cfg
	$(PIP) --editable .
	touch $@

.venv/test.installed: pyproject.toml constraints.txt | .venv/pyvenv.cfg
	$(PIP) --editable ".[test]"
	touch $@

.venv/bench.installed: .venv/test.installed benchmarks/requirements.txt
	$(PIP) --requirement benchmarks/requirements.txt
	touch $@
