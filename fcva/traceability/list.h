/* A project's list of requirements, as its requirements tool exports it. doc/reference/traceability.md has
 * the formats. */
#ifndef FCVA_TRACEABILITY_LIST_H
#define FCVA_TRACEABILITY_LIST_H
#include "cspt/source/diagnostics.h"

/* Both are valid UTF-8, with single spaces and none around them. */
struct listed_requirement {
    char *id, *text;
};

struct requirement_list {
    struct source *source;
    GArray *items;       /* of struct listed_requirement, in the file's order; never empty */
    GHashTable *numbers; /* from list_key of an ID to its index in `items`, plus 1 */
};

/* ReqIF if the ending says so, and otherwise CSV. NULL after an error. */
struct requirement_list *list_read(const char *path, struct diagnostics *diagnostics);
void list_free(struct requirement_list *list);
typedef struct requirement_list requirement_list;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(requirement_list, list_free)

/* Equal for texts that differ only in letter case, spacing, the kind of quotes or dashes, or a last full
 * stop. Free with g_free. */
char *list_key(const char *text);
#endif
