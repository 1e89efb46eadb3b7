/* Entering and leaving states, and history. */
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

static void set_state(struct chart *chart, struct variable *variable, const struct uml_vertex *state)
{
    struct term *number = term_integer(chart->pool, state != NULL ? state->index + 1 : 0);
    number->text = state != NULL ? pool_format(chart->pool, "%s is %s", chart->behaviour->name,
                                               notes_of(chart, state)->name)
                                 : NULL;
    if (variable != NULL)
        build_assign(chart->builder, variable, number);
}

static struct term *holds_state(struct chart *chart, struct variable *variable,
                                const struct uml_vertex *state)
{
    struct term *number = term_integer(chart->pool, state->index + 1);
    number->text = pool_format(chart->pool, "%s is %s", chart->behaviour->name, notes_of(chart, state)->name);
    return term_operation(chart->pool, ACTION_EQUAL, builder_read(chart->builder, variable), number);
}

struct term *is_active_at(struct chart *chart, const struct uml_vertex *anchor,
                          const struct uml_vertex *state)
{
    struct variable *active = anchor->region != NULL ? chart->regions[anchor->region->index].active : NULL;
    if (active == NULL)
        return term_boolean(chart->pool, lies_in(anchor, state));
    return lies_in(state, anchor) ? holds_state(chart, active, anchor) : term_boolean(chart->pool, false);
}

/* Nothing inside an orthogonal state is active or due while it is not. Saying so on entry lets the variables
 * be forgotten outside it. */
static void clear_inside(struct chart *chart, const struct uml_vertex *host)
{
    UML_EACH (const struct uml_region, region, chart->machine->all_regions)
        if (lies_in(host, region->state))
            set_state(chart, chart->regions[region->index].active, NULL);
    UML_EACH (const struct uml_vertex, vertex, chart->machine->vertices)
        if (lies_in(host, vertex))
            forget_what_is_due(chart, vertex);
}

void forget_what_is_due(struct chart *chart, const struct uml_vertex *state)
{
    const struct state_notes *notes = notes_of(chart, state);
    if (notes->is_complete != NULL)
        build_set(chart->builder, notes->is_complete, false);
    UML_EACH (const struct uml_transition, transition, notes->transitions)
        if (chart->transitions[transition->index].is_pending != NULL)
            build_set(chart->builder, chart->transitions[transition->index].is_pending, false);
    alarms_stop(chart, state);
}

void enter_state(struct chart *chart, const struct uml_vertex *state)
{
    const struct state_notes *notes = notes_of(chart, state);
    const struct uml_vertex *host;
    if (find_host(chart, state, &host) && host == state)
        clear_inside(chart, host);
    set_state(chart, chart->regions[state->region->index].active, state);
    struct event *event = build_event(chart->builder, chart->behaviour->enters[state->index]);
    run(chart, state->entry, notes->entry, notes->receptions);
    alarms_start(chart, state, event);
    alarms_abandon(chart, state);
    /* A signal that plain UML has deferred gets another chance in each new configuration. */
    if (chart->deferring->len > 0)
        reception_recall_all(chart->builder);
    if (state->activity == NULL)
        return;
    struct origin *origin = chart->builder->like.origin;
    chart->builder->like.origin = notes->activity;
    chart->builder->like.span = state->activity->span;
    build_note(chart->builder, NOTE_ABSTRACTION,
               "the activity is assumed to run to its end on entry, in no time");
    chart->builder->like.origin = origin;
    run(chart, state->activity, notes->activity, notes->receptions);
}

static void leave_state(struct chart *chart, const struct uml_vertex *state)
{
    const struct region_notes *region = &chart->regions[state->region->index];
    leave_regions(chart, state);
    run(chart, state->exit, notes_of(chart, state)->exit, chart->builder->receptions);
    if (chart->behaviour->exits[state->index] != NULL)
        build_event(chart->builder, chart->behaviour->exits[state->index]);
    forget_what_is_due(chart, state);
    set_state(chart, region->active, NULL);
    set_state(chart, region->last, state->kind == UML_STATE ? state : NULL);
}

void leave_regions(struct chart *chart, const struct uml_vertex *state)
{
    UML_EACH (const struct uml_region, region, regions_of(chart, state)) {
        struct variable *active = chart->regions[region->index].active;
        struct node *end = build_label(chart->builder, NULL);
        UML_EACH (const struct uml_vertex, inner, region->vertices)
            if (active != NULL && inner->kind <= UML_FINAL && builder_has_room(chart->builder)) {
                struct node *next = build_if(chart->builder, holds_state(chart, active, inner));
                leave_state(chart, inner);
                build_jump(chart->builder, end);
                chart->builder->at = next;
            }
        build_at(chart->builder, end);
    }
}

void leave_up_to(struct chart *chart, const struct uml_vertex *state, const struct uml_vertex *scope)
{
    for (; state != NULL && state != scope; state = state->parent)
        leave_state(chart, state);
}

void land(struct chart *chart, const struct uml_vertex *state, const struct sequel *sequel)
{
    const struct uml_vertex *host;
    build_jump(chart->builder, sequel != NULL                   ? sequel->label
                               : find_host(chart, state, &host) ? settle_label(chart, host)
                                                                : rest_label(chart, state));
}

typedef void region_entry(struct chart *chart, const struct uml_region *region, const GPtrArray *targets,
                          const struct sequel *sequel);

static void enter_each(struct chart *chart, const struct uml_vertex *state, region_entry *enter,
                       const GPtrArray *targets, const struct sequel *sequel)
{
    const GPtrArray *regions = regions_of(chart, state);
    for (unsigned i = 0; i + 1 < regions->len; i++) {
        struct sequel *next = UML_NEW(chart->pool, struct sequel);
        *next = (struct sequel){build_label(chart->builder, NULL), regions->pdata[i], sequel};
        enter(chart, regions->pdata[i], targets, next);
        chart->builder->at = next->label;
    }
    if (regions->len > 0)
        enter(chart, regions->pdata[regions->len - 1], targets, sequel);
    else
        complete_simple_state(chart, state, sequel);
}

static void resume_deeply(struct chart *chart, const struct uml_region *region, const GPtrArray *targets,
                          const struct sequel *sequel)
{
    (void)targets;
    resume_region(chart, region, NULL, true, sequel);
}

static void revisit(struct chart *chart, const void *subject, const struct sequel *sequel)
{
    enter_state(chart, subject);
    enter_each(chart, subject, resume_deeply, NULL, sequel);
}

void revisit_state(struct chart *chart, const struct uml_vertex *state, const struct sequel *sequel)
{
    build_jump(chart->builder,
               job_label(chart, revisit, state, sequel,
                         pool_format(chart->pool, "resume %s", notes_of(chart, state)->name)));
}

static void start_region(struct chart *chart, const struct uml_region *region, const struct sequel *sequel)
{
    if (region->initial != NULL && region->initial->outgoing->len > 0) {
        arrive(chart, region->initial, sequel);
        return;
    }
    chart->builder->like.span = region->span;
    build_note(
        chart->builder, NOTE_WARNING,
        pool_format(chart->pool,
                    "%s can be entered, but has no initial transition, so no state in it becomes active",
                    region->state != NULL ? (char *)pool_keep(chart->pool, uml_vertex_describe(region->state))
                                          : "the state machine"));
    land(chart, region->state, sequel);
}

void resume_region(struct chart *chart, const struct uml_region *region, const struct uml_vertex *history,
                   bool is_deep, const struct sequel *sequel)
{
    UML_EACH (const struct uml_vertex, state, region->vertices) {
        if (state->kind != UML_STATE)
            continue;
        struct node *next =
            build_if(chart->builder, holds_state(chart, chart->regions[region->index].last, state));
        if (is_deep && state->regions->len > 0 && chart->runtime == UML_RUNTIME_PLAIN)
            revisit_state(chart, state, sequel);
        else
            arrive(chart, state, sequel);
        chart->builder->at = next;
    }
    if (history != NULL && history->outgoing->len > 0)
        go_on_from(chart, history, sequel);
    else
        start_region(chart, region, sequel);
}

static void enter_region(struct chart *chart, const struct uml_region *region, const GPtrArray *targets,
                         const struct sequel *sequel)
{
    GPtrArray *inside = uml_pool_list(chart->pool);
    for (unsigned i = 0; targets != NULL && i < targets->len; i++)
        for (const struct uml_vertex *outer = targets->pdata[i]; outer != NULL; outer = outer->parent)
            if (outer->region == region)
                g_ptr_array_add(inside, targets->pdata[i]);
    if (inside->len > 0)
        enter_towards(chart, region->state, inside, sequel);
    else if (chart->runtime != UML_RUNTIME_PLAIN && region->state != NULL)
        resume_region(chart, region, NULL, true, sequel);
    else
        start_region(chart, region, sequel);
}

void enter_regions(struct chart *chart, const struct uml_vertex *state, const GPtrArray *targets,
                   const struct sequel *sequel)
{
    enter_each(chart, state, enter_region, targets, sequel);
}

void enter_towards(struct chart *chart, const struct uml_vertex *scope, const GPtrArray *targets,
                   const struct sequel *sequel)
{
    const struct uml_vertex *target = targets->pdata[0], *child = target;
    while (child->parent != scope)
        child = child->parent;
    if (child == target || (target->kind == UML_ENTRY_POINT && target->parent == child)) {
        arrive(chart, target, sequel);
        return;
    }
    enter_state(chart, child);
    if (is_point(target) && target->parent == child)
        arrive(chart, target, sequel);
    else
        enter_regions(chart, child, targets, sequel);
}

static void complete(struct chart *chart, const struct uml_vertex *state, const struct uml_vertex *innermost)
{
    if (state == NULL)
        finish_machine(chart);
    else if (notes_of(chart, state)->is_complete != NULL)
        build_set(chart->builder, notes_of(chart, state)->is_complete, true);
    else if (chart->runtime == UML_RUNTIME_PLAIN)
        choose_completion(chart, state, innermost);
}

struct term *is_finished(struct chart *chart, const struct uml_vertex *state)
{
    struct term *all = term_boolean(chart->pool, true);
    UML_EACH (const struct uml_region, region, regions_of(chart, state)) {
        struct variable *active = chart->regions[region->index].active;
        struct term *any = term_boolean(chart->pool, active == NULL);
        UML_EACH (const struct uml_vertex, final, region->vertices)
            if (final->kind == UML_FINAL && active != NULL)
                any = term_operation(chart->pool, ACTION_OR, any, holds_state(chart, active, final));
        all = term_operation(chart->pool, ACTION_AND, all, any);
    }
    return all;
}

void complete_simple_state(struct chart *chart, const struct uml_vertex *state, const struct sequel *sequel)
{
    if (state != NULL && state->kind == UML_FINAL) {
        struct node *unfinished = build_if(chart->builder, is_finished(chart, state->parent));
        complete(chart, state->parent, state);
        build_at(chart->builder, unfinished);
    } else if (state != NULL) {
        complete(chart, state, state);
    }
    land(chart, state, sequel);
}
