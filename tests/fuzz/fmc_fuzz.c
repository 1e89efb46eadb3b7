/* Loads the text before the first `@` as a family, reads the rest as formulas, and decides them for its
 * products. */
#include "languages/fmc/fmc.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void use(struct language_model *model, const struct source *formulas, struct budget *budget)
{
    struct search_options options = {.budget = budget, .threads = 1, .state_limit = 2000};
    model->operations->add_formulas(model, formulas);
    for (guint i = 0; i < model->questions->len; i++) {
        struct language_answer answer = model->operations->decide(model, i, true, &options);
        g_assert((answer.verdict == VERDICT_UNKNOWN) == (answer.reason != NULL));
        language_answer_clear(&answer);
    }
    struct language_products products = model->operations->products(model, &options);
    g_free(products.reason);
    g_clear_pointer(&products.list, g_ptr_array_unref);
    model->operations->free(model);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL);
    const char *text = size > 0 ? (const char *)data : "", *mark = memchr(text, '@', size);
    size_t length = mark == NULL ? size : (size_t)(mark - text), rest = length + (mark != NULL);
    struct source *source = source_from_bytes("fuzz.vmc", text, length);
    struct source *formulas = source_from_bytes("fuzz.uctl", text + rest, size - rest);
    struct diagnostics *diagnostics = diagnostics_new();
    struct budget *budget = budget_new(8 << 20, 2);
    struct language_model *model = vmc_language.load(source, budget, diagnostics);
    g_assert((model == NULL) == (diagnostics_error_count(diagnostics) > 0) || !budget_is_open(budget));
    if (model != NULL)
        use(model, formulas, budget);
    g_assert(budget_used(budget) == 0);
    budget_free(budget);
    diagnostics_free(diagnostics);
    source_free(formulas);
    source_free(source);
    return 0;
}
