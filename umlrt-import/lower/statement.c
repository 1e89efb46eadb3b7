/* Statements: the flow of control. */
#include <string.h>

#include "umlrt-import/lower/code.h"
#include "umlrt-import/lower/object.h"

/* NULL if the outcome is known. */
static struct node *lower_test(struct builder *builder, const struct action_expression *test,
                               struct node *otherwise)
{
    struct term *condition = operand_truth(builder, lower_expression(builder, test));
    struct node *before = builder->at;
    build_unless(builder, condition, otherwise);
    if (before->next == NULL || before->next->kind != NODE_BRANCH)
        return NULL;
    before->next->text = expression_text(builder, test);
    return before->next;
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

/* Whether `step` moves a counter one nearer to failing the test, of which nothing has been assigned since. */
static bool counts(struct builder *builder, const struct term *test, const struct action_expression *step,
                   size_t moment)
{
    if (step == NULL || step->kind != ACTION_UNARY || step->left->kind != ACTION_NAME ||
        !term_is_comparison(test) || term_is_assigned_since(test, moment))
        return false;
    const struct operand *counter = lookup_name(builder, step->left->name);
    const struct variable *variable = test->left->variable;
    if (counter == NULL || variable == NULL || counter->variable != variable ||
        variable->maximum < INT32_MAX || term_reads(test->right, variable))
        return false;
    if (step->operator== ACTION_PRE_INCREMENT || step->operator== ACTION_POST_INCREMENT)
        return test->operation == ACTION_LESS || test->operation == ACTION_LESS_EQUAL;
    return step->operator>=
        ACTION_PRE_DECREMENT &&(test->operation == ACTION_GREATER ||
                                (test->operation == ACTION_GREATER_EQUAL && variable->minimum < 0));
}

static void lower_loop(struct builder *builder, const struct action_statement *loop)
{
    struct frame *frame = builder->frame, outer = *frame;
    lower_statement(builder, loop->start);
    struct node *head = build_label(builder, pool_format(builder->pool, "%s loop", builder->like.name));
    frame->on_break = build_label(builder, NULL);
    frame->on_continue = build_label(builder, NULL);
    build_at(builder, head);
    size_t moment = builder->translation->node_count;
    struct node *test = loop->kind != ACTION_DO && loop->expression != NULL
                            ? lower_test(builder, loop->expression, frame->on_break)
                            : NULL;
    lower_statement(builder, loop->body);
    if (test != NULL)
        test->is_counted = counts(builder, test->term, loop->step, moment);
    build_at(builder, frame->on_continue);
    if (loop->step != NULL)
        lower_expression(builder, loop->step);
    if (loop->kind == ACTION_DO)
        lower_test(builder, loop->expression, frame->on_break);
    build_jump(builder, head);
    builder->at = frame->on_break;
    frame->on_break = outer.on_break;
    frame->on_continue = outer.on_continue;
}

static void lower_for_each(struct builder *builder, const struct action_statement *loop)
{
    struct frame *frame = builder->frame, outer = *frame;
    const struct action_variable *declared = loop->variables->pdata[0];
    const struct operand *range = lower_expression(builder, loop->expression), *shape = operand_shape(range);
    struct variable *position = builder_temporary(builder, "position", SORT_INTEGER);
    struct node *head = build_label(builder, pool_format(builder->pool, "%s loop", builder->like.name));
    frame->on_break = build_label(builder, NULL);
    frame->on_continue = build_label(builder, NULL);
    build_set(builder, position, 0);
    build_at(builder, head);
    bool is_known = shape->kind == OPERAND_ARRAY;
    build_unless(
        builder,
        is_known ? term_with(builder->pool, builder_read(builder, position), ACTION_LESS, shape->members->len)
                 : term_unknown(builder->pool, SORT_BOOLEAN, "the length of a container"),
        frame->on_break);
    head->next->is_counted = true;
    struct operand *item = is_known ? operand_element(builder, range, builder_read(builder, position))
                                    : operand_opaque(builder, declared->name);
    if (!is_known && declared->type.is_reference && !declared->type.is_const)
        operand_escape(builder, range);
    if (!declared->type.is_reference ||
        declaration_copies(builder, &declared->type, lookup_type(builder, &declared->type), item)) {
        bool is_deduced = strcmp(declared->type.name, "auto") == 0 || declared->type.pointers > 0;
        struct operand *copy = storage_new(
            builder, declared->name,
            is_deduced ? declaration_deduce(builder, item) : lookup_type(builder, &declared->type), 1, NULL);
        operand_store(builder, copy, item);
        item = copy;
    }
    item = object_seen_as(builder, item, lookup_type(builder, &declared->type)->class);
    g_ptr_array_add(frame->locals, operand_named(builder, item, declared->name));
    lower_statement(builder, loop->body);
    build_at(builder, frame->on_continue);
    build_assign(builder, position, term_with(builder->pool, builder_read(builder, position), ACTION_ADD, 1));
    build_jump(builder, head);
    builder->at = frame->on_break;
    frame->on_break = outer.on_break;
    frame->on_continue = outer.on_continue;
}

static void lower_switch(struct builder *builder, const struct action_statement *statement)
{
    struct frame *frame = builder->frame;
    const struct operand *chosen = lower_expression(builder, statement->expression);
    const struct operand *value = arithmetic_result(
        builder, build_snapshot(builder, "value", operand_value(builder, chosen)), chosen, chosen);
    struct node *outer_break = frame->on_break, *fallback = frame->on_break = build_label(builder, NULL);
    g_autoptr(GPtrArray) labels = g_ptr_array_new();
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

/* Any outside call in the body may throw, and any handler may be the one that catches it. */
static void lower_try(struct builder *builder, const struct action_statement *statement)
{
    struct frame *frame = builder->frame;
    struct node *outer = frame->on_throw, *caught = frame->on_throw = build_label(builder, NULL);
    struct node *end = build_label(builder, NULL);
    lower_statement(builder, statement->body);
    frame->on_throw = outer;
    for (unsigned i = 0; i < statement->statements->len; i++) {
        build_jump(builder, end);
        builder->at = caught;
        struct term *fits = term_unknown(builder->pool, SORT_BOOLEAN, "the type of an exception");
        if (i + 1 < statement->statements->len)
            caught = build_if(builder, fits);
        else if (!statement->catches_all && outer != NULL)
            build_unless(builder, fits, outer);
        else if (!statement->catches_all)
            build_note(builder, NOTE_ABSTRACTION, "an exception is assumed to have a type that is caught");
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
        lower_expression(builder, expression);
        return;
    }
    /* A bare name is a macro, or stands for code. */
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
            operand_store(builder, frame->result != NULL ? frame->result : operand_opaque(builder, NULL),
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
