#include "umlrt-import/flow/points.h"

static void free_points(void *points)
{
    g_array_unref(points);
}

GArray *variable_points(struct variable *variable)
{
    if (variable->points == NULL)
        variable->points = uml_pool_keep(variable->behaviour->translation->pool,
                                         g_array_new(FALSE, FALSE, sizeof(double)), free_points);
    return variable->points;
}

int64_t variable_region(const struct variable *variable, double real)
{
    unsigned below = 0;
    while (below < variable->points->len && g_array_index(variable->points, double, below) < real)
        below++;
    return 2 * (int64_t)below +
           (below < variable->points->len && g_array_index(variable->points, double, below) == real);
}

void variable_add_point(struct variable *variable, double point)
{
    /* A temporary could not hold a stand-in for what lies beyond. */
    variable->needs_exact |= variable->sort == SORT_INTEGER && ABS(point) >= INT32_MAX;
    GArray *points = variable_points(variable);
    int64_t region = variable_region(variable, point);
    if (region % 2 == 0)
        g_array_insert_val(points, region / 2, point);
}
