/* A run arranged for a sequence diagram: who has a lifeline, and what each row shows. */
#ifndef FCVA_REPORT_PAGE_ROWS_H
#define FCVA_REPORT_PAGE_ROWS_H
#include <jansson.h>

/* Returns an object with
 *   "lifelines": names;
 *   "rows": [{"text", "at", "style": event|state|time|gap, "from": a lifeline, "to": [lifelines], "loop",
 *             "changes"}];
 *   "start": the changes before the first row.
 * A change is [instance, slot, machine (from 1, or 0), state (its index, or -1), name, whether it is
 * entered]. A slot holds one state at a time: it is a part of a script, or a region of an imported machine.
 * The slot "transition" holds the index of the one that has just fired. A change empties every slot whose
 * name begins with this one's. Of a long run, the middle is one row. */
json_t *rows_of_run(const json_t *run, const json_t *outline, size_t most_rows);
#endif
