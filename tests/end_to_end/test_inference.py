"""Lemmas that nobody wrote: they are true, they can be kept, and they give the verdicts of the unreduced whole."""
import collections
import os
import random

from diagrams import xmi
from verifying import VerifyTest

ROUNDS = 10 * int(os.environ.get("FCVA_TEST_SCALE", 1))
SEND = "out.item().send();"


def timer(seconds, verb="In"):
    return f"t.inform{verb}(UMLRTTimespec({seconds}, 0));"


def capsule(name, start, on_item, on_timeout):
    return [
        f"capsule {name}",
        "port in takes item",
        "port out sends item",
        "timer t",
        f"* -> A do {{{start}}}",
        f"A -> A internal on in.item do {{{on_item}}}",
        f"A -> A internal on t.timeout do {{{on_timeout}}}",
    ]


def line(capsules, names, closed=False):
    diagram = ["capsule Top", *(f"part s{i} {name}" for i, name in enumerate(names))]
    diagram += [f"connect s{i}.out s{(i + 1) % len(names)}.in" for i in range(len(names) - 1 + closed)]
    return "\n".join(diagram + [row for each in capsules for row in each]) + "\n"


def network(chance):
    """A line behind a periodic source, or a ring with one token. Stages may dither, lose items or double them."""
    count, closed = chance.randint(3, 4), chance.random() < 0.3
    start = timer(chance.randint(1, 2)) if closed else timer(chance.randint(2, 4), "Every")
    capsules = [capsule("S0", start, timer(1), chance.choice([SEND, SEND, f"if (rand() % 2) {SEND}"]))]
    for i in range(1, count):
        work = chance.choice([SEND, timer(1), timer(2), timer(3), timer("1 + rand() % 2")])
        finish = chance.choice([SEND] * 6 + [f"if (rand() % 2) {SEND}"] + [SEND + SEND] * (not closed))
        capsules.append(capsule(f"S{i}", "", work, finish))
    last = f"s{count - 1}"
    claims = [f"AG (s0.out!item -> AF[0s,{time}s] {last}.in?item)" for time in range(6)]
    claims += [f"AG [{last}.in?item] AG[0s,{time}s] !{last}.in?item" for time in range(3)] + ["deadlock free"]
    lines = "".join(f"require C{i}: {claim}\n" for i, claim in enumerate(claims))
    options = ["--queue", chance.randint(1, 3), "--timers", chance.randint(1, 3), "--tick", "1s"]
    return line(capsules, [f"S{i}" for i in range(count)], closed), f"system {{\n{lines}}}\n", options


def outcomes(answer):
    conditions = {condition["name"]: condition["holds"] for condition in answer["side_conditions"]}
    verdicts = {result["name"]: result["verdict"] for result in answer["results"]}
    return conditions | (verdicts if conditions["bounds-respected"] else {})


class Inference(VerifyTest):
    def kept(self):
        return (self.folder / "kept.cctl").read_text()

    def test_lemmas_agree_with_the_unreduced_whole(self):
        seen = collections.Counter()
        for seed in range(ROUNDS):
            diagram, requirements, options = network(random.Random(seed))
            with self.subTest(seed=seed):
                inferred = self.verify(diagram, requirements, [*options, "--contracts", "kept.cctl"])
                whole = self.verify(diagram, requirements + self.kept(), [*options, "--whole", "--no-reduce"])
                lemmas = [result["verdict"] for result in whole["results"][len(inferred["results"]) :]]
                self.assertEqual(len(lemmas), len(inferred.get("inferred", [])))
                self.assertNotIn("fail", lemmas)
                self.assertLessEqual(outcomes(inferred).items(), outcomes(whole).items())
                for obligation in inferred["obligations"]:
                    seen.update((step["kind"], step["by"]) for step in obligation.get("steps", []))
        rules = [("traces", "chain"), ("traces", "reduction"), ("bounds", "reduction"), ("timelock", "receptiveness")]
        for rule in rules:
            self.assertGreater(seen[rule], 0, rule)

    def test_a_long_line_needs_no_contract(self):
        source = capsule("Source", timer(4, "Every"), "", f"if (rand() % 2) {SEND}")
        capsules = [source, capsule("S", "", timer(2), SEND)]
        claim = "require {}: AG (s0.out!item -> AF[0s,{}s] s60.in?item)\n".format
        requirements = f"system {{\n{claim('Through', 118)}{claim('Sooner', 117)}}}\n"
        answer = self.verify(line(capsules, ["Source"] + ["S"] * 60), requirements, ["--report", "out"])
        through, sooner = answer["results"]
        self.assertEqual((through["verdict"], through["method"], sooner["verdict"]), ("pass", "compositional", "fail"))
        self.assertIn("It would hold with a bound of 118 s.", sooner["notes"])
        formulas = [lemma["formula"] for lemma in answer["inferred"]]
        self.assertIn("AG [s7.out!item] AG[0,3s] !s7.out!item", formulas)
        self.assertIn("AG (s7.out!item -> AF[0,2s] s8.out!item)", formulas)
        self.assertIn("s8.out!item follows s7.out!item within 2 s", (self.folder / "out/report.html").read_text())

    def test_the_missing_assumption_is_suggested(self):
        capsules = [capsule("Source", timer(4, "Every"), "", SEND), capsule("S", "", SEND, "")]
        diagram = line(capsules, ["Source", "S", "S"])
        requirements = "component s1 { guarantee Paces: AG [out!item] AG[0s,2s] !out!item }\n"
        (result,) = self.verify(diagram, requirements, ["--contracts", "kept.cctl"])["results"]
        self.assertEqual((result["verdict"], result["local"]), ("pass", "fail"))
        self.assertEqual([each["formula"] for each in result["suggested"]], ["AG [s1.in?item] AG[0,2s] !s1.in?item"])
        results = self.verify(diagram, requirements + self.kept())["results"]
        self.assertEqual({result["verdict"] for result in results}, {"pass"})
        self.assertEqual(results[0]["local"], "pass")

    def test_a_script_gets_lemmas_too(self):
        model = self.write(
            "m.cspt",
            "channel c : {0..2}.Bool\n"
            "Source = I(3) -> (D(0).c.0.true -> Source |~| D(0).c.0.false -> Source)\n"
            "Stage(i) = c.i?x -> I(1) -> D(0).c.(i + 1).x -> Stage(i)\n"
            "component source = Source outputs {| c.0 |}\n"
            "component stage(i : {0..1}) = Stage(i) inputs {| c.i |} outputs {| c.(i + 1) |}\n",
        )
        requirements = self.write("m.cctl", "system { require R: AG (c.0 -> AF[0,2] c.2) }")
        answer = self.answer("verify", model, requirements, "--contracts", "kept.cctl", status=0)
        self.assertIn("AG [{c.1.false, c.1.true}] AG[0,2] !{c.1.false, c.1.true}", self.kept())
        kept = self.answer("verify", model, "kept.cctl", "--whole", status=0)
        self.assertEqual(len(kept["results"]), len(answer["inferred"]))

    def test_the_requirements_are_not_overwritten(self):
        model = self.write("m.uml", xmi(line([capsule("S", "", SEND, "")], ["S", "S"])))
        text = "system { require Time: timelock free }"
        done = self.fcva("verify", model, self.write("m.cctl", text), "--contracts", "m.cctl", status=2)
        self.assertIn("it is an input of this command", done.stderr)
        self.assertEqual((self.folder / "m.cctl").read_text(), text)
