/* Imports any bytes as XMI. Beside what the sanitisers find, it checks that an import fails exactly if it
 * draws an error, and that what it writes is a well-typed script. */
#include "cspt/syntax/program.h"
#include "umlrt-import/import.h"

enum { MOST_BYTES = 1 << 30, MOST_SECONDS = 5 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_script(const char *text)
{
    struct diagnostics *diagnostics = diagnostics_new();
    struct program *program = program_load(source_from_text("fuzz.cspt", text), true, NULL, diagnostics);
    if (program == NULL)
        g_error("%s", diagnostics_text(diagnostics));
    program_free(program);
    diagnostics_free(diagnostics);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL);
    struct diagnostics *diagnostics = diagnostics_new();
    struct import_options options = {.scheduler = size % 4 == 1 ? "single" : NULL,
                                     .queue = size % 4 == 2 ? "0" : NULL,
                                     .budget = budget_new(MOST_BYTES, MOST_SECONDS)};
    struct import_counts counts;
    struct import *import = import_source(source_from_bytes("fuzz.uml", (const char *)data, size), &options,
                                          &counts, diagnostics);
    g_assert((import == NULL) == (diagnostics_error_count(diagnostics) > 0));
    if (import != NULL) {
        g_assert(import_description(import) != NULL && *import_starter_requirements(import) != '\0');
        check_script(import_text(import));
    }
    import_free(import);
    budget_free(options.budget);
    diagnostics_free(diagnostics);
    return 0;
}
