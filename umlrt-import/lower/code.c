/* Whole pieces of code: parsing them, and running them in a frame. */
#include <string.h>

#include "umlrt-import/lower/code.h"
#include "umlrt-import/lower/object.h"
#include "umlrt-import/lower/outside.h"
#include "umlrt-import/lower/service.h"
#include "umlrt-import/lower/stray.h"

enum { DEEPEST_CALL = 24 };

/* NULL if it cannot be parsed, which is an error unless it may be prose. */
static const struct action_statement *parse(struct builder *builder, const struct frame *frame)
{
    const struct action_code *code = frame->code;
    void *tree;
    if (!g_hash_table_lookup_extended(builder->trees, code, NULL, &tree)) {
        /* Each behaviour of a class parses its code, but one warning is enough. */
        bool is_first = g_hash_table_add(builder->translation->parsed, (void *)code);
        tree = action_parse_body(scope_parser(builder, frame->self), code,
                                 is_first && !sketch_is(builder, code) ? builder->translation->diagnostics
                                                                       : NULL);
        g_hash_table_insert(builder->trees, (void *)code, tree);
    }
    return tree;
}

const char *code_summary(struct builder *builder, const char *text)
{
    char *line = pool_keep(builder->pool, g_utf8_substring(text, 0, MIN(g_utf8_strlen(text, -1), 60)));
    return g_strstrip(g_strdelimit(line, "\r\n\t", ' '));
}

static bool is_bare_expression(const struct action_statement *block)
{
    return block->statements->len == 1 &&
           ((const struct action_statement *)block->statements->pdata[0])->kind == ACTION_EXPRESSION;
}

static bool may_descend(struct builder *builder)
{
    if (builder->depth == DEEPEST_CALL)
        build_refusal(builder, "operations call one another more than %d deep", DEEPEST_CALL);
    return builder->depth < DEEPEST_CALL;
}

void lower_body(struct builder *builder, struct frame *frame)
{
    if (!may_descend(builder))
        return;
    struct span span = builder->like.span;
    const struct action_statement *tree = parse(builder, frame);
    frame->parameter_count = frame->locals->len;
    frame->outer = builder->frame;
    frame->on_return = build_label(builder, NULL);
    frame->is_sketch = sketch_is(builder, frame->code);
    builder->frame = frame;
    builder->depth++;
    builder->like.span = frame->code->span;
    stray_refuse(builder);
    if (tree == NULL || sketch_reads_otherwise(builder, frame->code, tree)) {
        sketch_prose(builder, frame);
    } else if (frame->is_guard && is_bare_expression(tree)) {
        const struct action_statement *statement = tree->statements->pdata[0];
        operand_store(builder, frame->result, lower_expression(builder, statement->expression));
    } else {
        lower_statement(builder, tree);
        if (frame->result != NULL && !frame->is_guard && frame->result->kind != OPERAND_OPAQUE &&
            (frame->result->type == NULL || frame->result->type->kind != UML_TYPE_TIMER_ID))
            operand_forget(builder, frame->result,
                           pool_format(builder->pool, "the result of %s", frame->result->name));
    }
    build_at(builder, frame->on_return);
    builder->like.span = span;
    builder->depth--;
    builder->frame = frame->outer;
}

static void lower_piece(struct builder *builder, const struct piece *piece, struct operand *result)
{
    struct origin *origin = builder->like.origin;
    builder->like.origin = piece->origin;
    if (result != NULL)
        operand_forget(builder, result, "a guard that returns nothing");
    lower_body(builder, &(struct frame){.piece = piece,
                                        .code = piece->code,
                                        .self = builder->self,
                                        .locals = uml_pool_list(builder->pool),
                                        .result = result,
                                        .is_guard = result != NULL});
    builder->like.origin = origin;
}

void lower_action(struct builder *builder, const struct piece *piece)
{
    lower_piece(builder, piece, NULL);
}

struct term *lower_guard(struct builder *builder, const struct piece *piece)
{
    struct operand *result =
        storage_new(builder, "guard", uml_type_named(builder->translation->model, "bool"), 1, NULL);
    lower_piece(builder, piece, result);
    return result->value;
}

static struct operand *lower_lone_expression(struct builder *builder, const struct action_code *code,
                                             struct operand *self)
{
    const struct action_statement *given =
        *code->text == '\0' ? g_hash_table_lookup(builder->trees, code) : NULL;
    const struct action_expression *tree =
        given != NULL ? given->expression : action_parse_expression(scope_parser(builder, self), code, NULL);
    stray_refuse_initial(builder, self != NULL ? scope_class(self) : NULL, code);
    /* `1, 2` stands for the arguments of a constructor. */
    if (tree == NULL || tree->operator== ACTION_COMMA ||
                        builder->depth == DEEPEST_CALL || !builder_has_room(builder))
        return operand_opaque(builder, code_summary(builder, code->text));
    struct action_statement whole = {.kind = ACTION_EXPRESSION,
                                     .expression = (struct action_expression *)tree,
                                     .statements = uml_pool_list(builder->pool),
                                     .variables = uml_pool_list(builder->pool)};
    if (sketch_reads_otherwise(builder, code, &whole))
        return operand_opaque(builder, code_summary(builder, code->text));
    struct frame frame = {.outer = builder->frame,
                          .code = code,
                          .self = self,
                          .locals = uml_pool_list(builder->pool),
                          .is_sketch = sketch_is(builder, code)};
    builder->frame = &frame;
    builder->depth++;
    struct operand *value = lower_expression(builder, tree);
    builder->depth--;
    builder->frame = frame.outer;
    return value;
}

struct action_code *code_of_expression(struct builder *builder, const struct action_expression *expression)
{
    struct action_code *code = UML_NEW(builder->pool, struct action_code);
    struct action_statement *holder = UML_NEW(builder->pool, struct action_statement);
    *code = (struct action_code){.text = "", .language = "C++", .span = expression->span};
    holder->expression = (struct action_expression *)expression;
    g_hash_table_insert(builder->trees, code, holder);
    return code;
}

struct operand *lower_initial(struct builder *builder, const struct action_code *code, struct operand *self)
{
    bool is_blank =
        *code_summary(builder, code->text) == '\0' && !g_hash_table_contains(builder->trees, code);
    return is_blank ? NULL : lower_lone_expression(builder, code, self);
}

GPtrArray *lower_arguments_within(struct builder *builder, struct frame *frame,
                                  const struct action_expression *call)
{
    if (!may_descend(builder))
        return uml_pool_list(builder->pool);
    frame->outer = builder->frame;
    builder->frame = frame;
    builder->depth++;
    GPtrArray *arguments = lower_arguments(builder, call);
    builder->depth--;
    builder->frame = frame->outer;
    return arguments;
}

struct term *lower_duration(struct builder *builder, const struct action_code *code)
{
    struct operand *value = lower_lone_expression(builder, code, builder->self);
    bool has_unit = operand_nanoseconds(builder, value) != NULL;
    const struct uml_type *type =
        has_unit ? operand_shape(value)->type : uml_type_named(builder->translation->model, "int");
    struct operand *kept = g_hash_table_lookup(builder->statics, code);
    if (kept == NULL)
        g_hash_table_insert(builder->statics, (void *)code,
                            kept = storage_new(builder, "delay", type, 1, NULL));
    if (!has_unit && operand_value(builder, value)->sort == SORT_REAL)
        build_refusal(builder, "the time '%s' is no whole number and has no unit", code->text);
    operand_store(builder, kept, value);
    translation_note_time(builder->translation, has_unit, code->span);
    return has_unit ? operand_nanoseconds(builder, kept)
                    : term_with(builder->pool, kept->value, ACTION_MULTIPLY, ONE_UNIT);
}

static bool is_same_constant(const struct operand *left, const struct operand *right)
{
    return left->kind == OPERAND_SCALAR && right->kind == OPERAND_SCALAR &&
           left->value->kind == TERM_CONSTANT && right->value->kind == TERM_CONSTANT &&
           left->type == right->type && left->value->real == right->value->real;
}

static void declare_global(struct builder *builder, const struct action_variable *declared)
{
    GPtrArray *locals = builder->frame->locals;
    if (declared->type.is_foreign && declared->initialiser == NULL)
        return;
    lower_declaration(builder, declared);
    struct operand *global = g_ptr_array_steal_index(locals, locals->len - 1);
    const GPtrArray *variables = operand_variables(builder, global);
    UML_EACH (struct variable, variable, variables) {
        variable->is_local = false;
        variable->is_volatile |= !declared->type.is_fixed;
    }
    /* Two namespaces may have the name, and which one is meant is not followed. */
    const struct operand *other = g_hash_table_lookup(builder->globals, declared->name);
    if (other != NULL && !is_same_constant(other, global))
        global = operand_opaque(builder, declared->name);
    g_hash_table_insert(builder->globals, (char *)declared->name, global);
}

void lower_declarations(struct builder *builder, const GPtrArray *codes)
{
    UML_EACH (const struct action_code, code, codes) {
        const struct action_statement *block = action_parse_declarations(builder->parser, code);
        UML_EACH (const struct action_statement, statement, block->statements)
            if (statement->kind == ACTION_DECLARATION)
                UML_EACH (const struct action_variable, declared, statement->variables)
                    declare_global(builder, declared);
    }
}
