/* Every set of states gets a number: the targets of a node's event (a seed) as well as its closure, so that
 * no seed is closed twice. A node's number is that of its closed set. Threads expand and close sets, and the
 * leader alone numbers the results, in a fixed order. */
#include "refine/normal/normal_form.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "cspt/base/numbering.h"

enum { SLICE = 2048, MEMBERS_A_HAND = 256, TASKS_AT_ONCE = 8, TASKS_AHEAD = 8 };

struct set_record {
    uint32_t node; /* of its closure; NODE_NONE until that is known */
    atomic_bool wanted;
};

/* What one member of the crew works with. Apart, so that no two write to one cache line. */
struct hand {
    struct subset_worker *worker;
    struct arena nodes;
    char padding[64];
};

struct task {
    uint32_t set;
    struct moves moves;
    struct closure closure;
};

struct normal_form {
    struct machine *machine;
    enum normal_kind kind;
    struct crew *crew;
    struct budget *budget;
    struct hand *hands;
    struct numbering *sets;
    /* These three have room for every set. */
    struct set_record *records;
    struct normal_node **nodes;
    uint32_t *wanted;
    atomic_size_t wanted_count;
    size_t expanded, members;
    struct task *slice; /* kept, so that the blocks of its moves serve again */
    size_t slice_size;
};

struct tasks {
    struct normal_form *form;
    bool (*run)(struct normal_form *form, struct hand *hand, struct task *task);
    struct task *items;
    size_t count;
    atomic_size_t next;
    atomic_bool failed;
};

struct normal_form *normal_form_new(struct machine *machine, enum normal_kind kind, struct crew *crew,
                                    struct budget *budget)
{
    struct normal_form *form = g_new(struct normal_form, 1);
    *form = (struct normal_form){.machine = machine,
                                 .kind = kind,
                                 .crew = crew,
                                 .budget = budget,
                                 .hands = g_new0(struct hand, crew_size(crew)),
                                 .sets = numbering_new(0, budget)};
    return form;
}

void normal_form_free(struct normal_form *form)
{
    if (form == NULL)
        return;
    for (unsigned member = 0; member < crew_size(form->crew); member++) {
        subset_worker_free(form->hands[member].worker);
        arena_clear(&form->hands[member].nodes);
    }
    for (size_t i = 0; i < form->slice_size; i++)
        budget_release(form->slice[i].moves.targets);
    budget_release(form->slice);
    numbering_free(form->sets);
    budget_release(form->records);
    budget_release(form->nodes);
    budget_release(form->wanted);
    g_free(form->hands);
    g_free(form);
}

struct subset normal_form_subset(const struct normal_form *form, uint32_t node)
{
    size_t bytes = 0;
    const uint64_t *states = numbering_key(form->sets, node, &bytes);
    return (struct subset){states, bytes / (form->machine->words * sizeof *states)};
}

static uint32_t number_set(struct normal_form *form, const uint64_t *states, size_t count)
{
    size_t known = numbering_count(form->sets);
    if (known >= NODE_CHAOS)
        budget_end(form->budget, BUDGET_OUT_OF_MEMORY);
    if (known >= NODE_CHAOS ||
        !budget_reserve(form->budget, &form->records, known + 1, sizeof *form->records) ||
        !budget_reserve(form->budget, &form->nodes, known + 1, sizeof *form->nodes) ||
        !budget_reserve(form->budget, &form->wanted, known + 1, sizeof *form->wanted))
        return NUMBERING_NONE;
    form->records[known] = (struct set_record){.node = NODE_NONE};
    form->nodes[known] = NULL;
    return numbering_add(form->sets, states, count * form->machine->words * sizeof *states);
}

static void take_tasks(unsigned member, void *context)
{
    struct tasks *tasks = context;
    struct normal_form *form = tasks->form;
    size_t share = tasks->count < MEMBERS_A_HAND ? 1 : TASKS_AT_ONCE;
    struct hand *hand = &form->hands[member];
    if (hand->worker == NULL)
        hand->worker = subset_worker_new(form->machine, form->budget);
    for (size_t first; (first = atomic_fetch_add(&tasks->next, share)) < tasks->count;)
        for (size_t i = first; i < MIN(first + share, tasks->count) && !tasks->failed; i++)
            if (!tasks->run(form, hand, &tasks->items[i]))
                tasks->failed = true;
}

static bool run_tasks(struct tasks *tasks, unsigned hands)
{
    const struct normal_form *form = tasks->form;
    /* A seed is small where its closure is not, so the nodes so far are the better guide to the work. */
    size_t usual_members = form->members / MAX(form->expanded, 1), work = tasks->count * usual_members;
    crew_run(form->crew, MIN(MIN(hands, tasks->count), 1 + work / MEMBERS_A_HAND), take_tasks, tasks);
    return !tasks->failed;
}

static void release_tasks(struct tasks *tasks)
{
    for (size_t i = 0; i < tasks->count; i++)
        budget_release(tasks->items[i].closure.states);
    budget_release(tasks->items);
}

static bool close_set(struct normal_form *form, struct hand *hand, struct task *task)
{
    return subset_close(hand->worker, normal_form_subset(form, task->set), &task->closure);
}

static bool note_closure(struct normal_form *form, const struct task *task)
{
    const struct closure *closure = &task->closure;
    uint32_t node = task->set;
    if (closure->divergent && form->kind == NORMAL_FAILURES_DIVERGENCES) {
        node = NODE_CHAOS;
    } else if (closure->states != NULL) {
        node = number_set(form, closure->states, closure->count);
        if (node == NUMBERING_NONE)
            return false;
        form->records[node].node = node;
    }
    form->records[task->set].node = node;
    return true;
}

/* Finds the nodes of the sets that have been numbered since there were `first`. */
static bool close_sets_from(struct normal_form *form, size_t first, unsigned hands)
{
    /* Seeds of one state each are mostly new states, which such a machine evaluates one at a time. */
    if (form->machine->on_demand && form->members / MAX(form->expanded, 1) <= 1)
        hands = 1;
    bool closed = true;
    for (size_t end = numbering_count(form->sets); closed && first < end; first += SLICE) {
        struct tasks tasks = {.form = form, .run = close_set, .count = MIN(SLICE, end - first)};
        tasks.items = budget_allocate(form->budget, tasks.count, sizeof *tasks.items);
        if (tasks.items == NULL)
            return false;
        for (size_t i = 0; i < tasks.count; i++)
            tasks.items[i].set = first + i;
        closed = run_tasks(&tasks, hands);
        for (size_t i = 0; closed && i < tasks.count; i++)
            closed = note_closure(form, &tasks.items[i]);
        release_tasks(&tasks);
    }
    return closed;
}

uint32_t normal_form_start(struct normal_form *form)
{
    if (numbering_count(form->sets) == 0 &&
        (number_set(form, form->machine->initial, 1) == NUMBERING_NONE || !close_sets_from(form, 0, 1)))
        return NODE_NONE;
    return form->records[0].node;
}

static bool expand_set(struct normal_form *form, struct hand *hand, struct task *task)
{
    bool has_failures = form->kind == NORMAL_FAILURES || form->kind == NORMAL_FAILURES_DIVERGENCES;
    static const uint32_t nothing[] = {0};
    struct offers offers = {nothing, 1};
    if (!subset_move(hand->worker, normal_form_subset(form, task->set), &task->moves,
                     has_failures ? &offers : NULL))
        return false;
    form->nodes[task->set] = node_new(&task->moves, form->kind == NORMAL_DETERMINISTIC ? NULL : &offers,
                                      &hand->nodes, form->budget);
    return form->nodes[task->set] != NULL;
}

/* Where the moves on the event of move `first` end. */
static size_t seed_end(const struct moves *moves, size_t first)
{
    size_t end = first + 1;
    while (end < moves->count && moves->events[end] == moves->events[first])
        end++;
    return end;
}

static void prefetch_seeds(const struct normal_form *form, const struct moves *moves)
{
    size_t words = form->machine->words;
    for (size_t first = 0, end = 0; first < moves->count; first = end) {
        end = seed_end(moves, first);
        numbering_prefetch(form->sets, moves->targets + first * words,
                           (end - first) * words * sizeof(uint64_t));
    }
}

/* Points the node's edges at their seeds. */
static bool number_seeds(struct normal_form *form, const struct task *task)
{
    const struct moves *moves = &task->moves;
    struct normal_node *node = form->nodes[task->set];
    node->slots[node_slot(node, EVENT_TAU)].target = task->set;
    for (size_t first = 0, end = 0; first < moves->count; first = end) {
        end = seed_end(moves, first);
        uint32_t seed = number_set(form, moves->targets + first * form->machine->words, end - first);
        if (seed == NUMBERING_NONE)
            return false;
        node->slots[node_slot(node, moves->events[first])].target = seed;
    }
    return true;
}

static void replace_seeds(const struct normal_form *form, struct normal_node *node)
{
    for (struct node_edge *edge = node->slots; edge <= node->slots + node->mask; edge++)
        if (edge->target != NODE_NONE)
            edge->target = form->records[edge->target].node;
}

static bool expand_slice(struct normal_form *form, size_t first, size_t count, unsigned hands)
{
    if (!budget_reserve(form->budget, &form->slice, count, sizeof *form->slice))
        return false;
    while (form->slice_size < count)
        form->slice[form->slice_size++] = (struct task){0};
    struct tasks tasks = {.form = form, .run = expand_set, .items = form->slice, .count = count};
    for (size_t i = 0; i < count; i++) {
        tasks.items[i].set = form->wanted[first + i];
        form->members += normal_form_subset(form, tasks.items[i].set).count;
    }
    form->expanded += count;
    size_t known = numbering_count(form->sets);
    bool expanded = run_tasks(&tasks, hands);
    for (size_t i = 0; expanded && i < count; i++) {
        if (i + TASKS_AHEAD < count)
            prefetch_seeds(form, &tasks.items[i + TASKS_AHEAD].moves);
        expanded = number_seeds(form, &tasks.items[i]);
    }
    expanded = expanded && close_sets_from(form, known, hands);
    for (size_t i = 0; expanded && i < count; i++)
        replace_seeds(form, form->nodes[tasks.items[i].set]);
    return expanded;
}

static int compare_numbers(const void *first, const void *second)
{
    uint32_t one = *(const uint32_t *)first, other = *(const uint32_t *)second;
    return (one > other) - (one < other);
}

bool normal_form_expand(struct normal_form *form, unsigned hands)
{
    size_t count = form->wanted_count;
    if (count == 0)
        return true;
    form->wanted_count = 0;
    qsort(form->wanted, count, sizeof *form->wanted, compare_numbers);
    for (size_t done = 0; done < count; done += SLICE)
        if (!expand_slice(form, done, MIN(SLICE, count - done), hands))
            return false;
    return true;
}

void normal_form_want(struct normal_form *form, uint32_t node)
{
    atomic_bool *wanted = &form->records[node].wanted;
    if (!atomic_load_explicit(wanted, memory_order_relaxed) && !atomic_exchange(wanted, true))
        form->wanted[form->wanted_count++] = node;
}

const uint32_t *normal_form_wanted(const struct normal_form *form, size_t *count)
{
    *count = form->wanted_count;
    return form->wanted;
}

struct normal_node *const *normal_form_nodes(const struct normal_form *form)
{
    return form->nodes;
}

struct normal_size normal_form_size(const struct normal_form *form)
{
    return (struct normal_size){numbering_count(form->sets), form->expanded, form->members};
}
