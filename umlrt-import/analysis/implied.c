/* What the tests on the way to a node have established, as in `if (count > 0) mean = total / count`. The
 * analysis of ranges could not tell this: it comes after unknown values are guessed, and relates no two
 * variables. A check that is implied goes, and an unsigned difference that cannot be negative is marked so.
 */
#include "umlrt-import/analysis/analysis.h"

enum { MOST_FACTS = 12 };

/* Each compares a variable with a constant or with another variable, and holds. */
struct facts {
    const struct term *items[MOST_FACTS];
    unsigned count;
    unsigned arrivals; /* the ways in that have been joined */
};

struct reasoner {
    struct uml_pool *pool;
    const struct facts *facts;
};

static void add_fact(struct facts *facts, const struct term *fact)
{
    if (fact->operation == ACTION_AND) {
        add_fact(facts, fact->left);
        add_fact(facts, fact->right);
    }
    if (!term_is_comparison(fact) || fact->left->sort != SORT_INTEGER || facts->count == MOST_FACTS)
        return;
    const struct variable *left = fact->left->variable, *right = fact->right->variable;
    if (left != NULL && !left->is_volatile &&
        (right != NULL ? !right->is_volatile : fact->right->kind == TERM_CONSTANT))
        facts->items[facts->count++] = fact;
}

static void add_denial(struct uml_pool *pool, struct facts *facts, struct term *term)
{
    if (term->operation == ACTION_OR) {
        add_denial(pool, facts, term->left);
        add_denial(pool, facts, term->right);
    } else if (term_is_comparison(term)) {
        add_fact(facts, term_not(pool, term));
    }
}

static void forget(struct facts *facts, const struct variable *variable)
{
    for (unsigned i = facts->count; variable != NULL && i-- > 0;)
        if (term_reads(facts->items[i], variable))
            facts->items[i] = facts->items[--facts->count];
}

static bool is_implied(const struct facts *facts, const struct term *claim)
{
    if (claim->operation == ACTION_AND)
        return is_implied(facts, claim->left) && is_implied(facts, claim->right);
    if (!term_is_comparison(claim) || claim->left->variable == NULL || claim->right->kind != TERM_CONSTANT)
        return false;
    struct values limits = term_limits(claim->left), bound = term_limits(claim->right);
    struct values failing = values_filter(&limits, term_opposite(claim->operation), &bound);
    for (unsigned i = 0; i < facts->count; i++)
        if (facts->items[i]->left->variable == claim->left->variable &&
            facts->items[i]->right->kind == TERM_CONSTANT) {
            bound = term_limits(facts->items[i]->right);
            failing = values_filter(&failing, facts->items[i]->operation, &bound);
        }
    return values_is_empty(&failing);
}

static bool is_at_least(const struct facts *facts, const struct variable *greater,
                        const struct variable *less)
{
    for (unsigned i = 0; greater != NULL && less != NULL && i < facts->count; i++) {
        const struct term *fact = facts->items[i];
        bool rises = fact->operation == ACTION_LESS || fact->operation == ACTION_LESS_EQUAL;
        if (fact->operation != ACTION_NOT_EQUAL && fact->left->variable == (rises ? less : greater) &&
            fact->right->variable == (rises ? greater : less))
            return true;
    }
    return false;
}

static struct term *mark_difference(struct term *term, void *data)
{
    const struct reasoner *reasoner = data;
    if (term->operation != ACTION_WRAP || term->left->operation != ACTION_SUBTRACT ||
        !is_at_least(reasoner->facts, term->left->left->variable, term->left->right->variable))
        return NULL;
    struct term *marked = term_operation(reasoner->pool, ACTION_WRAP, term->left, term->right);
    marked->is_not_negative = true;
    return marked;
}

static bool counts_up(const struct node *assignment)
{
    const struct term *sum = assignment->term;
    return sum->operation == ACTION_ADD && sum->left->variable == assignment->variable &&
           sum->right->kind == TERM_CONSTANT && sum->right->value > 0;
}

static void mark_bound(bool *may_be_negative, const struct event *event)
{
    for (unsigned i = 0; event != NULL && i < event->channel->fields->len; i++)
        if (event->bound[i] != NULL)
            may_be_negative[event->bound[i]->position] = true;
}

/* By position. Free with g_free. */
static bool *find_negatives(const struct behaviour *behaviour)
{
    bool *may_be_negative = g_new0(bool, behaviour->variables->len + 1);
    UML_EACH (const struct node, node, behaviour->nodes) {
        if (node->kind == NODE_ASSIGN && !counts_up(node) &&
            (node->term->kind != TERM_CONSTANT || node->term->value < 0))
            may_be_negative[node->variable->position] = true;
        mark_bound(may_be_negative, node->event);
        for (unsigned i = 0; node->arms != NULL && i < node->arms->len; i++)
            mark_bound(may_be_negative, ((const struct arm *)node->arms->pdata[i])->event);
    }
    return may_be_negative;
}

static void pass_assignment(struct uml_pool *pool, struct facts *facts, const struct node *node,
                            const bool *may_be_negative)
{
    struct term *assigned = term_variable(pool, node->variable);
    forget(facts, node->variable);
    for (unsigned i = facts->count; node->term->variable != NULL && i-- > 0;)
        if (facts->items[i]->left->variable == node->term->variable)
            add_fact(facts,
                     term_operation(pool, facts->items[i]->operation, assigned, facts->items[i]->right));
    if (counts_up(node) && !may_be_negative[node->variable->position])
        add_fact(facts, term_with(pool, assigned, ACTION_GREATER, 0));
}

static void join(struct facts *facts, const struct facts *more)
{
    unsigned arrivals = facts->arrivals;
    if (arrivals == 0)
        *facts = *more;
    for (unsigned i = facts->count; i-- > 0;) {
        bool is_shared = false;
        for (unsigned k = 0; k < more->count; k++)
            is_shared |= more->items[k] == facts->items[i];
        if (!is_shared)
            facts->items[i] = facts->items[--facts->count];
    }
    facts->arrivals = arrivals + 1;
}

void use_tests(struct behaviour *behaviour)
{
    struct uml_pool *pool = behaviour->translation->pool;
    g_autofree struct facts *all = g_new0(struct facts, behaviour->nodes->len);
    g_autofree bool *may_be_negative = find_negatives(behaviour);
    UML_EACH (struct node, node, behaviour->nodes) {
        /* Nothing is carried round a loop, or past a wait. */
        struct facts facts = all[node->number].arrivals == node->entries && node->kind != NODE_WAIT
                                 ? all[node->number]
                                 : (struct facts){0};
        if (node->kind == NODE_CHECK && is_implied(&facts, node->term))
            node->term = term_boolean(pool, true);
        if (facts.count > 0)
            node_rewrite_terms(pool, node, mark_difference, &(struct reasoner){pool, &facts});
        if (node->kind == NODE_ASSIGN)
            pass_assignment(pool, &facts, node, may_be_negative);
        for (unsigned i = 0; node->event != NULL && i < node->event->channel->fields->len; i++)
            forget(&facts, node->event->bound[i]);
        struct node **next;
        for (unsigned i = 0; (next = node_successor(node, i)) != NULL; i++) {
            struct facts along = node->arms != NULL ? (struct facts){0} : facts;
            if (node->kind == NODE_BRANCH && next == &node->other)
                add_denial(pool, &along, node->term);
            else if (node->kind == NODE_BRANCH)
                add_fact(&along, node->term);
            join(&all[(*next)->number], &along);
        }
    }
    graph_tidy(behaviour);
}
