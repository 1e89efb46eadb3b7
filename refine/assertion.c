#include "refine/assertion.h"

#include "cspt/compile/compile.h"
#include "cspt/reference/reference.h"
#include "refine/cluster/cluster.h"
#include "refine/reduce/reduce.h"

static bool compile_check(struct script *script, const struct assertion *assertion,
                          const struct search_options *options, struct check *check,
                          struct diagnostics *diagnostics)
{
    struct compile_options compiling = {
        .quotient = reduce_quotient,
        .compress = reduce_compress,
        .reduce = options->reduce,
        /* What stays reachable is more than failures and divergences tell. */
        .keep_branching = assertion->property == PROPERTY_TIMED_DEADLOCK_FREE ||
                          assertion->property == PROPERTY_TIMELOCK_FREE,
        .budget = options->budget,
    };
    if (assertion->property == PROPERTY_REFINEMENT) {
        check->specification = compile_process(script, assertion->specification, &compiling, diagnostics);
        if (check->specification == NULL)
            return false;
    }
    compiling.eager = options->cluster != NULL;
    check->implementation = compile_process(script, assertion->implementation, &compiling, diagnostics);
    if (options->cluster != NULL)
        check->identity =
            script_event_order(script) ^ g_str_hash(assertion->text == NULL ? "" : assertion->text);
    return check->implementation != NULL;
}

static void withdraw(struct check_result *result, char *reason)
{
    struct check_result unknown = {.reason = reason, .reached = result->reached};
    check_result_clear(result);
    *result = unknown;
}

/* A script that fails without an error has run out of its own budget, which may have less memory than ours.
 */
static char *reason_for_stopping(struct budget *budget, const struct diagnostics *found)
{
    if (diagnostics_error_count(found) > 0)
        return g_strdup(CHECK_MACHINE_FAILED);
    return g_strdup(budget_is_open(budget) ? "out of memory" : budget_reason(budget));
}

static void confirm(struct script *script, const struct assertion *assertion, struct budget *budget,
                    struct check_result *result, struct diagnostics *found)
{
    g_autofree char *problem = NULL;
    result->replayed = reference_replay(script, assertion, result->counterexample, &problem, found);
    if (result->replayed == NULL)
        withdraw(result,
                 problem == NULL
                     ? reason_for_stopping(budget, found)
                     : g_strdup_printf("the reference interpreter did not confirm the counterexample (%s); "
                                       "try --no-reduce, and please report this",
                                       problem));
}

struct check_result check_assertion(struct script *script, const struct assertion *assertion,
                                    const struct search_options *options, struct diagnostics *diagnostics)
{
    struct search_options own = *options;
    own.budget = budget_share(options->budget, 0, 0);
    struct diagnostics *found = diagnostics_new();
    struct check check = {.property = assertion->property,
                          .model = assertion->model,
                          .trace = assertion->trace,
                          .trace_length = assertion->trace_length};
    struct check_result result = {0};
    if (compile_check(script, assertion, &own, &check, found)) {
        result = check_machines(&check, &own);
    } else {
        /* The other ranks then search without this one. */
        cluster_gather(own.cluster, NULL, own.budget, &(size_t){0});
        result.reason = reason_for_stopping(own.budget, found);
    }
    machine_free(check.specification);
    machine_free(check.implementation);
    if (diagnostics_error_count(found) > 0 || g_strcmp0(result.reason, CHECK_MACHINE_FAILED) == 0)
        withdraw(&result, reason_for_stopping(own.budget, found));
    if (result.verdict == VERDICT_FAIL)
        confirm(script, assertion, own.budget, &result, found);
    diagnostics_move(diagnostics, found);
    diagnostics_free(found);
    budget_free(own.budget);
    return result;
}
