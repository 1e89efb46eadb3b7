/* The run-to-completion steps of one object, worked out from its cells. One thread at a time may use a
 * stepper. */
#ifndef LANGUAGES_UMC_STEP_H
#define LANGUAGES_UMC_STEP_H
#include "languages/umc/run.h"

/* A suspension is a vector of these, then the transitions that are still to fire, then the local variables
 * that are in scope. */
enum {
    UMC_SUSPENSION_PLACE,
    UMC_SUSPENSION_TRANSITION,
    UMC_SUSPENSION_TRIGGER,
    UMC_SUSPENSION_COUNT,
    UMC_SUSPENSION_REST
};

/* Valid only during the call that is given it. */
struct umc_step {
    event_id event;
    const umc_value *cells; /* afterwards, without what the object has sent to itself */
    const struct umc_send *sends;
    size_t send_count;
    /* For telling a user. */
    umc_value taken;                           /* the message that left the queue, or 0 */
    const struct umc_transition *const *fired; /* none if the message was lost */
    size_t fired_count;
    bool is_cancelled;
};

struct umc_stepper {
    struct umc_runner runner;
    const struct umc_class *class;
    const umc_value *before;
    void (*visit)(const struct umc_step *step, void *context);
    void *context;
    size_t step_count;
    GPtrArray *active, *enabled, *chosen, *order;
    umc_value taken, trigger, queue; /* of the steps in hand; `queue` is what they leave */
    struct numbering *halfway;       /* see fire.c */
};

/* As for a runner. */
bool umc_stepper_start(struct umc_stepper *stepper, const struct umc_system *system, struct umc_heap *heap);
void umc_stepper_clear(struct umc_stepper *stepper);

/* Turns to an object in a state, and borrows `cells`. The same step may be visited more than once. The
 * functions below stop at a fault, which is then in the runner. */
void umc_stepper_turn_to(struct umc_stepper *stepper, uint32_t object, const umc_value *cells,
                         void (*visit)(const struct umc_step *step, void *context), void *context);
void umc_visit_steps(struct umc_stepper *stepper);
/* Only that of one transition without a trigger, whatever its guard says. */
void umc_visit_step_of(struct umc_stepper *stepper, const struct umc_transition *transition);
/* Whether the conjunct of a guard at `place` holds. False at a fault. */
bool umc_conjunct_holds(struct umc_stepper *stepper, uint32_t place);
/* The transitions without a trigger whose sources allow them to fire. Valid until the stepper is used again.
 */
const GPtrArray *umc_completions(struct umc_stepper *stepper);

static inline bool umc_has_faulted(const struct umc_stepper *stepper)
{
    return stepper->runner.fault.limit != UMC_WITHIN_LIMITS;
}
int64_t umc_priority(const struct umc_class *class, const umc_value *cells);

/* What a step's sends add to the queue of `target`: a vector of the answer, or 0, and then the other
 * messages. And the queue after that. */
umc_value umc_delivery(struct umc_heap *heap, const struct umc_step *step, uint32_t target);
umc_value umc_deliver(struct umc_heap *heap, umc_value queue, umc_value delivery);
#endif
