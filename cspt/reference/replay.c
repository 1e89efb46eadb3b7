/* Confirming a counterexample. A run names events and causes but not states, so the states are found by a
 * depth-first search over pairs of a position in the run and a state. A run with a loop wraps round, and is
 * confirmed by a cycle in that search. */
#include "cspt/base/thread.h"
#include "cspt/reference/interpreter.h"

enum { MOST_STATES_WITHOUT_PROGRESS = 200000, MOST_STEPS_ROUND_LOOP = 1 << 20, FARTHEST_LOOK_AHEAD = 4096 };

struct visit {
    size_t position;
    const struct process *state;
    /* In refusal testing, what the specification can be after the run so far; otherwise NULL. */
    struct subset *subset;
};

struct level {
    struct visit visit;
    size_t tried;   /* so many moves, in two rounds: first the promising ones */
    bool tries_all; /* and not only the moves that the outermost operator hides */
};

struct replay {
    struct interpreter *interpreter;
    const struct assertion *assertion;
    const struct counterexample *counterexample;
    const struct run_step *run;
    size_t length;
    struct subset *subset; /* of the process that the run is compared with, after its trace */
    GArray *path;          /* of struct level */
    GHashTable *visits;    /* from a visit to whether it is on the path */
    size_t farthest;
    const char *problem;
};

static bool has_loop(const struct counterexample *counterexample)
{
    return counterexample->loop_start != COUNTEREXAMPLE_NO_LOOP;
}

static bool kind_suits(const struct assertion *assertion, enum counterexample_kind kind)
{
    enum property property = assertion->property;
    switch (kind) {
    case COUNTEREXAMPLE_TRACE:
        return property == PROPERTY_REFINEMENT;
    case COUNTEREXAMPLE_REFUSAL:
        return (property == PROPERTY_REFINEMENT || property == PROPERTY_HAS_TRACE) &&
               assertion->model != MODEL_TRACES;
    case COUNTEREXAMPLE_DIVERGENCE:
        return property == PROPERTY_DIVERGENCE_FREE || model_sees_divergence(assertion->model);
    case COUNTEREXAMPLE_REVIVAL:
        return property == PROPERTY_REFINEMENT && model_sees_revivals(assertion->model);
    case COUNTEREXAMPLE_DEADLOCK:
        return property == PROPERTY_DEADLOCK_FREE || property == PROPERTY_TIMED_DEADLOCK_FREE;
    case COUNTEREXAMPLE_TERMINATION:
        return property == PROPERTY_DEADLOCK_FREE;
    case COUNTEREXAMPLE_TIMELOCK:
        return property == PROPERTY_TIMELOCK_FREE;
    case COUNTEREXAMPLE_NONDETERMINISM:
        return property == PROPERTY_DETERMINISTIC;
    case COUNTEREXAMPLE_MISSING_TRACE:
        return property == PROPERTY_HAS_TRACE;
    case COUNTEREXAMPLE_RUN:
        break;
    }
    return true;
}

/* The event of the assertion's trace that follows the run, or EVENT_TAU unless the run is a proper prefix of
 * it. */
static event_id next_in_trace(const struct replay *replay)
{
    const struct assertion *assertion = replay->assertion;
    size_t done = 0;
    for (size_t i = 0; i < replay->length; i++)
        if (replay->run[i].event != EVENT_TAU &&
            (done == assertion->trace_length || counterexample_wait(replay->counterexample, i) > 1 ||
             assertion->trace[done++] != replay->run[i].event))
            return EVENT_TAU;
    return done < assertion->trace_length ? assertion->trace[done] : EVENT_TAU;
}

/* Follows the trace of the run's first `length` steps. NULL if the specification allows anything after it. */
static struct subset *follow(struct replay *replay, const struct process *process, size_t length)
{
    const struct assertion *assertion = replay->assertion;
    bool chaotic = assertion->property == PROPERTY_REFINEMENT && model_sees_divergence(assertion->model);
    struct subset *subset = subset_of(replay->interpreter, process);
    for (size_t i = 0; i < length && !(chaotic && subset->diverges); i++)
        subset = subset_after_all(replay->interpreter, subset, replay->run[i].event,
                                  counterexample_wait(replay->counterexample, i));
    return chaotic && subset->diverges ? NULL : subset;
}

/* Whether what the specification can be depends on the states of the run, and not only on its trace. */
static bool follows_refusals(const struct replay *replay)
{
    return replay->counterexample->kind != COUNTEREXAMPLE_RUN &&
           replay->assertion->property == PROPERTY_REFINEMENT &&
           model_sees_all_refusals(replay->assertion->model);
}

/* What is wrong with the claim, whichever states the run goes through; or NULL. */
static const char *check_trace(struct replay *replay)
{
    const struct assertion *assertion = replay->assertion;
    const struct counterexample *counterexample = replay->counterexample;
    enum counterexample_kind kind = counterexample->kind;
    if (!kind_suits(assertion, kind))
        return "its kind does not suit the property";
    if (has_loop(counterexample) ? counterexample->loop_start >= replay->length ||
                                       (kind != COUNTEREXAMPLE_RUN && kind != COUNTEREXAMPLE_DIVERGENCE &&
                                        kind != COUNTEREXAMPLE_TIMELOCK)
                                 : kind == COUNTEREXAMPLE_DIVERGENCE)
        return "its loop is missing or out of place";
    for (size_t i = counterexample->loop_start; kind == COUNTEREXAMPLE_DIVERGENCE && i < replay->length; i++)
        if (replay->run[i].event != EVENT_TAU)
            return "its loop has a visible event";
    if (kind == COUNTEREXAMPLE_RUN)
        return NULL;
    if (assertion->property == PROPERTY_HAS_TRACE && next_in_trace(replay) == EVENT_TAU)
        return "it is not a beginning of the trace";
    if (follows_refusals(replay))
        return NULL;
    if (assertion->property == PROPERTY_REFINEMENT) {
        replay->subset = follow(replay, assertion->specification, replay->length);
        if (replay->subset == NULL)
            return "the specification diverges on its trace";
        if (kind == COUNTEREXAMPLE_TRACE && replay->subset->states->len > 0)
            return "the specification has its trace";
    } else if (kind == COUNTEREXAMPLE_MISSING_TRACE || kind == COUNTEREXAMPLE_NONDETERMINISM) {
        event_id event = kind == COUNTEREXAMPLE_MISSING_TRACE ? next_in_trace(replay) : counterexample->event;
        struct subset *subset = follow(replay, assertion->implementation, replay->length);
        bool possible = subset_after(replay->interpreter, subset, event)->states->len > 0;
        if (event == EVENT_TAU || event != counterexample->event ||
            possible != (kind == COUNTEREXAMPLE_NONDETERMINISM))
            return possible ? "its event can follow" : "its event cannot follow";
    }
    return NULL;
}

static const char *check_refusal(struct replay *replay, const struct process *state)
{
    const struct counterexample *counterexample = replay->counterexample;
    g_autofree struct event_set *offered = state_initials(replay->interpreter, state);
    if (event_set_has(offered, EVENT_TAU))
        return "it does not end in a stable state";
    if (counterexample->offered != NULL && (counterexample->offered->count != offered->count ||
                                            !event_set_is_subset(offered, counterexample->offered)))
        return "it ends with other events on offer";
    if (counterexample->kind == COUNTEREXAMPLE_REVIVAL) {
        if (!event_set_has(offered, counterexample->event))
            return "it ends without its event on offer";
        return subset_after_refusal(replay->interpreter, replay->subset, offered, counterexample->event)
                           ->states->len > 0
                   ? "the specification can refuse as much, and offer its event"
                   : NULL;
    }
    if (replay->assertion->property == PROPERTY_REFINEMENT)
        return subset_can_offer_only(replay->interpreter, replay->subset, offered)
                   ? "the specification can refuse as much"
                   : NULL;
    event_id event =
        replay->assertion->property == PROPERTY_HAS_TRACE ? next_in_trace(replay) : counterexample->event;
    return event_set_has(offered, event) ? "it ends with its event on offer" : NULL;
}

/* What is wrong with the claim if the run ends in `state`; or NULL. */
static const char *check_end(struct replay *replay, const struct process *state)
{
    enum property property = replay->assertion->property;
    switch (replay->counterexample->kind) {
    case COUNTEREXAMPLE_TRACE:
        return replay->subset->states->len > 0 ? "the specification has its trace" : NULL;
    case COUNTEREXAMPLE_REFUSAL:
    case COUNTEREXAMPLE_REVIVAL:
    case COUNTEREXAMPLE_NONDETERMINISM:
        return check_refusal(replay, state);
    case COUNTEREXAMPLE_TERMINATION:
        return state->kind == PROCESS_TERMINATED ? NULL : "it does not end in termination";
    case COUNTEREXAMPLE_DEADLOCK:
    case COUNTEREXAMPLE_TIMELOCK:
        break;
    default:
        return NULL;
    }
    if (property == PROPERTY_DEADLOCK_FREE) {
        g_autofree struct event_set *initials = state_initials(replay->interpreter, state);
        return initials->count == 0 ? NULL : "it ends where something can happen";
    }
    enum verdict verdict =
        system_can_progress(replay->interpreter, state, property, MOST_STATES_WITHOUT_PROGRESS);
    return verdict == VERDICT_FAIL   ? NULL
           : verdict == VERDICT_PASS ? "it ends where progress is still possible"
                                     : REFERENCE_TOO_LARGE;
}

/* The next event after `position` that says who does it. */
static event_id next_named_event(const struct replay *replay, size_t position)
{
    for (size_t i = position + 1; i < replay->length && i - position < FARTHEST_LOOK_AHEAD; i++)
        if (replay->run[i].cause > EVENT_TIMEOUT)
            return replay->run[i].cause;
    return EVENT_TOCK;
}

/* Whether a tau moves a part that `event` needs and that cannot do it yet. Many parts may have a tau that
 * looks the same, and trying these first keeps the search from going through their combinations. */
static bool helps(struct interpreter *interpreter, const struct move *move, event_id event)
{
    for (; move->count == 1; move = move->changes[0].move) {
        const struct process *from = move->from, *operand = from->operands[move->changes[0].operand];
        if (from->kind != PROCESS_PARALLEL)
            continue;
        const struct event_set *const *alphabets = from->details->alphabets;
        if ((alphabets != NULL && !event_set_has(alphabets[move->changes[0].operand], event)) ||
            state_can(interpreter, operand, event))
            return false;
    }
    return true;
}

/* The hints about one step. */
struct hints {
    const struct subterm_move *at;
    size_t count;
};

static struct hints hints_at(const struct replay *replay, size_t position)
{
    const GArray *all = replay->counterexample->hints;
    size_t first = 0;
    if (all == NULL || all->len == 0)
        return (struct hints){0};
    for (size_t end = all->len; first < end;) {
        size_t middle = (first + end) / 2;
        if (g_array_index(all, struct subterm_move, middle).step < position)
            first = middle + 1;
        else
            end = middle;
    }
    struct hints hints = {&g_array_index(all, struct subterm_move, first), 0};
    while (first + hints.count < all->len && hints.at[hints.count].step == position)
        hints.count++;
    return hints;
}

/* How many subterms of `state` the move takes where the hints say. */
static size_t hints_met(struct interpreter *interpreter, struct hints hints, const struct process *state,
                        struct move *move)
{
    for (size_t i = 0; i < hints.count; i++)
        if (hints.at[i].source == state && hints.at[i].target == move_target(interpreter, move))
            return 1;
    size_t met = 0;
    for (size_t i = 0; i < move->count && !thread_stack_is_low(); i++)
        met += hints_met(interpreter, hints, move->from->operands[move->changes[i].operand],
                         move->changes[i].move);
    return met;
}

/* The most that any of the moves which fit the step meets. */
static size_t most_hints_met(struct interpreter *interpreter, struct hints hints, const struct process *state,
                             const struct moves *moves, event_id cause)
{
    size_t most = 0;
    for (size_t i = 0; moves->count > 1 && i < moves->count && most < hints.count; i++) {
        size_t met =
            moves->at[i]->step.cause == cause ? hints_met(interpreter, hints, state, moves->at[i]) : 0;
        most = MAX(most, met);
    }
    return most;
}

/* The target of the level's next move that fits the run, or NULL. */
static const struct process *next_target(struct replay *replay, struct level *level)
{
    struct interpreter *interpreter = replay->interpreter;
    struct run_step step = replay->run[level->visit.position];
    interpreter_rest(interpreter);
    int64_t tocks = counterexample_wait(replay->counterexample, level->visit.position);
    if (tocks > 1)
        return level->tried++ == 0 ? state_after_waiting(interpreter, level->visit.state, tocks) : NULL;
    level->tries_all |= step.event != EVENT_TAU;
    const struct moves *moves = level->tries_all ? moves_on(interpreter, level->visit.state, step.event)
                                                 : moves_hiding(interpreter, level->visit.state, step.cause);
    bool ambiguous = step.event == EVENT_TAU && moves->count > 1;
    event_id next = ambiguous ? next_named_event(replay, level->visit.position) : EVENT_TAU;
    struct hints hints = hints_at(replay, level->visit.position);
    size_t most = most_hints_met(interpreter, hints, level->visit.state, moves, step.cause);
    while (level->tried < 2 * moves->count) {
        bool first_round = level->tried < moves->count;
        struct move *move = moves->at[level->tried++ - (first_round ? 0 : moves->count)];
        if (move->step.cause != step.cause)
            continue;
        bool promising = most > 0 ? hints_met(interpreter, hints, level->visit.state, move) >= most
                                  : !ambiguous || helps(interpreter, move, next);
        if (promising == first_round)
            return move_target(interpreter, move);
    }
    if (level->tries_all)
        return NULL;
    *level = (struct level){level->visit, .tries_all = true};
    return next_target(replay, level);
}

static void set_on_path(struct replay *replay, struct visit visit, bool on_path)
{
    g_hash_table_insert(replay->visits, g_bytes_new(&visit, sizeof visit), GINT_TO_POINTER(on_path));
}

/* Goes on to `visit` unless it has been seen. True if that confirms the counterexample. */
static bool enter(struct replay *replay, struct visit visit)
{
    replay->farthest = MAX(replay->farthest, visit.position);
    if (visit.subset != NULL) {
        replay->subset = visit.subset;
        if (visit.subset->diverges && model_sees_divergence(replay->assertion->model)) {
            replay->problem = "the specification diverges on its way";
            return false;
        }
    }
    if (visit.position == replay->length && has_loop(replay->counterexample))
        visit.position = replay->counterexample->loop_start;
    g_autoptr(GBytes) key = g_bytes_new_static(&visit, sizeof visit);
    void *on_path = NULL;
    bool seen = g_hash_table_lookup_extended(replay->visits, key, NULL, &on_path);
    if (seen && on_path == NULL)
        return false;
    set_on_path(replay, visit, visit.position < replay->length);
    /* A run with a loop ends where that closes. */
    bool ends = seen || visit.position == replay->length;
    if (ends && (replay->problem = check_end(replay, visit.state)) != NULL)
        return false;
    g_array_append_val(replay->path, (struct level){.visit = visit});
    return ends;
}

static bool find_path(struct replay *replay)
{
    struct interpreter *interpreter = replay->interpreter;
    const struct assertion *assertion = replay->assertion;
    bool found = enter(
        replay,
        (struct visit){0, state_of(interpreter, assertion->implementation),
                       follows_refusals(replay) ? subset_of(interpreter, assertion->specification) : NULL});
    while (!found && !interpreter->failed && replay->path->len > 0 &&
           replay->path->len <= replay->length + MOST_STEPS_ROUND_LOOP) {
        struct level *level = &g_array_index(replay->path, struct level, replay->path->len - 1);
        const struct process *target = next_target(replay, level);
        if (target != NULL) {
            struct visit next = {level->visit.position + 1, target, level->visit.subset};
            if (next.subset != NULL)
                next.subset = subset_after_step(interpreter, next.subset, assertion->model,
                                                level->visit.state, replay->run[level->visit.position].event);
            found = enter(replay, next);
        } else {
            set_on_path(replay, level->visit, false);
            g_array_set_size(replay->path, replay->path->len - 1);
        }
    }
    return found;
}

static char *describe_problem(struct replay *replay)
{
    if (replay->problem != NULL || replay->farthest == replay->length)
        return g_strdup(replay->problem != NULL ? replay->problem : "its loop cannot be repeated");
    struct run_step step = replay->run[replay->farthest];
    return g_strdup_printf("step %zu, %s%s, cannot happen", replay->farthest + 1,
                           step.event != step.cause ? "hidden " : "",
                           script_event_name(replay->interpreter->script, step.cause));
}

GPtrArray *reference_replay(struct script *script, const struct assertion *assertion,
                            const struct counterexample *counterexample, char **problem,
                            struct diagnostics *diagnostics)
{
    g_autoptr(GArray) path = g_array_new(FALSE, FALSE, sizeof(struct level));
    g_autoptr(GHashTable) visits =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    struct replay replay = {.interpreter = interpreter_new(script, diagnostics),
                            .assertion = assertion,
                            .counterexample = counterexample,
                            .run = (const struct run_step *)counterexample->run->data,
                            .length = counterexample->run->len,
                            .path = path,
                            .visits = visits};
    replay.problem = check_trace(&replay);
    interpreter_chase_any(replay.interpreter);
    bool confirmed = replay.problem == NULL && find_path(&replay) && !replay.interpreter->failed;
    *problem = confirmed || replay.interpreter->failed ? NULL : describe_problem(&replay);
    interpreter_free(replay.interpreter);
    GPtrArray *terms = confirmed ? g_ptr_array_sized_new(replay.length + 1) : NULL;
    for (size_t i = 0; confirmed && i <= replay.length; i++)
        g_ptr_array_add(terms, (void *)g_array_index(path, struct level, i).visit.state);
    return terms;
}
