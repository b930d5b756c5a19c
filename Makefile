PYTHON ?= python3
NEWEST ?= python3.13
BUILD ?= _build
SEED ?= 0
PORT ?= 8000
BENCH ?= [!_]*

BIN := .venv/bin
READY := .venv/.installed
DEV := .venv/.installed-dev
OPTIONS = --build "$(BUILD)" --seed $(SEED) $(if $(JOBS),--jobs $(JOBS)) --chapter $(CHAPTER)
TEST = -m pytest --numprocesses auto --dist worksteal
PIN = $(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-annotate \
	--exclude-newer "3 weeks" --custom-compile-command "make lock" pyproject.toml

# The user's own Python set-up must not reach the build.
unexport PYTHONPATH PYTHONHOME

.PHONY: all html pdf serve test test-newest lint bench lock clean help

all: pdf ## Build the site and the PDF (SEED=3 for other random draws, JOBS=1 for one worker)

html: $(READY) ## Build the site (CHAPTER=name for one chapter, BUILD=dir for another folder)
	@$(BIN)/python -m bookkit html $(OPTIONS)

pdf: $(READY) ## Build the PDF, which is set from the site's pages
	@$(BIN)/python -m bookkit pdf $(OPTIONS)

serve: $(READY) ## Preview the site, rebuilding on each change (CHAPTER=name, PORT=8000)
	@$(BIN)/python -m bookkit serve --port $(PORT) $(OPTIONS)

test: $(DEV) ## Run the tests
	$(BIN)/python $(TEST)

test-newest: | $(BIN)/uv ## Test the library on Python 3.13, with the newest scikit-learn (NEWEST=path)
	$(BIN)/uv venv --quiet --allow-existing --python "$(NEWEST)" .venv-newest
	$(BIN)/uv pip install --quiet --python .venv-newest --compile-bytecode -r requirements-dev.lock -e .
	.venv-newest/bin/python $(TEST) --ignore tests/bookkit

lint: $(DEV) ## Check style, types and the direction of imports
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

bench: $(DEV) ## Run the benchmarks (BENCH=name for one)
	@for script in benchmarks/$(BENCH).py; do echo "$$script"; $(BIN)/python "$$script" || exit; done

lock: | $(BIN)/uv ## Pin the dependencies, to releases old enough to be on every mirror
	$(PIN) --extra book -o requirements.lock
	$(PIN) --all-extras -c requirements.lock -o requirements-dev.lock

clean: ## Remove what the build made, and nothing else
	@test ! -e "$(BUILD)" || { $(MAKE) --silent $(READY) && $(BIN)/python -m bookkit clean $(OPTIONS); }

help: ## List these targets
	@sed -n 's/^\([a-z-]*\):.*## /\1|/p' Makefile | awk -F'|' '{printf "make %-12s %s\n", $$1, $$2}'

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit("Python 3.11 or later is needed: make PYTHON=python3.11" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv

$(READY): requirements.lock pyproject.toml | $(BIN)/uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode -r requirements.lock -e .
	@touch $@

$(DEV): requirements-dev.lock $(READY)
	$(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode -r requirements-dev.lock
	@touch $@
