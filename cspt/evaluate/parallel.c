/* Building the parallel operators and renaming. */
#include "cspt/evaluate/build.h"
#include "cspt/evaluate/events.h"
#include "cspt/evaluate/expression.h"
#include "cspt/evaluate/set.h"
#include "cspt/process/term.h"

/* In CSP+T a branch does not wait for the others with its choices open: it terminates as soon as it can, by a
 * tau, and then idles. */
static const struct process *build_branch(struct script *script, const struct node *parallel,
                                          const struct node *node)
{
    const struct process *branch = build(script, node);
    if (parallel->time != TIME_NATIVE || branch == script->timed_skip || !term_may_terminate(script, branch))
        return branch;
    script->context.at = node;
    return term_binary(script, PROCESS_SEQUENCE, script->no_events, branch, script->timed_skip);
}

static const struct event_set *alphabet_of(struct script *script, const struct node *parallel,
                                           const struct node *node)
{
    const struct event_set *events = evaluate_events(script, node);
    return parallel->time == TIME_NONE ? events : events_union(script, events, script->only_tock);
}

/* Adds, in turn, each event that begins as the left side does and the event that the right side makes of it.
 */
static void add_pair(struct script *script, const struct node *pair, struct list *events)
{
    const struct value *from = normalise(script, evaluate(script, pair->left));
    const struct value *to = evaluate(script, pair->right);
    script->context.at = pair;
    const struct value *sources = set_listed(script, productions(script, from));
    size_t length = atoms_of(&from).count;
    struct list *image = list_open(script);
    for (size_t i = 0; i < sources->count; i++) {
        struct atoms source = atoms_of(&sources->items[i]);
        image->count = 0;
        add_atoms(script, image, to);
        list_add_all(script, image, source.at + length, source.count - length);
        list_add(script, events, value_integer(event_of(script, sources->items[i])));
        list_add(script, events,
                 value_integer(event_of(script, dot_of(script, image->values, image->count))));
    }
    list_close(script, image);
}

static void add_pairs(struct script *script, const struct node *node, struct list *events)
{
    size_t first = events->count;
    for (size_t i = 0; i < node->items.count; i++)
        add_pair(script, node->items.at[i], events);
    for (size_t i = first; node->time == TIME_NATIVE && i < events->count; i += 2)
        if ((integer_of(events->values[i]) == EVENT_TOCK) !=
                (integer_of(events->values[i + 1]) == EVENT_TOCK) ||
            (integer_of(events->values[i]) == EVENT_TOCK && node->kind != NODE_RENAME))
            fail_about(script, "put the definition in Untimed { }",
                       "tock cannot be renamed or linked in a timed definition", NULL, NULL);
}

const struct process *build_renaming(struct script *script, const struct node *node)
{
    const struct process *operand = build(script, node->left);
    struct list *events = list_open(script);
    for_each_solution(script, &node->statements, add_pairs, node, events);
    script->context.at = node;
    return term_rename(script, operand, events);
}

/* The linked events in turn, as a value. */
static const struct value *evaluate_links(struct script *script, const struct node *node)
{
    struct list *events = list_open(script);
    for_each_solution(script, &node->statements, add_pairs, node, events);
    return value_from(script, VALUE_TUPLE, 0, NULL, events);
}

/* Both sides are renamed to a private event for each link, which is synchronised and hidden. */
static const struct process *link_sides(struct script *script, const struct node *node,
                                        const struct value *links, const struct process *left,
                                        const struct process *right)
{
    script->context.at = node;
    const struct process *sides[] = {left, right};
    struct list *private_events = list_open(script);
    for (size_t i = 0; i < links->count; i += 2) {
        event_id event = event_for_link(script, integer_of(links->items[i]), integer_of(links->items[i + 1]));
        list_add(script, private_events, value_integer(event));
    }
    for (size_t side = 0; side < 2; side++) {
        struct list *events = list_open(script);
        for (size_t i = 0; i < private_events->count; i++) {
            list_add(script, events, links->items[2 * i + side]);
            list_add(script, events, private_events->values[i]);
        }
        sides[side] = term_rename(script, sides[side], events);
    }
    const struct event_set *hidden = events_from(script, private_events);
    const struct event_set *shared = events_union(script, hidden, synchronised_events(script, node));
    const struct process *both = term_with_set(script, PROCESS_PARALLEL, shared, sides, 2);
    return term_with_set(script, PROCESS_HIDE, hidden, &both, 1);
}

/* Adds a branch, and to the list opened next its alphabet or its links. */
static void add_branch(struct script *script, const struct node *node, struct list *branches)
{
    struct list *extras = script->lists[branches->depth + 1];
    list_add(script, branches, build_branch(script, node, node->right));
    if (node->kind == NODE_REPLICATED_ALPHABETISED)
        list_add(script, extras, alphabet_of(script, node, node->events));
    else if (node->kind == NODE_REPLICATED_LINKED)
        list_add(script, extras, evaluate_links(script, node->left));
}

static const struct process *combine_branches(struct script *script, const struct node *node,
                                              const struct list *branches, const struct list *extras)
{
    script->context.at = node;
    if (node->kind == NODE_LINKED || node->kind == NODE_REPLICATED_LINKED) {
        if (branches->count == 0)
            fail(script, "a linked parallel has nothing to range over");
        const struct process *chain = branches->terms[branches->count - 1];
        for (size_t i = branches->count - 1; i-- > 0;)
            chain = link_sides(script, node, extras->values[i], branches->terms[i], chain);
        return chain;
    }
    if (branches->count == 0)
        return node->time == TIME_NONE      ? script->skip
               : node->time == TIME_SECTION ? script->timed_stop
                                            : script->timed_skip;
    if (extras->count > 0)
        return term_alphabetised(script, branches->terms, (const struct event_set *const *)extras->at,
                                 branches->count);
    if (branches->count == 1)
        return branches->terms[0];
    const struct event_set *shared = synchronised_events(script, node);
    script->context.at = node;
    return term_with_set(script, PROCESS_PARALLEL, shared, branches->terms, branches->count);
}

const struct process *build_parallel(struct script *script, const struct node *node)
{
    struct list *branches = list_open(script), *extras = list_open(script);
    if (node->kind >= NODE_REPLICATED_EXTERNAL_CHOICE) {
        for_each_solution(script, &node->statements, add_branch, node, branches);
    } else {
        list_add(script, branches, build_branch(script, node, node->left));
        list_add(script, branches, build_branch(script, node, node->right));
    }
    if (node->kind == NODE_ALPHABETISED) {
        list_add(script, extras, alphabet_of(script, node, node->events));
        list_add(script, extras, alphabet_of(script, node, node->right_events));
    } else if (node->kind == NODE_LINKED) {
        list_add(script, extras, evaluate_links(script, node));
    }
    const struct process *parallel = combine_branches(script, node, branches, extras);
    list_close(script, branches);
    return parallel;
}
