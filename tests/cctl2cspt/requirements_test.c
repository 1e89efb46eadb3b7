/* Reading and binding .cctl files: what a text comes to, or what is said to be wrong with it. */
#include <string.h>

#include "cctl2cspt/claims.h"
#include "tests/support/suite.h"

static const char model[] = "N = 2\n"
                            "channel a, b, never, query\n"
                            "channel c : {0..N}\n"
                            "component one = STOP outputs {a, b, never, query}\n"
                            "component many(i : {0..N}) = STOP outputs {c.i}\n";

/* An importer in small: `x!...` is the event a, `...@...` lasts from a to b, and a tock is 100 ms. */
static struct meaning resolve(const struct vocabulary *vocabulary, const struct written_atom *atom,
                              struct diagnostics *diagnostics)
{
    (void)vocabulary;
    (void)diagnostics;
    if (strchr(atom->text, '@') != NULL || strchr(atom->text, '<') != NULL)
        return (struct meaning){MEANING_FLUENT, g_strdup("{a}"), g_strdup("{b}"), false};
    return g_str_has_prefix(atom->text, "x!")
               ? (struct meaning){.kind = MEANING_EVENTS, .events = g_strdup("{a}")}
               : (struct meaning){MEANING_NONE};
}

static const struct vocabulary_instance instances[] = {
    {"door.the lock", "one"}, {"lock[0]", "many(0)"}, {"lock[1]", "many(1)"}};
static const struct vocabulary imported = {100000000, true, instances, G_N_ELEMENTS(instances), resolve};

/* A line for each claim, and then the diagnostics. */
static char *outcome_of(const char *text, const struct vocabulary *vocabulary)
{
    struct diagnostics *diagnostics = diagnostics_new();
    struct budget *budget = budget_new(0, 0);
    struct script *script =
        script_load(source_from_text("m.cspt", model),
                    &(struct script_options){.timed = true, .budget = budget}, diagnostics);
    struct requirements *requirements = requirements_parse(source_from_text("r", text), diagnostics);
    /* Most rows are about other things than the atoms that they leave bare. */
    if (requirements != NULL && strstr(text, "Strict") == NULL)
        requirements_allow_bare_atoms(requirements);
    struct claims *claims =
        requirements == NULL ? NULL : claims_bind(requirements, script, vocabulary, diagnostics);
    EXPECT((claims == NULL) == (diagnostics_error_count(diagnostics) > 0), "%.200s", text);
    GString *outcome = g_string_new(NULL);
    for (size_t i = 0; claims != NULL && i < claims->count; i++) {
        g_autofree char *formula =
            claims->items[i].formula == NULL ? NULL : formula_text(claims->items[i].formula);
        g_string_append_printf(outcome, "%s: %s\n", claims->items[i].name,
                               formula == NULL ? claims->items[i].written : formula);
    }
    g_autofree char *problems = diagnostics_text(diagnostics);
    claims_free(claims);
    script_free(script);
    requirements_free(requirements);
    budget_free(budget);
    diagnostics_free(diagnostics);
    return g_string_free(g_string_append(outcome, problems), false);
}

struct row {
    const char *text, *pattern; /* `*` in the pattern stands for any text */
};

static void expect_rows(const struct row *rows, size_t count, const struct vocabulary *vocabulary)
{
    for (size_t i = 0; i < count; i++) {
        bool whole_file = strchr(rows[i].text, '\n') != NULL;
        g_autofree char *text =
            whole_file ? g_strdup(rows[i].text) : g_strdup_printf("system { require R:\n%s }", rows[i].text);
        g_autofree char *outcome = g_strchomp(outcome_of(text, vocabulary));
        EXPECT(g_pattern_match_simple(rows[i].pattern, outcome), "%s gave %s", rows[i].text, outcome);
    }
}

static void formulas_are_read(void)
{
    static const struct row rows[] = {
        {"a -> b -> a or not b && a", "R: a -> b -> a | !b & a"},
        {"(a -> b) -> \u00ac(a \u2227 b)", "R: (a -> b) -> !(a & b)"},
        {"AG[N] AF [1, N + 1] EX a", "R: AG[0,2] AF[1,3] EX[1] a"},
        {"AG[a] AG [N] [c.1]<{tock, b}>true", "R: AG [a] AG[0,2] [c.1] <{tock, b}> true"},
        {"A[a U [b] a] & E[a R[1,inf]b]", "R: A[a U [b] a] & E[a R[1,inf] b]"},
        {"forall i : {0..N} . i < N -> c.(i + 1)", "R: c.(0 + 1) & c.(1 + 1)"},
        {"exists i : {0, 1}, j : {0, 1} . (i + 1) == j & c.j", "R: c.1"},
        {"AG {c.x | x <- {0, 1}} | {| c |}", "R: AG {c.x | x <- {0, 1}} | {| c |}"},
        {"never -> query", "R: never -> query"},
        {"system {\nrequire Strict: initially !a -> AG b }", "Strict: !a -> AG b"},
        {"system {\nrequire Strict: AX[0] !a & (min Z . a | <b> Z) }",
         "Strict: AX[0] !a & (min Z . a | <b> Z)"},
        {"system {\nrequire Strict: forall i : {0, 1} . i != 0 -> AG c.i }", "Strict: AG c.1"},
        {"system {\nrequire Strict: !a }",
         "r:2:18: error: 'a' is outside every*'always ...'*'initially ...'*"},
        {"system {\nassume Strict: AG a -> b }", "r:2:24: error: 'b' is outside every*needs parentheses*"},
        {"prop p = !a | AG b\nsystem { require Strict: p }", "r:2:26: error: 'a' is outside every*"},
        {"never never", "R: AG !never"},
        {"deadlock free", "R: deadlock free"},
        {"between a and b, never c", "R: AG (a & !b -> A[!c W b])"},
        {"whenever a then b within 1 to 2 before c", "R: A[(a -> A[!c U[1,2] b]) W c]"},
        {"after a b precedes c", "R: A[!a W (a & A[!c W b])]"},
        {"prop p(i) = q(i + 1)\nprop q(j) = from c.j to {a, c.0}\nsystem { require R: p(0) }", "R: q(0 + 1)"},
        {"component many(k) {\nconst M = k + 1 guarantee G: AF[M] c.k guarantee H: c.k }",
         "G(0): AF[0,1] c.0\nG(1): AF[0,2] c.1\nG(2): AF[0,3] c.2\nH(0): c.0\nH(1): c.1\nH(2): c.2"},
        {"component many(N) { guarantee G: c }\n{- {- -} -} component many { assume A: true }",
         "G: c\nA(0): true\nA(1): true\nA(2): true"},
        {"-- nothing\n", ""},
    };
    expect_rows(rows, G_N_ELEMENTS(rows), NULL);
}

static void mistakes_are_placed_and_explained(void)
{
    static const struct row rows[] = {
        {"AG (a -> b", "r:2:4: error: this '(' is never closed*"},
        {"AG (a => b)", "r:2:7: error*implication is written ->"},
        {"AG (a U b)", "r:2:7: error*A[f U g]"},
        {"G a", "r:2:3: error*AG f, EF f"},
        {"AG (a -> F b)", "r:2:12: error*AG f, EF f"},
        {"AF[3,1] a", "r:2:4: error: the interval [3,1] is empty*"},
        {"AF[-1] a", "r:2:4: error: a bound cannot be negative*"},
        {"AF[inf,inf] a", "r:2:4: error: only the upper end*"},
        {"AF[2000000000000000] a", "r:2:4: error: a bound can be at most*"},
        {"AF[3s] a", "r:2:4: error: time has no units*"},
        {"AX[1,2] a", "r:2:5: error: X, C and S take one number*"},
        {"AF tock", "r:2:4: error: 'tock' has no position*"},
        {"AF N", "r:2:4: error*"},
        {"AF c.7", "r:2:*error*"},
        {"AF c!1", "r:2:5: error: '!' is for the names of an imported model*"},
        {"AF nevr", "r:2:4: error*never*"},
        {"min Z . Z -> a", "r:2:9: error: 'Z' is negated*"},
        {"whenever a then b withn 3", "r:2:19: error*did you mean 'within'?"},
        {"a lasts at most 3", "r:2:1: error: an event takes no time*"},
        {"prop busy = from a to b\nsystem { require R: bussy }", "r:2:21: error*did you mean 'busy'?"},
        {"prop busy = from a to b\nsystem { require R: [busy] a }",
         "r:2:22: error: a modality needs events*"},
        {"prop p(x) = a\nsystem { require R: p }", "r:2:21: error: 'p' takes 1 argument, not 0*"},
        {"prop p = AX p\nsystem { require R: p }", "*defined by itself*"},
        {"prop p = a\nprop p = b", "r:2:6: error: 'p' is defined twice*"},
        {"system { require R: a\nrequire R: b }", "r:2:9: error: two requirements are called 'R'*"},
        {"component on {\n}", "r:1:11: error*did you mean 'one'?"},
        {"component many(7) {\n}", "r:1:11: error: the model has no component 'many(7)'*"},
        {"component one {\nrequire R: a }", "r:2:1: error: 'require' does not belong*"},
        {"component one {\nguarantee G: deadlock free }", "r:2:14: error: freedom from deadlock*"},
        {"\nrequire R: a", "r:2:1: error: this requirement is in no block*"},
        {"system {\nrequier R: a\nrequire S: &\nrequire T: a }",
         "r:2:1: error*'require'?\nr:3:12: error: expected a formula*^"},
        {"system { require R \"one\n: a }", "r:1:20: error: this text is never closed*"},
        {"system { require R\xe9: a\n}", "r:1:19: error: this is not UTF-8 text*"},
    };
    expect_rows(rows, G_N_ELEMENTS(rows), NULL);
}

static void the_modellers_names_and_units_are_used(void)
{
    static const struct row rows[] = {
        {"AG (x!go -> AF[0, 1.5 s] !x.y < 30)", "R: AG (x!go -> AF[0,1500ms] !(x.y < 30))"},
        {"AG [x!go] {x!a, x!b}", "R: AG [x!go] {x!a, x!b}"},
        {"@Red lasts at least 1s", "R: (@Red -> AG[0,900ms] @Red) &*"},
        {"const P = 2min\nsystem { require R: AF[P / 4, 2 * (P + 1s) - 100ms] a }", "R: AF[30s,241900ms] a"},
        {"component lock[i] {\nguarantee G: lock[i]@\"A B\" }",
         "G(0): lock[0]@\"A B\"\nG(1): lock[1]@\"A B\""},
        {"component lock[1] { guarantee G: a }\ncomponent door.\"the lock\" { guarantee H: a }",
         "G: a\nH: a"},
        {"AF[150ms,350ms] a", "R: AF[200ms,300ms] a\n*warning*warning*"},
        {"AG[150ms,350ms] a", "R: AG[100ms,400ms] a\n*"},
        {"!EF[150ms,350ms] a", "R: !EF[100ms,400ms] a\n*"},
        {"system {\nassume R: AF[350ms] a }", "R: AF[0,400ms] a\n*"},
        {"AX[150ms] a", "r:2:4: error: this is not a multiple of the tick, 100 ms*"},
        {"AF[3] a", "r:2:4: error: this bound needs a unit*"},
        {"AF[3sec] a", "r:2:5: error*the units of time are*"},
        {"AF[1s + 1] a", "r:2:4: error: a duration and a bare number*"},
        {"AF[0.5ns] a", "r:2:4: error: a duration must be a whole number*"},
        {"component lok[0] {\n}", "*did you mean 'lock[0]'?"},
    };
    expect_rows(rows, G_N_ELEMENTS(rows), &imported);
}

static void an_importer_sees_durations_atoms_and_model_lines(void)
{
    static const char text[] = "model {\n  takes x : 1ms..2ms -- slow\n  replace y with \"f(); -- }\"\n}\n"
                               "component b.c { guarantee G: AG (p ? in(n  == 2) -> AF[3s] idle) }\n"
                               "prop idle = !r@Busy\n";
    struct diagnostics *diagnostics = diagnostics_new();
    struct requirements *requirements = requirements_parse(source_from_text("r", text), diagnostics);
    const GArray *lines = requirements_model_lines(requirements),
                 *durations = requirements_durations(requirements);
    const GArray *atoms = requirements_atoms(requirements);
    if (EXPECT(lines->len == 2 && durations->len == 1 && atoms->len == 2, "the counts")) {
        g_autofree char *first = span_text(g_array_index(lines, struct span, 0)),
                        *second = span_text(g_array_index(lines, struct span, 1));
        const struct written_atom *atom = (const struct written_atom *)atoms->data;
        CU_ASSERT_STRING_EQUAL(first, "takes x : 1ms..2ms");
        CU_ASSERT_STRING_EQUAL(second, "replace y with \"f(); -- }\"");
        CU_ASSERT_EQUAL(g_array_index(durations, struct written_duration, 0).nanoseconds, 3000000000);
        CU_ASSERT_STRING_EQUAL(atom[0].text, "p ? in(n == 2)");
        CU_ASSERT_STRING_EQUAL(atom[0].instance, "b.c");
        CU_ASSERT(strcmp(atom[1].text, "r@Busy") == 0 && atom[1].instance == NULL);
    }
    requirements_free(requirements);
    diagnostics_free(diagnostics);
}

static void deep_nesting_is_refused(void)
{
    static const char *const levels[][2] = {{"(", ")"},  {"!", ""},       {"a -> ", ""},
                                            {"AG ", ""}, {"A[a U ", "]"}, {"forall x : {0} . ", ""}};
    for (size_t i = 0; i < G_N_ELEMENTS(levels); i++) {
        g_autoptr(GString) text = g_string_new("a");
        for (unsigned depth = 0; depth < 3000; depth++)
            g_string_append(g_string_prepend(text, levels[i][0]), levels[i][1]);
        expect_rows(&(struct row){text->str, "*nested more than 200 deep*"}, 1, NULL);
    }
}

/* outcome_of checks that a refusal has an error, and the sanitizers do the rest. */
static void shuffled_words_never_crash(void)
{
    static const char sample[] =
        "const L = 2 * 1s prop p ( i ) = from c . i to { a , b } initially true model { x } "
        "component lock[ i ] { guarantee G \"d\" : forall x : { 0 , 1 } . AG ( x!go -> A [ p( x ) U [ 0 , L "
        "] b ] ) } "
        "system { require R : between a and b , whenever @S then < a > true within 1s to L "
        "require F : min Z . [ a ] Z | ! b query Q : max delay from a to b }";
    g_auto(GStrv) words = g_strsplit(sample, " ", -1);
    gint32 count = (gint32)g_strv_length(words);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (unsigned round = 0; round < suite_rounds(500); round++) {
        g_autofree char **changed = g_memdup2(words, (count + 1) * sizeof *words);
        for (unsigned change = 0; change < round % 3; change++)
            changed[g_rand_int_range(random, 0, count)] =
                g_rand_boolean(random) ? "" : words[g_rand_int_range(random, 0, count)];
        g_autofree char *text = g_strjoinv(round % 2 == 0 ? " " : "\n", changed),
                        *outcome = outcome_of(text, &imported);
        EXPECT(round > 0 || strstr(outcome, "error") == NULL, "%s", outcome);
    }
}

SUITE(TEST(formulas_are_read), TEST(mistakes_are_placed_and_explained),
      TEST(the_modellers_names_and_units_are_used), TEST(an_importer_sees_durations_atoms_and_model_lines),
      TEST(deep_nesting_is_refused), TEST(shuffled_words_never_crash))
