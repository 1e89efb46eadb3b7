/* The conditions of the `may rest` lines: states and comparisons of attributes, with `&`, `|`, `!` and
 * brackets. */
#ifndef UMLRT_IMPORT_SETTINGS_REST_H
#define UMLRT_IMPORT_SETTINGS_REST_H
#include "umlrt-import/settings/atom.h"

/* Yields the text that is to stand for an atom, which may be under an odd number of negations. */
typedef const char *rest_speller(void *context, const struct written_atom *atom, bool is_negated);

/* Whether any line's condition holds, as an expression of the script. NULL if there is no such line. */
const char *rest_condition(struct translation *translation, rest_speller *spell, void *context);
/* Adds their atoms to those of the requirements, so that the translation keeps what they speak of. */
void rest_collect_atoms(struct translation *translation);
#endif
