"""Random CCTL formulas, and their meaning on a system of timed_rules.py, worked out on its positions."""
from timed_rules import ENDED, INTERNAL, can_reach, explore


def system_automaton(rules, components, most_states):
    """`components` are (term, alphabet). Also gives, for each state, which of them have terminated."""
    known = {}

    def moves(state):
        if state not in known:
            known[state] = [("tau" if label == "tick" else label, after) for label, after in rules.steps(state)]
        return known[state]

    def steps(states):
        result = [
            (label, tuple(after if k == i else other for k, other in enumerate(states)))
            for i, state in enumerate(states)
            for label, after in moves(state)
            if label in INTERNAL
        ]
        for event in sorted({"tock"}.union(*(alphabet for _, alphabet in components))):
            afters = [()]
            for state, (_, alphabet) in zip(states, components):
                own = [after for label, after in moves(state) if label == event]
                afters = [
                    (*some, after) for some in afters for after in (own if event in {"tock", *alphabet} else [state])
                ]
            result += [(event, after) for after in afters]
        ended.append({i for i, state in enumerate(states) if state == ENDED})
        return result

    ended = []
    return explore(tuple(rules.start(term) for term, _ in components), steps, most_states), ended


def formula(random, atoms, events, depth, quantifiers="AAAE"):
    def inner():
        return formula(random, atoms, events, random.randint(0, depth - 1), quantifiers)

    if depth == 0:
        return ("atom", random.choice(atoms)) if random.random() < 0.6 else ("!", ("atom", random.choice(atoms)))
    low = random.choice([0, 0, 1, 2])
    bound, quantifier = (low, random.choice([None, low, low + 1, low + 3])), random.choice(quantifiers)
    operator = random.choice([*"FFGGUUWRXCS&|!", "after", "response", "response", "response"])
    if operator == "response":
        trigger = ("!", ("atom", random.choice(atoms)))
        return ("G", "A", (0, None), None, ("|", trigger, formula(random, atoms, events, depth - 1, quantifiers)))
    if operator == "after":
        return (operator, quantifier, random.choice(events), inner())
    if operator in "&|!":
        return (operator, inner()) if operator == "!" else (operator, inner(), inner())
    return (operator, quantifier, (low + 1, None) if operator in "XCS" else bound, inner(), inner())


def text(tree):
    match tree:
        case ("atom", name):
            return name
        case ("!", inner):
            return f"!({text(inner)})"
        case ("&" | "|" | "->" as operator, left, right):
            return f"({text(left)} {operator} {text(right)})"
        case ("after", quantifier, event, inner):
            return f"([{event}] {text(inner)})" if quantifier == "A" else f"(<{event}> {text(inner)})"
    operator, quantifier, (low, high), left, right = tree
    bound = f"[{low}]" if operator in "XCS" else f"[{low},{'inf' if high is None else high}]"
    if operator in "FGX":
        return f"({quantifier}{operator}{bound} {text(right)})"
    return f"{quantifier}[{text(left)} {operator}{bound} {text(right)}]"


def settle(operator, low, high, time, left, right):
    """What a position at this time makes of a path formula: True, False, or None if it stays open."""
    if operator in "XCS":
        return right if time == low else None if left or operator == "X" else operator == "C"
    if high is not None and time > high:
        return operator in "GRW"
    if operator in "GR":
        return False if time >= low and not right else True if operator == "R" and left else None
    return True if time >= low and right else None if left or operator == "F" else False


class Positions:
    """A position is (state, event or None, whether the prop `busy` holds). The system must be free of timelock."""

    def __init__(self, automaton, opens, closes):
        self.next, work = {}, [(0, None, False)]
        for position in work:
            state, event, busy = position
            if position not in self.next:
                self.next[position] = (
                    [(0, (state, None, busy))]
                    if event
                    else [
                        (int(label == "tock"), (after, None, busy))
                        if label in ("tau", "tock")
                        else (0, (after, label, label == opens or (busy and label != closes)))
                        for label, after in automaton[state]
                    ]
                )
                work += [after for _, after in self.next[position]]

    def satisfying(self, tree):
        match tree:
            case None:
                return set()
            case ("atom", name):
                return {position for position in self.next if position[1] == name or (name == "busy" and position[2])}
            case ("!", inner):
                return set(self.next) - self.satisfying(inner)
            case ("&", left, right):
                return self.satisfying(left) & self.satisfying(right)
            case ("|", left, right):
                return self.satisfying(left) | self.satisfying(right)
            case ("->", left, right):
                return self.satisfying(("!", left)) | self.satisfying(right)
            case ("after", quantifier, event, inner):
                return (
                    self.some_next(event, self.satisfying(inner))
                    if quantifier == "E"
                    else (set(self.next) - self.some_next(event, self.satisfying(("!", inner))))
                )
        found = self.some_run(tree, tree[1] == "E")
        return found if tree[1] == "E" else set(self.next) - found

    def some_next(self, event, targets):
        ready = {
            position
            for position, steps in self.next.items()
            if any(label == event and (state, None, busy) in targets for _, (state, label, busy) in steps)
        }
        silent = {
            position: [after for tocks, after in steps if not tocks and after[1] is None]
            for position, steps in self.next.items()
        }
        return can_reach(silent, ready)

    def some_run(self, tree, outcome):
        """The positions from which some run with endless time gives the path formula this outcome."""
        operator, _, (low, high), left, right = tree
        lefts, rights, latest = self.satisfying(left), self.satisfying(right), low if high is None else high + 1
        settled, steps = set(), {}
        for position, afters in self.next.items():
            for time in range(latest + 1):
                value = settle(operator, low, high, time, position in lefts, position in rights)
                if value is None:
                    steps[position, time] = [(tocks, (after, min(time + tocks, latest))) for tocks, after in afters]
                elif value == outcome:
                    settled.add((position, time))
        lasting = set(steps) if (operator in "GRW") == outcome else set()
        while True:
            ticking = {node for node in lasting if any(tocks and after in lasting for tocks, after in steps[node])}
            fewer = can_reach({node: [after for _, after in steps[node]] for node in lasting}, ticking)
            if fewer == lasting:
                break
            lasting = fewer
        reaching = can_reach(
            {node: [after for _, after in afters] for node, afters in steps.items()}, settled | lasting
        )
        return {position for position, time in reaching if time == 0}

    def holds(self, tree):
        return (0, None, False) in self.satisfying(tree)
