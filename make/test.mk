# Each tests/**/NAME_test.c is one CUnit program; the other C files under tests/ serve them all.
TEST_SOURCES := $(sort $(shell find tests -name '*_test.c'))
TEST_SUPPORT := $(sort $(shell find tests -name '*.c' ! -name '*_test.c' ! -path 'tests/fuzz/*'))
TEST_RUNS := $(TEST_SOURCES:%.c=run/%)

.SECONDARY: $(call objects,$(TEST_SOURCES))

$(BUILD)/libtests.a: $(call objects,$(TEST_SUPPORT))
	@rm -f $@
	@$(AR) qcsT $@ $^

$(BUILD)/tests/%_test: $(BUILD)/objects/tests/%_test.o $(BUILD)/libtests.a $(ARCHIVE)
	@mkdir -p $(@D)
	@$(LINK) $^ $(LIBRARY_LINKS) -lcunit -o $@

SANITIZER_OPTIONS := G_SLICE=always-malloc UBSAN_OPTIONS=print_stacktrace=1 \
    LSAN_OPTIONS=suppressions=$(CURDIR)/tests/support/leaks.txt:print_suppressions=0

.PHONY: unit end-to-end $(TEST_RUNS)
$(TEST_RUNS): run/%: $(BUILD)/%
	@echo "  TEST $*"
	@$(SANITIZER_OPTIONS) $<

unit: $(TEST_RUNS)

# A target for each file, so that they run side by side.
END_TO_END_RUNS := $(patsubst %.py,run/%,$(wildcard tests/end_to_end/test_*.py))
.PHONY: $(END_TO_END_RUNS)
$(END_TO_END_RUNS): run/%: $(BUILD)/fcva
	@echo "  TEST $*"
	@$(SANITIZER_OPTIONS) FCVA=$(CURDIR)/$< $(PYTHON) -m unittest discover -s $(*D) -p $(*F).py

end-to-end: $(END_TO_END_RUNS)
