/* The whole behaviour of a front end's model, for export: as it is, or as an observer of some labels sees it.
 */
#ifndef FCVA_LANGUAGES_BEHAVIOUR_H
#define FCVA_LANGUAGES_BEHAVIOUR_H
#include "cspt/machine/lts.h"
#include "fcva/draw/graph.h"
#include "fcva/export/label.h"
#include "languages/language.h"

struct behaviour {
    struct lts *lts;
    GPtrArray *labels; /* by event, as multi-actions */
    event_id *shown;   /* by state: the event whose labels it has; from the budget */
    uint64_t *states;  /* by state, the machine's words; from the budget, and NULL once minimised */
};

struct behaviour_request {
    /* Labels or their beginnings, with commas between them; `*` is all. The others are concealed, and the
     * result is minimal for divergence-preserving branching bisimulation. NULL for the behaviour as it is. */
    const char *observed;
    /* In a picture, states have their labels, and those that differ in them stay apart. Optional steps have
     * their mark. */
    bool is_picture;
};

/* False after an error or once the budget has ended. Clear the result either way. */
bool behaviour_explore(struct behaviour *behaviour, struct language_model *model, struct machine *machine,
                       struct behaviour_request request, struct budget *budget,
                       struct diagnostics *diagnostics);
void behaviour_clear(struct behaviour *behaviour);

/* With `in_full`, a state that has not been merged with others shows all that it holds. */
Agraph_t *behaviour_draw(const struct behaviour *behaviour, struct language_model *model,
                         const struct machine *machine, bool in_full);
/* One state, for a model that has `draw_state`. */
Agraph_t *language_draw_state(struct language_model *model, const uint64_t *state);
#endif
