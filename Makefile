# `make` builds build/fcva. MODE=asan or MODE=tsan builds under build/asan or build/tsan instead.
MODE ?= release
BUILD := $(if $(filter release,$(MODE)),build,build/$(MODE))
MAKEFLAGS += --no-builtin-rules --no-print-directory

LIBRARIES := glib-2.0 jansson libxml-2.0 libcgraph libgvc libedit libzip
# Their headers are system headers, so that the warnings are about our code alone.
LIBRARY_FLAGS := $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(LIBRARIES) 2>/dev/null))
LIBRARY_LINKS := $(shell pkg-config --libs $(LIBRARIES) 2>/dev/null) -lcsv -lm

FLAGS_release := -O2 -g1
FLAGS_asan := -O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
FLAGS_tsan := -O1 -g1 -fsanitize=thread
LANGUAGE_FLAGS := -std=gnu11 -D_GNU_SOURCE -I. $(LIBRARY_FLAGS)
COMPILE = $(CC) $(LANGUAGE_FLAGS) -Wall -Wextra -Werror -pthread $(FLAGS_$(MODE)) $(CPPFLAGS) $(CFLAGS)
LINK = $(CC) -pthread $(FLAGS_$(MODE)) -Wl,--as-needed $(LDFLAGS)

FOLDERS := cspt refine cctl2cspt verify umlrt-import languages fcva
SOURCES := $(sort $(shell find $(FOLDERS) -name '*.c'))
objects = $(patsubst %.c,$(BUILD)/objects/%.o,$(1))
ARCHIVE := $(BUILD)/libfcva.a

.PHONY: all clean
.DELETE_ON_ERROR:
all: $(BUILD)/fcva

.PHONY: libraries
libraries:
	@pkg-config --exists $(LIBRARIES) || { echo "Libraries are missing: 'make packages' installs them."; exit 1; }

$(BUILD)/objects/%.o: %.c | libraries
	@mkdir -p $(@D)
	@echo "  CC $<"
	@$(COMPILE) -MMD -MP -c $< -o $@

$(call objects,fcva/report/page/page.c): fcva/report/page/page.css fcva/report/page/page.js

$(ARCHIVE): $(call objects,$(filter-out fcva/main.c,$(SOURCES)))
	@rm -f $@
	@$(AR) qcsT $@ $^

$(BUILD)/fcva: $(call objects,fcva/main.c) $(ARCHIVE)
	@echo "  LINK $@"
	@$(LINK) $^ $(LIBRARY_LINKS) -o $@

clean:
	rm -rf build

include $(sort $(wildcard make/*.mk))
-include $(shell find $(BUILD)/objects -name '*.d' 2>/dev/null)
