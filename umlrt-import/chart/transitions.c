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

static void announce(struct chart *chart, const struct uml_transition *transition)
{
    const struct annotation *annotation = chart->transitions[transition->index].annotation;
    chart->builder->like.span = transition->span;
    build_event(chart->builder, chart->behaviour->fires[transition->index])->marker =
        annotation != NULL ? annotation->marker : NULL;
    spend_time(chart, transition);
}

static void run_effect(struct chart *chart, const struct uml_transition *transition)
{
    const struct transition_notes *notes = &chart->transitions[transition->index];
    if (transition->effect != NULL)
        lower_action(chart->builder,
                     &(struct piece){transition->effect, notes->effect, notes->receptions, true});
}

/* What is left of the sequel when control passes through `vertex`. */
static const struct sequel *sequel_at(const struct uml_vertex *vertex, const struct sequel *sequel)
{
    for (; sequel != NULL; sequel = sequel->outer)
        for (const struct uml_vertex *outer = vertex; outer != NULL; outer = outer->parent)
            if (outer->region == sequel->region)
                return sequel;
    return NULL;
}

static void pass_entry_point(struct chart *chart, const struct uml_vertex *point, const struct sequel *sequel)
{
    if (continuations_of(chart, point)->len > 0)
        go_on_from(chart, point, sequel);
    else
        enter_regions(chart, point->parent, NULL, sequel);
}

/* `is_whole`: no region of the scope is active. */
static void descend(struct chart *chart, const struct uml_vertex *scope, const GPtrArray *targets,
                    bool is_whole, const struct sequel *sequel)
{
    const struct uml_vertex *target = targets->pdata[0];
    bool is_border = target == scope || (target->kind == UML_ENTRY_POINT && target->parent == scope);
    sequel = sequel_at(target, sequel);
    if (is_border && !is_whole)
        leave_regions(chart, scope);
    if (is_border && target != scope)
        pass_entry_point(chart, target, sequel);
    else if (is_border || (is_whole && !(is_point(target) && target->parent == scope)))
        enter_regions(chart, scope, targets, sequel);
    else
        enter_towards(chart, scope, targets, sequel);
}

/* The innermost state that is active when the transition begins, those within its anchor apart. */
static const struct uml_vertex *departure(const struct uml_transition *transition)
{
    const struct uml_vertex *source = transition->source, *anchor = anchor_of(transition);
    if (anchor != NULL)
        return anchor;
    return source->kind == UML_EXIT_POINT && source->parent != NULL ? source->parent->parent : source->parent;
}

static bool crosses_top_regions(const struct uml_transition *transition)
{
    const struct uml_vertex *ends[] = {transition->source, transition->target};
    for (size_t i = 0; i < 2; i++)
        while (ends[i]->parent != NULL)
            ends[i] = ends[i]->parent;
    return ends[0]->region != NULL && ends[1]->region != NULL && ends[0]->region != ends[1]->region;
}

/* The transitions into a join are one step with the one out of it. */
static void run_joined(struct chart *chart, const struct uml_vertex *join, const struct uml_transition *taken)
{
    UML_EACH (const struct uml_transition, segment, join->incoming) {
        if (segment != taken)
            announce(chart, segment);
        run_effect(chart, segment);
    }
}

static void traverse(struct chart *chart, const void *subject, const struct sequel *sequel)
{
    const struct uml_transition *transition = subject;
    const struct uml_vertex *source = transition->source, *scope = scope_of(chart, transition);
    const struct uml_vertex *from = departure(transition);
    bool is_whole = source == scope || (source->kind == UML_ENTRY_POINT && source->parent == scope) ||
                    (scope == NULL && crosses_top_regions(transition));
    leave_up_to(chart, from, scope);
    if (is_whole && (anchor_of(transition) != NULL || scope == NULL))
        leave_regions(chart, scope);
    if (source->kind == UML_JOIN && anchor_of(transition) != NULL)
        run_joined(chart, source, NULL);
    if (transition->target->kind == UML_JOIN)
        run_joined(chart, transition->target, transition);
    else
        run_effect(chart, transition);
    GPtrArray *targets = uml_pool_list(chart->pool);
    g_ptr_array_add(targets, transition->target);
    descend(chart, scope, targets, is_whole, sequel);
}

static void announce_and_traverse(struct chart *chart, const void *subject, const struct sequel *sequel)
{
    announce(chart, subject);
    build_jump(chart->builder, job_label(chart, traverse, subject, sequel, chart->builder->like.name));
}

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
    bool is_left = leaves(chart, transition, state);
    const GPtrArray *ways = is_decided_beforehand(chart, target) ? continuations_of(chart, target) : NULL;
    if (is_left || ways == NULL || ways->len == 0 || notes->is_on_path || !builder_has_room(chart->builder))
        return term_boolean(chart->pool, !is_left);
    struct term *any = term_boolean(chart->pool, false);
    notes->is_on_path = true;
    UML_EACH (const struct uml_transition, way, ways) {
        struct term *is_open = ways->len == 1
                                   ? term_boolean(chart->pool, true)
                                   : builder_read(chart->builder, chart->transitions[way->index].is_open);
        any = term_operation(chart->pool, ACTION_OR, any,
                             term_operation(chart->pool, ACTION_AND, is_open, spares(chart, way, state)));
    }
    notes->is_on_path = false;
    return any;
}

/* Of two transitions that are due together, one that would leave the other's state is ruled out by it. */
static void rule_out_rivals(struct chart *chart, const struct uml_transition *taken)
{
    const struct uml_vertex *anchor = anchor_of(taken), *host, *own_host;
    find_host(chart, anchor, &own_host);
    UML_EACH (const struct uml_transition, rival, chart->machine->transitions) {
        struct variable *is_pending = chart->transitions[rival->index].is_pending;
        if (is_pending == NULL || !find_host(chart, anchor_of(rival), &host) || host != own_host)
            continue;
        if (anchor_of(rival) == anchor) {
            build_set(chart->builder, is_pending, false);
            continue;
        }
        struct term *is_spared = spares(chart, rival, anchor);
        if (!term_is(is_spared, true))
            build_assign(
                chart->builder, is_pending,
                term_operation(chart->pool, ACTION_AND, builder_read(chart->builder, is_pending), is_spared));
    }
}

void take_transition(struct chart *chart, const struct uml_transition *transition,
                     const struct uml_vertex *innermost, const struct sequel *sequel)
{
    const struct transition_notes *notes = &chart->transitions[transition->index];
    const struct uml_vertex *anchor = anchor_of(transition);
    if (notes->is_pending != NULL) {
        rule_out_rivals(chart, transition);
        innermost = anchor;
    }
    bool is_internal = transition->kind == UML_INTERNAL ||
                       (transition->kind == UML_LOCAL && transition->source == transition->target &&
                        anchor != NULL && anchor->regions->len == 0);
    if (is_internal && anchor != NULL) {
        announce(chart, transition);
        run_effect(chart, transition);
        land(chart, innermost, NULL);
    } else if (anchor == NULL || innermost == anchor) {
        build_jump(chart->builder, job_label(chart, announce_and_traverse, transition, sequel, notes->name));
    } else {
        announce(chart, transition);
        leave_up_to(chart, innermost, anchor);
        build_jump(chart->builder, job_label(chart, traverse, transition, sequel, notes->name));
    }
}

static void fork_from(struct chart *chart, const struct uml_vertex *fork, const struct sequel *sequel)
{
    GPtrArray *targets = uml_pool_list(chart->pool);
    const struct uml_vertex *scope = fork->parent;
    UML_EACH (const struct uml_transition, segment, fork->outgoing) {
        while (!lies_in(scope, segment->target->parent))
            scope = scope->parent;
        g_ptr_array_add(targets, segment->target);
    }
    bool is_whole = fork->kind == UML_ENTRY_POINT;
    UML_EACH (const struct uml_transition, segment, fork->outgoing)
        for (const struct uml_vertex *outer = segment->target; scope == fork->parent && outer != scope;
             outer = outer->parent)
            is_whole |= outer->parent == scope && outer->region != fork->region;
    leave_up_to(chart, fork->parent, scope);
    if (is_whole)
        leave_regions(chart, scope);
    UML_EACH (const struct uml_transition, segment, fork->outgoing) {
        announce(chart, segment);
        run_effect(chart, segment);
    }
    descend(chart, scope, targets, is_whole, sequel);
}

bool is_decided_beforehand(const struct chart *chart, const struct uml_vertex *vertex)
{
    return (vertex->kind == UML_JUNCTION || vertex->kind == UML_JOIN || is_point(vertex)) &&
           !is_fork(chart, vertex);
}

static void be_stuck(struct chart *chart, const struct uml_vertex *vertex, const GPtrArray *ways,
                     const struct sequel *sequel)
{
    /* Guards that rest on unknown values may all fail here, though in the real code one always holds. */
    struct node *pick = build_node(chart->builder, NODE_PICK);
    pick->other = chart->builder->at;
    pick->text = pool_keep(chart->pool, uml_vertex_describe(vertex));
    build_check(chart->builder, NULL, pool_format(chart->pool, "no transition leads on from %s", pick->text));
    UML_EACH (const struct uml_transition, way, ways)
        if (way->guard != NULL) {
            node_add_arm(chart->behaviour, pick, chart->builder->at)->if_guessed =
                chart->transitions[way->index].guard;
            take_transition(chart, way, NULL, sequel);
        }
}

void go_on_from(struct chart *chart, const struct uml_vertex *vertex, const struct sequel *sequel)
{
    const GPtrArray *ways = continuations_of(chart, vertex);
    chart->builder->like.span = vertex->span;
    if (is_fork(chart, vertex) && ways->len > 0) {
        fork_from(chart, vertex, sequel);
        return;
    }
    g_autoptr(GArray) candidates = candidates_new();
    UML_EACH (const struct uml_transition, way, ways)
        g_array_append_val(candidates, ((struct candidate){way, NULL}));
    if (!is_decided_beforehand(chart, vertex))
        choose_transition(chart, candidates, NULL, sequel);
    else if (ways->len == 1)
        take_transition(chart, ways->pdata[0], NULL, sequel);
    else
        take_flagged(chart, ways, false, NULL, sequel);
    be_stuck(chart, vertex, ways, sequel);
}

static void pass_exit_point(struct chart *chart, const struct uml_vertex *point, const struct sequel *sequel)
{
    const struct uml_vertex *state = point->parent;
    if (state == NULL) {
        finish_machine(chart);
        return;
    }
    leave_up_to(chart, state, state->parent);
    if (continuations_of(chart, point)->len > 0) {
        go_on_from(chart, point, sequel);
        return;
    }
    chart->builder->like.span = point->span;
    build_note(chart->builder, NOTE_WARNING,
               pool_format(chart->pool, "%s leads nowhere, so its state resumes its history",
                           (char *)pool_keep(chart->pool, uml_vertex_describe(point))));
    revisit_state(chart, state, sequel);
}

static void arrive_now(struct chart *chart, const void *subject, const struct sequel *sequel)
{
    const struct uml_vertex *vertex = subject;
    switch (vertex->kind) {
    case UML_STATE:
    case UML_FINAL:
        enter_state(chart, vertex);
        enter_regions(chart, vertex, NULL, sequel);
        break;
    case UML_DEEP_HISTORY:
    case UML_SHALLOW_HISTORY:
        resume_region(chart, vertex->region, vertex, vertex->kind == UML_DEEP_HISTORY, sequel);
        break;
    case UML_ENTRY_POINT:
        if (vertex->parent != NULL)
            enter_state(chart, vertex->parent);
        pass_entry_point(chart, vertex, sequel);
        break;
    case UML_EXIT_POINT:
        pass_exit_point(chart, vertex, sequel);
        break;
    case UML_TERMINATE:
        /* No more exit code runs, yet no state stays active. */
        UML_EACH (const struct uml_vertex, state, chart->machine->vertices)
            if (chart->behaviour->exits[state->index] != NULL)
                build_event(chart->builder, chart->behaviour->exits[state->index]);
        finish_machine(chart);
        break;
    default:
        go_on_from(chart, vertex, sequel);
    }
}

void arrive(struct chart *chart, const struct uml_vertex *vertex, const struct sequel *sequel)
{
    const char *name = notes_of(chart, vertex)->name;
    build_jump(chart->builder,
               job_label(chart, arrive_now, vertex, sequel,
                         vertex->kind <= UML_FINAL ? pool_format(chart->pool, "enter %s", name) : name));
}
