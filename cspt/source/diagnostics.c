#include "cspt/source/diagnostics.h"

#include <pthread.h>
#include <string.h>

/* Generated files can be one long line: show this many bytes on each side of the place. */
enum { EXCERPT_REACH = 90, LONGEST_COMPARED_NAME = 64 };

struct diagnostics {
    pthread_mutex_t lock;
    GPtrArray *items;
    _Atomic size_t errors;
};

static void diagnostic_free(void *pointer)
{
    struct diagnostic *diagnostic = pointer;
    g_free(diagnostic->message);
    g_free(diagnostic->hint);
    g_free(diagnostic->path);
    g_free(diagnostic->excerpt);
    g_ptr_array_unref(diagnostic->notes);
    g_free(diagnostic);
}

struct diagnostics *diagnostics_new(void)
{
    struct diagnostics *list = g_new0(struct diagnostics, 1);
    pthread_mutex_init(&list->lock, NULL);
    list->items = g_ptr_array_new_with_free_func(diagnostic_free);
    return list;
}

void diagnostics_free(struct diagnostics *list)
{
    if (list == NULL)
        return;
    pthread_mutex_destroy(&list->lock);
    g_ptr_array_unref(list->items);
    g_free(list);
}

/* Appends the text with control characters blanked, and one `mark` under each of its characters. */
static void append_marked(GString *line, GString *marks, struct span span, char mark)
{
    g_autofree char *text = span_text(span);
    for (const char *at = text; *at != '\0'; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        g_string_append_unichar(line, g_unichar_iscntrl(character) ? ' ' : character);
        for (int cell = g_unichar_iswide(character) ? 2 : !g_unichar_iszerowidth(character); cell > 0; cell--)
            g_string_append_c(marks, mark);
    }
}

static char *excerpt_of(struct span span, unsigned line_number)
{
    struct span line = source_line(span.source, line_number);
    uint32_t start = CLAMP(span.start, line.start, line.end);
    uint32_t first = start - MIN(start - line.start, EXCERPT_REACH),
             last = MIN(line.end, start + EXCERPT_REACH);
    uint32_t end = CLAMP(span.end, start, last);
    GString *shown = g_string_new("    ");
    g_autoptr(GString) marks = g_string_new("    ");
    append_marked(shown, marks, (struct span){span.source, first, start}, ' ');
    append_marked(shown, marks, (struct span){span.source, start, end}, '^');
    if (start == end)
        g_string_append_c(marks, '^');
    append_marked(shown, marks, (struct span){span.source, end, last}, ' ');
    g_string_append_printf(shown, "\n%s", g_strchomp(marks->str));
    return g_string_free(shown, FALSE);
}

G_GNUC_PRINTF(1, 0) static char *format_valid(const char *format, va_list arguments)
{
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    return g_utf8_make_valid(text, -1);
}

/* Takes `message`. */
static struct diagnostic *diagnostic_new(enum severity severity, struct span span, char *message)
{
    struct diagnostic *diagnostic = g_new0(struct diagnostic, 1);
    diagnostic->severity = severity;
    diagnostic->message = message;
    diagnostic->notes = g_ptr_array_new_with_free_func(diagnostic_free);
    if (span.source != NULL) {
        diagnostic->path = g_utf8_make_valid(span.source->path, -1);
        diagnostic->position = span_position(span);
        diagnostic->excerpt = excerpt_of(span, diagnostic->position.line);
    }
    return diagnostic;
}

static void append(struct diagnostics *list, struct diagnostic *diagnostic)
{
    pthread_mutex_lock(&list->lock);
    g_ptr_array_add(list->items, diagnostic);
    list->errors += diagnostic->severity == SEVERITY_ERROR;
    pthread_mutex_unlock(&list->lock);
}

struct diagnostic *diagnostics_add_list(struct diagnostics *list, enum severity severity, struct span span,
                                        const char *format, va_list arguments)
{
    struct diagnostic *diagnostic = diagnostic_new(severity, span, format_valid(format, arguments));
    append(list, diagnostic);
    return diagnostic;
}

struct diagnostic *diagnostics_add(struct diagnostics *list, enum severity severity, struct span span,
                                   const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct diagnostic *diagnostic = diagnostics_add_list(list, severity, span, format, arguments);
    va_end(arguments);
    return diagnostic;
}

void diagnostic_hint(struct diagnostic *diagnostic, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_free(diagnostic->hint);
    diagnostic->hint = format_valid(format, arguments);
    va_end(arguments);
}

void diagnostic_note(struct diagnostic *diagnostic, struct span span, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(diagnostic->notes, diagnostic_new(SEVERITY_NOTE, span, format_valid(format, arguments)));
    va_end(arguments);
}

void diagnostics_move(struct diagnostics *list, struct diagnostics *from)
{
    gsize count = 0;
    g_autofree gpointer *items = g_ptr_array_steal(from->items, &count);
    from->errors = 0;
    for (size_t i = 0; i < count; i++)
        append(list, items[i]);
}

size_t diagnostics_count(const struct diagnostics *list)
{
    return list->items->len;
}

size_t diagnostics_error_count(const struct diagnostics *list)
{
    return list->errors;
}

const struct diagnostic *diagnostics_get(const struct diagnostics *list, size_t index)
{
    return list->items->pdata[index];
}

void diagnostic_write(const struct diagnostic *diagnostic, bool colour, GString *out)
{
    static const char *const words[] = {"error", "warning", "note"};
    static const char *const colours[] = {"\033[1;31m", "\033[1;33m", "\033[1;36m"};
    g_string_append(out, diagnostic->path != NULL ? diagnostic->path : "fcva");
    if (diagnostic->position.line != 0)
        g_string_append_printf(out, ":%u:%u", diagnostic->position.line, diagnostic->position.column);
    g_string_append_printf(out, ": %s%s:%s %s\n", colour ? colours[diagnostic->severity] : "",
                           words[diagnostic->severity], colour ? "\033[0m" : "", diagnostic->message);
    if (diagnostic->excerpt != NULL)
        g_string_append_printf(out, "%s\n", diagnostic->excerpt);
    if (diagnostic->hint != NULL)
        g_string_append_printf(out, "  hint: %s\n", diagnostic->hint);
    for (size_t i = 0; i < diagnostic->notes->len; i++)
        diagnostic_write(diagnostic->notes->pdata[i], colour, out);
}

char *diagnostics_text(const struct diagnostics *list)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < list->items->len; i++)
        diagnostic_write(list->items->pdata[i], false, text);
    return g_string_free(text, FALSE);
}

/* Edits between the two, ignoring case; swapping neighbours is one edit. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    uint8_t cost[LONGEST_COMPARED_NAME + 1][LONGEST_COMPARED_NAME + 1];
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            size_t best = i + j;
            if (i > 0 && j > 0) {
                best = cost[i - 1][j - 1] + (g_ascii_tolower(a[i - 1]) != g_ascii_tolower(b[j - 1]));
                best = MIN(best, MIN(cost[i - 1][j], cost[i][j - 1]) + 1U);
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = MIN(best, cost[i - 2][j - 2] + 1U);
            cost[i][j] = (uint8_t)best;
        }
    }
    return cost[a_length][b_length];
}

const char *diagnostics_near_name(const char *misspelt, const char *const *names, size_t count)
{
    size_t length = strlen(misspelt), nearest = (length + 1) / 3 + 1;
    const char *found = NULL;
    for (size_t i = 0; i < count && length <= LONGEST_COMPARED_NAME; i++) {
        size_t other = strlen(names[i]);
        if (other > LONGEST_COMPARED_NAME || MAX(length, other) - MIN(length, other) > nearest)
            continue;
        size_t distance = edit_distance(misspelt, length, names[i], other);
        /* Ties go by spelling, so that the order of `names` does not matter. */
        if (distance < nearest || (distance == nearest && found != NULL && strcmp(names[i], found) < 0)) {
            nearest = distance;
            found = names[i];
        }
    }
    return found;
}
