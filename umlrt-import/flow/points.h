/* The constants that a variable is compared with. They cut its values into regions that behave alike:
 * with the points 2 and 5, region 0 lies below 2, region 1 is 2 itself, region 2 lies between them, and so
 * on. */
#ifndef UMLRT_IMPORT_FLOW_POINTS_H
#define UMLRT_IMPORT_FLOW_POINTS_H
#include "umlrt-import/flow/translation.h"

/* Of double, ascending. */
GArray *variable_points(struct variable *variable);
void variable_add_point(struct variable *variable, double point);
/* The number that stands for a real in a variable that has been split. */
int64_t variable_region(const struct variable *variable, double real);
#endif
