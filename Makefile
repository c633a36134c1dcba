PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready
CORE := src/pfdp/_core.pyx $(wildcard src/pfdp/core/*)

.PHONY: demo test lint bench clean

demo: $(READY)
	$(BIN)/pfdp demo

test: .venv/dev
	$(BIN)/pytest

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/cython-lint $(filter-out %.h,$(CORE))
	$(BIN)/mypy

# ONLY=match runs one file. The figures replace those in docs/benchmarks.md.
bench: .venv/dev
	mkdir -p build
	$(BIN)/pytest benchmarks/bench_$(or $(ONLY),*).py --benchmark-json=build/bench.json --benchmark-quiet
	$(BIN)/python -m benchmarks.table build/bench.json docs/benchmarks.md

clean:
	rm -rf .venv build

$(READY): pyproject.toml CMakeLists.txt $(CORE)
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet "pip>=25.1"
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/dev: $(READY)
	$(BIN)/python -m pip install --quiet --group dev
	touch $@
