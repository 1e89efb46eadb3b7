/* The declarations of the channels, and of the types, constants and functions that they use. Their text is
 * copied from the script, with the global names respelt, as modules have been flattened. */
#include <string.h>

#include "cspt/export/exporter.h"
#include "cspt/syntax/lexer.h"

/* The nodes of a tree, in no particular order. */
static GPtrArray *all_nodes(const struct node *root)
{
    GPtrArray *nodes = g_ptr_array_new();
    g_ptr_array_add(nodes, (void *)root);
    for (guint i = 0; i < nodes->len; i++) {
        const struct node *node = nodes->pdata[i];
        for (size_t j = 0; j < node_child_count(node); j++)
            if (node_child(node, j) != NULL)
                g_ptr_array_add(nodes, node_child(node, j));
        if (node->kind != NODE_NAME && node->symbol != NULL && node->symbol->annotation != NULL)
            g_ptr_array_add(nodes, node->symbol->annotation);
    }
    return nodes;
}

static const char *identifier(struct exporter *exporter, const struct symbol *symbol)
{
    if (symbol->kind == SYMBOL_BUILTIN)
        return symbol->name;
    const char *name = g_hash_table_lookup(exporter->identifiers, symbol->name);
    if (name == NULL) {
        name = export_kept_name(exporter, symbol->name);
        g_hash_table_insert(exporter->identifiers, (void *)symbol->name, (void *)name);
    }
    return name;
}

/* Where the name of a node stands, past any parentheses. */
static uint32_t name_offset(const struct node *node)
{
    struct token token = lexer_next(node->span);
    while (token.kind == TOKEN_OPEN)
        token = lexer_next((struct span){node->span.source, token.span.end, node->span.end});
    return token.span.start;
}

/* Writes the text of `node`, keeping line breaks and dropping comments. `head` replaces its first name. */
static void write_text(struct exporter *exporter, const struct node *node, const char *head)
{
    g_autoptr(GPtrArray) nodes = all_nodes(node);
    g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < nodes->len; i++) {
        const struct node *part = nodes->pdata[i];
        if ((part->kind == NODE_NAME || part->kind == NODE_VARIABLE) && part->symbol != NULL &&
            part->symbol->global && part->span.source == node->span.source)
            g_hash_table_insert(names, GUINT_TO_POINTER(name_offset(part)),
                                (void *)identifier(exporter, part->symbol));
    }
    struct span rest = node->span;
    for (struct token token = lexer_next(rest); token.kind != TOKEN_END; token = lexer_next(rest)) {
        g_autofree char *text = span_text(token.span);
        const char *name = g_hash_table_lookup(names, GUINT_TO_POINTER(token.span.start));
        if (token.kind == TOKEN_NAME && head != NULL)
            name = g_steal_pointer(&head);
        g_string_append(exporter->out, token.starts_line               ? "\n    "
                                       : token.span.start > rest.start ? " "
                                                                       : "");
        g_string_append(exporter->out, name != NULL ? name : text);
        rest.start = token.span.end;
    }
}

static void write_fields(struct exporter *exporter, const struct node *declaration, const char *before)
{
    for (size_t i = 0; i < declaration->items.count; i++) {
        g_string_append(exporter->out, i == 0 ? before : ".");
        write_text(exporter, declaration->items.at[i], NULL);
    }
}

static void write_annotation(struct exporter *exporter, const struct symbol *symbol)
{
    if (symbol == NULL || symbol->annotation == NULL)
        return;
    g_string_append_printf(exporter->out, "%s :: ", identifier(exporter, symbol));
    write_text(exporter, symbol->annotation, NULL);
    g_string_append_c(exporter->out, '\n');
}

static void write_declaration(struct exporter *exporter, const struct node *declaration)
{
    GString *out = exporter->out;
    const char *name = declaration->kind != NODE_BINDING ? identifier(exporter, declaration->symbol) : NULL;
    write_annotation(exporter, name != NULL ? declaration->symbol : declaration->left->symbol);
    switch (declaration->kind) {
    case NODE_CHANNEL:
        g_string_append_printf(out, "channel %s", name);
        write_fields(exporter, declaration, " : ");
        break;
    case NODE_DATATYPE:
    case NODE_SUBTYPE:
        g_string_append_printf(out, "%s %s", declaration->kind == NODE_DATATYPE ? "datatype" : "subtype",
                               name);
        for (size_t i = 0; i < declaration->items.count; i++) {
            export_gap(exporter);
            g_string_append_printf(out, "%s %s", i == 0 ? "=" : "|",
                                   identifier(exporter, declaration->items.at[i]->symbol));
            write_fields(exporter, declaration->items.at[i], ".");
        }
        break;
    case NODE_FUNCTION:
        for (size_t i = 0; i < declaration->items.count; i++) {
            g_string_append(out, i > 0 ? "\n" : "");
            write_text(exporter, declaration->items.at[i], name);
        }
        break;
    default:
        if (declaration->kind == NODE_NAMETYPE)
            g_string_append_printf(out, "nametype %s", name);
        else
            write_text(exporter, declaration->left, NULL);
        g_string_append(out, " = ");
        write_text(exporter, declaration->right, NULL);
    }
    g_string_append_c(out, '\n');
}

/* Adds to `needed` and `work` the declarations that `declaration` names. */
static bool follow(struct exporter *exporter, const struct node *declaration, GHashTable *needed,
                   GPtrArray *work)
{
    g_autoptr(GPtrArray) nodes = all_nodes(declaration);
    for (guint i = 0; i < nodes->len; i++) {
        const struct node *node = nodes->pdata[i];
        if (node->kind >= NODE_PREFIX && node->kind <= NODE_INSTANTIATE) {
            diagnostic_hint(diagnostics_error(exporter->diagnostics, node->span,
                                              "cannot export a channel whose type depends on a process"),
                            "keep processes out of the definitions that types use");
            return false;
        }
        const struct symbol *symbol = node->symbol;
        if (symbol != NULL && !symbol->global)
            g_hash_table_add(exporter->avoided, (void *)symbol->name);
        if (symbol == NULL || !symbol->global)
            continue;
        struct node *used =
            symbol->kind == SYMBOL_CONSTRUCTOR ? symbol->datatype->declaration : symbol->declaration;
        if (used != NULL && g_hash_table_add(needed, used))
            g_ptr_array_add(work, used);
        if (symbol->kind == SYMBOL_BUILTIN && builtin_table[symbol->builtin].visibility == VISIBLE_EXTERNAL &&
            g_hash_table_add(needed, (void *)symbol))
            g_string_append_printf(exporter->out, "external %s\n", symbol->name);
    }
    return true;
}

bool export_data(struct exporter *exporter)
{
    const struct program *program = script_program(exporter->script);
    g_autoptr(GHashTable) needed = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) work = g_ptr_array_new();
    size_t count = program_declaration_count(program);
    for (size_t i = 0; i < count; i++) {
        const struct node *declaration = program_declaration(program, i);
        if (declaration->kind != NODE_CHANNEL)
            continue;
        g_hash_table_add(needed, (void *)declaration);
        g_ptr_array_add(work, (void *)declaration);
        /* Channels keep their spelling in preference to anything else. */
        if (strchr(declaration->symbol->name, ':') == NULL)
            identifier(exporter, declaration->symbol);
    }
    for (guint i = 0; i < work->len; i++)
        if (!follow(exporter, work->pdata[i], needed, work))
            return false;
    for (size_t i = 0; i < count; i++)
        if (g_hash_table_contains(needed, program_declaration(program, i)))
            write_declaration(exporter, program_declaration(program, i));
    return true;
}
