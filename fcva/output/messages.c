#include "fcva/output/messages.h"

enum { LIKE_WARNINGS_SHOWN = 3 };

/* What a warning says, less where, and less the names, code and numbers in it. Of "in the entry action of
 * state 'On' in 'Lamp': outside code is assumed to take no time: blink()" there remains "outside code is
 * assumed to take no time". Free with g_free. */
static char *gist_of(const GRegex *particulars, const struct diagnostic *warning)
{
    return g_regex_replace_literal(particulars, warning->message, -1, 0, "", 0, NULL);
}

static void write_like(const GPtrArray *warnings, bool colour, bool verbose, GString *out)
{
    guint shown = verbose || warnings->len <= LIKE_WARNINGS_SHOWN + 1 ? warnings->len : LIKE_WARNINGS_SHOWN;
    for (guint i = 0; i < shown; i++)
        diagnostic_write(warnings->pdata[i], colour, out);
    if (shown < warnings->len)
        g_string_append_printf(out, "... %u more warnings like these; --verbose shows them\n",
                               warnings->len - shown);
}

void messages_write(const struct diagnostics *diagnostics, size_t first, bool colour, bool verbose,
                    GString *out)
{
    size_t count = diagnostics_count(diagnostics);
    if (first == count)
        return;
    g_autoptr(GRegex) particulars =
        g_regex_new("^in .*?': |\\B'.*?'\\B|(\\((?:[^()]++|(?1))*\\))|[0-9]+|: .*", G_REGEX_DOTALL, 0, NULL);
    g_autoptr(GHashTable) by_gist = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (size_t i = first; i < count; i++) {
        const struct diagnostic *diagnostic = diagnostics_get(diagnostics, i);
        if (diagnostic->severity == SEVERITY_ERROR)
            continue;
        char *gist = gist_of(particulars, diagnostic);
        gist = gist != NULL ? gist : g_strdup(diagnostic->message);
        GPtrArray *group = g_hash_table_lookup(by_gist, gist);
        if (group == NULL)
            g_ptr_array_add(groups, group = g_ptr_array_new());
        g_hash_table_insert(by_gist, gist, group);
        g_ptr_array_add(group, (void *)diagnostic);
    }
    for (guint i = 0; i < groups->len; i++)
        write_like(groups->pdata[i], colour, verbose, out);
    for (size_t i = first; i < count; i++)
        if (diagnostics_get(diagnostics, i)->severity == SEVERITY_ERROR)
            diagnostic_write(diagnostics_get(diagnostics, i), colour, out);
}
