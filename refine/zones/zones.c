/* The exact search goes on in rounds of growing effort. Where zones pile up in its locations, each round
 * gives as much to an abstraction that joins them. That only adds states, so its pass stands; anything else
 * makes way for a finer one. Every failure comes from the exact search, but for those of a judge,
 * which works backwards and so is not misled by states that cannot be reached. */
#include "refine/zones/zones.h"

#include "cspt/process/process.h"
#include "refine/zones/run.h"
#include "refine/zones/trap.h"

enum { FIRST_EFFORT = 2048, EFFORT_GROWTH = 2, COARSEST_ABSTRACTION = 2, ABSTRACTION_GROWTH = 3 };
/* An abstraction is worth a try once locations have this many zones on average. */
enum { CROWDED = 12 };
/* Traps are sought in an unfinished graph only in every so many rounds. */
enum { ROUNDS_BETWEEN_TRAP_SEARCHES = 3 };

struct deciding {
    struct timed_automaton *automaton;
    const struct zone_question *question;
    const struct search_options *options;
    struct location *start;
    struct zone_graph *exact, *abstract;
    size_t most_zones; /* of the next abstraction */
    struct zone_answer answer;
};

static struct zone_graph *new_graph(const struct deciding *deciding, size_t most_zones)
{
    const struct zone_question *question = deciding->question;
    bool safety = question->property == ZONES_SAFE;
    return zone_graph_new(
        deciding->automaton,
        (struct zone_rules){!safety, most_zones, safety ? question->events : NULL, question->withheld});
}

static bool is_about_progress(const struct deciding *deciding)
{
    enum zone_property property = deciding->question->property;
    return property == ZONES_TIMELOCK_FREE || property == ZONES_DEADLOCK_FREE;
}

/* The first node that has a state from which no progress can be made, or NULL. */
static const struct zone_node *find_trap(const struct deciding *deciding, struct zone_graph *graph,
                                         const struct zone_list **trapped)
{
    const struct zone_question *question = deciding->question;
    zone_set traps =
        zone_traps(zone_space_new(graph, deciding->options->state_limit, false),
                   (struct progress_goal){question->property == ZONES_TIMELOCK_FREE, question->events});
    for (size_t i = 0; i < graph->node_count; i++) {
        const struct zone_node *node = graph->nodes[i];
        size_t size = node->place->size;
        *trapped = traps[node->place->number];
        for (const struct zone_list *item = *trapped; item != NULL; item = item->next)
            if (zone_intersect(zone_copy(graph->scratch[0], node->zone, size), item->zone, size))
                return node;
    }
    return NULL;
}

static struct event_set *enabled_events(const struct zone_graph *graph)
{
    g_autoptr(GArray) enabled = g_array_new(FALSE, FALSE, sizeof(event_id));
    for (event_id event = EVENT_FIRST_DECLARED; event < graph->event_count; event++)
        if (graph->occurs[event])
            g_array_append_val(enabled, event);
    return event_set_new((const event_id *)enabled->data, enabled->len);
}

/* For a complete graph that has shown no failure. */
static void conclude(struct deciding *deciding, struct zone_graph *graph)
{
    struct zone_answer *answer = &deciding->answer;
    struct check_result *result = &answer->result;
    g_clear_pointer(&result->counterexample, counterexample_free);
    if (deciding->question->property == ZONES_JUDGED)
        deciding->question->judge(zone_space_new(graph, deciding->options->state_limit, true),
                                  deciding->question->context, result);
    else
        result->verdict = VERDICT_PASS;
    if (result->counterexample != NULL)
        counterexample_spell_out(result->counterexample);
    result->reached = graph->reached;
    answer->abstraction = graph->joined ? graph->rules.most_zones : 0;
    answer->enabled = enabled_events(graph);
}

static void fail(struct deciding *deciding, enum counterexample_kind kind, const struct zone_node *node,
                 const struct zone_list *ends, const struct timed_edge *edge)
{
    struct check_result *result = &deciding->answer.result;
    result->counterexample = counterexample_new(kind);
    if (node != NULL && !zone_graph_run(deciding->exact, node, ends, edge, result->counterexample)) {
        /* In a complete graph, states that resemble each other are all trapped or none is. */
        g_assert(!zone_graph_is_complete(deciding->exact));
        g_clear_pointer(&result->counterexample, counterexample_free);
        return;
    }
    counterexample_spell_out(result->counterexample);
    result->verdict = VERDICT_FAIL;
}

struct exact_round {
    struct deciding *deciding;
    uint64_t effort;
    bool seeks_traps;
};

static void search_exactly(void *argument)
{
    const struct exact_round *round = argument;
    struct deciding *deciding = round->deciding;
    struct zone_graph *graph = deciding->exact;
    zone_graph_explore(graph, deciding->start, round->effort, deciding->options);
    deciding->answer.result.reached = graph->reached;
    const struct timed_edge *edge = graph->last_edge;
    if (edge != NULL && edge->event == EVENT_TIMEOUT) {
        deciding->answer.stray = edge->cause;
        deciding->answer.stray_operand = edge->index;
        timed_give_up(deciding->automaton, "a component performs an event outside its alphabet");
    }
    if (edge != NULL) {
        bool refuses = edge->event == EVENT_TAU && edge->cause == CAUSE_REFUSAL;
        fail(deciding, refuses ? COUNTEREXAMPLE_REFUSAL : COUNTEREXAMPLE_TRACE, graph->last_node, NULL, edge);
        return;
    }
    enum zone_property property = deciding->question->property;
    bool complete = zone_graph_is_complete(graph);
    const struct zone_list *trapped = NULL;
    const struct zone_node *node = is_about_progress(deciding) && (complete || round->seeks_traps)
                                       ? find_trap(deciding, graph, &trapped)
                                       : NULL;
    if (node != NULL)
        fail(deciding, property == ZONES_TIMELOCK_FREE ? COUNTEREXAMPLE_TIMELOCK : COUNTEREXAMPLE_DEADLOCK,
             node, trapped, NULL);
    else if (complete)
        conclude(deciding, graph);
}

struct abstract_round {
    struct deciding *deciding;
    uint64_t effort;
    bool refuted;
};

static void search_abstraction(void *argument)
{
    struct abstract_round *round = argument;
    struct deciding *deciding = round->deciding;
    struct zone_graph *graph = deciding->abstract;
    zone_graph_explore(graph, deciding->start, round->effort, deciding->options);
    const struct zone_list *trapped = NULL;
    bool complete = zone_graph_is_complete(graph);
    round->refuted = graph->last_edge != NULL || (complete && is_about_progress(deciding) &&
                                                  find_trap(deciding, graph, &trapped) != NULL);
    if (complete && !round->refuted)
        conclude(deciding, graph);
}

/* Tries ever finer abstractions until one passes or the effort is spent. An obstacle may lie in a state that
 * only the abstraction has. */
static void search_abstractions(struct deciding *deciding, uint64_t effort)
{
    while (deciding->answer.result.verdict == VERDICT_UNKNOWN &&
           budget_is_open(deciding->automaton->budget) &&
           deciding->most_zones < deciding->exact->most_stored) {
        if (deciding->abstract == NULL)
            deciding->abstract = new_graph(deciding, deciding->most_zones);
        struct abstract_round round = {deciding, effort, false};
        if (timed_try(deciding->automaton, search_abstraction, &round) && !round.refuted)
            return;
        effort -= MIN(effort, zone_graph_effort(deciding->abstract));
        g_clear_pointer(&deciding->abstract, zone_graph_free);
        /* A backward search that is too long on one abstraction is no shorter on the next. */
        bool is_too_long = deciding->automaton->obstacle == TOO_MANY_ZONES;
        deciding->most_zones = is_too_long ? SIZE_MAX : deciding->most_zones * ABSTRACTION_GROWTH;
    }
}

static void find_start(void *argument)
{
    struct deciding *deciding = argument;
    deciding->start = deciding->question->start(deciding->automaton, deciding->question->context);
    if (deciding->start == deciding->automaton->broken)
        fail(deciding, COUNTEREXAMPLE_RUN, NULL, NULL, NULL);
}

/* False if it gave up. */
static bool run_rounds(struct deciding *deciding)
{
    uint64_t limit = deciding->options->state_limit == 0 ? UINT64_MAX : deciding->options->state_limit;
    const struct zone_graph *exact = deciding->exact;
    struct exact_round round = {deciding, 0, false};
    for (unsigned number = 0; deciding->answer.result.verdict == VERDICT_UNKNOWN && round.effort < limit;
         number++) {
        round.effort = MIN(limit, MAX(FIRST_EFFORT, round.effort * EFFORT_GROWTH));
        round.seeks_traps = number % ROUNDS_BETWEEN_TRAP_SEARCHES == 0;
        if (!timed_try(deciding->automaton, search_exactly, &round))
            return false;
        if (exact->node_count > CROWDED * exact->place_count)
            search_abstractions(deciding, round.effort);
    }
    return true;
}

struct zone_answer zones_decide(struct timed_automaton *automaton, const struct zone_question *question,
                                const struct search_options *options, struct diagnostics *diagnostics)
{
    struct deciding deciding = {automaton, question, options, .most_zones = COARSEST_ABSTRACTION};
    struct check_result *result = &deciding.answer.result;
    deciding.exact = new_graph(&deciding, 0);
    bool going = timed_try(automaton, find_start, &deciding);
    bool reachable = !going;
    if (going && question->only_abstraction > 0 && result->verdict == VERDICT_UNKNOWN) {
        deciding.abstract = new_graph(&deciding, question->only_abstraction);
        going = timed_try(automaton, search_abstraction,
                          &(struct abstract_round){&deciding, .effort = options->state_limit});
    } else if (going) {
        going = run_rounds(&deciding);
    }
    if (!going && automaton->faulty != NULL && (reachable || deciding.exact->following) &&
        diagnostics != NULL)
        process_unfold(automaton->script, automaton->faulty, diagnostics);
    if (result->verdict == VERDICT_UNKNOWN) {
        const char *limit =
            budget_is_open(automaton->budget) ? "out of memory" : budget_reason(automaton->budget);
        deciding.answer.too_large =
            (going || automaton->obstacle == TOO_MANY_ZONES) && budget_is_open(automaton->budget);
        g_clear_pointer(&result->counterexample, counterexample_free);
        result->reached = deciding.exact->reached;
        result->reason = g_strdup(deciding.answer.too_large     ? TOO_MANY_ZONES
                                  : automaton->obstacle != NULL ? automaton->obstacle
                                                                : limit);
    }
    result->by_zones = true;
    deciding.answer.seen = enabled_events(deciding.exact);
    zone_graph_free(deciding.exact);
    zone_graph_free(deciding.abstract);
    return deciding.answer;
}

void zone_answer_clear(struct zone_answer *answer)
{
    check_result_clear(&answer->result);
    g_free(answer->enabled);
    g_free(answer->seen);
    g_clear_pointer(&answer->explanation, g_ptr_array_unref);
    *answer = (struct zone_answer){0};
}
