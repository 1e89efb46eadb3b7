/* One try at a goal, on some elements and within a limit on states. A pass that comes with no run, and a
 * limit that was reached, are cached by all that they depend on; so alike groups are checked once. A failure
 * that is reported is always found and replayed afresh. */
#ifndef VERIFY_ATTEMPT_H
#define VERIFY_ATTEMPT_H
#include "refine/compose/compose.h"
#include "verify/verifier.h"

struct attempt {
    const struct goal *goal;
    const GPtrArray *scope; /* of struct element */
    size_t limit;           /* 0 for none */
    /* If given, further events on which the outcome depends, as that of a shared search does. */
    const struct event_set *context;

    struct check_summary check; /* about the scope alone */
    bool too_large;             /* it is unknown because of the limit */
    bool reused;
    char *reason;
    struct run *run;
    uint64_t delay;
    /* After a failure on a reduced system: the product, and the path in it. */
    struct product *product;
    GArray *path;
};

typedef void attempt_function(struct verifier *verifier, struct attempt *attempt);
/* A row of the table in strategies.c. */
typedef void strategy_function(struct verifier *verifier, struct inquiry *inquiry, size_t limit);

/* Fills in the outcome of an attempt that has its goal, scope and limit, from the cache or else by
 * `function`. `name` tells that from the others in the cache. */
struct attempt attempt_make(struct verifier *verifier, const char *name, attempt_function *function,
                            struct attempt attempt);
/* The same for a caller to whom a failure only says to try something else. That is cached too, and may come
 * without its product. */
struct attempt attempt_probe(struct verifier *verifier, const char *name, attempt_function *function,
                             struct attempt attempt);
void attempt_clear(struct attempt *attempt);

/* Notes how far a search has got, and whether the limit has ended it. */
void attempt_note_graph(struct attempt *attempt, const struct state_graph *graph);
/* Composes the attempt's scope within its limit, keeps the product, and notes how far that got. */
enum graph_outcome attempt_compose(struct verifier *verifier, struct attempt *attempt,
                                   struct composition composition);
/* Records a pass by a rule of refine/compose/receptive.h on these parts. */
void attempt_pass_by_receptiveness(struct attempt *attempt, const GPtrArray *parts);
/* Gives it the run that shows its verdict. NULL, for one that was not confirmed, withdraws the verdict. */
void attempt_take_run(struct attempt *attempt, struct run *run);

struct obligation *attempt_obligation(const struct verifier *verifier, const struct attempt *attempt);
/* Clears the attempt. NULL unless it passed. */
struct obligation *attempt_obligation_if_passed(const struct verifier *verifier, struct attempt *attempt);
/* Makes the attempt's verdict that of the inquiry, or notes why there is none. Clears the attempt. */
void attempt_conclude(const struct verifier *verifier, struct attempt *attempt, struct inquiry *inquiry,
                      enum method method);

/* Adds an obligation that has passed to those that the inquiry will rest on. False if it is NULL. */
bool inquiry_rest_on(struct inquiry *inquiry, struct obligation *obligation);
/* Passes the inquiry if those obligations are `enough`, and otherwise drops them. Returns `enough`. */
bool inquiry_pass_if(struct inquiry *inquiry, bool enough, enum method method);
void inquiry_clear(struct inquiry *inquiry);
#endif
