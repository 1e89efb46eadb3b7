/* Imports any bytes as XMI. Beside what the sanitisers find, it checks that an import fails exactly if it
 * draws an error, and that what it writes is a well-typed script. */
#include <string.h>

#include "cspt/syntax/program.h"
#include "umlrt-import/import.h"

enum { MOST_BYTES = 1 << 30, MOST_SECONDS = 5 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed);

/* What lies between the first `open` after a random place and the next `close`. NULL if there is none. */
static const char *pick(GRand *chance, const GString *text, const char *open, const char *close,
                        size_t *length)
{
    const char *start = strstr(text->str + g_rand_int_range(chance, 0, (int)text->len + 1), open);
    const char *end = start != NULL ? strstr(start += strlen(open), close) : NULL;
    *length = end != NULL ? end - start : 0;
    return end != NULL ? start : NULL;
}

/* Changed bytes seldom leave XML well-formed, so most mutations copy one value, body or line over another. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed)
{
    static const char *const pieces[][2] = {{"=\"", "\""},         {"source=\"", "\""}, {"target=\"", "\""},
                                            {"xmi:type=\"", "\""}, {"<body>", "<"},     {"/>\n", "\n"}};
    g_autoptr(GRand) chance = g_rand_new_with_seed(seed);
    g_autoptr(GString) text = g_string_new_len((const char *)data, (gssize)size);
    const char *const *piece = pieces[g_rand_int_range(chance, 0, G_N_ELEMENTS(pieces))];
    size_t old_length, new_length;
    const char *old = pick(chance, text, piece[0], piece[1], &old_length);
    const char *new = pick(chance, text, piece[0], piece[1], &new_length);
    if (old == NULL || new == NULL || size + new_length > most + old_length || seed % 4 == 0)
        return LLVMFuzzerMutate(data, size, most);
    size_t start = old - text->str;
    memcpy(data + start, new, new_length);
    memcpy(data + start + new_length, old + old_length, size - start - old_length);
    return size - old_length + new_length;
}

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
