PYTHON ?= python3
NEWEST_PYTHON ?= python3.13
PORT ?= 8000
BIN := .venv/bin

# This installs into the given environment. With UV=uv, it takes a fraction of pip's time.
install = $(if $(UV),$(UV) pip install --python $(1)/bin/python,$(1)/bin/python -m pip install) --quiet
INSTALL := $(call install,.venv) --constraint constraints.txt --editable

.PHONY: demo kernels quick test test-celery test-live test-servers test-site test-rest test-sql test-postgres test-fuzz test-newest test-real-model lint vendor

demo: .venv/.run
	$(BIN)/crowdqa demo --port $(PORT)

# Test runs that start side by side would otherwise each compile the kernels.
kernels: .venv/.dev
	$(BIN)/python -c 'from inference.engine.ep import warm_up; warm_up()'

quick: kernels
	$(BIN)/pytest --quiet --numprocesses auto -m "not slow" tests/formats tests/site

# The tests come in parts, the longest first, so that CI can run them side by side. The shorter parts
# that need no server give way to the others.
test: test-live test-site test-celery test-rest test-servers test-sql

test-celery: .venv/.dev
	$(BIN)/pytest tests/live -m celery_site

test-live: .venv/.dev
	$(BIN)/pytest tests/live -m "not celery_site and not servers"

test-site: .venv/.dev
	$(BIN)/pytest tests/site --numprocesses 2 --dist loadfile

test-rest: .venv/.dev
	nice -n 3 $(BIN)/pytest --ignore tests/live --ignore tests/site

test-servers: .venv/.dev
	$(BIN)/pytest tests/live -m servers

test-sql: .venv/.dev
	CROWDQA_TEST_POSTGRES=1 nice -n 3 $(BIN)/pytest -m "not slow" tests/site/db \
		$(addprefix tests/site/services/,fitting/test_job.py tasks/test_task_filter.py transfer/test_snapshots.py work)

# `test` repeats only the tests with the most SQL of their own, to keep CI within its time.
test-postgres: .venv/.dev
	CROWDQA_TEST_POSTGRES=1 $(BIN)/pytest tests/site

test-fuzz: .venv/.dev
	CROWDQA_TEST_EXAMPLES=100 $(BIN)/pytest tests/live/test_schema.py

# The host project with Celery, on the newest Django and Python. `test` has the oldest Django.
# Its few labels take less time in plain Python than the kernels take to compile.
test-newest: .venv-newest/.ready
	NUMBA_DISABLE_JIT=1 PYTHONDONTWRITEBYTECODE= .venv-newest/bin/pytest tests/live/test_host.py -k '[celery]'

# A real language model, outside CI. It needs llama.cpp's llama-server, and downloads 270 MB.
test-real-model: .venv/.dev .venv-model/smollm2.gguf
	CROWDQA_TEST_GGUF=.venv-model/smollm2.gguf $(BIN)/pytest tests/real_model/check_llama_cpp.py

.venv-model/smollm2.gguf: tests/real_model/gguf_file.py
	$(PYTHON) -m venv .venv-model
	.venv-model/bin/pip install --quiet gguf huggingface_hub ml_dtypes safetensors
	.venv-model/bin/python $< $@.part && mv $@.part $@

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/djangofmt --check crowdqa
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python -m django makemigrations --check --dry-run --settings tests.settings

# Copy the editors' libraries from npm into the static files. To upgrade one, change its version here.
KONVA := konva@10.14.0
TEXT_ANNOTATOR := @recogito/text-annotator@4.2.5
VENDOR := crowdqa/static/crowdqa/vendor
MODULES := build/vendor/node_modules

# The text annotator gets two edits. NODE_ENV is filled in, as a bundler would do, and the link to its
# source map is cut, since collectstatic fails on a file that is not there.
vendor:
	npm install --prefix build/vendor --no-package-lock --no-save --ignore-scripts $(KONVA) $(TEXT_ANNOTATOR)
	{ echo '/*! $(KONVA), under konva.LICENSE.txt */'; cat $(MODULES)/konva/konva.min.js; } > $(VENDOR)/konva.js
	cp $(MODULES)/konva/LICENSE $(VENDOR)/konva.LICENSE.txt
	{ echo '/*! $(TEXT_ANNOTATOR), under text-annotator.LICENSE.txt and text-annotator.BUNDLED.txt */'; \
		sed -e '/^..# sourceMappingURL=/d' -e 's/process\.env\.NODE_ENV/"production"/g' \
		$(MODULES)/@recogito/text-annotator/dist/text-annotator.umd.js; } > $(VENDOR)/text-annotator.js
	cd $(MODULES) && tail -n +1 $$(ls -d */* | grep -i '/licen[cs]e' | grep -v '^konva/') > $(CURDIR)/$(VENDOR)/text-annotator.BUNDLED.txt

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else "crowdqa needs Python 3.11 or later: try make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) .
	touch $@

.venv/.dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[dev]'
	touch $@ .venv/.run

# Only what those tests import. Django is left unpinned, so pip takes the newest that crowdqa allows.
# Bytecode is kept as modules are first imported, which is quicker than compiling them all.
.venv-newest/.ready: pyproject.toml constraints.txt
	$(NEWEST_PYTHON) -m venv --clear .venv-newest
	grep -v '^Django==' constraints.txt > .venv-newest/constraints.txt
	$(call install,.venv-newest) --no-compile --constraint .venv-newest/constraints.txt \
		--editable . axe-playwright-python httpx hypothesis pytest-django pyyaml
	touch $@
