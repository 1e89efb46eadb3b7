C_FILES := $(sort $(shell find $(FOLDERS) tests -name '*.[ch]'))
TIDY_RUNS := $(patsubst %,tidy/%,$(filter %.c,$(C_FILES)))

.PHONY: format-check tidy $(TIDY_RUNS)
format-check:
	@clang-format --dry-run --Werror $(C_FILES)

tidy: $(TIDY_RUNS)
$(TIDY_RUNS): tidy/%:
	@clang-tidy --quiet $* -- $(LANGUAGE_FLAGS) -fno-caret-diagnostics

PYTHON_SOURCES := $(shell find $(FOLDERS) models tools -name '*.py')
.PHONY: script-check
script-check:
	$(PYTHON) -m flake8 --max-line-length 120 --extend-ignore E203 tests $(PYTHON_SOURCES)
	$(PYTHON) -m mypy --strict --cache-dir $(BUILD)/mypy $(PYTHON_SOURCES)
	NODE_PATH=/usr/share/nodejs eslint --format unix fcva/report/page/page.js
	shellcheck .ci/run tools/install-packages

.PHONY: cycle-check
cycle-check: $(call objects,$(SOURCES))
	@$(PYTHON) tools/call_cycles.py make/known_cycles.txt $(BUILD)/objects $^
