/* COWS files. */
#include "languages/cmc/cmc.h"
#include "tests/fuzz/calculus.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_calculus(&cmc_language, "EF (FINAL and not ready)", data, size);
}
