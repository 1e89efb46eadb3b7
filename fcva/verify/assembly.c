#include "fcva/verify/assembly.h"

#include "cspt/compile/compile.h"
#include "fcva/verify/entries.h"
#include "fcva/verify/fingerprint.h"
#include "refine/parallel/jobs.h"

/* How many states of a component are explored unasked. A capsule takes every message at any time, so alone it
 * often has far more states than in the system, and it keeps to its alphabet by construction. */
enum { WRITTEN_LIMIT = 50000, IMPORTED_LIMIT = 500, IMPORTED_CONTRACT_LIMIT = 20000 };
enum { MOST_NAMED_CLASHES = 8 };

struct building {
    struct verification *verification;
    GHashTable *capsules; /* full names; NULL unless the model is imported */
    GPtrArray *guarantees;
    struct element **elements;
    char **fingerprints;
};

static size_t explicit_limit(const struct verification *verification, size_t usual)
{
    return verification->options->explicit_limit != 0 ? verification->options->explicit_limit : usual;
}

static struct element *compile_element(const struct building *building, size_t index, enum element_kind kind)
{
    const struct verification *verification = building->verification;
    const struct component *component = &verification->architecture->components[index];
    struct compile_options options = {
        .on_demand = true, .deferred = kind == ELEMENT_BUFFER, .budget = verification->budget};
    struct machine *machine =
        compile_process(verification->script, verification->can_end ? component->ending : component->process,
                        &options, verification->tentative);
    size_t limit = explicit_limit(verification, building->capsules ? IMPORTED_LIMIT : WRITTEN_LIMIT);
    return machine == NULL ? NULL
                           : element_new(kind, machine, component->alphabet, limit, verification->budget);
}

static void build_component(size_t index, void *context)
{
    struct building *building = context;
    const struct component *component = &building->verification->architecture->components[index];
    bool buffer =
        building->capsules != NULL && !g_hash_table_contains(building->capsules, component->name.full);
    struct element *element = compile_element(building, index, buffer ? ELEMENT_BUFFER : ELEMENT_COMPONENT);
    const GPtrArray *guarantees = building->guarantees->pdata[index];
    building->elements[index] = element;
    if (element != NULL)
        building->fingerprints[index] = fingerprint_of_component(
            building->verification, element, component,
            explicit_limit(building->verification, guarantees->len > 0 ? IMPORTED_CONTRACT_LIMIT : 0));
}

static GHashTable *capsule_names(const struct model *model)
{
    if (model->import == NULL)
        return NULL;
    GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_ITEMS (instance, import_description(model->import), "instances")
        g_hash_table_add(names, (void *)field_text(instance, "component"));
    return names;
}

/* Whether it only says that something happens in the end, which no finite run contradicts. */
static bool is_pure_liveness(const struct formula *formula)
{
    switch (formula->kind) {
    case FORMULA_EVENTUALLY:
        return formula->high == FORMULA_UNBOUNDED;
    case FORMULA_ALWAYS:
    case FORMULA_IMPLIES:
        return is_pure_liveness(formula->right);
    case FORMULA_AFTER:
        return formula->all && is_pure_liveness(formula->right);
    case FORMULA_AND:
        return is_pure_liveness(formula->left) && is_pure_liveness(formula->right);
    case FORMULA_OR:
        return is_pure_liveness(formula->left) || is_pure_liveness(formula->right);
    default:
        return false;
    }
}

static void note_unusable(struct verification *verification, const struct entry *assumption)
{
    if (verification->unusable_assumption == NULL)
        verification->unusable_assumption = assumption;
    if (verification->unusable_restriction == NULL && !is_pure_liveness(assumption->claim->formula))
        verification->unusable_restriction = assumption;
}

static void add_monitors(struct verification *verification, GPtrArray *elements)
{
    for (size_t i = 0; i < verification->entry_count; i++) {
        struct entry *entry = &verification->entries[i];
        if (!entry_can_restrict(entry)) {
            if (entry_is_environment(entry))
                note_unusable(verification, entry);
            continue;
        }
        const struct event_set *read = entry->sees_others ? entry->alphabet : entry->events;
        entry->element = element_new(ELEMENT_MONITOR, monitor_as_machine(entry->monitor, read), read, 0,
                                     verification->budget);
        g_hash_table_insert(verification->monitored, entry->element, entry);
        g_hash_table_insert(verification->fingerprints, entry->element,
                            fingerprint_of_monitor(verification, entry));
        if (entry_is_environment(entry)) {
            entry->traces_hold = true;
            g_ptr_array_add(elements, entry->element);
        }
    }
}

/* A component that cannot even start is faulty in any system. */
static bool all_compiled(struct verification *verification, const GPtrArray *elements)
{
    for (size_t i = 0; i < elements->len; i++) {
        if (elements->pdata[i] != NULL)
            continue;
        struct compile_options options = {.on_demand = true, .budget = verification->budget};
        machine_free(compile_process(verification->script, verification->architecture->components[i].process,
                                     &options, verification->diagnostics));
        return false;
    }
    return true;
}

bool assembly_build(struct verification *verification)
{
    size_t count = verification->architecture->component_count;
    g_autoptr(GPtrArray) elements = g_ptr_array_new_with_free_func((GDestroyNotify)element_free);
    g_autoptr(GHashTable) capsules = capsule_names(verification->model);
    g_autoptr(GPtrArray) guarantees = entries_by_component(verification, CLAIM_GUARANTEE);
    g_autofree char **fingerprints = g_new0(char *, count);
    g_ptr_array_set_size(elements, (int)count);
    struct building building = {verification, capsules, guarantees, (struct element **)elements->pdata,
                                fingerprints};
    jobs_run(count, verification->search.threads, build_component, &building);
    for (size_t i = 0; i < count; i++)
        g_hash_table_insert(verification->fingerprints, elements->pdata[i], fingerprints[i]);
    if (!all_compiled(verification, elements))
        return false;
    add_monitors(verification, elements);
    verification->ensemble = ensemble_new(g_steal_pointer(&elements));
    return true;
}

char *assembly_element_name(const struct verification *verification, const struct element *element)
{
    const struct entry *entry = g_hash_table_lookup(verification->monitored, element);
    return entry != NULL
               ? g_strdup_printf("the assumption %s", entry->claim->name)
               : model_component_name(verification->model,
                                      verification->architecture->components[element->index].name.full);
}

bool assembly_respects_alphabets(const struct verification *verification)
{
    bool respected = true;
    for (size_t i = 0; i < verification->architecture->component_count; i++) {
        const struct component *component = &verification->architecture->components[i];
        event_id stray = element_stray_event(ensemble_element(verification->ensemble, i));
        if (stray == EVENT_TAU)
            continue;
        respected = false;
        diagnostic_hint(diagnostics_error(verification->diagnostics, component->name.span,
                                          "component '%s' can perform '%s', which is not among its events",
                                          component->name.full,
                                          script_event_name(verification->script, stray)),
                        "list it under the component's inputs, outputs or labels, or hide it");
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

void assembly_warn_of_input_deadlines(const struct verification *verification)
{
    const char *warned = "";
    for (size_t i = 0; verification->model->import == NULL && i < verification->architecture->component_count;
         i++) {
        const struct component *component = &verification->architecture->components[i];
        event_id input =
            awaited_input(automaton_lts(element_automaton(ensemble_element(verification->ensemble, i), 0)),
                          component->inputs);
        if (input == EVENT_TAU || g_str_equal(warned, component->name.family))
            continue;
        warned = component->name.family;
        diagnostic_hint(
            diagnostics_warning(verification->diagnostics, component->name.span,
                                "component '%s' has a deadline on its input '%s', so it stops time "
                                "until that arrives",
                                component->name.full, script_event_name(verification->script, input)),
            "to wait for an input for a limited time, use I(...) and a timeout");
    }
}

json_t *assembly_add_condition(struct verification *verification, const char *name, enum verdict holds,
                               char *detail)
{
    json_t *condition =
        json_pack("{s:s, s:o, s:o}", "name", name, "holds",
                  holds == VERDICT_UNKNOWN ? json_null() : json_boolean(holds == VERDICT_PASS), "detail",
                  text_value_take(detail));
    field_append(verification->report, "side_conditions", condition);
    return condition;
}

enum role { ROLE_INPUT, ROLE_OUTPUT, ROLE_LABEL };

static const struct event_set *events_in_role(const struct component *component, enum role role)
{
    return role == ROLE_INPUT    ? component->inputs
           : role == ROLE_OUTPUT ? component->outputs
                                 : component->labels;
}

/* The names of the components that clash over an event, or NULL if none do. */
static char *clashing(const struct verification *verification, const struct sharing *sharing, event_id event,
                      enum role role)
{
    struct holders holders = sharing_holders(sharing, event);
    g_autoptr(json_t) names = json_array();
    bool has_role = false;
    for (uint32_t i = 0; holders.count > 1 && i < holders.count; i++) {
        const struct component *component = &verification->architecture->components[holders.items[i]];
        bool in_role = event_set_has(events_in_role(component, role), event);
        has_role |= in_role;
        if (in_role || role == ROLE_LABEL)
            json_array_append_new(
                names, text_value_take(model_component_name(verification->model, component->name.full)));
    }
    return has_role && json_array_size(names) > 1 ? texts_joined(names, " and ") : NULL;
}

static bool add_disjointness(struct verification *verification, const struct sharing *sharing, enum role role)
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
    for (size_t i = 0; i < verification->events->count; i++) {
        g_autofree char *components = clashing(verification, sharing, verification->events->items[i], role);
        if (components == NULL || ++clashes > MOST_NAMED_CLASHES)
            continue;
        g_autofree char *event = model_event_name(verification->model, verification->events->items[i]);
        g_string_append_printf(detail, "%s %s %s. ", event, wording[role].clash, components);
    }
    if (clashes > MOST_NAMED_CLASHES)
        g_string_append_printf(detail, "So it is with %zu more events. ", clashes - MOST_NAMED_CLASHES);
    g_string_append(detail,
                    clashes == 0 ? wording[role].holding : "Everything is decided on the whole system.");
    assembly_add_condition(verification, wording[role].name, clashes == 0 ? VERDICT_PASS : VERDICT_FAIL,
                           g_string_free(detail, FALSE));
    return clashes == 0;
}

bool assembly_is_disjoint(struct verification *verification)
{
    const struct architecture *architecture = verification->architecture;
    g_autofree const struct event_set **alphabets =
        g_new(const struct event_set *, architecture->component_count);
    for (size_t i = 0; i < architecture->component_count; i++)
        alphabets[i] = architecture->components[i].alphabet;
    struct sharing sharing = sharing_new(alphabets, architecture->component_count);
    bool disjoint = true;
    for (enum role role = ROLE_INPUT; role <= ROLE_LABEL; role++)
        disjoint &= add_disjointness(verification, &sharing, role);
    sharing_clear(&sharing);
    return disjoint;
}
