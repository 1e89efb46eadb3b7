"""The pi-calculus and its spatial logic by the definitions: substitution, every subset for `|`, and fixpoints by
iteration from the start. Terms are tuples. In a term a name is a string, and in a state a number.

    process = ("par", process...) | ("new", name, process) | ("call", Name, names) | ("sum", branch...)
    branch  = (kind, channel or None, names, process), where kind is "!", "?", "tau", "=" or "!="
"""
import itertools

GLOBALS = {"a": 0, "b": 1, "c": 2, "x": 3, "y": 4}
UNUSED = -1
NIL = ("par",)


class TooLarge(Exception):
    pass


def substitute(term, values):
    def of(names):
        return tuple(values.get(name, name) for name in names)

    def without(bound):
        return {name: value for name, value in values.items() if name not in bound}

    if term[0] == "par":
        return ("par", *(substitute(part, values) for part in term[1:]))
    if term[0] == "new":
        return ("new", term[1], substitute(term[2], without([term[1]])))
    if term[0] == "call":
        return ("call", term[1], of(term[2]))
    branches = []
    for kind, channel, names, rest in term[1:]:
        channel = values.get(channel, channel)
        if kind == "?":
            branches.append((kind, channel, names, substitute(rest, without(names))))
        else:
            branches.append((kind, channel, of(names), substitute(rest, values)))
    return ("sum", *branches)


def unused_numbers(*taken):
    used = set(GLOBALS.values()).union(*taken)
    return (number for number in itertools.count() if number not in used)


class Calculus:
    """A state is a set of private names and a tuple of threads."""

    def __init__(self, definitions, most_threads=6):
        self.definitions = {
            name: (parameters, substitute(body, {g: n for g, n in GLOBALS.items() if g not in parameters}))
            for name, (parameters, body) in definitions.items()
        }
        self.most_threads = most_threads
        self.fuel = 0
        self.uses = {name: set() for name in definitions}
        while True:
            found = {name: self.names(body) for name, (_, body) in self.definitions.items()}
            if found == self.uses:
                break
            self.uses = found

    def names(self, term):
        """The names that a term really uses."""
        if term[0] == "par":
            return set().union(*map(self.names, term[1:]))
        if term[0] == "new":
            return self.names(term[2]) - {term[1]}
        if term[0] == "call":
            given = dict(zip(self.definitions[term[1]][0], term[2]))
            return {given.get(name, name) for name in self.uses[term[1]]}
        found = set()
        for kind, channel, names, rest in term[1:]:
            found |= (self.names(rest) - set(names) if kind == "?" else self.names(rest) | set(names)) | {channel}
        return found - {None}

    def start(self, private, terms, taken):
        private, threads, terms = set(private), [], list(terms)
        numbers = unused_numbers(private, taken, self.names(("par", *terms)))
        while terms:
            term = terms.pop()
            if term[0] == "par":
                terms += term[1:]
            elif term[0] == "new":
                private.add(number := next(numbers))
                terms.append(substitute(term[2], {term[1]: number}))
            elif term[0] == "call":
                parameters, body = self.definitions[term[1]]
                terms.append(substitute(body, dict(zip(parameters, term[2]))))
            else:
                threads.append(term)
        if len(threads) > self.most_threads:
            raise TooLarge
        return frozenset(private & self.names(("par", *threads))), tuple(threads)

    def free(self, state):
        return self.names(("par", *state[1])) - state[0]

    def rename(self, state, values):
        return frozenset(values.get(n, n) for n in state[0]), tuple(substitute(t, values) for t in state[1])

    def components(self, state):
        classes = []
        for thread in state[1]:
            names = self.names(thread) & state[0]
            linked = [each for each in classes if each[0] & names]
            classes = [each for each in classes if not each[0] & names]
            classes.append((names.union(*(n for n, _ in linked)), sum((t for _, t in linked), (thread,))))
        return classes

    def offers(self, state):
        return [(index, *branch) for index, thread in enumerate(state[1]) for branch in thread[1:]]

    def after(self, state, moved, terms, known, freed=()):
        others = [thread for index, thread in enumerate(state[1]) if index not in moved]
        return self.start(state[0] - set(freed), others + terms, set(known) | state[0])

    def internal_steps(self, state, known):
        for index, kind, channel, names, rest in self.offers(state):
            if kind == "tau" or (kind in ("=", "!=") and (names[0] == names[1]) == (kind == "=")):
                yield self.after(state, [index], [rest], known)
            for other, other_kind, other_channel, bound, then in self.offers(state) if kind == "!" else ():
                if other != index and (other_kind, other_channel, len(bound)) == ("?", channel, len(names)):
                    yield self.after(state, [index, other], [rest, substitute(then, dict(zip(bound, names)))], known)

    def visible_steps(self, state, known, kinds, wanted_channel, wanted):
        """Every way to spell the step's names is tried, and those that fit `wanted` are kept."""
        free = self.free(state)
        for index, kind, channel, names, rest in self.offers(state):
            if kind not in kinds or channel in state[0] or wanted_channel not in (None, channel):
                continue
            if wanted is not None and len(wanted) != len(names):
                continue
            new = list(itertools.islice(unused_numbers(known, free, state[0]), len(names)))
            if kind == "?":
                for values in [wanted] if wanted is not None else itertools.product(
                        {*known, *free, *new}, repeat=len(names)):
                    yield self.after(state, [index], [substitute(rest, dict(zip(names, values)))], known | set(values))
                continue
            extruded = sorted(set(names) & state[0])
            for values in itertools.permutations({*new, *(wanted or ())} - free - {None}, len(extruded)):
                called = dict(zip(extruded, values))
                if wanted is None or all(w in (None, called.get(n, n)) for w, n in zip(wanted, names)):
                    yield self.rename(self.after(state, [index], [rest], known | set(new), extruded), called)

    def steps(self, state, known, label, names):
        kinds, channel, wanted = label
        if "tau" in kinds:
            yield from self.internal_steps(state, known)
        wanted = None if wanted is None else [names.get(name) for name in wanted]
        yield from self.visible_steps(state, known, set(kinds) - {"tau"}, names.get(channel), wanted)

    def revelations(self, state, name):
        if name not in self.free(state):
            yield state
            for private in state[0]:
                yield self.rename((state[0] - {private}, state[1]), {private: name})

    def splits(self, state):
        components = self.components(state)
        for sides in itertools.product((0, 1), repeat=len(components)):
            parts = [[each for each, side in zip(components, sides) if side == wanted] for wanted in (0, 1)]
            yield [(frozenset().union(*(n for n, _ in part)), sum((t for _, t in part), ())) for part in parts]

    def tidy(self, state, arguments, kept):
        """Gives small numbers to the names that are not `kept`, so that there are finitely many states."""
        threads = sorted(state[1], key=lambda thread: [c for c in repr(thread) if not c.isdigit()])
        numbers, values = unused_numbers(kept), {}
        for name in [*arguments, *(name for thread in threads for name in sorted(self.names(thread)))]:
            if name not in values:
                values[name] = name if name in kept else next(numbers)
        everything = {number: values.get(number, number if number in GLOBALS.values() else UNUSED)
                      for number in range(200)}
        return self.rename((state[0], threads), everything), tuple(values[name] for name in arguments)

    def fixpoint(self, formula, state, names, variables):
        kind, variable, parameters, body, arguments = formula
        kept = set(names.values()).union(*(each[1] for each in variables.values()))
        table = {}

        def look_up(state, values):
            return table.setdefault(self.tidy(state, values, kept), kind == "maxfix")

        look_up(state, [names[name] for name in arguments])
        root = next(iter(table))
        while True:
            before = dict(table)
            for key in before:
                inner = names | dict(zip(parameters, key[1]))
                table[key] = self.holds(body, key[0], inner, variables | {variable: (look_up, kept)})
            if table == before:
                return table[root]

    def holds(self, formula, state, names, variables):
        self.fuel -= 1
        if self.fuel < 0:
            raise TooLarge
        known = set(GLOBALS.values()).union(names.values(), *(kept for _, kept in variables.values()))
        numbers = unused_numbers(known, self.names(("par", *state[1])))
        state = self.rename(state, {private: next(numbers) for private in state[0] & known})
        kind, *parts = formula

        def test(inner, state=state, bound=None):
            return self.holds(inner, state, names if bound is None else names | {parts[0]: bound}, variables)

        def temporal(kind, body):
            return test((kind, "T", (), body(("variable", "T", ())), ()))

        tau = (("tau",), None, None)
        some_or_all = all if kind in ("forall", "revealall", "[]") else any
        if kind in ("true", "false"):
            return kind == "true"
        if kind in ("", "<", ">"):
            count = len(self.components(state))
            return {"": count == parts[0], "<": count < parts[0], ">": count > parts[0]}[kind]
        if kind in ("==", "!="):
            return (names[parts[0]] == names[parts[1]]) == (kind == "==")
        if kind == "@":
            return names[parts[0]] in self.free(state)
        if kind == "not":
            return not test(parts[0])
        if kind in ("and", "or", "=>", "<=>"):
            left, right = map(test, parts)
            return {"and": left and right, "or": left or right, "=>": right or not left, "<=>": left == right}[kind]
        if kind == "|":
            return any(test(parts[0], left) and test(parts[1], right) for left, right in self.splits(state))
        if kind == "||":
            return not test(("|", ("not", parts[0]), ("not", parts[1])))
        if kind == "inside":
            return test(parts[0], (frozenset(), state[1]))
        if kind in ("exists", "forall"):
            return some_or_all(test(parts[1], bound=name) for name in known | self.free(state) | {next(numbers)})
        if kind == "fresh":
            return test(parts[1], bound=next(numbers))
        if kind == "hidden":
            return test(("fresh", parts[0], ("reveal", *parts)))
        if kind in ("reveal", "revealall"):
            return some_or_all(test(parts[1], each) for each in self.revelations(state, names[parts[0]]))
        if kind in ("<>", "[]"):
            return some_or_all(test(parts[1], each) for each in self.steps(state, known, parts[0], names))
        if kind == "always":
            return temporal("maxfix", lambda again: ("and", parts[0], ("[]", tau, again)))
        if kind == "eventually":
            return temporal("minfix", lambda again: ("or", parts[0], ("<>", tau, again)))
        if kind == "inevitably":
            moves = ("<>", tau, ("true",))
            return temporal("minfix", lambda again: ("or", parts[0], ("and", moves, ("[]", tau, again))))
        if kind == "variable":
            return variables[parts[0]][0](state, [names[name] for name in parts[1]])
        return self.fixpoint(formula, state, names, variables)

    def check(self, process, formula, fuel):
        """None if that takes too long, or the system grows too large."""
        self.fuel = fuel
        try:
            return self.holds(formula, self.start((), [("call", process, ())], ()), dict(GLOBALS), {})
        except TooLarge:
            return None
