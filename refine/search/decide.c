/* A first search, by steps, settles the verdict. After a failure, a second one by visible events looks for a
 * shortest trace to it, for as long as that stays in proportion. Every choice between these is made at the
 * end of a level, from counts, so that it is the same for any number of threads or ranks.
 * A first search that goes on for long also takes turns with a depth-first one. */
#include "refine/cluster/cluster.h"
#include "refine/search/dive.h"
#include "refine/search/evidence.h"
#include "refine/search/ranks.h"
#include "refine/search/trap.h"

enum {
    HISTORY_BYTES = 8 << 20,
    /* Traps are looked for on the way too, so that one near the start of a huge space is found. */
    FIRST_TRAP_STATES = 1 << 17,
    TRAP_STATES_FACTOR = 16,
    /* A search by events may see this many states more than twice those of the first. */
    SHORTENING_STATES = 1 << 19,
    /* A normal form has blown up if it has this many nodes, of this many members each. */
    BLOWN_UP_NODES = 1024,
    BLOWN_UP_MEMBERS = 3,
    /* The depth-first search takes one state at a time, which costs several times as much. */
    DIVE_ONE_IN = 128,
    MOST_GROWTH = 32, /* that is expected of one level */
    LEAST_DIVE = 1 << 16,
    FIRST_DIVE = 1 << 16, /* however wide its states, a smaller search is left to finish */
    /* So much more work is a step that is evaluated on demand. */
    ON_DEMAND_WORK = 8,
    SWEPT_WORK = 2, /* and one that sweeps may look at again */
};

struct decision {
    struct space space;
    struct search first;
    struct dive *dive; /* NULL until its first turn */
    bool trap_is_whole, has_failed;
    size_t spare_bytes; /* beside the first search at its largest */
    struct check_result result;
};

void check_result_clear(struct check_result *result)
{
    g_free(result->reason);
    counterexample_free(result->counterexample);
    g_clear_pointer(&result->rank_states, g_array_unref);
    g_clear_pointer(&result->replayed, g_ptr_array_unref);
    *result = (struct check_result){0};
}

static bool start_again(struct space *space, bool *tactic)
{
    space->starts_again = *tactic = true;
    return false;
}

static bool may_have_trap(const struct search *search)
{
    const struct space *space = search->space;
    if ((search->all_findings & STATE_SUSPECT) == 0)
        return false;
    if (space->walkers[0]->tau_order == NULL)
        return true;
    g_autoptr(GPtrArray) orders = g_ptr_array_new();
    for (unsigned member = 0; member < crew_size(space->crew); member++)
        if (space->walkers[member] != NULL)
            g_ptr_array_add(orders, space->walkers[member]->tau_order);
    return !tau_order_excludes_cycles((struct tau_order **)orders->pdata, orders->len);
}

/* Replaces the space's trap if the search's suspects have one. */
static bool look_for_trap(struct search *search, bool *found)
{
    struct trap trap = {0};
    bool needed = may_have_trap(search);
    *found = false;
    if (needed && !search->collects_suspects)
        return start_again(search->space, &search->space->tactics.keeps_suspects);
    bool looked = !needed || trap_find(search->space, search->suspects, &trap);
    *found = looked && trap.count > 0;
    trap_clear(*found ? &search->space->trap : &trap);
    if (*found)
        search->space->trap = trap;
    return looked;
}

static bool normal_form_blows_up(const struct space *space)
{
    const struct question *question = space->question;
    /* A smaller set of a process's own states can do less, and so it would hide nondeterminism. */
    if (space->normal_form == NULL || !space->options->reduce ||
        question->normal_kind == NORMAL_DETERMINISTIC)
        return false;
    struct normal_size size = normal_form_size(space->normal_form);
    return size.expanded >= BLOWN_UP_NODES && size.members >= BLOWN_UP_MEMBERS * size.expanded;
}

static bool advance_first(struct decision *decision)
{
    struct space *space = &decision->space;
    struct search *search = &decision->first;
    uint64_t limit = space->options->state_limit;
    if (limit != 0 && search->reached.states > limit) {
        decision->result.reason = g_strdup_printf("more than %" G_GUINT64_FORMAT " states", limit);
        return false;
    }
    if (!space->tactics.antichain && normal_form_blows_up(space))
        return start_again(space, &space->tactics.antichain);
    return search_advance(search);
}

/* A list of suspects is most of the states again, so it is given up while their taus are seen to form no
 * cycle. */
static void spare_suspects(struct search *search)
{
    if (search->space->tactics.keeps_suspects || search->suspects.count == 0 || may_have_trap(search))
        return;
    search->collects_suspects = false;
    g_clear_pointer(&search->suspects.keys, budget_release);
    search->suspects.count = 0;
}

/* How many states and steps the first search will have looked at after its next level, if that branches like
 * those before. */
static uint64_t expected_effort(const struct search *search)
{
    const struct progress *reached = &search->reached;
    uint64_t expanded = reached->states - search->latest_states;
    uint64_t spent = reached->states + reached->transitions;
    return spent + MIN(reached->transitions / MAX(expanded, 1) * search->latest_states, MOST_GROWTH * spent);
}

/* Every rank dives alike, unless events that are numbered on demand would then differ between them. */
static bool may_dive(const struct space *space)
{
    const struct question *question = space->question;
    return space->options->patience != 0 && dive_suits(question) &&
           (space->cluster == NULL || question->specification == NULL || !question->specification->on_demand);
}

/* A wider state has more leaves, and each of them more rules to look at. */
static uint64_t step_work(const struct question *question)
{
    const struct machine *machine = question->machine;
    return (uint64_t)machine->words * machine->words * (machine->on_demand ? ON_DEMAND_WORK : 1) *
           (question->trap_rule != TRAP_NONE ? SWEPT_WORK : 1);
}

/* Gives the depth-first search its turn, which may set the result's counterexample. */
static bool take_dive(struct decision *decision)
{
    struct space *space = &decision->space;
    uint64_t effort = expected_effort(&decision->first);
    if (!may_dive(space) || effort < MIN(FIRST_DIVE, space->options->patience) ||
        effort < space->options->patience / step_work(space->question))
        return true;
    if (decision->dive == NULL)
        decision->dive = dive_new(space->question, space->budget);
    struct counterexample **found = &decision->result.counterexample;
    if (!dive_advance(decision->dive, MAX(effort / DIVE_ONE_IN, LEAST_DIVE), found))
        return false;
    struct tally lacking = {.flags = *found == NULL};
    bool agreed = ranks_tally(space, &lacking);
    if (lacking.flags != 0)
        g_clear_pointer(found, counterexample_free);
    return agreed;
}

static bool run_first(struct decision *decision)
{
    struct search *search = &decision->first;
    uint64_t next_look = decision->space.question->occurring == NULL ? FIRST_TRAP_STATES : UINT64_MAX;
    bool going = search_start(search), trapped = false;
    while (going && !search->ended && !trapped) {
        going = take_dive(decision);
        if (decision->result.counterexample != NULL)
            break;
        going = going && advance_first(decision);
        if (going && !search->ended && search->reached.states >= next_look) {
            next_look = search->reached.states * TRAP_STATES_FACTOR;
            spare_suspects(search);
            going = look_for_trap(search, &trapped);
        }
    }
    g_clear_pointer(&decision->dive, dive_free);
    decision->result.reached = search->reached;
    decision->spare_bytes = budget_room(decision->space.budget);
    search_release_tables(search);
    if (!going || !search->ended || search->failure != 0)
        return going;
    /* Which pairs an antichain leaves depends on the order of the search. */
    decision->trap_is_whole = !decision->space.tactics.antichain;
    g_clear_pointer(&search->levels, levels_free);
    return look_for_trap(search, &trapped);
}

/* Stops short, without having ended, once it has seen more than `most_states`. */
static bool run(struct search *search, uint64_t most_states)
{
    bool going = search_start(search);
    while (going && !search->ended && search->reached.states <= most_states)
        going = search_advance(search);
    search_release_tables(search);
    return going;
}

static bool run_by_events(struct search *search, uint64_t most_states)
{
    bool trapped = false;
    if (!run(search, most_states) ||
        (search->ended && search->collects_suspects && !look_for_trap(search, &trapped)))
        return false;
    search->collects_suspects = false;
    return !trapped || run(search, UINT64_MAX);
}

/* Leaves the counterexample NULL if this would take too many states or too much memory. */
static bool explain_by_events(struct decision *decision)
{
    struct space *space = &decision->space;
    struct search search = {.space = space,
                            .budget = budget_share(space->budget, 0, 0),
                            .order = ORDER_BY_EVENTS,
                            .history_bytes = decision->spare_bytes / 4,
                            .collects_suspects =
                                space->question->trap_rule == TRAP_DIVERGENCE && !decision->trap_is_whole};
    uint64_t most_states = 2 * decision->result.reached.states + SHORTENING_STATES,
             limit = space->options->state_limit;
    bool going = run_by_events(&search, limit == 0 ? most_states : MIN(most_states, limit));
    if (going && search.ended && search.failure != 0)
        going = (decision->result.counterexample = evidence_collect(&search)) != NULL;
    bool only_lacks_room =
        space->cluster == NULL && !budget_is_open(search.budget) && budget_is_open(space->budget);
    search_clear(&search);
    budget_free(search.budget);
    return going || only_lacks_room;
}

static bool explain_failure(struct decision *decision)
{
    struct search *first = &decision->first;
    bool may_shorten = (first->all_findings & STEP_TAU) != 0 &&
                       ((first->all_findings & STEP_VISIBLE) != 0 || search_judges_states(first));
    g_clear_pointer(&first->suspects.keys, budget_release);
    first->collects_suspects = false;
    first->history_bytes = decision->spare_bytes / 2;
    if (may_shorten && !explain_by_events(decision))
        return false;
    if (decision->result.counterexample != NULL)
        return true;
    /* The first search did not know these states to be wrong. */
    if ((decision->space.trap.count > 0 || decision->space.seeks_last_node) && !run(first, UINT64_MAX))
        return false;
    return first->failure != 0 && (decision->result.counterexample = evidence_collect(first)) != NULL;
}

static bool collect_events(struct space *space)
{
    event_id *events = NULL;
    size_t count = 0;
    bool going = true;
    for (unsigned member = 0; member < crew_size(space->crew); member++) {
        const struct walker *walker = space->walkers[member];
        for (size_t event = EVENT_TAU + 1; going && walker != NULL && event / 64 < walker->occurring_words;
             event++)
            if ((walker->occurring[event / 64] >> event % 64 & 1) != 0 &&
                (going = budget_reserve(space->budget, &events, count + 1, sizeof *events)))
                events[count++] = event;
    }
    going = going && ranks_share(space, &events, &count, sizeof *events);
    if (going)
        *space->question->occurring = event_set_new(events, count);
    budget_release(events);
    return going;
}

static bool collect_rank_states(struct decision *decision)
{
    uint64_t *counts = budget_allocate(decision->space.budget, 1, sizeof *counts);
    size_t count = 1;
    if (counts == NULL)
        return false;
    counts[0] = decision->first.own_states;
    bool shared = ranks_share(&decision->space, &counts, &count, sizeof *counts);
    if (shared)
        decision->result.rank_states =
            g_array_append_vals(g_array_new(FALSE, FALSE, sizeof *counts), counts, count);
    budget_release(counts);
    return shared;
}

/* The nodes along a trace are expanded as they are reached, so their number tells how far it can be followed.
 */
static bool has_failed(struct decision *decision)
{
    struct space *space = &decision->space;
    const struct question *question = space->question;
    if (!space->seeks_last_node && (decision->first.failure != 0 || space->trap.count > 0))
        return true;
    if (!question->follows_trace || normal_form_size(space->normal_form).expanded > question->trace_length)
        return false;
    space->last_node = normal_form_size(space->normal_form).expanded - 1;
    space->seeks_last_node = true;
    return true;
}

static bool decide(struct decision *decision)
{
    struct space *space = &decision->space;
    const struct question *question = space->question;
    decision->first = (struct search){.space = space,
                                      .budget = space->budget,
                                      .order = ORDER_BY_STEPS,
                                      .history_bytes = MIN(HISTORY_BYTES, budget_room(space->budget) / 16),
                                      .collects_suspects = question->trap_rule != TRAP_NONE};
    /* Where one run along the trace is enough, the search can stop at it. */
    space->seeks_last_node = question->follows_trace && question->normal_kind == NORMAL_TRACES;
    bool decided = run_first(decision) && (space->cluster == NULL || collect_rank_states(decision)) &&
                   (question->occurring == NULL || collect_events(space));
    bool is_explained = decision->result.counterexample != NULL;
    decision->has_failed = decided && (is_explained || has_failed(decision));
    if (decision->has_failed && !is_explained && !question->forbids_choice)
        decided = explain_failure(decision);
    search_clear(&decision->first);
    return decided;
}

static void conclude(struct decision *decision, bool decided)
{
    struct check_result *result = &decision->result;
    struct space *space = &decision->space;
    if (ranks_conclude(space, decided)) {
        result->verdict = decision->has_failed ? VERDICT_FAIL : VERDICT_PASS;
        return;
    }
    g_clear_pointer(&result->counterexample, counterexample_free);
    const char *limit = budget_reason(space->budget);
    if (result->reason == NULL)
        result->reason =
            g_strdup(limit != NULL            ? limit
                     : space->cluster_stopped ? "another rank ran out of time or memory, or was interrupted"
                                              : CHECK_MACHINE_FAILED);
}

struct check_result question_decide(const struct question *question, const struct search_options *options)
{
    struct search_options own = *options;
    own.budget = budget_share(options->budget, 0, 0);
    bool splits = options->cluster != NULL && ranks_can_split(question, options->cluster, own.budget);
    struct decision decision = {0};
    do {
        struct tactics tactics = decision.space.tactics;
        check_result_clear(&decision.result);
        if (question->occurring != NULL)
            g_clear_pointer(question->occurring, g_free);
        decision = (struct decision){0};
        /* An antichain needs all the pairs of a state in one place. */
        struct cluster *cluster = splits && !tactics.antichain ? options->cluster : NULL;
        bool decided = space_open(&decision.space, question, &own, tactics, cluster) && decide(&decision);
        if (folding_has_overflowed(decision.space.folding))
            start_again(&decision.space, &decision.space.tactics.tree);
        if (!decision.space.starts_again)
            conclude(&decision, decided);
        space_close(&decision.space);
    } while (decision.space.starts_again);
    budget_free(own.budget);
    return decision.result;
}
