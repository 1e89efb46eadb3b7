/* RTist's transformation configurations (.tcjs). They are JavaScript, which is not run: a property is known
 * only where the script plainly gives it a literal, once. Internal to this folder. */
#ifndef UMLRT_IMPORT_XMI_TCJS_H
#define UMLRT_IMPORT_XMI_TCJS_H
#include <jansson.h>

/* An object with each property that the script mentions: its value, or null if the script computes it. */
json_t *tcjs_properties(const char *script);
#endif
