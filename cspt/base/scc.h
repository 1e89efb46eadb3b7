/* The strongly connected components of a graph (Tarjan, SIAM J. Computing 1(2), 1972), without recursion. The
 * caller provides the memory, since graphs range from a few declarations to millions of states. */
#ifndef CSPT_BASE_SCC_H
#define CSPT_BASE_SCC_H
#include <stdint.h>

#define SCC_NONE UINT32_MAX
#define SCC_UNVISITED (UINT32_MAX - 1)
enum { SCC_SPARE_WORDS = 3 };

struct scc_search {
    /* The vertex's next successor, or SCC_NONE if it has no more. `*position` is 0 at first, and is the
     * function's own to advance. */
    uint32_t (*successor)(const void *graph, uint32_t vertex, uint32_t *position);
    const void *graph;
    uint32_t count; /* of vertices; below 2^31 */

    /* In the end, the members of a component stand together in `order`, after those of every component that
     * they lead to. `component` has for each vertex the place there of its component's first member. */
    uint32_t *component, *order;
    uint32_t *stack, *spare; /* one word, and SCC_SPARE_WORDS, for each vertex */
    uint32_t finished;       /* how many vertices are in `order`; 0 at first */
};

/* Finds all components, visiting the vertices from 0 up. */
void scc_find(struct scc_search *search);

/* The same in steps, for a part of the graph or in another order. First set each `component` to
 * SCC_UNVISITED, or to SCC_NONE to leave the vertex out. Then visit every vertex, and end. */
void scc_visit(struct scc_search *search, uint32_t vertex);
void scc_end(struct scc_search *search);

/* Where in `order` the component that begins at `first` ends. */
uint32_t scc_component_end(const struct scc_search *search, uint32_t first);
#endif
