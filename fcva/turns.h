/* Jobs that share a time limit, so that one which never ends does not starve the others. Each job first gets
 * a short turn, and those take a tenth of the time in all. The jobs that are left then start again, and share
 * the rest equally. What one of them leaves unused goes to the others. */
#ifndef FCVA_TURNS_H
#define FCVA_TURNS_H
#include <glib.h>

#include "cspt/base/budget.h"

/* Works on job `index` within `turn`, and returns whether it has finished. */
typedef bool turn_job(size_t index, struct budget *turn, void *context);

/* Gives each of `count` jobs at least one turn, in order. A turn is `budget` or a share of it. `deadline` is
 * the monotonic time at which `budget` ends; if it is 0, each job gets one turn without a limit. */
void turns_take(size_t count, struct budget *budget, gint64 deadline, turn_job *job, void *context);
#endif
