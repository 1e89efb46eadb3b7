/* The steps and labels of a state, by the rules of COWS (Lapadula, Pugliese and Tiezzi, A calculus for
 * orchestration of web services, ESOP 2007). */
#ifndef LANGUAGES_CMC_STEPS_H
#define LANGUAGES_CMC_STEPS_H
#include "languages/cmc/state.h"

struct cows_step {
    const struct cows_token *activity; /* the invoke, with nothing but values, or the kill */
    event_id event;
    uint32_t target;
};

/* NUMBERING_NONE once the budget has ended. */
uint32_t cows_initial(struct cows_space *space);
/* The step is gone once `visit` returns, and may come more than once. False if `visit` was false, or after an
 * error, or once the budget has ended. Without `diagnostics` the error is not told. */
typedef bool cows_visitor(void *context, const struct cows_step *step);
bool cows_each_step(struct cows_space *space, uint32_t state, struct diagnostics *diagnostics,
                    cows_visitor *visit, void *context);
event_id cows_state_labels(struct cows_space *space, uint32_t state);
#endif
