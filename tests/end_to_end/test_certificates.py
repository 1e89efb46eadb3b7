"""Forges each kind of node in a certificate, and compares the checker with the search on random formulas."""
import json
import os
import random
import shutil

import test_inference as lines
from diagrams import xmi
from forgery import ForgeryTest, result
from program import ROOT

INPUTS = ROOT / "tests/stored/0.2.0/every_rule/inputs"


def find(nodes, rule, *having):
    return next(node for node in nodes if node["rule"] == rule and all(node.get(field) for field in having))


def count_of(numbers):
    return sum(int(item.partition("*")[2] or 1) for item in numbers.split())


def zeros(numbers):
    return f"0*{count_of(numbers)}"


class CertificateTest(ForgeryTest):
    def assert_node_caught(self, rule, change, mention, *having):
        """`change` gets the first such node that has these fields, and all the nodes."""
        def forged(_, folder):
            path = folder / "certificates/nodes.json"
            content = json.loads(path.read_text())
            change(find(content["nodes"], rule, *having), content["nodes"])
            path.write_text(json.dumps(content))

        forged.__name__ = f"{rule}: {mention}"
        self.assert_caught(forged, mention)

    def assert_changes_caught(self, rows):
        for rule, having, fields, mention in rows:
            def change(node, _):
                node.update({name: value(node) if callable(value) else value for name, value in fields.items()})

            self.assert_node_caught(rule, change, mention, *having.split())

    def verify_every_rule(self):
        self.fcva("verify", INPUTS / "every_rule.cspt", INPUTS / "every_rule.cctl", "--report", "original", status=1)
        self.fcva("audit", "original", status=0)

    def test_forged_automata(self):
        self.verify_every_rule()
        self.assert_changes_caught([
            ("component", "", {"name": "client(0)"}, "other components|not closed"),
            ("component", "", {"name": "nobody"}, "a component that the model lacks"),
            ("monitor", "", {"claim": "Served(0)"}, "does not show this obligation"),
            ("replica", "", {"claim": "Served(1)"}, "not that of its original"),
            ("anything", "", {"events": ["no.such"]}, "an event that the model lacks"),
            ("product", "", {"states": lambda node: node["states"] - 1}, "not closed"),
            ("product", "", {"parts": [10 ** 6]}, "does not come before it"),
            ("product", "seeds observed", {"seeds": lambda node: f"1*{count_of(node['seeds'])}"}, "no ample set"),
            ("product", "seeds observed", {"observed": [], "seeds": "0*99"}, "does not show all the events"),
            ("product", "single", {"single": False}, "does not keep what the obligation is about"),
            ("product", "seeds lengths", {"lengths": lambda node: [zeros(node["lengths"][0])]}, "missing or wrong"),
            ("cycles", "", {"classes": lambda node: zeros(node["classes"]), "lengths": lambda node: [
                f"0 -*{count_of(node['classes']) - 1}"] * 2}, "no cycle|missing or wrong"),
            ("quotient", "", {"classes": lambda node: zeros(node["classes"])}, "no branching|missing or wrong"),
            ("quotient", "", {"classes": "0"}, "one number for each state"),
            ("quotient", "", {"rule": "magic"}, "no known rule"),
        ])

    def test_forged_judgements(self):
        self.verify_every_rule()
        all_zeros = {"lengths": lambda node: [zeros(numbers) for numbers in node["lengths"]]}
        self.assert_changes_caught([
            ("observed", "", {"parts": lambda node: node["parts"][:1] * 2}, "does not show this obligation"),
            ("observed", "", {"rule": "conjunction", "parts": []}, "a conjunct is none"),
            ("progress", "lengths", all_zeros, "missing or wrong"),
            ("going", "", all_zeros, "missing or wrong"),
            ("going", "", {"parts": lambda node: node["parts"][:1]}, "other components"),
            ("debts", "", {"debts": lambda node: [zeros(numbers) for numbers in node["debts"]]}, "cannot lower"),
            ("debts", "", {"disposal": []}, "cannot lower"),
            ("formula", "", all_zeros, "missing or wrong"),
            ("delay", "", {"lengths": lambda node: node["lengths"][:-1]}, "missing or wrong"),
        ])

        def cited(report, name):
            return report["obligations"][result(report, name)["proof"]["obligations"][0]]

        def failure_to_pass(report, _):
            result(report, "Never").update(verdict="pass", counterexample=None)
            cited(report, "Never")["verdict"] = "pass"

        def concealed(node, nodes):
            nodes[node["parts"][0]]["kept"] = []

        self.assert_caught(failure_to_pass, "the formula is false")
        self.assert_caught(lambda report, _: result(report, "Period").update(value=1), "another value")
        self.assert_caught(lambda report, _: cited(report, "Both")["assuming"].pop(), "a conjunct is none")
        self.assert_caught(lambda report, _: cited(report, "Served(0)").update(strict=True), "other components or mon")
        self.assert_caught(lambda report, _: report["certificates"].pop(0), "neither has a certificate")
        self.assert_node_caught("debts", concealed, "concealed an event|missing or wrong")

    def test_a_certificate_for_another_model(self):
        """The nodes are all in order, but the server is late."""
        self.verify_every_rule()

        def slower(report, folder):
            model = folder / "inputs/every_rule.cspt"
            model.write_text(model.read_text().replace("req.i -> Ponder(i)", "req.i -> I(2) -> Ponder(i)"))
            path = folder / "certificates/nodes.json"
            content = json.loads(path.read_text())
            find(content["nodes"], "product")["states"] = 100
            path.write_text(json.dumps(content))

        self.assert_caught(slower, "a trace that the specification lacks")

    def test_forged_lemmas(self):
        """Inferred lemmas bound the queues of a line, and a chain of them bounds its delay."""
        stages = [lines.capsule("Source", lines.timer(4, "Every"), "", lines.SEND),
                  lines.capsule("S", "", lines.timer(2), lines.SEND)]
        self.fcva("verify", self.write("model.uml", xmi(lines.line(stages, ["Source", "S", "S", "S", "S"]))),
                  self.write("model.cctl", "system { require Through: AG (s0.out!item -> AF[0s,6s] s4.in?item) }"),
                  "--contracts", "kept.cctl", "--report", "original", status=0)
        self.fcva("audit", "original", status=0)

        def step(report, by):
            return next(each for item in report["obligations"] for each in item.get("steps", []) if each["by"] == by)

        def weaker_monitor(_, folder):
            with (folder / "generated/lemmas.cspt").open("a") as file:
                file.write("Extra = STOP\n")

        self.assert_changes_caught([
            ("product", "known", {"parts": lambda node: node["parts"][:-1] + [0]}, "no monitor of its events"),
            ("monitor", "also", {"process": "monitor"}, "obligation"),
            ("monitor", "also", {"also": ["no.such"]}, "an event that the model lacks"),
            ("absent", "", {"parts": lambda node: [node["parts"][0] - 1]}, "obligation"),
        ])
        self.assert_caught(lambda report, _: step(report, "chain")["assuming"].pop(1), "form no chain")
        self.assert_caught(lambda report, _: step(report, "receptiveness")["assuming"].pop(), "other components or mon")
        self.assert_caught(lambda report, _: report["inferred"][0]["proof"].update(verdict="fail"), "does not follow")
        self.assert_caught(weaker_monitor, "lemmas.cspt")

    def test_certificates_of_format_1(self):
        shutil.copytree(ROOT / "tests/stored/0.1.0/circular", self.folder / "original")

        def changing(change):
            def certificate(report, folder):
                path = folder / report["certificates"][0]["path"]
                content = json.loads(path.read_text())
                change(content)
                path.write_text(json.dumps(content))
            return certificate

        self.assert_caught(changing(lambda content: content["pairs"].pop()), "not closed")
        self.assert_caught(changing(lambda content: content["pairs"].append([0, 0, 9])), "cannot take")
        self.assert_caught(changing(lambda content: content["pairs"].append([-1, "x"])), "cannot be read")
        self.assert_caught(changing(dict.clear), "cannot be read")

    def test_random_formulas_and_queries(self):
        """The search and the checker each decide them, and `verify` writes no report if they differ."""
        for seed in range(4 * int(os.environ.get("FCVA_TEST_SCALE", 1))):
            chance = random.Random(seed)
            claims = [f"require F{i}: {chance.choice(['AG', 'EF', 'AX[0]'])} ({formula(chance, 3)})" for i in range(60)]
            claims += [f"query Q{i}: {chance.choice(['min', 'max'])} delay from {chance.choice(ATOMS)} to "
                       f"{chance.choice(ATOMS)}" for i in range(10)]
            requirements = "prop p = from a to b\nprop q = from c to a initially true\nsystem {\n" + "\n".join(claims)
            with self.subTest(seed):
                results = self.answer("verify", self.write("model.cspt", model(chance)),
                                      self.write("model.cctl", requirements + "\n}"), "--report", "out")["results"]
                self.assertEqual([item["name"] for item in results if not item["confirmed"]], [])
                self.assertEqual({item["verdict"] for item in results}, {"pass", "fail"})


ATOMS = ["a", "b", "c", "p", "q", "!p", "(a | c)"]


def model(chance):
    """Two components that share `b`, and in which time cannot stop."""
    def states(name, events, urgent):
        def branch():
            event, target = chance.choice(events), f"{name}{chance.randrange(4)}"
            return chance.choice([f"{event} -> {target}", f"I({chance.randint(1, 3)}) -> {target}",
                                  f"{event} -> I(1) -> D({chance.randrange(3)}).{urgent} -> {target}"])

        return [f"{name}{i} = ({branch()}) {chance.choice(['[]', '[]', '|~|'])} ({branch()})" for i in range(4)]

    return "\n".join(["channel a, b, c, d, e", *states("P", "abd", "a"), *states("Q", "bce", "c"),
                      "component left = P0 outputs {a, b} labels {d}",
                      "component right = Q0 inputs {b} labels {c, e}"])


def formula(chance, depth, variables=()):
    """Variables stand only where the formula is monotone in them."""
    if depth == 0:
        return chance.choice(ATOMS + 3 * list(variables))

    def operand(scope=variables):
        return f"({formula(chance, chance.randrange(depth), scope)})"

    path, low = chance.choice("AE"), chance.choice([0, 0, 1, 2, 19])
    bound = chance.choice(["", f"[{low},inf]", f"[{low},{low + chance.randrange(4)}]"])
    variable = f"Z{len(variables)}"
    return chance.choice([
        lambda: f"{path}{chance.choice('FG')}{bound} {operand()}",
        lambda: f"{path}[{operand()} {chance.choice('UWR')}{bound} {operand()}]",
        lambda: f"{path}[{operand(())} {chance.choice('CS')}[{low}] {operand()}]",
        lambda: f"{path}X[{low}] {operand()}",
        lambda: f"{chance.choice(['[a]', '<b>', '<tock>', '[{b, c}]'])} {operand()}",
        lambda: f"{operand()} {chance.choice('&|')} {operand()}",
        lambda: f"{operand(())} {chance.choice(['->', '<->'])} {operand(())}",
        lambda: f"{chance.choice(['min', 'max'])} {variable} . {operand((*variables, variable))}",
    ])()
