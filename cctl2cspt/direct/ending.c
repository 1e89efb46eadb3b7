/* Of the runs with the same steps, one that ends as the explanation says. */
#include "cctl2cspt/decide.h"
#include "cspt/compile/compile.h"
#include "cspt/reference/reference.h"
#include "refine/reduce/reduce.h"

/* The terms are only shown to people, so they are worth little work. */
enum { MOST_RIVALS = 32, MOST_VISITS = 2000, MOST_STATES = 50000 };

struct visit {
    const struct process *term;
    size_t previous;
};

/* What the explanation says last, if that is about the future of the run's last state. */
static const struct finding *last_statement(const struct decision *decision)
{
    const struct counterexample *run = decision->result.counterexample;
    if (run == NULL || run->loop_start != COUNTEREXAMPLE_NO_LOOP || decision->findings->len == 0)
        return NULL;
    const struct finding *last =
        &g_array_index(decision->findings, struct finding, decision->findings->len - 1);
    return !last->formula->propositional && last->steps == run->run->len ? last : NULL;
}

static bool has_visit(const GArray *visits, size_t first, const struct process *term)
{
    for (size_t i = first; i < visits->len; i++)
        if (g_array_index(visits, struct visit, i).term == term)
            return true;
    return false;
}

/* Follows all the runs at once. Returns where the visits after the last step begin; there are none if it gave
 * up. */
static size_t follow_all(struct script *script, const GArray *run, GArray *visits,
                         struct diagnostics *diagnostics)
{
    size_t first = 0;
    for (guint i = 0; i < run->len; i++) {
        struct run_step wanted = g_array_index(run, struct run_step, i);
        size_t end = visits->len;
        for (; first < end; first++) {
            g_autoptr(GArray) steps = g_array_new(false, false, sizeof(struct reference_step));
            if (visits->len > MOST_VISITS ||
                !reference_steps(script, g_array_index(visits, struct visit, first).term, steps, diagnostics))
                return visits->len;
            for (guint k = 0; k < steps->len && visits->len - end < MOST_RIVALS; k++) {
                struct reference_step step = g_array_index(steps, struct reference_step, k);
                if (step.step.event == wanted.event && step.step.cause == wanted.cause &&
                    !has_visit(visits, end, step.target))
                    g_array_append_val(visits, ((struct visit){step.target, first}));
            }
        }
    }
    return first;
}

static enum verdict decide_at(struct script *script, const struct process *term,
                              const struct formula *formula, struct decide_options options,
                              struct diagnostics *diagnostics)
{
    options.search.budget = budget_share(options.search.budget, 0, 0);
    struct compile_options compiling = {.quotient = reduce_quotient,
                                        .compress = reduce_compress,
                                        .keep_branching = true,
                                        .budget = options.search.budget};
    struct machine *machine = compile_process(script, term, &compiling, diagnostics);
    struct decision decision = machine == NULL ? decision_new() : decide_formula(machine, formula, &options);
    enum verdict verdict = decision.result.verdict;
    decision_clear(&decision);
    machine_free(machine);
    budget_free(options.search.budget);
    return verdict;
}

void decision_choose_ending(const struct decision *decision, struct script *script, const GArray *run,
                            GPtrArray *terms, const struct decide_options *options)
{
    const struct finding *statement = last_statement(decision);
    if (statement == NULL || terms == NULL)
        return;
    g_autoptr(GArray) history = g_array_new(false, false, sizeof(event_id));
    g_array_append_vals(history, options->history, options->history_length);
    for (guint i = 0; i < run->len; i++)
        g_array_append_val(history, g_array_index(run, struct run_step, i).event);
    struct decide_options from_end = {.search = {.budget = options->search.budget, .threads = 1},
                                      .timed = script_is_timed(script),
                                      .timelock_free = options->timelock_free,
                                      .state_limit = MOST_STATES,
                                      .history = (const event_id *)history->data,
                                      .history_length = history->len};

    struct diagnostics *ignored = diagnostics_new();
    g_autoptr(GArray) visits = g_array_new(false, false, sizeof(struct visit));
    g_array_append_val(visits, ((struct visit){.term = terms->pdata[0]}));
    size_t first = follow_all(script, run, visits, ignored);
    enum verdict wanted = statement->holds ? VERDICT_PASS : VERDICT_FAIL;
    for (size_t last = first; visits->len - first > 1 && last < visits->len; last++) {
        enum verdict verdict = decide_at(script, g_array_index(visits, struct visit, last).term,
                                         statement->formula, from_end, ignored);
        for (size_t i = terms->len, at = last; verdict == wanted && i-- > 0;
             at = g_array_index(visits, struct visit, at).previous)
            terms->pdata[i] = (void *)g_array_index(visits, struct visit, at).term;
        if (verdict == wanted || verdict == VERDICT_UNKNOWN)
            break;
    }
    diagnostics_free(ignored);
}
