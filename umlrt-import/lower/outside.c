/* Calls of code that we do not see. It may change, and keep, whatever it is handed, unless its declaration or
 * the standard says otherwise. */
#include "umlrt-import/lower/outside.h"

#include <string.h>

#include "umlrt-import/lower/code.h"
#include "umlrt-import/lower/object.h"
#include "umlrt-import/lower/service.h"

void outside_may_throw(struct builder *builder, const char *text)
{
    if (builder->frame->on_throw == NULL)
        return;
    builder->throws++;
    build_unless(builder,
                 term_not(builder->pool, term_unknown(builder->pool, SORT_BOOLEAN,
                                                      pool_format(builder->pool, "whether %s throws", text))),
                 builder->frame->on_throw);
}

void outside_throws(struct builder *builder, struct term *is_safe, const char *type)
{
    struct frame *frame = builder->frame;
    if (frame->on_throw == NULL) {
        build_requirement(builder, is_safe, pool_format(builder->pool, "std::%s is not caught", type));
    } else if (!term_is(is_safe, true)) {
        builder->throws++;
        g_ptr_array_add(frame->thrown, (char *)type);
        build_unless(builder, is_safe, frame->on_throw);
    }
}

void outside_may_end(struct builder *builder, const char *text)
{
    struct uml_pool *pool = builder->pool;
    struct node *goes_on = build_if(
        builder, term_unknown(pool, SORT_BOOLEAN, pool_format(pool, "whether %s ends the program", text)));
    controller_quit(builder);
    build_at(builder, goes_on);
}

bool outside_may_bind(struct builder *builder, const struct uml_type *type)
{
    if (type == NULL || type->kind != UML_TYPE_OTHER || *type->name == '\0' || uml_type_is_pointer(type))
        return false;
    if (g_str_has_suffix(type->name, "&"))
        return uml_type_is_reference(type);
    struct action_traits traits = scope_traits(builder, type->name);
    if (traits.alias != NULL)
        return traits.alias->is_reference;
    bool is_plain_class =
        traits.is_type && traits.is_method && !traits.is_ambiguous && traits.references == 0;
    return !builder->frame->is_sketch && !is_plain_class && !standard_type(type->name) &&
           !is_among(type->name, "void auto");
}

/* The run-times hand the data of a message to the model's code as const. */
static bool is_payload(struct builder *builder, const struct operand *operand)
{
    const GPtrArray *variables = operand_variables(builder, operand);
    UML_EACH (const struct operand, payload, builder->payloads)
        if (variables->len > 0 &&
            g_ptr_array_find(operand_variables(builder, payload), variables->pdata[0], NULL))
            return true;
    return false;
}

void outside_bind(struct builder *builder, const struct operand *operand)
{
    if (operand->original != NULL)
        operand = operand->original;
    if (operand->kind == OPERAND_ARRAY) {
        UML_EACH (const struct operand, member, operand->members)
            outside_bind(builder, member);
    } else if (operand->is_address || !is_payload(builder, operand)) {
        null_forget(builder, operand);
        operand_escape(builder, operand);
    }
}

/* In other languages than C++, assigning an object or an array gives it a second name. */
static bool is_shared(struct builder *builder, const struct operand *source)
{
    const struct operand *shape = operand_shape(source);
    bool is_object =
        shape->kind == OPERAND_RECORD && shape->type != NULL && shape->type->kind == UML_TYPE_CLASS;
    return builder->frame != NULL && builder->frame->is_sketch &&
           (is_object || shape->kind == OPERAND_ARRAY) && !source->is_list && !is_payload(builder, source);
}

void outside_store(struct builder *builder, const struct operand *target, const struct operand *source)
{
    if (outside_may_bind(builder, operand_shape(target)->type))
        outside_bind(builder, source);
    if (is_shared(builder, source)) {
        outside_bind(builder, source);
        operand_escape(builder, target);
    }
    operand_store(builder, target, source);
}

/* Whether a function that takes it by value can still reach what the model holds. */
static bool is_pointer(const struct builder *builder, const struct operand *argument)
{
    const struct operand *shape = operand_shape(argument);
    if (argument->is_address || shape->kind == OPERAND_ARRAY)
        return true;
    return shape->kind == OPERAND_OPAQUE
               ? argument->array != NULL
               : text_is_pointer(builder, shape->type) && text_may_be_written(argument);
}

static void hand_over(struct builder *builder, const struct operand *argument, uint64_t bit,
                      struct passing passing, const char *text)
{
    if (argument->kind == OPERAND_CAPSULE && !builder->behaviour->class->is_capsule) {
        operand_forget(builder, builder->self, text);
    } else if (argument->kind >= OPERAND_PORT) {
        if (!passing.is_instant)
            operand_escape(builder, argument);
    } else if ((passing.references & bit) != 0 && builder->frame->is_sketch) {
        /* Other languages than C++ pass objects by reference, and nothing else. */
        if (operand_shape(argument)->kind != OPERAND_SCALAR || argument->is_address)
            operand_overwrite(builder, argument, text);
    } else if ((passing.references & bit) != 0) {
        outside_bind(builder, argument);
        text_note_overwritten(builder, argument);
    } else if (is_pointer(builder, argument) && (passing.written & bit) != 0) {
        operand_overwrite(builder, argument, text);
        if ((passing.kept & bit) != 0)
            operand_escape(builder, argument);
    }
}

/* Names the first variable that is lost to it, since a declaration might save that. */
static const char *describe_call(struct builder *builder, const char *text, const GPtrArray *arguments,
                                 uint64_t references)
{
    for (unsigned i = 0; i < MIN(arguments->len, ACTION_LAST_PARAMETER) && !builder->frame->is_sketch; i++) {
        const struct operand *argument = arguments->pdata[i];
        if ((references >> i & 1) != 0 && argument->variable != NULL && !argument->variable->is_constant &&
            !argument->is_address && !is_payload(builder, argument) && strcmp(argument->name, "value") != 0)
            return pool_format(
                builder->pool,
                "%s (which may change '%s' at any time, as no declaration shows that it takes a value)", text,
                argument->variable->name);
    }
    return text;
}

struct operand *outside_call(struct builder *builder, const char *text, const struct operand *object,
                             const GPtrArray *arguments, struct passing passing)
{
    struct operand *result = operand_opaque(builder, text);
    struct operand *reached = operand_new(builder, (struct operand){.kind = OPERAND_ARRAY, .name = text});
    if (passing.waits)
        build_pause(builder, text);
    else if (!passing.is_instant)
        build_note(builder, NOTE_CALL, describe_call(builder, text, arguments, passing.references));
    if (object != NULL) {
        operand_overwrite(builder, object, text);
        g_ptr_array_add(reached->members, (void *)object);
    }
    if (builder->frame->is_sketch && !builder->frame->is_guard && !passing.is_instant)
        UML_EACH (const struct uml_variable, declared, builder->behaviour->class->attributes)
            if (!declared->is_constant)
                operand_forget(builder, operand_member(builder, builder->self, declared->name), text);
    /* Through a `char **`, as in strtol, it may hand back a pointer into another argument. */
    UML_EACH (const struct operand, argument, arguments)
        if (argument->is_address && text_is_pointer(builder, operand_shape(argument)->type))
            passing.kept |= passing.written;
    for (unsigned i = 0; i < arguments->len; i++) {
        const struct operand *argument = arguments->pdata[i];
        const struct term *value = operand_value(builder, argument);
        uint64_t bit = UINT64_C(1) << MIN(i, ACTION_LAST_PARAMETER);
        if (!passing.is_instant && value->kind == TERM_CONSTANT && value->sort == SORT_STRING)
            sketch_stray_word(builder, builder->translation->strings->pdata[value->value]);
        hand_over(builder, argument, bit, passing, text);
        if ((passing.written & bit) != 0 && argument->kind < OPERAND_PORT && is_pointer(builder, argument))
            g_ptr_array_add(reached->members, (void *)argument);
    }
    if (!passing.is_instant)
        outside_may_throw(builder, text);
    /* The result may point into any of them. */
    result->array = operand_variables(builder, reached)->len > 0 ? reached : NULL;
    return result;
}

static struct passing declared_passing(const struct action_traits *traits, unsigned argument_count)
{
    if (argument_count > traits->most_arguments)
        return PASSING_UNKNOWN;
    return (struct passing){
        .references = traits->references, .written = traits->pointers, .kept = traits->pointers};
}

static bool is_input(const struct uml_type *type)
{
    return type != NULL && is_among(bare_name(type->name), "istream istream& iostream");
}

/* The run-times' own locks, whose methods have everyday names. */
static bool takes_lock(const struct uml_type *type, const char *method)
{
    return type != NULL && is_among(method, "take enter") &&
           (strstr(type->name, "Mutex") != NULL || strstr(type->name, "Semaphore") != NULL);
}

static bool reads_outside(const struct operand *object, const char *method)
{
    const struct uml_type *type = operand_shape(object)->type;
    return strcmp(method, "read") == 0 && (g_strcmp0(object->name, "System.in") == 0 ||
                                           (type != NULL && strstr(type->name, "Socket") != NULL));
}

/* Such as `Util::sleep(5)`, `k_sleep(5)` or `Thread.sleep(5)`, whose unit is not known. */
static bool sleeps(const char *name, unsigned argument_count)
{
    if (argument_count != 1)
        return argument_count == 0 && strcmp(name, "sleep") == 0;
    return is_among(name, "sleep msleep usleep Sleep delay Delay k_msleep") ||
           g_str_has_suffix(name, "_sleep") ||
           g_regex_match_simple("^_?(sleep|delay|wait)_?(ms|us|millis|micros|for|until)$", name,
                                G_REGEX_CASELESS, 0);
}

static struct passing method_passing(struct builder *builder, const char *name, const struct operand *object,
                                     unsigned argument_count)
{
    const struct uml_type *type = operand_shape(object)->type;
    struct action_traits traits = scope_traits(builder, name);
    if (type != NULL && (type->kind == UML_TYPE_STRING || standard_type(type->name)))
        return standard_method(name);
    /* A class in a header that was not found may have a method of the same name. */
    bool is_seen = (type != NULL && scope_traits(builder, type->name).is_type) ||
                   !action_lacks_header(scope_parser(builder, builder->frame->self));
    return traits.is_method && is_seen ? declared_passing(&traits, argument_count) : PASSING_UNKNOWN;
}

struct passing outside_passing(struct builder *builder, const char *name, const struct operand *object,
                               unsigned argument_count)
{
    struct action_traits traits = scope_traits(builder, name);
    struct passing passing = PASSING_UNKNOWN;
    if (object != NULL) {
        passing = method_passing(builder, name, object, argument_count);
        passing.waits =
            standard_waits(name) || sleeps(name, argument_count) ||
            takes_lock(operand_shape(object)->type, name) || reads_outside(object, name) ||
            (is_input(operand_shape(object)->type) && !is_among(name, "clear good fail eof bad rdbuf tie"));
        return passing;
    }
    /* A variable that is called holds a lambda, or points to a function. */
    if (lookup_name(builder, name) != NULL)
        return passing;
    if (library_owns(builder, name) && standard_function(bare_name(name), argument_count, &passing))
        return passing;
    if (standard_type(name))
        return PASSING_VALUES;
    if (sleeps(bare_name(name), argument_count) ||
        is_among(name, "cv::waitKey waitKey ros::spin rclcpp::spin") ||
        (builder->frame->is_sketch && is_among(name, "input raw_input prompt")))
        return (struct passing){.written = UINT64_MAX, .waits = true};
    g_autofree char *qualifier = name_qualifier(name);
    bool is_member = traits.is_method && (traits.is_type || scope_traits(builder, qualifier).is_type);
    bool is_ours = *qualifier == '\0' || g_strcmp0(traits.scope, qualifier) == 0 ||
                   !action_lacks_header(scope_parser(builder, builder->frame->self));
    if (is_member || (traits.is_function && is_ours))
        passing = declared_passing(&traits, argument_count);
    /* It may be the library's function after all. */
    struct passing namesake;
    passing.waits =
        !traits.is_defined && standard_function(name, argument_count, &namesake) && namesake.waits;
    return passing;
}
