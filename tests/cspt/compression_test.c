/* Networks of normalised leaves, `chase`, and the finer models, on random scripts and on shapes that are too
 * large without them. */
#include "cspt/reference/reference.h"
#include "refine/assertion.h"
#include "tests/support/loaded.h"
#include "tests/support/random_process.h"
#include "tests/support/suite.h"

enum { REFERENCE_STATES = 600 };

static struct loaded load_random(uint32_t seed, const char *ending)
{
    g_autofree char *start = random_script_text(
        seed, (struct random_shape){.compressions = true, .depth = 1 + seed % 2, .networks = seed % 3 == 0});
    g_autofree char *text = g_strconcat(start, ending, NULL);
    return loaded_new(text, false, 0);
}

static struct check_result check(const struct loaded *loaded, size_t index, struct search_options options)
{
    options.budget = loaded->budget;
    options.threads = 1;
    g_assert_true(script_evaluate_assertion(loaded->script, index, loaded->diagnostics));
    return check_assertion(loaded->script, script_assertion(loaded->script, index), &options,
                           loaded->diagnostics);
}

/* A failure that the reference does not replay is unknown. */
static enum verdict verdict_of(const struct loaded *loaded, size_t index, struct search_options options)
{
    struct check_result result = check(loaded, index, options);
    enum verdict verdict = result.verdict;
    check_result_clear(&result);
    return verdict;
}

static enum verdict reference_verdict(const struct loaded *loaded, size_t index)
{
    g_assert_true(script_evaluate_assertion(loaded->script, index, loaded->diagnostics));
    return reference_decide(loaded->script, script_assertion(loaded->script, index), REFERENCE_STATES,
                            loaded->diagnostics);
}

static void compare_with_reference(const char *ending, unsigned rounds)
{
    unsigned verdicts[3] = {0};
    for (uint32_t seed = 0; seed < suite_rounds(rounds); seed++) {
        struct loaded loaded = load_random(seed, ending);
        for (size_t i = 0; i < script_assertion_count(loaded.script); i++) {
            enum verdict expected = reference_verdict(&loaded, i);
            verdicts[expected]++;
            if (expected == VERDICT_UNKNOWN)
                break;
            EXPECT(
                verdict_of(&loaded, i, (struct search_options){.reduce = seed % 2 == 0}) == expected &&
                    verdict_of(&loaded, i, (struct search_options){.reduce = seed % 2 == 1, .patience = 1}) ==
                        expected,
                "seed %u: %s", seed, script_assertion(loaded.script, i)->text);
        }
        loaded_clear(&loaded);
    }
    EXPECT(verdicts[VERDICT_PASS] > rounds && verdicts[VERDICT_FAIL] > rounds, "%u pass and %u fail",
           verdicts[VERDICT_PASS], verdicts[VERDICT_FAIL]);
}

static void test_acceptances_on_nodes(void)
{
    compare_with_reference(
        "Net(f, g) = (f(S0 |~| S1) [| {a, b} |] g(S1 \\ {c})) [| {b, d.0} |] f(S2 [> S0)\n"
        "Same(P) = P\nPlain = Net(Same, Same)\nNodes = Net(normal, diamond)\n"
        "assert Plain [FD= Nodes\nassert Nodes [FD= Plain\nassert Nodes [F= Plain\n"
        "assert Nodes \\ {b} [F= Plain \\ {b}\nassert Plain \\ {b} [F= Nodes \\ {b}\n"
        "assert Nodes \\ {b} [T= Plain \\ {b}\nassert S0 [T= Nodes\nassert CHAOS({a, c}) [F= Nodes \\ {b}\n"
        "assert Nodes \\ {a, b} :[deadlock free [F]]\nassert Nodes \\ {a, b} :[divergence free]\n"
        "assert Nodes :[deterministic [F]]\nassert (sbisim(Nodes) ||| S1) \\ Events :[divergence free]\n"
        "assert c -> sbisim(Nodes) [| {a} |] S2 :[deadlock free [F]]\n",
        40);
}

static void test_finer_models(void)
{
    compare_with_reference(
        "assert SPEC [V= IMPL\nassert SPEC [VD= IMPL\nassert SPEC [R= IMPL\n"
        "assert SPEC [RD= IMPL\nassert IMPL [R= SPEC\nassert IMPL [> STOP [V= IMPL\n"
        "assert (IMPL [> STOP) |~| (IMPL [| Events |] [] e : Events @ e -> STOP) [R= IMPL\n",
        40);
}

/* Which tau is followed is open. But the result refines the operand, and equals it if that is deterministic.
 * The first assertion leaves out large scripts. */
static void test_chase_refines_its_operand(void)
{
    static const char *const ending =
        "transparent chase\nNet = (IMPL [| {a} |] S0) \\ {b}\nChased = chase(Net)\n"
        "assert Net [F= Net\nassert Net :[deterministic]\nassert Chased [FD= Net\nassert Net [FD= Chased\n"
        "assert Net [| {a, c} |] S1 [FD= Chased [| {a, c} |] S1\nassert Net [F= Chased\n"
        "assert Chased :[deadlock free]\nassert (Chased ||| S2) \\ {a, c} :[divergence free]\n"
        "assert S1 [F= Chased [| {c} |] S2\n";
    unsigned deterministic = 0;
    for (uint32_t seed = 0; seed < suite_rounds(50); seed++) {
        struct loaded loaded = load_random(seed, ending);
        enum verdict determinism = reference_verdict(&loaded, 0) == VERDICT_UNKNOWN
                                       ? VERDICT_UNKNOWN
                                       : reference_verdict(&loaded, 1);
        deterministic += determinism == VERDICT_PASS;
        for (size_t i = determinism == VERDICT_PASS ? 2 : 3;
             determinism != VERDICT_UNKNOWN && i < script_assertion_count(loaded.script); i++) {
            enum verdict verdict = verdict_of(&loaded, i, (struct search_options){.reduce = true});
            EXPECT((i < 6 ? verdict == VERDICT_PASS : verdict != VERDICT_UNKNOWN) &&
                       verdict == verdict_of(&loaded, i, (struct search_options){.reduce = false}),
                   "seed %u: %s", seed, script_assertion(loaded.script, i)->text);
        }
        loaded_clear(&loaded);
    }
    EXPECT(deterministic > 2, "%u operands are deterministic", deterministic);
}

#define LEARNER                                                                                              \
    "transparent chase\nchannel tell : {0..5}\nchannel pass : {0..5}.{0..39}\n"                              \
    "Work(i, k) = k < 40 & pass.i.k -> Work(i, k + 1)\nFacts = ||| i : {0..5} @ tell.i -> Work(i, 0)\n"

static void test_shapes(void)
{
    static const struct {
        const char *name, *text;
        enum verdict verdict;
        uint64_t states; /* or 0 for any */
    } rows[] = {
        {"chased steps", LEARNER "assert RUN({| tell |}) [T= chase(Facts \\ {| pass |})", VERDICT_PASS, 64},
        {"chased steps of a wide leaf",
         LEARNER
         "Both = [| {} |] i : {0..5} @ ((tell.i -> Work(i, 0)) [| Events |] (tell.i -> Work(i, 0)))\n"
         "assert STOP [T= (chase(Both \\ {| pass |}) [| {| tell |} |] tell.2 -> tell.4 -> STOP) \\ {tell.2}",
         VERDICT_FAIL, 0},
        {"a chase into a cycle",
         "transparent chase\nchannel a, b\nC(n) = b -> C(if n == 9 then 3 else n + 1)\n"
         "assert chase((a -> C(0) ||| STOP) \\ {b}) :[divergence free]",
         VERDICT_FAIL, 2},
        {"a node with two acceptances",
         "transparent normal\nchannel l, r : {0..9}\nP(i) = l.i -> P(i) |~| r.i -> P(i)\n"
         "assert ||| i : {0..9} @ normal(P(i)) :[deadlock free [F]]",
         VERDICT_PASS, 1 + 1024},
        {"a run through forty choices",
         "channel a : {0..39}\ntransparent normal\nQ(i) = normal((a.i -> Q'(i)) |~| STOP)\n"
         "Q'(i) = a.i -> Q'(i)\nassert (||| i : {0..39} @ Q(i)) \\ {| a |} :[deadlock free [F]]",
         VERDICT_FAIL, 0},
        {"a revival", "channel a\nassert (a -> STOP) [> STOP [V= a -> STOP", VERDICT_FAIL, 0},
        {"an early refusal is no revival",
         "channel a, b\nassert (a -> b -> STOP) [> a -> STOP [V= a -> b -> STOP", VERDICT_PASS, 0},
        {"but refusal testing sees it",
         "channel a, b\nassert (a -> b -> STOP) [> a -> STOP [R= a -> b -> STOP", VERDICT_FAIL, 0},
        {"an empty list of types", "assert STOP [T= STOP :[symmetry reduce]:\nP = STOP", VERDICT_PASS, 1},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        struct loaded loaded = loaded_new(rows[i].text, false, 0);
        struct check_result result = check(&loaded, 0, (struct search_options){.reduce = false});
        EXPECT(result.verdict == rows[i].verdict &&
                   (rows[i].states == 0 || result.reached.states == rows[i].states),
               "%s: %s after %zu states", rows[i].name, verdict_name(result.verdict),
               (size_t)result.reached.states);
        check_result_clear(&result);
        loaded_clear(&loaded);
    }
}

SUITE(TEST(test_acceptances_on_nodes), TEST(test_finer_models), TEST(test_chase_refines_its_operand),
      TEST(test_shapes))
