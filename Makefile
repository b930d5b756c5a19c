PYTHON ?= python3
BUILD ?= _build
SEED ?= 0
BIN := .venv/bin
BOOK = $(BIN)/python -m bookkit $(1) --build "$(BUILD)" --seed $(SEED) --chapter $(CHAPTER)

html:
	@$(call BOOK,html)
