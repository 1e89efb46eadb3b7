/* This follows monitor.c step by step, but an open duty has a clock instead of a count of the tocks left. The
 * tock that ends a duty is followed by a silent edge.
 *
 * While a condition on the state holds, each tock may begin a duty anew. If only the latest run through that
 * duty matters, it is `held`: it never ends by time, and gets its clock once the condition no longer holds.
 */
#include "cctl2cspt/monitor/clocked.h"

#include <string.h>

#include "cctl2cspt/monitor/duties.h"
#include "cspt/compile/timed/cases.h"

enum { MOST_OF_ONE_DUTY = 12 };

/* A location's data is the fluents, and then these by falling duty, the oldest first. It has no padding. */
struct open_duty {
    uint32_t duty;
    uint16_t held;
    uint16_t clock; /* 0 if it has none; while a state is in the making, the clock that it copies */
    int64_t length; /* it ends when its clock reaches this; 0 if time does not end it */
};

struct clocked_monitor {
    struct duties *duties;
    enum watch watch;
    struct event_set *events; /* those that it tells apart */
    size_t fluent_bytes;
    /* The state in the making. */
    uint64_t *fluents;
    GArray *open, *kept;
    GPtrArray *due;
    GByteArray *data;
    bool *begun;
    bool broken;
};

struct clocked_monitor *clocked_monitor_new(const struct formula *formula, enum watch watch)
{
    struct duties *duties = duties_new(formula);
    g_assert(duties->fragment != FRAGMENT_NONE);
    g_autofree struct event_set *mentioned = formula_events(formula),
                                *others = event_set_new((event_id[]){EVENT_TICK, EVENT_OTHER}, 2);
    size_t words = duties->fluents.distinct->len / 64 + 1;
    struct clocked_monitor *monitor = g_new(struct clocked_monitor, 1);
    *monitor = (struct clocked_monitor){
        .duties = duties,
        .watch = watch,
        .events = event_set_union(mentioned, others),
        .fluent_bytes = words * sizeof(uint64_t),
        .fluents = g_new0(uint64_t, words),
        .open = g_array_new(false, false, sizeof(struct open_duty)),
        .kept = g_array_new(false, false, sizeof(struct open_duty)),
        .due = g_ptr_array_new(),
        .data = g_byte_array_new(),
        .begun = g_new0(bool, duties->items->len + 1),
    };
    return monitor;
}

void clocked_monitor_free(struct clocked_monitor *monitor)
{
    if (monitor == NULL)
        return;
    duties_free(monitor->duties);
    g_free(monitor->events);
    g_free(monitor->fluents);
    g_array_unref(monitor->open);
    g_array_unref(monitor->kept);
    g_ptr_array_unref(monitor->due);
    g_byte_array_unref(monitor->data);
    g_free(monitor->begun);
    g_free(monitor);
}

static struct open_duty *open_at(const GArray *open, size_t index)
{
    return &g_array_index(open, struct open_duty, index);
}

/* A pending [e] lasts until the next event or tock. */
static int64_t length_of(const struct duty *duty)
{
    return duty->events != NULL ? 1 : duty->length == FORMULA_UNBOUNDED ? 0 : (int64_t)duty->length;
}

static enum stronger stronger_of(const struct duty *duty)
{
    return duty->events != NULL ? STRONGER_LATER : length_of(duty) == 0 ? STRONGER_EARLIER : duty->stronger;
}

/* The clauses that fall due when time ends the duty, or NULL. */
static GArray *after_time(const struct duty *duty)
{
    bool none =
        duty->afterwards->len == 0 || (duty->events != NULL && !event_set_has(duty->events, EVENT_TOCK));
    return none ? NULL : duty->afterwards;
}

static bool holds(const struct clocked_monitor *monitor, event_id position, const struct formula *condition)
{
    return fluents_evaluate(&monitor->duties->fluents, monitor->fluents, 0, position, condition);
}

static void apply(struct clocked_monitor *monitor, event_id position, const GArray *clauses)
{
    monitor->broken |= !duties_apply(monitor->duties, clauses, monitor->fluents, position, monitor->begun);
}

/* Adds a run through a duty that begins now to the `others` of that duty, which are the last of those kept.
 */
static void begin(struct clocked_monitor *monitor, struct cases *cases, uint32_t index, size_t others,
                  bool again)
{
    const struct duty *duty = duty_at(monitor->duties, index);
    struct open_duty fresh = {index, .length = length_of(duty)};
    struct open_duty *last = others == 0 ? NULL : open_at(monitor->kept, monitor->kept->len - 1);
    enum stronger stronger = stronger_of(duty);
    timed_note_constant(cases->automaton, fresh.length);
    /* One that lasts a single tock ends at each, and is begun again by that silent edge. */
    if (again && stronger == STRONGER_NEITHER && fresh.length > 1)
        timed_give_up(cases->automaton, "the formula starts a clock at every instant");
    fresh.held = again && stronger == STRONGER_LATER && (fresh.length > 1 || after_time(duty) == NULL);
    if (last != NULL && stronger == STRONGER_LATER)
        *last = fresh;
    else if (last == NULL || (stronger == STRONGER_NEITHER && cases_reach(cases, last->clock, 1)))
        g_array_append_val(monitor->kept, fresh);
    if (others > MOST_OF_ONE_DUTY)
        timed_give_up(cases->automaton, "the formula has too many requests waiting at once");
}

static void take_kept(struct clocked_monitor *monitor)
{
    GArray *emptied = g_array_set_size(monitor->open, 0);
    monitor->open = monitor->kept;
    monitor->kept = emptied;
}

/* `position` is an event, or EVENT_TAU for a state position. Looking `again` is what every further tock does.
 */
static void look(struct clocked_monitor *monitor, struct cases *cases, event_id position, bool again)
{
    guint end = 0;
    for (uint32_t index = monitor->duties->items->len; index-- > 0;) {
        const struct duty *duty = duty_at(monitor->duties, index);
        guint first = end;
        while (end < monitor->open->len && open_at(monitor->open, end)->duty == index)
            end++;
        bool begun = monitor->begun[index];
        monitor->begun[index] = false;
        if (first == end && !begun)
            continue;
        apply(monitor, position, duty->during);
        if (duty->ends != NULL && holds(monitor, position, duty->ends))
            continue;
        for (guint i = first; i < end; i++)
            g_array_append_vals(monitor->kept, open_at(monitor->open, i), 1);
        if (begun)
            begin(monitor, cases, index, end - first, again);
    }
    take_kept(monitor);
}

static void look_at_state(struct clocked_monitor *monitor, struct cases *cases)
{
    for (guint i = 0; i < monitor->due->len; i++)
        apply(monitor, EVENT_TAU, monitor->due->pdata[i]);
    look(monitor, cases, EVENT_TAU, false);
    if (!monitor->broken)
        look(monitor, cases, EVENT_TAU, true);
}

static const struct location_kind MONITOR;

static struct clocked_monitor *monitor_of(const struct location *location)
{
    return (struct clocked_monitor *)location->details;
}

static const struct open_duty *first_open(const struct location *location)
{
    return (const struct open_duty *)((const char *)location->data + monitor_of(location)->fluent_bytes);
}

static size_t open_count(const struct location *location)
{
    return (location->size - monitor_of(location)->fluent_bytes) / sizeof(struct open_duty);
}

static void reset(struct clocked_monitor *monitor)
{
    g_array_set_size(monitor->open, 0);
    g_array_set_size(monitor->kept, 0);
    g_ptr_array_set_size(monitor->due, 0);
    memset(monitor->begun, 0, monitor->duties->items->len);
    monitor->broken = false;
}

static struct location *store(struct timed_automaton *automaton, struct clocked_monitor *monitor,
                              struct sources *sources)
{
    if (monitor->broken)
        return automaton->broken;
    g_byte_array_set_size(monitor->data, 0);
    g_byte_array_append(monitor->data, (const guint8 *)monitor->fluents, monitor->fluent_bytes);
    for (guint i = 0; i < monitor->open->len; i++) {
        struct open_duty open = *open_at(monitor->open, i);
        open.clock = open.length == 0 || open.held ? 0 : sources_add(automaton, sources, open.clock);
        g_byte_array_append(monitor->data, (const guint8 *)&open, sizeof open);
    }
    return timed_location(automaton, &MONITOR, monitor, monitor->data->data, monitor->data->len,
                          sources->count, 0);
}

static void take_event(const struct location *location, struct cases *cases, event_id event)
{
    struct clocked_monitor *monitor = monitor_of(location);
    reset(monitor);
    memcpy(monitor->fluents, location->data, monitor->fluent_bytes);
    for (size_t i = 0; i < open_count(location); i++) {
        struct open_duty open = first_open(location)[i];
        const struct duty *duty = duty_at(monitor->duties, open.duty);
        open.held = false;
        if (duty->events == NULL)
            g_array_append_val(monitor->open, open);
        else if (event_set_has(duty->events, event))
            g_ptr_array_add(monitor->due, duty->afterwards);
    }
    fluents_step(&monitor->duties->fluents, monitor->fluents, 0, event);
    look(monitor, cases, event, false);
    look_at_state(monitor, cases);
}

/* Whether time has ended some duty, or will have in `ahead` tocks. */
static bool ends_duty(const struct location *location, struct cases *cases, const clock_source *clocks,
                      int64_t ahead)
{
    for (const struct open_duty *open = first_open(location);
         open < first_open(location) + open_count(location); open++)
        if (open->clock != 0 && cases_reach(cases, clocks[open->clock], open->length - ahead))
            return true;
    return false;
}

/* Makes the state after that. The monitor's clock i is the case's clocks[i]. */
static void end_duties(const struct location *location, struct cases *cases, const clock_source *clocks,
                       int64_t ahead)
{
    struct clocked_monitor *monitor = monitor_of(location);
    reset(monitor);
    memcpy(monitor->fluents, location->data, monitor->fluent_bytes);
    for (size_t i = 0; i < open_count(location); i++) {
        struct open_duty open = first_open(location)[i];
        /* One that was held was last begun a tock ago. */
        open.length -= open.held;
        bool ends = open.held
                        ? open.length == 0
                        : open.clock != 0 && cases_reach(cases, clocks[open.clock], open.length - ahead);
        open.held = false;
        open.clock = open.clock == 0 ? 0 : clocks[open.clock];
        if (ends)
            g_ptr_array_add(monitor->due, after_time(duty_at(monitor->duties, open.duty)));
        else
            g_array_append_val(monitor->open, open);
    }
    look_at_state(monitor, cases);
}

static void add_edge(struct clocked_monitor *monitor, const struct cases *cases, event_id event)
{
    struct timed_automaton *automaton = cases->automaton;
    struct timed_edge edge = {event, event == EVENT_TAU ? CAUSE_SILENT : event, .guard = cases_box(cases)};
    struct sources sources = {0};
    struct location *target = store(automaton, monitor, &sources);
    timed_arrive(automaton, &edge, target, &sources);
    timed_add_edge(automaton, edge);
}

static void expand_monitor(struct timed_automaton *automaton, struct location *location)
{
    struct clocked_monitor *monitor = monitor_of(location);
    struct cases cases;
    for (size_t i = 0; i < monitor->events->count; i++) {
        event_id event = monitor->events->items[i];
        cases_start(&cases, automaton, location->clock_count);
        do {
            if (ends_duty(location, &cases, automaton->identity, 0))
                continue;
            if (event == EVENT_TICK) {
                timed_add_edge(automaton, (struct timed_edge){event, event, cases_box(&cases), location,
                                                              .sources = automaton->identity});
                continue;
            }
            take_event(location, &cases, event);
            add_edge(monitor, &cases, event);
        } while (cases_next(&cases));
    }
    cases_start(&cases, automaton, location->clock_count);
    do {
        if (ends_duty(location, &cases, automaton->identity, 0)) {
            end_duties(location, &cases, automaton->identity, 0);
            add_edge(monitor, &cases, EVENT_TAU);
        }
    } while (cases_next(&cases));
}

static bool monitor_stops_time(G_GNUC_UNUSED struct timed_automaton *automaton, struct location *location,
                               struct cases *cases, const clock_source *clocks)
{
    struct clocked_monitor *monitor = monitor_of(location);
    bool restricts = monitor->watch == WATCH_RESTRICTS;
    if (!restricts || !ends_duty(location, cases, clocks, 1))
        return ends_duty(location, cases, clocks, 0);
    end_duties(location, cases, clocks, 1);
    return monitor->broken || ends_duty(location, cases, clocks, 0);
}

static bool always_breaks(const GArray *clauses)
{
    for (guint i = 0; clauses != NULL && i < clauses->len; i++) {
        struct clause clause = g_array_index(clauses, struct clause, i);
        if (clause.duty == DUTY_BROKEN && clause.condition->kind == FORMULA_TRUE)
            return true;
    }
    return false;
}

static void describe_monitor(G_GNUC_UNUSED struct timed_automaton *automaton, struct location *location,
                             struct clock_use *uses)
{
    const struct clocked_monitor *monitor = monitor_of(location);
    for (const struct open_duty *open = first_open(location);
         open < first_open(location) + open_count(location); open++) {
        const struct duty *duty = duty_at(monitor->duties, open->duty);
        /* Where only a violation is sought, being nearer to a deadline is never a loss. */
        bool is_deadline = monitor->watch != WATCH_RESTRICTS && stronger_of(duty) == STRONGER_EARLIER &&
                           always_breaks(after_time(duty));
        if (open->clock != 0)
            uses[open->clock] = (struct clock_use){open->length, is_deadline ? -1 : open->length - 1,
                                                   .deadline = open->length};
    }
}

/* T(phi) may refuse everything unless something is owed, and then all but any one event. */
static bool demands_more(struct location *location, struct location *process, struct cases *cases)
{
    struct timed_automaton *automaton = cases->automaton;
    bool owes = false;
    for (size_t i = 0; i < open_count(location); i++)
        owes |= duty_at(monitor_of(location)->duties, first_open(location)[i].duty)->owed;
    return owes && !ends_duty(location, cases, automaton->identity + process->clock_count, 0) &&
           !cases_enable(cases, timed_edges_of(automaton, process), automaton->identity) &&
           process->kind->stops_time(automaton, process, cases, automaton->identity);
}

static const struct location_kind MONITOR = {expand_monitor, NULL, monitor_stops_time, describe_monitor,
                                             demands_more};

struct location *clocked_monitor_watch(struct timed_automaton *automaton, struct clocked_monitor *monitor,
                                       struct location *process)
{
    struct cases cases;
    cases_start(&cases, automaton, 0);
    reset(monitor);
    fluents_start(&monitor->duties->fluents, monitor->fluents, 0);
    g_ptr_array_add(monitor->due, monitor->duties->start);
    look_at_state(monitor, &cases);
    return timed_watch(automaton, monitor->watch, process, store(automaton, monitor, &(struct sources){0}));
}
