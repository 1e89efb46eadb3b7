#include "fcva/conform/log.h"

#include <string.h>

#include "cctl2cspt/requirements.h"

struct reader {
    struct run_log *log;
    GHashTable *atom_numbers; /* from an atom as it is written, to its index */
    GString *key;
    struct diagnostics *diagnostics;
};

/* The offset after the character at `at`, or after the whole string that begins there. */
static uint32_t skip_character(struct span span, uint32_t at)
{
    const char *text = span.source->text;
    if (text[at++] != '"')
        return at;
    while (at < span.end && text[at] != '"')
        at += text[at] == '\\' ? 2 : 1;
    return MIN(at + 1, span.end);
}

static struct span without_comment_and_space(struct span span)
{
    const char *text = span.source->text;
    for (uint32_t at = span.start; at < span.end; at = skip_character(span, at))
        if (text[at] == '-' && text[at + 1] == '-')
            span.end = at;
    while (span.start < span.end && g_ascii_isspace(text[span.start]))
        span.start++;
    while (span.start < span.end && g_ascii_isspace(text[span.end - 1]))
        span.end--;
    return span;
}

static bool refuse(struct reader *reader, struct span span, const char *problem, const char *hint)
{
    diagnostic_hint(diagnostics_error(reader->diagnostics, span, "%s", problem), "%s", hint);
    return false;
}

/* Takes a time such as `1.5s`, `[20 ms]` or `3:` off the front of the line, if it has one. */
static bool read_time(struct reader *reader, struct span *line, int64_t *time)
{
    struct run_log *log = reader->log;
    const char *text = log->source->text, *at = text + line->start, *end = text + line->end;
    at += *at == '[' ? 1 + strspn(at + 1, " ") : 0;
    if (!g_ascii_isdigit(*at))
        return true;
    bool has_unit = false;
    *time = duration_read(&at, end, &has_unit);
    struct span place = {log->source, line->start, (uint32_t)(at - text)};
    line->start = MIN(place.end + strspn(at, "]:,; \t"), line->end);
    if (*time < 0 || line->start == place.end || line->start == line->end ||
        g_ascii_isdigit(text[line->start]))
        return refuse(
            reader, place, "this is not a time with an event or a state after it",
            "write the time since the program's start, with a decimal point: 1.25s pinger.port?pong");
    if (log->first_time.source == NULL) {
        log->first_time = place;
        log->has_units = has_unit;
    }
    return has_unit == log->has_units ||
           refuse(reader, place, "some times in this log have a unit, and others have none",
                  "give each a unit, such as 1.5s or 200ms");
}

/* A run shows a payload as `(x = 1, y = 2)`, and a requirement as `(x == 1 && y == 2)`; a log may use either.
 * NULL if a value comes without its name, since it would then be read as a condition that is simply true. */
static char *as_formula(struct span span)
{
    const char *text = span.source->text;
    g_autoptr(GString) formula = g_string_new(NULL);
    int depth = 0;
    bool has_value = false, compares = false;
    for (uint32_t at = span.start, next; at < span.end; at = next) {
        char c = text[at];
        next = skip_character(span, at);
        if (depth == 1 && (c == ',' || c == ')')) {
            if (has_value && !compares)
                return NULL;
            has_value = compares = false;
        } else if (depth > 0 && c != ' ') {
            has_value = true;
            compares |= strchr("=<>", c) != NULL;
        }
        depth += (c == '(') - (c == ')');
        if (c == ',' && depth == 1)
            g_string_append(formula, " &&");
        else if (c == '=' && at > span.start && strchr("=<>!", text[at - 1]) == NULL && text[next] != '=')
            g_string_append(formula, "==");
        else
            g_string_append_len(formula, text + at, next - at);
    }
    if (g_str_has_suffix(formula->str, "()"))
        g_string_truncate(formula, formula->len - 2);
    return g_utf8_make_valid(formula->str, (gssize)formula->len);
}

static bool read_atom(struct reader *reader, struct span span, uint32_t *number)
{
    g_string_append_len(g_string_truncate(reader->key, 0), span.source->text + span.start,
                        span.end - span.start);
    void *known = NULL;
    if (g_hash_table_lookup_extended(reader->atom_numbers, reader->key->str, NULL, &known)) {
        *number = GPOINTER_TO_UINT(known);
        return true;
    }
    g_autofree char *formula = as_formula(span);
    if (formula == NULL)
        return refuse(reader, span, "a value in this payload does not say which parameter it is",
                      "name each, as in router.in?parcel(dest = 2, urgent = true)");
    *number = reader->log->atoms->len;
    g_hash_table_insert(reader->atom_numbers, g_strdup(reader->key->str), GUINT_TO_POINTER(*number));
    struct log_atom atom = {span, source_from_text(span.source->path, formula)};
    g_array_append_val(reader->log->atoms, atom);
    return true;
}

static bool read_lines(struct reader *reader)
{
    struct run_log *log = reader->log;
    for (uint32_t number = 1; number <= log->source->line_count; number++) {
        struct span line = without_comment_and_space(source_line(log->source, number));
        struct log_entry entry = {.line = number, .time = LOG_NO_TIME};
        if (line.start == line.end)
            continue;
        if (!read_time(reader, &line, &entry.time) || !read_atom(reader, line, &entry.atom))
            return false;
        g_array_append_val(log->entries, entry);
    }
    return log->entries->len > 0 ||
           refuse(reader, source_line(log->source, 1), "this log has no event and no state",
                  "write one on each line, as in pinger.port?pong or pinger@Playing");
}

struct run_log *log_read(const char *path, struct diagnostics *diagnostics)
{
    struct source *source = source_read(path, NO_SPAN, diagnostics);
    if (source == NULL)
        return NULL;
    struct run_log *log = g_new(struct run_log, 1);
    *log = (struct run_log){.source = source,
                            .entries = g_array_new(false, false, sizeof(struct log_entry)),
                            .atoms = g_array_new(false, false, sizeof(struct log_atom))};
    g_autoptr(GHashTable) atom_numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) key = g_string_new(NULL);
    if (!read_lines(&(struct reader){log, atom_numbers, key, diagnostics}))
        g_clear_pointer(&log, log_free);
    return log;
}

void log_free(struct run_log *log)
{
    if (log == NULL)
        return;
    for (guint i = 0; i < log->atoms->len; i++)
        source_free(g_array_index(log->atoms, struct log_atom, i).formula);
    g_array_unref(log->atoms);
    g_array_unref(log->entries);
    source_free(log->source);
    g_free(log);
}
