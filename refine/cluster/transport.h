/* The few things that a cluster needs from Open MPI. A failure of MPI itself ends all ranks. */
#ifndef REFINE_CLUSTER_TRANSPORT_H
#define REFINE_CLUSTER_TRANSPORT_H
#include "refine/cluster/cluster.h"

struct transport;

/* NULL, with `*problem` set, if Open MPI cannot be loaded. */
struct transport *transport_open(unsigned *rank, unsigned *size, char **problem);
void transport_close(struct transport *transport);
/* Every rank tells each rank r the word told[r], and hears heard[r] from it. */
void transport_tell(struct transport *transport, const uint64_t *told, uint64_t *heard);
/* Sends outgoing[r] to each rank r, and receives incoming_bytes[r] from it, back to back. */
void transport_deliver(struct transport *transport, const struct parcel *outgoing,
                       const uint64_t *incoming_bytes, void *incoming);
#endif
