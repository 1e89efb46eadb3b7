/* Warnings that need no requirement. The import lists probes: sets of events that stand for a state, a
 * transition, a dropped message or any step of an instance. One survey of the system answers them all. */
#include "fcva/verify/findings.h"

#include <string.h>

#include "cspt/machine/reachability.h"
#include "fcva/verify/cache.h"
#include "fcva/verify/entries.h"
#include "fcva/verify/fingerprint.h"
#include "fcva/verify/survey.h"

/* The survey may have this many times the states that showed freedom from timelock. */
enum { SURVEY_FACTOR = 8, MOST_TRACED_FINDINGS = 24 };

struct probe {
    const json_t *described;
    struct event_set *events;
    struct event_set *given; /* what must occur first, or NULL */
};

struct inspection {
    struct survey survey;
    GArray *probes;
    struct event_set *steps; /* of every capsule */
    json_t *findings;        /* an array */
    unsigned traced;
};

static void clear_probe(void *probe)
{
    g_free(((struct probe *)probe)->events);
    g_free(((struct probe *)probe)->given);
}

/* Takes `message` and `run`, which may be NULL. */
static void add_finding(struct inspection *inspection, const char *kind, const json_t *probe, char *message,
                        json_t *run)
{
    json_array_append_new(inspection->findings,
                          json_pack("{s:s, s:O*, s:O*, s:o, s:o*}", "kind", kind, "instance",
                                    json_object_get(probe, "instance"), "element",
                                    json_object_get(probe, "element"), "message", text_value_take(message),
                                    "counterexample", run));
}

static void inspect_drops(struct inspection *inspection, const struct probe *probe)
{
    if (!field_is(probe->described, "kind", "dropped") ||
        survey_finds(&inspection->survey, probe->events) != VERDICT_PASS)
        return;
    bool traced = inspection->traced++ < MOST_TRACED_FINDINGS;
    json_t *run = traced ? survey_run_to_event(&inspection->survey, probe->events) : NULL;
    if (run != NULL || !traced)
        add_finding(inspection, "dropped-message", probe->described,
                    g_strdup_printf("%s can take a message that triggers nothing, and drop it.",
                                    field_text(probe->described, "instance")),
                    run);
}

/* What lies behind an unreachable state is left out, as it would only bury that finding. */
static bool is_unused(const struct inspection *inspection, const struct probe *probe)
{
    return survey_finds(&inspection->survey, probe->events) == VERDICT_FAIL &&
           (probe->given == NULL || survey_finds(&inspection->survey, probe->given) != VERDICT_FAIL);
}

/* `probes` are those of one state or transition, in each instance of its class. */
static void inspect_element(struct inspection *inspection, const GPtrArray *probes)
{
    const json_t *first = ((const struct probe *)probes->pdata[0])->described;
    bool is_state = field_is(first, "kind", "state");
    const char *kind = is_state ? "unreachable-state" : "dead-transition", *name = field_text(first, "name");
    const char *verb = is_state ? "reaches its state" : "takes its transition";
    g_autoptr(GPtrArray) unused = g_ptr_array_new();
    for (guint i = 0; i < probes->len; i++)
        if (is_unused(inspection, probes->pdata[i]))
            g_ptr_array_add(unused, (json_t *)((const struct probe *)probes->pdata[i])->described);
    if (unused->len > 1 && unused->len == probes->len) {
        g_autoptr(json_t) of_all = json_pack("{s:O*}", "element", json_object_get(first, "element"));
        add_finding(inspection, kind, of_all,
                    g_strdup_printf("No %s ever %s %s.", field_text(first, "class"), verb, name), NULL);
        return;
    }
    for (guint i = 0; i < unused->len; i++)
        add_finding(inspection, kind, unused->pdata[i],
                    g_strdup_printf("%s never %s %s.", field_text(unused->pdata[i], "instance"), verb, name),
                    NULL);
}

static void inspect_elements(struct inspection *inspection)
{
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < inspection->probes->len; i++) {
        struct probe *probe = &g_array_index(inspection->probes, struct probe, i);
        if (!field_has(probe->described, "class"))
            continue;
        char *key = g_strjoin("\n", field_text(probe->described, "class"),
                              field_text(probe->described, "element"), NULL);
        GPtrArray *list = g_hash_table_lookup(by_key, key);
        if (list == NULL)
            g_ptr_array_add(lists, list = g_ptr_array_new());
        g_hash_table_insert(by_key, key, list);
        g_ptr_array_add(list, probe);
    }
    for (guint i = 0; i < lists->len; i++)
        inspect_element(inspection, lists->pdata[i]);
}

static struct event_set *probe_events(const GArray *probes, bool only_steps)
{
    g_autoptr(GPtrArray) sets = g_ptr_array_new();
    for (guint i = 0; i < probes->len; i++) {
        const struct probe *probe = &g_array_index(probes, struct probe, i);
        if (!only_steps || field_is(probe->described, "kind", "step") ||
            field_is(probe->described, "kind", "service"))
            g_ptr_array_add(sets, probe->events);
    }
    return sharing_union((const struct event_set *const *)sets->pdata, sets->len);
}

/* A capsule that never takes a step is stuck from the start, which shows best where it drops a message. */
static json_t *run_to_drop(const struct inspection *inspection, const char *instance)
{
    for (guint i = 0; i < inspection->probes->len; i++) {
        const struct probe *probe = &g_array_index(inspection->probes, struct probe, i);
        if (field_is(probe->described, "kind", "dropped") && field_is(probe->described, "instance", instance))
            return survey_run_to_event(&inspection->survey, probe->events);
    }
    return NULL;
}

/* `may_halt` flags the states from which all capsules of the product can come to rest. */
static void inspect_stuck(struct inspection *inspection, const struct probe *probe,
                          const struct product *product, const bool *may_halt)
{
    const char *instance = field_text(probe->described, "instance");
    bool *stuck = lts_never_reaching(product->graph.lts, probe->events, product->budget);
    if (stuck == NULL)
        return;
    bool never_steps = stuck[0];
    for (uint32_t state = 0; state < product->graph.lts->state_count; state++)
        stuck[state] &= !may_halt[state];
    g_autoptr(GArray) path = lts_earliest_path(product->graph.lts, stuck, product->budget);
    budget_release(stuck);
    if (path != NULL && never_steps) {
        add_finding(
            inspection, "stuck", probe->described,
            g_strdup_printf("%s is stuck for good in its first state while other capsules go on.", instance),
            run_to_drop(inspection, instance));
        return;
    }
    json_t *run = survey_run_along(&inspection->survey, product, g_steal_pointer(&path));
    if (run != NULL)
        add_finding(inspection, "stuck", probe->described,
                    g_strdup_printf("%s can get stuck for good while other capsules go on.", instance), run);
}

/* A flag for each state: whether all capsules of the product can come to rest from it. */
static bool *halting_states(const struct inspection *inspection, const struct product *product)
{
    bool *may_halt = lts_never_reaching(product->graph.lts, inspection->steps, product->budget);
    if (may_halt != NULL && !lts_close_backwards(product->graph.lts, NULL, may_halt, product->budget))
        g_clear_pointer(&may_halt, budget_release);
    return may_halt;
}

static bool is_complete(const struct product *product)
{
    return product != NULL && product->graph.outcome == GRAPH_COMPLETE;
}

/* Whether the product has a state from which some capsule is bound to go on for ever. */
static bool can_go_on(const struct inspection *inspection, const struct product *product)
{
    bool *may_halt = halting_states(inspection, product);
    bool goes_on = may_halt != NULL && memchr(may_halt, false, product->graph.lts->state_count) != NULL;
    budget_release(may_halt);
    return goes_on;
}

/* `probes` are the steps of the product's capsules. With `others_go_on`, it is no excuse that they all rest.
 */
static void inspect_group(struct inspection *inspection, const struct product *product,
                          const GPtrArray *probes, bool others_go_on)
{
    bool *may_halt = halting_states(inspection, product);
    if (may_halt != NULL && others_go_on)
        memset(may_halt, false, product->graph.lts->state_count);
    for (guint i = 0; may_halt != NULL && i < probes->len; i++)
        inspect_stuck(inspection, probes->pdata[i], product, may_halt);
    budget_release(may_halt);
}

/* For each group, the step probes of its capsules that start at all. */
static GPtrArray *steps_by_group(const struct inspection *inspection)
{
    const struct ensemble *ensemble = inspection->survey.verification->ensemble;
    GPtrArray *lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < ensemble->groups->len; i++)
        g_ptr_array_add(lists, g_ptr_array_new());
    for (guint i = 0; i < inspection->probes->len; i++) {
        struct probe *probe = &g_array_index(inspection->probes, struct probe, i);
        if (!field_is(probe->described, "kind", "step") ||
            survey_finds(&inspection->survey, probe->given) != VERDICT_PASS)
            continue;
        struct holders holders = sharing_holders(&ensemble->sharing, probe->given->items[0]);
        g_ptr_array_add(lists->pdata[ensemble->group_of[holders.items[0]]], probe);
    }
    return lists;
}

/* False if some group was too large. */
static bool inspect_groups(struct inspection *inspection)
{
    const GPtrArray *products = inspection->survey.products;
    g_autoptr(GPtrArray) steps = steps_by_group(inspection);
    g_autofree bool *goes_on = g_new0(bool, products->len + 1);
    unsigned going = 0;
    bool complete = true;
    for (guint i = 0; products->len > 1 && i < products->len; i++)
        going += goes_on[i] = is_complete(products->pdata[i]) && can_go_on(inspection, products->pdata[i]);
    for (guint i = 0; i < products->len; i++)
        if (is_complete(products->pdata[i]))
            inspect_group(inspection, products->pdata[i], steps->pdata[i], going > goes_on[i]);
        else
            complete &= products->pdata[i] == NULL;
    return complete;
}

static size_t survey_limit(const struct verification *verification)
{
    size_t states = 0;
    for (size_t i = 0; i < json_array_size(verification->timelock.obligations); i++)
        states = MAX(states,
                     (size_t)field_number(json_array_get(verification->timelock.obligations, i), "states"));
    return verification_is_well_behaved(verification)
               ? MAX(inquiry_state_limit(verification, 1), SURVEY_FACTOR * states)
               : inquiry_state_limit(verification, 0);
}

/* NULL once the budget has ended. */
static GArray *read_probes(const struct verification *verification)
{
    g_autoptr(GArray) probes = g_array_new(FALSE, FALSE, sizeof(struct probe));
    g_array_set_clear_func(probes, clear_probe);
    FOR_ITEMS (described, import_description(verification->model->import), "probes") {
        bool has_given = field_has(described, "given");
        struct probe probe = {described, entries_events(verification, field_text(described, "events")),
                              has_given ? entries_events(verification, field_text(described, "given"))
                                        : NULL};
        g_array_append_val(probes, probe);
        if (probe.events == NULL || (has_given && probe.given == NULL))
            return NULL;
    }
    return g_steal_pointer(&probes);
}

static void add_incomplete(struct inspection *inspection, const char *missed, const char *reason)
{
    add_finding(inspection, "incomplete", NULL,
                g_strdup_printf("%s states, dead transitions and stuck capsules may have been missed: %s.",
                                missed, reason),
                NULL);
}

static json_t *inspect(struct verification *verification)
{
    struct budget *budget = verification->search.budget;
    g_autoptr(GArray) probes = budget_is_open(budget) ? read_probes(verification) : NULL;
    struct inspection inspection = {.probes = probes, .findings = json_array()};
    if (probes == NULL) {
        add_incomplete(&inspection, "Dropped messages, unreachable", budget_reason(budget));
        return inspection.findings;
    }
    g_autofree struct event_set *wanted = probe_events(probes, false);
    g_autofree struct event_set *steps = probe_events(probes, true);
    inspection.steps = steps;
    inspection.survey = survey_make(verification, wanted, survey_limit(verification));
    /* Behind a timelock or an overflow lies behaviour that the model does not show. */
    bool exhaustive = verification_is_well_behaved(verification);
    for (guint i = 0; i < probes->len; i++)
        inspect_drops(&inspection, &g_array_index(probes, struct probe, i));
    if (exhaustive)
        inspect_elements(&inspection);
    bool complete = exhaustive && inspect_groups(&inspection);
    if (!budget_is_open(budget))
        add_incomplete(&inspection, "Dropped messages, unreachable", budget_reason(budget));
    else if (!complete && exhaustive)
        add_incomplete(&inspection, "Dropped messages, unreachable", "the system is too large to survey");
    else if (!complete)
        add_incomplete(&inspection, "Unreachable", "a side condition is not met");
    survey_clear(&inspection.survey);
    return inspection.findings;
}

void findings_add(struct verification *verification)
{
    if (verification->model->import == NULL)
        return;
    if (verification->ensemble == NULL) {
        add_incomplete(&(struct inspection){.findings = json_object_get(verification->report, "findings")},
                       "Dropped messages, unreachable",
                       "a limit was reached before the system was assembled");
        return;
    }
    /* Findings carry names and runs, so they are kept only for the very same text and assumptions. */
    GChecksum *sum = fingerprint_start(verification, "findings");
    g_autofree char *description = json_dumps(import_description(verification->model->import), JSON_COMPACT);
    fingerprint_text(sum, description);
    fingerprint_text(sum, verification->text_fingerprint);
    fingerprint_scope(sum, verification, verification->ensemble->elements, verification->events);
    fingerprint_number(sum, survey_limit(verification));
    g_autofree char *key = fingerprint_finish(sum);
    bool reused = false;
    json_t *findings = cache_find(verification->cache, key, &reused);
    if (findings == NULL)
        findings = inspect(verification);
    json_object_set_new(verification->report, "findings", findings);
    if (!reused && field_find(verification->report, "findings", "kind", "incomplete") == NULL &&
        budget_is_open(verification->budget))
        cache_store(verification->cache, key, findings);
}
