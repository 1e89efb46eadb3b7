/* A graph as processes. Each state and each node with several ways in is a process, whose parameters are the
 * variables that are live there; so a value that nothing will read never tells two states apart. */
#include <string.h>

#include "umlrt-import/analysis/analysis.h"
#include "umlrt-import/write/write.h"

enum { DEEPEST_NESTING = 12, LONGEST_RUN = 60, LONGEST_SUBSTITUTE = 24 };

struct scribe {
    struct writer *writer;
    struct behaviour *behaviour;
    GPtrArray *named; /* of struct node, in the order in which they are written */
    GHashTable *scope;
    unsigned run; /* nodes written in this process */
};

static void line(const struct scribe *scribe, unsigned indent, const char *format, ...) G_GNUC_PRINTF(3, 4);
static void line(const struct scribe *scribe, unsigned indent, const char *format, ...)
{
    GString *out = scribe->writer->out;
    char last = out->str[out->len - 1];
    if (last != '(' && last != ' ')
        g_string_append_printf(out, "\n%*s", (int)indent, "");
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(out, format, arguments);
    va_end(arguments);
}

static const char *text_of(const struct scribe *scribe, const struct term *term, const char **names,
                           bool is_operand)
{
    return term_text(scribe->writer, scribe->behaviour, term, names, is_operand);
}

static const char *tocks(const struct scribe *scribe, struct term *count, int64_t scale, bool upwards,
                         const char **names)
{
    return text_of(scribe, duration_tocks(scribe->writer->translation, count, scale, upwards), names, true);
}

static const char *marker_of(const struct scribe *scribe, const char *marker)
{
    return identifier_for(scribe->writer, pool_format(scribe->writer->pool, "marker %s", marker), marker,
                          NULL);
}

static const char *own(const struct scribe *scribe, const struct channel *channel)
{
    return scribe->behaviour->instances->len > 1
               ? pool_format(scribe->writer->pool, "%s.self", channel->identifier)
               : channel->identifier;
}

static const char *fresh(const struct scribe *scribe, const struct variable *variable)
{
    return identifier_local(scribe->writer, scribe->scope, variable->name);
}

static const char *event_text(const struct scribe *scribe, const struct event *event, const char **names)
{
    GString *text = g_string_new(own(scribe, event->channel));
    UML_EACH (const struct variable, field, event->channel->fields) {
        const struct variable *bound = event->bound[field->position];
        if (field->is_relevant && event->given[field->position] != NULL)
            g_string_append_printf(text, "!%s", text_of(scribe, event->given[field->position], names, true));
        else if (field->is_relevant)
            g_string_append_printf(text, "?%s",
                                   bound != NULL ? names[bound->position] = fresh(scribe, bound) : "_");
    }
    if (event->marker != NULL)
        g_string_append_printf(text, " >< %s", marker_of(scribe, event->marker));
    return pool_finish(scribe->writer->pool, text);
}

static void name_node(struct scribe *scribe, struct node *node)
{
    if (node->identifier != NULL)
        return;
    node->identifier = identifier_new(scribe->writer, "%s %s", scribe->behaviour->name, node->name);
    g_ptr_array_add(scribe->named, node);
}

static bool is_bracketed(const char *text)
{
    int depth = 0;
    for (const char *at = text; *at != '\0' && (depth += (*at == '(') - (*at == ')')) > 0; at++)
        if (at[1] == ')' && at[2] == '\0')
            return depth == 1;
    return false;
}

static const char *call_text(const struct scribe *scribe, const struct node *node, const char **names)
{
    GString *text = g_string_new(scribe->behaviour->instances->len > 1 ? "self" : "");
    UML_EACH (const struct variable, variable, scribe->behaviour->variables) {
        if (!bits_has(node->live, variable->position))
            continue;
        const char *name = names[variable->position];
        int brackets = is_bracketed(name);
        g_string_append_printf(text, "%s%.*s", text->len > 0 ? ", " : "", (int)strlen(name) - 2 * brackets,
                               name + brackets);
    }
    const char *arguments = pool_finish(scribe->writer->pool, text);
    return *arguments == '\0' ? node->identifier
                              : pool_format(scribe->writer->pool, "%s(%s)", node->identifier, arguments);
}

static void write_body(struct scribe *scribe, struct node *node, const char **names, unsigned indent,
                       unsigned depth);

static void write_from(struct scribe *scribe, struct node *node, const char **names, unsigned indent,
                       unsigned depth)
{
    bool is_trivial = node->kind == NODE_END || node->kind == NODE_FAULT;
    if (!is_trivial && (node->entries > 1 || depth > DEEPEST_NESTING || scribe->run++ > LONGEST_RUN))
        name_node(scribe, node);
    if (node->identifier != NULL)
        line(scribe, indent, "%s", call_text(scribe, node, names));
    else
        write_body(scribe, node, names, indent, depth);
}

static const char **copy_names(const struct scribe *scribe, const char **names)
{
    return g_memdup2(names, (scribe->behaviour->variables->len + 1) * sizeof *names);
}

static void write_branch(struct scribe *scribe, struct node *node, const char **names, unsigned indent,
                         unsigned depth)
{
    g_autofree const char **own_names = copy_names(scribe, names);
    unsigned run = scribe->run;
    write_from(scribe, node, own_names, indent, depth + 1);
    scribe->run = run;
}

static bool is_plain_arm(const struct arm *arm)
{
    if (arm->event == NULL || arm->condition != NULL || arm->marker != NULL)
        return false;
    for (unsigned i = 0; i < arm->event->channel->fields->len; i++)
        if (arm->event->bound[i] != NULL)
            return false;
    return true;
}

/* Takes the later arms that differ from this one only in their event, and yields all those events. */
static GPtrArray *merge_arms(const struct scribe *scribe, struct node *wait, unsigned first)
{
    const struct arm *arm = wait->arms->pdata[first];
    GPtrArray *prefixes = uml_pool_list(scribe->writer->pool);
    for (unsigned i = wait->arms->len; is_plain_arm(arm) && i-- > first;) {
        const struct arm *other = wait->arms->pdata[i];
        if (other->target != arm->target || !is_plain_arm(other))
            continue;
        g_ptr_array_insert(prefixes, 0, (char *)own(scribe, other->event->channel));
        if (i > first) {
            arm->target->entries--;
            g_ptr_array_remove_index(wait->arms, i);
        }
    }
    return prefixes;
}

static void write_timed_arm(struct scribe *scribe, const struct arm *arm, const char **names, unsigned indent,
                            unsigned depth)
{
    struct uml_pool *pool = scribe->writer->pool;
    const char *marker = marker_of(scribe, arm->marker),
               *end = tocks(scribe, arm->duration, arm->scale, true, names);
    const char *start = arm->is_window ? tocks(scribe, term_integer(pool, 1), arm->offset, false, names)
                                       : tocks(scribe, arm->duration, arm->scale, false, names);
    const char *event = arm->event != NULL ? event_text(scribe, arm->event, names) : NULL;
    if (event != NULL && (arm->is_window || strcmp(start, end) != 0)) {
        if (strcmp(start, "0") == 0)
            line(scribe, indent, "I(%s, %s).%s ->", end, marker, event);
        else
            line(scribe, indent, "I(%s - %s, %s + %s).%s ->", end, start, marker, start, event);
        if (arm->is_window)
            return;
        name_node(scribe, arm->target);
        write_branch(scribe, arm->target, names, indent + 2, depth);
        line(scribe, indent, "[] ");
    }
    line(scribe, indent, "I(%s, %s) ->%s", end, marker,
         event != NULL ? pool_format(pool, " D(0).%s ->", event) : "");
}

static void write_arm(struct scribe *scribe, struct node *node, unsigned index, const char **outer,
                      unsigned indent, unsigned depth)
{
    const GPtrArray *merged = merge_arms(scribe, node, index);
    const struct arm *arm = node->arms->pdata[index];
    g_autofree const char **names = copy_names(scribe, outer);
    if (arm->condition != NULL)
        line(scribe, indent, "%s & (", text_of(scribe, arm->condition, names, true));
    if (merged->len > 1)
        line(scribe, indent, "([] event : %s @ event ->", closure_text(scribe->writer, merged));
    else if (arm->marker != NULL)
        write_timed_arm(scribe, arm, names, indent, depth);
    else if (arm->event != NULL)
        line(scribe, indent, "%s ->", event_text(scribe, arm->event, names));
    write_branch(scribe, arm->target, names, indent + 2, depth);
    if (arm->condition != NULL || merged->len > 1)
        g_string_append_c(scribe->writer->out, ')');
}

static void write_choice(struct scribe *scribe, struct node *node, const char **names, unsigned indent,
                         unsigned depth)
{
    GString *out = scribe->writer->out;
    struct term *any = term_boolean(scribe->writer->pool, false);
    UML_EACH (const struct arm, arm, node->arms)
        if (node->other != NULL)
            any = term_operation(scribe->writer->pool, ACTION_OR, any, arm->condition);
    if (node->arms->len == 0)
        line(scribe, indent, "STOP");
    bool is_bare = node->kind == NODE_WAIT;
    for (unsigned i = 0; i < node->arms->len; i++) {
        line(scribe, indent, "%s", i > 0 ? "[] " : is_bare ? "   " : "(  ");
        write_arm(scribe, node, i, names, indent + 3, depth);
    }
    if (node->other != NULL) {
        line(scribe, indent, "[] not %s &", text_of(scribe, any, names, true));
        write_branch(scribe, node->other, names, indent + 5, depth);
    }
    if (!is_bare)
        g_string_append_c(out, ')');
}

static void write_delay(const struct scribe *scribe, const struct node *node, const char **names,
                        unsigned indent)
{
    struct translation *translation = scribe->writer->translation;
    struct term *least = duration_tocks(translation, node->term, node->scale, false);
    struct term *most = node->spread > 0 ? duration_tocks(translation, term_integer(translation->pool, 1),
                                                          node->scale + node->spread, true)
                                         : duration_tocks(translation, node->term, node->scale, true);
    const char *slack =
        text_of(scribe, term_operation(translation->pool, ACTION_SUBTRACT, most, least), names, false);
    if (!term_is(least, 0))
        line(scribe, indent, "I(%s) ->", text_of(scribe, least, names, false));
    line(scribe, indent, "D(%s).%s ->",
         node->spread > 0 || node->scale % translation->tick != 0 ? slack : "0",
         own(scribe, node->event->channel));
}

static void write_end(const struct scribe *scribe, unsigned indent)
{
    const struct channel *end = behaviour_used_channel(scribe->behaviour, ROLE_REST, "end");
    if (end != NULL)
        line(scribe, indent, "D(0).%s ->", own(scribe, end));
    line(scribe, indent, "SKIP");
}

static const char *deadline_text(const struct scribe *scribe, const struct node *emit)
{
    return emit->spread == 0 ? "D(0)"
                             : pool_format(scribe->writer->pool, "D(%" PRId64 ", %s)",
                                           emit->spread / scribe->writer->translation->tick,
                                           marker_of(scribe, STEP_MARKER));
}

/* Tells whether it has opened a bracket. */
static bool write_assignment(const struct scribe *scribe, const struct node *node, const char **names,
                             unsigned indent)
{
    const char *value = text_of(scribe, node->term, names, true);
    bool is_long = node->term->size > 1 && strlen(value) > LONGEST_SUBSTITUTE;
    if (is_long) {
        const char *name = fresh(scribe, node->variable);
        line(scribe, indent, "(let %s = %s within", name, text_of(scribe, node->term, names, false));
        value = name;
    }
    names[node->variable->position] = value;
    return is_long;
}

static void write_body(struct scribe *scribe, struct node *node, const char **names, unsigned indent,
                       unsigned depth)
{
    bool is_open = false;
    switch (node->kind) {
    case NODE_ASSIGN:
        is_open = write_assignment(scribe, node, names, indent);
        break;
    case NODE_BRANCH:
        line(scribe, indent, "(if %s then", text_of(scribe, node->term, names, false));
        write_branch(scribe, node->next, names, indent + 3, depth);
        line(scribe, indent + 1, "else");
        write_branch(scribe, node->other, names, indent + 3, depth);
        g_string_append_c(scribe->writer->out, ')');
        return;
    case NODE_CHECK:
        line(scribe, indent, "(if %s then Fault(%s) else",
             text_of(scribe, term_not(scribe->writer->pool, node->term), names, false),
             own(scribe, node->event->channel));
        is_open = true;
        break;
    case NODE_EMIT:
        if (node->term != NULL && node->term->kind != TERM_CONSTANT) {
            const char *count = text_of(scribe, node->term, names, true);
            line(scribe, indent, "%s.%s:{0..%s - 1} ->", deadline_text(scribe, node),
                 event_text(scribe, node->event, names), count);
        } else {
            line(scribe, indent, "%s.%s ->", deadline_text(scribe, node),
                 event_text(scribe, node->event, names));
        }
        break;
    case NODE_MARK:
        line(scribe, indent, "(* >< %s ->", marker_of(scribe, node->text));
        is_open = true;
        break;
    case NODE_DELAY:
        write_delay(scribe, node, names, indent);
        break;
    case NODE_PICK:
    case NODE_WAIT:
        write_choice(scribe, node, names, indent, depth);
        return;
    case NODE_FAULT:
        line(scribe, indent, "Fault(%s)", own(scribe, node->event->channel));
        return;
    default:
        write_end(scribe, indent);
        return;
    }
    write_from(scribe, node->next, names, indent + is_open, depth);
    if (is_open)
        g_string_append_c(scribe->writer->out, ')');
}

void write_processes(struct writer *writer, struct behaviour *behaviour)
{
    g_autoptr(GPtrArray) named = g_ptr_array_new();
    struct scribe scribe = {.writer = writer, .behaviour = behaviour, .named = named};
    struct node *start = behaviour->start;
    if (start->kind != NODE_WAIT)
        start->name = "start";
    name_node(&scribe, start);
    UML_EACH (struct node, node, behaviour->nodes)
        if (node->kind == NODE_WAIT)
            name_node(&scribe, node);
    UML_EACH (struct node, node, named) {
        g_autoptr(GHashTable) scope = g_hash_table_new(g_str_hash, g_str_equal);
        g_autofree const char **names = g_new0(const char *, behaviour->variables->len + 1);
        scribe.scope = scope;
        scribe.run = 0;
        UML_EACH (const struct variable, variable, behaviour->variables)
            if (bits_has(node->live, variable->position))
                names[variable->position] = fresh(&scribe, variable);
        g_string_append_printf(writer->out, "\n%s =", call_text(&scribe, node, names));
        write_body(&scribe, node, names, 2, 0);
        g_string_append_c(writer->out, '\n');
    }
}
