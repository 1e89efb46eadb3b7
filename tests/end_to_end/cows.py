"""COWS by structural rules, one for each operator, with no normal form. Terms are tuples:

    ("par", service...)   ("block", service)   ("*", service)   ("declare", kind, identifier, service)
    ("kill", label)       ("invoke", message)  ("choice", (pattern, service)...)

A message or a pattern is a partner, an operation and arguments. Each declaration is made unique, as "X#7", so a
variable's scope is simply wherever it occurs.
"""
import itertools
from collections import namedtuple

NIL = ("par",)
NO_MATCH = 99
# `kind` is invoke, receive, talk, kill or killed. `best` is the fewest variables of a receive that fits `data`.
Action = namedtuple("Action", "kind data rest best bound halted", defaults=(NO_MATCH, None, False))
serials = itertools.count()


def substitute(term, values):
    if not isinstance(term, tuple):
        return values.get(term, term) if isinstance(term, str) else term
    return tuple(substitute(part, values) for part in term)


def unique(term):
    if not isinstance(term, tuple):
        return term
    if term[:1] == ("declare",):
        term = (*term[:2], term[2], unique(term[3]))
        return substitute(term, {term[2]: f"{term[2].split('#')[0]}#{next(serials)}"})
    return tuple(map(unique, term))


def is_variable(atom):
    return isinstance(atom, str) and atom[0].isupper()


def value(expression):
    if isinstance(expression, tuple):
        left, right = map(value, expression[1:])
        return None if None in (left, right) else str(left == right).lower()
    return None if is_variable(expression) else expression


def match(pattern, message):
    if len(pattern) == len(message) and all(is_variable(p) or p == m for p, m in zip(pattern, message)):
        return {p: m for p, m in zip(pattern, message) if is_variable(p)}
    return None


def halt(term):
    if term[0] == "par":
        return ("par", *map(halt, term[1:]))
    if term[0] in ("*", "declare"):
        return (*term[:-1], halt(term[-1]))
    return term if term[0] == "block" else NIL


def parallel_actions(parts):
    each = [list(actions(part)) for part in parts]
    receives = [(index, action) for index, found in enumerate(each) for action in found if action.kind == "receive"]

    def replaced(changes, others=lambda part: part):
        return ("par", *(changes.get(index) or others(part) for index, part in enumerate(parts)))

    for index, found in enumerate(each):
        for action in found:
            if action.kind in ("invoke", "talk"):
                fitting = [(other, receive, match(receive.data, action.data)) for other, receive in receives]
                fitting = [fit for fit in fitting if fit[2] is not None]
                action = action._replace(best=min([action.best] + [len(bound) for _, _, bound in fitting]))
                for other, receive, bound in fitting if action.kind == "invoke" else ():
                    if other != index:
                        yield action._replace(kind="talk", bound=bound, halted=action.halted or receive.halted,
                                              rest=replaced({index: action.rest, other: receive.rest}))
            changes = {index: action.rest}
            yield action._replace(rest=replaced(changes, halt) if action.kind == "kill" else replaced(changes))


def actions(term):
    if term[0] == "invoke":
        message = tuple(map(value, term[1]))
        if None not in message:
            yield Action("invoke", message, NIL)
    elif term[0] == "choice":
        yield from (Action("receive", pattern, rest) for pattern, rest in term[1:])
    elif term[0] == "kill":
        yield Action("kill", term[1], NIL)
    elif term[0] == "par":
        yield from parallel_actions(term[1:])
    elif term[0] == "*":
        alone = list(actions(unique(term[1])))
        together = [action for action in parallel_actions([unique(term[1]), unique(term[1])]) if action.kind == "talk"]
        for action in alone + together:
            yield action._replace(rest=("par", action.rest, halt(term) if action.kind == "kill" else term))
    else:
        found = list(actions(term[-1]))
        own = [action for action in found if term[0] == "declare" and action[:2] == ("kill", term[2])]
        for action in found:
            kind = "killed" if action in own else action.kind
            yield action._replace(kind=kind, rest=(*term[:-1], action.rest), halted=action.halted or bool(own))


def steps(term):
    """Pairs of a message, or None for a kill, and the service afterwards."""
    for action in actions(term):
        if action.kind == "killed":
            yield None, action.rest
        elif action.kind == "talk" and not action.halted and len(action.bound) == action.best:
            yield action.data, substitute(action.rest, action.bound)


def offers(term):
    return {(action.kind, action.data[1]) for action in actions(term) if action.kind in ("invoke", "receive")}
