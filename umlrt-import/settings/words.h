/* Paths in the modeller's names, as requirements and the `model` block write them: a.b[2]."with blanks". */
#ifndef UMLRT_IMPORT_SETTINGS_WORDS_H
#define UMLRT_IMPORT_SETTINGS_WORDS_H
#include "umlrt-import/flow/allocate.h"
#include "umlrt-import/model/system.h"

/* Reads a path at `*text` and the blanks around it, and moves past them. The words lose their quotes and keep
 * their indices. `Source->Target` is three words. The list is empty if there is no path. */
GPtrArray *words_read(struct uml_pool *pool, const char **text);
/* Moves past `token` and the blanks after it, if it stands at `*text`. */
bool words_accept(const char **text, const char *token);
/* Reads a text in double quotes, undoing its escapes. NULL if there is none. */
char *words_read_quoted(struct uml_pool *pool, const char **text);
/* The words from `first` up to `end`, joined by dots. */
char *words_join(struct uml_pool *pool, const GPtrArray *words, unsigned first, unsigned end);

/* Whether `written` is `name`, where an index that is left out or is no number stands for any. */
bool words_cover(const char *written, const char *name);
/* How many words at the start spell the path of `instance`, as words_cover sees it; 0 if none do. */
unsigned words_match_instance(const GPtrArray *words, const struct uml_instance *instance);

bool words_is_identifier(const char *name);
/* In double quotes, unless it needs none. */
const char *words_quote(struct uml_pool *pool, const char *name);
const char *words_quote_path(struct uml_pool *pool, const char *path);
#endif
