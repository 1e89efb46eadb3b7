/* What a process can be after a trace, and what it can still reach. */
#include <stdlib.h>

#include "cspt/reference/interpreter.h"

/* As often as a search may take this, no age overflows. */
#define LONGEST_STRIDE (INT64_C(1) << 42)

void subset_free(void *subset)
{
    g_ptr_array_unref(((struct subset *)subset)->states);
    g_hash_table_unref(((struct subset *)subset)->after);
    g_free(subset);
}

/* A set of states that keeps their order. */
struct states {
    GPtrArray *list;
    GHashTable *indices; /* each plus one */
};

static struct states states_new(void)
{
    return (struct states){g_ptr_array_new(), g_hash_table_new(NULL, NULL)};
}

static size_t states_add(struct states *states, const struct process *state)
{
    size_t index = GPOINTER_TO_SIZE(g_hash_table_lookup(states->indices, state));
    if (index > 0)
        return index - 1;
    g_ptr_array_add(states->list, (void *)state);
    g_hash_table_insert(states->indices, (void *)state, GSIZE_TO_POINTER(states->list->len));
    return states->list->len - 1;
}

static void states_clear(struct states *states)
{
    g_ptr_array_unref(states->list);
    g_hash_table_unref(states->indices);
}

/* Adds the targets of the state's moves on `event`; and their indices to `targets`, if that is given. */
static void add_targets(struct interpreter *interpreter, struct states *states, const struct process *state,
                        event_id event, GArray *targets)
{
    const struct moves *moves = moves_on(interpreter, state, event);
    for (size_t i = 0; i < moves->count; i++) {
        size_t index = states_add(states, move_target(interpreter, moves->at[i]));
        if (targets != NULL)
            g_array_append_val(targets, index);
    }
    if (moves->count > 0)
        interpreter_rest(interpreter);
}

/* Removes states without a predecessor until none is left, or only cycles and what they lead to. The edges of
 * state i are targets[first[i]] up to targets[first[i + 1]]. */
static bool has_cycle(const size_t *first, const size_t *targets, size_t count)
{
    g_autofree size_t *predecessors = g_new0(size_t, count + 1), *removed = g_new(size_t, count + 1);
    size_t removed_count = 0;
    for (size_t i = 0; i < first[count]; i++)
        predecessors[targets[i]]++;
    for (size_t i = 0; i < count; i++)
        if (predecessors[i] == 0)
            removed[removed_count++] = i;
    for (size_t next = 0; next < removed_count; next++)
        for (size_t i = first[removed[next]]; i < first[removed[next] + 1]; i++)
            if (--predecessors[targets[i]] == 0)
                removed[removed_count++] = targets[i];
    return removed_count < count;
}

static int by_number(const void *first, const void *second)
{
    uint32_t left = (*(const struct process *const *)first)->number,
             right = (*(const struct process *const *)second)->number;
    return (left > right) - (left < right);
}

/* Clears `states`. */
static struct subset *closure_of(struct interpreter *interpreter, struct states *states)
{
    g_autoptr(GArray) first = g_array_new(FALSE, FALSE, sizeof(size_t));
    g_autoptr(GArray) targets = g_array_new(FALSE, FALSE, sizeof(size_t));
    for (size_t i = 0; i <= states->list->len; i++) {
        size_t edges = targets->len;
        g_array_append_val(first, edges);
        interpreter->failed |= i > interpreter->subset_limit;
        if (i < states->list->len && !interpreter->failed)
            add_targets(interpreter, states, states->list->pdata[i], EVENT_TAU, targets);
    }
    g_autoptr(GPtrArray) sorted = g_ptr_array_copy(states->list, NULL, NULL);
    g_ptr_array_sort(sorted, by_number);
    g_autoptr(GBytes) key = g_bytes_new(sorted->pdata, sorted->len * sizeof *sorted->pdata);
    struct subset *subset = g_hash_table_lookup(interpreter->subsets, key);
    if (subset == NULL) {
        subset = g_new(struct subset, 1);
        *subset = (struct subset){g_ptr_array_ref(states->list),
                                  has_cycle((size_t *)first->data, (size_t *)targets->data, sorted->len),
                                  g_hash_table_new(NULL, NULL)};
        g_hash_table_insert(interpreter->subsets, g_bytes_ref(key), subset);
    }
    states_clear(states);
    return subset;
}

/* Most steps of a specification lead to a single state. */
static struct subset *remembered_closure_of(struct interpreter *interpreter, struct states *states)
{
    void *only = states->list->len == 1 ? states->list->pdata[0] : NULL;
    struct subset *subset = g_hash_table_lookup(interpreter->closures, only);
    if (subset != NULL) {
        states_clear(states);
        return subset;
    }
    subset = closure_of(interpreter, states);
    if (only != NULL)
        g_hash_table_insert(interpreter->closures, only, subset);
    return subset;
}

struct subset *subset_of(struct interpreter *interpreter, const struct process *state)
{
    struct states states = states_new();
    states_add(&states, state_of(interpreter, state));
    return closure_of(interpreter, &states);
}

struct subset *subset_after(struct interpreter *interpreter, struct subset *subset, event_id event)
{
    if (event == EVENT_TAU)
        return subset;
    struct subset *after = g_hash_table_lookup(subset->after, GUINT_TO_POINTER(event));
    if (after != NULL)
        return after;
    struct states states = states_new();
    for (size_t i = 0; i < subset->states->len; i++)
        add_targets(interpreter, &states, subset->states->pdata[i], event, NULL);
    after = remembered_closure_of(interpreter, &states);
    g_hash_table_insert(subset->after, GUINT_TO_POINTER(event), after);
    return after;
}

/* How many tocks, from 1 to `most`, all of its states that can take one can take at once. */
static int64_t subset_stride(struct interpreter *interpreter, const struct subset *subset, int64_t most)
{
    for (size_t i = 0; i < subset->states->len && most > 1; i++) {
        if (state_can(interpreter, subset->states->pdata[i], EVENT_TOCK)) {
            int64_t stride = state_stride(interpreter, subset->states->pdata[i], most);
            most = MAX(stride, 1);
        }
    }
    return most;
}

struct subset *subset_after_all(struct interpreter *interpreter, struct subset *subset, event_id event,
                                int64_t count)
{
    while (count > 0 && !interpreter->failed) {
        struct subset *after = subset_after(interpreter, subset, event);
        if (after == subset)
            break;
        int64_t stride = subset_stride(interpreter, subset, count);
        if (stride > 1) {
            struct states states = states_new();
            for (size_t i = 0; i < subset->states->len; i++)
                if (state_can(interpreter, subset->states->pdata[i], EVENT_TOCK))
                    states_add(&states, state_after_stride(interpreter, subset->states->pdata[i], stride));
            after = remembered_closure_of(interpreter, &states);
        }
        subset = after;
        count -= stride;
    }
    return subset;
}

static bool offers_only(struct interpreter *interpreter, const struct process *state,
                        const struct event_set *offered)
{
    if (state_can(interpreter, state, EVENT_TAU))
        return false;
    g_autofree struct event_set *initials = state_initials(interpreter, state);
    return event_set_is_subset(initials, offered);
}

bool subset_can_offer_only(struct interpreter *interpreter, const struct subset *subset,
                           const struct event_set *offered)
{
    for (size_t i = 0; i < subset->states->len; i++)
        if (offers_only(interpreter, subset->states->pdata[i], offered))
            return true;
    return false;
}

struct subset *subset_after_refusal(struct interpreter *interpreter, const struct subset *subset,
                                    const struct event_set *offered, event_id event)
{
    struct states states = states_new();
    for (size_t i = 0; i < subset->states->len; i++)
        if (offers_only(interpreter, subset->states->pdata[i], offered))
            add_targets(interpreter, &states, subset->states->pdata[i], event, NULL);
    return remembered_closure_of(interpreter, &states);
}

struct subset *subset_after_step(struct interpreter *interpreter, struct subset *subset,
                                 enum semantic_model model, const struct process *state, event_id event)
{
    if (!model_sees_all_refusals(model) || state_can(interpreter, state, EVENT_TAU))
        return subset_after(interpreter, subset, event);
    g_autofree struct event_set *offered = state_initials(interpreter, state);
    return subset_after_refusal(interpreter, subset, offered, event);
}

/* Adds the state's part of reference_flatten. */
static void add_flattened(struct interpreter *interpreter, const struct process *state, GArray *events,
                          GPtrArray *targets)
{
    g_autoptr(GArray) steps = state_steps(interpreter, state);
    size_t first = events->len;
    for (size_t i = 0; i < steps->len; i++) {
        const struct reference_step *step = &g_array_index(steps, struct reference_step, i);
        if (step->step.event != EVENT_TAU) {
            g_array_append_val(events, step->step.event);
            g_ptr_array_add(targets, (void *)step->target);
        }
    }
    if (events->len - first < steps->len)
        return;
    const struct process *stable =
        process_menu(interpreter->script, &g_array_index(events, event_id, first),
                     (const struct process *const *)targets->pdata + first, steps->len);
    g_array_append_vals(events, &(event_id){EVENT_TAU}, 1);
    g_ptr_array_add(targets, (void *)stable);
}

const struct process *reference_flatten(struct script *script, const struct process *process,
                                        struct diagnostics *diagnostics)
{
    struct interpreter *interpreter = interpreter_new(script, diagnostics);
    const GPtrArray *states = subset_of(interpreter, process)->states;
    g_autoptr(GArray) events = g_array_sized_new(FALSE, FALSE, sizeof(event_id), states->len);
    g_autoptr(GPtrArray) targets = g_ptr_array_sized_new(states->len);
    for (size_t i = 0; i < states->len && !interpreter->failed; i++)
        add_flattened(interpreter, states->pdata[i], events, targets);
    bool failed = interpreter->failed;
    interpreter_free(interpreter);
    return failed ? NULL
                  : process_menu(script, (const event_id *)events->data,
                                 (const struct process *const *)targets->pdata, events->len);
}

/* For a state that can do nothing but tock: the last of the states after it that are known to be like it, or
 * NULL if there are none. */
static const struct process *after_idling(struct interpreter *interpreter, const struct process *state)
{
    int64_t stride = state_stride(interpreter, state, LONGEST_STRIDE);
    if (stride <= 1)
        return NULL;
    g_autofree struct event_set *next =
        state_initials(interpreter, state_after_stride(interpreter, state, 1));
    return next->count == 1 ? state_after_stride(interpreter, state, stride) : NULL;
}

enum verdict can_progress(struct interpreter *interpreter, const struct process *state,
                          enum property property, size_t limit)
{
    struct states states = states_new();
    states_add(&states, state);
    enum verdict verdict = state->kind == PROCESS_TERMINATED ? VERDICT_PASS : VERDICT_FAIL;
    for (size_t i = 0; i < states.list->len && verdict == VERDICT_FAIL; i++) {
        g_autofree struct event_set *initials = state_initials(interpreter, states.list->pdata[i]);
        for (size_t j = 0; j < initials->count; j++)
            if (is_progress(property, initials->items[j]))
                verdict = VERDICT_PASS;
        bool idles = verdict == VERDICT_FAIL && initials->count == 1 && initials->items[0] == EVENT_TOCK;
        const struct process *later = idles ? after_idling(interpreter, states.list->pdata[i]) : NULL;
        if (later != NULL)
            states_add(&states, later);
        for (size_t j = 0; j < initials->count && verdict == VERDICT_FAIL && later == NULL; j++)
            add_targets(interpreter, &states, states.list->pdata[i], initials->items[j], NULL);
        if (interpreter->failed || states.list->len > limit)
            verdict = VERDICT_UNKNOWN;
    }
    states_clear(&states);
    return verdict;
}
