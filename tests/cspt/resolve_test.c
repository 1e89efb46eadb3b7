/* Names, modules, settings and extension. */
#include <string.h>

#include "tests/support/front_end.h"
#include "tests/support/suite.h"

static void names(void)
{
    static const struct load_row rows[] = {
        {"union = 1\nx = union + 1", NULL},
        {"f(x) = let x = true within not x\ny = f(1)", NULL},
        {"transparent normal\ntransparent normal\nP = let external prioritise within prioritise(normal(P), "
         "<{}>)",
         NULL},
        {"Server = STOP\nP = Sever", "did you mean 'Server'?"},
        {"P = sbisim(STOP)", "transparent sbisim"},
        {"transparent sbsim", "did you mean 'sbisim'?"},
        {"a = 1", "'a' is defined twice"},
        {"f(0) = 1\nx = 2\nf(1) = 2", "must stand together"},
        {"f(x, x) = 1", "'x' is defined twice"},
        {"f(x) = 1\nf(x, y) = 2", "different numbers of arguments"},
        {"f(x + 1) = x", "expected a pattern"},
        {"f(s^t) = s", "in many ways"},
        {"x = _", "found a pattern"},
        {"f :: Int", "no definition"},
        {"P = (c?x -> STOP) [] c!x -> STOP", "unknown name 'x'"},
        {"P = [| {c.i} |] i : {0} @ STOP", "unknown name 'i'"},
        {"P = STOP [c.i <-> c.i | i <- {0}] c.i -> STOP", "unknown name 'i'"},
        {"Timed { P = STOP }", "declare 'channel tock'"},
        {"subtype S = a", "not a constructor"},
    };
    front_end_expect("channel a\nchannel c : {0..1}\n", rows, G_N_ELEMENTS(rows), false);
}

static void modules(void)
{
    static const struct load_row rows[] = {
        {"instance B = A::N(2)\ninstance A = M(1)\nx = B::sum + A::shown", NULL},
        {"instance A = M(1)\nx = A::hidden", "private"},
        {"instance A = M(1)\nx = A::shwn", "did you mean 'shown'?"},
        {"x = M::shown", "through an instance"},
        {"instance A = M(true)", "expected Int, but found Bool"},
        {"instance A = M(1, 2)", "takes 1, but is given 2"},
        {"instance A = A::N(1)", "through itself"},
        {"instance A = M(A::shown)", "refers to itself"},
        {"module R(x) exports y = x\nz = I::y endmodule\ninstance I = R(1)", "refers to itself"},
        {"instance A = M(1)\ninstance B = M(A::shown)", NULL},
        {"module R(x) exports instance I = R(x) endmodule", "contains itself"},
        {"module U(S) exports channel c : S\nP = c?x -> P endmodule", NULL},
        {"module U(x) exports y = 1 + true endmodule", "expected Int, but found Bool"},
        {"instance A = M(1)\ninstance B = M(1)\nx = A::K == B::K", "expected A::T, but found B::T"},
    };
    front_end_expect("module M(x)\n hidden = x + 1\nexports\n shown = hidden\n datatype T = K\n"
                     " module N(y) exports sum = x + y endmodule\nendmodule\n",
                     rows, G_N_ELEMENTS(rows), false);
}

static void constants_in_patterns(void)
{
    struct program *program = front_end_load("f(K, k) = k\ndatatype T = K", false, NULL);
    CU_ASSERT_PTR_NOT_NULL_FATAL(program);
    const struct node *clause = program_declaration(program, 0)->items.at[0];
    struct nodes patterns = clause->items.at[0]->items;
    CU_ASSERT(patterns.at[0]->kind == NODE_NAME && patterns.at[0]->symbol == program_find(program, "K"));
    CU_ASSERT(patterns.at[1]->kind == NODE_VARIABLE && patterns.at[1]->symbol == clause->right->symbol);
    program_free(program);
}

static void markers_and_instants(void)
{
    g_autofree char *messages = NULL;
    struct program *program = front_end_load(
        "channel a\nP = a >< sent -> Q(2)\nQ(t) = I(1, sent).a -> t.a -> I(1, snet) -> P", true, &messages);
    CU_ASSERT_PTR_NOT_NULL_FATAL(program);
    const struct node *sets = program_declaration(program, 2)->right;
    const struct node *reads = program_declaration(program, 3)->items.at[0]->right;
    CU_ASSERT(sets->symbol->kind == SYMBOL_MARKER && sets->symbol == reads->timing->symbol);
    CU_ASSERT(reads->right->timing->kind == NODE_INSTANT &&
              reads->right->left->symbol == program_find(program, "a"));
    EXPECT(strstr(messages, "nothing sets the marker 'snet'") && strstr(messages, "mean 'sent'"), "%s",
           messages);
    program_free(program);
}

static void settings(void)
{
    static const struct load_row rows[] = {{"N=7", NULL},
                                           {"M=7", "no top-level constant 'M'"},
                                           {"N=true", "expected Int"},
                                           {"N=(", "--set:1:4"},
                                           {"N", "NAME=VALUE"}};
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        struct diagnostics *diagnostics = diagnostics_new();
        struct program *program = program_load(source_from_text("test", "N = 1\nx = N + 1"), false,
                                               (const char *[]){rows[i].text, NULL}, diagnostics);
        g_autofree char *messages = diagnostics_text(diagnostics);
        EXPECT(rows[i].message == NULL
                   ? program != NULL && program_declaration(program, 0)->right->integer == 7
                   : program == NULL && strstr(messages, rows[i].message) != NULL,
               "%s: %s", rows[i].text, messages);
        program_free(program);
        diagnostics_free(diagnostics);
    }
}

static bool extend(struct program *program, const char *text)
{
    struct diagnostics *diagnostics = diagnostics_new();
    bool extended = program_extend(program, source_from_text("more", text), diagnostics);
    diagnostics_free(diagnostics);
    return extended;
}

static void extension_is_all_or_nothing(void)
{
    struct program *program = front_end_load("id(x) = x", true, NULL);
    CU_ASSERT_PTR_NOT_NULL_FATAL(program);
    const char *good = "channel c\nmodule M exports y = id(1) endmodule\ncomponent k = id(STOP)\n";
    g_autofree char *bad = g_strconcat(good, "z = 1 + true", NULL);
    CU_ASSERT_FALSE(extend(program, bad));
    CU_ASSERT(program_declaration_count(program) == 2 && program_find(program, "c") == NULL);
    CU_ASSERT_FALSE(extend(program, "id :: (Int) -> Int"));
    CU_ASSERT_TRUE(extend(program, good));
    CU_ASSERT(program_declaration_count(program) == 5 && program_find(program, "M::y") != NULL);
    CU_ASSERT_FALSE(extend(program, "channel c"));
    CU_ASSERT_PTR_NOT_NULL(program_find(program, "c"));
    program_free(program);
}

static void expression_in_a_span(void)
{
    struct program *program = front_end_load("N = 1", false, NULL);
    struct source *source = source_from_text("other", "see N + i, or N.");
    struct diagnostics *diagnostics = diagnostics_new();
    const struct symbol *given = NULL;
    const struct node *sum = program_expression(program, (struct span){source, 4, 9}, (const char *[]){"i"},
                                                1, &given, diagnostics);
    CU_ASSERT(sum != NULL && sum->kind == NODE_ADD && sum->right->symbol == given);
    CU_ASSERT_PTR_NULL(program_expression(program, (struct span){source, 4, 9}, NULL, 0, NULL, diagnostics));
    CU_ASSERT(diagnostics_count(diagnostics) == 1 && diagnostics_get(diagnostics, 0)->position.column == 9);
    program_free(program);
    source_free(source);
    diagnostics_free(diagnostics);
}

SUITE(TEST(names), TEST(modules), TEST(constants_in_patterns), TEST(markers_and_instants), TEST(settings),
      TEST(extension_is_all_or_nothing), TEST(expression_in_a_span))
