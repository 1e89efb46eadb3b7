"""Networks of FMC and families of VMC."""
import os
import re
from random import Random

import uctl
from fmc_nets import HEADS, Family
from program import ROOT, ProgramTest

SCALE = int(os.environ.get("FCVA_TEST_SCALE", "1"))


def picks(condition, product):
    return eval(re.sub(r"\b(?!and\b|or\b|not\b)\w+", lambda name: str(name[0] in product), condition))


class FamilyTest(ProgramTest):
    def check(self, model, *arguments, status=None):
        return self.answer("check", self.write("model.vmc", model), *arguments, status=status)

    def expect(self, model, verdicts):
        results = self.check(model, *verdicts)["results"]
        self.assertEqual(dict(zip(verdicts, (result["verdict"] for result in results))), verdicts)


class RandomFamilies(FamilyTest):
    def compare(self, family, steps, formulas):
        answer = self.check(family.text(), "--products", *map(uctl.text, formulas))
        if not family.is_coherent(steps):
            self.assertIn("both optional and mandatory", str(answer["errors"]))
            return
        whole, products = family.labelled(steps), family.products(steps)
        self.assertCountEqual(map(frozenset, answer["products"]), products)
        self.assertEqual(len(answer["results"]), len(formulas))
        for formula, result in zip(formulas, answer["results"]):
            holding = {chosen for chosen, product in products.items() if uctl.holds(product, formula)}
            self.assertEqual((result["verdict"], result["variants"]), (
                "pass" if uctl.holds(whole, formula) else "fail",
                "none" if not holding else "all" if len(holding) == len(products) else "some"), result["name"])
            if result["variants"] == "some":
                self.mixed += 1
                self.assertEqual({chosen for chosen in products if picks(result["holds_in"], chosen)}, holding)

    def test_verdicts_products_and_variants(self):
        self.mixed = 0
        for seed in range(70 * SCALE):
            random = Random(seed)
            family = Family(random, is_net=seed % 3 > 0)
            maker = uctl.Formulas(random, HEADS, signs=("", "", "#"))
            if steps := family.explore(most_states=60):
                with self.subTest(seed=seed, model=family.text()):
                    self.compare(family, steps, [maker.formula(1 + i % 3) for i in range(12)])
        self.assertGreater(self.mixed, 15)


class Networks(FamilyTest):
    def test_all_operands_take_a_listed_step_together(self):
        self.expect("A = m(1,?y,?z).a(y,z).nil  B = m(?x,2,?z).nil + m(5,5,5).nil  C = m(?x,?y,3).nil\n"
                    "net SYS = A /m/ B /m/ C", {"AX {m(1,2,3)} AX {a(2,3)} FINAL": "pass"})
        self.expect("S = !m(1).nil  R = ?m(?x).got(x).nil  net SYS = (R // S // R) \\ m",
                    {"AT AX {got(1)} FINAL": "pass"})

    def test_a_process_does_not_shake_its_own_hand(self):
        self.expect("P = !a.nil + ?a.nil  net SYS = P \\ a", {"FINAL": "pass"})

    def test_rules_see_the_modality_and_the_sign(self):
        self.expect("P = a(may,1).!b(2).c.tau(may).P\n"
                    "Abstractions { Action a($m,$x) -> req($m,$x)  Action !b(*,$x) and $x > 1 -> big  Action b -> no }",
                    {"<req(may,1) and may> <big and not no> <tau> <tau and may and not *>": "pass"})
        self.expect("P = a(1,2).P  Abstractions { Action a -> all($*)  Action a(must,*) -> rest($*) }",
                    {"<all(must,1,2) and rest(1,2)>": "pass"})

    def test_arithmetic(self):
        answer = self.check("P = v(2*3+4, 10-3-2, -7/2, -7 mod 2, 7 % -2, 1+2*3).nil", "<v(10,5,-3,1,-1,7)>", status=0)
        self.assertEqual(str(answer["warnings"]).count("usual precedence"), 2)

    def test_dead_values_and_repeated_steps_do_not_count(self):
        answer = self.check("P = a(?x).b.P  Q = a(1).Q + a(2).Q + a(2).Q  net SYS = P /a/ Q", "--count")
        self.assertEqual((answer["states"], answer["transitions"]), (2, 3))

    def test_a_file_as_an_editor_saved_it(self):
        self.expect("\ufeff-- café\r\nP = thé;\u00a0stop.stop /* \r\n */\r\nNET SYS = P\r\n",
                    {"<thé> <stop> FINAL": "pass"})

    def test_long_terms_and_chains_of_calls(self):
        calls = "".join(f"P{i} = P{i + 1} + P{i + 1}\n" for i in range(5000))
        model = f"{calls}P5000 = {'a.' * 20000}nil{' + b.nil' * 20000}\nSYS = P0"
        self.assertEqual(self.check(model, "--count")["states"], 20001)

    def test_a_fault_that_no_run_reaches_is_none(self):
        self.expect("P(n) = a.b(1/n).nil  Q = c.Q  net SYS = P(0) /a/ Q", {"AG <c>": "pass"})

    def test_misspelt_channels_are_pointed_out(self):
        errors = self.fcva("check", self.write("m.fmc", "P = go.Go.P  net N = P /og/ P"), "--count", status=0).stderr
        self.assertRegex(errors, r"(?s)`Go` differs from another.*no action is on the channel `og`")

    def test_mistakes_have_a_place_and_a_remedy(self):
        doubling = "".join(f"net N{i + 1} = N{i} // N{i}\n" for i in range(40))
        for model, message in {
            "": "expected a definition",
            "P = a.Q": ":1:7: error: `Q` is not defined",
            "P = a(may)": "needs a `.`",
            "P = a.P\nP = b.P": ":2:1: error: `P` is already defined on line 1",
            "P = Q + a.P\nQ = [1 = 1] P": "can call itself before any action",
            "net N = N": "a part of itself",
            "P = a.P  net N = P  Q = N": "a term cannot become one",
            "P(x) = a.P  SYS = P(1)": "takes 1 arguments, but is given 0",
            "P(x) = a.P(x)": "cannot have parameters",
            "P(x) = a(?x).nil": "`x` is already bound",
            "P = a(?x,x).nil": "no value until",
            "P = a(1).a.P": "`a` has 0 arguments here, but 1 on line 1",
            "P = a(1).b.P  net N = P[a/b]": "`b` has 0 arguments, but `a` has 1",
            "P = a(1,may).P": "only be the first",
            "P = a.P  SYS = P // P": "only a net has parallel parts",
            "P = a.P  net N = P /a/ P // P": "another list",
            "P = !a.P  net N = P /a/ P /a/ P": "more than two operands",
            "P = a.P  net N = P /tau/ P": "internal",
            "P = a.a(may).P  net N = P": "`a` is both optional and mandatory",
            "P(n) = a(1/n).P(n - 1)  SYS = P(2)": ":1:10: error: division by zero",
            "P(n) = a.P(n * n)  SYS = P(2)": "does not fit in 64 bits",
            "P = a(red + 1).P": "no number",
            "P = a.P  Abstractions { State a -> b }": "have no labels",
            "P = a.P  Abstractions { Action a -> b($x) }": "nothing in this rule binds `$x`",
            "P = a.b.P  Constraints { a AND b }": "expected ALT, OR",
            "P = a(" + "(" * 9 + "1" + ("+1" * 99 + ")") * 9 + ").P": "more than 500 operators",
            "P = " + "(" * 600: "nested more than 500 deep",
            f"P = a.P  net N0 = P\n{doubling}": "more than 1000 sequential components",
        }.items():
            with self.subTest(model=model[:50]):
                errors = self.fcva("check", self.write("model.fmc", model), "--count", status=2).stderr
                self.assertIn(message, errors)
                self.assertIn("hint: ", errors)


class Products(FamilyTest):
    def variants(self, answer):
        return [result.get("holds_in", result["variants"]) for result in answer["results"]]

    def test_thirty_options_are_not_listed(self):
        model = "".join(f"S{i} = o{i}(may).S{i + 1} + skip.S{i + 1}\n" for i in range(30)) + "S30 = end.S0\nSYS = S0"
        each_pair = " and ".join(f"EF {{o{i} or o{i + 1}}} true" for i in range(0, 30, 2))
        answer = self.check(model, "--products", "AG AF {end}", "EF {o7} EF {o29}", "not EF FINAL", each_pair, status=0)
        self.assertEqual((answer["product_count"], "products" in answer), (2 ** 30, False))
        self.assertEqual(self.variants(answer), [
            "all", "o7 and o29", "all", " and ".join(f"(o{i} or o{i + 1})" for i in range(0, 30, 2))])

    def test_options_that_constrain_each_other_from_afar(self):
        model = "P = " + " + ".join(f"{name}{i}(may).P" for name in "ab" for i in range(40))
        constraints = " ".join(f"a{i} IFF b{i}" for i in range(40))
        answer = self.check(f"{model} Constraints {{ {constraints} }}", "--products", "<a3> implies <b3>", status=0)
        self.assertEqual((answer["product_count"], self.variants(answer)), (2 ** 40, ["all"]))

    def test_a_condition_without_a_short_form(self):
        model = "".join(f"S{i} = o{i}(may).S{i + 1} + skip.S{i + 1}\n" for i in range(16)) + "S16 = nil\nSYS = S0"
        option, no_option = "<not skip>", "[not skip] false and <skip>"
        even = f"min E: (FINAL or ({no_option} E) or {option} min O: (({no_option} O) or {option} E))"
        (condition,) = self.variants(self.check(model, "--products", even))
        self.assertRegex(condition, r"^#1, where #1 = if o0 then #2 else #3; #2 = if o1 then #4 else #5; "
                                    r"#3 = if o1 then #5 else #4; .* #31 = if o15 then \w+ else \w+$")

    def test_a_family_without_products_is_pointed_out(self):
        answer = self.check("P = a.b.P  Constraints { a EXC b }", "--products", "true")
        self.assertEqual((answer["products"], self.variants(answer)), ([], ["none"]))
        self.assertIn("no product of this family", str(answer["warnings"]))

    def test_the_worked_examples(self):
        for name, expected in {"fmc/link.fmc": "pass pass pass fail", "fmc/lift.vmc": "pass fail pass pass"}.items():
            model = ROOT / "models" / name
            results = self.answer("check", model, "--formulas", model.with_suffix(".uctl"))["results"]
            self.assertEqual([result["verdict"] for result in results], expected.split())
