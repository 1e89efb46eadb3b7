# Open MPI is used if its headers are installed; MPI=no leaves it out. The library is loaded at run time, by the
# name that linking would have recorded.
MPI ?= $(shell pkg-config --exists ompi-c 2>/dev/null && echo yes)
ifeq ($(MPI),yes)
MPI_LIBRARY := $(shell objdump -p $(shell pkg-config --variable=libdir ompi-c)/libmpi.so | sed -n 's/ *SONAME *//p')
MPI_FLAGS := $(patsubst -I%,-isystem %,$(shell pkg-config --cflags-only-I ompi-c)) \
    -DFCVA_MPI_LIBRARY='"$(MPI_LIBRARY)"'
endif

MPI_SOURCE := refine/cluster/transport.c
$(call objects,$(MPI_SOURCE)) tidy/$(MPI_SOURCE): LANGUAGE_FLAGS += $(MPI_FLAGS)

# Compiles that file again when the choice changes.
MPI_CHOICE := $(BUILD)/objects/mpi-$(or $(MPI_LIBRARY),none)
$(call objects,$(MPI_SOURCE)): $(MPI_CHOICE)
$(MPI_CHOICE):
	@mkdir -p $(@D) && rm -f $(@D)/mpi-* && touch $@
