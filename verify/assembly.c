#include "verify/assembly.h"

#include "cspt/compile/compile.h"
#include "refine/parallel/jobs.h"
#include "verify/entries.h"
#include "verify/fingerprint.h"

/* How many states of a component are explored unasked, and of a reactive one to check its guarantees. */
enum { PROCESS_LIMIT = 50000, REACTIVE_LIMIT = 500, REACTIVE_CONTRACT_LIMIT = 40000 };
enum { MOST_NAMED_CLASHES = 8 };

struct building {
    struct verifier *verifier;
    GPtrArray *guarantees;
    struct element **elements;
};

static size_t explicit_limit(const struct verifier *verifier, size_t usual)
{
    return verifier->options->explicit_limit != 0 ? verifier->options->explicit_limit : usual;
}

static void build_component(size_t index, void *context)
{
    struct building *building = context;
    const struct verifier *verifier = building->verifier;
    const struct component *component = &verifier->architecture->components[index];
    enum component_kind kind = verifier->system->components[index].kind;
    struct compile_options options = {
        .on_demand = true, .deferred = kind == COMPONENT_BUFFER, .budget = verifier->budget};
    struct machine *machine =
        compile_process(verifier->script, verifier->can_end ? component->ending : component->process,
                        &options, verifier->tentative);
    if (machine == NULL)
        return;
    building->elements[index] = element_new(
        kind == COMPONENT_BUFFER ? ELEMENT_BUFFER : ELEMENT_COMPONENT, machine, component->alphabet,
        explicit_limit(verifier, kind == COMPONENT_PROCESS ? PROCESS_LIMIT : REACTIVE_LIMIT),
        verifier->budget);
    const GPtrArray *guarantees = building->guarantees->pdata[index];
    fingerprints_add_component(verifier, building->elements[index], index,
                               explicit_limit(verifier, guarantees->len > 0 ? REACTIVE_CONTRACT_LIMIT : 0));
}

static void add_monitors(struct verifier *verifier, GPtrArray *elements)
{
    for (size_t i = 0; i < verifier->entry_count; i++) {
        struct entry *entry = &verifier->entries[i];
        if (!entry_can_restrict(entry))
            continue;
        const struct event_set *read = entry->sees_others ? entry->alphabet : entry->events;
        entry->element =
            element_new(ELEMENT_MONITOR, monitor_as_machine(entry->monitor, read), read, 0, verifier->budget);
        g_hash_table_insert(verifier->monitored, entry->element, entry);
        fingerprints_add_monitor(verifier, entry);
        if (entry_is_environment(entry)) {
            entry->traces_hold = true;
            g_ptr_array_add(elements, entry->element);
            g_ptr_array_add(verifier->verification->element_names,
                            g_strdup_printf("the assumption %s", entry->claim->name));
        }
    }
}

/* A component that cannot even start is faulty in any system. */
static bool all_compiled(struct verifier *verifier, const GPtrArray *elements)
{
    for (size_t i = 0; i < elements->len; i++) {
        if (elements->pdata[i] != NULL)
            continue;
        struct compile_options options = {.on_demand = true, .budget = verifier->budget};
        machine_free(compile_process(verifier->script, verifier->architecture->components[i].process,
                                     &options, verifier->diagnostics));
        return false;
    }
    return true;
}

bool assembly_build(struct verifier *verifier)
{
    size_t count = verifier->architecture->component_count;
    g_autoptr(GPtrArray) elements = g_ptr_array_new_with_free_func((GDestroyNotify)element_free);
    g_autoptr(GPtrArray) guarantees = entries_by_component(verifier, CLAIM_GUARANTEE);
    g_ptr_array_set_size(elements, (int)count);
    struct building building = {verifier, guarantees, (struct element **)elements->pdata};
    jobs_run(count, verifier->search.threads, build_component, &building);
    for (size_t i = 0; i < count; i++)
        g_ptr_array_add(verifier->verification->element_names,
                        g_strdup(verifier->system->components[i].name));
    if (!all_compiled(verifier, elements))
        return false;
    add_monitors(verifier, elements);
    verifier->topology = topology_new(g_steal_pointer(&elements));
    return true;
}

void assembly_report_stray(const struct verifier *verifier, const struct component *component, event_id stray,
                           struct diagnostics *diagnostics)
{
    diagnostic_hint(diagnostics_error(diagnostics, component->name.span,
                                      "component '%s' can perform '%s', which is not among its events",
                                      component->name.full, script_event_name(verifier->script, stray)),
                    "list it under the component's inputs, outputs or labels, or hide it");
}

bool assembly_respects_alphabets(const struct verifier *verifier)
{
    bool respected = true;
    for (size_t i = 0; i < verifier->architecture->component_count; i++) {
        const struct component *component = &verifier->architecture->components[i];
        event_id stray = element_stray_event(topology_element(verifier->topology, i));
        if (stray == EVENT_TAU)
            continue;
        respected = false;
        assembly_report_stray(verifier, component, stray, verifier->diagnostics);
    }
    return respected;
}

/* An input that is all the component offers in some state, or EVENT_TAU. */
static event_id awaited_input(const struct lts *lts, const struct event_set *inputs)
{
    for (uint32_t state = 0; lts != NULL && state < lts->state_count; state++) {
        struct edges edges = edges_of(lts, state);
        uint32_t count = 0;
        while (count < edges.count && event_set_has(inputs, edges.items[count].event))
            count++;
        if (count > 0 && count == edges.count)
            return edges.items[0].event;
    }
    return EVENT_TAU;
}

void assembly_warn_of_input_deadlines(const struct verifier *verifier)
{
    const char *warned = "";
    for (size_t i = 0; i < verifier->architecture->component_count; i++) {
        const struct component *component = &verifier->architecture->components[i];
        if (verifier->system->components[i].kind != COMPONENT_PROCESS)
            continue;
        event_id input = awaited_input(
            automaton_lts(element_automaton(topology_element(verifier->topology, i), 0)), component->inputs);
        if (input == EVENT_TAU || g_str_equal(warned, component->name.family))
            continue;
        warned = component->name.family;
        diagnostic_hint(
            diagnostics_warning(verifier->diagnostics, component->name.span,
                                "component '%s' has a deadline on its input '%s', so it stops time "
                                "until that arrives",
                                component->name.full, script_event_name(verifier->script, input)),
            "to wait for an input for a limited time, use I(...) and a timeout");
    }
}

enum role { ROLE_INPUT, ROLE_OUTPUT, ROLE_LABEL };

static const struct event_set *events_in_role(const struct component *component, enum role role)
{
    return role == ROLE_INPUT    ? component->inputs
           : role == ROLE_OUTPUT ? component->outputs
                                 : component->labels;
}

/* The names of the components that clash over an event, or NULL if none do. */
static char *clashing(const struct verifier *verifier, const struct sharing *sharing, event_id event,
                      enum role role)
{
    struct holders holders = sharing_holders(sharing, event);
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(0, NULL, TRUE);
    bool has_role = false;
    for (uint32_t i = 0; holders.count > 1 && i < holders.count; i++) {
        const struct component *component = &verifier->architecture->components[holders.items[i]];
        bool in_role = event_set_has(events_in_role(component, role), event);
        has_role |= in_role;
        if (in_role || role == ROLE_LABEL)
            g_ptr_array_add(names, verifier->system->components[holders.items[i]].name);
    }
    return has_role && names->len > 1 ? g_strjoinv(" and ", (char **)names->pdata) : NULL;
}

static bool add_disjointness(struct verifier *verifier, const struct sharing *sharing, enum role role)
{
    static const struct {
        const char *name, *holding, *clash;
    } wording[] = {
        {"inputs-disjoint", "No event is an input of two components.", "is an input of"},
        {"outputs-disjoint", "No event is an output of two components.", "is an output of"},
        {"labels-disjoint", "No label belongs to another component.", "is a label, but belongs to"},
    };
    GString *detail = g_string_new(NULL);
    size_t clashes = 0;
    for (size_t i = 0; i < verifier->events->count; i++) {
        g_autofree char *components = clashing(verifier, sharing, verifier->events->items[i], role);
        if (components == NULL || ++clashes > MOST_NAMED_CLASHES)
            continue;
        g_autofree char *event = verifier_event_name(verifier, verifier->events->items[i]);
        g_string_append_printf(detail, "%s %s %s. ", event, wording[role].clash, components);
    }
    if (clashes > MOST_NAMED_CLASHES)
        g_string_append_printf(detail, "So it is with %zu more events. ", clashes - MOST_NAMED_CLASHES);
    g_string_append(detail,
                    clashes == 0 ? wording[role].holding : "Everything is decided on the whole system.");
    verification_add_condition(verifier->verification, wording[role].name,
                               clashes == 0 ? VERDICT_PASS : VERDICT_FAIL, g_string_free(detail, FALSE));
    return clashes == 0;
}

bool assembly_is_disjoint(struct verifier *verifier)
{
    const struct architecture *architecture = verifier->architecture;
    g_autofree const struct event_set **alphabets =
        g_new(const struct event_set *, architecture->component_count);
    for (size_t i = 0; i < architecture->component_count; i++)
        alphabets[i] = architecture->components[i].alphabet;
    struct sharing sharing = sharing_new(alphabets, architecture->component_count);
    bool disjoint = true;
    for (enum role role = ROLE_INPUT; role <= ROLE_LABEL; role++)
        disjoint &= add_disjointness(verifier, &sharing, role);
    sharing_clear(&sharing);
    return disjoint;
}
