#include "cspt/syntax/forest.h"

#include <string.h>

#include "cspt/base/thread.h"

enum { BLOCK_BYTES = 64 << 10 };

static void free_source(void *source)
{
    source_free(source);
}

void forest_init(struct forest *forest)
{
    *forest = (struct forest){
        .blocks = g_ptr_array_new_with_free_func(g_free),
        .sources = g_ptr_array_new_with_free_func(free_source),
        .names = g_string_chunk_new(4096),
        .reported = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
}

void forest_clear(struct forest *forest)
{
    g_ptr_array_unref(forest->blocks);
    g_ptr_array_unref(forest->sources);
    g_string_chunk_free(forest->names);
    g_hash_table_unref(forest->reported);
    diagnostics_free(forest->unshown);
}

void forest_begin(struct forest *forest, struct diagnostics *diagnostics)
{
    forest->diagnostics = diagnostics;
    forest->error_count = 0;
    forest->first_node = forest->node_count;
    g_hash_table_remove_all(forest->reported);
}

void *forest_allocate(struct forest *forest, size_t bytes)
{
    bytes = (bytes + sizeof(void *) - 1) / sizeof(void *) * sizeof(void *);
    if (bytes > forest->free_count) {
        forest->free_count = MAX(bytes, BLOCK_BYTES);
        forest->free_bytes = g_malloc0(forest->free_count);
        g_ptr_array_add(forest->blocks, forest->free_bytes);
    }
    forest->free_count -= bytes;
    forest->free_bytes += bytes;
    return forest->free_bytes - bytes;
}

const char *forest_name(struct forest *forest, const char *text)
{
    return g_string_chunk_insert_const(forest->names, text);
}

struct node *forest_node(struct forest *forest, enum node_kind kind, struct span span)
{
    struct node *node = forest_allocate(forest, sizeof *node);
    node->kind = kind;
    node->id = forest->node_count++;
    node->span = span;
    return node;
}

struct nodes forest_nodes(struct forest *forest, struct node *const *items, size_t count)
{
    if (count == 0)
        return (struct nodes){0};
    size_t bytes = count * sizeof *items;
    return (struct nodes){(uint32_t)count, memcpy(forest_allocate(forest, bytes), items, bytes)};
}

struct symbol *forest_symbol(struct forest *forest, enum symbol_kind kind, const char *name, struct span span)
{
    struct symbol *symbol = forest_allocate(forest, sizeof *symbol);
    *symbol = (struct symbol){.kind = kind, .id = forest->symbol_count++, .name = name, .span = span};
    return symbol;
}

struct node *node_take_first_part(struct node **dotted)
{
    struct nodes *parts = &(*dotted)->items;
    struct node *first = *parts->at++;
    (*dotted)->span.start = parts->at[0]->span.start;
    if (--parts->count == 1)
        *dotted = parts->at[0];
    return first;
}

struct diagnostic *forest_give_up(struct forest *forest, struct span span, const char *message,
                                  const char *hint)
{
    struct diagnostic *error = forest_error(forest, span, "%s", message);
    diagnostic_hint(error, "%s", hint);
    forest->error_count = FOREST_MOST_ERRORS + 1;
    return error;
}

bool forest_is_full(struct forest *forest, struct span span)
{
    if (forest->node_count - forest->first_node <= FOREST_MOST_NODES)
        return false;
    forest_give_up(forest, span,
                   "the script has more than 8,000,000 terms, with includes and instances written out",
                   "use parameters instead of repeating definitions");
    return true;
}

bool forest_is_too_deep(struct forest *forest, const struct node *node)
{
    if (!thread_stack_is_low())
        return false;
    forest_give_up(forest, node->span, "this is nested too deeply", "give names to its parts");
    return true;
}

struct diagnostic *forest_error_list(struct forest *forest, struct span span, const char *format,
                                     va_list arguments)
{
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    if (!forest_gave_up(forest) &&
        g_hash_table_add(forest->reported,
                         g_strdup_printf("%p %u %s", (const void *)span.source, span.start, message))) {
        if (++forest->error_count <= FOREST_MOST_ERRORS)
            return diagnostics_error(forest->diagnostics, span, "%s", message);
        diagnostics_add(forest->diagnostics, SEVERITY_NOTE, NO_SPAN, "stopped after %d errors",
                        FOREST_MOST_ERRORS);
    }
    diagnostics_free(forest->unshown);
    forest->unshown = diagnostics_new();
    return diagnostics_error(forest->unshown, NO_SPAN, "%s", message);
}

struct diagnostic *forest_error(struct forest *forest, struct span span, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct diagnostic *diagnostic = forest_error_list(forest, span, format, arguments);
    va_end(arguments);
    return diagnostic;
}
