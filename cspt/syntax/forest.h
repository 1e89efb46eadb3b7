/* The memory of a program's trees, symbols, names and sources, and the place where its errors are counted. */
#ifndef CSPT_SYNTAX_FOREST_H
#define CSPT_SYNTAX_FOREST_H
#include "cspt/source/diagnostics.h"
#include "cspt/syntax/tree.h"

enum { FOREST_MOST_NODES = 8000000, FOREST_MOST_ERRORS = 50 };

struct forest {
    GPtrArray *blocks, *sources;
    char *free_bytes;
    size_t free_count;
    GStringChunk *names;
    uint32_t node_count, symbol_count;
    /* The rest describes the text that is being read now. */
    struct diagnostics *diagnostics, *unshown;
    GHashTable *reported;
    uint32_t first_node;
    size_t error_count;
};

void forest_init(struct forest *forest);
void forest_clear(struct forest *forest);
/* Starts on a new text, whose errors go to `diagnostics`. */
void forest_begin(struct forest *forest, struct diagnostics *diagnostics);

/* Zeroed, and freed with the forest. */
void *forest_allocate(struct forest *forest, size_t bytes);
/* Equal names are the same pointer. */
const char *forest_name(struct forest *forest, const char *text);
struct node *forest_node(struct forest *forest, enum node_kind kind, struct span span);
struct nodes forest_nodes(struct forest *forest, struct node *const *items, size_t count);
struct symbol *forest_symbol(struct forest *forest, enum symbol_kind kind, const char *name,
                             struct span span);
/* Removes the first item of the NODE_DOT at `*dotted`, leaving the rest there. */
struct node *node_take_first_part(struct node **dotted);
/* Reports it, if the current text has grown past FOREST_MOST_NODES. */
bool forest_is_full(struct forest *forest, struct span span);
/* Reports it, if a recursive walk has no stack left to enter `node`. */
bool forest_is_too_deep(struct forest *forest, const struct node *node);

/* Repeats (each instance of a module has the same mistake) and errors past the limit count, but are not
 * shown. */
struct diagnostic *forest_error(struct forest *forest, struct span span, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
struct diagnostic *forest_error_list(struct forest *forest, struct span span, const char *format,
                                     va_list arguments) G_GNUC_PRINTF(3, 0);
/* An error that ends the work on the current text. */
struct diagnostic *forest_give_up(struct forest *forest, struct span span, const char *message,
                                  const char *hint);
static inline bool forest_gave_up(const struct forest *forest)
{
    return forest->error_count > FOREST_MOST_ERRORS;
}
#endif
