#include "refine/search/walker.h"

#include <string.h>

#include "refine/store/hash.h"

/* A batch's steps should stay in a core's own cache, and yet be enough to keep memory busy. */
enum { BATCH_WORDS = 1 << 13, FIRST_COUNT = 16 };

struct walker *walker_new(struct space *space, unsigned member)
{
    struct machine *machine = space->question->machine;
    struct walker *walker = g_new0(struct walker, 1);
    walker->space = space;
    walker->member = member;
    walker->cursor = machine->operations->open(machine);
    walker->folder = folder_new(space->folding);
    walker->next_count = FIRST_COUNT;
    if (space->question->trap_rule == TRAP_DIVERGENCE && space->cluster == NULL)
        walker->tau_order = tau_order_new(machine->words, space->budget);
    return walker;
}

void walker_free(struct walker *walker)
{
    if (walker == NULL)
        return;
    walker->space->question->machine->operations->close(walker->cursor);
    folder_free(walker->folder);
    tau_order_free(walker->tau_order);
    budget_release(walker->occurring);
    budget_release(walker->step_room);
    budget_release(walker->own_states);
    budget_release(walker->marks);
    g_free(walker);
}

static bool make_room_for_steps(struct walker *walker)
{
    if (walker->step_count < walker->step_capacity)
        return true;
    size_t words = walker->space->words, capacity = walker->step_count + walker->step_count / 2 + 16;
    size_t step_bytes = (2 * words + 1) * sizeof(uint64_t) + 4 * sizeof(uint32_t) + 2;
    if (!budget_reserve(walker->space->budget, &walker->step_room, capacity * step_bytes, 1))
        return false;
    walker->step_capacity = capacity;
    walker->own_targets = walker->step_room;
    walker->picked_rows = walker->own_targets + capacity * words;
    walker->picked_keys = words == 1 ? walker->picked_rows : walker->picked_rows + capacity * words;
    walker->sources = (void *)(walker->picked_rows + capacity * (words + 1));
    walker->numbers = walker->sources + capacity;
    walker->picked_steps = walker->numbers + capacity;
    walker->spare = walker->picked_steps + capacity;
    walker->kinds = (void *)(walker->spare + capacity);
    walker->fresh = (void *)(walker->kinds + capacity);
    return true;
}

/* Makes the block at `address` hold `wanted` items, of which those past the `*count` it had are zero. */
static bool extend_zeroed(struct budget *budget, void *address, size_t *count, size_t wanted, size_t size)
{
    if (wanted <= *count)
        return true;
    if (!budget_reserve(budget, address, wanted, size))
        return false;
    char *items = NULL;
    memcpy(&items, address, sizeof items);
    memset(items + *count * size, 0, (wanted - *count) * size);
    *count = wanted;
    return true;
}

static bool split_rows(struct walker *walker)
{
    const struct space *space = walker->space;
    size_t words = space->question->machine->words, count = walker->count;
    if (!budget_reserve(space->budget, &walker->own_states, count * words, sizeof(uint64_t)))
        return false;
    struct normal_node *const *nodes = normal_form_nodes(space->normal_form);
    uint64_t *states = walker->own_states, mask = low_bits(space->node_offset);
    for (size_t i = 0; i < count; i++) {
        const uint64_t *row = walker->rows + i * space->words;
        walker->nodes[i] = space_node(space, row);
        __builtin_prefetch(nodes[walker->nodes[i]]);
        __builtin_prefetch((const char *)nodes[walker->nodes[i]] + 64);
        if (words == 1)
            states[i] = row[0] & mask;
        else
            space_state(space, row, states + i * words);
    }
    walker->states = states;
    return true;
}

static void judge_alone(struct walker *walker)
{
    const struct space *space = walker->space;
    const uint32_t *first = walker->steps.first;
    const event_id *events = walker->steps.events, last = space->last_kind;
    const uint8_t *changes = space->kind_changes, usual = space->question->other_kind;
    uint8_t *kinds = walker->kinds, unusual = 0, stuck = space->question->forbids_deadlock ? STATE_WRONG : 0;
    walker->targets = walker->steps.targets;
    for (size_t k = 0, count = walker->step_count; k < count; k++) {
        uint8_t change = changes[MIN(events[k], last)];
        unusual |= change;
        kinds[k] = change ^ usual;
    }
    for (size_t i = 0, count = walker->count; i < count; i++) {
        uint8_t findings = first[i] == first[i + 1] ? stuck : unusual == 0 ? usual : 0;
        for (size_t k = first[i]; unusual != 0 && k < first[i + 1]; k++)
            findings |= kinds[k];
        walker->findings[i] = findings;
    }
}

static bool judge_choices(struct walker *walker)
{
    const struct steps steps = walker->steps;
    event_id largest = 0;
    for (size_t k = 0; k < walker->step_count; k++)
        largest = MAX(largest, steps.events[k]);
    if (!extend_zeroed(walker->space->budget, &walker->marks, &walker->mark_count, (size_t)largest + 1, 1))
        return false;
    for (size_t i = 0; i < walker->count; i++) {
        bool chooses = (walker->findings[i] & STEP_TAU) != 0;
        for (size_t k = steps.first[i]; k < steps.first[i + 1]; k++) {
            chooses |= walker->marks[steps.events[k]];
            walker->marks[steps.events[k]] = true;
        }
        for (size_t k = steps.first[i]; k < steps.first[i + 1]; k++)
            walker->marks[steps.events[k]] = false;
        walker->findings[i] |= chooses ? STATE_WRONG : 0;
    }
    return true;
}

/* Pairs each step's target with the node that its event leads to, and leaves that edge's slot in `spare`. */
__attribute__((always_inline)) static inline void match_steps(struct walker *walker, size_t state_words,
                                                              size_t words)
{
    const struct space *space = walker->space;
    struct normal_node *const *nodes = normal_form_nodes(space->normal_form);
    const struct steps steps = walker->steps;
    const uint8_t unmatched = space->question->follows_trace ? 0 : STEP_FORBIDDEN;
    const size_t node_word = words == 1 ? 0 : space->node_offset / 64, shift = space->node_offset % 64;
    const bool straddles = words > 1 && shift + space->node_bits > 64;
    uint8_t *restrict kinds = walker->kinds;
    uint32_t *restrict slots = walker->spare;
    uint64_t *restrict rows = walker->own_targets;
    for (size_t i = 0, count = walker->count; i < count; i++) {
        const struct normal_node *node = nodes[walker->nodes[i]];
        uint8_t findings = 0;
        for (size_t k = steps.first[i], end = steps.first[i + 1]; k < end; k++) {
            event_id event = steps.events[k];
            slots[k] = node_slot(node, event);
            uint64_t target = node->slots[slots[k]].target, *row = rows + k * words;
            uint8_t kind = STEP_TAU + (event != EVENT_TAU);
            if (G_UNLIKELY(target >= NODE_CHAOS))
                kind = target == NODE_NONE ? unmatched : 0;
            findings |= kinds[k] = kind;
            for (size_t word = 0; word < words; word++)
                row[word] = word < state_words ? steps.targets[k * state_words + word] : 0;
            row[node_word] |= target << shift;
            if (straddles)
                row[node_word + 1] |= target >> (64 - shift);
        }
        walker->findings[i] = findings;
    }
    walker->targets = rows;
}

static bool judge_refusals(struct walker *walker)
{
    struct normal_node *const *nodes = normal_form_nodes(walker->space->normal_form);
    const uint32_t *first = walker->steps.first;
    for (size_t i = 0; i < walker->count; i++) {
        const struct normal_node *node = nodes[walker->nodes[i]];
        if ((walker->findings[i] & STEP_TAU) != 0 || node->may_refuse_all)
            continue;
        if (!extend_zeroed(walker->space->budget, &walker->marks, &walker->mark_count, (size_t)node->mask + 1,
                           1))
            return false;
        if (!node_accepts(node, walker->spare + first[i], first[i + 1] - first[i], walker->marks))
            walker->findings[i] |= STATE_WRONG;
    }
    return true;
}

static void stop_at_last_node(struct walker *walker)
{
    const uint32_t *first = walker->steps.first;
    for (size_t i = 0; i < walker->count; i++) {
        if (walker->nodes[i] != walker->space->last_node)
            continue;
        memset(walker->kinds + first[i], 0, first[i + 1] - first[i]);
        walker->findings[i] = walker->space->seeks_last_node ? STATE_WRONG : 0;
    }
}

static bool judge_pairs(struct walker *walker)
{
    const struct space *space = walker->space;
    size_t state_words = space->question->machine->words;
    if (space->words == 1)
        match_steps(walker, 1, 1);
    else if (space->words == 2 && state_words == 1)
        match_steps(walker, 1, 2);
    else
        match_steps(walker, state_words, space->words);
    if (space->question->normal_kind != NORMAL_TRACES && !judge_refusals(walker))
        return false;
    if (space->last_node != NODE_NONE)
        stop_at_last_node(walker);
    return true;
}

static void judge_traps(struct walker *walker)
{
    const struct space *space = walker->space;
    bool by_taus = space->question->trap_rule == TRAP_DIVERGENCE;
    uint8_t deciding = by_taus ? STEP_TAU : STEP_GOAL, suspect = by_taus ? STEP_TAU : 0;
    for (size_t i = 0, count = walker->count; i < count; i++)
        walker->findings[i] |= (walker->findings[i] & deciding) == suspect ? STATE_SUSPECT : 0;
    if (space->trap.members == NULL)
        return;
    uint32_t numbers[WALKER_MOST_STATES];
    dictionary_find(space->trap.members, walker->keys, walker->count, numbers);
    for (size_t i = 0; i < walker->count; i++)
        walker->findings[i] |= numbers[i] != DICTIONARY_NONE ? STATE_WRONG : 0;
}

static bool note_events(struct walker *walker)
{
    for (size_t k = 0; k < walker->step_count; k++) {
        event_id event = walker->steps.events[k];
        if (!extend_zeroed(walker->space->budget, &walker->occurring, &walker->occurring_words,
                           event / 64 + 1, sizeof(uint64_t)))
            return false;
        walker->occurring[event / 64] |= UINT64_C(1) << event % 64;
    }
    return true;
}

/* Counts the states that start at or before each step, since a loop over each state's steps would be
 * mispredicted. */
static void note_sources(struct walker *walker)
{
    uint32_t *sources = walker->sources, source = 0;
    memset(sources, 0, (walker->step_count + 1) * sizeof *sources);
    for (size_t i = 1, count = walker->count; i < count; i++)
        sources[walker->steps.first[i]]++;
    for (size_t k = 0, count = walker->step_count; k < count; k++)
        sources[k] = source += sources[k];
}

static bool judge(struct walker *walker)
{
    const struct question *question = walker->space->question;
    if (question->specification == NULL)
        judge_alone(walker);
    else if (!judge_pairs(walker))
        return false;
    if (question->forbids_choice && !judge_choices(walker))
        return false;
    if (question->trap_rule != TRAP_NONE)
        judge_traps(walker);
    uint8_t all = 0;
    for (size_t i = 0, count = walker->count; i < count; i++)
        all |= walker->findings[i];
    walker->all_findings = all;
    if (walker->tau_order != NULL && (all & STEP_TAU) != 0)
        tau_order_watch(walker->tau_order, walker->states, walker->count, &walker->steps);
    return question->occurring == NULL || note_events(walker);
}

bool walker_expand(struct walker *walker, size_t count)
{
    const struct space *space = walker->space;
    walker->count = count;
    walker->states = walker->rows = folder_unfold(walker->folder, walker->keys, count);
    if (walker->rows == NULL || (space->normal_form != NULL && !split_rows(walker)) ||
        !space->question->machine->operations->expand(walker->cursor, walker->states, count, &walker->steps))
        return false;
    walker->step_count = walker->steps.first[count];
    size_t fitting = BATCH_WORDS * count / ((count + walker->step_count) * space->words);
    walker->next_count = CLAMP(MIN(fitting, 2 * walker->next_count), 4, WALKER_MOST_STATES);
    if (!make_room_for_steps(walker))
        return false;
    if (space->words > 1)
        note_sources(walker);
    return judge(walker);
}

void walker_pick(struct walker *walker, uint8_t wanted, struct recent *recent)
{
    walker->picked_count = recent_sift(recent, walker->targets, walker->space->words, walker->kinds, wanted,
                                       walker->step_count, walker->picked_rows, walker->picked_steps);
}

bool walker_fold_picked(struct walker *walker)
{
    if (walker->space->words == 1)
        return true;
    for (size_t i = 0; i < walker->picked_count; i++)
        walker->spare[i] = walker->sources[walker->picked_steps[i]];
    return folder_fold(walker->folder, walker->picked_rows, walker->spare, walker->picked_count,
                       walker->picked_keys);
}

bool walker_look_up(struct walker *walker, uint8_t wanted, const struct dictionary *dictionary)
{
    walker_pick(walker, wanted, NULL);
    if (!walker_fold_picked(walker))
        return false;
    dictionary_find(dictionary, walker->picked_keys, walker->picked_count, walker->spare);
    for (size_t k = 0; k < walker->step_count; k++)
        walker->numbers[k] = DICTIONARY_NONE;
    for (size_t i = 0; i < walker->picked_count; i++)
        walker->numbers[walker->picked_steps[i]] = walker->spare[i];
    return true;
}
