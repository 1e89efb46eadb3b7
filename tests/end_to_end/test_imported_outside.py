"""Headers, code that cannot be seen, and actions that are not C++."""
from diagrams import PLAIN, RTIST, xmi
from imported import EITHER_WAY, OUTSIDE, Row, TableTest, action

N = "attribute int n {0}\n"
UTILITIES = """#pragma once
#include "deeper/more.h"
#ifdef __cplusplus
extern "C" {
#endif
void show(int value, const char *text);
void fill(int *place);
#ifdef __cplusplus
}
#endif
#define RESET(x) ((x) = 7) // remise \xe0 z\xe9ro
typedef int &Counter;
inline void raise7(int &x) { x = 7; }
void declared(int copy, int &result);
class Motor { public: Motor(int pin) : pin{pin} {} void set(int speed); void get(int &speed) const; int pin; };
"""
MORE = '#if !defined(MORE_H)\n#define MORE_H\n#include "../util.h"\n#include "last.h"\n#endif\n'


class Outside(TableTest):
    def expect(self, runs, rows, members="", **more):
        self.check(
            action(code, f"{code} if ({holds}) A; else B;", runs, N + members, says=says, **more)
            for code, holds, *says in rows
        )

    def write_headers(self, folder=""):
        self.write(folder + "util.h", b"\xef\xbb\xbf" + UTILITIES.replace("\n", "\r\n").encode("latin-1"))
        self.write(folder + "deeper/more.h", MORE)
        self.write(folder + "deeper/last.h", "const int LIMIT = 3;\nenum Level : uint8_t {Low, High};")

    def test_headers_that_are_found(self):
        self.write_headers()
        preface = 'preface {#include "util.h"\n#include <iostream>\n#include "util.h"}'
        exact = [
            ("RESET(n);", "n == 7"),
            ("Counter c = n; c = 7;", "n == 7"),
            ('printf("%d", (raise7(n), 0));', "n == 7"),
            ("Level l = High;", "l + LIMIT == 4"),
            ('show(n, "x"); declared(n, other);', "n == 0", OUTSIDE),
            ("Motor m(n); m.set(n);", "n == 0", OUTSIDE),
        ]
        self.expect("a", exact, preface)
        changed = ["declared(0, n);", "fill(&n);", "Motor m(0); m.get(n);", "show(0, 0, n);"]
        self.expect("a | b", [(code, "n", OUTSIDE, EITHER_WAY) for code in changed], preface)

    def test_a_folder_of_headers(self):
        self.write_headers("elsewhere/")
        preface = "preface {#include <util.h>}"
        self.expect("a", [("raise7(n);", "n == 7")], preface, options="--include elsewhere")
        self.expect("a | b", [("raise7(n);", "n == 7", "may change 'n' at any time", EITHER_WAY)], preface)

    def test_a_header_that_includes_itself(self):
        self.write("self.h", '#include "self.h"\n#include "self.h"\n#define K 1\n')
        self.expect("a | b", [("", "LIMIT", EITHER_WAY)], 'preface {#include "self.h"\n#include "."}')

    def test_what_is_unknown_may_change_and_keep_what_it_is_handed(self):
        rows = [
            "work(n);",
            "keep(n); n = 0; later();",
            "keep(&n); n = 0;",
            "RESET(n);",
            "TWICE(n = 0);",
            "thing.work(n);",
            'std::cout << work(n) << "";',
            "Counter c = n; c = 7;",
            "Counter c(n);",
            "Counter c = {n};",
            "Counter c; c = n;",
            "Archive a; a << n;",
            "(Counter)n = 7;",
            "new Counter(n);",
            "f(n);",
        ]
        self.expect("a | b", [(code, "n", "") for code in rows], "operation void f(Counter c) {c = 7;}")

    def test_what_takes_its_arguments_by_value(self):
        rows = [
            "double r = sqrt(n) + std::pow(n, 2); srand(n);",
            "close(n); write(n, 0, n); digitalWrite(n, n);",
            "std::vector<int> v(n); v.push_back(n);",
            "work(n + 1); work((int)n);",
            "const int k = n; work(k); n = k;",
        ]
        self.expect("a", [(code + " work();", "n == 0", OUTSIDE) for code in rows])

    def test_a_line_gives_the_values_of_a_result(self):
        code = "n = gpio->read() * Bus::level(); if (n == 4) C;"
        for block, runs in [
            ("returns gpio->read : 0..2\nreturns Bus::level() : 2..2", "a | c a"),
            ("returns read : 0..1\nreturns Bus::level : -1..3", "a"),
        ]:
            self.expect(runs, [(code, "n < 5", OUTSIDE, "its `returns` line allows")], block=block)
        self.expect(None, [("", "1", "names no outside function")], block="returns read : 0..1")
        self.expect(None, [("", "1", "cannot be read")], block="returns read 1")

    def test_member_functions_that_are_declared_in_cpp(self):
        members = "preface {void bump() { n++; } void later();}"
        for code, status in [("bump(); this->bump();", 0), ("later();", 2)]:
            model = xmi(action("", code + " if (n == 2) A; n = 0;", "", N + members).model, RTIST)
            self.write("model.uml", model.replace("implementationPreface", "privateDeclarations"))
            done = self.fcva("export", "model.uml", "--to", "aut", status=status)
            self.assertIn("member function 'later'" if status else "Top.env!a", done.stdout + done.stderr)

    def test_an_attribute_without_a_first_value(self):
        row = ("k %= 2; n = k; k = 0;", "n == 0")
        self.expect("a | b", [(*row, "")], "attribute int k", tool=RTIST)
        self.expect("a", [(*row, "no initial value")], "attribute int k")

    def test_an_exception_that_may_not_be_caught(self):
        self.expect("a", [("try { throw 1; } catch (int) { n = 1; }", "n", "what outside code throws")])
        self.expect("a | an exception is not caught", [('try { throw "x"; } catch (int) {}', "1", EITHER_WAY)])


class Sketches(TableTest):
    def rows(self, expected, codes, says=()):
        self.check(
            Row(
                code,
                f"signal alarm\nmachine M\n{N}* -> S do {{{code}}}\nS -> Rung on alarm",
                expected,
                says=says,
                tool=PLAIN,
                shown="Rung",
            )
            for code in codes
        )

    def test_sends(self):
        self.rows("M@Rung", ["send alarm;", "n = 1; send alarm; n = 2;", "send(alarm);", "alarm;", "this->alarm();"])

    def test_a_signal_is_never_named_in_vain(self):
        unread = ["emit alarm;", "post(alarm);", 'post("alarm");', "alarm event;", "new alarm;", "out << alarm;"]
        self.rows(None, unread + ["queue.push(Signals::alarm);", "Alarm();", "next = events.alarm;"], ("",))
