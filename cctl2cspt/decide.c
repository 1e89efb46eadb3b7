/* The entry points for terms: compile, decide on ticks or on zones, and replay. */
#include "cctl2cspt/decide.h"

#include "cctl2cspt/claims.h"
#include "cctl2cspt/zones/process.h"
#include "cspt/compile/compile.h"
#include "cspt/reference/reference.h"
#include "refine/reduce/reduce.h"
#include "refine/zones/zones.h"

/* Ticks explain more, so they get a short turn first unless the constants leave them no hope. */
enum { FIRST_TURN_STATES = 200000, HOPELESS_CONSTANT = 100000 };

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

static struct decision decide_on_ticks(struct script *script, const struct process *process,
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

static bool is_settled(const struct decision *decision, const struct decide_options *options,
                       const struct diagnostics *diagnostics, size_t earlier_errors)
{
    return decision->result.verdict != VERDICT_UNKNOWN ||
           diagnostics_error_count(diagnostics) > earlier_errors ||
           (decision->result.reason != NULL && !budget_is_open(options->search.budget));
}

struct decision decide_formula_of_process(struct script *script, const struct process *process,
                                          const struct formula *formula, const struct decide_options *asked,
                                          struct diagnostics *diagnostics)
{
    bool may_use_zones = script_is_timed(script) && asked->search.reduce && asked->history_length == 0;
    int64_t constant = may_use_zones ? zones_glance(script, process, &asked->search) : 0;
    size_t errors = diagnostics_error_count(diagnostics);
    if (constant <= LARGEST_SMALL_CONSTANT)
        return decide_on_ticks(script, process, formula, asked, diagnostics);
    struct decide_options brief = *asked;
    brief.state_limit =
        asked->state_limit == 0 ? FIRST_TURN_STATES : MIN(asked->state_limit, FIRST_TURN_STATES);
    struct decision decision = constant <= HOPELESS_CONSTANT
                                   ? decide_on_ticks(script, process, formula, &brief, diagnostics)
                                   : decision_new();
    if (is_settled(&decision, asked, diagnostics, errors))
        return decision;
    decision_clear(&decision);
    decision = decide_process_on_zones(script, process, formula, asked, diagnostics);
    if (decision.result.counterexample != NULL)
        replay(script, process, &decision, diagnostics);
    if (is_settled(&decision, asked, diagnostics, errors))
        return decision;
    decision_clear(&decision);
    return decide_on_ticks(script, process, formula, asked, diagnostics);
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
