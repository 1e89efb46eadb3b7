/* Digests of what a check depends on. An event counts only by its rank in the alphabet at hand, so two checks
 * that differ by an order-preserving renaming get the same digest, and names and comments do not matter. */
#ifndef FCVA_VERIFY_FINGERPRINT_H
#define FCVA_VERIFY_FINGERPRINT_H
#include "fcva/verify/verification.h"

/* Begins with `purpose`, the program's version and the options that can change a result's figures. */
GChecksum *fingerprint_start(const struct verification *verification, const char *purpose);
/* Frees the checksum. Free the result with g_free. */
char *fingerprint_finish(GChecksum *sum);

void fingerprint_number(GChecksum *sum, uint64_t number);
void fingerprint_text(GChecksum *sum, const char *text);
/* These do not tell apart events that are not in `alphabet`, and accept NULL. */
void fingerprint_events(GChecksum *sum, const struct event_set *events, const struct event_set *alphabet);
void fingerprint_formula(GChecksum *sum, const struct formula *formula, const struct event_set *alphabet);
/* The elements, whose fingerprints must be in `verification`, and how `alphabet` connects them. */
void fingerprint_scope(GChecksum *sum, const struct verification *verification, const GPtrArray *scope,
                       const struct event_set *alphabet);

/* Free these with g_free. The first is of the script's files and settings. A component's is of its transition
 * system if that has at most `state_limit` states, and otherwise of its name and its definition. */
char *fingerprint_of_script(const struct verification *verification);
char *fingerprint_of_component(const struct verification *verification, struct element *element,
                               const struct component *component, size_t state_limit);
char *fingerprint_of_monitor(const struct verification *verification, const struct entry *entry);
#endif
