"""Random CSP+T processes, and their meaning worked out from the manual's rules with none of the program's code.

A term is a tuple that begins with its operator. A state is a term whose active prefixes carry the ages of the
origin, of the markers u and v, and of the prefix itself."""
OLDEST = 6  # above every bound that `generate` writes
CLOCKS = ("origin", "u", "v")
STOP, SKIP, ENDED = ("STOP",), ("SKIP",), ("ended",)
INTERNAL = ("tau", "timeout")


def generate(random, events, names, depth, deadlines=0.25):
    """Names are called only after an event, and not below an operator that stays."""

    def inner(callable_names=names):
        return generate(random, events, callable_names, depth - 1, deadlines)

    roll, clock = random.random(), random.choice([None, None, "u", "v"])
    if depth == 0:
        return random.choice([STOP, SKIP, ("WAIT", random.randint(0, 2))])
    if roll < 0.55 or depth == 1:
        form = "D" if random.random() < deadlines else random.choice(["plain", "plain", "I", "I", "at"])
        delay, width = random.randint(0, 2) if clock else 0, random.randint(0, 2)
        if form == "at":
            clock, delay, width = "origin", random.randint(0, 3), 0
        rest = ("call", random.choice(names)) if names and (depth == 1 or random.random() < 0.4) else inner()
        return ("prefix", form, clock, delay, width, random.choice(events), random.choice([None, None, "u", "v"]), rest)
    if roll < 0.65:
        return ("timeout", clock, random.randint(0, 2), inner())
    if roll < 0.69:
        return ("*", random.choice([None, 1, 2]), random.choice([None, "u"]), inner())
    some = tuple(sorted(random.sample(events, random.randint(1, min(2, len(events))))))
    operator = random.choice(["[]", "[]", "[]", "|~|", ";", "/\\", "||", "\\"])
    if operator == "\\":
        return (operator, inner(()), some)
    if operator == "||":
        return (operator, inner(()), inner(()), some[1:])
    return (operator, inner(names if operator in ("[]", "|~|") else ()), inner())


def text(term):
    match term:
        case ("call", name):
            return name
        case ("WAIT", time):
            return f"WAIT({time})"
        case ("prefix", form, clock, delay, width, event, marker, rest):
            since = f", {clock} + {delay}" if clock else ""
            window = {"plain": "", "at": f"{delay}."}.get(form, f"{form}({width}{since}).")
            return f"({window}{event}{f' >< {marker}' if marker else ''} -> {text(rest)})"
        case ("timeout", clock, time, rest):
            return f"(I({time}{f', {clock}' if clock else ''}) -> {text(rest)})"
        case ("*", time, marker, rest):
            return f"({f'{time}.' if time else ''}*{f' >< {marker}' if marker else ''} -> {text(rest)})"
        case ("\\", inner, events):
            return f"({text(inner)} \\ {{{', '.join(events)}}})"
        case ("||", left, right, events):
            return f"({text(left)} [| {{{', '.join(events)}}} |] {text(right)})"
        case (operator, left, right):
            return f"({text(left)} {operator} {text(right)})"
    return term[0]


def reset(ages, *clocks):
    return tuple(0 if clock in clocks else age for clock, age in zip(CLOCKS, ages))


def older(ages):
    return tuple(min(age + 1, OLDEST) for age in ages)


class Rules:
    def __init__(self, definitions):
        self.definitions = definitions

    def start(self, term, ages=(0, 0, 0)):
        match term:
            case ("call", name):
                return self.start(self.definitions[name], ages)
            case ("*", time, marker, rest) if ages[0] >= (time or 0):
                return self.start(rest, reset(ages, "origin", marker))
            case ("prefix" | "timeout" | "*" | "|~|", *_):
                return ("active", term, (*ages, 0))
            case (";", left, right):
                return (";", self.start(left, ages), right, ages)
            case ("\\", inner, events):
                return ("\\", self.start(inner, ages), events)
            case ("[]" | "/\\" | "||" as operator, left, right, *events):
                return (operator, self.start(left, ages), self.start(right, ages), *events)
        return term

    def active_steps(self, term, ages):
        waited = [("tock", ("active", term, older(ages)))]
        age, ages = dict(zip((*CLOCKS, None), ages)), ages[:3]
        match term:
            case ("|~|", left, right):
                return [("tau", self.start(left, ages)), ("tau", self.start(right, ages))]
            case ("*", *_):
                return [("tock", self.start(term, older(ages)))]
            case ("timeout", clock, time, rest):
                return [("timeout", self.start(rest, ages))] if age[clock] >= time else waited
            case ("prefix", form, clock, delay, width, event, marker, rest):
                is_open = form == "plain" or delay <= age[clock] <= delay + width
                offers = [(event, self.start(rest, reset(ages, marker)))] if is_open else []
                return offers + ([] if form == "D" and age[clock] >= delay + width else waited)

    def binary_steps(self, operator, left, right, *rest):
        def both(first, second):
            return (operator, first, second, *rest)

        lefts, rights = self.steps(left), self.steps(right)
        shared = {"tock", *(rest[0] if rest else ())}
        steps = [(a, both(p, q)) for a, p in lefts for b, q in rights if a == b and a in shared]
        if operator == "||" and left == right == ENDED:
            return [("tick", ENDED)]
        for side, moves in enumerate((lefts, rights)):
            for label, after in moves:
                stays = both(left, after) if side else both(after, right)
                if operator == "||" and label not in shared:
                    steps.append(("tau" if label == "tick" else label, stays))
                elif label not in shared:
                    goes_on = label == "tau" or (operator == "/\\" and side == 0 and label != "tick")
                    steps.append((label, stays if goes_on else after))
        return steps

    def steps(self, state):
        """Before maximal progress."""
        match state:
            case ("STOP" | "ended",):
                return [("tock", state)]
            case ("SKIP",) | ("WAIT", 0):
                return [("tick", ENDED)]
            case ("WAIT", time):
                return [("tock", ("WAIT", time - 1))]
            case ("active", term, ages):
                return self.active_steps(term, ages)
            case (";", left, right, ages):
                return [
                    ("tau", self.start(right, ages))
                    if label == "tick"
                    else (label, (";", after, right, older(ages) if label == "tock" else ages))
                    for label, after in self.steps(left)
                ]
            case ("\\", inner, events):
                return [
                    ("tau" if label in events else label, after if label == "tick" else ("\\", after, events))
                    for label, after in self.steps(inner)
                ]
        return self.binary_steps(*state)

    def automaton(self, term, most_states):
        """The steps of each state, numbered from the first; None if there are too many."""
        return explore(self.start(term), self.steps, most_states)


def explore(first, steps_of, most_states):
    numbers, states, automaton = {first: 0}, [first], []
    for state in states:
        steps = steps_of(state)
        if any(label in (*INTERNAL, "tick") for label, _ in steps):
            steps = [step for step in steps if step[0] != "tock"]
        for _, after in steps:
            if numbers.setdefault(after, len(states)) == len(states):
                states.append(after)
        automaton.append(sorted({("tau" if label in INTERNAL else label, numbers[after]) for label, after in steps}))
        if len(states) > most_states:
            return None
    return automaton


def can_reach(successors, targets):
    """`successors` maps each node to a list of nodes."""
    sources = {}
    for node, afters in successors.items():
        for after in afters:
            sources.setdefault(after, []).append(node)
    found, work = set(targets), list(targets)
    while work:
        fresh = set(sources.get(work.pop(), ())) - found
        found |= fresh
        work += fresh
    return found


def can_always(automaton, wanted, ended=()):
    """Whether a step with a wanted label, or an end, can be reached from every state."""
    ended = {*ended, *(after for steps in automaton for label, after in steps if label == "tick")}
    ready = {state for state, steps in enumerate(automaton) if any(wanted(label) for label, _ in steps)}
    successors = {state: [after for _, after in steps] for state, steps in enumerate(automaton)}
    return len(can_reach(successors, ready | ended)) == len(automaton)
