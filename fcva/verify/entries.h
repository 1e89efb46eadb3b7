/* From a model and its requirements to claims with their specification processes. */
#ifndef FCVA_VERIFY_ENTRIES_H
#define FCVA_VERIFY_ENTRIES_H
#include "fcva/verify/verification.h"

/* Fills in the architecture, the events and the entries. A model without claims gets the basic ones. False
 * after an error or once the budget has ended. */
bool entries_prepare(struct verification *verification);
void entries_clear(struct verification *verification);

/* Whether the claim is that of `bounds-respected`, which only a model without claims has. */
bool entry_is_about_bounds(const struct entry *entry);

enum process_role { AS_SPECIFICATION, AS_MONITOR, AS_LENIENT_MONITOR };
/* One of the processes of the entry's translation, which is added to the script on first use. Any thread may
 * call this. NULL once the budget has ended. */
const struct process *entries_process(const struct verification *verification, const struct entry *entry,
                                      enum process_role role);
/* The events of an expression of the script. NULL after an error. Free with g_free. */
struct event_set *entries_events(const struct verification *verification, const char *text);
/* For each component, the entries of its contract with `role`. Free with g_ptr_array_unref. */
GPtrArray *entries_by_component(const struct verification *verification, enum claim_role role);
/* Whether its monitor may restrict a check, once it is known to hold or is assumed. */
bool entry_can_restrict(const struct entry *entry);
#endif
