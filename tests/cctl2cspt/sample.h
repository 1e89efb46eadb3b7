/* Small random machines and formulas over the events a, b, c and d, of which no formula mentions d. */
#ifndef TESTS_CCTL2CSPT_SAMPLE_H
#define TESTS_CCTL2CSPT_SAMPLE_H
#include "cctl2cspt/formula.h"
#include "cspt/machine/lts.h"

enum { SAMPLE_A = EVENT_FIRST_DECLARED, SAMPLE_EVENTS = 4, SAMPLE_FLUENTS = 2, SAMPLE_LARGEST_BOUND = 7 };

struct sample {
    GRand *random;
    struct budget *budget;
    struct formula_pool *pool;
    const struct formula *fluents[SAMPLE_FLUENTS]; /* p and q */
    struct lts *lts;
};

struct sample_shape {
    unsigned most_states;
    bool timelock_free; /* with no termination either */
};

struct sample sample_new(uint32_t seed, struct sample_shape shape);
void sample_clear(struct sample *sample);

const struct formula *sample_condition(struct sample *sample);
const struct formula *sample_formula(struct sample *sample, unsigned depth);
/* Mostly universal and bounded, so that it often has a monitor. */
const struct formula *sample_safety_formula(struct sample *sample, unsigned depth);

/* "a", "tock" and so on. */
const char *sample_event_name(event_id event);
/* A CSP+T script with the four channels and nothing else, and a .cctl text with the two fluents. */
#define SAMPLE_SCRIPT "channel a, b, c, d\n"
char *sample_props_text(const struct sample *sample);
#endif
