/* Runs that show why a formula has its value, with words to go with them. */
#ifndef CCTL2CSPT_ZONES_EXPLAIN_H
#define CCTL2CSPT_ZONES_EXPLAIN_H
#include "cctl2cspt/zones/evaluate.h"
#include "refine/zones/walk.h"

struct zone_explanation {
    struct zone_evaluator *evaluator;
    struct zone_walk walk;
    GPtrArray *sentences;
};

/* Extends the run from where the formula has this value, as far as one run can show that. */
void zone_explain(struct zone_explanation *explanation, const struct formula *formula, bool value);
/* Says that it has this value where the run now ends. */
void zone_explain_value(struct zone_explanation *explanation, const struct formula *formula, bool value);
/* Ends the run with a loop in which time passes, from a state of what zone_evaluate_lasting has given. */
void zone_explain_lasting(struct zone_explanation *explanation, zone_set lasting);
/* From an event's position to the state after it. */
void zone_explain_settle(struct zone_explanation *explanation);

static inline void zone_explain_set_spare_clock(struct zone_walk *walk, int64_t value)
{
    walk->values[walk->place->size - 1] = value;
}
#endif
