/* Showing that a system of many parts cannot make progress, without going through their interleavings. */
#include "cspt/reference/interpreter.h"

enum { QUICK_LIMIT = 2000 };

/* The alphabetised parallel of closed parts that `state` is, or NULL. Priority and the hiding of timeouts
 * above it add no steps on other events, so what the parallel cannot do, the state cannot. */
static const struct process *parallel_within(const struct process *state)
{
    while (state->kind == PROCESS_PRIORITY ||
           (state->kind == PROCESS_HIDE && state->details->set->count == 1 &&
            state->details->set->items[0] == EVENT_TIMEOUT))
        state = state->operands[0];
    if (state->kind != PROCESS_PARALLEL || state->details->alphabets == NULL)
        return NULL;
    for (size_t i = 0; i < state->count; i++)
        if (!event_set_has(state->details->alphabets[i], EVENT_TOCK))
            return NULL;
    return state;
}

static bool share_an_event(const struct event_set *first, const struct event_set *second)
{
    for (size_t i = 0; i < first->count; i++)
        if (first->items[i] != EVENT_TOCK && event_set_has(second, first->items[i]))
            return true;
    return false;
}

/* Whether some parts around `centre` stop time whatever the others do. Leaving parts out only adds steps. */
static bool stops_time_locally(struct interpreter *interpreter, const struct process *parallel, size_t centre)
{
    const struct event_set *const *all = parallel->details->alphabets;
    g_autofree const struct process **operands = g_new(const struct process *, parallel->count);
    g_autofree const struct event_set **alphabets = g_new(const struct event_set *, parallel->count);
    g_autofree bool *included = g_new0(bool, parallel->count);
    operands[0] = parallel->operands[centre];
    alphabets[0] = all[centre];
    included[centre] = true;
    for (size_t count = 1, first_new = 0; first_new < count;) {
        const struct process *part =
            state_of(interpreter, process_alphabetised(interpreter->script, operands, alphabets, count));
        enum verdict verdict = can_progress(interpreter, part, PROPERTY_TIMELOCK_FREE, QUICK_LIMIT);
        if (verdict != VERDICT_PASS)
            return verdict == VERDICT_FAIL;
        for (size_t end = count; first_new < end; first_new++) {
            for (size_t i = 0; i < parallel->count; i++) {
                if (!included[i] && share_an_event(alphabets[first_new], all[i])) {
                    included[i] = true;
                    operands[count] = parallel->operands[i];
                    alphabets[count++] = all[i];
                }
            }
        }
    }
    return false;
}

/* Whether each of the parts that `event` needs can do it, and there is such a part. */
static bool all_can(struct interpreter *interpreter, const struct process *parallel, struct subset **subsets,
                    event_id event)
{
    for (size_t i = 0; i < parallel->count; i++)
        if ((event == EVENT_TICK || event_set_has(parallel->details->alphabets[i], event)) &&
            subset_after(interpreter, subsets[i], event)->states->len == 0)
            return false;
    return true;
}

static bool offers_an_event(struct interpreter *interpreter, const struct process *parallel,
                            struct subset **subsets)
{
    for (size_t i = 0; i < parallel->count; i++) {
        for (size_t j = 0; j < subsets[i]->states->len; j++) {
            g_autofree struct event_set *initials = state_initials(interpreter, subsets[i]->states->pdata[j]);
            for (size_t k = 0; k < initials->count; k++)
                if (is_progress(PROPERTY_TIMED_DEADLOCK_FREE, initials->items[k]) &&
                    all_can(interpreter, parallel, subsets, initials->items[k]))
                    return true;
        }
    }
    return false;
}

/* Until the first event the parts share only time, so at each instant each may be in any state of its own
 * subset. */
static bool idles_for_ever(struct interpreter *interpreter, const struct process *parallel, size_t limit)
{
    g_autofree struct subset **subsets = g_new(struct subset *, parallel->count);
    g_autoptr(GHashTable) seen =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    for (size_t i = 0; i < parallel->count; i++)
        subsets[i] = subset_of(interpreter, process_close(interpreter->script, parallel->operands[i]));
    while (g_hash_table_add(seen, g_bytes_new(subsets, parallel->count * sizeof *subsets))) {
        if (interpreter->failed || g_hash_table_size(seen) > limit ||
            offers_an_event(interpreter, parallel, subsets))
            return false;
        if (!all_can(interpreter, parallel, subsets, EVENT_TOCK))
            break;
        for (size_t i = 0; i < parallel->count; i++)
            subsets[i] = subset_after(interpreter, subsets[i], EVENT_TOCK);
    }
    return !interpreter->failed;
}

enum verdict system_can_progress(struct interpreter *interpreter, const struct process *state,
                                 enum property property, size_t limit)
{
    const struct process *parallel = parallel_within(state);
    enum verdict verdict = can_progress(interpreter, state, property, parallel == NULL ? limit : QUICK_LIMIT);
    if (verdict != VERDICT_UNKNOWN || parallel == NULL)
        return verdict;
    if (property == PROPERTY_TIMED_DEADLOCK_FREE && idles_for_ever(interpreter, parallel, limit))
        return VERDICT_FAIL;
    for (size_t i = 0; property == PROPERTY_TIMELOCK_FREE && i < parallel->count; i++)
        if (!state_can(interpreter, parallel->operands[i], EVENT_TOCK) &&
            stops_time_locally(interpreter, parallel, i))
            return VERDICT_FAIL;
    return can_progress(interpreter, state, property, limit);
}
