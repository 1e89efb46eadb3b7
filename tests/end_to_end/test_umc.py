"""The UMC front end: its rules, its spellings, its messages and its limits."""
import json
import os
import re
from collections import Counter
from random import Random

import umc_random
import umc_rules
from program import ROOT, ProgramTest

SCALE = int(os.environ.get("FCVA_TEST_SCALE", "1"))


def read_drawing(dot):
    """The labels and the steps of each state, as umc_rules.explore gives them."""
    nodes, steps = {}, {}
    statement = re.compile(r"^\tn(\d+)(?: -> n(\d+))?\t\[(.*?)\];$", re.M | re.S)
    for source, target, attributes in statement.findall(dot.replace("\\\n", "")):
        lines = re.search(r'label=("[^"]*"|[^,\s]+)', attributes)[1].strip('"').split("\\n")
        if target:
            steps.setdefault(int(source), set()).add((frozenset(lines) - {"τ"}, int(target)))
        else:
            nodes[int(source)] = frozenset(lines[1:])
    return [nodes[i] for i in range(len(nodes))], [steps.get(i, set()) for i in range(len(nodes))]


def fingerprint(labels, steps):
    """Refines the states' colours until they settle. Isomorphic systems agree, and others hardly ever do."""
    colours, count = list(map(hash, labels)), 0
    while len(set(colours)) > count:
        count = len(set(colours))
        colours = [hash((colour, frozenset(Counter((event, colours[target]) for event, target in found).items())))
                   for colour, found in zip(colours, steps)]
    return colours[0], sorted(colours)


def one_object(transitions, head="", rules=""):
    return f"Class M is {head}\n{transitions}\nend M;\nObjects: m: M;\n" + f"Abstractions {{ {rules} }}" * bool(rules)


class RandomSystems(ProgramTest):
    def test_the_states_and_steps_are_those_of_a_naive_evaluator(self):
        seen = Counter()
        for seed in range(80 * SCALE):
            charts = umc_random.Maker(Random(seed)).system()
            expected = umc_rules.explore(charts, 200)
            if expected is None:
                continue
            text = umc_random.system_text(charts)
            got = read_drawing(self.fcva("export", self.write("random.umc", text), "--to", "dot", status=0).stdout)
            self.assertEqual(len(got[0]), len(expected[0]), f"seed {seed}\n{text}")
            self.assertEqual(fingerprint(*got), fingerprint(*expected), f"seed {seed}\n{text}")
            seen.update({name.split("(")[0] for found in got[1] for event, _ in found for name in event})
        for name in "took", "lost", "back", "ask", "poke", "set", "Runtime_Error":
            self.assertGreater(seen[name], 5, name)


class Examples(ProgramTest):
    def expect(self, model, *formulas, states=None):
        """All hold."""
        answer = self.answer("check", self.write("model.umc", model), "--count", "--", *formulas)
        self.assertEqual([result["name"] for result in answer["results"] if result["verdict"] == "pass"],
                         list(formulas))
        self.assertIn(states, (None, answer["states"]))

    def answer(self, command, *arguments, status=None):
        return json.loads(self.fcva(command, "--json", *arguments, status=status).stdout)

    def test_values(self):
        rows = {"-7 / 2": "-3", "-7 mod 3": "2", "7 mod -3": "-2", "1 / 0": "0", "10 - 3 - 2": "5", "2 * (3 + 1)": "8",
                "0 + [1]": "[1]", "[1] + 0": "0", "[1] + [m, []]": "[1,m,[]]", "[4, 5][-1]": "5", "[4][1]": "0",
                "[].head": "0", "[1, 2].Tail.LENGTH": "1", "0 = FALSE": "true", "null = 0": "false",
                "false and false or true": "false", "not 1 = 2": "true", "!(1 != 1) && 2 == 2 || false": "true",
                "this": "m", "1000000000 * 1000000000": "1000000000000000000"}
        shows = "; ".join(f"OUT.is({i}, {expression})" for i, expression in enumerate(rows))
        self.expect(one_object(f"s -> t {{ - / {shows} }}"),
                    *(f"<is({i},{value})>" for i, value in enumerate(rows.values())))

    def test_loops_and_the_rules_for_writing_to_vectors(self):
        self.expect(one_object("""s -> t { - / v[3] := 7; OUT.a(v); v[3] := 0; OUT.b(v); v[9] := 0;
            w[2] := true; OUT.c(v, w);
            while true { n++; if n = 3 then { exit } else if n = 1 { OUT.d } }
            n--; for i in 1..n { n := 9; OUT.e(i) } }""",
                               "Vars: v: int[] := [1], w: bool[] := [true], n"),
                    "<a([1,0,0,7]) and b([1]) and c([1],[true,false,true]) and d and e(2) and not e(3)>")

    def test_old_and_short_spellings(self):
        self.write("parts/gate.umc", "Chart Gate is Signals open shut(n) Vars state: Token := Up\n"
                                     "closed -( open / OUT.was(state) )-> opened\n"
                                     "opened -( shut(k) / OUT.k(k) )-> closed")
        self.expect("""#include "parts/gate.umc"
            class Token is
            class User with niceparallelism vars g: Gate, n = 1 state Top = P(A[a1, a2], B[b1, b2]) behaviour
            first: a1 -> a2 {/ g.open} b1 -> b2 {- [] / g.shut(n);} end
            Object u: User(g -> Gate, n = 2), Up: Token
            Abstractions { Action: OUT.$1($*) -> $1($*) }
            Notes may follow.""", "<tau> <was(Up)> <k(2)> FINAL", states=4)

    def test_a_file_as_people_save_it(self):
        model = one_object("s -> t { - / OUT.geöffnet } -- café\nt -> u // x\n/* y */")
        for content in (b"\xef\xbb\xbf" + model.replace("\n", "\r\n").encode(), model.replace("\n", "\r"),
                        model.encode().replace("é".encode(), b"\xe9")):
            self.expect(content, "<geöffnet> <tau> FINAL", states=3)

    def test_defaults_and_regions_that_are_not_written(self):
        self.expect(one_object("b -> a { - / OUT.no } a -> P.L.x P.L.x -> P.L.y { - / l } "
                               "P.R.x -> P.R.y { - / r } initial -> a"),
                    "<tau> <l and r> FINAL", states=3)
        self.expect(one_object("initial -> a2 initial -> b2 a2 -> a1 { - / l } b2 -> b1 { - / r }",
                               "State Top = A / B State A = a1, a2 State B = initial, b1, b2"), "<l and r> FINAL")
        self.expect(one_object("x -> y { - / inner } o -> Q", "State Top = o, P State Q = x, y State P = z, Q",
                               "State inState(P.Q.y) -> there"), "<> <> there", states=3)

    def test_many_regions_and_many_transitions(self):
        regions = range(12)
        self.expect(one_object(" ".join(f"R{i}.a -> R{i}.b {{ - / n++; OUT.e{i} }}" for i in regions), "Vars: n",
                               "State n = 12 -> all"), "AX (all and FINAL)", states=2)
        self.expect(one_object(" ".join(f"s -> s {{ - [n = {i}] / n++ }}" for i in range(200)), "Vars: n"),
                    "AF FINAL", states=201)

    def test_values_that_come_later_than_the_trial_search(self):
        self.expect(one_object("s -> s { - [n < 20000] / n++ } s -> s { - [n = 20000 and k < 9] / k++; v := v + [k] }",
                               "Vars: n, k, v: int[]", "State v[8] = 9 -> full"), "AF (full and FINAL)", states=20010)

    def test_an_endless_model_is_decided_where_a_finite_part_does(self):
        model = self.write("model.umc", one_object("s -> s { - / n++; self.more; OUT.at(n) }", "Signals: more Vars: n"))
        answer = self.answer("check", model, "AG not FINAL", "EF {at(500)}", "--count", "--memory", "20M", status=3)
        self.assertEqual([result.get("reason") or result["verdict"] for result in answer["results"]],
                         ["out of memory", "pass"])
        self.assertNotIn("states", answer)

    def test_the_example_in_the_manual(self):
        folder = ROOT / "models/lift"
        answer = self.answer("check", folder / "lift.umc", "--formulas", folder / "lift.uctl", status=1)
        self.assertEqual([result["verdict"] for result in answer["results"]], ["pass", "pass", "pass", "fail"])
        self.assertEqual(answer["warnings"], [])


class Messages(ProgramTest):
    def expect(self, rows, status):
        for model, message in rows:
            with self.subTest(message):
                errors = self.fcva("check", self.write("m.umc", model), "--count", status=status).stderr
                self.assertIn(message, errors)
                self.assertIn("hint: ", errors)

    def test_mistakes(self):
        self.expect([
            (one_object("s -> t { - / count := cuont }", "Vars: count"),
             "m.umc:2:23: error: there is no variable or object 'cuont'"),
            (one_object("s -> t { - / n := 1 }"), "m.umc:2:14: error: there is no variable 'n'"),
            (one_object("s -> t { - / OUT.a OUT.b }"), "expected `;`"),
            (one_object("s -> t { - [1 = 1 / OUT.a }"), "expected `]`"),
            (one_object("s -> t { - / exit }"), "leaves a loop"),
            (one_object("s -> t { - / n := get(1) }", "Vars: n"), "has no target"),
            (one_object("a -> b", "State Top = A(a) / B(b)"), "leaves a region of 'Top'"),
            (one_object("s -> (t, u)"), "cannot be active together"),
            (one_object("a -> o", "State Top = o, A(a), B(a)"), "in both 'A' and 'B'"),
            (one_object("Top -> s", "State Top = s"), "the top state"),
            (one_object("", "State Top = a, b / c"), "either alternatives"),
            (one_object("s -> t") + "n: N", "there is no class 'N'"),
            (one_object("s -> t") + "m: M", "two objects 'm'"),
            (one_object("s -> t", "Vars: size") + "n: M(szie => 1)", "did you mean 'size'?"),
            (one_object("s -> t", rules="State inState(m.u) -> p"), "there is no state 'u'"),
            (one_object("s -> t", rules="State m.z = 1 -> p"), "there is no attribute 'z'"),
            (one_object("s -> t", "Vars: n", "State n < $x -> p"), "only `=` gives"),
            (one_object("s -> t", rules="Action a -> b") + " stray Abstractions { }", "plain text may only follow"),
            ("Class M is s -> t end M", "no object with a state machine"),
            ('#include "m.umc"', "more than 100 includes"),
        ], 2)

    def test_warnings(self):
        self.expect([
            (one_object("s -> t { - / go }", "Signals: go"), "without a target 'go' goes to OUT"),
            (one_object("s -> t { og }", "Signals: go"), "declares no event 'og'"),
            (one_object("s -> t { - [a and a or a] }", "Vars: a"), "is read as `a and (b or c)`"),
            (one_object("s -> t { - / OUT.ask }", "Operations: ask"), "waits for ever"),
            (one_object("s -> t { - / return }"), "has no caller"),
            (one_object("s -> t", "Vars: a, b, Priority"), "unless it is declared first or second"),
        ], 0)

    def test_limits(self):
        self.expect([
            (one_object("s -> s { - / n := n * 10 }", "Vars: n := 1"),
             "m.umc:2:19: error: this value grows beyond 10^18"),
            (one_object("s -> s { - / v := [v] }", "Vars: v"), "100 levels"),
            (one_object("s -> s { - / v[999999999999] := 1 }", "Vars: v"), "a million items"),
            (one_object("s -> s { - / while true { OUT.again } }"), "has not ended"),
            (one_object(" ".join(f"R{i}.a{i} -> R{i}.b{i}" for i in range(1001))),
             "too many transitions fire together"),
            (one_object(f"s -> s {{ - [{'(' * 600}1{')' * 600}] }}"), "nested more than 500 deep"),
            (one_object("", "State Top = " + "a(" * 200 + "b" + ")" * 200), "nested 100 deep"),
        ], 2)
