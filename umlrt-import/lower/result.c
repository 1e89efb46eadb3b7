/* The values that `returns` lines give to the results of outside code. */
#include <string.h>

#include "umlrt-import/lower/code.h"

/* The last line that names the call as it is written, or names its method; or NULL. */
static struct directive *find_line(struct builder *builder, const struct action_expression *call)
{
    struct directive *found = NULL;
    UML_EACH (struct directive, directive, builder->behaviour->directives)
        if (directive->kind == DIRECTIVE_RETURNS &&
            (strcmp(directive->code.text, callee_text(builder, call)) == 0 ||
             g_strcmp0(directive->code.text, call->left->name) == 0))
            found = directive;
    return found;
}

struct operand *apply_returns(struct builder *builder, const struct action_expression *call,
                              struct operand *result)
{
    struct directive *line = result->kind == OPERAND_OPAQUE ? find_line(builder, call) : NULL;
    if (line == NULL)
        return result;
    struct variable *value =
        builder_temporary(builder, pool_format(builder->pool, "%s()", line->code.text), SORT_INTEGER);
    value->minimum = line->interval.low;
    value->maximum = line->interval.high;
    value->is_ranged = line->is_applied = true;
    if (value->minimum == value->maximum)
        return operand_of(builder, term_integer(builder->pool, value->minimum));
    build_assign(builder, value, term_unknown(builder->pool, SORT_INTEGER, "the result of outside code"));
    return operand_of(builder, builder_read(builder, value));
}
