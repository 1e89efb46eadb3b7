/* A wrong turn near the start can cost a depth-first search all its time. So it starts again now and then,
 * with another order of steps, after attempts whose lengths are those of Luby, Sinclair and Zuckerman (IPL
 * 47, 1993).
 *
 * The run on the stack wanders, so once it has led to a failure, a breadth-first search among the states that
 * were met finds a shorter one. */
#include "refine/search/dive.h"

#include <stdlib.h>
#include <string.h>

#include "cspt/base/numbering.h"
#include "refine/search/evidence.h"
#include "refine/search/walker.h"
#include "refine/store/hash.h"

/* States that are evaluated on demand may grow with the depth, and each then costs more than the last. */
enum {
    DEEPEST = 1 << 16,
    DEEPEST_ON_DEMAND = 1 << 11,
    MEMORY_ONE_IN = 8,
    STATES_BETWEEN_POLLS = 64,
    SHORTEST_ATTEMPT = 1 << 14
};

/* A state on the stack. */
struct frame {
    uint32_t state;
    uint32_t taus_from; /* the depth from which only taus have led here */
    /* Its targets that are still to be tried lie in `pending` from `first` on, with those of taus on top. */
    size_t first, first_tau;
};

struct dive {
    struct budget *outer_budget;
    struct search_options options;
    struct space space;
    struct numbering *states; /* their keys */
    uint32_t *depths;         /* by state: one more than its place on the stack, or 0 */
    struct frame *stack;
    uint64_t *pending; /* rows */
    size_t depth, pending_count;
    uint64_t effort, attempts, attempt_end;
    size_t pivot; /* a bit of the row; see compare_rows */
    bool on_demand, rests;

    /* What has been found, and where: STATE_WRONG, STEP_FORBIDDEN, or STEP_TAU for a state on a loop. */
    uint8_t failure;
    uint32_t failing;
};

bool dive_suits(const struct question *question)
{
    return question->trap_rule != TRAP_NO_GOAL && !question->follows_trace && !question->forbids_choice &&
           question->occurring == NULL;
}

struct dive *dive_new(const struct question *question, struct budget *budget)
{
    bool on_demand = question->machine->on_demand ||
                     (question->specification != NULL && question->specification->on_demand);
    struct dive *dive = g_new0(struct dive, 1);
    dive->outer_budget = budget;
    dive->options = (struct search_options){
        .budget = budget_share(budget, budget_room(budget) / MEMORY_ONE_IN + 1, 0), .threads = 1};
    dive->on_demand = on_demand;
    dive->rests = !space_open(&dive->space, question, &dive->options,
                              (struct tactics){.wide_nodes = true, .tree = true}, NULL);
    g_clear_pointer(&dive->space.walkers[0]->tau_order, tau_order_free);
    return dive;
}

void dive_free(struct dive *dive)
{
    if (dive == NULL)
        return;
    space_close(&dive->space);
    numbering_free(dive->states);
    budget_release(dive->depths);
    budget_release(dive->stack);
    budget_release(dive->pending);
    budget_free(dive->options.budget);
    g_free(dive);
}

static bool expand_state(struct dive *dive, uint32_t state)
{
    struct walker *walker = dive->space.walkers[0];
    memcpy(walker->keys, numbering_key(dive->states, state, NULL), sizeof *walker->keys);
    return (state % STATES_BETWEEN_POLLS != 0 || budget_is_open(dive->options.budget)) &&
           walker_expand(walker, 1);
}

static bool expand_node(struct dive *dive, const uint64_t *row)
{
    struct normal_form *form = dive->space.normal_form;
    if (form == NULL)
        return true;
    size_t members = normal_form_size(form).members;
    normal_form_want(form, space_node(&dive->space, row));
    bool expanded = normal_form_expand(form, 1);
    dive->effort += normal_form_size(form).members - members;
    return expanded;
}

/* Rows are compared as numbers that are rotated, so that the bit below `pivot` counts most. The least comes
 * last. */
static int compare_rows(const void *first, const void *second, void *context)
{
    const struct dive *dive = context;
    const uint64_t *one = first, *other = second;
    size_t words = dive->space.words, word = dive->pivot / 64;
    uint64_t mask = low_bits(dive->pivot % 64);
    for (size_t i = 0; i <= words; i++, word = (word + words - 1) % words, mask = UINT64_MAX)
        if ((one[word] & mask) != (other[word] & mask))
            return (one[word] & mask) < (other[word] & mask) ? 1 : -1;
    return 0;
}

/* The least target ends up on top. That leaves the later leaves at rest for as long as the earlier ones can
 * move, so the search finishes one part of a system before it disturbs the next. Numbers that are given on
 * demand depend on the threads, so there the steps keep their order, or its reverse. */
static void add_pending(struct dive *dive, uint8_t kind)
{
    const struct walker *walker = dive->space.walkers[0];
    size_t words = dive->space.words, first = dive->pending_count;
    for (size_t i = 0; i < walker->step_count; i++) {
        size_t k = dive->attempts % 2 == 0 ? i : walker->step_count - 1 - i;
        if ((walker->kinds[k] & kind) != 0)
            memcpy(dive->pending + dive->pending_count++ * words, walker->targets + k * words,
                   words * sizeof *dive->pending);
    }
    if (!dive->on_demand)
        qsort_r(dive->pending + first * words, dive->pending_count - first, words * sizeof *dive->pending,
                compare_rows, dive);
}

static bool push(struct dive *dive, uint32_t state, uint32_t taus_from)
{
    const struct walker *walker = dive->space.walkers[0];
    struct budget *budget = dive->options.budget;
    if (!budget_reserve(budget, &dive->stack, dive->depth + 1, sizeof *dive->stack) ||
        !budget_reserve(budget, &dive->pending,
                        (dive->pending_count + walker->step_count) * dive->space.words,
                        sizeof *dive->pending))
        return false;
    struct frame *frame = &dive->stack[dive->depth++];
    *frame = (struct frame){.state = state, .taus_from = taus_from, .first = dive->pending_count};
    add_pending(dive, STEP_VISIBLE);
    frame->first_tau = dive->pending_count;
    add_pending(dive, STEP_TAU);
    dive->depths[state] = dive->depth;
    return true;
}

/* Takes the step to `row`, which would stand at the next depth. */
static bool visit(struct dive *dive, const uint64_t *row, uint32_t taus_from)
{
    struct walker *walker = dive->space.walkers[0];
    uint32_t known = numbering_count(dive->states);
    uint64_t key = 0;
    if (!folder_fold(walker->folder, row, NULL, 1, &key) ||
        !budget_reserve(dive->options.budget, &dive->depths, (size_t)known + 1, sizeof *dive->depths))
        return false;
    uint32_t state = dive->failing = numbering_add(dive->states, &key, sizeof key);
    if (state < known) {
        if (dive->space.question->trap_rule == TRAP_DIVERGENCE && dive->depths[state] > taus_from)
            dive->failure = STEP_TAU;
        return true;
    }
    if (state == NUMBERING_NONE || !expand_node(dive, row) || !expand_state(dive, state))
        return false;
    dive->effort += 1 + walker->step_count;
    dive->depths[state] = 0;
    dive->failure =
        (walker->all_findings & STATE_WRONG) != 0 ? STATE_WRONG : walker->all_findings & STEP_FORBIDDEN;
    return dive->depth == (dive->on_demand ? DEEPEST_ON_DEMAND : DEEPEST) || push(dive, state, taus_from);
}

/* 1, 1, 2, 1, 1, 2, 4, 1, ... from the first on. */
static uint64_t luby(uint64_t index)
{
    while ((index & (index + 1)) != 0)
        index -= (UINT64_C(1) << (g_bit_storage(index) - 1)) - 1;
    return (index + 1) / 2;
}

/* The pivots go round the state by the golden ratio, so each lies far from those before. */
static bool start_attempt(struct dive *dive)
{
    dive->pivot =
        (uint64_t)(uint32_t)(dive->attempts * 0x9e3779b9U) * dive->space.question->machine->bits >> 32;
    dive->attempt_end = dive->effort + SHORTEST_ATTEMPT * luby(++dive->attempts);
    dive->depth = dive->pending_count = 0;
    numbering_free(dive->states);
    dive->states = numbering_new(sizeof(uint64_t), dive->options.budget);
    g_autofree uint64_t *row = g_new(uint64_t, dive->space.words);
    bool exists = false;
    return space_initial(&dive->space, row, &exists) && (!exists || visit(dive, row, 0));
}

static bool take_next_step(struct dive *dive)
{
    const struct frame *top = &dive->stack[dive->depth - 1];
    if (dive->pending_count == top->first) {
        dive->depths[top->state] = 0;
        dive->depth--;
        return true;
    }
    size_t step = --dive->pending_count;
    return visit(dive, dive->pending + step * dive->space.words,
                 step >= top->first_tau ? top->taus_from : dive->depth);
}

/* How the breadth-first search first came to a state. */
struct arrival {
    uint32_t source; /* one more than its number; 0 if it has not */
    uint32_t step;
};

/* Searches from `source`, by steps of the `kinds`, until a step arrives at `goal`. */
static bool find_arrivals(struct dive *dive, uint32_t source, uint32_t goal, uint8_t kinds,
                          struct arrival *arrivals, uint32_t *queue)
{
    struct walker *walker = dive->space.walkers[0];
    size_t length = 0;
    queue[length++] = source;
    for (size_t next = 0; arrivals[goal].source == 0; next++) {
        g_assert(next < length);
        if (!expand_state(dive, queue[next]))
            return false;
        walker_pick(walker, kinds, NULL);
        if (!walker_fold_picked(walker))
            return false;
        for (size_t i = 0; i < walker->picked_count; i++) {
            uint32_t target = numbering_find(dive->states, &walker->picked_keys[i], sizeof(uint64_t));
            if (target == NUMBERING_NONE || arrivals[target].source != 0)
                continue;
            arrivals[target] = (struct arrival){queue[next] + 1, walker->picked_steps[i]};
            if (target != source)
                queue[length++] = target;
        }
    }
    return true;
}

/* Extends the path by the fewest steps, but at least one, that lead from `source` to `goal`. */
static bool extend_path(struct dive *dive, uint32_t source, uint32_t goal, uint8_t kinds, struct path *path)
{
    size_t count = numbering_count(dive->states), length = 0;
    struct arrival *arrivals = budget_allocate(dive->options.budget, count, sizeof *arrivals);
    uint32_t *states = budget_allocate(dive->options.budget, count, sizeof *states);
    bool going =
        arrivals != NULL && states != NULL && find_arrivals(dive, source, goal, kinds, arrivals, states);
    for (uint32_t state = goal; going && (length == 0 || state != source); state = arrivals[state].source - 1)
        states[length++] = state;
    while (going && length > 0) {
        struct arrival arrival = arrivals[states[--length]];
        going = expand_state(dive, arrival.source - 1) && path_take_step(path, &dive->space, arrival.step);
    }
    budget_release(arrivals);
    budget_release(states);
    return going;
}

static struct counterexample *explain_failure(struct dive *dive)
{
    struct path path = {0};
    struct counterexample *counterexample = NULL;
    bool going = path_start(&path, &dive->space) &&
                 (dive->failing == 0 || extend_path(dive, 0, dive->failing, STEP_FOLLOWED, &path));
    size_t loop_start = path.length;
    if (going && dive->failure != STEP_TAU && expand_state(dive, dive->failing))
        counterexample = evidence_of_path(&dive->space, &path, dive->failure);
    else if (going && dive->failure == STEP_TAU &&
             extend_path(dive, dive->failing, dive->failing, STEP_TAU, &path))
        counterexample = evidence_of_loop(&dive->space, &path, loop_start);
    if (counterexample != NULL)
        counterexample->found_depth_first = true;
    path_clear(&path);
    return counterexample;
}

bool dive_advance(struct dive *dive, uint64_t effort, struct counterexample **counterexample)
{
    if (dive->rests)
        return true;
    bool going = dive->attempts > 0 || start_attempt(dive);
    while (going && dive->failure == 0 && dive->depth > 0 && dive->effort < effort)
        going = dive->effort < dive->attempt_end ? take_next_step(dive) : start_attempt(dive);
    folding_tidy(dive->space.folding);
    if (going && dive->failure != 0)
        going = (*counterexample = explain_failure(dive)) != NULL;
    dive->rests = !going || dive->failure != 0 || dive->depth == 0;
    return going || (!budget_is_open(dive->options.budget) && budget_is_open(dive->outer_budget));
}
