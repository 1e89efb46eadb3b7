/* Reads a CMC file: its service with every definition written out, and its abstraction rules. */
#ifndef LANGUAGES_CMC_PARSER_H
#define LANGUAGES_CMC_PARSER_H
#include "languages/cmc/term.h"
#include "languages/kandisti/rules.h"

enum {
    COWS_MAXIMUM_BYTES = 4 << 20, /* of the file; four times as many once its definitions are written out */
    COWS_MAXIMUM_TOKENS = 200000,
    COWS_MAXIMUM_LIST = 256,
    COWS_MAXIMUM_REPLICATIONS = 8, /* inside each other, with no receive between */
};

struct cows_program {
    const struct source *source;
    struct labels *labels;
    GArray *tokens; /* one COWS_BLOCK, which holds the service */
    struct rules *action_rules, *state_rules;
    struct cows_token truth[2];
    bool has_rules;
};

/* Borrows its arguments. False after an error; the program is to be cleared either way. */
bool cows_parse(struct cows_program *program, const struct source *source, struct labels *labels,
                struct diagnostics *diagnostics);
void cows_program_clear(struct cows_program *program);
#endif
