/* Reads any bytes as a UMC model, and takes a few steps of it with their texts and labels. */
#include "languages/umc/facts.h"
#include "languages/umc/machine.h"
#include "languages/umc/text.h"

enum { STEPS = 20, BYTES = 8 << 20 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void walk(struct umc_machine *machine)
{
    struct machine *base = &machine->base;
    struct machine_cursor *cursor = base->operations->open(base);
    g_autofree uint64_t *state = g_memdup2(base->initial, base->words * sizeof *state);
    struct steps steps;
    for (size_t i = 0; i < STEPS && base->operations->expand(cursor, state, 1, &steps) && steps.first[1] > 0;
         i++) {
        size_t choice = i % steps.first[1];
        g_autofree char *step =
            umc_step_text(machine->store, state, steps.events[choice], steps.targets + choice * base->words);
        /* A step that the cache gives is one that the code gives, so its text begins with an object. */
        g_assert((*step != '\0' && *step != ' ') || !budget_is_open(machine->store->budget));
        memcpy(state, steps.targets + choice * base->words, base->words * sizeof *state);
        g_free(umc_state_text(machine->store, state));
        umc_state_labels(machine->store->system, &machine->store->heap, machine->store->cells, false);
    }
    base->operations->close(cursor);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL);
    /* An include would read any file of this machine. */
    if (size == 0 || memmem(data, size, "#include", strlen("#include")) != NULL)
        return 0;
    struct source *source = source_from_bytes("fuzz.umc", (const char *)data, size);
    struct diagnostics *diagnostics = diagnostics_new();
    struct budget *budget = budget_new(BYTES, 1);
    struct labels *labels = label_table_new(budget);
    struct umc_system *system = umc_system_read(source, labels, diagnostics);
    g_assert((system == NULL) == (diagnostics_error_count(diagnostics) > 0));
    struct umc_machine *machine =
        system == NULL ? NULL : umc_machine_new(system, size % STEPS, budget, diagnostics);
    if (machine != NULL) {
        walk(machine);
        machine_free(&machine->base);
    }
    umc_system_free(system);
    label_table_free(labels);
    budget_free(budget);
    diagnostics_free(diagnostics);
    source_free(source);
    return 0;
}
