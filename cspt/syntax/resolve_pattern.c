/* Patterns. The parser cannot tell them from expressions, so their shape is checked here. */
#include <string.h>

#include "cspt/syntax/resolver.h"

static void refuse(struct resolver *resolver, struct node *pattern, const char *message, const char *hint)
{
    diagnostic_hint(forest_error(resolver->forest, pattern->span, "%s", message), "%s", hint);
    *pattern = (struct node){.kind = NODE_ERROR, .id = pattern->id, .span = pattern->span};
}

bool resolve_truth_value(struct resolver *resolver, struct node *name)
{
    bool truth = strcmp(name->text, "True") == 0;
    if ((!truth && strcmp(name->text, "False") != 0) ||
        lookup_quietly(resolver, name->text, name->time) != NULL)
        return false;
    *name = (struct node){.kind = NODE_BOOLEAN, .id = name->id, .span = name->span, .integer = truth};
    return true;
}

static void resolve_name(struct resolver *resolver, struct node *name, variable_declarer *declare,
                         void *context)
{
    if (resolve_truth_value(resolver, name))
        return;
    bool qualified = strchr(name->text, ':') != NULL;
    struct symbol *symbol = qualified ? lookup_value(resolver, name->text, name->time, name->span)
                                      : lookup_quietly(resolver, name->text, name->time);
    if (symbol != NULL && (symbol->kind == SYMBOL_CHANNEL || symbol->kind == SYMBOL_CONSTRUCTOR)) {
        name->symbol = symbol;
        name->matches_itself = true;
    } else if (!qualified) {
        name->kind = NODE_VARIABLE;
        name->symbol = declare(resolver, name, context);
    } else if (symbol == NULL) {
        name->kind = NODE_ERROR;
    } else {
        refuse(resolver, name, "a qualified name in a pattern must be a channel or a constructor",
               "bind a variable, and compare it with '=='");
    }
}

/* Resolves the parts of a concatenation, and returns how many of them match sequences of any length. */
static size_t resolve_parts(struct resolver *resolver, struct node *pattern, variable_declarer *declare,
                            void *context)
{
    if (pattern->kind != NODE_CONCATENATE) {
        resolve_pattern(resolver, pattern, declare, context);
        return pattern->kind != NODE_SEQUENCE && pattern->kind != NODE_STRING && pattern->kind != NODE_ERROR;
    }
    if (forest_is_too_deep(resolver->forest, pattern))
        return 0;
    size_t open = resolve_parts(resolver, pattern->left, declare, context);
    return open + resolve_parts(resolver, pattern->right, declare, context);
}

static bool has_shape_of_pattern(const struct node *node)
{
    switch (node->kind) {
    case NODE_INTEGER:
    case NODE_BOOLEAN:
    case NODE_CHARACTER:
    case NODE_STRING:
    case NODE_WILDCARD:
    case NODE_TUPLE:
    case NODE_DOT:
    case NODE_BOTH:
        return true;
    case NODE_SEQUENCE:
        return node->statements.count == 0;
    case NODE_SET:
        return node->statements.count == 0 && node->items.count <= 1;
    default:
        return false;
    }
}

void resolve_pattern(struct resolver *resolver, struct node *pattern, variable_declarer *declare,
                     void *context)
{
    if (forest_is_too_deep(resolver->forest, pattern))
        return;
    if (pattern->kind == NODE_NAME) {
        resolve_name(resolver, pattern, declare, context);
    } else if (pattern->kind == NODE_NEGATE && pattern->left->kind == NODE_INTEGER) {
        pattern->kind = NODE_INTEGER;
        pattern->integer = -pattern->left->integer;
        pattern->left = NULL;
    } else if (pattern->kind == NODE_ANNOTATED) {
        resolve_pattern(resolver, pattern->left, declare, context);
        resolve_type(resolver, pattern->right);
    } else if (pattern->kind == NODE_CONCATENATE) {
        if (resolve_parts(resolver, pattern, declare, context) > 1)
            diagnostic_hint(forest_error(resolver->forest, pattern->span,
                                         "this pattern can split a sequence in many ways"),
                            "give all its parts but one a fixed length, as in '<x>^rest'");
    } else if (has_shape_of_pattern(pattern)) {
        for (size_t i = 0; i < node_child_count(pattern); i++)
            if (node_child(pattern, i) != NULL)
                resolve_pattern(resolver, node_child(pattern, i), declare, context);
    } else {
        refuse(resolver, pattern, "expected a pattern",
               "patterns are made of names, literals, '_', dots, tuples, sequences, '{}' and '{x}'");
    }
}

void resolve_bound_pattern(struct resolver *resolver, struct node *binding, variable_declarer *declare,
                           void *context)
{
    struct node *pattern = binding->left;
    if (pattern->kind == NODE_NAME && strchr(pattern->text, ':') == NULL) {
        pattern->kind = NODE_VARIABLE;
        pattern->symbol = declare(resolver, pattern, context);
    } else {
        resolve_pattern(resolver, pattern, declare, context);
    }
}
