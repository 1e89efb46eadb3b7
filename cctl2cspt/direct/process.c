/* The direct checker's entry points for terms: compile, decide, and replay. */
#include "cctl2cspt/claims.h"
#include "cctl2cspt/decide.h"
#include "cspt/compile/compile.h"
#include "cspt/reference/reference.h"
#include "refine/reduce/reduce.h"

static void replay(struct script *script, const struct process *process, struct decision *decision,
                   struct diagnostics *diagnostics)
{
    struct assertion assertion = {.property = PROPERTY_FORMULA, .implementation = process};
    g_autofree char *problem = NULL;
    decision->result.replayed =
        reference_replay(script, &assertion, decision->result.counterexample, &problem, diagnostics);
    if (decision->result.replayed != NULL)
        return;
    g_autofree char *reason =
        problem == NULL
            ? g_strdup("the run that was found could not be replayed")
            : g_strdup_printf("the reference interpreter does not confirm the run that was found: %s",
                              problem);
    decision_give_up(decision, reason);
}

struct decision decide_formula_of_process(struct script *script, const struct process *process,
                                          const struct formula *formula, const struct decide_options *asked,
                                          struct diagnostics *diagnostics)
{
    struct decide_options options = *asked;
    options.timed = script_is_timed(script);
    options.search.budget = budget_share(asked->search.budget, 0, 0);
    struct compile_options compiling = {.quotient = reduce_quotient,
                                        .compress = reduce_compress,
                                        .reduce = options.search.reduce,
                                        .keep_branching = true,
                                        .budget = options.search.budget};
    struct machine *machine = compile_process(script, process, &compiling, diagnostics);
    struct decision decision = machine == NULL ? decision_new() : decide_formula(machine, formula, &options);
    const char *reason = budget_reason(options.search.budget);
    if (machine == NULL)
        decision_give_up(&decision, reason != NULL ? reason : "the process could not be compiled");
    machine_free(machine);
    budget_free(options.search.budget);
    options.search.budget = asked->search.budget;
    if (decision.result.counterexample != NULL)
        replay(script, process, &decision, diagnostics);
    if (decision.result.counterexample != NULL)
        decision_choose_ending(&decision, script, decision.result.counterexample->run,
                               decision.result.replayed, &options);
    return decision;
}

struct decision decide_assertion(struct script *script, const struct assertion *assertion,
                                 const struct search_options *options, struct diagnostics *diagnostics)
{
    struct claims *names = claims_bind(NULL, script, NULL, diagnostics);
    const struct formula *formula = claims_bind_formula(names, assertion->formula, diagnostics);
    struct decide_options deciding = {.search = *options, .advise = true};
    struct decision decision = formula == NULL ? decision_new()
                                               : decide_formula_of_process(script, assertion->implementation,
                                                                           formula, &deciding, diagnostics);
    if (formula == NULL)
        decision_give_up(&decision, "the formula could not be read");
    g_array_set_size(decision.findings, 0);
    claims_free(names);
    return decision;
}
