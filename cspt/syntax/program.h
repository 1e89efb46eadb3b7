/* The front end: a script parsed, with its names resolved and its types checked. Trees and symbols live as
 * long as the program. One thread at a time may use it. */
#ifndef CSPT_SYNTAX_PROGRAM_H
#define CSPT_SYNTAX_PROGRAM_H
#include "cspt/source/diagnostics.h"
#include "cspt/syntax/tree.h"

struct program;

/* Takes `source`. `timed` selects CSP+T. `settings` is NULL or a NULL-ended list of "NAME=VALUE", each of
 * which replaces the body of a top-level constant. NULL after an error. */
struct program *program_load(struct source *source, bool timed, const char *const *settings,
                             struct diagnostics *diagnostics);
void program_free(struct program *program);
/* Takes `source` and appends its declarations, at a cost that follows its size alone. After a failure the
 * program is as it was, but for gaps in the ids. */
bool program_extend(struct program *program, struct source *source, struct diagnostics *diagnostics);

/* The checked tree of the expression that `text` covers, whose source must outlive the program; NULL after an
 * error. It may use the `count` extra `names` at any type, so its evaluation must still check kinds;
 * `symbols` receives a SYMBOL_VARIABLE for each. Every call makes a new tree. */
const struct node *program_expression(struct program *program, struct span text, const char *const *names,
                                      size_t count, const struct symbol **symbols,
                                      struct diagnostics *diagnostics);

/* In source order, with includes, sections, modules and instances flattened. Each is a NODE_FUNCTION,
 * _BINDING, _CHANNEL, _DATATYPE, _SUBTYPE, _NAMETYPE, _COMPONENT, _SUBSYSTEM, _PRINT or _ASSERTION. The
 * parameters of an instance and the function of a Timed section have become bindings. */
size_t program_declaration_count(const struct program *program);
const struct node *program_declaration(const struct program *program, size_t index);

/* What the script declares at its top level under `name` ("x" or "M::x"), components apart; or NULL. */
const struct symbol *program_find(const struct program *program, const char *name);
/* The channel `tock` if the top level has one without fields, else NULL. CSP+T declares it first of all. */
const struct symbol *program_tock(const struct program *program);
bool program_is_timed(const struct program *program);
/* The top file, then the files it includes. NULL past the end. */
const struct source *program_source(const struct program *program, size_t index);
/* One more than the greatest id so far. */
uint32_t program_node_count(const struct program *program);
uint32_t program_symbol_count(const struct program *program);
#endif
