#include "umlrt-import/settings/advice.h"

#include <string.h>

static const char OPENING[] = "model { ", CLOSING[] = " }", TO_BE_WRITTEN[] = "\"...\"";

/* NULL if it suggests none. Free with g_free. */
static char *suggested_line(const struct diagnostic *diagnostic)
{
    const char *hint = diagnostic->severity == SEVERITY_ERROR ? diagnostic->hint : NULL;
    const char *line = hint != NULL && g_str_has_suffix(hint, CLOSING) ? strstr(hint, OPENING) : NULL;
    if (line == NULL || strlen(line) < strlen(OPENING) + strlen(CLOSING))
        return NULL;
    return g_strndup(line + strlen(OPENING), strlen(line) - strlen(OPENING) - strlen(CLOSING));
}

/* Each once. `*unsettled` receives the number of errors that suggest none. */
static GPtrArray *suggested_lines(const struct diagnostics *diagnostics, size_t *unsettled)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    *unsettled = diagnostics_error_count(diagnostics);
    for (size_t i = 0; i < diagnostics_count(diagnostics); i++) {
        g_autofree char *line = suggested_line(diagnostics_get(diagnostics, i));
        *unsettled -= line != NULL;
        if (line != NULL && !g_hash_table_contains(seen, line)) {
            g_hash_table_add(seen, line);
            g_ptr_array_add(lines, g_steal_pointer(&line));
        }
    }
    return lines;
}

struct source *advice_trial_lines(const struct diagnostics *diagnostics)
{
    size_t unsettled;
    g_autoptr(GPtrArray) lines = suggested_lines(diagnostics, &unsettled);
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < lines->len; i++) {
        g_autoptr(GString) line = g_string_new(lines->pdata[i]);
        g_string_replace(line, TO_BE_WRITTEN,
                         strstr(line->str, ".guard with") != NULL ? "\"return true;\"" : "\";\"", 0);
        g_string_replace(line, "LOW..HIGH", "0..1", 0);
        g_string_append_printf(text, "%s%s", i > 0 ? "\n" : "", g_strdelimit(line->str, "\r\n", ' '));
    }
    return lines->len > 0 ? source_from_text("the suggested lines", text->str) : NULL;
}

bool advice_adopt_errors(struct diagnostics *diagnostics, const struct diagnostics *later,
                         const struct source *trial)
{
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    size_t count = diagnostics_count(diagnostics);
    for (size_t i = 0; i < count; i++)
        g_hash_table_add(known, diagnostics_get(diagnostics, i)->message);
    for (size_t i = 0; i < diagnostics_count(later); i++) {
        const struct diagnostic *error = diagnostics_get(later, i);
        /* A line of the user's may seem to have no effect only because the trial has taken its code away. */
        if (error->severity != SEVERITY_ERROR || error->path == NULL ||
            g_str_equal(error->path, trial->path) || g_str_has_prefix(error->message, "this line names no") ||
            g_str_has_prefix(error->message, "a later line") || g_hash_table_contains(known, error->message))
            continue;
        struct diagnostic *copy = diagnostics_error(diagnostics, NO_SPAN, "%s", error->message);
        copy->hint = g_strdup(error->hint);
        copy->path = g_strdup(error->path);
        copy->position = error->position;
        copy->excerpt = g_strdup(error->excerpt);
        g_ptr_array_unref(copy->notes);
        copy->notes = g_ptr_array_ref(error->notes);
    }
    return diagnostics_count(diagnostics) > count;
}

void advice_add_block(struct diagnostics *diagnostics)
{
    size_t unsettled, last = diagnostics_count(diagnostics);
    g_autoptr(GPtrArray) lines = suggested_lines(diagnostics, &unsettled);
    if (lines->len == 0 || diagnostics_error_count(diagnostics) < 2)
        return;
    g_autoptr(GString) block = g_string_new(NULL);
    for (guint i = 0; i < lines->len; i++)
        g_string_append_printf(block, "\n        %s", (const char *)lines->pdata[i]);
    while (diagnostics_get(diagnostics, --last)->severity != SEVERITY_ERROR)
        continue;
    diagnostic_note((struct diagnostic *)diagnostics_get(diagnostics, last), NO_SPAN,
                    "this block would settle %s:\n    model {%s\n    }",
                    unsettled == 0 ? "them all" : "those that a line can", block->str);
}
