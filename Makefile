PYTHON ?= python3
PYTHON312 ?= python3.12
CONSTRAINTS ?= constraints.txt
ifeq ($(OS),Windows_NT)
BIN := .venv/Scripts
else
BIN := .venv/bin
endif
PIP := $(BIN)/python -m pip install --quiet --constraint $(CONSTRAINTS)

.PHONY: demo test test-windows lint bench pictologics package clean

demo: .venv/engine.installed
	$(BIN)/mcmo demo

test: lint
	$(BIN)/python -m pytest --numprocesses auto --dist loadfile

test-windows:
	PYTHON=$(PYTHON) tools/test_windows.sh $(ONLY)

lint: .venv/test.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/bench.installed
	$(BIN)/python -m benchmarks $(ONLY)

# A peer of the benchmarks, which needs Python 3.12 and libraries of its own.
pictologics: | .venv/pyvenv.cfg
	$(PYTHON312) -m venv .venv/pictologics
	.venv/pictologics/$(notdir $(BIN))/python -m pip install --quiet pictologics==0.9.0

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
