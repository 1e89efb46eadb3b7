/* Texts inside a zip archive. */
#ifndef CSPT_SOURCE_ARCHIVE_H
#define CSPT_SOURCE_ARCHIVE_H
#include "cspt/source/diagnostics.h"

/* The members whose names, in lower case, match the glob `pattern`: an array that owns its sources, each with
 * the path "archive/member". Together they may unpack to SOURCE_MAXIMUM_BYTES. NULL after an error, which it
 * is if there are none. */
GPtrArray *archive_members(const struct source *archive, const char *pattern,
                           struct diagnostics *diagnostics);
#endif
