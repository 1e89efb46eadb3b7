"""The logic of UMC, FMC, VMC and CMC."""
import os
import re
from random import Random

import uctl
from program import ProgramTest

SCALE = int(os.environ.get("FCVA_TEST_SCALE", "1"))
HEADS, STATE_HEADS = {"a": 0, "b": 1, "c": 2}, {"p": 0, "q": 1}


def random_labels(random, heads):
    return frozenset((head, *(random.randrange(3) for _ in range(heads[head])))
                     for head in random.choices(sorted(heads), k=random.choice([0, 1, 1, 1, 2, 3])))


def random_system(random, size):
    steps = {state: [(random_labels(random, HEADS), random.randrange(size))
                     for _ in range(random.choice([0, 1, 1, 2, 2, 3, 3, 3] if state else [2, 3]))]
             for state in range(size)}
    return uctl.System(0, steps, {state: random_labels(random, STATE_HEADS) for state in steps})


def as_umc(system):
    transitions = [f"s -> s {{ - [x = {state}] / {''.join(f'OUT.{uctl.label_text(*each)}; ' for each in labels)}"
                   f"x := {target} }}" for state, steps in system.steps.items() for labels, target in steps]
    rules = [f"State m.x = {state} -> {uctl.label_text(*each)}"
             for state in system.steps for each in system.labels[state]]
    return "\n".join(["Class M is Vars: x:int; State Top = s", *transitions, "end M; Objects: m: M;",
                      "Abstractions { Action $e($*) -> $e($*)", *rules, "}"])


def as_fmc(system):
    """Step k of state s is on the channel `e_s_k`."""
    definitions = [f"S{state} = " + " + ".join([*(f"e_{state}_{k}.S{target}" for k, (_, target) in enumerate(steps)),
                                                "nil"]) for state, steps in system.steps.items()]
    rules = [f"Action e_{state}_{k} -> {uctl.label_text(*each)}" for state, steps in system.steps.items()
             for k, (labels, _) in enumerate(steps) for each in labels]
    return "\n".join([*definitions, "SYS = S0", "Abstractions { Action unused -> a", *rules, "}"])


class LogicTest(ProgramTest):
    def results(self, name, model, formulas, *options):
        listed = self.write("formulas", ";\n".join(formulas))
        answer = self.answer("check", self.write(name, model), "--formulas", listed, *options)
        self.assertEqual(len(answer.get("results", [])), len(formulas), answer.get("errors"))
        return answer["results"]

    def expect(self, model, verdicts, *options):
        results = self.results("model.fmc", model, list(verdicts), *options)
        self.assertEqual(dict(zip(verdicts, (result["verdict"] for result in results))), verdicts)


class RandomFormulas(LogicTest):
    def compare(self, name, model, system, formulas):
        results = self.results(name, model, [uctl.text(formula) for formula in formulas])
        for formula, result in zip(formulas, results):
            self.assertEqual(result["verdict"], "pass" if uctl.holds(system, formula) else "fail",
                             f"{result['name']}\n{model}")
        return results

    def test_labels_on_states_and_steps(self):
        for seed in range(12 * SCALE):
            random = Random(seed)
            system = random_system(random, random.randint(2, 9))
            maker = uctl.Formulas(random, HEADS, STATE_HEADS)
            self.compare("model.umc", as_umc(system), system, [maker.formula(1 + i % 4) for i in range(60)])

    def test_systems_that_take_several_rounds(self):
        for seed in range(SCALE):
            random = Random(seed)
            system = random_system(random, 500)
            maker = uctl.Formulas(random, HEADS, STATE_HEADS)
            formulas = [(prefix, maker.formula(2)) for prefix in ("AG", "EG") * 6]
            self.compare("model.umc", as_umc(system), system, formulas)

    def check_story(self, system, formula, story):
        """Its steps are a run, its loop closes, and what it says of closed subformulas is so."""
        parts = {uctl.text(part).strip("()"): part for part in uctl.subformulas(formula) if part[0] != "tau"}
        state, loop = 0, None
        for line in story:
            loop = state if line.get("starts_loop") else loop
            if step := re.match(r"e_(\d+)_(\d+)", line["text"]):
                self.assertEqual(int(step[1]), state)
                state = system.steps[state][int(step[2])][1]
            elif line["text"].endswith("step is possible here"):
                self.assertEqual(line["text"][0] == "a", bool(system.steps[state]))
            elif (claim := re.match(r"`(.*)` (holds|does not hold) here", line["text"])) and "Z" not in claim[1]:
                values = {name: int(value) for name, value in re.findall(r"%(\w) = (\d)", line["text"][claim.end():])}
                holding = uctl.where(system, parts[claim[1].strip("()")], values)
                self.assertEqual(state in holding, claim[2] == "holds", line["text"])
                self.claims += 1
        self.assertIn(loop, (None, state))

    def test_explanations_are_true(self):
        self.claims = 0
        for seed in range(10 * SCALE):
            random = Random(seed)
            system = random_system(random, random.randint(2, 12))
            formulas = [uctl.Formulas(random, HEADS).formula(2 + i % 3) for i in range(50)]
            for formula, result in zip(formulas, self.compare("model.fmc", as_fmc(system), system, formulas)):
                with self.subTest(seed=seed, formula=result["name"]):
                    run = result.get("counterexample") or result.get("witness") or {"story": []}
                    self.check_story(system, formula, run["story"])
        self.assertGreater(self.claims, 100)


class Examples(LogicTest):
    def test_grouping_and_short_forms(self):
        self.expect("P = a(1).b(2,3).P + c.nil", {
            "false and false or true": "fail", "false implies false -> false": "pass", "~true | TRUE": "pass",
            "AGEF {c} or false": "fail", "EF {c} and EF {b}": "pass", "<> <> <a>": "pass", "[] FINAL": "fail",
            "<a or c and tau>": "pass", "<c and a or c>": "pass", "<a()>": "fail", "<*(1)> <*(*,*)>": "pass",
            "[$e($v)] <b> <%e(%v)>": "pass", "[a($x)] [b($y,$z)] (%z = %x + %y)": "pass",
            "[a($x)] ((%x + 1) * 2 = 4 & 0 < %x -> %x >= 1)": "pass", "<b($x,$x)> | <a> <b($x,$x)>": "fail",
            "A[[a] <b> true U {c or b}]": "pass", "E[[[c]] FINAL {a} U <b>]": "pass", "min or max or A or E": "fail",
        })

    def test_a_finite_part_decides(self):
        self.expect("T(n) = left.T(n + 1) + right.U(n, 0) + [n = 30] back.T(0)\n"
                    "U(n, k) = up.U(n, 2 * k % 1000003) + down.U(n + 1, 2 * k % 1000003 + 1) + [n = 900] far.nil\n"
                    "SYS = T(0)", {
                        "EG not FINAL": "pass", "AF {far}": "fail", "E[true {left} U {back}]": "pass",
                        "A[true {left} U {left or right}]": "pass", "AG [back] false": "fail",
                        "E[true {right or down} U {far} FINAL]": "pass",
                        "AG not <left> <far> or EF {back}": "pass", "AG [left] not FINAL": "unknown",
                    }, "--memory", "30M")

    def test_long_runs_need_no_deep_recursion(self):
        (result,) = self.results("model.fmc", "N(k) = [k < 50000] up.N(k + 1)\nSYS = N(0)",
                                 ["AG EF FINAL and AF FINAL"])
        self.assertEqual((result["verdict"], result["states"]), ("pass", 50001))

    def test_a_counterexample_is_a_short_lasso(self):
        (result,) = self.results("model.fmc", "P = idle.P + ask(7).Q\nQ = wait.poll.Q + give(7).P\nSYS = P",
                                 ["AG [ask($n)] AF {give(%n)} true"])
        self.assertEqual([line["text"] for line in result["counterexample"]["story"]],
                         ["ask(7)", "`AF {give(%n)} true` does not hold here, with %n = 7", "wait", "poll"])
        self.assertEqual(result["counterexample"]["loop_start"], 1)

    def test_mistakes_have_a_place_and_a_remedy(self):
        model = self.write("model.fmc", "P = a(0).P")
        for formula, message in {
            "EF {a(%x)} true": ":1:7: error: nothing binds `%x`",
            "<a($x)> true and %x = 1": ":1:18: error: nothing binds `%x`",
            "<not a($x)> true": "cannot bind under `not`",
            "<a($x) or a> true": "cannot bind under `or`",
            "E[true {a($x)} U true]": "the first action of an until",
            "a($x)": "in the label of a state",
            "min Z: not Z": ":1:12: error: `Z` is negated",
            "max Z: (Z implies false)": "`Z` is negated",
            "AG {a} true": "only EX, AX, EF and AF take an action",
            "E[true true]": "expected `U` or `W`",
            "EF true AG true": "put `;` between two formulas",
            "true /* and": "never ends",
            "[a($x)] 1 / %x = 1": "division by zero",
            "not " * 600 + "true": "nested more than 500 deep",
            "".join(f"<a($x{i})>" for i in range(33)): "more than 32 variables",
        }.items():
            with self.subTest(formula=formula[:40]):
                errors = self.fcva("check", model, "--", formula, status=2).stderr
                self.assertIn(message, errors)
                self.assertIn("hint: ", errors)

    def test_a_misspelt_label_is_pointed_out(self):
        errors = self.fcva("check", self.write("model.fmc", "P = alarm.P"), "AG [alarn or arm or alarm] true").stderr
        self.assertEqual(re.findall(r"no label `(\w+)`", errors), ["alarn", "arm"])
