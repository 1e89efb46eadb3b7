/* Formulas and times as people read them. */
#include <inttypes.h>
#include <string.h>

#include "cctl2cspt/formula.h"
#include "cctl2cspt/formula/text.h"

enum precedence { LOOSEST, PRECEDENCE_IMPLIES, PRECEDENCE_OR, PRECEDENCE_AND, PRECEDENCE_PREFIX };

static char *decimal_text(unsigned __int128 billionths)
{
    enum { BILLION = 1000000000 };
    char *text = g_strdup_printf("%" PRIu64 ".%09u", (uint64_t)(billionths / BILLION),
                                 (unsigned)(billionths % BILLION));
    char *last = text + strlen(text) - 1;
    while (*last == '0')
        last--;
    last[*last != '.'] = '\0';
    return text;
}

static char *time_text(int64_t tock_nanoseconds, uint64_t tocks, const char *gap)
{
    static const struct {
        const char *name;
        int64_t nanoseconds;
    } units[] = {{"s", 1000000000}, {"ms", 1000000}, {"us", 1000}, {"ns", 1}};
    if (tock_nanoseconds == 0)
        return g_strdup_printf("%" PRIu64, tocks);
    unsigned __int128 nanoseconds = (unsigned __int128)tocks * (uint64_t)ABS(tock_nanoseconds);
    if (tock_nanoseconds < 0)
        return decimal_text(nanoseconds);
    size_t unit = 0;
    while (nanoseconds % units[unit].nanoseconds != 0)
        unit++;
    return g_strdup_printf("%" PRIu64 "%s%s", (uint64_t)(nanoseconds / units[unit].nanoseconds), gap,
                           units[unit].name);
}

char *formula_time_text(const struct formula *formula, uint64_t tocks)
{
    return time_text(formula->tock_nanoseconds, tocks, " ");
}

char *formula_bound_text(const struct formula *formula, uint64_t tocks)
{
    if (tocks == FORMULA_UNBOUNDED)
        return g_strdup("inf");
    return time_text(tocks == 0 ? 0 : formula->tock_nanoseconds, tocks, "");
}

static void write_operator(GString *out, const struct formula *formula)
{
    static const char letters[] = {
        [FORMULA_EVENTUALLY] = 'F',  [FORMULA_ALWAYS] = 'G',    [FORMULA_UNTIL] = 'U',
        [FORMULA_WEAK_UNTIL] = 'W',  [FORMULA_RELEASE] = 'R',   [FORMULA_NEXT] = 'X',
        [FORMULA_CONDITIONAL] = 'C', [FORMULA_SUCCESSOR] = 'S',
    };
    g_autofree char *low = formula_bound_text(formula, formula->low);
    g_autofree char *high = formula_bound_text(formula, formula->high);
    g_string_append_c(out, letters[formula->kind]);
    if (formula->kind >= FORMULA_NEXT)
        g_string_append_printf(out, "[%s]", high);
    else if (formula->low != 0 || formula->high != FORMULA_UNBOUNDED)
        g_string_append_printf(out, "[%s,%s]", low, high);
    g_string_append_c(out, ' ');
}

static enum precedence precedence_of(const struct formula *formula)
{
    switch (formula->kind) {
    case FORMULA_LEAST:
    case FORMULA_GREATEST:
    case FORMULA_IFF:
        return LOOSEST;
    case FORMULA_IMPLIES:
        return PRECEDENCE_IMPLIES;
    case FORMULA_OR:
        return PRECEDENCE_OR;
    case FORMULA_AND:
        return PRECEDENCE_AND;
    case FORMULA_EVENTS:
    case FORMULA_FLUENT:
        /* A comparison reads better in parentheses after a prefix operator. */
        return strcspn(formula->name, "<>=") < strcspn(formula->name, "({\"") ? PRECEDENCE_AND
                                                                              : PRECEDENCE_PREFIX;
    default:
        return PRECEDENCE_PREFIX;
    }
}

static void write_formula(GString *out, const struct formula *formula, enum precedence context, size_t limit);

static void write_infix(GString *out, const struct formula *formula, size_t limit)
{
    static const struct {
        const char *symbol;
        enum precedence left, right;
    } operators[] = {
        [FORMULA_AND] = {" & ", PRECEDENCE_AND, PRECEDENCE_AND},
        [FORMULA_OR] = {" | ", PRECEDENCE_OR, PRECEDENCE_OR},
        [FORMULA_IMPLIES] = {" -> ", PRECEDENCE_OR, PRECEDENCE_IMPLIES},
        [FORMULA_IFF] = {" <-> ", PRECEDENCE_OR, PRECEDENCE_OR},
    };
    write_formula(out, formula->left, operators[formula->kind].left, limit);
    g_string_append(out, operators[formula->kind].symbol);
    write_formula(out, formula->right, operators[formula->kind].right, limit);
}

static void write_quantified(GString *out, const struct formula *formula, size_t limit)
{
    g_string_append_c(out, formula->all ? 'A' : 'E');
    if (formula->left != NULL) {
        g_string_append_c(out, '[');
        write_formula(out, formula->left, PRECEDENCE_PREFIX, limit);
        g_string_append_c(out, ' ');
    }
    write_operator(out, formula);
    write_formula(out, formula->right, PRECEDENCE_PREFIX, limit);
    if (formula->left != NULL)
        g_string_append_c(out, ']');
}

static void write_formula(GString *out, const struct formula *formula, enum precedence context, size_t limit)
{
    if (out->len > limit)
        return;
    bool enclosed = precedence_of(formula) < context;
    if (enclosed)
        g_string_append_c(out, '(');
    switch (formula->kind) {
    case FORMULA_TRUE:
    case FORMULA_FALSE:
        g_string_append(out, formula->kind == FORMULA_TRUE ? "true" : "false");
        break;
    case FORMULA_EVENTS:
    case FORMULA_FLUENT:
    case FORMULA_VARIABLE:
        g_string_append(out, formula->name);
        break;
    case FORMULA_NOT:
        g_string_append_c(out, '!');
        write_formula(out, formula->right, PRECEDENCE_PREFIX, limit);
        break;
    case FORMULA_AND:
    case FORMULA_OR:
    case FORMULA_IMPLIES:
    case FORMULA_IFF:
        write_infix(out, formula, limit);
        break;
    case FORMULA_AFTER:
        g_string_append_printf(out, formula->all ? "[%s] " : "<%s> ", formula->name);
        write_formula(out, formula->right, PRECEDENCE_PREFIX, limit);
        break;
    case FORMULA_LEAST:
    case FORMULA_GREATEST:
        g_string_append_printf(out, "%s %s . ", formula->kind == FORMULA_LEAST ? "min" : "max",
                               formula->name);
        write_formula(out, formula->right, LOOSEST, limit);
        break;
    default:
        write_quantified(out, formula, limit);
    }
    if (enclosed)
        g_string_append_c(out, ')');
}

char *formula_text(const struct formula *formula)
{
    GString *out = g_string_new(NULL);
    write_formula(out, formula, LOOSEST, SIZE_MAX);
    return g_string_free(out, false);
}

char *formula_excerpt(const struct formula *formula)
{
    enum { LONGEST = 160 };
    GString *out = g_string_new(NULL);
    write_formula(out, formula, PRECEDENCE_PREFIX, LONGEST);
    if (out->len > LONGEST) {
        g_string_truncate(out, g_utf8_find_prev_char(out->str, out->str + LONGEST) - out->str);
        g_string_append(out, " ...");
    }
    return g_string_free(out, false);
}

struct key_writer {
    GString *out;
    uint32_t (*number)(event_id event, void *context);
    void *context;
};

static void write_set_key(const struct key_writer *writer, const struct event_set *set)
{
    if (set == NULL)
        return;
    uint32_t *numbers = g_new(uint32_t, set->count);
    for (size_t i = 0; i < set->count; i++)
        numbers[i] = writer->number(set->items[i], writer->context);
    g_autofree struct event_set *sorted = event_set_new(numbers, set->count);
    g_free(numbers);
    g_string_append_c(writer->out, '{');
    for (size_t i = 0; i < sorted->count; i++)
        g_string_append_printf(writer->out, "%u ", sorted->items[i]);
    g_string_append_c(writer->out, '}');
}

static void write_key(const struct key_writer *writer, const struct formula *formula)
{
    if (formula == NULL)
        return;
    g_string_append_printf(writer->out, "(%d %d %d %" PRIu64 " %" PRIu64 " %u", formula->kind, formula->all,
                           formula->initially, formula->low, formula->high, formula->variable);
    write_set_key(writer, formula->events);
    write_set_key(writer, formula->until);
    write_key(writer, formula->left);
    write_key(writer, formula->right);
    g_string_append_c(writer->out, ')');
}

char *formula_key(const struct formula *formula, uint32_t (*number)(event_id event, void *context),
                  void *context)
{
    struct key_writer writer = {g_string_new(NULL), number, context};
    write_key(&writer, formula);
    return g_string_free(writer.out, false);
}
