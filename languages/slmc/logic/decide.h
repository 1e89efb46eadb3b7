/* The answer to one check. */
#ifndef LANGUAGES_SLMC_LOGIC_DECIDE_H
#define LANGUAGES_SLMC_LOGIC_DECIDE_H
#include "languages/language.h"
#include "languages/slmc/logic/formula.h"
#include "languages/slmc/process/machine.h"

/* Of the check's process if `machines` is NULL, and otherwise of that state of theirs. */
struct language_answer spatial_decide(const struct slmc_file *file, const struct spatial_check *check,
                                      struct pi_machines *machines, uint64_t at,
                                      const struct search_options *options);
#endif
