"""One run of a model on controllers that work as Papyrus-RT's source does: real threads, a clock that every action
advances a little, one pool of timer slots, and a queue for what other threads send. Unlike simulator.py it knows
nothing of how the import abstracts all that, so each of its runs must be one of the imported model's."""
import re
from collections import namedtuple
from dataclasses import dataclass, field

from diagrams import read

SECOND = 10**6
PRIORITIES = {"PRIORITY_HIGH": 3, "": 4, "PRIORITY_LOW": 5}
NORMAL = PRIORITIES[""]
Message = namedtuple("Message", "priority capsule port name")


@dataclass(eq=False)
class Timer:
    """A slot, whose identity is a timer's id."""

    due: int = 0
    period: int = 0
    message: Message = None


@dataclass(eq=False)
class Controller:
    queue: list = field(default_factory=list)
    incoming: list = field(default_factory=list)
    timers: list = field(default_factory=list)
    is_aborted: bool = False


@dataclass(eq=False)
class Capsule:
    name: str
    machine: object
    controller: Controller
    exists: bool
    state: object = None
    count: int = 0
    ids: dict = field(default_factory=dict)
    deferred: list = field(default_factory=list)

    def ports(self):
        return [words for words in self.machine.members if words[0] == "port"]

    def role(self, port):
        """Whether it `uses` or `provides` the service; None if it is wired."""
        return next((words[-2] for words in self.ports() if words[1] == port and words[-1] == "clock"), None)

    def is_notified(self, port):
        return any(trigger[0] == f"{port}.rtBound" for each in self.machine.transitions for trigger in each.triggers)


class Program:
    """The top capsule and its parts, whose machines are flat. `threads` has a number for each."""

    def __init__(self, text, threads):
        classes = {each.name: each for each in read(text)[0]}
        self.controllers = {number: Controller() for number in threads.values()}
        parts = [["part", "Top", "Top"]] + sorted(words for words in classes["Top"].members if words[0] == "part")
        self.capsules = {
            name: Capsule(name, classes[kind], self.controllers[threads[name]], not optional)
            for _, name, kind, *optional in parts
        }
        self.peers = {}
        for capsule in self.capsules.values():
            for _, *ends in (words for words in capsule.machine.members if words[0] == "connect"):
                ends = [end.rpartition(".") for end in ends]
                self.connect(*((self.capsules.get(part, capsule), port) for part, _, port in ends))
        self.now, self.slots, self.registered, self.log = 0, [], [], []

    def connect(self, one, other):
        self.peers |= {one: other, other: one}

    def deliver(self, sender, message):
        controller = message.capsule.controller
        (controller.queue if controller is sender.controller else controller.incoming).append(message)

    def notify(self, sender, capsule, port):
        if capsule.exists and capsule.is_notified(port):
            self.deliver(sender, Message(NORMAL, capsule, port, "rtBound"))

    def register(self, capsule, port):
        if (capsule, port) not in self.registered:
            self.registered.append((capsule, port))
            if len(self.registered) == 2:
                self.connect(*self.registered)
                for end in sorted(self.registered, key=lambda end: end[0].role(end[1]) != "uses"):
                    self.notify(capsule, *end)

    def start_timer(self, capsule, port, delay, is_periodic, priority):
        timer = self.slots.pop() if self.slots else Timer()
        timer.due, timer.period = self.now + delay, delay * is_periodic
        timer.message = Message(priority, capsule, port, "timeout")
        capsule.controller.timers.append(timer)
        return timer

    def recall(self, capsule, port, method):
        found = [each for each in capsule.deferred if each.port == port]
        for message in found if "All" in method or method == "purge" else found[:1]:
            capsule.deferred.remove(message)
            if method != "purge":
                capsule.controller.queue.insert(0 if "Front" in method else len(capsule.controller.queue), message)

    def incarnate(self, creator, part):
        if not part.exists:
            part.exists = True
            self.deliver(creator, Message(NORMAL, part, None, "start"))
            for _, port, *_ in part.ports():
                if not part.role(port) and self.peers[part, port][0] is not part:
                    self.notify(creator, *self.peers[part, port])

    def act(self, capsule, statement, message):
        """Yields the time until which the thread sleeps."""
        if match := re.fullmatch(r"(\w+)\.(\w+)\(\)\.send\((\w*)\)", statement):
            peer, port = self.peers.get((capsule, match[1]), (None, None))
            if peer and peer.exists:
                self.deliver(capsule, Message(PRIORITIES[match[3]], peer, port, match[2]))
        elif match := re.fullmatch(r"(\w+) = (\w)\.inform(\w+)\((now \+ )?\w+\((\d), 0\),? ?(\w*)\)", statement):
            name, port, kind, _, delay, priority = match.groups()
            capsule.ids[name] = self.start_timer(
                capsule, port, int(delay) * SECOND, kind == "Every", PRIORITIES[priority]
            )
        elif match := re.fullmatch(r"\w\.cancelTimer\((\w+)\)", statement):
            if (timer := capsule.ids.get(match[1])) in capsule.controller.timers:
                capsule.controller.timers.remove(timer)
                self.slots.append(timer)
        elif match := re.fullmatch(r"(\w+)\.(?:\w\(\)\.)?(recall\w*|purge)\(\)", statement):
            self.recall(capsule, *match.groups())
        elif match := re.fullmatch(r"sleep\((\d)\)", statement):
            yield self.now + int(match[1]) * SECOND
        elif match := re.fullmatch(r"f\.incarnate\((\w+)\)", statement):
            self.incarnate(capsule, self.capsules[match[1]])
        elif match := re.fullmatch(r"(\w+)\.registerSAP\(.*\)", statement):
            self.register(capsule, match[1])
        elif statement == "msg->defer()":
            capsule.deferred.append(message)
        elif statement == "context()->abort()":
            for other in {each.controller: each for each in self.capsules.values()}.values():
                self.deliver(capsule, Message(NORMAL, other, None, "abort"))
        elif statement == "n++":
            capsule.count += 1
        else:
            assert statement == "UMLRTTimespec::getclock(now)", statement

    def fire(self, capsule, transition, message=None):
        for statement in (transition.effect or "").split(";")[:-1]:
            yield from self.act(capsule, statement.strip(), message)
            yield self.now
        capsule.state = transition.target

    def start(self, capsule):
        by_code = "registerSAP" in "".join(each.effect or "" for each in capsule.machine.transitions)
        for _, port, *_ in capsule.ports():
            if capsule.role(port) == "provides" or (capsule.role(port) and not by_code):
                self.register(capsule, port)
        for _, port, *_ in capsule.ports():
            if not capsule.role(port) and self.peers[capsule, port][0].exists:
                self.notify(capsule, capsule, port)
        yield from self.fire(capsule, next(each for each in capsule.machine.transitions if each.source.name == "*"))

    def handle(self, message):
        capsule = message.capsule
        if message.name == "abort":
            capsule.controller.is_aborted = True
        elif message.name == "start":
            yield from self.start(capsule)
        else:
            self.log.append(f"{self.now // SECOND}s {capsule.name}.{message.port}?{message.name}")
            for each in capsule.machine.transitions:
                is_open = not each.guard or capsule.count < int(re.search(r"\d+", each.guard)[0])
                if each.source is capsule.state and each.triggers[0][0] == f"{message.port}.{message.name}" and is_open:
                    yield from self.fire(capsule, each, message)
                    self.log.append(f"{self.now // SECOND}s {capsule.name}@{capsule.state.name}")
                    return

    def expire(self, controller):
        while due := [timer for timer in controller.timers if timer.due <= self.now]:
            timer = min(due, key=lambda each: each.due)
            controller.queue.append(timer.message)
            controller.timers.remove(timer)
            timer.due += timer.period
            (controller.timers if timer.period else self.slots).append(timer)

    def loop(self, controller):
        """Yields the time until which the thread sleeps, or None to wait for a message or a timer."""
        for capsule in [each for each in self.capsules.values() if each.controller is controller]:
            if capsule in self.fixed:
                yield from self.start(capsule)
        while not controller.is_aborted:
            self.expire(controller)
            controller.queue += controller.incoming
            controller.incoming = []
            for _ in range(len(controller.queue)):
                if not controller.is_aborted:
                    message = min(controller.queue, key=lambda each: each.priority)
                    controller.queue.remove(message)
                    yield from self.handle(message)
                    yield self.now
            if not controller.queue and not controller.is_aborted:
                yield None

    def run(self, chance, most_lines, last_second):
        """The takes and states, each with its time, under a random schedule of the threads."""
        self.fixed = [each for each in self.capsules.values() if each.exists]
        threads = {controller: self.loop(controller) for controller in self.controllers.values()}
        asleep = dict.fromkeys(threads, 0)

        def waking(controller):
            if asleep[controller] is not None:
                return asleep[controller]
            return 0 if controller.incoming else min((each.due for each in controller.timers), default=float("inf"))

        while threads and len(self.log) < most_lines:
            self.now = max(self.now + 1, min(map(waking, threads)))
            if self.now > last_second * SECOND:
                break
            controller = chance.choice([each for each in threads if waking(each) <= self.now])
            asleep[controller] = next(threads[controller], "ended")
            if asleep[controller] == "ended":
                del threads[controller]
        return self.log
