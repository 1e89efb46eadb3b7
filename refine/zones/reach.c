/* The backward search of sets.h. It takes what it finds out of the states that are left, which also tells it
 * whether a zone is new. Most places soon have none left, and then stand for all valuations, so that little
 * more than guards is ever computed with. */
#include "refine/zones/sets.h"

struct search {
    struct zone_space *space;
    struct zone_reach reach;
    struct zone_lead **last; /* the end of the queue */
};

static bool holds_throughout(const struct search *search, const struct place *place)
{
    return search->reach.paths.hold[place->number] == search->space->all[place->number];
}

static void add_lead(struct search *search, struct zone_lead lead)
{
    struct zone_lead *kept = zone_graph_allocate(search->space->graph, sizeof *kept);
    lead.older = search->reach.leads[lead.place->number];
    *kept = lead;
    search->reach.leads[lead.place->number] = *search->last = kept;
    search->last = &kept->next;
}

static bool is_whole(const struct zone_reach *reach, const struct place *place)
{
    return reach->leads[place->number] != NULL && reach->leads[place->number]->zone == NULL;
}

/* Its zone lies within `hold`. */
static void consider(struct search *search, struct zone_lead lead)
{
    const struct place *place = lead.place;
    struct zone_list **left = &search->reach.left[place->number];
    if (!zone_list_subtract(search->space, left, lead.zone, place->size))
        return;
    lead.zone =
        zone_copy(zone_graph_allocate(search->space->graph, zone_bytes(place->size)), lead.zone, place->size);
    add_lead(search, lead);
    if (*left == NULL && holds_throughout(search, place))
        add_lead(search, (struct zone_lead){.place = place});
}

/* With `box`, also all that leads to it by waiting there. Time must be able to pass throughout a wait, so the
 * convex parts of `hold` are taken one by one. */
static void consider_within_hold(struct search *search, struct zone_lead lead, const struct box *box)
{
    const struct place *place = lead.place;
    const int64_t *zone = lead.zone;
    int64_t *part = search->space->graph->scratch[1];
    bool whole = holds_throughout(search, place);
    lead.zone = part;
    for (const struct zone_list *hold = search->reach.paths.hold[place->number]; hold != NULL;
         hold = whole ? NULL : hold->next) {
        zone_space_spend(search->space, 1);
        zone_copy(part, zone, place->size);
        if (!whole && !zone_intersect(part, hold->zone, place->size))
            continue;
        if (box != NULL)
            zone_add_past(part, place->size, box);
        if (whole || box == NULL || zone_intersect(part, hold->zone, place->size))
            consider(search, lead);
    }
}

static void search_from(struct search *search, const struct zone_lead *lead)
{
    struct zone_space *space = search->space;
    const struct zone_reach *reach = &search->reach;
    const struct place *place = lead->place;
    int64_t *before = space->graph->scratch[0];
    for (size_t i = 0; !reach->paths.no_tock && i < place->delay_count && reach->left[place->number] != NULL;
         i++)
        if (zone_before_tock(before, place, i, lead->zone))
            consider_within_hold(search, (struct zone_lead){place, before, .awaited = lead->zone},
                                 place->delays[i]);
    if (lead->zone != NULL && is_whole(reach, place))
        return;
    for (const struct entering *entering = space->entering + space->first[place->number];
         entering < space->entering + space->first[place->number + 1]; entering++)
        if (reach->left[entering->source->number] != NULL &&
            (!reach->paths.no_event || entering->edge->event == EVENT_TAU) &&
            zone_before_edge(before, *entering, lead->zone))
            consider_within_hold(search, (struct zone_lead){entering->source, before, .edge = entering->edge},
                                 NULL);
}

static void start_at(struct search *search, const struct place *place)
{
    struct zone_space *space = search->space;
    struct zone_list **left = &search->reach.left[place->number];
    const struct zone_list *goal = search->reach.paths.goal[place->number];
    if (goal != space->all[place->number]) {
        *left = zone_list_copy(space, search->reach.paths.hold[place->number], place->size);
        for (const struct zone_list *item = goal; item != NULL; item = item->next) {
            zone_list_subtract(space, left, item->zone, place->size);
            add_lead(search, (struct zone_lead){place, .zone = item->zone});
        }
    }
    if (goal == space->all[place->number] || (*left == NULL && holds_throughout(search, place)))
        add_lead(search, (struct zone_lead){.place = place});
}

struct zone_reach zone_reach(struct zone_space *space, struct zone_paths paths)
{
    struct zone_graph *graph = space->graph;
    struct zone_lead *first = NULL;
    struct search search = {space,
                            {paths, zone_set_new(space),
                             zone_graph_allocate(graph, graph->place_count * sizeof(struct zone_lead *))},
                            &first};
    for (size_t i = 0; i < graph->place_count; i++)
        start_at(&search, graph->places[i]);
    for (const struct zone_lead *lead = first; lead != NULL; lead = lead->next)
        search_from(&search, lead);
    return search.reach;
}

zone_set zone_reach_states(struct zone_space *space, struct zone_reach reach)
{
    zone_set states = zone_set_new(space);
    for (size_t i = 0; i < space->graph->place_count; i++) {
        const struct place *place = space->graph->places[i];
        if (is_whole(&reach, place))
            states[i] = space->all[i];
        for (const struct zone_lead *lead = reach.leads[i]; !is_whole(&reach, place) && lead != NULL;
             lead = lead->older)
            zone_list_include(space, &states[i], lead->zone, place->size);
    }
    return states;
}
