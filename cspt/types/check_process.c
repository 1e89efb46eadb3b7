/* The types of dotted values, of prefixes, and of the other process operators. */
#include "cspt/types/checker.h"

/* A dotted value, read from the left. While the front still wants fields, each part is given to it at once,
 * so that an error points at the field. */
struct dotted {
    struct type *whole, **end; /* `end` is NULL until parts have begun to pile up unapplied */
};

static void add_part(struct checker *checker, struct dotted *dotted, struct type *part, struct span span)
{
    struct typing *typing = &checker->typing;
    typing->span = span;
    if (dotted->whole == NULL) {
        struct type *reduced = type_reduce(typing, part);
        dotted->whole = reduced != NULL ? reduced : part;
        return;
    }
    if (dotted->end != NULL || dotted->whole->kind != TYPE_DOTABLE) {
        struct type **end = dotted->end != NULL ? dotted->end : &dotted->whole;
        *end = type_pair(typing, TYPE_DOT, *end, part);
        dotted->end = &(*end)->parts[1];
        return;
    }
    struct type *applied = type_reduce(typing, type_pair(typing, TYPE_DOT, dotted->whole, part));
    if (applied == NULL) {
        struct type *field = NULL, *later = NULL;
        type_split(typing, dotted->whole->parts[0], &field, &later);
        typing->failure = (struct failure){0};
        report_mismatch(checker, (struct equation){field, part, span});
    }
    dotted->whole = applied != NULL ? applied : basic(checker, TYPE_ANY);
}

/* In a pattern, a variable that is not the last takes exactly one field. */
static void add_node(struct checker *checker, struct dotted *dotted, struct node *node, bool last)
{
    bool one_field =
        dotted->whole != NULL && !last && (node->kind == NODE_VARIABLE || node->kind == NODE_WILDCARD);
    struct type *part = fresh(checker, one_field ? CLASS_ONE_FIELD : 0);
    check_node(checker, node, part);
    const char *outer = checker->advice;
    checker->advice = advice_for(checker, node);
    add_part(checker, dotted, part, node->span);
    checker->advice = outer;
}

static void add_nodes(struct checker *checker, struct dotted *dotted, struct node *node, bool last)
{
    if (node->kind != NODE_DOT)
        add_node(checker, dotted, node, last);
    for (size_t i = 0; node->kind == NODE_DOT && i < node->items.count; i++)
        add_node(checker, dotted, node->items.at[i], last && i + 1 == node->items.count);
}

void check_dotted(struct checker *checker, struct node *dotted, struct type *expected)
{
    const char *outer = checker->advice;
    checker->advice = advice_for(checker, dotted);
    struct dotted value = {0};
    add_nodes(checker, &value, dotted, true);
    expect_type(checker, dotted->span, expected, value.whole);
    checker->advice = outer;
}

static void add_field(struct checker *checker, struct dotted *event, struct node *field, bool last)
{
    if (field->left == NULL || field->right == NULL) {
        add_nodes(checker, event, field->left != NULL ? field->left : field->right, last);
        return;
    }
    struct type *member = fresh(checker, 0);
    check_node(checker, field->right, set_of(checker, member));
    check_node(checker, field->left, member);
    add_part(checker, event, member, field->span);
}

/* In CSP+T, `t.a` starts with a time if t is an integer, or has no type yet and stands before a channel. */
static void add_head(struct checker *checker, struct dotted *event, struct node *prefix)
{
    if (prefix->time != TIME_NATIVE || prefix->timing != NULL || prefix->left->kind != NODE_DOT) {
        add_nodes(checker, event, prefix->left, true);
        return;
    }
    struct nodes parts = prefix->left->items;
    struct type *first = infer_type(checker, parts.at[0]);
    bool before_channel = parts.at[1]->kind == NODE_NAME && parts.at[1]->symbol->kind == SYMBOL_CHANNEL;
    if (first->kind == TYPE_INT ||
        (before_channel && (first->kind == TYPE_VARIABLE || first->kind == TYPE_ANY))) {
        expect_type(checker, parts.at[0]->span, basic(checker, TYPE_INT), first);
        prefix->timing = forest_node(checker->forest, NODE_INSTANT, parts.at[0]->span);
        prefix->timing->time = prefix->time;
        prefix->timing->left = node_take_first_part(&prefix->left);
    } else {
        add_part(checker, event, first, parts.at[0]->span);
    }
    for (size_t i = 1; i < parts.count; i++)
        add_node(checker, event, parts.at[i], true);
}

static void check_timing(struct checker *checker, struct node *timing)
{
    struct type *integer = basic(checker, TYPE_INT);
    if (timing == NULL)
        return;
    bool function = timing->kind == NODE_DURATION;
    check_node(checker, timing->left,
               function ? type_pair(&checker->typing, TYPE_FUNCTION, basic(checker, TYPE_EVENT), integer)
                        : integer);
    check_node(checker, timing->right, integer);
}

static void check_prefix(struct checker *checker, struct node *prefix)
{
    check_timing(checker, prefix->timing);
    struct dotted event = {0};
    add_head(checker, &event, prefix);
    struct span span = prefix->left->span;
    for (size_t i = 0; i < prefix->items.count; i++) {
        add_field(checker, &event, prefix->items.at[i], i + 1 == prefix->items.count);
        span.end = prefix->items.at[i]->span.end;
    }
    expect_type(checker, span, basic(checker, TYPE_EVENT), event.whole);
}

/* The two sides of a renaming or a link are events that lack the same fields. */
static void check_pairs(struct checker *checker, struct node *node)
{
    check_statements(checker, node->statements, TYPE_SET);
    for (size_t i = 0; i < node->items.count; i++) {
        struct type *side = type_pair(&checker->typing, TYPE_DOTABLE, fresh(checker, CLASS_OPTIONAL),
                                      basic(checker, TYPE_EVENT));
        check_node(checker, node->items.at[i]->left, side);
        check_node(checker, node->items.at[i]->right, side);
    }
}

static void check_events(struct checker *checker, struct node *events)
{
    if (events != NULL)
        check_node(checker, events, set_of(checker, basic(checker, TYPE_EVENT)));
}

void check_operator(struct checker *checker, struct node *node)
{
    switch (node->kind) {
    case NODE_PREFIX:
        check_prefix(checker, node);
        break;
    case NODE_TIMEOUT:
    case NODE_INSTANTIATE:
        check_timing(checker, node->timing);
        break;
    case NODE_GUARD:
        check_node(checker, node->condition, basic(checker, TYPE_BOOL));
        break;
    case NODE_RENAME:
    case NODE_LINKED:
        check_node(checker, node->left, basic(checker, TYPE_PROC));
        check_pairs(checker, node);
        break;
    case NODE_REPLICATED_SEQUENTIAL:
    case NODE_REPLICATED_LINKED:
        check_statements(checker, node->statements, TYPE_SEQUENCE);
        if (node->left != NULL)
            check_pairs(checker, node->left);
        break;
    default:
        check_statements(checker, node->statements, TYPE_SET);
        check_node(checker, node->left, basic(checker, TYPE_PROC));
        check_events(checker, node->events);
        check_events(checker, node->right_events);
    }
}
