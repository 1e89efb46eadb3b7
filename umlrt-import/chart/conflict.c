/* Transitions that are due in different regions conflict if one would leave the other's state. */
#include "umlrt-import/chart/internal.h"

/* Whether the transition's own segment leaves `state`. */
static bool leaves(struct chart *chart, const struct uml_transition *transition,
                   const struct uml_vertex *state)
{
    const struct uml_vertex *source = transition->source, *scope = scope_of(chart, transition);
    if (transition->kind == UML_INTERNAL)
        return source == state;
    if (transition->target->kind == UML_EXIT_POINT && lies_in(transition->target->parent, state))
        return true;
    const struct uml_vertex *left = is_point(source) ? source->parent : source;
    while (left != NULL && left != scope && left->parent != scope)
        left = left->parent;
    return lies_in(left, state);
}

/* Whether some way that is open from the transition, up to a state or a choice, spares `state`. */
static struct term *spares(struct chart *chart, const struct uml_transition *transition,
                           const struct uml_vertex *state)
{
    const struct uml_vertex *target = transition->target;
    struct state_notes *notes = notes_of(chart, target);
    struct term *waits =
        lies_in(transition->source, state) ? term_boolean(chart->pool, false) : goes_alone(chart, transition);
    /* In PSSM a transition to a state around its source leaves only its own region. */
    const struct uml_region *ended = region_within(target, transition->source);
    if (ended != NULL && region_within(target, state) != ended && leaves(chart, transition, state))
        return follows_reference(chart);
    if (leaves(chart, transition, state))
        return waits;
    const GPtrArray *ways = is_decided_beforehand(chart, target) ? continuations_of(chart, target) : NULL;
    if (ways == NULL || ways->len == 0 || notes->is_on_path || !builder_has_room(chart->builder))
        return term_boolean(chart->pool, true);
    struct term *any = waits;
    bool is_surely_spared = true;
    notes->is_on_path = true;
    UML_EACH (const struct uml_transition, way, ways) {
        struct term *is_open = ways->len == 1 || is_fork(chart, target)
                                   ? term_boolean(chart->pool, true)
                                   : builder_read(chart->builder, chart->transitions[way->index].is_open);
        struct term *is_spared = spares(chart, way, state);
        is_surely_spared &= term_is(is_spared, true);
        any = either(chart, any, both(chart, is_open, is_spared));
    }
    notes->is_on_path = false;
    return is_surely_spared ? term_boolean(chart->pool, true) : any;
}

void rule_out_rivals(struct chart *chart, const struct uml_transition *taken)
{
    const struct uml_vertex *anchor = anchor_of(taken), *host, *own_host;
    find_host(chart, anchor, &own_host);
    UML_EACH (const struct uml_transition, rival, chart->machine->transitions) {
        struct variable *is_pending = chart->transitions[rival->index].is_pending;
        if (is_pending == NULL || !find_host(chart, anchor_of(rival), &host) || host != own_host)
            continue;
        if (anchor_of(rival) == anchor) {
            build_set(chart->builder, is_pending, false);
        } else if (are_orthogonal(anchor, anchor_of(rival))) {
            struct term *agree =
                both(chart, spares(chart, rival, anchor), spares(chart, taken, anchor_of(rival)));
            if (!term_is(agree, true))
                build_assign(chart->builder, is_pending,
                             both(chart, builder_read(chart->builder, is_pending), agree));
        }
    }
}
