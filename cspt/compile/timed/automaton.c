#include "cspt/compile/timed/automaton.h"

#include <string.h>

#include "cspt/compile/timed/terms.h"

enum { FIRST_SLOTS = 256, DEEPEST_NESTING = 500, FEW_EDGES = 24 };

const struct box BOX_EVERYTHING = {0};

struct location_slot {
    uint64_t hash;
    struct location *location;
};

struct timed_automaton *timed_automaton_new(struct script *script, struct budget *budget)
{
    struct timed_automaton *automaton = g_new(struct timed_automaton, 1);
    *automaton = (struct timed_automaton){.script = script,
                                          .budget = budget,
                                          .notes = term_notes_new(budget),
                                          .operators = g_hash_table_new(NULL, NULL)};
    for (size_t i = 0; i <= MOST_CLOCKS; i++)
        automaton->identity[i] = i;
    return automaton;
}

void timed_automaton_free(struct timed_automaton *automaton)
{
    if (automaton == NULL)
        return;
    arena_clear(&automaton->arena);
    budget_release(automaton->slots);
    budget_release(automaton->new_edges);
    term_notes_free(automaton->notes);
    g_hash_table_unref(automaton->operators);
    g_free(automaton);
}

static void expand_end(G_GNUC_UNUSED struct timed_automaton *automaton,
                       G_GNUC_UNUSED struct location *location)
{
}

static bool end_stops_time(G_GNUC_UNUSED struct timed_automaton *automaton,
                           G_GNUC_UNUSED struct location *location, G_GNUC_UNUSED struct cases *cases,
                           G_GNUC_UNUSED const clock_source *clocks)
{
    return true;
}

static void describe_end(G_GNUC_UNUSED struct timed_automaton *automaton,
                         G_GNUC_UNUSED struct location *location, G_GNUC_UNUSED struct clock_use *uses)
{
}

bool timed_try(struct timed_automaton *automaton, void (*work)(void *argument), void *argument)
{
    static const struct location_kind END = {expand_end, .stops_time = end_stops_time,
                                             .describe = describe_end};
    jmp_buf escape;
    g_assert(automaton->escape == NULL);
    automaton->escape = &escape;
    automaton->obstacle = NULL;
    automaton->faulty = NULL;
    automaton->new_edge_count = 0;
    if (setjmp(escape) != 0) {
        automaton->escape = NULL;
        return false;
    }
    automaton->terminated = timed_location(automaton, &END, &automaton->terminated, "", 0, 0, 0);
    automaton->broken = timed_location(automaton, &END, &automaton->broken, "", 0, 0, 0);
    work(argument);
    automaton->escape = NULL;
    return true;
}

void timed_give_up(struct timed_automaton *automaton, const char *obstacle)
{
    automaton->obstacle = obstacle;
    longjmp(*automaton->escape, 1);
}

void *timed_allocate(struct timed_automaton *automaton, size_t bytes)
{
    void *block = arena_allocate(&automaton->arena, automaton->budget, bytes);
    if (block == NULL)
        timed_give_up(automaton, NULL);
    return block;
}

void timed_reserve(struct timed_automaton *automaton, void *address, size_t count, size_t size)
{
    if (!budget_reserve(automaton->budget, address, count, size))
        timed_give_up(automaton, NULL);
}

void timed_note_constant(struct timed_automaton *automaton, int64_t constant)
{
    if (constant >= LARGEST_CONSTANT)
        timed_give_up(automaton, "a length of time is 2^56 or more");
    automaton->largest_constant = MAX(automaton->largest_constant, constant);
}

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 29;
}

static uint64_t hash_location(const void *details, const char *data, size_t size)
{
    uint64_t hash = mix(size, (uintptr_t)details), word = 0;
    size_t done = 0;
    for (; done + sizeof word <= size; done += sizeof word) {
        memcpy(&word, data + done, sizeof word);
        hash = mix(hash, word);
    }
    for (; done < size; done++)
        hash = mix(hash, (unsigned char)data[done]);
    return hash;
}

static void grow_table(struct timed_automaton *automaton)
{
    size_t count = MAX(FIRST_SLOTS, 4 * automaton->slot_count);
    struct location_slot *slots = budget_allocate(automaton->budget, count, sizeof *slots);
    if (slots == NULL)
        timed_give_up(automaton, NULL);
    for (size_t i = 0; i < automaton->slot_count; i++) {
        if (automaton->slots[i].location == NULL)
            continue;
        size_t place = automaton->slots[i].hash & (count - 1);
        while (slots[place].location != NULL)
            place = (place + 1) & (count - 1);
        slots[place] = automaton->slots[i];
    }
    budget_release(automaton->slots);
    automaton->slots = slots;
    automaton->slot_count = count;
}

struct location *timed_location(struct timed_automaton *automaton, const struct location_kind *kind,
                                const void *details, const void *data, size_t size, size_t clock_count,
                                size_t depth)
{
    if (3 * (size_t)automaton->location_count >= 2 * automaton->slot_count)
        grow_table(automaton);
    uint64_t hash = hash_location(details, data, size);
    size_t mask = automaton->slot_count - 1, place = hash & mask;
    for (struct location *known; (known = automaton->slots[place].location) != NULL;
         place = (place + 1) & mask)
        if (automaton->slots[place].hash == hash && known->kind == kind && known->details == details &&
            known->size == size && memcmp(known->data, data, size) == 0)
            return known;
    if (depth > DEEPEST_NESTING)
        timed_give_up(automaton, "operators are nested ever more deeply");
    if (clock_count > MOST_CLOCKS)
        timed_give_up(automaton, "too many clocks run at once");
    struct location *location = timed_allocate(automaton, sizeof *location + size);
    *location =
        (struct location){kind, details, automaton->location_count++, size, clock_count, depth, 0, NULL};
    memcpy(location->data, data, size);
    automaton->slots[place] = (struct location_slot){hash, location};
    return location;
}

void timed_add_edge(struct timed_automaton *automaton, struct timed_edge edge)
{
    size_t count = automaton->new_edge_count;
    if (count % FEW_EDGES == 0)
        timed_reserve(automaton, &automaton->new_edges, count + FEW_EDGES, sizeof edge);
    automaton->new_edges[automaton->new_edge_count++] = edge;
}

static int by_event(const void *first, const void *second, G_GNUC_UNUSED void *context)
{
    return event_compare(&((const struct timed_edge *)first)->event,
                         &((const struct timed_edge *)second)->event);
}

/* Keeps the order of edges on one event. */
static void copy_sorted(struct timed_edge *to, const struct timed_edge *from, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        size_t place = i;
        for (; count <= FEW_EDGES && place > 0 && to[place - 1].event > from[i].event; place--)
            to[place] = to[place - 1];
        to[place] = from[i];
    }
    if (count > FEW_EDGES)
        g_qsort_with_data(to, (int)count, sizeof *to, by_event, NULL);
}

struct timed_edges timed_edges_of(struct timed_automaton *automaton, struct location *location)
{
    if (location->edges == NULL) {
        /* Those of a location whose expansion has led here stay below. */
        size_t first = automaton->new_edge_count;
        location->kind->expand(automaton, location);
        size_t count = automaton->new_edge_count - first;
        location->edges = timed_allocate(automaton, count * sizeof *location->edges);
        location->edge_count = count;
        if (count > 0)
            copy_sorted(location->edges, automaton->new_edges + first, count);
        automaton->new_edge_count = first;
    }
    return (struct timed_edges){location->edges, location->edge_count};
}

struct timed_edges timed_edges_on(struct timed_automaton *automaton, struct location *location,
                                  event_id event)
{
    struct timed_edges all = timed_edges_of(automaton, location);
    size_t first = 0, count = 0;
    for (size_t end = all.count; first < end;) {
        size_t middle = (first + end) / 2;
        if (all.at[middle].event < event)
            first = middle + 1;
        else
            end = middle;
    }
    while (first + count < all.count && all.at[first + count].event == event)
        count++;
    return (struct timed_edges){all.at + first, count};
}

struct location *timed_follow(struct timed_automaton *automaton, struct location *location,
                              struct timed_edge *edge)
{
    if (edge->target == NULL && edge->event == EVENT_TICK)
        timed_arrive(automaton, edge, automaton->terminated, &(struct sources){0});
    else if (edge->target == NULL)
        location->kind->follow(automaton, location, edge);
    return edge->target;
}

size_t sources_add(struct timed_automaton *automaton, struct sources *sources, unsigned source)
{
    if (sources->count == MOST_CLOCKS)
        timed_give_up(automaton, "too many clocks run at once");
    sources->of[++sources->count] = source;
    return sources->count;
}

void sources_add_all(struct timed_automaton *automaton, struct sources *sources, const clock_source *inner,
                     size_t count, const clock_source *clocks)
{
    for (size_t i = 1; i <= count; i++) {
        unsigned clock = inner[i] & SOURCE_CLOCK;
        sources_add(automaton, sources, (clock == 0 ? 0 : clocks[clock]) | (inner[i] & SOURCE_MOVED));
    }
}

const clock_source *sources_keep(struct timed_automaton *automaton, const struct sources *sources)
{
    if (sources->count == 0)
        return automaton->identity;
    return memcpy(timed_allocate(automaton, sources->count + 1), sources->of, sources->count + 1);
}

void timed_arrive(struct timed_automaton *automaton, struct timed_edge *edge, struct location *target,
                  const struct sources *sources)
{
    g_assert(sources->count == target->clock_count);
    edge->sources = sources_keep(automaton, sources);
    edge->target = target;
}
