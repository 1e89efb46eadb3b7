/* The `State` rules, which give labels to states.
 *
 *   rule = fact {"and" fact} "->" label
 *   fact = "inState(" [object "."] path ")" | "final" | term relation term
 *   term = literal | $x | [object "."] attribute {"[" term "]"} | [object "."] "queuesize" | "maxqueuesize"
 */
#ifndef LANGUAGES_UMC_FACTS_H
#define LANGUAGES_UMC_FACTS_H
#include "languages/umc/system.h"

enum umc_term_kind {
    UMC_TERM_CONSTANT,
    UMC_TERM_VARIABLE,
    UMC_TERM_CELL,
    UMC_TERM_LONGEST_QUEUE,
    UMC_TERM_VECTOR, /* of its parts */
    UMC_TERM_LENGTH, /* of its one part */
    UMC_TERM_INDEX,  /* its first part at the others */
};

struct umc_term {
    enum umc_term_kind kind;
    umc_value constant;
    uint32_t number; /* of the variable, or of the cell among those of all objects */
    GPtrArray *parts;
};

enum umc_fact_kind { UMC_FACT_COMPARISON, UMC_FACT_BINDING, UMC_FACT_IN_STATE, UMC_FACT_FINAL };

struct umc_fact {
    enum umc_fact_kind kind;
    struct umc_term *left, *right; /* a binding gives the value of `left` to the variable `right` */
    enum relation relation;
    const struct umc_object *object;
    const struct umc_state *state;
};

struct umc_state_rule {
    GArray *facts;
    uint32_t variable_count;
    struct label_template *label;
};

/* From after the keyword, once all objects are known. */
struct umc_parser;
void umc_parse_state_rule(struct umc_parser *parser);
void umc_state_rule_free(struct umc_state_rule *rule);

/* Whether some rule needs `is_final`, which says that the state has no step. */
bool umc_rules_ask_final(const struct umc_system *system);
/* `cells` are those of all objects. */
event_id umc_state_labels(const struct umc_system *system, struct umc_heap *heap, const umc_value *cells,
                          bool is_final);
#endif
