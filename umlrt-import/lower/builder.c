#include "umlrt-import/lower/object.h"
#include "umlrt-import/lower/service.h"

enum { MOST_NODES = 2000000 };

struct node *build_label(struct builder *builder, const char *name)
{
    struct node *label = graph_add_node(builder->behaviour, NODE_SKIP, &builder->like);
    label->name = name != NULL ? name : label->name;
    return label;
}

struct node *build_node(struct builder *builder, enum node_kind kind)
{
    struct node *node = graph_add_node(builder->behaviour, kind, &builder->like);
    g_ptr_array_add(builder->built, node);
    builder->at->next = node;
    builder->at = build_label(builder, NULL);
    if (kind != NODE_WAIT && kind != NODE_PICK && kind < NODE_REFUSE)
        node->next = builder->at;
    return node;
}

void build_jump(struct builder *builder, struct node *target)
{
    builder->at->next = target;
    builder->at = build_label(builder, NULL);
}

void build_at(struct builder *builder, struct node *label)
{
    builder->at->next = label;
    builder->at = label;
}

void build_unless(struct builder *builder, struct term *condition, struct node *otherwise)
{
    condition = term_convert(builder->pool, condition, SORT_BOOLEAN);
    if (term_is(condition, false)) {
        build_jump(builder, otherwise);
    } else if (!term_is(condition, true)) {
        struct node *branch = build_node(builder, NODE_BRANCH);
        branch->term = condition;
        branch->other = otherwise;
    }
}

struct node *build_if(struct builder *builder, struct term *condition)
{
    struct node *otherwise = build_label(builder, NULL);
    build_unless(builder, condition, otherwise);
    return otherwise;
}

struct node *build_assign(struct builder *builder, struct variable *variable, struct term *value)
{
    struct node *node = build_node(builder, NODE_ASSIGN);
    node->variable = variable;
    variable->is_unset = false;
    variable->last_assigned = builder->translation->node_count;
    node->term = term_convert(builder->pool, value, variable->sort);
    if (variable->is_observed)
        build_set(builder, builder->changed, true);
    return node;
}

void build_set(struct builder *builder, struct variable *variable, int64_t value)
{
    build_assign(builder, variable, term_constant(builder->pool, variable->sort, value));
}

struct term *build_snapshot(struct builder *builder, const char *name, struct term *value)
{
    if (value->kind == TERM_CONSTANT)
        return value;
    struct variable *copy = builder_temporary(builder, name, value->sort);
    struct values limits = term_limits(value);
    if (value->sort == SORT_INTEGER && !value->has_unknown) {
        copy->minimum = CLAMP(values_low(&limits), -LARGEST_VALUE, copy->minimum);
        copy->maximum = CLAMP(values_high(&limits), copy->maximum, LARGEST_VALUE);
    }
    build_assign(builder, copy, value);
    return builder_read(builder, copy);
}

struct event *build_event(struct builder *builder, struct channel *channel)
{
    return build_node(builder, NODE_EMIT)->event = event_new(channel);
}

void build_signal(struct builder *builder, enum role role)
{
    build_event(builder, behaviour_channel(builder->behaviour, role, "", NULL));
}

void build_note(struct builder *builder, enum note_kind kind, const char *text)
{
    struct node *node = build_node(builder, NODE_NOTE);
    node->note = kind;
    node->text = text;
}

void build_refusal(struct builder *builder, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct node *refusal = build_node(builder, NODE_REFUSE);
    refusal->text = pool_keep(builder->pool, g_strdup_vprintf(format, arguments));
    va_end(arguments);
    /* Going on finds the other refusals in the same run. */
    refusal->next = builder->at;
}

void build_check(struct builder *builder, struct term *condition, const char *what)
{
    if (condition != NULL && term_is(condition, true))
        return;
    struct node *node = build_node(builder, condition != NULL ? NODE_CHECK : NODE_FAULT);
    node->term = condition;
    node->event = event_new(behaviour_channel(builder->behaviour, ROLE_FAULT, what, NULL));
}

void build_requirement(struct builder *builder, struct term *condition, const char *what)
{
    const struct node *before = builder->at;
    build_check(builder, condition, what);
    if (before != builder->at)
        before->next->is_kept = before->next->is_guessed = true;
}

void build_overflow_check(struct builder *builder, struct term *result, int64_t low, int64_t high,
                          const char *what)
{
    if (result->sort != SORT_INTEGER || result->has_unknown || term_fits(result, low, high))
        return;
    const struct node *before = builder->at;
    build_check(builder, term_within(builder->pool, result, low, high), what);
    if (before != builder->at)
        before->next->is_overflow = true;
}

void build_delay(struct builder *builder, struct term *least, int64_t spread)
{
    build_check(builder, term_with(builder->pool, least, ACTION_GREATER_EQUAL, 0), "a delay is negative");
    build_signal(builder, ROLE_BUSY);
    struct node *delay = build_node(builder, NODE_DELAY);
    delay->term = least;
    delay->spread = spread;
    delay->event = event_new(behaviour_channel(builder->behaviour, ROLE_READY, "", NULL));
}

void build_pause(struct builder *builder, const char *why)
{
    build_delay(builder, term_unknown(builder->pool, SORT_INTEGER, why), 0);
}

void build_chance_of_crash(struct builder *builder)
{
    if (builder->crashed == NULL)
        return;
    struct node *pick = build_node(builder, NODE_PICK), *survival = build_label(builder, NULL);
    node_add_arm(builder->behaviour, pick, survival);
    node_add_arm(builder->behaviour, pick, builder->at);
    build_signal(builder, ROLE_CRASH);
    build_jump(builder, builder->crashed);
    builder->at = survival;
}

struct variable *builder_flag(struct builder *builder, const char *name, enum sort sort)
{
    struct variable *flag = behaviour_variable(builder->behaviour, name, sort, NULL);
    g_ptr_array_add(builder->flags, flag);
    return flag;
}

struct variable *builder_named_flag(struct builder *builder, const char *name, enum sort sort)
{
    struct variable *flag = g_hash_table_lookup(builder->named_flags, name);
    if (flag == NULL)
        g_hash_table_insert(builder->named_flags, (char *)name, flag = builder_flag(builder, name, sort));
    return flag;
}

struct variable *builder_temporary(struct builder *builder, const char *name, enum sort sort)
{
    struct variable *temporary = behaviour_variable(builder->behaviour, name, sort, NULL);
    temporary->is_local = true;
    return temporary;
}

struct term *builder_read(struct builder *builder, struct variable *variable)
{
    return term_variable(builder->pool, variable);
}

struct term *builder_equals(struct builder *builder, struct variable *variable, int64_t value)
{
    return term_with(builder->pool, builder_read(builder, variable), ACTION_EQUAL, value);
}

struct origin *builder_origin(struct builder *builder, const char *owner, const char *selector,
                              struct span span, struct channel *host)
{
    struct origin *origin = UML_NEW(builder->pool, struct origin);
    *origin =
        (struct origin){.owner = owner, .span = span, .host = host, .calls = uml_pool_list(builder->pool)};
    if (selector != NULL)
        origin->selector =
            pool_format(builder->pool, "%s.%s", behaviour_selector(builder->behaviour), selector);
    return origin;
}

bool builder_has_room(struct builder *builder)
{
    struct translation *translation = builder->translation;
    if (translation->node_count < MOST_NODES)
        return true;
    translation_say(translation, SEVERITY_ERROR, builder->behaviour->class->span,
                    "'%s' is too large to translate: with its operations written out in place, the model has "
                    "over %d steps",
                    builder->behaviour->class->name, MOST_NODES);
    return false;
}

static void free_parser(void *parser)
{
    action_parser_free(parser);
}

struct action_parser *builder_new_parser(struct translation *translation)
{
    struct action_parser *parser = uml_pool_keep(translation->pool, action_parser_new(), free_parser);
    action_parser_search(parser, translation->model->include_folders);
    action_parser_list_headers(parser, translation->headers);
    return parser;
}

struct builder *builder_new(struct behaviour *behaviour)
{
    struct uml_pool *pool = behaviour->translation->pool;
    const struct uml_class *class = behaviour->class;
    struct builder *builder = UML_NEW(pool, struct builder);
    *builder = (struct builder){.translation = behaviour->translation,
                                .pool = pool,
                                .behaviour = behaviour,
                                .like = {.name = "start", .span = class->span},
                                .built = uml_pool_list(pool),
                                .parser = builder_new_parser(behaviour->translation),
                                .records = pool_map(pool),
                                .prefaces = pool_map(pool),
                                .trees = pool_map(pool),
                                .globals = pool_table(pool),
                                .statics = pool_map(pool),
                                .named_flags = pool_table(pool),
                                .receptions = uml_pool_list(pool),
                                .timer_starts = uml_pool_list(pool),
                                .unset_pointers = uml_pool_list(pool),
                                .payloads = uml_pool_list(pool),
                                .flags = uml_pool_list(pool)};
    builder->like.origin =
        builder_origin(builder, pool_format(pool, "'%s'", class->name), NULL, class->span, NULL);
    builder->current = builder_flag(builder, "message", SORT_INTEGER);
    builder->index = builder_flag(builder, "index", SORT_INTEGER);
    builder->caller = builder_flag(builder, "caller", SORT_INTEGER);
    builder->invoked = builder_flag(builder, "invoked", SORT_BOOLEAN);
    builder->changed = builder_flag(builder, "changed", SORT_BOOLEAN);
    builder->prologue = behaviour->start = build_label(builder, NULL);
    builder->at = build_label(builder, NULL);
    builder->entry = builder->at;
    object_declare_self(builder);
    return builder;
}

void builder_finish(struct builder *builder)
{
    timers_finish(builder);
    texts_finish(builder);
    nulls_finish(builder);
    builder->at = builder->prologue;
    builder->like.name = "start";
    UML_EACH (struct variable, flag, builder->flags)
        build_set(builder, flag, 0);
    if (builder->splits_time != NULL)
        build_set(builder, builder->splits_time, builder->is_time_split);
    /* The code of an initial transition may be shared with messages, and read the same variables. */
    UML_EACH (const struct operand, payload, builder->payloads)
        if (builder->behaviour->is_optional)
            operand_forget(builder, payload, "the data of an incarnation");
    build_jump(builder, builder->entry);
}
