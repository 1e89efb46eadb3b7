/* One survey of the system answers all its probes. */
#include "verify/findings.h"

#include <string.h>

#include "cspt/machine/reachability.h"
#include "verify/cache.h"
#include "verify/fingerprint.h"
#include "verify/runs.h"
#include "verify/survey.h"
#include "verify/zones/strategy.h"

/* The survey may have this many times the states that showed freedom from timelock. */
enum { SURVEY_FACTOR = 8, MOST_TRACED_FINDINGS = 24 };

static const char UNMET_CONDITION[] = "a side condition is not met";

struct inspection {
    struct survey survey;
    const struct probe *probes, *probes_end;
    struct event_set *steps; /* of every capsule */
    GArray *findings;
    unsigned traced;
};

/* Takes `message`. The others may be NULL. */
static void add_finding(GArray *findings, enum finding_kind kind, const char *instance, const char *element,
                        char *message, const struct run *run)
{
    g_array_append_val(findings,
                       ((struct probe_finding){kind, g_strdup(instance), g_strdup(element), message, run}));
}

static void inspect_drops(struct inspection *inspection, const struct probe *probe)
{
    if (probe->kind != PROBE_DROP || survey_finds(&inspection->survey, probe->events) != VERDICT_PASS)
        return;
    bool traced = inspection->traced++ < MOST_TRACED_FINDINGS;
    const struct run *run = traced ? survey_run_to_event(&inspection->survey, probe->events) : NULL;
    if (run != NULL || !traced)
        add_finding(
            inspection->findings, FINDING_DROPPED_MESSAGE, probe->instance, NULL,
            g_strdup_printf("%s can take a message that triggers nothing, and drop it.", probe->instance),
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
    const struct probe *first = probes->pdata[0];
    enum finding_kind kind = first->kind == PROBE_STATE ? FINDING_UNREACHABLE_STATE : FINDING_DEAD_TRANSITION;
    const char *verb = first->kind == PROBE_STATE ? "reaches its state" : "takes its transition";
    g_autoptr(GPtrArray) unused = g_ptr_array_new();
    for (guint i = 0; i < probes->len; i++)
        if (is_unused(inspection, probes->pdata[i]))
            g_ptr_array_add(unused, probes->pdata[i]);
    if (unused->len > 1 && unused->len == probes->len) {
        add_finding(inspection->findings, kind, NULL, first->element,
                    g_strdup_printf("No %s ever %s %s.", first->class, verb, first->name), NULL);
        return;
    }
    for (guint i = 0; i < unused->len; i++) {
        const struct probe *probe = unused->pdata[i];
        add_finding(inspection->findings, kind, probe->instance, probe->element,
                    g_strdup_printf("%s never %s %s.", probe->instance, verb, first->name), NULL);
    }
}

static void inspect_elements(struct inspection *inspection)
{
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (const struct probe *probe = inspection->probes; probe < inspection->probes_end; probe++) {
        if (probe->kind != PROBE_STATE && probe->kind != PROBE_TRANSITION)
            continue;
        char *key = g_strjoin("\n", probe->class, probe->element, NULL);
        GPtrArray *list = g_hash_table_lookup(by_key, key);
        if (list == NULL)
            g_ptr_array_add(lists, list = g_ptr_array_new());
        g_hash_table_insert(by_key, key, list);
        g_ptr_array_add(list, (void *)probe);
    }
    for (guint i = 0; i < lists->len; i++)
        inspect_element(inspection, lists->pdata[i]);
}

static struct event_set *probe_events(const struct inspection *inspection, bool only_steps)
{
    g_autoptr(GPtrArray) sets = g_ptr_array_new();
    for (const struct probe *probe = inspection->probes; probe < inspection->probes_end; probe++)
        if (!only_steps || probe->kind == PROBE_STEP || probe->kind == PROBE_SERVICE)
            g_ptr_array_add(sets, probe->events);
    return sharing_union((const struct event_set *const *)sets->pdata, sets->len);
}

/* A capsule that never takes a step is stuck from the start, which shows best where it drops a message. */
static const struct run *run_to_drop(const struct inspection *inspection, const char *instance)
{
    for (const struct probe *probe = inspection->probes; probe < inspection->probes_end; probe++)
        if (probe->kind == PROBE_DROP && g_str_equal(probe->instance, instance))
            return survey_run_to_event(&inspection->survey, probe->events);
    return NULL;
}

/* `may_halt` flags the states from which all capsules of the product can come to rest. */
static void inspect_stuck(struct inspection *inspection, const struct probe *probe,
                          const struct product *product, const bool *may_halt)
{
    const char *instance = probe->instance;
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
            inspection->findings, FINDING_STUCK, instance, NULL,
            g_strdup_printf("%s is stuck for good in its first state while other capsules go on.", instance),
            run_to_drop(inspection, instance));
        return;
    }
    const struct run *run = survey_run_along(&inspection->survey, product, g_steal_pointer(&path));
    if (run != NULL)
        add_finding(inspection->findings, FINDING_STUCK, instance, NULL,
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
    const struct topology *topology = inspection->survey.verifier->topology;
    GPtrArray *lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < topology->groups->len; i++)
        g_ptr_array_add(lists, g_ptr_array_new());
    for (const struct probe *probe = inspection->probes; probe < inspection->probes_end; probe++) {
        if (probe->kind != PROBE_STEP || survey_finds(&inspection->survey, probe->given) != VERDICT_PASS)
            continue;
        struct holders holders = sharing_holders(&topology->sharing, probe->given->items[0]);
        g_ptr_array_add(lists->pdata[topology->group_of[holders.items[0]]], (void *)probe);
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

/* AG f, or EF f. */
static const struct formula *throughout(struct formula_pool *pool, bool all, const struct formula *formula)
{
    return formula_new(pool, (struct formula){all ? FORMULA_ALWAYS : FORMULA_EVENTUALLY, all,
                                              .right = formula, .high = FORMULA_UNBOUNDED});
}

static const struct formula *can_occur(struct formula_pool *pool, const struct event_set *events)
{
    return throughout(pool, false,
                      formula_new(pool, (struct formula){FORMULA_EVENTS, .events = events, .name = "step"}));
}

/* Looks for stuck capsules, and returns whether every probe has its answer. */
static bool inspect_on_zones(struct inspection *inspection)
{
    struct verifier *verifier = inspection->survey.verifier;
    struct formula_pool *pool = verifier->claims->pool;
    const struct formula *goes_on = throughout(pool, true, can_occur(pool, inspection->steps));
    bool complete = true;
    for (const struct probe *probe = inspection->probes; probe < inspection->probes_end; probe++) {
        complete &= survey_finds(&inspection->survey, probe->events) != VERDICT_UNKNOWN;
        if (probe->kind != PROBE_STEP || survey_finds(&inspection->survey, probe->given) != VERDICT_PASS)
            continue;
        const struct formula *stopped =
            formula_connect(pool, FORMULA_NOT, NULL, can_occur(pool, probe->events));
        struct run *run = NULL;
        enum verdict stuck = zones_find_witness(
            verifier, throughout(pool, false, formula_connect(pool, FORMULA_AND, stopped, goes_on)),
            inspection->steps, &run);
        if (stuck == VERDICT_UNKNOWN)
            return false;
        if (stuck == VERDICT_PASS)
            add_finding(
                inspection->findings, FINDING_STUCK, probe->instance, NULL,
                g_strdup_printf("%s can get stuck for good while other capsules go on.", probe->instance),
                run);
    }
    return complete;
}

static size_t survey_limit(const struct verifier *verifier)
{
    size_t states = 0;
    const GPtrArray *obligations = verifier->timelock.obligations;
    for (guint i = 0; obligations != NULL && i < obligations->len; i++)
        states = MAX(states, ((const struct obligation *)obligations->pdata[i])->check.states);
    return verifier_is_well_behaved(verifier) ? MAX(round_limit(verifier, 1), SURVEY_FACTOR * states)
                                              : round_limit(verifier, 0);
}

/* Why the findings are incomplete, or NULL. */
static const char *inspect(struct verifier *verifier)
{
    const struct system *system = verifier->system;
    struct inspection inspection = {.probes = system->probes,
                                    .probes_end = system->probes + system->probe_count,
                                    .findings = verifier->verification->findings};
    g_autofree struct event_set *wanted = probe_events(&inspection, false),
                                *steps = probe_events(&inspection, true);
    inspection.steps = steps;
    inspection.survey = survey_make(verifier, wanted, survey_limit(verifier));
    /* Behind a timelock or an overflow lies behaviour that the model does not show. */
    bool exhaustive = verifier_is_well_behaved(verifier);
    for (const struct probe *probe = inspection.probes; probe < inspection.probes_end; probe++)
        inspect_drops(&inspection, probe);
    if (exhaustive)
        inspect_elements(&inspection);
    bool complete = exhaustive && (inspection.survey.by_zones ? inspect_on_zones(&inspection)
                                                              : inspect_groups(&inspection));
    survey_clear(&inspection.survey);
    return complete ? NULL : exhaustive ? "the system is too large to survey" : UNMET_CONDITION;
}

/* A finding in the cache. A step of its run is an event, whether that is hidden, and who makes it. The
 * numbers of declared events may differ from one run of the program to the next, so those go by their names.
 */
#define STORED_STEP "(usbu)"
#define STORED_FINDING "(umsmssba" STORED_STEP ")"

static GVariant *pack_findings(const struct verifier *verifier)
{
    const GArray *findings = verifier->verification->findings;
    GVariantBuilder all = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a" STORED_FINDING));
    for (guint i = 0; i < findings->len; i++) {
        const struct probe_finding *finding = &g_array_index(findings, struct probe_finding, i);
        GVariantBuilder steps = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a" STORED_STEP));
        for (guint k = 0; finding->run != NULL && k < finding->run->steps->run->len; k++) {
            struct run_step step = g_array_index(finding->run->steps->run, struct run_step, k);
            g_variant_builder_add(&steps, STORED_STEP, step.cause,
                                  script_event_name(verifier->script, step.cause), step.event == EVENT_TAU,
                                  g_array_index(finding->run->movers, uint32_t, k));
        }
        g_variant_builder_add(&all, STORED_FINDING, finding->kind, finding->instance, finding->element,
                              finding->message, finding->run != NULL, &steps);
    }
    return g_variant_ref_sink(g_variant_builder_end(&all));
}

/* The run is replayed, as every run that is shown. */
static const struct run *unpack_run(struct verifier *verifier, GVariantIter *stored)
{
    struct counterexample *steps = counterexample_new(COUNTEREXAMPLE_RUN);
    GArray *movers = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    const char *name = NULL;
    gboolean hidden = FALSE;
    for (uint32_t cause = 0, mover = 0;
         g_variant_iter_next(stored, "(u&sbu)", &cause, &name, &hidden, &mover);) {
        if (cause >= EVENT_FIRST_DECLARED && !script_find_event(verifier->script, name, &cause))
            cause = EVENT_OTHER;
        g_array_append_val(steps->run, ((struct run_step){hidden ? EVENT_TAU : cause, cause}));
        g_array_append_val(movers, mover);
    }
    return runs_confirm(verifier, steps, movers, (struct run_purpose){0});
}

/* False, with none added, unless all their runs are confirmed. */
static bool unpack_findings(struct verifier *verifier, GBytes *bytes)
{
    g_autoptr(GVariant) all =
        g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE("a" STORED_FINDING), bytes, FALSE));
    GArray *findings = verifier->verification->findings;
    for (gsize i = 0; i < g_variant_n_children(all); i++) {
        struct probe_finding finding = {0};
        gboolean has_run = FALSE;
        g_autoptr(GVariantIter) steps = NULL;
        g_variant_get_child(all, i, STORED_FINDING, &finding.kind, &finding.instance, &finding.element,
                            &finding.message, &has_run, &steps);
        finding.run = has_run ? unpack_run(verifier, steps) : NULL;
        g_array_append_val(findings, finding);
        if (has_run && finding.run == NULL) {
            g_array_set_size(findings, 0);
            return false;
        }
    }
    return true;
}

/* Findings carry names and runs, so they are kept only for the very same text, assumptions and probes. */
static char *findings_key(const struct verifier *verifier)
{
    GChecksum *sum = fingerprint_start(verifier, "findings");
    fingerprint_script(sum, verifier);
    fingerprint_scope(sum, verifier, verifier->topology->elements, verifier->events);
    digest_number(sum, survey_limit(verifier));
    for (size_t i = 0; i < verifier->entry_count; i++)
        fingerprint_events(sum, verifier->entries[i].events, verifier->events);
    for (size_t i = 0; i < verifier->system->probe_count; i++) {
        const struct probe *probe = &verifier->system->probes[i];
        const char *texts[] = {probe->instance, probe->class, probe->element, probe->name};
        digest_number(sum, probe->kind);
        for (size_t k = 0; k < G_N_ELEMENTS(texts); k++)
            digest_text(sum, texts[k] != NULL ? texts[k] : "");
        fingerprint_events(sum, probe->events, verifier->events);
        fingerprint_events(sum, probe->given, verifier->events);
    }
    return fingerprint_finish(sum);
}

/* As `inspect`. */
static const char *recall_or_inspect(struct verifier *verifier)
{
    g_autofree char *key = findings_key(verifier);
    bool reused = false;
    g_autoptr(GBytes) known =
        verifier_is_well_behaved(verifier) ? cache_find(verifier->cache, key, &reused) : NULL;
    if (known != NULL && unpack_findings(verifier, known))
        return NULL;
    struct budget *budget = verifier->search.budget;
    const char *reason = budget_is_open(budget) ? inspect(verifier) : NULL;
    /* The runs that zones find have no movers to store. */
    if (reason == NULL && budget_is_open(verifier->budget) && !zones_go_first(verifier, NULL)) {
        g_autoptr(GVariant) packed = pack_findings(verifier);
        cache_store(verifier->cache, key, g_variant_get_data(packed), g_variant_get_size(packed));
    }
    return budget_is_open(budget) ? reason : budget_reason(budget);
}

void findings_add(struct verifier *verifier)
{
    if (verifier->system->probes == NULL)
        return;
    const char *reason = verifier->topology == NULL ? "a limit was reached before the system was assembled"
                                                    : recall_or_inspect(verifier);
    if (reason != NULL)
        add_finding(verifier->verification->findings, FINDING_INCOMPLETE, NULL, NULL,
                    g_strdup_printf(
                        "%s states, dead transitions and stuck capsules may have been missed: %s.",
                        reason == UNMET_CONDITION ? "Unreachable" : "Dropped messages, unreachable", reason),
                    NULL);
}
