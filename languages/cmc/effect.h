/* What a step makes of a state. */
#ifndef LANGUAGES_CMC_EFFECT_H
#define LANGUAGES_CMC_EFFECT_H
#include "languages/cmc/state.h"

/* Start with `space` and `source`, and the leaves and the receive of the step. */
struct cows_effect {
    struct cows_space *space;
    const struct cows_part *source;
    const struct cows_part *actor; /* the invoke or the kill; NULL to keep all of the source */
    const struct cows_part *choice;
    const struct cows_token *receive;
    struct cows_birth *births; /* the unborn names that were given numbers */
};

/* An unborn name gets the least number that no name of its spelling has in the source or from this step. Any
 * other token stays. */
struct cows_token cows_settle(struct cows_effect *effect, struct cows_token token);
/* The target, which has only those copies that took part. NUMBERING_NONE once the budget has ended. */
uint32_t cows_apply(struct cows_effect *effect);

/* The invoke with its expressions worked out, as far as they have no variables and make sense. */
const struct cows_token *cows_evaluate(struct cows_space *space, const struct cows_token *invoke);
#endif
