/* Macros whose definition the build's flags decide. They are not expanded, so a use counts as outside code
 * that may do whatever the words of any definition allow. */
#include "umlrt-import/lower/code.h"
#include "umlrt-import/lower/object.h"
#include "umlrt-import/lower/outside.h"

/* A name that is neither a variable nor known to change nothing may be a function that takes a reference. */
static bool changes(const char *word, const struct operand *named)
{
    struct passing passing = PASSING_UNKNOWN;
    if (!g_ascii_isalpha(*word) && *word != '_')
        return is_among(word, "= += -= *= /= %= &= |= ^= <<= >>= ++ -- & >>");
    standard_function(word, 1, &passing);
    return named == NULL && (passing.references | passing.written) != 0 &&
           !is_among(word, "std do while if else void stderr stdout true false __FILE__ __LINE__ __func__");
}

bool macro_is_undecided(struct builder *builder, const struct action_expression *expression)
{
    g_autoptr(GPtrArray) words =
        expression->kind == ACTION_NAME
            ? action_undecided_macro(scope_parser(builder, builder->frame->self), expression->name)
            : NULL;
    return words != NULL;
}

struct operand *macro_use(struct builder *builder, const char *name, const GPtrArray *arguments)
{
    const struct operand *self = builder->frame->self;
    g_autoptr(GPtrArray) words = action_undecided_macro(scope_parser(builder, self), name);
    if (words == NULL)
        return NULL;
    struct operand *reached = operand_new(builder, (struct operand){.kind = OPERAND_ARRAY, .name = name});
    bool has_effect = false;
    UML_EACH (struct operand, argument, arguments)
        g_ptr_array_add(reached->members, argument);
    UML_EACH (const char, word, words) {
        struct operand *named = lookup_name(builder, word);
        if (is_among(word, "return break continue goto throw") || call_may_act(builder, word))
            build_refusal(builder, "whether the macro '%s' reaches '%s' depends on the build's flags", name,
                          word);
        has_effect |= changes(word, named);
        if (named != NULL && (named->kind == OPERAND_PORT || named->kind < OPERAND_NEW_TIMER))
            g_ptr_array_add(reached->members, named);
        else if (named != NULL && named->kind == OPERAND_CAPSULE)
            g_ptr_array_add(reached->members, builder->self);
    }
    UML_EACH (const struct operand, operand, reached->members)
        if (has_effect || operand->kind == OPERAND_PORT)
            operand_escape(builder, operand);
    return operand_new(builder, (struct operand){.name = name, .array = reached});
}
