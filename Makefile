# The base install runs on later versions too, but some of the extras have no builds for them yet.
PYTHON ?= $(shell command -v python$$(cat .python-version) || echo python3)
BIN := .venv/bin
READY := .venv/ready
CORE := src/pfdp/_core.pyx $(wildcard src/pfdp/core/*/*)
# pyproject.toml keeps all but the first out of `make test`.
DEEP_TESTS := tests/cli/test_recipe_commands.py tests/recipes/influenza tests/recipes/tongue tests/learn/test_backbone.py tests/test_reference.py
# Tools start each other by name: cython-lint runs pycodestyle.
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: demo test test-deep test-packages test-emulated test-checked lint libpfdp wasm web test-web bench-web bench accuracy model clean

demo: $(READY)
	$(BIN)/pfdp demo

# A process for each core, each with whole files, so that a file's fixtures are made once.
PYTEST := OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -p no:benchmark --numprocesses auto --maxprocesses 8 --dist loadfile

test: .venv/dev
	$(PYTEST)

# What needs PyTorch, which downloads two small networks; and the examples in the docstrings, some of which need it too.
test-deep: .venv/deep
	$(PYTEST) $(DEEP_TESTS)
	$(BIN)/pytest --doctest-modules src/pfdp

# Installs the wheel and the git URL into clean environments, and screens photos there.
test-packages: .venv/dev
	.ci/packages

# Compares Python's results on an emulated x86-64 processor without AVX2. It needs qemu-user. `test-c` covers ARM.
test-emulated: .venv/dev
	.ci/emulated

# The tests of the kernels and of screening, with the fuzzing of flat models, on a build with bounds checks and AddressSanitizer (Linux, GCC).
# -S keeps the editable install out of the way.
CHECKED := ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1 \
	LD_PRELOAD="$$($(CC) -print-file-name=libasan.so) $$($(CC) -print-file-name=libstdc++.so)" \
	PYTHONPATH="build/checked:$$($(BIN)/python -c 'import site; print(site.getsitepackages()[0])')" \
	$(BIN)/python -S
test-checked: .venv/dev
	$(BIN)/python -m pip install --quiet --no-deps --upgrade --target build/checked \
		-Ccmake.define.PFDP_CHECKED=ON -Cinstall.strip=false .
	$(CHECKED) -c "import pfdp.runtime.isa as isa; assert b'__asan' in open(isa.core.__file__, 'rb').read()"
	$(CHECKED) -m pytest --capture=sys tests/kernels tests/matching tests/features/finder tests/models/image tests/models/flat \
		--deselect tests/matching/test_images.py::test_real

lint: .venv/deep
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/cython-lint $(filter-out %.h,$(CORE)) hosts/c/src/*.pyx hosts/c/src/*.pxi
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy

.PHONY: libpfdp-aarch64 libpfdp-arm test-c bench-c

# The C library, its header and its example, in build/c. docs/embedding.md shows a build with another toolchain.
CONFIGURE := $(BIN)/cmake -S hosts/c -G Ninja --log-level=WARNING -DPython_EXECUTABLE=$(CURDIR)/$(BIN)/python
IN_ONE_FOLDER := -DCMAKE_INSTALL_LIBDIR=. -DCMAKE_INSTALL_INCLUDEDIR=. -DCMAKE_INSTALL_BINDIR=.
libpfdp: .venv/c
	$(CONFIGURE) -B build/cmake/native $(IN_ONE_FOLDER)
	$(BIN)/cmake --build build/cmake/native
	$(BIN)/cmake --install build/cmake/native --prefix build/c

# The same for the two kinds of ARM in phones, in build/aarch64 and build/arm. They need no more than qemu to run.
libpfdp-aarch64: ZIG_OPTIONS := -DZIG_TARGET=aarch64-linux-musl
libpfdp-arm: ZIG_OPTIONS := -DZIG_TARGET=arm-linux-musleabihf -DZIG_CPU=cortex_a7
libpfdp-aarch64 libpfdp-arm: libpfdp-%: .venv/cross
	$(CONFIGURE) -B build/cmake/$* --toolchain $(CURDIR)/hosts/c/zig.cmake $(ZIG_OPTIONS) $(IN_ONE_FOLDER)
	$(BIN)/cmake --build build/cmake/$*
	$(BIN)/cmake --install build/cmake/$* --prefix build/$*

# Compares the library with Python. PROCESSORS="native nehalem aarch64 arm" adds emulated ones, which need qemu-user.
PROCESSORS ?= native
test-c: .venv/dev libpfdp $(addprefix libpfdp-,$(filter aarch64 arm,$(PROCESSORS)))
	PFDP_PROCESSORS="$(PROCESSORS)" $(BIN)/pytest tests/hosts/c

# Times the library beside Python, and rewrites the table in docs/embedding.md.
bench-c: .venv/dev libpfdp
	$(BIN)/python -m benchmarks.library

# The library's screening functions as build/wasm/pfdp.wasm.
wasm: .venv/cross
	$(CONFIGURE) -B build/wasm --toolchain $(CURDIR)/hosts/c/zig.cmake -DZIG_TARGET=wasm32-wasi
	$(BIN)/cmake --build build/wasm

# The page, as a static folder in build/web. MODEL=FILE gives it another model, and TEXTS=FILE another language.
web: wasm
	$(BIN)/python hosts/web/build.py build/wasm/pfdp.wasm build/web \
		$(if $(MODEL),--model "$(MODEL)") $(if $(TEXTS),--texts "$(TEXTS)")

# The page's types and tests. It needs chromium and tsc, which Debian has in chromium and node-typescript.
test-web: web .venv/dev .venv/web
	tsc --project hosts/web
	$(BIN)/pytest tests/hosts/web

# Times the page in Chromium, and rewrites the table in docs/web.md.
bench-web: web .venv/dev .venv/web
	$(BIN)/python -m benchmarks.web

# ONLY=match runs one section. The results replace those in docs/benchmarks.md.
bench: .venv/bench .venv/deep
	mkdir -p build/bench
	$(BIN)/python -m compileall -q src  # as an install would, so that start-up times hold
	for section in $(or $(ONLY),match kaze lbp filters resize corners pairs reading screen interfaces); do \
		OPENBLAS_NUM_THREADS=1 $(BIN)/pytest benchmarks/bench_$$section.py --benchmark-json=build/bench/$$section.json \
			--benchmark-quiet --benchmark-max-time=0.3 || exit; \
	done
	$(BIN)/python -m benchmarks.table build/bench

# Measures the recipes on the real data, and rewrites their tables in docs/. ONLY=throat runs one.
accuracy: .venv/deep
	$(BIN)/python -m benchmarks.accuracy $(ONLY)

# Refits the bundled model from the real photos, its finder first.
model: .venv/dev
	$(BIN)/python -m benchmarks.bundled

clean:
	rm -rf .venv build

$(READY): pyproject.toml CMakeLists.txt cmake/core.cmake $(CORE)
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/dev .venv/bench: pyproject.toml | $(READY)
	$(BIN)/python -m pip install --quiet --group $(@F) --editable ".[learn]"
	$(BIN)/python -m pip install --quiet --group oracle
	touch $@

.venv/c .venv/cross .venv/web: pyproject.toml | $(READY)
	$(BIN)/python -m pip install --quiet --group $(@F)
	touch $@

.venv/deep: pyproject.toml | .venv/dev
	$(BIN)/python -m pip install --quiet --editable ".[deep]"
	touch $@
