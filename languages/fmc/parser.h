/* What the parts of the parser share. After an error, which shows in the scanner, they still return a tree,
 * which must not be used. */
#ifndef LANGUAGES_FMC_PARSER_H
#define LANGUAGES_FMC_PARSER_H
#include "languages/fmc/syntax.h"

/* A call whose callee has yet to be found. */
struct fmc_call {
    struct fmc_term *term;
    const char *name;
    const struct fmc_definition *caller;
    bool is_guarded; /* by an action */
};

struct fmc_parser {
    struct scanner scanner;
    struct labels *labels;
    struct fmc_syntax *syntax;
    GHashTable *channel_numbers;
    GArray *calls;
    GPtrArray *renamings; /* of struct fmc_net */

    const struct fmc_definition *definition;
    const struct fmc_variable *scope;
    const struct fmc_variable *readable; /* all of the scope but what the present action binds */
    bool is_guarded;
};

/* Returns `block`, which now lasts as long as the syntax. */
void *fmc_keep(struct fmc_parser *parser, void *block);
uint32_t fmc_parse_channel(struct fmc_parser *parser);
/* Takes a name, and adds it to the scope. */
uint32_t fmc_parse_binder(struct fmc_parser *parser);
struct fmc_term *fmc_parse_term(struct fmc_parser *parser);
struct fmc_term *fmc_parse_call(struct fmc_parser *parser);
const struct fmc_net *fmc_parse_net(struct fmc_parser *parser);
/* From after the opening brace to after the closing one. */
void fmc_parse_constraints(struct fmc_parser *parser);
/* Finds the callees, and checks what takes the whole file to tell. False after an error. */
bool fmc_resolve(struct fmc_parser *parser);
#endif
