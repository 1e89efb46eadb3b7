/* The subset construction with clocks. A location lists the states that the specification may be in, each
 * with clocks of its own, and each edge closes them under tau in the case at hand.
 *
 * A tock drops the members that stop time, and yet it must not change the location. So where some member
 * stops time, a silent edge first commits to a tock: it keeps the survivors, and adds a last clock, which
 * must reach 1 before the next event. */
#include "cspt/compile/timed/cases.h"
#include "cspt/compile/timed/watch.h"

enum { MOST_MEMBERS = 512, WORK_OF_A_MEMBER = 16, MOST_WORK_FOR_AN_EVENT = 1 << 18 };

static const struct location_kind SPECIFICATION;
/* As the details of a location. */
static const char COMMITTED;

struct members {
    size_t count;
    struct member {
        struct location *location;
        const clock_source *clocks;
    } at[MOST_MEMBERS];
};

static size_t member_count(const struct location *location)
{
    return location->size / sizeof *location->data;
}

static bool is_same(struct member first, struct member second)
{
    for (size_t i = 1; first.location == second.location && i <= first.location->clock_count; i++)
        if (((first.clocks[i] ^ second.clocks[i]) & SOURCE_CLOCK) != 0)
            return false;
    return first.location == second.location;
}

static void add_member(struct timed_automaton *automaton, struct members *members, struct member member)
{
    automaton->subset_work += WORK_OF_A_MEMBER + members->count;
    for (size_t i = 0; i < members->count; i++)
        if (is_same(members->at[i], member))
            return;
    if (members->count == MOST_MEMBERS)
        timed_give_up(automaton, "the specification can be in too many states at once");
    members->at[members->count++] = member;
}

static void add_targets(struct cases *cases, struct members *members, struct member from, event_id event)
{
    struct timed_automaton *automaton = cases->automaton;
    struct timed_edges edges = timed_edges_on(automaton, from.location, event);
    for (struct timed_edge *edge = edges.at; edge < edges.at + edges.count; edge++) {
        if (!cases_hold(cases, edge->guard, from.clocks))
            continue;
        struct location *target = timed_follow(automaton, from.location, edge);
        struct sources sources = {0};
        sources_add_all(automaton, &sources, edge->sources, target->clock_count, from.clocks);
        add_member(automaton, members, (struct member){target, sources_keep(automaton, &sources)});
    }
}

static void find_closure(struct cases *cases, const struct location *location, const clock_source *clocks,
                         struct members *closure)
{
    closure->count = 0;
    for (size_t i = 0; i < member_count(location); i++) {
        struct location *member = location->data[i];
        add_member(cases->automaton, closure, (struct member){member, clocks});
        clocks += member->clock_count;
    }
    for (size_t i = 0; i < closure->count; i++)
        add_targets(cases, closure, closure->at[i], EVENT_TAU);
}

static bool awaits_tock(struct cases *cases, const struct location *location, const clock_source *clocks)
{
    return location->details == &COMMITTED && !cases_reach(cases, clocks[location->clock_count], 1);
}

static int by_number(const void *first, const void *second, G_GNUC_UNUSED void *context)
{
    return event_compare(&((const struct member *)first)->location->number,
                         &((const struct member *)second)->location->number);
}

/* In the present case, to the location of the members. */
static void add_edge_to(const struct cases *cases, struct timed_edge edge, struct members *members,
                        bool commits)
{
    struct timed_automaton *automaton = cases->automaton;
    struct location *locations[MOST_MEMBERS], *target = automaton->broken;
    struct sources sources = {0};
    g_qsort_with_data(members->at, (int)members->count, sizeof *members->at, by_number, NULL);
    for (size_t i = 0; i < members->count; i++) {
        locations[i] = members->at[i].location;
        sources_add_all(automaton, &sources, automaton->identity, locations[i]->clock_count,
                        members->at[i].clocks);
    }
    if (commits)
        sources_add(automaton, &sources, 0);
    if (members->count > 0)
        target = timed_location(automaton, &SPECIFICATION, commits ? &COMMITTED : NULL, locations,
                                members->count * sizeof *locations, sources.count, 0);
    edge.guard = cases_box(cases);
    timed_arrive(automaton, &edge, target, &sources);
    timed_add_edge(automaton, edge);
}

/* `work` is what had been done when the cases began. */
static bool next_case(struct cases *cases, uint64_t work)
{
    if (cases->automaton->subset_work - work > MOST_WORK_FOR_AN_EVENT)
        timed_give_up(cases->automaton, "the specification can be in too many states at once");
    return cases_next(cases);
}

static void add_edges_on(struct timed_automaton *automaton, struct location *location, event_id event)
{
    struct members closure, targets;
    uint64_t work = automaton->subset_work;
    struct cases cases;
    cases_start(&cases, automaton, location->clock_count);
    do {
        if (awaits_tock(&cases, location, automaton->identity))
            continue;
        find_closure(&cases, location, automaton->identity, &closure);
        targets.count = 0;
        for (size_t i = 0; i < closure.count; i++)
            add_targets(&cases, &targets, closure.at[i], event);
        add_edge_to(&cases, (struct timed_edge){event, .cause = event}, &targets, false);
    } while (next_case(&cases, work));
}

static bool member_stops_time(struct cases *cases, struct member member)
{
    return member.location->kind->stops_time(cases->automaton, member.location, cases, member.clocks);
}

static bool specification_stops_time(G_GNUC_UNUSED struct timed_automaton *automaton,
                                     struct location *location, struct cases *cases,
                                     const clock_source *clocks)
{
    for (size_t i = 0; i < member_count(location); i++) {
        struct location *member = location->data[i];
        if (member_stops_time(cases, (struct member){member, clocks}))
            return true;
        clocks += member->clock_count;
    }
    return false;
}

static void add_edges_for_time(struct timed_automaton *automaton, struct location *location)
{
    struct members closure, survivors;
    uint64_t work = automaton->subset_work;
    struct cases cases;
    cases_start(&cases, automaton, location->clock_count);
    do {
        if (awaits_tock(&cases, location, automaton->identity) ||
            !specification_stops_time(automaton, location, &cases, automaton->identity))
            continue;
        find_closure(&cases, location, automaton->identity, &closure);
        survivors.count = 0;
        for (size_t i = 0; i < closure.count; i++)
            if (!member_stops_time(&cases, closure.at[i]))
                add_member(automaton, &survivors, closure.at[i]);
        bool commits = survivors.count > 0;
        add_edge_to(&cases, (struct timed_edge){commits ? EVENT_TAU : EVENT_TOCK, .cause = CAUSE_SILENT},
                    &survivors, commits);
    } while (next_case(&cases, work));
}

/* The locations that taus may lead to, whatever the clocks. */
static void find_all_closures(struct timed_automaton *automaton, const struct location *location,
                              struct members *all)
{
    all->count = 0;
    for (size_t i = 0; i < member_count(location); i++)
        add_member(automaton, all, (struct member){location->data[i], automaton->identity});
    for (size_t i = 0; i < all->count; i++) {
        struct timed_edges taus = timed_edges_on(automaton, all->at[i].location, EVENT_TAU);
        for (size_t k = 0; k < taus.count; k++)
            add_member(automaton, all,
                       (struct member){timed_follow(automaton, all->at[i].location, &taus.at[k]),
                                       automaton->identity});
    }
}

static bool is_offered_before(struct timed_automaton *automaton, const struct members *all, size_t end,
                              event_id event)
{
    for (size_t i = 0; i < end; i++)
        if (timed_edges_on(automaton, all->at[i].location, event).count > 0)
            return true;
    return false;
}

static void expand_specification(struct timed_automaton *automaton, struct location *location)
{
    struct members all;
    find_all_closures(automaton, location, &all);
    for (size_t i = 0; i < all.count; i++) {
        struct timed_edges edges = timed_edges_of(automaton, all.at[i].location);
        for (size_t k = 0; k < edges.count; k++) {
            event_id event = edges.at[k].event;
            if (event != EVENT_TAU && (k == 0 || event != edges.at[k - 1].event) &&
                !is_offered_before(automaton, &all, i, event))
                add_edges_on(automaton, location, event);
        }
    }
    add_edges_on(automaton, location, EVENT_OTHER);
    add_edges_for_time(automaton, location);
}

static void describe_specification(struct timed_automaton *automaton, struct location *location,
                                   struct clock_use *uses)
{
    for (size_t i = 0, offset = 0; i < member_count(location); i++) {
        struct location *member = location->data[i];
        member->kind->describe(automaton, member, uses + offset);
        offset += member->clock_count;
    }
    if (location->details == &COMMITTED)
        uses[location->clock_count] = (struct clock_use){1, .upper = 0};
    for (size_t i = 1; i <= location->clock_count; i++) {
        clock_use_both_ways(&uses[i]);
        uses[i].folded_timeout = 0;
    }
}

static bool offers_more(struct cases *cases, struct member member, struct location *process)
{
    struct timed_automaton *automaton = cases->automaton;
    struct timed_edges edges = timed_edges_of(automaton, member.location);
    for (struct timed_edge *edge = edges.at; edge < edges.at + edges.count; edge++)
        if (cases_hold(cases, edge->guard, member.clocks) &&
            (edge->event == EVENT_TAU ||
             !cases_enable(cases, timed_edges_on(automaton, process, edge->event), automaton->identity)))
            return true;
    return !member_stops_time(cases, member) &&
           member_stops_time(cases, (struct member){process, automaton->identity});
}

static bool demands_more(struct location *specification, struct location *process, struct cases *cases)
{
    const clock_source *clocks = cases->automaton->identity + process->clock_count;
    if (awaits_tock(cases, specification, clocks))
        return false;
    struct members closure;
    find_closure(cases, specification, clocks, &closure);
    for (size_t i = 0; i < closure.count; i++)
        if (!offers_more(cases, closure.at[i], process))
            return false;
    return true;
}

static const struct location_kind SPECIFICATION = {expand_specification, NULL, specification_stops_time,
                                                   describe_specification, demands_more};

struct location *timed_specification(struct timed_automaton *automaton, struct location *process)
{
    return timed_location(automaton, &SPECIFICATION, NULL, &process, sizeof process, process->clock_count, 0);
}
