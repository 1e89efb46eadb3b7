/* Writing HTML and XML in which users' text stays text. */
#ifndef FCVA_REPORT_MARKUP_H
#define FCVA_REPORT_MARKUP_H
#include <glib.h>

/* The format is markup, and every argument is escaped. */
void markup(GString *out, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Frees `out`, and returns its text with a replacement for each character that XML cannot hold. */
char *markup_finish(GString *out);
#endif
