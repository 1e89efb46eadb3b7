/* Reads any text as formulas about one small family. A formula and its negation must get opposite answers. */
#include "languages/fmc/fmc.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const char family[] =
    "P(n) = a(n).P((n + 1) % 3) + b(may,n,red).Q + tau.P(n)  Q = !c.Q + ?d(may).nil + e.P(0)\n"
    "SYS = P(0)  Constraints { d REQ b }";

static struct language_answer decide(struct language_model *model, size_t question, struct budget *budget)
{
    struct language_answer answer = model->operations->decide(
        model, question, true, &(struct search_options){.budget = budget, .threads = 1});
    struct language_answer outline = {.verdict = answer.verdict, .variants = answer.variants};
    language_answer_clear(&answer);
    return outline;
}

static void compare_with_negation(struct language_model *model, struct budget *budget)
{
    struct language_answer answer = decide(model, 0, budget);
    g_autofree char *text =
        g_strdup_printf("not (%s)", g_array_index(model->questions, struct language_question, 0).name);
    struct source *negation = source_from_text("negation", text);
    if (model->operations->add_formulas(model, negation) && answer.verdict != VERDICT_UNKNOWN) {
        struct language_answer opposite = decide(model, model->questions->len - 1, budget);
        g_assert(opposite.verdict != answer.verdict);
        g_assert(opposite.verdict == VERDICT_UNKNOWN ||
                 (opposite.variants == answer.variants) == (answer.variants == VARIANTS_SOME));
    }
    source_free(negation);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL);
    struct source *source = source_from_text("fuzz.vmc", family);
    struct source *formulas = source_from_bytes("fuzz.uctl", size > 0 ? (const char *)data : "", size);
    struct diagnostics *diagnostics = diagnostics_new();
    struct budget *budget = budget_new(8 << 20, 2);
    struct language_model *model = vmc_language.load(source, budget, diagnostics);
    bool is_read = model->operations->add_formulas(model, formulas);
    g_assert(is_read == (diagnostics_error_count(diagnostics) == 0));
    if (model->questions->len > 0)
        compare_with_negation(model, budget);
    model->operations->free(model);
    budget_free(budget);
    diagnostics_free(diagnostics);
    source_free(formulas);
    source_free(source);
    return 0;
}
