#include "cspt/compile/plan/plan.h"

#include "cspt/base/thread.h"
#include "cspt/compile/chase.h"
#include "cspt/compile/leaf/term_machine.h"

enum {
    /* Past these limits a subterm is a leaf, whatever it holds. */
    DEEPEST = 4000,
    MOST_NODES = 1 << 20,
    MOST_SPLITS = 1024,
    MOST_ENTRIES = 8,
    WIDEST_SPLIT_MENU = 16,
    /* How many terms are looked at in search of a network within a leaf. */
    SEARCHED_TERMS = 64,
    /* A compression is given up beyond so many states. The first is for a machine that may be infinite. */
    COMPRESSED_STATES_ON_DEMAND = 1 << 18,
    COMPRESSED_STATES = 1 << 24,
    COMPRESSED_STATE_BYTES = 512,
};

bool term_switches(const struct process *term)
{
    return term->kind == PROCESS_MENU || term->kind == PROCESS_CHOICE || term->kind == PROCESS_INTERRUPT ||
           term->kind == PROCESS_SEQUENCE || term->kind == PROCESS_EXCEPTION || term->kind == PROCESS_SLIDING;
}

static bool wraps(const struct process *term)
{
    return term->kind == PROCESS_HIDE || term->kind == PROCESS_PROJECT || term->kind == PROCESS_RENAME ||
           term->kind == PROCESS_PRIORITY || term->kind == PROCESS_CHASE;
}

static bool is_network(const struct process *term)
{
    while (wraps(term))
        term = term->operands[0];
    return term->kind == PROCESS_PARALLEL || term->kind == PROCESS_COMPRESS;
}

static bool is_entered(const struct process *term, size_t operand)
{
    return term->kind == PROCESS_MENU || (operand == 1 && term_switches(term) &&
                                          term->kind != PROCESS_CHOICE && term->kind != PROCESS_INTERRUPT);
}

/* NULL if that fails. The error is met again, as a fault, when the term is explored. */
static const struct process *try_unfold(struct compiler *compiler, const struct process *term)
{
    if (faults_find(compiler->faults, term) != EVENT_TAU)
        return NULL;
    struct diagnostics *errors = diagnostics_new();
    const struct process *state = process_unfold(compiler->script, term, errors);
    if (state == NULL && diagnostics_error_count(errors) > 0)
        faults_add(compiler->faults, term, errors);
    diagnostics_free(errors);
    return state;
}

static void count_participants(struct plan_node *node)
{
    node->alphabets = g_ptr_array_new_with_free_func(g_free);
    node->participants = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) shared = g_array_new(FALSE, FALSE, sizeof(event_id));
    g_autofree struct ranges *free_events = plan_free_events();
    for (size_t i = 0; i < node->term->count; i++) {
        const struct event_set *alphabet = node->term->details->alphabets[i];
        g_autofree struct ranges *own = ranges_from_set(alphabet);
        g_ptr_array_add(node->alphabets, ranges_combine(own, RANGES_OR, free_events));
        for (size_t k = 0; k < alphabet->count; k++) {
            void *event = GUINT_TO_POINTER(alphabet->items[k]);
            unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(node->participants, event)) + 1;
            g_hash_table_insert(node->participants, event, GUINT_TO_POINTER(count));
            if (count == 2)
                g_array_append_val(shared, alphabet->items[k]);
        }
    }
    node->set = ranges_from_events((const event_id *)shared->data, shared->len);
}

static void find_set(struct plan_node *node)
{
    const struct process *term = node->term;
    if (term->kind == PROCESS_MENU) {
        node->set = ranges_between(0, 0);
    } else if (term->details->alphabets != NULL) {
        count_participants(node);
    } else if (term->kind == PROCESS_RENAME) {
        g_autofree event_id *renamed = g_new(event_id, term->details->pair_count);
        for (size_t i = 0; i < term->details->pair_count; i++)
            renamed[i] = term->details->pairs[i].from;
        node->set = ranges_from_events(renamed, term->details->pair_count);
    } else if (term->kind == PROCESS_PROJECT) {
        g_autofree struct ranges *kept = ranges_from_set(term->details->set);
        node->set = ranges_between(EVENT_TIMEOUT + 1, EVENT_FIRST_FAULT);
        ranges_update(&node->set, RANGES_MINUS, kept);
    } else {
        node->set = ranges_from_set(term->details->set);
    }
}

static bool set_leaf(struct plan_node *node, struct leaf *leaf)
{
    node->kind = NODE_LEAF;
    node->leaf = leaf;
    if (leaf == NULL)
        return false;
    leaf->starts_late = node->setting.starts_late;
    leaf->pinned = node->setting.pinned;
    leaf->priority_scope = node->setting.priority_scope;
    return true;
}

/* The setting of a network that becomes one leaf of this one. */
static struct setting nested(struct setting setting)
{
    setting.pinned = false;
    setting.depth += 8;
    return setting;
}

static bool make_chased(struct compiler *compiler, struct plan_node *node)
{
    struct setting setting = nested(node->setting);
    setting.unreduced = true;
    struct budget *budget = compiler->options->budget;
    return set_leaf(
        node,
        leaf_new(chase_new(compile_origin(compiler, node->term->operands[0], setting), budget), budget));
}

/* False if the operand is too large, or once the budget has ended. */
static bool make_compressed(struct compiler *compiler, struct plan_node *node)
{
    struct budget *budget = compiler->options->budget;
    struct setting setting = nested(node->setting);
    setting.on_demand = false;
    struct origin *origin = compile_origin(compiler, node->term->operands[0], setting);
    if (origin == NULL)
        return false;
    size_t limit = origin->machine.on_demand ? COMPRESSED_STATES_ON_DEMAND : COMPRESSED_STATES;
    if (!set_leaf(node, leaf_enumerate(origin, MIN(limit, budget_room(budget) / COMPRESSED_STATE_BYTES + 1),
                                       budget))) {
        origin_free(origin);
        return false;
    }
    enum compression compression = node->term->details->compression;
    if (node->setting.branching_only && compression != COMPRESSION_EXPLICATE &&
        compression != COMPRESSION_STRONG && compression != COMPRESSION_TAU_LOOPS)
        compression = COMPRESSION_BRANCHING;
    return leaf_reduce(node->leaf, compression, compiler->options);
}

static bool develop(struct compiler *compiler, struct plan_node *node, bool splitting);

/* Whether every step of the menu above `target` that leads to it would resolve `choice`. */
static bool steps_resolve(struct compiler *compiler, const struct plan_node *target,
                          const struct plan_node *choice)
{
    const struct process *menu = target->parent->term;
    for (size_t i = 0; menu->kind == PROCESS_MENU && i < menu->count; i++)
        if ((menu->events[i] == EVENT_TAU || ranges_has(choice->set, menu->events[i])) &&
            try_unfold(compiler, menu->operands[i]) == target->term)
            return false;
    return menu->kind == PROCESS_MENU;
}

/* Whether `operand` is all that is left of its parent by the time that `node`, within it, is entered. */
static bool is_left_alone(struct compiler *compiler, const struct plan_node *node,
                          const struct plan_node *operand)
{
    const struct plan_node *parent = operand->parent;
    if (operand->entered || parent == NULL)
        return operand->entered;
    if (parent->term->kind != PROCESS_CHOICE &&
        (parent->term->kind != PROCESS_INTERRUPT || operand == node_child(parent, 0)))
        return false;
    while (node != operand && !steps_resolve(compiler, node, parent))
        node = node->parent;
    return node != operand;
}

static struct plan_node *find_restarted(struct compiler *compiler, const struct plan_node *node)
{
    for (const struct plan_node *below = node; node->entered && is_left_alone(compiler, node, below);
         below = below->parent)
        if (below->parent->term == node->term)
            return below->parent;
    return NULL;
}

static struct plan_node *new_node(struct compiler *compiler, const struct process *term,
                                  struct setting setting)
{
    struct plan_node *node = budget_allocate(compiler->options->budget, 1, sizeof *node);
    if (node != NULL)
        *node = (struct plan_node){.term = term, .setting = setting, .children = g_ptr_array_new()};
    compiler->nodes++;
    return node;
}

static bool add_child(struct compiler *compiler, struct plan_node *node, size_t operand,
                      struct setting setting, bool splitting)
{
    const struct process *term = node->term->operands[operand];
    bool entered = is_entered(node->term, operand);
    const struct process *state = entered ? try_unfold(compiler, term) : term;
    for (size_t i = 0; node->term->kind == PROCESS_MENU && i < node->children->len; i++) {
        node->child_of_operand[operand] = i;
        if (node_child(node, i)->term == state)
            return true;
    }
    node->child_of_operand[operand] = node->children->len;
    setting.entries += entered;
    struct plan_node *child = new_node(compiler, state != NULL ? state : term, setting);
    if (child == NULL)
        return false;
    g_ptr_array_add(node->children, child);
    child->parent = node;
    child->entered = entered;
    child->restarts = find_restarted(compiler, child);
    child->kind = NODE_RESTART;
    return child->restarts != NULL || develop(compiler, child, splitting);
}

static bool make_operator(struct compiler *compiler, struct plan_node *node, bool splitting)
{
    const struct process *term = node->term;
    node->kind = NODE_OPERATOR;
    node->child_of_operand = g_new(uint32_t, term->count);
    find_set(node);
    struct setting setting = node->setting;
    setting.depth++;
    if (term_switches(term))
        setting.starts_late = setting.pinned = true;
    if (term->kind == PROCESS_PRIORITY) {
        setting.branching_only = true;
        setting.priority_scope = ++compiler->priority_scopes;
    }
    for (size_t i = 0; i < term->count; i++)
        if (!add_child(compiler, node, i, setting, splitting && wraps(term)))
            return false;
    return true;
}

/* With `splitting`, the first operator that changes shape becomes a node too. */
static bool develop(struct compiler *compiler, struct plan_node *node, bool splitting)
{
    struct budget *budget = compiler->options->budget;
    bool has_room = node->setting.depth < DEEPEST && compiler->nodes < MOST_NODES && !thread_stack_is_low() &&
                    faults_find(compiler->faults, node->term) == EVENT_TAU;
    while (has_room && node->term->kind == PROCESS_COMPRESS) {
        if (compiler->options->compress != NULL && !node->setting.unreduced &&
            !g_hash_table_contains(compiler->uncompressed, node->term) && make_compressed(compiler, node))
            return true;
        if (!budget_is_open(budget))
            return false;
        g_hash_table_add(compiler->uncompressed, (void *)node->term);
        node->term = node->term->operands[0];
    }
    if (!budget_is_open(budget))
        return false;
    if (has_room && (splitting || is_network(node->term)))
        return node->term->kind == PROCESS_CHASE ? make_chased(compiler, node)
                                                 : make_operator(compiler, node, splitting);
    if (!set_leaf(node,
                  leaf_new(term_machine_new(compiler->script, node->term, compiler->faults, budget), budget)))
        return false;
    node->leaf->literal = true;
    return true;
}

struct plan_node *plan_new(struct compiler *compiler, const struct process *term, struct setting setting)
{
    const struct process *state = try_unfold(compiler, term);
    struct plan_node *root = new_node(compiler, state != NULL ? state : term, setting);
    if (root != NULL && !develop(compiler, root, false))
        g_clear_pointer(&root, plan_free);
    return root;
}

void plan_free(struct plan_node *node)
{
    if (node == NULL)
        return;
    for (size_t i = 0; i < node->children->len; i++)
        plan_free(node_child(node, i));
    g_ptr_array_unref(node->children);
    g_free(node->child_of_operand);
    leaf_free(node->leaf);
    g_clear_pointer(&node->alphabets, g_ptr_array_unref);
    g_clear_pointer(&node->participants, g_hash_table_unref);
    g_free(node->set);
    g_free(node->possible);
    g_free(node->wanted);
    g_free(node->blocked);
    budget_release(node);
}

static bool holds_network(struct compiler *compiler, const struct process *term, GHashTable *seen)
{
    if (term == NULL || g_hash_table_size(seen) >= SEARCHED_TERMS || !g_hash_table_add(seen, (void *)term))
        return false;
    if (term->kind == PROCESS_PARALLEL || term->kind == PROCESS_COMPRESS)
        return true;
    if (term->kind == PROCESS_MENU && term->count > WIDEST_SPLIT_MENU)
        return false;
    /* A waiting operand whose markers age is part of the state. */
    if (term->kind != PROCESS_MENU && term->count == 2 && is_entered(term, 1) &&
        term->operands[1]->holds_markers)
        return false;
    for (size_t i = 0; i < term->count; i++)
        if (holds_network(compiler,
                          is_entered(term, i) ? try_unfold(compiler, term->operands[i]) : term->operands[i],
                          seen))
            return true;
    return false;
}

static bool recurs(const struct plan_node *node)
{
    for (const struct plan_node *above = node->parent; above != NULL; above = above->parent)
        if (above->term == node->term)
            return true;
    return false;
}

bool plan_split(struct compiler *compiler, struct plan_node *node)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    if (!node->leaf->literal || compiler->splits >= MOST_SPLITS || node->setting.entries >= MOST_ENTRIES ||
        faults_find(compiler->faults, node->term) != EVENT_TAU || is_network(node->term) || recurs(node) ||
        !holds_network(compiler, node->term, seen))
        return false;
    compiler->splits++;
    g_clear_pointer(&node->leaf, leaf_free);
    g_clear_pointer(&node->possible, g_free);
    node->work_tried = 0;
    return develop(compiler, node, true);
}
