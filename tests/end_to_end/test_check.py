"""The commands on the languages beside CSP, and the labels of .aut files."""
import json
import os
import re
from random import Random

import jsonschema
from program import ROOT, ProgramTest

SCALE = int(os.environ.get("FCVA_TEST_SCALE", "1"))
LIFT = ROOT / "models/lift/lift.umc"
LAMP = """Class Lamp is Vars: n
  off -> warm { - / n := 1 }  warm -> on { - / OUT.lit(1, 2); OUT.click }  on -> off { - / n := 0; OUT.dark }
end; Objects: lamp: Lamp
Abstractions { Action $e($*) -> $e($*)  State n = 1 -> powered }"""


def aut(*edges):
    count = max(max(source, target) for source, _, target in edges) + 1
    return f"des (0, {len(edges)}, {count})\n" + "".join(f'({s}, "{label}", {t})\n' for s, label, t in edges)


def verdicts(answer):
    return [result["verdict"] for result in answer["results"]]


class Check(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("lamp.umc", LAMP)

    def test_statuses_and_the_order_of_formulas(self):
        self.write("more", "AG EF {dark}; EF FINAL")
        self.assertEqual(verdicts(self.answer("check", "lamp.umc", "AF powered", status=0)), ["pass"])
        asked = "check", "lamp.umc", "--formulas", "more", "powered"
        self.assertEqual(verdicts(self.answer(*asked, status=1)), ["fail", "pass", "fail"])
        self.assertEqual([r["name"] for r in self.answer(*asked, "--assert", "2", status=0)["results"]],
                         ["AG EF {dark}"])

    def test_the_count_and_the_language(self):
        self.write("lamp.txt", LAMP)
        self.write("LAMP.UMC", LAMP)
        for arguments in ["lamp.txt", "--language", "umc"], ["LAMP.UMC"]:
            answer = self.answer("check", *arguments, "--count", status=0)
            self.assertEqual((answer["states"], answer["transitions"]), (3, 3))

    def test_a_count_is_the_same_on_several_threads(self):
        self.write("big.umc", "Class C is Signals: s Vars: n, o  a -> a { - [n < 25 and emptyqueue] / n++ } "
                              "a -> b { - [n = 25] / o.s } end  p: C(o => q) q: C(o => r) r: C(o => p)")
        counts = [self.answer("check", "big.umc", "--count", "--threads", threads, status=0) for threads in (1, 3)]
        self.assertGreater(counts[0]["states"], 15000)
        self.assertEqual(*counts)

    def test_a_failure_is_told_in_the_model_s_terms(self):
        (result,) = self.answer("check", "lamp.umc", "AG [dark] false", status=1)["results"]
        run = result["counterexample"]
        self.assertEqual(run["trace"][1],
                         "lamp: warm -> on (line 2), sends OUT.lit(1,2), OUT.click  => {click,lit(1,2)}")
        self.assertEqual([line["state"] for line in run["story"] if "step" in line][0], "lamp in warm; n = 1")
        self.assertIn("  3. lamp: on -> off", self.fcva("check", "lamp.umc", "AG [dark] false").stdout)

    def test_a_formula_that_runs_out_of_memory_leaves_the_next_to_start_afresh(self):
        self.write("endless.fmc", "P(n) = inc(n).P(n + 1)\nSYS = P(0)")
        answer = self.answer("check", "endless.fmc", "AF {halt}", "EF {inc(4000)}", "--memory", "20M", status=3)
        self.assertEqual(verdicts(answer), ["unknown", "pass"])
        self.assertEqual(len(answer["warnings"]), 1)

    def test_the_json_fits_its_schema(self):
        schema = json.loads((ROOT / "doc/check.schema.json").read_text(), object_hook=lambda part: part | (
            {"additionalProperties": False} if "properties" in part else {}))
        self.write("family.vmc", "P = a(may).P + b(may).nil\nSYS = P")
        self.write("endless.umc", "Chart C is Vars: n  s -> s { - / n++ }")
        for arguments in [[LIFT, "--formulas", LIFT.with_suffix(".uctl"), "--count"],
                          ["lamp.umc", "EF powered", "pwered"],
                          ["family.vmc", "--products", "EF {b}"], ["lamp.umc", "("],
                          ["endless.umc", "AF FINAL", "--count", "--memory", "5M"]]:
            jsonschema.validate(self.answer("check", *arguments), schema)

    def test_bad_usage(self):
        self.write("lamp.txt", LAMP)
        self.write("empty", "-- nothing")
        self.write("p.slmc", "defproc P = a!().0; check P |= true;")
        for arguments, message in [
            (["check", "lamp.txt"], "--language"),
            (["check", "lamp.umc", "--language", "uml"], "umc|fmc"),
            (["check", "lamp.umc", "true", "--assert", "2"], "there is no formula 2"),
            (["check", "lamp.umc", "--formulas", "empty"], "holds no formula"),
            (["check", "lamp.umc", "true", "EF ("], "formula 2:1:"),
            (["check", "lamp.umc", "--products"], "no product family"),
            (["check", "lamp.umc", "true", "--set", "n=1"], "does not apply"),
            (["lint", "lamp.umc", "lamp.txt"], "lamp.txt:1:"),
            (["refine", "lamp.umc"], "fcva check"),
            (["refine", "lamp.umc", "p.slmc"], "makes names at run time"),
            (["export", "lamp.umc", "--to", "cspm"], "aut, dot or svg"),
            (["export", "lamp.umc", "lamp", "--to", "aut"], "no process"),
            (["export", "lamp.umc", "--observe", "clack"], "did you mean 'click'?"),
        ]:
            with self.subTest(arguments):
                self.assertIn(message, self.fcva(*arguments, status=2).stderr)
        self.fcva("lint", "lamp.umc", status=0)

    def test_exploring(self):
        lines = "lit\nstate\nback 2\nforward\n"
        answer = json.loads(self.fcva("explore", "lamp.umc", "--json", stdin=lines, status=0).stdout)
        outputs = [entry["output"] for entry in answer["transcript"]]
        self.assertIn("After step 2:\n   1  lamp: on -> off", outputs[1])
        self.assertEqual(outputs[2], "    lamp in on; n = 1\n    labels: powered\n")
        self.assertEqual(answer["run"]["trace"], ["lamp: off -> warm (line 2)"])
        for line in "dark", "2", "back":
            self.fcva("explore", "lamp.umc", stdin=line, status=2)

    def checked_while_exploring(self, path, *lines):
        output = self.fcva("explore", path, stdin="\n".join(lines), status=0).stdout
        return re.findall(r"^(pass|fail|unknown) ", output, re.MULTILINE)

    def test_the_explorer_checks_in_the_present_state(self):
        self.write("two.fmc", "P = a.b.P")
        self.write("two.cows", "let in p.a!<> | p.a?<>. p.b!<> | p.b?<> end")
        self.write("two.slmc", "defproc P = new n in (c!(n).n!() | d?());")
        for path, formula in (("lamp.umc", "powered"), ("two.fmc", "<b> true"), ("two.cows", "<b> true"),
                              ("two.slmc", "<n!> <d?> 0 and not @c")):
            asked, step = "check " + formula, "c!(n)" if path == "two.slmc" else "1"
            self.assertEqual(self.checked_while_exploring(path, asked, step, asked, "back", asked),
                             ["fail", "pass", "fail"], path)
        self.assertEqual(self.checked_while_exploring("two.slmc", "c!(n)", "check @c", "check P |= @c"),
                         ["fail", "pass"])

    def test_an_overflow_matters_only_where_the_other_states_do_not_decide(self):
        self.write("big.umc", "Chart C Vars: x := 1 Transitions: s -> s { - / OUT.v(x); x := x * 2 } end")
        self.write("big.fmc", "P(x) = v(x).P(x * 2)  SYS = P(1)")
        self.write("big.cows", "let in p.v!<1> | * [X] p.v?<X>. p.v!<X + X> end")
        for path in "big.umc", "big.fmc", "big.cows":
            decided = "EF {v(8)} true", "AG [v(1024)] false", "(AG not FINAL) or EF {v(64)} true"
            self.assertEqual(verdicts(self.answer("check", path, *decided, status=1)), ["pass", "fail", "pass"])
            for formula in "AG not FINAL", "EF FINAL", "EF {v(3)} true", "EG true", "AF FINAL":
                self.assertEqual(verdicts(self.answer("check", path, formula, status=2)), ["unknown"], formula)
        self.assertEqual(self.answer("check", "big.fmc", "--products", "EF {v(8)} true", status=2)["results"][0]
                         ["variants"], "all")

    def test_exporting(self):
        self.assertEqual(self.fcva("export", "lamp.umc", "--to", "aut", status=0).stdout,
                         aut((0, "tau", 1), (1, "click|lit(1,2)", 2), (2, "dark", 0)))
        self.assertEqual(self.fcva("export", "lamp.umc", "--to", "aut", "--observe", "lit", status=0).stdout,
                         aut((0, "lit(1,2)", 0)))
        picture = self.fcva("export", "lamp.umc", "--observe", "powered", status=0).stdout
        self.assertEqual(re.findall(r"label=(\"[^\"]*\"|\w+)", picture), ["0", '"1\\npowered"', "τ", "τ"])
        self.assertIn("served(2)", self.fcva("export", LIFT, "--observe", "served", "--to", "svg", status=0).stdout)


class Refinement(ProgramTest):
    def compare(self, specification, implementation, *options):
        return verdicts(self.answer("refine", specification, implementation, *options))

    def test_a_model_on_either_side(self):
        self.write("lamp.umc", LAMP)
        self.write("lamp.AUT", aut((0, "lit(1, 2)|click", 1), (1, "dark", 0)))
        self.write("lazy.aut", aut((0, "lit(1, 2)|click", 1), (1, "dark", 0), (1, "tau", 2)))
        self.assertEqual(self.compare("lamp.AUT", "lamp.umc") + self.compare("lamp.umc", "lamp.AUT"), ["pass"] * 6)
        self.assertEqual(self.compare("lamp.umc", "lazy.aut"), ["pass", "fail", "fail"])

    def test_a_family_is_compared_with_all_its_steps(self):
        self.write("family.vmc", "P = a(may).P + b.nil\nSYS = P")
        self.write("product.fmc", "P = a.a.b.nil\nSYS = P")
        self.fcva("export", "family.vmc", "-o", "family.aut", status=0)
        self.assertEqual(self.compare("family.aut", "family.vmc"), ["pass"] * 3)
        self.assertEqual(self.compare("family.vmc", "product.fmc"), ["pass", "fail", "fail"])

    def test_a_comparison_that_runs_out_of_memory_leaves_the_next_to_start_afresh(self):
        self.write("any.fmc", "S = a.S + b.S")
        self.write("endless.fmc", "P(x) = a.P(x + 1) + b.nil  S = P(0)")
        self.assertEqual(self.compare("any.fmc", "endless.fmc", "--memory", "10M"), ["unknown", "fail", "fail"])

    def test_a_finite_part_refutes_an_endless_implementation(self):
        self.write("endless.txt", "Chart C is Vars: n  s -> s { - / n++ }  s -> s { - [n = 5] / OUT.bad }")
        self.write("good.aut", aut((0, "good", 0)))
        (result,) = self.answer("refine", "good.aut", "endless.txt", "--language", "umc", "--model", "T",
                                "--memory", "200M", status=1)["results"]
        self.assertEqual(result["counterexample"]["trace"], ["bad"])

    def test_models_compare_as_their_aut_files_do(self):
        seen = set()
        for seed in range(12 * SCALE):
            random = Random(seed)
            edges = [(random.randrange(3), random.choice(["a", "b", "a|b", "tau"]), random.randrange(3))
                     for _ in range(7)]
            for name, some in ("spec", edges), ("impl", random.sample(edges, 5) + [(0, "a", 2)] * (seed % 2)):
                self.write(f"{name}.aut", aut(*some))
                self.write(f"{name}.umc", "Chart C is State Top = s0 " + " ".join(
                    f"s{s} -> s{t} {{ / {label.replace('|', ';').replace('tau', '')} }}" for s, label, t in some))
            expected = self.compare("spec.aut", "impl.aut")
            self.assertEqual(self.compare("spec.umc", "impl.umc"), expected, seed)
            seen.add(tuple(expected))
        self.assertGreater(len(seen), 2)

    def test_multi_actions_are_bags(self):
        for first, second, verdict in [("a|b(1|2)", "b(1|2)|a", "pass"), ("b(1|2)", "b(2|1)", "fail"),
                                       ("a|a", "a", "fail"),
                                       ("a(1, 2)", "a(1,2)", "fail"), ('c."a|b|c|d"', 'c."a|c|b|d"', "fail")]:
            self.write("first.aut", aut((0, first, 0)))
            self.write("second.aut", aut((0, second, 0)))
            self.assertEqual(self.compare("first.aut", "second.aut", "--model", "T"), [verdict], first)

    def test_what_mcrl2_would_misread_is_escaped(self):
        self.write("a.csp", 'channel c : {"a|b", ")", "%22"}\nP = c?x -> P\n')
        self.fcva("export", "a.csp", "P", "-o", "new.aut", status=0)
        labels = re.findall(r'^\(0, "([^"]*)", 0\)$', (self.folder / "new.aut").read_text(), re.M)
        self.assertCountEqual(labels, ["c.%22a%7Cb%22", "c.%22%29%22", "c.%22%2522%22"])
        self.write("plain.aut", aut((0, 'c."a|b"', 0), (0, 'c.")"', 0), (0, 'c."%22"', 0)))
        self.assertEqual(self.compare("plain.aut", "new.aut"), ["pass"] * 3)
