/* The game of one formula on one machine. A position is an instance in a state, and gets a vertex once a step
 * or a recursion leads to it. Its connectives and steps are then flattened into moves, with an inner vertex
 * only where the players take turns. Atoms are worked out on the spot, so `AF done` has one vertex for each
 * state before `done`, and none after. */
#ifndef LANGUAGES_KANDISTI_UCTL_CHECKER_H
#define LANGUAGES_KANDISTI_UCTL_CHECKER_H
#include "languages/game/bdd.h"
#include "languages/game/game.h"
#include "languages/kandisti/uctl/instance.h"
#include "languages/kandisti/uctl/space.h"

struct uctl_checker {
    struct kandisti_model *model;
    const struct search_options *options;
    struct uctl_space space;
    struct uctl_instances instances;
    struct game game;
    struct uctl_instance *formula;
    uint32_t root;
    uint32_t unknown;   /* a vertex that stays open, for what is asked of the steps of a stuck state */
    uint64_t patience;  /* how many states it explores at most; 0 until one is stuck */
    size_t error_count; /* of the model's diagnostics, before the check */

    /* Only for all products at once. An optional step then has the label `may(n)`, where n is its option. */
    struct bdd_table *products;
    GArray *option_vertices; /* for each event: where a product has the step, and where it lacks it */

    uint32_t *moves; /* of the vertices under construction */
    size_t move_count, move_room;
    /* While this set of vertices is there, nothing is built: `winner` wins its positions, and no others. */
    GHashTable *assumed;
    bool winner;
    uint64_t reported;
};

/* Borrows everything. `products` may be NULL. */
void uctl_checker_init(struct uctl_checker *checker, struct kandisti_model *model, struct machine *machine,
                       const uint64_t *initial, const struct uctl *formula, struct bdd_table *products,
                       const struct search_options *options);
void uctl_checker_clear(struct uctl_checker *checker);
/* Whether the root could be settled. If not, either the game has failed or the limit of states is passed.
 * Why a state is stuck is reported as an error only if the others do not decide. */
bool uctl_checker_run(struct uctl_checker *checker);

/* For an explanation, these tell whether `winner` wins under `assumed`: the instance in an expanded state, or
 * one step from there, or what is asked in a step's target. */
bool uctl_checker_wins(struct uctl_checker *checker, struct uctl_instance *instance, uint32_t state);
bool uctl_checker_wins_step(struct uctl_checker *checker, struct uctl_instance *instance,
                            struct lts_edge step);
bool uctl_checker_wins_sequel(struct uctl_checker *checker, struct uctl_instance *instance, uint32_t state);

/* The run that the winner plays, as lines of struct explanation_line; NULL if no single run shows anything.
 */
GArray *uctl_explain(struct uctl_checker *checker);
#endif
