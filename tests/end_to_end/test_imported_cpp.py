"""Corners of C++ in action code. Each row has some code, and a condition that holds after it in real C++."""
from diagrams import PAPYRUS_RT, RTIST
from imported import ANY, EITHER_WAY, OUTSIDE, PAIR, TableTest, action

N = "attribute int n {0}\n"
WIDE = PAIR + "attribute int y {0}\n"
BASE = """
    class Base
    attribute int b {0}
    attribute int c {0}
    operation void run() {step();}
    operation virtual void step() {b = 1;}
    """
DERIVED = "class Derived\nextends Base\nattribute int e {0}\noperation void step() {b = 2;}\n"
UTILITY = """
    class Utility
    attribute static readonly double RATE {1}
    attribute static readonly int K {2}
    attribute static readonly int L {K + 1}
    operation static void bump(int &v) {v += K;}
    operation static int max(int a, int b) {return 7;}
    operation static void abort() {return;}
    operation int given() {return M;}
    """


class Cpp(TableTest):
    def expect(self, runs, rows, **more):
        self.check(
            action(f"{code} {holds} {members}", f"{code} if ({holds}) A; else B;", runs, members, says=says, **more)
            for code, holds, members, *says in rows
        )

    def test_inheritance(self):
        both = DERIVED + BASE
        rows = [
            ("Derived d; d.run();", "d.b == 2", both),
            ("Derived d; Base &r = d; r.step();", "d.b == 2", both),
            ("Derived d;", "d.b == 1", both + "operation void Base() {run();}"),
            ("Derived d; d.step();", "d.b == 3", both.replace("b = 2;", "Base::step(); Base::b += 2;")),
            ("Derived d; d.Base::step(); d.Base::c = 2;", "d.b == 1 && d.c == 2", both),
            ("Derived d; d.c = 3; Base b(d);", "b.c == 3", both),
            ("Derived d; static_cast<Base>(d).run();", "d.b == 0", both),
            ("Derived d, f; d.e = 2; Base &r = d; r = f;", "d.e == 2", both),
            ("Derived d; Base &r = d; auto k = r; k.run();", "k.b == 1", both),
            ("Two d; d.x = 4; Pair p = d;", "p.x == 4", "class Two\nextends Base\nextends Pair" + BASE + PAIR),
            (
                "f();",
                "n == 1",
                "extends Parent\noperation void f() {int n = 5; CALLSUPER;}\n"
                f"capsule Parent\n{N}operation void f() {{n = 1;}}",
            ),
        ]
        for tool in (PAPYRUS_RT, RTIST):
            self.expect("a", rows, tool=tool)

    def test_what_the_model_leaves_open(self):
        plain, virtual = DERIVED + BASE.replace("virtual ", ""), "is virtual, as it is not marked"
        self.expect("a", [("Derived d; d.step();", "d.b == 2", plain)])
        self.expect(
            "a | b",
            [
                ("Derived d; d.run();", "d.b == 1", plain, virtual),
                ("Derived d; Base *p = &d; p->step();", "d.b == 1", plain, virtual),
                ("Derived d; f(d);", "d.b == 1", "operation void f(Base &r) {r.step();}\n" + plain, virtual),
                ("const int &k = n < 5 ? n : m; n = 1;", "k == 1", N + "attribute int m {0}", EITHER_WAY),
            ],
        )
        self.expect(None, [("Derived d;", "d.b == 5", DERIVED + "attribute int b {5}" + BASE, "hides an inherited")])

    def test_objects_that_are_unknown(self):
        default = "operation void Pair() {return;}\n"
        self.expect(
            "a | b",
            [
                ("Base b; Pair p = b;", "p.x", PAIR + "operation void Pair(const Base& o) {x = 3;}" + BASE, ANY),
                ("Pair p(read());", "p.y == 2", WIDE, OUTSIDE, ANY),
                ("Pair p, q = p;", "q.x", PAIR + default + "operation void Pair(Pair& o) {x = 3;}", EITHER_WAY),
                (
                    "Derived p, q = p;",
                    "q.b",
                    DERIVED + BASE + "operation void Base(const Base& o) {b = 3;}",
                    EITHER_WAY,
                ),
                (
                    "Base b; b.c = 2; Derived q(b);",
                    "q.c",
                    DERIVED
                    + "operation void Derived(const Base& o) {} {: Base(o)}"
                    + BASE
                    + "operation void Base(int n) {b = n;}",
                    ANY,
                ),
                (
                    "Two d;",
                    "d.x",
                    "class Two\nextends Base\nextends Pair" + BASE + PAIR + "operation void Pair() {x = 4;}",
                    ANY,
                ),
                ("Pair p;", "p.z", PAIR + "attribute int z", "which the model never sets"),
                ("Line l = {1, 2};", "l.k == 0", "class Line\nattribute int v[2]\nattribute int k {0}", ANY),
                ("", "v[0] == 1", "attribute int v[2] {1, 2}", ANY),
            ],
        )

    def test_objects(self):
        helper = "class Helper\noperation void work() {return;}\noperation void run(Top* owner) {owner->work();}"
        self.expect(
            "a",
            [
                ("Pair p; Pair q(&p);", "q.x == 3", PAIR + "operation void Pair(Pair* o) {x = 3;}"),
                (
                    "Line l; l.p.x = 1; l = {l.q, l.p};",
                    "l.q.x",
                    "class Line\nattribute Pair p\nattribute Pair q\n" + PAIR,
                ),
                ("Pair v[2], *p = v; p->x = 2; v->set();", "v[0].x == 1 && v[1].x == 0", PAIR),
                ("Pair p;", "*p == 4", PAIR + "operation int operator*() {return 4;}"),
                ("Helper h; h.run(this);", "n == 1", N + "operation void work() {n = 1;}\n" + helper),
                ("int r = random() % 2;", "n == 1", N + "operation int random() {return n = 1;}"),
                ("Pair p; std::cout << p[1];", "p.x == 1", PAIR + "operation int operator[](int i) {return x = i;}"),
            ],
        )

    def test_static_members_and_scopes(self):
        self.expect(
            "a",
            [
                ("Utility::bump(n);", "n == 2", N + UTILITY),
                ("Utility::abort();", "Utility::max(1, 2) == 7", UTILITY),
                ("", "Utility::RATE / 2 > 0", UTILITY),
                ("", "Utility::L == 3", "preface {const int K = 7;}" + UTILITY),
                ("Utility u;", "u.given() == 3", "preface {#define M 7}" + UTILITY + "preface {#define M 3}"),
                ("", "(int)One::X == 0", "preface {enum class One {X, Y}; enum class Two {Y, X};}"),
                ("", "one::K == 1", "preface {namespace one {const int K = 1;} namespace two {const int K = 2;}}"),
                ("", "Q == 3 && E::Q == 3", "preface {enum E {P = 2, Q};}"),
                ("int K = 1;", "::K == 2", "preface {const int K = 2;}"),
                ("enum class Gear {Fast, Off};", "(int)Gear::Fast == 0 && Fast == 1", "enum Mode Off Fast"),
            ],
        )
        counted = DERIVED + BASE + "operation int id() {static int next = 0; return ++next;}"
        self.expect(
            "a | b",
            [
                (*row, EITHER_WAY)
                for row in [
                    ("", "LIMIT > 0", "preface {extern const int LIMIT;}"),
                    ("extern int level;", "level > 0", ""),
                    ("", "Outside::K == 1", "preface {const int K = 2;}"),
                    ("", "Outside::Fast == 5", "enum Mode Off Fast"),
                    ("", "High == 1", ""),
                    ("Base b; Derived d; b.id();", "d.id() == 2", counted),
                    ("", "k", "attribute static int k {0}\npart w Worker\ncapsule Worker\n* -> S do {Top::k = 1;}"),
                    ("\n#ifdef X\nint n = 1;\n#else\nint n = 2;\n#endif\n", "n == 2", N),
                ]
            ]
            + [
                (
                    "Utility u;",
                    "u.given() == 3",
                    "preface {const int M = 7;}" + UTILITY + "preface {const int M = 3;}",
                    ANY,
                ),
            ],
        )

    def test_values(self):
        self.expect(
            "a",
            [
                ('const char *s = "x"; s = "y";', '!strcmp(s, "y")', ""),
                ("const bool &r = n; n = 1;", "!r", N),
                ("short s = 0; const_cast<short &>(s) = 1;", "s == 1", ""),
                ("bool b = true; auto x = +b; x = 5;", "x == 5", ""),
                ("const float k = 0.7f; n = k * 10;", "n == 7", N),
                ("n = 1500; UMLRTTimespec d(0, n * 1000000); n = 0;", "d.tv_sec == 1", N),
                ("UMLRTTimespec d(2, 0), e(0, 500000000); d -= e;", "d.tv_sec == 1 && d.tv_nsec == 500000000", ""),
                ("UMLRTTimespec d(1, 2); d = UMLRTTimespec(d.tv_nsec, d.tv_sec);", "d.tv_nsec == 1", ""),
                ("UMLRTTimespec d(0, 600000000);", "(d + d).tv_sec == 1", ""),
                ("const UMLRTTimespec &d = UMLRTTimespec(n, 0); n = 1;", "d.tv_sec == 0", N),
                ("int *v = new int[++n];", "n == 1", N, OUTSIDE),
            ],
        )
        self.expect("a b", [('static const char *s = "x"; n = !strcmp(s, "x"); s = "y";', "n", N)], script="go go")
        late = [("static const int first = n; n = 1;", "first == 0", N), ("static int k = n + 1; n = 5;", "k == 1", N)]
        self.expect("a a", late, script="go go")

    def test_addresses_that_are_not_followed(self):
        holder = N + PAIR + "attribute int* q\noperation void Pair(int* o) {q = o;}\n"
        self.expect(
            "a | b",
            [
                (*row, EITHER_WAY)
                for row in [
                    ("*p = 1;", "n", N + "attribute int* p {&n}"),
                    ("r = 1;", "n", N + "attribute int& r {n}"),
                    ("n = 1;", "r", N + "attribute const int& r {n}"),
                    ("Pair p = &n; *p.q = 1;", "n", holder),
                    ("Pair p(&n); *p.q = 1;", "n", holder + "operation void Pair(bool o) {return;}"),
                    ("int a = 0, b = 0, *v[2] = {&a, &b}; *v[n] = 1;", "a", N),
                    ("int a = 0, b = 0; for (int *p : {&a, &b}) *p = 1;", "b", ""),
                    ("int v[2] = {0, 0}, w[2] = {0, 0}; *(n ? v : w) = 1;", "w[0]", N),
                    ('std::string s = "x"; const char *p = s.c_str(); s[0] = 121;', '!strcmp(p, "y")', ""),
                    ("long v = (long)&n; *(int *)v = 1;", "n", N),
                    ('std::string s = "x", t = "x", *p = &s, *q = &t;', "p != q", ""),
                ]
            ]
            + [('std::string s = "x"; std::cout << s.append("y");', 's == "xy"', "", ANY)],
        )

    def test_exceptions(self):
        self.expect(
            "a | b",
            [
                (code, "n", N + PAIR, EITHER_WAY, *more)
                for code, *more in [
                    ["try { try { throw 1; } catch (const char *) {} } catch (...) { n = 1; }"],
                    ["try { Pair p; p.set(); throw p; } catch (const Pair &e) { if (e.x) n = 1; } catch (...) {}"],
                    ['try { std::stoi("x"); } catch (...) { n = 1; }'],
                ]
            ],
        )

    def test_numbers_near_32_bits(self):
        self.expect(
            "a",
            [
                (code, holds, N)
                for code, holds in [
                    ("", "(1 << 31) < 0 && ~0u >> 31 == 1 && !~0xFFFFFFFF"),
                    ("unsigned k = 1 << 31;", "k == 0x80000000"),
                    ("int k = 0xFFFFFFFF;", "k == -1 && (int)4294967297L == 1"),
                    ("const unsigned k = -1;", "k > 5 && k + 1 == 0"),
                    ("n = 16777217;", "n > 0.5f && 16777217 == 16777216.0f"),
                    ("const unsigned K = 2; n = 5; n += -K;", "n == 3 && -K == 0xFFFFFFFE"),
                    ("float f = n + 2;", "f > 1"),
                    ("unsigned u = n; switch (u - 1) { case 0xFFFFFFFF: n = 1; }", "n"),
                    ("unsigned u = 0xFFFFFFFF;", "n - 1 == u"),
                    ("unsigned k = 0xFFFFFFFF; k++;", "!k"),
                    ("unsigned k = 0xFFFFFFFF + n; n = 1;", "!~k && (int)k < 0"),
                    ("n = 31;", "1 << n < 0"),
                    ("n = 1; unsigned u = n; u -= 2;", "u > 5 && u / 2 == 0x7FFFFFFF && u >> 31 == 1"),
                    ("n = -1; long w = (unsigned)n;", "w == 4294967295 && !(n < 1u)"),
                    ("n = 65536; unsigned u = n;", "u * u == 0"),
                    ("n = -3; unsigned u = n;", "u * u == 9 && u * 1103515245u == 984421561 && u << 31 == 1u << 31"),
                    ("n = 300; unsigned char c = n; signed char s = n - 100;", "c == 44 && s == -56"),
                    ("n = -1; unsigned short h = n; short s = h;", "h == 65535 && s == -1 && (uint8_t)n == 255"),
                    ("n = 100000; long w = n; w *= n;", "w == 10000000000 && (int)w == 1410065408"),
                    ("n = 1;", "(n ? -1 : 1u) > 0"),
                    ("for (size_t i = 3; i-- > 0;) n++;", "n == 3"),
                    ("size_t k = n; k--; n = -2;", "k > 5 && n < k && !(k <= n)"),
                    ("enum Flags {Top_ = 0x80000000};", "Top_ > 0"),
                    ("n = INT_MIN;", "n < -INT_MAX"),
                    ("long int unsigned w = 5; short unsigned h = -1; n = 1;", "w + n == 6 && h == 65535"),
                ]
            ],
        )
        for code, fault in [
            ("size_t k = n; n = 1; if ((k - 1) / 2) C;", "'(k - 1) / 2' takes a negative number as unsigned"),
            ("n = 32; if (1 << n) C;", "'1 << n' shifts by a negative number or by too much"),
            ("n = 50000; if (n * n / 1000 > 0) C;", "'n * n' overflows"),
            ("n = INT_MIN; if (-n > 0) C;", "'-n' overflows"),
            ("n = INT_MIN; if (n / -1 > 0) C;", "'n / -1' overflows"),
        ]:
            self.expect(fault, [(code, "1", N)])
        self.expect("a | b", [("n = 16777217;", "n == 16777216.0f", N, EITHER_WAY)])
        self.expect("a | b", [("", r"'\xff' < 0", "", EITHER_WAY)])

    def test_what_a_preface_defines(self):
        alias, bump = N + "preface {typedef int &Ref; using Same = Ref;}\n", "int bump(int &v) {return ++v;}"
        self.expect(
            "a",
            [
                ("", "(int)E::Q == 1", "preface {const int P = 5; enum class E {P, Q = P + 1};}"),
                ("", '!strcmp(S, "x")', 'preface {constexpr const char *S = "x";}'),
                ("", "std::max(1, 2) == 2", "preface {int max(int a, int b) {return 7;}}"),
                ("int k = 0; add(n, k);", "n == 0", N + "preface {void add(const int &v, int &sum);}", OUTSIDE),
                ("", '!RTMemoryUtil::strcmp("x", "x")', ""),
                ("Motor::abort();", "1", "", OUTSIDE),
                ("typedef int &Ref; Ref r = n; r = 1;", "n", N),
                ("Same r = n; r = 1;", "n", alias),
                ("(Ref)n = 1;", "n", alias),
                ("", "max(1, 2) == 7", "preface {int max(int a, int b) {return 7;}}"),
                ("std::cout << bump(n);", "n", N + f"preface {{{bump}}}"),
                ("f(n); f(n, 2);", "n == 3", N + "preface {int f(int &v, int by = 1) {return v += by;}}"),
                ("int v[2] = {1, 2}; f(v);", "v[1] == 1", "preface {void f(int v[]) {v[1] = v[0];}}"),
                ("", "k::f(2) == 3", "preface {namespace k {int f(int); int f(int v) {return v + 1;}}}"),
                ("Byte b = 255; b++;", "b == 0 && Byte(257) == 1", "preface {typedef unsigned char Byte;}"),
                ("typedef unsigned char byte; byte b = 200;", "b > 0", ""),
                ("level--;", "level == 255", "preface {using Byte = uint8_t;}\nattribute Byte level {0}"),
                ("Gear g = Slow; g = (Gear)(g + 1);", "g == Fast", "preface {typedef enum {Slow, Fast} Gear;}"),
                ("struct P {int x, v[2]; bool on = true;}; P p{}, q = p; q.v[1] = 2;", "!p.v[1] && q.v[1] && q.on", ""),
                ("P p = {1}; at = p;", "at.x && !at.y", "preface {typedef struct {int x, y;} P;}\nattribute P at"),
                ("\n#if K > 1 && defined(K) || FLAG\nn = 1;\n#endif\n", "n", N + "preface {#define K 2}"),
            ],
        )
        self.expect(
            "a | b",
            [
                ("S s = {n}; s.r = 1;", "n", N + "preface {struct S {int &r;};}", EITHER_WAY),
                ("E e = X; ++e;", "e == X", "preface {enum E {X, Y}; void operator++(E &) {}}", EITHER_WAY),
                ("f(n);", "n", alias + "operation void f(Ref r) {r = 1;}", EITHER_WAY),
                ("", "Limits::max(1, 2) == 7", "", OUTSIDE, EITHER_WAY),
                ("Tool t; t.bump(n);", "n", N + f"preface {{struct Tool {{{bump}}};}}", OUTSIDE, EITHER_WAY),
                ("f(n);", "n", N + "preface {template <class T> void f(T &&v) {v = 1;}}", OUTSIDE, EITHER_WAY),
                ("f(n);", "n", N + "preface {void f(double) {} void f(int &v) {v = 1;}}", OUTSIDE, EITHER_WAY),
            ],
        )
        sender = "preface {Top *top; void tell() {top->env.a().send();}}"
        self.expect(None, [("top = this; tell();", "1", sender, "is handed 'this'", OUTSIDE)])

    def test_macros_that_the_build_decides(self):
        def undecided(*definitions):
            lines = "".join(f"#define {definition}\n" for definition in definitions)
            return N + f"operation void work() {{A;}}\npreface {{\n#ifdef X\n{lines}#endif\n}}"

        self.expect("a", [("SHOW(n);", "n == 0", undecided("SHOW(x) std::cout << x << n"), OUTSIDE)])
        self.expect(
            "a | b",
            [
                ("V = 1;", "n", undecided("V n"), ANY),
                ("BUMP;", "n", undecided("V n", "BUMP V++"), OUTSIDE, EITHER_WAY),
                ("BUMP(n);", "n", undecided("BUMP(x) ++x"), OUTSIDE, EITHER_WAY),
                ("SHOW(n++);", "n", undecided("SHOW(x)"), OUTSIDE, EITHER_WAY),
            ],
        )
        self.expect(
            None,
            [
                ("CHECK(n);", "1", undecided("CHECK(x) if (!x) return"), "reaches 'return'", OUTSIDE),
                ("WORK;", "1", undecided("WORK work()"), "reaches 'work'", OUTSIDE),
            ],
        )

    def test_library_functions_that_take_references(self):
        self.expect(
            "a",
            [
                ("n = 3; int k = std::exchange(n, n + 1);", "n == 4 && k == 3", N),
                ("std::cout << std::exchange(n, 1);", "n == 1", N),
                ('std::string s = "x", t = std::move(s);', 't == "x"', ""),
            ],
        )
        self.expect(
            "a | b",
            [
                ('std::string s = "x", t = std::move(s);', "s.empty()", "", ANY),
                ("int k; std::tie(n, k) = read();", "n", N, OUTSIDE, EITHER_WAY),
                ("auto r = std::ref(n); n = 0; r.get() = 1;", "n", N, OUTSIDE, EITHER_WAY),
                ("std::advance(n, 1);", "n", N, OUTSIDE, EITHER_WAY),
            ],
        )

    def test_conversions(self):
        self.expect("a", [("Pair p; int k = p;", "p.x == 0", PAIR + "operation int operatorint() {return x;}")])
        self.expect(
            "a | b",
            [
                ("Pair p; int k = p;", "p.x", PAIR + "operation int operatorint() {return ++x;}", EITHER_WAY),
                ("Pair p, q; p && q;", "p.x", PAIR + "operation bool operator&&(Pair o) {return ++x;}", EITHER_WAY),
                ("n = -1;", "*(unsigned *)&n > 5", N, EITHER_WAY),
            ],
        )
        self.expect("a", [("int v[2] = {1, 2}; for (const bool &e : v) n += e;", "n == 2", N)])

    def test_characters_and_strings(self):
        text = N + 'attribute std::string s {"ab"}'
        self.expect(
            "a",
            [
                ('char b[4] = "ab"; n = 1;', "b[n] == 'b' && !b[3] && strlen(b) == 2", N),
                ('char b[4] = "abc"; strcpy(b, "x"); b[1] = 121;', '!strcmp(b, "xyc") && strcmp(b, "xy")', ""),
                ('const char *p = "19"; n = 1;', "p[n] - '0' == 9 && *p == '1' && !p[2]", N),
                ("n = 1;", "code[n] == '5'", N + 'attribute char code[4] {"154"}'),
                ('s = "xyz"; n = 2;', "s.size() == 3 && s[n] == 'z' && s.at(0) == 'x' && !s.empty()", text),
                ('s = std::string("7a"); for (char c : s) n += isdigit(c) ? 1 : 10;', "n == 11", text),
                ("n = 'a';", "toupper(n) == 'A' && islower(n) && !isspace(n) && isxdigit(n) && !ispunct(n)", N),
                ("int v[2][2] = {{1, 2}, {3}}; n = 1; v[0][n]++;", "v[n][0] == 3 && v[0][1] == 3 && !v[1][1]", N),
                ("int v[3] = {0, 0, 0}, *p = v + 1; p[1] = 1; *(p - 1) = 2;", "v[2] == 1 && v[0] == 2", ""),
                ("Pair v[2], *p = &v[1]; p->set(); (p - 1)->x = 2;", "v[1].x == 1 && v[0].x == 2", PAIR),
                ("int v[2] = {0, 0}; 1[v] = 3;", "v[1] == 3", ""),
                ('char b[] = {"ab"}, c[4]{"ab"}; int k = {3};', "b[1] == 'b' && c[1] == 'b' && k == 3", ""),
                ('const int &c = s[0]; s = "x";', "c == 'a'", text),
                ("short v[3] = {1, 2, 3}; memset(v, 0, sizeof v);", "!v[2] && sizeof(v) == 3 * sizeof(short)", ""),
                ("Pair v[3]; for (size_t i = 0; i < sizeof(v) / sizeof(*v); i++) v[i].set();", "v[2].x", PAIR),
                ("int k = noexcept(n++);", "n == 0", N),
                ("int list[2] = {n, ++n};", "list[0] == 0", N),
            ],
        )
        self.expect(
            "a | b",
            [
                (code, holds, text, "")
                for code, holds in [
                    ("s[0] = 'x';", "s[0] == 'x'"),
                    ('s += "c";', "s.size() == 3"),
                    ('char b[] = "a\\0b";', "b[2] == 'b'"),
                    ("", 'strlen("\\xff") == 1'),
                    ("int v[2][2] = {1, 2, 3, 4};", "v[1][0] == 3"),
                    ("int v[2] = {0, 0}; std::fill(v, v + 2, 1);", "v[1]"),
                    ("int v[2] = {1, 1}; memset(&v[0], 0, sizeof v);", "!v[1]"),
                    ("char b[] = \"ab\", *p = strchr(b, 'b'); b[1] = 'b'; *p = 0;", "!b[1]"),
                    ("int v[2] = {256, 0}; ((char *)v)[1] = 0;", "!v[0]"),
                    ('printf("ab%n", &n);', "n == 2"),
                    ('sscanf("7", "%d", &n);', "n == 7"),
                    ('std::istringstream in("7"); in >> n;', "n == 7"),
                    ("std::reference_wrapper<int> r = n; r++;", "n"),
                    ("std::tuple<int &> t(n); std::get<0>(t) = 1;", "n"),
                    ("std::vector<std::reference_wrapper<int>> v = {n}; v[0]++;", "n"),
                    ("std::function<void(int &)> f = [](int &v) { v = 1; }; f(n);", "n"),
                    ("std::atomic<int> k(1); k.compare_exchange_strong(n, 2);", "n"),
                    ("auto f = [&r = n] { r = 1; }; f();", "n"),
                    ("char c = sensor() - 2;", "c < 0"),
                    ("", '(unsigned char)"é"[0] == 0xc3'),
                    ("int v[3] = {}; auto p = v;", "sizeof(p) / sizeof(p[0]) != 3"),
                    ("int *p = NULL; p = &n; *p = 1;", "n"),
                    ("int *p = new int(0); *p = 1;", "*p"),
                ]
            ],
        )

    def test_payloads(self):
        def echo(code, holds, expected, **more):
            members = f"""
                {N}port p takes m(int v) sends m(int v)
                part e Echo
                connect p e.p
                S -> S on p.m do {{if ({holds}) A; else B;}}
                capsule Echo
                port p takes m(int v) sends m(int v)
                * -> S
                S -> S on p.m do {{p.m(*(int *)rtdata).send();}}
                """
            return action(code + holds, code, expected, members, options="--latency 0", **more)

        late, order = "auto signal = p.m(n); n = 2; signal.send();", ("the order of evaluation",)
        self.check(
            [
                echo("p.m(n).sendAt(n++);", "v == 0", "a | b", says=order),
                echo(late, "v == 0", "a"),
                echo(late, "*(int *)rtdata == 2", "a", tool=RTIST),
                echo("p.m(n + 1).sendAt(n++);", "*(int *)rtdata == 1", "a | b", tool=RTIST, says=order),
                echo("p.m(3).send();", "*(unsigned char *)rtdata == 3", "a"),
                echo("p.m(256).send();", "*(unsigned char *)rtdata == 0", "a"),
                echo("p.m(0).send();", "rtdata", "a | b", says=(EITHER_WAY,)),
                echo("p.m(0).send();", "rtdata != NULL", "a | b", says=(EITHER_WAY,)),
            ]
        )

    def test_timer_ids(self):
        members = """
            timer t
            attribute UMLRTTimerId id
            operation UMLRTTimerId start() {return t.informIn(1s);}
            S -> S on t.timeout do {A;}
            """
        self.check(
            action(code, code, expected, members, options="--latency 0")
            for code, expected in [
                ("id = t.informIn(1s); UMLRTTimerId v[2] = {id, id}; id = t.informIn(2s); t.cancelTimer(v[0]);", "a@2"),
                ("id = start(); t.cancelTimer(id); id = t.informIn(2s);", "a@2"),
            ]
        )

    def test_refusals(self):
        self.expect(
            None,
            [
                ("int v[2]; f(v);", "1", "operation void f(int* p) {p++;}", "made to point elsewhere"),
                ("int *p = &n, **q = &p;", "1", N, "its own address is taken"),
                ("Pair p; p.f();", "1", PAIR + "operation void f() {auto g = [&]() { set(); };}", "a lambda calls"),
                ("(g)(1);", "1", "operation void g(int v) {A;}", "reads as a cast"),
                ("f(n);", "n", N + "operation void f(int &k) {k = 1;}\noperation void f(int k) {}", "two operations"),
                ("if (n)\n#ifdef X\nn = 2;\n#endif\nn = 3;", "n", N, "decide which statement"),
            ],
        )
