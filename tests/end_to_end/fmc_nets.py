"""Random families of doc/reference/fmc.md, run by substitution in terms; and their products, by trying every choice."""
import itertools

from uctl import MAY, RELATIONS, System, label_text

ARITY = {"a": 0, "b": 0, "c": 1, "d": 1, "e": 2}
HEADS = {sign + name: count for name, count in ARITY.items() for sign in ("", "", "!")} | {"?c": 1, "may": 0}


class Family:
    """Terms and nets are tuples that start with their kind. Expressions are Python's, with values from 0 to 2."""

    def __init__(self, random, is_net):
        self.random, self.is_net = random, is_net
        self.optional = set(random.sample([*ARITY, "tau"], random.randrange(5)))
        self.bodies = [("+", *(self.term(3, ["n"], number) for _ in range(2))) for number in range(3)]
        self.system = self.net(2) if is_net else ("call", 0, "0")
        self.constraints = [self.constraint() for _ in range(random.choice([0, 0, 1, 2]))]

    def expression(self, scope):
        operand = self.random.choice(scope * 2 + ["0", "1", "2"])
        return self.random.choice([operand, operand, f"({operand} + {self.random.choice(scope)}) % 3"])

    def term(self, depth, scope, unguarded_below):
        random = self.random
        kind = random.choice([".", ".", ".", ".", "+", "guard", "call"] if depth > 0 else ["call"] * 5 + ["nil"])
        if kind == "+":
            return (kind, *(self.term(depth - 1, scope, unguarded_below) for _ in range(2)))
        if kind == "guard":
            return (kind, self.expression(scope), random.choice(sorted(RELATIONS)), self.expression(scope),
                    self.term(depth - 1, scope, unguarded_below))
        if kind == "call" and unguarded_below > 0:
            return (kind, random.randrange(unguarded_below), self.expression(scope))
        if kind == "nil":
            return (kind,)
        channel = random.choice([*ARITY, *ARITY, "tau"])
        arguments = tuple(f"?v{len(scope) + i}" if random.random() < 0.25 else self.expression(scope)
                          for i in range(ARITY.get(channel, 0)))
        sign = "" if channel == "tau" else random.choice(["", "", "", "!", "?"])
        is_optional = channel in self.optional and random.random() < (0.97 if self.is_net else 0.7)
        bound = [f"v{len(scope) + i}" if argument[0] == "?" else "n" for i, argument in enumerate(arguments)]
        return (".", sign, channel, is_optional, arguments, self.term(max(depth - 1, 0), scope + bound, 3))

    def net(self, depth):
        random = self.random
        kind = random.choice(["//", "//", "//", "\\", "[]"] + ["call"] * 5 * (depth < 2)) if depth > 0 else "call"
        if kind == "call":
            return (kind, random.randrange(3), str(random.randrange(3)))
        if kind == "\\":
            return (kind, random.choice(sorted(ARITY)), self.net(depth))
        if kind == "[]":
            return (kind, *random.choice([("a", "b"), ("d", "c"), ("tau", "c")]), self.net(depth))
        listed = tuple(random.sample(sorted(ARITY), random.choice([0, 1, 2, 3])))
        return (kind, listed, self.net(depth - 1), self.net(0))

    def constraint(self):
        a, b, c = self.random.sample(sorted(ARITY), 3)
        return self.random.choice([
            (f"{a} ALT {b} ALT {c}", f"{a} + {b} + {c} == 1"), (f"{a} OR ~{b}", f"{a} or not {b}"),
            (f"{a} EXC {b}", f"not ({a} and {b})"), (f"{a} REQ {b}", f"not {a} or {b}"),
            (f"{a} REQ ({b} ALT {c})", f"not {a} or {b} != {c}"), (f"{a} REQ ({b} OR {c})", f"not {a} or {b} or {c}"),
            (f"{a} IFF {b}", f"{a} == {b}"), ("LIVE", "live")])

    def text(self):
        lines = [f"P{number}(n) = {written(body)}" for number, body in enumerate(self.bodies)]
        constraints = "  ".join(text for text, _ in self.constraints)
        return "\n".join([*lines, f"{'net ' * self.is_net}SYS = {written(self.system)}",
                          f"Constraints {{ {constraints} }}\n"])

    def offers(self, node, values=()):
        """Each is (sign, channel, is optional, is internal, arguments, from the final arguments to the target)."""
        scope = dict(values)
        match node:
            case ("at", term, values):
                return self.offers(term, values)
            case ("call", number, argument):
                return self.offers(self.bodies[number], (("n", eval(argument, {}, scope)),))
            case ("+", left, right):
                return self.offers(left, values) + self.offers(right, values)
            case ("guard", left, relation, right, rest):
                holds = RELATIONS[relation](eval(left, {}, scope), eval(right, {}, scope))
                return self.offers(rest, values) if holds else []
            case (".", sign, channel, is_optional, arguments, rest):
                given = tuple(None if each[0] == "?" else eval(each, {}, scope) for each in arguments)
                return [(sign, channel, is_optional, channel == "tau", given, lambda final: settled(rest, values + (
                    *((each[1:], value) for each, value in zip(arguments, final) if each[0] == "?"),)))]
            case ("\\", channel, inner):
                return [within(node, offer) for offer in self.offers(inner) if offer[1] != channel or offer[3]]
            case ("[]", new, old, inner):
                return [within(node, (offer[0], new, offer[2], new == "tau", *offer[4:])
                               if offer[1] == old and not offer[3] else offer) for offer in self.offers(inner)]
            case ("//", listed, left, right):
                return parallel(listed, left, right, self.offers(left), self.offers(right))
        return []

    def explore(self, most_states):
        """From each state to its steps: (sign, channel, is optional, is internal, arguments, target)."""
        steps, queue = {}, [self.system]
        while queue and len(steps) <= most_states:
            state = queue.pop()
            if state not in steps:
                steps[state] = {(*offer[:5], offer[5](offer[4]))
                                for offer in self.offers(state) if None not in offer[4]}
                queue += [step[5] for step in steps[state]]
        return None if len(steps) > most_states else steps

    def is_coherent(self, steps):
        actions = {step[:5] for each in steps.values() for step in each if not step[3]}
        return not self.is_net or not any((sign, name, not may, *rest) in actions for sign, name, may, *rest in actions)

    def products(self, steps):
        """From the least set of options that gives each valid product, to that product."""
        options = sorted({step[1] for each in steps.values() for step in each if step[2]})
        found = {}
        for chosen in (set(c) for size in range(len(options) + 1) for c in itertools.combinations(options, size)):
            kept, queue = {}, [self.system]
            while queue:
                state = queue.pop()
                if state not in kept:
                    kept[state] = {(*step[:2], False, *step[3:]) for step in steps[state]
                                   if not step[2] or step[1] in chosen}
                    queue += [step[5] for step in kept[state]]
            facts = {name: any(step[1] == name for each in kept.values() for step in each) for name in ARITY}
            facts["live"] = all(kept[state] or not steps[state] for state in kept)
            if all(eval(meaning, {}, facts) for _, meaning in self.constraints) and kept not in found.values():
                found[frozenset(chosen)] = kept
        return {chosen: self.labelled(kept) for chosen, kept in found.items()}

    def labelled(self, steps):
        numbers = {state: number for number, state in enumerate(steps)}
        return System(numbers[self.system], {numbers[state]: [
            (frozenset([(sign + channel, *arguments)] * (not is_internal) + [MAY] * is_optional), numbers[target])
            for sign, channel, is_optional, is_internal, arguments, target in each] for state, each in steps.items()})


def settled(term, values):
    if term[0] == "call":
        return ("call", term[1], str(eval(term[2], {}, dict(values))))
    return term if term[0] == "nil" else ("at", term, values)


def within(node, offer):
    return (*offer[:5], lambda final: (*node[:-1], offer[5](final)))


def parallel(listed, left, right, of_left, of_right):
    def moving(first, second):
        return lambda final: ("//", listed, first[5](final) if first else left, second[5](final) if second else right)

    offers = [(*each[:5], moving(each, None)) for each in of_left if each[3] or each[1] not in listed]
    offers += [(*each[:5], moving(None, each)) for each in of_right if each[3] or each[1] not in listed]
    for first, second in itertools.product(of_left, of_right):
        signs, pairs = first[0] + second[0], list(zip(first[4], second[4]))
        if (first[1] == second[1] and not first[3] and not second[3] and all(None in p or p[0] == p[1] for p in pairs)
                and (signs in ("!?", "?!") or signs == "" and first[1] in listed)):
            offers.append(("", first[1], first[2] or second[2], signs != "",
                           tuple(y if x is None else x for x, y in pairs), moving(first, second)))
    return offers


def written(node):
    match node:
        case ("call", number, argument):
            return f"P{number}({argument})"
        case ("+", left, right):
            return f"({written(left)} + {written(right)})"
        case ("guard", left, relation, right, rest):
            return f"[{left} {relation} {right}] {written(rest)}"
        case (".", sign, channel, is_optional, arguments, rest):
            return f"{label_text(sign + channel, *['may'] * is_optional, *arguments)}.{written(rest)}"
        case ("\\", channel, inner):
            return f"{written(inner)} \\ {channel}"
        case ("[]", new, old, inner):
            return f"{written(inner)} [{new}/{old}]"
        case ("//", listed, left, right):
            return f"({written(left)} /{','.join(listed)}/ {written(right)})"
    return "nil"
