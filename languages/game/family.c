/* The vertices of one priority are one simultaneous fixpoint over sets of products: a greatest one if the
 * priority is even. Those of lower priorities are nested within it, and are solved again only if a vertex
 * that they can move to has changed (Emerson and Lei, LICS 1986). */
#include "languages/game/family.h"

#include <glib.h>

enum { ASK_BUDGET_EVERY = 1 << 12 };

/* The undecided vertices of one priority, and a ring of those among them that must be worked out again. */
struct layer {
    uint32_t *members, *ring;
    uint32_t count, head, waiting;
};

struct family_solver {
    struct game *game;
    const struct game_region *region;
    struct bdd_table *table;
    struct layer *layers;
    uint8_t *is_waiting;
    size_t work;
};

static bool is_undecided(const struct vertex *vertex)
{
    return vertex_live_moves(vertex) > 0;
}

static void wait_for_turn(struct family_solver *solver, struct layer *layer, uint32_t vertex)
{
    if (!solver->is_waiting[vertex])
        layer->ring[((size_t)layer->head + layer->waiting++) % layer->count] = vertex;
    solver->is_waiting[vertex] = true;
}

static bdd work_out(struct family_solver *solver, uint32_t vertex)
{
    const struct vertex *vertices = solver->game->vertices;
    bool all = vertices[vertex].kind == VERTEX_ALL;
    bdd result = all ? BDD_TRUE : BDD_FALSE;
    FOR_MOVES (move, solver->game, vertex)
        result = (all ? bdd_and : bdd_or)(solver->table, vertices[*move].condition, result);
    if (++solver->work % ASK_BUDGET_EVERY == 0)
        solver->game->failed |= !budget_is_open(solver->game->budget);
    return result;
}

/* Iterates one layer until it is stable, and returns whether a lower layer has been disturbed. */
static bool stabilise(struct family_solver *solver, unsigned priority)
{
    struct vertex *vertices = solver->game->vertices;
    const struct game_region *region = solver->region;
    struct layer *layer = &solver->layers[priority];
    bool disturbed = false;
    for (uint32_t i = 0; i < layer->count; i++)
        wait_for_turn(solver, layer, layer->members[i]);
    while (layer->waiting > 0 && !solver->game->failed) {
        uint32_t vertex = layer->ring[layer->head];
        layer->head = layer->head + 1 == layer->count ? 0 : layer->head + 1;
        layer->waiting--;
        solver->is_waiting[vertex] = false;
        bdd condition = work_out(solver, vertex);
        if (condition == vertices[vertex].condition)
            continue;
        vertices[vertex].condition = condition;
        for (uint32_t k = region->first_entering[vertex]; k < region->first_entering[vertex + 1]; k++) {
            uint32_t source = region->entering[k];
            disturbed |= vertices[source].priority < priority;
            if (vertices[source].priority == priority)
                wait_for_turn(solver, layer, source);
        }
    }
    return disturbed;
}

static void solve_layers(struct family_solver *solver, unsigned priority)
{
    const struct layer *layer = &solver->layers[priority];
    for (uint32_t i = 0; i < layer->count; i++)
        solver->game->vertices[layer->members[i]].condition = priority % 2 == 0 ? BDD_TRUE : BDD_FALSE;
    do
        if (priority > 0)
            solve_layers(solver, priority - 1);
    while (stabilise(solver, priority) && !solver->game->failed);
}

static void solve_assuming(struct family_solver *solver, unsigned greatest, bdd at_open)
{
    for (uint32_t i = 0; i < solver->region->count; i++) {
        struct vertex *vertex = &solver->game->vertices[solver->region->vertices[i]];
        if (vertex->kind == VERTEX_OPEN)
            vertex->condition = at_open;
    }
    solve_layers(solver, greatest);
}

/* `room` has two places for each vertex. The deepest come first, since values flow towards the root. */
static void fill_layers(struct family_solver *solver, unsigned greatest, uint32_t *room)
{
    const struct game_region *region = solver->region;
    const struct vertex *vertices = solver->game->vertices;
    for (uint32_t i = 0; i < region->count; i++)
        if (is_undecided(&vertices[region->vertices[i]]))
            solver->layers[vertices[region->vertices[i]].priority].count++;
    for (struct layer *layer = solver->layers; layer <= solver->layers + greatest; layer++) {
        size_t count = layer->count;
        *layer = (struct layer){.members = room, .ring = room + count};
        room += 2 * count;
    }
    for (uint32_t i = region->count; i-- > 0;) {
        struct layer *layer = &solver->layers[vertices[region->vertices[i]].priority];
        if (is_undecided(&vertices[region->vertices[i]]))
            layer->members[layer->count++] = region->vertices[i];
    }
}

void game_solve_family(struct game *game, const struct game_region *region, struct bdd_table *table)
{
    unsigned greatest = 0;
    for (uint32_t i = 0; i < region->count; i++)
        greatest = MAX(greatest, game->vertices[region->vertices[i]].priority);
    g_autofree struct layer *layers = g_new0(struct layer, greatest + 1);
    uint32_t *room = budget_allocate(game->budget, region->count, 2 * sizeof *room);
    bdd *at_least = budget_allocate(game->budget, region->count, sizeof *at_least);
    struct family_solver solver = {
        game, region, table, layers, budget_allocate(game->budget, game->vertex_count, 1), 0};
    if (room != NULL && at_least != NULL && solver.is_waiting != NULL) {
        fill_layers(&solver, greatest, room);
        solve_assuming(&solver, greatest, BDD_FALSE);
        for (uint32_t i = 0; i < region->count; i++)
            at_least[i] = game->vertices[region->vertices[i]].condition;
        if (region->has_open)
            solve_assuming(&solver, greatest, BDD_TRUE);
        for (uint32_t i = 0; i < region->count; i++) {
            struct vertex *vertex = &game->vertices[region->vertices[i]];
            vertex->is_settled = vertex->condition == at_least[i];
        }
    }
    game->failed |= !budget_is_open(game->budget);
    budget_release(room);
    budget_release(at_least);
    budget_release(solver.is_waiting);
}
