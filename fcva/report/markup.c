#include "fcva/report/markup.h"

void markup(GString *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    g_string_append(out, text);
}

char *markup_finish(GString *out)
{
    /* GLib writes control characters as references, which XML 1.0 forbids as well. */
    g_autoptr(GRegex) forbidden =
        g_regex_new("&#x(?:[1-8bcef]|1[0-9a-f]);|\xef\xbf[\xbe\xbf]", G_REGEX_RAW, 0, NULL);
    g_autofree char *text = g_string_free(out, FALSE);
    return g_regex_replace_literal(forbidden, text, -1, 0, "\ufffd", 0, NULL);
}
