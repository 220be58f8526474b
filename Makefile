# Every target does its own set-up. It needs Python 3.10 or later and Rust.
PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
export PATH := $(BIN):$(PATH)
export VIRTUAL_ENV := $(abspath $(VENV))

.PHONY: demo test lint format wheel bench bench-kernels

# Set MODEL=ollama/llama3.2 to get real replies too.
demo: $(VENV)/.installed
	"$(BIN)/cyrrus" demo $(if $(MODEL),--model $(MODEL))

test: $(VENV)/.dev
	cargo test --locked
	CYRRUS_PURE_PYTHON=0 "$(BIN)/pytest" -q
	CYRRUS_PURE_PYTHON=1 "$(BIN)/pytest" -q

lint: $(VENV)/.dev
	"$(BIN)/ruff" check
	"$(BIN)/ruff" format --check
	"$(BIN)/mypy"
	"$(BIN)/stubtest" cyrrus._kernels._native
	"$(BIN)/lint-imports" --no-cache
	cargo fmt --check
	cargo clippy --locked --all-targets --features python -- -D warnings

format: $(VENV)/.dev
	"$(BIN)/ruff" check --fix
	"$(BIN)/ruff" format
	cargo fmt

wheel: $(VENV)/.created
	"$(BIN)/pip" install -q --group wheel
	rm -rf dist
	"$(BIN)/maturin" build --release --locked --zig --compatibility manylinux2014 --out dist
	"$(BIN)/maturin" sdist --out dist

# Rewrites the tables of docs/benchmarks.md, which says what DATA must hold. ONLY="turns load" picks some.
# It leaves the servers running: scripts/servers stop ends them.
bench: $(VENV)/.bench
	$(if $(DATA),,$(error set DATA to the folder of data sets that docs/benchmarks.md describes))
	scripts/servers start
	eval "$$(scripts/servers env)" && "$(BIN)/python" -m benches.page --data "$(DATA)" \
		--original $(VENV)-original/bin/python --router $(VENV)-router/bin/python $(ONLY)

bench-kernels: $(VENV)/.dev
	"$(BIN)/pytest" benches --benchmark-columns=median,iqr,rounds

$(VENV)/.created:
	$(PYTHON) -m venv $(VENV)
	"$(BIN)/python" -m pip install -q --upgrade pip
	touch $@

$(VENV)/.installed: $(VENV)/.created pyproject.toml Cargo.lock $(shell find rust -type f)
	"$(BIN)/pip" install -q --editable ".[cli]"
	touch $@

$(VENV)/.dev: $(VENV)/.installed
	"$(BIN)/pip" install -q --group dev
	touch $@

# The original shares our import name, and semantic-router pins an old OpenAI SDK, so each lives apart.
$(VENV)/.bench: $(VENV)/.dev
	"$(BIN)/pip" install -q --group bench
	$(PYTHON) -m venv $(VENV)-original
	$(VENV)-original/bin/pip install -q cyrrus==0.2.0
	$(PYTHON) -m venv $(VENV)-router
	$(VENV)-router/bin/pip install -q --editable ".[embeddings]" semantic-router scikit-learn
	touch $@
