#include "fcva/output/describe.h"

#include "cspt/reference/reference.h"
#include "fcva/output/fields.h"

json_t *describe_events(const struct model *model, const struct event_set *events)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < events->count; i++)
        g_ptr_array_add(names, model_event_name(model, events->items[i]));
    /* Event numbers can depend on the order of work; names cannot. */
    g_ptr_array_sort(names, text_compare_naturally);
    json_t *array = json_array();
    for (size_t i = 0; i < names->len; i++)
        json_array_append_new(array, text_value_take(names->pdata[i]));
    return array;
}

static json_t *place_value(const char *path, struct position position)
{
    return json_pack("{s:o, s:i, s:i}", "file", text_value(path), "line", position.line, "column",
                     position.column);
}

json_t *describe_place(struct span span)
{
    return span.source == NULL ? json_null() : place_value(span.source->path, span_position(span));
}

json_t *describe_diagnostic(const struct diagnostic *diagnostic)
{
    json_t *described = json_pack("{s:s, s:s*}", "message", diagnostic->message, "hint", diagnostic->hint);
    if (diagnostic->position.line != 0)
        json_object_update_new(described, place_value(diagnostic->path, diagnostic->position));
    else if (diagnostic->path != NULL)
        json_object_set_new(described, "file", json_string(diagnostic->path));
    for (size_t i = 0; i < diagnostic->notes->len; i++)
        field_append(described, "notes", describe_diagnostic(diagnostic->notes->pdata[i]));
    return described;
}

json_t *describe_parts(const struct model *model, const struct process *process)
{
    json_t *described = json_array();
    g_autoptr(GArray) parts = reference_parts(model->script, process);
    for (size_t i = 0; parts != NULL && i < parts->len; i++) {
        const struct reference_part *part = &g_array_index(parts, struct reference_part, i);
        json_array_append_new(described,
                              json_pack("{s:o, s:o, s:o, s:o}", "name",
                                        text_value_take(model_component_name(model, part->name)), "state",
                                        text_value(part->state), "markers", text_value(part->markers),
                                        "place", describe_place(part->place)));
    }
    return described;
}
