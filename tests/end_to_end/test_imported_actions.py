"""Action code that is translated exactly."""
from diagrams import PAPYRUS_RT, RTIST
from imported import COUNTER, PAIR, Row, TableTest, action

TIMER = "timer t\nS -> S on t.timeout do {C;}"


class Exact(TableTest):
    def test_statements(self):
        self.check(
            [
                action("no text search", '/* A; */ const char *s = "env.a().send()"; // C;\n B;', "b"),
                action("a send as a condition", "if (env.a().send()) B; else C;", "a b"),
                action(
                    "fall-through",
                    "switch (n++) { case 0: A; case 1: B; break; default: C; }",
                    "a b b c",
                    "attribute int n {0}",
                    "go go go",
                ),
                action("a while loop is no abstraction", "int i = 0; while (i < 2) { A; i++; }", "a a"),
                action(
                    "a sum over a loop", "int s = 0; for (int i = 0; i < 40; i++) s += i; if (s / 780 == 1) A;", "a"
                ),
                action("a long loop", "int s = 0; for (int i = 0; i < 3000; i++) s = (s + 1) % 7; if (s == 4) A;", "a"),
                action(
                    "for each", "int v[] = {1, 2}; for (int &e : v) e++; for (bool e : v) if (e + e == 2) A;", "a a"
                ),
                action("exceptions", "try { A; throw 1; B; } catch (...) { C; }", "a c"),
                action("static local", "static int n = 1; if (n == 1) A; else B; n = 2;", "a b", script="go go"),
                action("exit ends the program", "A; exit(0); B;", "a", script="go go"),
                action(
                    "logging keeps its side effects",
                    'std::cout << n++; printf("%d", n++); if (n == 2) A;',
                    "a",
                    "attribute int n {0}",
                ),
                action(
                    "a log file", 'file.open("log"); file << 1; file.flush(); A;', "a", "attribute std::ofstream file"
                ),
            ]
        )

    def test_values(self):
        self.check(
            [
                action(
                    "enumerations",
                    "if (mode == Mode::Off) A; if (mode == Fast) B; mode = Fast;",
                    "a b",
                    "attribute Mode mode {Off}\nenum Mode Off Fast",
                    "go go",
                ),
                action(
                    "a literal named like an attribute",
                    "if (on == Mode::on) A; else B; on = Mode::on;",
                    "b a",
                    "attribute Mode on {Mode::off}\nenum Mode off on",
                    "go go",
                ),
                action(
                    "records are copied",
                    "Pair q = p; q.x = 2; if (p.x == 1 && q.x == 2) A;",
                    "a",
                    "attribute Pair p\nclass Pair\nattribute int x {1}",
                ),
                action(
                    "operations of a passive class",
                    "if (p.next() == 2) A; else B;",
                    "b a",
                    "attribute Pair p\nclass Pair\nattribute int x {0}\noperation int next() {return x = x % 2 + 1;}",
                    "go go",
                ),
                action(
                    "a parameter by reference",
                    "int v = 0; set(v, v); if (v == 1) A;",
                    "a",
                    "operation void set(int &to, int copy) {to = 1; copy = 2;}",
                ),
                action("a reference to a value", "int v = 0; const int &r = v + 1; v = 5; if (r == 1) A;", "a"),
                action("swap", "int v = 0, w = 1; std::swap(v, w); if (v > w) A;", "a"),
                action(
                    "strings",
                    'if (s == "x") A; else if (!strcmp(s.c_str(), "y")) B; s = "y";',
                    "a b",
                    'attribute std::string s {"x"}',
                    "go go",
                ),
                action("reals", "if (r > 0.5) A; else B; r = 0.75;", "b a", "attribute double r {0.5}", "go go"),
                action("float is rounded", "float f = 0.1; if (f == 0.1) A; if (f == 0.1f) B;", "b"),
                action("a signal that is kept", "auto s = env.a(); s.send();", "a"),
                action("a time is normalised", "UMLRTTimespec t(0, 1200000000); if (t.tv_sec == 1) A;", "a"),
                action("rand", "int r = rand() % 3; if (r == 0) A; if (r == 2) B; if (r > 2) C;", "a | b | "),
                action(
                    "division rounds to zero",
                    "n = n - 7; if (n / 2 == -3 && n % 2 == -1) A; n = 0;",
                    "a",
                    "attribute int n {0}",
                ),
                action(
                    "unsigned comes back as int", "int d = u - 2; if (d < 0) A; u = 0;", "a", "attribute unsigned u {1}"
                ),
                action(
                    "a mask of 32 bits",
                    "n = n + 1 & 3; if ((n & 0xFFFFFFFE) == 0) A; else B;",
                    "a b",
                    "attribute int n {0}",
                    "go go",
                ),
                action(
                    "a counter that nothing reads",
                    'n++; printf("%d", n); A;',
                    "a a",
                    "attribute int n {0}",
                    "go go",
                    says=(COUNTER,),
                ),
                Row(
                    "RTist has no parameter in scope",
                    """
                capsule Top
                port env takes go(int n) sends a b
                attribute int n {1}
                * -> S
                S -> S on env.go do {if (n == 1) env.a().send(); if (*rtdata == 0) env.b().send();}
                """,
                    "a b",
                    "go(n=0)",
                    tool=RTIST,
                ),
            ]
        )

    def test_ordinary_code_draws_no_warning(self):
        self.check(
            [
                action(code, code + " A;", "a", "attribute int n {0}")
                for code in [
                    'char b[80]; snprintf(b, sizeof(b), "%d", n); strcat(b, "!"); puts(b);',
                    'time_t now = time(0); char b[80]; strftime(b, 80, "%T", localtime(&now));',
                    'std::string s = "a" + std::to_string(n); s.append("b").append("c"); std::cout << s << this;',
                    'std::ofstream f("log"); f << n; std::flush(f);',
                    "std::string name = msg->sap()->getName();",
                    "switch (n) { case 0: [[fallthrough]]; default: break; }",
                    "double seconds = clock() / (double)CLOCKS_PER_SEC; long whole = clock() / CLOCKS_PER_SEC;",
                    "assert(n == 0);",
                ]
            ]
            + [action("rtport", "rtport->a().send();", "a", tool=RTIST)]
        )

    def test_spellings_of_timers(self):
        self.check(
            [
                action(code, code, "c@2", TIMER, options="--tick 1s")
                for code in [
                    "t.informIn({2, 0});",
                    "std::chrono::seconds d(2); t.informIn(d);",
                    "t.informIn(UMLRTTimespec(0, 2000 * UMLRTTimespec::NANOSECONDS_PER_MILLISECOND));",
                    "RTTimerNode *id = t.informIn(1s); t.cancelTimer(id); t.informIn(2s);",
                    "const RTTimerId id = t.informIn(1s); t.cancelTimer(id); t.informIn(2s);",
                    "const RTTimerId &id = t.informIn(1s); t.cancelTimer(id); t.informIn(2s);",
                ]
            ]
        )

    def test_strings_and_pointers(self):
        self.check(
            [
                action(code, code, "a")
                for code in [
                    'std::string s = "x", *p = &s; *p = "y"; if (s == "y") A;',
                    "char c = 1, *p = &c; *p = 2; if (c == 2) A;",
                    'std::string s = "x"; char c = s[0]; if (s == "x") A;',
                    'std::string s = "x"; s.clear(); if (s.empty()) A;',
                    'char *b = strdup("x"), *c = strdup(b); strcpy(c, "y"); if (!strcmp(b, "x") && !strcmp(c, "y")) A;',
                ]
            ]
            + [
                Row(
                    "a payload has its own buffer",
                    """
            capsule Top
            port env takes go sends name(String s) a
            attribute String b {"x"}
            * -> S do {strcpy(b, "y"); env.name(b).send(); if (!strcmp(b, "y")) env.a().send();}
            """,
                    "name a",
                )
            ]
        )

    def test_classes(self):
        self.check(
            [
                action(
                    "a comparison",
                    "Pair p, q; p.set(); if (p == q) A; else B;",
                    "a",
                    PAIR + "operation bool operator==(Pair other) {return x > other.x;}",
                ),
                action(
                    "a shift",
                    "Pair p; p << 2; if (p.x == 2) A;",
                    "a",
                    PAIR + "operation void operator<<(int n) {x = n;}",
                ),
                action(
                    "a compound assignment",
                    "Pair p; p += 2; if (p.x == 4) A;",
                    "a",
                    PAIR + "operation void operator+=(int n) {x = 2 * n;}",
                ),
                action(
                    "a step", "Pair p; p++; if (p.x == 5) A;", "a", PAIR + "operation void operator++(int n) {x = 5;}"
                ),
                action(
                    "an index", "Pair p; if (p[0] == 7) A;", "a", PAIR + "operation int operator[](int n) {return 7;}"
                ),
                action(
                    "the base is constructed first",
                    "Triple t; if (t.x == 6) A;",
                    "a",
                    PAIR
                    + "operation void Pair() {x = 2;}\nclass Triple\nextends Pair\noperation void Triple() {x *= 3;}",
                ),
                action(
                    "a result by value is a copy",
                    "get().set(); if (p.x == 0) A;",
                    "a",
                    "attribute Pair p\noperation Pair get() {return p;}\n" + PAIR,
                ),
            ]
        )

    def test_constructors(self):
        made = PAIR + "attribute int y {0}\noperation void Pair(int n) {y = n;}\n"
        self.check(
            [
                action(code, code, "a", members)
                for code, members in [
                    ("Pair p = {2}; if (p.x == 0 && p.y == 2) A;", made),
                    (
                        "Pair p(2), q = p.next(); if (p.y == 2 && q.y == 3) A;",
                        made + "operation Pair next() {return Pair(y + 1);}",
                    ),
                    ("Pair p(2); p.set(); Pair q(p); if (q.x == 1 && q.y == 2) A;", made),
                    (
                        "Pair p = {2}; if (p.x == 2) A;",
                        "class Pair\nattribute static int count {0}\nattribute int x {0}",
                    ),
                ]
            ]
            + [
                action(
                    "overloads",
                    "Pair p(2); if (p.x) A;",
                    "a | ",
                    made + "operation void Pair(bool b) {x = b;}",
                    says=("so it may be any",),
                )
            ]
        )

    def test_initialiser_lists(self):
        pair = "class Pair\nattribute int x {0}\nattribute int y {x + 1}\nattribute int z {0}\noperation void Pair"
        base = """
            class Base
            attribute int b {0}
            operation void Base() {b = 9;}
            operation void Base(int n) {b *= 2;} {: b(n)}
            """
        capsule = "attribute int n {0}\noperation void Top(Any rts) {} {: RTActor(rts), n(3)}"
        exact = [
            ("if (n == 3) A;", capsule),
            ("Pair p(2); if (p.x == 2 && p.y == 3) A;", pair + "(int x) {} {: x(x)}"),
            ("Pair p(2); if (p.z == 7) A;", pair + "(int n) {z++;} {z{2 * y}, x(n)}"),
            ("Pair p; if (p.y == 0) A;", pair + "() {} {: y()}"),
            ("Pair p; if (p.b == 6 && p.x == 6) A;", pair + "() {} {: Base(3), x(b)}\nextends Base" + base),
            ("Pair p; if (p.x == 9) A;", pair + "() {} {: x(b)}\nextends Base" + base),
            ("Pair p; if (p.part.b == 8) A;", pair + "() {} {: part(4)}\nattribute Base part" + base),
            ("Pair p; if (p.v[0] == 4 && p.v[1] == 0) A;", pair + "() {} {: v{4}}\nattribute int v[2] {1}"),
            ("Pair p; if (p.t.tv_sec == 2) A;", pair + "() {} {: t(2, 0)}\nattribute RTTimespec t"),
        ]
        unknown = [
            pair + "() {} {: Pair(1)}\noperation void Pair(int n) {x = n;}",
            pair + "() {} {: x = 1}",
            pair + "() {} {: Base(1, 2)}\nextends Base" + base,
        ]
        for tool in (PAPYRUS_RT, RTIST):
            self.check(action(code, code, "a", members, tool=tool) for code, members in exact)
        self.check(action(each, "Pair p; if (p.x) A;", "a | ", each, says=("so it may be any",)) for each in unknown)
        endless = pair + "() {} {: x(Pair().x)}"
        self.check([action("endless", "Pair p; if (p.x) A;", None, endless, says=("more than 24 deep",))])

    def test_const_references(self):
        members = """
            attribute int n {0}
            attribute int m {0}
            attribute Pair p
            operation int same(const int& r) {n = 1; return r;}
            operation int wider(const long& r) {n = 1; return r;}
            operation int record(const Pair& r) {p.set(); return r.x;}
            operation const-int& get() {return n;}
            operation const-Pair& whole() {return p;}
            operation const-int& either() {if (m) return m; return n;}
            """
        rows = [
            ("if (same(n) == 1) A;", "a"),
            ("if (same(n + 0) == 0) A;", "a"),
            ("if (same(get()) == 1) A;", "a"),
            ("if (wider(n) == 0) A;", "a"),
            ("if (record(p) == 1) A;", "a"),
            ("const int &r = get(); int copy = get(); n = 1; if (r == 1 && copy == 0) A;", "a"),
            ("const Pair &r = whole(); p.set(); if (r.x == 1) A;", "a"),
            ("const int &r = either(); n = 1; if (r == 1) A;", "a | ", "may go either way"),
            ("const int &r = m ? m : n; if (r == 0) A;", "a | ", "may go either way"),
        ]
        self.check(action(code, code, runs, members + PAIR, says=says) for code, runs, *says in rows)

    def test_faults(self):
        self.check(
            [
                action(
                    "range line",
                    "if (++n > 9) A; else B;",
                    "b 'n' leaves its range 0..1",
                    "attribute int n {0}",
                    "go go",
                    block="range Top.n : 0..1",
                ),
                action(
                    "a range line on what nothing reads",
                    "n++;",
                    "'n' leaves its range 0..1",
                    "attribute int n {0}",
                    "go go",
                    block="range Top.n : 0..1",
                ),
                action("a plain char", "char c = 200; if (c < 0) A;", "'c' leaves its range 0..127"),
                action(
                    "a limit outlasts the test that it decides",
                    "if (++n > 50000) A;",
                    "'n' leaves its range 0..15 (inferred; a `range` line sets another)",
                    "attribute int n {0}",
                    "go " * 20,
                ),
                action(
                    "division by zero",
                    "if (6 / n-- > 1) A;",
                    "a '6 / n--' divides by zero",
                    "attribute int n {1}",
                    "go go",
                ),
                action(
                    "index",
                    "if (v[n++] == 0) A; v[0] = 1;",
                    "a a an index lies outside 'v'",
                    "attribute int n {0}\nattribute int v[2] {0}",
                    "go go go",
                ),
                action(
                    "an assertion",
                    "assert(n == 0); if (n++ == 0) A; n %= 2;",
                    "a an assertion fails",
                    "attribute int n {0}",
                    "go go",
                ),
                action("a negative delay", "sleep(-1);", "a delay is negative", options="--latency 0"),
            ]
        )

    def test_faults_that_nothing_reads(self):
        outside, twice = "an index lies outside 'v'", "a a {}".format
        self.check(
            action(code, code + " A;", expected, members, "go go go", says=says)
            for code, members, expected, *says in [
                ("n++;", "attribute int n {2147483645}", twice("'n++' overflows")),
                ("n *= 2000;", "attribute int n {1}", twice("'n *= 2000' overflows")),
                ("n += 1000000000;", "attribute int n {0}", twice("'n += 1000000000' overflows")),
                ('printf("%d", n * n); n = 50000;', "attribute int n {0}", "a 'n * n' overflows"),
                ("v[n++] = 1;", "attribute int n {0}\nattribute int v[2] {0}", twice(outside)),
                ("v[n] = 1; n += 300;", "attribute int n {0}\nattribute int v[600] {0}", twice(outside)),
                ("int v[2][2]; v[0][n++] = 1;", "attribute int n {0}", twice(outside)),
                ("int v[2]; *(v + n++) = 1;", "attribute int n {0}", twice(outside)),
                ("int v[2]; f(v);", "operation void f(int* p) {p[2] = 1;}", "an index lies outside 'p'"),
                ("int k, *v = &k; v[n++] = 1;", "attribute int n {0}", f"a {outside}"),
                ('char v[2]; strcpy(v, "ab");', "", outside),
                ("int v[2]; memset(v, 0, 9);", "", outside),
                ('printf("%d", 6 % n--);', "attribute int n {2}", twice("'6 % n--' divides by zero")),
                ("assert(n < 2); n++;", "attribute int n {0}", twice("an assertion fails")),
                ("n = n * 2; if (n > 100) n = 1;", "attribute int n {1}", "a a a"),
                ("u = u * 31 + 7;", "attribute unsigned u {1}", "a a a"),
                ('n++; printf("%d", 6 / n);', "attribute int n {0}", "a a a", COUNTER),
            ]
        )

    def test_a_guarded_difference_does_not_wrap(self):
        members = "attribute unsigned u {0}\nattribute unsigned w {1}\nport out sends m(unsigned v)"
        code = "u = (u + 1) % 3; w = (w + 1) % 4; if (u < w) return; show(u - w);"
        members += "\npreface {void show(unsigned);}"
        block, outside = "observe show(v) as seen.v", ("outside code",)
        self.check([action(code, code, "seen.v(v = 0)", members, "go go go", block=block, shown="seen", says=outside)])
