#include "languages/cmc/text.h"

struct writer {
    struct labels *labels;
    GString *out;
};

static void write_atom(const struct writer *writer, struct cows_token token)
{
    if (token.kind == COWS_INTEGER) {
        g_string_append_printf(writer->out, "%d", (int32_t)token.number);
        return;
    }
    g_string_append(writer->out, datum_numbered(writer->labels, token.detail)->name);
    if (token.kind == COWS_PRIVATE || token.kind == COWS_VARIABLE)
        g_string_append_printf(writer->out, "%c%u", token.kind == COWS_PRIVATE ? '#' : '\'', token.number);
}

static void write_expression(const struct writer *writer, const struct cows_token *expression,
                             bool is_operand)
{
    if (expression->kind < COWS_SUM) {
        write_atom(writer, *expression);
        return;
    }
    g_string_append(writer->out, is_operand ? "(" : "");
    write_expression(writer, expression + 1, true);
    g_string_append_c(writer->out, expression->kind == COWS_SUM ? '+' : '=');
    write_expression(writer, cows_after(expression + 1), true);
    g_string_append(writer->out, is_operand ? ")" : "");
}

static void write_message(const struct writer *writer, const struct cows_token *activity)
{
    write_atom(writer, activity[COWS_PARTNER]);
    g_string_append_c(writer->out, '.');
    write_atom(writer, activity[COWS_OPERATION]);
    g_string_append(writer->out, activity->kind == COWS_INVOKE ? "!<" : "?<");
    const struct cows_token *argument = activity + COWS_ARGUMENTS;
    for (uint32_t i = 0; i < activity->detail; i++, argument = cows_after(argument)) {
        g_string_append(writer->out, i == 0 ? "" : ",");
        write_expression(writer, argument, false);
    }
    g_string_append(writer->out, argument < cows_after(activity) ? ">. ..." : ">");
}

static void write_unit(const struct writer *writer, const struct cows_token *unit);

static void write_inside(const struct writer *writer, const struct cows_token *head, const char *open,
                         const char *between, const char *close)
{
    g_string_append(writer->out, open);
    FOR_UNITS (unit, head) {
        g_string_append(writer->out, unit == cows_inside(head) ? "" : between);
        write_unit(writer, unit);
    }
    g_string_append(writer->out, close);
}

static void write_unit(const struct writer *writer, const struct cows_token *unit)
{
    if (unit->kind == COWS_INVOKE || unit->kind == COWS_RECEIVE) {
        write_message(writer, unit);
        return;
    }
    if (unit->kind == COWS_KILL || unit->kind == COWS_DECLARATION) {
        g_string_append(writer->out, unit->kind == COWS_KILL ? "kill(" : "[");
        write_atom(writer, unit[1]);
        g_string_append(writer->out, unit->kind == COWS_KILL           ? ")"
                                     : unit[1].kind == COWS_BOUND_NAME ? "#] "
                                                                       : "] ");
    }
    if (unit->kind == COWS_BLOCK) {
        write_inside(writer, unit, "{ ", " | ", " }");
    } else if (unit->kind != COWS_KILL) {
        bool is_single = cows_after(cows_inside(unit)) == cows_after(unit);
        g_string_append(writer->out, unit->kind == COWS_REPLICATION ? "* " : "");
        write_inside(writer, unit, is_single ? "" : "(", unit->kind == COWS_CHOICE ? " + " : " | ",
                     is_single ? "" : ")");
    }
}

static void write_children(const struct writer *writer, const struct cows_part *parent, const char *between)
{
    for (const struct cows_part *part = parent->first; part != NULL; part = part->next) {
        if (part->kind == PART_LEAF) {
            write_unit(writer, part->tokens);
        } else {
            if (part->kind == PART_SCOPE)
                g_string_append_printf(writer->out, "[%s] ",
                                       datum_numbered(writer->labels, part->label.detail)->name);
            g_string_append(writer->out, part->kind == PART_SCOPE ? "(" : "{ ");
            write_children(writer, part, " | ");
            g_string_append(writer->out, part->kind == PART_SCOPE ? ")" : " }");
        }
        g_string_append(writer->out, part->next == NULL ? "" : between);
    }
}

char *cows_activity_text(const struct cows_program *program, const struct cows_token *activity)
{
    struct writer writer = {program->labels, g_string_new(NULL)};
    write_unit(&writer, activity);
    return g_string_free(writer.out, false);
}

char *cows_state_text(struct cows_space *space, uint32_t state)
{
    struct pool_mark mark = space->pool.top;
    const struct cows_part *root = cows_fetch(space, state);
    struct writer writer = {space->program->labels, g_string_new(root->first == NULL ? "nil" : "")};
    write_children(&writer, root, "\n| ");
    space->pool.top = mark;
    return g_string_free(writer.out, false);
}
