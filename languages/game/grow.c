/* A game grows in rounds, each a constant factor larger, so that all attempts to solve it cost little more
 * than the last. A round starts from the root and passes no settled vertex, so nothing is built that can no
 * longer matter. Growth is breadth first: that gives short runs, and finds any finite part that decides. But
 * it closes cycles late and gets nowhere deep, so a few depth-first dives go ahead of it. */
#include <glib.h>

#include "languages/game/game.h"
#include "refine/store/hash.h"

enum { FIRST_ROUND = 256, LARGE_ROUND = 1 << 22 };
/* Dives make a small share of a round, and are DIVE_SHAPE times as long as they are many. */
enum { DIVE_SHARE = 64, DIVE_SHAPE = 64, FEWEST_DIVES = 8, RANDOM_MOVES = 6 };

struct growth {
    struct game *game;
    const struct game_search *search;
    struct game_region region; /* the vertices that have been seen */
    size_t expanded;
    unsigned dives;
    bool stopped;
};

static bool may_expand(const struct growth *growth, size_t until)
{
    return growth->expanded < until && !growth->stopped && !growth->game->failed;
}

static bool can_be_closed(const struct vertex *vertex)
{
    return vertex->kind == VERTEX_OPEN && !vertex->stays_open;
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

/* Which move a dive tries first. Always taking the same one closes cycles soon, but one dive must not get
 * lost where the last one did. So each has its own favourite, which it takes after a few moves at random; and
 * every fourth dive moves at random throughout. */
static uint32_t first_move(unsigned dive, size_t depth)
{
    uint32_t habit = hash_word(dive) >> 32;
    bool is_random = dive % 4 == 3 || depth < habit % RANDOM_MOVES;
    return is_random ? hash_word(hash_word(dive) + depth) >> 48 : habit >> 16;
}

static void dive(struct growth *growth, uint32_t root, size_t visits)
{
    struct game *game = growth->game;
    g_autoptr(GArray) stack = g_array_new(false, false, sizeof(struct descent));
    if (see(growth, root))
        g_array_append_val(stack, ((struct descent){root, 0}));
    while (stack->len > 0 && growth->region.count < visits && may_expand(growth, SIZE_MAX)) {
        struct descent *top = &g_array_index(stack, struct descent, stack->len - 1);
        const struct vertex *vertex = &game->vertices[top->vertex];
        if (can_be_closed(vertex)) {
            expand(growth, &top->vertex, 1);
        } else if (top->tried == vertex_live_moves(vertex)) {
            g_array_set_size(stack, stack->len - 1);
        } else {
            uint32_t move = (first_move(growth->dives, stack->len - 1) + top->tried++) % vertex->count;
            uint32_t next = game->moves[vertex->first + move];
            if (see(growth, next))
                g_array_append_val(stack, ((struct descent){next, 0}));
        }
    }
    growth->dives++;
    forget(growth);
}

/* A state may be as large as it is deep (think of a queue that only fills). So the length of the dives, like
 * their number, grows as the square root of the round's size. */
static void dive_ahead(struct growth *growth, uint32_t root, size_t size)
{
    size_t count = FEWEST_DIVES;
    while (count * count * DIVE_SHAPE * DIVE_SHARE < size)
        count *= 2;
    for (size_t i = 0; i < count; i++)
        dive(growth, root, count * DIVE_SHAPE);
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
            if (can_be_closed(&game->vertices[region->vertices[i]]))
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

static void solve(struct growth *growth)
{
    struct game *game = growth->game;
    game->failed = game->failed || !game_turn_round(game, &growth->region);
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
        size_t size = MAX(FIRST_ROUND, growth.expanded * (growth.expanded < LARGE_ROUND ? 3 : 1));
        size_t before = growth.expanded;
        if (round > 1)
            dive_ahead(&growth, root, size);
        spread(&growth, root, growth.expanded + size);
        solve(&growth);
        growth.stopped |= growth.expanded == before;
    }
    budget_release(growth.region.vertices);
    return !game->failed && game->vertices[root].is_settled;
}
