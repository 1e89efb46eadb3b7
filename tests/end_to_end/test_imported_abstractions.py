"""Action code that is abstracted and says so, and code that is refused."""
import re

from diagrams import xmi
from imported import ANY, EITHER_WAY, OUTSIDE, PAIR, Row, TableTest, action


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
                action("by address", "int v = 0; read(&v); if (v) A;", "a | ", says=(OUTSIDE, ANY)),
                action(
                    "by address, while logging",
                    'int v = 0; printf("%d", read(&v)); if (v) A;',
                    "a | ",
                    says=(OUTSIDE, ANY),
                ),
                action(
                    "past an element",
                    "int v[2] = {0, 0}, *p = &v[0]; p[1] = 1; if (v[1]) A;",
                    "a | ",
                    says=(EITHER_WAY,),
                ),
                action(
                    "an array by its first element",
                    "int v[2] = {0, 0}; read(&v[0]); if (v[1]) A;",
                    "a | ",
                    says=(OUTSIDE, ANY),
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
                action("from a stream", "int v = 0, w = 0; std::cin >> v >> w; if (w) A;", "a | ", says=(ANY,)),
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
                    "a | b",
                    says=(EITHER_WAY, "some guard is assumed to hold at choice 'C'"),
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
                    ("int v[2] = {0, 0}; *(1 + v) = 1; if (v[1]) A;", "", EITHER_WAY),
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

    def test_what_is_assumed_is_said(self):
        zero, counter = "is assumed not to be zero", "attribute int n {0}\nS -> S on env.stop do {n = 1;}"
        self.check(
            [
                action(code, code + " A;", "a", members, says=says)
                for code, members, *says in [
                    ("int unused = 6 / n;", counter, zero),
                    ('printf("%d", 6 % n);', counter, zero),
                    ("int unused = 6 / sensor();", "", OUTSIDE, zero),
                    ("assert(n == 1);", counter, "an assertion is assumed to hold"),
                    ("Pair p;", PAIR + "operation void ~Pair() {exit(1);}", "~Pair()"),
                ]
            ]
            + [action("a constant text", 'const char *s = "x"; work(s); if (!strcmp(s, "x")) A;', "a", says=(OUTSIDE,))]
        )

    def test_an_order_of_evaluation_that_matters_is_said(self):
        members = """
            attribute int n {0}
            attribute int m {0}
            attribute int v[2] {0}
            attribute Pair p
            operation int change() {return n = 1;}
            operation int other() {return m = 1;}
            operation int look() {return n;}
            operation int pair() {p.set(); return 0;}
            operation int tell() {env.b().send(); return 0;}
            operation void take(int first, int second) {return;}
            operation void record(Pair first, int second) {return;}
            """
        matters = [
            "int sum = n + change();",
            "int sum = change() + n;",
            "int sum = look() + change();",
            "int sum = change() + look();",
            "take(n, change());",
            "take(change(), n);",
            "take(n++, n++);",
            "take(v[n], change());",
            "record(p, pair());",
            "take(tell(), tell());",
            "v[change()] = n;",
            "n += change();",
            "int list[2] = {n, change()};",
        ]
        harmless = [
            "take(m, change());",
            "take(other(), change());",
            "take(look(), look());",
            "take(tell(), change());",
            "take(rand() % 2, rand() % 2);",
            "n = change();",
            "int last = (change(), n);",
            "v[look()] = other();",
        ]
        self.check(
            action(
                code,
                code + " A;",
                "b " * code.count("tell") + "a",
                members + PAIR,
                says=("the order of evaluation matters",) * (code in matters),
            )
            for code in matters + harmless
        )

    def test_loops_that_are_dropped(self):
        assumed = ("a loop that influences nothing is assumed to end",)
        self.check(
            [
                action("counted", 'for (int i = 0; i < n; i++) puts(""); A;', "a", "attribute int n {3}"),
                action(
                    "before a value is needed",
                    "for (int e : list) std::cout << e; n = 1 - n; if (n) A;",
                    "a",
                    "attribute int n {0}",
                ),
                action("not counted", "for (int i = 0; i != 5; i += 2) {} A;", "a", says=assumed),
                action("its counter is assigned", "for (int i = 0; i < 5; i++) i = 0; A;", "a", says=assumed),
                action("unsigned, downwards", "for (unsigned i = 3; i >= 0; i--) {} A;", "a", says=assumed),
            ]
        )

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
                    ("t.informIn(UMLRTTimespec(LATER, 0));", "timer t", "the delay of a timer is unknown"),
                    ("t.informAt(UMLRTTimespec(1, 0));", "timer t", "a time of day"),
                    ("int id = t.informIn(UMLRTTimespec(1, 0)); t.cancelTimer(id);", "timer t", "is unknown"),
                    ("usleep(LATER);", "", "a delay is unknown"),
                    ("work(&env);", "", "is handed 'env'", OUTSIDE),
                    ("work(this);", "", "is handed 'this'", OUTSIDE),
                    ("work();", "operation void work()", "has no body in the model"),
                    ("work();", "operation void work() {work();}", "calls itself"),
                    ("env.d().send();", "", "'d' is no message of port 'env'", OUTSIDE),
                    ("env.a().send(LEVEL);", "", "a priority must be a constant"),
                    ("env[0].recall();", "", "'recall' is no message of port 'env'"),
                    ("f.destroy(0);", "frame f", "changes the structure"),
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
