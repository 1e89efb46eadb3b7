"""Action code that is abstracted and says so, and code that is refused."""
import itertools
import re

from diagrams import xmi
from imported import ANY, EITHER_WAY, OUTSIDE, PAIR, WAITS, Row, TableTest, action, read_automaton, runs


def read_hidden(text):
    """Guesses become internal steps, so that a loop of them has an end."""
    return read_automaton(text, lambda label: label if re.search("env|tock", label) else None)


class Abstracted(TableTest):
    def test_unknown_values(self):
        self.check(
            [
                action("a test", "if (sensor()) A; else B;", "a | b", says=(OUTSIDE, EITHER_WAY)),
                action(
                    "what is known of a test stays",
                    "if (n == 1 && LIMIT) A; else B; n = 1;",
                    "b a | b b",
                    "attribute int n {0}",
                    "go go",
                    says=(EITHER_WAY,),
                ),
                action(
                    "one value for all its tests",
                    "int v = sensor(); if (v < 3) A; if (v > 5) B;",
                    "a | b | ",
                    says=(OUTSIDE, ANY),
                ),
                action(
                    "one real for all its tests",
                    "double v = sensor(); if (v < 0.5) A; if (v >= 0.5) B;",
                    "a | b",
                    says=(OUTSIDE, ANY),
                ),
                action(
                    "a narrower copy",
                    "int v = sensor(); unsigned char w = v; if (v > 100 && w < 50) A;",
                    "a | ",
                    says=(OUTSIDE, ANY, EITHER_WAY),
                ),
                action(
                    "within a range",
                    "n = sensor(); if (n * n == 4) A; if (n * n > 4) B;",
                    "a | ",
                    "attribute int n {0}",
                    says=(OUTSIDE, ANY),
                    block="range Top.n : 0..2",
                ),
                action(
                    "arithmetic on reals", "r = r * 2; if (r > 1) A;", "a | ", "attribute double r {1}", says=(ANY,)
                ),
                action("by address", "int v = 0; read(&v); if (v) A;", "a | ", says=(OUTSIDE, EITHER_WAY)),
                action(
                    "by address, while logging",
                    'int v = 0; printf("%d", read(&v)); if (v) A;',
                    "a | ",
                    says=(OUTSIDE, EITHER_WAY),
                ),
                action(
                    "an array by its first element",
                    "int v[2] = {0, 0}; read(&v[0]); if (v[1]) A;",
                    "a | ",
                    says=(OUTSIDE, EITHER_WAY),
                ),
                action(
                    "some of its bytes", "int v = 256; if (*(unsigned char *)&v == 0) A;", "a | ", says=(EITHER_WAY,)
                ),
                action(
                    "in a lambda",
                    'std::string s = "x"; auto f = [&]() { s = "y"; }; f(); if (s == "y") A;',
                    "a | ",
                    says=(OUTSIDE, EITHER_WAY),
                ),
                action("from a stream", "int v = 0, w = 0; file >> v >> w; if (w) A;", "a | ", says=(ANY,)),
                action(
                    "through a pointer that is kept",
                    "p = &n; n = 0; *p = 1; if (n) A;",
                    "a | ",
                    "attribute int n {0}\nattribute Pointer p",
                    says=(EITHER_WAY,),
                ),
                action(
                    "a static member of a record",
                    "Pair p, q; p.n = 1; q.n = 0; if (p.n == 0) A;",
                    "a | ",
                    "class Pair\nattribute static int n {0}",
                    says=(EITHER_WAY,),
                ),
                action("never set", "if (n) A;", "a | ", "attribute int n", says=("which the model never sets",)),
                action(
                    "read before it is set", "if (n < 5) A; n = 1;", "a", "attribute int n", says=("no initial value",)
                ),
                action("build flags", "#ifdef DEBUG\nA;\n#else\nB;\n#endif\n", "a | b", says=(EITHER_WAY,)),
                action(
                    "an outside call may throw",
                    "try { work(); A; } catch (...) { B; }",
                    "a | b",
                    says=(OUTSIDE, EITHER_WAY),
                ),
                Row(
                    "guards of a choice",
                    """
                capsule Top
                port env takes go sends a b
                choice C
                * -> C
                C -> S if {LEFT} do {env.a().send();}
                C -> S if {RIGHT} do {env.b().send();}
                """,
                    "a | b | ",
                    says=(EITHER_WAY, "if none holds"),
                ),
                Row(
                    "a static attribute of two instances",
                    """
                capsule Top
                part w[2] Worker
                capsule Worker
                attribute static int n {0}
                choice C
                * -> C
                C -> First if {n++ == 0}
                C -> Later
                """,
                    "w[0]@First | w[0]@Later",
                    says=(ANY,),
                    shown=r"0\]@",
                ),
            ]
        )

    def test_what_may_be_changed_behind_our_back(self):
        self.check(
            [
                action(code, code, "a | ", members, says=says)
                for code, members, *says in [
                    ('char *b = strdup("x"), *p = b; strcpy(p, "y"); if (!strcmp(b, "y")) A;', "", EITHER_WAY),
                    ('char *b = strdup("x"); *b = 121; if (!strcmp(b, "y")) A;', "", ANY),
                    ('char *b = strdup("x"); strcpy(b + 1, "y"); if (!strcmp(b, "xy")) A;', "", EITHER_WAY),
                    ('char *b = strdup("x"), *c = strdup("x"); if (b == c) A;', "", "share an address"),
                    ('String p = s; work(p); if (!strcmp(s, "y")) A;', 'attribute String s {"x"}', OUTSIDE, EITHER_WAY),
                    ('std::string s; kept = &s; s = "x"; if (s == "y") A;', "", EITHER_WAY),
                    ('if (s == "x") A;', 'attribute String s {"x"}', "share an address"),
                    (
                        "get().set(); if (p.x) A;",
                        "attribute Pair p\noperation Pair& get() {return p;}\n" + PAIR,
                        OUTSIDE,
                        EITHER_WAY,
                    ),
                    (
                        'std::string s = "x"; f(s); if (s == "y") A;',
                        'operation void f(std::string& to) {to = "y";}',
                        EITHER_WAY,
                    ),
                    ('std::string s = "x"; for (char &c : s) c++; if (s == "y") A;', "", EITHER_WAY),
                    ("Pair p; p << 1; if (p.x) A;", PAIR, "operator<<", ANY),
                    ("Pair p; p(); if (p.x) A;", PAIR, "operator()", ANY),
                    (
                        "Pair p, q; p = q; if (p.x) A;",
                        PAIR + "operation void operator=(Pair other) {x = 1;}",
                        EITHER_WAY,
                    ),
                    ("Pair p, q = p; if (q.x) A;", PAIR + "operation void Pair(Pair &other) {x = 1;}", EITHER_WAY),
                ]
            ]
        )

    def test_a_fault_may_rest_on_an_unknown_value(self):
        self.check(
            action(code, code + " A;", "a" + fault, says=(OUTSIDE, *says))
            for code, fault, *says in [
                ("int unused = 6 / sensor();", " | '6 / sensor()' divides by zero", EITHER_WAY),
                ("assert(sensor());", " | an assertion fails", EITHER_WAY),
                ("int v[2]; v[sensor()] = 0;", " | an index lies outside 'v'", ANY),
                ("int d = sensor(), k = d + 1; if (d != 0) k = 6 / d;", ""),
                ("int v[2], i = sensor(); if (i >= 0 && i < 2) v[i] = i * 2;", ""),
            ]
        )

    def test_every_order_of_evaluation(self):
        members = """
            attribute int n {0}
            attribute int m {0}
            attribute int v[2] {0}
            attribute Pair p
            operation int change() {return n = 1;}
            operation int other() {return m = 1;}
            operation int look() {return n;}
            operation int pair() {p.set(); return 0;}
            operation int first(int k, int unused) {return k;}
            operation int alias(int &k, int unused) {k += 2; return k;}
            operation int record(Pair k, int unused) {return k.x;}
            operation int one() {env.a().send(); return 0;}
            operation int two() {env.b().send(); return 0;}
            operation int three() {env.c().send(); return 0;}
            """
        matters = [
            "n + change() == 1",
            "change() + n == 1",
            "look() + change() == 1",
            "-(m + n) + change() == 1",
            "first(n, change())",
            "first(n + 1, change()) == 1",
            "first(n++, n++)",
            "(v[1] = 1, first(v[n], change()))",
            "record(p, pair())",
            "(v[change()] = n, v[1])",
            "(v[n] = change(), v[1])",
        ]
        harmless = ["!first(m, change())", "first(other(), change())", "(n += change()) == 2", "(change(), n)"]
        order = ("the order of evaluation",)
        rows = [(f"if ({test}) A; else B;", "a | b", order) for test in matters]
        rows += [(f"if ({test}) A; else B;", "a", ()) for test in harmless]
        rows += [
            ("if (alias(n, change()) == 3) A; else B;", "a", ()),
            ("one() + two() * three();", " | ".join(map(" ".join, itertools.permutations("abc"))), order),
            ("std::cout << one() << two();", "a b | b a", order),
            ("try { first(std::stoi(\"x\"), one()); } catch (...) {}", "a | ", (EITHER_WAY,)),
        ]
        self.check(action(code, code, expected, members + PAIR, says=says) for code, expected, says in rows)

    def test_loops_that_influence_nothing(self):
        self.check(
            [
                action(code, code + " A;", "a", "attribute int n {3}")
                for code in [
                    'for (int i = 0; i < n; i++) puts("");',
                    "for (int e : list) std::cout << e;",
                    "for (int i = 0; i != 6; i += 2) {}",
                    'int i = 0; while (i < LENGTH) { if (VERBOSE) puts(""); i += 2; }',
                ]
            ]
            + [
                action(code, code + " A;", None, says=("a loop never ends",))
                for code in ["int k = rand() % 2 + 1; while (k > 0) {}"]
            ]
            + [
                action(
                    "it misses its bound",
                    "for (int i = 0; i != 5; i += 2) {} A;",
                    "'i' leaves its range 0..40 (inferred; a `range` line sets another)",
                )
            ]
        )

    def test_waiting_takes_any_time(self):
        sleeper = "class Motor\noperation void run() {rest();}\noperation void rest() {usleep(5);}"
        for code, members in [
            ("getchar();", ""),
            ("int v; std::cin >> v;", ""),
            ("std::cin.get();", ""),
            ("std::string s; std::getline(std::cin, s);", ""),
            ('char b[9]; printf("%d", (int)read(0, b, 9));', ""),
            ("char b[9]; recv(0, b, 9, 0);", ""),
            ("socket.receiveBytes(0, 9);", ""),
            ("usleep(LATER);", ""),
            ("while (!ready()) {}", ""),
            ("bool done = false; do { if (ready()) done = true; } while (!done);", ""),
            ("key();", "preface {int key() {return getchar();}}"),
            ("key<int>();", "preface {template <class T> T key() {return getchar();}}"),
            ("Motor *m = new Motor; m->run();", sleeper),
        ]:
            with self.subTest(code):
                done = self.export(action("", code + " A;", "", members).model, options=["--latency", 0])
                self.assertIn(WAITS, done.stderr)
                self.assertLessEqual({"a", "a@1", "a@2", ""}, runs(read_hidden(done.stdout), ["go"], "!a", 2))

    def test_the_script_lists_the_abstractions(self):
        self.write("model.uml", xmi(action("", "if (sensor()) A;", "").model))
        done = self.fcva("import", "model.uml", status=0)
        self.assertEqual(
            re.findall(r"^-- Abstracted (.*)", done.stdout, re.M), re.findall("warning: (.*)", done.stderr)
        )
        self.assertIn("in the effect of transition 'act' in 'Top': the test 'sensor()'", done.stdout)


class Refused(TableTest):
    def test_refusals(self):
        self.check(
            [
                action(text, code, None, members, says=(text, *more))
                for code, members, text, *more in [
                    ("int id = t.informIn(UMLRTTimespec(1, 0)); t.cancelTimer(id);", "timer t", "is unknown"),
                    ("RESET;", "", "can only be a macro", OUTSIDE),
                    ("send alarm;", "", "is no send that can be read"),
                    ('\n#include "step.inc"\n', "", "cannot be found"),
                    ("Pair p;", PAIR + "operation void ~Pair() {exit(1);}", "may end the program"),
                    ("auto f = []() { sleep(1); };", "", "a lambda uses 'sleep'"),
                    ("signal(2, stop);", "preface {void stop(int) {exit(1);}}", "may end the program", OUTSIDE),
                    ("work(&env);", "", "is handed 'env'", OUTSIDE),
                    ("work(this);", "", "is handed 'this'", OUTSIDE),
                    ("work();", "operation void work()", "has no body in the model"),
                    ("work();", "operation void work() {work();}", "calls itself"),
                    ("env.d().send();", "", "'d' is no message of port 'env'", OUTSIDE),
                    ("env.a().send(LEVEL);", "", "a priority must be a constant"),
                    ("env[0].recall();", "", "'recall' is no message of port 'env'"),
                    ("f.deport(0);", "frame f", "has no translation in this form"),
                    ("while (true) {}", "", "a loop never ends"),
                    ("auto f = [&]() { work(); };", "operation void work() {A;}", "a lambda calls the operation"),
                    (
                        "int v = 0, w = 0, &r = rand() % 2 ? v : w;",
                        "",
                        "is bound to something that is no plain variable",
                    ),
                    (
                        "Pair p, q; (rand() % 2 ? p : q).x = 1;",
                        "class Pair\nattribute int x {0}",
                        "is no plain variable",
                    ),
                    ("Pair p, q; (rand() % 2 ? p : q).set();", PAIR, "may change something that is no plain variable"),
                    ("std::cout << work(this);", "", "is handed 'this'", OUTSIDE),
                    ("throw 1;", "", "does not catch"),
                    ("n = = 1;", "", "expected"),
                ]
            ]
        )

    def test_the_model_block_is_the_way_out(self):
        self.check(
            [
                action("replace", "work(this);", "b", block='replace Top.act.effect with "env.b().send();"'),
                action("code that cannot run", "if (false) work(this); A;", "a"),
                action(
                    "observe",
                    "write(PIN, 1); write(OTHER, 0);",
                    "motor.level(level = 1)",
                    shown="motor",
                    says=(OUTSIDE,),
                    block="observe write(PIN, level) as motor.level",
                ),
            ]
        )
