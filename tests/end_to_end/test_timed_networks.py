"""`verify` on random networks, before and after an edit and with one cache, against the independent checker."""
import collections
import os
import random

import timed_logic
import timed_rules
from program import ProgramTest
from timed_monitors import Monitor, absent, after_each, within
from timed_networks import Network

ROUNDS = 12 * int(os.environ.get("FCVA_TEST_SCALE", 1))
MOST_STATES = 600


class TooLarge(Exception):
    pass


class Truth:
    """What holds of some components of a network together, within the assumptions among `claims`."""

    def __init__(self, network, numbers, claims):
        components = [(("call", f"P{i}"), network.components[i].events) for i in numbers]
        free, ended = timed_logic.system_automaton(timed_rules.Rules(network.definitions()), components, MOST_STATES)
        monitor = Monitor([claim.tree for claim in claims if claim.role == "assume"], *network.phase)
        if free is None or monitor.start is None:
            raise TooLarge
        self.automaton, origins = monitor.restrict(free, MOST_STATES)
        if self.automaton is None:
            raise TooLarge
        self.network, self.ended = network, [ended[state] for state in origins]
        self.timely = timed_rules.can_always(self.automaton, lambda label: label == "tock")
        self.positions = timed_logic.Positions(self.automaton, *network.phase)

    def is_live(self, members):
        events = {event for i in members for event in self.network.components[i].events}
        final = [state for state, ended in enumerate(self.ended) if ended.issuperset(members)]
        return timed_rules.can_always(self.automaton, events.__contains__, final)

    def holds(self, claim, members):
        """None if only runs with endless time could tell, and time can stop."""
        if len(claim.tree) == 1:
            return self.is_live(members) if claim.tree[0] == "deadlock" else self.timely
        if claim.by_traces:
            return not Monitor([claim.tree], *self.network.phase).is_broken_by(self.automaton)
        return self.positions.holds(claim.tree) if self.timely else None

    def occurs(self, atom):
        return bool(self.positions.satisfying(("atom", atom)))

    def is_delay(self, value, kind, start, end):
        def bounds(time):
            return self.positions.holds(after_each(start, (absent if kind == "min" else within)(end, 0, time)))

        if value == "inf":
            return bounds(None) == (kind == "min")
        return bounds(value) == (kind == "max") and (value == 0 or bounds(value - 1) == (kind == "min"))


def sole_trigger(tree):
    match tree:
        case ("G", "A", (0, None), _, ("->", ("atom", atom), rest) | ("after", "A", atom, rest)):
            return None if any(sign in timed_logic.text(rest) for sign in ("->", "([", "|")) else atom


class TimedNetworks(ProgramTest):
    def compare_result(self, result, claim, members, system):
        if claim.role == "query":
            self.assertEqual("value" in result, system.timely)
            if system.timely:
                self.assertTrue(system.is_delay(result["value"], *claim.tree))
                self.assertEqual(result.get("vacuous", False), not system.occurs(claim.tree[1]))
            return
        holds = system.holds(claim, members)
        if holds is None:
            self.assertNotEqual(result["verdict"], "pass")
        else:
            counts = system.timely or len(claim.tree) == 1
            self.assertEqual(result["verdict"], "fail" if not holds else "pass" if counts else "unknown")
        if result["verdict"] == "pass" and sole_trigger(claim.tree):
            self.assertEqual(result["vacuous"], not system.occurs(sole_trigger(claim.tree)))

    def compare(self, network, seen, options):
        blocks = network.blocks()
        try:
            system = Truth(network, blocks[-1][2], network.claims)
            alone = [Truth(network, members, claims) for _, claims, members in blocks[:-2]]
        except TooLarge:
            return
        files = self.write("network.cspt", network.model()), self.write("network.cctl", network.requirements())
        answer = self.answer("verify", *files, "--threads", 1, *options)
        self.assertNotIn("errors", answer)
        results = iter(answer["results"])
        for heading, claims, members in blocks:
            for claim, result in zip(claims, results):
                seen.update([result["verdict"], result.get("method"), "reused" if result.get("reused") else None])
                with self.subTest(name=result["name"], claim=claim.text()):
                    if claim.role == "assume" and heading == "system":
                        self.assertEqual(result["verdict"], "assumed")
                        continue
                    self.compare_result(result, claim, members, system)
                    local = alone[members[0]].holds(claim, members) if claim.role == "guarantee" else None
                    if local is not None:
                        self.assertEqual(result["local"], "pass" if local else "fail", "local")
        conditions = {condition["name"]: condition["holds"] for condition in answer["side_conditions"]}
        self.assertEqual(conditions["timelock-free"], system.timely)

    def test_random_networks(self):
        seen = collections.Counter()
        for seed in range(ROUNDS):
            chance = random.Random(seed)
            network = Network(chance, chance.randint(2, 10))
            with self.subTest(seed=seed):
                self.compare(network, seen, ["--whole"] * (seed % 4 == 3))
                network.edit()
                self.compare(network, seen, [])
        for wanted in ("pass", "fail", "compositional", "reduced-system", "reused"):
            self.assertGreater(seen[wanted], ROUNDS // 2, wanted)
