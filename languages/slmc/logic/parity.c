#include "languages/slmc/logic/parity.h"

#include <glib.h>

struct game {
    struct budget *budget;
    struct parity_vertex *vertices;
    const uint32_t *successors;
    uint32_t *first_predecessor, *predecessors;
    uint32_t *depths; /* a vertex belongs to the subgames of at most this depth */
    uint32_t
        *escapes; /* how many of its successors an attractor has yet to take; 0 once it is taken itself */
    uint32_t *queue;
};

static void find_predecessors(struct game *game, uint32_t count)
{
    for (uint32_t edge = 0; edge < game->vertices[count].first; edge++)
        game->first_predecessor[game->successors[edge]]++;
    for (uint32_t vertex = 0; vertex < count; vertex++)
        game->first_predecessor[vertex + 1] += game->first_predecessor[vertex];
    for (uint32_t vertex = 0; vertex < count; vertex++)
        for (uint32_t edge = game->vertices[vertex].first; edge < game->vertices[vertex + 1].first; edge++)
            game->predecessors[--game->first_predecessor[game->successors[edge]]] = vertex;
}

static uint32_t count_successors(const struct game *game, uint32_t vertex, uint32_t depth, uint32_t *last)
{
    uint32_t count = 0;
    for (uint32_t edge = game->vertices[vertex].first; edge < game->vertices[vertex + 1].first; edge++)
        if (game->depths[game->successors[edge]] >= depth) {
            *last = game->successors[edge];
            count++;
        }
    return count;
}

/* Gives `player` the vertices from which it can force a play to one of the first `seeds` in the queue. They
 * move to the end of `members`, and the number of the others is returned. */
static uint32_t attract(struct game *game, uint32_t *members, uint32_t count, uint32_t depth, bool player,
                        uint32_t seeds)
{
    uint32_t unused = 0, others = 0;
    if (seeds == count)
        return 0;
    for (uint32_t i = 0; i < count; i++)
        game->escapes[members[i]] = game->vertices[members[i]].owner == player
                                        ? 1
                                        : count_successors(game, members[i], depth, &unused);
    for (uint32_t i = 0; i < seeds; i++)
        game->escapes[game->queue[i]] = 0;
    for (uint32_t next = 0, end = seeds; next < end; next++) {
        uint32_t taken = game->queue[next];
        for (uint32_t i = game->first_predecessor[taken]; i < game->first_predecessor[taken + 1]; i++) {
            uint32_t vertex = game->predecessors[i];
            if (game->depths[vertex] < depth || game->escapes[vertex] == 0 || --game->escapes[vertex] > 0)
                continue;
            game->vertices[vertex].winner = player;
            game->vertices[vertex].choice = taken;
            game->queue[end++] = vertex;
        }
    }
    for (uint32_t i = 0; i < count; i++)
        if (game->escapes[members[i]] > 0) {
            uint32_t member = members[i];
            members[i] = members[others];
            members[others++] = member;
        }
    return others;
}

static void set_depths(struct game *game, const uint32_t *members, uint32_t count, uint32_t depth)
{
    for (uint32_t i = 0; i < count; i++)
        game->depths[members[i]] = depth;
}

static bool solve(struct game *game, uint32_t *members, uint32_t count, uint32_t depth)
{
    while (count > 0) {
        if (!budget_is_open(game->budget))
            return false;
        set_depths(game, members, count, depth);
        uint8_t top = 0;
        for (uint32_t i = 0; i < count; i++)
            top = MAX(top, game->vertices[members[i]].priority);
        bool player = top % 2 == 0;
        uint32_t seeds = 0;
        for (uint32_t i = 0; i < count; i++) {
            struct parity_vertex *vertex = &game->vertices[members[i]];
            if (vertex->priority == top) {
                vertex->winner = player;
                count_successors(game, members[i], depth, &vertex->choice);
                game->queue[seeds++] = members[i];
            }
        }
        uint32_t others = attract(game, members, count, depth, player, seeds);
        if (!solve(game, members, others, depth + 1))
            return false;
        set_depths(game, members, others, depth);

        /* What the opponent wins without the top priority, it wins here too. */
        seeds = 0;
        for (uint32_t i = 0; i < others; i++)
            if (game->vertices[members[i]].winner != player)
                game->queue[seeds++] = members[i];
        if (seeds == 0)
            break;
        others = attract(game, members, count, depth, !player, seeds);
        set_depths(game, members + others, count - others, depth - 1);
        count = others;
    }
    return true;
}

bool parity_solve(struct parity_vertex *vertices, uint32_t count, const uint32_t *successors,
                  struct budget *budget)
{
    size_t row = (size_t)count + 1;
    uint32_t *block = budget_allocate(budget, 5 * row + vertices[count].first, sizeof *block);
    if (block == NULL)
        return false;
    struct game game = {.budget = budget,
                        .vertices = vertices,
                        .successors = successors,
                        .depths = block + row,
                        .escapes = block + 2 * row,
                        .queue = block + 3 * row,
                        .first_predecessor = block + 4 * row,
                        .predecessors = block + 5 * row};
    find_predecessors(&game, count);
    for (uint32_t vertex = 0; vertex < count; vertex++)
        block[vertex] = vertex;
    bool solved = solve(&game, block, count, 1);
    budget_release(block);
    return solved;
}
