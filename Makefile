PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed

.PHONY: demo test test-peers lint benchmark constraints

demo: $(READY)
	$(BIN)/workbench demo demo

test: $(READY)
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile

# LangChain, LlamaIndex and Chonkie as a user's own code. They need other versions of some libraries, and so live apart.
test-peers: $(READY) .venv-peers/.installed
	WORKBENCH_PEERS_PYTHON=$(CURDIR)/.venv-peers/bin/python $(BIN)/python -m pytest tests/ranking/test_guide.py -k peers

.venv-peers/.installed: $(READY)
	$(BIN)/uv venv --quiet --allow-existing --python $(BIN)/python .venv-peers
	$(BIN)/uv pip install --quiet --python .venv-peers/bin/python --editable '.[embedding]' \
		chonkie langchain-community langchain-text-splitters llama-index-core llama-index-retrievers-bm25
	touch $@

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict workbench
	$(BIN)/lint-imports

benchmark: $(READY)
	$(BIN)/python benchmarks

# Pins what is installed now.
constraints: $(READY)
	$(BIN)/python -m pip list --format freeze --exclude-editable --exclude pip --exclude setuptools > constraints.txt

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@
