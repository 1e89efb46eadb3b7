/* A run arranged for a sequence diagram: who has a lifeline, and what each row shows. */
#ifndef FCVA_REPORT_PAGE_ROWS_H
#define FCVA_REPORT_PAGE_ROWS_H
#include <jansson.h>

/* Returns an object with
 *   "lifelines": names;
 *   "rows": [{"text", "at", "style": event|state|time|gap, "from": a lifeline, "to": [lifelines], "loop",
 *             "changes"}];
 *   "start": the changes before the first row.
 * A change is [instance, part, machine (from 1, or 0), state (its index, or -1), name, whether it is
 * entered]. The part is a number for a script, which is in one state at a time, and for an import the state's
 * ID. Of a long run, the middle is one row. */
json_t *rows_of_run(const json_t *run, const json_t *outline, size_t most_rows);
#endif
