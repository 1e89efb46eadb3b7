"""Random networks of capsules with queues, timers and contracts get the same answers composed and with --whole."""
import collections
import os
import random

from timed_networks import links
from verifying import VerifyTest

ROUNDS = 6 * int(os.environ.get("FCVA_TEST_SCALE", 1))


def timer(chance, verb="In"):
    return f"t.inform{verb}(UMLRTTimespec({chance.randint(1, 4)}, 0));"


def sending(chance, outputs):
    if not outputs:
        return "int unused = 0;"
    first, second = (f"{chance.choice(outputs)}.m().send();" for _ in range(2))
    return chance.choice([first] * 6 + [f"if (rand() % 2) {first}"] * 2 + [first + second])


def machine(chance, inputs, outputs, starts):
    """A source, a relay, or a stage that works for a while and meanwhile drops or accepts what comes."""
    send = sending(chance, outputs)
    if starts and (not inputs or chance.random() < 0.3):
        return [f"* -> A do {{{timer(chance, 'Every')}}}", f"A -> A internal on t.timeout do {{{send}}}"]
    start = f"* -> A do {{{timer(chance)}}}" if starts else "* -> A"
    kind = chance.choice(["relay", "accepts"] + ["drops"] * (not starts))
    take, finish = ("A -> B", "B -> A") if kind == "drops" else ["A -> A internal"] * 2
    takes = [f"{take} on {port}.m do {{{send if kind == 'relay' else timer(chance)}}}" for port in inputs]
    return [start, *takes] + [f"{finish} on t.timeout do {{{send}}}"] * bool(inputs)


def pattern(chance, causes, effects):
    cause, effect, time = chance.choice(causes), chance.choice(effects), chance.randint(0, 3)
    rate = f"AG [{effect}] AG[0s,{time}s] !{effect}"
    others = [f"AG ({cause} -> AF[0s,{time + 2}s] {effect})", f"AG[0s,{time}s] !{effect}", f"A[!{effect} W {cause}]"]
    return chance.choice([rate, rate, *others])


def network(chance):
    """A diagram and its requirements."""
    count = chance.randint(2, 5)
    pairs = [pair for pair in links(chance, count) if None not in pair]
    diagram = ["capsule Top"] + [f"part c{i} C{i}" for i in range(count)]
    diagram += [f"connect c{sender}.o{k} c{receiver}.i{k}" for k, (sender, receiver) in enumerate(pairs)]
    lines, events = [], []
    for i in range(count):
        inputs = [f"i{k}" for k, (_, receiver) in enumerate(pairs) if receiver == i]
        outputs = [f"o{k}" for k, (sender, _) in enumerate(pairs) if sender == i]
        diagram += [f"capsule C{i}", "timer t", *(f"port {port} takes m" for port in inputs)]
        diagram += [*(f"port {port} sends m" for port in outputs), *machine(chance, inputs, outputs, i == 0)]
        own = [f"{port}?m" for port in inputs] + [f"{port}!m" for port in outputs]
        events += [f"c{i}.{event}" for event in own]
        lines.append(f"component c{i} {{")
        for event in own:
            if chance.random() < 0.6:
                role = "assume" if "?" in event else "guarantee"
                lines.append(f"{role} R{len(lines)}: {pattern(chance, own, [event])}")
        lines.append("}")
    first, second = chance.choices(events, k=2)
    lines.append(
        f"""system {{
        require Safe: {pattern(chance, events, events)}
        require Again: AG EF {first}
        require Fair: AG AF {second}
        query Worst: max delay from {first} to {second}
        require Live: deadlock free
        require Time: timelock free
        }}"""
    )
    return "\n".join(diagram) + "\n", "\n".join(lines) + "\n"


def outcomes(answer):
    fields = ("verdict", "value", "local", "vacuous")
    results = {result["name"]: [result.get(field) for field in fields] for result in answer["results"]}
    return results | {condition["name"]: condition["holds"] for condition in answer["side_conditions"]}


class ComposedCapsules(VerifyTest):
    def test_both_routes_agree(self):
        seen = collections.Counter()
        for seed in range(ROUNDS):
            chance = random.Random(seed)
            diagram, requirements = network(chance)
            places, latency = chance.randint(0, 2), chance.choice(["0s..0s", "0s..0s", "0s..1s", "1s..1s"])
            options = ["--queue", places, "--timers", 2, "--tick", "1s", "--latency", latency]
            with self.subTest(seed=seed):
                composed = self.verify(diagram, requirements, options)
                whole = self.verify(diagram, requirements, [*options, "--whole"])
                self.assertEqual(outcomes(composed), outcomes(whole))
                seen.update(result["verdict"] for result in composed["results"])
        self.assertGreater(min(seen["pass"], seen["fail"]), ROUNDS)
