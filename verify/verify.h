/* Compositional verification of claims about a system: local checks, side conditions, and the composed
 * verdicts. doc/proofs/composition.md states and proves the rules. */
#ifndef VERIFY_VERIFY_H
#define VERIFY_VERIFY_H
#include "refine/check.h"
#include "verify/proof.h"

struct verify_options {
    struct search_options search;
    bool whole;
    bool infers;              /* lemmas come first, and all are listed */
    bool witnesses;           /* a run for each passed response, however large the system */
    const char *cache_folder; /* NULL for no cache */
    const char *version;      /* of the program, for the cache's keys */
    /* NULL, or the name of the one claim to check, or of the one component to check alone. */
    const char *only;
    /* If given, it is shown the first run that exceeds a bound, and may have the verification given up. */
    bool (*gives_up)(void *context, const struct counterexample *excess);
    void *context;
    /* If not 0, from how many alike replicas on counting them is the first thing to try. With 1 it always is.
     */
    unsigned least_replicas;
    /* If not 0, how many states the first attempt at a goal may use. Tests set it low. */
    size_t first_limit;
    /* If not 0, a component with more states counts in the cache by its text. Tests set it low. */
    size_t explicit_limit;
    bool prefers_zones; /* for tests: however small the constants */
};

/* Without claims, the basic ones are checked: no deadlock, no timelock and no exceeded bound. The result
 * points into the claims and the script, and is NULL after an input error or if it was given up. If
 * `generated` is given, every specification process is added to the script, and its text is appended there.
 */
struct verification *verify_system(const struct system *system, struct claims *claims,
                                   const struct verify_options *options, GString *generated,
                                   struct diagnostics *diagnostics);

/* `trace` has the names of the events of a run that overflows a queue, in a system that differs from this one
 * only in having far shorter queues. Says whether a part of that run can be repeated until one of these
 * overflows too, with each repetition leaving all but the queues as it found them. */
bool verify_queue_grows_for_ever(const struct system *system, struct claims *claims,
                                 const struct verify_options *options, const GPtrArray *trace);

/* A script with the system, each specification process and its assertions. NULL after an error. Free with
 * g_free. */
char *verify_translate(const struct system *system, struct claims *claims, struct diagnostics *diagnostics);
#endif
