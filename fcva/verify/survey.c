#include "fcva/verify/survey.h"

#include "cspt/machine/reachability.h"
#include "fcva/verify/evidence.h"
#include "refine/compose/compose.h"
#include "refine/compose/extend.h"

enum { WANDERED_STEPS = 20000, WANDERED_STEPS_PER_ELEMENT = 200 };

struct survey survey_make(struct verification *verification, const struct event_set *wanted, size_t limit)
{
    const struct ensemble *ensemble = verification->ensemble;
    struct survey survey = {verification, g_ptr_array_new_with_free_func((GDestroyNotify)product_free), NULL,
                            g_hash_table_new(NULL, NULL)};
    bool complete = true;
    for (guint i = 0; i < ensemble->groups->len; i++) {
        g_autofree struct event_set *own = ensemble_scope_events(ensemble->groups->pdata[i]);
        g_autoptr(GArray) noted = g_array_new(FALSE, FALSE, sizeof(event_id));
        for (size_t k = 0; k < own->count; k++)
            g_array_append_vals(noted, &own->items[k], event_set_has(wanted, own->items[k]));
        g_autofree struct event_set *events = event_set_new((const event_id *)noted->data, noted->len);
        struct composition composition = {
            ensemble->groups->pdata[i], {ORDERS_FOR_TRACES, .state_limit = limit}, events, .flat = true};
        struct product *product =
            events->count == 0 ? NULL : compose(&composition, verification->search.budget);
        g_ptr_array_add(survey.products, product);
        complete &= product == NULL || product->graph.outcome == GRAPH_COMPLETE;
        for (uint32_t k = 0;
             product != NULL && product->graph.lts != NULL && k < lts_edge_count(product->graph.lts); k++)
            g_hash_table_add(survey.occurred, GUINT_TO_POINTER(product->graph.lts->edges[k].event));
    }
    if (complete || !budget_is_open(verification->budget))
        return survey;
    survey.walk = walk_new(ensemble);
    walk_wander(survey.walk, WANDERED_STEPS + WANDERED_STEPS_PER_ELEMENT * ensemble->elements->len, 0);
    for (guint i = 0; i < survey.walk->steps->len; i++)
        g_hash_table_add(survey.occurred,
                         GUINT_TO_POINTER(g_array_index(survey.walk->steps, struct walk_step, i).event));
    return survey;
}

void survey_clear(struct survey *survey)
{
    g_ptr_array_unref(survey->products);
    g_hash_table_unref(survey->occurred);
    walk_free(survey->walk);
}

/* NULL if no element has the event. */
static const struct product *product_with(const struct survey *survey, event_id event)
{
    const struct ensemble *ensemble = survey->verification->ensemble;
    struct holders holders = sharing_holders(&ensemble->sharing, event);
    return holders.count == 0 ? NULL : survey->products->pdata[ensemble->group_of[holders.items[0]]];
}

enum verdict survey_finds(const struct survey *survey, const struct event_set *events)
{
    enum verdict verdict = VERDICT_FAIL;
    for (size_t i = 0; i < events->count; i++) {
        const struct product *product = product_with(survey, events->items[i]);
        if (g_hash_table_contains(survey->occurred, GUINT_TO_POINTER(events->items[i])))
            return VERDICT_PASS;
        if (product != NULL && product->graph.outcome != GRAPH_COMPLETE)
            verdict = VERDICT_UNKNOWN;
    }
    return verdict;
}

json_t *survey_run_along(const struct survey *survey, const struct product *product, GArray *path)
{
    if (path == NULL)
        return NULL;
    struct walk *walk = extend_routes(survey->verification->ensemble,
                                      &(struct route){product, NULL, path, COUNTEREXAMPLE_NO_LOOP}, 1);
    json_t *run = evidence_of_walk(survey->verification, walk, COUNTEREXAMPLE_RUN, NULL, NULL);
    walk_free(walk);
    g_array_unref(path);
    return run;
}

static json_t *wandered_run(const struct survey *survey, const struct event_set *events)
{
    for (guint i = 0; survey->walk != NULL && i < survey->walk->steps->len; i++) {
        if (!event_set_has(events, g_array_index(survey->walk->steps, struct walk_step, i).event))
            continue;
        struct walk *walk = walk_new(survey->walk->ensemble);
        g_array_append_vals(walk->steps, survey->walk->steps->data, survey->walk->steps->len);
        g_array_append_vals(walk->moves, survey->walk->moves->data, survey->walk->moves->len);
        walk_truncate(walk, i + 1);
        json_t *run = evidence_of_walk(survey->verification, walk, COUNTEREXAMPLE_RUN, NULL, NULL);
        walk_free(walk);
        return run;
    }
    return NULL;
}

json_t *survey_run_to_event(const struct survey *survey, const struct event_set *events)
{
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
