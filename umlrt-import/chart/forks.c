/* Forks and joins, and the entry and exit points that act like them. Each effect of theirs is a task with a
 * strand of its own. */
#include "umlrt-import/chart/internal.h"

static void lift_beside(struct uml_vertex *bar, const struct uml_vertex *one, const struct uml_vertex *other)
{
    const struct uml_vertex *state = common_state(one, other);
    if (state == NULL || !are_orthogonal(one, other) || !uml_vertex_contains(state, bar))
        return;
    UML_EACH (const struct uml_transition, way, bar->incoming)
        if (bar->kind == UML_FORK && uml_vertex_contains(state, way->source))
            return;
    bar->parent = state->parent;
    bar->region = state->region;
}

void lift_forks_and_joins(const struct uml_machine *machine)
{
    UML_EACH (struct uml_vertex, bar, machine->vertices) {
        bool is_join = bar->kind == UML_JOIN;
        const GPtrArray *segments = is_join ? bar->incoming : bar->outgoing;
        for (unsigned i = 1; (is_join || bar->kind == UML_FORK) && i < segments->len; i++) {
            const struct uml_transition *one = segments->pdata[0], *other = segments->pdata[i];
            lift_beside(bar, is_join ? one->source : one->target, is_join ? other->source : other->target);
        }
    }
}

static bool runs_through(const struct uml_transition *way)
{
    return way->source->kind == UML_ENTRY_POINT && way->target->kind == UML_EXIT_POINT &&
           way->target->parent == way->source->parent;
}

static void run_task(struct chart *chart, const void *subject)
{
    const struct uml_transition *way = subject;
    struct strand *task = chart->transitions[way->index].task;
    run_effect(chart, way, task);
    if (runs_through(way))
        arrive(chart, way->target);
    else
        strand_end(chart, task);
}

static void start_task(struct chart *chart, const struct uml_transition *way)
{
    const struct transition_notes *notes = &chart->transitions[way->index];
    if (notes->task != NULL)
        strand_start(chart, notes->task, job_label(chart, run_task, way, notes->name));
}

void fork_from(struct chart *chart, const struct uml_vertex *fork)
{
    const struct uml_vertex *scope = fork->parent;
    UML_EACH (const struct uml_transition, way, fork->outgoing)
        while (!lies_in(scope, way->target->parent))
            scope = scope->parent;
    bool is_whole = fork->kind == UML_ENTRY_POINT;
    UML_EACH (const struct uml_transition, way, fork->outgoing)
        is_whole |= region_within(scope, way->target) != region_within(scope, fork);
    if (!is_whole)
        leave_up_to(chart, fork->parent, scope);
    else if (fork->kind == UML_FORK)
        leave_regions(chart, scope);
    UML_EACH (const struct uml_transition, way, fork->outgoing) {
        announce(chart, way);
        start_task(chart, way);
    }
    descend(chart, scope, fork->outgoing, is_whole);
}

/* PSSM enters the regions that the way does not lead into even if it leads straight out again. */
void traverse_inwards(struct chart *chart, const struct uml_transition *way)
{
    const struct uml_vertex *state = way->source->parent;
    if (runs_through(way)) {
        struct node *otherwise = build_if(chart->builder, term_not(chart->pool, follows_reference(chart)));
        start_task(chart, way);
        land(chart, state);
        chart->builder->at = otherwise;
    }
    start_task(chart, way);
    if (way->target->kind == UML_ENTRY_POINT && way->target->parent == state)
        enter_towards(chart, state, only_way(chart, way));
    else
        enter_regions(chart, state, only_way(chart, way));
}

/* The region that waits at the join once the transition has been taken. */
static const struct uml_region *waiting_region(const struct uml_transition *segment)
{
    const struct uml_vertex *source = segment->source;
    if (segment->target->kind == UML_EXIT_POINT)
        return region_within(segment->target->parent, source);
    return source->region != NULL ? source->region : source->parent->region;
}

static bool wait_for_different(const struct uml_transition *one, const struct uml_transition *other)
{
    UML_EACH (const struct uml_trigger, own, one->triggers)
        UML_EACH (const struct uml_trigger, trigger, other->triggers)
            if (own->message == NULL || own->message != trigger->message)
                return true;
    return false;
}

struct term *joins_stepwise(struct chart *chart, const struct uml_vertex *join)
{
    UML_EACH (const struct uml_transition, way, join->outgoing)
        if (anchor_of(way) != NULL)
            return term_boolean(chart->pool, false);
    /* They can be one step only if each region has one transition to the join, from a state, and those with a
     * trigger have the same. */
    UML_EACH (const struct uml_transition, segment, join->incoming)
        UML_EACH (const struct uml_transition, other, join->incoming)
            if (segment->source->kind != UML_STATE ||
                (segment != other &&
                 (!are_orthogonal(segment->source, other->source) || wait_for_different(segment, other))))
                return term_boolean(chart->pool, true);
    return follows_reference(chart);
}

static struct term *others_wait(struct chart *chart, const struct uml_transition *segment)
{
    struct term *all = term_boolean(chart->pool, true);
    UML_EACH (const struct uml_transition, other, segment->target->incoming)
        if (is_joining(chart, other) && waiting_region(other) != waiting_region(segment))
            all =
                both(chart, all,
                     holds_state(chart, chart->regions[waiting_region(other)->index].active, other->target));
    return all;
}

struct term *goes_alone(struct chart *chart, const struct uml_transition *transition)
{
    if (!is_joining(chart, transition))
        return term_boolean(chart->pool, false);
    return both(chart, joins_stepwise(chart, transition->target),
                term_not(chart->pool, others_wait(chart, transition)));
}

/* Each region leaves its own state and runs its effect. The last to come leaves the states around them. */
static void join_stepwise(struct chart *chart, const struct uml_transition *segment)
{
    const struct uml_region *region = waiting_region(segment);
    const struct uml_vertex *scope = scope_of(chart, segment);
    leave_up_to(chart, departure(segment), region->state);
    struct node *last = build_if(chart->builder, term_not(chart->pool, others_wait(chart, segment)));
    set_state(chart, chart->regions[region->index].active, segment->target);
    run_effect(chart, segment, strand_within(chart, region->state, segment->source));
    land(chart, region->state);
    chart->builder->at = last;
    leave_up_to(chart, region->state, scope);
    run_effect(chart, segment, strand_within(chart, scope, segment->source));
    descend(chart, scope, only_way(chart, segment), false);
}

/* All states are left, and then the effects run in any order. */
static void join_at_once(struct chart *chart, const struct uml_transition *taken,
                         const struct uml_vertex *join)
{
    const struct uml_vertex *scope = scope_of(chart, taken), *state = NULL;
    if (join->kind == UML_EXIT_POINT)
        leave_regions(chart, join->parent);
    else
        leave_up_to(chart, departure(taken), scope);
    struct term *all = term_boolean(chart->pool, true);
    UML_EACH (const struct uml_transition, segment, join->incoming) {
        const struct strand *task = chart->transitions[segment->index].task;
        if (segment != taken)
            announce(chart, segment);
        if (task == NULL) {
            run_effect(chart, segment, NULL);
            continue;
        }
        start_task(chart, segment);
        all = both(chart, all, strand_is_idle(chart, task));
        state = segment->source;
    }
    if (state != NULL) {
        UML_EACH (const struct uml_transition, segment, join->incoming)
            while (state != NULL && !uml_vertex_contains(state, segment->source))
                state = state->parent;
        strand_await(chart, strand_of(chart, state), all);
    }
    if (taken->source == join)
        run_effect(chart, taken, strand_within(chart, scope, join));
    descend(chart, scope, only_way(chart, taken), false);
}

void traverse_join(struct chart *chart, const struct uml_transition *transition)
{
    if (!is_joining(chart, transition)) {
        join_at_once(chart, transition, transition->source);
        return;
    }
    struct node *at_once = build_if(chart->builder, joins_stepwise(chart, transition->target));
    join_stepwise(chart, transition);
    chart->builder->at = at_once;
    join_at_once(chart, transition, transition->target);
}
