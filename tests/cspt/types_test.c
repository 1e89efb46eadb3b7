/* Type inference: what it accepts, what it refuses, and what it says. */
#include <string.h>

#include "tests/support/front_end.h"
#include "tests/support/suite.h"

static const char prelude[] =
    "datatype A = Z | B.{0..1} | W.Bool.A\nnametype Two = {0}.Bool\nchannel e\n"
    "channel c : {0..1}\nchannel d : Two.A\nchannel p, q : {0}.{0}\nchannel ev : {| c, e |}\n";

static void accepted(void)
{
    static const struct load_row rows[] = {
        {"x = (id(1), id(true))\nid(v) = v", NULL},
        {"even(n) = n == 0 or odd(n - 1)\nodd(n) = n != 0 and even(n - 1)", NULL},
        {"Copy(i, o) = i?x -> o!x -> Copy(i, o)\nP = Copy(c, c) ||| Copy(p, q) ||| Copy(p.0, c) ||| "
         "Copy(d.0.true.W, d.0.true.W)",
         NULL},
        {"Emit(o, S) = [] x : S @ o.x -> STOP\nP = Emit(d, {0.true.Z}) ||| Emit(d.0.true.B, {1})", NULL},
        {"Sync(x) = STOP [| {| x |} |] STOP\nP = Sync(e) ||| Sync(d) ||| Sync(d.0.true.W)", NULL},
        {"Move(x, y) = STOP [[x <- y]]\nP = Move(e, c.0) ||| Move(p, q) ||| Move(c, p.0)", NULL},
        {"P(x) = d.x.Z -> STOP\nQ = [] t : Two @ d.t.Z -> d.t?v -> STOP\nR = P(0.true)", NULL},
        {"P = d?x?y?z -> (y and x == 0 and z == Z) & d?_._.W.b.r -> (b and r == Z) & STOP", NULL},
        {"P = d?t:Two?v -> d!t!v -> d?all -> d.all -> P", NULL},
        {"P = ev.c?x -> ev?y -> y -> ev!e -> P [[c <- ev.c, e <- ev.e]]", NULL},
        {"value(c.x) = x\nvalue(p.x._) = x\nvalue(_) = 0\nn = value(e) + 1", NULL},
        {"front(h.t) = h\nx = front(1.true) + 1\nP = front(c.0)?y -> STOP", NULL},
        {"tag(k, x) = k.x\nS = {tag(B, 0), Z, tag(W.true, Z)}\nP = tag(c, 1) -> STOP", NULL},
        {"S = union({| B, W.true |}, {Z})\nT = {| p.i, q.i.j | i <- {0}, j <- {0} |}", NULL},
        {"alpha(i) = {| p.i, d.i |}\nP = || i : {0} @ [alpha(i)] p.i?x -> STOP", NULL},
        {"Pipe(l, r, n) = l.n?x -> r.n!x -> Pipe(l, r, n)\nP = Pipe(p, q, 0) ||| Pipe(d, d, 0)", NULL},
        {"Both(x) = x?i?j -> x!j!i -> (STOP \\ {| x |})\nP = Both(p)", NULL},
        {"P = let Q(k) = k!0 -> R(k)\n R(k) = k?x -> Q(k) within Q(c)", NULL},
        {"P = [] k : {p, q} @ k.0?x -> P\nS = {k.x | k <- {p, q}, x <- extensions(p)}", NULL},
        {"f :: (Two, A) -> Event\nf(t, v) = d.t.v", NULL},
        {"g :: (a => Event, {a}) -> Proc\ng(k, S) = k?x:S -> STOP\nP = g(c, {0}) [] g(p, {0.0})", NULL},
        {"h :: (a =>* Event) -> {Event}\nh(k) = {| k |}\nS = union(h(e), h(d))", NULL},
        {"x = let id :: (t) -> t\n id(v) = v within (id(1), id(true))", NULL},
        {"x = {0} < {1} and <Z> <= <> and (1, 'a') > (0, 'b')\nS = {STOP, SKIP}", NULL},
        {"datatype Tree = Leaf | Node.Seq(Tree).(Tree, Int)\nx = (Node.<Leaf>.(Leaf, 1)) == Leaf", NULL},
        {"T = ({0}, Bool.A)\nU = T.{1}\nchannel r : U.T\nP = r.(0, true.Z).1?t -> P", NULL},
        {"Of(x) = {| d.x |}\nS = Union({Of(0), Of(0.true), Of(0.true.B)})", NULL},
        {"Both(x) = {p.x, q.x}\nP = STOP \\ Both(0.0)\nS = Both(0)", NULL},
        {"grow(n, a) = if n == 0 then a else grow(n - 1, W.true.a)\nx = grow(2, Z) == Z", NULL},
        {"flip(W.b.r) = W.(not b).flip(r)\nflip(r) = r\nP(a) = d.0.true.a -> P(W.false.a)", NULL},
        {"datatype T = L | N.T.T\nmirror(N.l.r) = N.mirror(r).mirror(l)\nmirror(L) = L", NULL},
        {"datatype L = Nil | Cons.Int.L\nrev(Nil, a) = a\nrev(Cons.x.xs, a) = rev(xs, Cons.x.a)", NULL},
        {"datatype Formula = True | Not.Formula\nholds(True) = true\nholds(Not.f) = holds(f) == False", NULL},
        {"r :: Int => Event\nchannel r : {}", NULL},
        {"Ids = {i | p.i._ <- Used}\nUsed = {| p |}\nchannel r : Ids", NULL},
        {"E :: {Int}\nE = {}\nchannel none : E", NULL},
        {"P(x) = if member(x, {| c |}) then x -> STOP else STOP \\ {| x |}", NULL},
        {"f(x) = if x == Z then {| d.0.true.x |} else {}\ng(x) = ({| c.x |}, x + 1)", NULL},
    };
    front_end_expect(prelude, rows, G_N_ELEMENTS(rows), false);
}

static void refused(void)
{
    static const struct load_row rows[] = {
        {"x = 1 + true", "test:8:9: error: type mismatch: expected Int, but found Bool"},
        {"P = d.0.1.Z -> P", "test:8:9: error: type mismatch: expected Bool, but found Int"},
        {"P = d.0 -> P", "expected Event, but found Bool=>A=>Event"},
        {"P = c.0.0 -> P", "more fields"},
        {"P = c?x?y -> P", "more fields"},
        {"grow(n, a) = if n == 0 then a else grow(n - 1, W.true.a)\nx = grow(2, 3)",
         "expected A, but found Int"},
        {"grow(a) = grow(B.a)", "type mismatch"},
        {"P = e -> e", "expected Proc, but found Event"},
        {"P = STOP \\ {c}", "write {| c |}"},
        {"P = STOP \\ c", "expected {Event}, but found Int=>Event"},
        {"P = c?x -> x & P", "expected Bool, but found Int"},
        {"P(x) = c!x -> STOP\nQ = P(true)", "expected Int, but found Bool"},
        {"P(x, y) = p.x.y -> STOP\nQ = P(0, Z)", "expected Int, but found A"},
        {"P(x, y) = d.x.y.Z -> STOP\nQ = P(0, 0)", "expected Bool, but found Int"},
        {"Copy(i, o) = i?x -> o!x -> STOP\nP = Copy(c, p)", "expected Int=>Event, but found Int=>Int=>Event"},
        {"P = STOP [[c <- p]]", "expected Int=>Event, but found Int=>Int=>Event"},
        {"f(x, y) = x\nz = f(1)", "'f' takes 2 arguments, but is given 1; its type is (a, b) -> a"},
        {"P = c(1) -> P", "fields are joined with dots"},
        {"P(n) = e -> P", "give it its arguments"},
        {"f(x) = f(<x>)", "cannot contain itself"},
        {"x = STOP == SKIP", "class Eq"},
        {"same(x) = x == x\ny = same(<STOP>)", "class Eq"},
        {"x = Z < Z", "class Ord"},
        {"x = {head}", "class Set"},
        {"x = {| 1 |}", "class Yieldable"},
        {"channel part : {B}", "class Complete"},
        {"channel none : {}", "no definite type"},
        {"x = <y | y <- {1}>", "expected <a>, but found {Int}"},
        {"x = (| 1 => 'a' |) == (| 1 => \"a\" |)", "expected Char, but found <Char>"},
        {"x = let id(v) = v within (id(1), id(true))", "expected Int, but found Bool"},
        {"f :: (t) -> t\nf(x) = 1", "expected t, but found Int"},
        {"f :: (t) -> Bool\nf(x) = x == x", "'Eq t =>'"},
        {"f :: Equal t => t\nf = f", "not a class"},
        {"x = not (Z == B.0)", "write 'x == (c.1)'"},
        {"P = c?e -> STOP", "matches only itself"},
        {"S = {1 | e <- {0}}", "matches only itself"},
        {"channel r : 3", "expected {a}, but found Int"},
        {"x = 1 :: Bool", "expected Bool, but found Int"},
        {"datatype O = Y\nsubtype S = Z | Y", "but found O"},
        {"assert e [T= STOP", "expected Proc"},
    };
    front_end_expect(prelude, rows, G_N_ELEMENTS(rows), false);
}

static void components(void)
{
    static const struct load_row rows[] = {
        {"component c(i : {0}) = STOP inputs {c.i}\nsubsystem s = {c(j) | j <- {0}}", NULL},
        {"component k = e", "expected Proc"},
        {"component k = STOP outputs {c}", "lacks a field"},
        {"component k(i : {0}) = STOP\nsubsystem s = {k(true)}", "expected Int, but found Bool"},
        {"component k = STOP\nsubsystem s = {STOP}", "expected Component, but found Proc"},
        {"component k = STOP\nP = k", "unknown name 'k'"},
    };
    front_end_expect(prelude, rows, G_N_ELEMENTS(rows), true);
}

static void each_mistake_is_reported_once(void)
{
    g_autofree char *messages = NULL;
    CU_ASSERT_PTR_NULL(front_end_load("x = 1 + true\ny = x ^ <>\nchannel c : Nope\nP = c.1 -> P\nz = not 1",
                                      false, &messages));
    g_auto(GStrv) errors = g_strsplit(messages, ": error: ", -1);
    EXPECT(g_strv_length(errors) == 4, "%s", messages);
}

static void dotted_argument_draws_a_warning(void)
{
    g_autofree char *messages = NULL;
    struct program *program = front_end_load("first(a, b) = a\nx = first(1.true) + 1", false, &messages);
    EXPECT(program != NULL && strstr(messages, "warning") != NULL, "%s", messages);
    program_free(program);
}

/* The second route: a stack of the kinds of field still wanted. */
static const struct {
    const char *name;
    char kind;
    const char *wants; /* last field first */
} atoms[] = {{"0", 'i', ""}, {"true", 'b', ""}, {"Z", 'A', ""},    {"B", 'A', "i"},  {"W", 'A', "Ab"},
             {"e", 'E', ""}, {"c", 'E', "i"},   {"d", 'E', "Abi"}, {"p", 'E', "ii"}, {"ev", 'E', "E"}};

/* Writes atoms that mostly fit, as runs bound to constants, and says whether they make one event. */
static bool write_random_event(GRand *random, GString *constants, GString *event)
{
    g_autoptr(GString) wanted = g_string_new("E");
    bool valid = true;
    for (int count = 0; count == 0 || g_rand_int_range(random, 0, 20) < (wanted->len > 0 ? 19 : 1); count++) {
        int atom = 0;
        char kind = wanted->len > 0 ? wanted->str[wanted->len - 1] : '\0';
        do
            atom = g_rand_int_range(random, 0, G_N_ELEMENTS(atoms));
        while (atoms[atom].kind != kind && g_rand_int_range(random, 0, 40) > 0);
        valid &= atoms[atom].kind == kind;
        g_string_append(g_string_truncate(wanted, wanted->len - (wanted->len > 0)), atoms[atom].wants);
        if (count == 0 || g_rand_boolean(random)) {
            g_string_append_printf(constants, "\nk%d = %s", count, atoms[atom].name);
            g_string_append_printf(event, "%sid(k%d)", count == 0 ? "" : "!", count);
        } else {
            g_string_append_printf(constants, ".%s", atoms[atom].name);
        }
    }
    return valid && wanted->len == 0;
}

static void random_dotted_events(void)
{
    unsigned valid_count = 0, rounds = suite_rounds(600);
    for (unsigned seed = 0; seed < rounds; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(GString) text = g_string_new(prelude), event = g_string_new(NULL);
        bool valid = write_random_event(random, text, event);
        g_string_append_printf(text, "\nid(x) = x\nP = %s -> STOP", event->str);
        struct program *program = front_end_load(text->str, false, NULL);
        EXPECT((program != NULL) == valid, "seed %u should be %s:\n%s", seed, valid ? "accepted" : "refused",
               text->str);
        valid_count += valid;
        program_free(program);
    }
    CU_ASSERT(valid_count > rounds / 4 && valid_count < rounds * 9 / 10);
}

SUITE(TEST(accepted), TEST(refused), TEST(components), TEST(each_mistake_is_reported_once),
      TEST(dotted_argument_draws_a_warning), TEST(random_dotted_events))
