/* C++ leaves open the order in which operands and arguments are evaluated, and its versions differ on `<<`
 * and on assignments. Each operand is built apart. Those that affect one another then run in every order,
 * chosen by a guess, and each is read as it runs. Operators on numbers are looked through, so `a() + b() +
 * c()` has three operands and six orders. */
#include "umlrt-import/lower/code.h"

struct part {
    const struct action_expression *expression;
    bool is_read; /* false for what is assigned to, and for the object of a call */
    struct aside code;
    GHashTable *read, *written; /* sets of struct variable */
    bool has_event, may_throw, interferes;
    struct variable *is_done;
};

static void release_part(void *data)
{
    struct part *part = data;
    g_clear_pointer(&part->read, g_hash_table_unref);
    g_clear_pointer(&part->written, g_hash_table_unref);
}

static bool is_plain_operator(struct builder *builder, const struct action_expression *expression)
{
    enum action_operator operation = expression->operator;
    if (expression->kind == ACTION_UNARY)
        return operation <= ACTION_COMPLEMENT;
    return expression->kind == ACTION_BINARY && operation < ACTION_AND && operation != ACTION_SHIFT_LEFT &&
           operation != ACTION_SHIFT_RIGHT && !library_is_random(builder, expression);
}

static void add_parts(struct builder *builder, GArray *parts, const struct action_expression *expression,
                      bool is_read)
{
    if (expression == NULL)
        return;
    if (is_plain_operator(builder, expression)) {
        add_parts(builder, parts, expression->left, true);
        add_parts(builder, parts, expression->right, true);
        g_hash_table_insert(builder->frame->operands, (void *)expression, NULL);
    } else {
        struct part part = {.expression = expression, .is_read = is_read};
        g_array_append_val(parts, part);
    }
}

static void list_parts(struct builder *builder, GArray *parts, const struct action_expression *whole)
{
    const struct action_expression *left = whole->left;
    if (whole->kind == ACTION_ASSIGN) {
        add_parts(builder, parts, whole->right, true);
        add_parts(builder, parts, left, false);
    } else if (whole->kind == ACTION_CALL) {
        if (left->kind != ACTION_NAME)
            add_parts(builder, parts, left->kind == ACTION_MEMBER ? left->left : left, false);
    } else if (whole->kind != ACTION_NEW) {
        add_parts(builder, parts, left, whole->kind != ACTION_INDEX);
        add_parts(builder, parts, whole->right, true);
    }
    UML_EACH (const struct action_expression, argument, whole->arguments)
        add_parts(builder, parts, argument, true);
}

static void add_reads(struct part *part, const struct term *term)
{
    if (term == NULL)
        return;
    if (term->variable != NULL)
        g_hash_table_add(part->read, term->variable);
    add_reads(part, term->condition);
    add_reads(part, term->left);
    add_reads(part, term->right);
}

static void add_place(struct term **place, void *part)
{
    add_reads(part, *place);
}

/* An array is passed by its address. */
static bool is_value(const struct operand *operand)
{
    return !operand->is_address && (operand->kind == OPERAND_RECORD ||
                                    (operand->kind <= OPERAND_SELECTION && operand->value != NULL));
}

static void add_value(struct part *part, const struct operand *value)
{
    add_reads(part, value->value);
    for (unsigned i = 0; value->members != NULL && i < value->members->len; i++)
        add_value(part, value->members->pdata[i]);
}

static void find_accesses(struct builder *builder, struct part *part)
{
    part->read = g_hash_table_new(NULL, NULL);
    part->written = g_hash_table_new(NULL, NULL);
    for (unsigned i = part->code.first_node; i < part->code.end_node; i++) {
        struct node *node = builder->built->pdata[i];
        node_visit_terms(node, add_place, part);
        if (node->kind == NODE_ASSIGN && node->variable != builder->changed)
            g_hash_table_add(part->written, node->variable);
        part->has_event |= node->kind == NODE_DELAY || node->kind == NODE_WAIT ||
                           (node->kind == NODE_EMIT && node->event->channel->role != ROLE_RANDOM);
    }
    if (part->is_read && is_value(part->code.value))
        add_value(part, part->code.value);
}

static bool meets(GHashTable *some, GHashTable *others)
{
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, some);
    for (void *variable; g_hash_table_iter_next(&iterator, &variable, NULL);)
        if (g_hash_table_contains(others, variable))
            return true;
    return false;
}

static bool affects(const struct part *part, const struct part *other)
{
    bool acts = part->has_event || g_hash_table_size(part->written) > 0;
    return (part->has_event && other->has_event) || (acts && other->may_throw) ||
           meets(part->written, other->read) || meets(part->written, other->written);
}

/* Tells whether any do. */
static bool mark_interfering(struct builder *builder, struct part *parts, unsigned count)
{
    bool is_any = false;
    for (unsigned i = 0; i < count; i++)
        find_accesses(builder, &parts[i]);
    for (unsigned i = 0; i < count; i++)
        for (unsigned k = 0; k < count && parts[i].code.first != parts[i].code.last; k++)
            if (i != k && affects(&parts[i], &parts[k]))
                is_any = parts[i].interferes = parts[k].interferes = true;
    return is_any;
}

static void free_places(void *places)
{
    g_array_unref(places);
}

void order_note_call(struct builder *builder)
{
    struct frame *frame = builder->frame;
    if (frame->calls == NULL)
        frame->calls = uml_pool_keep(builder->pool, g_array_new(FALSE, FALSE, sizeof(unsigned)), free_places);
    g_array_append_val(frame->calls, builder->built->len);
}

/* Whether it matters that `other` may run between two calls of the part, as in `f(a(), b()) + c()`. */
static bool may_be_split(struct builder *builder, const struct part *part, const struct part *other)
{
    const GArray *calls = builder->frame->calls;
    unsigned from = part->code.first_node, clashes = 0;
    for (unsigned i = 0; calls != NULL && i < calls->len; i++) {
        unsigned to = g_array_index(calls, unsigned, i);
        if (to <= from || to > part->code.end_node)
            continue;
        struct part piece = {.code = {.first_node = from, .end_node = to}};
        find_accesses(builder, &piece);
        clashes += affects(&piece, other) || affects(other, &piece);
        release_part(&piece);
        from = to;
    }
    return clashes > 1;
}

static void refuse_splitting(struct builder *builder, const struct part *parts, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        for (unsigned k = 0; k < count && parts[i].interferes; k++)
            if (i != k && parts[k].interferes && may_be_split(builder, &parts[i], &parts[k])) {
                build_refusal(builder,
                              "C++ may evaluate '%s' between the calls in '%s', and they affect one another",
                              expression_text(builder, parts[k].expression),
                              expression_text(builder, parts[i].expression));
                return;
            }
}

/* The same operand, whose value is what it is now. */
static struct operand *read_now(struct builder *builder, const struct operand *operand)
{
    struct operand *read = operand_new(builder, *operand);
    read->original = operand;
    if (operand->kind <= OPERAND_SCALAR && operand->value != NULL)
        read->value = build_snapshot(builder, operand->name, operand->value);
    if (operand->members == NULL)
        return read;
    read->members = uml_pool_list(builder->pool);
    UML_EACH (const struct operand, member, operand->members)
        g_ptr_array_add(read->members, read_now(builder, member));
    return read;
}

/* A loop that runs one more part each time round. */
static void run_in_any_order(struct builder *builder, const struct action_expression *whole,
                             struct part *parts, unsigned count)
{
    struct uml_pool *pool = builder->pool;
    const char *text = pool_format(pool, "the order of evaluation in '%s'", expression_text(builder, whole));
    for (struct part *part = parts; part < parts + count; part++)
        if (part->interferes)
            build_set(builder, part->is_done = builder_temporary(builder, "evaluated", SORT_BOOLEAN), false);
    struct node *head = build_label(builder, NULL);
    build_at(builder, head);
    for (struct part *part = parts; part < parts + count; part++) {
        if (!part->interferes)
            continue;
        struct term *is_last = term_boolean(pool, true);
        for (const struct part *later = part + 1; later < parts + count; later++)
            if (later->interferes)
                is_last = term_operation(pool, ACTION_AND, is_last, builder_read(builder, later->is_done));
        const struct node *before = builder->at;
        struct node *skipped = build_if(builder, term_not(pool, builder_read(builder, part->is_done)));
        before->next->is_counted = true;
        build_unless(builder,
                     term_operation(pool, ACTION_OR, is_last, term_unknown(pool, SORT_BOOLEAN, text)),
                     skipped);
        aside_join(builder, &part->code);
        if (part->is_read && is_value(part->code.value))
            part->code.value = read_now(builder, part->code.value);
        build_set(builder, part->is_done, true);
        build_jump(builder, head);
        builder->at = skipped;
    }
}

void order_operands(struct builder *builder, const struct action_expression *whole)
{
    struct frame *frame = builder->frame;
    if (frame->operands == NULL)
        frame->operands = pool_map(builder->pool);
    if (g_hash_table_remove(frame->operands, whole))
        return;
    g_autoptr(GArray) list = g_array_new(FALSE, FALSE, sizeof(struct part));
    g_array_set_clear_func(list, release_part);
    list_parts(builder, list, whole);
    struct part *parts = (struct part *)list->data;
    unsigned count = list->len, built = builder->built->len;
    for (unsigned i = 0; i < count; i++) {
        unsigned throws = builder->throws;
        parts[i].code = lower_aside(builder, parts[i].expression);
        parts[i].may_throw = builder->throws > throws;
    }
    bool is_open = count > 1 && builder->built->len > built && mark_interfering(builder, parts, count);
    for (unsigned i = 0; i < count; i++)
        if (!parts[i].interferes)
            aside_join(builder, &parts[i].code);
    /* Since C++17, only the operands of other operators than shifts and assignments may interleave. */
    bool is_sequenced = whole->kind != ACTION_BINARY ||
                        whole->operator== ACTION_SHIFT_LEFT || whole->operator== ACTION_SHIFT_RIGHT;
    if (is_open && !is_sequenced)
        refuse_splitting(builder, parts, count);
    if (is_open)
        run_in_any_order(builder, whole, parts, count);
    for (unsigned i = 0; i < count; i++)
        g_hash_table_insert(frame->operands, (void *)parts[i].expression, parts[i].code.value);
}

GPtrArray *lower_arguments(struct builder *builder, const struct action_expression *whole)
{
    order_operands(builder, whole);
    GPtrArray *operands = uml_pool_list(builder->pool);
    UML_EACH (const struct action_expression, argument, whole->arguments)
        g_ptr_array_add(operands, lower_expression(builder, argument));
    return operands;
}
