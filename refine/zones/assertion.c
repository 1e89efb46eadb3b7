#include "refine/zones/assertion.h"

#include "cspt/compile/timed/process.h"
#include "cspt/compile/timed/watch.h"
#include "cspt/reference/interpreter.h"

bool zones_suit_assertion(const struct assertion *assertion)
{
    return assertion->property == PROPERTY_TIMELOCK_FREE ||
           assertion->property == PROPERTY_TIMED_DEADLOCK_FREE ||
           (assertion->property == PROPERTY_REFINEMENT &&
            (assertion->model == MODEL_TRACES || assertion->model == MODEL_FAILURES));
}

static struct location *start_of(struct timed_automaton *automaton, const void *context)
{
    const struct assertion *assertion = context;
    struct location *process = timed_process(automaton, assertion->implementation);
    if (assertion->property != PROPERTY_REFINEMENT)
        return process;
    return timed_watch(automaton, assertion->model == MODEL_TRACES ? WATCH_TRACES : WATCH_FAILURES, process,
                       timed_specification(automaton, timed_process(automaton, assertion->specification)));
}

struct zone_question zones_question_for(const struct assertion *assertion)
{
    return (struct zone_question){assertion->property == PROPERTY_REFINEMENT      ? ZONES_SAFE
                                  : assertion->property == PROPERTY_TIMELOCK_FREE ? ZONES_TIMELOCK_FREE
                                                                                  : ZONES_DEADLOCK_FREE,
                                  start_of, .context = assertion};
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
