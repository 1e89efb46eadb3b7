/* What the rules of the grammar share. Internal to this folder.
 * After the first fault the reading looks as if it had reached the end, so every rule comes to a stop and
 * yields some node, never NULL; only the entry points look at `fault`. */
#ifndef UMLRT_IMPORT_ACTION_GRAMMAR_H
#define UMLRT_IMPORT_ACTION_GRAMMAR_H
#include "umlrt-import/action/survey.h"

struct reading {
    struct uml_pool *pool;
    const struct word *words;
    size_t at, count; /* the last word is WORD_END */
    unsigned depth;
    const char *fault;
    struct span fault_span;
    GHashTable *enumerators; /* within an enumeration, their full names by their bare ones; else NULL */
    /* The types that prefaces define, or NULL; and those of this code, which hide them. */
    const struct survey *outer_types;
    struct survey *own_types;
    unsigned undecided; /* how many #if that only the build decides are open */
    GArray *omitted;    /* of struct span: malformed logging */
};

/* reading.c */
const struct word *reading_peek(const struct reading *reading, size_t ahead);
const struct word *reading_next(struct reading *reading);
bool reading_sees(const struct reading *reading, const char *text);
bool reading_accept(struct reading *reading, const char *text);
void reading_expect(struct reading *reading, const char *text);
/* "expected `wanted`, not ..." */
void reading_lacks(struct reading *reading, const char *wanted);
void reading_fail(struct reading *reading, const char *message);
/* From the word at `start` to the last one read. */
struct span reading_span(const struct reading *reading, size_t start);
/* Around every rule that can recur. */
void reading_descend(struct reading *reading);
void reading_ascend(struct reading *reading);
/* Passes over the next word, and if it opens a bracket over all up to the one that closes it. */
void reading_skip(struct reading *reading);

/* types.c. Those that yield false or NULL have read nothing. */
bool grammar_is_identifier(const struct word *word);
bool grammar_is_builtin_type(const char *name);
/* `a::b<c>::d`. Outside a type, `<` is an operator unless what follows shows otherwise. */
const char *grammar_name(struct reading *reading, bool is_type);
/* What a `typedef`, an enumeration or a plain `struct` makes of the name, or NULL. */
const struct action_type *grammar_alias(const struct reading *reading, const char *name);
/* Qualifiers and a name; grammar_pointers reads what may follow. */
bool grammar_base_type(struct reading *reading, struct action_type *type);
void grammar_pointers(struct reading *reading, struct action_type *type);
bool grammar_type(struct reading *reading, struct action_type *type);

/* expressions.c */
struct action_expression *grammar_node(struct reading *reading, enum action_expression_kind kind,
                                       size_t start);
struct action_expression *grammar_expression(struct reading *reading);
struct action_expression *grammar_bracketed(struct reading *reading);
/* With no comma operator. */
struct action_expression *grammar_assignment(struct reading *reading);
/* `(a, b)` or `{a, b}`, whichever comes next. */
void grammar_arguments(struct reading *reading, GPtrArray *arguments);

/* literals.c: NULL if no literal comes next. */
struct action_expression *grammar_literal(struct reading *reading);

/* declarations.c: each yields NULL, having read nothing, if no declaration comes next. */
struct action_statement *grammar_declaration(struct reading *reading);
/* Renames it `scope::name`, and yields a reference to it that has the bare name. */
struct action_variable *grammar_qualify(struct reading *reading, struct action_variable *variable,
                                        const char *scope);
/* One variable and no semicolon, as in a condition or a `for`: `T name` followed by one of `followers`. */
struct action_statement *grammar_single_declaration(struct reading *reading, const char *followers);

/* definitions.c */
/* Gives the name that meaning from here on; `type` is NULL if it is not known. */
void grammar_define_type(struct reading *reading, const char *name, const struct action_type *type);
/* Reads a `typedef`, a `using` that names a type, or the definition of a plain `struct`; or else nothing. */
bool grammar_type_definition(struct reading *reading);
/* A function's declaration, with its body if it has one. NULL unless all of it can be read. */
struct action_function *grammar_function(struct reading *reading);

/* statements.c */
struct action_statement *grammar_statement_node(struct reading *reading, enum action_statement_kind kind,
                                                size_t start);
struct action_statement *grammar_block(struct reading *reading);
/* Up to a closing brace, a directive or the end. */
struct action_statement *grammar_statements(struct reading *reading);

/* tree.c */
bool action_is_too_deep(const struct action_statement *statement);
/* Higher binds tighter; 0 if the operator is not binary. */
unsigned action_precedence(enum action_operator operator);
#endif
