/* Rewritings that keep a graph's meaning and make its text shorter. */
#include "umlrt-import/analysis/analysis.h"

enum { LARGEST_SUBSTITUTE = 60, MOST_FACTS = 200 };

/* The first node from here that does something. A cycle of empty nodes is a loop that never ends. */
static struct node *past_skips(struct node *first)
{
    struct node *node = first;
    for (; node->kind == NODE_SKIP && node->next != NULL; node = node->next) {
        if (node->is_being_skipped) {
            node->kind = NODE_REFUSE;
            node->text = "a loop never ends";
            node->next = NULL;
            break;
        }
        node->is_being_skipped = true;
    }
    for (struct node *skip = first, *next; skip != node && skip->is_being_skipped; skip = next) {
        next = skip->next;
        skip->is_being_skipped = false;
        skip->next = node;
    }
    return node;
}

static void become_skip(struct node *node, struct node *next)
{
    *node = (struct node){.name = node->name, .origin = node->origin, .span = node->span, .next = next};
}

static void tidy_arms(struct node *node)
{
    bool is_certain = false;
    for (unsigned i = node->arms->len; i-- > 0;) {
        struct arm *arm = node->arms->pdata[i];
        if (arm->condition != NULL && term_is(arm->condition, true))
            arm->condition = NULL;
        if (arm->condition != NULL && term_is(arm->condition, false))
            g_ptr_array_remove_index(node->arms, i);
        else
            is_certain |= arm->condition == NULL;
    }
    if (node->kind != NODE_PICK)
        return;
    if (is_certain)
        node->other = NULL;
    const struct arm *only = node->arms->len == 1 ? node->arms->pdata[0] : NULL;
    if (node->arms->len == 0 || (only != NULL && is_certain)) {
        become_skip(node, only != NULL ? only->target : node->other);
    } else if (only != NULL) {
        node->kind = NODE_BRANCH;
        node->term = only->condition;
        node->next = only->target;
        node->arms = NULL;
    }
}

static void tidy_node(struct node *node)
{
    if (node->arms != NULL)
        tidy_arms(node);
    if (node->kind == NODE_BRANCH && node->term->kind == TERM_CONSTANT)
        become_skip(node, node->term->value != 0 ? node->next : node->other);
    else if (node->kind == NODE_CHECK && term_is(node->term, true))
        become_skip(node, node->next);
}

/* After `flag = constant`, a test of that flag need not be made. */
static void thread_jump(struct node *node)
{
    const struct node *test = node->next;
    if (node->kind == NODE_ASSIGN && node->term->kind == TERM_CONSTANT && test->kind == NODE_BRANCH &&
        test->term->variable == node->variable && !node->variable->is_volatile && !node->is_default)
        node->next = past_skips(node->term->value != 0 ? test->next : test->other);
}

void graph_tidy(struct behaviour *behaviour)
{
    graph_order(behaviour);
    UML_EACH (struct node, node, behaviour->nodes)
        tidy_node(node);
    behaviour->start = past_skips(behaviour->start);
    UML_EACH (struct node, node, behaviour->nodes) {
        struct node **next;
        for (unsigned i = 0; node->kind != NODE_SKIP && (next = node_successor(node, i)) != NULL; i++)
            *next = past_skips(*next);
    }
    UML_EACH (struct node, node, behaviour->nodes)
        thread_jump(node);
    graph_order(behaviour);
}

struct definitions {
    struct term *value; /* the one that all assignments give */
    bool is_variable;
    unsigned count;
    struct node *by_default;
};

static bool is_same_constant(const struct term *left, const struct term *right)
{
    return left->kind == right->kind && left->real == right->real && left->table == right->table;
}

static void note_bound(struct definitions *definitions, const struct event *event)
{
    for (unsigned i = 0; event != NULL && i < event->channel->fields->len; i++)
        if (event->bound[i] != NULL)
            definitions[event->bound[i]->position].is_variable = true;
}

static struct definitions *find_definitions(const struct behaviour *behaviour)
{
    struct definitions *all = g_new0(struct definitions, behaviour->variables->len + 1);
    UML_EACH (struct node, node, behaviour->nodes) {
        note_bound(all, node->event);
        for (unsigned i = 0; node->arms != NULL && i < node->arms->len; i++)
            note_bound(all, ((const struct arm *)node->arms->pdata[i])->event);
        if (node->kind != NODE_ASSIGN)
            continue;
        struct definitions *own = &all[node->variable->position];
        own->is_variable |= !variable_holds(node->variable, node->term) ||
                            (own->value != NULL && !is_same_constant(own->value, node->term));
        own->value = node->term;
        own->count++;
        own->by_default = node->is_default ? node : own->by_default;
    }
    return all;
}

static const struct uml_class *root_of(const struct uml_class *class)
{
    return class->base != NULL ? root_of(class->base) : class;
}

/* Whether the code of another class changes an attribute of this name. */
static bool is_set_from_afar(const struct variable *variable)
{
    g_autofree char *attribute = g_strndup(variable->name, strcspn(variable->name, ".["));
    UML_EACH (const struct variable, stand_in, variable->behaviour->translation->foreign_statics)
        if (strcmp(stand_in->name, attribute) == 0 && (stand_in->is_overwritten || stand_in->is_volatile))
            return true;
    return false;
}

/* Whether another instance may change a static variable; `is_set` says whether this behaviour does. */
static bool is_set_by_others(const struct variable *variable, bool is_set)
{
    const struct behaviour *behaviour = variable->behaviour;
    const struct uml_class *root = root_of(variable->shared_in);
    UML_EACH (const struct behaviour, other, behaviour->translation->behaviours)
        if (other != behaviour && (root_of(other->class) == root || root != root_of(behaviour->class)))
            return true;
    return is_set && (behaviour->instances->len > 1 || behaviour->is_mortal);
}

/* C++ clears what is static, and Papyrus-RT makes every capsule static that is not incarnated. */
static bool starts_cleared(const struct variable *variable)
{
    const struct behaviour *behaviour = variable->behaviour;
    return variable->type == NULL || variable->sort == SORT_STRING || variable->shared_in != NULL ||
           (variable->is_attribute && !behaviour->is_optional &&
            behaviour->translation->model->runtime == UML_RUNTIME_PAPYRUS_RT);
}

void settle_defaults(struct behaviour *behaviour)
{
    g_autofree struct definitions *all = find_definitions(behaviour);
    struct uml_pool *pool = behaviour->translation->pool;
    UML_EACH (struct variable, variable, behaviour->variables) {
        const struct definitions *own = &all[variable->position];
        variable->is_volatile |= variable->shared_in != NULL && is_set_by_others(variable, own->count > 1);
        if (variable->shared_in != NULL ||
            (variable->is_attribute && behaviour->translation->model->runtime == UML_RUNTIME_PLAIN))
            variable->is_volatile |= !variable->is_constant && is_set_from_afar(variable);
        if (own->count == 1 && own->by_default != NULL) {
            own->by_default->is_default = false;
            own->by_default->term = term_unknown(
                pool, variable->sort, pool_format(pool, "%s, which the model never sets", variable->name));
        }
    }
    UML_EACH (struct node, node, behaviour->nodes)
        if (node->is_default && !starts_cleared(node->variable)) {
            node->is_default = false;
            node->term =
                term_unknown(pool, node->variable->sort,
                             pool_format(pool, "%s, which has no initial value", node->variable->name));
            node->variable->first_value = NULL;
        }
}

struct folding {
    const struct definitions *definitions;
    bool has_changed;
};

static struct term *replace_constant(struct term *term, void *data)
{
    struct folding *folding = data;
    if (term->kind != TERM_VARIABLE || term->variable->is_volatile)
        return NULL;
    const struct definitions *own = &folding->definitions[term->variable->position];
    if (own->is_variable || own->value == NULL || own->by_default != NULL)
        return NULL;
    folding->has_changed = true;
    return own->value;
}

void fold_constants(struct behaviour *behaviour)
{
    for (struct folding folding = {.has_changed = true}; folding.has_changed;) {
        graph_tidy(behaviour);
        g_autofree struct definitions *definitions = find_definitions(behaviour);
        folding = (struct folding){definitions, false};
        UML_EACH (struct node, node, behaviour->nodes)
            node_rewrite_terms(behaviour->translation->pool, node, replace_constant, &folding);
    }
}

/* What is known on arrival at a node that has one way in: a list of assignments that still hold. */
struct fact {
    const struct node *assignment;
    const struct fact *earlier;
    unsigned length;
};

static struct term *replace_known(struct term *term, void *data)
{
    for (const struct fact *fact = data; term->kind == TERM_VARIABLE && fact != NULL; fact = fact->earlier)
        if (fact->assignment->variable == term->variable)
            return fact->assignment->term;
    return NULL;
}

static const struct fact *add_fact(struct uml_pool *pool, const struct node *assignment,
                                   const struct fact *earlier)
{
    struct fact *fact = UML_NEW(pool, struct fact);
    *fact = (struct fact){assignment, earlier, earlier != NULL ? earlier->length + 1 : 1};
    return fact;
}

static const struct fact *without(struct uml_pool *pool, const struct fact *fact,
                                  const struct variable *changed)
{
    if (fact == NULL || changed == NULL)
        return fact;
    const struct fact *earlier = without(pool, fact->earlier, changed);
    if (fact->assignment->variable == changed || term_reads(fact->assignment->term, changed))
        return earlier;
    return earlier == fact->earlier ? fact : add_fact(pool, fact->assignment, earlier);
}

static bool is_substitutable(const struct node *node)
{
    const struct variable *variable = node->variable;
    const struct term *term = node->term;
    if (term->kind == TERM_CONSTANT)
        return variable_holds(variable, term);
    /* An assignment to a narrow type is where its range is checked. */
    return !variable->is_attribute && variable_is_wide(variable) && term->size <= LARGEST_SUBSTITUTE &&
           !term_reads(term, variable);
}

void substitute_temporaries(struct behaviour *behaviour)
{
    struct uml_pool *pool = behaviour->translation->pool;
    g_autofree const struct fact **facts = g_new0(const struct fact *, behaviour->nodes->len);
    UML_EACH (struct node, node, behaviour->nodes) {
        const struct fact *known = node->entries == 1 && node->kind != NODE_WAIT ? facts[node->number] : NULL;
        node_rewrite_terms(pool, node, replace_known, (void *)known);
        known = without(pool, known, node->variable);
        for (unsigned i = 0; node->event != NULL && i < node->event->channel->fields->len; i++)
            known = without(pool, known, node->event->bound[i]);
        if (node->kind == NODE_ASSIGN && is_substitutable(node) &&
            (known == NULL || known->length < MOST_FACTS))
            known = add_fact(pool, node, known);
        struct node **next;
        for (unsigned i = 0; (next = node_successor(node, i)) != NULL; i++)
            facts[(*next)->number] = known;
    }
    fold_constants(behaviour);
}
