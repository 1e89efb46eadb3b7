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
/* From now on #include looks in these folders, which are borrowed. */
void action_parser_search(struct action_parser *parser, const GPtrArray *folders);
/* From now on the path of each header that is read goes into the list, once. Free those with g_free. */
void action_parser_list_headers(struct action_parser *parser, GPtrArray *paths);
/* Whether a header that may declare anything could not be found. */
bool action_lacks_header(const struct action_parser *parser);
void action_parser_free(struct action_parser *parser);

/* Reads a preface or header, and never fails. Its macros are expanded in all that is parsed afterwards. The
 * result is a block of the declarations of variables, constants and enumerators that it could read. */
struct action_statement *action_parse_declarations(struct action_parser *parser,
                                                   const struct action_code *code);

enum { ACTION_LAST_PARAMETER = 63 };

/* What the code that has been parsed says of a name that is no variable. */
struct action_traits {
    bool is_type;
    const struct action_type *alias; /* what the type stands for, or NULL if that is not known */
    bool is_function, is_method;     /* it is declared outside a class, or within one */
    bool is_member;                  /* it is declared among the members of the model's own class */
    bool is_defined;                 /* with a body, outside any class */
    /* A bit for each parameter, the last for the rest: it may be a reference that is not const, or it may
     * point to what is not const. A class has those of its constructors. */
    uint64_t references, pointers;
    unsigned most_arguments;
    GPtrArray *mentions; /* of char: the names in its bodies; NULL if it has none */
    /* NULL unless all its declarations could be read and agree. `scope` is its namespace, or NULL. */
    const struct action_function *function;
    const char *scope;
    bool is_ambiguous;
};
/* Never NULL. */
const struct action_traits *action_traits_of(const struct action_parser *parser, const char *name);

/* NULL unless the build's flags decide how that macro is defined. Otherwise the names and symbols of all that
 * it may expand to. Free with g_ptr_array_unref. */
GPtrArray *action_undecided_macro(const struct action_parser *parser, const char *name);

/* Of char: the names in the code, once its macros are expanded. Free with g_ptr_array_unref. */
GPtrArray *action_mentions(struct action_parser *parser, const struct action_code *code);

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
