/* The functions of C++ and of the run-time libraries whose meaning we know, sends and timers apart. */
#include <string.h>

#include "umlrt-import/lower/code.h"
#include "umlrt-import/lower/object.h"
#include "umlrt-import/lower/outside.h"
#include "umlrt-import/lower/service.h"

/* Many names of the libraries are everyday words, which outside code may have its own use for. */
static bool may_be_namesake(struct builder *builder, const char *name)
{
    struct action_traits traits = scope_traits(builder, name);
    if (builder->frame->is_sketch)
        return traits.is_defined || !is_among(name, "abs min max rand assert printf puts");
    /* No function of C takes a reference, and nobody declares one of `std` anew. */
    bool is_other =
        traits.is_function &&
        (traits.references != 0 || is_among(name, "hours minutes seconds milliseconds microseconds now"));
    return traits.is_defined || is_other || is_among(name, "move exchange terminate");
}

bool library_owns(struct builder *builder, const char *name)
{
    name += strspn(name, ":");
    if (bare_name(name) == name)
        return !may_be_namesake(builder, name) && !object_has_operation(builder->frame->self, name);
    g_autofree char *outermost = g_strndup(name, strcspn(name, ":"));
    return is_among(outermost,
                    "std boost chrono this_thread system_clock steady_clock high_resolution_clock SUPER "
                    "numeric_limits RTActor RTDiag RTMemoryUtil RTTimespec UMLRTCapsule UMLRTTimespec") ||
           uml_class_is_a(builder->behaviour->class, scope_named(builder, name));
}

static struct term *argument_value(struct builder *builder, const GPtrArray *arguments, unsigned index)
{
    return index < arguments->len ? operand_value(builder, arguments->pdata[index])
                                  : term_integer(builder->pool, 0);
}

/* Any number from 0 up to, but not including, `count`. */
static struct term *draw(struct builder *builder, struct term *count, const char *text)
{
    struct uml_pool *pool = builder->pool;
    const char *subject = pool_format(pool, "%u", builder->behaviour->channels->len);
    struct channel *channel = behaviour_channel(builder->behaviour, ROLE_RANDOM, subject, NULL);
    struct variable *number = builder_temporary(builder, "random", SORT_INTEGER);
    channel->text = text;
    channel_add_field(channel, "value", SORT_INTEGER, NULL);
    count = build_snapshot(builder, "count", term_convert(pool, count, SORT_INTEGER));
    build_requirement(builder, term_with(pool, count, ACTION_GREATER, 0),
                      pool_format(pool, "'%s' has a divisor below 1", text));
    struct node *node = build_node(builder, NODE_EMIT);
    node->event = event_new(channel);
    node->event->bound[0] = number;
    node->term = count;
    return builder_read(builder, number);
}

bool library_is_random(struct builder *builder, const struct action_expression *expression)
{
    const struct action_expression *call = expression->left;
    return expression->operator== ACTION_REMAINDER && call->kind == ACTION_CALL &&
           call->arguments->len == 0 && call->left->kind == ACTION_NAME &&
           is_among(bare_name(call->left->name), "rand random lrand48") &&
           library_owns(builder, call->left->name);
}

struct operand *library_random(struct builder *builder, const struct action_expression *expression)
{
    const struct operand *count = lower_expression(builder, expression->right);
    struct term *bound = operand_value(builder, count);
    const char *text = expression_text(builder, expression);
    return bound->has_unknown ? operand_opaque(builder, text)
                              : arithmetic_result(builder, draw(builder, bound, text), count, count);
}

static struct operand *duration_of(struct builder *builder, struct term *count, int64_t unit)
{
    struct uml_pool *pool = builder->pool;
    count = term_convert(pool, count, SORT_INTEGER);
    if (unit >= ONE_UNIT)
        return operand_timespec(builder, term_with(pool, count, ACTION_MULTIPLY, unit / ONE_UNIT),
                                term_integer(pool, 0));
    return operand_timespec(builder, term_integer(pool, 0), term_with(pool, count, ACTION_MULTIPLY, unit));
}

static struct operand *call_time(struct builder *builder, const char *name, const GPtrArray *arguments)
{
    static const char *const units[][2] = {{"hours", "h"},
                                           {"minutes", "min"},
                                           {"seconds sleep", "s"},
                                           {"milliseconds Sleep", "ms"},
                                           {"microseconds usleep", "us"},
                                           {"nanoseconds", "ns"}};
    struct operand *time = NULL;
    if (arguments->len == 1 && operand_nanoseconds(builder, arguments->pdata[0]) != NULL &&
        is_among(name, "UMLRTTimespec RTTimespec sleep_for"))
        time = arguments->pdata[0];
    else if (is_among(name, "UMLRTTimespec RTTimespec"))
        time = operand_timespec(builder, argument_value(builder, arguments, 0),
                                argument_value(builder, arguments, 1));
    for (size_t i = 0; i < G_N_ELEMENTS(units) && arguments->len == 1; i++)
        if (is_among(name, units[i][0]))
            time = duration_of(builder, argument_value(builder, arguments, 0), settings_unit(units[i][1]));
    if (!is_among(name, "sleep Sleep usleep sleep_for sleep_until nanosleep"))
        return time;
    if (time != NULL)
        translation_note_time(builder->translation, true, builder->like.span);
    build_delay(builder,
                time != NULL ? operand_nanoseconds(builder, time)
                             : term_unknown(builder->pool, SORT_INTEGER, name),
                0);
    return operand_opaque(builder, name);
}

/* Yields the former value. */
static struct operand *exchange(struct builder *builder, const struct operand *target,
                                const struct operand *value)
{
    struct operand *former = operand_copy(builder, target, COPY_POINTERS);
    operand_store(builder, target, value);
    return former;
}

/* What is moved from is left with any text. */
static struct operand *move(struct builder *builder, struct operand *source)
{
    struct operand *moved = source;
    const GPtrArray *variables = operand_variables(builder, source);
    UML_EACH (struct variable, variable, variables) {
        if (variable->sort != SORT_STRING || text_is_pointer(builder, variable->type) || source->is_address)
            continue;
        moved = moved == source ? operand_copy(builder, source, COPY_POINTERS) : moved;
        moved->is_transient = moved != source;
        build_assign(builder, variable, term_unknown(builder->pool, SORT_STRING, "what has been moved from"));
    }
    return moved;
}

/* The functions that take a reference. Those that are not followed go on to count as outside code. */
static struct operand *call_by_reference(struct builder *builder, const char *name,
                                         const GPtrArray *arguments)
{
    if (arguments->len == 0)
        return NULL;
    struct operand *first = arguments->pdata[0];
    first = first->original != NULL ? operand_new(builder, *first->original) : first;
    name = pool_format(builder->pool, "%.*s", (int)strcspn(name, "<"), name);
    if (strcmp(name, "move") == 0 && arguments->len == 1)
        return move(builder, first);
    bool exchanges = is_among(name, "swap exchange") && arguments->len == 2;
    if (exchanges && operand_shape(first)->type != NULL && !first->is_address && !first->is_transient) {
        struct operand *former = exchange(builder, first, arguments->pdata[1]);
        if (strcmp(name, "swap") == 0)
            operand_store(builder, arguments->pdata[1], former);
        return former;
    }
    UML_EACH (const struct operand, argument, arguments)
        if (exchanges && (argument->is_pointer || argument->is_transient))
            build_refusal(builder, "'%s' changes something that is no plain variable", name);
    bool reads_line = strcmp(name, "getline") == 0 && arguments->len > 1 &&
                      operand_value(builder, arguments->pdata[1])->sort == SORT_STRING;
    if (!reads_line)
        return NULL;
    const struct uml_type *stream = operand_shape(first)->type;
    if (stream == NULL || !is_among(bare_name(stream->name), "ifstream istringstream stringstream"))
        build_pause(builder, "getline()");
    operand_overwrite(builder, arguments->pdata[1], "getline()");
    return operand_opaque(builder, "getline()");
}

static struct operand *call_arithmetic(struct builder *builder, const char *name, const GPtrArray *arguments)
{
    struct uml_pool *pool = builder->pool;
    struct term *first = argument_value(builder, arguments, 0),
                *second = argument_value(builder, arguments, 1);
    /* C's `abs` cuts a real down to a whole number, and C++'s does not. */
    if (is_among(name, "abs labs") && arguments->len == 1 && first->sort <= SORT_INTEGER) {
        const struct operand *negated = arithmetic_apply(
            builder, ACTION_SUBTRACT, operand_of(builder, second), arguments->pdata[0], name);
        return arithmetic_result(
            builder, term_conditional(pool, term_with(pool, first, ACTION_LESS, 0), negated->value, first),
            negated, negated);
    }
    if (strcmp(name, "abs") == 0 && arguments->len == 1)
        return operand_of(builder, term_unknown(pool, SORT_REAL, "abs()"));
    if (is_among(name, "min max") && arguments->len == 2) {
        const struct operand *left = arguments->pdata[0], *right = arguments->pdata[1];
        const struct operand *is_left =
            arithmetic_apply(builder, name[1] == 'i' ? ACTION_LESS : ACTION_GREATER, left, right, name);
        struct operand *chosen =
            arithmetic_either(builder, term_conditional(pool, is_left->value, first, second), left, right);
        chosen->is_transient = true;
        return chosen;
    }
    return NULL;
}

static struct operand *assertion(struct builder *builder, struct term *condition)
{
    build_requirement(builder, condition, "an assertion fails");
    return operand_opaque(builder, "assert");
}

static struct operand *call_capsule(struct builder *builder, const char *name)
{
    if (strcmp(name, "getName") == 0)
        return operand_of(builder, instance_name(builder));
    if (strcmp(name, "getIndex") == 0)
        return operand_of(builder, instance_index(builder));
    if (strcmp(name, "getMsg") == 0)
        return operand_new(builder, (struct operand){.kind = OPERAND_MESSAGE, .name = name});
    if (is_among(name, "context getSlot getController getClass"))
        return operand_new(builder, (struct operand){.kind = OPERAND_RUNTIME, .name = name});
    if (is_among(name, "logMsg unexpectedMessage getTypeName getCurrentStateString getError"))
        return operand_opaque(builder, name);
    return NULL;
}

static struct term *whether_succeeds(struct builder *builder, const char *name)
{
    return term_unknown(builder->pool, SORT_BOOLEAN, pool_format(builder->pool, "whether %s() throws", name));
}

static void check_conversion(struct builder *builder, const char *name, const GPtrArray *arguments)
{
    if (g_str_has_prefix(name, "any_cast") || g_str_has_prefix(name, "lexical_cast"))
        outside_throws(builder, whether_succeeds(builder, name), "bad_cast");
    const struct uml_type *given = arguments->len == 1 ? operand_shape(arguments->pdata[0])->type : NULL;
    if (g_str_has_prefix(name, "get<") && given != NULL && strstr(given->name, "variant<") != NULL)
        outside_throws(builder, whether_succeeds(builder, name), "bad_variant_access");
    if (is_among(name, "div ldiv lldiv") && arguments->len == 2 &&
        argument_value(builder, arguments, 1)->sort <= SORT_INTEGER)
        build_requirement(builder, operand_truth(builder, arguments->pdata[1]),
                          pool_format(builder->pool, "%s() divides by zero", name));
    if (!is_among(name, "stoi stol stoll stoul stoull stof stod stold"))
        return;
    const struct term *text = argument_value(builder, arguments, 0);
    if (arguments->len == 1 && text->kind == TERM_CONSTANT && text->sort == SORT_STRING &&
        g_regex_match_simple("^-?\\d{1,9}(\\.\\d*)?$", builder->translation->strings->pdata[text->value], 0,
                             0))
        return;
    outside_throws(builder, whether_succeeds(builder, name), "invalid_argument");
    outside_throws(builder, whether_succeeds(builder, name), "out_of_range");
}

/* Its `get` waits, and so may its destructor. */
static struct operand *future_of(struct builder *builder, struct operand *result)
{
    result->type = uml_type_named(builder->translation->model, "std::future");
    return result;
}

static void check_bit(struct builder *builder, const struct uml_type *bitset, const char *method,
                      struct term *position)
{
    char *end;
    int64_t size = g_ascii_strtoll(strchr(bitset->name, '<') + 1, &end, 0);
    outside_throws(builder,
                   *end == '>' ? term_within(builder->pool,
                                             term_convert(builder->pool, position, SORT_INTEGER), 0, size - 1)
                               : whether_succeeds(builder, method),
                   "out_of_range");
}

/* The methods of the standard library's classes that throw or wait. NULL unless that is all they do. */
static struct operand *call_standard_method(struct builder *builder, const struct operand *object,
                                            const char *name, const GPtrArray *arguments)
{
    const struct uml_type *type = operand_shape(object)->type;
    const char *text = pool_format(builder->pool, "%s.%s()", object->name, name);
    bool is_future = type != NULL && strstr(type->name, "future") != NULL;
    if (arguments->len == 0 && (strcmp(name, "get_future") == 0 || (is_future && strcmp(name, "share") == 0)))
        return future_of(builder, operand_opaque(builder, text));
    if (is_future && strcmp(name, "get") == 0)
        build_pause(builder, text);
    if (type == NULL || !standard_type(type->name))
        return NULL;
    if (strcmp(name, "at") == 0)
        outside_throws(builder, whether_succeeds(builder, name), "out_of_range");
    if (strstr(type->name, "bitset<") != NULL && is_among(name, "test set reset flip") && arguments->len > 0)
        check_bit(builder, type, name, argument_value(builder, arguments, 0));
    if (strcmp(name, "value") == 0)
        outside_throws(builder, whether_succeeds(builder, name), "bad_optional_access");
    return NULL;
}

struct operand *library_call(struct builder *builder, const char *name, const GPtrArray *arguments)
{
    int64_t limit;
    const char *type;
    if (arguments->len == 0 && standard_constant(name, &limit, &type))
        return operand_of(builder, term_integer(builder->pool, limit));
    name = bare_name(name);
    if (is_among(name, "longjmp siglongjmp fork pthread_exit thrd_exit ExitThread _endthread _endthreadex "
                       "rethrow_exception execl execle execlp "
                       "execv execve execvp")) {
        build_refusal(builder, "'%s' changes which code runs next, and has no translation", name);
        return operand_opaque(builder, name);
    }
    if (standard_ends(name))
        return controller_quit(builder);
    if (standard_signals(name, arguments->len) && !builder->frame->is_sketch)
        outside_may_end(builder, pool_format(builder->pool, "%s()", name));
    builder->translation->may_make_nan |= standard_makes_nan(name);
    if (strcmp(name, "assert") == 0 && arguments->len == 1)
        return assertion(builder, operand_truth(builder, arguments->pdata[0]));
    check_conversion(builder, name, arguments);
    if (strcmp(name, "async") == 0 && arguments->len > 0)
        return future_of(
            builder,
            outside_call(builder, "async()", NULL, arguments,
                         (struct passing){.written = UINT64_MAX, .kept = UINT64_MAX, .waits = true}));
    if (strcmp(name, "now") == 0 && arguments->len == 0)
        return operand_timespec(builder, term_unknown(builder->pool, SORT_INTEGER, TIME_OF_DAY),
                                term_unknown(builder->pool, SORT_INTEGER, TIME_OF_DAY));
    if (is_among(name, "getclock gettimeofday clock_gettime") ||
        (strcmp(name, "time") == 0 && arguments->len == 1)) {
        UML_EACH (const struct operand, argument, arguments)
            operand_forget(builder, argument, TIME_OF_DAY);
        return operand_opaque(builder, TIME_OF_DAY);
    }
    struct operand *result = call_time(builder, name, arguments);
    if (result == NULL)
        result = call_arithmetic(builder, name, arguments);
    if (result == NULL)
        result = call_by_reference(builder, name, arguments);
    if (result == NULL)
        result = text_call(builder, name, arguments);
    return result == NULL && builder->behaviour->class->is_capsule ? call_capsule(builder, name) : result;
}

struct operand *library_method(struct builder *builder, struct operand *object, const char *name,
                               const GPtrArray *arguments)
{
    const struct operand *shape = operand_shape(object);
    if (object->kind == OPERAND_RUNTIME && is_among(name, "abort exit"))
        return controller_halt(builder);
    /* RTist has a variable for the controller of each logical thread. */
    if (object->kind == OPERAND_OPAQUE && shape->type == NULL && strcmp(name, "abort") == 0 &&
        arguments->len == 0 && builder->behaviour->class->is_capsule) {
        struct node *other = build_if(
            builder, term_unknown(builder->pool, SORT_BOOLEAN,
                                  pool_format(builder->pool, "whether %s is a controller", object->name)));
        controller_halt(builder);
        build_at(builder, other);
    }
    if (object->kind == OPERAND_RUNTIME && is_among(name, "name getName slotName getError strerror perror"))
        return operand_opaque(builder, name);
    bool is_log_file = shape->type != NULL && is_among(bare_name(shape->type->name), "ofstream ostream");
    if (is_log_file && is_among(name, "open close flush is_open good fail"))
        return operand_opaque(builder, pool_format(builder->pool, "%s.%s()", object->name, name));
    if (shape->type != NULL && shape->type->kind == UML_TYPE_TIMESPEC && strcmp(name, "count") == 0)
        return operand_opaque(builder, pool_format(builder->pool, "%s.count()", object->name));
    if (object->kind == OPERAND_PART && strcmp(name, "size") == 0)
        return operand_of(builder, term_integer(builder->pool, object->part->count));
    if (strcmp(name, "isValid") == 0 && (shape->kind == OPERAND_SCALAR || shape->kind == OPERAND_NEW_TIMER))
        return timer_is_valid(builder, object);
    if (shape->type != NULL && shape->type->kind == UML_TYPE_CAPSULE_ID &&
        is_among(name, "getRTActor getCapsule"))
        return operand_opaque(builder, pool_format(builder->pool, "%s.%s()", object->name, name));
    if (strcmp(name, "getclock") == 0)
        return library_call(builder, name, arguments);
    struct operand *data =
        is_among(name, "getData getParam") ? operand_member(builder, object, "reply data") : NULL;
    if (data != NULL && term_is(argument_value(builder, arguments, 0), 0)) {
        data = operand_new(builder, *data);
        data->is_address = true;
        return data;
    }
    return shape->kind == OPERAND_SCALAR && shape->value->sort == SORT_STRING
               ? text_method(builder, object, name, arguments)
               : call_standard_method(builder, object, name, arguments);
}
