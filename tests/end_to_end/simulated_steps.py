"""One run-to-completion step, straight from the diagram, as doc/state-machines.md states it."""
from collections import namedtuple

from diagrams import PAPYRUS_RT, PLAIN, RTIST
from simulated_code import Code

LONGEST_STEP = 60
# `ages` has the time spent in each active state that has a time trigger, and which of those triggers are spent.
Configuration = namedtuple("Configuration", "active history values ages")


class Unfit(Exception):
    """The model is too large, or has a step that cannot end."""


def around(region):
    """The region, and those around it."""
    return [region] + (around(region[0].region) if region[0] else [])


class Step(Code):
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
