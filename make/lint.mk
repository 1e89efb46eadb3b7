C_FILES := $(sort $(shell find $(FOLDERS) tests -name '*.[ch]'))
TIDY_RUNS := $(patsubst %,tidy/%,$(filter %.c,$(C_FILES)))

.PHONY: format-check tidy $(TIDY_RUNS)
format-check:
	@clang-format --dry-run --Werror $(C_FILES)

tidy: $(TIDY_RUNS)
$(TIDY_RUNS): tidy/%:
	@clang-tidy --quiet $* -- $(LANGUAGE_FLAGS) -fno-caret-diagnostics
