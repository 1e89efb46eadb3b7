/* SLMC files. */
#include <string.h>

#include "languages/slmc/slmc.h"
#include "tests/fuzz/calculus.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* A `load` would make the result depend on the files around. */
    if (memmem(data, size, "load", strlen("load")) != NULL)
        return -1;
    return fuzz_calculus(&slmc_language, "<*> inside (1 | true)", data, size);
}
