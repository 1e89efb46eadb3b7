/* What the parts of the parser share. After an error the scanner seems to be at the end, and the functions
 * return something harmless, so a rule need not test after each call. */
#ifndef LANGUAGES_SLMC_SYNTAX_PARSER_H
#define LANGUAGES_SLMC_SYNTAX_PARSER_H
#include "languages/scanner.h"
#include "languages/slmc/syntax/syntax.h"

struct slmc_parser {
    struct scanner scanner;
    struct slmc_file *file;
    struct pi_definition *owner; /* the process that is being read */
    GPtrArray *calls;            /* of struct pi_part: those of the `and` group that is being read */
    /* By spelling: the innermost binder's variable, or NULL once its scope has ended. In a formula, the
     * arity of a fixpoint's variable plus one. */
    GHashTable *scope;
};

bool slmc_sees_name(const struct slmc_parser *parser);
bool slmc_sees_capital(const struct slmc_parser *parser);
/* Whether `symbol` comes after the next word. */
bool slmc_sees_after_word(const struct slmc_parser *parser, const char *symbol);
uint32_t slmc_spelling(struct slmc_file *file, const char *word);
uint32_t slmc_parse_name(struct slmc_parser *parser);
uint32_t slmc_parse_capital(struct slmc_parser *parser, const char *what);

enum list_rule { LIST_DISTINCT = 1, LIST_WILDCARDS = 2, LIST_FORMULAS_LAST = 4 };
/* At least one name, with commas between. */
struct spellings slmc_parse_list(struct slmc_parser *parser, unsigned rules);
/* The same in brackets, where it may be empty. Empty also if no bracket comes next. */
struct spellings slmc_parse_brackets(struct slmc_parser *parser, unsigned rules);

/* Fails with "no `what` is called ...", and the nearest key of `known` as a hint. */
void slmc_fail_undefined(struct slmc_parser *parser, struct span span, const char *what, uint32_t spelling,
                         GHashTable *known);
bool slmc_check_arity(struct slmc_parser *parser, struct span span, uint32_t spelling, uint32_t wanted,
                      uint32_t given);

/* These start after the keywords `defproc` and `defprop`. */
void slmc_parse_processes(struct slmc_parser *parser);
void slmc_parse_property(struct slmc_parser *parser);
const struct phrase *slmc_parse_formula(struct slmc_parser *parser);

/* Works out what the definitions of one `and` group use and start. Fails on unguarded recursion. */
void slmc_analyse(struct slmc_parser *parser, struct pi_definition *const *group, uint32_t count);
#endif
