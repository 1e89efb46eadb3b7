/* Records and arrays are taken apart into scalar variables. An index that is not constant selects among them
 * when it is read, and makes each of them conditional when it is assigned. */
#include <string.h>

#include "umlrt-import/lower/object.h"
#include "umlrt-import/lower/outside.h"
#include "umlrt-import/lower/service.h"

static const struct uml_type TIMESPEC = {.kind = UML_TYPE_TIMESPEC, .name = "timespec"};

struct operand *operand_new(struct builder *builder, struct operand shape)
{
    struct operand *operand = UML_NEW(builder->pool, struct operand);
    *operand = shape;
    if (operand->members == NULL && shape.kind >= OPERAND_RECORD && shape.kind <= OPERAND_SELECTION)
        operand->members = uml_pool_list(builder->pool);
    return operand;
}

struct operand *operand_opaque(struct builder *builder, const char *text)
{
    return operand_new(builder, (struct operand){.name = text});
}

struct operand *operand_of(struct builder *builder, struct term *value)
{
    return operand_new(builder, (struct operand){.kind = OPERAND_SCALAR, .name = "value", .value = value});
}

struct operand *operand_named(struct builder *builder, const struct operand *operand, const char *name)
{
    struct operand *named = operand_new(builder, *operand);
    named->name = name;
    return named;
}

struct operand *operand_timespec(struct builder *builder, struct term *seconds, struct term *nanoseconds)
{
    struct operand *time =
        operand_new(builder, (struct operand){.kind = OPERAND_RECORD, .name = "time", .type = &TIMESPEC});
    struct term *parts[] = {seconds, nanoseconds};
    if (nanoseconds->kind == TERM_CONSTANT && nanoseconds->value >= ONE_UNIT) {
        parts[0] = term_with(builder->pool, seconds, ACTION_ADD, nanoseconds->value / ONE_UNIT);
        parts[1] = term_integer(builder->pool, nanoseconds->value % ONE_UNIT);
    }
    for (size_t i = 0; i < 2; i++) {
        struct operand *part = operand_of(builder, term_convert(builder->pool, parts[i], SORT_INTEGER));
        part->name = i == 0 ? "tv_sec" : "tv_nsec";
        g_ptr_array_add(time->members, part);
    }
    return time;
}

static void add_variables(const struct operand *operand, GPtrArray *variables)
{
    if (operand->array != NULL && (operand->is_address || operand->kind == OPERAND_OPAQUE))
        add_variables(operand->array, variables);
    else if (operand->variable != NULL)
        g_ptr_array_add(variables, operand->variable);
    else if (operand->members != NULL)
        UML_EACH (const struct operand, member, operand->members)
            add_variables(member, variables);
}

GPtrArray *operand_variables(struct builder *builder, const struct operand *operand)
{
    GPtrArray *variables = uml_pool_list(builder->pool);
    add_variables(operand, variables);
    return variables;
}

const struct operand *operand_shape(const struct operand *operand)
{
    return operand->kind == OPERAND_SELECTION ? operand_shape(operand->members->pdata[0]) : operand;
}

static struct operand *selection_like(struct builder *builder, const struct operand *selection)
{
    return operand_new(
        builder,
        (struct operand){.kind = OPERAND_SELECTION, .name = selection->name, .value = selection->value});
}

/* The member at that position, looking through selections. */
static struct operand *part_at(struct builder *builder, const struct operand *whole, unsigned position)
{
    if (whole->kind != OPERAND_SELECTION)
        return whole->members != NULL && position < whole->members->len
                   ? whole->members->pdata[position]
                   : operand_opaque(builder, whole->name);
    struct operand *selection = selection_like(builder, whole);
    UML_EACH (const struct operand, alternative, whole->members)
        g_ptr_array_add(selection->members, part_at(builder, alternative, position));
    return selection;
}

struct operand *operand_member(struct builder *builder, const struct operand *record, const char *name)
{
    const struct operand *shape = operand_shape(record);
    for (unsigned i = shape->kind == OPERAND_RECORD ? shape->members->len : 0; i-- > 0;)
        if (strcmp(((const struct operand *)shape->members->pdata[i])->name, name) == 0)
            return part_at(builder, record, i);
    return NULL;
}

struct operand *operand_advance(struct builder *builder, const struct operand *pointer, struct term *count)
{
    bool is_array = operand_shape(pointer)->kind == OPERAND_ARRAY || pointer->length > 0;
    if (count->sort > SORT_INTEGER ||
        (is_array ? pointer->is_address : !pointer->is_address || pointer->offset == NULL))
        return NULL;
    count = term_convert(builder->pool, count, SORT_INTEGER);
    struct term *offset =
        is_array ? count : term_operation(builder->pool, ACTION_ADD, pointer->offset, count);
    return operand_new(builder, (struct operand){.name = pointer->name,
                                                 .array = is_array ? pointer : pointer->array,
                                                 .offset = build_snapshot(builder, "index", offset),
                                                 .is_address = true});
}

struct operand *operand_element(struct builder *builder, const struct operand *array, struct term *index)
{
    const struct operand *shape = operand_shape(array);
    unsigned count = shape->kind == OPERAND_ARRAY ? shape->members->len : shape->length;
    index = build_snapshot(builder, "index", term_convert(builder->pool, index, SORT_INTEGER));
    build_requirement(builder, term_within(builder->pool, index, 0, (int64_t)count - 1),
                      pool_format(builder->pool, "an index lies outside '%s'", array->name));
    struct operand *element;
    if (index->kind == TERM_CONSTANT || count == 0 || shape->kind != OPERAND_ARRAY) {
        element = operand_new(builder, *part_at(builder, array, (unsigned)CLAMP(index->value, 0, count)));
    } else {
        element = operand_new(
            builder, (struct operand){.kind = OPERAND_SELECTION, .name = array->name, .value = index});
        for (unsigned i = 0; i < count; i++)
            g_ptr_array_add(element->members, part_at(builder, array, i));
    }
    element->array = array;
    element->offset = index;
    return element;
}

static struct term *is_selected(struct builder *builder, const struct operand *selection, unsigned position)
{
    return term_with(builder->pool, selection->value, ACTION_EQUAL, position);
}

struct term *operand_value(struct builder *builder, const struct operand *operand)
{
    if (operand->kind == OPERAND_DATA && builder->translation->model->runtime == UML_RUNTIME_PAPYRUS_RT)
        return operand_value(builder, payload_data(builder, NULL));
    if (operand->kind == OPERAND_NEW_TIMER)
        return term_integer(builder->pool, 1);
    /* A character of a string has a value, but no variable of its own. */
    if (operand->kind == OPERAND_OPAQUE && operand->value != NULL && !operand->is_address)
        return operand->value;
    if (operand->kind == OPERAND_SCALAR && (!operand->is_address || operand->value->sort == SORT_STRING))
        return operand->value;
    if (operand->kind != OPERAND_SELECTION || operand->is_address)
        return term_unknown(builder->pool, SORT_INTEGER, operand->name != NULL ? operand->name : "a pointer");
    unsigned i = operand->members->len - 1;
    struct term *value = operand_value(builder, operand->members->pdata[i]);
    while (i-- > 0)
        value = term_conditional(builder->pool, is_selected(builder, operand, i),
                                 operand_value(builder, operand->members->pdata[i]), value);
    return value;
}

struct term *operand_truth(struct builder *builder, const struct operand *operand)
{
    struct term *truth = term_convert(builder->pool, operand_value(builder, operand), SORT_BOOLEAN);
    if (operand->null_flag != NULL)
        return term_operation(builder->pool, ACTION_AND, term_not(builder->pool, null_test(builder, operand)),
                              truth);
    /* In early versions of Papyrus-RT, rtdata is the value, and in later ones a pointer to it. */
    return operand->kind == OPERAND_DATA
               ? term_operation(builder->pool, ACTION_OR, truth,
                                term_unknown(builder->pool, SORT_BOOLEAN, "whether rtdata is a pointer"))
               : truth;
}

struct term *operand_nanoseconds(struct builder *builder, const struct operand *operand)
{
    const struct uml_type *type = operand_shape(operand)->type;
    if (type == NULL || type->kind != UML_TYPE_TIMESPEC)
        return NULL;
    struct term *seconds = operand_value(builder, part_at(builder, operand, 0));
    return term_operation(builder->pool, ACTION_ADD,
                          term_with(builder->pool, seconds, ACTION_MULTIPLY, ONE_UNIT),
                          operand_value(builder, part_at(builder, operand, 1)));
}

static void store_value(struct builder *builder, const struct operand *target, struct term *value,
                        struct term *condition)
{
    struct uml_pool *pool = builder->pool;
    if (target->variable != NULL) {
        value = term_convert(pool, value, target->variable->sort);
        build_assign(builder, target->variable, term_conditional(pool, condition, value, target->value));
    }
    for (unsigned i = 0; target->kind == OPERAND_SELECTION && i < target->members->len; i++)
        store_value(builder, target->members->pdata[i], value,
                    term_operation(pool, ACTION_AND, condition, is_selected(builder, target, i)));
}

static void store_scalar(struct builder *builder, const struct operand *target, const struct operand *source)
{
    const struct operand *shape = operand_shape(target);
    bool is_timer = shape->type != NULL && shape->type->kind == UML_TYPE_TIMER_ID;
    struct term *value = source->kind == OPERAND_NEW_TIMER ? timer_adopt(builder, source, target)
                                                           : arithmetic_convert(builder, source, shape->type);
    const GPtrArray *read = operand_variables(builder, source);
    UML_EACH (struct variable, variable, read)
        variable->is_copied |= is_timer;
    text_note_copy(builder, target, source);
    if (target->kind == OPERAND_SELECTION)
        value = build_snapshot(builder, "value", term_convert(builder->pool, value, shape->value->sort));
    store_value(builder, target, value, term_boolean(builder->pool, true));
}

/* An object of one class is stored in one of another: cut down to its base, or given to a constructor. */
static void store_converted(struct builder *builder, const struct operand *target,
                            const struct operand *source)
{
    const struct uml_class *class = scope_class(target);
    if (uml_class_is_a(object_class(source), class) && !source->is_address) {
        UML_EACH (const struct uml_variable, member, class->attributes) {
            const struct operand *own = operand_member(builder, source, member->name);
            const struct operand *place = operand_member(builder, target, member->name);
            if (place != NULL)
                operand_store(builder, place, own != NULL ? own : operand_opaque(builder, member->name));
        }
        return;
    }
    operand_store(builder, operand_opaque(builder, class->name), source);
    operand_forget(builder, target, pool_format(builder->pool, "a conversion to %s", class->name));
}

/* The list may be made of the target's own members. */
static void store_list(struct builder *builder, const struct operand *target, const struct operand *list)
{
    struct operand *made = storage_new(builder, target->name, operand_shape(target)->type, 1, NULL);
    object_initialise(builder, made, list->members);
    operand_store(builder, target, made);
}

static bool is_computed_time(struct builder *builder, const struct operand *time)
{
    if (time->type != &TIMESPEC)
        return false;
    const struct term *nanoseconds = operand_value(builder, part_at(builder, time, 1));
    return nanoseconds->kind != TERM_CONSTANT || nanoseconds->value < 0;
}

/* Carrying whole seconds hides the common divisor of delays, so it is done only where code could tell. */
static void store_time(struct builder *builder, const struct operand *target, const struct operand *source)
{
    struct uml_pool *pool = builder->pool;
    struct term *seconds = operand_value(builder, part_at(builder, source, 0)),
                *rest = operand_value(builder, part_at(builder, source, 1));
    if (builder->splits_time == NULL)
        builder->splits_time = behaviour_variable(builder->behaviour, "splits time", SORT_BOOLEAN, NULL);
    struct term *floored = term_conditional(pool, term_with(pool, rest, ACTION_LESS, 0),
                                            term_with(pool, rest, ACTION_SUBTRACT, ONE_UNIT - 1), rest);
    struct term *carry =
        term_conditional(pool, builder_read(builder, builder->splits_time),
                         term_with(pool, floored, ACTION_DIVIDE, ONE_UNIT), term_integer(pool, 0));
    store_scalar(builder, part_at(builder, target, 0),
                 operand_of(builder, term_operation(pool, ACTION_ADD, seconds, carry)));
    store_scalar(builder, part_at(builder, target, 1),
                 operand_of(builder, term_operation(pool, ACTION_SUBTRACT, rest,
                                                    term_with(pool, carry, ACTION_MULTIPLY, ONE_UNIT))));
}

/* The nanoseconds of a computed time may rest on the seconds that are about to be replaced. */
static const struct operand *settled(struct builder *builder, const struct operand *target,
                                     const struct operand *source)
{
    if (source->type != &TIMESPEC)
        return source;
    struct term *rest = operand_value(builder, part_at(builder, source, 1));
    const GPtrArray *seconds = operand_variables(builder, part_at(builder, target, 0));
    UML_EACH (const struct variable, variable, seconds)
        if (term_reads(rest, variable))
            return operand_timespec(builder, operand_value(builder, part_at(builder, source, 0)),
                                    build_snapshot(builder, "nanoseconds", rest));
    return source;
}

/* `int k = {3}`, `int k = {}` and `char b[4] = {"ab"}` */
static const struct operand *unbraced(struct builder *builder, const struct operand *target,
                                      const struct operand *source)
{
    const struct operand *shape = operand_shape(target);
    if (!source->is_list || source->members->len > 1)
        return source;
    if (source->members->len == 0)
        return shape->kind == OPERAND_SCALAR && !text_is_pointer(builder, shape->type)
                   ? operand_of(builder, term_constant(builder->pool, shape->value->sort, 0))
                   : source;
    const struct operand *only = source->members->pdata[0];
    bool is_text = operand_value(builder, only)->sort == SORT_STRING;
    return shape->kind == OPERAND_SCALAR || (is_text && characters_are(shape)) ? only : source;
}

void operand_store(struct builder *builder, const struct operand *target, const struct operand *source)
{
    source = settled(builder, target, source);
    target = target->original != NULL ? target->original : target;
    source = unbraced(builder, target, source);
    if (characters_are(target) && characters_of(builder, source) != NULL)
        source = characters_of(builder, source);
    const struct operand *shape = operand_shape(target), *given = operand_shape(source);
    if (shape->kind == OPERAND_SCALAR) {
        store_scalar(builder, target, source);
    } else if (shape->kind != OPERAND_RECORD && shape->kind != OPERAND_ARRAY) {
        struct term *is_null = null_test(builder, source);
        if (source->null_flag != NULL)
            is_null = build_snapshot(builder, "is null", is_null);
        if (source->is_address || source->kind == OPERAND_ARRAY || source->kind >= OPERAND_PORT ||
            (source->kind == OPERAND_OPAQUE && source->value == NULL) ||
            scope_is_reference(builder, shape->type))
            operand_escape(builder, source);
        if (shape->kind == OPERAND_OPAQUE)
            operand_overwrite(builder, target, target->name);
        null_set(builder, target, is_null);
    } else if (source->kind == OPERAND_DATA && shape->type != NULL) {
        operand_store(builder, target, payload_data(builder, shape->type));
    } else if (source->kind == OPERAND_ARRAY && shape->type != NULL && shape->type->class != NULL) {
        store_list(builder, target, source);
    } else if (is_computed_time(builder, source) && operand_nanoseconds(builder, target) != NULL) {
        store_time(builder, target, source);
    } else if (object_class(target) != NULL && object_class(source) != NULL &&
               (object_class(target) != object_class(source) ||
                scope_class(target) != object_class(target))) {
        store_converted(builder, target, source);
    } else if (given->kind != OPERAND_RECORD && given->kind != OPERAND_ARRAY) {
        if (source->is_address)
            operand_escape(builder, source);
        operand_forget(builder, target, source->name);
    } else {
        for (unsigned i = 0; i < shape->members->len; i++)
            if (i < given->members->len)
                operand_store(builder, part_at(builder, target, i), part_at(builder, source, i));
            else
                object_initialise(builder, part_at(builder, target, i), uml_pool_list(builder->pool));
    }
}

struct operand *operand_copy(struct builder *builder, const struct operand *operand, enum copying copying)
{
    const struct operand *shape = operand_shape(operand);
    if (shape->kind <= OPERAND_SCALAR && shape->value != NULL &&
        (shape->variable == NULL || shape->type == NULL))
        return arithmetic_result(builder, build_snapshot(builder, "copy", operand_value(builder, operand)),
                                 operand, operand);
    if (shape->type == NULL || (shape->kind != OPERAND_SCALAR && shape->kind != OPERAND_RECORD))
        return operand_new(builder, *operand);
    struct operand *copy = storage_new(builder, "copy", shape->type, 1, NULL);
    if (copying == COPY_BUFFERS)
        text_detach(builder, copy);
    operand_store(builder, copy, operand);
    operand_fix(builder, copy, operand);
    return copy;
}

void operand_fix(struct builder *builder, struct operand *storage, const struct operand *value)
{
    const struct operand *items =
        characters_are(storage) && value->kind != OPERAND_ARRAY ? characters_of(builder, value) : value;
    for (unsigned i = 0; storage->kind == OPERAND_ARRAY && items != NULL && items->kind == OPERAND_ARRAY &&
                         i < MIN(storage->members->len, items->members->len);
         i++)
        operand_fix(builder, storage->members->pdata[i], items->members->pdata[i]);
    if (storage->kind != OPERAND_SCALAR || value->kind == OPERAND_NEW_TIMER ||
        operand_value(builder, value)->kind != TERM_CONSTANT)
        return;
    struct term *constant = term_convert(builder->pool, arithmetic_convert(builder, value, storage->type),
                                         storage->variable->sort);
    if (variable_holds(storage->variable, constant))
        storage->value = constant;
}

void operand_forget(struct builder *builder, const struct operand *operand, const char *why)
{
    null_forget(builder, operand);
    const GPtrArray *variables = operand_variables(builder, operand);
    UML_EACH (struct variable, variable, variables)
        if (!variable->is_constant)
            build_assign(builder, variable,
                         term_unknown(builder->pool, variable->sort, why != NULL ? why : "outside code"));
}

struct operand *operand_referred(struct builder *builder, const struct operand *operand)
{
    if (operand->is_transient && operand_value(builder, operand)->kind != TERM_CONSTANT)
        return operand_opaque(builder, "a reference to one of two things");
    return operand_new(builder, operand->original != NULL ? *operand->original : *operand);
}

void operand_overwrite(struct builder *builder, const struct operand *operand, const char *why)
{
    text_note_overwritten(builder, operand);
    operand_forget(builder, operand, why);
}

/* RTist's way for another thread to reach a capsule: it has an external port, and its operations only raise
 * that. */
static bool is_made_to_be_raised(const struct uml_class *class)
{
    unsigned raising = 0;
    UML_EACH (const struct uml_operation, operation, class->operations) {
        g_autoptr(GRegex) pattern = g_regex_new("^\\s*(\\w+)\\.raise\\(\\);\\s*$", 0, 0, NULL);
        g_autoptr(GMatchInfo) match = NULL;
        g_autofree char *name =
            operation->body != NULL && g_regex_match(pattern, operation->body->text, 0, &match)
                ? g_match_info_fetch(match, 1)
                : NULL;
        const struct uml_port *port = name != NULL ? uml_class_port(class, name) : NULL;
        if (port != NULL && port->protocol->kind == UML_PROTOCOL_EXTERNAL)
            raising++;
        else if (!operation->is_constructor && !operation->is_destructor)
            return false;
    }
    return raising > 0;
}

void operand_escape(struct builder *builder, const struct operand *operand)
{
    if (operand->kind == OPERAND_CAPSULE && is_made_to_be_raised(builder->behaviour->class)) {
        build_note(
            builder, NOTE_ABSTRACTION,
            "outside code that is handed the capsule is assumed only to call its operations, which raise an "
            "external port");
        UML_EACH (struct variable, attribute, builder->behaviour->attributes)
            attribute->is_volatile |= !attribute->is_constant;
        return;
    }
    if (operand->kind >= OPERAND_PORT && operand->kind != OPERAND_PART) {
        build_refusal(builder, "code outside the model is handed '%s', so it may send messages",
                      operand->name);
        return;
    }
    if (operand->is_address || operand->null_flag == NULL)
        null_forget(builder, operand);
    const GPtrArray *variables = operand_variables(builder, operand);
    UML_EACH (struct variable, variable, variables)
        variable->is_volatile |= !variable->is_constant;
}

void open_enumerations(struct builder *builder, const struct operand *operand)
{
    const GPtrArray *variables = operand_variables(builder, operand);
    UML_EACH (struct variable, variable, variables)
        variable->is_open = true;
}

void operand_seal(struct builder *builder, const struct operand *operand)
{
    const GPtrArray *variables = operand_variables(builder, operand);
    UML_EACH (struct variable, variable, variables)
        variable->is_constant =
            !text_is_pointer(builder, variable->type) || g_str_has_prefix(variable->type->name, "const ");
}
