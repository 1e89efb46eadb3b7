/* Digests of what a check depends on. An event counts only by its rank in the alphabet at hand, so two checks
 * that differ by an order-preserving renaming get the same digest, and names and comments do not matter. */
#ifndef VERIFY_FINGERPRINT_H
#define VERIFY_FINGERPRINT_H
#include "verify/digest.h"
#include "verify/verifier.h"

/* Takes the fingerprint of the script's files and settings, so call it before the script is extended. */
struct fingerprints *fingerprints_new(const struct system *system);
void fingerprints_free(struct fingerprints *fingerprints);
/* Any thread may call these two. A component's fingerprint is of its transition system if that has at most
 * `state_limit` states, and otherwise of its name and its definition. */
void fingerprints_add_component(const struct verifier *verifier, struct element *element, size_t index,
                                size_t state_limit);
void fingerprints_add_monitor(const struct verifier *verifier, const struct entry *entry);

/* Begins with `purpose`, the program's version and the options that can change a result's figures. */
GChecksum *fingerprint_start(const struct verifier *verifier, const char *purpose);
/* Frees the checksum. Free the result with g_free. */
char *fingerprint_finish(GChecksum *sum);

void fingerprint_script(GChecksum *sum, const struct verifier *verifier);
/* These do not tell apart events that are not in `alphabet`, and accept NULL. */
void fingerprint_events(GChecksum *sum, const struct event_set *events, const struct event_set *alphabet);
void fingerprint_formula(GChecksum *sum, const struct formula *formula, const struct event_set *alphabet);
/* The elements, whose fingerprints must have been added, and how `alphabet` connects them. */
void fingerprint_scope(GChecksum *sum, const struct verifier *verifier, const GPtrArray *scope,
                       const struct event_set *alphabet);
#endif
