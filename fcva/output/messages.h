/* Diagnostics as text for a person. */
#ifndef FCVA_OUTPUT_MESSAGES_H
#define FCVA_OUTPUT_MESSAGES_H
#include "cspt/source/diagnostics.h"

/* Appends those from `first` on. Like warnings stand together, and unless `verbose` all but a few of them are
 * only counted. The errors come last, where they are seen. */
void messages_write(const struct diagnostics *diagnostics, size_t first, bool colour, bool verbose,
                    GString *out);
#endif
