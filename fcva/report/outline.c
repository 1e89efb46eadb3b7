#include "fcva/report/outline.h"

#include "cspt/reference/reference.h"
#include "fcva/output/describe.h"
#include "fcva/output/fields.h"

/* It is only a picture: a larger component is drawn as far as it was followed, and says so. */
enum { MOST_TERMS_IN_ALL = 40000, MOST_TERMS_OF_ONE = 3000 };

char *outline_state_id(const char *state, const json_t *place)
{
    return g_strdup_printf("%.*s %d:%d", (int)strcspn(state, "("), state, (int)field_number(place, "line"),
                           (int)field_number(place, "column"));
}

/* Returns the part's state, which bears the name of its process if it is the first of that. */
static const char *add_state(json_t *machine, const struct reference_part *part)
{
    g_autoptr(json_t) place = describe_place(part->place);
    g_autofree char *id = outline_state_id(part->state, place);
    g_autofree char *name = g_strndup(part->state, strcspn(part->state, "("));
    json_t *state = field_find(machine, "states", "id", id);
    if (state == NULL) {
        state = json_pack("{s:o, s:o, s:s}", "id", text_value(id), "name", text_value(name), "kind",
                          field_find(machine, "states", "name", name) == NULL ? "state" : "within");
        field_append(machine, "states", state);
    }
    return field_text(state, "id");
}

static char *channel_of(const char *event)
{
    return g_strndup(event, strcspn(event, "."));
}

static void add_new(json_t *object, const char *key, json_t *item)
{
    FOR_ITEMS (known, object, key) {
        if (json_equal(known, item)) {
            json_decref(item);
            return;
        }
    }
    field_append(object, key, item);
}

static void add_step(const struct model *model, json_t *machine, const GArray *before,
                     const struct reference_step *step)
{
    g_autoptr(GArray) after = reference_parts(model->script, step->target);
    for (size_t i = 0; after != NULL && i < MIN(before->len, after->len); i++) {
        const struct reference_part *from = &g_array_index(before, struct reference_part, i),
                                    *to = &g_array_index(after, struct reference_part, i);
        const char *source = add_state(machine, from), *target = add_state(machine, to);
        event_id cause = step->step.cause;
        bool is_silent = cause == EVENT_TOCK || cause == EVENT_TAU;
        if (g_str_equal(source, target) && (is_silent || (from->term == to->term && after->len > 1)))
            continue;
        g_autofree char *label =
            cause == EVENT_TAU ? g_strdup("") : channel_of(model_event_spelling(model, cause));
        add_new(machine, "transitions",
                json_pack("{s:o, s:o, s:o}", "source", text_value(source), "target", text_value(target),
                          "label", text_value(label)));
    }
}

static json_t *outline_component(const struct model *model, const struct component *component, size_t limit,
                                 struct diagnostics *ignored)
{
    json_t *machine = json_object();
    g_autoptr(GPtrArray) terms = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_ptr_array_add(terms, (void *)component->process);
    size_t next = 0;
    for (; next < MIN(terms->len, limit); next++) {
        g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(struct reference_step));
        g_autoptr(GArray) parts = reference_parts(model->script, terms->pdata[next]);
        if (parts == NULL || !reference_steps(model->script, terms->pdata[next], steps, ignored))
            break;
        for (size_t i = 0; i < parts->len; i++)
            add_state(machine, &g_array_index(parts, struct reference_part, i));
        for (size_t i = 0; i < steps->len; i++) {
            const struct reference_step *step = &g_array_index(steps, struct reference_step, i);
            add_step(model, machine, parts, step);
            if (g_hash_table_add(seen, (void *)step->target))
                g_ptr_array_add(terms, (void *)step->target);
        }
    }
    json_object_set_new(machine, "name", text_value(component->name.family));
    json_object_set_new(machine, "partial", json_boolean(next < terms->len));
    return machine;
}

static void add_instances(const struct model *model, json_t *outline)
{
    struct diagnostics *ignored = diagnostics_new();
    const struct architecture *architecture = script_architecture(model->script, ignored);
    for (size_t i = 0; architecture != NULL && i < architecture->component_count; i++) {
        const struct component *component = &architecture->components[i];
        json_t *machine = outline_component(
            model, component, MIN(MOST_TERMS_OF_ONE, MOST_TERMS_IN_ALL / architecture->component_count),
            ignored);
        /* The members of a family are neighbours, and mostly look alike. */
        if (json_equal(machine, field_item(outline, "machines", field_count(outline, "machines") - 1)))
            json_decref(machine);
        else
            field_append(outline, "machines", machine);
        field_append(outline, "instances",
                     json_pack("{s:o, s:I}", "name", text_value(component->name.full), "machine",
                               (json_int_t)field_count(outline, "machines") - 1));
    }
    diagnostics_free(ignored);
}

static void add_connections(const json_t *report, json_t *outline)
{
    g_autoptr(json_t) receivers = json_object();
    FOR_ITEMS (component, report, "components")
        FOR_ITEMS (event, component, "inputs")
            field_append(receivers, text_of(event), text_value(field_text(component, "name")));
    FOR_ITEMS (component, report, "components") {
        g_autoptr(json_t) channels = json_object();
        FOR_ITEMS (event, component, "outputs")
            FOR_ITEMS (receiver, receivers, text_of(event))
                add_new(channels, text_of(receiver), text_value_take(channel_of(text_of(event))));
        const char *receiver = NULL;
        json_t *names = NULL;
        json_object_foreach (channels, receiver, names)
            field_append(outline, "connections",
                         json_pack("{s:O, s:s, s:o, s:b}", "from", json_object_get(component, "name"), "to",
                                   receiver, "protocol", text_value_take(texts_joined(names, ", ")),
                                   "directed", 1));
    }
}

json_t *outline_script(const struct model *model, const json_t *report)
{
    json_t *outline = json_object();
    add_instances(model, outline);
    add_connections(report, outline);
    return outline;
}
