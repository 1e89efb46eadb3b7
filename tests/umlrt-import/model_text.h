/* A model as a few lines of text, for tests to look for what they expect in. */
#ifndef TESTS_UMLRT_IMPORT_MODEL_TEXT_H
#define TESTS_UMLRT_IMPORT_MODEL_TEXT_H
#include "umlrt-import/model/system.h"

/* Reads and instantiates the source, which it takes: the classes in use, the instances with their far ends,
 * and the diagnostics. Free with g_free. */
char *model_text(struct source *source, const char *top);
#endif
