/* Sets and maps that are changed one entry at a time, against the same ones made at once. */
#include "tests/support/loaded.h"
#include "tests/support/suite.h"

static const char *const definitions =
    "external relational_image, relational_inverse_image\n"
    "datatype T = K.{0..9999}\n"
    "grow(S, <>) = S\ngrow(S, <x>^rest) = if empty(S) or true then grow(union({x}, S), rest) else S\n"
    "shrink(S, <>) = S\nshrink(S, <x>^rest) = if empty(S) or true then shrink(diff(S, {x}), rest) else S\n"
    "fill(m, <>) = m\nfill(m, <x>^rest) = fill(mapUpdate(m, x, (x, 1 / 1)), rest)\n"
    "drain(m, <>) = m\ndrain(m, <x>^rest) = drain(mapDelete(m, x), rest)\n"
    "whole(S) = mapFromList(<(x, (x, 1)) | x <- seq(S)>)\n"
    "random(seed, n) = <(i * i * 7919 + i * seed) % 4999 | i <- <1..n>>\n"
    "same(x, y) = x == y and card({x, y}) == 1 and show(x) == show(y)\n"
    "agree(added, taken) = let\n"
    "  A = set(added)\n  B = diff(A, set(taken))\n"
    "  S = shrink(grow({}, added), taken)\n  m = drain(fill(emptyMap, added), taken)\n"
    "within same(grow({}, added), A) and same(S, B) and card(S) == card(B) and S <= A and seq(S) == seq(B)\n"
    "  and {x | x <- A, member(x, S)} == B and same(m, whole(B)) and mapToList(m) == mapToList(whole(B))\n"
    "  and {x | x <- A, mapMember(m, x)} == B and m <= whole(A) and seq({S, {}, A}) == seq({B, A, {}})\n"
    "  and same(fill(m, added), whole(A)) and inter(S, {head(added)}) == inter({head(added)}, B)\n";

static void expect_true(const struct loaded *loaded, const char *expression)
{
    g_autofree char *shown = loaded_show(loaded, expression);
    EXPECT(g_str_equal(shown, "true"), "%s is %s", expression, shown);
}

static void test_random_changes(void)
{
    struct loaded loaded = loaded_new(definitions, false, 0);
    for (unsigned seed = 1; seed <= suite_rounds(6); seed++) {
        const char *form = seed % 2 == 0 ? "x" : "(x % 3, K.x)";
        g_autofree char *expression =
            g_strdup_printf("agree(<%s | x <- random(%u, 2500)>, <%s | x <- random(%u, %u)>)", form, seed,
                            form, seed % 3 == 0 ? seed : seed + 50, seed % 6 * 400 + 200);
        expect_true(&loaded, expression);
    }
    expect_true(&loaded, "let R = {(x % 7, x / 2) | x <- {0..2999}} within "
                         "relational_image(R)(3) == {y | (3, y) <- R} and empty(relational_image(R)(7)) and "
                         "relational_inverse_image(R)(40) == {3, 4}");
    loaded_clear(&loaded);
}

static void test_memory_grows_slowly(void)
{
    struct loaded loaded = loaded_new(definitions, false, 120 << 20);
    expect_true(&loaded, "card(grow({}, <0..19999>)) == 20000");
    expect_true(&loaded, "mapLookup(fill(emptyMap, <0..19999>), 777) == (777, 1)");
    loaded_clear(&loaded);
}

SUITE(TEST(test_random_changes), TEST(test_memory_grows_slowly))
