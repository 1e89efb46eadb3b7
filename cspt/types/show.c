/* Types in the notation of annotations. */
#include "cspt/types/type.h"

enum { LONGEST_TYPE = 300, LETTERS = 26 };

struct writer {
    struct typing *typing;
    GString *text;
    GPtrArray *variables;
    unsigned depth;
};

static void write_type(struct writer *writer, struct type *type);

static bool is_full(const struct writer *writer)
{
    return writer->text->len > LONGEST_TYPE || writer->depth > LONGEST_TYPE;
}

static void write_variable(struct writer *writer, struct type *variable)
{
    guint index = writer->variables->len;
    if (!g_ptr_array_find(writer->variables, variable, &index))
        g_ptr_array_add(writer->variables, variable);
    g_string_append_c(writer->text, (char)('a' + index % LETTERS));
    if (index >= LETTERS)
        g_string_append_printf(writer->text, "%u", index / LETTERS);
}

static void write_parts(struct writer *writer, const char *opening, struct type *type, size_t count,
                        const char *separator, const char *closing)
{
    g_string_append(writer->text, opening);
    for (size_t i = 0; i < count && !is_full(writer); i++) {
        g_string_append(writer->text, i > 0 ? separator : "");
        write_type(writer, type->parts[i]);
    }
    g_string_append(writer->text, closing);
}

/* The parts of a dotted type with dots between them, or the fields of a TYPE_DOTABLE with an arrow after
 * each. */
static void write_dotted(struct writer *writer, struct type *type, bool as_fields)
{
    struct type *part = NULL;
    for (bool first = true; !is_full(writer) && type_split(writer->typing, type, &part, &type);
         first = false) {
        bool bracketed = part->kind == TYPE_DOTABLE || part->kind == TYPE_FUNCTION;
        g_string_append(writer->text, first || as_fields ? "" : ".");
        g_string_append(writer->text, bracketed ? "(" : "");
        write_type(writer, part);
        g_string_append(writer->text, bracketed ? ")" : "");
        if (as_fields)
            g_string_append(writer->text, part->classes & CLASS_OPTIONAL ? "=>*" : "=>");
    }
}

static void write_type(struct writer *writer, struct type *type)
{
    static const char *const names[TYPE_DATA] = {[TYPE_ANY] = "?",
                                                 [TYPE_INT] = "Int",
                                                 [TYPE_BOOL] = "Bool",
                                                 [TYPE_CHAR] = "Char",
                                                 [TYPE_PROC] = "Proc",
                                                 [TYPE_EVENT] = "Event",
                                                 [TYPE_COMPONENT] = "Component",
                                                 [TYPE_NOTHING] = "no field"};
    if (is_full(writer))
        return;
    struct type *reduced = type_reduce(writer->typing, type);
    type = reduced != NULL ? reduced : type_resolve(type);
    writer->depth++;
    switch (type->kind) {
    case TYPE_DATA:
    case TYPE_RIGID:
        g_string_append(writer->text, type->name);
        break;
    case TYPE_VARIABLE:
    case TYPE_GENERIC:
        write_variable(writer, type);
        break;
    case TYPE_SET:
        write_parts(writer, "{", type, 1, "", "}");
        break;
    case TYPE_SEQUENCE:
        write_parts(writer, "<", type, 1, "", ">");
        break;
    case TYPE_MAP:
        write_parts(writer, "(| ", type, 2, " => ", " |)");
        break;
    case TYPE_TUPLE:
        write_parts(writer, "(", type, type->count, ", ", ")");
        break;
    case TYPE_FUNCTION:
        write_parts(writer, "(", type, type->count - 1, ", ", ") -> ");
        write_type(writer, type->parts[type->count - 1]);
        break;
    case TYPE_DOT:
        write_dotted(writer, type, false);
        break;
    case TYPE_DOTABLE:
        write_dotted(writer, type->parts[0], true);
        write_type(writer, type->parts[1]);
        break;
    default:
        g_string_append(writer->text, names[type->kind]);
    }
    writer->depth--;
}

char *type_show(struct typing *typing, struct type *type, GPtrArray *variables)
{
    struct writer writer = {.typing = typing, .text = g_string_new(NULL), .variables = variables};
    write_type(&writer, type);
    if (is_full(&writer))
        g_string_append(g_string_truncate(writer.text, LONGEST_TYPE), "...");
    return g_string_free(writer.text, FALSE);
}
