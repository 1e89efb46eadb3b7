/* FMC, for networks of automata that pass values, and VMC, for product families. One front end reads both. */
#ifndef LANGUAGES_FMC_FMC_H
#define LANGUAGES_FMC_FMC_H
#include "languages/language.h"

extern const struct language fmc_language, vmc_language;
#endif
