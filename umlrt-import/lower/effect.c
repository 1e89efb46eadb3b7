/* Whether an expression may do more than yield a value, judged without lowering it. Logging keeps only those.
 */
#include <string.h>

#include "umlrt-import/lower/code.h"
#include "umlrt-import/lower/object.h"

bool call_may_act(struct builder *builder, const char *name)
{
    if (is_among(name, "send sendAt invoke invokeAt reply defer recall recallAll recallFront recallAllFront "
                       "purge purgeAll "
                       "informIn informEvery informAt cancelTimer incarnate destroy import deport "
                       "exit abort sleep usleep sleep_for CALLSUPER SUPERMETHOD"))
        return true;
    UML_EACH (const struct uml_class, class, builder->translation->model->classes)
        UML_EACH (const struct uml_operation, operation, class->operations)
            if (operation->body != NULL && strcmp(operation->name, name) == 0)
                return true;
    return false;
}

static bool changes_model(struct builder *builder, const struct action_expression *callee)
{
    if (callee->kind != ACTION_NAME && callee->kind != ACTION_MEMBER)
        return false;
    const char *name = bare_name(callee->name);
    return call_may_act(builder, name) || library_changes(name) ||
           scope_traits(builder, name).references != 0;
}

struct search {
    struct builder *builder;
    bool has_effect;
};

static bool hands_on_address(struct builder *builder, const struct action_expression *call)
{
    UML_EACH (const struct action_expression, argument, call->arguments) {
        const struct operand *named =
            argument->kind == ACTION_NAME ? lookup_name(builder, argument->name) : NULL;
        if (named != NULL && (named->kind == OPERAND_PORT || named->kind == OPERAND_CAPSULE ||
                              named->kind == OPERAND_ARRAY || named->is_pointer))
            return true;
    }
    return false;
}

/* A name that the model does not define is a constant of some header, such as CLOCKS_PER_SEC. */
static bool divides_by_variable(struct builder *builder, const struct action_expression *expression)
{
    if (expression->operator!= ACTION_DIVIDE && expression->operator!= ACTION_REMAINDER)
        return false;
    const struct action_expression *divisor = expression->right;
    return divisor->kind != ACTION_INTEGER && divisor->kind != ACTION_REAL &&
           (divisor->kind != ACTION_NAME || lookup_name(builder, divisor->name) != NULL);
}

static bool may_apply_own_operator(struct builder *builder, const struct action_expression *expression)
{
    if (expression->kind != ACTION_INDEX && expression->kind != ACTION_CALL &&
        expression->kind != ACTION_BINARY && expression->kind != ACTION_UNARY)
        return false;
    const struct operand *named =
        expression->left->kind == ACTION_NAME ? lookup_name(builder, expression->left->name) : NULL;
    return named != NULL && object_class(named) != NULL;
}

static void find_effect(const struct action_expression *expression, void *data)
{
    struct search *search = data;
    search->has_effect |=
        expression->kind == ACTION_ASSIGN ||
        (expression->kind == ACTION_UNARY && expression->operator>= ACTION_ADDRESS) ||
        divides_by_variable(search->builder, expression) ||
        may_apply_own_operator(search->builder, expression) ||
        macro_is_undecided(search->builder, expression) ||
        (expression->kind == ACTION_CALL &&
         (search->builder->frame->on_throw != NULL || changes_model(search->builder, expression->left) ||
          hands_on_address(search->builder, expression)));
}

bool expression_has_effect(struct builder *builder, const struct action_expression *expression)
{
    struct search search = {builder, false};
    action_visit_expression(expression, find_effect, &search);
    return search.has_effect;
}

void lower_logged(struct builder *builder, const struct action_expression *expression)
{
    if (expression_has_effect(builder, expression))
        lower_expression(builder, expression);
}
