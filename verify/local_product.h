/* The quick way to a guarantee's local refinements: the minimised component runs against the monitors
 * themselves, and no specification process is evaluated. It gives verdicts, but no counterexamples. A local
 * product shares nothing that changes, so each thread can have its own. */
#ifndef VERIFY_LOCAL_PRODUCT_H
#define VERIFY_LOCAL_PRODUCT_H
#include "verify/verifier.h"

enum refinement {
    REFINEMENT_TRACES,
    REFINEMENT_FAILURES,
    REFINEMENT_STRICT, /* traces, up to and including the step that breaks an assumption */
};

struct local_product;
/* The guarantee must have a monitor that does not see other events. */
struct local_product *local_product_new(const struct verifier *verifier, const struct entry *guarantee);
void local_product_free(struct local_product *local);

/* `assumptions` holds entries that can restrict. Unknown past `limit` states, or if the component fails. */
struct check_result local_product_check(struct local_product *local, enum refinement refinement,
                                        const GPtrArray *assumptions, size_t limit);
#endif
