/* Small random systems of timed components, with contracts and requirements. */
#ifndef TESTS_SUPPORT_RANDOM_SYSTEM_H
#define TESTS_SUPPORT_RANDOM_SYSTEM_H
#include <glib.h>

/* Rings, stars, meshes and unconnected pairs. Some have cycles of assumptions, an output that two components
 * share, deadlines that cannot be met, components that terminate, or assumptions about the environment. The
 * texts of a .cspt and a .cctl file are appended to `model` and `requirements`. */
void random_system(guint32 seed, GString *model, GString *requirements);
#endif
