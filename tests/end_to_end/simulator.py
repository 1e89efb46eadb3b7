"""Run-to-completion, straight from the diagram, as doc/imported-models.md states it. It shares nothing with the
importer. Action code is limited to the few forms in `Step.run`, over numbers that are never negative."""
import functools
import re
from collections import namedtuple

from diagrams import PAPYRUS_RT, PLAIN, RTIST, read

NORMAL, HIGH = 4, 3
LONGEST_STEP = 60
# `ages` has the time spent in each active state that has a time trigger, and which of those triggers are spent.
Configuration = namedtuple("Configuration", "active history values ages")
Timer = namedtuple("Timer", "left port period name")
# `todo` is the rest of the step in hand, as (label, action, argument). `broken` names the bounds that are broken.
Capsule = namedtuple("Capsule", "configuration todo queue age deferred timers broken")


class Unfit(Exception):
    """The model is too large, or has a step that cannot end."""


@functools.cache
def compiled(text):
    return compile(text.removeprefix("return ").rstrip(";").replace("&&", " and ").replace("||", " or "), "", "eval")


def around(region):
    """The region, and those around it."""
    return [region] + (around(region[0].region) if region[0] else [])


class Step:
    """One step of one machine. Where there is a choice it follows `decisions`, and then takes the first way."""

    def __init__(self, machine, tool, configuration, decisions):
        self.machine, self.tool, self.decisions, self.widths = machine, tool, decisions, []
        self.active, self.history, self.values, self.ages = map(dict, configuration)
        self.done, self.complete, self.pending, self.message, self.payload = [], [], [], None, {}

    def choose(self, ways):
        if not ways:
            raise Unfit
        self.widths.append(len(ways))
        return ways[self.decisions[len(self.widths) - 1] if len(self.widths) <= len(self.decisions) else 0]

    def emit(self, label, action=None, argument=None):
        self.done.append((label, action, argument))
        if len(self.done) > LONGEST_STEP:
            raise Unfit

    def value(self, text):
        return text in (None, "else") or eval(compiled(text), self.values | self.payload)

    def run(self, text):
        for statement in (text or "").split(";")[:-1]:
            condition, statement = re.fullmatch(r"\s*(?:if \((.*?)\) )?(.*)", statement).groups()
            if not self.value(condition):
                continue
            if match := re.fullmatch(r"(\w+)\.(\w+)\((.*)\)\.send\((.*)\)", statement):
                port, message, payload, priority = match.groups()
                self.emit(
                    f".{port}!{message}",
                    "send",
                    (HIGH if priority else NORMAL, port, message, self.value(payload) if payload else None),
                )
            elif match := re.fullmatch(r"(?:(\w+) = )?(\w+)\.(inform\w+)\(\w+\((\d), 0\)\)", statement):
                name, port, method, delay = match.groups()
                self.emit(
                    f".{port}.{method}", "set", Timer(int(delay), port, int(delay) * (method != "informIn"), name)
                )
            elif match := re.fullmatch(r"\w+\.cancelTimer\((\w+)\)", statement):
                self.emit(" cancels a timer", "cancel", match[1])
            elif match := re.fullmatch(r"(\w+)\.recall(All)?(Front)?\(\)", statement):
                self.emit(" recalls", "recall", match.groups())
            elif statement == "msg->defer()":
                self.emit(" defers", "defer", self.message)
            else:
                name, expression = statement.split(" = ")
                self.values[name] = self.value(expression)

    def ways_on(self, vertex):
        return [(each, None) for each in self.machine.transitions if each.source is vertex and not each.triggers]

    def enabled(self, candidates):
        """The best of the (transition, trigger) that can fire, each as its path through junctions and points."""

        def rank(candidate):
            transition, trigger = candidate
            is_bare = transition.guard is None and (trigger is None or trigger[1] is None or trigger[0] == "after")
            is_branch = trigger is None and transition.source.kind != "state"
            return (
                trigger is not None and trigger[0].endswith("*") and self.tool != RTIST,
                transition.guard == "else" or (is_bare and (is_branch or self.tool == PAPYRUS_RT)),
            )

        paths, best = [], None
        for candidate in sorted(candidates, key=rank):
            transition, trigger = candidate
            if paths and (self.tool == PAPYRUS_RT or rank(candidate) != best):
                break
            best = rank(candidate)
            if self.value(transition.guard) and (trigger is None or trigger[0] == "after" or self.value(trigger[1])):
                onward = (
                    self.ways_on(transition.target) if transition.target.kind in ("junction", "entry", "exit") else []
                )
                paths += [[transition] + rest for rest in (self.enabled(onward) if onward else [[]])]
        return paths

    def leave(self, region):
        state = self.active.get(region)
        if state is None:
            return
        for inner in self.machine.regions(state):
            self.leave(inner)
        self.run(state.options.get("exit"))
        del self.active[region]
        self.ages.pop(state, None)
        self.history[region] = state if state.kind == "state" else None
        self.complete = [other for other in self.complete if other is not state]
        self.pending = [path for path in self.pending if self.anchor(path[0]) is not state]

    def enter(self, state):
        self.active[state.region] = state
        self.emit(f"@{state.name}")
        self.run(state.options.get("entry"))
        if self.alarms(state):
            self.ages[state] = (0, frozenset())

    def alarms(self, state):
        return [
            (each, trigger)
            for each in self.machine.transitions
            for trigger in each.triggers
            if each.source is state and trigger[0] == "after"
        ]

    def fill(self, state, targets=(), rest=(), is_deep=False):
        """Enters the regions of an active state: towards the targets, and otherwise by default."""
        for region in self.machine.regions(state):
            inside = [target for target in targets if region in around(target.region)]
            if inside:
                self.descend(region, inside, rest)
            elif is_deep or (self.tool != PLAIN and state):
                self.resume(region, True)
            else:
                self.start(region)
        if state and not self.machine.regions(state):
            parent = state.region[0]
            if state.kind == "state":
                self.complete.append(state)
            elif all(
                region in self.active and self.active[region].kind == "final" for region in self.machine.regions(parent)
            ):
                self.complete.append(parent)

    def start(self, region):
        self.branch(
            next(each for each in self.machine.vertices.values() if each.kind == "initial" and each.region == region)
        )

    def resume(self, region, is_deep, otherwise=None):
        if state := self.history.get(region):
            self.enter(state)
            self.fill(state, is_deep=is_deep)
        elif otherwise and self.ways_on(otherwise):
            self.branch(otherwise)
        else:
            self.start(region)

    def branch(self, vertex):
        self.follow(self.choose(self.enabled(self.ways_on(vertex))))

    def descend(self, region, targets, rest):
        target = targets[0]
        if target.region != region or target.kind == "entry":
            state = next(inner[0] for inner in around(target.region) if inner[0].region == region)
            self.enter(state)
            if target.kind == "entry" and target.region[0] is state:
                self.follow(rest) if rest else self.fill(state)
            else:
                self.fill(state, targets, rest)
        elif target.kind in ("state", "final"):
            self.enter(target)
            self.fill(target)
        elif target.kind in ("history", "shallow"):
            self.resume(region, target.kind == "history", target)
        elif target.kind == "fork":
            for segment, _ in self.ways_on(target):
                self.emit(f" fires {segment.name}")
                self.run(segment.effect)
            self.descend(region, [segment.target for segment, _ in self.ways_on(target)], ())
        else:
            self.follow(rest) if rest else self.branch(target)

    @staticmethod
    def anchor(transition):
        return transition.source if transition.source.kind == "state" else transition.source.region[0]

    def scope(self, transition):
        """The region whose active state the transition leaves."""
        source, target = transition.source, transition.target
        sources = around(source.region[0].region if source.kind == "exit" else source.region)
        if target.kind == "exit":
            return source.region if source.kind != "exit" else sources[0]
        targets = around(target.region[0].region if target.kind == "entry" else target.region)
        if source.kind == "entry" or transition.kind == "local":
            return next(region for region in targets if region[0] is self.anchor(transition))
        return next(region for region in sources if region in targets)

    def follow(self, path):
        transition, *rest = path
        self.emit(f" fires {transition.name}")
        if transition.kind == "internal":
            return self.run(transition.effect)
        outwards = around(transition.source.region)
        if transition.source.kind != "exit" and self.scope(transition) in outwards:
            for region in outwards[: outwards.index(self.scope(transition))]:
                self.leave(region)
        self.leave(self.scope(transition))
        self.run(transition.effect)
        if transition.target.kind == "exit":
            self.leave(transition.target.region[0].region)
            self.follow(rest)
        elif transition.source.kind == "entry":
            self.fill(self.anchor(transition), [transition.target], rest)
        else:
            self.descend(self.scope(transition), [transition.target], rest)

    def gather(self, state, matches):
        """What fires in an active state: inner transitions come before its own."""
        paths = [
            path
            for region in self.machine.regions(state)
            if region in self.active
            for path in self.gather(self.active[region], matches)
        ]
        if paths or state is None:
            return paths
        return self.enabled(
            [
                (each, trigger)
                for each in self.machine.transitions
                for trigger in each.triggers
                if self.anchor(each) is state and matches(each, trigger)
            ]
        )

    def conflicts(self, path, taken):
        """Whether the path would leave the state in which `taken` starts."""
        source = self.anchor(taken[0])
        if path[0].kind == "internal":
            return self.anchor(path[0]) is source
        return any(self.scope(segment) in around(source.region) for segment in path)

    def dispatch(self, matches):
        self.pending = self.gather(None, matches)
        has_fired = bool(self.pending)
        while self.pending:
            taken = self.choose(self.pending)
            self.pending = [path for path in self.pending if not self.conflicts(path, taken)]
            self.follow(taken)
        return has_fired

    def take(self, message):
        _, port, name, payload = self.message = message
        self.payload = {"v": payload}
        self.emit(f".{port}?{name}" if port else f"?{name}")
        if not self.dispatch(lambda _, trigger: trigger[0] in (name, f"{port}.{name}", f"{port}.*")):
            self.emit(".dropped")

    def ring(self, state, transition):
        self.emit(f": {state.name} after")
        self.ages[state] = (self.ages[state][0], self.ages[state][1] | {transition})
        self.dispatch(lambda each, _: each is transition)

    def finish(self):
        while self.complete and self.tool == PLAIN:
            state = min(self.complete, key=self.machine.order.index)
            self.complete.remove(state)
            if paths := self.enabled(self.ways_on(state)):
                self.follow(self.choose(paths))
        return Configuration(*(frozenset(each.items()) for each in (self.active, self.history, self.values, self.ages)))


def document_order(machine, state):
    return [
        each
        for region in machine.regions(state)
        for vertex in machine.vertices.values()
        if vertex.region == region and vertex.kind == "state"
        for each in (vertex, *document_order(machine, vertex))
    ]


class System:
    """The top capsule and its parts, one level deep. A state is a tuple of capsules, and `successors` gives
    (label, state). The port `env` of the top capsule faces the environment."""

    def __init__(self, text, tool, places, slots, latency, is_single):
        classes = {each.name: each for each in read(text)[0]}
        top = classes["Top"]
        self.machines = {"Top": top} | {words[1]: classes[words[2]] for words in top.members if words[0] == "part"}
        self.names = list(self.machines)
        ends = [
            [(self.names.index(end.rpartition(".")[0] or "Top"), end.rpartition(".")[2]) for end in words[1:]]
            for words in top.members
            if words[0] == "connect"
        ]
        self.peers = dict(ends) | dict(map(reversed, ends))
        self.tool, self.slots, self.latency, self.is_single = tool, slots, latency, is_single
        self.places = places * len(self.names) if is_single else places
        self.inputs = (
            {
                tuple(trigger[0].rpartition(".")[::2])
                for each in top.transitions
                for trigger in each.triggers
                if trigger[0] != "after"
            }
            if tool == PLAIN
            else {("env", "a"), ("env", "b")}
        )
        for machine in classes.values():
            machine.order = document_order(machine, None)
        self.steps = functools.cache(self.steps)
        self.start = tuple(Capsule(None, (), (), 0, (), (), frozenset()) for _ in self.names)

    def steps(self, index, configuration, method, *arguments):
        """Every way in which the step can go, as (events, configuration)."""
        machine, results, agenda = self.machines[self.names[index]], set(), [[]]
        values = {words[2]: int(words[3][1:-1]) for words in machine.members if words[:2] == ["attribute", "int"]}
        for decisions in agenda:
            step = Step(machine, self.tool, configuration or ((), (), values, ()), decisions)
            getattr(step, method)(*arguments)
            after = step.finish()
            results.add(
                (
                    ((" starts", None, None),) * (self.is_single and method == "fill")
                    + tuple(step.done)
                    + ((" ends its step", None, None),) * self.is_single,
                    after,
                )
            )
            agenda += [
                decisions + [0] * (place - len(decisions)) + [way]
                for place in range(len(decisions), len(step.widths))
                for way in range(1, step.widths[place])
            ]
        return results

    @staticmethod
    def change(state, index, **changes):
        return state[:index] + (state[index]._replace(**changes),) + state[index + 1 :]

    def holder(self, index):
        """Whose queue holds the capsule's messages, each as (priority, port, name, payload, receiver)."""
        return 0 if self.is_single else index

    def enqueue(self, state, index, messages, is_front=False):
        for message in reversed(messages) if is_front else messages:
            queue = state[index].queue
            if sum(other[0] == message[0] for other in queue) == self.places:
                return self.change(state, index, broken=state[index].broken | {"queue"})
            place = sum(other[0] < message[0] + (not is_front) for other in queue)
            state = self.change(
                state, index, queue=queue[:place] + (message,) + queue[place:], age=state[index].age if place else 0
            )
        return state

    def use_queue(self, state, index, action, argument):
        if action == "send":
            index, port = self.peers[index, argument[1]]
            argument = (argument[0], port, *argument[2:])
        holder = self.holder(index)
        deferred = state[holder].deferred
        if "queue" in state[holder].broken:
            return None
        if action == "send":
            return self.enqueue(state, holder, [(*argument, index)])
        if action == "defer" and len(deferred) == self.places:
            return self.change(state, holder, broken=state[holder].broken | {"queue"})
        if action == "defer":
            return self.change(state, holder, deferred=deferred + ((*argument, index),))
        port, takes_all, is_front = argument
        places = [place for place, each in enumerate(deferred) if (each[1], each[4]) == (port, index)]
        places = places if takes_all else places[:1]
        state = self.change(state, holder, deferred=tuple(each for at, each in enumerate(deferred) if at not in places))
        return self.enqueue(state, holder, [deferred[place] for place in places], is_front)

    def use_timers(self, state, index, action, argument):
        timers = state[index].timers
        if "timers" in state[index].broken:
            return None
        if action == "cancel":
            return self.change(
                state,
                index,
                timers=tuple(
                    timer._replace(period=0, name=None) if timer.name == argument else timer
                    for timer in timers
                    if timer.name != argument or (timer.left <= 0 and self.tool == PAPYRUS_RT)
                ),
            )
        if sum(timer.port == argument.port for timer in timers) == self.slots:
            return self.change(state, index, broken=state[index].broken | {"timers"})
        timers = [timer._replace(name=None) if timer.name == argument.name else timer for timer in timers]
        return self.change(state, index, timers=tuple(sorted(timers + [argument], key=lambda timer: timer.left)))

    def go_on(self, state, index, todo):
        (label, action, argument), *rest = todo
        state = self.change(state, index, todo=tuple(rest))
        if action in ("set", "cancel"):
            state = self.use_timers(state, index, action, argument)
        elif action and (action != "send" or (index, argument[1]) in self.peers):
            state = self.use_queue(state, index, action, argument)
        return [(self.names[index] + label, state)] if state else []

    def beginnings(self, state, index):
        """What may start a step, as (state, method, arguments...)."""
        capsule, holder = state[index], state[self.holder(index)]
        if capsule.configuration is None:
            yield state, "fill", None
            return
        for port, name in self.inputs if index == 0 else ():
            yield state, "take", (NORMAL, port, name, None)
        is_ripe = holder.age >= self.latency[0] and "queue" not in holder.broken
        if is_ripe and holder.queue and holder.queue[0][4] == index:
            yield self.change(state, self.holder(index), queue=holder.queue[1:], age=0), "take", holder.queue[0][:4]
        if capsule.timers and capsule.timers[0].left <= 0 and "timers" not in capsule.broken:
            first, *rest = capsule.timers
            rest += [first._replace(left=first.left + first.period)] * bool(first.period)
            yield (
                self.change(state, index, timers=tuple(sorted(rest, key=lambda timer: timer.left))),
                "take",
                (NORMAL, first.port, "timeout", None),
            )
        for vertex, (age, spent) in capsule.configuration.ages:
            for each in self.machines["Top"].transitions:
                if each.source is vertex and ("after", str(age)) in each.triggers and each not in spent:
                    yield state, "ring", vertex, each

    def older(self, capsule):
        ages = frozenset((vertex, (min(age + 1, 3), spent)) for vertex, (age, spent) in capsule.configuration.ages)
        return capsule._replace(
            configuration=capsule.configuration._replace(ages=ages),
            age=capsule.age + bool(capsule.queue),
            timers=tuple(timer._replace(left=timer.left - 1) for timer in capsule.timers),
        )

    def successors(self, state):
        moves, is_urgent = [], False
        unstarted = [index for index, capsule in enumerate(state) if capsule.configuration is None]
        for index, capsule in enumerate(state):
            moves += [(f"{self.names[index]} overflows {bound}", state) for bound in capsule.broken]
            is_urgent |= bool(
                capsule.todo
                or capsule.broken
                or unstarted
                or (capsule.queue and capsule.age == self.latency[1])
                or any(timer.left <= -self.latency[1] for timer in capsule.timers)
            )
            if capsule.todo:
                moves += self.go_on(state, index, capsule.todo)
            elif not self.is_single or not (any(each.todo for each in state) or unstarted[:1] not in ([], [index])):
                for before, method, *arguments in self.beginnings(state, index):
                    is_urgent |= method == "ring"
                    for todo, after in self.steps(index, capsule.configuration, method, *arguments):
                        moves += self.go_on(self.change(before, index, configuration=after), index, todo)
        return moves + ([] if is_urgent else [("tock", tuple(map(self.older, state)))])

    def automaton(self, most_states):
        """For each state by number, a list of (label, state)."""
        states, numbers, edges = [self.start], {self.start: 0}, []
        for state in states:
            edges.append([])
            for label, target in self.successors(state):
                if numbers.setdefault(target, len(states)) == len(states):
                    states.append(target)
                edges[-1].append((label, numbers[target]))
            if len(states) > most_states:
                raise Unfit
        return edges
