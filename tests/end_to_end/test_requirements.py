"""Requirements as users write them: the manual's examples, explanations, and models too large to explore."""
import re

from program import ROOT, ProgramTest

LAMP = """channel on, off
Lamp = D(0).on -> I(2) -> D(0).off -> I(3) -> Lamp
component lamp = Lamp outputs {on, off}
"""


def outcome(result):
    if result.get("vacuous"):
        return "vacuous"
    return str(result["value"]) if result.get("kind") == "query" else result["verdict"]


def words(result):
    return " / ".join((result.get("counterexample") or result["witness"])["explanation"])


class ManualTest(ProgramTest):
    def run_page(self, name):
        checked = 0
        page = (ROOT / "doc/reference" / name).read_text()
        for language, text in re.findall(r"^```(\w+)\n(.*?)^```", page, re.M | re.S):
            path = self.write(f"example.{language}", text)
            if language == "csp":
                expected = re.findall(r"^assert.*-- (\w+)$", text, re.M)
                self.assertEqual([outcome(r) for r in self.answer("refine", path)["results"]], expected)
            elif language == "cctl":
                expected = dict(re.findall(r"^ +(?:assume|guarantee|require|query) +(\w+).*-- (\w+)$", text, re.M))
                for options in ([], ["--whole"]):
                    results = self.answer("verify", "example.cspt", path, *options)["results"]
                    self.assertEqual({(r["name"].split("(")[0], outcome(r)) for r in results}, set(expected.items()))
            checked += language != "cspt"
        self.assertGreater(checked, 0)

    def test_the_reference(self):
        self.run_page("requirements.md")

    def test_the_recipes(self):
        self.run_page("recipes.md")


class FormulaTest(ProgramTest):
    def verify(self, model, requirements):
        answer = self.answer("verify", self.write("model.cspt", model), self.write("needs.cctl", requirements))
        return {result["name"]: result for result in answer["results"]}

    def decide(self, name, script, *formulas):
        assertions = "".join(f'assert P |= CCTL: "{formula}"\n' for formula in formulas)
        return self.answer("refine", self.write(name, script + assertions), "--timeout", 100)["results"]

    def test_explanations_say_what_failed_and_when(self):
        results = self.verify(LAMP, """prop lit = from on to off
            system {
              require Late: whenever off then on within 2
              require Dark: AG (on -> AG[0,2] lit)
              require Nested: AG (on -> A[lit U[0,5] (off & AF[0,1] on)])
              require Some: EF[3,9] (on & EF off)
            }""")
        self.assertEqual(results["Late"]["expansion"], "AG (off -> AF[0,2] on)")
        self.assertEqual(words(results["Late"]), "off at 2; on was due by 4 and had not come")
        self.assertIn("the bound [0,3] would hold", " ".join(results["Late"]["notes"]))
        self.assertEqual(words(results["Dark"]), "on at 0; lit does not hold at 2, which breaks AG[0,2] lit")
        self.assertIn("off at 2; on was due by 3 and had not come", words(results["Nested"]).replace(" / ", "; "))
        self.assertEqual(words(results["Some"]), "on at 5; off at 7")

    def test_a_liveness_failure_has_its_loop(self):
        result, = self.decide("loop.csp", "channel a, b, c\nP = a -> Q\nQ = b -> Q [] c -> P\n", "AG (a -> AF c)")
        run = result["counterexample"]
        self.assertEqual((run["trace"], run["loop_start"]), (["a", "b"], 1))

    def test_a_run_ends_in_the_state_that_its_explanation_speaks_of(self):
        for choice in ("Busy |~| Dead", "Dead |~| Busy"):
            model = f"channel a, b\nBusy = b -> Busy\nDead = a -> Dead\nP = a -> ({choice})\n"
            runs = [self.decide("m.cspt", model, "AG EF b")[0]["counterexample"]]
            files = (self.write("c.cspt", model + "component it = P outputs {a, b}\n"),
                     self.write("c.cctl", "system { require R: AG EF b }"))
            runs += [self.answer("verify", *files, *how)["results"][0]["counterexample"] for how in ([], ["--whole"])]
            self.assertEqual([run["parts"][0]["state"] for run in runs], ["Dead"] * 3)

    def test_zeno_runs_do_not_count(self):
        results = self.decide("zeno.cspt", "channel a, b\nP = D(0).a -> P [] D(0).b -> STOP\n", "AF b", "EG !b")
        self.assertEqual([result["verdict"] for result in results], ["pass", "fail"])

    def test_an_endless_model_still_gives_answers(self):
        script = "channel up, three\nP = C(0)\nC(n) = up -> C(n + 1) [] n == 3 & three -> C(n)\n"
        for name in ("counter.csp", "counter.cspt"):
            results = self.decide(name, script, "EF three", "AG !three", "AF three" if name.endswith("t") else "AF up",
                                  "min Z . <three> true | <up> Z", "AG AF up")
            self.assertEqual([result["verdict"] for result in results],
                             ["pass", "fail", "fail" if name.endswith("t") else "pass", "pass", "fail"])

    def test_large_bounds_add_no_states(self):
        results = self.decide("lamp.cspt", LAMP + "P = Lamp\n", "AG (on -> AF[0,1000000000] off)",
                              "AF[999999997,999999997] off", "EF[999999998,999999999] off", "AG[999999999,inf] EF on")
        self.assertEqual([result["verdict"] for result in results], ["pass", "pass", "fail", "pass"])
        self.assertLess(max(result["states"] for result in results), 20)

    def test_a_late_window_need_not_remember_each_request(self):
        self.write("m.cspt", "channel req, beat\nHeart = I(5) -> D(0).beat -> Heart\n"
                             "component it = Heart ||| RUN({req}) inputs {req} outputs {beat}\n")
        self.write("m.cctl", """component it { guarantee Own: AG (req -> AF[40,44] beat) }
            system { require Wide: AG (req -> AF[60,64] beat) require Narrow: AG (req -> AF[60,63] beat) }""")
        for how in ([], ["--whole"]):
            results = self.answer("verify", "m.cspt", "m.cctl", "--timeout", 100, "--threads", 1, *how)["results"]
            self.assertEqual([result["verdict"] for result in results], ["pass", "pass", "fail"])
            self.assertNotEqual(results[0].get("local_failures"), "pass", "no [F= check was made")

    def test_a_translation_is_checked_by_refine_whatever_the_model_calls_things(self):
        model = self.write("model.cspt", """channel e, s, ok, t, first, wrong : {0..4}
            channel union, Union, diff, member, empty : {0..4}
            T_It = e?x -> D(2).ok!x -> T_It
            component it = T_It inputs {| e |} outputs {| ok, s, t, first, wrong, union |}
            """)
        needs = self.write("needs.cctl", """component it {
            guarantee It "-} {- \\" ": forall x : {0..4} . AG (e.x -> AF[0,10000] ok.x)
            guarantee Slow: AG (e -> AF[0,1] ok) }""")
        self.fcva("translate", model, needs, "-o", "checks.cspt", status=0)
        results = self.answer("refine", "checks.cspt")["results"]
        self.assertEqual([result["verdict"] for result in results], ["pass", "pass", "fail", "fail"])

    def test_a_file_from_another_editor_means_the_same(self):
        text = ("prop \u00e9clair\u00e9 = from on to off\r\n"
                "system {\r\n\trequire A :\u00a0AG(on \u2192 \u00e9clair\u00e9)\r\n}")
        self.assertEqual(self.verify(LAMP, "\ufeff" + text)["A"]["verdict"], "pass")

    def test_a_faulty_formula_in_a_script_is_an_error_at_its_place(self):
        path = self.write("bad.csp", 'channel coin\nassert STOP |= CCTL: "AG !coim"\n')
        self.assertRegex(self.fcva("refine", path, status=2).stderr, r"(?s)bad.csp:2:27: error: .*coin")
