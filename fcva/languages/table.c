#include "fcva/languages/table.h"

#include "languages/umc/umc.h"

const struct language *const language_table[] = {&umc_language,
#include "languages/slmc/slmc.h"

                                                 const struct language *const language_table[] = {
                                                     &slmc_language,
                                                     NULL,
                                                 };
