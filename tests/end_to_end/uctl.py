"""Random formulas of doc/reference/uctl.md, and a naive evaluator that follows its table on whole sets of states.

A label is a tuple of a name and its arguments. Formulas and actions are tuples that start with their operator.
"""
import operator
from dataclasses import dataclass, field

RELATIONS = {"=": operator.eq, "/=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt,
             ">=": operator.ge}
MAY = ("may",)
ANY, TAU = ("true",), ("tau",)


@dataclass
class System:
    initial: object
    steps: dict  # from each state to its pairs of a set of labels and a target
    labels: dict = field(default_factory=dict)


def label_text(name, *arguments):
    return f"{name}({','.join(map(str, arguments))})" if arguments else name


def action_text(action):
    match action:
        case ("label", head, None):
            return head
        case ("label", head, arguments):
            return f"{head}({','.join(map(str, arguments))})"
        case ("not", inner):
            return f"not {action_text(inner)}"
        case (connective, left, right):
            return f"({action_text(left)} {connective} {action_text(right)})"
    return action[0]


def braces(action):
    return "" if action is None else f"{{{action_text(action)}}} "


def text(formula):
    match formula:
        case ("label", _, _):
            return action_text(formula)
        case ("compare", left, relation, right):
            return f"{left} {relation} {right}"
        case ("and" | "or" | "implies" as connective, left, right):
            return f"({text(left)} {connective} {text(right)})"
        case ("<>" | "[]" | "<<>>" | "[[]]" as brackets, sign, action, after):
            half = len(brackets) // 2
            return f"{brackets[:half]}{action_text(action)}{brackets[half:]}{sign} {text(after)}"
        case ("X" | "F" as kind, quantifier, sign, action, after):
            return f"{quantifier}{kind}{sign} {braces(action)}{text(after)}"
        case ("U" | "W" as kind, quantifier, hold, along, last, goal):
            return f"{quantifier}[{text(hold)} {braces(along)}{kind} {braces(last)}{text(goal)}]"
        case ("min" | "max" as kind, name, body):
            return f"{kind} {name}: {text(body)}"
        case ("again", name):
            return name
        case (prefix, inner):
            return f"{prefix} {text(inner)}"
    return formula[0]


def subformulas(formula):
    """And the actions too, which does no harm."""
    yield formula
    if formula[0] != "label":
        for part in formula[1:]:
            if isinstance(part, tuple):
                yield from subformulas(part)


class Formulas:
    """`heads` maps each name to its number of arguments. Arguments are 0, 1 or 2."""

    def __init__(self, random, heads, state_heads=None, signs=("",)):
        self.random, self.heads, self.state_heads, self.signs = random, heads, state_heads or {}, signs

    def label(self, heads, bound, binds=None):
        head = self.random.choice(sorted(heads))
        if self.random.random() < 0.25:
            return ("label", self.random.choice([head, head, "*"]) if heads is self.heads else head, None)
        choices = [0, 1, 2, "*"] + 2 * [f"%{name}" for name in sorted(bound)]
        arguments = [self.random.choice(choices) for _ in range(heads[head])]
        for i in range(len(arguments)):
            if binds is not None and self.random.random() < 0.6:
                name = self.random.choice("xyz")
                binds.add(name)
                arguments[i] = f"${name}"
        return ("label", head, tuple("*" if str(a)[0] == "%" and a[1] in (binds or ()) else a for a in arguments))

    def action(self, bound, depth=2):
        kind = self.random.choice(["label"] * 4 + ["true", "true", "tau"] + ["not", "and", "or", "or"] * (depth > 0))
        if kind == "label":
            return self.label(self.heads, bound)
        return (kind, *(self.action(bound, depth - 1) for _ in range({"not": 1, "and": 2, "or": 2}.get(kind, 0))))

    def binding_action(self, bound):
        """The action, and the variables after it."""
        if self.random.random() < 0.55:
            return self.action(bound), bound
        binds = set()
        action = self.label(self.heads, bound, binds)
        if self.random.random() < 0.3:
            action = ("and", action, self.label(self.heads, set(), binds))
        return action, bound | binds

    def atom(self, bound, fixpoints):
        random = self.random
        atoms = [("true",), ("true",), ("false",), ("FINAL",)]
        atoms += [("again", name) for name, positive in fixpoints.items() if positive] * 5
        if self.state_heads:
            atoms += [self.label(self.state_heads, bound) for _ in range(4)]
        for name in sorted(bound):
            right = random.choice([0, 1, *(f"%{other}" for other in sorted(bound))])
            atoms += [("compare", f"%{name}", random.choice(sorted(RELATIONS)), right)] * 2
        return random.choice(atoms)

    def formula(self, depth, bound=frozenset(), fixpoints=None):
        """`fixpoints` tells of each one around whether it is under an even number of negations."""
        random, fixpoints = self.random, fixpoints or {}
        if depth == 0:
            return self.atom(bound, fixpoints)

        def inner(variables=bound, around=fixpoints):
            return self.formula(random.choice([depth - 1, depth - 1, depth // 2]), variables, around)

        flipped = {name: not positive for name, positive in fixpoints.items()}
        kind = random.choice("not and or and or implies <> [] <> [] <<>> [[]] X F F G G T U W min max min max".split())
        quantifier, sign = random.choice("EA"), random.choice(self.signs)
        action, after = self.binding_action(bound)
        if kind in "XFUW" and random.random() < 0.5:
            action, after = None, bound
        if kind == "not":
            return (kind, inner(around=flipped))
        if kind in ("and", "or", "implies"):
            return (kind, inner(around=flipped if kind == "implies" else fixpoints), inner())
        if kind in ("min", "max"):
            name = f"Z{len(fixpoints)}"
            return (kind, name, (random.choice(["and", "or"]), *(inner(around=fixpoints | {name: True}) for _ in "12")))
        if kind in "GT":
            return (quantifier + kind, inner())
        if kind in "XF":
            return (kind, quantifier, sign, action, inner(after))
        if kind in "UW":
            return (kind, quantifier, inner(), random.choice([None, self.action(bound)]), action, inner(after))
        return (kind, sign if len(kind) == 2 else "", action, inner(after))


def fits(action, labels, values, fresh=None):
    """Each dictionary of new bindings with which the action fits."""
    fresh = fresh or {}
    match action:
        case ("label", head, patterns):
            found = []
            for name, *arguments in labels:
                new = dict(fresh)
                if (name == head or (head == "*" and name != "may")) and (patterns is None or (
                    len(patterns) == len(arguments) and all(
                        pattern == "*" or argument == (
                            new.setdefault(pattern[1:], argument) if str(pattern)[0] == "$"
                            else values[pattern[1:]] if str(pattern)[0] == "%" else pattern)
                        for pattern, argument in zip(patterns, arguments)))):
                    found.append(new)
            return found
        case ("and", left, right):
            return [both for new in fits(left, labels, values, fresh) for both in fits(right, labels, values, new)]
        case ("or", left, right):
            holds = fits(left, labels, values) or fits(right, labels, values)
        case ("not", inner):
            holds = not fits(inner, labels, values)
        case _:
            holds = action == ANY or labels <= {MAY}
    return [fresh] if holds else []


def mandatory(action, sign):
    return ("and", action, ("not", ("label", "may", None))) if sign else action


def where(system, formula, values=None, sets=None):
    """The states in which the formula holds."""
    values, sets = values or {}, sets or {}
    states = set(system.steps)
    final = {state for state in states if not system.steps[state]}
    known = {}

    def of(inner):
        return where(system, inner, values, sets)

    def step(action, after, labels, target):
        if (action, labels) not in known:
            known[action, labels] = [tuple(sorted(new.items())) for new in fits(action, labels, values)]
        for new in known[action, labels]:
            if (after, new) not in known:
                known[after, new] = where(system, after, values | dict(new), sets)
        return any(target in known[after, new] for new in known[action, labels])

    def steps(quantifier, is_good):
        choose = any if quantifier == "E" else all
        return {state for state in states - final if choose(is_good(*each) for each in system.steps[state])}

    def iterate(start, improve):
        while (better := improve(start)) != start:
            start = better
        return start

    match formula:
        case ("true",) | ("false",) | ("FINAL",):
            return {"true": states, "false": set(), "FINAL": final}[formula[0]]
        case ("label", _, _):
            return {state for state in states if fits(formula, system.labels.get(state, set()), values)}
        case ("compare", left, relation, right):
            sides = [values[side[1:]] if isinstance(side, str) else side for side in (left, right)]
            return states if RELATIONS[relation](*sides) else set()
        case ("not", inner):
            return states - of(inner)
        case ("and", left, right):
            return of(left) & of(right)
        case ("or", left, right):
            return of(left) | of(right)
        case ("implies", left, right):
            return states - of(left) | of(right)
        case ("<>", sign, action, after):
            return of(("X", "E", sign, action, after))
        case ("<<>>", _, action, after):
            return of(("U", "E", ("true",), TAU, action, after))
        case ("[]" | "[[]]" as kind, sign, action, after):
            return states - of(("<>" if kind == "[]" else "<<>>", sign, action, ("not", after)))
        case ("ET" | "AT" as kind, after):
            return of(("X", kind[0], "", TAU, after))
        case ("EG" | "AG" as kind, hold):
            return of(("W", kind[0], hold, None, None, ("false",)))
        case ("X", quantifier, sign, action, after):
            return steps(quantifier, lambda labels, target: step(mandatory(action or ANY, sign), after, labels, target))
        case ("F", quantifier, sign, action, goal):
            return of(("U", quantifier, ("true",), mandatory(ANY, sign), action and mandatory(action, sign), goal))
        case ("U" | "W" as kind, quantifier, hold, along, last, goal):
            holding, reached = of(hold), set() if last else of(goal)
            return iterate(states if kind == "W" else set(), lambda z: reached | holding & (
                (final if kind == "W" else set()) | steps(quantifier, lambda labels, target: (
                    last and step(last, goal, labels, target)
                    or target in z and step(along or ANY, ("true",), labels, target)))))
        case ("again", name):
            return sets[name]
    kind, name, body = formula
    return iterate(states if kind == "max" else set(), lambda z: where(system, body, values, sets | {name: z}))


def holds(system, formula):
    return system.initial in where(system, formula)
