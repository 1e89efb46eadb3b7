/* Statements: the flow of control. */
#include <string.h>

#include "umlrt-import/lower/code.h"
#include "umlrt-import/lower/object.h"
#include "umlrt-import/lower/outside.h"

void lower_test(struct builder *builder, const struct action_expression *test, struct node *otherwise)
{
    struct term *condition = operand_truth(builder, lower_expression(builder, test));
    struct node *before = builder->at;
    build_unless(builder, condition, otherwise);
    if (before->next != NULL && before->next->kind == NODE_BRANCH)
        before->next->text = expression_text(builder, test);
}

/* What a branch of an #if declares outlives it, and is not followed; nor is what that may hide. */
static void lower_branch(struct builder *builder, const struct action_statement *choice,
                         const struct action_statement *branch)
{
    if (choice->expression->kind != ACTION_BUILD_FLAG || branch == NULL || branch->kind != ACTION_BLOCK) {
        lower_statement(builder, branch);
        return;
    }
    GPtrArray *locals = builder->frame->locals;
    unsigned count = locals->len;
    UML_EACH (const struct action_statement, inner, branch->statements)
        lower_statement(builder, inner);
    while (locals->len > count) {
        const struct operand *local = g_ptr_array_steal_index(locals, locals->len - 1);
        const struct operand *hidden = lookup_name(builder, local->name);
        operand_escape(builder, local);
        if (hidden != NULL)
            operand_escape(builder, hidden);
    }
}

static void lower_if(struct builder *builder, const struct action_statement *statement)
{
    struct node *otherwise = build_label(builder, NULL), *end = build_label(builder, NULL);
    lower_test(builder, statement->expression, otherwise);
    lower_branch(builder, statement, statement->body);
    build_jump(builder, end);
    builder->at = otherwise;
    lower_branch(builder, statement, statement->otherwise);
    build_at(builder, end);
}

/* Whether a label of the switch around the statement stands within it. */
static bool hides_label(const struct action_statement *statement)
{
    if (statement == NULL || statement->kind == ACTION_SWITCH)
        return false;
    UML_EACH (const struct action_statement, inner, statement->statements)
        if (hides_label(inner))
            return true;
    return statement->kind == ACTION_CASE || hides_label(statement->body) ||
           hides_label(statement->otherwise);
}

static void lower_switch(struct builder *builder, const struct action_statement *statement)
{
    struct frame *frame = builder->frame;
    const struct operand *chosen = lower_expression(builder, statement->expression);
    const struct operand *value = arithmetic_result(
        builder, build_snapshot(builder, "value", operand_value(builder, chosen)), chosen, chosen);
    struct node *outer_break = frame->on_break, *fallback = frame->on_break = build_label(builder, NULL);
    g_autoptr(GPtrArray) labels = g_ptr_array_new();
    UML_EACH (const struct action_statement, inner, statement->body->statements)
        if (inner->kind != ACTION_CASE && hides_label(inner))
            build_refusal(builder, "a case label stands inside another statement, or under an undecided #if");
    UML_EACH (const struct action_statement, inner, statement->body->statements) {
        if (inner->kind != ACTION_CASE)
            continue;
        struct node *label = build_label(builder, NULL);
        g_ptr_array_add(labels, label);
        if (inner->expression == NULL)
            fallback = label;
        else
            build_unless(builder,
                         arithmetic_apply(builder, ACTION_NOT_EQUAL, value,
                                          lower_expression(builder, inner->expression),
                                          expression_text(builder, statement->expression))
                             ->value,
                         label);
    }
    build_jump(builder, fallback);
    unsigned next = 0;
    UML_EACH (const struct action_statement, inner, statement->body->statements)
        if (inner->kind == ACTION_CASE)
            build_at(builder, labels->pdata[next++]);
        else
            lower_statement(builder, inner);
    build_at(builder, frame->on_break);
    frame->on_break = outer_break;
}

/* Whether some handler is sure to catch what the model's own code throws. `type` is "" if it is not known. */
static bool is_caught(const struct action_statement *statement, const char *type)
{
    UML_EACH (const struct action_statement, handler, statement->statements) {
        const char *caught = handler->caught.name != NULL ? bare_name(handler->caught.name) : NULL;
        if (caught == NULL ||
            (handler->caught.pointers == (strcmp(type, "char") == 0) && strcmp(caught, type) == 0) ||
            (strcmp(caught, "exception") == 0 &&
             is_among(type, "runtime_error logic_error out_of_range invalid_argument bad_cast "
                            "bad_optional_access")) ||
            (strcmp(caught, "logic_error") == 0 && is_among(type, "out_of_range invalid_argument")))
            return true;
    }
    return false;
}

/* Any outside call in the body may throw, and any handler may be the one that catches it. */
static void lower_try(struct builder *builder, const struct action_statement *statement)
{
    struct frame *frame = builder->frame;
    struct node *outer = frame->on_throw, *caught = frame->on_throw = build_label(builder, NULL);
    struct node *end = build_label(builder, NULL);
    GPtrArray *outer_thrown = frame->thrown, *thrown = frame->thrown = uml_pool_list(builder->pool);
    lower_statement(builder, statement->body);
    frame->on_throw = outer;
    frame->thrown = outer_thrown;
    bool may_escape = false;
    UML_EACH (char, type, thrown) {
        bool is_open = !is_caught(statement, type);
        may_escape |= is_open;
        if (is_open && outer_thrown != NULL)
            g_ptr_array_add(outer_thrown, type);
    }
    for (unsigned i = 0; i < statement->statements->len; i++) {
        build_jump(builder, end);
        builder->at = caught;
        struct term *fits = term_unknown(builder->pool, SORT_BOOLEAN, "the type of an exception");
        if (i + 1 < statement->statements->len)
            caught = build_if(builder, fits);
        else if (!statement->catches_all && outer != NULL)
            build_unless(builder, fits, outer);
        else if (may_escape)
            build_requirement(builder, fits, "an exception is not caught");
        else if (!statement->catches_all)
            build_note(builder, NOTE_ABSTRACTION,
                       "what outside code throws is assumed to have a type that is caught");
        lower_statement(builder, statement->statements->pdata[i]);
    }
    build_at(builder, end);
    if (statement->statements->len == 0)
        caught->next = end;
}

static void lower_jump(struct builder *builder, struct node *target)
{
    if (target == NULL)
        build_refusal(builder, "this statement has nowhere to jump to");
    else
        build_jump(builder, target);
}

static void lower_effect(struct builder *builder, const struct action_expression *expression)
{
    if (expression->kind != ACTION_NAME || lookup_name(builder, expression->name) != NULL) {
        const struct operand *value = lower_expression(builder, expression);
        if (value->kind == OPERAND_SIGNAL && expression->kind == ACTION_CALL)
            build_note(builder, NOTE_WARNING,
                       pool_format(builder->pool, "'%s' makes a message, but no send() follows",
                                   expression_text(builder, expression)));
        return;
    }
    /* A bare name is a macro, or stands for code. */
    const struct uml_class *class = builder->behaviour->class;
    if (class->is_capsule && !builder->frame->is_sketch && !macro_is_undecided(builder, expression) &&
        !is_among(expression->name, "CALLSUPER SUPERMETHOD"))
        build_refusal(
            builder,
            "'%s' can only be a macro, and its definition was not found; give its folder with --include",
            expression->name);
    struct action_expression call = {.kind = ACTION_CALL,
                                     .span = expression->span,
                                     .left = (struct action_expression *)expression,
                                     .arguments = uml_pool_list(builder->pool)};
    lower_call(builder, &call);
}

static void lower_unscoped(struct builder *builder, const struct action_statement *statement)
{
    struct frame *frame = builder->frame;
    switch (statement->kind) {
    case ACTION_BLOCK:
        UML_EACH (const struct action_statement, inner, statement->statements)
            lower_statement(builder, inner);
        break;
    case ACTION_EXPRESSION:
        lower_effect(builder, statement->expression);
        break;
    case ACTION_DECLARATION:
        UML_EACH (const struct action_variable, declared, statement->variables)
            if (!sketch_declaration(builder, declared))
                lower_declaration(builder, declared);
        break;
    case ACTION_IF:
        lower_if(builder, statement);
        break;
    case ACTION_WHILE:
    case ACTION_DO:
    case ACTION_FOR:
        lower_loop(builder, statement);
        break;
    case ACTION_FOR_EACH:
        lower_for_each(builder, statement);
        break;
    case ACTION_SWITCH:
        lower_switch(builder, statement);
        break;
    case ACTION_CASE:
        build_refusal(builder, "a case label stands inside another statement");
        break;
    case ACTION_BREAK:
    case ACTION_CONTINUE:
        lower_jump(builder, statement->kind == ACTION_BREAK ? frame->on_break : frame->on_continue);
        break;
    case ACTION_RETURN:
        if (statement->expression != NULL) {
            frame->returned = lower_expression(builder, statement->expression);
            frame->return_count++;
            outside_store(builder, frame->result != NULL ? frame->result : operand_opaque(builder, NULL),
                          frame->returned);
        }
        lower_jump(builder, frame->on_return);
        break;
    case ACTION_TRY:
        lower_try(builder, statement);
        break;
    }
}

void lower_statement(struct builder *builder, const struct action_statement *statement)
{
    if (statement == NULL || !builder_has_room(builder))
        return;
    unsigned locals = builder->frame->locals->len;
    builder->like.span = statement->span;
    lower_unscoped(builder, statement);
    if (statement->kind != ACTION_DECLARATION)
        g_ptr_array_set_size(builder->frame->locals, (int)locals);
}
