#include "verify/definition.h"

#include "cspt/syntax/program.h"
#include "verify/digest.h"

const struct node *definition_of(const struct script *script, const struct component *component)
{
    const struct program *program = script_program(script);
    for (size_t i = 0; i < program_declaration_count(program); i++) {
        const struct node *declaration = program_declaration(program, i);
        if (declaration->kind == NODE_COMPONENT && declaration->symbol->name == component->name.family)
            return declaration;
    }
    return NULL;
}

struct digestion {
    GChecksum *sum;
    GPtrArray *pending;  /* of nodes, some NULL */
    GHashTable *numbers; /* from a symbol to its number, from 1 in the order of meeting */
    GPtrArray *ordered;  /* the channels and constructors, whose order of declaration a script can observe */
    bool self_contained;
};

static bool sees_all_events(const struct symbol *symbol)
{
    return symbol->kind == SYMBOL_BUILTIN &&
           (symbol->builtin == BUILTIN_EVENTS || symbol->builtin == BUILTIN_TRACE_WATCHDOG ||
            symbol->builtin == BUILTIN_FAILURE_WATCHDOG);
}

static void digest_symbol(struct digestion *digestion, const struct symbol *symbol)
{
    /* A symbol that was met before is given by its number, and a new one by 0 and its description. */
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(digestion->numbers, symbol));
    digest_number(digestion->sum, number);
    if (number != 0)
        return;
    number = g_hash_table_size(digestion->numbers) + 1;
    g_hash_table_insert(digestion->numbers, (void *)symbol, GUINT_TO_POINTER(number));
    digest_number(digestion->sum, symbol->kind);
    digest_text(digestion->sum, symbol->name != NULL ? symbol->name : "");
    digestion->self_contained &= !sees_all_events(symbol);
    g_ptr_array_add(digestion->pending,
                    symbol->datatype != NULL ? symbol->datatype->declaration : symbol->declaration);
    if (symbol->kind == SYMBOL_CHANNEL || symbol->kind == SYMBOL_CONSTRUCTOR)
        g_ptr_array_add(digestion->ordered, (void *)symbol);
}

static void digest_node(struct digestion *digestion, const struct node *node)
{
    const uint64_t shape[] = {
        node->kind,       node->time, node->matches_itself, node->symbol != NULL, node->statements.count,
        node->items.count};
    for (size_t i = 0; i < G_N_ELEMENTS(shape); i++)
        digest_number(digestion->sum, shape[i]);
    if (node->kind == NODE_INTEGER || node->kind == NODE_BOOLEAN || node->kind == NODE_CHARACTER)
        digest_number(digestion->sum, node->integer);
    if (node->kind == NODE_STRING)
        digest_text(digestion->sum, node->text);
    if (node->symbol != NULL)
        digest_symbol(digestion, node->symbol);
    for (size_t i = 0; i < node_child_count(node); i++)
        g_ptr_array_add(digestion->pending, node_child(node, i));
}

static int compare_ids(const void *first, const void *second)
{
    uint32_t left = (*(const struct symbol *const *)first)->id,
             right = (*(const struct symbol *const *)second)->id;
    return (left > right) - (left < right);
}

bool definition_digest(const struct node *declaration, GChecksum *sum)
{
    g_autoptr(GPtrArray) pending = g_ptr_array_new(), ordered = g_ptr_array_new();
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL), seen = g_hash_table_new(NULL, NULL);
    struct digestion digestion = {sum, pending, numbers, ordered, true};
    g_ptr_array_add(pending, (void *)declaration);
    for (guint next = 0; next < pending->len; next++) {
        const struct node *node = pending->pdata[next];
        /* A node that was met before is given by where that was. */
        guint earlier = GPOINTER_TO_UINT(g_hash_table_lookup(seen, node));
        digest_number(sum, node == NULL ? UINT64_MAX : earlier);
        if (node == NULL || earlier != 0)
            continue;
        g_hash_table_insert(seen, (void *)node, GUINT_TO_POINTER(next + 1));
        digest_node(&digestion, node);
    }
    g_ptr_array_sort(ordered, compare_ids);
    for (guint i = 0; i < ordered->len; i++)
        digest_number(sum, GPOINTER_TO_UINT(g_hash_table_lookup(numbers, ordered->pdata[i])));
    return digestion.self_contained;
}
