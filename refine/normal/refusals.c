/* Sets of states are numbered as they come, whether they are closed under taus or not. What is worked out
 * about them is kept, under one lock. */
#include "refine/normal/refusals.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "cspt/base/numbering.h"
#include "cspt/compile/origin.h"
#include "refine/normal/node.h"

/* The first two numbers are the empty set, and what stands for every set that diverges in a model with
 * divergences. */
enum { SET_EMPTY, SET_CHAOS };
#define SET_FAILED NUMBERING_NONE

/* Keys of 32-bit words, each with the number of a set. */
struct memo {
    struct numbering *keys;
    uint32_t *sets;
};

/* What a key asks, which is its first word. The second is a set. */
enum query {
    QUERY_CLOSURE,
    QUERY_MOVED,   /* it is there once all the set's targets are */
    QUERY_TARGETS, /* of an event; absent if there are none */
    QUERY_ANSWERS, /* to an offer of some events */
};

struct product {
    struct machine machine;
    struct machine *implementation;
    enum semantic_model model;
    size_t specification_words;
    struct budget *budget;
    uint64_t *initial, *explained; /* the latter is where the last explained path ended */

    pthread_mutex_t lock; /* guards the rest */
    struct subset_worker *worker;
    struct numbering *sets;
    struct memo memo;
    struct moves moves;
    uint64_t *members;
};

struct product_cursor {
    struct product *product;
    struct machine_cursor *inner;
    struct step_buffer buffer;
    uint64_t *states;
    uint32_t *offer; /* the key that asks for the answers to the state in hand */
    size_t offer_length;
};

enum { OFFER_START = 2 };

static uint32_t recall(const struct product *product, const uint32_t *key, size_t length)
{
    uint32_t number = numbering_find(product->memo.keys, key, length * sizeof *key);
    return number == NUMBERING_NONE ? SET_FAILED : product->memo.sets[number];
}

/* Returns `set`, or SET_FAILED. */
static uint32_t remember(struct product *product, const uint32_t *key, size_t length, uint32_t set)
{
    struct memo *memo = &product->memo;
    if (set == SET_FAILED ||
        !budget_reserve(product->budget, &memo->sets, (size_t)numbering_count(memo->keys) + 1, sizeof set))
        return SET_FAILED;
    uint32_t number = numbering_add(memo->keys, key, length * sizeof *key);
    return number == NUMBERING_NONE ? SET_FAILED : (memo->sets[number] = set);
}

static uint32_t number_set(struct product *product, const uint64_t *states, size_t count)
{
    if (count == 0)
        return SET_EMPTY;
    uint32_t number =
        numbering_add(product->sets, states, count * product->specification_words * sizeof *states);
    return number >= SET_FAILED - SET_CHAOS - 1 ? SET_FAILED : number + SET_CHAOS + 1;
}

/* Valid until another set is numbered. */
static struct subset members_of(const struct product *product, uint32_t set)
{
    size_t bytes = 0;
    const uint64_t *states = numbering_key(product->sets, set - SET_CHAOS - 1, &bytes);
    return (struct subset){states, bytes / (product->specification_words * sizeof *states)};
}

/* These three pass on SET_FAILED and SET_EMPTY. */
static uint32_t closure_of(struct product *product, uint32_t set)
{
    if (set == SET_FAILED || set == SET_EMPTY)
        return set;
    const uint32_t key[] = {QUERY_CLOSURE, set};
    uint32_t closed = recall(product, key, G_N_ELEMENTS(key));
    struct closure closure;
    if (closed != SET_FAILED || !subset_close(product->worker, members_of(product, set), &closure))
        return closed;
    if (closure.divergent && model_sees_divergence(product->model))
        closed = SET_CHAOS;
    else
        closed = closure.states == NULL ? set : number_set(product, closure.states, closure.count);
    budget_release(closure.states);
    return remember(product, key, G_N_ELEMENTS(key), closed);
}

static bool note_targets(struct product *product, uint32_t set)
{
    const struct moves *moves = &product->moves;
    if (!subset_move(product->worker, members_of(product, set), &product->moves, NULL))
        return false;
    for (size_t first = 0, end = 0; first < moves->count; first = end) {
        while (end < moves->count && moves->events[end] == moves->events[first])
            end++;
        uint32_t targets =
            number_set(product, moves->targets + first * product->specification_words, end - first);
        if (remember(product, (uint32_t[]){QUERY_TARGETS, set, moves->events[first]}, 3, targets) ==
            SET_FAILED)
            return false;
    }
    return remember(product, (uint32_t[]){QUERY_MOVED, set}, 2, set) != SET_FAILED;
}

static uint32_t targets_of(struct product *product, uint32_t set, event_id event)
{
    if (set == SET_FAILED || set == SET_EMPTY)
        return set;
    if (recall(product, (uint32_t[]){QUERY_MOVED, set}, 2) == SET_FAILED && !note_targets(product, set))
        return SET_FAILED;
    uint32_t targets = recall(product, (uint32_t[]){QUERY_TARGETS, set, event}, 3);
    return targets == SET_FAILED ? SET_EMPTY : targets;
}

static bool is_within_offer(const uint32_t *list, const struct product_cursor *cursor)
{
    for (size_t i = 1; i <= list[0]; i++)
        if (bsearch(&list[i], cursor->offer + OFFER_START, cursor->offer_length - OFFER_START, sizeof *list,
                    event_compare) == NULL)
            return false;
    return true;
}

/* The stable members of the set in the cursor's `offer` that offer no more. */
static uint32_t answers_to(struct product_cursor *cursor)
{
    struct product *product = cursor->product;
    uint32_t known = recall(product, cursor->offer, cursor->offer_length);
    if (known != SET_FAILED)
        return known;
    struct subset all = members_of(product, cursor->offer[1]);
    size_t words = product->specification_words, count = 0;
    if (!budget_reserve(product->budget, &product->members, all.count * words, sizeof *product->members))
        return SET_FAILED;
    for (size_t i = 0; i < all.count; i++) {
        struct offers offers;
        if (!subset_move(product->worker, (struct subset){all.states + i * words, 1}, &product->moves,
                         &offers))
            return SET_FAILED;
        if (offers.count == 1 && is_within_offer(offers.lists, cursor))
            memcpy(product->members + count++ * words, all.states + i * words, words * sizeof *all.states);
    }
    return remember(product, cursor->offer, cursor->offer_length,
                    number_set(product, product->members, count));
}

static bool note_offer(struct product_cursor *cursor, uint32_t set, const event_id *events, size_t count)
{
    if (!budget_reserve(cursor->product->budget, &cursor->offer, OFFER_START + count, sizeof *cursor->offer))
        return false;
    uint32_t *offer = cursor->offer;
    offer[0] = QUERY_ANSWERS;
    offer[1] = set;
    for (size_t i = 0; i < count; i++)
        offer[OFFER_START + i] = events[i];
    qsort(offer + OFFER_START, count, sizeof *offer, event_compare);
    cursor->offer_length = OFFER_START;
    for (size_t i = 0; i < count; i++)
        if (i == 0 || offer[OFFER_START + i] != offer[cursor->offer_length - 1])
            offer[cursor->offer_length++] = offer[OFFER_START + i];
    return true;
}

struct judgement {
    bool is_wrong;
    enum counterexample_kind kind;
    event_id event;
    uint32_t going_on; /* the members from which the specification follows the next event */
};

/* Judges a state of the implementation, which has steps on `events`, beside `set`. */
static bool judge(struct product_cursor *cursor, uint32_t set, const event_id *events, size_t count,
                  struct judgement *judgement)
{
    struct product *product = cursor->product;
    *judgement = (struct judgement){set == SET_EMPTY, COUNTEREXAMPLE_TRACE, .going_on = set};
    if (set == SET_EMPTY)
        return true;
    for (size_t i = 0; i < count; i++)
        if (events[i] == EVENT_TAU)
            return true;
    uint32_t answers = note_offer(cursor, set, events, count) ? answers_to(cursor) : SET_FAILED;
    *judgement = (struct judgement){answers == SET_EMPTY, COUNTEREXAMPLE_REFUSAL,
                                    .going_on = model_sees_all_refusals(product->model) ? answers : set};
    for (size_t i = 0; i < count && !judgement->is_wrong; i++) {
        uint32_t revived = targets_of(product, answers, events[i]);
        uint32_t any = revived == SET_EMPTY ? targets_of(product, set, events[i]) : revived;
        if (any == SET_FAILED)
            return false;
        /* An event that no member has is better shown as a trace. */
        if (revived == SET_EMPTY && any != SET_EMPTY)
            *judgement = (struct judgement){true, COUNTEREXAMPLE_REVIVAL, events[i], set};
    }
    return answers != SET_FAILED;
}

/* The set has the word after those of the implementation. Where anything is allowed, these no longer matter.
 */
static bool add_step(struct product_cursor *cursor, event_id event, const uint64_t *target, uint32_t set)
{
    struct step_buffer *buffer = &cursor->buffer;
    if (set == SET_FAILED || !step_buffer_reserve(buffer, 1))
        return false;
    uint64_t *row = buffer->targets + buffer->count * buffer->words;
    memcpy(row, set == SET_CHAOS ? cursor->product->initial : target, (buffer->words - 1) * sizeof *row);
    row[buffer->words - 1] = set;
    buffer->events[buffer->count++] = event;
    return true;
}

static bool add_steps(struct product_cursor *cursor, const uint64_t *state, const struct steps *steps,
                      size_t index)
{
    struct product *product = cursor->product;
    size_t words = product->implementation->words, first = steps->first[index], end = steps->first[index + 1];
    uint32_t set = state[words];
    struct judgement judgement = {0};
    if (set != SET_CHAOS &&
        !judge(cursor, set, first == end ? NULL : steps->events + first, end - first, &judgement))
        return false;
    if (judgement.is_wrong)
        return true;
    if (set == SET_CHAOS || first == end)
        return add_step(cursor, EVENT_OTHER, state, set);
    for (size_t k = first; k < end; k++) {
        event_id event = steps->events[k];
        uint32_t next =
            event == EVENT_TAU ? set : closure_of(product, targets_of(product, judgement.going_on, event));
        if (!add_step(cursor, event, steps->targets + k * words, next))
            return false;
    }
    return true;
}

/* The implementation's steps, in a batch of pairs. A pair that is wrong or right by its set alone is given
 * the initial state, so that no error is met beyond the end of a counterexample. */
static bool expand_implementation(struct product_cursor *cursor, const uint64_t *states, size_t count,
                                  struct steps *steps)
{
    struct machine *implementation = cursor->product->implementation;
    size_t words = implementation->words;
    if (!budget_reserve(cursor->product->budget, &cursor->states, count * words, sizeof *states))
        return false;
    for (size_t i = 0; i < count; i++, states += words + 1)
        memcpy(cursor->states + i * words, states[words] <= SET_CHAOS ? implementation->initial : states,
               words * sizeof *states);
    return implementation->operations->expand(cursor->inner, cursor->states, count, steps);
}

static bool expand(struct machine_cursor *opaque, const uint64_t *states, size_t count, struct steps *steps)
{
    struct product_cursor *cursor = (struct product_cursor *)opaque;
    struct step_buffer *buffer = &cursor->buffer;
    struct steps inner;
    bool going = expand_implementation(cursor, states, count, &inner) && step_buffer_start(buffer, count);
    pthread_mutex_lock(&cursor->product->lock);
    for (size_t i = 0; going && i < count; i++) {
        going = add_steps(cursor, states + i * buffer->words, &inner, i);
        buffer->first[i + 1] = buffer->count;
    }
    pthread_mutex_unlock(&cursor->product->lock);
    *steps = step_buffer_steps(buffer);
    return going;
}

static struct machine_cursor *open_cursor(struct machine *machine)
{
    struct product *product = (struct product *)machine;
    struct product_cursor *cursor = g_new(struct product_cursor, 1);
    *cursor =
        (struct product_cursor){.product = product,
                                .inner = product->implementation->operations->open(product->implementation),
                                .buffer = {.budget = product->budget, .words = machine->words}};
    return (struct machine_cursor *)cursor;
}

static void close_cursor(struct machine_cursor *opaque)
{
    struct product_cursor *cursor = (struct product_cursor *)opaque;
    cursor->product->implementation->operations->close(cursor->inner);
    step_buffer_clear(&cursor->buffer);
    budget_release(cursor->states);
    budget_release(cursor->offer);
    g_free(cursor);
}

static bool explain(struct machine *machine, const uint64_t *states, const event_id *events, size_t length,
                    size_t loop_start, GArray *run, size_t *index_in_run)
{
    struct product *product = (struct product *)machine;
    size_t words = product->implementation->words;
    g_autofree uint64_t *inner = g_new(uint64_t, (length + 1) * words);
    for (size_t i = 0; i <= length; i++)
        memcpy(inner + i * words, states + i * machine->words, words * sizeof *inner);
    memcpy(product->explained, states + length * machine->words, machine->words * sizeof *states);
    return machine_explain_lasso(product->implementation, inner, events, length, loop_start, run,
                                 index_in_run);
}

static void free_machine(struct machine *machine)
{
    struct product *product = (struct product *)machine;
    subset_worker_free(product->worker);
    numbering_free(product->sets);
    numbering_free(product->memo.keys);
    budget_release(product->memo.sets);
    budget_release(product->moves.targets);
    budget_release(product->members);
    g_free(product->initial);
    g_free(product->explained);
    g_free(product);
}

struct machine *refusals_product(const struct check *check, struct budget *budget)
{
    static const struct machine_operations operations = {.open = open_cursor,
                                                         .expand = expand,
                                                         .close = close_cursor,
                                                         .explain = explain,
                                                         .free = free_machine};
    uint32_t words = check->implementation->words;
    uint64_t *initial =
        memcpy(g_new(uint64_t, words + 1), check->implementation->initial, words * sizeof *initial);
    struct product *product = g_new(struct product, 1);
    *product = (struct product){.machine = {.operations = &operations,
                                            .words = words + 1,
                                            .bits = 64 * words + 32,
                                            .initial = initial,
                                            .on_demand = true},
                                .implementation = check->implementation,
                                .model = check->model,
                                .specification_words = check->specification->words,
                                .budget = budget,
                                .initial = initial,
                                .explained = g_new(uint64_t, words + 1),
                                .lock = PTHREAD_MUTEX_INITIALIZER,
                                .worker = subset_worker_new(check->specification, budget),
                                .sets = numbering_new(0, budget),
                                .memo.keys = numbering_new(0, budget)};
    initial[words] = closure_of(product, number_set(product, check->specification->initial, 1));
    if (initial[words] != SET_FAILED)
        return &product->machine;
    free_machine(&product->machine);
    return NULL;
}

static bool list_acceptances(struct product *product, uint32_t set, GPtrArray *acceptances)
{
    struct offers offers;
    struct arena arena = {0};
    const struct normal_node *node =
        subset_move(product->worker, members_of(product, set), &product->moves, &offers)
            ? node_new(&product->moves, &offers, &arena, product->budget)
            : NULL;
    bool listed = node != NULL;
    if (listed)
        node_acceptances(node, acceptances);
    arena_clear(&arena);
    return listed;
}

bool refusals_interpret(struct machine *machine, struct counterexample *counterexample)
{
    struct product *product = (struct product *)machine;
    struct product_cursor *cursor = (struct product_cursor *)open_cursor(machine);
    uint32_t set = product->explained[machine->words - 1];
    struct steps steps = {0};
    struct judgement judgement = {0};
    bool ok =
        expand_implementation(cursor, product->explained, 1, &steps) &&
        judge(cursor, set, steps.events, steps.first[1], &judgement) &&
        (judgement.kind != COUNTEREXAMPLE_REFUSAL || list_acceptances(product, set, counterexample->needed));
    counterexample->kind = judgement.kind;
    counterexample->event = judgement.event;
    g_clear_pointer(&counterexample->offered, g_free);
    if (ok && judgement.kind == COUNTEREXAMPLE_TRACE)
        counterexample->event = counterexample_end_at_event(counterexample);
    else if (ok)
        counterexample->offered = event_set_new(steps.events, steps.first[1]);
    close_cursor((struct machine_cursor *)cursor);
    return ok;
}
