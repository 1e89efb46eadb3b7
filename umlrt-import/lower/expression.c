#include <math.h>
#include <string.h>

#include "umlrt-import/lower/code.h"
#include "umlrt-import/lower/object.h"
#include "umlrt-import/lower/outside.h"
#include "umlrt-import/lower/service.h"

const char *expression_text(struct builder *builder, const struct action_expression *expression)
{
    char *text = pool_keep(builder->pool, action_expression_text(expression));
    return g_utf8_strlen(text, -1) <= 70
               ? text
               : pool_format(builder->pool, "%.*s...", (int)(g_utf8_offset_to_pointer(text, 67) - text),
                             text);
}

static struct operand *opaque(struct builder *builder, const struct action_expression *expression)
{
    return operand_opaque(builder, expression_text(builder, expression));
}

struct term *lower_value(struct builder *builder, const struct action_expression *expression)
{
    return operand_value(builder, lower_expression(builder, expression));
}

static struct operand *lower_number(struct builder *builder, const struct action_expression *number)
{
    struct uml_pool *pool = builder->pool;
    bool is_real = number->kind == ACTION_REAL;
    if (number->name == NULL) {
        struct operand *plain =
            operand_of(builder, is_real ? term_real(pool, number->real) : term_integer(pool, number->value));
        plain->type = number->type.name != NULL ? lookup_type(builder, &number->type) : NULL;
        return plain;
    }
    double nanoseconds =
        (is_real ? number->real : (double)number->value) * (double)settings_unit(number->name);
    if (settings_unit(number->name) == 0 || !(nanoseconds < 1e18))
        return opaque(builder, number);
    return operand_timespec(builder, term_integer(pool, 0), term_integer(pool, llround(nanoseconds)));
}

/* Until aside_end, `last` is where the builder was. */
struct aside aside_begin(struct builder *builder)
{
    struct aside aside = {.last = builder->at, .first_node = builder->built->len};
    builder->at = aside.first = build_label(builder, NULL);
    return aside;
}

void aside_end(struct builder *builder, struct aside *aside)
{
    struct node *former = aside->last;
    aside->last = builder->at;
    aside->end_node = builder->built->len;
    builder->at = former;
}

void aside_join(struct builder *builder, const struct aside *aside)
{
    if (aside->first == aside->last)
        return;
    build_at(builder, aside->first);
    builder->at = aside->last;
}

struct aside lower_aside(struct builder *builder, const struct action_expression *expression)
{
    struct aside aside = aside_begin(builder);
    aside.value = lower_expression(builder, expression);
    aside_end(builder, &aside);
    return aside;
}

static struct operand *choose(struct builder *builder, struct term *condition, struct aside yes,
                              struct aside no)
{
    const struct operand *shape = operand_shape(yes.value);
    struct term *first = operand_value(builder, yes.value), *second = operand_value(builder, no.value);
    bool is_record = shape->kind == OPERAND_RECORD && shape->type != NULL && !yes.value->is_address;
    for (size_t i = 0; i < 2; i++) {
        const struct operand *value = i == 0 ? yes.value : no.value;
        if (value->is_address || operand_shape(value)->kind == OPERAND_ARRAY || value->kind >= OPERAND_PORT ||
            (value->kind == OPERAND_OPAQUE && value->value == NULL))
            operand_escape(builder, value);
    }
    /* The id of a timer must stay one, to be followed as it is copied. */
    bool is_stored = is_record || (shape->type != NULL && shape->type->kind == UML_TYPE_TIMER_ID);
    /* So must a pointer to text. */
    if (!is_stored && first->sort == SORT_STRING && second->sort == SORT_STRING) {
        shape = shape->variable != NULL ? shape : operand_shape(no.value);
        is_stored = shape->variable != NULL && text_is_pointer(builder, shape->type);
    }
    struct operand *result =
        is_stored ? storage_new(builder, "value", shape->type, 1, NULL)
                  : arithmetic_either(builder, term_conditional(builder->pool, condition, first, second),
                                      yes.value, no.value);
    result->is_transient = true;
    if (!is_stored && yes.first == yes.last && no.first == no.last)
        return result;
    if (!is_stored) {
        result->variable = behaviour_variable(builder->behaviour, "value", result->value->sort, result->type);
        result->variable->is_local = true;
        result->value = builder_read(builder, result->variable);
    }
    struct node *end = build_label(builder, NULL);
    build_unless(builder, condition, no.first);
    build_jump(builder, yes.first);
    for (size_t i = 0; i < 2; i++) {
        builder->at = i == 0 ? yes.last : no.last;
        operand_store(builder, result, i == 0 ? yes.value : no.value);
        build_jump(builder, end);
    }
    builder->at = end;
    return result;
}

static struct operand *lower_logical(struct builder *builder, const struct action_expression *expression)
{
    struct term *left = operand_truth(builder, lower_expression(builder, expression->left));
    struct aside right = lower_aside(builder, expression->right);
    struct term *value = operand_truth(builder, right.value);
    if (right.first == right.last)
        return operand_of(builder, term_operation(builder->pool, expression->operator, left, value));
    bool is_or = expression->operator== ACTION_OR;
    struct node *nothing = build_label(builder, NULL);
    struct aside settled = {
        .first = nothing, .last = nothing, .value = operand_of(builder, term_boolean(builder->pool, is_or))};
    right.value = operand_of(builder, value);
    return is_or ? choose(builder, left, settled, right) : choose(builder, left, right, settled);
}

/* An operator that a preface defines for an enumeration is not followed. NULL unless one may apply to the
 * operand, which is `written` so. The literals of a preface's enumeration are plain constants by now. */
static struct operand *call_overload(struct builder *builder, const struct action_expression *expression,
                                     const struct action_expression *written, const struct operand *operand)
{
    const struct uml_type *type = operand_shape(operand)->type;
    bool is_enumeration = type != NULL && type->kind == UML_TYPE_ENUMERATION;
    if (operand->kind >= OPERAND_LOG || operand->is_address)
        return NULL;
    bool is_assignment = expression->kind == ACTION_ASSIGN,
         is_constant = written->kind == ACTION_NAME && operand_value(builder, operand)->kind == TERM_CONSTANT;
    if (!is_enumeration && !is_constant)
        return NULL;
    const char *name = pool_format(builder->pool, "operator%s%s", action_operator_text(expression->operator),
                                   is_assignment ? "=" : "");
    g_autoptr(GPtrArray) mentions = scope_mentions(builder, name);
    UML_EACH (const char, mention, mentions) {
        const struct uml_type *named = uml_type_named(builder->translation->model, mention);
        if (is_enumeration
                ? named == type
                : named->kind == UML_TYPE_ENUMERATION || scope_traits(builder, mention).is_ambiguous) {
            unfollowed_call(builder, "operator");
            return outside_call(builder, name, is_assignment ? operand : NULL, uml_pool_list(builder->pool),
                                PASSING_UNKNOWN);
        }
    }
    return NULL;
}

static struct operand *lower_binary(struct builder *builder, const struct action_expression *expression)
{
    if (expression->operator== ACTION_AND || expression->operator== ACTION_OR)
        return lower_logical(builder, expression);
    if (library_is_random(builder, expression))
        return library_random(builder, expression);
    if (expression->operator!= ACTION_COMMA)
        order_operands(builder, expression);
    struct operand *left = lower_expression(builder, expression->left);
    struct operand *right = lower_expression(builder, expression->right);
    if (expression->operator== ACTION_COMMA)
        return right;
    struct operand *own = size_count(builder, expression);
    own = own != NULL ? own : call_overload(builder, expression, expression->left, left);
    own = own != NULL ? own : call_overload(builder, expression, expression->right, right);
    own =
        own != NULL ? own : object_operator(builder, left, action_operator_text(expression->operator), right);
    return own != NULL ? own
                       : operator_apply(builder, expression_text(builder, expression), expression->operator,
                                        left, right);
}

static struct operand *assign(struct builder *builder, struct operand *target, const struct operand *value)
{
    if (target->is_pointer || target->kind >= OPERAND_PORT)
        build_refusal(builder, "'%s' points into the capsule and is then made to point elsewhere",
                      target->name);
    else if (target->is_transient || (target->kind == OPERAND_SCALAR && target->variable == NULL))
        build_refusal(builder, "this assigns to something that is no plain variable");
    else
        outside_store(builder, target, value);
    /* A character of a string has changed with it. */
    return target->kind == OPERAND_OPAQUE && target->value != NULL ? operand_opaque(builder, target->name)
                                                                   : target;
}

static struct operand *lower_assignment(struct builder *builder, const struct action_expression *expression)
{
    order_operands(builder, expression);
    struct operand *value = lower_expression(builder, expression->right);
    struct operand *target = lower_expression(builder, expression->left);
    if (expression->operator== ACTION_NO_OPERATOR)
        return assign(builder, target, value);
    struct operand *own =
        object_operator(builder, target,
                        pool_format(builder->pool, "%s=", action_operator_text(expression->operator)), value);
    own = own != NULL ? own : call_overload(builder, expression, expression->left, target);
    return own != NULL ? own
                       : assign(builder, target,
                                operator_apply(builder, expression_text(builder, expression),
                                               expression->operator, target, value));
}

static struct operand *lower_step(struct builder *builder, struct operand *target,
                                  enum action_operator operation, const char *text)
{
    bool is_after = operation == ACTION_POST_INCREMENT || operation == ACTION_POST_DECREMENT;
    bool goes_up = operation == ACTION_PRE_INCREMENT || operation == ACTION_POST_INCREMENT;
    const struct uml_type *type = operand_shape(target)->type;
    /* C++ steps an enumeration only by an operator that the code defines. */
    if (type != NULL && type->kind == UML_TYPE_ENUMERATION && !builder->frame->is_sketch &&
        !target->is_address)
        return outside_call(builder, text, target, uml_pool_list(builder->pool), PASSING_UNKNOWN);
    struct term *value = operand_value(builder, target);
    struct operand *result =
        is_after ? arithmetic_either(builder, build_snapshot(builder, "former", value), target, target)
                 : target;
    assign(builder, target,
           arithmetic_apply(builder, goes_up ? ACTION_ADD : ACTION_SUBTRACT, target,
                            operand_of(builder, term_integer(builder->pool, 1)), text));
    return result;
}

static struct operand *point(struct builder *builder, const struct operand *operand, bool is_address)
{
    struct operand *result = operand_new(builder, *operand);
    result->is_address = is_address;
    result->is_pointer = false;
    return result;
}

static struct operand *dereference(struct builder *builder, const struct operand *pointer)
{
    if (pointer->kind == OPERAND_DATA)
        return payload_data(builder, NULL);
    pointer = null_check(builder, pointer);
    if (operand_shape(pointer)->kind == OPERAND_ARRAY && !pointer->is_address)
        return operand_element(builder, pointer, term_integer(builder->pool, 0));
    if (pointer->kind == OPERAND_OPAQUE && pointer->is_address && pointer->offset != NULL)
        return operand_element(builder, pointer->array, pointer->offset);
    const char *text = pool_format(builder->pool, "*%s", pointer->name);
    if (operand_shape(pointer)->kind == OPERAND_SCALAR && !pointer->is_address)
        return operand_value(builder, pointer)->sort == SORT_STRING
                   ? text_character(builder, pointer, term_integer(builder->pool, 0), text)
                   : operand_opaque(builder, text);
    return point(builder, pointer, false);
}

static struct operand *lower_index(struct builder *builder, const struct action_expression *expression,
                                   bool wants_address);

static struct operand *lower_unary(struct builder *builder, const struct action_expression *expression)
{
    struct uml_pool *pool = builder->pool;
    if (builder->frame->operands != NULL)
        g_hash_table_remove(builder->frame->operands, expression);
    struct operand *operand = expression->operator== ACTION_ADDRESS && expression->left->kind == ACTION_INDEX
                                  ? lower_index(builder, expression->left, true)
                                  : lower_expression(builder, expression->left);
    struct term *value =
        operand_value(builder, operand); /* C++ tells `x++` from `++x` by an argument. Payloads are records
                                            where the code has pointers to them. */
    bool is_after =
        expression->operator== ACTION_POST_INCREMENT || expression->operator== ACTION_POST_DECREMENT;
    const struct uml_operation *star =
        object_class(operand) != NULL ? class_operation(object_class(operand), "operator*", 0) : NULL;
    struct operand *own =
        expression->operator== ACTION_ADDRESS ||(
            expression->operator== ACTION_DEREFERENCE &&(star == NULL || star->parameters->len > 0))
            ? NULL
            : object_operator(builder, operand, action_operator_text(expression->operator),
                              is_after ? operand_of(builder, term_integer(pool, 0)) : NULL);
    if (own == NULL && expression->operator!=
                       ACTION_ADDRESS && !is_among(action_operator_text(expression->operator), "++ --"))
        own = call_overload(builder, expression, expression->left, operand);
    if (own != NULL)
        return own;
    switch (expression->operator) {
    case ACTION_NEGATE:
    case ACTION_COMPLEMENT:
        return arithmetic_apply(
            builder, ACTION_SUBTRACT,
            operand_of(builder, term_integer(pool, -(expression->operator== ACTION_COMPLEMENT))), operand,
            expression_text(builder, expression));
    case ACTION_PLUS:
        if (operand->is_address || operand_shape(operand)->value == NULL || value->sort == SORT_STRING)
            return operand;
        return value->sort == SORT_REAL
                   ? arithmetic_either(builder, value, operand, operand)
                   : arithmetic_result(builder, term_convert(pool, value, SORT_INTEGER), operand, operand);
    case ACTION_NOT:
        return operand_of(builder, term_not(pool, operand_truth(builder, operand)));
    case ACTION_DEREFERENCE:
        return dereference(builder, operand);
    case ACTION_ADDRESS:
        if (operand->is_pointer)
            build_refusal(builder, "'%s' points into the capsule, and its own address is taken",
                          operand->name);
        return point(builder, operand, true);
    default:
        return lower_step(builder, operand, expression->operator, expression_text(builder, expression));
    }
}

/* To a class, or to a pointer or reference to one. */
static struct operand *cast_object(struct builder *builder, const struct action_type *written,
                                   const struct uml_type *type, const struct operand *object)
{
    if (written->pointers > 0 || written->is_reference)
        return object_seen_as(builder, object, type->class);
    struct operand *copy = storage_new(builder, "value", type, 1, NULL);
    operand_store(builder, copy, object);
    return copy;
}

static struct operand *lower_cast(struct builder *builder, const struct action_expression *cast)
{
    const struct uml_type *type = lookup_type(builder, &cast->type);
    struct operand *operand = lower_expression(builder, cast->left);
    bool is_pointer =
        is_pointer_to(&cast->type, type) || (cast->type.pointers > 0 && operand->is_address &&
                                             operand_value(builder, operand)->sort != SORT_STRING);
    if (operand->kind == OPERAND_DATA)
        return point(builder, payload_data(builder, type), is_pointer);
    if (type->kind == UML_TYPE_OTHER && object_has_operation(builder->frame->self, type->name))
        build_refusal(builder, "the call of '%s' has brackets round the name, and reads as a cast",
                      type->name);
    if (type->class != NULL && object_class(operand) != NULL)
        return cast_object(builder, &cast->type, type, operand);
    if (!is_pointer && operand->is_address &&
        (type->kind == UML_TYPE_INTEGER || type->kind == UML_TYPE_OTHER))
        operand_escape(builder, operand);
    if (cast->type.is_reference && !cast->type.is_const && operand->is_transient)
        build_refusal(builder, "this may change something that is no plain variable");
    if (cast->type.is_reference && binds_directly(builder, type, operand))
        return operand;
    if (scope_is_reference(builder, type) ||
        (cast->type.is_reference && !cast->type.is_const && operand_shape(operand)->kind == OPERAND_SCALAR)) {
        operand_escape(builder, operand);
        return opaque(builder, cast);
    }
    const struct uml_type *own = operand->offset != NULL && operand->array->kind == OPERAND_ARRAY
                                     ? operand_shape(operand->array->members->pdata[0])->type
                                 : operand->kind == OPERAND_ARRAY && operand->members->len > 0
                                     ? operand_shape(operand->members->pdata[0])->type
                                     : operand->type;
    if (cast->type.pointers > 0 && own != NULL && own->kind == UML_TYPE_ENUMERATION && own != type)
        open_enumerations(builder, operand);
    bool is_same = own == type || (own != NULL && own->kind == UML_TYPE_INTEGER && type->kind == own->kind &&
                                   type->maximum == own->maximum && type->minimum == own->minimum);
    bool is_pointed_at = cast->type.pointers > 0 && (operand->is_address || operand->kind == OPERAND_ARRAY) &&
                         operand_value(builder, operand)->sort != SORT_STRING;
    if (is_pointed_at && own != NULL && !is_same && strcmp(type->name, "void") != 0 &&
        !(own->class != NULL && type->class != NULL) &&
        !(own->kind == UML_TYPE_ENUMERATION && type->maximum == INT32_MAX)) {
        operand_escape(builder, operand); /* its bytes as another type */
        return opaque(builder, cast);
    }
    if (!is_pointer && operand->kind == OPERAND_OPAQUE && type->kind == UML_TYPE_REAL)
        return operand_of(builder, term_unknown(builder->pool, SORT_REAL, operand->name));
    if (operand->kind == OPERAND_OPAQUE && operand->value != NULL && !operand->is_address)
        operand = operand_of(builder, operand->value);
    if (!is_pointer && type->kind == UML_TYPE_ENUMERATION && operand_shape(operand)->type != type &&
        operand_value(builder, operand)->kind != TERM_CONSTANT) {
        struct operand *number = storage_new(builder, "value", type, 1, NULL);
        open_enumerations(builder, number);
        operand_store(builder, number, operand);
        return number;
    }
    if (is_pointer || operand_shape(operand)->kind != OPERAND_SCALAR || type->kind >= UML_TYPE_CLASS)
        return operand;
    if (type->kind == UML_TYPE_OTHER) {
        struct operand *converted = opaque(builder, cast);
        converted->array = outside_may_bind(builder, type) ? operand : NULL;
        return converted;
    }
    if (type->kind == UML_TYPE_STRING && operand->variable != NULL &&
        operand->variable->sort == SORT_STRING) {
        operand = point(builder, operand, false);
        operand->type = type;
        return operand;
    }
    struct operand *converted = storage_new(builder, "value", type, 1, NULL);
    struct term *value =
        term_convert(builder->pool, arithmetic_convert(builder, operand, type), converted->value->sort);
    if (variable_is_wide(converted->variable) || type->maximum > INT32_MAX)
        return arithmetic_result(builder, value, converted, converted);
    /* A narrower type must hold the value, which its variable's range sees to. */
    build_assign(builder, converted->variable, value);
    return converted;
}

static struct operand *lower_member(struct builder *builder, const struct action_expression *expression)
{
    struct operand *object = lower_expression(builder, expression->left);
    if (expression->operator== ACTION_ARROW)
        object = null_check(builder, object);
    if ((operand_shape(object)->kind == OPERAND_ARRAY || object->offset != NULL) &&
        expression->operator== ACTION_ARROW)
        object = dereference(builder, object);
    builder->is_time_split |= is_among(expression->name, "tv_sec tv_nsec");
    if (operand_nanoseconds(builder, object) != NULL && operand_variables(builder, object)->len == 0) {
        struct operand *time = storage_new(builder, "time", operand_shape(object)->type, 1, NULL);
        operand_store(builder, time, object);
        object = time;
    }
    struct operand *member = lookup_member(builder, object, expression->name);
    if (member != NULL) {
        member = operand_new(builder, *member);
        member->is_transient |= object->is_transient;
        if (operand_nanoseconds(builder, object) != NULL)
            member->type = uml_type_named(builder->translation->model, "long");
        return member;
    }
    sketch_stray_word(builder, expression->name);
    member = opaque(builder, expression);
    member->array = object->kind == OPERAND_OPAQUE && object->array != NULL
                        ? object->array
                        : scope_stand_in(builder, expression->name);
    if (object->kind >= OPERAND_PORT && builder->behaviour->class->is_capsule)
        member->kind = OPERAND_RUNTIME;
    return member;
}

/* An address may lie just past the end of an array, so it is checked only when it is followed. */
static struct operand *lower_index(struct builder *builder, const struct action_expression *expression,
                                   bool wants_address)
{
    order_operands(builder, expression);
    struct operand *array = lower_expression(builder, expression->left);
    struct operand *subscript = lower_expression(builder, expression->right);
    /* `1[v]` is `v[1]`. */
    if (array->kind == OPERAND_SCALAR && !array->is_address && array->value->sort <= SORT_INTEGER) {
        struct operand *number = array;
        array = subscript;
        subscript = number;
    }
    if (!wants_address)
        array = null_check(builder, array);
    struct term *index = operand_value(builder, subscript);
    struct operand *place = operand_advance(builder, array, index);
    if (place != NULL)
        return wants_address ? place : dereference(builder, place);
    if (operand_shape(array)->kind == OPERAND_ARRAY && !array->is_address)
        return operand_element(builder, array, index);
    if (array->kind == OPERAND_PORT) {
        array = operand_new(builder, *array);
        array->value = build_snapshot(builder, "index", term_convert(builder->pool, index, SORT_INTEGER));
        return array;
    }
    struct operand *own = object_has_operation(array, "operator[]")
                              ? object_operator(builder, array, "[]", operand_of(builder, index))
                              : NULL;
    if (own != NULL)
        return own;
    if (array->kind == OPERAND_RUNTIME || (term_is(index, 0) && array->kind != OPERAND_OPAQUE &&
                                           operand_value(builder, array)->sort != SORT_STRING))
        return point(builder, array, false);
    if (array->is_address && array->array == NULL &&
        (array->kind == OPERAND_RECORD ||
         (array->kind == OPERAND_SCALAR && array->value->sort != SORT_STRING)) &&
        !wants_address) {
        build_requirement(builder, term_not(builder->pool, index),
                          pool_format(builder->pool, "an index lies outside '%s'", array->name));
        return point(builder, array, false);
    }
    if (array->is_address)
        operand_escape(builder, array);
    return text_character(builder, array, index, expression_text(builder, expression));
}

static void check_captured(const struct action_expression *expression, void *data)
{
    struct builder *builder = data;
    const struct operand *captured =
        expression->kind == ACTION_NAME ? lookup_name(builder, expression->name) : NULL;
    if (expression->kind == ACTION_CALL && expression->left->kind == ACTION_NAME &&
        object_has_operation(builder->frame->self, bare_name(expression->left->name)))
        build_refusal(builder, "a lambda calls the operation '%s'", expression->left->name);
    if (captured != NULL)
        operand_escape(builder, captured);
    if (captured != NULL || (expression->kind != ACTION_NAME && expression->kind != ACTION_MEMBER))
        return;
    const char *name = bare_name(expression->name);
    if (standard_takes_time(name) || standard_ends(name) || strcmp(name, "assert") == 0)
        build_refusal(builder, "a lambda uses '%s', and when it runs is not followed", name);
    sketch_stray_word(builder, name);
    unfollowed_implicit(builder, name, pool_format(builder->pool, "'%s', which a lambda calls,", name));
}

static struct operand *lower_list(struct builder *builder, const struct action_expression *expression)
{
    struct operand *list =
        operand_new(builder, (struct operand){.kind = OPERAND_ARRAY, .name = "a list", .is_list = true});
    /* Braces fix the order. */
    UML_EACH (const struct action_expression, written, expression->arguments) {
        struct operand *item = lower_expression(builder, written), *kept = item;
        if (item->is_address) {
            operand_escape(builder, item);
            kept = operand_opaque(builder, item->name);
        } else if (operand_shape(item)->kind <= OPERAND_SCALAR && operand_shape(item)->value != NULL) {
            kept = operand_copy(builder, item, COPY_POINTERS);
            kept->original = item;
        }
        g_ptr_array_add(list->members, kept);
    }
    return list;
}

/* As a handler would name it, or "". */
static const char *thrown_type(struct builder *builder, const struct action_expression *thrown,
                               const struct operand *value)
{
    if (thrown == NULL)
        return "";
    if (thrown->kind == ACTION_STRING)
        return "char";
    if (value->kind == OPERAND_OPAQUE && thrown->kind == ACTION_CALL && thrown->left->kind == ACTION_NAME)
        return bare_name(thrown->left->name);
    return value->is_address ? "" : bare_name(declaration_deduce(builder, value)->name);
}

static struct operand *lower_new(struct builder *builder, const struct action_expression *expression)
{
    const GPtrArray *arguments = lower_arguments(builder, expression);
    const struct uml_type *type = lookup_type(builder, &expression->type);
    const char *text = pool_format(builder->pool, "new %s", expression->type.name);
    struct passing passing = outside_passing(builder, type->name, NULL, arguments->len);
    if (type->kind != UML_TYPE_OTHER)
        passing = type->class != NULL ? object_constructor_passing(builder, type->class) : PASSING_VALUES;
    sketch_stray_word(builder, type->name);
    outside_call(builder, text, NULL, arguments, passing);
    unfollowed_call(builder, type->name);
    unfollowed_implicit(builder, pool_format(builder->pool, "~%s", bare_name(type->name)),
                        pool_format(builder->pool, "the destructor of '%s'", type->name));
    return operand_opaque(builder, text);
}

static struct operand *lower_other(struct builder *builder, const struct action_expression *expression)
{
    struct frame *frame = builder->frame;
    const struct operand *left =
        expression->left != NULL ? lower_expression(builder, expression->left) : NULL;
    if (expression->kind == ACTION_LAMBDA)
        action_visit_expression(expression, check_captured, builder);
    if (expression->kind == ACTION_NEW)
        return lower_new(builder, expression);
    if (expression->kind == ACTION_THROW && frame->on_throw == NULL) {
        build_refusal(builder, "an exception is thrown that the model does not catch");
    } else if (expression->kind == ACTION_THROW) {
        if (left != NULL && left->is_address)
            operand_escape(builder, left);
        builder->throws++;
        g_ptr_array_add(frame->thrown, (char *)thrown_type(builder, expression->left, left));
        build_jump(builder, frame->on_throw);
    }
    return opaque(builder, expression);
}

struct operand *lower_expression(struct builder *builder, const struct action_expression *expression)
{
    GHashTable *operands = builder->frame->operands;
    struct operand *lowered = operands != NULL ? g_hash_table_lookup(operands, expression) : NULL;
    if (lowered != NULL) {
        g_hash_table_remove(operands, expression);
        return lowered;
    }
    switch (expression->kind) {
    case ACTION_INTEGER:
    case ACTION_REAL:
        return lower_number(builder, expression);
    case ACTION_BOOLEAN:
        return operand_of(builder, term_boolean(builder->pool, expression->value != 0));
    case ACTION_STRING:
        return operand_of(builder, term_constant(builder->pool, SORT_STRING,
                                                 translation_string(builder->translation, expression->name)));
    case ACTION_NAME: {
        struct operand *found = macro_use(builder, expression->name, uml_pool_list(builder->pool));
        found = found != NULL ? found : lookup_name(builder, expression->name);
        if (found != NULL)
            return found;
        sketch_stray_word(builder, expression->name);
        builder->translation->may_make_nan |= standard_makes_nan(expression->name);
        /* Outside code may call a function that it is handed. */
        unfollowed_implicit(builder, expression->name,
                            pool_format(builder->pool, "'%s', which is handed on,", expression->name));
        return operand_opaque(builder, expression->name);
    }
    case ACTION_MEMBER:
        return lower_member(builder, expression);
    case ACTION_INDEX:
        return lower_index(builder, expression, false);
    case ACTION_CALL:
        return lower_call(builder, expression);
    case ACTION_UNARY:
        return lower_unary(builder, expression);
    case ACTION_BINARY:
        return lower_binary(builder, expression);
    case ACTION_ASSIGN:
        return lower_assignment(builder, expression);
    case ACTION_CONDITIONAL: {
        struct term *condition = operand_truth(builder, lower_expression(builder, expression->condition));
        struct aside yes = lower_aside(builder, expression->left);
        return choose(builder, condition, yes, lower_aside(builder, expression->right));
    }
    case ACTION_CAST:
        return lower_cast(builder, expression);
    case ACTION_SIZEOF:
        return size_of(builder, expression);
    case ACTION_LIST:
        return lower_list(builder, expression);
    default:
        return lower_other(builder, expression);
    }
}
