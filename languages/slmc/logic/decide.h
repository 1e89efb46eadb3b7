/* The answer to one check. */
#ifndef LANGUAGES_SLMC_LOGIC_DECIDE_H
#define LANGUAGES_SLMC_LOGIC_DECIDE_H
#include "languages/language.h"
#include "languages/slmc/logic/formula.h"

struct language_answer spatial_decide(const struct slmc_file *file, const struct spatial_check *check,
                                      const struct search_options *options);
#endif
