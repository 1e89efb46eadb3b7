/* A game grows in rounds, each a constant factor larger, so that all attempts to solve it cost little more
 * than the last. A round starts from the root and passes no settled vertex, so nothing is built that can no
 * longer matter. Growth is breadth first: that gives short runs, and finds any finite part that decides. But
 * it closes cycles late and gets nowhere deep, so a small depth-first dive goes ahead of it. */
#include <glib.h>

#include "languages/kandisti/game/game.h"

enum { FIRST_ROUND = 256, LARGE_ROUND = 1 << 22, DIVE_SHARE = 16 };

struct growth {
    struct game *game;
    const struct game_search *search;
    struct game_region region; /* the vertices that have been seen */
    size_t expanded;
    bool stopped;
};

static bool may_expand(const struct growth *growth, size_t until)
{
    return growth->expanded < until && !growth->stopped && !growth->game->failed;
}

static void make_room(struct growth *growth)
{
    struct game *game = growth->game;
    game->failed |=
        !budget_reserve(game->budget, &growth->region.vertices, game->vertex_count, sizeof(uint32_t));
}

static void expand(struct growth *growth, const uint32_t *vertices, size_t count)
{
    growth->stopped |= !growth->search->expand(growth->search->context, vertices, count);
    growth->expanded += count;
    make_room(growth);
}

/* The region has room for every vertex. */
static bool see(struct growth *growth, uint32_t vertex)
{
    if (growth->game->vertices[vertex].is_seen)
        return false;
    growth->game->vertices[vertex].is_seen = true;
    growth->region.vertices[growth->region.count++] = vertex;
    return true;
}

static void forget(struct growth *growth)
{
    for (uint32_t i = 0; i < growth->region.count; i++)
        growth->game->vertices[growth->region.vertices[i]].is_seen = false;
    growth->region.count = 0;
}

struct descent {
    uint32_t vertex, tried;
};

/* `turn` varies the order of moves, so that no dive gets lost where the last one did. A state may be as large
 * as it is deep (think of a queue that only fills), so the depth grows more slowly than the rounds. */
static void dive(struct growth *growth, uint32_t root, size_t until, unsigned turn)
{
    struct game *game = growth->game;
    size_t deepest = (size_t)FIRST_ROUND << MIN(turn, 12);
    g_autoptr(GArray) stack = g_array_new(false, false, sizeof(struct descent));
    if (see(growth, root))
        g_array_append_val(stack, ((struct descent){root, 0}));
    while (stack->len > 0 && may_expand(growth, until)) {
        struct descent *top = &g_array_index(stack, struct descent, stack->len - 1);
        if (game->vertices[top->vertex].kind == VERTEX_OPEN)
            expand(growth, &top->vertex, 1);
        if (game->failed)
            break;
        const struct vertex *vertex = &game->vertices[top->vertex];
        if (top->tried == vertex_live_moves(vertex) || stack->len == deepest) {
            g_array_set_size(stack, stack->len - 1);
            continue;
        }
        uint32_t next = game->moves[vertex->first + (top->tried++ + turn) % vertex->count];
        if (see(growth, next))
            g_array_append_val(stack, ((struct descent){next, 0}));
    }
    forget(growth);
}

/* Goes on to see the whole region once it may expand no more. */
static void spread(struct growth *growth, uint32_t root, size_t until)
{
    struct game *game = growth->game;
    struct game_region *region = &growth->region;
    region->has_open = false;
    see(growth, root);
    for (uint32_t done = 0; done < region->count && !game->failed;) {
        uint32_t end = MIN(region->count, done + GAME_BATCH), open[GAME_BATCH], open_count = 0;
        for (uint32_t i = done; i < end; i++)
            if (game->vertices[region->vertices[i]].kind == VERTEX_OPEN)
                open[open_count++] = region->vertices[i];
        if (open_count > 0 && may_expand(growth, until))
            expand(growth, open, open_count);
        for (; done < end && !game->failed; done++) {
            uint32_t vertex = region->vertices[done];
            region->has_open |= game->vertices[vertex].kind == VERTEX_OPEN;
            FOR_MOVES (move, game, vertex)
                see(growth, *move);
        }
    }
}

static bool turn_round(const struct game *game, struct game_region *region)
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

static void solve(struct growth *growth)
{
    struct game *game = growth->game;
    game->failed = game->failed || !turn_round(game, &growth->region);
    if (!game->failed)
        growth->search->solve(growth->search->context, &growth->region);
    g_clear_pointer(&growth->region.first_entering, budget_release);
    g_clear_pointer(&growth->region.entering, budget_release);
    forget(growth);
}

bool game_settle(struct game *game, uint32_t root, const struct game_search *search)
{
    struct growth growth = {.game = game, .search = search};
    make_room(&growth);
    for (unsigned round = 0; !game->failed && !growth.stopped && !game->vertices[root].is_settled; round++) {
        size_t until = MAX(FIRST_ROUND, growth.expanded * (growth.expanded < LARGE_ROUND ? 4 : 2));
        if (round > 1)
            dive(&growth, root, growth.expanded + MAX(FIRST_ROUND, until / DIVE_SHARE), round - 2);
        spread(&growth, root, until);
        solve(&growth);
    }
    budget_release(growth.region.vertices);
    return !game->failed && game->vertices[root].is_settled;
}
