/* Wherever memory runs out, the answer is unknown or right, and all that was charged is given back. */
#include "languages/fmc/fmc.h"
#include "tests/support/suite.h"

static const char family[] = "User(n) = ask(n).User((n + 1) % 40) + tip(may).User(n)\n"
                             "Desk = ask(?n).(answer(n).Desk + lose(may).Desk) + tip.Desk\n"
                             "net SYS = User(0) /ask,tip/ Desk\n"
                             "Constraints { lose REQ tip }";
static const char formula[] = "AG [ask($n)] A[true {not ask} W {answer(%n)} true]";

/* Whether it was decided. */
static bool try_within(size_t bytes, const struct source *source, const struct source *formulas)
{
    struct budget *budget = budget_new(bytes, 0);
    struct diagnostics *diagnostics = diagnostics_new();
    struct language_model *model = vmc_language.load(source, budget, diagnostics);
    struct language_answer answer = {.verdict = VERDICT_UNKNOWN};
    if (model != NULL) {
        model->operations->add_formulas(model, formulas);
        answer = model->operations->decide(model, 0, true,
                                           &(struct search_options){.budget = budget, .threads = 1});
        model->operations->free(model);
    }
    bool is_decided = answer.verdict != VERDICT_UNKNOWN;
    EXPECT(is_decided ? answer.verdict == VERDICT_FAIL && g_strcmp0(answer.holds_in, "not lose") == 0
                      : !budget_is_open(budget),
           "the answer within %zu bytes", bytes);
    EXPECT(diagnostics_count(diagnostics) == 0 && budget_used(budget) == 0, "nothing is left of %zu bytes",
           bytes);
    language_answer_clear(&answer);
    diagnostics_free(diagnostics);
    budget_free(budget);
    return is_decided;
}

static void test_every_limit(void)
{
    struct source *source = source_from_text("desk.vmc", family),
                  *formulas = source_from_text("formula", formula);
    size_t bytes = 1;
    while (bytes < 1 << 20 && !try_within(bytes, source, formulas))
        bytes += 300;
    EXPECT(bytes > 30000 && bytes < 1 << 20, "it is decided, but not at once: within %zu bytes", bytes);
    source_free(formulas);
    source_free(source);
}

SUITE(TEST(test_every_limit))
