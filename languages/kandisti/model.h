/* What UMC, FMC, VMC and CMC have in common: a machine whose states and steps both carry sets of labels (a
 * doubly labelled transition system), and one logic over it. A front end embeds `struct kandisti_model` as
 * the first member of its own type, and puts kandisti_add_formulas, kandisti_decide, kandisti_decide_at and
 * kandisti_event_text into its operations.
 *
 * The logic asks `operations->machine(model, NULL)` for the machine, whose events are those of
 * labels_event, and `state_event` for the labels of a state, once and only if the formula looks at them. It
 * explains with `step_text`, if there is one, and `state_text`. */
#ifndef LANGUAGES_KANDISTI_MODEL_H
#define LANGUAGES_KANDISTI_MODEL_H
#include "languages/game/bdd.h"
#include "languages/kandisti/labels.h"
#include "languages/language.h"

struct kandisti_model {
    struct language_model base;
    struct labels *labels;
    struct diagnostics *diagnostics;
    /* Optional. A text in which the name of every label occurs. A formula with another name gets a warning.
     */
    const struct source *source;
    /* Of a family only: the label that marks an optional step. It does not keep a step from being silent. */
    const struct datum *may;
    /* While this is set, a machine that cannot work out a value fails without an error, since the answer may
     * not depend on that state. */
    bool is_probing;
    /* The front end sets this if it could not work out the labels of a state. No verdict is drawn then. */
    bool is_unsure;

    GPtrArray *formulas; /* of struct uctl: one for each question */
    GPtrArray *blocks;   /* whatever is to be freed with the model */
};

/* Makes `labels`, `formulas`, `blocks` and `base.questions`. Borrows the rest. */
void kandisti_model_init(struct kandisti_model *model, const struct language_operations *operations,
                         struct budget *budget, struct diagnostics *diagnostics);
void kandisti_model_clear(struct kandisti_model *model);

bool kandisti_add_formulas(struct language_model *language, const struct source *source);
struct language_answer kandisti_decide(struct language_model *language, size_t question, bool by_product,
                                       const struct search_options *options);
struct language_answer kandisti_decide_at(struct language_model *language, size_t question,
                                          struct machine *machine, const uint64_t *state,
                                          const struct search_options *options);
char *kandisti_event_text(struct language_model *model, event_id event);

/* The products in which a formula holds. In `machine`, an optional step has the label `may(n)`, where n is
 * its option. A product is a plain system: to the formula, all its steps are mandatory. Returns NULL, or the
 * reason why they are unknown. */
char *kandisti_decide_products(struct kandisti_model *model, size_t question, struct machine *machine,
                               struct bdd_table *table, const struct search_options *options, bdd *holding);
/* Why a search has stopped short: its budget, the machine, or else its limit of states. Free with g_free. */
char *kandisti_reason(const struct search_options *options, bool machine_has_failed);
#endif
