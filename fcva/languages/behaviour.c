#include "fcva/languages/behaviour.h"

#include "fcva/languages/events.h"
#include "refine/reduce/reduce.h"

struct observer {
    struct language_model *model;
    GPtrArray *items;  /* what is observed, or NULL for all */
    bool *found;       /* by item */
    GHashTable *names; /* of the actions that occur, for a hint */
    GArray *known;     /* for each of the model's events, the observer's plus one; or 0 */
    GHashTable *events;
    GPtrArray *labels;
    const char *unseen; /* a label that is always left out, or NULL */
};

static bool is_observed(struct observer *observer, const char *action)
{
    if (g_strcmp0(action, observer->unseen) == 0)
        return false;
    bool observed = observer->items == NULL;
    for (guint i = 0; observer->items != NULL && i < observer->items->len; i++) {
        bool fits = g_str_equal(observer->items->pdata[i], "*") ||
                    label_begins_with(action, observer->items->pdata[i]);
        observer->found[i] |= fits;
        observed |= fits;
    }
    g_hash_table_add(observer->names, g_strndup(action, MAX(1, strcspn(action, "("))));
    return observed;
}

static event_id observe_event(event_id event, void *context)
{
    struct observer *observer = context;
    if (event >= observer->known->len)
        g_array_set_size(observer->known, event + 1);
    event_id *known = &g_array_index(observer->known, event_id, event);
    if (*known != 0)
        return *known - 1;
    g_autoptr(GPtrArray) actions = language_actions(observer->model, event);
    for (guint i = actions->len; i-- > 0;)
        if (!is_observed(observer, actions->pdata[i]))
            g_ptr_array_remove_index(actions, i);
    g_autofree char *label = label_join(actions);
    event_id seen =
        actions->len == 0 ? EVENT_TAU : GPOINTER_TO_UINT(g_hash_table_lookup(observer->events, label));
    if (actions->len > 0 && seen == EVENT_TAU) {
        seen = observer->labels->len;
        g_hash_table_insert(observer->events, label, GUINT_TO_POINTER(seen));
        g_ptr_array_add(observer->labels, g_steal_pointer(&label));
    }
    *known = seen + 1;
    return seen;
}

static bool has_found_all(const struct observer *observer, struct diagnostics *diagnostics)
{
    for (guint i = 0; i < observer->items->len; i++) {
        const char *item = observer->items->pdata[i];
        if (observer->found[i] || g_str_equal(item, "*"))
            continue;
        guint count = 0;
        g_autofree const char **names =
            (const char **)g_hash_table_get_keys_as_array(observer->names, &count);
        const char *near = diagnostics_near_name(item, names, count);
        struct diagnostic *error =
            diagnostics_error(diagnostics, NO_SPAN, "--observe: the model has no label '%s'", item);
        if (near != NULL)
            diagnostic_hint(error, "did you mean '%s'?", near);
        else
            diagnostic_hint(error, "--observe '*' shows all labels; only DOT and SVG have those of states");
        return false;
    }
    return true;
}

/* Bisimulation sees only steps. So each state gets a loop with a mark for its labels, numbered from
 * `first_mark`; and a silent step that changes the labels becomes visible. */
static struct lts *with_marks(const struct behaviour *behaviour, event_id first_mark, struct budget *budget)
{
    struct lts_builder builder = {.budget = budget};
    for (uint32_t state = 0; state < behaviour->lts->state_count; state++) {
        lts_builder_add(&builder, state, first_mark + behaviour->shown[state], state);
        LTS_FOR_EDGES (edge, behaviour->lts, state) {
            bool shows =
                edge->event == EVENT_TAU && behaviour->shown[edge->target] != behaviour->shown[state];
            lts_builder_add(&builder, state, shows ? EVENT_OTHER : edge->event, edge->target);
        }
    }
    return lts_builder_finish(&builder, behaviour->lts->state_count);
}

static bool minimise(struct behaviour *behaviour, struct budget *budget)
{
    event_id first_mark = behaviour->labels->len;
    struct lts *marked = with_marks(behaviour, first_mark, budget);
    g_clear_pointer(&behaviour->lts, lts_free);
    g_clear_pointer(&behaviour->states, budget_release);
    struct lts *minimal =
        marked == NULL ? NULL : reduce_quotient(marked, COMPRESSION_BRANCHING, budget, NULL);
    lts_free(marked);
    if (minimal == NULL)
        return false;
    struct lts_builder builder = {.budget = budget};
    for (uint32_t state = 0; state < minimal->state_count; state++) {
        LTS_FOR_EDGES (edge, minimal, state) {
            if (edge->event >= first_mark)
                behaviour->shown[state] = edge->event - first_mark;
            else
                lts_builder_add(&builder, state, edge->event == EVENT_OTHER ? EVENT_TAU : edge->event,
                                edge->target);
        }
    }
    behaviour->lts = lts_builder_finish(&builder, minimal->state_count);
    lts_free(minimal);
    return behaviour->lts != NULL;
}

bool behaviour_explore(struct behaviour *behaviour, struct language_model *model, struct machine *machine,
                       struct behaviour_request request, struct budget *budget,
                       struct diagnostics *diagnostics)
{
    *behaviour = (struct behaviour){.labels = g_ptr_array_new_with_free_func(g_free)};
    for (event_id event = 0; event < EVENT_FIRST_DECLARED; event++)
        g_ptr_array_add(behaviour->labels, g_strdup("tau"));
    struct lts *whole = lts_from_machine(machine, 0, budget, &behaviour->states);
    if (whole == NULL)
        return false;
    g_autoptr(GPtrArray) items = request.observed == NULL ? NULL : label_split(request.observed, ',');
    g_autofree bool *found = g_new0(bool, items == NULL ? 1 : items->len);
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                          events = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GArray) known = g_array_new(FALSE, TRUE, sizeof(event_id));
    struct observer observer = {model,
                                items,
                                found,
                                names,
                                known,
                                events,
                                behaviour->labels,
                                request.is_picture ? NULL : model->optional_mark};
    behaviour->lts = lts_relabel(whole, observe_event, &observer, budget);
    behaviour->shown = budget_allocate(budget, whole->state_count, sizeof *behaviour->shown);
    lts_free(whole);
    if (behaviour->lts == NULL || behaviour->shown == NULL)
        return false;
    for (size_t i = 0;
         request.is_picture && model->operations->state_event != NULL && i < behaviour->lts->state_count; i++)
        behaviour->shown[i] = observe_event(
            model->operations->state_event(model, behaviour->states + i * machine->words), &observer);
    return budget_is_open(budget) &&
           (items == NULL || (has_found_all(&observer, diagnostics) && minimise(behaviour, budget)));
}

void behaviour_clear(struct behaviour *behaviour)
{
    lts_free(behaviour->lts);
    g_ptr_array_unref(behaviour->labels);
    budget_release(behaviour->shown);
    budget_release(behaviour->states);
}

/* One action to a line. */
static char *stacked(const struct behaviour *behaviour, event_id event)
{
    return g_strdelimit(g_strdup(behaviour->labels->pdata[event]), "|", '\n');
}

Agraph_t *behaviour_draw(const struct behaviour *behaviour, struct language_model *model,
                         const struct machine *machine, bool in_full)
{
    const struct lts *lts = behaviour->lts;
    Agraph_t *graph = graph_new("model", "LR");
    g_autofree Agnode_t **nodes = g_new(Agnode_t *, lts->state_count);
    in_full = in_full && behaviour->states != NULL;
    for (uint32_t state = 0; state < lts->state_count; state++) {
        g_autoptr(GString) label = g_string_new(NULL);
        g_string_printf(label, "%u", state);
        g_autofree char *shown = stacked(behaviour, behaviour->shown[state]);
        if (behaviour->shown[state] != EVENT_TAU)
            g_string_append_printf(label, "\n%s", shown);
        g_autofree char *text =
            in_full ? model->operations->state_text(model, behaviour->states + (size_t)state * machine->words)
                    : NULL;
        if (in_full)
            g_string_append_printf(label, "\n%s", text);
        nodes[state] = graph_node(graph, label->str, in_full ? "box" : "ellipse");
        if (state == 0)
            graph_set(nodes[state], "peripheries", "2");
    }
    for (uint32_t state = 0; state < lts->state_count; state++) {
        LTS_FOR_EDGES (edge, lts, state) {
            g_autofree char *label =
                edge->event == EVENT_TAU ? g_strdup("\u03c4") : stacked(behaviour, edge->event);
            graph_edge(nodes[state], nodes[edge->target], label);
        }
    }
    return graph;
}

struct drawing {
    Agraph_t *graph;
    GPtrArray *nodes;
};

static void add_node(void *context, const char *label, bool is_name)
{
    struct drawing *drawing = context;
    g_ptr_array_add(drawing->nodes, graph_node(drawing->graph, label, is_name ? "ellipse" : "box"));
}

static void add_edge(void *context, unsigned from, unsigned to, const char *label)
{
    struct drawing *drawing = context;
    graph_set(graph_edge(drawing->nodes->pdata[from], drawing->nodes->pdata[to], label == NULL ? "" : label),
              "dir", "none");
}

Agraph_t *language_draw_state(struct language_model *model, const uint64_t *state)
{
    g_autoptr(GPtrArray) nodes = g_ptr_array_new();
    struct drawing drawing = {graph_new("state", "TB"), nodes};
    model->operations->draw_state(model, state, &(struct state_picture){add_node, add_edge, &drawing});
    return drawing.graph;
}
