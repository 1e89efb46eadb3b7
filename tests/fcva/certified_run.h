/* A random system on its way through `verify --report`. */
#ifndef TESTS_FCVA_CERTIFIED_RUN_H
#define TESTS_FCVA_CERTIFIED_RUN_H
#include "fcva/certify/certify.h"
#include "fcva/output/fields.h"

struct certified_run {
    struct budget *budget;
    struct diagnostics *diagnostics;
    struct model model;
    GString *generated;
    json_t *answer; /* as the search gives it */
};

/* What the search tries first. */
enum way { WAY_USUAL, WAY_WHOLE, WAY_ZONES, WAY_SYMMETRY, WAY_INFERENCE, WAY_COUNT };

struct certified_run certified_run_open(guint32 seed, enum way way);
/* The same for a given system. `first_limit` is that of struct verify_options. */
struct certified_run certified_run_of(const char *text, const char *requirements, enum way way,
                                      size_t first_limit);
void certified_run_close(struct certified_run *run);
/* certificates_make for a copy of the run's answer, which may have been altered. `*objection` receives the
 * text of the errors; free it with g_free. */
struct certificates *certified_run_certify(const struct certified_run *run, json_t *answer, char **objection);
#endif
