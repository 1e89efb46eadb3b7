/* From the syntax of a type to the type. */
#include <string.h>

#include "cspt/types/checker.h"

static struct type *named_variable(struct checker *checker, const char *name, enum type_kind kind)
{
    for (guint i = checker->named_types->len; i-- > 0 && typing_step(&checker->typing);) {
        struct type *known = checker->named_types->pdata[i];
        if (known->name == name)
            return known;
    }
    struct type *variable = type_new(&checker->typing, kind, 0);
    variable->name = name;
    g_ptr_array_add(checker->named_types, variable);
    return variable;
}

static struct type *named_type(struct checker *checker, const struct node *name, enum type_kind kind)
{
    static const char *const basics[] = {[TYPE_INT] = "Int",
                                         [TYPE_BOOL] = "Bool",
                                         [TYPE_CHAR] = "Char",
                                         [TYPE_PROC] = "Proc",
                                         [TYPE_EVENT] = "Event"};
    if (name->symbol != NULL) {
        struct type *member = fresh(checker, 0);
        expect_type(checker, name->span, set_of(checker, member), symbol_use(checker, name->symbol));
        return member;
    }
    for (enum type_kind known = TYPE_INT; known <= TYPE_EVENT; known++)
        if (strcmp(name->text, basics[known]) == 0)
            return basic(checker, known);
    return named_variable(checker, name->text, kind);
}

static struct type *convert(struct checker *checker, const struct node *node, enum type_kind kind);

/* Gives a class to the variable that `name` must be. */
static struct type *classify(struct checker *checker, const struct node *name, enum type_kind kind,
                             unsigned classes)
{
    struct type *variable = convert(checker, name, kind);
    if (name->kind == NODE_NAME && variable->name == name->text && variable->kind != TYPE_DATA)
        variable->classes |= classes;
    else
        diagnostic_hint(forest_error(checker->forest, name->span, "expected a type variable"),
                        "use a name that is no type, such as 'a'");
    return variable;
}

static struct type *convert_items(struct checker *checker, const struct node *node, enum type_kind outer,
                                  enum type_kind kind)
{
    struct type *type = type_new(&checker->typing, outer, node->items.count + (node->right != NULL));
    for (size_t i = 0; i < type->count; i++)
        type->parts[i] = convert(checker, i < node->items.count ? node->items.at[i] : node->right, kind);
    return type;
}

static struct type *convert_pair(struct checker *checker, const struct node *node, enum type_kind outer,
                                 enum type_kind kind)
{
    struct type *first = node->kind == NODE_TYPE_EXTENDABLE
                             ? classify(checker, node->left, kind, CLASS_OPTIONAL)
                             : convert(checker, node->left, kind);
    return type_pair(&checker->typing, outer, first, convert(checker, node->right, kind));
}

static struct type *convert(struct checker *checker, const struct node *node, enum type_kind kind)
{
    if (forest_is_too_deep(checker->forest, node))
        return basic(checker, TYPE_ANY);
    switch (node->kind) {
    case NODE_NAME:
        return named_type(checker, node, kind);
    case NODE_SET:
        return convert_items(checker, node, TYPE_SET, kind);
    case NODE_SEQUENCE:
        return convert_items(checker, node, TYPE_SEQUENCE, kind);
    case NODE_TUPLE:
        return convert_items(checker, node, TYPE_TUPLE, kind);
    case NODE_TYPE_FUNCTION:
        return convert_items(checker, node, TYPE_FUNCTION, kind);
    case NODE_MAP:
        return convert_pair(checker, node->items.at[0], TYPE_MAP, kind);
    case NODE_TYPE_DOTABLE:
    case NODE_TYPE_EXTENDABLE:
        return convert_pair(checker, node, TYPE_DOTABLE, kind);
    default: {
        struct type *parts = basic(checker, TYPE_NOTHING);
        for (size_t i = node->items.count; i-- > 0;)
            parts = type_pair(&checker->typing, TYPE_DOT, convert(checker, node->items.at[i], kind), parts);
        return parts;
    }
    }
}

static unsigned class_named(struct checker *checker, const struct node *name)
{
    static const char *const names[] = {"Eq", "Ord", "Set", "Complete", "Yieldable"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (strcmp(name->text, names[i]) == 0)
            return 1U << i;
    diagnostic_hint(forest_error(checker->forest, name->span, "'%s' is not a class of types", name->text),
                    "the classes are Eq, Ord, Set, Complete and Yieldable");
    return 0;
}

struct type *annotated_type(struct checker *checker, const struct node *scheme, enum type_kind kind)
{
    for (size_t i = 0; i < scheme->items.count; i++)
        classify(checker, scheme->items.at[i]->right, kind, class_named(checker, scheme->items.at[i]->left));
    return convert(checker, scheme->right, kind);
}
