/* What the evaluator works out about the syntax tree, on first need.
 *
 * A local definition that is data and not recursive is plain: it is bound like a variable when its `let` is
 * entered. Any other is lifted: naming it makes a closure over the variables that it uses, directly or
 * through other lifted definitions. So no environment is ever cyclic, and every closure can be interned. */
#ifndef CSPT_EVALUATE_ANALYSIS_H
#define CSPT_EVALUATE_ANALYSIS_H
#include "cspt/evaluate/value.h"

struct symbols {
    const struct symbol *const *at; /* NULL until it is worked out */
    size_t count;
};

enum answer { ANSWER_UNKNOWN, ANSWER_NO, ANSWER_YES };
enum question { QUESTION_IS_PROCESS, QUESTION_MAY_TERMINATE, QUESTION_IS_COSTLY, QUESTION_COUNT };

struct node_facts {
    struct symbols free, captured;
    union {
        const struct value *constant;             /* of an expression without free symbols */
        const struct node *const *plain_bindings; /* of a let: each after those that it uses, then NULL */
    };
    uint32_t visible_declarations; /* how many the script had once this node was added */
    uint32_t stamp;
    uint8_t answers[QUESTION_COUNT];
    uint8_t failed_speculations;
    bool memoised; /* a function that has been slow */
};

static inline struct node_facts *facts_of(struct script *script, const struct node *node)
{
    return &script->facts[node->id];
}

/* Makes room for all that the program has gained. No evaluation may be in progress. */
void analysis_grow(struct script *script);

/* The variables and local definitions that the node names and does not declare. */
struct symbols free_symbols(struct script *script, const struct node *node);
/* The symbols whose values a closure of the node holds. Every let around it must have been entered. */
struct symbols captured_symbols(struct script *script, const struct node *node);
const struct node *const *plain_bindings(struct script *script, const struct node *let);
/* Adds the symbols that a pattern binds. */
void add_binders(struct script *script, struct list *symbols, const struct node *pattern);

/* The function that `node` names and gives all its arguments, or the constant that it names; else NULL. */
const struct node *called_declaration(const struct node *node);
/* These three judge by the text alone. The first errs towards no, the others towards yes. */
bool is_process(struct script *script, const struct node *node);
bool may_terminate(struct script *script, const struct node *node);
/* Whether the expression calls a function of the script, or loops. */
bool is_costly(struct script *script, const struct node *node);
#endif
