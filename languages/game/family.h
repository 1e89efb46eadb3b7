/* Solving the games of all products at once (ter Beek, van Loo, de Vink and Willemse, "Family-based SPL model
 * checking using parity games with variability", FASE 2020). Here the options stand at settled vertices. */
#ifndef LANGUAGES_GAME_FAMILY_H
#define LANGUAGES_GAME_FAMILY_H
#include "languages/game/bdd.h"
#include "languages/game/game.h"

/* Settles each vertex whose `condition` does not depend on the open ones. */
void game_solve_family(struct game *game, const struct game_region *region, struct bdd_table *table);
#endif
