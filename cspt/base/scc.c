/* While a vertex is on the stack, its `component` is its height there. Every other value is larger. */
#include "cspt/base/scc.h"

#include <glib.h>

#define FINISHED 0x80000000U

struct frame {
    uint32_t vertex, position;
    uint32_t low; /* the least height that it is known to reach */
};
G_STATIC_ASSERT(sizeof(struct frame) == SCC_SPARE_WORDS * sizeof(uint32_t));

void scc_visit(struct scc_search *search, uint32_t vertex)
{
    uint32_t *component = search->component, height = 0;
    struct frame *frames = (struct frame *)search->spare;
    uint32_t depth = 0;
    for (uint32_t next = component[vertex] == SCC_UNVISITED ? vertex : SCC_NONE;
         next != SCC_NONE || depth > 0;) {
        if (next != SCC_NONE && component[next] == SCC_UNVISITED) {
            frames[depth++] = (struct frame){next, 0, height};
            component[next] = height;
            search->stack[height++] = next;
        } else if (next != SCC_NONE) {
            frames[depth - 1].low = MIN(frames[depth - 1].low, component[next]);
        } else if (frames[depth - 1].low < component[frames[depth - 1].vertex]) {
            depth--;
            frames[depth - 1].low = MIN(frames[depth - 1].low, frames[depth].low);
        } else {
            depth--;
            for (uint32_t first = search->finished; height > frames[depth].low;) {
                component[search->stack[--height]] = FINISHED | first;
                search->order[search->finished++] = search->stack[height];
            }
        }
        next = depth == 0
                   ? SCC_NONE
                   : search->successor(search->graph, frames[depth - 1].vertex, &frames[depth - 1].position);
    }
}

void scc_end(struct scc_search *search)
{
    for (uint32_t i = 0; i < search->finished; i++)
        search->component[search->order[i]] &= ~FINISHED;
}

void scc_find(struct scc_search *search)
{
    for (uint32_t vertex = 0; vertex < search->count; vertex++)
        search->component[vertex] = SCC_UNVISITED;
    for (uint32_t vertex = 0; vertex < search->count; vertex++)
        scc_visit(search, vertex);
    scc_end(search);
}

uint32_t scc_component_end(const struct scc_search *search, uint32_t first)
{
    uint32_t end = first + 1;
    while (end < search->finished && search->component[search->order[end]] == first)
        end++;
    return end;
}
