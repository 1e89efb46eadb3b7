#include "refine/zones/assertion.h"

#include "cspt/compile/timed/process.h"
#include "cspt/compile/timed/watch.h"

bool zones_suit_assertion(const struct assertion *assertion)
{
    return assertion->property == PROPERTY_TIMELOCK_FREE ||
           assertion->property == PROPERTY_TIMED_DEADLOCK_FREE ||
           (assertion->property == PROPERTY_REFINEMENT && assertion->model != MODEL_FAILURES_DIVERGENCES);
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

struct zone_answer zones_decide_assertion(struct timed_automaton *automaton, const struct assertion *assertion,
                                          const struct search_options *options,
                                          struct diagnostics *diagnostics)
{
    struct zone_question question = {assertion->property == PROPERTY_REFINEMENT      ? ZONES_SAFE
                                     : assertion->property == PROPERTY_TIMELOCK_FREE ? ZONES_TIMELOCK_FREE
                                                                                     : ZONES_DEADLOCK_FREE,
                                     start_of, .context = assertion};
    return zones_decide(automaton, &question, options, diagnostics);
}
