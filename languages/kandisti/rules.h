/* Abstraction rules, which say what labels a send, a call or a communication is given. The `State` rules of
 * UMC look at attributes instead; its front end builds them from pattern.h. */
#ifndef LANGUAGES_KANDISTI_RULES_H
#define LANGUAGES_KANDISTI_RULES_H
#include "languages/kandisti/pattern.h"

enum rule_syntax {
    RULE_OF_EVENTS,         /* [source ":"] [target "."] [event ["(" patterns ")"]] {"and" test} "->" label */
    RULE_OF_COMMUNICATIONS, /* [partner "."] operation ["<" patterns ">"] {"and" test} "->" label */
    RULE_OF_ACTIVITIES,     /* the same with "?" or "!" after the operation */
};

/* One thing that a step does, or that a state offers. */
struct happening {
    const struct datum *source, *target; /* a partner is a target; NULL fits only `*` or nothing written */
    /* NULL for the step as a whole, which is what a rule without an event (`source: -> label`) fits. */
    const struct datum *name;
    const struct datum *const *arguments; /* a NULL one is still open, and fits only `*` */
    size_t count;
    char direction;      /* '!' or '?' for RULE_OF_ACTIVITIES, and otherwise 0 */
    bool only_by_name;   /* `$e` and `*` do not fit `name`: accept, lostevent, return, assign */
    bool first_suffices; /* a list of one pattern fits the first argument and any rest: accept, lostevent */
};

struct rules;
/* Borrows `labels`. */
struct rules *rules_new(struct labels *labels);
void rules_free(struct rules *rules);
/* Reads one rule, from after its keyword and the optional colon. False after an error. */
bool rules_parse(struct rules *rules, struct scanner *scanner, enum rule_syntax syntax);
size_t rules_count(const struct rules *rules);
/* Whether some rule has this very name as its event. */
bool rules_mention(const struct rules *rules, const struct datum *name);
/* Appends the label of each rule that fits to `found`. Any number of threads may do so at once. */
void rules_apply(const struct rules *rules, const struct happening *happening, GPtrArray *found);
#endif
