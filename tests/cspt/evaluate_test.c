#include <string.h>

#include "tests/support/loaded.h"
#include "tests/support/suite.h"

static const char DEFINITIONS[] = "external mtransclose, relational_image, transpose\n"
                                  "datatype Shape = Dot | Line.{0, 1} | Box.{0, 1}.Bool\n"
                                  "datatype Tree = Leaf.Int | Fork.Tree.Tree\n"
                                  "subtype Thin = Dot | Line.{1}\n"
                                  "nametype Place = {0..1}.{0..2}\n"
                                  "channel draw : Shape.Shape\n"
                                  "channel go : Place\n"
                                  "channel big : Int\n"
                                  "from(n) = <n> ^ from(n + 1)\n"
                                  "ones = <1> ^ ones\n"
                                  "take(0, _) = <>\n"
                                  "take(n, <x> ^ rest) = <x> ^ take(n - 1, rest)\n"
                                  "sieve(<p> ^ rest) = <p> ^ sieve(<x | x <- rest, x % p != 0>)\n"
                                  "choose(c, x, y) = if c then x else y\n"
                                  "factorial(n) = choose(n == 0, 1, n * factorial(n - 1))\n"
                                  "fibonacci(n) = if n < 2 then n else fibonacci(n - 1) + fibonacci(n - 2)\n"
                                  "total(Leaf.n) = n\n"
                                  "total(Fork.l.r) = total(l) + total(r)\n"
                                  "middle(<_> ^ m ^ <_>) = m\n"
                                  "add(x)(y) = x + y\n"
                                  "(quotient, remainder) = (17 / 5, 17 % 5)\n"
                                  "count(n) = if n == 0 then 0 else 1 + count(n - 1)\n"
                                  "runaway(x) = 1 + runaway(x + 1)\n"
                                  "sum(a)(0) = a\n"
                                  "sum(a)(n) = let next = n - 1 within sum(a + n)(next)\n"
                                  "fall(n) = if n < 0 then 1 / 0 else fall(n - 1)\n"
                                  "itself = itself + 1\n"
                                  "outer(n) = inner(n, <n>)\n"
                                  "inner(n, s) = head(s) / (n - 3)\n";

struct row {
    const char *expression, *expected;
};

static void check_rows(const struct row *rows, size_t count, bool whole)
{
    struct loaded loaded = loaded_new(DEFINITIONS, false, 0);
    /* The second round meets all that the first has memoised, failures too. */
    for (size_t i = 0; loaded.script != NULL && i < 2 * count; i++) {
        const struct row *row = &rows[i % count];
        g_autofree char *shown = loaded_show(&loaded, row->expression);
        EXPECT(whole ? strcmp(shown, row->expected) == 0 : strstr(shown, row->expected) != NULL,
               "%s gives %s", row->expression, shown);
    }
    loaded_clear(&loaded);
}

static void test_values(void)
{
    static const struct row rows[] = {
        {"((-7) / 2, (-7) % 2, 7 % -2, -7 / 2, quotient, remainder)", "(-4, 1, -1, -3, 3, 2)"},
        {"(add(1)(2), (\\ x, y @ x - y)(5, 3), #\"añb\", 'x')", "(3, 2, 3, 'x')"},
        {"let even(n) = n == 0 or odd(n - 1)\n odd(n) = n != 0 and even(n - 1) within even(10)", "true"},
        {"let a = b + c\n b = f(1)\n c = 2\n f(x) = x + c within a", "5"},
        {"<let (a, b) = (x, a + 1) within b | x <- <1, 2>>", "<2, 3>"},
        {"middle(<1, 2, 3, 4>)", "<2, 3>"},
        {"(<1> < <1, 2>, <2> <= <1, 2>, {1} < {1}, (1, 9) < (2, 0))", "(true, false, false, true)"},
        {"<x..y | x <- <1, 5>, y <- <2, 6>, y - x < 3>", "<1, 2, 5, 6>"},
        {"concat(<<1>, <>, <2, 3>>)", "<1, 2, 3>"},
        {"Set({1, 2})", "{{}, {1}, {1, 2}, {2}}"},
        {"Inter({{1, 2}, {2, 3}})", "{2}"},
        {"Thin", "{Dot, Line.1}"},
        {"{| draw.Box.1.true.Line |}", "{draw.Box.1.true.Line.0, draw.Box.1.true.Line.1}"},
        {"(card({| draw.Line |}), extensions(go.1))", "(14, {0, 1, 2})"},
        {"total(Fork.Fork.Leaf.1.Leaf.2.Leaf.4)", "7"},
        {"mapDelete(mapUpdate((| 2 => 'b', 1 => 'a' |), 3, 'c'), 2)", "(| 1 => 'a', 3 => 'c' |)"},
        {"(mapFromList(<(1, 2), (1, 3)>), mapUpdateMultiple((| 1 => 0 |), <(1, 2), (1, 3)>))",
         "((| 1 => 3 |), (| 1 => 2 |))"},
        {"(<1 | True <- <false, True>>, let True = 3 within True)", "(<1>, 3)"},
        {"mtransclose({(1, 2), (3, 2), (4, 5)}, {1, 3, 4})", "{(1, 3)}"},
        {"relational_image(transpose({(1, 2), (3, 2)}))(2)", "{1, 3}"},
        {"show((1, <Dot>)) ^ \"!\"", "\"(1, <Dot>)!\""},
        {"fibonacci(80)", "23416728348467685"},
        {"count(5000)", "5000"},
        {"sum(0)(400000)", "80000200000"},
        {"let k = 3\n up(n) = if n > 400000 then n else down(n + k)\n down(n) = up(n - 1) within up(0)",
         "400002"},
    };
    check_rows(rows, G_N_ELEMENTS(rows), true);
}

static void test_laziness(void)
{
    static const struct row rows[] = {
        {"take(3, from(7)) ^ take(2, ones)", "<7, 8, 9, 1, 1>"},
        {"take(6, sieve(<2..>))", "<2, 3, 5, 7, 11, 13>"},
        {"factorial(10)", "3628800"},
        {"choose(true, 1, runaway(0)) + #<error(\"no\"), 1 / 0>", "3"},
        {"head(<x | x <- <1, 0>, 1 / x == 1>)", "1"},
        {"let bad = head(<>) within 2", "2"},
        {"(from(0) == from(1), <0, 1> < from(0))", "(false, true)"},
        {"(member(Fork.Leaf.1.Leaf.2, Tree), member(big.-5, Events), member(<3, -1>, Seq({0..})))",
         "(true, true, false)"},
        {"(member(12, {x * x - 4 | x <- {0..}}), empty(Tree), diff({0..}, {0, 1}))", "(true, false, {2..})"},
    };
    check_rows(rows, G_N_ELEMENTS(rows), true);
}

static void test_errors(void)
{
    static const struct row rows[] = {
        {"outer(3)", "division by zero"},
        {"outer(3)", "in inner(3, <3>)"},
        {"outer(3)", "in outer(3)"},
        {"factorial(21)", "integer overflow"},
        {"-2305843009213693951 - 2", "integer overflow"},
        {"runaway(0)", "too deep"},
        {"let climb(n) = climb(n + 1) within climb(0)", "too deep"},
        {"fall(400000)", "in fall(-1)"},
        {"itself", "the value of itself depends on itself"},
        {"take(2, <1>)", "no clause matches take(1, <>)"},
        {"card(Tree)", "infinite"},
        {"{| go.2 |}", "outside its type"},
        {"mapLookup((| 1 => 2 |), 3)", "the key 3 is not in (| 1 => 2 |)"},
        {"1 + error(\"bad \" ^ show(2))", "bad 2"},
        {"let <x> = <1, 2> within x", "<1, 2> does not match"},
    };
    check_rows(rows, G_N_ELEMENTS(rows), false);
}

static void test_memory_is_charged(void)
{
    struct loaded loaded = loaded_new(DEFINITIONS, false, 2 << 20);
    g_autofree char *shown = loaded_show(&loaded, "#from(0)");
    EXPECT(*shown == '\0' && budget_state(loaded.budget) == BUDGET_OUT_OF_MEMORY,
           "it runs out of memory, and gives '%s'", shown);
    loaded_clear(&loaded);
}

enum { UNIVERSE = 200 };

/* Writes a random set of integers, and which of those below UNIVERSE it has. Long ranges are kept as rules.
 */
static void write_set(GRand *random, int depth, GString *text, bool *members)
{
    int kind = g_rand_int_range(random, 0, depth == 0 ? 3 : 7);
    int low = g_rand_int_range(random, 0, UNIVERSE), high = g_rand_int_range(random, 0, UNIVERSE);
    bool other[UNIVERSE];
    if (kind < 3) {
        g_string_append_printf(text,
                               kind == 0   ? "{%d..%d}"
                               : kind == 1 ? "{%d, %d}"
                                           : "diff({%d..}, {%d..})",
                               low, high);
        for (int i = 0; i < UNIVERSE; i++)
            members[i] = kind == 1 ? i == low || i == high : low <= i && i < high + (kind == 0);
        /* An unbounded range cannot be listed, so it is cut down. */
        if (kind == 2)
            g_string_append_printf(g_string_insert(text, g_strrstr(text->str, "diff(") - text->str, "inter("),
                                   ", {0..%d})", UNIVERSE);
        return;
    }
    g_string_append(text, (const char *[]){"union(", "inter(", "diff(", "{x | x <- "}[kind - 3]);
    write_set(random, depth - 1, text, members);
    g_string_append(text, kind == 6 ? ", member(x, " : ", ");
    write_set(random, depth - 1, text, other);
    g_string_append(text, kind == 6 ? ")}" : ")");
    for (int i = 0; i < UNIVERSE; i++)
        members[i] = kind == 3 ? members[i] || other[i] : members[i] && other[i] == (kind != 5);
}

static void test_sets_against_flags(void)
{
    struct loaded loaded = loaded_new("", false, 0);
    for (unsigned seed = 0; seed < suite_rounds(150); seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(GString) set = g_string_new(NULL), listed = g_string_new(NULL);
        bool members[UNIVERSE];
        write_set(random, 3, set, members);
        for (int i = 0; i < UNIVERSE; i++)
            if (members[i])
                g_string_append_printf(listed, "%s%d", listed->len > 0 ? ", " : "", i);
        g_autofree char *expression =
            g_strdup_printf("let S = %s within (<x | x <- <0..%d>, member(x, S)>, S, S == {%s})", set->str,
                            UNIVERSE, listed->str);
        g_autofree char *expected = g_strdup_printf("(<%s>, {%s}, true)", listed->str, listed->str);
        g_autofree char *shown = loaded_show(&loaded, expression);
        EXPECT(strcmp(shown, expected) == 0, "seed %u: %s gives %s", seed, set->str, shown);
    }
    loaded_clear(&loaded);
}

static void test_event_numbers(void)
{
    struct loaded loaded = loaded_new(DEFINITIONS, false, 0);
    static const char *const names[] = {
        "draw.Dot.Dot", "draw.Line.1.Box.0.true", "go.0.2", "go.1.0", "big.-9", "big.4"};
    event_id previous = EVENT_OTHER, event = EVENT_TAU;
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++, previous = event) {
        EXPECT(script_find_event(loaded.script, names[i], &event) && event > previous,
               "%s is numbered in order", names[i]);
        EXPECT(strcmp(script_event_name(loaded.script, event), names[i]) == 0, "%s reads back", names[i]);
    }
    EXPECT(!script_find_event(loaded.script, "go.2.0", &event) &&
               !script_find_event(loaded.script, "go.1", &event),
           "no such events");
    loaded_clear(&loaded);
}

static void test_extension_leaves_events_alone(void)
{
    struct loaded loaded = loaded_new("channel a\nAll = Events\n", false, 0);
    EXPECT(script_extend(loaded.script, source_from_text("more", "channel b\nLater = Events\n"),
                         loaded.diagnostics),
           "it extends");
    g_autofree char *shown = loaded_show(&loaded, "(All, Later)");
    EXPECT(strcmp(shown, "({a}, {a, b})") == 0, "got %s", shown);
    loaded_clear(&loaded);
}

static void test_architecture(void)
{
    struct loaded loaded =
        loaded_new("channel a : {0..2}\nP(i) = a.i -> P(i)\n"
                   "component c(i : {0..2}) = P(i) outputs {a.i}\n"
                   "component once = a?_ -> SKIP inputs {| a |}\n"
                   "subsystem pair(i : {1}) = {c(i + 1), once}\nsubsystem most = {pair(1), c(0), once}\n",
                   true, 0);
    const struct architecture *architecture = script_architecture(loaded.script, loaded.diagnostics);
    if (EXPECT(architecture != NULL && architecture->component_count == 4 &&
                   architecture->subsystem_count == 2,
               "all are there")) {
        const struct component *components = architecture->components;
        const struct subsystem *most = &architecture->subsystems[1];
        EXPECT(strcmp(components[1].name.full, "c(1)") == 0 && components[3].alphabet->count == 3,
               "names and events");
        EXPECT(components[0].ending == components[0].process && components[3].ending != components[3].process,
               "only one can end");
        EXPECT(most->member_count == 3 && most->members[0] == 0 && most->members[1] == 2 &&
                   most->members[2] == 3,
               "nested members");
    }
    loaded_clear(&loaded);
}

SUITE(TEST(test_values), TEST(test_laziness), TEST(test_errors), TEST(test_memory_is_charged),
      TEST(test_sets_against_flags), TEST(test_event_numbers), TEST(test_extension_leaves_events_alone),
      TEST(test_architecture))
