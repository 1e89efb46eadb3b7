"""The engine and the reference interpreter share the evaluator; this checks timed processes without it."""
import os
import random

from program import ProgramTest
from timed_rules import Rules, can_always, generate, text

ROUNDS = 150 * int(os.environ.get("FCVA_TEST_SCALE", 1))


def untimed(name, automaton):
    """The automaton in plain CSP. `step` is to be hidden."""
    for state, steps in enumerate(automaton):
        offers = [
            "SKIP" if label == "tick" else f"{label} -> {name}({after})" for label, after in steps if label != "tau"
        ]
        taus = [f"step -> {name}({after})" for label, after in steps if label == "tau"]
        yield f"  {name}({state}) = {' [] '.join(offers + taus) or 'STOP'}"


class TimedRules(ProgramTest):
    def case(self, seed):
        """The lines of a script, and its assertions with their verdicts."""
        chance, names = random.Random(seed), (f"P{seed}", f"Q{seed}")
        definitions = {name: generate(chance, ["a", "b", "c"], names, chance.randint(2, 5)) for name in names}
        automaton = Rules(definitions).automaton(("call", names[0]), 300)
        if automaton is None:
            return [], []
        process, model = f"S{seed}", f"(M{seed}(0) \\ {{step}})"
        lines = [f"{name} = {text(term)}" for name, term in definitions.items()]
        lines += [f"{process} = * >< u -> * >< v -> {names[0]}", "Untimed {", *untimed(f"M{seed}", automaton), "}"]
        return lines, [
            *(
                (f"{left} {relation} {right}", True)
                for relation in ("[F=", "[FD=")
                for left, right in ((process, model), (model, process))
            ),
            (f"{process} :[timelock free]", can_always(automaton, lambda label: label == "tock")),
            (f"{process} :[deadlock free]", can_always(automaton, lambda label: label not in ("tock", "tau"))),
        ]

    def test_random_processes_mean_what_the_rules_say(self):
        verdicts = set()
        for first in range(0, ROUNDS, 25):
            cases = [self.case(seed) for seed in range(first, first + 25)]
            assertions = [assertion for _, some in cases for assertion in some]
            self.write(
                "random.cspt",
                "\n".join(
                    [
                        "channel a, b, c, step",
                        *(line for lines, _ in cases for line in lines),
                        *(f"assert {assertion}" for assertion, _ in assertions),
                    ]
                ),
            )
            answer = self.answer("refine", "random.cspt", "--threads", 1)
            self.assertEqual(len(answer.get("results", [])), len(assertions), answer.get("errors"))
            for (assertion, holds), result in zip(assertions, answer["results"]):
                verdicts.add(result["verdict"])
                with self.subTest(assertion):
                    self.assertEqual(
                        result["verdict"], "pass" if holds else "fail", result.get("counterexample", {}).get("trace")
                    )
        self.assertEqual(verdicts, {"pass", "fail"})
