#include "languages/game/game.h"

#include <string.h>

void game_init(struct game *game, struct budget *budget)
{
    *game = (struct game){.budget = budget};
    game_add(game, (struct vertex){.kind = VERTEX_SOME, .is_settled = true});
    game_add(game, (struct vertex){
                       .kind = VERTEX_ALL, .is_settled = true, .verifier_wins = true, .condition = true});
}

void game_clear(struct game *game)
{
    budget_release(game->vertices);
    budget_release(game->moves);
}

/* Vertices and moves are numbered in 32 bits. */
static bool reserve(struct game *game, void *address, size_t count, size_t size)
{
    if (count >= UINT32_MAX)
        budget_end(game->budget, BUDGET_OUT_OF_MEMORY);
    game->failed |= count >= UINT32_MAX || !budget_reserve(game->budget, address, count, size);
    return !game->failed;
}

uint32_t game_add(struct game *game, struct vertex vertex)
{
    if (!reserve(game, &game->vertices, (size_t)game->vertex_count + 1, sizeof vertex))
        return VERTEX_FALSE;
    game->vertices[game->vertex_count] = vertex;
    return game->vertex_count++;
}

void game_close(struct game *game, uint32_t vertex, bool all, const uint32_t *moves, size_t count)
{
    if (!reserve(game, &game->moves, game->move_count + count, sizeof *moves))
        return;
    struct vertex *closed = &game->vertices[vertex];
    closed->kind = all ? VERTEX_ALL : VERTEX_SOME;
    closed->first = game->move_count;
    closed->count = count;
    closed->is_settled = count == 0;
    closed->condition = closed->verifier_wins = all;
    if (count > 0)
        memcpy(game->moves + game->move_count, moves, count * sizeof *moves);
    game->move_count += count;
}

bool game_turn_round(const struct game *game, struct game_region *region)
{
    uint32_t *first = budget_allocate(game->budget, (size_t)game->vertex_count + 1, sizeof *first);
    region->first_entering = first;
    if (first == NULL)
        return false;
    for (uint32_t i = 0; i < region->count; i++)
        FOR_MOVES (move, game, region->vertices[i])
            first[*move]++;
    for (uint32_t vertex = 0; vertex < game->vertex_count; vertex++)
        first[vertex + 1] += first[vertex];
    region->entering = budget_allocate(game->budget, first[game->vertex_count], sizeof *region->entering);
    if (region->entering == NULL)
        return false;
    for (uint32_t i = region->count; i-- > 0;)
        FOR_MOVES (move, game, region->vertices[i])
            region->entering[--first[*move]] = region->vertices[i];
    return true;
}
