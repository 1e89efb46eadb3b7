#include "refine/search/search.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#include "refine/normal/antichain.h"
#include "refine/search/ranks.h"
#include "refine/store/visited.h"

enum { STATES_BEFORE_RECENT = 4096, STATES_A_ROUND = 1 << 16 };

struct search_tables {
    struct visited *visited;
    struct recent **recents;     /* by member of the crew */
    struct antichain *antichain; /* or NULL */
    struct post *post;           /* or NULL */
    uint64_t layer;              /* the level that starts the latest one */
};

/* One pass over some levels. */
struct pass {
    struct search *search;
    uint64_t start;
    uint8_t followed;
    bool is_first; /* over these states */
    const uint64_t *arrivals;
    pthread_mutex_t lock; /* guards the rest */
    struct key_list *suspects;
    uint64_t transitions;
    uint8_t findings;
};

/* Adds those of `keys` that are new to the open level. Overwrites them. */
static bool admit(struct search *search, unsigned member, const uint64_t *rows, uint64_t *keys, size_t count,
                  bool *fresh)
{
    const struct space *space = search->space;
    if (!visited_add(search->tables->visited, member, keys, count, fresh))
        return false;
    /* Wanting a node again is cheap, and telling new rows from old ones would be a branch. */
    if (space->normal_form != NULL && search->tables->antichain == NULL)
        for (size_t i = 0; i < count; i++)
            normal_form_want(space->normal_form, space_node(space, rows + i * space->words));
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        keys[kept] = keys[i];
        kept += fresh[i];
    }
    return kept == 0 || levels_append(search->levels, keys, kept);
}

static bool admit_rows(struct search *search, struct walker *walker, const uint64_t *rows, size_t count)
{
    bool fresh[WALKER_MOST_STATES];
    return folder_fold(walker->folder, rows, NULL, count, walker->keys) &&
           admit(search, walker->member, rows, walker->keys, count, fresh);
}

static bool admit_arrivals(struct walker *walker, uint64_t first, size_t count, void *context)
{
    const struct pass *pass = context;
    return admit_rows(pass->search, walker, pass->arrivals + first * walker->space->words, count);
}

static bool collect_suspects(struct key_list *suspects, const struct walker *walker)
{
    if (!budget_reserve(walker->space->budget, &suspects->keys, suspects->count + walker->count,
                        sizeof(uint64_t)))
        return false;
    uint64_t *end = suspects->keys + suspects->count;
    for (size_t i = 0; i < walker->count; i++) {
        *end = walker->keys[i];
        end += (walker->findings[i] & STATE_SUSPECT) != 0;
    }
    suspects->count = end - suspects->keys;
    return true;
}

static bool note_batch(struct pass *pass, const struct walker *walker)
{
    struct search *search = pass->search;
    pthread_mutex_lock(&pass->lock);
    pass->transitions += walker->step_count;
    pass->findings |= walker->all_findings;
    if (walker->member == 0)
        search->space->progress.transitions = search->reached.transitions + pass->transitions;
    bool noted = !search->collects_suspects || (walker->all_findings & STATE_SUSPECT) == 0 ||
                 collect_suspects(pass->suspects, walker);
    pthread_mutex_unlock(&pass->lock);
    return noted;
}

static bool expand_batch(struct walker *walker, uint64_t first, size_t count, void *context)
{
    struct pass *pass = context;
    struct search *search = pass->search;
    struct recent **recent = &search->tables->recents[walker->member];
    if (*recent == NULL && search->reached.states >= STATES_BEFORE_RECENT &&
        (*recent = recent_new(walker->space->words, search->budget)) == NULL)
        return false;
    levels_read(search->levels, pass->start + first, count, walker->keys);
    if (!walker_expand(walker, count) || (pass->is_first && !note_batch(pass, walker)))
        return false;
    walker_pick(walker, pass->followed, *recent);
    return (search->tables->post == NULL || post_take(search->tables->post, walker)) &&
           walker_fold_picked(walker) &&
           admit(search, walker->member, walker->picked_rows, walker->picked_keys, walker->picked_count,
                 walker->fresh);
}

/* Rows for other ranks are sent off after every so many states, which bounds the memory that they take. */
static bool expand_in_rounds(struct pass *pass, uint64_t count)
{
    struct space *space = pass->search->space;
    struct tally rounds = {.most = (count + STATES_A_ROUND - 1) / STATES_A_ROUND};
    bool going = ranks_tally(space, &rounds);
    for (uint64_t left = rounds.most; going && left > 0; left--) {
        size_t size = (count + left - 1) / left, arrived = 0;
        uint64_t *arrivals = NULL;
        going = space_for_batches(space, size, expand_batch, pass) &&
                (pass->arrivals = arrivals = post_deliver(pass->search->tables->post, &arrived)) != NULL &&
                space_for_batches(space, arrived, admit_arrivals, pass);
        budget_release(arrivals);
        pass->start += size;
        count -= size;
    }
    return going;
}

/* From `level` up to the open one. */
static bool expand_levels(struct pass *pass, uint64_t level)
{
    struct search *search = pass->search;
    pass->start = levels_start(search->levels, level);
    uint64_t count = levels_start(search->levels, levels_open(search->levels)) - pass->start;
    return search->tables->post == NULL ? space_for_batches(search->space, count, expand_batch, pass)
                                        : expand_in_rounds(pass, count);
}

static uint64_t open_count(const struct levels *levels)
{
    return levels_start(levels, levels_open(levels) + 1) - levels_start(levels, levels_open(levels));
}

static bool offer_open_level(struct search *search)
{
    struct space *space = search->space;
    struct walker *walker = space->walkers[0];
    g_autofree uint64_t *state = g_new(uint64_t, space->words);
    uint64_t start = levels_start(search->levels, levels_open(search->levels)),
             count = open_count(search->levels);
    for (uint64_t done = 0; done < count; done += WALKER_MOST_STATES) {
        size_t size = MIN(WALKER_MOST_STATES, count - done);
        levels_read(search->levels, start + done, size, walker->keys);
        const uint64_t *row = folder_unfold(walker->folder, walker->keys, size);
        if (row == NULL)
            return false;
        for (size_t i = 0; i < size; i++, row += space->words) {
            space_state(space, row, state);
            if (!antichain_offer(search->tables->antichain, state, space_node(space, row), walker->keys[i]))
                return false;
        }
    }
    return true;
}

static bool prune_open_level(struct search *search)
{
    const uint64_t *keys = NULL;
    const uint32_t *nodes = NULL;
    size_t count = 0;
    if (!offer_open_level(search) || !antichain_prune(search->tables->antichain, &keys, &nodes, &count))
        return false;
    for (size_t i = 0; i < count; i++)
        normal_form_want(search->space->normal_form, nodes[i]);
    levels_discard_open(search->levels);
    if (!levels_append(search->levels, keys, count))
        return false;
    if (!antichain_pays(search->tables->antichain))
        g_clear_pointer(&search->tables->antichain, antichain_free);
    return true;
}

/* How many states the open level has on all ranks, once no more will come. */
static bool count_open_level(struct search *search, uint64_t *count)
{
    if (search->tables->antichain != NULL && !prune_open_level(search))
        return false;
    struct tally tally = {.sum = open_count(search->levels)};
    bool counted = ranks_tally(search->space, &tally);
    *count = tally.sum;
    return counted;
}

static bool expand_wanted_nodes(struct space *space)
{
    /* Events that are numbered on demand must get the same numbers on every rank. */
    bool in_order = space->cluster != NULL && space->question->specification->on_demand;
    if (!ranks_share_wanted(space) ||
        !normal_form_expand(space->normal_form, in_order ? 1 : crew_size(space->crew)))
        return false;
    if (normal_form_size(space->normal_form).numbers <= UINT64_C(1) << space->node_bits)
        return true;
    space->starts_again = space->tactics.wide_nodes = true;
    return false;
}

static bool close_level(struct search *search, uint64_t count, bool starts_layer)
{
    search->ended = count == 0;
    if (search->ended)
        return true;
    search->own_states += open_count(search->levels);
    search->reached.states += search->latest_states = count;
    search->reached.depth = levels_open(search->levels);
    search->space->progress = search->reached;
    if (starts_layer)
        search->tables->layer = levels_open(search->levels);
    if (!levels_close(search->levels, starts_layer))
        return false;
    levels_trim(search->levels, search->tables->layer, search->history_bytes);
    return search->space->normal_form == NULL || expand_wanted_nodes(search->space);
}

static bool share_suspects(struct search *search, struct key_list *own)
{
    struct key_list *all = &search->suspects;
    if (!ranks_share_keys(search->space, &own->keys, &own->count) ||
        !budget_reserve(search->space->budget, &all->keys, all->count + own->count, sizeof *all->keys))
        return false;
    memcpy(all->keys + all->count, own->keys, own->count * sizeof *all->keys);
    all->count += own->count;
    return true;
}

static bool judge_level(struct search *search, uint64_t level)
{
    struct key_list own = {0};
    bool shares = search->space->cluster != NULL && search->collects_suspects;
    struct pass pass = {.search = search,
                        .followed = search->order == ORDER_BY_STEPS ? STEP_FOLLOWED : STEP_TAU,
                        .is_first = true,
                        .lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP,
                        .suspects = shares ? &own : &search->suspects};
    bool judged = expand_levels(&pass, level) && (!shares || share_suspects(search, &own));
    budget_release(own.keys);
    struct tally tally = {.sum = pass.transitions, .flags = pass.findings};
    judged = judged && ranks_tally(search->space, &tally);
    search->reached.transitions += tally.sum;
    search->all_findings |= tally.flags;
    /* A wrong state comes one event before the end of a forbidden step. */
    uint8_t failure = (tally.flags & STATE_WRONG) != 0 ? STATE_WRONG : tally.flags & STEP_FORBIDDEN;
    if (failure != 0 && failure != search->failure) {
        search->failure = failure;
        search->failure_level = level;
    }
    return judged;
}

bool search_judges_states(const struct search *search)
{
    const struct question *question = search->space->question;
    return question->forbids_deadlock || question->follows_trace || question->trap_rule != TRAP_NONE ||
           (question->specification != NULL && question->normal_kind != NORMAL_TRACES);
}

bool search_advance(struct search *search)
{
    uint64_t count = 0;
    bool by_steps = search->order == ORDER_BY_STEPS;
    if (!judge_level(search, levels_open(search->levels) - 1)) {
        search->reached.states += open_count(search->levels);
        return false;
    }
    search->ended = search->failure == STATE_WRONG ||
                    (search->failure != 0 && (by_steps || !search_judges_states(search)));
    if (search->ended)
        return true;
    if (!count_open_level(search, &count))
        return false;
    if (by_steps || count > 0 || search->failure != 0)
        return close_level(search, count, by_steps);
    struct pass pass = {.search = search, .followed = STEP_VISIBLE};
    return expand_levels(&pass, search->tables->layer) && count_open_level(search, &count) &&
           close_level(search, count, true);
}

static struct search_tables *tables_new(struct space *space, struct budget *budget)
{
    const struct question *question = space->question;
    struct search_tables *tables = g_new0(struct search_tables, 1);
    tables->visited = visited_new(crew_size(space->crew), budget);
    tables->recents = g_new0(struct recent *, crew_size(space->crew));
    if (space->tactics.antichain)
        tables->antichain = antichain_new(space->normal_form, question->specification->words,
                                          question->machine->words, budget);
    if (space->cluster != NULL)
        tables->post = post_new(space);
    return tables;
}

bool search_start(struct search *search)
{
    struct space *space = search->space;
    search_clear(search);
    search->levels = levels_new(search->budget);
    search->tables = tables_new(space, search->budget);
    g_autofree uint64_t *row = g_new(uint64_t, space->words);
    bool exists = false;
    uint64_t count = 0;
    return space_initial(space, row, &exists) &&
           (!exists || !ranks_is_mine(space, row) || admit_rows(search, space->walkers[0], row, 1)) &&
           count_open_level(search, &count) && close_level(search, count, true);
}

void search_release_tables(struct search *search)
{
    struct search_tables *tables = g_steal_pointer(&search->tables);
    if (tables == NULL)
        return;
    visited_free(tables->visited);
    for (unsigned member = 0; member < crew_size(search->space->crew); member++)
        budget_release(tables->recents[member]);
    g_free(tables->recents);
    antichain_free(tables->antichain);
    post_free(tables->post);
    g_free(tables);
}

void search_clear(struct search *search)
{
    search_release_tables(search);
    levels_free(search->levels);
    budget_release(search->suspects.keys);
    *search = (struct search){.space = search->space,
                              .budget = search->budget,
                              .order = search->order,
                              .history_bytes = search->history_bytes,
                              .collects_suspects = search->collects_suspects};
}
