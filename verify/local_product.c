#include "verify/local_product.h"

#include <string.h>

#include "cspt/compile/compile.h"
#include "verify/safety.h"

struct local_product {
    const struct entry *guarantee;
    struct budget *budget;
    struct diagnostics *errors;
    struct element *component; /* NULL if it could not be compiled */
    /* The last one that was explored, since the three refinements can share it. */
    struct product *product;
    GPtrArray *scope;
    size_t limit;
    GHashTable *monitors; /* from an entry to an element */
};

struct local_product *local_product_new(const struct verifier *verifier, const struct entry *guarantee)
{
    size_t index = guarantee->claim->owner_index;
    const struct component *component = &verifier->architecture->components[index];
    struct local_product *local = g_new(struct local_product, 1);
    *local = (struct local_product){
        guarantee, budget_share(verifier->search.budget, 0, 0), diagnostics_new(),
        .monitors = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)element_free)};
    struct machine *machine =
        compile_process(verifier->script, component->process,
                        &(struct compile_options){.on_demand = true, .budget = local->budget}, local->errors);
    /* The assembly has already found out whether it is small enough to be held whole. */
    const struct automaton *whole = topology_element(verifier->topology, index)->whole;
    if (machine != NULL)
        local->component =
            element_new(whole != NULL ? ELEMENT_COMPONENT : ELEMENT_BUFFER, machine, component->alphabet,
                        whole != NULL ? automaton_lts(whole)->state_count : 0, local->budget);
    return local;
}

void local_product_free(struct local_product *local)
{
    if (local == NULL)
        return;
    product_free(local->product);
    g_clear_pointer(&local->scope, g_ptr_array_unref);
    g_hash_table_unref(local->monitors);
    element_free(local->component);
    diagnostics_free(local->errors);
    budget_free(local->budget);
    g_free(local);
}

static struct element *monitor_of(struct local_product *local, const struct entry *assumption)
{
    struct element *element = g_hash_table_lookup(local->monitors, assumption);
    if (element == NULL) {
        const struct event_set *read = assumption->element->alphabet;
        element = element_new(ELEMENT_MONITOR, monitor_as_machine(assumption->monitor, read), read, 0,
                              local->budget);
        g_hash_table_insert(local->monitors, (void *)assumption, element);
    }
    return element;
}

/* T(phi) refuses everything only while nothing is owed. */
static bool never_stuck_owing(const struct product *product, struct monitor *monitor)
{
    g_autofree uint32_t *part_states = g_new(uint32_t, product->part_count);
    for (uint32_t state = 0; state < product->graph.lts->state_count; state++) {
        if (edges_of(product->graph.lts, state).count == 0 &&
            monitor_owes(monitor, product_read_state(product, state, part_states)))
            return false;
    }
    return true;
}

/* Whether no step of the component breaks the monitor, not even one that the assumptions forbid. */
static bool outlasts_assumptions(const struct product *product, struct monitor *monitor)
{
    g_autofree uint32_t *part_states = g_new(uint32_t, product->part_count);
    for (uint32_t state = 0; state < product->graph.lts->state_count; state++) {
        struct edges edges;
        uint32_t observer = product_read_state(product, state, part_states);
        if (!automaton_edges(product->parts[0]->automaton, part_states[0], &edges))
            return false;
        for (uint32_t i = 0; i < edges.count; i++) {
            if (monitor_step(monitor, observer, edges.items[i].event) >= MONITOR_BROKEN)
                return false;
        }
    }
    return true;
}

struct check_result local_product_check(struct local_product *local, enum refinement refinement,
                                        const GPtrArray *assumptions, size_t limit)
{
    struct monitor *monitor = local->guarantee->monitor;
    struct observer observer = safety_observer(monitor);
    struct check_result result = {0};
    if (local->component == NULL || observer.start >= MONITOR_BROKEN)
        return result;
    g_autoptr(GPtrArray) scope = g_ptr_array_new();
    g_ptr_array_add(scope, local->component);
    for (guint i = 0; i < assumptions->len; i++)
        g_ptr_array_add(scope, monitor_of(local, assumptions->pdata[i]));
    struct composition composition = {
        .scope = scope,
        .search = {ORDERS_ALL, local->guarantee->events, &observer, .state_limit = limit},
        .flat = true};
    if (local->product == NULL || local->limit != limit || local->scope->len != scope->len ||
        memcmp(local->scope->pdata, scope->pdata, scope->len * sizeof *scope->pdata) != 0) {
        product_free(local->product);
        g_clear_pointer(&local->scope, g_ptr_array_unref);
        local->product = compose(&composition, local->budget);
        local->scope = g_ptr_array_ref(scope);
        local->limit = limit;
    }
    const struct product *product = local->product;
    if (product->graph.outcome == GRAPH_COMPLETE || product->graph.outcome == GRAPH_STOPPED) {
        bool holds = product->graph.outcome == GRAPH_COMPLETE &&
                     (refinement != REFINEMENT_FAILURES || never_stuck_owing(product, monitor)) &&
                     (refinement != REFINEMENT_STRICT || outlasts_assumptions(product, monitor));
        result.verdict = holds ? VERDICT_PASS : VERDICT_FAIL;
    }
    if (product->graph.lts != NULL)
        result.reached =
            (struct progress){product->graph.lts->state_count, lts_edge_count(product->graph.lts), 0};
    return result;
}
