/* Identifiers, events and comments. */
#include <string.h>

#include "cspt/export/exporter.h"
#include "cspt/syntax/lexer.h"

enum { LONGEST_HINT = 60, LINE_WIDTH = 90 };

static void take(struct exporter *exporter, const char *name)
{
    g_hash_table_insert(exporter->taken, (void *)name, GUINT_TO_POINTER(1));
}

/* The letters and digits of `hint`, with one underscore for each run of anything else. */
static GString *identifier_like(const char *hint)
{
    GString *name = g_string_new(g_ascii_isalpha(hint[0]) ? "" : "P");
    for (bool gap = false; *hint != '\0' && name->len < LONGEST_HINT; hint++) {
        if (g_ascii_isalnum(*hint) || *hint == '_')
            g_string_append_printf(name, "%s%c", gap ? "_" : "", *hint);
        gap = !g_ascii_isalnum(*hint) && *hint != '_';
    }
    return name;
}

const char *export_fresh_name(struct exporter *exporter, const char *hint)
{
    g_autoptr(GString) name = identifier_like(hint);
    char *stem = g_string_chunk_insert_const(exporter->strings, name->str);
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(exporter->taken, stem));
    while (g_hash_table_contains(exporter->taken, name->str) ||
           g_hash_table_contains(exporter->avoided, name->str))
        g_string_printf(name, "%s_%u", stem, ++number);
    const char *found = g_string_chunk_insert_const(exporter->strings, name->str);
    take(exporter, found);
    g_hash_table_insert(exporter->taken, stem, GUINT_TO_POINTER(MAX(number, 1)));
    return found;
}

const char *export_kept_name(struct exporter *exporter, const char *name)
{
    size_t stem = strcspn(name, ":' ");
    if (!g_ascii_isalpha(name[0]) || name[stem + strspn(name + stem, "'")] != '\0' ||
        g_hash_table_contains(exporter->taken, name))
        return export_fresh_name(exporter, name);
    take(exporter, name);
    return name;
}

void export_reserve_names(struct exporter *exporter)
{
    static const char *const needed[] = {"STOP", "SKIP", "prioritise"};
    for (size_t i = 0; i < G_N_ELEMENTS(needed); i++)
        take(exporter, needed[i]);
    for (enum token_kind kind = TOKEN_FIRST_KEYWORD; kind <= TOKEN_LAST_KEYWORD; kind++)
        take(exporter, token_spelling(kind));
    for (size_t i = 0; i < BUILTIN_COUNT; i++)
        g_hash_table_add(exporter->avoided, (void *)builtin_table[i].name);
}

void export_gap(struct exporter *exporter)
{
    GString *out = exporter->out;
    size_t tail = MIN(out->len, LINE_WIDTH);
    g_string_append(out, tail == LINE_WIDTH && memchr(out->str + out->len - tail, '\n', tail) == NULL
                             ? "\n        "
                             : " ");
}

void export_comment(struct exporter *exporter, const char *text)
{
    g_string_append(exporter->out, "-- ");
    for (; *text != '\0'; text++)
        g_string_append_c(exporter->out, g_ascii_iscntrl(*text) ? ' ' : *text);
    g_string_append_c(exporter->out, '\n');
}

/* An event's spelling is CSPM but for its qualified names, and for `{-1}` and `<-1>`, which lack a space. */
static void write_spelling(struct exporter *exporter, const char *spelling)
{
    struct source source = {.text = (char *)spelling, .length = strlen(spelling)};
    for (struct span rest = source_whole(&source); rest.start < rest.end;) {
        const char *at = spelling + rest.start;
        if (!g_ascii_isalpha(*at) && *at != '_' && *at != '"' && *at != '\'') {
            g_string_append_c(exporter->out, *at);
            if ((*at == '{' || *at == '<') && at[1] == '-')
                g_string_append_c(exporter->out, ' ');
            rest.start++;
            continue;
        }
        struct token token = lexer_next(rest);
        g_autofree char *text = span_text(token.span);
        const char *identifier = g_hash_table_lookup(exporter->identifiers, text);
        g_string_append(exporter->out, identifier != NULL ? identifier : text);
        rest.start = token.span.end;
    }
}

/* The private event of a linked parallel is spelt like one of the script's, so it needs a name of its own. */
static guint link_number(struct exporter *exporter, event_id event)
{
    void *number = NULL;
    if (!g_hash_table_lookup_extended(exporter->links, GUINT_TO_POINTER(event), NULL, &number)) {
        event_id spelt = event;
        const char *name = script_event_name(exporter->script, event);
        /* A module's private channel cannot be looked up; then the first to come keeps the spelling. */
        if ((script_find_event(exporter->script, name, &spelt) && spelt != event) ||
            !g_hash_table_add(exporter->spellings, (void *)name))
            number = GUINT_TO_POINTER(++exporter->link_count);
        g_hash_table_insert(exporter->links, GUINT_TO_POINTER(event), number);
    }
    return GPOINTER_TO_UINT(number);
}

void export_event(struct exporter *exporter, event_id event)
{
    if (event == EVENT_TAU || event == EVENT_TIMEOUT)
        g_string_append(exporter->out, exporter->own[event == EVENT_TAU ? OWN_TAU : OWN_TIMEOUT]);
    else if (link_number(exporter, event) != 0)
        g_string_append_printf(exporter->out, "%s.%u", exporter->own[OWN_LINK], link_number(exporter, event));
    else
        write_spelling(exporter, script_event_name(exporter->script, event));
}

void export_event_set(struct exporter *exporter, const struct event_set *set)
{
    g_string_append_c(exporter->out, '{');
    for (size_t i = 0, written = 0; i < set->count; i++) {
        if (set->items[i] == EVENT_TIMEOUT)
            continue;
        if (written++ > 0) {
            g_string_append_c(exporter->out, ',');
            export_gap(exporter);
        }
        export_event(exporter, set->items[i]);
    }
    g_string_append_c(exporter->out, '}');
}
