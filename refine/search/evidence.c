#include "refine/search/evidence.h"

#include "refine/search/walker.h"

/* Throughout, the leader's walker has the path's last state expanded. */

static struct counterexample *explain(struct space *space, const struct path *path,
                                      enum counterexample_kind kind)
{
    struct counterexample *result = counterexample_new(kind);
    if (!machine_explain(space->question->machine, path->states, path->events, path->length, result->run,
                         NULL))
        g_clear_pointer(&result, counterexample_free);
    return result;
}

static struct counterexample *show_forbidden_step(struct space *space, struct path *path)
{
    size_t step = 0;
    while ((space->walkers[0]->kinds[step] & STEP_FORBIDDEN) == 0)
        step++;
    struct counterexample *result =
        path_take_step(path, space, step) ? explain(space, path, space->question->step_failure) : NULL;
    if (result != NULL)
        result->event = counterexample_end_at_event(result);
    return result;
}

static struct counterexample *show_missing_event(struct space *space, const struct path *path)
{
    struct counterexample *result = explain(space, path, COUNTEREXAMPLE_MISSING_TRACE);
    if (result != NULL) {
        result->event = space->question->trace[space->last_node];
        counterexample_end_at_event(result);
    }
    return result;
}

/* The tau within the trap that leads back to the latest state of the walk, or else the first one. */
static size_t choose_tau(const struct walker *walker, const uint32_t *visits)
{
    size_t best = SIZE_MAX;
    for (size_t k = 0; k < walker->step_count; k++)
        if (walker->numbers[k] != DICTIONARY_NONE &&
            (best == SIZE_MAX || visits[walker->numbers[k]] > visits[walker->numbers[best]]))
            best = k;
    g_assert(best != SIZE_MAX);
    return best;
}

/* Follows taus from the trap's member number `member` until a state comes again. */
static bool close_loop(struct space *space, struct path *path, uint32_t member, size_t *loop_start)
{
    struct walker *walker = space->walkers[0];
    uint32_t *visits = budget_allocate(space->budget, space->trap.count, sizeof *visits); /* from 1 */
    size_t entry = path->length;
    bool going = visits != NULL;
    while (going && visits[member] == 0) {
        visits[member] = path->length - entry + 1;
        walker->keys[0] = space->trap.keys[member];
        going = walker_expand(walker, 1) && walker_look_up(walker, STEP_TAU, space->trap.members);
        if (going) {
            size_t step = choose_tau(walker, visits);
            member = walker->numbers[step];
            going = path_take_step(path, space, step);
        }
    }
    if (going)
        *loop_start = entry + visits[member] - 1;
    budget_release(visits);
    return going;
}

struct counterexample *evidence_of_loop(struct space *space, const struct path *path, size_t loop_start)
{
    struct counterexample *result = counterexample_new(COUNTEREXAMPLE_DIVERGENCE);
    g_autofree size_t *index_in_run = g_new(size_t, path->length + 1);
    if (machine_explain_lasso(space->question->machine, path->states, path->events, path->length, loop_start,
                              result->run, index_in_run))
        result->loop_start = index_in_run[loop_start];
    else
        g_clear_pointer(&result, counterexample_free);
    return result;
}

static struct counterexample *show_refusal(struct space *space, const struct path *path)
{
    const struct question *question = space->question;
    const struct walker *walker = space->walkers[0];
    bool is_deadlock = question->specification == NULL;
    struct counterexample *result =
        explain(space, path, is_deadlock ? COUNTEREXAMPLE_DEADLOCK : COUNTEREXAMPLE_REFUSAL);
    if (result == NULL)
        return NULL;
    result->offered = event_set_new(walker->steps.events, walker->step_count);
    if (is_deadlock)
        return result;
    node_acceptances(normal_form_nodes(space->normal_form)[walker->nodes[0]], result->needed);
    if (question->normal_kind == NORMAL_DETERMINISTIC || question->follows_trace) {
        g_autofree struct event_set *refused =
            event_set_difference(result->needed->pdata[0], result->offered);
        result->event = refused->items[0];
    }
    if (question->normal_kind == NORMAL_DETERMINISTIC) {
        result->kind = COUNTEREXAMPLE_NONDETERMINISM;
        g_ptr_array_set_size(result->needed, 0);
    }
    return result;
}

static struct counterexample *show_wrong_state(struct space *space, struct path *path)
{
    uint32_t member = DICTIONARY_NONE;
    if (space->seeks_last_node)
        return show_missing_event(space, path);
    if (space->trap.members != NULL)
        dictionary_find(space->trap.members, space->walkers[0]->keys, 1, &member);
    if (member == DICTIONARY_NONE)
        return show_refusal(space, path);
    if (space->question->trap_rule != TRAP_DIVERGENCE)
        return explain(space, path, space->question->trap_failure);
    size_t loop_start = 0;
    return close_loop(space, path, member, &loop_start) ? evidence_of_loop(space, path, loop_start) : NULL;
}

struct counterexample *evidence_of_path(struct space *space, struct path *path, uint8_t failure)
{
    return failure == STEP_FORBIDDEN ? show_forbidden_step(space, path) : show_wrong_state(space, path);
}

struct counterexample *evidence_collect(struct search *search)
{
    struct path path = {0};
    struct counterexample *result = NULL;
    uint8_t failure = search->failure;
    if (path_find(search, &path))
        result = evidence_of_path(search->space, &path, failure);
    path_clear(&path);
    return result;
}
