#include "fcva/export/aut.h"

#include "cspt/base/numbering.h"

static char *label_of(const struct model *model, event_id event)
{
    g_autofree char *name = model_event_name(model, event);
    return model->script == NULL ? g_steal_pointer(&name) : label_escape(name);
}

char *aut_write(const struct lts *lts, const struct model *model, struct diagnostics *diagnostics)
{
    g_autoptr(GPtrArray) labels = g_ptr_array_new_with_free_func(g_free);
    GString *out = g_string_new(NULL);
    g_string_printf(out, "des (0, %u, %u)\n", lts_edge_count(lts), lts->state_count);
    for (uint32_t state = 0; state < lts->state_count; state++) {
        LTS_FOR_EDGES (edge, lts, state) {
            if (edge->event >= labels->len)
                g_ptr_array_set_size(labels, (int)edge->event + 1);
            if (labels->pdata[edge->event] == NULL)
                labels->pdata[edge->event] = label_of(model, edge->event);
            const char *label = labels->pdata[edge->event];
            if (edge->event != EVENT_TAU && g_str_equal(label, "tau")) {
                diagnostic_hint(
                    diagnostics_error(diagnostics, NO_SPAN,
                                      "in an .aut file, the event 'tau' would be an internal step"),
                    "rename it");
                return g_string_free(out, TRUE);
            }
            g_string_append_printf(out, "(%u, \"%s\", %u)\n", state, label, edge->target);
        }
    }
    return g_string_free(out, FALSE);
}

struct reader {
    const struct source *source;
    struct diagnostics *diagnostics;
    struct alphabet *alphabet;
    struct span rest; /* of the line in hand */
};

static void trim(struct reader *reader)
{
    const char *text = reader->source->text;
    while (reader->rest.start < reader->rest.end && g_ascii_isspace(text[reader->rest.start]))
        reader->rest.start++;
    while (reader->rest.start < reader->rest.end && g_ascii_isspace(text[reader->rest.end - 1]))
        reader->rest.end--;
}

static bool take(struct reader *reader, const char *word)
{
    trim(reader);
    size_t length = strlen(word);
    if (reader->rest.end - reader->rest.start < length ||
        strncmp(reader->source->text + reader->rest.start, word, length) != 0)
        return false;
    reader->rest.start += length;
    return true;
}

static bool take_number(struct reader *reader, uint32_t *number)
{
    trim(reader);
    const char *start = reader->source->text + reader->rest.start;
    char *end = NULL;
    guint64 value = g_ascii_isdigit(*start) ? g_ascii_strtoull(start, &end, 10) : G_MAXUINT64;
    if (value >= UINT32_MAX)
        return false;
    reader->rest.start += end - start;
    *number = (uint32_t)value;
    return true;
}

/* A label runs to the last comma of its line, so it may hold commas and quotes itself. */
static bool take_label(struct reader *reader, event_id *event)
{
    const char *start = reader->source->text + reader->rest.start;
    const char *comma = memrchr(start, ',', reader->rest.end - reader->rest.start);
    if (comma == NULL)
        return false;
    g_autofree char *written = g_strstrip(g_strndup(start, comma - start));
    size_t length = strlen(written);
    bool quoted = length >= 2 && written[0] == '"' && written[length - 1] == '"';
    if (length == 0 || (!quoted && written[0] == '"'))
        return false;
    if (quoted)
        written[length - 1] = '\0';
    const char *label = written + quoted;
    reader->rest.start += comma - start;

    if (quoted && g_str_equal(label, "i") && !g_hash_table_contains(reader->alphabet->events, label))
        diagnostic_hint(diagnostics_warning(reader->diagnostics, reader->rest,
                                            "\"i\" in quotes is taken as a visible event"),
                        "for an internal step, write tau, or i without quotes");
    *event = !quoted && g_str_equal(label, "i") ? EVENT_TAU : alphabet_event(reader->alphabet, label);
    return true;
}

/* Moves to the next line that is not blank. */
static bool next_line(struct reader *reader, unsigned *line)
{
    while (*line < reader->source->line_count) {
        reader->rest = source_line(reader->source, ++*line);
        trim(reader);
        if (reader->rest.start < reader->rest.end)
            return true;
    }
    return false;
}

static bool ends_line(struct reader *reader)
{
    return take(reader, ")") && reader->rest.start == reader->rest.end;
}

/* States are numbered as they come, so that memory follows the file and not what its header promises. */
static bool read_edges(struct reader *reader, struct numbering *states, struct lts_builder *builder)
{
    unsigned line = 0;
    uint32_t initial = 0, edge_count = 0, state_count = 0, found = 0;
    if (!(next_line(reader, &line) && take(reader, "des") && take(reader, "(") &&
          take_number(reader, &initial) && take(reader, ",") && take_number(reader, &edge_count) &&
          take(reader, ",") && take_number(reader, &state_count) && ends_line(reader)) ||
        initial >= state_count) {
        diagnostic_hint(
            diagnostics_error(reader->diagnostics, reader->rest, "this is not the header of an .aut file"),
            "begin with: des (INITIAL, TRANSITIONS, STATES)");
        return false;
    }
    struct span header = source_line(reader->source, line);
    numbering_add(states, &initial, sizeof initial);
    for (; next_line(reader, &line); found++) {
        uint32_t source = 0, target = 0;
        event_id event = 0;
        if (!(take(reader, "(") && take_number(reader, &source) && take(reader, ",") &&
              take_label(reader, &event) && take(reader, ",") && take_number(reader, &target) &&
              ends_line(reader))) {
            diagnostic_hint(diagnostics_error(reader->diagnostics, reader->rest, "this is not a transition"),
                            "write it as: (FROM, \"label\", TO)");
            return false;
        }
        if (MAX(source, target) >= state_count) {
            diagnostics_error(reader->diagnostics, source_line(reader->source, line),
                              "there is no state %u: the header counts %u, from 0", MAX(source, target),
                              state_count);
            return false;
        }
        source = numbering_add(states, &source, sizeof source);
        lts_builder_add(builder, source, event, numbering_add(states, &target, sizeof target));
    }
    if (found != edge_count)
        diagnostic_hint(diagnostics_error(reader->diagnostics, header,
                                          "the header counts %u transitions, but the file has %u", edge_count,
                                          found),
                        "the file may be cut off; write it again");
    return found == edge_count;
}

struct lts *aut_read(const char *path, struct alphabet *alphabet, struct budget *budget,
                     struct diagnostics *diagnostics)
{
    struct source *source = source_read(path, NO_SPAN, diagnostics);
    if (source == NULL)
        return NULL;
    struct reader reader = {.source = source, .diagnostics = diagnostics, .alphabet = alphabet};
    struct numbering *states = numbering_new(sizeof(uint32_t), budget);
    struct lts_builder builder = {.budget = budget};
    if (!read_edges(&reader, states, &builder))
        builder.failed = true;
    struct lts *lts = lts_builder_finish(&builder, numbering_count(states));
    numbering_free(states);
    source_free(source);
    return lts;
}
