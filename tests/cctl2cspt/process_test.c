/* Formulas on random scripts: the compiled and reduced machine under the direct checker, against the
 * reference interpreter's states under the naive evaluator. */
#include "cctl2cspt/decide.h"
#include "cspt/reference/reference.h"
#include "tests/cctl2cspt/naive.h"
#include "tests/support/random_process.h"
#include "tests/support/suite.h"

enum { MOST_STATES = 60 };

/* As the naive evaluator wants it: every event after c is d, and tick leads to the last state. NULL if large.
 */
static struct lts *interpret(struct script *script, const struct process *process, struct budget *budget,
                             struct diagnostics *diagnostics)
{
    struct lts_builder builder = {.budget = budget};
    g_autoptr(GPtrArray) terms = g_ptr_array_new();
    g_ptr_array_add(terms, (void *)process);
    for (guint i = 0; i < terms->len && terms->len <= MOST_STATES; i++) {
        g_autoptr(GArray) steps = g_array_new(false, false, sizeof(struct reference_step));
        reference_steps(script, terms->pdata[i], steps, diagnostics);
        for (guint k = 0; k < steps->len; k++) {
            struct reference_step step = g_array_index(steps, struct reference_step, k);
            guint target = MOST_STATES;
            if (step.step.event != EVENT_TICK && !g_ptr_array_find(terms, step.target, &target)) {
                target = terms->len;
                g_ptr_array_add(terms, (void *)step.target);
            }
            lts_builder_add(&builder, i, MIN(step.step.event, SAMPLE_A + 3), MIN(target, MOST_STATES));
        }
    }
    struct lts *lts = lts_builder_finish(&builder, MOST_STATES + 1);
    if (terms->len > MOST_STATES)
        g_clear_pointer(&lts, lts_free);
    return lts;
}

static void compare(uint32_t seed, struct script *script, const struct process *process,
                    struct sample *sample, struct diagnostics *diagnostics)
{
    struct naive *naive = naive_new(sample, script_is_timed(script));
    for (unsigned i = 0; i < 4; i++) {
        const struct formula *formula = sample_formula(sample, 1 + i % 3);
        g_autofree char *text = formula_text(formula);
        struct decide_options options = {.search = {.budget = sample->budget, .threads = 1, .reduce = i > 0},
                                         .advise = true};
        struct decision decision = decide_formula_of_process(script, process, formula, &options, diagnostics);
        EXPECT(decision.result.verdict ==
                   (naive_holds(naive, formula, naive_start(naive)) ? VERDICT_PASS : VERDICT_FAIL),
               "seed %u: %s: %s", seed, text,
               decision.result.reason != NULL ? decision.result.reason : "wrong");
        decision_clear(&decision);
    }
    naive_free(naive);
}

static void compiled_processes_agree_with_the_naive_route(void)
{
    unsigned compared = 0, rounds = suite_rounds(200);
    for (uint32_t seed = 0; seed < rounds; seed++) {
        struct random_shape shape = {.timed = seed % 2 == 0, .compressions = seed % 3 == 0, .depth = 2};
        struct sample sample = sample_new(seed, (struct sample_shape){1, true});
        struct diagnostics *diagnostics = diagnostics_new();
        g_autofree char *text = random_script_text(seed, shape);
        struct script *script = random_script_load(text, shape.timed, sample.budget);
        for (event_id event = SAMPLE_A, found = 0; event < SAMPLE_A + 3; event++)
            EXPECT(script_find_event(script, sample_event_name(event), &found) && found == event, "seed %u",
                   seed);
        const struct process *process =
            script_process(script, script_evaluate_text(script, "IMPL", diagnostics), NO_SPAN, diagnostics);
        lts_free(sample.lts);
        if ((sample.lts = interpret(script, process, sample.budget, diagnostics)) != NULL) {
            compare(seed, script, process, &sample, diagnostics);
            compared++;
        }
        EXPECT(diagnostics_error_count(diagnostics) == 0, "seed %u", seed);
        script_free(script);
        diagnostics_free(diagnostics);
        sample_clear(&sample);
    }
    EXPECT(compared > rounds / 2, "only %u were small enough", compared);
}

SUITE(TEST(compiled_processes_agree_with_the_naive_route))
