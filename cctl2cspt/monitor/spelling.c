#include "cctl2cspt/monitor/spelling.h"

#include <string.h>

void spelling_init(struct spelling *spelling, struct script *script, const struct event_set *alphabet)
{
    g_autofree struct event_set *reserved = event_set_new((const event_id[]){EVENT_TOCK, EVENT_OTHER}, 2);
    *spelling = (struct spelling){script, event_set_difference(alphabet, reserved),
                                  g_ptr_array_new_with_free_func(g_free),
                                  g_hash_table_new(g_str_hash, g_str_equal), .stand_ins = g_string_new(NULL)};
}

void spelling_clear(struct spelling *spelling)
{
    g_free(spelling->alphabet);
    g_ptr_array_unref(spelling->texts);
    g_hash_table_unref(spelling->taken);
    g_string_free(spelling->stand_ins, true);
}

const char *spelling_format(struct spelling *spelling, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_ptr_array_add(spelling->texts, text);
    return text;
}

const char *spelling_fresh(struct spelling *spelling, const char *wanted)
{
    enum { LONGEST = 60 };
    g_autoptr(GString) stem = g_string_new(NULL);
    for (const char *at = wanted; *at != '\0' && stem->len < LONGEST; at++) {
        if (!g_ascii_isalnum(*at))
            continue;
        if (at != wanted && !g_ascii_isalnum(at[-1]))
            g_string_append_c(stem, '_');
        g_string_append_c(stem, *at);
    }
    const char *name = spelling_format(spelling, "%s", stem->str);
    for (unsigned number = 2;
         g_hash_table_contains(spelling->taken, name) || script_declares(spelling->script, name); number++)
        name = spelling_format(spelling, "%s_%u", stem->str, number);
    g_hash_table_add(spelling->taken, (void *)name);
    return name;
}

void spelling_choose_calls(struct spelling *spelling, const char *prefix)
{
    static const char *const builtins[CALLS][2] = {
        [CALL_UNION] = {"union", "(X, Y) = {W | Z <- {X, Y}, W <- Z}"},
        [CALL_UNION_OF_ALL] = {"Union", "(X) = {W | Z <- X, W <- Z}"},
        [CALL_DIFF] = {"diff", "(X, Y) = {W | W <- X, not ({W} <= Y)}"},
        [CALL_MEMBER] = {"member", "(W, X) = {W} <= X"},
    };
    /* In the definitions above, W to Z stand for fresh variables. */
    const char *variables[] = {spelling_fresh(spelling, "w"), spelling_fresh(spelling, "x"),
                               spelling_fresh(spelling, "y"), spelling_fresh(spelling, "z")};
    for (size_t i = 0; i < CALLS; i++) {
        spelling->calls[i] = builtins[i][0];
        if (!script_declares(spelling->script, builtins[i][0]))
            continue;
        spelling->calls[i] =
            spelling_fresh(spelling, spelling_format(spelling, "%s_%s", prefix, builtins[i][0]));
        g_string_append_printf(spelling->stand_ins, "  %s", spelling->calls[i]);
        for (const char *at = builtins[i][1]; *at != '\0'; at++)
            if (*at >= 'W' && *at <= 'Z')
                g_string_append(spelling->stand_ins, variables[*at - 'W']);
            else
                g_string_append_c(spelling->stand_ins, *at);
        g_string_append_c(spelling->stand_ins, '\n');
    }
}

/* How many bytes of whole dotted fields the two names share. */
static size_t shared_fields(const char *first, const char *second)
{
    size_t shared = 0;
    for (size_t i = 0; first[i] != '\0' && first[i] == second[i]; i++)
        shared = first[i] == '.' ? i : shared;
    return shared;
}

/* `{| c.1 |}` if that is exactly these events, which are of one channel; or NULL. */
static const char *production_of(struct spelling *spelling, const event_id *events, size_t count)
{
    enum { FEWEST = 4 };
    if (count < FEWEST)
        return NULL;
    const char *name = script_event_name(spelling->script, events[0]);
    size_t shared = SIZE_MAX;
    for (size_t i = 1; i < count; i++)
        shared = MIN(shared, shared_fields(name, script_event_name(spelling->script, events[i])));
    const char *production = spelling_format(spelling, "{| %.*s |}", (int)shared, name);
    struct diagnostics *ignored = diagnostics_new();
    const struct value *value = script_evaluate_text(spelling->script, production, ignored);
    g_autofree struct event_set *covered =
        value == NULL ? NULL : script_events(spelling->script, value, NO_SPAN, ignored);
    diagnostics_free(ignored);
    bool same = covered != NULL && covered->count == count &&
                memcmp(covered->items, events, count * sizeof *events) == 0;
    return same ? production : NULL;
}

const char *spelling_set(struct spelling *spelling, const struct event_set *events)
{
    g_autoptr(GString) listed = g_string_new(NULL), productions = g_string_new(NULL);
    size_t production_count = 0;
    for (size_t first = 0, end = 0; first < events->count; first = end) {
        const char *name = script_event_name(spelling->script, events->items[end++]);
        while (end < events->count &&
               shared_fields(name, script_event_name(spelling->script, events->items[end])) > 0)
            end++;
        const char *production = production_of(spelling, events->items + first, end - first);
        if (production != NULL)
            g_string_append_printf(productions, "%s%s", production_count++ == 0 ? "" : ", ", production);
        for (size_t i = first; i < end && production == NULL; i++)
            g_string_append_printf(listed, "%s%s", listed->len == 0 ? "" : ", ",
                                   script_event_name(spelling->script, events->items[i]));
    }
    if (production_count == 0)
        return spelling_format(spelling, "{%s}", listed->str);
    if (production_count == 1 && listed->len == 0)
        return spelling_format(spelling, "%s", productions->str);
    if (listed->len > 0)
        g_string_append_printf(productions, ", {%s}", listed->str);
    return spelling_format(spelling, "%s({%s})", spelling->calls[CALL_UNION_OF_ALL], productions->str);
}

const char *spelling_membership(struct spelling *spelling, const char *variable,
                                const struct event_set *events, bool enclosed)
{
    g_autofree struct event_set *possible = event_set_intersection(events, spelling->alphabet);
    if (possible->count == 0)
        return "false";
    if (possible->count > 1)
        return spelling_format(spelling, "%s(%s, %s)", spelling->calls[CALL_MEMBER], variable,
                               spelling_set(spelling, possible));
    const char *name = script_event_name(spelling->script, possible->items[0]);
    /* A dot binds less tightly than a comparison. */
    if (strchr(name, '.') != NULL)
        name = spelling_format(spelling, "(%s)", name);
    return spelling_format(spelling, enclosed ? "(%s == %s)" : "%s == %s", variable, name);
}

const char *spelling_any(struct spelling *spelling, const char *const *alternatives, size_t count,
                         const char *gap)
{
    enum { LONGEST_ROW = 16 };
    if (count <= 1)
        return count == 0 ? "false" : alternatives[0];
    if (count > LONGEST_ROW)
        return spelling_format(spelling, "(%s) or%s(%s)",
                               spelling_any(spelling, alternatives, count / 2, gap), gap,
                               spelling_any(spelling, alternatives + count / 2, count - count / 2, gap));
    g_autoptr(GString) row = g_string_new(NULL);
    for (size_t i = 0; i < count; i++)
        g_string_append_printf(row, "%s%s(%s)", i == 0 ? "" : " or", i == 0 ? "" : gap, alternatives[i]);
    return spelling_format(spelling, "%s", row->str);
}

void spelling_comment(GString *out, const char *indent, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_string_append_printf(out, "%s-- ", indent);
    for (const char *at = valid; *at != '\0'; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        g_string_append_unichar(
            out, g_unichar_iscntrl(character) || g_unichar_isspace(character) ? ' ' : character);
    }
    g_string_append_c(out, '\n');
}
