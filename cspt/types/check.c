#include "cspt/types/check.h"

struct checker {
    struct forest *forest;
};

struct checker *checker_new(struct forest *forest)
{
    struct checker *checker = g_new(struct checker, 1);
    checker->forest = forest;
    return checker;
}

void checker_free(struct checker *checker)
{
    g_free(checker);
}

void check_lone_expression(struct checker *checker, struct node *node)
{
    for (; node != NULL; node = node->right) {
        while (node->kind == NODE_ANNOTATED)
            *node = *node->left;
        if (node->kind == NODE_PREFIX && node->time == TIME_NATIVE && node->left->kind == NODE_DOT &&
            node->left->items.at[0]->kind == NODE_INTEGER) {
            node->timing = forest_node(checker->forest, NODE_INSTANT, node->left->items.at[0]->span);
            node->timing->left = node_take_first_part(&node->left);
        }
        for (size_t i = 0; i + 1 < node_child_count(node); i++)
            check_lone_expression(checker, node_child(node, i));
    }
}

void check_declarations(struct checker *checker, struct nodes declarations)
{
    for (size_t i = 0; i < declarations.count; i++)
        check_lone_expression(checker, declarations.at[i]);
}
