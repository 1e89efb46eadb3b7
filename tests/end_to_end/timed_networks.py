"""Random networks of up to ten components with contracts that often fit together, in the terms of timed_rules.py."""
from dataclasses import dataclass, field

import timed_logic
import timed_monitors
import timed_rules
from timed_monitors import absent, after_each, always, whenever, within


def substitute(term, names):
    return tuple(substitute(part, names) for part in term) if isinstance(term, tuple) else names.get(term, term)


def prefix(event, rest, form="plain", delay=0, width=0, marker=None):
    return ("prefix", form, None if form == "plain" else "u", delay, width, event, marker, rest)


def choice(terms):
    return terms[0] if len(terms) == 1 else ("[]", terms[0], choice(terms[1:]))


def behaviour(chance, inputs, outputs, label, starts):
    """The bodies of P and Q. Most are relays, which keep a network of many small; one that `starts` begins busy."""
    if chance.random() < 0.15:
        events = [*inputs, *outputs, label]
        return [timed_rules.generate(chance, events, ("P", "Q"), chance.randint(1, 3), 0.1) for _ in "PQ"]
    idle, busy = (("call", name) for name in ("QP" if starts else "PQ"))
    form, delay, width = chance.choice("DDDDDI"), chance.choice([0, 1, 1, 2]), chance.choice([0, 0, 1])
    rest = chance.choice([idle] * 12 + [timed_rules.SKIP, ("|~|", idle, timed_rules.STOP)])
    sends = [prefix(event, rest, form, delay, width, "u") for event in outputs or [label]]
    if outputs and chance.random() < 0.2:
        sends = [prefix(label, choice(sends), form, 0, delay)]
    ignores = [prefix(event, busy) for event in inputs] if chance.random() < 0.8 else []
    waits = choice([prefix(event, busy, marker="u") for event in inputs]) if inputs else choice(sends)
    return [waits, choice(sends + ignores)][:: -1 if starts else 1]


def links(chance, count):
    """Pairs of a sender and a receiver, where None is the environment."""
    shape = chance.choice(["ring", "line", "star", "mesh", "pairs"])
    if shape == "star":
        return [pair for i in range(1, count) for pair in [(0, i), (i, 0)][: chance.randint(1, 2)]]
    if shape == "pairs":
        return [(i, i ^ 1) for i in range(count - count % 2)]
    line = [(i, i + 1) for i in range(count - 1)]
    more = [tuple(chance.sample(range(count), 2)) for _ in range(2 * (shape == "mesh"))]
    return line + more + [(None, 0) if shape == "line" or chance.random() < 0.2 else (count - 1, 0)]


@dataclass
class Claim:
    role: str
    tree: tuple  # a formula, ("deadlock",), ("timelock",), or ("min" or "max", from, to)
    by_traces: bool = False

    def text(self):
        if self.role == "query":
            return "{} delay from {} to {}".format(*self.tree)
        return f"{self.tree[0]} free" if len(self.tree) == 1 else "initially " + timed_logic.text(self.tree)


@dataclass
class Component:
    inputs: list
    outputs: list
    label: str
    bodies: list = None
    claims: list = field(default_factory=list)

    @property
    def events(self):
        return [*self.inputs, *self.outputs, self.label]


def pattern(chance, causes, effects):
    """A formula of the kind that contracts are made of."""
    cause, effect, time = chance.choice(causes), chance.choice(effects), chance.randint(0, 3)
    return chance.choice(
        [
            after_each(effect, absent(effect, 0, time)),
            whenever(effect, absent(effect, 1, 1 + time)),
            whenever(cause, within(effect, 0, time)),
            whenever(cause, within(effect, chance.randint(0, 1), 2 + time)),
            absent(effect, 0, time),
            always(within(effect, 0, 2 + 2 * time)),
            ("W", "A", (0, None), ("!", ("atom", effect)), ("atom", cause)),
        ]
    )


class Network:
    def __init__(self, chance, count):
        self.chance = chance
        self.components = [Component([], [], f"w.{i}") for i in range(count)]
        for number, (sender, receiver) in enumerate(links(chance, count)):
            self.components[receiver].inputs.append(f"m.{number}")
            if sender is not None:
                self.components[sender].outputs.append(f"m.{number}")
        if chance.random() < 0.1:
            # Perhaps a third holder, and then the sets are not disjoint.
            third = chance.choice(self.components)
            chance.choice([third.inputs, third.outputs]).extend({"m.0"} - set(third.events))
        self.events = sorted({event for component in self.components for event in component.events})
        self.phase = chance.sample(self.components[0].events, 2)
        self.members = sorted(chance.sample(range(count), chance.randint(1, count)))
        for i in range(count):
            self.choose_behaviour(i)
        for i in range(count):
            self.choose_contract(i)
        self.choose_requirements()

    def choose_behaviour(self, index):
        component = self.components[index]
        twin = self.components[index - 1]
        shapes = [(len(each.inputs), len(each.outputs)) for each in (component, twin)]
        if index > 1 and shapes[0] == shapes[1] and self.chance.random() < 0.5:
            component.bodies = substitute(tuple(twin.bodies), dict(zip(twin.events, component.events)))
        else:
            starts = index == 0 or self.chance.random() < 0.1
            component.bodies = behaviour(self.chance, component.inputs, component.outputs, component.label, starts)

    def formula(self, role, events, has_phase, causes=None, effects=None):
        chance, atoms = self.chance, events + ["busy"] * has_phase
        roll = chance.random()
        if roll < 0.6:
            return Claim(role, pattern(chance, causes or events, effects or events), True)
        if roll < 0.8 or role == "assume":
            return Claim(role, timed_monitors.formula(chance, atoms, events, chance.randint(1, 3)), True)
        return Claim(role, timed_logic.formula(chance, atoms, events, chance.randint(1, 3)))

    def choose_contract(self, index):
        """A replica repeats its twin's contract, and an assumption often repeats a neighbour's guarantee."""
        chance, component, twin = self.chance, self.components[index], self.components[index - 1]
        names = dict(zip(twin.events, component.events))
        if index > 1 and substitute(tuple(twin.bodies), names) == tuple(component.bodies):
            if len(twin.events) == len(component.events):
                component.claims += [Claim(old.role, substitute(old.tree, names), old.by_traces) for old in twin.claims]
                return
        for _ in range(chance.randint(0, 2)):
            component.claims.append(self.formula("guarantee", component.events, index == 0, component.inputs))
        if chance.random() < 0.3:
            component.claims.append(self.formula("assume", component.events, index == 0, None, component.inputs))
        for event in component.inputs:
            sender = next((each for each in self.components if event in each.outputs), None)
            if sender is not None and chance.random() < 0.5:
                shared = [each for each in component.events if each in sender.events]
                tree = pattern(chance, shared, [event])
                sender.claims.append(Claim("guarantee", tree, True))
                component.claims.append(Claim("assume", tree, True))

    def choose_requirements(self):
        chance = self.chance
        sent = {event for component in self.components for event in component.outputs}
        free = [event for event in self.events if event.startswith("m") and event not in sent]
        assumed = chance.choice([0, 1, 1, 2] if free else [0, 0, 0, 1])
        self.claims = [self.formula("assume", free * 3 or self.events, not free) for _ in range(assumed)]
        self.claims += [self.formula("require", self.events, True) for _ in range(3)]
        self.claims += [Claim("query", (kind, *chance.choices(self.events, k=2))) for kind in ("min", "max")]
        self.claims += [Claim("require", (kind,)) for kind in ("deadlock", "timelock")]
        events = sorted({event for i in self.members for event in self.components[i].events})
        self.group_claims = [self.formula("require", events, False), Claim("require", ("deadlock",))]

    def edit(self):
        """Changes one thing, as a user would between two runs."""
        index = self.chance.randrange(len(self.components))
        roll = self.chance.random()
        if roll < 0.6:
            self.choose_behaviour(index)
        elif roll < 0.8:
            self.components[index].claims = []
            self.choose_contract(index)
        else:
            self.claims = self.claims[1:]

    def definitions(self):
        return {
            f"{name}{i}": substitute(body, {"P": f"P{i}", "Q": f"Q{i}"})
            for i, component in enumerate(self.components)
            for name, body in zip("PQ", component.bodies)
        }

    def model(self):
        """The components are one family."""
        lines = ["channel m, w : {0..19}"]
        lines += [f"{name} = {timed_rules.text(term)}" for name, term in self.definitions().items()]
        for function, attribute in (("Takes", "inputs"), ("Gives", "outputs")):
            sets = [", ".join(getattr(component, attribute)) for component in self.components]
            lines += [f"{function}({i}) = {{{events}}}" for i, events in enumerate(sets)]
        lines += [f"Body({i}) = * >< u -> * >< v -> P{i}" for i in range(len(self.components))]
        lines += [
            f"component c(i : {{0..{len(self.components) - 1}}}) = Body(i)",
            "  inputs Takes(i) outputs Gives(i) labels {w.i}",
            f"subsystem group = {{{', '.join(f'c({i})' for i in self.members)}}}",
        ]
        return "\n".join(lines) + "\n"

    def blocks(self):
        """Each has a heading, claims, and the numbers of the components that it speaks of."""
        return [(f"component c({i})", component.claims, [i]) for i, component in enumerate(self.components)] + [
            ("subsystem group", self.group_claims, self.members),
            ("system", self.claims, range(len(self.components))),
        ]

    def requirements(self):
        lines = ["prop busy = from {} to {}".format(*self.phase)]
        for heading, claims, _ in self.blocks():
            lines.append(heading + " {")
            lines += [f"  {claim.role} R{len(lines) + i}: {claim.text()}" for i, claim in enumerate(claims)]
            lines.append("}")
        return "\n".join(lines) + "\n"
