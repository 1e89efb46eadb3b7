#include "fcva/export/observe.h"

#include "cspt/compile/compile.h"
#include "fcva/export/label.h"
#include "refine/reduce/reduce.h"

struct lts *observe_all(const struct model *model, const struct process *process, size_t state_limit,
                        struct budget *budget, struct diagnostics *diagnostics)
{
    struct compile_options options = {
        .quotient = reduce_quotient, .compress = reduce_compress, .keep_branching = true, .budget = budget};
    struct machine *machine = compile_process(model->script, process, &options, diagnostics);
    struct lts *lts = machine == NULL ? NULL : lts_from_machine(machine, state_limit, budget, NULL);
    machine_free(machine);
    return lts;
}

static bool mark_evaluated(const struct model *model, const char *item, GArray *observed,
                           struct diagnostics *diagnostics)
{
    const struct value *value = script_evaluate_text(model->script, item, diagnostics);
    g_autofree struct event_set *events =
        value == NULL ? NULL : script_events(model->script, value, NO_SPAN, diagnostics);
    if (events != NULL)
        g_array_append_vals(observed, events->items, events->count);
    return events != NULL;
}

static bool mark_named(const struct model *model, const char *item, const struct event_set *occurring,
                       GArray *observed, struct diagnostics *diagnostics)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    size_t before = observed->len;
    for (size_t i = 0; i < occurring->count; i++) {
        char *name = model_event_name(model, occurring->items[i]);
        g_ptr_array_add(names, name);
        if (label_begins_with(name, item))
            g_array_append_val(observed, occurring->items[i]);
    }
    if (observed->len > before)
        return true;
    struct diagnostic *error =
        diagnostics_error(diagnostics, NO_SPAN, "--observe: the process has no event '%s'", item);
    const char *near = diagnostics_near_name(item, (const char *const *)names->pdata, names->len);
    if (near != NULL)
        diagnostic_hint(error, "did you mean '%s'?", near);
    else
        diagnostic_hint(error, "'fcva import --requirements' lists the names");
    return false;
}

static struct event_set *occurring_events(const struct model *model, const struct lts *lts)
{
    size_t count = script_event_count(model->script), found = 0;
    g_autofree event_id *events = g_new0(event_id, count);
    for (uint32_t i = 0; i < lts_edge_count(lts); i++)
        events[lts->edges[i].event] = lts->edges[i].event;
    for (size_t i = EVENT_TOCK; i < count; i++)
        if (events[i] != EVENT_TAU)
            events[found++] = events[i];
    return event_set_new(events, found);
}

static struct event_set *observed_events(const struct model *model, const struct lts *lts, const char *text,
                                         struct diagnostics *diagnostics)
{
    g_autofree char *list = g_strstrip(g_strdup(text));
    /* The modeller's names are no expressions, but a set of them is written the same way. */
    if (model->import != NULL && g_str_has_prefix(list, "{") && g_str_has_suffix(list, "}"))
        list[0] = list[strlen(list) - 1] = ' ';
    g_autoptr(GPtrArray) items = label_split(list, ',');
    g_autofree struct event_set *occurring = occurring_events(model, lts);
    g_autoptr(GArray) observed = g_array_new(FALSE, FALSE, sizeof(event_id));
    for (size_t i = 0; i < items->len; i++)
        if (model->import != NULL ? !mark_named(model, items->pdata[i], occurring, observed, diagnostics)
                                  : !mark_evaluated(model, items->pdata[i], observed, diagnostics))
            return NULL;
    g_array_append_vals(observed, ((event_id[]){EVENT_TICK, EVENT_TOCK}), 2);
    return event_set_new((const event_id *)observed->data, observed->len);
}

static event_id conceal(event_id event, void *observed)
{
    return event_set_has(observed, event) ? event : EVENT_TAU;
}

struct lts *observe_some(const struct model *model, const struct lts *lts, const char *events,
                         struct budget *budget, struct diagnostics *diagnostics)
{
    g_autofree struct event_set *observed = observed_events(model, lts, events, diagnostics);
    struct lts *concealed = observed == NULL ? NULL : lts_relabel(lts, conceal, observed, budget);
    struct lts *minimal =
        concealed == NULL ? NULL : reduce_quotient(concealed, COMPRESSION_BRANCHING, budget, NULL);
    lts_free(concealed);
    return minimal;
}
