/* Running independent jobs side by side. */
#ifndef REFINE_PARALLEL_JOBS_H
#define REFINE_PARALLEL_JOBS_H
#include <stddef.h>

/* Calls job(index, context) once for each index below `count`, starting them in order, on at most `threads`
 * threads of which the caller's is one. Returns when all have. A search inside a job starts threads of its
 * own only once it has grown, so it may be given the full number too. It must not be given a cluster. */
void jobs_run(size_t count, unsigned threads, void (*job)(size_t index, void *context), void *context);
#endif
