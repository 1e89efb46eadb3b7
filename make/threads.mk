# `make test-threads` runs the threaded tests under ThreadSanitizer. To keep its build short, only the engine and
# the verifier are instrumented, and the rest comes from the release build.
# `make MODE=tsan` instruments everything.
ENGINE_SOURCES := $(filter verify/% refine/cluster/% refine/compose/% refine/normal/% refine/parallel/% \
    refine/search/% refine/store/% cctl2cspt/monitor/monitor.c cspt/base/% cspt/compile/leaf/% cspt/compile/faults.c \
    cspt/compile/origin.c $(patsubst %,cspt/compile/network/%.c,ample cursor rows successors),$(SOURCES))
ENGINE_OBJECTS := $(ENGINE_SOURCES:%.c=build/tsan/objects/%.o)
WATCHED := build/tsan/engine
WATCHED_TESTS := $(WATCHED)/store_test $(WATCHED)/threads_test $(WATCHED)/explore_test
WATCHING := G_SLICE=always-malloc TSAN_OPTIONS=halt_on_error=1
WATCHED_LINK = mkdir -p $(@D) && $(LINK) -fsanitize=thread $(ENGINE_OBJECTS) $(filter %.o %.a,$^) $(LIBRARY_LINKS) -o $@

.PHONY: test-threads engine-objects watch-program watch-store_test watch-threads_test watch-explore_test
test-threads:
	@tools/install-packages $(BUILD_PACKAGES) libcunit1-dev python3 python3-jsonschema
	@$(MAKE) $(IN_PARALLEL) MODE=release watch-threads_test watch-store_test watch-explore_test watch-program

engine-objects:
	@$(MAKE) MODE=tsan $(ENGINE_OBJECTS)

$(WATCHED)/fcva: build/objects/fcva/main.o build/libfcva.a engine-objects
	@$(WATCHED_LINK)

$(WATCHED_TESTS): $(WATCHED)/%: build/objects/tests/refine/%.o build/libtests.a build/libfcva.a engine-objects
	@$(WATCHED_LINK) -lcunit

watch-store_test watch-threads_test watch-explore_test: watch-%: $(WATCHED)/%
	$(WATCHING) $<

watch-program: $(WATCHED)/fcva
	$(WATCHING) FCVA=$(CURDIR)/$< $(PYTHON) -m unittest discover -s tests/end_to_end -p test_search.py -k threads
	$(WATCHING) FCVA=$(CURDIR)/$< $(PYTHON) -m unittest discover -s tests/end_to_end -p test_verify.py -k threads
