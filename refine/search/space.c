#include "refine/search/space.h"

#include <stdatomic.h>
#include <string.h>

#include "refine/search/walker.h"
#include "refine/store/hash.h"

enum {
    FEWEST_NODE_BITS = 2,
    TIGHT_BITS = 80,
    TIGHT_KEPT_BITS = 42,
    USUAL_NODE_BITS = 8,
    WORK_BEFORE_THREADS = 8192,
    STATES_A_HAND = 192,
    WORK_BETWEEN_POLLS = 2048,
    MICROSECONDS_BETWEEN_REPORTS = 50000,
};

static void lay_out_rows(struct space *space)
{
    const struct machine *machine = space->question->machine;
    space->node_offset = machine->bits;
    if (space->question->specification != NULL) {
        bool squeezes = !space->tactics.wide_nodes && machine->bits + FEWEST_NODE_BITS <= 64;
        space->node_bits = squeezes ? MIN(32, 64 - machine->bits) : 32;
    }
    size_t bits = machine->bits + space->node_bits;
    space->words = MAX(machine->words, (bits + 63) / 64);
    size_t busy_bits = machine->bits + MIN(space->node_bits, USUAL_NODE_BITS);
    /* Ranks could not agree on when a tight folding overflows. */
    bool tight = space->words == 2 && bits > 64 && busy_bits <= TIGHT_BITS && !space->tactics.tree &&
                 space->cluster == NULL;
    space->folding = tight ? folding_new_tight(bits, TIGHT_KEPT_BITS, space->budget)
                           : folding_new(space->words, bits, busy_bits, space->budget);
}

static bool list_kinds(struct space *space)
{
    const struct question *question = space->question;
    size_t count = question->listed == NULL ? 0 : question->listed->count;
    space->last_kind = MAX(EVENT_TICK, count == 0 ? 0 : question->listed->items[count - 1]) + 1;
    space->kind_changes = budget_allocate(space->budget, (size_t)space->last_kind + 1, 1);
    if (space->kind_changes == NULL)
        return false;
    space->kind_changes[EVENT_TICK] = question->tick_kind ^ question->other_kind;
    for (size_t i = 0; i < count; i++)
        if (question->listed->items[i] != EVENT_TICK)
            space->kind_changes[question->listed->items[i]] = question->listed_kind ^ question->other_kind;
    space->kind_changes[EVENT_TAU] = STEP_TAU ^ question->other_kind;
    return true;
}

bool space_open(struct space *space, const struct question *question, const struct search_options *options,
                struct tactics tactics, struct cluster *cluster)
{
    *space = (struct space){.question = question,
                            .options = options,
                            .budget = options->budget,
                            .tactics = tactics,
                            .cluster = cluster,
                            .last_node = question->follows_trace ? question->trace_length : NODE_NONE,
                            .crew = crew_new(options->threads)};
    lay_out_rows(space);
    space->walkers = g_new0(struct walker *, crew_size(space->crew));
    space->walkers[0] = walker_new(space, 0);
    if (question->specification == NULL)
        return list_kinds(space);
    space->normal_form =
        normal_form_new(question->specification, question->normal_kind, space->crew, space->budget);
    return true;
}

void trap_clear(struct trap *trap)
{
    dictionary_free(trap->members);
    budget_release(trap->keys);
    *trap = (struct trap){0};
}

void space_close(struct space *space)
{
    for (unsigned member = 0; member < crew_size(space->crew); member++)
        walker_free(space->walkers[member]);
    g_free(space->walkers);
    trap_clear(&space->trap);
    normal_form_free(space->normal_form);
    budget_release(space->kind_changes);
    folding_free(space->folding);
    crew_free(space->crew);
}

void space_state(const struct space *space, const uint64_t *row, uint64_t *state)
{
    size_t last = space->node_offset / 64;
    for (size_t word = 0; word < space->question->machine->words; word++)
        state[word] = word < last    ? row[word]
                      : word == last ? row[word] & low_bits(space->node_offset % 64)
                                     : 0;
}

bool space_initial(struct space *space, uint64_t *row, bool *exists)
{
    const struct machine *machine = space->question->machine;
    uint32_t node = space->normal_form == NULL ? 0 : normal_form_start(space->normal_form);
    *exists = node != NODE_CHAOS;
    memset(row, 0, space->words * sizeof *row);
    memcpy(row, machine->initial, machine->words * sizeof *row);
    /* The first node is the set of the initial state or the next, so one bit holds it. */
    if (node == 1)
        row[space->node_offset / 64] |= UINT64_C(1) << space->node_offset % 64;
    return node != NODE_NONE;
}

struct batches {
    struct space *space;
    uint64_t count;
    size_t largest;
    batch_job *job;
    void *context;
    atomic_uint_fast64_t next;
    atomic_bool failed;
};

static void report_progress(struct space *space)
{
    gint64 now = g_get_monotonic_time();
    if (now < space->next_report)
        return;
    space->next_report = now + MICROSECONDS_BETWEEN_REPORTS;
    space->options->report_progress(&space->progress, space->options->progress_context);
}

static bool may_go_on(struct walker *walker, size_t count)
{
    struct space *space = walker->space;
    walker->work_since_poll += (count + walker->step_count) * space->words;
    if (walker->work_since_poll < WORK_BETWEEN_POLLS)
        return true;
    walker->work_since_poll = 0;
    if (walker->member == 0 && space->options->report_progress != NULL)
        report_progress(space);
    return budget_is_open(space->budget);
}

static void take_batches(unsigned member, void *context)
{
    struct batches *batches = context;
    struct space *space = batches->space;
    if (space->walkers[member] == NULL)
        space->walkers[member] = walker_new(space, member);
    struct walker *walker = space->walkers[member];
    while (batches->next < batches->count && !batches->failed) {
        size_t size = MIN(walker->next_count, batches->largest);
        uint64_t first = atomic_fetch_add(&batches->next, size);
        if (first >= batches->count)
            break;
        size = MIN(size, batches->count - first);
        if (!batches->job(walker, first, size, batches->context) || !may_go_on(walker, size))
            batches->failed = true;
    }
}

bool space_for_batches(struct space *space, uint64_t count, batch_job *job, void *context)
{
    space->work += count;
    unsigned hands =
        space->work < WORK_BEFORE_THREADS ? 1 : CLAMP(count / STATES_A_HAND, 1, crew_size(space->crew));
    struct batches batches = {.space = space,
                              .count = count,
                              .largest = hands == 1 ? WALKER_MOST_STATES : count / hands / 4,
                              .job = job,
                              .context = context};
    crew_run(space->crew, hands, take_batches, &batches);
    folding_tidy(space->folding);
    return !batches.failed;
}
