/* The modelling languages beside CSP, as the commands see them. A front end embeds `struct language_model` as
 * the first member of its own type, and never prints, exits or keeps global state. */
#ifndef LANGUAGES_LANGUAGE_H
#define LANGUAGES_LANGUAGE_H
#include "cspt/source/diagnostics.h"
#include "refine/check.h"

/* One line of the reason for an answer: a step of a run, or a remark on the state that was reached. */
struct explanation_line {
    unsigned depth; /* how deep among the subformulas, from 0 */
    bool is_step, starts_loop;
    char *text;  /* in the model's own terms */
    char *state; /* the state after a step, or NULL */
};

enum variants { VARIANTS_UNDECIDED, VARIANTS_ALL, VARIANTS_NONE, VARIANTS_SOME };

/* Owns all that it points to. */
struct language_answer {
    enum verdict verdict;
    char *reason; /* why it is unknown */
    struct progress reached;
    GArray *explanation; /* of struct explanation_line, or NULL */
    /* For a family whose products were asked for: in which of them the formula holds. */
    enum variants variants;
    char *holds_in; /* for VARIANTS_SOME, a condition on the options that picks out those products */
};
void language_answer_clear(struct language_answer *answer);

enum { LANGUAGE_MOST_LISTED_PRODUCTS = 100000 };

/* The valid products of a family. The caller frees `reason` and `list`. */
struct language_products {
    char *reason; /* why they are unknown, or NULL */
    double count;
    GPtrArray *list; /* each as a NULL-ended list of its options; NULL if there are too many to list */
};

/* A formula to decide. It belongs to the model. */
struct language_question {
    const char *name;
    struct span span;
};

/* A state as a picture, told one element at a time. Nodes count from 0 in the order in which they are told.
 */
struct state_picture {
    void (*node)(void *context, const char *label, bool is_name);
    void (*edge)(void *context, unsigned from, unsigned to, const char *label);
    void *context;
};

struct language_model;

/* Texts that are returned are freed with g_free. */
struct language_operations {
    /* Adds the formulas of `source`, which must outlive the model, to `questions`. False after an error. */
    bool (*add_formulas)(struct language_model *model, const struct source *source);
    /* `by_product` is only set where `products` exists. */
    struct language_answer (*decide)(struct language_model *model, size_t question, bool by_product,
                                     const struct search_options *options);
    /* The same in a state of one of the model's machines. */
    struct language_answer (*decide_at)(struct language_model *model, size_t question,
                                        struct machine *machine, const uint64_t *state,
                                        const struct search_options *options);
    /* The model's behaviour, or that of the process called `name` if it is not NULL. A silent step is
     * EVENT_TAU, the other events count from EVENT_FIRST_DECLARED, and no state has the same event and target
     * twice. It belongs to the model. NULL after an error. */
    struct machine *(*machine)(struct language_model *model, const char *name);
    /* What an observer sees of a visible event: a label such as `a(1)`, or several at once as `{a(1),b}`. */
    char *(*event_text)(struct language_model *model, event_id event);
    char *(*state_text)(struct language_model *model, const uint64_t *state);
    /* Optional. What an observer sees of a state, as an event with those labels; EVENT_TAU for none. */
    event_id (*state_event)(struct language_model *model, const uint64_t *state);
    /* Optional. What happens in a step, in more words than its event. */
    char *(*step_text)(struct language_model *model, const uint64_t *source, event_id event,
                       const uint64_t *target);
    /* Optional. */
    struct language_products (*products)(struct language_model *model, const struct search_options *options);
    /* Only of a language that makes names at run time. Each state spells those afresh, so the events of two
     * steps cannot be compared, and refinement is refused. */
    void (*draw_state)(struct language_model *model, const uint64_t *state,
                       const struct state_picture *picture);
    void (*free)(struct language_model *model);
};

struct language_model {
    const struct language_operations *operations;
    GArray *questions; /* of struct language_question: those of the file, and then those that were added */
    /* Whether several threads may expand its machine at once. If not, the commands search on one. */
    bool is_thread_safe;
    /* Of a family: the label that marks a step as optional. Refinement and .aut files leave it out. */
    const char *optional_mark;
};

struct language {
    const char *name;   /* as --language spells it */
    const char *ending; /* of its files, with the dot */
    /* Borrows all three arguments for the life of the model. NULL after an error or once the budget has
     * ended. */
    struct language_model *(*load)(const struct source *source, struct budget *budget,
                                   struct diagnostics *diagnostics);
};
#endif
