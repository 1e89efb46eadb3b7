/* Zielonka's algorithm ("Infinite games on finitely coloured graphs", TCS 200, 1998). It recurses once for
 * each priority. Without alternating fixpoints it takes linear time for each (Gazda and Willemse, GandALF
 * 2013). While vertices are open, a player has won where even losing at all of them would not matter. */
#include <glib.h>
#include <string.h>

#include "languages/game/game.h"

enum place { OUTSIDE, INSIDE, ATTRACTED };

/* A subgame is a stretch of `order`. Its vertices, and no others, are INSIDE. */
struct solver {
    struct game *game;
    const struct game_region *region;
    uint32_t *order;
    uint32_t *queue, queued; /* the ATTRACTED vertices */
    uint8_t *place;
    uint32_t *escapes; /* the moves that an owner has left to avoid the attractor; 0 until counted */
};

static bool is_owner(bool verifier, const struct vertex *vertex)
{
    return vertex->kind == (verifier ? VERTEX_SOME : VERTEX_ALL);
}

static void enqueue(struct solver *solver, uint32_t vertex)
{
    solver->place[vertex] = ATTRACTED;
    solver->queue[solver->queued++] = vertex;
}

static bool loses_last_escape(struct solver *solver, uint32_t vertex)
{
    if (solver->escapes[vertex] == 0)
        FOR_MOVES (move, solver->game, vertex)
            solver->escapes[vertex] += solver->place[*move] != OUTSIDE;
    return --solver->escapes[vertex] == 0;
}

/* Gives the player the queued vertices and all from which the player can force a play there, and moves them
 * out of the subgame to its front. Returns where the rest begins. Being breadth first, the choices are
 * shortest. */
static uint32_t attract(struct solver *solver, bool verifier, uint32_t begin, uint32_t end)
{
    struct game *game = solver->game;
    const struct game_region *region = solver->region;
    if (solver->queued == 0)
        return begin;
    for (uint32_t i = 0; i < solver->queued && solver->queued < end - begin; i++) {
        uint32_t target = solver->queue[i];
        for (uint32_t k = region->first_entering[target]; k < region->first_entering[target + 1]; k++) {
            uint32_t source = region->entering[k];
            if (solver->place[source] != INSIDE || game->vertices[source].is_settled)
                continue;
            if (is_owner(verifier, &game->vertices[source]))
                game->vertices[source].choice = target;
            else if (!loses_last_escape(solver, source))
                continue;
            enqueue(solver, source);
        }
    }
    uint32_t rest = end;
    for (uint32_t i = end; i-- > begin;) {
        uint32_t vertex = solver->order[i];
        solver->escapes[vertex] = 0;
        if (solver->place[vertex] == INSIDE) {
            solver->order[--rest] = vertex;
        } else {
            solver->place[vertex] = OUTSIDE;
            game->vertices[vertex].verifier_wins = verifier;
        }
    }
    memcpy(solver->order + begin, solver->queue, solver->queued * sizeof *solver->queue);
    solver->queued = 0;
    game->failed |= !budget_is_open(game->budget);
    return rest;
}

static void put_inside(struct solver *solver, uint32_t begin, uint32_t end)
{
    for (uint32_t i = begin; i < end; i++)
        solver->place[solver->order[i]] = INSIDE;
}

/* Any move that stays inside would do. The oldest target tends to close a loop soonest. */
static void choose_to_stay(struct solver *solver, uint32_t vertex)
{
    uint32_t oldest = UINT32_MAX;
    FOR_MOVES (move, solver->game, vertex)
        if (solver->place[*move] != OUTSIDE)
            oldest = MIN(oldest, *move);
    solver->game->vertices[vertex].choice = oldest;
}

/* Queues the vertices of the greatest priority, and returns whether that favours the verifier. */
static bool enqueue_greatest(struct solver *solver, uint32_t begin, uint32_t end)
{
    const struct vertex *vertices = solver->game->vertices;
    unsigned greatest = 0;
    for (uint32_t i = begin; i < end; i++)
        greatest = MAX(greatest, vertices[solver->order[i]].priority);
    bool verifier = greatest % 2 == 0;
    for (uint32_t i = begin; i < end; i++) {
        uint32_t vertex = solver->order[i];
        if (vertices[vertex].priority != greatest)
            continue;
        enqueue(solver, vertex);
        if (is_owner(verifier, &vertices[vertex]))
            choose_to_stay(solver, vertex);
    }
    return verifier;
}

/* Every vertex of the subgame has a move within it. */
static void solve_subgame(struct solver *solver, uint32_t begin, uint32_t end)
{
    uint32_t undecided = begin;
    while (undecided < end && !solver->game->failed) {
        bool favoured = enqueue_greatest(solver, undecided, end);
        uint32_t rest = attract(solver, favoured, undecided, end);
        solve_subgame(solver, rest, end);
        put_inside(solver, undecided, rest);
        for (uint32_t i = rest; i < end; i++)
            if (solver->game->vertices[solver->order[i]].verifier_wins != favoured)
                enqueue(solver, solver->order[i]);
        if (solver->queued == 0)
            break;
        undecided = attract(solver, !favoured, undecided, end);
    }
    put_inside(solver, begin, undecided);
}

/* Attracts to the settled vertices that the player has won, and perhaps to the open ones. */
static uint32_t attract_to_ends(struct solver *solver, bool verifier, bool with_open, uint32_t begin)
{
    for (uint32_t i = begin; i < solver->region->count; i++) {
        const struct vertex *vertex = &solver->game->vertices[solver->order[i]];
        if (vertex->is_settled ? vertex->verifier_wins == verifier : vertex->kind == VERTEX_OPEN && with_open)
            enqueue(solver, solver->order[i]);
    }
    return attract(solver, verifier, begin, solver->region->count);
}

static bool could_win_endless_play(const struct solver *solver, bool verifier, uint32_t begin)
{
    for (uint32_t i = begin; i < solver->region->count; i++) {
        const struct vertex *vertex = &solver->game->vertices[solver->order[i]];
        if (vertex_live_moves(vertex) > 0 && (vertex->priority % 2 == 0) == verifier)
            return true;
    }
    return false;
}

/* The player loses at every open vertex. If there is none, the opponent's wins are settled too. */
static void settle_wins_of(struct solver *solver, bool verifier)
{
    const struct game_region *region = solver->region;
    memcpy(solver->order, region->vertices, region->count * sizeof *solver->order);
    put_inside(solver, 0, region->count);
    uint32_t decided = attract_to_ends(solver, verifier, false, 0);
    if (!region->has_open || could_win_endless_play(solver, verifier, decided)) {
        solve_subgame(solver, attract_to_ends(solver, !verifier, true, decided), region->count);
        decided = region->count;
    }
    for (uint32_t i = 0; i < decided; i++) {
        struct vertex *vertex = &solver->game->vertices[solver->order[i]];
        vertex->is_settled |= !region->has_open || vertex->verifier_wins == verifier;
    }
}

static void solve(struct game *game, const struct game_region *region, bool only_root)
{
    struct solver solver = {
        .game = game,
        .region = region,
        .order = budget_allocate(game->budget, region->count, sizeof *solver.order),
        .queue = budget_allocate(game->budget, region->count, sizeof *solver.queue),
        .place = budget_allocate(game->budget, game->vertex_count, sizeof *solver.place),
        .escapes = budget_allocate(game->budget, game->vertex_count, sizeof *solver.escapes),
    };
    game->failed |=
        solver.order == NULL || solver.queue == NULL || solver.place == NULL || solver.escapes == NULL;
    if (!game->failed)
        settle_wins_of(&solver, true);
    if (!game->failed && region->has_open && !(only_root && game->vertices[region->vertices[0]].is_settled))
        settle_wins_of(&solver, false);
    budget_release(solver.order);
    budget_release(solver.queue);
    budget_release(solver.place);
    budget_release(solver.escapes);
}

void game_solve(struct game *game, const struct game_region *region)
{
    solve(game, region, true);
}

void game_solve_all(struct game *game)
{
    struct game_region region = {budget_allocate(game->budget, game->vertex_count, sizeof *region.vertices),
                                 .count = game->vertex_count};
    for (uint32_t i = 0; region.vertices != NULL && i < region.count; i++) {
        region.vertices[i] = i;
        region.has_open |= game->vertices[i].kind == VERTEX_OPEN;
    }
    game->failed = game->failed || region.vertices == NULL || !game_turn_round(game, &region);
    if (!game->failed)
        solve(game, &region, false);
    budget_release(region.vertices);
    budget_release(region.first_entering);
    budget_release(region.entering);
}
