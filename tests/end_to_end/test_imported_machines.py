"""Random state machines have the same traces once imported as under the simulator."""
import itertools
import random
import re

from diagrams import PAPYRUS_RT, PLAIN, RTIST
from imported import SCALE, ImportTest, difference, read_automaton
from simulator import System, Unfit

FEWEST_STATES, MOST_STATES = 100, 2500


class Machine:
    """Draws one machine. A region is (state or "", index), and `peer` is the port that leads to another capsule."""

    def __init__(self, chance, tool, size, triggers, peer=None):
        self.chance, self.tool, self.triggers, self.peer = chance, tool, triggers, peer
        self.has_timers = any("timeout" in trigger for trigger in triggers)
        self.lines = ["attribute int x {0}", "attribute int y {1}"]
        self.transitions, self.regions, self.home, self.shared = [], {}, {}, {}
        self.numbers = itertools.count()
        self.fill(("", 0), size)
        for region in self.regions:
            if not region[0] or self.maybe(0.92):
                self.connect(self.vertex("initial", region), self.inward(region), effect=self.action(True))
        for state, region in self.home.items():
            for _ in range(chance.choice([1, 2, 2, 3])):
                self.triggered(state, region)
            if len(self.inner(state)) > 1 and self.maybe(0.5):
                self.join(state, region)
            if "p.*" in triggers and self.maybe(0.4):
                self.connect(state, state, "internal on p.m p.h", self.condition(), "msg->defer();")
        chance.shuffle(self.transitions)

    def maybe(self, probability):
        return self.chance.random() < probability

    def vertex(self, kind, region, code=""):
        is_seen = self.tool == PLAIN and kind == "state" and self.maybe(0.6)
        name = f"{'Seen' if is_seen else kind.title()}{next(self.numbers)}"
        self.lines.append(f"{kind} {name} in {region[0]}/{region[1]} {code}")
        return name

    def fill(self, region, size):
        self.regions[region] = []
        for _ in range(self.chance.randint(1 + (size > 0), 2 + (size > 1))):
            code = " ".join(f"{part} {{{text}}}" for part in ("entry", "exit") if (text := self.action(True)))
            if self.tool == PLAIN and self.maybe(0.1):
                code += self.chance.choice([" does {x = 2;}", " does {y = 0; x = 1;}"])
            state = self.vertex("state", region, code)
            self.regions[region].append(state)
            self.home[state] = region
            if size > 0 and self.maybe(0.45):
                for index in range(2 if self.tool == PLAIN and self.maybe(0.5) else 1):
                    self.fill((state, index), size - 1)

    def inner(self, state):
        return [region for region in self.regions if region[0] == state]

    def condition(self):
        return self.chance.choice(
            ["x == 0", "x > 0", "x < 2", "y == 1", "x == y", "x != 1 && y == 0", "x == 2 || y == 0"]
        )

    def action(self, may_be_empty=False):
        forms = ["x = (x + 1) % 3;", "y = 1 - y;", "x = y;", "x = 0;", "if (x == 1) y = 0;"]
        if self.peer:
            high = "High" if self.tool == RTIST else "PRIORITY_HIGH"
            forms += [
                "p.m().send();",
                "p.n(x).send();",
                f"p.h().send({high});",
                "if (y == 1) p.m().send();",
                self.chance.choice(["p.recall();", "p.recallAll();", "p.recallAllFront();"]),
            ]
        if self.has_timers:
            time = f"{'' if self.tool == RTIST else 'UML'}RTTimespec({self.chance.randint(1, 2)}, 0)"
            forms += [
                f"t.informIn({time});",
                f"id = t.informIn({time});",
                f"u.informIn({time});",
                "t.cancelTimer(id);",
                f"t.cancelTimer(id); id = t.informEvery({time});",
            ]
        if may_be_empty and self.maybe(0.7 if self.peer or self.has_timers else 0.4):
            return ""
        return " ".join(self.chance.sample(forms, self.chance.choice([1, 1, 2])))

    def connect(self, source, target, words="", guard=None, effect=None):
        effect = self.action(True) if effect is None else effect
        self.transitions.append(
            f"{source} -> {target} {words}" + f" if {{{guard}}}" * bool(guard) + f" do {{{effect}}}" * bool(effect)
        )

    def join(self, state, region):
        join = self.vertex("join", region) if self.maybe(0.5) else self.vertex("exit", (state, 0))
        for each in self.inner(state):
            self.connect(self.chance.choice(self.regions[each]), join)
        self.connect(join, self.inward(region))

    def branching(self, region, onward):
        kind = self.chance.choice(["choice", "junction"])
        vertex = self.vertex(kind, region)
        for _ in range(self.chance.randint(1, 2)):
            self.connect(vertex, onward(region), guard=self.condition())
        is_needed = kind == "choice" or onward == self.inward
        if self.maybe(0.85 if self.tool == PAPYRUS_RT else 1 if is_needed else 0.5):
            self.connect(vertex, onward(region), guard=self.chance.choice(["else", None]))
        return vertex

    def inward(self, region):
        """A target that leads to a state within the region."""
        state = self.chance.choice(self.regions[region])
        inner = self.inner(state)
        if self.maybe(0.12):
            return self.branching(region, self.inward)
        if inner and self.maybe(0.35):
            point = self.vertex("entry", (state, 0))
            if self.maybe(0.8):
                self.connect(point, self.inward(self.chance.choice(inner)))
            return point
        if len(inner) > 1 and self.maybe(0.3):
            fork = self.vertex("fork", region)
            for each in inner:
                self.connect(fork, self.chance.choice(self.regions[each]))
            return fork
        if inner and self.tool == PLAIN and self.maybe(0.5):
            each = self.chance.choice(inner)
            return self.history(each) if self.maybe(0.6) else self.chance.choice(self.regions[each])
        return state

    def history(self, region):
        kind = self.chance.choice(["history", "shallow"]) if self.tool == PLAIN else "history"
        if (kind, region) not in self.shared:
            self.shared[kind, region] = self.vertex(kind, region)
            if self.maybe(0.3):
                self.connect(self.shared[kind, region], self.chance.choice(self.regions[region]))
        return self.shared[kind, region]

    def target(self, region):
        parent = region[0]
        if self.maybe(0.15):
            if ("branch", region) not in self.shared or self.maybe(0.6):
                self.shared["branch", region] = self.branching(region, self.target)
            return self.shared["branch", region]
        if parent and self.maybe(0.25):
            point = self.vertex("exit", region)
            if self.tool == PLAIN or self.maybe(0.85):
                self.connect(point, self.target(self.home[parent]))
            return point
        if parent and self.tool == PLAIN and self.maybe(0.35):
            return self.vertex("final", region) if self.maybe(0.5) else self.inward(self.home[parent])
        return self.history(region) if parent and self.maybe(0.1) else self.inward(region)

    def triggered(self, state, region):
        triggers = self.chance.sample(self.triggers, self.chance.choice([1, 1, 1, 2]))
        words = "on " + " ".join(
            each + f"{{{self.condition()}}}" * (self.tool != PLAIN and self.maybe(0.15)) for each in triggers
        )
        guard = f"return {self.condition()};" if self.maybe(0.3) else None
        effect = "x = v;" if triggers == ["p.n"] else None
        inner = self.inner(state)
        if self.tool == PLAIN and self.maybe(0.35):
            words = "" if self.maybe(0.7 if inner else 0.25) else f"on after{{{self.chance.randint(1, 2)}}}"
        if words and self.maybe(0.2):
            is_deferring = all(each.startswith("p.") for each in triggers) and self.maybe(0.7)
            words += " beside" * (self.tool == PAPYRUS_RT and not inner and self.maybe(0.4))
            self.connect(state, state, f"internal {words}", guard, "msg->defer();" if is_deferring else self.action())
        elif words and len(inner) == 1 and self.maybe(0.3):
            is_direct = self.tool == PLAIN or (self.tool == PAPYRUS_RT and self.maybe(0.8))
            source = state if is_direct else self.vertex("entry", inner[0])
            target = self.history(inner[0]) if self.maybe(0.4) else self.inward(inner[0])
            self.connect(source, target, f"local {words}", guard, effect)
        else:
            source = self.vertex("exit", inner[0]) if inner and self.tool != PLAIN and self.maybe(0.3) else state
            self.connect(source, self.target(region), words, guard, effect)
            if source != state and self.maybe(0.3):
                self.connect(source, self.target(region), f"on {self.chance.choice(self.triggers)}")

    def text(self):
        timers = ["timer t", "timer u", f"attribute {'' if self.tool == RTIST else 'UML'}RTTimerId id"]
        messages = "m n(int v) h"
        ports = [f"port p takes {messages} sends {messages}"] * bool(self.peer)
        return "\n".join(ports + timers * self.has_timers + self.lines + self.transitions) + "\n"


def plain_label(label):
    """Payloads show in how they are used; the importer leaves out those that are not."""
    if re.match(r"\w+ (follows|takes `else`|takes any open|goes on with|completes) ", label):
        return None
    if match := re.match(r"(the controller's|\w+): ?(its queue|more than)|(the controller's)", label):
        return f"{match[1] or 'Top'} overflows {'timers' if match[2] == 'more than' else 'queue'}"
    return re.sub(r"\(.*|(?<= defers).*|(?<= recalls).*", "", label)


ENVIRONMENT, TIMEOUTS, PEER = (
    ["env.a", "env.b", "env.a", "env.b", "env.*"],
    ["t.timeout", "u.timeout"],
    ["p.m", "p.n", "p.h", "p.*"],
)
TOP = "capsule Top\nport env takes a b\n"


def seen_label(label):
    """Requirements see the states that they name, and no transitions. Only what they see comes in every order."""
    return None if re.match(r"Top( fires |@(?!Seen))", label) else plain_label(label)


class RandomMachines(ImportTest):
    def compare(self, count, draw, sizes=(FEWEST_STATES, MOST_STATES)):
        """`draw` gives the tool, the model, the latency and whether the scheduler is single."""
        compared = 0
        for seed in itertools.count():
            tool, model, latency, is_single = draw(random.Random(seed))
            try:
                expected = System(model, tool, 2, 2, latency, is_single).automaton(sizes[1])
            except Unfit:
                continue
            if len(expected) < sizes[0]:
                continue
            options = (
                []
                if tool == PLAIN
                else [
                    "--queue",
                    2,
                    "--timers",
                    2,
                    "--tick",
                    "1s",
                    "--latency",
                    "{}s..{}s".format(*latency),
                    "--scheduler",
                    ("free", "single")[is_single],
                ]
            )
            with self.subTest(seed=seed):
                written = model.replace("x = v;", "x = *rtdata;") if tool == RTIST else model
                seen = " || ".join(f"Top@{name}" for name in re.findall(r"state (Seen\d+)", model))
                text = self.export(written, tool, options, seen and f"system {{ require Seen: EF ({seen}) }}").stdout
                imported = read_automaton(text, seen_label if tool == PLAIN else plain_label)
                if tool == PLAIN:
                    expected = [[(seen_label(label), target) for label, target in edges] for edges in expected]
                self.assertIsNone(difference(expected, imported), f"{tool} {options}\n{model}")
            compared += 1
            if compared == count * SCALE:
                return

    def test_nested_states(self):
        def draw(chance):
            tool = chance.choice([PAPYRUS_RT, RTIST])
            return tool, TOP + Machine(chance, tool, 2, ENVIRONMENT).text(), (0, 0), False

        self.compare(16, draw)

    def test_timers(self):
        def draw(chance):
            tool = chance.choice([PAPYRUS_RT, RTIST])
            machine = Machine(chance, tool, chance.randint(0, 1), ENVIRONMENT[:2] + TIMEOUTS)
            return tool, TOP + machine.text(), (0, chance.randint(0, 1)), False

        self.compare(8, draw)

    def test_capsules_with_queues(self):
        def draw(chance):
            tool = chance.choice([PAPYRUS_RT, RTIST])
            top = Machine(chance, tool, 0, ENVIRONMENT[:2] + PEER[: chance.randint(0, 3)], "p")
            part = Machine(chance, tool, chance.randint(0, 1), PEER + TIMEOUTS * (chance.random() < 0.3), "p")
            return (
                tool,
                f"{TOP}part w Worker\nconnect p w.p\n{top.text()}capsule Worker\n{part.text()}",
                chance.choice([(0, 0), (0, 1), (1, 1)]),
                chance.random() < 0.5,
            )

        self.compare(8, draw)

    def test_plain_uml(self):
        def draw(chance):
            machine = Machine(chance, PLAIN, chance.randint(1, 2), ["a", "b", "c"])
            return PLAIN, "signal a b c\nmachine Top\n" + machine.text(), (0, 0), False

        self.compare(8, draw, (40, 300))

    def test_regions(self):
        def draw(chance):
            text, wanted = "", chance.choice(["/1", "\njoin", "\nfork"])
            while wanted not in text:
                text = Machine(chance, PLAIN, 1, ["a", "b"]).text()
            return PLAIN, "signal a b\nmachine Top\n" + text, (0, 0), False

        self.compare(8, draw, (40, 300))
