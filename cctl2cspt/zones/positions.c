#include "cctl2cspt/zones/positions.h"

#include <string.h>

#include "cctl2cspt/formula/fluents.h"
#include "cspt/compile/timed/watch.h"

struct positions {
    struct fluents fluents;
    struct event_set *events;
    size_t words; /* of a location's data: its event, and then the fluents */
    uint64_t *next;
};

static const struct location_kind POSITION;

struct positions *positions_new(const struct formula *first, const struct formula *second)
{
    struct positions *positions = g_new(struct positions, 1);
    second = second != NULL ? second : first;
    fluents_init(&positions->fluents);
    fluents_add(&positions->fluents, first);
    fluents_add(&positions->fluents, second);
    g_autofree struct event_set *some = formula_events(first), *more = formula_events(second);
    positions->events = event_set_union(some, more);
    positions->words = positions->fluents.distinct->len / 64 + 2;
    positions->next = g_new0(uint64_t, positions->words);
    return positions;
}

void positions_free(struct positions *positions)
{
    fluents_clear(&positions->fluents);
    g_free(positions->events);
    g_free(positions->next);
    g_free(positions);
}

/* A location's details point to its positions from the automaton's memory, so that no later ones, which may
 * get the same address, share its locations. */
static struct positions *positions_of(const struct location *watcher)
{
    return *(struct positions *const *)watcher->details;
}

static const uint64_t *words_of(const struct location *watcher)
{
    return (const uint64_t *)watcher->data;
}

/* `position` is the event to stand at, or EVENT_TAU. */
static void add_edge(struct timed_automaton *automaton, const struct location *watcher, event_id event,
                     event_id position)
{
    struct positions *positions = positions_of(watcher);
    memcpy(positions->next, watcher->data, watcher->size);
    positions->next[0] = position;
    if (position != EVENT_TAU)
        fluents_step(&positions->fluents, positions->next + 1, 0, position);
    struct location *target =
        timed_location(automaton, &POSITION, watcher->details, positions->next, watcher->size, 1, 0);
    timed_add_edge(automaton, (struct timed_edge){event, CAUSE_SILENT, &BOX_EVERYTHING, target,
                                                  .sources = automaton->identity});
}

static void expand_position(struct timed_automaton *automaton, struct location *watcher)
{
    const struct event_set *events = positions_of(watcher)->events;
    bool at_event = words_of(watcher)[0] != EVENT_TAU;
    add_edge(automaton, watcher, at_event ? EVENT_TAU : EVENT_OTHER, EVENT_TAU);
    for (size_t i = 0; !at_event && i < events->count; i++)
        add_edge(automaton, watcher, events->items[i], events->items[i]);
}

static bool position_stops_time(G_GNUC_UNUSED struct timed_automaton *automaton, struct location *watcher,
                                G_GNUC_UNUSED struct cases *cases, G_GNUC_UNUSED const clock_source *clocks)
{
    return words_of(watcher)[0] != EVENT_TAU;
}

static void describe_position(G_GNUC_UNUSED struct timed_automaton *automaton,
                              G_GNUC_UNUSED struct location *watcher, struct clock_use *uses)
{
    uses[1] = (struct clock_use){.upper = -1};
}

static const struct location_kind POSITION = {expand_position, NULL, position_stops_time, describe_position,
                                              NULL};

struct location *positions_start(struct timed_automaton *automaton, struct positions *positions,
                                 struct location *process)
{
    struct positions **details = timed_allocate(automaton, sizeof *details);
    *details = positions;
    positions->next[0] = EVENT_TAU;
    fluents_start(&positions->fluents, positions->next + 1, 0);
    return timed_watch(automaton, WATCH_TRACES, process,
                       timed_location(automaton, &POSITION, details, positions->next,
                                      positions->words * sizeof *positions->next, 1, 0));
}

event_id position_event(const struct location *position)
{
    return words_of(timed_watcher(position))[0];
}

bool position_satisfies(const struct location *position, const struct formula *propositional)
{
    const struct location *watcher = timed_watcher(position);
    return fluents_evaluate(&positions_of(watcher)->fluents, words_of(watcher) + 1, 0,
                            position_event(position), propositional);
}
