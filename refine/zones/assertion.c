#include "refine/zones/assertion.h"

#include "cspt/compile/timed/process.h"
#include "cspt/compile/timed/watch.h"
#include "cspt/reference/interpreter.h"
#include "refine/zones/trap.h"

bool zones_suit_assertion(const struct assertion *assertion)
{
    enum property property = assertion->property;
    return property == PROPERTY_TIMELOCK_FREE || property == PROPERTY_TIMED_DEADLOCK_FREE ||
           property == PROPERTY_DIVERGENCE_FREE ||
           (property == PROPERTY_REFINEMENT && assertion->model <= MODEL_FAILURES_DIVERGENCES);
}

static struct location *start_of_implementation(struct timed_automaton *automaton, const void *assertion)
{
    return timed_process(automaton, ((const struct assertion *)assertion)->implementation);
}

static struct location *start_of_refinement(struct timed_automaton *automaton, const void *context)
{
    const struct assertion *assertion = context;
    struct location *process = timed_process(automaton, assertion->implementation);
    return timed_watch(automaton, assertion->model == MODEL_TRACES ? WATCH_TRACES : WATCH_FAILURES, process,
                       timed_specification(automaton, timed_process(automaton, assertion->specification)));
}

/* Where the implementation cannot diverge, failures and divergences ask no more than stable failures do. */
struct zone_answer zones_decide_assertion(struct timed_automaton *automaton,
                                          const struct assertion *assertion, size_t only_abstraction,
                                          const struct search_options *options,
                                          struct diagnostics *diagnostics)
{
    enum property property = assertion->property;
    struct zone_question question = {property == PROPERTY_TIMELOCK_FREE         ? ZONES_TIMELOCK_FREE
                                     : property == PROPERTY_TIMED_DEADLOCK_FREE ? ZONES_DEADLOCK_FREE
                                                                                : ZONES_JUDGED,
                                     start_of_implementation, assertion, .judge = zone_judge_divergence,
                                     .only_abstraction = only_abstraction};
    if (property != PROPERTY_REFINEMENT || assertion->model == MODEL_FAILURES_DIVERGENCES) {
        struct zone_answer answer = zones_decide(automaton, &question, options, diagnostics);
        if (property != PROPERTY_REFINEMENT || answer.result.verdict != VERDICT_PASS)
            return answer;
        zone_answer_clear(&answer);
    }
    question.property = ZONES_SAFE;
    question.start = start_of_refinement;
    return zones_decide(automaton, &question, options, diagnostics);
}

/* Takes `acceptance`, and keeps only the minimal ones. */
static void add_acceptance(GPtrArray *needed, struct event_set *acceptance)
{
    for (guint i = needed->len; i-- > 0;) {
        if (event_set_is_subset(needed->pdata[i], acceptance)) {
            g_free(acceptance);
            return;
        }
        if (event_set_is_subset(acceptance, needed->pdata[i]))
            g_ptr_array_remove_index(needed, i);
    }
    g_ptr_array_add(needed, acceptance);
}

void zones_describe_refusal(struct script *script, const struct assertion *assertion,
                            struct check_result *result)
{
    struct counterexample *refusal = result->counterexample;
    struct interpreter *interpreter = interpreter_new(script, NULL);
    struct subset *subset = subset_of(interpreter, assertion->specification);
    for (guint i = 0; i < refusal->run->len; i++)
        subset = subset_after_all(interpreter, subset, g_array_index(refusal->run, struct run_step, i).event,
                                  counterexample_wait(refusal, i));
    for (guint i = 0; i < subset->states->len; i++)
        if (!state_can(interpreter, subset->states->pdata[i], EVENT_TAU))
            add_acceptance(refusal->needed, state_initials(interpreter, subset->states->pdata[i]));
    refusal->offered = state_initials(interpreter, result->replayed->pdata[result->replayed->len - 1]);
    interpreter_free(interpreter);
}
