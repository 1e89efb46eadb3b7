/* What can be asked of a process, and the answers. */
#ifndef CSPT_PROPERTY_H
#define CSPT_PROPERTY_H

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

enum semantic_model { MODEL_TRACES, MODEL_FAILURES, MODEL_FAILURES_DIVERGENCES };

/* Zero is unknown, so that a result which nobody filled in claims nothing. */
enum verdict { VERDICT_UNKNOWN, VERDICT_PASS, VERDICT_FAIL };

static inline const char *verdict_name(enum verdict verdict)
{
    return verdict == VERDICT_PASS ? "pass" : verdict == VERDICT_FAIL ? "fail" : "unknown";
}
#endif
