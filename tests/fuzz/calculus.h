/* A reader on arbitrary text, and on what it accepts a short run of the checker and of the machine. Beside
 * what the sanitisers find, it checks that a text fails only with an error or an ended budget, and that an
 * answer has a reason exactly if it is unknown. */
#ifndef TESTS_FUZZ_CALCULUS_H
#define TESTS_FUZZ_CALCULUS_H
#include <stdlib.h>

#include "languages/language.h"

static inline void require(bool holds)
{
    if (!holds)
        abort();
}

static inline void use(struct language_model *model, struct budget *budget)
{
    const struct language_operations *operations = model->operations;
    struct search_options options = {.budget = budget, .threads = 1, .state_limit = 200};
    for (size_t i = 0; i < model->questions->len; i++) {
        struct language_answer answer = operations->decide(model, i, false, &options);
        require((answer.verdict == VERDICT_UNKNOWN) == (answer.reason != NULL));
        language_answer_clear(&answer);
    }
    struct machine *machine = operations->machine(model, NULL);
    if (machine == NULL)
        return;
    struct machine_cursor *cursor = machine->operations->open(machine);
    struct steps steps;
    if (machine->operations->expand(cursor, machine->initial, 1, &steps) && steps.first[1] > 0) {
        g_free(operations->state_text(model, steps.targets));
        g_free(operations->step_text(model, machine->initial, steps.events[0], steps.targets));
    }
    machine->operations->close(cursor);
}

/* `formula` is added to the model's own. */
static inline int fuzz_calculus(const struct language *language, const char *formula, const uint8_t *data,
                                size_t size)
{
    struct source *formulas = source_from_text("formula", formula);
    struct source *source = source_from_bytes("input", (const char *)data, size);
    struct budget *budget = budget_new(64 << 20, 0.2);
    struct diagnostics *diagnostics = diagnostics_new();
    struct language_model *model = language->load(source, budget, diagnostics);
    require((model == NULL) == (diagnostics_error_count(diagnostics) > 0) || !budget_is_open(budget));
    if (model != NULL) {
        model->operations->add_formulas(model, formulas);
        use(model, budget);
        model->operations->free(model);
    }
    diagnostics_free(diagnostics);
    budget_free(budget);
    source_free(source);
    source_free(formulas);
    return 0;
}
#endif
