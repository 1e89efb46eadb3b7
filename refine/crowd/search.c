/* The search of a crowd, and its choice of steps. Where an element holds up time and nothing can change what
 * it may do, only its steps are followed: they are a stubborn set (Valmari, "Stubborn sets for reduced state
 * space generation", 1989), given what is presumed of the queues that it sends to and reads from. */
#include "refine/crowd/contents.h"
#include "refine/crowd/steps.h"

enum { STATES_PER_BATCH = 1024 };

struct search {
    struct stepper *stepper;
    const struct crowd *crowd;
    const struct roster *roster;
    /* By slot: it takes part in every event that one observer reads, so it alone decides their order. */
    bool *keeps_order;
    uint32_t *readers; /* by the slot of a queue: the slot that takes all its messages, or CROWD_NONE */
    GArray *offers;
};

static void find_orderly_slots(struct search *search)
{
    const struct roster *roster = search->roster;
    g_autofree uint32_t *held = g_new0(uint32_t, roster->slot_count);
    uint32_t observed = 0;
    for (uint32_t number = FIRST_DECLARED_ACTION; number < roster->action_count; number++) {
        observed += search->stepper->observed[number];
        for (uint32_t i = 0; i < roster->actions[number].holder_count; i++)
            held[roster->actions[number].holders[i]] += search->stepper->observed[number];
    }
    for (uint32_t slot = 0; slot < roster->slot_count; slot++)
        search->keeps_order[slot] =
            held[slot] == observed && (slot < roster->centre_count || search->stepper->subject != CROWD_NONE);
}

static void find_readers(struct search *search)
{
    const struct roster *roster = search->roster;
    g_autofree bool *met = g_new0(bool, roster->slot_count);
    for (const struct action *action = roster->actions; action < roster->actions + roster->action_count;
         action++) {
        if (action->queue == CROWD_NONE || action->message != CROWD_NONE)
            continue;
        uint32_t *reader = &search->readers[action->queue];
        bool alone = action->holder_count == 1 && (!met[action->queue] || *reader == action->holders[0]) &&
                     (action->holders[0] < roster->centre_count) == (action->queue < roster->centre_count);
        *reader = alone ? action->holders[0] : CROWD_NONE;
        met[action->queue] = true;
    }
}

/* The steps of one mover, if they are a stubborn set. */
struct choice {
    struct mover mover;
    uint32_t actions; /* how many are enabled; 0 if it is no such set */
    uint32_t passed_over;
};

/* Whether it is the mover's alone, or a send that nothing can race. */
static bool is_at_disposal(const struct search *search, uint32_t number)
{
    const struct action *action = &search->roster->actions[number];
    return number < ACTION_TOCK || (action->holder_count == 1 && action->reach != REACH_ALL &&
                                    (action->queue == CROWD_NONE ||
                                     (search->crowd->presumptions[action->queue] & PRESUME_NO_RACE) != 0));
}

/* Whether no later arrival can change what the reader of the queue may take. A message of a replica in a
 * queue of the centre is no such thing: it stands for that of any replica, also of one that sends later. */
static bool is_settled(const struct search *search, uint32_t queue, uint32_t head)
{
    unsigned presumptions = search->crowd->presumptions[queue];
    return head == CROWD_NONE
               ? (presumptions & PRESUME_NO_LATECOMER) != 0
               : (presumptions & PRESUME_ROOM) != 0 && search->roster->actions[head].tally == CROWD_NONE &&
                     !graph_is_disorderly(search->stepper->graph, queue);
}

/* `search->offers` are the mover's. */
static struct choice judge(const struct search *search, struct mover mover)
{
    struct choice choice = {mover, 0, CROWD_NONE}, none = choice;
    uint32_t queue = CROWD_NONE, head = CROWD_NONE;
    bool may_wait = false;
    for (guint i = 0; i < search->offers->len; i++) {
        uint32_t number = g_array_index(search->offers, uint32_t, i);
        const struct action *action = &search->roster->actions[number];
        bool takes = action->queue != CROWD_NONE && action->message == CROWD_NONE;
        if (takes && queue == CROWD_NONE && search->readers[action->queue] == mover.slot) {
            queue = action->queue;
            head = contents_head(search->stepper->graph->contents,
                                 stepper_slot_state(search->stepper, mover, queue));
        }
        may_wait |= number == ACTION_TOCK;
        if (number == ACTION_TOCK || (takes && action->queue == queue && number != head))
            continue;
        if (!(takes ? action->queue == queue : is_at_disposal(search, number)) ||
            (search->stepper->observed[number] && !search->keeps_order[mover.slot]))
            return none;
        choice.actions++;
    }
    choice.passed_over = head == CROWD_NONE ? queue : CROWD_NONE;
    bool holds_up_time = !may_wait || head != CROWD_NONE;
    return holds_up_time && (queue == CROWD_NONE || is_settled(search, queue, head)) ? choice : none;
}

static bool list_offers(struct search *search, struct mover mover)
{
    g_array_set_size(search->offers, 0);
    return search->roster->slots[mover.slot].queue != NULL ||
           stepper_list_offers(search->stepper, mover, search->offers);
}

/* The movers of a state are numbered: first the centre's slots, and then those of each group. */
static uint32_t mover_count(const struct search *search)
{
    const struct roster *roster = search->roster;
    return roster->centre_count + search->stepper->group_count * (roster->slot_count - roster->centre_count);
}

static struct mover mover_at(const struct search *search, uint32_t number)
{
    uint32_t centre = search->roster->centre_count, members = search->roster->slot_count - centre;
    return number < centre
               ? (struct mover){number, CROWD_NONE}
               : (struct mover){centre + (number - centre) % members, (number - centre) / members};
}

static bool choose(struct search *search, struct choice *best)
{
    for (uint32_t i = 0; !search->crowd->in_every_order && best->actions != 1 && i < mover_count(search);
         i++) {
        if (!list_offers(search, mover_at(search, i)))
            return false;
        struct choice choice = judge(search, mover_at(search, i));
        if (choice.actions > 0 && (best->actions == 0 || choice.actions < best->actions))
            *best = choice;
    }
    return true;
}

/* Follows all that the mover offers, or else the actions of which it is the first holder. */
static bool follow(struct search *search, struct mover mover, bool all, bool *certain)
{
    bool ok = list_offers(search, mover);
    for (guint i = 0; ok && i < search->offers->len; i++) {
        uint32_t number = g_array_index(search->offers, uint32_t, i);
        const struct action *action = &search->roster->actions[number];
        bool leads = number < ACTION_TOCK ||
                     (action->holders[0] == mover.slot &&
                      (action->reach != REACH_ALL || mover.group == 0 || mover.group == CROWD_NONE));
        if (number != ACTION_TOCK && (all || leads))
            ok = stepper_follow(search->stepper, mover, number, certain);
    }
    return ok;
}

static bool expand(struct search *search, uint32_t state)
{
    struct stepper *stepper = search->stepper;
    struct choice choice = {.passed_over = CROWD_NONE};
    bool certain = false;
    stepper_load(stepper, state);
    bool ok = choose(search, &choice);
    stepper->passed_over = choice.passed_over;
    if (choice.actions > 0) {
        ok = ok && follow(search, choice.mover, true, &certain);
    } else {
        for (uint32_t i = 0; ok && i < mover_count(search); i++)
            ok = follow(search, mover_at(search, i), false, &certain);
        ok = ok && stepper_follow(stepper, (struct mover){0, CROWD_NONE}, ACTION_TOCK, &certain);
    }
    stepper->graph->nodes[state].flags =
        (choice.actions > 0 ? STATE_REDUCED : 0) | (certain ? STATE_MOVES : 0);
    return ok;
}

void graph_search(struct crowd_graph *graph, size_t state_limit)
{
    const struct roster *roster = graph->crowd->roster;
    g_autofree bool *keeps_order = g_new0(bool, roster->slot_count);
    g_autofree uint32_t *readers = g_new0(uint32_t, roster->slot_count);
    g_autoptr(GArray) offers = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    struct search search = {stepper_new(graph), graph->crowd, roster, keeps_order, readers, offers};
    find_orderly_slots(&search);
    find_readers(&search);
    graph->outcome = GRAPH_FAILED;
    for (bool ok = stepper_add_initial_state(search.stepper); ok; graph->expanded += ok) {
        uint32_t count = numbering_count(graph->states);
        graph->nodes[graph->expanded].first_step = graph->step_count;
        if (graph->expanded == count || count > state_limit) {
            graph->outcome = graph->expanded == count ? GRAPH_COMPLETE : GRAPH_TOO_LARGE;
            break;
        }
        ok = (graph->expanded % STATES_PER_BATCH != 0 || budget_is_open(graph->budget)) &&
             expand(&search, graph->expanded);
    }
    if (graph->misled || !budget_is_open(graph->budget))
        graph->outcome = GRAPH_FAILED;
    stepper_free(search.stepper);
}
