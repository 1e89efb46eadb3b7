/* Finds and reads the files that #include names. Internal to this folder. */
#ifndef UMLRT_IMPORT_ACTION_HEADERS_H
#define UMLRT_IMPORT_ACTION_HEADERS_H
#include <stdbool.h>

#include "umlrt-import/pool.h"

struct header {
    const char *folder, *text;
    bool is_once; /* it has said `#pragma once` */
};

struct headers {
    struct uml_pool *pool;
    const GPtrArray *folders; /* of char; or NULL */
    GHashTable *read;         /* of struct header, by path */
    GPtrArray *paths;         /* of char, which it owns: gets each path once; or NULL */
    bool has_lost;            /* a header other than the standard ones could not be found */
};

/* Looks beside `includer`, which may be NULL, and then in each folder. NULL if no text file has the name. */
struct header *headers_find(struct headers *headers, const char *name, const struct header *includer);
#endif
