/* Patterns over data, and the relations between data, as abstraction rules and formulas write them. */
#ifndef LANGUAGES_KANDISTI_PATTERN_H
#define LANGUAGES_KANDISTI_PATTERN_H
#include "languages/kandisti/labels.h"
#include "languages/scanner.h"

enum { PATTERN_MAXIMUM_VARIABLES = 32 };

enum relation {
    RELATION_EQUAL,
    RELATION_UNEQUAL,
    RELATION_LESS,
    RELATION_AT_MOST,
    RELATION_GREATER,
    RELATION_AT_LEAST
};
/* Takes one of `=` `==` `/=` `!=` `<` `<=` `>` `>=` if it comes next. */
bool relation_accept(struct scanner *scanner, enum relation *relation);
/* Only integers are less or greater than each other; any datum is at most and at least itself. */
bool relation_holds(enum relation relation, const struct datum *left, const struct datum *right);

/* An integer, perhaps negative; a name; or a vector `[a,b]` of literals. NULL after an error. */
const struct datum *literal_parse(struct scanner *scanner, struct labels *labels);

/* The name in `!c` or `?c`, with its sign, once `sign` has been taken. NULL after an error. */
const struct datum *signed_name_parse(struct scanner *scanner, struct labels *labels, char sign);

enum pattern_kind {
    PATTERN_ANY, /* `*`, or nothing written */
    PATTERN_LITERAL,
    PATTERN_VARIABLE, /* `$x`: binds, or compares if x is bound */
    PATTERN_REST,     /* `$*` */
};

struct pattern {
    enum pattern_kind kind;
    uint32_t variable;
    const struct datum *literal;
};

/* By variable; NULL where it is not bound. `rest` is what `$*` stands for. Start from zero. */
struct bindings {
    const struct datum *values[PATTERN_MAXIMUM_VARIABLES];
    const struct datum *const *rest;
    size_t rest_count;
};

/* `variables` holds the names met so far in this rule, by number; it frees them with g_free. */
bool pattern_parse(struct scanner *scanner, struct labels *labels, GPtrArray *variables,
                   struct pattern *pattern);
bool pattern_match(const struct pattern *pattern, const struct datum *datum, struct bindings *bindings);

/* The right side of a rule, such as `request($s,1,$*)`. */
struct label_template;
/* NULL after an error, as for a `$x` that is not among `variables`. Free with g_free. */
struct label_template *label_template_parse(struct scanner *scanner, struct labels *labels,
                                            const GPtrArray *variables);
const struct datum *label_template_fill(const struct label_template *template, struct labels *labels,
                                        const struct bindings *bindings);
#endif
