/* One line of a requirements file gives a result for each replica. The page shows those as one family. */
#ifndef FCVA_REPORT_PAGE_FAMILIES_H
#define FCVA_REPORT_PAGE_FAMILIES_H
#include "fcva/output/wording.h"

/* In the order in which a reader wants them. */
enum group { GROUP_REQUIREMENTS, GROUP_ENVIRONMENT, GROUP_GUARANTEES, GROUP_ASSUMPTIONS, GROUP_COUNT };

struct family {
    size_t first, count; /* a range of the report's results */
    size_t shown;        /* the member that most needs attention, or else the first */
    enum group group;
    bool is_uniform; /* all members have the same outcome */
    char *name;      /* "Reply", or "Reply × 5" */
};

/* Of struct family, by group and then in the order of the file. */
GArray *families_of(const json_t *report);
/* What is amiss with the result, to follow its name; NULL if nothing is. */
const char *result_concern(const json_t *result);
#endif
