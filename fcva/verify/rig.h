/* The quick way to a guarantee's local refinements: the minimised component runs against the monitors
 * themselves, and no specification process is evaluated. It gives verdicts, but no counterexamples. A rig
 * shares nothing that changes, so each thread can have its own. */
#ifndef FCVA_VERIFY_RIG_H
#define FCVA_VERIFY_RIG_H
#include "fcva/verify/verification.h"

enum refinement {
    REFINEMENT_TRACES,
    REFINEMENT_FAILURES,
    REFINEMENT_STRICT, /* traces, up to and including the step that breaks an assumption */
};

struct rig;
/* The guarantee must have a monitor that does not see other events. */
struct rig *rig_new(const struct verification *verification, const struct entry *guarantee);
void rig_free(struct rig *rig);

/* `assumptions` holds entries that can restrict. Unknown past `limit` states, or if the component fails. */
struct check_result rig_check(struct rig *rig, enum refinement refinement, const GPtrArray *assumptions,
                              size_t limit);
#endif
