/* A run in the making, with the words and the findings that go with it. */
#ifndef CCTL2CSPT_DIRECT_EXPLANATION_H
#define CCTL2CSPT_DIRECT_EXPLANATION_H
#include "cctl2cspt/direct/evaluate.h"
#include "cctl2cspt/direct/trail.h"

struct explanation {
    struct evaluator *evaluator;
    struct trail trail;
    struct decision *decision;
    const struct formula *clock; /* any formula, for its units */
    GString *sentence;
    GPtrArray *texts;
};

void explanation_init(struct explanation *explanation, struct evaluator *evaluator,
                      const struct formula *clock, struct decision *decision);
/* Puts the run into the decision. False if the machine has failed. */
bool explanation_finish(struct explanation *explanation);

/* Adds a clause. */
void explanation_say(struct explanation *explanation, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* That the run cannot be shown any further, and why. */
void explanation_break_off(struct explanation *explanation);
/* Records that the formula has this value where the run now ends. */
void explanation_find(struct explanation *explanation, const struct formula *formula, bool value);

/* These texts last as long as the explanation. */
const char *explanation_formula(struct explanation *explanation, const struct formula *formula);
const char *explanation_time(struct explanation *explanation, uint64_t tocks);
/* Where the run now ends: "at 4 s", or without time "after 3 events". */
const char *explanation_now(struct explanation *explanation);
/* What gives a propositional formula its value there: "req while busy holds". */
const char *explanation_facts(struct explanation *explanation, const struct formula *propositional);
/* Why a run that has been closed by a loop does not get any further. */
const char *explanation_ending(const struct explanation *explanation);

/* Extends the run to show why `formula` surely has this value where it now ends. */
void explanation_extend(struct explanation *explanation, const struct formula *formula, bool value);
#endif
