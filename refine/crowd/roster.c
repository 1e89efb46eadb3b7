#include "refine/crowd/roster.h"

/* The owner of an event is a replica, CROWD_NONE or this. */
#define EVERY_REPLICA (CROWD_NONE - 1)

struct muster {
    const struct crowd_plan *plan;
    const struct sharing *sharing;
    bool *counted;
    bool changed;                      /* a replica has been dismissed, so the muster must start again */
    const struct plain_queue **queues; /* by element: those that are modelled directly */
    /* By event from the lowest on. A replica's events are numbered in the order in which they are met. */
    uint32_t *owners, *numbers, *queue_of;
    event_id *taken;
    GPtrArray *members, *events; /* by replica: a GArray of its elements' indices, and one of its events */
};

uint32_t most_usual(const uint64_t *values, uint32_t count)
{
    uint32_t best = 0, most = 0;
    for (uint32_t i = 0; most < count - i; i++) {
        uint32_t times = 0;
        for (uint32_t k = i; k < count; k++)
            times += values[k] == values[i];
        best = times > most ? i : best;
        most = MAX(most, times);
    }
    return best;
}

static uint32_t *nones(size_t count)
{
    uint32_t *values = g_new(uint32_t, count + 1);
    for (size_t i = 0; i < count; i++)
        values[i] = CROWD_NONE;
    return values;
}

static uint32_t at(const struct muster *muster, event_id event)
{
    return event - muster->sharing->lowest;
}

static uint32_t replica_of(const struct muster *muster, uint32_t element)
{
    uint32_t replica = muster->plan->replica_of[element];
    return replica != CROWD_NONE && muster->counted[replica] ? replica : CROWD_NONE;
}

static uint32_t counted_count(const struct muster *muster)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < muster->plan->replica_count; i++)
        count += muster->counted[i];
    return count;
}

static void dismiss(struct muster *muster, uint32_t replica)
{
    muster->changed |= muster->counted[replica];
    muster->counted[replica] = false;
}

/* Whether an element that is no plain queue takes part, and no other queue does. */
static bool has_partner(const struct muster *muster, event_id event)
{
    struct holders holders = sharing_holders(muster->sharing, event);
    uint32_t queues = 0;
    for (uint32_t i = 0; i < holders.count; i++)
        queues += muster->plan->queues[holders.items[i]] != NULL;
    return queues == 1 && holders.count > 1;
}

static void choose_queues(struct muster *muster)
{
    for (uint32_t element = 0; element < muster->plan->topology->elements->len; element++) {
        const struct plain_queue *queue = muster->plan->queues[element];
        bool fits = queue != NULL;
        for (size_t i = 0; fits && i < queue->count; i++)
            fits = has_partner(muster, queue->links[i].sent) && has_partner(muster, queue->links[i].taken);
        muster->queues[element] = fits ? queue : NULL;
        for (size_t i = 0; fits && i < queue->count; i++) {
            struct queue_link link = queue->links[i];
            muster->queue_of[at(muster, link.sent)] = muster->queue_of[at(muster, link.taken)] = element;
            muster->taken[at(muster, link.sent)] = link.taken;
        }
    }
}

static void find_owners(struct muster *muster)
{
    uint32_t everyone = counted_count(muster);
    g_autofree uint32_t *last_held = nones(muster->plan->replica_count);
    g_autoptr(GArray) entangled = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t event = 0; event < muster->sharing->range; event++) {
        struct holders holders = sharing_holders(muster->sharing, muster->sharing->lowest + event);
        guint before = entangled->len;
        for (uint32_t i = 0; i < holders.count; i++) {
            uint32_t replica = replica_of(muster, holders.items[i]);
            if (replica != CROWD_NONE && last_held[replica] != event) {
                last_held[replica] = event;
                g_array_append_val(entangled, replica);
            }
        }
        guint count = entangled->len - before;
        muster->owners[event] = count == 0   ? CROWD_NONE
                                : count == 1 ? g_array_index(entangled, uint32_t, before)
                                             : EVERY_REPLICA;
        if (count <= 1 || (count == everyone && muster->queue_of[event] == CROWD_NONE))
            g_array_set_size(entangled, before);
    }
    for (guint i = 0; i < entangled->len; i++)
        dismiss(muster, g_array_index(entangled, uint32_t, i));
}

/* Taking a message from a queue of the centre is a replica's own event if no one else sends that message. */
static void follow_links(struct muster *muster, const struct plain_queue *queue)
{
    for (size_t i = 0; i < queue->count; i++) {
        uint32_t reader = muster->owners[at(muster, queue->links[i].taken)];
        if (reader != CROWD_NONE)
            dismiss(muster, reader);
    }
    for (size_t i = 0; i < queue->count; i++)
        muster->owners[at(muster, queue->links[i].taken)] = muster->owners[at(muster, queue->links[i].sent)];
    for (size_t i = 0; i < queue->count; i++) {
        uint32_t *owner = &muster->owners[at(muster, queue->links[i].taken)];
        *owner = *owner == muster->owners[at(muster, queue->links[i].sent)] ? *owner : CROWD_NONE;
    }
}

static void number_event(struct muster *muster, uint32_t replica, event_id event)
{
    GArray *events = muster->events->pdata[replica];
    if (muster->owners[at(muster, event)] != replica || muster->numbers[at(muster, event)] != CROWD_NONE)
        return;
    muster->numbers[at(muster, event)] = events->len;
    g_array_append_val(events, event);
}

static void number_events(struct muster *muster)
{
    const struct topology *topology = muster->plan->topology;
    for (uint32_t element = 0; element < topology->elements->len; element++) {
        uint32_t replica = replica_of(muster, element);
        const struct event_set *alphabet = topology_element(topology, element)->alphabet;
        if (replica == CROWD_NONE)
            continue;
        g_array_append_vals(muster->members->pdata[replica], &element, 1);
        for (size_t i = 0; i < alphabet->count; i++)
            number_event(muster, replica, alphabet->items[i]);
    }
    for (uint32_t replica = 0; replica < muster->plan->replica_count; replica++) {
        const GArray *events = muster->events->pdata[replica];
        for (guint i = 0; i < events->len; i++) {
            event_id taken = muster->taken[at(muster, g_array_index(events, event_id, i))];
            if (taken != EVENT_TAU)
                number_event(muster, replica, taken);
        }
    }
}

static void note(GArray *shape, uint32_t first, uint32_t second)
{
    g_array_append_vals(shape, ((uint32_t[]){first, second}), 2);
}

static void note_event(const struct muster *muster, GArray *shape, event_id event)
{
    uint32_t number = event == EVENT_TAU ? CROWD_NONE : muster->numbers[at(muster, event)];
    note(shape, number, number == CROWD_NONE ? event : 0);
}

static void note_partners(struct muster *muster, GArray *shape, uint32_t replica, event_id event)
{
    struct holders holders = sharing_holders(muster->sharing, event);
    for (uint32_t i = 0; i < holders.count; i++) {
        uint32_t element = holders.items[i];
        if (replica_of(muster, element) != CROWD_NONE)
            continue;
        note(shape, element, 0);
        /* It would have to be explored alone, with every order of the replicas' messages. */
        if (topology_element(muster->plan->topology, element)->kind == ELEMENT_BUFFER &&
            muster->queues[element] == NULL)
            dismiss(muster, replica);
    }
    note(shape, CROWD_NONE, event_set_has(muster->plan->faults, event));
    note_event(muster, shape, muster->taken[at(muster, event)]);
}

/* Equal for two replicas exactly if their events correspond. */
static GBytes *shape_of(struct muster *muster, uint32_t replica)
{
    g_autoptr(GArray) shape = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    const GArray *members = muster->members->pdata[replica], *events = muster->events->pdata[replica];
    note(shape, members->len, events->len);
    for (guint i = 0; i < members->len; i++) {
        uint32_t element = g_array_index(members, uint32_t, i);
        const struct event_set *alphabet = topology_element(muster->plan->topology, element)->alphabet;
        const struct plain_queue *queue = muster->queues[element];
        note(shape, queue != NULL ? queue->places : 0, queue != NULL && queue->is_loose);
        note(shape, alphabet->count, 0);
        for (size_t k = 0; k < alphabet->count; k++)
            note_event(muster, shape, alphabet->items[k]);
    }
    for (guint i = 0; i < events->len; i++)
        note_partners(muster, shape, replica, g_array_index(events, event_id, i));
    return g_bytes_new(shape->data, shape->len * sizeof(uint32_t));
}

static void compare_shapes(struct muster *muster)
{
    g_autoptr(GHashTable) numbers =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    g_autofree uint64_t *shapes = g_new0(uint64_t, muster->plan->replica_count + 1);
    g_autofree uint32_t *replicas = nones(muster->plan->replica_count);
    uint32_t count = 0;
    for (uint32_t replica = 0; replica < muster->plan->replica_count; replica++)
        if (muster->counted[replica])
            replicas[count++] = replica;
    for (uint32_t i = 0; i < count; i++) {
        g_autoptr(GBytes) shape = shape_of(muster, replicas[i]);
        if (!g_hash_table_contains(numbers, shape))
            g_hash_table_insert(numbers, g_bytes_ref(shape), GUINT_TO_POINTER(i));
        shapes[i] = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, shape));
    }
    uint64_t usual = count == 0 ? 0 : shapes[most_usual(shapes, count)];
    for (uint32_t i = 0; i < count; i++)
        if (count == 1 || shapes[i] != usual)
            dismiss(muster, replicas[i]);
}

static GPtrArray *lists_new(uint32_t count)
{
    GPtrArray *lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (uint32_t i = 0; i < count; i++)
        g_ptr_array_add(lists, g_array_new(FALSE, FALSE, sizeof(uint32_t)));
    return lists;
}

static struct muster muster_make(const struct crowd_plan *plan, bool *counted)
{
    const struct sharing *sharing = &plan->topology->sharing;
    uint32_t elements = plan->topology->elements->len;
    struct muster muster = {.plan = plan,
                            .sharing = sharing,
                            .queues = g_new0(const struct plain_queue *, elements + 1),
                            .owners = nones(sharing->range),
                            .numbers = nones(sharing->range),
                            .queue_of = nones(sharing->range),
                            .taken = g_new0(event_id, sharing->range + 1),
                            .members = lists_new(plan->replica_count),
                            .events = lists_new(plan->replica_count)};
    muster.counted = counted;
    choose_queues(&muster);
    find_owners(&muster);
    for (uint32_t element = 0; !muster.changed && element < elements; element++)
        if (muster.queues[element] != NULL && replica_of(&muster, element) == CROWD_NONE)
            follow_links(&muster, muster.queues[element]);
    if (!muster.changed) {
        number_events(&muster);
        compare_shapes(&muster);
    }
    return muster;
}

static void muster_clear(struct muster *muster)
{
    g_free(muster->queues);
    g_free(muster->owners);
    g_free(muster->numbers);
    g_free(muster->queue_of);
    g_free(muster->taken);
    g_ptr_array_unref(muster->members);
    g_ptr_array_unref(muster->events);
}

/* Fills in `slot_of`, by element, for the centre and the first counted replica. */
static void add_slots(struct roster *roster, const struct muster *muster, uint32_t *slot_of)
{
    const struct topology *topology = muster->plan->topology;
    roster->slots = g_new0(struct slot, topology->elements->len + 1);
    for (uint32_t element = 0; element < topology->elements->len; element++) {
        if (replica_of(muster, element) != CROWD_NONE)
            continue;
        slot_of[element] = roster->slot_count;
        roster->slots[roster->slot_count++] =
            (struct slot){g_memdup2(&topology->elements->pdata[element], sizeof(struct element *)), 1,
                          muster->queues[element], CROWD_NONE};
    }
    roster->centre_count = roster->slot_count;
    const GArray *first = roster->size > 0 ? muster->members->pdata[roster->replicas[0]] : NULL;
    for (guint i = 0; first != NULL && i < first->len; i++) {
        struct slot slot = {g_new(struct element *, roster->size), roster->size,
                            muster->queues[g_array_index(first, uint32_t, i)], CROWD_NONE};
        for (uint32_t place = 0; place < roster->size; place++)
            slot.elements[place] = topology_element(
                topology,
                g_array_index((GArray *)muster->members->pdata[roster->replicas[place]], uint32_t, i));
        slot_of[g_array_index(first, uint32_t, i)] = roster->slot_count;
        roster->slots[roster->slot_count++] = slot;
    }
}

static struct action action_new(enum reach reach, event_id event, uint32_t events, uint32_t holders)
{
    struct action action = {.reach = reach,
                            .events = g_new(event_id, events),
                            .holders = g_new(uint32_t, holders + 1),
                            .queue = CROWD_NONE,
                            .message = CROWD_NONE,
                            .sender = CROWD_NONE,
                            .tally = CROWD_NONE};
    action.events[0] = event;
    return action;
}

static void add_action(struct roster *roster, const struct muster *muster, const uint32_t *slot_of,
                       event_id event)
{
    uint32_t owner = muster->owners[at(muster, event)], queue = muster->queue_of[at(muster, event)];
    enum reach reach = owner == CROWD_NONE ? REACH_CENTRE : owner == EVERY_REPLICA ? REACH_ALL : REACH_ONE;
    struct holders holders = sharing_holders(muster->sharing, event);
    struct action action = action_new(reach, event, reach == REACH_ONE ? roster->size : 1, holders.count);
    action.is_fault = event_set_has(muster->plan->faults, event);
    action.queue = queue != CROWD_NONE ? slot_of[queue] : CROWD_NONE;
    for (uint32_t i = 0; i < holders.count; i++)
        if (slot_of[holders.items[i]] != CROWD_NONE && muster->queues[holders.items[i]] == NULL)
            action.holders[action.holder_count++] = slot_of[holders.items[i]];
    qsort(action.holders, action.holder_count, sizeof *action.holders, event_compare);
    roster->action_of[at(muster, event)] = roster->action_count;
    for (uint32_t place = 0; reach == REACH_ONE && place < roster->size; place++) {
        const GArray *events = muster->events->pdata[roster->replicas[place]];
        action.events[place] = g_array_index(events, event_id, muster->numbers[at(muster, event)]);
        roster->action_of[at(muster, action.events[place])] = roster->action_count;
        roster->place_of[at(muster, action.events[place])] = place;
    }
    roster->actions[roster->action_count++] = action;
}

static void link_action(struct roster *roster, const struct muster *muster, struct action *action)
{
    event_id taken = muster->taken[at(muster, action->events[0])];
    if (taken != EVENT_TAU)
        action->message = roster_action(roster, taken);
    else if (action->reach == REACH_ONE && action->queue < roster->centre_count)
        action->tally = roster->tally_count++;
    for (uint32_t i = 0; action->reach == REACH_ONE && i < action->holder_count; i++)
        if (action->holders[i] < roster->centre_count && roster->slots[action->holders[i]].hub == CROWD_NONE)
            roster->slots[action->holders[i]].hub = roster->hub_count++;
}

static void find_senders(struct roster *roster)
{
    g_autofree bool *met = g_new0(bool, roster->action_count);
    for (struct action *send = roster->actions; send < roster->actions + roster->action_count; send++) {
        if (send->message == CROWD_NONE)
            continue;
        bool is_one_of_many = send->holders[0] >= roster->centre_count && send->queue < roster->centre_count;
        send->sender = send->holder_count > 1 || is_one_of_many ? CROWD_NONE : send->holders[0];
        struct action *take = &roster->actions[send->message];
        take->sender = !met[send->message] || take->sender == send->sender ? send->sender : CROWD_NONE;
        met[send->message] = true;
    }
}

static void add_actions(struct roster *roster, const struct muster *muster, const uint32_t *slot_of)
{
    roster->actions = g_new(struct action, FIRST_DECLARED_ACTION + roster->range);
    roster->actions[ACTION_TAU] = action_new(REACH_CENTRE, EVENT_TAU, 1, 0);
    roster->actions[ACTION_QUIET] = action_new(REACH_CENTRE, EVENT_OTHER, 1, 0);
    struct action *tock = &roster->actions[ACTION_TOCK];
    *tock = action_new(REACH_ALL, EVENT_TOCK, 1, roster->slot_count);
    for (uint32_t slot = 0; slot < roster->slot_count; slot++)
        tock->holders[tock->holder_count++] = slot;
    roster->action_count = FIRST_DECLARED_ACTION;
    for (uint32_t i = 0; i < roster->range; i++) {
        uint32_t owner = muster->owners[i];
        if (sharing_holders(muster->sharing, roster->lowest + i).count > 0 &&
            (owner >= EVERY_REPLICA || owner == roster->replicas[0]))
            add_action(roster, muster, slot_of, roster->lowest + i);
    }
    for (uint32_t i = FIRST_DECLARED_ACTION; i < roster->action_count; i++)
        link_action(roster, muster, &roster->actions[i]);
    find_senders(roster);
}

struct roster *roster_new(const struct crowd_plan *plan, bool *counted)
{
    struct muster muster = muster_make(plan, counted);
    while (muster.changed) {
        muster_clear(&muster);
        muster = muster_make(plan, counted);
    }
    struct roster *roster = g_new(struct roster, 1);
    *roster = (struct roster){.replicas = nones(plan->replica_count),
                              .lowest = muster.sharing->lowest,
                              .range = muster.sharing->range,
                              .action_of = nones(muster.sharing->range),
                              .place_of = nones(muster.sharing->range)};
    for (uint32_t replica = 0; replica < plan->replica_count; replica++)
        if (counted[replica])
            roster->replicas[roster->size++] = replica;
    g_autofree uint32_t *slot_of = nones(plan->topology->elements->len);
    add_slots(roster, &muster, slot_of);
    add_actions(roster, &muster, slot_of);
    muster_clear(&muster);
    return roster;
}

void roster_free(struct roster *roster)
{
    if (roster == NULL)
        return;
    for (uint32_t i = 0; i < roster->slot_count; i++)
        g_free(roster->slots[i].elements);
    for (uint32_t i = 0; i < roster->action_count; i++) {
        g_free(roster->actions[i].events);
        g_free(roster->actions[i].holders);
    }
    g_free(roster->slots);
    g_free(roster->actions);
    g_free(roster->replicas);
    g_free(roster->action_of);
    g_free(roster->place_of);
    g_free(roster);
}
