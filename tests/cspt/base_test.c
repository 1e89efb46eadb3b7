/* Budgets, numberings, event sets and diagnostics. */
#include "cspt/base/event.h"
#include "cspt/base/numbering.h"
#include "cspt/source/diagnostics.h"
#include "tests/support/suite.h"

static void a_share_that_runs_out_leaves_its_parent_open(void)
{
    struct budget *whole = budget_new(1000, 0), *first = budget_share(whole, 0, 0),
                  *second = budget_share(whole, 0, 0);
    void *block = budget_allocate(first, 60, 10);
    EXPECT(block != NULL && budget_room(second) == 400, "a share counts against the whole");
    EXPECT(!budget_reserve(first, &block, 200, 10) && budget_used(whole) == 600, "a refusal charges nothing");
    EXPECT(budget_state(first) == BUDGET_OUT_OF_MEMORY && budget_is_open(second), "only the share ends");
    EXPECT(budget_allocate(second, SIZE_MAX / 2, 4) == NULL, "a size that overflows is refused");
    budget_release(block);
    EXPECT(budget_used(whole) == 0, "all is refunded");
    budget_free(second);
    second = budget_share(whole, 0, 0);
    budget_end(whole, BUDGET_INTERRUPTED);
    EXPECT(g_strcmp0(budget_reason(second), "interrupted") == 0, "a share ends with the whole");
    budget_free(first);
    budget_free(second);
    budget_free(whole);
}

static void numbers_are_those_of_a_hash_table(void)
{
    struct budget *budget = budget_new(0, 0);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GHashTable) expected = g_hash_table_new(NULL, NULL);
    struct numbering *texts = numbering_new(0, budget), *words = numbering_new(sizeof(uint32_t), budget);
    for (unsigned round = 0; round < suite_rounds(200); round++) {
        uint32_t keys[40], numbers[40];
        size_t count = g_rand_int_range(random, 0, G_N_ELEMENTS(keys) + 1);
        for (size_t i = 0; i < count; i++)
            keys[i] = g_rand_int_range(random, 0, 3000);
        bool same = numbering_add_all(words, keys, count, numbers);
        for (size_t i = 0; i < count; i++) {
            g_autofree char *text = g_strdup_printf("%.0u", keys[i]);
            bool known = g_hash_table_contains(expected, GUINT_TO_POINTER(keys[i]));
            same &= known == (numbering_find(texts, text, strlen(text)) != NUMBERING_NONE);
            if (!known)
                g_hash_table_insert(expected, GUINT_TO_POINTER(keys[i]),
                                    GUINT_TO_POINTER(g_hash_table_size(expected)));
            uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(expected, GUINT_TO_POINTER(keys[i])));
            same &= numbers[i] == number && numbering_add(texts, text, strlen(text)) == number &&
                    *(const uint32_t *)numbering_key(words, number, NULL) == keys[i];
        }
        EXPECT(same, "round %u", round);
    }
    numbering_free(texts);
    numbering_free(words);
    budget_free(budget);
}

static struct event_set *set_of_bits(uint32_t bits)
{
    event_id items[64];
    size_t count = 0;
    for (event_id event = 64; event-- > 0;)
        if (bits >> event % 32 & 1)
            items[count++] = event % 32;
    return event_set_new(items, count);
}

/* Takes `set`. */
static bool is_bits(struct event_set *set, uint32_t bits)
{
    g_autofree struct event_set *expected = set_of_bits(bits);
    bool same = set->count == (size_t)__builtin_popcount(bits) &&
                memcmp(set->items, expected->items, set->count * sizeof(event_id)) == 0;
    g_free(set);
    return same;
}

static void event_sets_behave_as_words(void)
{
    for (uint32_t a = 0; a < 32; a++) {
        for (uint32_t b = 0; b < 32; b++) {
            g_autofree struct event_set *first = set_of_bits(a);
            g_autofree struct event_set *second = set_of_bits(b);
            EXPECT(is_bits(event_set_union(first, second), a | b) &&
                       is_bits(event_set_intersection(first, second), a & b) &&
                       is_bits(event_set_difference(first, second), a & ~b) &&
                       event_set_is_subset(first, second) == ((a & ~b) == 0),
                   "%u and %u", a, b);
        }
    }
}

static void a_caret_stands_under_its_place(void)
{
    static const struct {
        const char *name, *text, *shown;
    } rows[] = {
        {"a byte-order mark",
         "\xef\xbb\xbf"
         "a X",
         "f:1:3: error: m\n    a X\n      ^\n"},
        {"CRLF", "a\r\n\tX\r\nb", "f:2:2: error: m\n     X\n     ^\n"},
        {"lone CR", "a\rX", "f:2:1: error: m\n    X\n    ^\n"},
        {"wide characters", "é再 X", "f:1:4: error: m\n    é再 X\n        ^\n"},
        {"Latin-1", "\xe9 X", "f:1:3: error: m\n    \ufffd X\n      ^\n"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        struct source *source = source_from_text("f", rows[i].text);
        struct diagnostics *diagnostics = diagnostics_new();
        uint32_t at = strchr(rows[i].text, 'X') - rows[i].text;
        diagnostics_error(diagnostics, (struct span){source, at, at + 1}, "m");
        source_free(source);
        g_autofree char *shown = diagnostics_text(diagnostics);
        EXPECT(g_str_equal(shown, rows[i].shown), "%s: %s", rows[i].name, shown);
        diagnostics_free(diagnostics);
    }
}

static void only_a_near_name_is_suggested(void)
{
    static const char *const names[] = {"Server", "Sensor", "a"};
    EXPECT(diagnostics_near_name("Sevrer", names, 3) == names[0], "swapped letters");
    EXPECT(diagnostics_near_name("sensors", names, 3) == names[1], "case and a letter more");
    EXPECT(diagnostics_near_name("Client", names, 3) == NULL && diagnostics_near_name("b", names, 3) == NULL,
           "nothing near");
}

SUITE(TEST(a_share_that_runs_out_leaves_its_parent_open), TEST(numbers_are_those_of_a_hash_table),
      TEST(event_sets_behave_as_words), TEST(a_caret_stands_under_its_place),
      TEST(only_a_near_name_is_suggested))
