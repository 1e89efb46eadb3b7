/* Parses action code. A parser owns the trees that it makes, and knows the macros it has been shown. */
#ifndef UMLRT_IMPORT_ACTION_PARSE_H
#define UMLRT_IMPORT_ACTION_PARSE_H
#include "cspt/source/diagnostics.h"
#include "umlrt-import/action/code.h"
#include "umlrt-import/action/tree.h"

/* No tree is deeper than this, so its users may recurse. */
enum { ACTION_MAXIMUM_DEPTH = 400 };

struct action_parser;
struct action_parser *action_parser_new(void);
void action_parser_free(struct action_parser *parser);

/* Reads a preface or header, and never fails. Its macros are expanded in all that is parsed afterwards. The
 * result is a block of the declarations of variables, constants and enumerators that it could read. */
struct action_statement *action_parse_declarations(struct action_parser *parser,
                                                   const struct action_code *code);

enum { ACTION_LAST_PARAMETER = 63 };

/* What the code that has been parsed says of a name that is no variable. */
struct action_traits {
    bool is_reference_type; /* by `typedef` or `using` */
    bool is_function;       /* with a body, in a preface and outside any class */
    uint64_t
        references; /* a bit for each parameter that is a reference and not const; the last for the rest */
};
/* Never NULL. */
const struct action_traits *action_traits_of(const struct action_parser *parser, const char *name);

/* NULL unless the build's flags decide how that macro is defined. Otherwise the names and symbols of all that
 * it may expand to. Free with g_ptr_array_unref. */
GPtrArray *action_undecided_macro(const struct action_parser *parser, const char *name);

/* Whether a guard is `else` or `[else]`, comments apart. */
bool action_is_else(const struct action_code *code);

/* The rest yield NULL after an error. `diagnostics` may be NULL, to try a text without complaint. */

/* A block. The last semicolon may be missing, so a guard that is a bare expression is a block of one
 * ACTION_EXPRESSION. A malformed statement that only logs is left out, with a warning. */
struct action_statement *action_parse_body(struct action_parser *parser, const struct action_code *code,
                                           struct diagnostics *diagnostics);
struct action_expression *action_parse_expression(struct action_parser *parser,
                                                  const struct action_code *code,
                                                  struct diagnostics *diagnostics);
#endif
