/* What the readers of the two formats share. Each returns false after an error. */
#ifndef FCVA_TRACEABILITY_READERS_H
#define FCVA_TRACEABILITY_READERS_H
#include "fcva/traceability/list.h"

enum column { COLUMN_ID, COLUMN_TEXT, COLUMN_COUNT };
/* How sure it is that a column or attribute of this name holds that: 0 if it does not, and more is surer. */
int column_rank(enum column column, const char *name);

/* An entry with no ID is left out, with a warning if it has a text. */
bool list_add(struct requirement_list *list, const char *id, const char *text, struct span place,
              struct diagnostics *diagnostics);

bool list_read_csv(struct requirement_list *list, struct diagnostics *diagnostics);
bool list_read_reqif(struct requirement_list *list, const struct source *source,
                     struct diagnostics *diagnostics);
bool list_read_reqifz(struct requirement_list *list, struct diagnostics *diagnostics);
#endif
