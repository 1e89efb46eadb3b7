/* From the syntax of a formula to a bound one. */
#include "cctl2cspt/bind/binder.h"

static const struct formula *bind_set(struct binder *binder, struct context context,
                                      const struct cctl_node *node)
{
    const struct formula *members = bind_formula(binder, context, node->right);
    g_autofree struct event_set *events = members == NULL ? NULL : binder_events_of(members);
    if (events == NULL)
        return members;
    g_autofree char *name = binder_spell(binder, context.names, node->phrase);
    return formula_new(
        binder->pool,
        (struct formula){.kind = FORMULA_EVENTS, .events = events, .name = name, .span = node->span});
}

static const struct formula *bind_quantifier(struct binder *binder, struct context context,
                                             const struct cctl_node *node)
{
    const struct value *set = binder_evaluate(binder, context.names, node->phrase);
    g_autoptr(GPtrArray) values =
        set == NULL ? NULL
                    : script_members(binder->script, set, phrase_span(node->phrase), binder->diagnostics);
    if (values == NULL)
        return NULL;
    if (values->len == 0 && context.depth == 1)
        diagnostics_warning(binder->diagnostics, phrase_span(node->phrase),
                            "this set is empty, so the formula is %s",
                            node->operation == FORMULA_AND ? "true" : "false");
    struct entry variable = {.name = node->variable->text, .kind = ENTRY_VALUE, .outer = context.names};
    context.names = &variable;
    g_autoptr(GPtrArray) instances = g_ptr_array_new();
    enum formula_kind neutral = node->operation == FORMULA_AND ? FORMULA_TRUE : FORMULA_FALSE;
    for (guint i = 0; i < values->len; i++) {
        variable.value = values->pdata[i];
        const struct formula *instance = bind_formula(binder, context, node->right);
        if (instance == NULL)
            return NULL;
        if (instance->kind != neutral)
            g_ptr_array_add(instances, (void *)instance);
    }
    return formula_join(binder->pool, node->operation, (const struct formula *const *)instances->pdata,
                        instances->len);
}

static const struct formula *bind_modality(struct binder *binder, struct context context,
                                           const struct cctl_node *node)
{
    struct context inside = context;
    inside.in_modality = true;
    g_autofree char *name = NULL;
    g_autofree struct event_set *events = bind_events(binder, inside, node->left, "a modality", &name);
    struct formula parts = {
        .kind = FORMULA_AFTER, .all = node->all, .events = events, .name = name, .span = node->span};
    if (events == NULL || (parts.right = bind_formula(binder, context, node->right)) == NULL)
        return NULL;
    return formula_new(binder->pool, parts);
}

static const struct formula *bind_fixpoint(struct binder *binder, struct context context,
                                           const struct cctl_node *node)
{
    struct entry variable = {
        .name = node->variable->text,
        .kind = ENTRY_FIXPOINT,
        .outer = context.names,
        .variable = context.fixpoints++,
        .negations = context.negations,
        .equivalences = context.equivalences,
    };
    context.names = &variable;
    struct formula parts = {
        .kind = node->operation, .variable = variable.variable, .name = variable.name, .span = node->span};
    parts.right = bind_formula(binder, context, node->right);
    return parts.right == NULL ? NULL : formula_new(binder->pool, parts);
}

/* A condition on constants, such as `i != j`, selects among the instances of a quantifier. What it rules out
 * is not bound at all, so it may name events that do not exist. NULL if `left` settles nothing. */
static const struct formula *short_circuit(struct binder *binder, enum formula_kind kind,
                                           const struct formula *left)
{
    if ((kind == FORMULA_AND && left->kind == FORMULA_FALSE) ||
        (kind == FORMULA_OR && left->kind == FORMULA_TRUE))
        return left;
    if (kind == FORMULA_IMPLIES && left->kind == FORMULA_FALSE)
        return formula_connect(binder->pool, FORMULA_TRUE, NULL, NULL);
    return NULL;
}

static bool is_evaluated_condition(const struct formula *formula)
{
    return formula != NULL && formula->kind <= FORMULA_FALSE && formula->name != NULL;
}

static const struct formula *bind_operator(struct binder *binder, struct context context,
                                           const struct cctl_node *node)
{
    enum formula_kind kind = node->operation;
    if (node->bound_may_be_events && !binder_is_time(binder, context.names, node->high)) {
        struct cctl_node events = {.kind = NODE_ATOM, .phrase = node->high, .span = phrase_span(node->high)};
        struct cctl_node modality = {NODE_OPERATOR, FORMULA_AFTER, true,
                                     node->span,    &events,       .right = node->right};
        struct cctl_node unbounded = {NODE_OPERATOR, kind,       node->all,
                                      node->span,    node->left, .right = &modality};
        return bind_operator(binder, context, &unbounded);
    }
    if (kind == FORMULA_AFTER)
        return bind_modality(binder, context, node);
    if (kind == FORMULA_LEAST || kind == FORMULA_GREATEST)
        return bind_fixpoint(binder, context, node);

    struct formula parts = {.kind = kind, .all = node->all, .span = node->span};
    if (kind >= FORMULA_EVENTUALLY && !bind_interval(binder, context, node, &parts))
        return NULL;
    context.equivalences += kind == FORMULA_IFF;
    struct context left = context, right = context;
    left.negations += kind == FORMULA_IMPLIES || kind == FORMULA_CONDITIONAL;
    right.negations += kind == FORMULA_NOT;
    if (node->left != NULL && (parts.left = bind_formula(binder, left, node->left)) == NULL)
        return NULL;
    bool selects = is_evaluated_condition(parts.left) && kind >= FORMULA_AND && kind <= FORMULA_IMPLIES;
    const struct formula *settled = selects ? short_circuit(binder, kind, parts.left) : NULL;
    if (settled != NULL)
        return settled;
    if (node->right != NULL && (parts.right = bind_formula(binder, right, node->right)) == NULL)
        return NULL;
    return selects ? parts.right : formula_new(binder->pool, parts);
}

static const struct formula *bind_node(struct binder *binder, struct context context,
                                       const struct cctl_node *node)
{
    switch (node->kind) {
    case NODE_ATOM:
        return bind_atom(binder, context, node->phrase);
    case NODE_SET:
        return bind_set(binder, context, node);
    case NODE_QUANTIFIER:
        return bind_quantifier(binder, context, node);
    case NODE_PATTERN:
        return bind_pattern(binder, context, node);
    default:
        return bind_operator(binder, context, node);
    }
}

static const struct formula *refuse_depth(struct binder *binder, struct span span)
{
    diagnostic_hint(diagnostics_error(binder->diagnostics, span,
                                      "with its props written out, this formula is nested more than %d deep",
                                      FORMULA_MAXIMUM_DEPTH),
                    "if a prop is defined by itself, write a fixpoint instead: min Z . f or max Z . f");
    return NULL;
}

const struct formula *bind_formula(struct binder *binder, struct context context,
                                   const struct cctl_node *node)
{
    if (++context.depth > FORMULA_MAXIMUM_DEPTH)
        return refuse_depth(binder, node->span);
    if (binder->nodes_left == 0) {
        diagnostic_hint(diagnostics_error(
                            binder->diagnostics, node->span,
                            "with its quantifiers and props written out, this formula has more than %d parts",
                            FORMULA_MAXIMUM_SIZE),
                        "quantify over smaller sets, or name a whole channel");
        return NULL;
    }
    binder->nodes_left--;
    const struct formula *formula = bind_node(binder, context, node);
    return formula != NULL && formula->depth > FORMULA_MAXIMUM_DEPTH ? refuse_depth(binder, node->span)
                                                                     : formula;
}
