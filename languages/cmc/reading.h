/* Reading a service into tokens. After an error the tokens mean nothing. */
#ifndef LANGUAGES_CMC_READING_H
#define LANGUAGES_CMC_READING_H
#include "languages/cmc/parser.h"

struct cows_definition {
    GPtrArray *parameters;
    uint32_t start, length; /* of its text */
    bool is_open;           /* it is being written out */
};

struct cows_reader {
    struct scanner scanner;
    struct labels *labels;
    GArray *tokens;
    GHashTable *definitions; /* by name */
    bool skims;              /* it checks the syntax only, and follows no use of a definition */
    const struct cows_scope *scope;
    const struct cows_use *use; /* the definition that is being written out, or NULL */
    unsigned replications;      /* around this place, up to the nearest receive */
    size_t bytes_read;
};

/* Appends the service to `tokens`. */
void cows_read_service(struct cows_reader *reader);
/* Takes a comma after the `count` items of a list. Fails if the list would be too long. */
bool cows_list_goes_on(struct cows_reader *reader, size_t count);
#endif
