"""Patterns and queries on models with a single run, against the manual's sentences read off that run directly."""
import os
import random
from collections import namedtuple

from program import ProgramTest

EVENTS = "abcd"
PROPS = {"p": ("a", "b"), "q": ("c", "a")}
ROUNDS = 12
Position = namedtuple("Position", "time facts")


def positions_of(steps):
    positions = [Position(0, frozenset())]
    for step in steps:
        time, facts = positions[-1]
        if step != "tock":
            facts = frozenset(p for p, (on, off) in PROPS.items() if step == on or (p in facts and step != off))
            positions.append(Position(time, facts | {step}))
        positions.append(Position(time + (step == "tock"), facts))
    return positions


class Run:
    """A stem and then a loop, unrolled far enough that whatever begins before `horizon` can be judged."""

    def __init__(self, chance):
        self.stem, self.loop = ([chance.choice([*EVENTS, "tock", "tock"]) for _ in range(chance.randrange(9))]
                                for _ in range(2))
        self.loop.insert(chance.randrange(len(self.loop) + 1), "tock")
        self.positions = positions_of(self.stem + self.loop * ROUNDS)
        self.horizon = len(positions_of(self.stem + self.loop * (ROUNDS // 3)))

    def model(self):
        stem, loop = ("".join("I(1) -> " if step == "tock" else f"D(0).{step} -> " for step in steps)
                      for steps in (self.stem, self.loop))
        return f"channel a, b, c, d\nLoop = {loop}Loop\ncomponent it = {stem}Loop outputs {{a, b, c, d}}\n"

    def holds(self, atom, index):
        return (atom.lstrip("!") in self.positions[index].facts) != atom.startswith("!")

    def first(self, atom, start):
        return next((i for i in range(start, len(self.positions)) if atom and self.holds(atom, i)), len(self.positions))

    def delay(self, start, end):
        return float("inf") if end == len(self.positions) else self.positions[end].time - self.positions[start].time

    def begins(self, atom, index):
        return self.holds(atom, index) and (index == 0 or not self.holds(atom, index - 1))

    def scopes(self, opens, closes):
        starts = [i for i in range(self.horizon) if self.holds(opens, i)] if opens else [0]
        return [(start, self.first(closes, start)) for start in (starts if closes else starts[:1])]

    def responds(self, atom, index, end, low, high):
        return any(self.holds(atom, k) and low <= self.delay(index, k) <= high
                   for k in range(index, min(end + 1, len(self.positions))))


def random_pattern(chance, run):
    """The text, and whether it holds."""
    one, other, opens, closes = (chance.choice([*EVENTS, *EVENTS, "p", "q", "!p"]) for _ in range(4))
    phase, low = chance.choice(["p", "q", "!p"]), chance.randrange(2)
    high = low + chance.randrange(3)
    ends = phase[1:] if phase.startswith("!") else "!" + phase
    text, keeps = chance.choice([
        (f"never {one}", lambda i, start, end: not run.holds(one, i)),
        (f"always {phase}", lambda i, start, end: run.holds(phase, i)),
        (f"{one} precedes {other}", lambda i, start, end: not run.holds(other, i) or run.first(one, start) <= i),
        (f"whenever {one} then {other} within {low} to {high}",
         lambda i, start, end: not run.holds(one, i) or run.responds(other, i, end, low, high)),
        (f"whenever {one} then {other} eventually",
         lambda i, start, end: not run.holds(one, i) or run.responds(other, i, end, 0, float("inf"))),
        (f"{phase} lasts at least {high}",
         lambda i, start, end: not run.begins(phase, i) or run.delay(i, run.first(ends, i)) >= high),
        (f"{phase} lasts at most {high}", lambda i, start, end: run.delay(i, min(end, run.first(ends, i))) <= high),
        (f"{one} recurs every {high}", lambda i, start, end: run.delay(i, min(end, run.first(one, i))) <= high),
    ])
    scope, opens, closes = chance.choice([("globally", None, None), (f"before {closes}", None, closes),
                                          (f"after {opens}", opens, None),
                                          (f"between {opens} and {closes}", opens, closes)])
    return f"{scope}, {text}", all(keeps(i, start, end) for start, end in run.scopes(opens, closes)
                                   for i in range(start, min(end, start + run.horizon)))


def random_query(chance, run):
    """The text, and its value."""
    source, target = chance.choice([*EVENTS, "p", "!p"]), chance.choice([*EVENTS, "q", "!q"])
    # A condition begins at an event's position, and what follows is looked for after that event.
    delays = [run.delay(i, run.first(target, i + (i > 0))) for i in range(run.horizon) if run.begins(source, i)]
    which, value = chance.choice([("min", min(delays, default=float("inf"))), ("max", max(delays, default=0))])
    return f"{which} delay from {source} to {target}", "inf" if value == float("inf") else value


class PatternTest(ProgramTest):
    def test_random_patterns_and_queries_mean_what_the_manual_says(self):
        props = "".join(f"prop {name} = from {on} to {off}\n" for name, (on, off) in PROPS.items())
        for seed in range(10 * int(os.environ.get("FCVA_TEST_SCALE", 1))):
            chance = random.Random(seed)
            run = Run(chance)
            patterns = [random_pattern(chance, run) for _ in range(40)]
            lines = [("require", text, "pass" if holds else "fail") for text, holds in patterns]
            lines += [("query", *random_query(chance, run)) for _ in range(8)]
            self.write("m.cspt", run.model())
            self.write("m.cctl", props + "system {\n"
                       + "".join(f"{kind} R{i}: {text}\n" for i, (kind, text, _) in enumerate(lines)) + "}\n")
            results = self.answer("verify", "m.cspt", "m.cctl", "--threads", 1, "--no-cache")["results"]
            self.assertEqual([(text, result["value" if kind == "query" else "verdict"])
                              for (kind, text, _), result in zip(lines, results)],
                             [line[1:] for line in lines], f"seed {seed}:\n{run.model()}")
