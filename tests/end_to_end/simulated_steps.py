"""One step of RTist or plain UML, straight from the diagram, as in doc/reference/state-machines.md.
What runs side by side is a generator each. It yields None to let the others go first, or a condition to wait for."""
import functools
from collections import namedtuple

from diagrams import PLAIN, RTIST
from simulated_code import Code

LONGEST_STEP, MOST_DECISIONS = 60, 7
# `ages` has the time spent in each active state that has a time trigger, and which of those triggers are spent.
# `work` has the statements that are left of each activity.
Configuration = namedtuple("Configuration", "active history values ages work", defaults=(frozenset(),))
FINISHED = "finished"


class Unfit(Exception):
    """The model is too large, or has a step that cannot end."""


def around(region):
    """The region, and those around it."""
    return [region] + (around(region[0].region) if region[0] else [])


@functools.lru_cache(1000)
def leaving(machine, vertex):
    """The transitions from the vertex, or from its entry and exit points."""
    return [
        each
        for each in machine.transitions
        if each.source is vertex or (each.source.kind in ("entry", "exit") and each.source.region[0] is vertex)
    ]


class BasicStep(Code):
    """One step of one machine. Where there is a choice it follows `decisions`, and then takes the first way."""

    def __init__(self, machine, tool, configuration, decisions):
        self.machine, self.tool, self.decisions, self.widths = machine, tool, decisions, []
        self.active, self.history, self.values, self.ages, self.work = map(dict, Configuration(*configuration))
        self.done, self.message, self.payload = [], None, {}

    def choose(self, ways):
        if len(ways) == 1:
            return ways[0]
        if not ways or len(self.widths) == MOST_DECISIONS:
            raise Unfit
        self.widths.append(len(ways))
        return ways[self.decisions[len(self.widths) - 1] if len(self.widths) <= len(self.decisions) else 0]

    def emit(self, label, action=None, argument=None):
        self.done.append((label, action, argument))
        if len(self.done) > LONGEST_STEP:
            raise Unfit

    def take(self, message):
        _, port, name, payload = self.message = message
        self.payload = {"v": payload}
        self.emit(f".{port}?{name}" if port else f"?{name}")
        if not self.receive(port, name):
            self.emit(".dropped")

    def finish(self):
        return Configuration(
            *(frozenset(each.items()) for each in (self.active, self.history, self.values, self.ages, self.work))
        )


class Step(BasicStep):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.complete, self.pending, self.threads, self.decided, self.leaving, self.turns = [], [], [], {}, {}, 0

    def is_strict(self):
        """Whether the run follows PSSM, or in RTist takes `else` literally."""
        return self.values["strict"]

    def is_seen(self, state):
        return self.tool != PLAIN or state.name.startswith("Seen")

    # Threads. Each is [generator, what it waits for, the region in which it works].

    def spawn(self, generator, region):
        self.threads.append([generator, lambda: True, region])

    def advance(self, thread):
        self.turns += 1
        if self.turns > 20 * LONGEST_STEP:
            raise Unfit
        self.thread = thread
        try:
            thread[1] = next(thread[0])
        except StopIteration:
            self.threads.remove(thread)

    def settle(self):
        while True:
            if ready := [thread for thread in self.threads if thread[1] and thread[1]()]:
                self.advance(ready[0])
                continue
            ways = [(self.advance, thread) for thread in self.threads if not thread[1]]
            ways += [(self.begin, path) for path in self.pending]
            ways = ways or [(self.handle_completion, state) for state in self.complete if self.ways_on(state)]
            if not ways:
                return
            method, argument = self.choose(ways + [(self.do_some, state) for state in self.work])
            method(argument)

    def act(self, code):
        if code:
            yield
            self.run(code)

    # Guards. A path is a transition and those that it is known to go on by.

    def ways_on(self, vertex):
        return [(each, None) for each in leaving(self.machine, vertex) if each.source is vertex and not each.triggers]

    def enabled(self, candidates):
        paths, has_held = [], False
        for wants_default in (False, True):
            if wants_default and (paths or has_held and (self.tool == PLAIN or self.is_strict())):
                break
            for transition, trigger in candidates:
                is_bare_branch = self.tool == RTIST and transition.guard is None and trigger is None
                if (transition.guard == "else" or is_bare_branch) != wants_default:
                    continue
                if self.value(transition.guard) and (not trigger or trigger[0] == "after" or self.value(trigger[1])):
                    has_held = True
                    paths += [[transition] + rest for rest in self.onward(transition)]
        return paths

    def onward(self, transition):
        target = transition.target
        if transition.kind == "internal" or not self.look_into_regions(transition):
            return [[]] * (transition.kind == "internal")
        if self.partners(transition) and not self.is_strict():
            if not all(self.is_ready(each.source) for each in self.partners(transition)):
                return []
        if target.kind in ("junction", "entry", "exit", "join") and self.ways_on(target):
            return self.enabled(self.ways_on(target))
        return [[]]

    def look_into_regions(self, transition):
        """PSSM settles the junctions after the initial points that a transition will come to."""
        target = transition.target
        target = target.region[0] if target.kind == "entry" and not self.ways_on(target) else target
        if self.tool != PLAIN or not self.is_strict() or target.kind in ("entry", "exit"):
            return True
        regions = around(target.region)
        if self.scope(transition) not in regions:
            return True
        for state in [target] + [region[0] for region in regions[: regions.index(self.scope(transition))]]:
            for region in self.machine.regions(state):
                if region not in regions and self.initial(region):
                    self.decided[region] = self.enabled(self.ways_on(self.initial(region)))
                    if not self.decided[region]:
                        return False
        return True

    # Leaving and entering.

    def leave_inside(self, state):
        regions, thread = self.machine.regions(state), self.thread
        if len(regions) < 2:
            for region in regions:
                yield from self.leave(region)
            return
        # Of two regions that leave the state at once, the later goes on.
        if state in self.leaving:
            self.threads.remove(self.leaving[state])
        self.leaving[state], thread[2] = thread, state.region
        yield lambda: not [other for other in self.threads if other is not thread and self.lies_in(other[2], state)]
        del self.leaving[state]
        self.pending = [path for path in self.pending if not self.lies_in(self.anchor(path[0]).region, state)]
        for region in regions:
            self.spawn(self.leave(region), region)
        yield lambda: not [other for other in self.threads if other is not thread and self.lies_in(other[2], state)]

    @staticmethod
    def lies_in(region, state):
        return region is not None and state in [each[0] for each in around(region)]

    def leave(self, region):
        state = self.active.get(region)
        if state is None or state == FINISHED or state.kind not in ("state", "final"):
            self.active.pop(region, None)
            return
        yield from self.leave_inside(state)
        if state.options.get("exit") or state in self.work or self.is_seen(state):
            yield
        self.work.pop(state, None)
        self.run(state.options.get("exit"))
        if self.tool == PLAIN and self.is_seen(state):
            self.emit(f" leaves {state.name}")
        del self.active[region]
        self.ages.pop(state, None)
        self.history[region] = state if state.kind == "state" else None
        self.complete = [other for other in self.complete if other is not state]
        self.pending = [path for path in self.pending if self.anchor(path[0]) is not state]

    def enter(self, state):
        has_alarms = any(trigger[0] == "after" for each in leaving(self.machine, state) for trigger in each.triggers)
        if state.options.get("entry") or self.is_seen(state):
            yield
        self.active[state.region] = state
        if self.is_seen(state):
            self.emit(f"@{state.name}")
        self.run(state.options.get("entry"))
        if has_alarms:
            self.ages[state] = (0, frozenset())
        if "does" in state.options:
            self.work[state] = tuple(state.options["does"].split(";")[:-1])

    def do_some(self, state):
        first, *rest = self.work.pop(state)
        self.run(first + ";")
        if rest:
            self.work[state] = tuple(rest)
        self.check_completion(state)

    def is_finished(self, state):
        inner = [self.active.get(region) for region in self.machine.regions(state)]
        return state not in self.work and all(each == FINISHED or each and each.kind == "final" for each in inner)

    def is_ready(self, state):
        return self.active.get(state.region) is state and self.is_finished(state)

    def check_completion(self, state):
        if self.tool == PLAIN and state and self.is_finished(state) and state not in self.complete:
            self.complete.append(state)

    def fill_regions(self, state, ways=(), rest=(), is_deep=False):
        """Enters the regions of an active state: by the ways, each (target, whether it may go on), or by default."""
        for region in self.machine.regions(state):
            if inside := [way for way in ways if region in around(way[0].region)]:
                self.spawn(self.descend(region, inside, rest), region)
            elif is_deep or (self.tool != PLAIN and state):
                self.spawn(self.resume(region, True), region)
            else:
                self.spawn(self.start(region), region)
        if state and not self.machine.regions(state):
            self.check_completion(state if state.kind == "state" else state.region[0])

    def initial(self, region):
        vertices = self.machine.vertices.values()
        return next((each for each in vertices if each.kind == "initial" and each.region == region), None)

    def start(self, region):
        if self.decided.get(region):
            yield from self.follow(self.choose(self.decided.pop(region)))
        elif self.initial(region):
            yield from self.branch(self.initial(region))
        elif self.tool == PLAIN:
            self.active[region] = FINISHED
            self.check_completion(region[0])

    def resume(self, region, is_deep, otherwise=None):
        if state := self.history.get(region):
            yield from self.enter(state)
            self.fill_regions(state, is_deep=is_deep)
        elif otherwise and self.ways_on(otherwise):
            yield from self.branch(otherwise)
        else:
            yield from self.start(region)

    def branch(self, vertex):
        ways = self.ways_on(vertex)
        if len(ways) > 1 or ways[0][0].target.kind != "state" or self.machine.regions(ways[0][0].target):
            yield
        yield from self.follow(self.choose(self.enabled(ways)))

    def effect_beside(self, transition, region):
        """Starts the effect, and gives the way to the target: it may go on once that has run."""
        self.fires(transition)
        self.spawn(self.act(transition.effect), region)
        thread = self.threads[-1]
        return transition.target, lambda: thread not in self.threads

    def descend(self, region, ways, rest):
        yield lambda: any(is_free() for _, is_free in ways)
        target = ways[0][0]
        if target.region != region or target.kind == "entry":
            state = next(inner[0] for inner in around(target.region) if inner[0].region == region)
            yield from self.enter(state)
            if target.kind == "entry" and target.region[0] is state and rest:
                self.fill_regions(state, [self.effect_beside(rest[0], target.region)], rest[1:])
            elif target.kind == "entry" and target.region[0] is state:
                self.fill_regions(state)
            else:
                self.fill_regions(state, ways, rest)
        elif target.kind in ("state", "final"):
            yield from self.enter(target)
            self.fill_regions(target)
        elif target.kind in ("history", "shallow"):
            yield from self.resume(region, target.kind == "history", target)
        elif target.kind == "fork":
            yield from self.descend(region, [self.effect_beside(way, region) for way, _ in self.ways_on(target)], ())
        else:
            yield from self.follow(rest) if rest else self.branch(target)

    # Transitions.

    @staticmethod
    def anchor(transition):
        return transition.source if transition.source.kind == "state" else transition.source.region[0]

    def ends_region(self, transition):
        """In PSSM, a transition to a state around its source does."""
        source = transition.source.region[0] if transition.source.kind == "exit" else transition.source
        return self.tool == PLAIN and self.is_strict() and self.lies_in(source.region, transition.target)

    def scope(self, transition):
        """The region whose active state the transition leaves."""
        source, target = transition.source, transition.target
        sources = around(source.region[0].region if source.kind == "exit" else source.region)
        if target.kind == "exit":
            return sources[0]
        targets = around(target.region[0].region if target.kind == "entry" else target.region)
        if self.ends_region(transition):
            return next(region for region in sources if region[0] is target)
        if source.kind == "entry" or transition.kind == "local":
            return next(region for region in targets if region[0] is self.anchor(transition))
        return next(region for region in sources if region in targets)

    def partners(self, transition):
        """The other transitions to its join, or from other regions to its exit point."""
        if self.tool != PLAIN or transition.target.kind not in ("join", "exit"):
            return []
        return [
            each
            for each in self.machine.transitions
            if each.target is transition.target and each.source.region != transition.source.region
        ]

    def goes_alone(self, transition):
        waiting = [self.active.get(each.source.region) is each.target for each in self.partners(transition)]
        return not all(waiting) and self.is_strict()

    def fires(self, transition):
        if self.tool != PLAIN:
            self.emit(f" fires {transition.name}")

    def join(self, transition):
        """Leaves the states and runs the effects. Tells whether it was the last to come."""
        region, target = transition.source.region, transition.target
        if self.is_strict():
            yield from self.leave(region)
            if self.goes_alone(transition):
                self.active[region] = target
                yield from self.act(transition.effect)
                return False
        if target.kind == "join":
            yield from self.leave(self.scope(transition))
        elif not self.is_strict():
            yield from self.leave_inside(region[0])
        segments = [transition] + self.partners(transition) * (not self.is_strict())
        ways = [self.effect_beside(each, self.thread[2]) for each in segments]
        yield lambda: all(is_free() for _, is_free in ways)
        return True

    def follow(self, path):
        transition, *rest = path
        target = transition.target
        self.fires(transition)
        if transition.kind == "internal":
            yield from self.act(transition.effect)
            return
        scope = self.scope(transition)
        if self.partners(transition):
            if not (yield from self.join(transition)):
                return
        else:
            yield from self.leave(scope)
            yield from self.act(transition.effect)
        if self.ends_region(transition):
            self.active[scope] = FINISHED
            self.check_completion(target)
        elif target.kind == "exit" and not self.ways_on(target):
            self.fill_regions(target.region[0])
        elif target.kind == "exit":
            yield from self.leave(target.region[0].region)
            self.thread[2] = target.region[0].region
            yield from self.follow(rest)
        else:
            self.thread[2] = scope
            yield from self.descend(scope, [(target, lambda: True)], rest)

    def gather(self, state, matches):
        """What fires in an active state: inner transitions come before its own."""
        inner = [self.active.get(region) for region in self.machine.regions(state)]
        paths = [path for each in inner if each and each != FINISHED for path in self.gather(each, matches)]
        if paths or state is None:
            return paths
        return self.enabled(
            [
                (each, trigger)
                for each in leaving(self.machine, state)
                for trigger in each.triggers
                if matches(each, trigger)
            ]
        )

    def leaves(self, path, state):
        if path[0].kind == "internal" or self.goes_alone(path[0]):
            return self.anchor(path[0]) is state
        return any(self.scope(segment) in around(state.region) for segment in path)

    def begin(self, taken):
        self.pending = [
            path
            for path in self.pending
            if not self.leaves(path, self.anchor(taken[0])) and not self.leaves(taken, self.anchor(path[0]))
        ]
        self.spawn(self.follow(taken), self.anchor(taken[0]).region)

    def handle_completion(self, state):
        self.complete.remove(state)
        self.decided = {}
        if paths := self.enabled(self.ways_on(state)):
            self.begin(self.choose(paths))

    def dispatch(self, matches):
        self.pending = self.gather(None, matches)
        has_fired = bool(self.pending)
        self.settle()
        return has_fired

    # What starts a step.

    def fill(self, _):
        self.values["strict"] = self.choose([False, True])
        if self.tool == PLAIN:
            self.emit(" follows a standard")
        self.fill_regions(None)
        self.settle()

    def receive(self, port, name):
        return self.dispatch(lambda _, trigger: trigger[0] in (name, f"{port}.{name}", f"{port}.*"))

    def ring(self, state, transition):
        self.emit(f": {state.name} after")
        self.ages[state] = (self.ages[state][0], self.ages[state][1] | {transition})
        self.dispatch(lambda each, _: each is transition)

    def go_on(self, state):
        self.emit(f": goes on with the activity of {state.name}")
        self.do_some(state)
        self.settle()
