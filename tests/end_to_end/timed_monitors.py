"""Random formulas that finite traces decide, and what a trace leaves owing of them. The trees are timed_logic.py's."""
from timed_logic import settle
from timed_rules import explore


def always(tree, low=0, high=None):
    return ("G", "A", (low, high), None, tree)


def within(event, low, high):
    return ("F", "A", (low, high), None, ("atom", event))


def absent(event, low=0, high=None):
    return always(("!", ("atom", event)), low, high)


def after_each(event, tree):
    return always(("after", "A", event, tree))


def whenever(atom, tree):
    return always(("->", ("atom", atom), tree))


def formula(random, atoms, events, depth):
    def literal():
        return ("atom", random.choice(atoms)) if random.random() < 0.4 else ("!", ("atom", random.choice(atoms)))

    def inner():
        return formula(random, atoms, events, depth - 1) if depth > 1 else literal()

    low = random.choice([0, 0, 1, 2])
    high, operator = low + random.randint(0, 3), random.choice([*"FGUWRX&", "each", "next", "if", "if", "if"])
    if operator == "if" and depth > 1:
        return whenever(random.choice(atoms), inner())
    if operator == "each":
        return after_each(random.choice(events), inner())
    if operator == "next":
        return ("after", "A", random.choice(events), inner())
    if operator == "&":
        return (operator, inner(), inner())
    if operator == "X":
        return (operator, "A", (low + 1, None), None, inner())
    if operator in ("G", "if"):
        return always(inner(), low, random.choice([high, None]))
    return (operator, "A", (low, high if operator in "FU" else random.choice([high, None])), literal(), literal())


class Broken(Exception):
    pass


def is_true(tree, facts):
    return tree is not None and (tree[1] in facts if tree[0] == "atom" else not is_true(tree[1], facts))


def owed(tree, age, facts):
    """What is left for later, as pairs of a formula and its age, after a position where the atoms `facts` hold."""
    match tree:
        case ("atom" | "!", _):
            outcome = is_true(tree, facts)
        case ("&", left, right):
            return owed(left, 0, facts) | owed(right, 0, facts)
        case ("->", left, right):
            return owed(right, 0, facts) if is_true(left, facts) else set()
        case ("after", *_):
            outcome = None
        case ("X", _, (low, _), _, right):
            return owed(right, 0, facts) if age == low else {(tree, age)}
        case ("G", _, (low, high), _, right):
            if high is not None and age > high:
                return set()
            return {(tree, age if high is not None else min(age, low))} | (
                owed(right, 0, facts) if age >= low else set()
            )
        case (operator, _, (low, high), left, right):
            outcome = settle(operator, low, high, age, is_true(left, facts), is_true(right, facts))
            age = age if high is not None else min(age, low)
    if outcome is False:
        raise Broken
    return set() if outcome else {(tree, age)}


def all_owed(debts, facts):
    return frozenset().union(*(owed(tree, age, facts) for tree, age in debts))


class Monitor:
    """Of some formulas together. A state is what is owed and whether `busy` holds, or None once one is broken."""

    def __init__(self, trees, opens, closes):
        self.opens, self.closes, self.known = opens, closes, {}
        try:
            self.start = (all_owed([(tree, 0) for tree in trees], ()), False)
        except Broken:
            self.start = None

    def step(self, state, label):
        if (state, label) not in self.known:
            try:
                self.known[state, label] = state if label == "tau" else self.read(*state, label)
            except Broken:
                self.known[state, label] = None
        return self.known[state, label]

    def read(self, debts, busy, label):
        busy = label == self.opens or (busy and label != self.closes)
        facts = ("busy",) * busy
        due = [(tree[3], 0) for tree, _ in debts if tree[0] == "after" and tree[2] == label]
        debts = [(tree, age + (label == "tock")) for tree, age in debts if tree[0] != "after"]
        if label != "tock":
            debts = all_owed(debts, (label, *facts))
        return all_owed([*debts, *due], facts), busy

    def restrict(self, automaton, most_states):
        """The part of the automaton that breaks nothing, or None if too large; and each state's old number."""
        origins = []

        def steps(pair):
            origins.append(pair[0])
            moves = [(label, (after, self.step(pair[1], label))) for label, after in automaton[pair[0]]]
            return [(label, after) for label, after in moves if after[1] is not None]

        return explore((0, self.start), steps, most_states), origins

    def is_broken_by(self, automaton):
        work, seen = [(0, self.start)], set()
        for state, own in work:
            if own is None:
                return True
            fresh = {(after, self.step(own, label)) for label, after in automaton[state]} - seen
            seen |= fresh
            work += fresh
        return False
