/* The parser, the resolver and the type checker on arbitrary text, as CSPM and as CSP+T. Beside what the
 * sanitisers find, it checks that a text fails exactly if it draws an error, and that a loaded tree is whole.
 */
#include <stdlib.h>
#include <string.h>

#include "cspt/syntax/program.h"

static void require(bool holds)
{
    if (!holds)
        abort();
}

static void check_tree(const struct node *root)
{
    g_autoptr(GPtrArray) work = g_ptr_array_new();
    g_ptr_array_add(work, (void *)root);
    while (work->len > 0) {
        const struct node *node = g_ptr_array_steal_index(work, work->len - 1);
        require(node->kind < NODE_ERROR && node->span.start <= node->span.end);
        require(node->symbol != NULL || (node->kind != NODE_NAME && node->kind != NODE_VARIABLE));
        for (size_t i = 0; i < node_child_count(node); i++)
            if (node_child(node, i) != NULL)
                g_ptr_array_add(work, node_child(node, i));
    }
}

static void load(const char *text, size_t size, bool timed)
{
    struct diagnostics *diagnostics = diagnostics_new();
    struct program *program = program_load(source_from_bytes("input", text, size), timed, NULL, diagnostics);
    require((program == NULL) == (diagnostics_error_count(diagnostics) > 0));
    if (program != NULL) {
        /* Half of the same text again: it clashes or breaks off, and must then leave nothing behind. */
        size_t count = program_declaration_count(program);
        if (!program_extend(program, source_from_bytes("more", text + size / 2, size - size / 2),
                            diagnostics))
            require(program_declaration_count(program) == count);
        for (size_t i = 0; i < program_declaration_count(program); i++)
            check_tree(program_declaration(program, i));
    }
    program_free(program);
    diagnostics_free(diagnostics);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* An include would make the result depend on the files around. */
    if (memmem(data, size, "include", strlen("include")) != NULL)
        return -1;
    load((const char *)data, size, false);
    load((const char *)data, size, true);
    return 0;
}
