/* An exported script is plain CSPM, and gives the verdicts of its source. */
#include <string.h>

#include "cspt/export/export.h"
#include "cspt/reference/reference.h"
#include "tests/support/random_process.h"
#include "tests/support/suite.h"

enum { STATE_LIMIT = 3000 };

/* 'P', 'F' or '?' for each assertion, after negation. */
static char *verdicts_of(struct script *script)
{
    GString *verdicts = g_string_new(NULL);
    struct diagnostics *diagnostics = diagnostics_new();
    for (size_t i = 0; i < script_assertion_count(script); i++) {
        const struct assertion *assertion = script_assertion(script, i);
        enum verdict verdict = script_evaluate_assertion(script, i, diagnostics)
                                   ? reference_decide(script, assertion, STATE_LIMIT, diagnostics)
                                   : VERDICT_UNKNOWN;
        g_string_append_c(verdicts, verdict == VERDICT_UNKNOWN                        ? '?'
                                    : (verdict == VERDICT_PASS) != assertion->negated ? 'P'
                                                                                      : 'F');
    }
    g_autofree char *messages = diagnostics_text(diagnostics);
    EXPECT(diagnostics_error_count(diagnostics) == 0, "%s", messages);
    diagnostics_free(diagnostics);
    return g_string_free(verdicts, FALSE);
}

struct trip {
    char *text, *messages, *before, *after;
};

static struct trip round_trip(const char *source, bool timed)
{
    struct budget *budget = budget_new(0, 0);
    struct diagnostics *diagnostics = diagnostics_new();
    struct script *script = random_script_load(source, timed, budget);
    struct trip trip = {.text = script != NULL ? export_cspm(script, NULL, NULL, budget, diagnostics) : NULL};
    trip.messages = diagnostics_text(diagnostics);
    struct script *plain = trip.text != NULL ? random_script_load(trip.text, false, budget) : NULL;
    bool loaded =
        EXPECT(plain != NULL, "%s\ngives\n%s\n%s", source, trip.text != NULL ? trip.text : "", trip.messages);
    trip.before = loaded ? verdicts_of(script) : g_strdup("");
    trip.after = loaded ? verdicts_of(plain) : g_strdup("");
    script_free(plain);
    script_free(script);
    diagnostics_free(diagnostics);
    budget_free(budget);
    return trip;
}

static void trip_clear(struct trip *trip)
{
    g_free(trip->text);
    g_free(trip->messages);
    g_free(trip->before);
    g_free(trip->after);
}

static void random_scripts(void)
{
    unsigned passes = 0, failures = 0, rounds = suite_rounds(40);
    for (unsigned seed = 0; seed < rounds; seed++) {
        bool timed = seed % 5 != 0;
        g_autofree char *source = random_script_text(
            seed, (struct random_shape){
                      .timed = timed, .assertions = true, .compressions = seed % 4 == 0, .depth = 2});
        struct trip trip = round_trip(source, timed);
        bool same = strlen(trip.before) == strlen(trip.after) || trip.messages[0] != '\0';
        for (size_t i = 0; same && trip.messages[0] == '\0' && trip.before[i] != '\0'; i++) {
            same = trip.before[i] == trip.after[i] || trip.before[i] == '?' || trip.after[i] == '?';
            passes += trip.before[i] == 'P' && trip.after[i] == 'P';
            failures += trip.before[i] == 'F' && trip.after[i] == 'F';
        }
        EXPECT(same, "seed %u: %s became %s\n%s", seed, trip.before, trip.after, source);
        trip_clear(&trip);
    }
    EXPECT(passes > rounds && failures > rounds, "only %u passes and %u failures", passes, failures);
}

static void examples(void)
{
    static const struct {
        const char *source, *verdicts, *part;
    } rows[] = {
        {"channel a, b\nP = a >< v -> (I(1, v).b -> P [] I(1, v) -> STOP)\n"
         "assert P :[has trace [T]]: <a, tock, b>\nassert P :[has trace [T]]: <a, tock, tock, b>\n"
         "assert P :[timelock free]\nassert P :[deadlock free]\nassert not D(1).a -> SKIP [| {a} |] STOP "
         ":[timelock free]",
         "PFPFP", "timeout -> "},
        {"channel a, b, c\nassert c -> a -> STOP [c <-> b] b -> c -> STOP :[has trace [T]]: <c>", "P",
         "link.1"},
        {"module M channel b, c exports P = c -> STOP [c <-> b] b -> c -> STOP endmodule\nassert not STOP "
         "[T= M::P",
         "P", "link.1"},
        /* Only its partner bounds the counter, and it would leave the channel's type. */
        {"channel up : {0..2}\nC(n) = up.n -> C(n + 1)\nassert up.0 -> STOP [FD= C(0) [| {| up |} |] up?x -> "
         "STOP",
         "P", "up.0 -> "},
        {"channel a, b\nP = (a -> SKIP ||| b -> SKIP) ; P\nassert P :[deadlock free]\nassert P :[has trace "
         "[T]]: <a, a>",
         "PF", "a -> "},
        /* The export's own names, a builtin's, a module's, and values that need a space. */
        {"channel tau, timeout, error, a'\nmodule M(n) exports datatype T = K.{ -1..n}\nchannel c : Set({ "
         "-1}).T endmodule\n"
         "instance A = M(top(1))\ntop(from) = let part = from\n  i = 1 within part - i\n"
         "P = tau -> timeout -> error -> a' -> A::c?x?y -> STOP\n"
         "assert P :[has trace [T]]: <tau, timeout, error, a', A::c.{ -1}.A::K.(-1)>\nassert P \\ {tau} "
         ":[deterministic]",
         "PP", "channel error\nchannel a'\n"},
        {"channel a, b\ncomponent left = D(1).a -> SKIP outputs {a}\ncomponent right(i : {0, 1}) = a -> STOP "
         "inputs {a}",
         "", "\nSystem = "},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        struct trip trip = round_trip(rows[i].source, true);
        EXPECT(strcmp(trip.before, rows[i].verdicts) == 0 && strcmp(trip.after, rows[i].verdicts) == 0 &&
                   trip.text != NULL && strstr(trip.text, rows[i].part) != NULL,
               "row %zu: %s became %s\n%s", i, trip.before, trip.after, trip.text);
        trip_clear(&trip);
    }
}

static void a_formula_is_left_out_with_a_warning(void)
{
    struct budget *budget = budget_new(0, 0);
    struct diagnostics *diagnostics = diagnostics_new();
    struct script *script = random_script_load("assert STOP |= CCTL: \"AG true\"", true, budget);
    g_autofree char *text = export_cspm(script, NULL, NULL, budget, diagnostics);
    CU_ASSERT(text != NULL && strstr(text, "\nassert") == NULL && strstr(text, "Left out") != NULL);
    CU_ASSERT(diagnostics_count(diagnostics) == 1 && diagnostics_error_count(diagnostics) == 0);
    script_free(script);
    diagnostics_free(diagnostics);
    budget_free(budget);
}

SUITE(TEST(random_scripts), TEST(examples), TEST(a_formula_is_left_out_with_a_warning))
