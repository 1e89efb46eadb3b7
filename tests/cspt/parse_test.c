/* The grammar: grouping, layout, messages and limits. */
#include <string.h>

#include "cspt/syntax/parse.h"
#include "tests/support/front_end.h"
#include "tests/support/suite.h"

static void write_shape(const struct node *node, GString *out)
{
    if (node == NULL || node->kind == NODE_NAME) {
        g_string_append_printf(out, "%s ", node != NULL ? node->text : "-");
        return;
    }
    g_string_append_printf(out, "(%d %s ", node->kind, node->symbol != NULL ? node->symbol->name : "");
    for (size_t i = 0; i < node_child_count(node); i++)
        write_shape(node_child(node, i), out);
    g_string_append(out, ") ");
}

/* The tree as text, or NULL after an error. */
static char *shape_of(const char *text)
{
    struct forest forest;
    struct diagnostics *diagnostics = diagnostics_new();
    struct source *source = source_from_text("test", text);
    GString *shape = g_string_new(NULL);
    forest_init(&forest);
    forest_begin(&forest, diagnostics);
    write_shape(parse_lone_expression(&forest, source_whole(source), true), shape);
    bool failed = forest.error_count > 0;
    forest_clear(&forest);
    source_free(source);
    diagnostics_free(diagnostics);
    return g_string_free(shape, failed);
}

static void expect_same(const char *plain, const char *bracketed)
{
    g_autofree char *first = shape_of(plain), *second = shape_of(bracketed);
    EXPECT(first != NULL && g_strcmp0(first, second) == 0, "%s is not read as %s", plain, bracketed);
}

static void grouping(void)
{
    static const char *const rows[][2] = {
        {"c.i+1", "c.(i+1)"},
        {"P ||| Q \\ A", "(P ||| Q) \\ A"},
        {"P \\ A ||| Q", "(P \\ A) ||| Q"},
        {"a -> P \\ A [] Q", "((a -> P) \\ A) [] Q"},
        {"b & a -> P [] Q", "(b & (a -> P)) [] Q"},
        {"a -> P [[a <- b]]", "a -> (P [[a <- b]])"},
        {"a -> if b then P else Q [] R", "a -> (if b then P else (Q [] R))"},
        {"[] x : S @ P [] Q", "[] x : S @ (P [] Q)"},
        {"c?x.y:S!z.w -> P", "c?(x.y):(S)!(z.w) -> P"},
        {"not a == b and c", "(not (a == b)) and c"},
        {"#s^t * n", "(#(s^t)) * n"},
        {"-a % b + c", "(-(a % b)) + c"},
        {"<x | x <- s, x > n>", "<x | x <- s, (x > n)>"},
        {"<<a>>==<>", "(<(<a>)>) == (<>)"},
        {"<-a>", "< (-a) >"},
        {"(|~| x : S @ P)", "|~| x : S @ P"},
        {"P[{|a|}||{|b|}]Q", "P [ {| a |} || {| b |} ] Q"},
        {"I(t, v + d - e).c?x >< w -> P", "I(t, v + (d - e)).c?x >< w -> (P)"},
        {"a {- {- nested -} -} -> -- to the end\n P", "a -> P"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        expect_same(rows[i][0], rows[i][1]);
}

/* FDR's binary operators from the loosest to the tightest. */
static const struct {
    const char *sign;
    int level;
    enum { LEFT, RIGHT, NEITHER } grouping;
} binary[] = {
    {"|||", 1, LEFT},     {"[| A |]", 2, LEFT},  {"[A || B]", 2, LEFT}, {"[a <-> b]", 2, LEFT},
    {"[| A |>", 2, LEFT}, {"|~|", 3, LEFT},      {"[]", 4, LEFT},       {"[+ A +]", 4, LEFT},
    {"/\\", 5, LEFT},     {"/+ A +\\", 5, LEFT}, {"[>", 6, LEFT},       {";", 7, LEFT},
    {"->", 8, RIGHT},     {"&", 8, RIGHT},       {".", 9, RIGHT},       {"or", 10, LEFT},
    {"and", 11, LEFT},    {"==", 12, NEITHER},   {"<", 12, NEITHER},    {">=", 12, NEITHER},
    {"+", 13, LEFT},      {"-", 13, LEFT},       {"*", 14, LEFT},       {"%", 14, LEFT},
    {"^", 15, LEFT},
};

/* Writes one random tree twice: with only the parentheses that `level` needs, and with all. */
static void write_random(GRand *random, int depth, int level, GString *plain, GString *bracketed)
{
    if (depth == 0 || g_rand_int_range(random, 0, 5) == 0) {
        int name = g_rand_int_range(random, 0, 100);
        g_string_append_printf(plain, "x%d", name);
        g_string_append_printf(bracketed, "x%d", name);
        return;
    }
    int choice = g_rand_int_range(random, 0, G_N_ELEMENTS(binary)), own = binary[choice].level;
    g_string_append(plain, own < level ? "(" : "");
    g_string_append(bracketed, "(");
    write_random(random, depth - 1, own + (binary[choice].grouping != LEFT), plain, bracketed);
    g_string_append_printf(plain, " %s ", binary[choice].sign);
    g_string_append_printf(bracketed, " %s ", binary[choice].sign);
    write_random(random, depth - 1, own + (binary[choice].grouping != RIGHT), plain, bracketed);
    g_string_append(plain, own < level ? ")" : "");
    g_string_append(bracketed, ")");
}

static void random_grouping(void)
{
    for (unsigned seed = 0; seed < suite_rounds(500); seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(GString) plain = g_string_new(NULL), bracketed = g_string_new(NULL);
        write_random(random, 5, 0, plain, bracketed);
        expect_same(plain->str, bracketed->str);
    }
}

static void layout_and_messages(void)
{
    static const struct load_row rows[] = {
        {"P = a ->\n STOP\n [] a -> P\nassert P\n [T= P", NULL},
        {"x = 1\n(y, z) = (x, 2)\n<w> = <3>", NULL},
        {"x = (1\n - 2)", NULL},
        {"P = STOP\r\nQ = P\rR = Q -- caf\xe9", NULL},
        {"I = 1\nD(x) = x\ncomponent = D(I)\nUntimed = component", NULL},
        {"assert not STOP :[deadlock-free [F]] :[tau priority]: {a}\nassert STOP :[has trace] <a>", NULL},
        {"x = 1\n - 2", "test:3:2: error: expected a declaration"},
        {"P = a STOP", "test:2:7: error: expected an operator"},
        {"P = (a -> STOP\nQ = STOP", "the '(' at line 2, column 5 is still open"},
        {"P = a ->", "the text ends here"},
        {"S = {-1..1}", "write '{ -'"},
        {"x = 1 < 2 < 3", "cannot be chained"},
        {"x = 99999999999999999999", "too large"},
        {"x = \"open", "never closed"},
        {"x = 'ab'", "exactly one character"},
        {"P = a\xc2\xa0-> P", "U+00A0"},
        {"P = STOP || STOP", "a parallel is"},
        {"P = if 1 = 2 then STOP else STOP", "a comparison is '=='"},
        {"assert STOP [F STOP", "a refinement is"},
        {"channel print", "reserved"},
        {"P = [] a -> P", "no process on its left"},
        {"P = a >< v -> P", "only CSP+T has markers"},
        {"component c = STOP", "only CSP+T has components"},
        {"x = let channel c within 1", "cannot stand in a 'let'"},
        {"module M exports assert STOP [T= STOP endmodule", "cannot stand in a module"},
        {"channel c : Bool.Bool\nP = c?x$y -> P", "must come before"},
        {"assert STOP", "does not say what to check"},
        {"assert STOP :[dead lock]", "'dead lock' is not a property"},
        {"assert STOP :[deadlock free [T]]", "traces cannot show"},
        {"assert STOP [T= STOP :[tau priority]: {} :[tau priority]: {}", "given twice"},
        {"include \"no such file\"", "cannot read"},
    };
    front_end_expect("channel a\n", rows, G_N_ELEMENTS(rows), false);
}

static void timed_forms(void)
{
    static const struct load_row rows[] = {
        {"channel tock\nP = * >< v -> 2.* -> 3.a -> I(1).c?x -> D(x, v + 1).a >< w -> I(2, w) -> P", NULL},
        {"D = STOP\nP = D(1).a -> D", NULL},
        {"component k = STOP\n  labels {a}\n  inputs {| c |}\noutputs = 1", NULL},
        {"P = D(1) -> P", "a deadline needs an event"},
        {"P = I(1, 2).a -> P", "must start at a marker"},
        {"P = a >< v -> I(1, v - 1).a -> P", "must start at a marker"},
        {"P = I().a -> P", "expected I(length)"},
        {"P = I(1)?x -> P", "belongs to no channel"},
        {"P = a.* -> P", "expected Int, but found Event"},
        {"x = *", "found '*'"},
        {"Untimed { P = a >< v -> P }", "only CSP+T has markers"},
        {"Untimed { P = WAIT(1) }", "unknown name 'WAIT'"},
        {"component k = STOP input {a}", "expected 'inputs', 'outputs' or 'labels'"},
        {"component k = STOP inputs {a} inputs {a}", "given twice"},
    };
    front_end_expect("channel a\nchannel c : {0..1}\n", rows, G_N_ELEMENTS(rows), true);
}

static void several_errors_in_one_run(void)
{
    g_autofree char *messages = NULL;
    CU_ASSERT_PTR_NULL(front_end_load(
        "P = -> STOP\nQ = let x = )\n  y = 2\n within x\nR = STOP\nS = {1\nT = 1 1\n", false, &messages));
    g_auto(GStrv) errors = g_strsplit(messages, ": error: ", -1);
    EXPECT(g_strv_length(errors) == 5 && strstr(messages, "test:1:5") && strstr(messages, "test:2:13") &&
               strstr(messages, "test:7:1") && strstr(messages, "test:7:7"),
           "%s", messages);
}

static void assertion_text(void)
{
    struct program *program =
        front_end_load("assert not -- why\n  STOP  [F=\tSKIP\nassert STOP |= CCTL: \"AG  x\"", true, NULL);
    CU_ASSERT_PTR_NOT_NULL_FATAL(program);
    const struct assertion_syntax *first = program_declaration(program, 1)->assertion;
    CU_ASSERT_STRING_EQUAL(first->text, "not STOP [F= SKIP");
    CU_ASSERT(first->negated && first->model == MODEL_FAILURES && first->property == PROPERTY_REFINEMENT);
    g_autofree char *formula = span_text(program_declaration(program, 2)->assertion->formula);
    CU_ASSERT_STRING_EQUAL(formula, "AG  x");
    program_free(program);
}

static void expect_repeated(const char *before, const char *after, int times, const char *message)
{
    g_autoptr(GString) text = g_string_new("P = ");
    for (int i = 0; i < times; i++)
        g_string_append(text, before);
    g_string_append(text, "STOP");
    for (int i = 0; i < times; i++)
        g_string_append(text, after);
    front_end_expect("channel a\n", &(struct load_row){text->str, message}, 1, false);
}

static void limits(void)
{
    expect_repeated("a -> ", "", 50000, NULL);
    expect_repeated("(", ")", 1000, NULL);
    expect_repeated("(", ")", PARSE_DEEPEST_NESTING + 1, "nested too deeply");
}

SUITE(TEST(grouping), TEST(random_grouping), TEST(layout_and_messages), TEST(timed_forms),
      TEST(several_errors_in_one_run), TEST(assertion_text), TEST(limits))
