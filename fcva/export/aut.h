/* Transition systems in the Aldebaran (.aut) format. */
#ifndef FCVA_EXPORT_AUT_H
#define FCVA_EXPORT_AUT_H
#include "cspt/machine/lts.h"
#include "fcva/export/label.h"
#include "fcva/model.h"

/* The events of a script are escaped; a model's `labels` are written as they are. Free with g_free. NULL
 * after an error: a visible event that the format would read as hidden. */
char *aut_write(const struct lts *lts, const struct model *model, struct diagnostics *diagnostics);

/* NULL after an error or once the budget has ended. */
struct lts *aut_read(const char *path, struct alphabet *alphabet, struct budget *budget,
                     struct diagnostics *diagnostics);
#endif
