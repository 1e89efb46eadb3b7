/* Plain UML's time and change events, and the timeouts of the FCVA paper (Mendoza, Capel and Pérez, Table 3):
 * entering a state sets a marker, and the transition is due so long after it. */
#include <string.h>

#include "umlrt-import/chart/internal.h"

static const char ORIGIN[] = "origin", RESTING[] = "resting";

static struct term *literal_time(struct chart *chart, const struct uml_trigger *trigger)
{
    const struct uml_time *time = &trigger->time;
    if (time->billionths != 0)
        translation_note_time(chart->behaviour->translation, time->has_unit, trigger->span);
    return term_integer(chart->pool, time->billionths);
}

static struct alarm *add_alarm(struct chart *chart, const struct uml_transition *transition,
                               const struct uml_trigger *trigger, const char *label)
{
    struct alarm *alarm = UML_NEW(chart->pool, struct alarm);
    const char *name = chart->transitions[transition->index].name;
    const struct uml_vertex *host;
    alarm->candidate = (struct candidate){transition, trigger};
    alarm->is_meant = term_boolean(chart->pool, true);
    alarm->channel = behaviour_channel(chart->behaviour, ROLE_TIMEOUT,
                                       pool_format(chart->pool, "%u", chart->alarms->len), NULL);
    alarm->channel->text =
        pool_format(chart->pool, "%s %s", notes_of(chart, anchor_of(transition))->name, label);
    alarm->channel->element = transition->id;
    bool always_leaves = transition->kind == UML_EXTERNAL && transition->guard == NULL &&
                         transition->target->kind <= UML_FINAL && transition->source->kind == UML_STATE &&
                         !find_host(chart, transition->source, &host) &&
                         (trigger == NULL || (trigger->guard == NULL && trigger->kind == UML_ON_TIME &&
                                              trigger->time.is_relative));
    if (!always_leaves)
        alarm->is_armed =
            builder_flag(chart->builder, pool_format(chart->pool, "armed %s", name), SORT_BOOLEAN);
    g_ptr_array_add(chart->alarms, alarm);
    g_ptr_array_add(notes_of(chart, anchor_of(transition))->alarms, alarm);
    return alarm;
}

static const struct uml_vertex *outermost(const struct uml_vertex *vertex)
{
    return vertex->parent != NULL ? outermost(vertex->parent) : vertex;
}

static const bool *find_ways_to(struct chart *chart, const struct uml_vertex *state)
{
    bool *leads_there = pool_array(chart->pool, bool, chart->machine->vertices->len);
    UML_EACH (const struct uml_vertex, vertex, chart->machine->vertices)
        leads_there[vertex->index] = vertex == outermost(state) || chart->machine->regions->len > 1 ||
                                     vertex->kind == UML_DEEP_HISTORY || vertex->kind == UML_SHALLOW_HISTORY;
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        UML_EACH (const struct uml_transition, transition, chart->machine->transitions) {
            bool *from = &leads_there[outermost(transition->source)->index];
            if (!*from && leads_there[outermost(transition->target)->index])
                *from = has_grown = true;
        }
    }
    return leads_there;
}

/* The variable that keeps a computed delay from the state's entry on. */
static struct term *kept_delay(struct chart *chart, const struct action_code *code)
{
    struct node *at = chart->builder->at;
    chart->builder->at = build_label(chart->builder, NULL);
    struct term *delay = lower_duration(chart->builder, code);
    chart->builder->at = at;
    return delay;
}

static struct alarm *declare_time(struct chart *chart, const struct uml_transition *transition,
                                  const struct uml_trigger *trigger)
{
    const struct uml_time *time = &trigger->time;
    const char *text = time->code != NULL ? time->code->text : "";
    struct alarm *alarm = add_alarm(chart, transition, trigger, time->is_relative ? "after" : "at");
    chart->builder->like.span = trigger->span;
    alarm->is_absolute = !time->is_relative;
    alarm->marker = alarm->is_absolute
                        ? ORIGIN
                        : pool_format(chart->pool, "since %s",
                                      chart->behaviour->enters[anchor_of(transition)->index]->subject);
    if (time->is_literal)
        alarm->duration = literal_time(chart, trigger);
    else if (time->code == NULL)
        alarm->duration = term_unknown(chart->pool, SORT_INTEGER, "a time that the model does not give");
    else
        alarm->duration =
            alarm->is_absolute ? lower_duration(chart->builder, time->code) : kept_delay(chart, time->code);
    if (alarm->is_absolute) {
        build_note(chart->builder, NOTE_ABSTRACTION,
                   pool_format(chart->pool, "`at %s` is counted from the start of the system", text));
        build_node(chart->builder, NODE_MARK)->text = ORIGIN;
        build_set(chart->builder, alarm->is_armed, true);
        alarm->may_matter = find_ways_to(chart, anchor_of(transition));
    }
    return alarm;
}

/* Each run takes all the times that do not say `after` or `at` in one of the two senses. */
static void declare_either_time(struct chart *chart, const struct uml_transition *transition,
                                const struct uml_trigger *trigger)
{
    struct builder *builder = chart->builder;
    if (chart->times_are_absolute == NULL) {
        chart->times_are_absolute = builder_flag(builder, "absolute", SORT_BOOLEAN);
        struct node *relative = build_either(chart, "takes times as `at`", "takes times as `after`");
        build_set(builder, chart->times_are_absolute, true);
        build_at(builder, relative);
    }
    struct term *is_absolute = builder_read(builder, chart->times_are_absolute);
    struct uml_trigger *absolute = UML_NEW(chart->pool, struct uml_trigger);
    *absolute = *trigger;
    absolute->time.is_relative = false;
    declare_time(chart, transition, trigger)->is_meant = term_not(chart->pool, is_absolute);
    declare_time(chart, transition, absolute)->is_meant = is_absolute;
    build_note(builder, NOTE_ABSTRACTION,
               pool_format(chart->pool,
                           "the time event '%s' does not say `after` or `at`, so it may be either; write the "
                           "word before its time",
                           trigger->time.code != NULL ? trigger->time.code->text : ""));
}

static struct term *condition_of(struct chart *chart, const struct alarm *alarm)
{
    const struct action_code *code = alarm->candidate.trigger->condition;
    if (code == NULL)
        return term_unknown(chart->pool, SORT_BOOLEAN, "a condition that the model does not give");
    return lower_guard(chart->builder, &(struct piece){.code = code,
                                                       .origin = builder_origin(chart->builder, code->owner,
                                                                                NULL, code->span, NULL),
                                                       .receptions = chart->builder->receptions});
}

/* Whether the condition depends on the outside world is known only once all code has been seen. */
static void declare_change(struct chart *chart, const struct uml_transition *transition,
                           const struct uml_trigger *trigger)
{
    struct builder *builder = chart->builder;
    struct alarm *alarm = add_alarm(chart, transition, trigger, "when");
    alarm->is_outside = build_assign(builder, builder_temporary(builder, "outside", SORT_BOOLEAN),
                                     term_boolean(chart->pool, false));
    alarm->has_occurred = builder_flag(
        builder, pool_format(chart->pool, "occurred %s", chart->transitions[transition->index].name),
        SORT_BOOLEAN);
    build_set(builder, alarm->has_occurred, false);
    build_set(builder, alarm->is_armed, false);
    struct node *at = builder->at;
    alarm->sample = builder->at = build_label(builder, NULL);
    condition_of(chart, alarm);
    builder->at = at;
}

static struct term *is_outside(struct chart *chart, const struct alarm *alarm)
{
    return builder_read(chart->builder, alarm->is_outside->variable);
}

/* A change event occurs when its condition, having been false, is true at the end of a step. That may be the
 * step that enters its state, so it is watched in every state. */
void alarms_sample_changes(struct chart *chart)
{
    struct builder *builder = chart->builder;
    UML_EACH (const struct alarm, alarm, chart->alarms) {
        if (alarm->marker != NULL)
            continue;
        struct node *end = build_if(builder, term_not(chart->pool, is_outside(chart, alarm)));
        struct term *holds = condition_of(chart, alarm);
        struct term *has_risen =
            term_operation(chart->pool, ACTION_AND, holds, builder_read(builder, alarm->is_armed));
        build_assign(
            builder, alarm->has_occurred,
            term_operation(chart->pool, ACTION_OR, builder_read(builder, alarm->has_occurred), has_risen));
        build_assign(builder, alarm->is_armed, term_not(chart->pool, holds));
        build_at(builder, end);
    }
}

void alarms_declare(struct chart *chart)
{
    UML_EACH (const struct uml_transition, transition, chart->machine->transitions) {
        struct transition_notes *notes = &chart->transitions[transition->index];
        const struct annotation *annotation = notes->annotation;
        if (anchor_of(transition) == NULL)
            continue;
        if (annotation != NULL && annotation->since != NULL)
            notes->length = lower_duration(chart->builder, &annotation->length);
        if (annotation != NULL && annotation->is_timeout) {
            struct alarm *alarm = add_alarm(chart, transition, NULL, "timeout");
            alarm->marker = annotation->since;
            alarm->duration = notes->length;
            alarm->offset = annotation->offset;
        } else if (notes->length != NULL) {
            g_ptr_array_add(chart->windows, (void *)transition);
        }
        UML_EACH (const struct uml_trigger, trigger, transition->triggers)
            if (trigger->kind == UML_ON_TIME && trigger->time.is_sense_assumed)
                declare_either_time(chart, transition, trigger);
            else if (trigger->kind == UML_ON_TIME)
                declare_time(chart, transition, trigger);
            else if (trigger->kind == UML_ON_CHANGE)
                declare_change(chart, transition, trigger);
        if (notes->is_label) {
            struct uml_trigger *trigger = UML_NEW(chart->pool, struct uml_trigger);
            *trigger = (struct uml_trigger){.kind = UML_ON_CHANGE, .span = transition->span};
            declare_change(chart, transition, trigger);
        }
    }
    alarms_sample_changes(chart);
}

/* An attribute that the model neither initialises nor sets belongs to the outside world. */
static struct term *find_outside(struct term *term, void *data)
{
    struct variable *variable = term->variable;
    if (variable != NULL)
        variable->is_volatile |= variable->is_unset;
    *(bool *)data |= term->kind == TERM_UNKNOWN || (variable != NULL && variable->is_volatile);
    return NULL;
}

void alarms_finish(struct chart *chart)
{
    UML_EACH (const struct alarm, alarm, chart->alarms) {
        if (alarm->marker != NULL)
            continue;
        g_autoptr(GPtrArray) reached = g_ptr_array_new();
        g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
        bool is_outside = alarm->candidate.trigger->condition == NULL, has_begun = false;
        g_ptr_array_add(reached, alarm->sample);
        UML_EACH (struct node, node, reached) {
            struct node **next;
            if (has_begun)
                node_rewrite_terms(chart->pool, node, find_outside, &is_outside);
            has_begun |= node->kind == NODE_ASSIGN; /* every guard starts by forgetting its result */
            for (unsigned i = 0; (next = node_successor(node, i)) != NULL; i++)
                if (g_hash_table_add(seen, *next))
                    g_ptr_array_add(reached, *next);
        }
        alarm->is_outside->term = term_boolean(chart->pool, is_outside);
    }
}

void alarms_start(struct chart *chart, const struct uml_vertex *state, struct event *entry)
{
    UML_EACH (struct alarm, alarm, notes_of(chart, state)->alarms) {
        const struct uml_trigger *trigger = alarm->candidate.trigger;
        if (alarm->marker == NULL || alarm->is_absolute)
            continue;
        if (trigger != NULL)
            entry->marker = alarm->marker;
        if (trigger != NULL && !trigger->time.is_literal && trigger->time.code != NULL)
            lower_duration(chart->builder, trigger->time.code);
        if (alarm->is_armed != NULL)
            build_set(chart->builder, alarm->is_armed, true);
    }
}

void alarms_abandon(struct chart *chart, const struct uml_vertex *state)
{
    UML_EACH (const struct alarm, alarm, chart->alarms)
        if (alarm->is_absolute && state->parent == NULL && !alarm->may_matter[state->index])
            build_set(chart->builder, alarm->is_armed, false);
}

void alarms_stop(struct chart *chart, const struct uml_vertex *state)
{
    UML_EACH (const struct alarm, alarm, notes_of(chart, state)->alarms)
        if (alarm->marker != NULL && alarm->is_armed != NULL && !alarm->is_absolute)
            build_set(chart->builder, alarm->is_armed, false);
}

bool is_same_change(const struct uml_trigger *one, const struct uml_trigger *other)
{
    return one != NULL && other != NULL && one->condition != NULL && other->condition != NULL &&
           strcmp(one->condition->text, other->condition->text) == 0;
}

static bool is_inner_change(const struct alarm *alarm)
{
    return alarm->marker == NULL && alarm->candidate.trigger->condition != NULL;
}

void alarms_watch_changes(struct chart *chart)
{
    alarms_sample_changes(chart);
    UML_EACH (const struct alarm, alarm, chart->alarms)
        if (is_inner_change(alarm)) {
            build_node(chart->builder, NODE_MARK)->text = RESTING;
            return;
        }
}

static bool may_be_awaited(struct chart *chart, const struct alarm *alarm, const struct uml_vertex *state)
{
    return !term_is(is_active_at(chart, anchor_of(alarm->candidate.transition), state), false);
}

/* Of the change events with its condition, the first that the state may wait for, or else the first. */
static const struct alarm *speaker_of(struct chart *chart, const struct alarm *alarm,
                                      const struct uml_vertex *state)
{
    const struct alarm *first = NULL;
    UML_EACH (const struct alarm, twin, chart->alarms) {
        if (!is_same_change(alarm->candidate.trigger, twin->candidate.trigger))
            continue;
        if (may_be_awaited(chart, twin, state))
            return twin;
        first = first != NULL ? first : twin;
    }
    return first;
}

/* Where nothing waits for the alarm, it passes without an event. */
static struct arm *add_alarm_arm(struct chart *chart, const struct alarm *alarm,
                                 const struct uml_vertex *state, struct node *wait)
{
    chart->builder->like.name = alarm->channel->text;
    chart->builder->like.span = alarm->candidate.transition->span;
    return add_step(chart, wait, may_be_awaited(chart, alarm, state) ? event_new(alarm->channel) : NULL,
                    NULL);
}

static void ring(struct chart *chart, const struct alarm *alarm, const struct uml_vertex *state,
                 struct node *wait)
{
    bool is_awaited = may_be_awaited(chart, alarm, state);
    if (is_awaited)
        fire_in(chart, state, &alarm->candidate);
    build_jump(chart->builder, is_awaited ? rest_label(chart, state) : wait);
}

static void add_time_arm(struct chart *chart, const struct alarm *alarm, const struct uml_vertex *state,
                         struct node *wait)
{
    struct arm *arm = add_alarm_arm(chart, alarm, state, wait);
    arm->marker = alarm->marker;
    arm->duration = alarm->duration;
    arm->offset = alarm->offset;
    arm->condition = alarm->is_meant;
    if (alarm->is_armed != NULL) {
        arm->condition = both(chart, arm->condition, builder_read(chart->builder, alarm->is_armed));
        build_set(chart->builder, alarm->is_armed, false);
    }
    ring(chart, alarm, state, wait);
}

/* A change event that has occurred is in the pool: it is taken at once, in any order with what else is. */
static void add_occurred_arm(struct chart *chart, const struct alarm *alarm, const struct uml_vertex *state,
                             struct node *wait)
{
    struct arm *arm = add_alarm_arm(chart, alarm, state, wait);
    arm->marker = RESTING;
    arm->duration = term_integer(chart->pool, 0);
    arm->condition = builder_read(chart->builder, alarm->has_occurred);
    UML_EACH (const struct alarm, twin, chart->alarms)
        if (is_same_change(alarm->candidate.trigger, twin->candidate.trigger))
            build_set(chart->builder, twin->has_occurred, false);
    ring(chart, alarm, state, wait);
}

static void add_outside_arm(struct chart *chart, const struct alarm *alarm, const struct uml_vertex *state,
                            struct node *wait)
{
    const struct uml_transition *transition = alarm->candidate.transition;
    add_alarm_arm(chart, alarm, state, wait)->condition =
        both(chart, is_active_at(chart, anchor_of(transition), state), is_outside(chart, alarm));
    build_note(chart->builder, NOTE_ABSTRACTION,
               chart->transitions[transition->index].is_label
                   ? pool_format(chart->pool,
                                 "transition '%s' has a name but no trigger, so it may fire at any time, or "
                                 "never; with no name it would fire on completion",
                                 transition->name)
                   : "a change event that depends on the outside world may occur at any time");
    ring(chart, alarm, state, wait);
}

void alarms_add_arms(struct chart *chart, const struct uml_vertex *state, struct node *wait)
{
    UML_EACH (const struct alarm, alarm, chart->alarms) {
        bool is_awaited = may_be_awaited(chart, alarm, state);
        if (alarm->marker != NULL && (is_awaited || alarm->is_absolute))
            add_time_arm(chart, alarm, state, wait);
        if (alarm->marker == NULL && is_awaited)
            add_outside_arm(chart, alarm, state, wait);
        if (is_inner_change(alarm) && speaker_of(chart, alarm, state) == alarm)
            add_occurred_arm(chart, alarm, state, wait);
    }
}
