/* A parity game that is built on demand. Two players move a token: the verifier at SOME vertices, and the
 * refuter at ALL vertices. Who cannot move loses. The verifier wins an endless play if the greatest priority
 * that recurs in it is even. A formula holds exactly if the verifier wins its game (Stirling, "Local model
 * checking games", CONCUR 1995).
 *
 * An open vertex has no moves yet. A vertex is settled once its winner is the same whatever those will be. */
#ifndef LANGUAGES_GAME_GAME_H
#define LANGUAGES_GAME_GAME_H
#include <stdint.h>

#include "cspt/base/budget.h"

/* Every game starts with these two vertices, so a truth value is a vertex. */
enum { VERTEX_FALSE, VERTEX_TRUE };
enum vertex_kind { VERTEX_OPEN, VERTEX_SOME, VERTEX_ALL };

struct vertex {
    union {
        struct {
            uint32_t first, count; /* in `moves` */
        };
        uint32_t meaning[2]; /* while it is open: whatever its builder needs */
    };
    union {
        uint32_t choice;    /* once settled, if its owner wins: a winning move */
        uint32_t condition; /* or, in a family's game, the products in which the verifier wins */
    };
    uint16_t priority;
    uint8_t kind;
    bool is_settled : 1, verifier_wins : 1;
    bool is_inner : 1;   /* the builder's mark */
    bool is_seen : 1;    /* the search's mark */
    bool stays_open : 1; /* nobody can tell its moves */
};

struct game {
    struct budget *budget;
    struct vertex *vertices;
    uint32_t *moves;
    uint32_t vertex_count, move_count;
    bool failed; /* nothing may be concluded any more */
};

void game_init(struct game *game, struct budget *budget);
void game_clear(struct game *game);
/* VERTEX_FALSE if the game has failed. */
uint32_t game_add(struct game *game, struct vertex vertex);
/* Gives an open vertex its owner and its moves. Without moves it is settled. */
void game_close(struct game *game, uint32_t vertex, bool all, const uint32_t *moves, size_t count);

/* The moves that still matter: none once the vertex is settled, and none while it is open. */
static inline uint32_t vertex_live_moves(const struct vertex *vertex)
{
    return vertex->is_settled || vertex->kind == VERTEX_OPEN ? 0 : vertex->count;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `move` is a name being declared. */
#define FOR_MOVES(move, game, vertex)                                                                        \
    for (uint32_t move##_left = vertex_live_moves(&(game)->vertices[vertex]),                                \
                  *move = move##_left == 0 ? NULL : (game)->moves + (game)->vertices[vertex].first;          \
         move##_left > 0; move##_left--, move++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* The vertices that can be reached from the root, `vertices[0]`, by live moves. */
struct game_region {
    uint32_t *vertices, count;
    bool has_open;
    /* The live moves turned round: those into v come from entering[first_entering[v]] and on, up to where
     * those into v + 1 begin. */
    uint32_t *first_entering, *entering;
};

/* Makes `first_entering` and `entering`, from the budget. False once that has ended. */
bool game_turn_round(const struct game *game, struct game_region *region);

enum { GAME_BATCH = 512 };

struct game_search {
    /* Closes these open vertices, at most GAME_BATCH. False if the game is to grow no further. */
    bool (*expand)(void *context, const uint32_t *vertices, size_t count);
    /* Settles what it can. */
    void (*solve)(void *context, const struct game_region *region);
    void *context;
};

/* Grows the game until `root` is settled. False if it fails, is stopped or can grow no further first. */
bool game_settle(struct game *game, uint32_t root, const struct game_search *search);
/* The solver for one system. If it settles the root, the winner's choices from there are a strategy. */
void game_solve(struct game *game, const struct game_region *region);
/* For a game that its builder has grown by itself: settles every vertex that can be settled. */
void game_solve_all(struct game *game);
#endif
