/* Events under a change of identities. */
#ifndef FCVA_REPLICAS_SYMMETRY_H
#define FCVA_REPLICAS_SYMMETRY_H
#include "fcva/replicas/instance.h"

/* The event with its identities among `others` replaced by the lowest of those, in the order in which they
 * occur: the same for all events that differ only by permuting `others`. False if its fields cannot be told
 * apart. */
bool symmetry_collapse(const struct instance *instance, event_id event, uint64_t others, event_id *collapsed);

/* The most identities, none of them named, that can be permuted without changing the formula's atoms. Of
 * equally many, the set that has the highest. */
uint64_t symmetry_anonymous(const struct instance *instance, const struct formula *formula);
#endif
