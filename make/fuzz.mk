# Each tests/fuzz/NAME_fuzz.c is a libFuzzer harness. `make fuzz/NAME` runs it under ASan and UBSan for
# FUZZ_SECONDS, and `make fuzz` runs them all. The seeds are the files in FUZZ_SEEDS_NAME, or else in models/;
# tests/fuzz/NAME.dict is used if it exists. Findings are left in build/fuzz/.
FUZZ_SECONDS ?= 600
FUZZ_CC ?= clang
FUZZ_FLAGS := $(FLAGS_asan) -fsanitize=fuzzer-no-link
FUZZ_RUNS := $(patsubst tests/fuzz/%_fuzz.c,fuzz/%,$(wildcard tests/fuzz/*_fuzz.c))
FUZZ_SEEDS_script := $(shell find models tests/fuzz -name '*.csp' -o -name '*.cspt' 2>/dev/null)
# A harness needs only the folders it reads with, which spares compiling the engine again.
FUZZ_FOLDERS_script := cspt/base cspt/source cspt/syntax cspt/types
FUZZ_SEEDS_xmi := $(wildcard models/*/*.uml tests/umlrt-import/dialects/[!r]*.* tests/umlrt-import/dialects/*.emx)
FUZZ_FOLDERS_xmi := $(FUZZ_FOLDERS_script) cctl2cspt/syntax umlrt-import
FUZZ_SEEDS_action := tests/fuzz/action_seed.txt
FUZZ_FOLDERS_action := cspt/source umlrt-import/action umlrt-import/model
FUZZ_SEEDS_fmc := tests/fuzz/every_form.vmc $(wildcard models/fmc/*.?mc)
FUZZ_SEEDS_uctl := tests/fuzz/every_form.uctl $(wildcard models/fmc/*.uctl)
FUZZ_SEEDS_slmc := $(wildcard models/mobile/*.slmc tests/fuzz/*.slmc)
FUZZ_SEEDS_cmc := $(wildcard models/booking/*.cows tests/fuzz/*.cows)
FUZZ_FOLDERS_fmc := cspt/base cspt/source cspt/machine languages
FUZZ_SEEDS_umc := $(wildcard models/*/*.umc)
FUZZ_FOLDERS_umc := $(FUZZ_FOLDERS_fmc)
FUZZ_FOLDERS_uctl := $(FUZZ_FOLDERS_fmc)
FUZZ_FOLDERS_slmc := $(FUZZ_FOLDERS_fmc)
FUZZ_FOLDERS_cmc := $(FUZZ_FOLDERS_fmc)
fuzz_objects = $(patsubst %.c,build/fuzz/objects/%.o,$(filter $(addsuffix /%,$(or $(FUZZ_FOLDERS_$(1)),\
    $(filter-out fcva,$(FOLDERS)))),$(SOURCES)))

build/fuzz/objects/%.o: %.c
	@mkdir -p $(@D)
	@echo "  CC $<"
	@$(FUZZ_CC) $(LANGUAGE_FLAGS) -pthread $(FUZZ_FLAGS) -MMD -MP -c $< -o $@

.PRECIOUS: build/fuzz/objects/%.o build/fuzz/%_fuzz
.SECONDEXPANSION:
build/fuzz/%_fuzz: build/fuzz/objects/tests/fuzz/%_fuzz.o $$(call fuzz_objects,$$*)
	@rm -f $@.a
	@$(AR) qcsT $@.a $(filter-out $<,$^)
	@$(FUZZ_CC) -pthread $(FLAGS_asan) -fsanitize=fuzzer $< $@.a $(LIBRARY_LINKS) -o $@

.PHONY: fuzz $(FUZZ_RUNS)
fuzz: $(FUZZ_RUNS)
$(FUZZ_RUNS): fuzz/%: build/fuzz/%_fuzz
	@mkdir -p build/fuzz/$*
	@cp --backup=numbered $(or $(FUZZ_SEEDS_$*),$$(find models -type f)) build/fuzz/$*
	cd build/fuzz && G_SLICE=always-malloc ./$*_fuzz $* -max_total_time=$(FUZZ_SECONDS) -timeout=20 \
	    $(addprefix -dict=$(CURDIR)/,$(wildcard tests/fuzz/$*.dict)) $(FUZZ_OPTIONS)

-include $(shell find build/fuzz/objects -name '*.d' 2>/dev/null)
