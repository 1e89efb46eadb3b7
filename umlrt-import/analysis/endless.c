/* A loop that does not count may go round for ever with no event, for some values. Its rounds since the last
 * event are counted, so that this is a fault of that loop. No state holds the count. */
#include "umlrt-import/analysis/analysis.h"

enum { MOST_ROUNDS = 20000 };

static bool may_spin_through(const struct node *node)
{
    return node->kind <= NODE_CHECK && !node->is_counted;
}

/* The nodes from `head` on that lead back to it with no event and no counted test. */
static GHashTable *silent_body(const struct behaviour *behaviour, const struct node *head)
{
    GHashTable *body = g_hash_table_new(NULL, NULL);
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (unsigned at = behaviour->nodes->len; at-- > head->number;) {
            struct node *node = behaviour->nodes->pdata[at], **next;
            for (unsigned i = 0; may_spin_through(node) && (next = node_successor(node, i)) != NULL; i++)
                if (*next == head || g_hash_table_contains(body, *next))
                    has_grown |= g_hash_table_add(body, node);
        }
    }
    return body;
}

static void assign_on(struct behaviour *behaviour, struct node **edge, struct variable *variable,
                      struct term *value)
{
    struct node *node = graph_add_node(behaviour, NODE_ASSIGN, *edge);
    node->variable = variable;
    node->term = value;
    node->next = *edge;
    *edge = node;
}

/* Counts one more round, if that is allowed, and goes on to `head`. */
static struct node *next_round(struct behaviour *behaviour, struct node *head, struct variable *rounds)
{
    struct uml_pool *pool = behaviour->translation->pool;
    struct node *check = graph_add_node(behaviour, NODE_CHECK, head);
    check->term = term_with(pool, term_variable(pool, rounds), ACTION_LESS, MOST_ROUNDS);
    check->event =
        event_new(behaviour_channel(behaviour, ROLE_FAULT,
                                    pool_format(pool, "a loop in %s never ends, or not within %d rounds",
                                                head->origin->owner, MOST_ROUNDS),
                                    NULL));
    check->is_kept = true;
    check->next = head;
    assign_on(behaviour, &check->next, rounds, term_with(pool, term_variable(pool, rounds), ACTION_ADD, 1));
    return check;
}

static void limit_rounds(struct behaviour *behaviour, struct node *head)
{
    g_autoptr(GHashTable) body = silent_body(behaviour, head);
    if (!g_hash_table_contains(body, head))
        return;
    struct term *zero = term_integer(behaviour->translation->pool, 0);
    struct variable *rounds = behaviour_variable(behaviour, "rounds", SORT_INTEGER, NULL);
    rounds->is_local = true;
    rounds->values = values_between(0, MOST_ROUNDS);
    struct node *again = next_round(behaviour, head, rounds), **next;
    UML_EACH (struct node, node, behaviour->nodes)
        for (unsigned i = 0; (next = node_successor(node, i)) != NULL; i++)
            if (!g_hash_table_contains(body, node) && g_hash_table_contains(body, *next))
                assign_on(behaviour, next, rounds, zero);
            else if (*next == head)
                *next = again;
    if (behaviour->start == head)
        assign_on(behaviour, &behaviour->start, rounds, zero);
    graph_order(behaviour);
}

void limit_loops(struct behaviour *behaviour)
{
    g_autoptr(GPtrArray) heads = g_ptr_array_new();
    UML_EACH (struct node, node, behaviour->nodes) {
        struct node **next;
        for (unsigned i = 0; may_spin_through(node) && (next = node_successor(node, i)) != NULL; i++)
            if ((*next)->number <= node->number && !g_ptr_array_find(heads, *next, NULL))
                g_ptr_array_add(heads, *next);
    }
    UML_EACH (struct node, head, heads)
        limit_rounds(behaviour, head);
}
