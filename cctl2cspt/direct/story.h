/* A run in the making, with the words and the findings that go with it. */
#ifndef CCTL2CSPT_DIRECT_STORY_H
#define CCTL2CSPT_DIRECT_STORY_H
#include "cctl2cspt/direct/evaluate.h"
#include "cctl2cspt/direct/trail.h"

struct story {
    struct evaluator *evaluator;
    struct trail trail;
    struct decision *decision;
    const struct formula *clock; /* any formula, for its units */
    GString *sentence;
    GPtrArray *texts;
};

void story_init(struct story *story, struct evaluator *evaluator, const struct formula *clock,
                struct decision *decision);
/* Puts the run into the decision. False if the machine has failed. */
bool story_finish(struct story *story);

/* Adds a clause. */
void story_say(struct story *story, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* That the run cannot be shown any further, and why. */
void story_break_off(struct story *story);
/* Records that the formula has this value where the run now ends. */
void story_find(struct story *story, const struct formula *formula, bool value);

/* These texts last as long as the story. */
const char *story_formula(struct story *story, const struct formula *formula);
const char *story_time(struct story *story, uint64_t tocks);
/* Where the run now ends: "at 4 s", or without time "after 3 events". */
const char *story_now(struct story *story);
/* What gives a propositional formula its value there: "req while busy holds". */
const char *story_facts(struct story *story, const struct formula *propositional);
/* Why a run that has been closed by a loop does not get any further. */
const char *story_ending(const struct story *story);

/* Extends the run to show why `formula` surely has this value where it now ends. */
void story_explain(struct story *story, const struct formula *formula, bool value);
#endif
