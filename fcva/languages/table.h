/* The front ends of the modelling languages beside CSP. */
#ifndef FCVA_LANGUAGES_TABLE_H
#define FCVA_LANGUAGES_TABLE_H
#include "languages/language.h"

/* Ends with NULL. */
extern const struct language *const language_table[];
#endif
