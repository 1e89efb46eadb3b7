#include "verify/survey.h"

#include "cspt/machine/reachability.h"
#include "refine/compose/compose.h"
#include "refine/compose/extend.h"
#include "verify/runs.h"
#include "verify/shared.h"
#include "verify/symmetry.h"
#include "verify/zones/strategy.h"

enum { WANDERED_STEPS = 20000, WANDERED_STEPS_PER_ELEMENT = 200 };
/* A search of a vast system gets no further than its first steps. */
enum { VAST_LIMIT = 2000 };

struct survey survey_make(struct verifier *verifier, const struct event_set *wanted, size_t limit)
{
    const struct topology *topology = verifier->topology;
    struct survey survey = {verifier,
                            g_ptr_array_new(),
                            g_ptr_array_new_with_free_func((GDestroyNotify)product_free),
                            NULL,
                            g_hash_table_new(NULL, NULL),
                            zones_go_first(verifier, NULL)};
    if (survey.by_zones)
        return survey;
    bool complete = true, is_vast = verifier->is_vast;
    limit = is_vast ? MIN(limit, VAST_LIMIT) : limit;
    for (guint i = 0; i < topology->groups->len; i++) {
        g_autofree struct event_set *own = topology_scope_events(topology->groups->pdata[i]);
        g_autofree struct event_set *events = event_set_intersection(own, wanted);
        struct composition composition = {
            topology->groups->pdata[i],
            {ORDERS_FOR_TRACES, .state_limit = limit, .threads = verifier->search.threads},
            events,
            .flat = true};
        const struct product *product = events->count == 0 || is_vast ? NULL : shared_survey(verifier, i);
        if (product == NULL && events->count > 0)
            g_ptr_array_add(survey.own, (void *)(product = compose(&composition, verifier->search.budget)));
        g_ptr_array_add(survey.products, (void *)product);
        complete &= product == NULL || product->graph.outcome == GRAPH_COMPLETE;
        for (uint32_t k = 0;
             product != NULL && product->graph.lts != NULL && k < lts_edge_count(product->graph.lts); k++)
            g_hash_table_add(survey.occurred, GUINT_TO_POINTER(product->graph.lts->edges[k].event));
    }
    if (complete || !budget_is_open(verifier->budget))
        return survey;
    survey.walk = walk_new(topology);
    walk_wander(survey.walk, WANDERED_STEPS + WANDERED_STEPS_PER_ELEMENT * topology->elements->len, 0);
    for (guint i = 0; i < survey.walk->steps->len; i++)
        g_hash_table_add(survey.occurred,
                         GUINT_TO_POINTER(g_array_index(survey.walk->steps, struct walk_step, i).event));
    return survey;
}

void survey_clear(struct survey *survey)
{
    g_ptr_array_unref(survey->products);
    g_ptr_array_unref(survey->own);
    g_hash_table_unref(survey->occurred);
    walk_free(survey->walk);
}

/* NULL if no element has the event. */
static const struct product *product_with(const struct survey *survey, event_id event)
{
    const struct topology *topology = survey->verifier->topology;
    struct holders holders = sharing_holders(&topology->sharing, event);
    return holders.count == 0 ? NULL : survey->products->pdata[topology->group_of[holders.items[0]]];
}

enum verdict survey_finds(const struct survey *survey, const struct event_set *events)
{
    if (survey->by_zones)
        return zones_find(survey->verifier, events);
    enum verdict verdict = VERDICT_FAIL;
    for (size_t i = 0; i < events->count; i++) {
        const struct product *product = product_with(survey, events->items[i]);
        if (g_hash_table_contains(survey->occurred, GUINT_TO_POINTER(events->items[i])))
            return VERDICT_PASS;
        if (product != NULL && product->graph.outcome != GRAPH_COMPLETE &&
            !symmetry_rules_out(survey->verifier, events->items[i]))
            verdict = VERDICT_UNKNOWN;
    }
    return verdict;
}

struct run *survey_run_along(const struct survey *survey, const struct product *product, GArray *path)
{
    if (path == NULL)
        return NULL;
    struct walk *walk = extend_routes(survey->verifier->topology,
                                      &(struct route){product, NULL, path, COUNTEREXAMPLE_NO_LOOP}, 1);
    struct run *run = runs_confirm_walk(survey->verifier, walk, COUNTEREXAMPLE_RUN, (struct run_purpose){0});
    walk_free(walk);
    g_array_unref(path);
    return run;
}

static struct run *wandered_run(const struct survey *survey, const struct event_set *events)
{
    for (guint i = 0; survey->walk != NULL && i < survey->walk->steps->len; i++) {
        if (!event_set_has(events, g_array_index(survey->walk->steps, struct walk_step, i).event))
            continue;
        struct walk *walk = walk_new(survey->walk->topology);
        g_array_append_vals(walk->steps, survey->walk->steps->data, survey->walk->steps->len);
        g_array_append_vals(walk->moves, survey->walk->moves->data, survey->walk->moves->len);
        walk_truncate(walk, i + 1);
        struct run *run =
            runs_confirm_walk(survey->verifier, walk, COUNTEREXAMPLE_RUN, (struct run_purpose){0});
        walk_free(walk);
        return run;
    }
    return NULL;
}

struct run *survey_run_to_event(const struct survey *survey, const struct event_set *events)
{
    if (survey->by_zones)
        return zones_run_to_event(survey->verifier, events);
    for (size_t i = 0; i < events->count; i++) {
        const struct product *product = product_with(survey, events->items[i]);
        if (product == NULL || !g_hash_table_contains(survey->occurred, GUINT_TO_POINTER(events->items[i])))
            continue;
        GArray *path = product->graph.lts == NULL
                           ? NULL
                           : lts_earliest_event(product->graph.lts, events, product->budget);
        return path != NULL ? survey_run_along(survey, product, path) : wandered_run(survey, events);
    }
    return NULL;
}
