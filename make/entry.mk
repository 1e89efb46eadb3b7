# The targets for a fresh machine. Each installs what is missing and then runs make again, because the flags
# of a library can only be read once it is there.
BUILD_PACKAGES := gcc libc6-dev pkg-config libglib2.0-dev libjansson-dev libxml2-dev libgraphviz-dev \
    libedit-dev libzip-dev libcsv-dev fonts-liberation
TEST_PACKAGES := libcunit1-dev python3 python3-jsonschema python3-yaml chromium poppler-utils libopenmpi-dev openmpi-bin \
    git dpkg-dev time g++
LINT_PACKAGES := clang-format clang-tidy flake8 mypy eslint shellcheck
# Debian's own, which sees the modules above.
PYTHON ?= /usr/bin/python3
IN_PARALLEL := $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc)) --output-sync=target

.PHONY: packages demo test test-sanitized lint
packages:
	@tools/install-packages $(BUILD_PACKAGES)

demo: packages
	@$(MAKE) $(IN_PARALLEL) all
	$(BUILD)/fcva verify models/ddbm/ddbm.uml models/ddbm/ddbm.cctl --report $(BUILD)/demo

test:
	@tools/install-packages $(BUILD_PACKAGES) $(TEST_PACKAGES)
	@$(MAKE) $(IN_PARALLEL) unit end-to-end

lint:
	@tools/install-packages $(BUILD_PACKAGES) $(TEST_PACKAGES) $(LINT_PACKAGES)
	@$(MAKE) $(IN_PARALLEL) format-check cycle-check tidy script-check
