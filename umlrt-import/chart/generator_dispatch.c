/* Which transition a message fires in Papyrus-RT. The generator copies the transitions of composite states
 * onto each innermost one, and then writes a `switch` over ports and messages (FlatModel2Cpp.xtend,
 * generateStateFunc). The copies are as deep as the originals there, so nesting counts for little. */
#include "umlrt-import/chart/internal.h"

/* The state whose region holds the transition: its internal transitions are copied onto all that it holds. */
static const struct uml_vertex *holder_of(const struct chart *chart, const struct uml_transition *transition)
{
    const struct uml_vertex *source = transition->source;
    if (transition->kind != UML_INTERNAL)
        return scope_of(chart, transition);
    if (chart->has_true_holders)
        return transition->holder;
    return source->parent == NULL && source->regions->len == 0 ? NULL : source;
}

enum group { GROUP_OUTER, GROUP_LOCAL, GROUP_ALL };

static void add_leaving(struct chart *chart, const GPtrArray *sorted, const struct uml_vertex *source,
                        enum group group, GPtrArray *list)
{
    UML_EACH (struct uml_transition, transition, sorted)
        if (transition->kind != UML_INTERNAL && transition->source == source &&
            (group == GROUP_ALL || (holder_of(chart, transition) == source) == (group == GROUP_LOCAL)))
            g_ptr_array_add(list, transition);
}

static int compare_generations(const void *left, const void *right)
{
    const struct uml_vertex *one = *(void *const *)left, *other = *(void *const *)right;
    return (one->generation < other->generation) - (one->generation > other->generation);
}

/* The transitions that leave a composite state from whatever is active in it. */
static void add_group(struct chart *chart, const GPtrArray *sorted, const struct uml_vertex *state,
                      GPtrArray *list)
{
    if (state == NULL)
        return;
    g_autoptr(GPtrArray) points = g_ptr_array_new();
    g_ptr_array_extend(points, state->points, NULL, NULL);
    g_ptr_array_sort(points, compare_generations);
    UML_EACH (const struct uml_vertex, point, points)
        add_leaving(chart, sorted, point, GROUP_ALL, list);
    add_leaving(chart, sorted, state, GROUP_OUTER, list);
    add_group(chart, sorted, state->parent, list);
    add_leaving(chart, sorted, state, GROUP_LOCAL, list);
}

static void add_internal(struct chart *chart, const GPtrArray *sorted, const struct uml_vertex *state,
                         bool inner_first, GPtrArray *list)
{
    if (state == NULL)
        return;
    if (!inner_first)
        add_internal(chart, sorted, state->parent, inner_first, list);
    UML_EACH (struct uml_transition, transition, sorted)
        if (transition->kind == UML_INTERNAL && holder_of(chart, transition) == state)
            g_ptr_array_add(list, transition);
    if (inner_first)
        add_internal(chart, sorted, state->parent, inner_first, list);
}

/* Of struct uml_transition: those that the message can bring up in the innermost state, as the flat machine
 * lists them, or as they are then sorted by depth. */
static GPtrArray *flat_list(struct chart *chart, const struct uml_vertex *state, const GPtrArray *sorted,
                            bool by_depth)
{
    GPtrArray *list = uml_pool_list(chart->pool);
    bool is_simple = state != NULL && !generator_is_composite(chart, state);
    UML_EACH (struct uml_transition, transition, sorted)
        if (is_simple && anchor_of(transition) == state &&
            (transition->kind != UML_INTERNAL || holder_of(chart, transition) == NULL))
            g_ptr_array_add(list, transition);
    add_group(chart, sorted, is_simple ? state->parent : state, list);
    add_internal(chart, sorted, state, by_depth, list);
    return list;
}

static bool has_trigger(const struct uml_transition *transition, const struct reception *reception,
                        enum uml_trigger_kind kind)
{
    UML_EACH (const struct uml_trigger, trigger, transition->triggers)
        if (trigger->kind == kind && trigger_matches(trigger, reception))
            return true;
    return false;
}

static GPtrArray *matching_transitions(struct chart *chart, const struct uml_vertex *state,
                                       const struct reception *reception)
{
    GPtrArray *sorted = uml_pool_list(chart->pool);
    for (; state != NULL; state = state->parent) {
        g_autoptr(GPtrArray) near = g_ptr_array_copy(notes_of(chart, state)->transitions, NULL, NULL);
        UML_EACH (const struct uml_region, region, state->regions)
            UML_EACH (const struct uml_vertex, inner, region->vertices)
                UML_EACH (struct uml_transition, transition, inner->outgoing)
                    if (transition->kind == UML_INTERNAL && holder_of(chart, transition) == state)
                        g_ptr_array_add(near, transition);
        UML_EACH (struct uml_transition, transition, near)
            if (!chart->transitions[transition->index].is_removed && !has_window(chart, transition) &&
                !g_ptr_array_find(sorted, transition, NULL) &&
                (has_trigger(transition, reception, UML_ON_MESSAGE) ||
                 has_trigger(transition, reception, UML_ON_ANY)))
                g_ptr_array_add(sorted, transition);
    }
    generator_sort(sorted);
    return sorted;
}

static bool is_guarded(const struct uml_transition *transition)
{
    UML_EACH (const struct uml_trigger, trigger, transition->triggers)
        if (trigger->guard != NULL)
            return true;
    return transition->guard != NULL;
}

/* Those that name the message: the guarded ones, and then the first other. If none names it, the last
 * wildcard of the list, which has overwritten the earlier ones. */
static GPtrArray *transitions_to_try(struct chart *chart, const struct uml_vertex *state,
                                     const GPtrArray *sorted, const struct reception *reception)
{
    GPtrArray *tried = uml_pool_list(chart->pool), *list = flat_list(chart, state, sorted, true);
    struct uml_transition *unguarded = NULL;
    UML_EACH (struct uml_transition, transition, list) {
        if (!has_trigger(transition, reception, UML_ON_MESSAGE))
            continue;
        if (is_guarded(transition))
            g_ptr_array_add(tried, transition);
        else if (unguarded == NULL)
            unguarded = transition;
    }
    if (unguarded != NULL)
        g_ptr_array_add(tried, unguarded);
    if (tried->len == 0 && list->len > 0)
        g_ptr_array_add(tried, flat_list(chart, state, sorted, false)->pdata[list->len - 1]);
    return tried;
}

static void warn(struct chart *chart, const struct uml_transition *transition, const char *relation,
                 const struct uml_transition *other, const char *reason)
{
    translation_say(chart->behaviour->translation, SEVERITY_WARNING, transition->span,
                    "in the generated code, %s %s %s%s", transition_text(chart, transition), relation,
                    (char *)pool_keep(chart->pool, uml_transition_describe(other)), reason);
}

/* The diagram suggests that inner transitions come first, and that a wildcard takes what is left. */
static void warn_of_order(struct chart *chart, const struct uml_vertex *state, const GPtrArray *sorted,
                          const GPtrArray *tried, const struct reception *reception)
{
    const struct uml_transition *last = tried->pdata[tried->len - 1];
    UML_EACH (const struct uml_transition, other, sorted) {
        unsigned place = tried->len;
        g_ptr_array_find((GPtrArray *)tried, other, &place);
        if (!lies_in(anchor_of(other), state)) {
            if (place < tried->len)
                translation_say(
                    chart->behaviour->translation, SEVERITY_WARNING, other->span,
                    "in the generated code, %s also fires in the states beside its own, since the "
                    "file keeps it in their region",
                    transition_text(chart, other));
            continue;
        }
        for (unsigned i = 0; i < place && i < tried->len; i++)
            if (uml_vertex_contains(anchor_of(tried->pdata[i]), anchor_of(other)))
                warn(chart, tried->pdata[i], "comes before", other, ", although that lies deeper");
        if (place == tried->len && is_guarded(last) && !has_trigger(other, reception, UML_ON_MESSAGE))
            warn(chart, other, "is not tried when a guard stops", last, "");
    }
}

bool generator_dispatch(struct chart *chart, const struct uml_vertex *state,
                        const struct reception *reception)
{
    const GPtrArray *sorted = matching_transitions(chart, state, reception);
    const GPtrArray *tried = transitions_to_try(chart, state, sorted, reception);
    if (tried->len > 0)
        warn_of_order(chart, state, sorted, tried, reception);
    UML_EACH (const struct uml_transition, transition, tried) {
        bool is_named = has_trigger(transition, reception, UML_ON_MESSAGE), is_bypassed = false;
        /* The generator picks the triggers by their message, and forgets to look at their ports. */
        UML_EACH (const struct uml_trigger, trigger, transition->triggers)
            is_bypassed |= trigger->guard != NULL && trigger_matches(trigger, reception);
        UML_EACH (const struct uml_trigger, trigger, transition->triggers) {
            if (trigger->kind != UML_ON_ANY && !(is_named && trigger->message == reception->message) &&
                !trigger_matches(trigger, reception))
                continue;
            if (is_bypassed && !trigger_matches(trigger, reception))
                translation_say(
                    chart->behaviour->translation, SEVERITY_WARNING, trigger->span,
                    "in the generated code, the trigger on '%s' also lets %s fire on '%s', whatever "
                    "the guard there says",
                    trigger->port->name, transition_text(chart, transition), reception->port->name);
            struct node *next =
                build_if(chart->builder, is_enabled(chart, &(struct candidate){transition, trigger}, NULL));
            take_transition(chart, generator_taken_for(chart, transition), state);
            chart->builder->at = next;
        }
    }
    return tried->len > 0;
}
