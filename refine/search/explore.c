/* The states that wait are taken a stretch at a time, and a stretch is cut into batches. Neither depends on
 * the number of threads. A row is the machine's state, with the observer's above it. */
#include "refine/search/explore.h"

#include <stdatomic.h>
#include <string.h>

#include "cspt/machine/reachability.h"
#include "refine/parallel/crew.h"
#include "refine/store/dictionary.h"
#include "refine/store/folding.h"
#include "refine/store/recent.h"

enum {
    BATCH_STATES = 128,
    STRETCH_BATCHES = 256,
    BATCHES_A_THREAD = 4,
    STATES_BEFORE_THREADS = 8192,
    /* A graph is also too large if it has so many edges for each state that it may have. */
    EDGES_PER_STATE = 16,
    FIRST_LOOK_FOR_TOCKS = 1 << 16,
    LOOK_FACTOR = 8,
    FORBIDDEN_HINTS = 1024,
    STATES_BETWEEN_REPORTS = 1 << 17,
};

struct state_store {
    size_t words, machine_words, observer_offset;
    struct folding *folding;
    struct dictionary *keys;
    struct folder *reader;
    uint64_t *state; /* the one that was last read */
};

/* The steps of some states, with their targets folded. */
struct batch {
    bool ok;
    size_t count;    /* of states */
    size_t stop;     /* the first step that stops the search, or SIZE_MAX */
    size_t left_out; /* steps that a thin graph has no need of */
    uint32_t first[BATCH_STATES + 1];
    event_id *events;
    uint64_t *keys;
};

struct worker {
    struct machine_cursor *cursor;
    struct folder *folder;
    uint32_t *sources;
    uint64_t *rows; /* of the targets, unless those of the machine serve */
    /* Only for a thin graph. */
    struct recent *recent;
    uint8_t *ones;
    uint32_t *unseen;
    /* Only with an observer. */
    uint64_t *states;
    struct observer_memory *remembered;
};

struct explorer {
    const struct exploration *asked;
    struct budget *budget;
    struct state_graph graph;
    bool cautious;
    bool may_be_forbidden[FORBIDDEN_HINTS]; /* by the remainder of an event */
    struct machine_cursor *exhaustive;
    struct worker *workers;
    struct batch *batches[STRETCH_BATCHES];
    uint32_t stretch_start, stretch_end;
    atomic_uint next_batch;
    uint32_t expanded, *numbers;
    size_t edge_count;
};

static uint32_t observer_of(const struct state_store *store, const uint64_t *row)
{
    return row[store->observer_offset / 64] >> store->observer_offset % 64;
}

static void write_row(const struct state_store *store, const uint64_t *state, uint32_t observer,
                      uint64_t *row)
{
    row[store->words - 1] = 0;
    memcpy(row, state, store->machine_words * sizeof *row);
    if (store->observer_offset != 0)
        row[store->observer_offset / 64] |= (uint64_t)observer << store->observer_offset % 64;
}

static void read_state(const struct state_store *store, const uint64_t *row, uint64_t *state)
{
    memcpy(state, row, store->machine_words * sizeof *row);
    if (store->observer_offset != 0 && store->observer_offset / 64 < store->machine_words)
        state[store->observer_offset / 64] &= (UINT64_C(1) << store->observer_offset % 64) - 1;
}

static struct state_store *store_new(const struct machine *machine, bool observed, struct budget *budget)
{
    size_t offset = observed ? ((size_t)MAX(machine->bits, 1) + 31) / 32 * 32 : 0,
           bits = observed ? offset + 32 : machine->bits;
    struct state_store *store = g_new(struct state_store, 1);
    *store = (struct state_store){.words = MAX(machine->words, (bits + 63) / 64),
                                  .machine_words = machine->words,
                                  .observer_offset = offset};
    store->folding = folding_new(store->words, bits, bits, budget);
    store->keys = dictionary_new(budget);
    store->reader = folder_new(store->folding);
    store->state = g_new(uint64_t, store->words);
    return store;
}

/* The rows of the targets, or NULL. */
static const uint64_t *observe_steps(const struct explorer *explorer, struct worker *worker,
                                     const uint64_t *rows, const struct steps *steps, struct batch *batch)
{
    const struct state_store *store = explorer->graph.store;
    size_t count = batch->first[batch->count];
    if (!budget_reserve(explorer->budget, &worker->rows, count * store->words, sizeof *rows))
        return NULL;
    for (size_t k = 0; k < count; k++) {
        uint32_t target =
            observer_step(explorer->asked->observer, worker->remembered,
                          observer_of(store, rows + worker->sources[k] * store->words), steps->events[k]);
        if (target == OBSERVER_FAILED)
            return NULL;
        if (target == OBSERVER_BROKEN)
            batch->stop = MIN(batch->stop, k);
        write_row(store, steps->targets + k * store->machine_words, target, worker->rows + k * store->words);
    }
    return worker->rows;
}

static bool is_forbidden(const struct explorer *explorer, event_id event)
{
    return explorer->may_be_forbidden[event % FORBIDDEN_HINTS] &&
           event_set_has(explorer->asked->forbidden, event);
}

/* Makes a step of the source with this index the batch's step number `place`. */
static void take_step(const struct explorer *explorer, struct worker *worker, struct batch *batch,
                      size_t place, uint32_t source, event_id event)
{
    worker->sources[place] = source;
    batch->events[place] = event;
    if (is_forbidden(explorer, event))
        batch->stop = MIN(batch->stop, place);
}

/* Takes only the steps whose targets this worker has not met lately, and what a thin graph needs beside
 * them. Steps that commute lead to the same states, so that is a small part. Returns the rows of the
 * targets, or NULL. */
static const uint64_t *take_few_steps(const struct explorer *explorer, struct worker *worker,
                                      const struct steps *steps, struct batch *batch)
{
    size_t count = steps->first[batch->count], words = explorer->graph.store->words, taken = 0;
    if ((worker->recent == NULL && (worker->recent = recent_new(words, explorer->budget)) == NULL) ||
        !budget_reserve(explorer->budget, &worker->rows, (count + 1) * words, sizeof *worker->rows) ||
        !budget_reserve(explorer->budget, &worker->ones, count + 1, sizeof *worker->ones) ||
        !budget_reserve(explorer->budget, &worker->unseen, count + 1, sizeof *worker->unseen))
        return NULL;
    memset(worker->ones, 1, count);
    const uint32_t *unseen = worker->unseen;
    worker->unseen[recent_sift(worker->recent, steps->targets, words, worker->ones, 1, count, worker->rows,
                               worker->unseen)] = UINT32_MAX;
    for (uint32_t i = 0; i < batch->count; i++) {
        bool has_visible = false;
        batch->first[i] = taken;
        for (const uint32_t *next = unseen; *next < steps->first[i + 1]; next++)
            has_visible |= steps->events[*next] != EVENT_TAU && steps->events[*next] != EVENT_TOCK;
        for (uint32_t k = steps->first[i]; k < steps->first[i + 1]; k++) {
            event_id event = steps->events[k];
            bool is_unseen = *unseen == k;
            unseen += is_unseen;
            if (!is_unseen && has_visible && event != EVENT_TOCK && !is_forbidden(explorer, event))
                continue;
            has_visible |= event != EVENT_TAU && event != EVENT_TOCK;
            memcpy(worker->rows + taken * words, steps->targets + k * words, words * sizeof *worker->rows);
            take_step(explorer, worker, batch, taken++, i, event);
        }
    }
    batch->first[batch->count] = taken;
    batch->left_out = count - taken;
    return worker->rows;
}

/* Returns the rows of the targets, or NULL. */
static const uint64_t *take_all_steps(const struct explorer *explorer, struct worker *worker,
                                      const uint64_t *rows, const struct steps *steps, struct batch *batch)
{
    memcpy(batch->first, steps->first, (batch->count + 1) * sizeof *steps->first);
    for (uint32_t i = 0; i < batch->count; i++)
        for (size_t k = steps->first[i]; k < steps->first[i + 1]; k++)
            take_step(explorer, worker, batch, k, i, steps->events[k]);
    return explorer->asked->observer != NULL ? observe_steps(explorer, worker, rows, steps, batch)
                                             : steps->targets;
}

static bool expand_states(const struct explorer *explorer, struct worker *worker,
                          struct machine_cursor *cursor, uint32_t first, struct batch *batch)
{
    const struct exploration *asked = explorer->asked;
    const struct state_store *store = explorer->graph.store;
    const uint64_t *rows = folder_unfold(worker->folder, dictionary_words(store->keys) + first, batch->count);
    for (size_t i = 0; rows != NULL && asked->observer != NULL && i < batch->count; i++)
        read_state(store, rows + i * store->words, worker->states + i * store->machine_words);
    struct steps steps;
    if (rows == NULL || !budget_is_open(explorer->budget) ||
        !asked->machine->operations->expand(cursor, asked->observer != NULL ? worker->states : rows,
                                            batch->count, &steps))
        return false;
    size_t count = steps.first[batch->count];
    if (!budget_reserve(explorer->budget, &batch->events, count, sizeof *batch->events) ||
        !budget_reserve(explorer->budget, &batch->keys, count, sizeof *batch->keys) ||
        !budget_reserve(explorer->budget, &worker->sources, count, sizeof *worker->sources))
        return false;
    batch->stop = SIZE_MAX;
    const uint64_t *targets = asked->thin ? take_few_steps(explorer, worker, &steps, batch)
                                          : take_all_steps(explorer, worker, rows, &steps, batch);
    /* A machine need not point anywhere if it has no steps. */
    return (count == 0 && !asked->thin) ||
           (targets != NULL &&
            folder_fold(worker->folder, targets, worker->sources, batch->first[batch->count], batch->keys));
}

static struct worker *worker_of(const struct explorer *explorer, unsigned member)
{
    struct worker *worker = &explorer->workers[member];
    struct machine *machine = explorer->asked->machine;
    if (worker->cursor != NULL)
        return worker;
    worker->cursor = machine->operations->open(machine);
    worker->folder = folder_new(explorer->graph.store->folding);
    if (explorer->asked->observer != NULL) {
        worker->states = g_new(uint64_t, (size_t)BATCH_STATES * machine->words);
        worker->remembered = g_new0(struct observer_memory, 1);
    }
    return worker;
}

static void worker_clear(struct worker *worker, struct machine *machine)
{
    if (worker->cursor == NULL)
        return;
    machine->operations->close(worker->cursor);
    folder_free(worker->folder);
    budget_release(worker->sources);
    budget_release(worker->rows);
    budget_release(worker->recent);
    budget_release(worker->ones);
    budget_release(worker->unseen);
    g_free(worker->states);
    g_free(worker->remembered);
}

/* Expands the batch of the stretch that has this number into batches[place]. */
static struct batch *expand_batch(struct explorer *explorer, unsigned member, unsigned number, unsigned place)
{
    if (explorer->batches[place] == NULL)
        explorer->batches[place] = g_new0(struct batch, 1);
    struct batch *batch = explorer->batches[place];
    struct worker *worker = worker_of(explorer, member);
    uint32_t first = explorer->stretch_start + number * BATCH_STATES;
    batch->count = MIN(BATCH_STATES, explorer->stretch_end - first);
    batch->ok = expand_states(explorer, worker, worker->cursor, first, batch);
    return batch;
}

static unsigned batch_count(const struct explorer *explorer)
{
    return (explorer->stretch_end - explorer->stretch_start + BATCH_STATES - 1) / BATCH_STATES;
}

static void take_batches(unsigned member, void *context)
{
    struct explorer *explorer = context;
    for (unsigned number; (number = explorer->next_batch++) < batch_count(explorer);)
        expand_batch(explorer, member, number, number);
}

/* Returns how many are left. */
static size_t thin_out(struct lts_edge *edges, size_t count)
{
    const struct lts_edge *tock = NULL, *other = NULL;
    for (const struct lts_edge *edge = edges; edge < edges + count; edge++) {
        if (edge->event == EVENT_TOCK)
            tock = edge;
        else if (other == NULL || other->event == EVENT_TAU)
            other = edge;
    }
    struct lts_edge kept[] = {tock != NULL ? *tock : (struct lts_edge){0},
                              other != NULL ? *other : (struct lts_edge){0}};
    count = (tock != NULL) + (other != NULL);
    memcpy(edges, kept + (tock == NULL), count * sizeof *edges);
    return count;
}

static void add_state(struct explorer *explorer, const struct batch *batch, size_t index)
{
    struct state_graph *graph = &explorer->graph;
    struct lts_edge *edges = graph->lts->edges + explorer->edge_count;
    size_t count = 0, limit = explorer->asked->state_limit;
    for (size_t k = batch->first[index]; k < batch->first[index + 1] && graph->outcome == GRAPH_COMPLETE;
         k++) {
        struct lts_edge edge = edges[count++] = (struct lts_edge){batch->events[k], explorer->numbers[k]};
        graph->reached.states = MAX(graph->reached.states, (uint64_t)edge.target + 1);
        if (k == batch->stop) {
            graph->outcome = GRAPH_STOPPED;
            graph->stop_source = explorer->expanded;
            graph->stop = edge;
        } else if (limit != 0 &&
                   (edge.target >= limit || (explorer->edge_count + count) / EDGES_PER_STATE > limit)) {
            graph->outcome = GRAPH_TOO_LARGE;
        }
    }
    size_t kept = lts_sort_edges(edges, explorer->asked->thin ? thin_out(edges, count) : count);
    graph->reached.transitions += explorer->asked->thin ? count : kept;
    explorer->edge_count += kept;
    graph->lts->first[++explorer->expanded] = explorer->edge_count;
}

/* Numbers the targets, and adds the edges to the graph. */
static void add_batch(struct explorer *explorer, const struct batch *batch)
{
    struct state_graph *graph = &explorer->graph;
    size_t count = batch->ok ? batch->first[batch->count] : 0;
    if (explorer->edge_count + count >= UINT32_MAX)
        budget_end(explorer->budget, BUDGET_OUT_OF_MEMORY);
    if (!batch->ok || explorer->edge_count + count >= UINT32_MAX ||
        !budget_reserve(explorer->budget, &explorer->numbers, count, sizeof *explorer->numbers) ||
        !budget_reserve(explorer->budget, &graph->lts->edges, explorer->edge_count + count,
                        sizeof(struct lts_edge)) ||
        !budget_reserve(explorer->budget, &graph->lts->first, graph->reached.states + count + 1,
                        sizeof(uint32_t)) ||
        !dictionary_add(graph->store->keys, batch->keys, count, explorer->numbers))
        graph->outcome = GRAPH_FAILED;
    graph->reached.transitions += batch->left_out;
    for (size_t i = 0; i < batch->count && graph->outcome == GRAPH_COMPLETE; i++)
        add_state(explorer, batch, i);
}

static bool leads_to_new_state(const struct explorer *explorer, const struct batch *batch)
{
    uint32_t number = 0;
    for (size_t k = 0; k < batch->first[batch->count] && number != DICTIONARY_NONE; k++)
        dictionary_find(explorer->graph.store->keys, &batch->keys[k], 1, &number);
    return number == DICTIONARY_NONE;
}

static void add_stretch(struct explorer *explorer, struct crew *crew)
{
    struct state_graph *graph = &explorer->graph;
    explorer->stretch_start = explorer->expanded;
    explorer->stretch_end =
        MIN(graph->reached.states,
            explorer->expanded + (explorer->cautious ? 1 : STRETCH_BATCHES * BATCH_STATES));
    unsigned threads = explorer->expanded < STATES_BEFORE_THREADS
                           ? 1
                           : MIN(crew_size(crew), batch_count(explorer) / BATCHES_A_THREAD);
    explorer->next_batch = 0;
    if (threads > 1)
        crew_run(crew, threads, take_batches, explorer);
    for (unsigned number = 0; number < batch_count(explorer) && graph->outcome == GRAPH_COMPLETE; number++) {
        struct batch *batch = threads > 1 ? explorer->batches[number] : expand_batch(explorer, 0, number, 0);
        /* A reduced state then has a successor with a higher number, so no cycle is all reduced. */
        if (explorer->cautious && batch->ok && !leads_to_new_state(explorer, batch))
            batch->ok =
                expand_states(explorer, explorer->workers, explorer->exhaustive, explorer->expanded, batch);
        add_batch(explorer, batch);
    }
    folding_tidy(graph->store->folding);
    dictionary_tidy(graph->store->keys);
}

/* Whether each state that has been expanded reaches a tock, or a state that has not. */
static bool tocks_may_follow(const struct explorer *explorer)
{
    struct lts lts = *explorer->graph.lts;
    lts.state_count = explorer->graph.reached.states;
    for (uint32_t state = explorer->expanded; state < lts.state_count; state++)
        lts.first[state + 1] = explorer->edge_count;
    g_autofree struct event_set *tock = event_set_new(&(event_id){EVENT_TOCK}, 1);
    bool *flags = lts_offering(&lts, tock, explorer->budget);
    if (flags != NULL)
        memset(flags + explorer->expanded, true, lts.state_count - explorer->expanded);
    bool all = flags != NULL && lts_close_backwards(&lts, NULL, flags, explorer->budget) &&
               memchr(flags, false, lts.state_count) == NULL;
    budget_release(flags);
    return all;
}

static void add_all_states(struct explorer *explorer, struct crew *crew)
{
    struct state_graph *graph = &explorer->graph;
    const struct search_options *reporter = explorer->asked->reporter;
    uint64_t next_look = explorer->asked->thin ? FIRST_LOOK_FOR_TOCKS : UINT64_MAX,
             next_report = STATES_BETWEEN_REPORTS;
    while (graph->outcome == GRAPH_COMPLETE && explorer->expanded < graph->reached.states) {
        if (explorer->expanded >= next_look && !tocks_may_follow(explorer)) {
            graph->outcome = GRAPH_TOO_LARGE;
            return;
        }
        next_look *= explorer->expanded >= next_look ? LOOK_FACTOR : 1;
        if (explorer->expanded >= next_report && reporter != NULL && reporter->report_progress != NULL) {
            reporter->report_progress(&graph->reached, reporter->progress_context);
            next_report += STATES_BETWEEN_REPORTS;
        }
        add_stretch(explorer, crew);
    }
}

static bool add_first_state(struct explorer *explorer)
{
    const struct exploration *asked = explorer->asked;
    struct state_store *store = explorer->graph.store;
    uint64_t key = 0;
    uint32_t number = 0;
    write_row(store, asked->start != NULL ? asked->start : asked->machine->initial,
              asked->observer != NULL ? asked->observer->start : 0, store->state);
    explorer->graph.lts->first = budget_allocate(explorer->budget, 2, sizeof(uint32_t));
    explorer->graph.reached.states = 1;
    /* Unfolding it now makes the room for reading any state later. */
    return explorer->graph.lts->first != NULL && folder_fold(store->reader, store->state, NULL, 1, &key) &&
           dictionary_add(store->keys, &key, 1, &number) && folder_unfold(store->reader, &key, 1) != NULL;
}

static bool has_all_its_steps(struct explorer *explorer, uint32_t state)
{
    struct batch *batch = explorer->batches[0];
    batch->count = 1;
    if (!expand_states(explorer, explorer->workers, explorer->workers->cursor, state, batch))
        return false;
    uint32_t followed = batch->first[1];
    return expand_states(explorer, explorer->workers, explorer->exhaustive, state, batch) &&
           batch->first[1] == followed;
}

/* Whether every state reaches one with all its steps. A state with a tock is such a one, so others have to be
 * looked for only where time stops. */
static bool ignores_no_step(struct explorer *explorer)
{
    const struct lts *lts = explorer->graph.lts;
    g_autofree struct event_set *tock = event_set_new(&(event_id){EVENT_TOCK}, 1);
    bool *fair = lts_offering(lts, tock, explorer->budget);
    bool known = fair != NULL && lts_close_backwards(lts, NULL, fair, explorer->budget);
    if (known && memchr(fair, false, lts->state_count) != NULL) {
        for (uint32_t state = 0; state < lts->state_count; state++)
            fair[state] = fair[state] || has_all_its_steps(explorer, state);
        known = lts_close_backwards(lts, NULL, fair, explorer->budget);
    }
    known = known && memchr(fair, false, lts->state_count) == NULL;
    budget_release(fair);
    return known;
}

static void explorer_clear(struct explorer *explorer, unsigned threads)
{
    for (unsigned member = 0; member < threads; member++)
        worker_clear(&explorer->workers[member], explorer->asked->machine);
    for (size_t i = 0; i < STRETCH_BATCHES && explorer->batches[i] != NULL; i++) {
        budget_release(explorer->batches[i]->events);
        budget_release(explorer->batches[i]->keys);
        g_free(explorer->batches[i]);
    }
    if (explorer->exhaustive != NULL)
        explorer->asked->exhaustive->operations->close(explorer->exhaustive);
    budget_release(explorer->numbers);
    g_free(explorer->workers);
}

/* Ample sets can put a step off for ever only where steps cycle in zero time, which is rare. So that is
 * tested afterwards, and the search is then repeated with a condition that prevents it but reduces less. */
static struct state_graph explore(const struct exploration *asked, bool cautious, struct budget *budget)
{
    struct crew *crew = crew_new(asked->threads);
    struct explorer explorer = {
        .asked = asked,
        .budget = budget,
        .graph = {.lts = g_new0(struct lts, 1),
                  .store = store_new(asked->machine, asked->observer != NULL, budget)},
        .cautious = cautious,
        .exhaustive =
            asked->exhaustive != NULL ? asked->exhaustive->operations->open(asked->exhaustive) : NULL,
        .workers = g_new0(struct worker, crew_size(crew))};
    struct state_graph *graph = &explorer.graph;
    for (size_t i = 0; asked->forbidden != NULL && i < asked->forbidden->count; i++)
        explorer.may_be_forbidden[asked->forbidden->items[i] % FORBIDDEN_HINTS] = true;
    graph->outcome = add_first_state(&explorer) ? GRAPH_COMPLETE : GRAPH_FAILED;
    add_all_states(&explorer, crew);
    graph->lts->state_count = graph->reached.states;
    while (graph->outcome != GRAPH_FAILED && explorer.expanded < graph->reached.states)
        graph->lts->first[++explorer.expanded] = explorer.edge_count;
    bool again = graph->outcome == GRAPH_COMPLETE && asked->exhaustive != NULL && !cautious &&
                 !ignores_no_step(&explorer);
    explorer_clear(&explorer, crew_size(crew));
    crew_free(crew);
    if (again || graph->outcome == GRAPH_FAILED)
        state_graph_clear(graph);
    return again ? explore(asked, true, budget) : *graph;
}

struct state_graph state_graph_explore(const struct exploration *exploration, struct budget *budget)
{
    const struct machine *exhaustive = exploration->exhaustive;
    g_assert(exhaustive == NULL ||
             exhaustive->operations->expand == exploration->machine->operations->expand);
    g_assert(!exploration->thin || (exhaustive == NULL && exploration->observer == NULL));
    return explore(exploration, false, budget);
}

void state_graph_forget_states(struct state_graph *graph)
{
    struct state_store *store = g_steal_pointer(&graph->store);
    if (store == NULL)
        return;
    folder_free(store->reader);
    folding_free(store->folding);
    dictionary_free(store->keys);
    g_free(store->state);
    g_free(store);
}

void state_graph_clear(struct state_graph *graph)
{
    state_graph_forget_states(graph);
    lts_free(graph->lts);
    *graph = (struct state_graph){.reached = graph->reached};
}

const uint64_t *state_graph_state(const struct state_graph *graph, uint32_t number, uint32_t *observer)
{
    const struct state_store *store = graph->store;
    g_assert(number < graph->lts->state_count);
    const uint64_t *row = folder_unfold(store->reader, dictionary_words(store->keys) + number, 1);
    if (observer != NULL)
        *observer = observer_of(store, row);
    read_state(store, row, store->state);
    return store->state;
}
