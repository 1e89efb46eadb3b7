/* One try at a question, on some elements and within a limit on states. A pass that comes with no run, and a
 * limit that was reached, are cached by all that they depend on; so alike groups are checked once. A failure
 * that is reported is always found and replayed afresh. */
#ifndef FCVA_VERIFY_ATTEMPT_H
#define FCVA_VERIFY_ATTEMPT_H
#include "fcva/verify/verification.h"
#include "refine/compose/compose.h"

struct attempt {
    const struct question *question;
    const GPtrArray *scope; /* of struct element */
    size_t limit;           /* 0 for none */

    enum verdict verdict; /* about the scope alone */
    bool too_large;       /* it is unknown because of the limit */
    bool reused;
    char *by, *reason;
    struct progress reached;
    json_t *run;
    uint64_t delay;
    /* After a failure on a reduced system: the product, and the path in it. */
    struct product *product;
    GArray *path;
};

typedef void attempt_function(struct verification *verification, struct attempt *attempt);

/* `name` tells `function` from the others in the cache. Borrows `question` and `scope`. */
struct attempt attempt_make(struct verification *verification, const char *name, attempt_function *function,
                            const struct question *question, const GPtrArray *scope, size_t limit);
/* The same for a caller to whom a failure only says to try something else. That is cached too, and may come
 * without its product. */
struct attempt attempt_probe(struct verification *verification, const char *name, attempt_function *function,
                             const struct question *question, const GPtrArray *scope, size_t limit);
void attempt_clear(struct attempt *attempt);

/* Composes the attempt's scope within its limit, keeps the product, and notes how far that got. */
enum graph_outcome attempt_compose(struct verification *verification, struct attempt *attempt,
                                   struct composition composition);
/* Records a pass by a rule of refine/compose/receptive.h on these parts. */
void attempt_pass_by_receptiveness(struct attempt *attempt, const GPtrArray *parts);
/* Makes a failure, or a pass with a run that could not be confirmed, unknown. */
void attempt_withdraw(struct attempt *attempt);

json_t *attempt_obligation(const struct verification *verification, const struct attempt *attempt);
/* Makes the attempt's verdict that of the inquiry, or notes why there is none. Clears the attempt. */
void attempt_conclude(const struct verification *verification, struct attempt *attempt,
                      struct inquiry *inquiry, enum method method);
#endif
