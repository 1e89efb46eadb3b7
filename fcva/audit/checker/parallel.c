#include "fcva/audit/checker/parallel.h"

static bool is_passive(const struct automaton *part, event_id event)
{
    return part->passive != NULL && event_set_has(part->passive, event);
}

static void add_holders(struct parallel *parallel, bool passive)
{
    for (uint32_t part = parallel->count; part-- > 0;) {
        const struct event_set *events = parallel->parts[part]->provenance.events;
        for (size_t i = 0; i < events->count; i++)
            if (is_passive(parallel->parts[part], events->items[i]) == passive)
                parallel->holders[--parallel->first[events->items[i] - parallel->lowest]] = part;
    }
}

static bool conceals_shared_event(const struct parallel *parallel, const struct provenance *part)
{
    g_autofree struct event_set *own = event_set_difference(part->events, part->alphabet);
    for (size_t i = 0; i < own->count; i++) {
        const uint32_t *first = &parallel->first[own->items[i] - parallel->lowest];
        if (first[1] - first[0] > 1)
            return true;
    }
    return false;
}

struct parallel parallel_open(struct checker *checker, const GPtrArray *parts, uint32_t count,
                              struct provenance *provenance)
{
    struct parallel parallel = {checker, (struct automaton *const *)parts->pdata, .count = count};
    for (uint32_t i = 0; i < count; i++)
        provenance_absorb(provenance, &parallel.parts[i]->provenance);
    /* Which events can still occur in a part alone says nothing about the part among others. */
    if (count > 1 && provenance->fidelity == SAME_PROSPECTS)
        provenance->fidelity = SAME_TRACES;
    const struct event_set *all = provenance->events;
    parallel.lowest = all->count == 0 ? 0 : all->items[0];
    size_t range = all->count == 0 ? 0 : all->items[all->count - 1] - parallel.lowest + 1;
    parallel.first = g_new0(uint32_t, range + 1);
    for (uint32_t part = 0; part < count; part++)
        for (size_t i = 0; i < parallel.parts[part]->provenance.events->count; i++)
            parallel.first[parallel.parts[part]->provenance.events->items[i] - parallel.lowest]++;
    for (size_t i = 1; i <= range; i++)
        parallel.first[i] += parallel.first[i - 1];
    parallel.holders = g_new(uint32_t, parallel.first[range] + 1);
    add_holders(&parallel, true);
    add_holders(&parallel, false);
    for (uint32_t i = 0; i < count; i++)
        checker_expect(checker, !conceals_shared_event(&parallel, &parallel.parts[i]->provenance),
                       "a part has concealed an event that another part holds");
    checker_spend(checker, count * all->count / 4 + range);
    return parallel;
}

void parallel_close(struct parallel *parallel)
{
    g_free(parallel->first);
    g_free(parallel->holders);
}
