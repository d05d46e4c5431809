PYTHON ?= python3
BIN := .venv/bin
PIP_INSTALL := -I -m pip install --quiet --disable-pip-version-check

.PHONY: test test-slow test-real bench soak chaos guards drill lint venv runtime real

SLOW := tests/stories/slow tests/executor/network tests/executor/sandbox tests/executor/web \
	tests/executor/agents/test_acp.py tests/executor/landing/test_target.py tests/stories/test_target.py

# One more than there are cores, since a story spends part of its time waiting.
WORKERS ?= $(shell expr $$(getconf _NPROCESSORS_ONLN) + 1)

test: venv
	$(BIN)/pytest -n $(WORKERS) $(addprefix --ignore=,tests/real tests/storage/postgres $(SLOW))

test-slow: venv
	$(BIN)/pytest -n auto $(SLOW)

test-real: venv real
	$(BIN)/pytest -n auto tests/real
	$(BIN)/pytest -n auto --database=postgres tests/storage tests/stories tests/executor

bench: venv
	$(BIN)/python -m benchmarks $(BENCH)

soak: venv
	$(BIN)/python -m benchmarks.soak $(SOAK)

chaos: venv
	$(BIN)/python -m benchmarks.chaos $(CHAOS)

guards: venv
	$(BIN)/python -m benchmarks.guards $(GUARDS)

drill: venv
	$(BIN)/python -m benchmarks.drill $(DRILL)

lint: venv .lint/.installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	.lint/node_modules/.bin/biome ci --error-on-warnings
	.lint/node_modules/.bin/tsc --project executor/web/jsconfig.json

.lint/.installed: Makefile
	@command -v npm >/dev/null || { \
		echo "The scripts' checkers are installed with npm, which is missing. Install Node.js." >&2; exit 1; }
	npm install --prefix .lint --no-save --no-audit --no-fund @biomejs/biome@2.2.4 typescript@5.9.2
	touch $@

# An environment holds absolute paths, so the stamp records where it was made, and from what.
FINGERPRINT := $(shell { pwd -P; cat pyproject.toml constraints.txt; } | cksum)
INSTALLED := $(shell test -x $(BIN)/python && cat .venv/.installed 2>/dev/null)

# `runtime` is what ./vc needs. `venv` adds the tools of the tests and of lint.
venv:
ifneq ($(INSTALLED),$(FINGERPRINT))
	$(call install,.[dev],$(FINGERPRINT))
endif
	@:

runtime:
ifneq ($(filter-out runtime,$(INSTALLED)),$(FINGERPRINT))
	$(call install,.,$(FINGERPRINT) runtime)
endif
	@:

define install
@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null || { \
	echo "vc needs Python 3.11 or newer, and $(PYTHON) is older or missing." \
		"Install one, or name it: PYTHON=python3.11" >&2; exit 1; }
@echo "Setting up vc's environment in $$PWD/.venv ..." >&2
@test -x $(BIN)/python && test -x $(BIN)/pip || $(PYTHON) -m venv .venv
@$(BIN)/python $(PIP_INSTALL) --constraint constraints.txt --editable '$1'
@echo '$2' > .venv/.installed
endef

real: .real/.installed .real/beads-mcp/.installed .real/pre-commit/.installed .real/browser/.installed \
	.real/gitea/.installed

.real/.installed: tests/real/package.json
	@command -v npm >/dev/null || { \
		echo "The real programs are installed with npm, which is missing. Install Node.js." >&2; exit 1; }
	mkdir -p .real
	cp $< .real/package.json
	npm install --prefix .real --no-package-lock --no-audit --no-fund
	touch $@

.real/gitea/.installed: tests/real/gitea.txt
	@command -v micromamba >/dev/null || { \
		echo "Gitea is installed from conda-forge with micromamba, which is missing." \
			"Install micromamba and put it on PATH." >&2; exit 1; }
	rm -rf $(@D)
	micromamba create --yes --quiet --prefix "$$PWD/$(@D)" --channel conda-forge --file $<
	touch $@

.real/beads-mcp/.installed .real/pre-commit/.installed: .real/%/.installed: tests/real/%.txt | venv
	$(BIN)/python -m venv --clear $(@D)
	$(@D)/bin/python $(PIP_INSTALL) --requirement $<
	touch $@

# The tests import the browser's driver from here, which keeps it out of vc's own environment.
.real/browser/.installed: tests/real/browser.txt | venv
	rm -rf $(@D)
	$(BIN)/python $(PIP_INSTALL) --target $(@D) --requirement $<
	touch $@
