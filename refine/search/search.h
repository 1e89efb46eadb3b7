/* A breadth-first search of a space, one level at a time. The levels are the same sets whatever the number of
 * threads or ranks, and nothing that a caller can see depends on the order within one. With a cluster,
 * starting and advancing are collective. Functions fail as in space.h. */
#ifndef REFINE_SEARCH_SEARCH_H
#define REFINE_SEARCH_SEARCH_H
#include "refine/search/space.h"
#include "refine/store/levels.h"

/* A layer is a run of levels, and a level's flag says whether it starts one. */
enum search_order {
    /* Each level is a layer, one step of any kind further. This finds every failure at a finite depth. */
    ORDER_BY_STEPS,
    /* Each level is one tau further, until there is none; the next layer is then one visible step further
     * than the last. This finds shortest traces, but expands states twice, and a layer may be endless. */
    ORDER_BY_EVENTS,
};

struct key_list {
    uint64_t *keys;
    size_t count;
};

struct search {
    /* Set by the caller. */
    struct space *space;
    struct budget *budget; /* for the visited set and the levels */
    enum search_order order;
    size_t history_bytes; /* how much of the past levels to keep */
    bool collects_suspects;

    /* Set by the search. */
    bool ended;
    uint8_t failure; /* STATE_WRONG, STEP_FORBIDDEN or 0 */
    uint64_t failure_level;
    uint8_t all_findings;
    struct progress reached;
    uint64_t latest_states;   /* those of the level that is expanded next */
    uint64_t own_states;      /* this rank's part of them */
    struct key_list suspects; /* those of all ranks, level by level */
    struct levels *levels;
    struct search_tables *tables;
};

/* Starts, or starts afresh. Call search_clear whatever the result. */
bool search_start(struct search *search);
/* Expands the latest level. */
bool search_advance(struct search *search);
/* Releases what only advancing needs, which is most of the memory. */
void search_release_tables(struct search *search);
void search_clear(struct search *search);

/* Whether a state, and not only a step, can fail. */
bool search_judges_states(const struct search *search);
#endif
