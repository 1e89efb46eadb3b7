/* The strongly connected components of the graph in which a declaration points at those that it names.
 * Follows Tarjan, SIAM Journal on Computing 1(2), 1972, with explicit stacks, as a chain of definitions may
 * be very long. Invariant: `open` holds, in order of discovery, the vertices whose group is not yet complete.
 */
#include "cspt/types/checker.h"

struct vertex {
    struct node *declaration;
    guint next_edge, end_edge;
    guint order, lowest; /* from 1; 0 before discovery */
    bool finished;
};

struct graph {
    struct vertex *vertices;
    GHashTable *vertex_of; /* by declaration */
    GPtrArray *edges, *path, *open;
    guint discovered;
};

static const struct node *owner(const struct symbol *symbol)
{
    return symbol->kind == SYMBOL_CONSTRUCTOR ? symbol->datatype->declaration : symbol->declaration;
}

static void find_edges(struct graph *graph, struct node *declaration)
{
    g_autoptr(GPtrArray) work = g_ptr_array_new();
    g_ptr_array_add(work, declaration);
    while (work->len > 0) {
        const struct node *node = g_ptr_array_steal_index(work, work->len - 1);
        const struct symbol *symbol = node->symbol;
        struct vertex *target =
            symbol != NULL && symbol->global ? g_hash_table_lookup(graph->vertex_of, owner(symbol)) : NULL;
        if (target != NULL)
            g_ptr_array_add(graph->edges, target);
        if (symbol != NULL && symbol->annotation != NULL && node->kind != NODE_NAME)
            g_ptr_array_add(work, symbol->annotation);
        for (size_t i = node_child_count(node); i-- > 0;)
            if (node_child(node, i) != NULL)
                g_ptr_array_add(work, node_child(node, i));
    }
}

static void discover(struct graph *graph, struct vertex *vertex)
{
    vertex->order = vertex->lowest = ++graph->discovered;
    vertex->next_edge = graph->edges->len;
    find_edges(graph, vertex->declaration);
    vertex->end_edge = graph->edges->len;
    g_ptr_array_add(graph->path, vertex);
    g_ptr_array_add(graph->open, vertex);
}

static int compare_addresses(const void *first, const void *second)
{
    const struct vertex *a = *(struct vertex *const *)first, *b = *(struct vertex *const *)second;
    return (a > b) - (a < b);
}

/* The declarations of the group that `root` was the first of, in the order of the source. */
static GPtrArray *close_group(struct graph *graph, const struct vertex *root)
{
    GPtrArray *group = g_ptr_array_new();
    while (!root->finished) {
        struct vertex *member = g_ptr_array_steal_index(graph->open, graph->open->len - 1);
        member->finished = true;
        g_ptr_array_add(group, member);
    }
    g_ptr_array_sort(group, compare_addresses);
    for (guint i = 0; i < group->len; i++)
        group->pdata[i] = ((struct vertex *)group->pdata[i])->declaration;
    return group;
}

/* One step of the depth-first search. Gives a group if that completes one. */
static GPtrArray *advance(struct graph *graph)
{
    struct vertex *vertex = graph->path->pdata[graph->path->len - 1];
    if (vertex->next_edge == vertex->end_edge) {
        g_ptr_array_set_size(graph->path, (gint)graph->path->len - 1);
        return vertex->lowest == vertex->order ? close_group(graph, vertex) : NULL;
    }
    struct vertex *target = graph->edges->pdata[vertex->next_edge];
    if (target->order == 0) {
        discover(graph, target);
        return NULL;
    }
    if (!target->finished)
        vertex->lowest = MIN(vertex->lowest, target->lowest);
    vertex->next_edge++;
    return NULL;
}

void visit_groups(struct nodes declarations, void (*visit)(struct checker *checker, struct nodes group),
                  struct checker *checker)
{
    struct graph graph = {.vertices = g_new0(struct vertex, declarations.count),
                          .vertex_of = g_hash_table_new(NULL, NULL),
                          .edges = g_ptr_array_new(),
                          .path = g_ptr_array_new(),
                          .open = g_ptr_array_new()};
    for (size_t i = 0; i < declarations.count; i++) {
        graph.vertices[i].declaration = declarations.at[i];
        g_hash_table_insert(graph.vertex_of, declarations.at[i], &graph.vertices[i]);
    }
    for (size_t i = 0; i < declarations.count; i++) {
        if (graph.vertices[i].order == 0)
            discover(&graph, &graph.vertices[i]);
        while (graph.path->len > 0) {
            g_autoptr(GPtrArray) group = advance(&graph);
            if (group != NULL)
                visit(checker, (struct nodes){group->len, (struct node **)group->pdata});
        }
    }
    g_free(graph.vertices);
    g_hash_table_unref(graph.vertex_of);
    g_ptr_array_unref(graph.edges);
    g_ptr_array_unref(graph.path);
    g_ptr_array_unref(graph.open);
}
