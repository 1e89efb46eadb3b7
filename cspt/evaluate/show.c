#include "cspt/evaluate/show.h"

#include "cspt/base/thread.h"
#include "cspt/evaluate/analysis.h"
#include "cspt/evaluate/shared.h"
#include "cspt/process/term.h"

enum { BRIEF_BYTES = 100, BRIEF_CALL_BYTES = 200 };

struct writer {
    struct script *script;
    GString *out;
    size_t limit; /* of the length of `out`, past which values are left out */
};

static void write_value(struct writer *writer, const struct value *value);

static void write_text(struct writer *writer, const char *text)
{
    g_string_append(writer->out, text);
}

static bool is_full(const struct writer *writer)
{
    return writer->out->len > writer->limit;
}

/* A thunk's value, if it has one yet. */
static const struct value *known(const struct value *value)
{
    bool done = kind_of(value) == VALUE_THUNK && value->memo != NULL && value->memo != IN_PROGRESS;
    return done ? value->memo : value;
}

static void write_items(struct writer *writer, const char *open, const struct value *const *items,
                        size_t count, const char *separator, const char *close)
{
    write_text(writer, open);
    for (size_t i = 0; i < count; i++) {
        write_text(writer, i > 0 ? separator : "");
        bool full = is_full(writer);
        write_value(writer, items[i]);
        if (full)
            break;
    }
    write_text(writer, close);
}

static void write_character(struct writer *writer, gunichar character, gunichar quote)
{
    if (character == '\n' || character == '\t' || character == '\r') {
        write_text(writer, character == '\n' ? "\\n" : character == '\t' ? "\\t" : "\\r");
        return;
    }
    if (character == quote || character == '\\')
        write_text(writer, "\\");
    g_string_append_unichar(writer->out,
                            character != 0 && g_unichar_validate(character) ? character : 0xfffd);
}

static void write_sequence(struct writer *writer, const struct value *sequence)
{
    bool text = sequence->normal && sequence->count > 0 && kind_of(sequence->items[0]) == VALUE_CHARACTER;
    write_text(writer, text ? "\"" : "<");
    for (bool first = true; kind_of(sequence) != VALUE_SEQUENCE || sequence->count > 0; first = false) {
        write_text(writer, first || text ? "" : ", ");
        if (is_full(writer) || kind_of(sequence) != VALUE_SEQUENCE) {
            write_text(writer, "...");
            break;
        }
        if (text)
            write_character(writer, character_of(sequence->items[0]), '"');
        else
            write_value(writer, sequence->items[0]);
        sequence = known(sequence->items[1]);
    }
    write_text(writer, text ? "\"" : ">");
}

static void write_map(struct writer *writer, const struct value *map)
{
    write_text(writer, "(|");
    for (size_t i = 0; i < entry_count(map); i++) {
        bool full = is_full(writer);
        write_items(writer, i > 0 ? ", " : " ", is_shared(map) ? shared_entry(map, i) : map->items + 2 * i, 2,
                    " => ", "");
        if (full)
            break;
    }
    write_text(writer, " |)");
}

static void write_shared_set(struct writer *writer, const struct value *set)
{
    bool full = false;
    for (size_t i = 0; i < entry_count(set) && !full; i++) {
        write_text(writer, i > 0 ? ", " : "{");
        full = is_full(writer);
        write_value(writer, *shared_entry(set, i));
    }
    write_text(writer, "}");
}

static void write_interval(struct writer *writer, int64_t low, int64_t high)
{
    if (low == INTEGER_MINIMUM && high == INTEGER_MAXIMUM)
        write_text(writer, "Int");
    else if (high == INTEGER_MAXIMUM)
        g_string_append_printf(writer->out, "{%" G_GINT64_FORMAT "..}", low);
    else
        g_string_append_printf(writer->out, "{%" G_GINT64_FORMAT "..%" G_GINT64_FORMAT "}", low, high);
}

static void write_rule(struct writer *writer, const struct value *set)
{
    static const struct {
        const char *open, *separator, *close;
    } spellings[] = {
        [RULE_CHARACTERS] = {"Char", "", ""},
        [RULE_PROCESSES] = {"Proc", "", ""},
        [RULE_DOTS] = {"", ".", ""},
        [RULE_CONSTRUCTED] = {"", ".", ""},
        [RULE_TUPLES] = {"(", ", ", ")"},
        [RULE_UNION] = {"Union({", ", ", "})"},
        [RULE_INTERSECTION] = {"inter(", ", ", ")"},
        [RULE_DIFFERENCE] = {"diff(", ", ", ")"},
        [RULE_SUBSETS] = {"Set(", "", ")"},
        [RULE_SEQUENCES] = {"Seq(", "", ")"},
        [RULE_MAPS] = {"Map(", ", ", ")"},
        [RULE_STREAM] = {"set(", "", ")"},
    };
    if (set->form == RULE_INTERVAL)
        write_interval(writer, integer_of(set->items[0]), integer_of(set->items[1]));
    else if (set->form == RULE_SHARED)
        write_shared_set(writer, set);
    else if (set->form == RULE_DATATYPE)
        write_text(writer, set->symbol->name);
    else
        write_items(writer, spellings[set->form].open, set->items, set->count, spellings[set->form].separator,
                    spellings[set->form].close);
}

/* With the arguments of the first `lists` parameter lists. */
static void write_call(struct writer *writer, const struct node *declaration,
                       const struct value *const *items, size_t lists)
{
    items += facts_of(writer->script, declaration)->captured.count;
    if (declaration->kind == NODE_LAMBDA) {
        write_text(writer, "<lambda>");
        if (lists > 0)
            write_items(writer, "(", items, declaration->items.count, ", ", ")");
    } else if (declaration->kind == NODE_BINDING) {
        write_text(writer, declaration->left->symbol->name);
    } else {
        write_text(writer, declaration->symbol->name);
        const struct nodes *parameters = &declaration->items.at[0]->items;
        for (size_t i = 0; i < lists && i < parameters->count; i++) {
            write_items(writer, "(", items, parameters->at[i]->items.count, ", ", ")");
            items += parameters->at[i]->items.count;
        }
    }
}

static void write_process(struct writer *writer, const struct process *process)
{
    const struct term *term = term_of(process);
    if (is_lazy(process, LAZY_CALL)) {
        write_call(writer, process->code, lazy_items(process), SIZE_MAX);
    } else if (term->site.node == NULL) {
        write_text(writer, term_constant_name(writer->script, process));
    } else {
        g_autofree char *text = span_text(term->site.node->span);
        size_t line = strcspn(text, "\r\n");
        g_string_append_len(writer->out, text, (gssize)line);
        write_text(writer, text[line] != '\0' ? " ..." : "");
    }
}

static void write_value(struct writer *writer, const struct value *value)
{
    value = known(value);
    switch (is_full(writer) || thread_stack_is_low() ? VALUE_THUNK : kind_of(value)) {
    case VALUE_INTEGER:
        g_string_append_printf(writer->out, "%" G_GINT64_FORMAT, integer_of(value));
        break;
    case VALUE_BOOLEAN:
        write_text(writer, value == value_boolean(true) ? "true" : "false");
        break;
    case VALUE_CHARACTER:
        write_text(writer, "'");
        write_character(writer, character_of(value), '\'');
        write_text(writer, "'");
        break;
    case VALUE_PROCESS:
        write_process(writer, process_of(value));
        break;
    case VALUE_SYMBOL:
        write_text(writer, value->symbol->name);
        break;
    case VALUE_DOT:
        write_items(writer, "", value->items, value->count, ".", "");
        break;
    case VALUE_TUPLE:
        write_items(writer, "(", value->items, value->count, ", ", ")");
        break;
    case VALUE_SEQUENCE:
        write_sequence(writer, value);
        break;
    case VALUE_SET:
        write_items(writer, "{", value->items, value->count, ", ", "}");
        break;
    case VALUE_RULE:
        write_rule(writer, value);
        break;
    case VALUE_MAP:
        write_map(writer, value);
        break;
    case VALUE_FUNCTION:
        write_call(writer, value->node, value->items, value->form);
        break;
    case VALUE_BUILTIN:
        write_text(writer, builtin_table[value->form].name);
        break;
    case VALUE_BRANCH:
    case VALUE_THUNK:
        write_text(writer, "...");
        break;
    }
}

void show_value(struct script *script, const struct value *value, GString *out)
{
    /* Shared parts can make the text far larger than the value. */
    write_value(&(struct writer){script, out, out->len + SOURCE_MAXIMUM_BYTES}, value);
}

void show_briefly(struct script *script, const struct value *value, GString *out)
{
    write_value(&(struct writer){script, out, out->len + BRIEF_BYTES}, value);
}

void show_call(struct script *script, const struct node *declaration, const struct value *const *items,
               GString *out)
{
    write_call(&(struct writer){script, out, out->len + BRIEF_CALL_BYTES}, declaration, items, SIZE_MAX);
}
