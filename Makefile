# All but test-browser, test-sign-on, test-node, test-right-size, test-install-time and test-matrix need only Python 3.11 or later, pip and make.
# The first one run sets up .venv.
PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
PYTEST := $(BIN)/pytest -q
COMPILE := $(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate
CLIENTS := tests/support/client_pins

.PHONY: demo test test-core test-bench test-chaos test-stalls test-browser test-sign-on test-roles test-matrix test-node test-right-size test-install-time lint search mutate chaos bench docs pins

$(READY): requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --no-deps -r requirements.txt -e .
	touch $@

demo: $(READY)
	$(BIN)/stoker demo examples/pi.yaml

test: $(READY)
	$(PYTEST) -n 3 --dist loadfile --no-loadscope-reorder

test-core: $(READY)
	$(PYTEST) tests/core

# The dashboard in headless Chromium, which must be on PATH. Screenshots go to build/screenshots.
test-browser: $(READY)
	$(PYTEST) -m browser $(or $(FILES),tests/browser)

# The shared dashboard behind oauth2-proxy, also in Chromium. It waits for tokens to expire.
test-sign-on: $(READY)
	$(PYTEST) -m sign_on tests/browser

# Every part of the benchmark at a small size, each on an API server of its own.
test-bench: $(READY)
	$(PYTEST) -m bench tests/tools

# The chaos run at a small size, with a check that each fault really struck.
test-chaos: $(READY)
	$(PYTEST) -m chaos tests/tools

# Each kind of stall on real Spark, with the operator's default waits.
test-stalls: $(READY)
	$(PYTEST) -m stalls tests/e2e $(ARGS)

# The end-to-end tests again, with the chart's Roles in place of its ClusterRole.
test-roles: $(READY)
	TEST_RBAC=roles $(PYTEST) -n 3 --dist loadfile $(or $(FILES),tests/e2e) -m 'not spark'

# Other Spark versions and the real clients. The Kubeflow SDK's tests need what test-node needs.
test-matrix: $(READY)
	$(PYTEST) -m 'matrix and not node'
	$(BIN)/python -m tests.support.clients kubeflow
	$(BIN)/python -m tools.node $(PYTEST) -m 'matrix and node' tests/node

# Real Spark in containers, on a real kubelet. Needs root and Debian.
# See docs/contributing/checking.md.
test-node: $(READY)
	$(BIN)/python -m tools.node $(PYTEST) -m 'node and not matrix and not right_size and not install_time' $(or $(FILES),tests/node) $(ARGS)

# Three real jobs on that node, sized right run by run. It times them, so it needs an idle machine.
test-right-size: $(READY)
	$(BIN)/python -m tools.node $(PYTEST) -s -m right_size tests/node/test_right_size.py $(ARGS)

# What installing a Python package adds to a run on that node. It needs an idle machine too.
test-install-time: $(READY)
	$(BIN)/python -m tools.node $(PYTEST) -m install_time tests/node/test_install_time.py $(ARGS)

lint: $(READY)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# These four take arguments, as in `make mutate ARGS=policies` or `make bench ARGS=--help`.
search: $(READY)
	$(BIN)/python -m tools.search $(ARGS)

mutate: $(READY)
	$(BIN)/python -m tools.mutation $(ARGS)

chaos: $(READY)
	$(BIN)/python -m tools.chaos $(ARGS)

bench: $(READY)
	$(BIN)/python -m tools.bench $(ARGS)

# Rewrites what is generated from the code: Kubernetes' definitions, parts of the manual,
# the fields for Kustomize, and the CRDs.
docs: $(READY)
	$(BIN)/python -m tools.docs
	$(BIN)/stoker crds > deploy/chart/crds/crds.yaml

pins: $(READY)
	$(COMPILE) pyproject.toml --extra sandbox --group dev -o requirements.txt
	$(COMPILE) $(CLIENTS)/airflow.in -o $(CLIENTS)/airflow.txt
	$(COMPILE) $(CLIENTS)/kubeflow.in -o $(CLIENTS)/kubeflow.txt
	$(COMPILE) $(CLIENTS)/oidc.in -o $(CLIENTS)/oidc.txt
