/* Writes T(phi) as CSP+T. */
#ifndef CCTL2CSPT_TRANSLATE_H
#define CCTL2CSPT_TRANSLATE_H
#include "cctl2cspt/formula.h"
#include "cspt/script.h"

/* An `Untimed` block, ready for script_extend, and the names of the three processes that it defines. Each is
 * over the alphabet and tock, and is STOP if the formula is broken at the start. */
struct translation {
    char *text;
    /* T(phi): never breaks the formula, and refuses everything only while nothing is owed. This name with
     * "_events" after it is the set of the alphabet and tock. */
    char *specification;
    /* Deterministic, with the same traces. In parallel with a process, it keeps that to the formula. */
    char *monitor;
    /* As `monitor`, but it lets through the one event that breaks the formula, and then stops. */
    char *lenient;
    /* The empty trace breaks the formula, which no refinement can show. */
    bool broken_at_start;
};

/* NULL if formula_fragment gives FRAGMENT_NONE. `title` is any text, such as "Polite(0)". The names are made
 * from it, and differ from all that the script declares by now. Events outside `alphabet` never happen. */
struct translation *translate_formula(struct script *script, const struct formula *formula,
                                      const struct event_set *alphabet, const char *title);
void translation_free(struct translation *translation);
#endif
