#include "fcva/verify/findings.h"

#include "fcva/verify/cache.h"
#include "fcva/verify/entries.h"
#include "fcva/verify/fingerprint.h"
#include "fcva/verify/survey.h"
#include "refine/compose/paths.h"

/* The survey may have this many times the states that showed freedom from timelock. */
enum { SURVEY_FACTOR = 8, MOST_TRACED_FINDINGS = 24 };

struct probe {
    const json_t *described;
    struct event_set *events;
};

struct inspection {
    struct survey survey;
    GArray *probes;
    json_t *findings; /* an array */
    unsigned traced;
};

static void clear_probe(void *probe)
{
    g_free(((struct probe *)probe)->events);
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

static void inspect_probe(struct inspection *inspection, const struct probe *probe, bool exhaustive)
{
    const json_t *described = probe->described;
    const char *instance = field_text(described, "instance"), *name = field_text(described, "name");
    enum verdict occurs = survey_finds(&inspection->survey, probe->events);
    if (occurs == VERDICT_PASS && field_is(described, "kind", "dropped")) {
        bool traced = inspection->traced++ < MOST_TRACED_FINDINGS;
        json_t *run = traced ? survey_run_to_event(&inspection->survey, probe->events) : NULL;
        if (run != NULL || !traced)
            add_finding(
                inspection, "dropped-message", described,
                g_strdup_printf("%s can take a message that triggers nothing, and drop it.", instance), run);
    } else if (occurs == VERDICT_FAIL && exhaustive && field_is(described, "kind", "state")) {
        add_finding(inspection, "unreachable-state", described,
                    g_strdup_printf("%s never reaches its state %s.", instance, name), NULL);
    } else if (occurs == VERDICT_FAIL && exhaustive && field_is(described, "kind", "transition")) {
        add_finding(inspection, "dead-transition", described,
                    g_strdup_printf("%s never takes its transition %s.", instance, name), NULL);
    }
}

static struct event_set *probe_events(const GArray *probes, const char *kind)
{
    g_autoptr(GPtrArray) sets = g_ptr_array_new();
    for (guint i = 0; i < probes->len; i++) {
        const struct probe *probe = &g_array_index(probes, struct probe, i);
        if (kind == NULL || field_is(probe->described, "kind", kind))
            g_ptr_array_add(sets, probe->events);
    }
    return sharing_union((const struct event_set *const *)sets->pdata, sets->len);
}

/* `may_halt` flags the states from which all capsules of the product can come to rest. */
static void inspect_stuck(struct inspection *inspection, const struct probe *probe,
                          const struct product *product, const struct lts *reverse, const bool *may_halt)
{
    bool *stuck = paths_hopeless(product->lts, reverse, probe->events, product->budget);
    /* A capsule that never has anything to do shows in its transitions instead. */
    if (stuck != NULL && !stuck[0]) {
        for (uint32_t state = 0; state < product->lts->state_count; state++)
            stuck[state] &= !may_halt[state];
        json_t *run = survey_run_along(&inspection->survey, product,
                                       paths_earliest(product->lts, stuck, product->budget));
        if (run != NULL)
            add_finding(inspection, "stuck", probe->described,
                        g_strdup_printf("%s can get stuck for good while other capsules go on.",
                                        field_text(probe->described, "instance")),
                        run);
    }
    budget_release(stuck);
}

static void inspect_group(struct inspection *inspection, const struct product *product)
{
    g_autofree struct event_set *steps = probe_events(inspection->probes, "step");
    struct lts *reverse = lts_reverse(product->lts, product->budget);
    bool *may_halt = paths_hopeless(product->lts, reverse, steps, product->budget);
    bool ready = may_halt != NULL && paths_spread_back(reverse, NULL, may_halt, product->budget);
    for (guint i = 0; ready && i < inspection->probes->len; i++) {
        const struct probe *probe = &g_array_index(inspection->probes, struct probe, i);
        if (field_is(probe->described, "kind", "step"))
            inspect_stuck(inspection, probe, product, reverse, may_halt);
    }
    budget_release(may_halt);
    lts_free(reverse);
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

static json_t *inspect(struct verification *verification)
{
    g_autoptr(GArray) probes = g_array_new(FALSE, FALSE, sizeof(struct probe));
    g_array_set_clear_func(probes, clear_probe);
    FOR_ITEMS (described, import_description(verification->model->import), "probes") {
        struct probe probe = {described, entries_events(verification, field_text(described, "events"))};
        if (probe.events == NULL)
            return NULL;
        g_array_append_val(probes, probe);
    }
    g_autofree struct event_set *wanted = probe_events(probes, NULL);
    struct inspection inspection = {survey_make(verification, wanted, survey_limit(verification)), probes,
                                    json_array(), 0};
    /* Behind a timelock or an overflow lies behaviour that the model does not show. */
    bool exhaustive = verification_is_well_behaved(verification), complete = exhaustive;
    for (guint i = 0; i < probes->len; i++)
        inspect_probe(&inspection, &g_array_index(probes, struct probe, i), exhaustive);
    for (guint i = 0; exhaustive && i < inspection.survey.products->len; i++) {
        const struct product *product = inspection.survey.products->pdata[i];
        if (product != NULL && product->outcome == PRODUCT_COMPLETE)
            inspect_group(&inspection, product);
        complete &= product == NULL || product->outcome == PRODUCT_COMPLETE;
    }
    if (!complete)
        add_finding(&inspection, "incomplete", NULL,
                    g_strdup_printf(
                        "Unreachable states, dead transitions and stuck capsules may have been missed: %s.",
                        exhaustive ? "the system is too large to survey" : "a side condition is not met"),
                    NULL);
    survey_clear(&inspection.survey);
    return inspection.findings;
}

void findings_add(struct verification *verification)
{
    if (verification->model->import == NULL)
        return;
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
    if (findings == NULL) {
        findings = inspect(verification);
        if (findings == NULL)
            return;
    }
    json_object_set_new(verification->report, "findings", findings);
    if (!reused && field_find(verification->report, "findings", "kind", "incomplete") == NULL &&
        budget_is_open(verification->budget))
        cache_store(verification->cache, key, findings);
}
