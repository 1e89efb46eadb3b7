#include "languages/fmc/choices.h"

#include <math.h>

static uint32_t channel_of(const struct fmc_system *system, uint32_t option)
{
    return g_array_index(system->option_channels, uint32_t, option);
}

/* The number of ways to choose the options from `first` on. `counts` keeps it for each node's own option. */
static double count_from(const struct fmc_system *system, const struct bdd_table *table, bdd products,
                         uint32_t first, GHashTable *counts)
{
    if (products <= BDD_TRUE)
        return ldexp(products, (int)(system->option_channels->len - first));
    struct bdd_node node = bdd_node(table, products);
    double *count = g_hash_table_lookup(counts, GUINT_TO_POINTER(products));
    if (count == NULL) {
        count = g_new(double, 1);
        *count = count_from(system, table, node.without, node.option + 1, counts) +
                 count_from(system, table, node.with, node.option + 1, counts);
        g_hash_table_insert(counts, GUINT_TO_POINTER(products), count);
    }
    return ldexp(*count, (int)(node.option - first));
}

double fmc_count_products(const struct fmc_system *system, const struct bdd_table *table, bdd products)
{
    g_autoptr(GHashTable) counts = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    return count_from(system, table, products, 0, counts);
}

/* `chosen` has the channels of the options before `option`. Each result is a struct event_set of channels. */
static void enumerate(const struct fmc_system *system, const struct bdd_table *table, bdd products,
                      uint32_t option, GArray *chosen, GPtrArray *results)
{
    if (products == BDD_FALSE)
        return;
    if (option == system->option_channels->len) {
        g_ptr_array_add(results, event_set_new((event_id *)chosen->data, chosen->len));
        return;
    }
    enumerate(system, table, bdd_given(table, products, option, false), option + 1, chosen, results);
    event_id channel = channel_of(system, option);
    g_array_append_val(chosen, channel);
    enumerate(system, table, bdd_given(table, products, option, true), option + 1, chosen, results);
    g_array_set_size(chosen, chosen->len - 1);
}

static int compare_sets(const void *first, const void *second)
{
    const struct event_set *a = *(struct event_set *const *)first, *b = *(struct event_set *const *)second;
    int order = (a->count > b->count) - (a->count < b->count);
    for (size_t i = 0; order == 0 && i < a->count; i++)
        order = event_compare(&a->items[i], &b->items[i]);
    return order;
}

GPtrArray *fmc_list_products(const struct fmc_system *system, const struct bdd_table *table, bdd products)
{
    g_autoptr(GPtrArray) sets = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) chosen = g_array_new(false, false, sizeof(event_id));
    enumerate(system, table, products, 0, chosen, sets);
    g_ptr_array_sort(sets, compare_sets);
    GPtrArray *lists = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < sets->len; i++) {
        const struct event_set *set = sets->pdata[i];
        const char **names = g_new0(const char *, set->count + 1);
        for (size_t k = 0; k < set->count; k++)
            names[k] = fmc_channel(system->syntax, set->items[k])->name;
        g_ptr_array_add(lists, names);
    }
    return lists;
}
