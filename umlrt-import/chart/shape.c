/* Where things lie in a state machine, and what a transition leaves and enters. */
#include <string.h>

#include "umlrt-import/chart/internal.h"

struct state_notes *notes_of(const struct chart *chart, const struct uml_vertex *vertex)
{
    return &chart->states[vertex != NULL ? vertex->index + 1 : 0];
}

const GPtrArray *regions_of(const struct chart *chart, const struct uml_vertex *state)
{
    return state != NULL ? state->regions : chart->machine->regions;
}

bool lies_in(const struct uml_vertex *state, const struct uml_vertex *inner)
{
    return state == NULL || state == inner || (inner != NULL && uml_vertex_contains(state, inner));
}

bool is_point(const struct uml_vertex *vertex)
{
    return vertex->kind == UML_ENTRY_POINT || vertex->kind == UML_EXIT_POINT;
}

bool find_host(const struct chart *chart, const struct uml_vertex *vertex, const struct uml_vertex **host)
{
    bool is_found = false;
    for (;; vertex = vertex->parent) {
        if (notes_of(chart, vertex)->is_concurrent) {
            is_found = true;
            *host = vertex;
        }
        if (vertex == NULL)
            return is_found;
    }
}

const struct uml_vertex *anchor_of(const struct uml_transition *transition)
{
    const struct uml_vertex *source = transition->source;
    if (source->kind <= UML_FINAL)
        return source;
    if (transition->triggers->len == 0)
        return NULL;
    UML_EACH (const struct uml_transition, segment, source->incoming)
        if (source->kind == UML_JOIN && segment->source->kind == UML_STATE)
            return segment->source;
    return is_point(source) && source->incoming->len == 0 ? source->parent : NULL;
}

bool is_completion(const struct chart *chart, const struct uml_transition *transition)
{
    const struct annotation *annotation = chart->transitions[transition->index].annotation;
    if (transition->source->kind != UML_STATE || transition->triggers->len > 0 ||
        (annotation != NULL && annotation->is_timeout))
        return false;
    UML_EACH (const struct uml_transition, onward, transition->target->outgoing)
        if (transition->target->kind == UML_JOIN && onward->triggers->len > 0)
            return false;
    return true;
}

const struct uml_vertex *departure(const struct uml_transition *transition)
{
    const struct uml_vertex *source = transition->source, *anchor = anchor_of(transition);
    if (anchor != NULL)
        return anchor;
    return source->kind == UML_EXIT_POINT && source->parent != NULL ? source->parent->parent : source->parent;
}

GPtrArray *continuations_of(const struct chart *chart, const struct uml_vertex *vertex)
{
    GPtrArray *ways = uml_pool_list(chart->pool);
    UML_EACH (struct uml_transition, transition, vertex->outgoing)
        if (anchor_of(transition) == NULL && !chart->transitions[transition->index].is_removed)
            g_ptr_array_add(ways, transition);
    if (chart->runtime == UML_RUNTIME_PAPYRUS_RT)
        generator_sort(ways);
    return ways;
}

const struct uml_region *region_within(const struct uml_vertex *state, const struct uml_vertex *inner)
{
    while (inner != NULL && inner->parent != state)
        inner = inner->parent;
    return inner != NULL ? inner->region : NULL;
}

const struct uml_vertex *common_state(const struct uml_vertex *one, const struct uml_vertex *other)
{
    const struct uml_vertex *state = one->parent;
    while (state != NULL && !uml_vertex_contains(state, other))
        state = state->parent;
    return state;
}

bool are_orthogonal(const struct uml_vertex *one, const struct uml_vertex *other)
{
    const struct uml_vertex *state = common_state(one, other);
    const struct uml_region *first = region_within(state, one), *second = region_within(state, other);
    return first != NULL && second != NULL && first != second;
}

bool is_fork(const struct chart *chart, const struct uml_vertex *vertex)
{
    if (vertex->kind != UML_ENTRY_POINT || regions_of(chart, vertex->parent)->len < 2 ||
        vertex->outgoing->len < 2)
        return vertex->kind == UML_FORK && vertex->outgoing->len > 1;
    UML_EACH (const struct uml_transition, way, vertex->outgoing)
        UML_EACH (const struct uml_transition, other, vertex->outgoing)
            if (way->is_else || way->triggers->len > 0 || !lies_in(vertex->parent, way->target) ||
                (way != other && !are_orthogonal(way->target, other->target)))
                return false;
    return true;
}

bool is_joining(const struct chart *chart, const struct uml_transition *transition)
{
    const struct uml_vertex *target = transition->target;
    if (target->kind != UML_EXIT_POINT || regions_of(chart, target->parent)->len < 2)
        return target->kind == UML_JOIN && target->incoming->len > 1;
    const struct uml_region *own = region_within(target->parent, transition->source);
    UML_EACH (const struct uml_transition, other, target->incoming) {
        const struct uml_region *region = region_within(target->parent, other->source);
        if (own != NULL && region != NULL && region != own)
            return true;
    }
    return false;
}

bool is_decided_beforehand(const struct chart *chart, const struct uml_vertex *vertex)
{
    return chart->runtime != UML_RUNTIME_PAPYRUS_RT &&
           (vertex->kind == UML_JUNCTION || vertex->kind == UML_JOIN || vertex->kind == UML_FORK ||
            is_point(vertex));
}

const struct uml_vertex *scope_of(const struct chart *chart, const struct uml_transition *transition)
{
    const struct uml_vertex *source = transition->source, *target = transition->target;
    /* In UML-RT no transition crosses a border, so one between a state and its inside stays within it. */
    bool stays = transition->kind == UML_LOCAL || (chart->runtime != UML_RUNTIME_PLAIN && source != target);
    const struct uml_vertex *from = source->parent, *to = target->parent;
    bool is_inward = source->kind == UML_STATE && lies_in(source, target);
    if (is_inward && (target->kind == UML_EXIT_POINT && to == source ? true : stays) &&
        !(target->kind == UML_ENTRY_POINT && to == source && transition->kind != UML_LOCAL))
        from = source;
    else if (source->kind == UML_EXIT_POINT && from != NULL)
        from = from->parent;
    if (target->kind == UML_STATE && stays && lies_in(target, source))
        to = target;
    else if (target->kind == UML_ENTRY_POINT && to != NULL &&
             !((stays || (chart->runtime != UML_RUNTIME_PLAIN && source == target)) && lies_in(to, source)))
        to = to->parent;
    while (from != NULL && !lies_in(from, to))
        from = from->parent;
    const struct uml_region *left = region_within(from, source), *entered = region_within(from, target);
    return from != NULL && left != NULL && entered != NULL && left != entered ? from->parent : from;
}

bool trigger_matches(const struct uml_trigger *trigger, const struct reception *reception)
{
    if (trigger->kind == UML_ON_ANY)
        return trigger->port == NULL || trigger->port == reception->port;
    return trigger->kind == UML_ON_MESSAGE && trigger->port == reception->port &&
           strcmp(trigger->message->name, reception->message->name) == 0;
}
