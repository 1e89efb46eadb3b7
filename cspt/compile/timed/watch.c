#include "cspt/compile/timed/watch.h"

#include "cspt/compile/timed/cases.h"

static const struct location_kind WATCH;
static const enum watch WATCHES[] = {WATCH_RESTRICTS, WATCH_TRACES, WATCH_FAILURES};

/* The `form` of an edge says who moves. `via` is the edge of the process, and `index` that of the watcher. */
enum { PROCESS_MOVES = 1, WATCHER_MOVES = 2 };

static enum watch watch_of(const struct location *location)
{
    return *(const enum watch *)location->details;
}

struct location *timed_watched(const struct location *location)
{
    return location->data[0];
}

struct location *timed_watcher(const struct location *location)
{
    return location->data[1];
}

struct location *timed_watch(struct timed_automaton *automaton, enum watch watch, struct location *process,
                             struct location *watcher)
{
    if (process == automaton->broken || watcher == automaton->broken)
        return automaton->broken;
    struct location *halves[] = {process, watcher};
    return timed_location(automaton, &WATCH, &WATCHES[watch], halves, sizeof halves,
                          process->clock_count + watcher->clock_count, process->depth + 1);
}

/* `edge` is what the process does meanwhile. */
static void add_with_watcher(struct timed_automaton *automaton, struct location *location,
                             struct timed_edge edge, struct timed_edges options)
{
    const struct box *guard = edge.guard;
    for (struct timed_edge *option = options.at; option < options.at + options.count; option++) {
        bool breaks = option->target == automaton->broken;
        if (breaks && watch_of(location) == WATCH_RESTRICTS)
            continue;
        edge.guard = box_with(automaton, guard, option->guard, timed_watched(location)->clock_count);
        edge.target = breaks ? automaton->broken : NULL;
        edge.sources = automaton->identity;
        edge.index = option - timed_watcher(location)->edges;
        edge.form |= WATCHER_MOVES;
        timed_add_edge(automaton, edge);
    }
}

static void add_breaking_tocks(struct timed_automaton *automaton, struct location *location)
{
    struct location *process = timed_watched(location);
    struct timed_edges breaking = timed_edges_on(automaton, timed_watcher(location), EVENT_TOCK);
    if (breaking.count == 0)
        return;
    struct cases cases;
    cases_start(&cases, automaton, process->clock_count);
    do {
        if (!process->kind->stops_time(automaton, process, &cases, automaton->identity))
            add_with_watcher(automaton, location,
                             (struct timed_edge){EVENT_TOCK, EVENT_TOCK, .guard = cases_box(&cases)},
                             breaking);
    } while (cases_next(&cases));
}

static void add_refusals(struct timed_automaton *automaton, struct location *location)
{
    struct location *process = timed_watched(location);
    struct timed_edges taus = timed_edges_on(automaton, process, EVENT_TAU);
    struct cases cases;
    cases_start(&cases, automaton, location->clock_count);
    do {
        if (!cases_enable(&cases, taus, automaton->identity) &&
            timed_watcher(location)->kind->demands_more(timed_watcher(location), process, &cases))
            timed_add_edge(automaton, (struct timed_edge){EVENT_TAU, CAUSE_REFUSAL, cases_box(&cases),
                                                          automaton->broken, .sources = automaton->identity});
    } while (cases_next(&cases));
}

static void expand_watch(struct timed_automaton *automaton, struct location *location)
{
    struct location *watcher = timed_watcher(location);
    struct timed_edges edges = timed_edges_of(automaton, timed_watched(location)),
                       others = timed_edges_on(automaton, watcher, EVENT_OTHER);
    for (struct timed_edge *inner = edges.at; others.count > 0 && inner < edges.at + edges.count; inner++) {
        struct timed_edge edge = {inner->event, inner->cause,          inner->guard,
                                  .via = inner, .index = inner->index, .form = PROCESS_MOVES};
        if (edge.event == EVENT_TAU || edge.event == EVENT_TIMEOUT) {
            timed_add_edge(automaton, edge);
            continue;
        }
        struct timed_edges own = timed_edges_on(automaton, watcher, edge.event);
        add_with_watcher(automaton, location, edge, own.count > 0 ? own : others);
    }
    add_with_watcher(automaton, location,
                     (struct timed_edge){EVENT_TAU, CAUSE_SILENT, .guard = &BOX_EVERYTHING},
                     timed_edges_on(automaton, watcher, EVENT_TAU));
    add_breaking_tocks(automaton, location);
    if (watch_of(location) == WATCH_FAILURES)
        add_refusals(automaton, location);
}

static void follow_watch(struct timed_automaton *automaton, struct location *location,
                         struct timed_edge *edge)
{
    struct location *process = timed_watched(location), *watcher = timed_watcher(location);
    const clock_source *own = automaton->identity, *other = automaton->identity;
    if (edge->form & PROCESS_MOVES) {
        process = timed_follow(automaton, process, edge->via);
        own = ((struct timed_edge *)edge->via)->sources;
    }
    if (edge->form & WATCHER_MOVES) {
        other = watcher->edges[edge->index].sources;
        watcher = watcher->edges[edge->index].target;
    }
    struct location *target = timed_watch(automaton, watch_of(location), process, watcher);
    if (watcher->clock_count == 0 || target == automaton->broken) {
        edge->sources = own;
        edge->target = target;
        return;
    }
    struct sources sources = {0};
    sources_add_all(automaton, &sources, own, process->clock_count, automaton->identity);
    sources_add_all(automaton, &sources, other, watcher->clock_count,
                    automaton->identity + timed_watched(location)->clock_count);
    timed_arrive(automaton, edge, target, &sources);
}

static bool watch_stops_time(struct timed_automaton *automaton, struct location *location,
                             struct cases *cases, const clock_source *clocks)
{
    struct location *process = timed_watched(location), *watcher = timed_watcher(location);
    return process->kind->stops_time(automaton, process, cases, clocks) ||
           watcher->kind->stops_time(automaton, watcher, cases, clocks + process->clock_count);
}

static void describe_watch(struct timed_automaton *automaton, struct location *location,
                           struct clock_use *uses)
{
    struct location *process = timed_watched(location), *watcher = timed_watcher(location);
    process->kind->describe(automaton, process, uses);
    watcher->kind->describe(automaton, watcher, uses + process->clock_count);
    for (size_t i = 1; watch_of(location) == WATCH_FAILURES && i <= process->clock_count; i++)
        clock_use_both_ways(&uses[i]);
}

static const struct location_kind WATCH = {expand_watch, follow_watch, watch_stops_time, describe_watch,
                                           NULL};
