/* `deter`, the watchdogs and the buffers, by the properties that define them. Every verdict is found both by
 * the engine and by the reference interpreter. */
#include "cspt/reference/reference.h"
#include "refine/assertion.h"
#include "tests/support/loaded.h"
#include "tests/support/random_process.h"
#include "tests/support/suite.h"

enum { REFERENCE_STATES = 1500, MOST_ASSERTIONS = 16 };

#define DECLARATIONS "channel done, bark\nexternal deter, trace_watchdog, failure_watchdog\n"

/* Whether each assertion holds. False if one of them is too large to decide. */
static bool decide_all(const char *text, bool timed, bool *holds)
{
    struct loaded loaded = loaded_new(text, timed, 0);
    struct script *script = loaded.script;
    bool decided = script != NULL;
    for (size_t i = 0; decided && i < script_assertion_count(script); i++) {
        enum verdict expected = VERDICT_UNKNOWN;
        if (script_evaluate_assertion(script, i, loaded.diagnostics))
            expected =
                reference_decide(script, script_assertion(script, i), REFERENCE_STATES, loaded.diagnostics);
        decided = expected != VERDICT_UNKNOWN;
        if (!decided)
            break;
        struct search_options options = {.budget = loaded.budget, .threads = 1 + i % 2, .reduce = i % 3 == 0};
        struct check_result result =
            check_assertion(script, script_assertion(script, i), &options, loaded.diagnostics);
        EXPECT(result.verdict == expected, "the engine agrees on assertion %zu of\n%s", i, text);
        check_result_clear(&result);
        holds[i] = expected == VERDICT_PASS;
    }
    g_autofree char *errors = diagnostics_text(loaded.diagnostics);
    EXPECT(diagnostics_error_count(loaded.diagnostics) == 0, "%s%s", errors, text);
    loaded_clear(&loaded);
    return decided;
}

static char *random_script_with(uint32_t seed, const char *checks)
{
    g_autofree char *text = random_script_text(seed, (struct random_shape){.depth = 1 + seed % 2});
    return g_strconcat(text, DECLARATIONS, checks, NULL);
}

static void test_watchdogs_decide_refinement(void)
{
    /* The smaller alphabet leaves the specification with events that its partner lacks. */
    static const char *const alphabets[] = {"{| a, b, c, d, done |}", "{| a, b, c, d, done |}",
                                            "{| a, d, done |}"};
    unsigned outcomes[3] = {0}, rounds = suite_rounds(240);
    for (uint32_t seed = 0; seed < rounds; seed++) {
        g_autofree char *checks = g_strdup_printf(
            "A = %s\nS = %s ; done -> STOP\nP = (%s ; done -> STOP) [A || {}] STOP\n"
            "T = P [| A |] trace_watchdog(S, A, bark)\nF = P [| A |] failure_watchdog(S, A, bark)\n"
            "assert S [T= P\nassert S [F= P\nassert RUN(A) [T= T\nassert RUN(A) [T= F\n"
            "assert F :[deadlock free [F]]\n",
            alphabets[seed % 3], seed % 5 == 0 ? "IMPL" : "SPEC", seed % 5 == 0 ? "SPEC" : "IMPL");
        g_autofree char *text = random_script_with(seed, checks);
        bool holds[MOST_ASSERTIONS] = {0};
        if (!decide_all(text, false, holds))
            continue;
        EXPECT(holds[2] == holds[0] && holds[3] == holds[0], "a bark shows a forbidden trace in\n%s", text);
        EXPECT((holds[3] && holds[4]) == holds[1], "a deadlock shows a forbidden refusal in\n%s", text);
        outcomes[holds[0] + holds[1]]++;
    }
    EXPECT(MIN(outcomes[0], MIN(outcomes[1], outcomes[2])) > rounds / 20,
           "each outcome is common: %u, %u, %u", outcomes[0], outcomes[1], outcomes[2]);
}

static void test_deter_is_a_deterministic_refinement(void)
{
    unsigned outcomes[2] = {0}, rounds = suite_rounds(160);
    for (uint32_t seed = 0; seed < rounds; seed++) {
        g_autofree char *plain = random_script_with(seed, "assert IMPL :[divergence free]\n");
        g_autofree char *text = random_script_with(
            seed, "Q = deter(IMPL)\nassert IMPL :[deterministic]\nassert Q [FD= IMPL\n"
                  "assert IMPL [FD= Q\nassert Q :[deterministic]\n"
                  "assert Q [FD= deter(Q |~| IMPL)\nassert IMPL ||| SKIP [FD= Q ||| SKIP\n");
        bool holds[MOST_ASSERTIONS] = {0};
        if (!decide_all(plain, false, holds) || !holds[0] || !decide_all(text, false, holds))
            continue;
        EXPECT(holds[0] == holds[1], "deter changes exactly the nondeterministic, in\n%s", text);
        EXPECT(holds[2] && holds[3] && holds[5], "it is a deterministic refinement, in\n%s", text);
        EXPECT(holds[4], "its choice depends on the failures alone, in\n%s", text);
        outcomes[holds[0]]++;
    }
    EXPECT(MIN(outcomes[0], outcomes[1]) > rounds / 10, "each outcome is common: %u, %u", outcomes[0],
           outcomes[1]);
}

static void expect_same(const char *definitions, const char *left, const char *right, bool timed)
{
    g_autofree char *text = g_strdup_printf(DECLARATIONS "%s\nassert %s [FD= %s\nassert %s [FD= %s\n",
                                            definitions, left, right, right, left);
    bool holds[MOST_ASSERTIONS] = {0};
    EXPECT(decide_all(text, timed, holds) && holds[0] && holds[1], "both hold in\n%s", text);
}

static void test_the_definitions_of_the_manual(void)
{
    static const char *const rows[][2] = {
        {"deter((a -> STOP [] b -> STOP) |~| c -> STOP)", "c -> STOP"},
        {"deter(b -> STOP |~| a -> c -> STOP [] a -> b -> STOP)", "a -> b -> STOP"},
        {"deter(a -> STOP |~| SKIP)", "SKIP"},
        {"deter(DIV |~| a -> STOP)", "a -> STOP"},
        {"trace_watchdog(a -> STOP, {a, b}, bark)", "a -> (a -> B [] b -> B) [] b -> B"},
        {"failure_watchdog(a -> STOP [] b -> STOP, {a}, bark)", "a -> DIV [> STOP"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        expect_same("channel a, b, c\nB = bark -> STOP", rows[i][0], rows[i][1], false);
}

static void test_buffers_match_their_definitions(void)
{
    for (unsigned round = 0; round < 6; round++) {
        g_autofree char *definitions =
            g_strdup_printf("channel in, out : {0, 1}\nchannel full, none\nN = %u\npairs = {(in.x, out.(1 - "
                            "x)) | x <- {0, 1}}\n"
                            "W(s) = in?x -> (if #s < N then W(s ^ <x>) else bark -> STOP)\n"
                            "  [] #s > 0 & out!(1 - head(s)) -> W(tail(s))\n"
                            "S(s) = #s < N & in?x -> S(s ^ <x>) [] #s > 0 & out!(1 - head(s)) -> S(tail(s))\n"
                            "  [] #s == N & full -> S(s) [] #s == 0 & none -> S(s)",
                            1 + round / 2);
        expect_same(definitions, "WEAK_BUFFER(N, bark, pairs)", "W(<>)", round % 2);
        expect_same(definitions, "SIGNAL_BUFFER(N, full, none, pairs)", "S(<>)", round % 2);
    }
}

static void test_what_has_no_exact_meaning_is_refused(void)
{
    static const struct {
        const char *definition, *error;
        bool timed;
    } rows[] = {
        {"P = deter(a -> DIV)", "no stable state", false},
        {"P = deter(a -> P)", "unguarded recursion", false},
        {"Q(n) = deter(Q(n + 1))\nP = Q(0)", "too deep", false},
        {"P = deter(a -> (1 / 0 == 0 & STOP))", "division by zero", false},
        {"P = trace_watchdog(a -> SKIP, {a}, bark)", "cannot observe termination", false},
        {"P = failure_watchdog(STOP, Events, bark)", "also watches", false},
        {"P = deter(STOP)", "no meaning in CSP+T", true},
        {"Q = I(1) -> STOP\nUntimed { P = deter(Q) }", "cannot follow a timeout", true},
        {"Q = I(1, t).a -> STOP\nUntimed { R = deter(Q) }\nP = a >< t -> R", "read before it is set", true},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *text =
            g_strconcat(DECLARATIONS "channel a\n", rows[i].definition, "\nassert RUN(Events) [T= P\n", NULL);
        struct loaded loaded = loaded_new(text, rows[i].timed, 0);
        if (loaded.script != NULL && script_evaluate_assertion(loaded.script, 0, loaded.diagnostics)) {
            struct search_options options = {.budget = loaded.budget, .threads = 1};
            struct check_result result = check_assertion(loaded.script, script_assertion(loaded.script, 0),
                                                         &options, loaded.diagnostics);
            EXPECT(result.verdict == VERDICT_UNKNOWN, "no verdict on\n%s", text);
            check_result_clear(&result);
        }
        g_autofree char *errors = diagnostics_text(loaded.diagnostics);
        EXPECT(strstr(errors, rows[i].error) != NULL, "%s\ngives\n%s", text, errors);
        loaded_clear(&loaded);
    }
}

SUITE(TEST(test_watchdogs_decide_refinement), TEST(test_deter_is_a_deterministic_refinement),
      TEST(test_the_definitions_of_the_manual), TEST(test_buffers_match_their_definitions),
      TEST(test_what_has_no_exact_meaning_is_refused))
