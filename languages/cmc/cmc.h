/* Services in COWS, under the logic of the KandISTI family. See doc/reference/cmc.md. */
#ifndef LANGUAGES_CMC_CMC_H
#define LANGUAGES_CMC_CMC_H
#include "languages/language.h"

extern const struct language cmc_language;
#endif
