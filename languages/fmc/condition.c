/* A condition is the shorter of two irredundant normal forms (Minato, "Fast generation of prime-irredundant
 * covers from binary decision diagrams", IEICE Trans. Fundamentals E76-A, 1993). Products that are not valid
 * may fall on either side. If both forms are long, as for "an even number of the options", the diagram itself
 * is written. */
#include "languages/fmc/condition.h"

enum { MOST_LITERALS = 4000 };

/* A literal is twice its channel, plus 1 if the option is present. */
struct cover {
    const struct fmc_system *system;
    struct bdd_table *table;
    GArray *path;     /* the literals chosen so far */
    GPtrArray *terms; /* each a struct event_set of literals that must all hold */
    size_t literal_count;
};

static const char *option_name(const struct fmc_system *system, uint32_t option)
{
    return fmc_channel(system->syntax, g_array_index(system->option_channels, uint32_t, option))->name;
}

static bdd without(struct bdd_table *table, bdd set, bdd excluded)
{
    return bdd_choose(table, excluded, BDD_FALSE, set);
}

/* Adds terms that cover all of `least` and stay within `most`, and returns what they cover. */
static bdd find_terms(struct cover *cover, bdd least, bdd most)
{
    struct bdd_table *table = cover->table;
    if (least == BDD_FALSE || most == BDD_FALSE || cover->literal_count > MOST_LITERALS)
        return BDD_FALSE;
    if (most == BDD_TRUE) {
        g_ptr_array_add(cover->terms, event_set_new((event_id *)cover->path->data, cover->path->len));
        cover->literal_count += cover->path->len;
        return BDD_TRUE;
    }
    uint32_t option = MIN(bdd_node(table, least).option, bdd_node(table, most).option);
    bdd allowed[2] = {bdd_given(table, most, option, false), bdd_given(table, most, option, true)};
    bdd covered[2], left = BDD_FALSE;
    for (int present = 1; present >= 0; present--) {
        bdd needed = bdd_given(table, least, option, present);
        event_id literal = 2 * g_array_index(cover->system->option_channels, uint32_t, option) + present;
        g_array_append_val(cover->path, literal);
        covered[present] = find_terms(cover, without(table, needed, allowed[!present]), allowed[present]);
        g_array_set_size(cover->path, cover->path->len - 1);
        left = bdd_or(table, left, without(table, needed, covered[present]));
    }
    bdd either_way = find_terms(cover, left, bdd_and(table, allowed[0], allowed[1]));
    return bdd_or(table, either_way, bdd_choose(table, bdd_option(table, option), covered[1], covered[0]));
}

/* The terms joined by `or`; or, negated, as clauses joined by `and`. */
static char *write_terms(const struct cover *cover, bool is_negated)
{
    GString *out = g_string_new("");
    for (guint i = 0; i < cover->terms->len; i++) {
        const struct event_set *term = cover->terms->pdata[i];
        bool is_grouped = cover->terms->len > 1 && term->count > 1;
        g_string_append_printf(out, "%s%s",
                               i == 0       ? ""
                               : is_negated ? " and "
                                            : " or ",
                               is_grouped ? "(" : "");
        for (size_t k = 0; k < term->count; k++)
            g_string_append_printf(out, "%s%s%s",
                                   k == 0       ? ""
                                   : is_negated ? " or "
                                                : " and ",
                                   term->items[k] % 2 == is_negated ? "not " : "",
                                   fmc_channel(cover->system->syntax, term->items[k] / 2)->name);
        g_string_append(out, is_grouped ? ")" : "");
    }
    return g_string_free(out, false);
}

/* NULL unless it has fewer than `*fewest` literals, which is then lowered. */
static char *normal_form(const struct fmc_system *system, struct bdd_table *table, bdd covered, bdd avoided,
                         bool is_negated, size_t *fewest)
{
    g_autoptr(GArray) path = g_array_new(false, false, sizeof(event_id));
    g_autoptr(GPtrArray) terms = g_ptr_array_new_with_free_func(g_free);
    struct cover cover = {system, table, path, terms, 0};
    find_terms(&cover, covered, bdd_not(table, avoided));
    if (cover.literal_count >= *fewest)
        return NULL;
    *fewest = cover.literal_count;
    return write_terms(&cover, is_negated);
}

/* Nodes are called #1, #2 and so on, as they are first mentioned. */
static void write_node(bdd node, GArray *mentioned, GHashTable *numbers, GString *out)
{
    if (node <= BDD_TRUE) {
        g_string_append(out, node == BDD_TRUE ? "true" : "false");
        return;
    }
    if (!g_hash_table_contains(numbers, GUINT_TO_POINTER(node))) {
        g_array_append_val(mentioned, node);
        g_hash_table_insert(numbers, GUINT_TO_POINTER(node), GUINT_TO_POINTER(mentioned->len));
    }
    g_string_append_printf(out, "#%u",
                           GPOINTER_TO_UINT(g_hash_table_lookup(numbers, GUINT_TO_POINTER(node))));
}

static char *write_diagram(const struct fmc_system *system, const struct bdd_table *table, bdd products)
{
    g_autoptr(GArray) mentioned = g_array_new(false, false, sizeof(bdd));
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    GString *out = g_string_new("");
    write_node(products, mentioned, numbers, out);
    for (guint i = 0; i < mentioned->len; i++) {
        struct bdd_node node = bdd_node(table, g_array_index(mentioned, bdd, i));
        g_string_append_printf(out, "%s #%u = if %s then ", i == 0 ? ", where" : ";", i + 1,
                               option_name(system, node.option));
        write_node(node.with, mentioned, numbers, out);
        g_string_append(out, " else ");
        write_node(node.without, mentioned, numbers, out);
    }
    return g_string_free(out, false);
}

char *fmc_tell_apart(const struct fmc_system *system, struct bdd_table *table, bdd yes, bdd no)
{
    size_t fewest = MOST_LITERALS + 1;
    g_autofree char *terms = normal_form(system, table, yes, no, false, &fewest);
    char *clauses = normal_form(system, table, no, yes, true, &fewest);
    return clauses != NULL ? clauses
           : terms != NULL ? g_steal_pointer(&terms)
                           : write_diagram(system, table, yes);
}
