#include "fcva/verify/remedies.h"

#include "fcva/output/wording.h"

/* A component with fewer states is not to blame by itself. */
enum { LARGE_COMPONENT = 1000, MOST_RESTING_NAMED = 6, MANY_REPLICAS = 3 };

/* The first of the largest family of components, or NULL if none has many. */
static const struct component *largest_family(const struct architecture *architecture, size_t *size)
{
    const struct component *components = architecture->components, *largest = NULL;
    *size = MANY_REPLICAS - 1;
    for (size_t first = 0, end = 0; first < architecture->component_count; first = end) {
        while (end < architecture->component_count &&
               g_str_equal(components[end].name.family, components[first].name.family))
            end++;
        if (end - first > *size) {
            *size = end - first;
            largest = &components[first];
        }
    }
    return largest;
}

/* `largest` may be NULL. */
static char *growth_of_script(const struct architecture *architecture, const char *largest,
                              const char *states)
{
    size_t size = 0;
    const struct component *family = largest_family(architecture, &size);
    GString *text = g_string_new(NULL);
    if (largest != NULL)
        g_string_printf(
            text, "What grew most is component %s, to %s: narrow its parameters and delays, as with --set.",
            largest, states);
    else
        g_string_printf(text,
                        "No component is large, but the states of all %zu multiply: contracts avoid that.",
                        architecture->component_count);
    if (family != NULL)
        g_string_append_printf(text, " There are %zu replicas of %s: try fewer with --set, or --any.", size,
                               family->name.family);
    return g_string_free(text, FALSE);
}

char *remedy_for_growth(const struct model *model, const struct system *system,
                        const struct verification *verification)
{
    const char *largest = NULL;
    uint64_t most = LARGE_COMPONENT - 1;
    for (guint i = 0; i < verification->component_states->len; i++)
        if (g_array_index(verification->component_states, uint64_t, i) > most) {
            most = g_array_index(verification->component_states, uint64_t, i);
            largest = system->architecture->components[i].name.full;
        }
    g_autofree char *states = wording_count(most, "state");
    return model->import != NULL ? import_describe_growth(model->import, largest, states)
                                 : growth_of_script(system->architecture, largest, states);
}

static bool has_several_states(const json_t *description, const char *instance)
{
    unsigned states = 0;
    FOR_ITEMS (probe, description, "probes")
        states += field_is(probe, "kind", "state") && field_is(probe, "instance", instance);
    return states > 1;
}

/* The states that the last instances to move have entered last. Free with g_free. */
static char *resting_condition(const json_t *description, const json_t *run)
{
    g_autoptr(json_t) atoms = json_array(), settled = json_object();
    for (size_t i = field_count(run, "steps"); i-- > 0 && json_array_size(atoms) < MOST_RESTING_NAMED;) {
        const json_t *about = json_object_get(field_item(run, "steps", i), "about");
        const char *instance = field_text(about, "instance");
        if (field_has(settled, instance) ||
            !(field_has(about, "atom") || field_is(about, "kind", "crash") || field_is(about, "kind", "end")))
            continue;
        json_object_set_new(settled, instance, json_true());
        if (field_has(about, "atom") && has_several_states(description, instance))
            json_array_insert(atoms, 0, json_object_get(about, "atom"));
    }
    return json_array_size(atoms) > 0 ? texts_joined(atoms, " & ") : g_strdup("true");
}

void remedy_rest(const struct model *model, json_t *answer)
{
    /* Where time can stop, a standstill may be that and no rest. */
    if (model->import == NULL ||
        !field_has(field_find(answer, "side_conditions", "name", "timelock-free"), "holds"))
        return;
    FOR_ITEMS (result, answer, "results") {
        json_t *run = json_object_get(result, "counterexample");
        if (!field_is(run, "kind", "deadlock"))
            continue;
        g_autofree char *condition = resting_condition(import_description(model->import), run);
        field_append(
            run, "explanation",
            text_value_take(g_strdup_printf("The system comes to rest. If it is meant to stop here, say "
                                            "so in the requirements file: model { may rest %s }",
                                            condition)));
    }
}
