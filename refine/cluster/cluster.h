/* The processes that `mpirun` has started together. Open MPI is loaded only when there are some.
 *
 * NULL is a valid cluster, of one rank. Only the thread that started a cluster may use it. A collective
 * function must be called by every rank, in the same order; so must a check whose options name the cluster.
 * Once a rank has finished, collective functions fail on the others instead of waiting for it. */
#ifndef REFINE_CLUSTER_CLUSTER_H
#define REFINE_CLUSTER_CLUSTER_H
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "cspt/base/budget.h"

struct cluster;

/* NULL if this process runs alone. NULL too if it is one of several but cannot join them, in which case
 * `*problem` says why (free with g_free). */
struct cluster *cluster_start(char **problem);
/* Waits for the other ranks to finish, and frees the cluster. Flush all output first: `mpirun` ends every
 * rank as soon as one exits with a status other than 0. */
void cluster_finish(struct cluster *cluster);
unsigned cluster_rank(const struct cluster *cluster);
unsigned cluster_size(const struct cluster *cluster);

/* Collective. Shares out the indices below `count`: each rank runs its jobs on `threads` threads, and every
 * rank receives all results, as an array of GBytes by index. NULL if the ranks disagree about `count`, or if
 * the results could not be exchanged. */
GPtrArray *cluster_share_jobs(struct cluster *cluster, size_t count, unsigned threads,
                              GBytes *(*job)(size_t index, void *context), void *context);

struct parcel {
    const void *data;
    size_t bytes;
};

/* Collective. Sends outgoing[r] to each rank r, this one included, and returns what they sent here: back to
 * back in the order of ranks, with each one's size in `received_bytes`. Free it with budget_release. A rank
 * that cannot go on passes NULL as `outgoing`. NULL on every rank if one did, or if one has no room. */
void *cluster_exchange(struct cluster *cluster, const struct parcel *outgoing, struct budget *budget,
                       size_t *received_bytes);
/* Collective. The same with one parcel for all; `parcel` may be NULL as above. `*total_bytes` is the sum. */
void *cluster_gather(struct cluster *cluster, const struct parcel *parcel, struct budget *budget,
                     size_t *total_bytes);
#endif
