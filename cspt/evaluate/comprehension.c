/* Statements, and the sets and sequences that they generate. */
#include "cspt/evaluate/dot.h"
#include "cspt/evaluate/expression.h"
#include "cspt/evaluate/sequence.h"
#include "cspt/evaluate/set.h"

struct solver {
    struct script *script;
    const struct nodes *statements;
    void (*visit)(struct script *script, const struct node *node, struct list *results);
    const struct node *node;
    struct list *results;
};

static void solve(const struct solver *solver, size_t level);

static void solve_with(const struct solver *solver, size_t level, const struct value *value)
{
    struct script *script = solver->script;
    spend(script, 1);
    size_t mark = script->trail_count;
    if (match(script, solver->statements->at[level]->left, value))
        solve(solver, level + 1);
    trail_undo(script, mark);
}

static void solve(const struct solver *solver, size_t level)
{
    struct script *script = solver->script;
    check_depth(script);
    if (level == solver->statements->count) {
        solver->visit(script, solver->node, solver->results);
        return;
    }
    const struct node *statement = solver->statements->at[level];
    if (statement->kind != NODE_GENERATOR) {
        if (evaluate_condition(script, statement))
            solve(solver, level + 1);
        return;
    }
    const struct value *source = evaluate(script, statement->right);
    script->context.at = statement->right;
    if (kind_of(source) == VALUE_SEQUENCE) {
        for (; source->count > 0; source = sequence_tail(script, source))
            solve_with(solver, level, source->items[0]);
        return;
    }
    source = set_listed(script, source);
    for (size_t i = 0; i < source->count; i++)
        solve_with(solver, level, source->items[i]);
}

void for_each_solution(struct script *script, const struct nodes *statements,
                       void (*visit)(struct script *, const struct node *, struct list *),
                       const struct node *node, struct list *results)
{
    solve(&(struct solver){script, statements, visit, node, results}, 0);
}

static int64_t evaluate_bound(struct script *script, const struct node *bound)
{
    return bound == NULL ? INTEGER_MAXIMUM : integer_of(evaluate_as(script, bound, VALUE_INTEGER));
}

/* What one solution adds to a sequence. */
static const struct value *piece_of(struct script *script, const struct node *node)
{
    if (node->kind == NODE_SEQUENCE_RANGE) {
        int64_t first = evaluate_bound(script, node->left);
        return sequence_range(script, first, evaluate_bound(script, node->right));
    }
    struct list *heads = list_open(script);
    for (size_t i = 0; i < node->items.count; i++)
        list_add(script, heads, delay(script, node->items.at[i]));
    return sequence_from(script, heads, script->empty_sequence);
}

static const struct value *source_sequence(struct script *script, const struct node *generator)
{
    const struct value *source = evaluate(script, generator->right);
    script->context.at = generator->right;
    return kind_of(source) == VALUE_SEQUENCE ? source : set_sequence(script, source);
}

/* Finds the first solution, or with `backing` the next one. `cells` has, for each generator, the cell of its
 * sequence whose head is bound now. */
static bool next_solution(struct script *script, const struct nodes *statements, const struct value **cells,
                          bool backing)
{
    for (size_t level = backing ? statements->count : 0; backing ? level > 0 : level < statements->count;) {
        spend(script, 1);
        level -= backing;
        const struct node *statement = statements->at[level];
        if (statement->kind != NODE_GENERATOR) {
            backing = backing || !evaluate_condition(script, statement);
            level += !backing;
            continue;
        }
        cells[level] = backing ? sequence_tail(script, cells[level]) : source_sequence(script, statement);
        backing = true;
        if (cells[level]->count > 0) {
            backing = !match(script, statement->left, cells[level]->items[0]);
            level++;
        }
    }
    return !backing;
}

/* Closes `state`, which holds the items of a THUNK_SOLUTIONS. */
static const struct value *lazy_solutions(struct script *script, const struct node *node, struct list *state,
                                          bool resuming)
{
    size_t mark = script->trail_count;
    const struct value **cells = state->values + state->count - node->statements.count;
    const struct value *piece = script->empty_sequence;
    for (; piece->count == 0 && next_solution(script, &node->statements, cells, resuming); resuming = true)
        piece = piece_of(script, node);
    trail_undo(script, mark);
    if (piece->count > 0)
        return sequence_append(script, piece, value_from(script, VALUE_THUNK, THUNK_SOLUTIONS, node, state));
    list_close(script, state);
    return piece;
}

static const struct value *first_solutions(struct script *script, const struct node *node)
{
    struct list *state = list_open(script);
    capture(script, state, node);
    for (size_t i = 0; i < node->statements.count; i++)
        list_add(script, state, script->empty_sequence);
    return lazy_solutions(script, node, state, false);
}

const struct value *resume_solutions(struct script *script, const struct value *thunk)
{
    const struct node *node = thunk->node;
    const struct value *const *cells = restore(script, node, thunk->items);
    for (size_t i = 0; i < node->statements.count; i++)
        if (node->statements.at[i]->kind == NODE_GENERATOR)
            match(script, node->statements.at[i]->left, cells[i]->items[0]);
    struct list *state = list_open(script);
    list_add_all(script, state, thunk->items, thunk->count);
    return lazy_solutions(script, node, state, true);
}

static void add_members(struct script *script, const struct node *node, struct list *members)
{
    for (size_t i = 0; i < node->items.count; i++)
        list_add(script, members, evaluate(script, node->items.at[i]));
}

static void add_sets(struct script *script, const struct node *node, struct list *sets)
{
    if (node->kind == NODE_SET_RANGE) {
        int64_t low = evaluate_bound(script, node->left);
        list_add(script, sets, set_interval(script, low, evaluate_bound(script, node->right)));
    }
    for (size_t i = 0; i < node->items.count; i++) {
        const struct value *prefix = evaluate(script, node->items.at[i]);
        script->context.at = node->items.at[i];
        list_add(script, sets, productions(script, prefix));
    }
}

static bool draws_endlessly(struct script *script, const struct nodes *statements)
{
    if (statements->count == 0 || statements->at[0]->kind != NODE_GENERATOR)
        return false;
    const struct value *source = evaluate(script, statements->at[0]->right);
    return kind_of(source) == VALUE_RULE && set_size(script, source) == SET_ENDLESS;
}

const struct value *evaluate_collection(struct script *script, const struct node *node)
{
    if (node->kind == NODE_SEQUENCE || node->kind == NODE_SEQUENCE_RANGE)
        return node->statements.count == 0 ? piece_of(script, node) : first_solutions(script, node);
    /* Only a range or a name is looked at twice, so that nested comprehensions stay linear. */
    const struct node *source = node->statements.count > 0 ? node->statements.at[0]->right : NULL;
    if (node->kind == NODE_SET && source != NULL &&
        (source->kind == NODE_SET_RANGE || source->kind == NODE_NAME) &&
        draws_endlessly(script, &node->statements))
        return set_rule(script, RULE_STREAM, (const struct value *[]){first_solutions(script, node)}, 1);
    struct list *results = list_open(script);
    for_each_solution(script, &node->statements, node->kind == NODE_SET ? add_members : add_sets, node,
                      results);
    script->context.at = node;
    return node->kind == NODE_SET ? set_from(script, results) : set_union(script, results);
}
