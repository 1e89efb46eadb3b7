/* A diagnostic quotes its line of the file. A modeller never sees that XML, and knows only the code in it. */
#include "umlrt-import/xmi/element.h"
#include "umlrt-import/xmi/xmi.h"

/* In bytes of the file, on either side of the place. */
enum { REACH = 160 };

static const struct source *xml_source(const struct uml_model *model, const char *path)
{
    UML_EACH (struct source, source, model->sources)
        if (g_strcmp0(source->path, path) == 0 &&
            source->text[source->start + strspn(source->text + source->start, " \t\r\n")] == '<')
            return source;
    return NULL;
}

static const char *skip_characters(const char *at, const char *end, size_t count)
{
    for (; count > 0 && at < end; count--)
        do
            at++;
        while (at < end && (*at & 0xc0) == 0x80);
    return at;
}

/* Where the text that holds `at` begins, and what ends it. NULL if `at` is in markup. */
static const char *text_start(const struct source *source, const char *at, const char **close)
{
    const char *tag = memrchr(source->text, '<', (size_t)(at - source->text));
    const char *quoted =
        g_strrstr_len(at - MIN(at - source->text, 1 << 16), MIN(at - source->text, 1 << 16), "<![CDATA[");
    *close = "]]>";
    if (quoted != NULL && g_strstr_len(quoted, at - quoted, *close) == NULL)
        return quoted + strlen("<![CDATA[");
    if (tag == NULL || *at == '<')
        return NULL;
    const char *value = NULL;
    for (const char *next = tag; next < at; next++)
        if (value != NULL) {
            value = *next == value[-1] ? NULL : value;
        } else if (*next == '>') {
            *close = "<";
            return next + 1;
        } else if (*next == '"' || *next == '\'') {
            *close = *next == '"' ? "\"" : "'";
            value = next + 1;
        }
    return value;
}

/* Appends the character at `*at`, which may be written as a reference, and moves past it. */
static void append_character(GString *shown, const char **at, bool is_escaped)
{
    static const char *const names[][2] = {
        {"&lt;", "<"}, {"&gt;", ">"}, {"&amp;", "&"}, {"&quot;", "\""}, {"&apos;", "'"}};
    for (size_t i = 0; is_escaped && i < G_N_ELEMENTS(names); i++)
        if (g_str_has_prefix(*at, names[i][0])) {
            g_string_append(shown, names[i][1]);
            *at += strlen(names[i][0]);
            return;
        }
    gunichar character = g_utf8_get_char_validated(*at, -1);
    if (is_escaped && strncmp(*at, "&#", 2) == 0) {
        bool is_hex = (*at)[2] == 'x';
        char *end;
        character = (gunichar)g_ascii_strtoull(*at + 2 + is_hex, &end, is_hex ? 16 : 10);
        *at = end + (*end == ';');
    } else {
        *at = skip_characters(*at, *at + strnlen(*at, 4), 1);
    }
    if (character == '\n' || character == '\r')
        g_string_append_c(shown, '\n');
    else
        g_string_append_unichar(
            shown, g_unichar_validate(character) && g_unichar_isprint(character) ? character : ' ');
}

/* The line of code with carets under the bytes from `at` up to `end`, or NULL. */
static char *code_excerpt(const struct source *source, const char *at, const char *end)
{
    const char *close, *next = text_start(source, at, &close);
    if (next == NULL)
        return NULL;
    g_autoptr(GString) shown = g_string_new(NULL);
    g_autoptr(GString) marks = g_string_new(NULL);
    while (*next != '\0' && next < at + REACH && strncmp(next, close, strlen(close)) != 0) {
        const char *from = next;
        append_character(shown, &next, *close != ']');
        bool ends_line = shown->str[shown->len - 1] == '\n';
        if (ends_line && from >= at)
            break;
        g_string_append_c(marks, from >= at && from < end ? '^' : ' ');
        if (ends_line || from < at - MIN(at - source->text, REACH) ||
            (from < at && strcmp(shown->str, " ") == 0)) {
            g_string_truncate(shown, 0);
            g_string_truncate(marks, 0);
        }
    }
    return xmi_is_blank(shown->str)
               ? NULL
               : g_strdup_printf("    %s\n    %s", g_strchomp(shown->str), g_strchomp(marks->str));
}

static void show_code(const struct uml_model *model, struct diagnostic *diagnostic)
{
    UML_EACH (struct diagnostic, note, diagnostic->notes)
        show_code(model, note);
    const struct source *source = diagnostic->excerpt != NULL ? xml_source(model, diagnostic->path) : NULL;
    if (source == NULL)
        return;
    struct span line = source_line(source, diagnostic->position.line);
    const char *line_end = source->text + line.end, *carets = strchr(strrchr(diagnostic->excerpt, '\n'), '^');
    const char *at = skip_characters(source->text + line.start, line_end, diagnostic->position.column - 1);
    char *excerpt =
        code_excerpt(source, at, skip_characters(at, line_end, carets != NULL ? strlen(carets) : 1));
    g_free(diagnostic->excerpt);
    diagnostic->excerpt = excerpt;
}

void xmi_show_code(const struct uml_model *model, struct diagnostics *diagnostics)
{
    for (size_t i = 0; model != NULL && i < diagnostics_count(diagnostics); i++)
        show_code(model, (struct diagnostic *)diagnostics_get(diagnostics, i));
}
