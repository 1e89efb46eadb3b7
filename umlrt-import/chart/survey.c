/* The notes on a machine: the names, events and variables of its elements, and the messages that reach each.
 */
#include <string.h>

#include "umlrt-import/chart/internal.h"
#include "umlrt-import/settings/atom.h"

static void add_reception(struct chart *chart, const struct uml_port *port, const struct uml_message *message)
{
    struct reception *reception = UML_NEW(chart->pool, struct reception);
    *reception = (struct reception){port, message, chart->builder->receptions->len + 1};
    g_ptr_array_add(chart->builder->receptions, reception);
}

static void list_receptions(struct chart *chart)
{
    struct translation *translation = chart->behaviour->translation;
    UML_EACH (const struct uml_port, port, chart->behaviour->class->ports) {
        UML_EACH (const struct uml_message, message, port->protocol->messages)
            if ((port->is_behaviour || port->protocol->kind != UML_PROTOCOL_USER) &&
                uml_port_incoming(port, message->name) == message)
                add_reception(chart, port, message);
        if (port->is_behaviour && port->is_notified)
            add_reception(chart, port, translation->model->bound);
        if (port->is_behaviour && port->is_notified && port_may_lose_peer(chart->behaviour, port))
            add_reception(chart, port, translation->model->unbound);
    }
    UML_EACH (const struct uml_message, signal, translation->model->signals)
        if (chart->runtime == UML_RUNTIME_PLAIN &&
            g_ptr_array_find(signal_receivers(translation, signal), behaviour_actor(chart->behaviour, 0),
                             NULL))
            add_reception(chart, NULL, signal);
}

static bool add_new(GPtrArray *list, void *item)
{
    bool is_new = !g_ptr_array_find(list, item, NULL);
    if (is_new)
        g_ptr_array_add(list, item);
    return is_new;
}

/* Entering a state of a capsule by its history can lead to anything within it. */
static void spread_within(struct chart *chart, const struct uml_vertex *state, struct reception *reception,
                          GPtrArray *reached)
{
    UML_EACH (const struct uml_vertex, inner, chart->machine->vertices) {
        if (inner == state || !lies_in(state, inner))
            continue;
        add_new(notes_of(chart, inner)->receptions, reception);
        if (inner->kind == UML_INITIAL)
            g_ptr_array_extend(reached, inner->outgoing, NULL, NULL);
    }
}

/* Notes that the reception can lead through the transition, and on through pseudostates. */
static void spread_reception(struct chart *chart, const struct uml_transition *first,
                             struct reception *reception)
{
    g_autoptr(GPtrArray) reached = g_ptr_array_new();
    g_ptr_array_add(reached, (void *)first);
    if (chart->runtime == UML_RUNTIME_PAPYRUS_RT)
        g_ptr_array_add(reached, (void *)generator_taken_for(chart, first));
    UML_EACH (const struct uml_transition, transition, reached) {
        if (!add_new(chart->transitions[transition->index].receptions, reception))
            continue;
        const struct uml_vertex *target = transition->target, *scope = scope_of(chart, transition);
        GPtrArray *onward = continuations_of(chart, target);
        g_ptr_array_extend(reached, onward, NULL, NULL);
        if (is_joining(chart, transition))
            g_ptr_array_extend(reached, target->incoming, NULL, NULL);
        if (target->kind == UML_DEEP_HISTORY || (is_point(target) && onward->len == 0))
            spread_within(chart, target->parent, reception, reached);
        else if (target->kind == UML_STATE && target->regions->len > 0 && transition->kind != UML_INTERNAL)
            spread_within(chart, target, reception, reached);
        for (; target != NULL && target != scope; target = target->parent)
            add_new(notes_of(chart, target)->receptions, reception);
    }
}

static const char *describe(struct chart *chart, char *description)
{
    return pool_format(chart->pool, "%s in '%s'", (char *)pool_keep(chart->pool, description),
                       chart->behaviour->class->name);
}

const char *vertex_text(struct chart *chart, const struct uml_vertex *vertex)
{
    return describe(chart, uml_vertex_describe(vertex));
}

const char *transition_text(struct chart *chart, const struct uml_transition *transition)
{
    return describe(chart, uml_transition_describe(transition));
}

static struct origin *origin_of(struct chart *chart, const struct action_code *code, const char *selector,
                                const char *part, struct channel *host)
{
    if (code == NULL)
        return NULL;
    selector = pool_format(chart->pool, "%s.%s", selector, part);
    bool is_replaced = strcmp(code->owner, "the model block") == 0;
    return builder_origin(chart->builder,
                          is_replaced ? pool_format(chart->pool, "the replacement of %s", selector)
                                      : code->owner,
                          selector, code->span, host);
}

static struct channel *element_channel(struct chart *chart, enum role role, const char *selector,
                                       const char *name, const char *id)
{
    struct channel *channel = behaviour_channel(chart->behaviour, role, selector, NULL);
    channel->element = id;
    channel->text = name;
    return channel;
}

static void survey_vertex(struct chart *chart, const struct uml_vertex *vertex)
{
    struct state_notes *notes = notes_of(chart, vertex);
    notes->name = *vertex->name != '\0' ? vertex->name : uml_vertex_kind_name(vertex->kind);
    if (vertex->kind > UML_FINAL)
        return;
    const char *selector = selector_of_state(chart->pool, chart->machine, vertex);
    if (*vertex->name != '\0' && strstr(selector, vertex->id) == NULL)
        notes->name = selector;
    struct channel *enter = element_channel(chart, ROLE_ENTER, selector, notes->name, vertex->id);
    chart->behaviour->enters[vertex->index] = enter;
    if (atoms_mention_state(chart->behaviour, vertex))
        chart->behaviour->exits[vertex->index] =
            element_channel(chart, ROLE_EXIT, selector, notes->name, vertex->id);
    notes->entry = origin_of(chart, vertex->entry, selector, "entry", enter);
    notes->exit = origin_of(chart, vertex->exit, selector, "exit", enter);
    notes->activity = origin_of(chart, vertex->activity, selector, "activity", enter);
}

static void survey_transition(struct chart *chart, const struct uml_transition *transition)
{
    struct transition_notes *notes = &chart->transitions[transition->index];
    const char *selector = selector_of_transition(chart->pool, chart->machine, transition);
    notes->name = *transition->name != '\0'
                      ? transition->name
                      : pool_format(chart->pool, "%s to %s", notes_of(chart, transition->source)->name,
                                    notes_of(chart, transition->target)->name);
    struct channel *fire = element_channel(chart, ROLE_FIRE, selector, notes->name, transition->id);
    chart->behaviour->fires[transition->index] = fire;
    notes->guard = origin_of(chart, transition->guard, selector, "guard", NULL);
    notes->effect = origin_of(chart, transition->effect, selector, "effect", fire);
    notes->is_open =
        builder_flag(chart->builder, pool_format(chart->pool, "may %s", notes->name), SORT_BOOLEAN);
    const struct uml_vertex *anchor = anchor_of(transition), *host;
    if (anchor == NULL)
        return;
    g_ptr_array_add(notes_of(chart, anchor)->transitions, (void *)transition);
    if (find_host(chart, anchor, &host))
        notes->is_pending =
            builder_flag(chart->builder, pool_format(chart->pool, "due %s", notes->name), SORT_BOOLEAN);
}

static void survey_region(struct chart *chart, const struct uml_region *region)
{
    const struct uml_vertex *host;
    const char *name = regions_of(chart, region->state)->len > 1 && *region->name != '\0'
                           ? region->name
                           : notes_of(chart, region->state)->name;
    struct region_notes *notes = &chart->regions[region->index];
    notes->last = builder_flag(chart->builder, pool_format(chart->pool, "history %s", name), SORT_INTEGER);
    if (find_host(chart, region->state, &host))
        notes->active = builder_flag(chart->builder, pool_format(chart->pool, "in %s", name), SORT_INTEGER);
}

/* The outermost state that a fork enters, or else the one whose regions it enters. */
static const struct uml_vertex *entered_by(const struct uml_vertex *fork)
{
    const struct uml_transition *first = fork->outgoing->pdata[0];
    const struct uml_vertex *state = first->target->parent;
    UML_EACH (const struct uml_transition, way, fork->outgoing)
        while (state != NULL && !uml_vertex_contains(state, way->target))
            state = state->parent;
    while (state != NULL && !lies_in(state->parent, fork))
        state = state->parent;
    return state;
}

static void find_concurrency(struct chart *chart)
{
    notes_of(chart, NULL)->is_concurrent = chart->machine->regions->len > 1;
    UML_EACH (const struct uml_vertex, vertex, chart->machine->vertices)
        notes_of(chart, vertex)->is_concurrent = vertex->regions->len > 1 || vertex->activity != NULL;
    UML_EACH (const struct uml_transition, way, chart->machine->transitions) {
        const struct uml_vertex *source = way->source, *state = source->parent, *target = way->target;
        if (source->kind == UML_FORK && is_fork(chart, source) && way->effect != NULL)
            notes_of(chart, entered_by(source))->is_concurrent = true;
        if (source->kind == UML_ENTRY_POINT && state != NULL && state->regions->len > 0 &&
            (target == state || (target->kind == UML_EXIT_POINT && target->parent == state)))
            notes_of(chart, state)->is_concurrent = true;
    }
}

static void declare_completions(struct chart *chart)
{
    const struct uml_vertex *host;
    UML_EACH (struct uml_vertex, state, chart->machine->vertices) {
        struct state_notes *notes = notes_of(chart, state);
        if (state->kind == UML_STATE && state->deferred->len > 0)
            g_ptr_array_add(chart->deferring, state);
        UML_EACH (const struct uml_transition, transition, notes->transitions)
            if (notes->is_complete == NULL && is_completion(chart, transition) &&
                find_host(chart, state, &host))
                notes->is_complete = builder_flag(
                    chart->builder, pool_format(chart->pool, "complete %s", notes->name), SORT_BOOLEAN);
    }
}

void chart_survey(struct chart *chart)
{
    const struct uml_machine *machine = chart->machine;
    chart->states = pool_array(chart->pool, struct state_notes, machine->vertices->len + 1);
    chart->transitions = pool_array(chart->pool, struct transition_notes, machine->transitions->len);
    chart->regions = pool_array(chart->pool, struct region_notes, machine->all_regions->len);
    for (unsigned i = 0; i <= machine->vertices->len; i++)
        chart->states[i] = (struct state_notes){.name = "machine",
                                                .transitions = uml_pool_list(chart->pool),
                                                .alarms = uml_pool_list(chart->pool),
                                                .receptions = uml_pool_list(chart->pool)};
    list_receptions(chart);
    if (chart->runtime == UML_RUNTIME_PLAIN)
        find_concurrency(chart);
    UML_EACH (const struct uml_vertex, vertex, machine->vertices)
        survey_vertex(chart, vertex);
    UML_EACH (const struct uml_region, region, machine->all_regions)
        survey_region(chart, region);
    UML_EACH (const struct uml_transition, transition, machine->transitions) {
        chart->transitions[transition->index].receptions = uml_pool_list(chart->pool);
        chart->transitions[transition->index].annotation =
            g_hash_table_lookup(chart->behaviour->translation->annotations, transition);
        survey_transition(chart, transition);
    }
    if (chart->runtime == UML_RUNTIME_PLAIN)
        declare_completions(chart);
    if (chart->runtime == UML_RUNTIME_PAPYRUS_RT)
        generator_survey(chart);
    UML_EACH (const struct uml_transition, transition, machine->transitions)
        UML_EACH (const struct uml_trigger, trigger, transition->triggers)
            UML_EACH (struct reception, reception, chart->builder->receptions)
                if (anchor_of(transition) != NULL && trigger_matches(trigger, reception))
                    spread_reception(chart, transition, reception);
}
