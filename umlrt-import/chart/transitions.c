/* A transition leaves states up to its scope, runs its effect, and enters states down to its target. */
#include "umlrt-import/chart/internal.h"

static void spend_time(struct chart *chart, const struct uml_transition *transition)
{
    UML_EACH (struct directive, directive, chart->behaviour->directives) {
        if (directive->kind != DIRECTIVE_TAKES)
            continue;
        bool is_named =
            directive->owner_words == directive->target->len
                ? anchor_of(transition) != NULL
                : g_ptr_array_find(select_transitions(chart->pool, chart->machine, directive->target,
                                                      directive->owner_words, directive->target->len),
                                   transition, NULL);
        directive->is_applied |= is_named;
        if (is_named && directive->interval.high > 0)
            build_delay(chart->builder, term_integer(chart->pool, directive->interval.low),
                        directive->interval.high - directive->interval.low);
    }
}

void announce(struct chart *chart, const struct uml_transition *transition)
{
    const struct annotation *annotation = chart->transitions[transition->index].annotation;
    chart->builder->like.span = transition->span;
    build_event(chart->builder, chart->behaviour->fires[transition->index])->marker =
        annotation != NULL ? annotation->marker : NULL;
    spend_time(chart, transition);
}

void run_effect(struct chart *chart, const struct uml_transition *transition, struct strand *strand)
{
    const struct transition_notes *notes = &chart->transitions[transition->index];
    if (transition->effect == NULL)
        return;
    strand_yield(chart, strand);
    lower_action(chart->builder, &(struct piece){transition->effect, notes->effect, notes->receptions, true});
}

GPtrArray *only_way(struct chart *chart, const struct uml_transition *transition)
{
    GPtrArray *ways = uml_pool_list(chart->pool);
    g_ptr_array_add(ways, (void *)transition);
    return ways;
}

static void pass_entry_point(struct chart *chart, const struct uml_vertex *point)
{
    if (continuations_of(chart, point)->len > 0)
        go_on_from(chart, point);
    else
        enter_regions(chart, point->parent, NULL);
}

void descend(struct chart *chart, const struct uml_vertex *scope, const GPtrArray *ways, bool is_whole)
{
    const struct uml_vertex *target = ((const struct uml_transition *)ways->pdata[0])->target;
    bool is_border = target == scope || (target->kind == UML_ENTRY_POINT && target->parent == scope);
    if (is_border && !is_whole)
        leave_regions(chart, scope);
    if (is_border && target != scope)
        pass_entry_point(chart, target);
    else if (is_border || (is_whole && !(is_point(target) && target->parent == scope)))
        enter_regions(chart, scope, ways);
    else
        enter_towards(chart, scope, ways);
}

/* In PSSM a transition to a state around its source ends that region, and one from a state to its inside
 * leaves the other regions alone. UML 2.5 enters them anew. Goes on for UML 2.5. */
static void traverse_as_pssm(struct chart *chart, const struct uml_transition *transition)
{
    const struct uml_vertex *source = transition->source, *target = transition->target;
    const struct uml_region *left = region_within(target, source), *entered = region_within(source, target);
    if (left == NULL && (entered == NULL || transition->kind != UML_LOCAL || source->regions->len < 2))
        return;
    struct node *otherwise = build_if(chart->builder, follows_reference(chart));
    if (left != NULL) {
        leave_up_to(chart, departure(transition), target);
        run_effect(chart, transition, strand_within(chart, target, source));
        if (transition->kind == UML_LOCAL) {
            land(chart, target);
        } else {
            set_finished(chart, left);
            land_and_complete(chart, target, target);
        }
    } else {
        leave_region(chart, entered);
        run_effect(chart, transition, strand_within(chart, source, target));
        enter_towards(chart, source, only_way(chart, transition));
    }
    chart->builder->at = otherwise;
}

static void traverse(struct chart *chart, const void *subject)
{
    const struct uml_transition *transition = subject;
    const struct uml_vertex *source = transition->source, *scope = scope_of(chart, transition);
    bool is_triggered = anchor_of(transition) != NULL;
    bool is_inward = source->kind == UML_ENTRY_POINT && source->parent == scope;
    if (is_joining(chart, transition) || (source->kind == UML_JOIN && is_triggered)) {
        traverse_join(chart, transition);
        return;
    }
    if (is_inward && !is_triggered && notes_of(chart, scope)->is_concurrent) {
        traverse_inwards(chart, transition);
        return;
    }
    if (chart->runtime == UML_RUNTIME_PLAIN)
        traverse_as_pssm(chart, transition);
    bool crosses_top = scope == NULL && are_orthogonal(source, transition->target) &&
                       common_state(source, transition->target) == NULL;
    bool is_whole = source == scope || is_inward || crosses_top;
    if (is_whole && (is_triggered || crosses_top))
        leave_regions(chart, scope);
    else
        leave_up_to(chart, departure(transition), scope);
    run_effect(chart, transition, strand_within(chart, scope, is_whole ? NULL : source));
    generator_save_history(chart, transition);
    descend(chart, scope, only_way(chart, transition), is_whole);
}

static void announce_and_traverse(struct chart *chart, const void *subject)
{
    announce(chart, subject);
    build_jump(chart->builder, job_label(chart, traverse, subject, chart->builder->like.name));
}

/* From a state to its own exit point, PSSM runs the effect before it leaves the states within. */
static void depart_as_pssm(struct chart *chart, const struct uml_transition *transition,
                           const struct uml_vertex *innermost)
{
    const struct uml_vertex *state = transition->source;
    if (transition->target->kind != UML_EXIT_POINT || transition->target->parent != state ||
        state->regions->len == 0)
        return;
    struct node *otherwise = build_if(chart->builder, follows_reference(chart));
    announce(chart, transition);
    run_effect(chart, transition, strand_of(chart, state));
    leave_up_to(chart, innermost, state);
    arrive(chart, transition->target);
    chart->builder->at = otherwise;
}

void take_transition(struct chart *chart, const struct uml_transition *transition,
                     const struct uml_vertex *innermost)
{
    const struct transition_notes *notes = &chart->transitions[transition->index];
    const struct uml_vertex *anchor = anchor_of(transition);
    if (notes->is_pending != NULL) {
        rule_out_rivals(chart, transition);
        innermost = anchor;
    }
    if (chart->runtime == UML_RUNTIME_PLAIN)
        depart_as_pssm(chart, transition, innermost);
    bool is_internal = transition->kind == UML_INTERNAL ||
                       (transition->kind == UML_LOCAL && transition->source == transition->target &&
                        anchor != NULL && anchor->regions->len == 0);
    if (is_internal && anchor != NULL) {
        announce(chart, transition);
        run_effect(chart, transition, strand_of(chart, anchor));
        land(chart, innermost);
    } else if (anchor == NULL || innermost == anchor) {
        build_jump(chart->builder, job_label(chart, announce_and_traverse, transition, notes->name));
    } else {
        announce(chart, transition);
        leave_up_to(chart, innermost, anchor);
        const struct uml_vertex *child = innermost;
        while (child->parent != anchor)
            child = child->parent;
        if (chart->runtime == UML_RUNTIME_PAPYRUS_RT)
            set_state(chart, chart->regions[child->region->index].last, child);
        build_jump(chart->builder, job_label(chart, traverse, transition, notes->name));
    }
}

static void be_stuck(struct chart *chart, const struct uml_vertex *vertex)
{
    chart->builder->like.span = vertex->span;
    build_check(chart->builder, NULL,
                pool_format(chart->pool, "no transition leads on from %s",
                            (char *)pool_keep(chart->pool, uml_vertex_describe(vertex))));
}

static void choose_way(struct chart *chart, const struct uml_vertex *vertex, const GPtrArray *ways)
{
    struct variable *is_decided = vertex->kind == UML_INITIAL ? default_is_decided(chart, vertex) : NULL;
    if (is_decided != NULL) {
        struct node *undecided = build_if(chart->builder, builder_read(chart->builder, is_decided));
        build_set(chart->builder, is_decided, false);
        take_transition(chart, ways->pdata[0], NULL);
        chart->builder->at = undecided;
    }
    bool has_guards = false;
    UML_EACH (const struct uml_transition, way, ways)
        has_guards |= way->guard != NULL || way->target->kind > UML_FINAL;
    if (has_guards || ways->len > 1)
        strand_yield(chart, strand_of(chart, vertex));
    g_autoptr(GArray) candidates = candidates_of(ways);
    choose_transition(chart, candidates, NULL);
    take_complement(chart, ways);
}

void go_on_from(struct chart *chart, const struct uml_vertex *vertex)
{
    const GPtrArray *ways = continuations_of(chart, vertex);
    chart->builder->like.span = vertex->span;
    if (chart->runtime == UML_RUNTIME_PAPYRUS_RT)
        generator_go_on_from(chart, vertex);
    else if (is_fork(chart, vertex))
        fork_from(chart, vertex);
    else if (!is_decided_beforehand(chart, vertex))
        choose_way(chart, vertex, ways);
    else if (ways->len == 1)
        take_transition(chart, ways->pdata[0], NULL);
    else
        take_open(chart, ways, NULL);
    be_stuck(chart, vertex);
}

static void pass_exit_point(struct chart *chart, const struct uml_vertex *point)
{
    const struct uml_vertex *state = point->parent;
    if (state == NULL) {
        leave_regions(chart, NULL);
        finish_machine(chart);
    } else if (continuations_of(chart, point)->len == 0 && chart->runtime != UML_RUNTIME_PLAIN) {
        enter_regions(chart, state, NULL);
    } else {
        leave_up_to(chart, state, state->parent);
        go_on_from(chart, point);
    }
}

static void arrive_now(struct chart *chart, const void *subject)
{
    const struct uml_vertex *vertex = subject;
    switch (vertex->kind) {
    case UML_STATE:
    case UML_FINAL:
        enter_state(chart, vertex);
        enter_regions(chart, vertex, NULL);
        break;
    case UML_DEEP_HISTORY:
    case UML_SHALLOW_HISTORY:
        resume_region(chart, vertex->region, vertex, vertex->kind == UML_DEEP_HISTORY);
        break;
    case UML_ENTRY_POINT:
        if (vertex->parent != NULL)
            enter_state(chart, vertex->parent);
        pass_entry_point(chart, vertex);
        break;
    case UML_EXIT_POINT:
        pass_exit_point(chart, vertex);
        break;
    case UML_TERMINATE:
        strand_yield(chart, strand_of(chart, vertex));
        /* No more exit code runs, yet no state stays active. */
        UML_EACH (const struct uml_vertex, state, chart->machine->vertices)
            if (chart->behaviour->exits[state->index] != NULL)
                build_event(chart->builder, chart->behaviour->exits[state->index]);
        finish_machine(chart);
        break;
    default:
        go_on_from(chart, vertex);
    }
}

void arrive(struct chart *chart, const struct uml_vertex *vertex)
{
    const char *name = notes_of(chart, vertex)->name;
    build_jump(chart->builder,
               job_label(chart, arrive_now, vertex,
                         vertex->kind <= UML_FINAL ? pool_format(chart->pool, "enter %s", name) : name));
}
