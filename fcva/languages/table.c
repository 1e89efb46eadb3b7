#include "fcva/languages/table.h"

#include "languages/cmc/cmc.h"
#include "languages/fmc/fmc.h"
#include "languages/slmc/slmc.h"
#include "languages/umc/umc.h"

const struct language *const language_table[] = {
    &umc_language, &fmc_language, &vmc_language, &cmc_language, &slmc_language, NULL,
};
