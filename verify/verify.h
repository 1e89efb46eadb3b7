/* Compositional verification of claims about a system: local checks, side conditions, and the composed
 * verdicts. doc/composition.md states and proves the rules. */
#ifndef VERIFY_VERIFY_H
#define VERIFY_VERIFY_H
#include "refine/check.h"
#include "verify/proof.h"

struct verify_options {
    struct search_options search;
    bool whole;
    bool witnesses;           /* a run for each passed response, however large the system */
    const char *cache_folder; /* NULL for no cache */
    const char *version;      /* of the program, for the cache's keys */
    /* If not 0, how many states the first attempt at a goal may use. Tests set it low. */
    size_t first_limit;
    /* If not 0, a component with more states counts in the cache by its text. Tests set it low. */
    size_t explicit_limit;
};

/* Without claims, the basic ones are checked: no deadlock, no timelock and no exceeded bound. The result
 * points into the claims and the script, and is NULL after an input error. If `generated` is given, every
 * specification process is added to the script, and its text is appended there. */
struct verification *verify_system(const struct system *system, struct claims *claims,
                                   const struct verify_options *options, GString *generated,
                                   struct diagnostics *diagnostics);

/* A script with the system, each specification process and its assertions. NULL after an error. Free with
 * g_free. */
char *verify_translate(const struct system *system, struct claims *claims, struct diagnostics *diagnostics);
#endif
