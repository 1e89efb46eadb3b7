/* Entering and leaving states, history and completion. */
#include "umlrt-import/chart/internal.h"

static void run(struct chart *chart, const struct action_code *code, struct origin *origin,
                const GPtrArray *receptions)
{
    if (code != NULL)
        lower_action(
            chart->builder,
            &(struct piece){.code = code,
                            .origin = origin,
                            .receptions = receptions->len > 0 ? receptions : chart->builder->receptions});
}

static struct term *number_of(struct chart *chart, const struct uml_vertex *vertex)
{
    struct term *number = term_integer(chart->pool, vertex != NULL ? vertex->index + 1 : 0);
    if (vertex != NULL)
        number->text =
            pool_format(chart->pool, "%s is %s", chart->behaviour->name, notes_of(chart, vertex)->name);
    return number;
}

void set_state(struct chart *chart, struct variable *variable, const struct uml_vertex *vertex)
{
    if (variable != NULL)
        build_assign(chart->builder, variable, number_of(chart, vertex));
}

struct term *holds_state(struct chart *chart, struct variable *variable, const struct uml_vertex *vertex)
{
    return term_operation(chart->pool, ACTION_EQUAL, builder_read(chart->builder, variable),
                          number_of(chart, vertex));
}

struct term *is_active_at(struct chart *chart, const struct uml_vertex *state,
                          const struct uml_vertex *resting)
{
    struct variable *active = state->region != NULL ? chart->regions[state->region->index].active : NULL;
    if (active == NULL)
        return term_boolean(chart->pool, lies_in(state, resting));
    return lies_in(resting, state) ? holds_state(chart, active, state) : term_boolean(chart->pool, false);
}

static void forget_transitions(struct chart *chart, const struct uml_vertex *state)
{
    UML_EACH (const struct uml_transition, transition, notes_of(chart, state)->transitions)
        if (chart->transitions[transition->index].is_pending != NULL)
            build_set(chart->builder, chart->transitions[transition->index].is_pending, false);
}

static void forget_what_is_due(struct chart *chart, const struct uml_vertex *state)
{
    if (notes_of(chart, state)->is_complete != NULL)
        build_set(chart->builder, notes_of(chart, state)->is_complete, false);
    forget_transitions(chart, state);
    alarms_stop(chart, state);
}

/* Nothing inside a host is active or due while it is not. Saying so on entry lets the variables be forgotten
 * outside it. */
static void clear_inside(struct chart *chart, const struct uml_vertex *host)
{
    UML_EACH (const struct uml_region, region, chart->machine->all_regions)
        if (lies_in(host, region->state))
            set_state(chart, chart->regions[region->index].active, NULL);
    UML_EACH (const struct uml_vertex, vertex, chart->machine->vertices)
        if (lies_in(host, vertex))
            forget_what_is_due(chart, vertex);
    strands_clear(chart, host);
}

/* UML 2.5 offers a deferred signal again in each new configuration, and PSSM once the state that deferred it
 * is left. That is the same if only simple states outside hosts defer. */
static void recall_deferred(struct chart *chart, const struct uml_vertex *left)
{
    const struct uml_vertex *host;
    bool differs = false;
    UML_EACH (const struct uml_vertex, state, chart->deferring)
        differs |= state->regions->len > 0 || find_host(chart, state, &host);
    if (chart->deferring->len == 0 || (left != NULL && (!differs || left->deferred->len == 0)))
        return;
    struct term *on_leaving = differs ? follows_reference(chart) : term_boolean(chart->pool, false);
    struct node *end =
        build_if(chart->builder, left != NULL ? on_leaving : term_not(chart->pool, on_leaving));
    reception_recall_all(chart->builder);
    build_at(chart->builder, end);
}

/* Whether requirements speak of the state. */
static bool is_watched(const struct chart *chart, const struct uml_vertex *state)
{
    return chart->behaviour->exits[state->index] != NULL;
}

static void activate(struct chart *chart, const struct uml_vertex *state, const struct action_code *entry)
{
    const struct state_notes *notes = notes_of(chart, state);
    if (entry != NULL || is_watched(chart, state) || notes->alarms->len > 0)
        strand_yield(chart, strand_of(chart, state));
    if (notes->scheduler != NULL)
        clear_inside(chart, state);
    set_state(chart, chart->regions[state->region->index].active, state);
    struct event *event = build_event(chart->builder, chart->behaviour->enters[state->index]);
    run(chart, entry, notes->entry, notes->receptions);
    alarms_start(chart, state, event);
    alarms_abandon(chart, state);
    recall_deferred(chart, NULL);
    if (notes->doing != NULL)
        activity_start(chart, state);
}

void enter_state(struct chart *chart, const struct uml_vertex *state)
{
    activate(chart, state, state->entry);
}

/* Papyrus-RT puts a state's entry code on the transitions to its border, but not on those to its history. */
static void enter_by_history(struct chart *chart, const struct uml_vertex *state)
{
    bool is_skipped = chart->runtime == UML_RUNTIME_PAPYRUS_RT && generator_is_composite(chart, state);
    if (is_skipped && state->entry != NULL) {
        chart->builder->like.span = state->span;
        build_note(chart->builder, NOTE_WARNING,
                   pool_format(chart->pool,
                               "when history leads into %s, the generated code skips its entry action",
                               (char *)pool_keep(chart->pool, uml_vertex_describe(state))));
    }
    activate(chart, state, is_skipped ? NULL : state->entry);
}

/* Its regions have been left. */
static void deactivate(struct chart *chart, const struct uml_vertex *state)
{
    const struct state_notes *notes = notes_of(chart, state);
    const struct region_notes *region = &chart->regions[state->region->index];
    if (state->exit != NULL || is_watched(chart, state) || notes->doing != NULL)
        strand_yield(chart, strand_of(chart, state));
    if (notes->doing != NULL)
        strand_stop(chart, notes->doing);
    run(chart, state->exit, notes->exit, chart->builder->receptions);
    if (is_watched(chart, state))
        build_event(chart->builder, chart->behaviour->exits[state->index]);
    forget_what_is_due(chart, state);
    recall_deferred(chart, state);
    set_state(chart, region->active, NULL);
    if (chart->runtime != UML_RUNTIME_PAPYRUS_RT)
        set_state(chart, region->last, state->kind == UML_STATE ? state : NULL);
}

void leave_region(struct chart *chart, const struct uml_region *region)
{
    struct variable *active = chart->regions[region->index].active;
    struct node *end = build_label(chart->builder, NULL);
    UML_EACH (const struct uml_vertex, inner, region->vertices)
        if (active != NULL && inner->kind <= UML_FINAL && builder_has_room(chart->builder)) {
            struct node *next = build_if(chart->builder, holds_state(chart, active, inner));
            leave_regions(chart, inner);
            deactivate(chart, inner);
            build_jump(chart->builder, end);
            chart->builder->at = next;
        }
    set_state(chart, active, NULL);
    build_at(chart->builder, end);
}

static void leave_on_strand(struct chart *chart, const void *subject)
{
    const struct uml_region *region = subject;
    leave_region(chart, region);
    strand_end(chart, chart->regions[region->index].strand);
}

void leave_regions(struct chart *chart, const struct uml_vertex *state)
{
    const GPtrArray *regions = regions_of(chart, state);
    if (!notes_of(chart, state)->is_concurrent) {
        UML_EACH (const struct uml_region, region, regions)
            leave_region(chart, region);
        return;
    }
    /* A transition that has begun in another region ends first, and no other begins. */
    strand_await_inside(chart, state);
    UML_EACH (const struct uml_vertex, inner, chart->machine->vertices)
        if (lies_in(state, inner))
            forget_transitions(chart, inner);
    UML_EACH (const struct uml_region, region, regions)
        strand_start(chart, chart->regions[region->index].strand,
                     job_label(chart, leave_on_strand, region,
                               pool_format(chart->pool, "leave %s", notes_of(chart, state)->name)));
    strand_await_inside(chart, state);
}

void leave_up_to(struct chart *chart, const struct uml_vertex *state, const struct uml_vertex *scope)
{
    /* A concurrent state on the way leaves all its regions alike, that of `state` among them. */
    for (const struct uml_vertex *outer = state; outer != NULL && outer != scope; outer = outer->parent)
        state = notes_of(chart, outer)->is_concurrent ? outer : state;
    if (state != NULL && state != scope)
        leave_regions(chart, state);
    for (; state != NULL && state != scope; state = state->parent) {
        deactivate(chart, state);
        if (chart->runtime == UML_RUNTIME_PAPYRUS_RT && state->parent != scope)
            set_state(chart, chart->regions[state->region->index].last, state);
    }
}

void land(struct chart *chart, const struct uml_vertex *state)
{
    const struct uml_vertex *host;
    build_jump(chart->builder,
               find_host(chart, state, &host) ? settle_label(chart, host) : rest_label(chart, state));
}

static int64_t finished_number(const struct chart *chart)
{
    return (int64_t)chart->machine->vertices->len + 1;
}

void set_finished(struct chart *chart, const struct uml_region *region)
{
    if (chart->regions[region->index].active != NULL)
        build_set(chart->builder, chart->regions[region->index].active, finished_number(chart));
}

struct term *is_finished(struct chart *chart, const struct uml_vertex *state)
{
    const struct strand *doing = notes_of(chart, state)->doing;
    struct term *all = doing != NULL ? strand_is_idle(chart, doing) : term_boolean(chart->pool, true);
    UML_EACH (const struct uml_region, region, regions_of(chart, state)) {
        struct variable *active = chart->regions[region->index].active;
        if (active == NULL)
            continue;
        struct term *any = builder_equals(chart->builder, active, finished_number(chart));
        UML_EACH (const struct uml_vertex, final, region->vertices)
            if (final->kind == UML_FINAL)
                any = either(chart, any, holds_state(chart, active, final));
        all = both(chart, all, any);
    }
    return all;
}

void land_and_complete(struct chart *chart, const struct uml_vertex *state,
                       const struct uml_vertex *innermost)
{
    struct node *unfinished = build_if(chart->builder, is_finished(chart, state));
    if (state == NULL)
        finish_machine(chart);
    else if (notes_of(chart, state)->is_complete != NULL)
        build_set(chart->builder, notes_of(chart, state)->is_complete, true);
    else if (chart->runtime == UML_RUNTIME_PLAIN)
        choose_completion(chart, state, innermost);
    build_at(chart->builder, unfinished);
    land(chart, innermost);
}

typedef void region_entry(struct chart *chart, const struct uml_region *region, const GPtrArray *ways);

static void enter_each(struct chart *chart, const struct uml_vertex *state, region_entry *enter,
                       const GPtrArray *ways)
{
    const GPtrArray *regions = regions_of(chart, state);
    if (regions->len == 0 && (state == NULL || chart->runtime == UML_RUNTIME_PAPYRUS_RT)) {
        land(chart, state);
    } else if (regions->len == 0) {
        land_and_complete(chart, state->kind == UML_FINAL ? state->parent : state, state);
    } else if (!notes_of(chart, state)->is_concurrent) {
        enter(chart, regions->pdata[0], ways);
    } else {
        UML_EACH (const struct uml_region, region, regions) {
            struct node *label = build_label(chart->builder, NULL);
            strand_start(chart, chart->regions[region->index].strand, label);
            struct node *onward = chart->builder->at;
            chart->builder->at = label;
            enter(chart, region, ways);
            chart->builder->at = onward;
        }
        land(chart, state);
    }
}

static void resume_deeply(struct chart *chart, const struct uml_region *region, const GPtrArray *ways)
{
    (void)ways;
    resume_region(chart, region, NULL, true);
}

static void revisit(struct chart *chart, const void *subject)
{
    enter_by_history(chart, subject);
    enter_each(chart, subject, resume_deeply, NULL);
}

static void start_region(struct chart *chart, const struct uml_region *region)
{
    if (region->initial != NULL && continuations_of(chart, region->initial)->len > 0) {
        arrive(chart, region->initial);
        return;
    }
    bool is_plain = chart->runtime == UML_RUNTIME_PLAIN;
    chart->builder->like.span = region->span;
    build_note(
        chart->builder, NOTE_WARNING,
        pool_format(chart->pool,
                    "%s can be entered, but has no initial transition, so no state in it becomes active%s",
                    region->state != NULL ? (char *)pool_keep(chart->pool, uml_vertex_describe(region->state))
                                          : "a region of the state machine",
                    is_plain ? " and it counts as finished" : ""));
    if (is_plain) {
        set_finished(chart, region);
        land_and_complete(chart, region->state, region->state);
    } else {
        land(chart, region->state);
    }
}

void resume_region(struct chart *chart, const struct uml_region *region, const struct uml_vertex *history,
                   bool is_deep)
{
    const struct region_notes *notes = &chart->regions[region->index];
    UML_EACH (const struct uml_vertex, state, region->vertices) {
        bool is_papyrus = chart->runtime == UML_RUNTIME_PAPYRUS_RT;
        if (state->kind != UML_STATE && !(state->kind == UML_FINAL && is_papyrus))
            continue;
        struct node *next = build_if(chart->builder, holds_state(chart, notes->last, state));
        if (is_papyrus ? generator_is_composite(chart, state) && state->entry != NULL
                       : is_deep && state->regions->len > 0 && chart->runtime == UML_RUNTIME_PLAIN)
            build_jump(chart->builder,
                       job_label(chart, revisit, state,
                                 pool_format(chart->pool, "resume %s", notes_of(chart, state)->name)));
        else
            arrive(chart, state);
        chart->builder->at = next;
    }
    if (notes->may_be_corrupt) {
        struct node *next = build_if(chart->builder, holds_state(chart, notes->last, region->state));
        chart->builder->like.span = region->state->span;
        build_note(
            chart->builder, NOTE_WARNING,
            pool_format(chart->pool,
                        "a way to an exit point of %s passes no state in it, which spoils its history; "
                        "if that is resumed, the capsule ignores every message from then on",
                        (char *)pool_keep(chart->pool, uml_vertex_describe(region->state))));
        maroon_machine(chart);
        chart->builder->at = next;
    }
    if (history != NULL && continuations_of(chart, history)->len > 0)
        go_on_from(chart, history);
    else
        start_region(chart, region);
}

static void enter_region(struct chart *chart, const struct uml_region *region, const GPtrArray *ways)
{
    GPtrArray *inside = uml_pool_list(chart->pool);
    for (unsigned i = 0; ways != NULL && i < ways->len; i++)
        if (region_within(region->state, ((const struct uml_transition *)ways->pdata[i])->target) == region)
            g_ptr_array_add(inside, ways->pdata[i]);
    if (inside->len > 0)
        enter_towards(chart, region->state, inside);
    else if (chart->runtime != UML_RUNTIME_PLAIN && region->state != NULL)
        resume_region(chart, region, NULL, true);
    else
        start_region(chart, region);
}

void enter_regions(struct chart *chart, const struct uml_vertex *state, const GPtrArray *ways)
{
    enter_each(chart, state, enter_region, ways);
}

/* The ways of a fork run their effects side by side, and a state is entered once one that leads there has. */
static void await_an_effect(struct chart *chart, const struct uml_vertex *vertex, const GPtrArray *ways)
{
    struct term *any = term_boolean(chart->pool, false);
    UML_EACH (const struct uml_transition, way, ways) {
        const struct strand *task = chart->transitions[way->index].task;
        if (task == NULL || is_joining(chart, way) || strand_of(chart, vertex) == NULL)
            return;
        any = either(chart, any, strand_is_idle(chart, task));
    }
    strand_await(chart, strand_of(chart, vertex), any);
}

void enter_towards(struct chart *chart, const struct uml_vertex *scope, const GPtrArray *ways)
{
    const struct uml_vertex *target = ((const struct uml_transition *)ways->pdata[0])->target,
                            *child = target;
    while (child->parent != scope)
        child = child->parent;
    await_an_effect(chart, child, ways);
    if (child == target || (target->kind == UML_ENTRY_POINT && target->parent == child)) {
        arrive(chart, target);
        return;
    }
    if (target->kind == UML_DEEP_HISTORY && target->parent == child)
        enter_by_history(chart, child);
    else
        enter_state(chart, child);
    if (is_point(target) && target->parent == child)
        arrive(chart, target);
    else
        enter_regions(chart, child, ways);
}
