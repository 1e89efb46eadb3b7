/* Integer arithmetic and comparisons, as FMC's terms and the formulas write them. Precedence is the usual
 * one. The original tools group all operators to the right, so the parser warns where that would differ. */
#ifndef LANGUAGES_KANDISTI_EXPRESSION_H
#define LANGUAGES_KANDISTI_EXPRESSION_H
#include "languages/kandisti/pattern.h"

enum arithmetic_operator {
    ARITHMETIC_LITERAL,
    ARITHMETIC_VARIABLE,
    ARITHMETIC_ADD,
    ARITHMETIC_SUBTRACT,
    ARITHMETIC_MULTIPLY,
    ARITHMETIC_DIVIDE,
    ARITHMETIC_MODULO,
};

struct arithmetic {
    enum arithmetic_operator kind;
    struct span span;
    const struct datum *literal;
    uint32_t variable; /* below 64 */
    uint64_t uses;     /* a bit for each variable within */
    unsigned height;
    const struct arithmetic *left, *right;
};

struct comparison {
    const struct arithmetic *left, *right;
    enum relation relation;
};

struct arithmetic_parser {
    struct scanner *scanner;
    struct labels *labels;
    GPtrArray *blocks; /* is given every node, to free with g_free */
    /* Takes a variable if one comes next. */
    bool (*accept_variable)(void *context, uint32_t *variable);
    void *context;
};

/* After an error, which shows in the scanner, the results must not be evaluated. They are never NULL. */
const struct arithmetic *arithmetic_parse(const struct arithmetic_parser *parser);
struct comparison comparison_parse(const struct arithmetic_parser *parser);

/* Why an expression has no value. */
struct arithmetic_fault {
    struct span span;
    const char *message, *hint; /* NULL if there is no fault */
};

/* `values` is indexed by variable. NULL or false, with `*fault` set, if it cannot be worked out. */
const struct datum *arithmetic_value(const struct arithmetic *expression, struct labels *labels,
                                     const struct datum *const *values, struct arithmetic_fault *fault);
bool comparison_holds(const struct comparison *comparison, struct labels *labels,
                      const struct datum *const *values, struct arithmetic_fault *fault);
void arithmetic_fault_report(const struct arithmetic_fault *fault, struct diagnostics *diagnostics);
#endif
