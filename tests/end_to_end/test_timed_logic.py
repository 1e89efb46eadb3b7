"""`verify` on random systems with random contracts, against a checker that shares no code with it."""
import collections
import os
import random

import timed_logic
import timed_rules
from program import ProgramTest

ROUNDS = 60 * int(os.environ.get("FCVA_TEST_SCALE", 1))


class TimedLogic(ProgramTest):
    def ring(self, chance):
        """Writes a ring of components, and gives their alphabets, its automaton and who has ended in each state."""
        count = chance.randint(1, 3)
        definitions, components = {}, []
        lines = ["channel " + ", ".join(f"m{i}, w{i}" for i in range(count + 1))]
        for i in range(count):
            taken = f"m{(i - 1) % count if count > 1 and chance.random() < 0.8 else count}"
            alphabet, names = [taken, f"m{i}", f"w{i}"], (f"P{i}", f"Q{i}")
            definitions |= {
                name: timed_rules.generate(chance, alphabet, names, chance.randint(1, 3), 0.2) for name in names
            }
            components.append((("call", names[0]), alphabet))
            lines.append(
                f"component c{i} = * >< u -> * >< v -> P{i} inputs {{{taken}}} outputs {{m{i}}} labels {{w{i}}}"
            )
        self.write(
            "ring.cspt", "\n".join(lines + [f"{name} = {timed_rules.text(term)}" for name, term in definitions.items()])
        )
        return (
            [alphabet for _, alphabet in components],
            *timed_logic.system_automaton(timed_rules.Rules(definitions), components, 400),
        )

    def requirements(self, chance, alphabets, opens, closes):
        """Writes them, and gives their formulas."""
        events = sorted({event for alphabet in alphabets for event in alphabet})
        blocks = [
            (f"component c{i}", ["assume"] * chance.randint(0, 1) + ["guarantee"] * 2, own, own + ["busy"] * (i == 0))
            for i, own in enumerate(alphabets)
        ] + [("system", ["require"] * 3, events, events + ["busy"])]
        lines, trees = [f"prop busy = from {opens} to {closes}"], []
        for head, kinds, own, atoms in blocks:
            lines.append(head + " {")
            for kind in kinds:
                trees.append(timed_logic.formula(chance, atoms, own, chance.randint(1, 3)))
                lines.append(f"  {kind} R{len(trees)}: initially {timed_logic.text(trees[-1])}")
            lines.append("}")
        self.write(
            "ring.cctl", "\n".join(lines[:-1] + ["  require Live: deadlock free", "  require Time: timelock free", "}"])
        )
        return trees

    def test_random_rings(self):
        seen = collections.Counter()
        for seed in range(ROUNDS):
            chance = random.Random(seed)
            alphabets, automaton, ended = self.ring(chance)
            if automaton is None:
                continue
            phase = chance.sample(alphabets[0], 2)
            trees = self.requirements(chance, alphabets, *phase)
            final = [state for state, those in enumerate(ended) if len(those) == len(alphabets)]
            live = timed_rules.can_always(automaton, lambda label: label not in ("tock", "tau"), final)
            timely = timed_rules.can_always(automaton, lambda label: label == "tock")
            positions = timed_logic.Positions(automaton, *phase)
            with self.subTest(seed=seed):
                answer = self.answer("verify", "ring.cspt", "ring.cctl", "--no-cache", "--threads", 1)
                self.assertNotIn("errors", answer)
                verdicts = [result["verdict"] for result in answer["results"]]
                seen.update(verdicts[:-2])
                self.assertEqual(verdicts[-1], "pass" if timely else "fail")
                if timely:
                    expected = [*map(positions.holds, trees), live]
                    self.assertEqual(verdicts[:-1], ["pass" if holds else "fail" for holds in expected])
                else:
                    self.assertNotIn("pass", verdicts[:-2])
        self.assertGreater(min(seen["pass"], seen["fail"]), ROUNDS)
