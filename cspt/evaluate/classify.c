/* Questions about an expression that come down to whether some kind of node can be reached from it. */
#include "cspt/evaluate/analysis.h"

static const struct node *applied_name(const struct node *node, size_t *lists)
{
    for (*lists = 0; node->kind == NODE_APPLY; node = node->left)
        ++*lists;
    return node->kind == NODE_NAME ? node : NULL;
}

const struct node *called_declaration(const struct node *node)
{
    size_t lists = 0;
    const struct node *name = applied_name(node, &lists);
    if (name == NULL || name->symbol->kind != SYMBOL_DEFINITION)
        return NULL;
    const struct node *declaration = name->symbol->declaration;
    bool complete = declaration->kind == NODE_FUNCTION
                        ? declaration->items.at[0]->items.count == lists
                        : lists == 0 && declaration->left->kind == NODE_VARIABLE;
    return complete ? declaration : NULL;
}

/* The builtin that `node` names and gives its arguments, or BUILTIN_COUNT. */
static enum builtin called_builtin(const struct node *node)
{
    size_t lists = 0;
    const struct node *name = applied_name(node, &lists);
    if (name == NULL || name->symbol->kind != SYMBOL_BUILTIN)
        return BUILTIN_COUNT;
    bool is_function = strstr(builtin_table[name->symbol->builtin].type, "->") != NULL;
    return lists == is_function ? name->symbol->builtin : BUILTIN_COUNT;
}

/* Adds the expressions that can give `node` its value. False if it gives its own. */
static bool add_results(struct script *script, struct list *next, const struct node *node)
{
    if (node->kind == NODE_FUNCTION) {
        list_add_all(script, next, node->items.at, node->items.count);
    } else if (node->kind == NODE_IF) {
        list_add(script, next, node->left);
        list_add(script, next, node->right);
    } else if (node->kind == NODE_LET || node->kind == NODE_CLAUSE || node->kind == NODE_BINDING) {
        list_add(script, next, node->right);
    } else if (called_declaration(node) != NULL) {
        list_add(script, next, called_declaration(node));
    } else {
        return false;
    }
    return true;
}

/* Each of these either says that the node answers yes, or adds the nodes that might. */
static bool shows_process(struct script *script, struct list *next, const struct node *node)
{
    if (add_results(script, next, node))
        return false;
    enum builtin builtin = called_builtin(node);
    if (builtin != BUILTIN_COUNT)
        return g_str_has_suffix(builtin_table[builtin].type, "Proc");
    return node->kind >= NODE_PREFIX && node->kind <= NODE_REPLICATED_LINKED;
}

static bool builtin_shows_termination(struct script *script, struct list *next, const struct node *node)
{
    enum builtin builtin = called_builtin(node);
    switch (builtin) {
    case BUILTIN_STOP:
    case BUILTIN_DIV:
    case BUILTIN_CHAOS:
    case BUILTIN_RUN:
    case BUILTIN_BUFFER:
    case BUILTIN_WEAK_BUFFER:
    case BUILTIN_SIGNAL_BUFFER:
    case BUILTIN_TRACE_WATCHDOG:
    case BUILTIN_FAILURE_WATCHDOG:
    case BUILTIN_LOOP:
    case BUILTIN_ERROR:
        return false;
    default:
        if (builtin == BUILTIN_COUNT || !g_str_has_prefix(builtin_table[builtin].type, "(Proc"))
            return true;
        list_add(script, next, node->items.at[0]);
        return false;
    }
}

static bool shows_termination(struct script *script, struct list *next, const struct node *node)
{
    switch (node->kind) {
    case NODE_SLIDING_CHOICE:
    case NODE_INTERRUPT:
    case NODE_SYNCHRONISING_INTERRUPT:
    case NODE_EXTERNAL_CHOICE:
    case NODE_SYNCHRONISING_CHOICE:
    case NODE_INTERNAL_CHOICE:
    case NODE_EXCEPTION:
        list_add(script, next, node->left);
        G_GNUC_FALLTHROUGH;
    case NODE_PREFIX:
    case NODE_TIMEOUT:
    case NODE_INSTANTIATE:
    case NODE_GUARD:
    case NODE_SEQUENTIAL:
    case NODE_REPLICATED_EXTERNAL_CHOICE:
    case NODE_REPLICATED_SYNCHRONISING_CHOICE:
    case NODE_REPLICATED_INTERNAL_CHOICE:
        list_add(script, next, node->right);
        return false;
    case NODE_PARALLEL: /* it needs both sides, so one that cannot terminate is enough */
    case NODE_ALPHABETISED:
    case NODE_LINKED:
    case NODE_INTERLEAVE:
    case NODE_HIDE:
    case NODE_PROJECT:
    case NODE_RENAME:
        list_add(script, next, node->left);
        return false;
    default:
        return !add_results(script, next, node) && builtin_shows_termination(script, next, node);
    }
}

static bool shows_cost(struct script *script, struct list *next, const struct node *node)
{
    if (node->statements.count > 0 || node->kind == NODE_SET_RANGE || node->kind == NODE_SEQUENCE_RANGE ||
        (node->kind == NODE_APPLY && called_builtin(node) == BUILTIN_COUNT))
        return true;
    for (size_t i = 0; i < node_child_count(node); i++)
        if (node_child(node, i) != NULL)
            list_add(script, next, node_child(node, i));
    return false;
}

static bool search(struct script *script, const struct node *root, enum question question,
                   bool (*shows)(struct script *, struct list *, const struct node *))
{
    uint8_t *answer = &facts_of(script, root)->answers[question];
    if (*answer != ANSWER_UNKNOWN)
        return *answer == ANSWER_YES;
    struct list *reached = list_open(script);
    list_add(script, reached, root);
    script->stamp++;
    bool found = false;
    for (size_t i = 0; i < reached->count && !found; i++) {
        struct node_facts *facts = facts_of(script, reached->nodes[i]);
        if (facts->answers[question] != ANSWER_UNKNOWN)
            found = facts->answers[question] == ANSWER_YES;
        else if (facts->stamp != script->stamp)
            found = shows(script, reached, reached->nodes[i]);
        facts->stamp = script->stamp;
    }
    for (size_t i = 0; i < reached->count && !found; i++)
        facts_of(script, reached->nodes[i])->answers[question] = ANSWER_NO;
    *answer = found ? ANSWER_YES : ANSWER_NO;
    list_close(script, reached);
    return found;
}

bool is_process(struct script *script, const struct node *node)
{
    return search(script, node, QUESTION_IS_PROCESS, shows_process);
}

bool may_terminate(struct script *script, const struct node *node)
{
    return search(script, node, QUESTION_MAY_TERMINATE, shows_termination);
}

bool is_costly(struct script *script, const struct node *node)
{
    return search(script, node, QUESTION_IS_COSTLY, shows_cost);
}
