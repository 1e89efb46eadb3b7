/* The strongly connected components of the graph in which a declaration points at those that it names. */
#include <stdlib.h>

#include "cspt/base/scc.h"
#include "cspt/types/checker.h"

struct graph {
    GHashTable *vertex_of; /* from a declaration to its place, counted from 1 */
    GArray *edges;         /* of uint32_t: the successors of each vertex, and then SCC_NONE */
    uint32_t *first_edge;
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
        guint target = symbol != NULL && symbol->global
                           ? GPOINTER_TO_UINT(g_hash_table_lookup(graph->vertex_of, owner(symbol)))
                           : 0;
        if (target != 0)
            g_array_append_val(graph->edges, (uint32_t){target - 1});
        if (symbol != NULL && symbol->annotation != NULL && node->kind != NODE_NAME)
            g_ptr_array_add(work, symbol->annotation);
        for (size_t i = node_child_count(node); i-- > 0;)
            if (node_child(node, i) != NULL)
                g_ptr_array_add(work, node_child(node, i));
    }
    g_array_append_val(graph->edges, (uint32_t){SCC_NONE});
}

static uint32_t next_named(const void *context, uint32_t vertex, uint32_t *position)
{
    const struct graph *graph = context;
    return g_array_index(graph->edges, uint32_t, graph->first_edge[vertex] + (*position)++);
}

static int compare_vertices(const void *first, const void *second)
{
    uint32_t left = *(const uint32_t *)first, right = *(const uint32_t *)second;
    return (left > right) - (left < right);
}

void visit_groups(struct nodes declarations, void (*visit)(struct checker *checker, struct nodes group),
                  struct checker *checker)
{
    size_t count = declarations.count;
    g_autoptr(GHashTable) vertex_of = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) edges = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autofree uint32_t *room = g_new(uint32_t, (4 + SCC_SPARE_WORDS) * count + 1);
    struct graph graph = {vertex_of, edges, room};
    for (size_t i = 0; i < count; i++)
        g_hash_table_insert(vertex_of, declarations.at[i], GSIZE_TO_POINTER(i + 1));
    for (size_t i = 0; i < count; i++) {
        graph.first_edge[i] = edges->len;
        find_edges(&graph, declarations.at[i]);
    }
    struct scc_search search = {next_named,       &graph,           count, room + count, room + 2 * count,
                                room + 3 * count, room + 4 * count, 0};
    scc_find(&search);
    g_autofree struct node **group = g_new(struct node *, count);
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        end = scc_component_end(&search, first);
        /* Into the order of the source. */
        qsort(search.order + first, end - first, sizeof *search.order, compare_vertices);
        for (uint32_t i = first; i < end; i++)
            group[i - first] = declarations.at[search.order[i]];
        visit(checker, (struct nodes){end - first, group});
    }
}
