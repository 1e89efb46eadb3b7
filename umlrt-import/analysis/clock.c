/* `getclock(now); timer.informAt(now + delay)` is `timer.informIn(delay)`, provided that no time passes in
 * between. The code from the one to the other is repeated on copies of its variables, with the clock at zero.
 * That gives the delay if the time is linear in the clock, and holds it exactly once. */
#include "umlrt-import/analysis/analysis.h"

/* How often a time holds the clock's seconds, and its nanoseconds. */
#define ONCE (ONE_UNIT + 1)
enum { LONGEST_WAY = 2000 };

/* `term` with the clock at zero, and the factor of the clock in it. */
struct offset {
    struct term *term;
    int64_t weight;
};

struct search {
    struct behaviour *behaviour;
    struct node **before; /* by number: where a node is reached from */
    GHashTable *offsets;  /* by assignment: the struct offset of its variable, which reads the copy */
    GPtrArray *copies;    /* of struct node: assignments to the copies, each with its original as `next` */
};

/* The assignment that gives the variable its value on the one way to `node`, within one instant; or NULL. */
static struct node *find_assignment(const struct search *search, struct node *node,
                                    const struct variable *variable)
{
    for (unsigned steps = 0; steps < LONGEST_WAY && node->entries == 1 && node->number > 0; steps++) {
        node = search->before[node->number];
        if (node->kind == NODE_WAIT || node->kind == NODE_DELAY)
            return NULL;
        if (node->kind == NODE_ASSIGN && node->variable == variable)
            return node;
        for (unsigned i = 0; node->event != NULL && i < node->event->channel->fields->len; i++)
            if (node->event->bound[i] == variable)
                return NULL;
    }
    return NULL;
}

static struct offset offset_of(struct search *search, struct node *node, struct term *term);

static struct offset offset_of_variable(struct search *search, struct node *node, struct term *term)
{
    struct uml_pool *pool = search->behaviour->translation->pool;
    struct node *assignment =
        term->variable->is_volatile ? NULL : find_assignment(search, node, term->variable);
    if (assignment == NULL)
        return (struct offset){term, 0};
    struct offset *offset = g_hash_table_lookup(search->offsets, assignment);
    if (offset != NULL)
        return *offset;
    offset = UML_NEW(pool, struct offset);
    *offset = offset_of(search, assignment, assignment->term);
    g_hash_table_insert(search->offsets, assignment, offset);
    if (offset->weight == 0)
        return *offset = (struct offset){term, 0};
    struct node *copy = graph_add_node(search->behaviour, NODE_ASSIGN, assignment);
    copy->variable = behaviour_variable(search->behaviour, "time of day", SORT_INTEGER, NULL);
    copy->variable->is_local = true;
    copy->term = offset->term;
    copy->next = assignment;
    g_ptr_array_add(search->copies, copy);
    offset->term = term_variable(pool, copy->variable);
    return *offset;
}

/* What is left as it is may still read the clock. It is then unknown, and so is the delay. */
static struct offset offset_of(struct search *search, struct node *node, struct term *term)
{
    struct uml_pool *pool = search->behaviour->translation->pool;
    if (term->kind == TERM_UNKNOWN && g_strcmp0(term->text, TIME_OF_DAY) == 0)
        return (struct offset){term_integer(pool, 0), 1};
    if (term->kind == TERM_VARIABLE)
        return offset_of_variable(search, node, term);
    bool is_sum = term->operation == ACTION_ADD || term->operation == ACTION_SUBTRACT;
    bool is_multiple = term->operation == ACTION_MULTIPLY && term->right->kind == TERM_CONSTANT;
    if (term->kind != TERM_BINARY || term->sort != SORT_INTEGER || !(is_sum || is_multiple))
        return (struct offset){term, 0};
    struct offset left = offset_of(search, node, term->left), right = offset_of(search, node, term->right);
    int64_t weight;
    if (!values_compute(term->operation, left.weight, is_sum ? right.weight : term->right->value, &weight))
        return (struct offset){term, 0};
    return (struct offset){term_operation(pool, term->operation, left.term, right.term), weight};
}

void subtract_clock(struct behaviour *behaviour)
{
    g_autofree struct node **before = g_new0(struct node *, behaviour->nodes->len);
    g_autoptr(GHashTable) offsets = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) copies = g_ptr_array_new();
    struct search search = {behaviour, before, offsets, copies};
    UML_EACH (struct node, node, behaviour->nodes) {
        struct node **next;
        for (unsigned i = 0; (next = node_successor(node, i)) != NULL; i++)
            before[(*next)->number] = node;
    }
    UML_EACH (struct node, node, behaviour->nodes) {
        if (node->kind != NODE_EMIT || !node->event->channel->is_absolute)
            continue;
        struct offset time = offset_of(&search, node, node->event->given[0]);
        node->event->given[0] = time.weight == ONCE
                                    ? time.term
                                    : term_unknown(behaviour->translation->pool, SORT_INTEGER,
                                                   "a time of day that is not plainly now plus a delay");
    }
    UML_EACH (struct node, copy, copies) {
        struct node *place = copy->next;
        copy->next = node_push_down(behaviour, place);
        place->next = copy;
    }
    if (copies->len > 0)
        fold_constants(behaviour);
}
