/* Terms evaluated over sets of values. A state holds a set for each variable that is live somewhere in one
 * behaviour; the others share slot 0. */
#ifndef UMLRT_IMPORT_ANALYSIS_SLOTS_H
#define UMLRT_IMPORT_ANALYSIS_SLOTS_H
#include "umlrt-import/flow/term.h"

struct slots {
    unsigned *of;        /* the slot of each variable, by position */
    unsigned *positions; /* and the reverse */
    unsigned count;      /* besides slot 0 */
};

struct values *slots_at(const struct slots *slots, struct values *state, const struct variable *variable);
/* Free with g_free. */
struct values *slots_copy(const struct slots *slots, const struct values *state);
/* A superset of the term's values. Sets `has_negative` in its parts. */
struct values slots_evaluate(const struct slots *slots, const struct values *state, struct term *term);
/* Narrows the state to where the term has that outcome. False if it cannot have it. */
bool slots_narrow(const struct slots *slots, struct values *state, struct term *term, bool outcome);
/* A term_replacer that puts the script's own operators for TERM_TEXT and ACTION_WRAP, as far as the values
 * that they have met need. */
struct term *slots_spell_out(struct term *term, void *pool);
#endif
