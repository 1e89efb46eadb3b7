"""A naive evaluator of UMC systems: it follows doc/reference/umc.md word for word, and tries every set and order.

A value is an integer, a string (a boolean, null or an object) or a tuple (a vector). Expressions and actions are
tuples that start with their operator. A state of a chart is its full path, as a tuple of names.
"""
import itertools
import operator
from dataclasses import dataclass, field, replace

ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
SIGNALS, OPERATIONS = {"go": (), "put": ("p",)}, {"ask": ("p",), "poke": ()}  # only `ask` has a result


@dataclass(eq=False)
class Transition:
    sources: list
    targets: list
    trigger: object
    guard: tuple
    actions: tuple


@dataclass
class Chart:
    children: dict  # of every state
    parallel: set
    deferred: dict
    transitions: list
    attributes: dict
    in_order: bool = False


@dataclass(frozen=True)
class Local:
    active: frozenset
    attributes: tuple
    queue: tuple = ()  # of (event, caller, arguments)
    waiting: object = None  # (the transition, what is left of it, its variables, the others, the trigger)


class Cancelled(Exception):
    pass


def text(value):
    return f"[{','.join(map(text, value))}]" if isinstance(value, tuple) else str(value)


def label(name, *arguments):
    return f"{name}({','.join(map(text, arguments))})" if arguments else name


def holds(value):
    return value not in (0, "false")


def truth(condition):
    return "true" if condition else "false"


def number(value):
    return value if isinstance(value, int) else 0


def items(value):
    return value if isinstance(value, tuple) else ()


def item(vector, index):
    return (items(vector)[abs(number(index)):] + (0,))[0]


def arithmetic(sign, left, right):
    if sign == "+" and isinstance(right, tuple) and (left == 0 or isinstance(left, tuple)):
        return items(left) + right
    if not isinstance(left, int) or not isinstance(right, int) or (sign in ("/", "mod") and right == 0):
        return 0
    return {"+": operator.add, "-": operator.sub, "*": operator.mul, "mod": operator.mod,
            "/": lambda a, b: int(a / b)}[sign](left, right)


def compare(relation, left, right):
    if left == right or not (holds(left) or holds(right)):
        return relation in ("=", "<=", ">=")
    if relation in ("=", "/="):
        return relation == "/="
    return isinstance(left, int) and isinstance(right, int) and ORDERS[relation](left, right)


def written(vector, indices, value):
    if not indices:
        return value
    index, old = number(indices[0]), list(items(vector))
    value = written(item(vector, index), indices[1:], value)
    if value == 0 and index >= len(old):
        return vector
    symbols = [each for each in old if isinstance(each, str)]
    old += [0 if not symbols else "false" if symbols[0] in ("true", "false") else "null"] * (index + 1 - len(old))
    old[index] = value
    while index == len(old) - 1 and old and old[-1] == 0:
        old.pop()
        index -= 1
    return tuple(old)


def within(inner, outer):
    return inner[:len(outer)] == outer


def owner(transition):
    ends = transition.sources + transition.targets
    return max((ends[0][:n] for n in range(len(ends[0])) if all(within(end[:-1], ends[0][:n]) for end in ends)),
               key=len)


def entered(chart, state, targets):
    children = chart.children[state]
    if state not in chart.parallel:
        children = [child for child in children if any(within(target, child) for target in targets)] or children[:1]
    return frozenset({state}.union(*(entered(chart, child, targets) for child in children)))


def complete(chart, active, state):
    children = [child for child in chart.children[state] if child in active]
    if state in chart.parallel or not children:
        return all(complete(chart, active, child) for child in children)
    return complete(chart, active, children[0]) if chart.children[children[0]] else children[0][-1] == "final"


def mentions(tree, part):
    return tree == part or (isinstance(tree, tuple) and any(mentions(each, part) for each in tree))


@dataclass
class Run:
    """One step in the making."""
    name: str
    chart: Chart
    active: frozenset
    attributes: dict
    queue_size: int
    variables: list = field(default_factory=list)  # of [name, value], the innermost last
    sends: list = field(default_factory=list)
    labels: set = field(default_factory=set)

    def variable(self, name):
        return next((pair for pair in reversed(self.variables) if pair[0] == name), None)

    def value(self, expression):
        match expression:
            case ("literal", value):
                return value
            case ("name", "self"):
                return self.name
            case ("name", "queuesize"):
                return self.queue_size
            case ("name", "emptyqueue"):
                return truth(self.queue_size == 0)
            case ("name", name):
                return self.variable(name)[1] if self.variable(name) else self.attributes[name]
            case ("vector", *parts):
                return tuple(map(self.value, parts))
            case ("not", inner):
                return truth(not holds(self.value(inner)))
            case ("head" | "tail" | "length" as function, inner):
                vector = items(self.value(inner))
                return {"head": item(vector, 0), "tail": vector[1:], "length": len(vector)}[function]
        sign, left, right = expression[0], self.value(expression[1]), self.value(expression[2])
        if sign in ("and", "or"):
            return truth((all if sign == "and" else any)([holds(left), holds(right)]))
        if sign == "index":
            return item(left, right)
        return truth(compare(sign, left, right)) if sign in ("=", "/=", *ORDERS) else arithmetic(sign, left, right)

    def assign(self, name, indices, value):
        indices = [self.value(index) for index in indices]
        for index in indices:
            if number(index) < 0:
                raise Cancelled(label("Runtime_Error", "InvalidIndex", index))
        if pair := self.variable(name):
            pair[1] = written(pair[1], indices, value)
        else:
            self.attributes[name] = written(self.attributes[name], indices, value)
            if name == "y":
                self.labels.add(label("set", *indices, value))

    def send(self, target, event, arguments):
        target, arguments = self.value(target), tuple(map(self.value, arguments))
        if not isinstance(target, str) or target in ("true", "false", "null"):
            raise Cancelled(label("Runtime_Error", "InvalidTarget", target))
        self.sends.append((target, (event, self.name if event in OPERATIONS else "null", arguments)))
        self.labels.add(label("back", *arguments) if event == "return" else label(event, target, *arguments))

    def perform(self, todo, answer=None):
        """Returns what is left at a call, or None at the end. Each entry of `todo` has the place in the text at
        which it was written, since equal actions at two places are two positions to wait at."""
        while todo:
            (place, action), todo = todo[0], todo[1:]
            match action:
                case ("assign", name, indices, value):
                    self.assign(name, indices, self.value(value))
                case ("declare", name, value):
                    self.variables.append([name, self.value(value)])
                case ("send", result, target, event, arguments):
                    self.send(target, event, arguments)
                    if event in OPERATIONS:
                        return ((place, ("answered", result)),) + todo
                case ("answered", result) if result:
                    self.assign(result, (), answer)
                case ("if", condition, yes, no):
                    taken = holds(self.value(condition))
                    todo = self.block(place + (taken,), yes if taken else no) + todo
                case ("for", name, low, high, body):
                    scope = ((place, ("loop", len(self.variables))),)
                    self.variables += [["", self.value(high)], [name, self.value(low)]]
                    todo = ((place, ("test", body)),) + scope + todo
                case ("test", body):
                    if compare("<=", self.variables[-1][1], self.variables[-2][1]):
                        todo = self.block(place, body) + ((place, ("count",)), (place, action)) + todo
                case ("count",):
                    self.variables[-1][1] = arithmetic("+", self.variables[-1][1], 1)
                case ("exit",):
                    todo = tuple(itertools.dropwhile(lambda entry: entry[1][0] != "loop", todo))
                case ("loop" | "leave", depth):
                    del self.variables[depth:]
        return None

    def block(self, place, actions):
        return (*((place + (i,), each) for i, each in enumerate(actions)), (place, ("leave", len(self.variables))))

    def bind(self, trigger):
        event, caller, arguments = trigger or (None, "null", ())
        self.variables = [["_caller", caller], *map(list, zip((SIGNALS | OPERATIONS).get(event, ()), arguments))]

    def start(self, transition, trigger):
        self.bind(trigger)
        actions = transition.actions
        if transition.trigger == "poke" and not (mentions(actions, "return") or mentions(actions, "_caller")):
            actions += (("send", None, ("name", "_caller"), "return", (("literal", 0),)),)
        return self.block((), actions)

    def fire(self, order, trigger, todo=None, answer=None):
        """Returns the suspension, if any."""
        for i, transition in enumerate(order):
            left = self.perform(todo if todo and i == 0 else self.start(transition, trigger), answer)
            if left is not None:
                return transition, left, tuple(map(tuple, self.variables)), order[i + 1:], trigger
            around = owner(transition)
            self.active = frozenset(s for s in self.active if not within(s, around))
            self.active |= entered(self.chart, around, transition.targets)
        return None


def new_run(name, chart, local):
    return Run(name, chart, local.active, dict(local.attributes), len(local.queue))


def orders(name, chart, local, trigger):
    run = new_run(name, chart, local)
    run.bind(trigger)
    enabled = [t for t in chart.transitions
               if t.trigger == (trigger and trigger[0]) and local.active.issuperset(t.sources)
               and (trigger or all(complete(chart, local.active, source) for source in t.sources))
               and holds(run.value(t.guard))]
    enabled = [t for t in enabled
               if not any(u.sources[0] != t.sources[0] and within(u.sources[0], t.sources[0]) for u in enabled)]
    free = [set(some) for size in range(1, len(enabled) + 1) for some in itertools.combinations(enabled, size)
            if not any(within(owner(t), owner(u)) for t, u in itertools.permutations(some, 2))]
    for some in free:
        if not any(some < other for other in free):
            by_region = tuple(sorted(some, key=lambda t: list(chart.children).index(owner(t))))
            yield from [by_region] if chart.in_order else itertools.permutations(by_region)


def object_steps(name, chart, local):
    """Triples of labels, the object's next state, and its sends."""
    def step(index, order, trigger, seen=(), todo=None, variables=(), answer=None):
        run = new_run(name, chart, local)
        run.labels, run.variables = set(seen), list(map(list, variables))
        try:
            waiting = run.fire(order, trigger, todo, answer)
        except Cancelled as error:
            return {str(error)}, local, []
        queue = tuple(message for i, message in enumerate(local.queue) if i != index)
        return run.labels, Local(run.active, tuple(run.attributes.items()), queue, waiting), run.sends

    if local.waiting:
        transition, todo, variables, others, trigger = local.waiting
        return [step(0, (transition, *others), trigger, (), todo, variables, arguments[0])
                for event, _, arguments in local.queue[:1] if event == "return"]
    steps = [step(None, order, None) for order in orders(name, chart, local, None)]
    for index, message in enumerate(() if steps else local.queue):
        event, _, arguments = message
        found = [step(index, order, message, [label("took", event, *arguments)])
                 for order in orders(name, chart, local, message)]
        if not found and not any(event in chart.deferred.get(state, ()) for state in local.active):
            found = [step(index, (), None, [label("lost", name, event)])]
        steps += found
        if steps and "RANDOMQUEUE" not in chart.attributes:
            break
    return steps


def system_steps(charts, state):
    movers = [(number(dict(local.attributes).get("Priority", 0)), name, steps) for name, local in zip(charts, state)
              if (steps := object_steps(name, charts[name], local))]
    for priority, name, steps in movers:
        for labels, after, sends in steps if priority == max(mover[0] for mover in movers) else ():
            target = dict(zip(charts, state)) | {name: after}
            for other, local in target.items():
                messages = [message for to, message in sends if to == other]
                answers = [message for message in messages if message[0] == "return"]
                signals = [message for message in messages if message[0] != "return"]
                target[other] = replace(local, queue=(*answers[-1:], *local.queue, *signals))
            yield frozenset(labels), tuple(target.values())


def state_labels(charts, state):
    labels = {label("longest", max(len(local.queue) for local in state))}
    for (name, chart), local in zip(charts.items(), state):
        attributes = dict(local.attributes)
        labels.add(label("has", name, attributes["x"], attributes["v"], len(local.queue)))
        left = local.waiting[0].sources if local.waiting else ()
        simple = [each for each in local.active if not chart.children[each] and each not in left]
        labels |= {label("at", name, "_".join(each)) for each in chart.children if any(within(s, each) for s in simple)}
    return frozenset(labels)


def explore(charts, most_states):
    """`charts` has one for each object. Returns the labels and the steps of each state; None if there are more."""
    states = [tuple(Local(entered(chart, ("Top",), []), tuple(chart.attributes.items())) for chart in charts.values())]
    numbers, steps = {states[0]: 0}, []
    for state in states:
        steps.append(set())
        for labels, target in system_steps(charts, state):
            if numbers.setdefault(target, len(states)) == len(states):
                states.append(target)
            steps[-1].add((labels, numbers[target]))
        if len(states) > most_states:
            return None
    return [state_labels(charts, state) | ({"stuck"} if not found else set())
            for state, found in zip(states, steps)], steps
