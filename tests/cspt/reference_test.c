#include <string.h>

#include "cspt/process/process.h"
#include "cspt/reference/reference.h"
#include "tests/support/loaded.h"
#include "tests/support/suite.h"

/* Every assertion of the script must hold. A line `same P === Q` asserts refinement both ways. */
static void check_laws(const char *text, bool timed)
{
    g_autoptr(GRegex) same = g_regex_new("^same (.*) === (.*)$", G_REGEX_MULTILINE, 0, NULL);
    g_autofree char *script =
        g_regex_replace(same, text, -1, 0, "assert (\\1) [FD= (\\2)\nassert (\\2) [FD= (\\1)", 0, NULL);
    struct loaded loaded = loaded_new(script, timed, 0);
    for (size_t i = 0; loaded.script != NULL && i < script_assertion_count(loaded.script); i++) {
        const struct assertion *assertion = script_assertion(loaded.script, i);
        bool evaluated = script_evaluate_assertion(loaded.script, i, loaded.diagnostics);
        enum verdict verdict = evaluated
                                   ? reference_decide(loaded.script, assertion, 1000, loaded.diagnostics)
                                   : VERDICT_UNKNOWN;
        g_autofree char *errors = diagnostics_text(loaded.diagnostics);
        EXPECT(verdict == (assertion->negated ? VERDICT_FAIL : VERDICT_PASS), "%s: %s %s", assertion->text,
               verdict_name(verdict), errors);
    }
    loaded_clear(&loaded);
}

static void test_untimed_laws(void)
{
    check_laws(
        "external prioritise, prioritisepo, loop\ntransparent chase, normal\n"
        "channel a, b, c, tock\nchannel m, n : {0, 1}\n"
        "datatype T = X.{0, 1} | Y\nchannel d : T.{0, 1}\nchannel e : {X.1}\nchannel wide : Int\n"
        "Hides = (a -> b -> Hides) \\ {b}\nSwaps = a -> Swaps [[a <- b, b <- a]]\nAB = a -> b -> AB\n"
        "Wrap(P) = a -> P\nRing(i) = Wrap(Ring((i + 1) % 3))\nSafe(s, x) = a -> (not null(s) & m!x -> STOP)\n"
        "Feed(<x> ^ rest) = m!x -> Feed(rest)\nzeros = <0> ^ zeros\n"
        "Timed(\\ _ @ 1) { Slow = timed_priority(a -> b -> STOP) }\n"
        "Idle = tock -> Idle\nOffer(x, P) = tock -> Offer(x, P) [] x -> tock -> P\n"
        "same a -> SKIP ||| b -> SKIP === a -> b -> SKIP [] b -> a -> SKIP\n"
        "same (a -> b -> STOP) [{a} || {a, c}] (c -> a -> STOP) === c -> a -> STOP\n"
        "same (a -> STOP [] b -> c -> STOP) \\ {b} === (a -> STOP) [> (c -> STOP)\n"
        "same (a -> b -> c -> STOP) |\\ {b} === b -> STOP\n"
        "same (a -> SKIP) /\\ (b -> STOP) === a -> (SKIP [] b -> STOP) [] b -> STOP\n"
        "same (a -> b -> a -> STOP) [| {b} |> (c -> STOP) === a -> b -> c -> STOP\n"
        "same (a -> b -> STOP) [+ {a} +] (a -> c -> STOP) === a -> (b -> STOP [] c -> STOP)\n"
        "same (a -> b -> STOP) /+ {a} +\\ (a -> c -> STOP) === a -> (b -> c -> STOP [] c -> STOP)\n"
        "same (m!1 -> STOP) [m <-> n] (n?x -> m!x -> STOP) === m.1 -> STOP\n"
        "same (m?x -> STOP) [[m <- n, m.0 <- a]] === n?x -> STOP [] a -> STOP\n"
        "same ; x : <0, 1> @ m.x -> SKIP === m.0 -> m.1 -> SKIP\n"
        "same m$x -> n!x -> STOP === |~| x : {0, 1} @ m.x -> n.x -> STOP\n"
        "same d?X.x?y -> m!x -> n!y -> STOP === [] x : {0, 1}, y : {0, 1} @ d.X.x.y -> m.x -> n.y -> STOP\n"
        "same d?rest -> d!rest -> STOP === [] x : {| d |} @ x -> x -> STOP\n"
        "same e.X?x -> wide!x -> wide?7 -> STOP === e.X.1 -> wide.1 -> wide.7 -> STOP\n"
        "same prioritise(a -> STOP [] b -> STOP [] c -> STOP, <{a}, {b}>) === a -> STOP [] c -> STOP\n"
        "same prioritisepo(a -> STOP [] c -> STOP, {a, b, c}, {(a, b), (b, c)}, {a}) === a -> STOP\n"
        "same chase((a -> STOP) [> (b -> STOP)) === normal(b -> STOP)\n"
        "same BUFFER(1, {(a, b)}) === loop(a -> b -> SKIP)\n"
        "same Hides === RUN({a})\nsame Swaps === AB\nsame Ring(0) === RUN({a})\n"
        "same Safe(<>, head(<>)) === a -> STOP\nsame Feed(zeros) === RUN({m.0})\n"
        "same Slow === Offer(a, Offer(b, Idle))\n"
        "assert CHAOS({a}) [FD= a -> STOP |~| RUN({a})\nassert not RUN({a}) [F= CHAOS({a})\n"
        "assert not SKIP [] a -> STOP [F= (a -> STOP) [> SKIP\nassert not SKIP :[deadlock free]\n"
        "assert STOP [F= DIV\nassert not STOP [FD= DIV\nassert DIV [FD= a -> STOP\n"
        "assert not a -> b -> STOP [] a -> STOP :[deterministic]\nassert AB :[deterministic]\n"
        "assert a -> STOP |~| STOP :[has trace [T]]: <a>\nassert not a -> STOP |~| STOP :[has trace [F]]: "
        "<a>\n",
        false);
}

static void test_timed_laws(void)
{
    check_laws(
        "channel a, b, c\n"
        "same (WAIT(1) ||| WAIT(3)) ; D(0).a -> STOP === I(3) -> D(0).a -> STOP\n"
        "same (a -> STOP [] WAIT(1)) ||| WAIT(3) === a -> STOP [] I(1) -> WAIT(2)\n"
        "same a >< v -> (WAIT(2) ; I(3, v).b -> STOP) === a -> WAIT(2) ; I(1).b -> STOP\n"
        "same a >< v -> (b >< v -> STOP ||| I(1, v).c -> STOP) === a -> (b -> STOP ||| I(1).c -> STOP)\n"
        "same a >< v -> ((b -> STOP) [| {b} |> I(1, v).c -> STOP) === a >< v -> b -> I(1, v).c -> STOP\n"
        "same 2.* -> 1.a -> 3.b -> STOP === WAIT(3) ; I(0).a -> WAIT(2) ; I(0).b -> STOP\n"
        "same tock -> D(0).a -> STOP === I(1) -> D(0).a -> STOP\n"
        "assert not a -> STOP [] (I(1) -> STOP ||| STOP) :[has trace [T]]: <tock, tock, a>\n"
        "assert a -> STOP [] (WAIT(1) ; STOP) :[has trace [T]]: <tock, tock, a>\n"
        "assert CHAOS({a}) [F= I(1) -> a -> STOP\nassert RUN({a}) :[timelock free]\n"
        "assert not * >< v -> I(2) -> D(1, v).a -> STOP :[timelock free]\n"
        "assert not I(1).a -> SKIP :[deadlock free]\nassert D(1).a -> SKIP :[deadlock free]\n",
        true);
}

static void test_evaluation_errors(void)
{
    static const char *const rows[][2] = {
        {"Loop(0)", "unguarded recursion: Loop(0)"},
        {"Instant", "unguarded recursion"},
        {"Climb(0)", "too deep"},
        {"m!2 -> STOP", "m.2 is not an event"},
        {"wide?x -> STOP", "infinite"},
        {"|~| x : {} @ STOP", "nothing to choose from"},
        {"m$x:{} -> STOP", "nothing to choose from"},
        {"STOP \\ Events", "infinite"},
        {"STOP \\ {tock}", "tock cannot be hidden"},
        {"STOP [[tock <- a]]", "tock cannot be renamed"},
        {"WAIT(-1)", "cannot be negative"},
        {"Double(1)", "integer overflow"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        struct loaded loaded = loaded_new("channel a\nchannel m : {0, 1}\nchannel wide : Int\n"
                                          "Loop(n) = a -> STOP [] Loop(1 - n)\nInstant = * -> Instant\n"
                                          "Climb(n) = STOP [] Climb(n + 1)\nDouble(n) = a -> Double(2 * n)\n",
                                          true, 0);
        struct assertion assertion = {.property = PROPERTY_DIVERGENCE_FREE,
                                      .implementation = loaded_process(&loaded, rows[i][0])};
        enum verdict verdict = reference_decide(loaded.script, &assertion, 1000, loaded.diagnostics);
        g_autofree char *errors = diagnostics_text(loaded.diagnostics);
        EXPECT(verdict == VERDICT_UNKNOWN && strstr(errors, rows[i][1]) != NULL, "%s gives %s", rows[i][0],
               errors);
        loaded_clear(&loaded);
    }
}

/* Words are events; one that begins with \ is hidden, and @ is where the loop starts. */
static struct counterexample *read_run(struct script *script, enum counterexample_kind kind, const char *text)
{
    struct counterexample *counterexample = counterexample_new(kind);
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    for (char **word = words; *word != NULL; word++) {
        struct run_step step = {0};
        if (**word == '@') {
            counterexample->loop_start = counterexample->run->len;
            continue;
        }
        EXPECT(script_find_event(script, *word + (**word == '\\' || **word == '!'), &step.cause),
               "%s is an event", *word);
        step.event = **word == '\\' ? EVENT_TAU : step.cause;
        if (**word == '!')
            counterexample->event = step.event;
        else
            g_array_append_val(counterexample->run, step);
    }
    return counterexample;
}

/* NULL if it is confirmed. Frees the counterexample. */
static char *problem_with(const struct loaded *loaded, const struct assertion *assertion,
                          struct counterexample *counterexample)
{
    char *problem = NULL;
    g_autoptr(GPtrArray) states =
        reference_replay(loaded->script, assertion, counterexample, &problem, loaded->diagnostics);
    EXPECT(states == NULL ? problem != NULL : states->len == counterexample->run->len + 1,
           "states or a problem");
    counterexample_free(counterexample);
    return problem;
}

static void test_replay(void)
{
    /* In a run, ! marks the counterexample's own event. */
    static const struct {
        const char *assertion;
        enum counterexample_kind kind;
        const char *run, *problem;
    } rows[] = {
        {"a -> STOP [T= Fork", COUNTEREXAMPLE_TRACE, "a c", NULL},
        {"a -> STOP [T= Fork", COUNTEREXAMPLE_TRACE, "a", "the specification has its trace"},
        {"a -> STOP [T= Fork", COUNTEREXAMPLE_TRACE, "a a", "step 2, a, cannot happen"},
        {"a -> DIV [FD= Fork", COUNTEREXAMPLE_TRACE, "a c", "diverges"},
        {"a -> b -> STOP [F= Fork", COUNTEREXAMPLE_REFUSAL, "a", NULL},
        {"Fork [F= Fork", COUNTEREXAMPLE_REFUSAL, "a", "can refuse as much"},
        {"a -> b -> STOP [T= Fork", COUNTEREXAMPLE_REFUSAL, "a", "does not suit"},
        {"Fork \\ {b, c} :[deadlock free]", COUNTEREXAMPLE_DEADLOCK, "a \\c", NULL},
        {"Fork \\ {b, c} :[deadlock free]", COUNTEREXAMPLE_DEADLOCK, "a tau", "cannot happen"},
        {"Fork :[deadlock free]", COUNTEREXAMPLE_DEADLOCK, "a", "something can happen"},
        {"SKIP :[deadlock free]", COUNTEREXAMPLE_TERMINATION, "tick", NULL},
        {"Twice \\ {a} :[divergence free]", COUNTEREXAMPLE_DIVERGENCE, "@ \\a", NULL},
        {"(a -> a -> STOP) \\ {a} :[divergence free]", COUNTEREXAMPLE_DIVERGENCE, "@ \\a",
         "cannot be repeated"},
        {"Twice :[divergence free]", COUNTEREXAMPLE_DIVERGENCE, "@ a a", "visible event"},
        {"Fork :[deterministic]", COUNTEREXAMPLE_NONDETERMINISM, "a !b", NULL},
        {"Fork :[deterministic]", COUNTEREXAMPLE_NONDETERMINISM, "a !a", "cannot follow"},
        {"Fork :[has trace [T]]: <a, a>", COUNTEREXAMPLE_MISSING_TRACE, "a !a", NULL},
        {"Fork :[has trace [T]]: <a, c>", COUNTEREXAMPLE_MISSING_TRACE, "a !c", "can follow"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *text = g_strdup_printf(
            "channel a, b, c\nFork = a -> b -> STOP [] a -> c -> STOP\nTwice = a -> a -> Twice\nassert %s\n",
            rows[i].assertion);
        struct loaded loaded = loaded_new(text, false, 0);
        EXPECT(script_evaluate_assertion(loaded.script, 0, loaded.diagnostics), "%s evaluates",
               rows[i].assertion);
        g_autofree char *problem = problem_with(&loaded, script_assertion(loaded.script, 0),
                                                read_run(loaded.script, rows[i].kind, rows[i].run));
        EXPECT(rows[i].problem == NULL ? problem == NULL
                                       : problem != NULL && strstr(problem, rows[i].problem) != NULL,
               "%s by %s: %s", rows[i].assertion, rows[i].run, problem != NULL ? problem : "confirmed");
        loaded_clear(&loaded);
    }
}

/* Forty timeouts are due at once, so neither the run nor its end can be confirmed by going through their
 * orders. */
static void test_replay_of_many_parts(void)
{
    static const struct {
        const char *system, *run;
        enum property property;
        bool confirmed;
    } rows[] = {
        {"Many(D(0).halt -> STOP)", "tock \\timeout \\timeout \\timeout \\timeout join",
         PROPERTY_TIMELOCK_FREE, true},
        {"Many(STOP)", "tock \\timeout \\timeout \\timeout \\timeout join", PROPERTY_TIMED_DEADLOCK_FREE,
         true},
        {"Many(I(1) -> a.0 -> STOP)", "", PROPERTY_TIMED_DEADLOCK_FREE, false},
    };
    struct loaded loaded =
        loaded_new("channel join, halt\nchannel a : {0..39}\n"
                   "Part(i, P) = I(1) -> (i >= 36 & join -> P)\n"
                   "Alphabet(i) = if i >= 36 then {join, halt} else if i == 0 then {halt} else {a.i}\n"
                   "Many(P) = || i : {0..39} @ [Alphabet(i)] Part(i, P)\n",
                   true, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        struct assertion assertion = {.property = rows[i].property,
                                      .implementation = loaded_process(&loaded, rows[i].system)};
        enum counterexample_kind kind =
            rows[i].property == PROPERTY_TIMELOCK_FREE ? COUNTEREXAMPLE_TIMELOCK : COUNTEREXAMPLE_DEADLOCK;
        g_autofree char *problem =
            problem_with(&loaded, &assertion, read_run(loaded.script, kind, rows[i].run));
        EXPECT((problem == NULL) == rows[i].confirmed, "%s: %s", rows[i].system,
               problem != NULL ? problem : "confirmed");
    }
    loaded_clear(&loaded);
}

static void test_parts(void)
{
    struct loaded loaded =
        loaded_new("channel a, b\nFirst(n) = a >< v -> Second(n + 1)\nSecond(n) = b -> I(n, v).a -> STOP\n"
                   "Other = b -> Other\n",
                   true, 0);
    struct assertion assertion = {.property = PROPERTY_FORMULA,
                                  .implementation = loaded_process(&loaded, "Other ||| First(1)")};
    struct counterexample *run = read_run(loaded.script, COUNTEREXAMPLE_RUN, "a tock tock tock");
    g_autofree char *problem = NULL;
    g_autoptr(GPtrArray) states =
        reference_replay(loaded.script, &assertion, run, &problem, loaded.diagnostics);
    static const char *const expected[] = {"First(1) First(1) ", "First(1) Second(2) v = 0",
                                           "First(1) Second(2) v = 1", "First(1) Second(2) v = 2",
                                           "First(1) Second(2) v > 2"};
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++) {
        g_autoptr(GArray) parts = reference_parts(loaded.script, states->pdata[i]);
        const struct reference_part *part = &g_array_index(parts, struct reference_part, parts->len - 1);
        g_autofree char *shown = g_strjoin(" ", part->name, part->state, part->markers, NULL);
        EXPECT(parts->len == 2 && strcmp(shown, expected[i]) == 0 &&
                   span_position(part->place).line == (i == 0 ? 2 : 3),
               "after %zu steps: %s", i, shown);
    }
    counterexample_free(run);
    loaded_clear(&loaded);
}

SUITE(TEST(test_untimed_laws), TEST(test_timed_laws), TEST(test_evaluation_errors), TEST(test_replay),
      TEST(test_replay_of_many_parts), TEST(test_parts))
