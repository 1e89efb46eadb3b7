/* The claims, with their monitors and specification processes. */
#ifndef VERIFY_ENTRIES_H
#define VERIFY_ENTRIES_H
#include "verify/verifier.h"

/* Fills in the events, the entries and their empty results. Without claims, there are the basic ones. If
 * `generated` is given, every T(phi) is added to the script and appended there. False after an error or once
 * the budget has ended. */
bool entries_prepare(struct verifier *verifier, GString *generated);
void entries_clear(struct verifier *verifier);

/* Whether the claim is that of `bounds-respected`, which only a model without claims has. */
bool entry_is_about_bounds(const struct entry *entry);

enum process_role { AS_SPECIFICATION, AS_MONITOR, AS_LENIENT_MONITOR };
/* One of the processes of the entry's translation, which is added to the script on first use. Any thread may
 * call this. NULL once the budget has ended. */
const struct process *entries_process(const struct verifier *verifier, const struct entry *entry,
                                      enum process_role role);
/* For each component, the entries of its contract with `role`. Free with g_ptr_array_unref. */
GPtrArray *entries_by_component(const struct verifier *verifier, enum claim_role role);
/* Whether its monitor may restrict a check, once it is known to hold or is assumed. */
bool entry_can_restrict(const struct entry *entry);
/* Whether all these components, or with NULL all of the system, may terminate. */
bool members_can_end(const struct verifier *verifier, const struct subsystem *members);
#endif
