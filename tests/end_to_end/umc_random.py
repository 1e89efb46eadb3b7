"""Random UMC systems in the form of umc_rules.py, and their text."""
from umc_rules import OPERATIONS, SIGNALS, Chart, Transition, owner, text

LEVELS = {"and": 0, "or": 0, "not": 1, **dict.fromkeys(["=", "/=", "<", "<=", ">", ">="], 2), "+": 3, "-": 3,
          "*": 4, "/": 4, "mod": 4}
FUEL = ("name", "fuel")


def literal(value):
    return ("literal", value)


class Maker:
    def __init__(self, random):
        self.random = random
        self.objects = ["a", "b", "c"][:random.choice([1, 2, 2, 2, 3])]
        self.events = ["go", "put"] if len(self.objects) == 1 else random.choice(
            [["go", "put", "ask", "poke"], ["put", "ask"], ["poke"]])

    def expression(self, names, depth=2):
        choose = self.random.choice
        kind = choose(["name", "name", "literal"] + ["binary", "binary", "other"] * (depth > 0))
        if kind == "name":
            return ("name", choose(names + names + ["v", "queuesize"]))
        if kind == "literal":
            return literal(choose([0, 1, 2, 0, 1, 2, -2, "true", "false", "null", "a"]))
        if kind == "binary":
            return (choose(sorted(LEVELS.keys() - {"not"}) + ["+", "-"]), self.expression(names, depth - 1),
                    self.expression(names, depth - 1))
        return choose([("index", ("name", "v"), self.expression(names, depth - 1)), ("name", "emptyqueue"),
                       (choose(["head", "tail", "length"]), ("name", "v")), ("not", self.expression(names, depth - 1))])

    def small(self, names):
        return ("mod", self.expression(names), literal(self.random.choice([2, 3, 3, -2])))

    def block(self, names, trigger, depth, in_loop=False):
        actions, names = [], list(names)
        for _ in range(self.random.choice([0, 1, 1, 2, 2, 3])):
            actions.append(self.action(names, trigger, depth, in_loop))
            names += actions[-1][1:2] if actions[-1][0] == "declare" else []
        return tuple(actions)

    def message(self, names):
        """With fuel, so that the queues stay short."""
        choose = self.random.choice
        event = choose(self.events)
        if self.name == self.objects[-1] and event in OPERATIONS:
            event = "go"  # one object only serves, or most calls would meet and block
        others = [literal(name) for name in self.objects if name != self.name]
        target = choose(others * 15 + [("name", "self")] * (1 + 9 * (event in SIGNALS)) + [("name", "who")])
        arguments = tuple(self.small(names) for _ in (SIGNALS | OPERATIONS)[event])
        send = ("send", choose([None, "x", "y"]) if event == "ask" else None, target, event, arguments)
        return ("if", (">", FUEL, literal(0)), (("assign", "fuel", (), ("-", FUEL, literal(1))), send), ())

    def action(self, names, trigger, depth, in_loop):
        choose = self.random.choice
        kind = choose(["assign", "assign", "vector", "show", "send", "send", "send", "declare"]
                      + ["if", "for"] * (depth > 0) + ["exit"] * in_loop + ["answer"] * 5 * (trigger in OPERATIONS))
        if kind == "assign":
            return ("assign", choose([name for name in names if name != "i"]), (), self.small(names))
        if kind == "vector":
            indices = tuple(("mod", self.expression(names, 1), literal(choose([3] * 9 + [-2])))
                            for _ in range(choose([1, 1, 1, 2])))
            return choose([("assign", "v", indices, choose([self.small(names), literal(0), literal("true")])),
                           ("assign", "v", (), ("+", ("tail", ("name", "v")), ("vector", self.small(names))))])
        if kind == "show":
            return ("send", None, literal("OUT"), "show", (self.expression(names),))
        if kind == "send":
            return self.message(names)
        if kind == "declare":
            return ("declare", choose(["t", "x"]), self.small(names))
        if kind == "if":
            return ("if", self.expression(names), *(self.block(names, trigger, depth - 1, in_loop) for _ in "12"))
        if kind == "for":
            return ("for", "i", literal(choose([0, 1])), choose([literal(1), self.small(names)]),
                    self.block(names + ["i"], trigger, depth - 1, True))
        if kind == "answer":
            return choose([("send", None, ("name", "_caller"), "return", (self.small(names),))] * 3
                          + [("assign", "who", (), ("name", "_caller"))])
        return ("exit",)

    def add_states(self, chart, state, is_region):
        """Makes `children` in preorder."""
        random = self.random
        composite = len(state) == 1 or is_region or (len(state) < 4 and state[-1] != "final" and random.random() < 0.25)
        chart.children[state] = []
        if composite and not is_region and random.random() < 0.45:
            chart.parallel.add(state)
        names = ["R", "S", "T"][:random.choice([2, 2, 3])] if state in chart.parallel else random.choice(
            [["s"], ["s", "t"], ["s", "final"], ["s", "t", "final"]])
        for name in names if composite else []:
            chart.children[state].append(state + (name,))
            self.add_states(chart, state + (name,), state in chart.parallel)
        if state not in chart.parallel and len(names) > 1 and all(chart.children[c] for c in chart.children[state]):
            chart.children[state] += [state + ("u",)] * composite  # or the commas might stand for regions
            chart.children.update({state + ("u",): []} if composite else {})
        if random.random() < 0.15:
            chart.deferred[state] = [random.choice(sorted(SIGNALS | OPERATIONS))]

    def ends(self, chart, state):
        """Perhaps a state in each of two of its regions instead."""
        if state not in chart.parallel or self.random.random() < 0.5:
            return [state]
        return [self.random.choice(chart.children[region]) for region in self.random.sample(chart.children[state], 2)]

    def transition(self, chart, source, trigger):
        random = self.random
        target = random.choice(chart.children[source[:-1]] * 8 + list(chart.children)[1:])
        names = ["x", "y"] + ["p"] * (trigger in ("put", "ask")) + ["Priority"] * ("Priority" in chart.attributes)
        guard = random.choice([literal("true")] * 4 + [self.expression(names),
                                                       ("and", self.expression(names, 1), self.expression(names))])
        actions = self.block(names, trigger, 2)
        if trigger is None and random.random() < 0.9:
            guard = ("and", (">", FUEL, literal(0)), guard)
            actions += (random.choice([self.message(names), ("assign", "fuel", (), ("-", FUEL, literal(1)))]),)
        if random.random() < 0.1:
            actions += (("if", ("/=", ("name", "who"), literal("null")),
                         (("send", None, ("name", "who"), "return", (literal(1),)),
                          ("assign", "who", (), literal("null"))), ()),)
        return Transition(self.ends(chart, source), self.ends(chart, target), trigger, guard, actions)

    def chart(self, name):
        random, self.name = self.random, name
        special = {key: random.choice([0, 0, 1]) for key in ("Priority", "RANDOMQUEUE") if random.random() < 0.25}
        chart = Chart({}, set(), {}, [], special | {"x": 0, "y": 1, "v": random.choice([(), (1, 0, 2), ("a",)]),
                                                    "who": "null", "fuel": random.randint(2, 5)}, random.random() < 0.2)
        self.add_states(chart, ("Top",), False)
        for source in list(chart.children)[1:]:
            triggers = random.choices([None, "go", *self.events * 2], k=random.randint(2, 4))
            made = [self.transition(chart, source, each) for each in triggers + [None] * (source[-1] == "s")]
            chart.transitions += [each for each in made if owner(each) not in chart.parallel]
        return chart

    def system(self):
        return {name: self.chart(name) for name in self.objects}


def expression_text(expression, level=0):
    """With only the parentheses that the grammar needs."""
    match expression:
        case ("literal", value) | ("name", value):
            return text(value)
        case ("vector", *parts):
            return f"[{', '.join(map(expression_text, parts))}]"
        case ("index", vector, index):
            return f"{expression_text(vector)}[{expression_text(index)}]"
        case ("head" | "tail" | "length" as function, vector):
            return f"{expression_text(vector)}.{function}"
        case ("not", inner):
            bare = f"not {expression_text(inner, 1)}"
        case (sign, left, right):
            own = LEVELS[sign]
            bare = f"{expression_text(left, own + (own <= 2))} {sign} {expression_text(right, own + (own > 0))}"
    return bare if LEVELS[expression[0]] >= level else f"({bare})"


def action_text(action):
    match action:
        case ("assign", name, indices, value):
            return f"{name}{''.join(f'[{expression_text(index)}]' for index in indices)} := {expression_text(value)}"
        case ("declare", name, value):
            return f"{name}: int := {expression_text(value)}"
        case ("send", result, target, event, arguments):
            call = f"{expression_text(target)}.{event}({', '.join(map(expression_text, arguments))})"
            return f"{result} := {call}" if result else call.removeprefix("_caller.")
        case ("if", condition, yes, no):
            otherwise = f" else {{ {block_text(no)} }}" * bool(no)
            return f"if {expression_text(condition)} {{ {block_text(yes)} }}{otherwise}"
        case ("for", name, low, high, body):
            return f"for {name} in {expression_text(low)} .. {expression_text(high)} {{ {block_text(body)} }}"
    return "exit"


def block_text(actions):
    return "; ".join(map(action_text, actions))


def event_text(event):
    return f"{event}({', '.join((SIGNALS | OPERATIONS)[event])})" if event else "-"


def class_lines(name, chart):
    yield f"Class {name.upper()} {'with niceparallelism ' * chart.in_order}is"
    yield "Signals: go, put(p: int)  Operations: ask(p: int): int, poke"
    yield "Vars: " + "; ".join(f"{key} := {text(value)}" for key, value in chart.attributes.items())
    for state, children in chart.children.items():
        parts = (" / " if state in chart.parallel else ", ").join(child[-1] for child in children)
        yield (f"State {'.'.join(state)}" + f" = {parts}" * bool(parts)
               + "".join(f" Defers {event_text(event)}" for event in chart.deferred.get(state, ())))
    for each in chart.transitions:
        sources, targets = (f"({', '.join(map('.'.join, ends))})" for ends in (each.sources, each.targets))
        yield (f"{sources} -> {targets} {{ {event_text(each.trigger)} [{expression_text(each.guard)}] / "
               f"{block_text(each.actions)} }}")
    yield f"end {name.upper()}; Object {name}: {name.upper()}"


def system_text(charts):
    lines = [line for name, chart in charts.items() for line in class_lines(name, chart)]
    lines += ["Abstractions {", "Action $t.$e($*) -> $e($t, $*)", "Action return($v) -> back($v)",
              "Action accept($e, $*) -> took($e, $*)", "Action $s:lostevent($e) -> lost($s, $e)",
              "Action assign(y, $*) -> set($*)", "State maxqueuesize = $n -> longest($n)", "State final -> stuck"]
    for name, chart in charts.items():
        lines.append(f"State {name}.x = $x and $v = {name}.v and {name}.queuesize = $n -> has({name}, $x, $v, $n)")
        lines += [f"State inState({name}.{'.'.join(state)}) -> at({name}, {'_'.join(state)})"
                  for state in chart.children]
    return "\n".join(lines + ["}"])
