/* The lines for the model block that errors suggest. An error does so by a hint that ends in `model { LINE
 * }`. */
#ifndef UMLRT_IMPORT_SETTINGS_ADVICE_H
#define UMLRT_IMPORT_SETTINGS_ADVICE_H
#include "cspt/source/diagnostics.h"

/* Those lines, with code that does nothing where the user is to write some. NULL if there is none to try. */
struct source *advice_trial_lines(const struct diagnostics *diagnostics);
/* Copies the errors of an import with the `trial` lines that are new, and are not about those lines. False if
 * there is none. */
bool advice_adopt_errors(struct diagnostics *diagnostics, const struct diagnostics *later,
                         const struct source *trial);
/* If there are several lines, puts them in one block under the last error. */
void advice_add_block(struct diagnostics *diagnostics);
#endif
