"""A system of state machines with its queues and timers. It shares nothing with the importer."""
import functools
from collections import namedtuple

from diagrams import PAPYRUS_RT, PLAIN, read
from simulated_code import NORMAL, Timer
from simulated_generator import GeneratedStep
from simulated_steps import Step, Unfit

# `todo` is the rest of the step in hand, as (label, action, argument). `broken` names the bounds that are broken,
# and `spent` the variables that hold the id of a timer that is over.
Capsule = namedtuple("Capsule", "configuration todo queue age deferred timers spent broken")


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
        self.is_apart = tool != PLAIN and not is_single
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
        self.steps = functools.cache(self.steps)
        self.start = tuple(Capsule(None, (), (), 0, (), (), frozenset(), frozenset()) for _ in self.names)

    def steps(self, index, configuration, method, *arguments):
        """Every way in which the step can go, as (events, configuration)."""
        machine, results, agenda = self.machines[self.names[index]], set(), [[]]
        values = {words[2]: int(words[3][1:-1]) for words in machine.members if words[:2] == ["attribute", "int"]}
        for decisions in agenda:
            kind = GeneratedStep if self.tool == PAPYRUS_RT else Step
            step = kind(machine, self.tool, configuration or ((), (), values, ()), decisions)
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
        """Whose queue holds the capsule's messages, each as (priority, port, name, payload, receiver, is its own)."""
        return 0 if self.is_single else index

    def enqueue(self, state, index, messages, is_front=False):
        for message in reversed(messages) if is_front and self.tool != PAPYRUS_RT else messages:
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
            return self.enqueue(state, holder, [(*argument, index, False)])
        if action == "defer" and len(deferred) == self.places:
            return self.change(state, holder, broken=state[holder].broken | {"queue"})
        if action == "defer":
            return self.change(state, holder, deferred=deferred + ((*argument, index, True),))
        port, takes_all, is_front = argument
        places = [place for place, each in enumerate(deferred) if (each[1], each[4]) == (port, index)]
        places = places if takes_all else places[:1]
        state = self.change(state, holder, deferred=tuple(each for at, each in enumerate(deferred) if at not in places))
        return self.enqueue(state, holder, [deferred[place] for place in places], is_front)

    @staticmethod
    def by_time(timers):
        return tuple(sorted(timers, key=lambda timer: timer.left))

    def cancellations(self, capsule, name):
        """Every way in which the timers can be left, and the names that are then spent."""
        if self.tool != PAPYRUS_RT:
            yield [timer for timer in capsule.timers if timer.name != name], capsule.spent
            return
        if not any(timer.name == name and (timer.period or timer.left > 0) for timer in capsule.timers):
            yield capsule.timers, capsule.spent
        for place, timer in enumerate(capsule.timers):
            if timer.name != name and name not in timer.aliases:
                continue
            rest = list(capsule.timers[:place] + capsule.timers[place + 1 :])
            spent = capsule.spent | {timer.name} - {None}
            yield rest, spent
            for left in range(timer.left, 1, timer.period) if timer.period else ():
                rest = rest + [Timer(left, timer.port, 0, None)]
                yield rest, spent

    def use_timers(self, state, index, action, argument):
        timers, spent = state[index].timers, state[index].spent
        if "timers" in state[index].broken:
            return []
        if action == "cancel":
            return [
                self.change(state, index, timers=self.by_time(rest), spent=names)
                for rest, names in self.cancellations(state[index], argument)
            ]
        if sum(timer.port == argument.port for timer in timers) == self.slots:
            return [self.change(state, index, broken=state[index].broken | {"timers"})]
        name = {argument.name, None}
        if self.tool == PAPYRUS_RT:
            over = spent | {timer.name for timer in timers if timer.left <= 0 and not timer.period}
            argument = argument._replace(aliases=over - name, delay=None if argument.period else argument.left)
        timers = [
            timer._replace(name=None if timer.name in name else timer.name, aliases=timer.aliases - name)
            for timer in timers
        ]
        return [self.change(state, index, timers=self.by_time(timers + [argument]), spent=spent - name)]

    def go_on(self, state, index, todo):
        (label, action, argument), *rest = todo
        states = [self.change(state, index, todo=tuple(rest))]
        if action in ("set", "cancel"):
            states = self.use_timers(states[0], index, action, argument)
        elif action and (action != "send" or (index, argument[1]) in self.peers):
            states = [self.use_queue(states[0], index, action, argument)]
        return [(self.names[index] + label, each) for each in states if each]

    def expiries(self, capsule):
        """The timers that may expire next, each with the capsule as that leaves it."""
        for place, timer in enumerate(capsule.timers):
            ahead = capsule.timers[:place]
            if timer.left > 0 or any(each.left < timer.left or each.delay == (timer.delay or -1) for each in ahead):
                continue
            rest = ahead + capsule.timers[place + 1 :]
            if not timer.period:
                yield timer, capsule._replace(timers=rest, spent=capsule.spent | {timer.name} - {None})
            elif self.tool == PAPYRUS_RT:
                yield timer, capsule._replace(timers=self.by_time(rest + (timer.after(timer.period),)))
            else:
                for step in range(timer.period, timer.period - timer.left + 1, timer.period):
                    yield timer, capsule._replace(timers=self.by_time(rest + (timer.after(step),)))

    def may_overtake(self, queue, place):
        """What a capsule has sent to itself, or recalled, may pass what another thread has sent."""
        is_own = [message[5] for message in queue[: place + 1]]
        return place == 0 or (self.is_apart and is_own[-1] and not any(is_own[:-1]))

    def beginnings(self, state, index):
        """What may start a step, as (state, method, arguments...)."""
        capsule, holder = state[index], state[self.holder(index)]
        if capsule.configuration is None:
            yield state, "fill", None
            return
        for port, name in self.inputs if index == 0 else ():
            yield state, "take", (NORMAL, port, name, None)
        is_ripe = holder.age >= self.latency[0] and "queue" not in holder.broken
        for place, message in enumerate(holder.queue if is_ripe else ()):
            if message[4] == index and self.may_overtake(holder.queue, place):
                rest = holder.queue[:place] + holder.queue[place + 1 :]
                yield self.change(state, self.holder(index), queue=rest, age=0), "take", message[:4]
        for timer, after in self.expiries(capsule) if "timers" not in capsule.broken else ():
            yield state[:index] + (after,) + state[index + 1 :], "take", (NORMAL, timer.port, "timeout", None)
        for vertex, _ in capsule.configuration.work:
            yield state, "go_on", vertex
        for vertex, (age, spent) in capsule.configuration.ages:
            for each in self.machines["Top"].transitions:
                if each.source is vertex and ("after", str(age)) in each.triggers and each not in spent:
                    yield state, "ring", vertex, each

    def older(self, capsule):
        ages = frozenset((vertex, (min(age + 1, 3), spent)) for vertex, (age, spent) in capsule.configuration.ages)
        return capsule._replace(
            configuration=capsule.configuration._replace(ages=ages),
            age=capsule.age + bool(capsule.queue),
            timers=tuple(timer.after(-1) for timer in capsule.timers),
        )

    def successors(self, state):
        moves, is_urgent = [], False
        unstarted = [index for index, capsule in enumerate(state) if capsule.configuration is None]
        starters = unstarted[:1] if self.tool == PAPYRUS_RT else unstarted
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
            elif not self.is_single or (not any(each.todo for each in state) and index in (starters or [index])):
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
