#include "fcva/explore/prompt.h"

char *prompt_text(const char *line)
{
    g_autofree char *text = g_strstrip(g_utf8_make_valid(line, -1));
    return *text == '\0' || g_str_has_prefix(text, "--") ? NULL : g_steal_pointer(&text);
}

const char *prompt_arguments(const char *text, const char *command)
{
    size_t length = strcspn(text, " \t");
    return strlen(command) == length && strncmp(text, command, length) == 0
               ? text + length + strspn(text + length, " \t")
               : NULL;
}

size_t prompt_count(const char *text, size_t most, const char *excess, struct diagnostics *diagnostics)
{
    guint64 value = 1;
    if (*text != '\0' && !g_ascii_string_to_unsigned(text, 10, 1, G_MAXUINT64, &value, NULL))
        diagnostics_error(diagnostics, NO_SPAN, "'%s' is not a positive whole number", text);
    else if (value > most)
        diagnostics_error(diagnostics, NO_SPAN, "%s (at most %zu)", excess, most);
    else
        return value;
    return 0;
}
