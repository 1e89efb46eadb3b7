/* What the neighbours of a component, or of a product of several, see of it: the rest is concealed, and the
 * result minimised by divergence-preserving branching bisimulation (van Glabbeek and Weijland, JACM 43(3),
 * 1996). Concealing only relabels, so nothing becomes urgent. */
#ifndef REFINE_COMPOSE_PART_H
#define REFINE_COMPOSE_PART_H
#include "refine/compose/automaton.h"

/* What is left of the concealed events. */
enum residue {
    RESIDUE_NONE,  /* they are taus */
    RESIDUE_OTHER, /* they are EVENT_OTHER */
    /* They are taus, and EVENT_OTHER loops on each state that reaches one of them by taus alone... */
    RESIDUE_MARK_NOW,
    /* ...or by taus and tocks. Such a mark promises nothing if a kept event can cut the wait short unnoticed.
     */
    RESIDUE_MARK_LATER,
};

struct concealment {
    const struct event_set *kept;
    enum residue residue;
    const struct event_set *marked; /* the only events that leave marks, or NULL for all */
};

struct element;
struct product;

struct part {
    struct automaton *automaton;
    struct event_set *alphabet; /* without tock */
    /* Where it comes from: at most one of the two. */
    struct element *element;
    struct product *product;
    /* What was minimised, and the state of `automaton` for each of its states. Both are NULL if the part is
     * an element as it stands, and the first if it is confined. */
    const struct lts *source;
    uint32_t *classes;
    enum residue residue;
};

/* Borrows `source`. The caller fills in where it comes from. NULL once the budget has ended. */
struct part *part_minimise(const struct lts *source, const struct concealment *concealment,
                           struct budget *budget);
/* Frees neither its element nor its product. */
void part_free(struct part *part);

/* How the part shows an event of its source. */
event_id part_label(const struct part *part, event_id event);

/* As lts_as_machine, but in the runs that it explains, each step's `cause` is the number of the state that
 * the step leads to. */
struct machine *numbered_machine_new(const struct lts *lts);
#endif
