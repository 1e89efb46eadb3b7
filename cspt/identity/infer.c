/* The sort of each construct. One that is not listed computes with data, so no identity may reach it. */
#include "cspt/base/thread.h"
#include "cspt/identity/sort.h"

static const char SEVERAL_FIELDS[] = "one value stands for several fields; give each field its own";

static struct sort *simple(struct identities *identities, enum sort_kind kind, const struct node *cause)
{
    return sort_new(identities, kind, 0, cause->span);
}

static struct sort *set_of(struct identities *identities, struct sort *member, const struct node *cause)
{
    struct sort *set = sort_new(identities, SORT_SET, 1, cause->span);
    set->parts[0] = member;
    return set;
}

/* Returns `sort`. `node` may be NULL. */
static struct sort *expect(struct identities *identities, const struct node *node, struct sort *sort)
{
    if (node != NULL)
        sort_unify(identities, sort, infer_expression(identities, node), node->span);
    return sort;
}

static struct sort *expect_all(struct identities *identities, struct nodes nodes, struct sort *sort)
{
    for (uint32_t i = 0; i < nodes.count; i++)
        expect(identities, nodes.at[i], sort);
    return sort;
}

static struct sort *event_sets(struct identities *identities, const struct node *cause)
{
    return set_of(identities, simple(identities, SORT_EVENT, cause), cause);
}

static struct sort *note(GArray *occurrences, const struct node *node, struct sort *sort)
{
    g_array_append_val(occurrences, ((struct occurrence){node, sort}));
    return sort;
}

static struct sort *refused(struct identities *identities, const struct node *node, const char *why)
{
    identities_refuse(identities, node->span, "%s", why);
    return simple(identities, SORT_OPEN, node);
}

static struct sort *all_data(struct identities *identities, const struct node *node)
{
    struct sort *data = simple(identities, SORT_DATA, node);
    for (size_t i = 0; i < node_child_count(node); i++)
        expect(identities, node_child(node, i), data);
    return data;
}

static void infer_statements(struct identities *identities, struct nodes statements)
{
    for (uint32_t i = 0; i < statements.count; i++) {
        const struct node *statement = statements.at[i];
        if (statement->kind == NODE_GENERATOR)
            expect(identities, statement->right,
                   set_of(identities, infer_expression(identities, statement->left), statement));
        else
            expect(identities, statement, simple(identities, SORT_DATA, statement));
    }
}

/* `sort` becomes a function of `count` parameters, whose sort is returned. */
static struct sort *as_function(struct identities *identities, struct sort *sort, size_t count,
                                const struct node *cause)
{
    struct sort *function = sort_new(identities, SORT_FUNCTION, count + 1, cause->span);
    sort_unify(identities, sort, function, cause->span);
    return function;
}

static struct sort *applied_to(struct identities *identities, struct sort *sort, const struct node *list)
{
    struct sort *function = as_function(identities, sort, list->items.count, list);
    for (uint32_t i = 0; i < list->items.count; i++)
        expect(identities, list->items.at[i], function->parts[i]);
    return function->parts[list->items.count];
}

static void infer_declaration(struct identities *identities, const struct node *node, struct sort *sort)
{
    if (node->kind == NODE_FUNCTION) {
        for (uint32_t i = 0; i < node->items.count; i++) {
            struct sort *result = sort;
            for (uint32_t k = 0; k < node->items.at[i]->items.count; k++)
                result = applied_to(identities, result, node->items.at[i]->items.at[k]);
            expect(identities, node->items.at[i]->right, result);
        }
    } else if (node->kind == NODE_CHANNEL) {
        struct sort *fields = as_function(identities, sort, node->items.count, node);
        for (uint32_t i = 0; i < node->items.count; i++)
            expect(identities, node->items.at[i], set_of(identities, fields->parts[i], node));
    } else if (node->kind == NODE_NAMETYPE ||
               (node->kind == NODE_BINDING && node->left->kind == NODE_VARIABLE)) {
        expect(identities, node->right, sort);
    } else {
        sort_unify(identities, sort, all_data(identities, node), node->span);
    }
}

/* A definition is analysed when it is first named, so what no component needs is no obstacle. */
static struct sort *symbol_sort(struct identities *identities, const struct symbol *symbol)
{
    struct sort *sort = g_hash_table_lookup(identities->symbols, symbol);
    if (sort != NULL)
        return sort;
    sort = sort_new(identities, SORT_OPEN, 0, symbol->span);
    g_hash_table_insert(identities->symbols, (void *)symbol, sort);
    if (symbol->declaration != NULL) {
        if (symbol->global)
            g_ptr_array_add(identities->roots, symbol->declaration);
        infer_declaration(identities, symbol->declaration, sort);
    }
    return sort;
}

static bool is_name_of(const struct node *node, enum symbol_kind kind)
{
    return node->kind == NODE_NAME && node->symbol->kind == kind;
}

static struct sort *infer_name(struct identities *identities, const struct node *node)
{
    const struct symbol *symbol = node->symbol;
    identities->names_tock |=
        is_tock(symbol) || (symbol->kind == SYMBOL_BUILTIN && symbol->builtin == BUILTIN_EVENTS);
    if (symbol == identities->size)
        return refused(identities, node,
                       "the number of identities is used, other than as the end of their range");
    if (symbol->kind == SYMBOL_BUILTIN) {
        if (symbol->builtin <= BUILTIN_DIV)
            return simple(identities, SORT_PROCESS, node);
        return symbol->builtin == BUILTIN_EVENTS ? event_sets(identities, node)
                                                 : simple(identities, SORT_DATA, node);
    }
    if (symbol->declaration != NULL && symbol->declaration->kind == NODE_FUNCTION)
        return refused(identities, node, "a function is used as a value");
    struct sort *sort = symbol_sort(identities, symbol);
    return symbol->kind == SYMBOL_CHANNEL ? simple(identities, SORT_EVENT, node) : sort;
}

static struct sort *infer_builtin(struct identities *identities, const struct node *node,
                                  enum builtin builtin)
{
    struct sort *data = simple(identities, SORT_DATA, node),
                *process = simple(identities, SORT_PROCESS, node);
    struct sort *member = simple(identities, SORT_OPEN, node), *set = set_of(identities, member, node);
    const struct node *last = node->items.count == 0 ? NULL : node->items.at[node->items.count - 1];
    if (builtin == BUILTIN_UNION || builtin == BUILTIN_INTER || builtin == BUILTIN_DIFF)
        return expect_all(identities, node->items, set);
    if ((builtin == BUILTIN_UNION_ALL || builtin == BUILTIN_INTER_ALL) && last != NULL &&
        last->kind == NODE_SET) {
        /* Taken apart here, so that a set of sets of identities is never a value. */
        infer_statements(identities, last->statements);
        return expect_all(identities, last->items, set);
    }
    if (builtin == BUILTIN_MEMBER || builtin == BUILTIN_EMPTY) {
        expect(identities, builtin == BUILTIN_MEMBER ? node->items.at[0] : NULL, member);
        expect(identities, last, set);
        return data;
    }
    if (builtin == BUILTIN_RUN || builtin == BUILTIN_CHAOS || builtin == BUILTIN_WAIT ||
        builtin == BUILTIN_ERROR) {
        expect(identities, last,
               builtin == BUILTIN_RUN || builtin == BUILTIN_CHAOS ? event_sets(identities, node) : data);
        return builtin == BUILTIN_ERROR ? member : process;
    }
    return expect_all(identities, node->items, builtin >= BUILTIN_SBISIM ? process : data);
}

static struct sort *infer_application(struct identities *identities, const struct node *node)
{
    if (is_name_of(node->left, SYMBOL_BUILTIN))
        return infer_builtin(identities, node, node->left->symbol->builtin);
    if (node->left->kind == NODE_NAME)
        return applied_to(identities, symbol_sort(identities, node->left->symbol), node);
    return applied_to(identities, infer_expression(identities, node->left), node);
}

/* Walks along a channel's fields. Each value is one field; identities_conclude checks that no field of a
 * channel with identities has dots in it. */
struct field_walk {
    struct sort *channel;
    size_t next;
};

static void take_fields(struct identities *identities, struct field_walk *walk, const struct node *node,
                        const struct node *restriction)
{
    bool several = node->kind == NODE_DOT && !is_name_of(node->items.at[0], SYMBOL_CONSTRUCTOR);
    if (several && restriction != NULL)
        refused(identities, node, "one set restricts several fields; give each field its own");
    for (uint32_t i = 0; i < (several ? node->items.count : 1); i++, walk->next++) {
        struct sort *field = walk->next + 1 < walk->channel->part_count ? walk->channel->parts[walk->next]
                                                                        : simple(identities, SORT_DATA, node);
        expect(identities, several ? node->items.at[i] : node, field);
        expect(identities, restriction, set_of(identities, field, node));
    }
}

/* False unless `node` is a channel, perhaps with some of its fields. */
static bool start_fields(struct identities *identities, struct field_walk *walk, const struct node *node)
{
    const struct node *head = node->kind == NODE_DOT ? node->items.at[0] : node;
    if (!is_name_of(head, SYMBOL_CHANNEL))
        return false;
    *walk = (struct field_walk){sort_class(symbol_sort(identities, head->symbol)), 0};
    for (uint32_t i = 1; head != node && i < node->items.count; i++)
        take_fields(identities, walk, node->items.at[i], NULL);
    return true;
}

static void require_all_fields(struct identities *identities, const struct field_walk *walk,
                               const struct node *node)
{
    if (walk->next + 1 < walk->channel->part_count)
        refused(identities, node, SEVERAL_FIELDS);
}

/* Whether the dots go on after the first constructor has all its fields, and so could fill two of a
 * channel's. */
static bool outruns_constructor(const struct node *dotted)
{
    size_t missing = 1;
    for (uint32_t i = 0; i < dotted->items.count; i++, missing--) {
        if (missing == 0)
            return true;
        if (is_name_of(dotted->items.at[i], SYMBOL_CONSTRUCTOR))
            missing += dotted->items.at[i]->symbol->declaration->items.count;
    }
    return false;
}

static struct sort *infer_dot(struct identities *identities, const struct node *node)
{
    struct field_walk walk;
    if (start_fields(identities, &walk, node)) {
        enum node_kind last = node->items.at[node->items.count - 1]->kind;
        if (last == NODE_VARIABLE || last == NODE_WILDCARD)
            require_all_fields(identities, &walk, node);
        return simple(identities, SORT_EVENT, node);
    }
    if (is_name_of(node->items.at[0], SYMBOL_CONSTRUCTOR))
        return outruns_constructor(node) ? refused(identities, node, SEVERAL_FIELDS)
                                         : all_data(identities, node);
    return refused(identities, node,
                   "a dotted value does not begin with the name of a channel or a constructor");
}

static void infer_communication(struct identities *identities, const struct node *prefix)
{
    struct field_walk walk;
    if (!start_fields(identities, &walk, prefix->left)) {
        expect(identities, prefix->left, simple(identities, SORT_EVENT, prefix));
        if (prefix->items.count > 0)
            refused(identities, prefix->left, "an input or output is not on a channel given by its name");
        return;
    }
    for (uint32_t i = 0; i < prefix->items.count; i++) {
        const struct node *field = prefix->items.at[i];
        take_fields(identities, &walk, field->kind == NODE_OUTPUT ? field->right : field->left,
                    field->kind == NODE_OUTPUT ? NULL : field->right);
    }
    require_all_fields(identities, &walk, prefix->left);
}

static bool is_size(const struct identities *identities, const struct node *node)
{
    return node != NULL && node->kind == NODE_NAME && node->symbol == identities->size;
}

/* {k..N}, {k..N-m} and {k..N+m} are the identities. */
static struct sort *infer_range(struct identities *identities, const struct node *node)
{
    const struct node *end = node->right;
    bool shifted = end != NULL && (end->kind == NODE_ADD || end->kind == NODE_SUBTRACT) &&
                   is_size(identities, end->left) && end->right->kind == NODE_INTEGER;
    if (!(shifted || is_size(identities, end)) || node->left->kind != NODE_INTEGER ||
        node->statements.count > 0)
        return all_data(identities, node);
    int64_t offset = !shifted                ? 0
                     : end->kind == NODE_ADD ? end->right->integer
                                             : -end->right->integer,
            first = node->left->integer;
    if (identities->has_range && offset != identities->last_offset)
        return refused(identities, node, "two ranges of identities end differently");
    identities->first = identities->has_range ? MIN(identities->first, first) : first;
    identities->highest_first = MAX(identities->highest_first, first);
    identities->last_offset = offset;
    identities->has_range = true;
    return set_of(identities, simple(identities, SORT_IDENTITY, node), node);
}

static struct sort *infer_process(struct identities *identities, const struct node *node)
{
    struct sort *process = simple(identities, SORT_PROCESS, node);
    bool is_timed = node->kind == NODE_PREFIX || node->kind == NODE_TIMEOUT || node->kind == NODE_INSTANTIATE;
    infer_statements(identities, node->statements);
    expect(identities, node->events,
           node->kind == NODE_GUARD ? simple(identities, SORT_DATA, node) : event_sets(identities, node));
    expect(identities, node->timing,
           is_timed ? simple(identities, SORT_DATA, node) : event_sets(identities, node));
    if (node->kind == NODE_PREFIX)
        infer_communication(identities, node);
    else
        expect(identities, node->left, process);
    return expect(identities, node->right, process);
}

static struct sort *infer_pattern_variable(struct identities *identities, const struct node *node)
{
    struct sort *sort = node->kind == NODE_VARIABLE ? symbol_sort(identities, node->symbol)
                                                    : simple(identities, SORT_OPEN, node);
    g_hash_table_insert(identities->patterns, (void *)node, sort);
    return note(identities->held, node, sort);
}

struct sort *infer_expression(struct identities *identities, const struct node *node)
{
    if (thread_stack_is_low())
        return refused(identities, node, "this is nested too deeply");
    switch (node->kind) {
    case NODE_NEGATE:
    case NODE_INTEGER:
        if (node->kind == NODE_NEGATE && node->left->kind != NODE_INTEGER)
            return all_data(identities, node);
        return note(identities->literals, node, simple(identities, SORT_OPEN, node));
    case NODE_NAME:
        return infer_name(identities, node);
    case NODE_VARIABLE:
    case NODE_WILDCARD:
        return infer_pattern_variable(identities, node);
    case NODE_DOT:
        return infer_dot(identities, node);
    case NODE_SET:
    case NODE_CLOSURE:
        infer_statements(identities, node->statements);
        return set_of(identities,
                      note(identities->held, node,
                           expect_all(identities, node->items, simple(identities, SORT_OPEN, node))),
                      node);
    case NODE_SET_RANGE:
        return infer_range(identities, node);
    case NODE_APPLY:
        return infer_application(identities, node);
    case NODE_LET:
        return infer_expression(identities, node->right);
    case NODE_IF:
        expect(identities, node->condition, simple(identities, SORT_DATA, node));
        return expect(identities, node->right, infer_expression(identities, node->left));
    case NODE_EQUAL:
    case NODE_UNEQUAL:
        expect(identities, node->right, infer_expression(identities, node->left));
        return simple(identities, SORT_DATA, node);
    case NODE_LAMBDA:
        return refused(identities, node, "a function is used as a value");
    case NODE_DOT_PRODUCT:
        return refused(identities, node,
                       "a type is made of dotted values; give the channel a field for each part");
    case NODE_RENAME:
    case NODE_LINKED:
    case NODE_REPLICATED_LINKED:
        return refused(identities, node, "events are renamed or linked");
    default:
        return node->kind >= NODE_PREFIX && node->kind <= NODE_REPLICATED_SEQUENTIAL
                   ? infer_process(identities, node)
                   : all_data(identities, node);
    }
}

void infer_family(struct identities *identities, const struct node *node)
{
    struct sort *family = sort_new(identities, SORT_FUNCTION, node->statements.count + 1, node->span);
    g_hash_table_insert(identities->families, (void *)node->symbol->name, family);
    infer_statements(identities, node->statements);
    for (uint32_t i = 0; i < node->statements.count; i++)
        family->parts[i] = symbol_sort(identities, node->statements.at[i]->left->symbol);
    if (node->kind == NODE_SUBSYSTEM)
        return;
    g_ptr_array_add(identities->roots, (void *)node);
    expect_all(identities, node->items, event_sets(identities, node));
    expect(identities, node->right, simple(identities, SORT_PROCESS, node));
}
