/* Between steps: what the capsule waits for in each state, and which transitions a message brings up. */
#include <string.h>

#include "umlrt-import/chart/internal.h"

/* What starts a step: a message, or the alarm of one transition. */
struct occurrence {
    const struct reception *reception;
    const struct candidate *only;
};

bool has_window(const struct chart *chart, const struct uml_transition *transition)
{
    const struct annotation *annotation = chart->transitions[transition->index].annotation;
    return annotation != NULL && annotation->since != NULL && !annotation->is_timeout;
}

/* UML's wildcard stands for the signals that no other transition of its state names, whatever the guards. */
static void drop_wildcards_beside_names(GArray *candidates)
{
    bool is_named = false;
    for (unsigned i = 0; i < candidates->len; i++)
        is_named |= g_array_index(candidates, struct candidate, i).trigger->kind != UML_ON_ANY;
    for (unsigned i = candidates->len; is_named && i-- > 0;)
        if (g_array_index(candidates, struct candidate, i).trigger->kind == UML_ON_ANY)
            g_array_remove_index(candidates, i);
}

static GArray *candidates_in(struct chart *chart, const struct uml_vertex *state,
                             const struct occurrence *occurrence)
{
    GArray *candidates = candidates_new();
    if (occurrence->only != NULL && state != NULL && anchor_of(occurrence->only->transition) == state)
        g_array_append_val(candidates, *occurrence->only);
    UML_EACH (const struct uml_transition, transition, notes_of(chart, state)->transitions)
        UML_EACH (const struct uml_trigger, trigger, transition->triggers)
            if (occurrence->only != NULL
                    ? trigger != occurrence->only->trigger &&
                          is_same_change(trigger, occurrence->only->trigger)
                    : !has_window(chart, transition) && trigger_matches(trigger, occurrence->reception))
                g_array_append_val(candidates, ((struct candidate){transition, trigger}));
    if (chart->runtime == UML_RUNTIME_PLAIN && occurrence->only == NULL)
        drop_wildcards_beside_names(candidates);
    return candidates;
}

static bool is_deferred(const struct uml_vertex *state, const struct reception *reception)
{
    UML_EACH (const struct uml_trigger, trigger, state->deferred)
        if (reception != NULL && trigger_matches(trigger, reception))
            return true;
    return false;
}

/* Whether a state within `outer` defers the message, which keeps it from the transitions of `outer`. The
 * graph rests at `state`. */
static struct term *is_held_within(struct chart *chart, const struct uml_vertex *outer,
                                   const struct uml_vertex *state, const struct reception *reception)
{
    struct term *any = term_boolean(chart->pool, false);
    UML_EACH (const struct uml_vertex, inner, chart->deferring)
        if (inner != outer && lies_in(outer, inner) && is_deferred(inner, reception))
            any = term_operation(chart->pool, ACTION_OR, any, is_active_at(chart, inner, state));
    return any;
}

/* Every guard is evaluated before any transition fires, and inner transitions come before outer ones. Adds to
 * `*is_kept` whether a state defers the message while nothing in it fires. */
static struct term *mark_within(struct chart *chart, const struct uml_vertex *host,
                                const struct uml_vertex *state, const struct occurrence *occurrence,
                                struct term **is_kept)
{
    struct term *any = term_boolean(chart->pool, false);
    UML_EACH (const struct uml_region, region, regions_of(chart, state))
        UML_EACH (const struct uml_vertex, inner, region->vertices)
            if (inner->kind == UML_STATE)
                any = either(chart, any, mark_within(chart, host, inner, occurrence, is_kept));
    g_autoptr(GArray) candidates = candidates_in(chart, state, occurrence);
    if (candidates->len > 0) {
        struct node *end = build_if(
            chart->builder, both(chart, is_active_at(chart, state, host), term_not(chart->pool, any)));
        build_unless(chart->builder,
                     term_not(chart->pool, is_held_within(chart, state, host, occurrence->reception)), end);
        any = either(chart, any, mark_enabled(chart, candidates, true));
        build_at(chart->builder, end);
    }
    if (state != host && is_deferred(state, occurrence->reception))
        *is_kept = either(chart, *is_kept,
                          both(chart, is_active_at(chart, state, host), term_not(chart->pool, any)));
    return any;
}

/* In PSSM a state that defers a message keeps it from the other regions too; in UML 2.5 it does not. */
static void dispatch_in_host(struct chart *chart, const struct uml_vertex *host,
                             const struct occurrence *occurrence)
{
    struct term *is_kept = term_boolean(chart->pool, false);
    struct node *idle = build_if(chart->builder, mark_within(chart, host, host, occurrence, &is_kept));
    if (!term_is(is_kept, false)) {
        build_unless(chart->builder, both(chart, is_kept, follows_reference(chart)),
                     settle_label(chart, host));
        UML_EACH (const struct uml_transition, transition, chart->machine->transitions)
            if (chart->transitions[transition->index].is_pending != NULL)
                build_set(chart->builder, chart->transitions[transition->index].is_pending, false);
    } else {
        build_jump(chart->builder, settle_label(chart, host));
    }
    build_at(chart->builder, idle);
}

/* Goes on only if the occurrence fires nothing. */
static void dispatch(struct chart *chart, const struct uml_vertex *state, const struct occurrence *occurrence)
{
    const struct uml_vertex *host, *outer = state;
    forget_defaults(chart);
    if (find_host(chart, state, &host)) {
        dispatch_in_host(chart, host, occurrence);
        outer = host != NULL ? host->parent : NULL;
    }
    for (; outer != NULL; outer = outer->parent) {
        g_autoptr(GArray) candidates = candidates_in(chart, outer, occurrence);
        struct node *held =
            build_if(chart->builder,
                     term_not(chart->pool, is_held_within(chart, outer, state, occurrence->reception)));
        choose_transition(chart, candidates, state);
        build_at(chart->builder, held);
    }
}

void fire_in(struct chart *chart, const struct uml_vertex *state, const struct candidate *candidate)
{
    dispatch(chart, state, &(struct occurrence){.only = candidate});
}

void publish_attributes(struct chart *chart)
{
    struct builder *builder = chart->builder;
    struct channel *channel = behaviour_channel(chart->behaviour, ROLE_PUBLISH, "", NULL);
    if (channel->fields->len == 0)
        return;
    struct node *end = build_if(builder, builder_read(builder, builder->changed));
    struct event *event = build_event(builder, channel);
    unsigned field = 0;
    UML_EACH (struct variable, attribute, chart->behaviour->attributes)
        if (attribute->is_observed)
            event->given[field++] = builder_read(builder, attribute);
    build_set(builder, builder->changed, false);
    build_at(builder, end);
}

static void end_step(struct chart *chart)
{
    struct builder *builder = chart->builder;
    publish_attributes(chart);
    if (chart->behaviour->translation->watches_steps)
        build_signal(builder, ROLE_REST);
    UML_EACH (const struct uml_port, port, chart->behaviour->class->ports) {
        if (port->protocol->kind != UML_PROTOCOL_USER)
            continue;
        struct node *next = build_if(builder, builder_equals(builder, builder->caller, port->index + 1));
        struct event *event =
            build_event(builder, message_channel(builder, ROLE_REPLY, port, NULL, PRIORITY_NORMAL));
        event->given[0] = channel_has_index(event->channel) ? builder_read(builder, builder->index) : NULL;
        build_at(builder, next);
    }
    if (chart->behaviour->translation->settings.single_scheduler) {
        struct node *end = build_if(builder, term_not(chart->pool, builder_read(builder, builder->invoked)));
        build_signal(builder, ROLE_DONE);
        build_at(builder, end);
    }
}

struct arm *add_step(struct chart *chart, struct node *wait, struct event *event,
                     const struct uml_port *invoked)
{
    struct builder *builder = chart->builder;
    struct arm *arm = node_add_arm(chart->behaviour, wait, builder->at = build_label(builder, NULL));
    arm->event = event;
    build_set(builder, builder->changed, false);
    build_set(builder, builder->caller, invoked != NULL ? invoked->index + 1 : 0);
    build_set(builder, builder->invoked, invoked != NULL);
    return arm;
}

/* Adds the ways in which the message can arrive, and goes on from where they meet. */
static void add_arrivals(struct chart *chart, struct node *wait, const struct reception *reception)
{
    struct builder *builder = chart->builder;
    const struct uml_port *port = reception->port;
    enum uml_protocol_kind kind = port != NULL ? port->protocol->kind : UML_PROTOCOL_USER;
    const enum role roles[] = {kind == UML_PROTOCOL_TIMING ? ROLE_TIMEOUT : ROLE_TAKE, ROLE_RETAKE,
                               ROLE_SERVE};
    struct node *taken = build_label(builder, NULL);
    for (size_t i = 0; i < (port != NULL && kind == UML_PROTOCOL_USER ? 3 : 2); i++) {
        struct arm *arm = add_step(chart, wait, reception_event(builder, roles[i], reception),
                                   roles[i] == ROLE_SERVE ? port : NULL);
        if (kind == UML_PROTOCOL_EXTERNAL && i == 0) {
            arm->condition = builder_read(builder, port_enabled(builder, port));
            build_set(builder, port_enabled(builder, port), false);
        }
        build_jump(builder, taken);
    }
    builder->at = taken;
}

/* A message with an enabling interval is on offer during that interval only. Tells whether it has one. */
static bool add_windows(struct chart *chart, const struct uml_vertex *state, struct node *wait,
                        const struct reception *reception, struct node *drop)
{
    bool has_one = false;
    UML_EACH (const struct uml_transition, transition, chart->windows) {
        struct term *is_active = is_active_at(chart, anchor_of(transition), state);
        UML_EACH (const struct uml_trigger, trigger, transition->triggers) {
            if (term_is(is_active, false) || !trigger_matches(trigger, reception))
                continue;
            const struct transition_notes *notes = &chart->transitions[transition->index];
            struct arm *arm =
                add_step(chart, wait, reception_event(chart->builder, ROLE_TAKE, reception), NULL);
            arm->condition = is_active;
            arm->marker = notes->annotation->since;
            arm->offset = notes->annotation->offset;
            arm->duration = notes->length;
            arm->is_window = has_one = true;
            reception_prepare(chart->builder, reception);
            fire_in(chart, state, &(struct candidate){transition, trigger});
            build_jump(chart->builder, drop);
        }
    }
    return has_one;
}

static bool is_triggered(struct chart *chart, const struct uml_vertex *state,
                         const struct reception *reception)
{
    UML_EACH (const struct uml_vertex, other, chart->machine->vertices) {
        if (other->kind != UML_STATE || term_is(is_active_at(chart, other, state), false))
            continue;
        g_autoptr(GArray) candidates =
            candidates_in(chart, other, &(struct occurrence){.reception = reception});
        if (candidates->len > 0)
            return true;
    }
    return false;
}

static void add_crash(struct chart *chart, struct node *wait)
{
    if (chart->crashed != NULL)
        node_add_arm(chart->behaviour, wait, chart->crashed)->event =
            event_new(behaviour_channel(chart->behaviour, ROLE_CRASH, "", NULL));
}

static void add_destruction(struct chart *chart, struct node *wait)
{
    if (chart->perished != NULL)
        node_add_arm(chart->behaviour, wait, chart->perished)->event =
            event_new(behaviour_channel(chart->behaviour, ROLE_PERISH, "", NULL));
}

/* Plain UML keeps a deferred signal until the configuration changes. */
static void defer_or_drop(struct chart *chart, const struct uml_vertex *state,
                          const struct reception *reception, struct node *drop)
{
    struct term *is_held = is_held_within(chart, NULL, state, reception);
    build_unless(chart->builder, is_held, drop);
    if (!term_is(is_held, false))
        reception_defer(chart->builder, reception);
    build_jump(chart->builder, rest_label(chart, state));
}

/* The run-time hands a message that triggers nothing to the capsule's own operation, if it has one. */
static void handle_unexpected(struct chart *chart)
{
    UML_EACH (const struct uml_operation, operation, chart->behaviour->class->operations) {
        if (chart->runtime == UML_RUNTIME_PLAIN || operation->body == NULL ||
            operation->parameters->len > 0 || strcmp(operation->name, "unexpectedMessage") != 0)
            continue;
        struct action_code *call = UML_NEW(chart->pool, struct action_code);
        *call = (struct action_code){.text = "unexpectedMessage();",
                                     .language = "C++",
                                     .owner = operation->body->owner,
                                     .span = operation->span};
        lower_action(chart->builder,
                     &(struct piece){.code = call,
                                     .origin = builder_origin(chart->builder, call->owner, operation->name,
                                                              call->span, NULL),
                                     .receptions = chart->builder->receptions});
    }
}

/* Papyrus-RT does not call that if the message has transitions and their guards fail. */
static void drop_unnoticed(struct chart *chart, const struct uml_vertex *state)
{
    build_signal(chart->builder, ROLE_DROP);
    build_jump(chart->builder, rest_label(chart, state));
}

static void rest(struct chart *chart, const void *subject)
{
    const struct uml_vertex *state = subject;
    struct builder *builder = chart->builder;
    const char *name = notes_of(chart, state)->name;
    if (chart->alarms->len > 0)
        publish_attributes(chart);
    alarms_watch_changes(chart);
    end_step(chart);
    struct node *wait = build_node(builder, NODE_WAIT), *drop = builder->at;
    wait->name = name;
    builder->like.name = pool_format(chart->pool, "%s drops", name);
    build_signal(builder, ROLE_DROP);
    handle_unexpected(chart);
    build_jump(builder, rest_label(chart, state));
    UML_EACH (const struct reception, reception, builder->receptions) {
        builder->like.name = pool_format(chart->pool, "%s on %s", name, reception->message->name);
        if (add_windows(chart, state, wait, reception, drop) && !is_triggered(chart, state, reception))
            continue;
        add_arrivals(chart, wait, reception);
        reception_prepare(builder, reception);
        if (chart->runtime != UML_RUNTIME_PAPYRUS_RT)
            dispatch(chart, state, &(struct occurrence){.reception = reception});
        else if (generator_dispatch(chart, state, reception))
            drop_unnoticed(chart, state);
        defer_or_drop(chart, state, reception, drop);
    }
    alarms_add_arms(chart, state, wait);
    if (notes_of(chart, state)->scheduler != NULL)
        strands_add_arms(chart, state, wait);
    add_crash(chart, wait);
    add_destruction(chart, wait);
}

struct node *rest_label(struct chart *chart, const struct uml_vertex *state)
{
    return job_label(chart, rest, state, pool_format(chart->pool, "reach %s", notes_of(chart, state)->name));
}

struct node *build_idle(struct chart *chart, const char *name, bool is_dropping, struct node **after_step)
{
    struct builder *builder = chart->builder;
    builder->like.name = pool_format(chart->pool, "reach %s", name);
    *after_step = builder->at = build_label(builder, NULL);
    end_step(chart);
    struct node *wait = build_node(builder, NODE_WAIT), *drop = builder->at;
    wait->name = name;
    if (is_dropping)
        build_signal(builder, ROLE_DROP);
    build_jump(builder, *after_step);
    UML_EACH (const struct reception, reception, builder->receptions) {
        add_arrivals(chart, wait, reception);
        build_jump(builder, drop);
    }
    add_destruction(chart, wait);
    return wait;
}

static void finish(struct chart *chart, const void *subject)
{
    (void)subject;
    /* A machine that has ended must not block those that still send to it. Wiring ends it if none does. */
    struct node *from = chart->builder->at;
    build_idle(chart, "finished", true, &from->next)->is_final = true;
}

void finish_machine(struct chart *chart)
{
    build_jump(chart->builder, job_label(chart, finish, NULL, "finish"));
}

static void maroon(struct chart *chart, const void *subject)
{
    (void)subject;
    struct node *from = chart->builder->at;
    add_crash(chart, build_idle(chart, "marooned", true, &from->next));
}

void maroon_machine(struct chart *chart)
{
    build_jump(chart->builder, job_label(chart, maroon, NULL, "maroon"));
}
