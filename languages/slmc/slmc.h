/* The pi-calculus with the spatial logic of Caires and Cardelli, in the files of SLMC. See
 * doc/reference/slmc.md. */
#ifndef LANGUAGES_SLMC_SLMC_H
#define LANGUAGES_SLMC_SLMC_H
#include "languages/language.h"

extern const struct language slmc_language;
#endif
