/* What can be asked of a process, and the answers. */
#ifndef CSPT_PROPERTY_H
#define CSPT_PROPERTY_H
#include <stdbool.h>

enum property {
    PROPERTY_REFINEMENT,
    PROPERTY_DEADLOCK_FREE,       /* FDR's: no stable state refuses everything */
    PROPERTY_TIMED_DEADLOCK_FREE, /* a visible event other than tock, or termination, stays reachable */
    PROPERTY_TIMELOCK_FREE,       /* tock or termination stays reachable */
    PROPERTY_DIVERGENCE_FREE,
    PROPERTY_DETERMINISTIC,
    PROPERTY_HAS_TRACE,
    PROPERTY_FORMULA, /* P |= CCTL: "..." */
};

enum semantic_model {
    MODEL_TRACES,
    MODEL_FAILURES,
    MODEL_FAILURES_DIVERGENCES,
    /* Only a refinement has one of these. */
    MODEL_REVIVALS,
    MODEL_REVIVALS_DIVERGENCES,
    MODEL_REFUSAL_TESTING,
    MODEL_REFUSAL_TESTING_DIVERGENCES,
    MODEL_COUNT
};

/* As in `[FD=`. */
static inline const char *semantic_model_name(enum semantic_model model)
{
    static const char *const names[MODEL_COUNT] = {"T", "F", "FD", "V", "VD", "R", "RD"};
    return names[model];
}

static inline bool model_sees_divergence(enum semantic_model model)
{
    return model == MODEL_FAILURES_DIVERGENCES || model == MODEL_REVIVALS_DIVERGENCES ||
           model == MODEL_REFUSAL_TESTING_DIVERGENCES;
}

/* Whether it sees that an event can follow a refusal. */
static inline bool model_sees_revivals(enum semantic_model model)
{
    return model >= MODEL_REVIVALS;
}

/* Whether it sees a refusal before each event of a trace, and not only before the last. */
static inline bool model_sees_all_refusals(enum semantic_model model)
{
    return model >= MODEL_REFUSAL_TESTING;
}

/* Zero is unknown, so that a result which nobody filled in claims nothing. */
enum verdict { VERDICT_UNKNOWN, VERDICT_PASS, VERDICT_FAIL };

static inline const char *verdict_name(enum verdict verdict)
{
    return verdict == VERDICT_PASS ? "pass" : verdict == VERDICT_FAIL ? "fail" : "unknown";
}
#endif
