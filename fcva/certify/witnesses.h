/* Finding the witnesses that the checker asks for. */
#ifndef FCVA_CERTIFY_WITNESSES_H
#define FCVA_CERTIFY_WITNESSES_H
#include "fcva/audit/checker/checker.h"

struct finder {
    struct witnesses witnesses;
    json_t *fields; /* of the node that they are written into, or NULL */
    GArray *seeds;
};

struct finder finder_open(json_t *fields);
void finder_close(struct finder *finder);

/* The text that numbers_read reads. */
json_t *numbers_text(const uint32_t *values, size_t count);
#endif
