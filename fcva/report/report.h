/* The evidence folder that `verify --report` writes. doc/reference/report-format.md describes it. */
#ifndef FCVA_REPORT_REPORT_H
#define FCVA_REPORT_REPORT_H
#include "fcva/model.h"
#include "fcva/options.h"

struct report_material {
    struct model *model;
    const struct source *list; /* of --trace, or NULL */
    json_t *answer;            /* as --json would print it; the report alters it */
    const struct options *options;
    const char *specifications; /* the CSP+T that the checks added */
    double seconds;
    const struct certificates *certificates;
};

/* False after an error, which leaves the folder as it was. */
bool report_write(const struct report_material *material, const char *folder,
                  struct diagnostics *diagnostics);
#endif
