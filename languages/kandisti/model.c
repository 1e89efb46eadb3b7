#include "languages/kandisti/model.h"

#include "languages/kandisti/uctl/checker.h"

void kandisti_model_init(struct kandisti_model *model, const struct language_operations *operations,
                         struct budget *budget, struct diagnostics *diagnostics)
{
    model->base.operations = operations;
    model->base.questions = g_array_new(false, false, sizeof(struct language_question));
    model->labels = label_table_new(budget);
    model->diagnostics = diagnostics;
    model->formulas = g_ptr_array_new();
    model->blocks = g_ptr_array_new_with_free_func(g_free);
}

void kandisti_model_clear(struct kandisti_model *model)
{
    g_array_unref(model->base.questions);
    label_table_free(model->labels);
    g_ptr_array_unref(model->formulas);
    g_ptr_array_unref(model->blocks);
}

bool kandisti_add_formulas(struct language_model *language, const struct source *source)
{
    struct kandisti_model *model = (struct kandisti_model *)language;
    struct scanner scanner = scanner_start(source, SCAN_SLASH_COMMENTS, model->diagnostics);
    struct uctl_syntax syntax = {model->labels, model->blocks, model->may != NULL, model->source};
    while (!scan_at_end(&scanner)) {
        if (scan_accept(&scanner, ";"))
            continue;
        uint32_t start = scanner.at;
        const struct uctl *formula = uctl_parse(&scanner, &syntax);
        if (!scan_at_end(&scanner) && !scan_sees(&scanner, ";"))
            scan_expected(&scanner, "the end of the formula",
                          "join two parts with `and`, `or` or `implies`; put `;` between two formulas");
        if (scanner.failed)
            break;
        struct span span = scan_span_since(&scanner, start);
        char *name = uctl_text(span);
        g_ptr_array_add(model->blocks, name);
        g_ptr_array_add(model->formulas, (void *)formula);
        g_array_append_val(language->questions, ((struct language_question){name, span}));
    }
    return !scanner.failed;
}

char *kandisti_reason(const struct search_options *options, bool machine_has_failed)
{
    if (!budget_is_open(options->budget))
        return g_strdup(budget_reason(options->budget));
    return machine_has_failed
               ? g_strdup(CHECK_MACHINE_FAILED)
               : g_strdup_printf("more than %" G_GUINT64_FORMAT " states", options->state_limit);
}

/* NULL once the root is settled, and otherwise the reason why it is not. */
static char *run(struct uctl_checker *checker)
{
    if (uctl_checker_run(checker))
        return NULL;
    if (checker->instances.failed && budget_is_open(checker->options->budget))
        return g_strdup("the formula could not be evaluated");
    return kandisti_reason(checker->options, checker->game.failed);
}

char *kandisti_decide_products(struct kandisti_model *model, size_t question, struct machine *machine,
                               struct bdd_table *table, const struct search_options *options, bdd *holding)
{
    struct uctl_checker checker;
    uctl_checker_init(&checker, model, machine, machine->initial, model->formulas->pdata[question], table,
                      options);
    char *reason = run(&checker);
    if (reason == NULL)
        *holding = checker.game.vertices[checker.root].condition;
    uctl_checker_clear(&checker);
    return reason;
}

struct language_answer kandisti_decide(struct language_model *language, size_t question, bool by_product,
                                       const struct search_options *options)
{
    (void)by_product;
    struct machine *machine = language->operations->machine(language, NULL);
    if (machine == NULL)
        return (struct language_answer){.verdict = VERDICT_UNKNOWN, .reason = g_strdup(CHECK_MACHINE_FAILED)};
    return kandisti_decide_at(language, question, machine, machine->initial, options);
}

struct language_answer kandisti_decide_at(struct language_model *language, size_t question,
                                          struct machine *machine, const uint64_t *state,
                                          const struct search_options *options)
{
    struct kandisti_model *model = (struct kandisti_model *)language;
    struct uctl_checker checker;
    uctl_checker_init(&checker, model, machine, state, model->formulas->pdata[question], NULL, options);
    struct language_answer answer = {.verdict = VERDICT_UNKNOWN, .reason = run(&checker)};
    answer.reached = checker.space.reached;
    if (answer.reason == NULL) {
        answer.verdict = checker.game.vertices[checker.root].verifier_wins ? VERDICT_PASS : VERDICT_FAIL;
        answer.explanation = uctl_explain(&checker);
    }
    uctl_checker_clear(&checker);
    return answer;
}

char *kandisti_event_text(struct language_model *model, event_id event)
{
    return labels_event_text(((struct kandisti_model *)model)->labels, event);
}
