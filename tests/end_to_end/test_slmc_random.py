"""Seeded random processes and formulas, against the naive evaluator and against congruent processes."""
import os
import random
import unittest

from pi_calculus import GLOBALS, NIL, Calculus, substitute
from program import ProgramTest

SCALE = int(os.environ.get("FCVA_TEST_SCALE", "1"))
NAMES = list(GLOBALS)
SENDS = [(("!",), channel, None) for channel in "abc"]


def process_text(term):
    if term[0] == "par":
        return "(" + " | ".join(map(process_text, term[1:])) + ")" if term[1:] else "0"
    if term[0] == "new":
        return f"new {term[1]} in {process_text(term[2])}"
    if term[0] == "call":
        return f"{term[1]}({','.join(term[2])})"
    branches = []
    for kind, channel, names, rest in term[1:]:
        prefix = f"{channel}{kind}({','.join(names)})" if channel else f"[{kind.join(names)}]" if names else "tau"
        branches.append(f"{prefix}.{process_text(rest)}")
    return branches[0] if len(branches) == 1 else "select { " + "; ".join(branches) + " }"


def definitions_text(definitions):
    each = (f"{name}({','.join(names)}) = {process_text(body)}" for name, (names, body) in definitions.items())
    return "defproc " + "\nand ".join(each) + ";\n"


def label_text(label):
    kinds, channel, names = label
    mark = {("tau",): "", ("tau", "!", "?"): "*", ("!", "?"): ""}.get(kinds, kinds[0])
    return (channel or "") + mark + ("" if names is None else f"({','.join(names)})")


def formula_text(formula):
    kind, *parts = formula
    if kind in ("true", "false", "", "<", ">", "@"):
        return kind + "".join(map(str, parts))
    if kind in ("==", "!="):
        return f" {kind} ".join(parts)
    if kind in ("<>", "[]"):
        return f"{kind[0]}{label_text(parts[0])}{kind[1]} {formula_text(parts[1])}"
    if kind == "variable":
        return f"{parts[0]}({','.join(parts[1])})"
    if kind in ("minfix", "maxfix"):
        return f"({kind} {parts[0]}({','.join(parts[1])}). {formula_text(parts[2])})({','.join(parts[3])})"
    if len(parts) == 1:
        return f"{kind} {formula_text(parts[0])}"
    if isinstance(parts[0], str):
        return f"{kind} {parts[0]}. {formula_text(parts[1])}"
    return f"({formula_text(parts[0])} {kind} {formula_text(parts[1])})"


class Generator(random.Random):
    """Binders reuse the spellings of global names, so that any capture shows."""

    def names(self, count):
        return tuple(self.choices(NAMES, (5, 2, 1, 4, 2), k=count))

    def branch(self, depth):
        kind = self.choices(("!", "?", "tau", "=", "!="), (8, 8, 3, 1, 1))[0]
        count = self.choice((0, 1, 1, 1, 2))
        names = {"!": self.names(count), "?": tuple(self.sample(NAMES[2:], count)), "tau": ()}.get(kind, self.names(2))
        return kind, self.names(1)[0] if kind in "!?" else None, names, self.process(depth - 1, True)

    def process(self, depth, may_call):
        choice = self.random()
        if may_call and (depth <= 0 or choice < 0.35):
            name = self.choice(list(self.arities))
            return ("call", name, self.names(self.arities[name])) if self.random() < 0.75 else NIL
        if choice > 0.8:
            return ("new", self.names(1)[0], self.process(depth, may_call))
        if choice > 0.72 and depth > 0:
            return ("par", self.process(depth - 1, may_call), self.process(depth - 1, may_call))
        return ("sum", *(self.branch(depth) for _ in range(self.choice((1, 1, 2)))))

    def system(self):
        self.arities = {name: self.randrange(3) for name in "PQR"}
        definitions = {name: (tuple(self.sample(NAMES, arity)), self.process(2, False))
                       for name, arity in self.arities.items()}
        parts = [self.process(1, True) for _ in range(self.randint(2, 4))]
        main = ("par", *parts, *self.sample(parts, self.randrange(2)))
        for name in self.names(self.randrange(3)):
            main = ("new", name, main)
        return definitions | {"Main": ((), main)}

    def label(self):
        kinds = self.choice((("tau",), ("tau",), ("tau", "!", "?"), ("!",), ("!",), ("?",), ("!", "?")))
        if "tau" in kinds or (len(kinds) == 1 and self.random() < 0.4):
            return kinds, None, None
        names = self.names(self.choice((0, 1, 1, 2))) if len(kinds) == 1 and self.random() < 0.6 else None
        if names and kinds == ("!",):
            names = tuple("_" if self.random() < 0.3 else name for name in names)
        return kinds, self.names(1)[0], names

    def atom(self, variables, negated):
        usable = [(name, arity) for name, (arity, sign) in variables.items() if sign == negated]
        if usable and self.random() < 0.6:
            name, arity = self.choice(usable)
            again = ("variable", name, self.names(arity))
            return self.choice((again, ("<>", self.label(), again), ("[]", self.label(), again)))
        return self.choice((("true",), ("", self.randrange(4)), (self.choice("<>"), self.randrange(4)),
                            (self.choice(("==", "!=")), *self.names(2)), ("@", *self.names(1)),
                            ("<>", self.label(), ("true",)), ("[]", self.label(), ("false",))))

    def formula(self, depth, variables, negated=False):
        if depth == 0:
            return self.atom(variables, negated)

        def inner(variables=variables, negated=negated):
            return self.formula(self.randint(max(0, depth - 2), depth - 1), variables, negated)

        kind = self.choice("""not and or and or => <=> | | || inside always eventually inevitably exists forall fresh
            hidden hidden reveal revealall <> <> <> [] [] minfix minfix maxfix maxfix""".split())
        if kind == "not":
            return kind, inner(negated=not negated)
        if kind in ("=>", "and", "or", "|", "||"):
            return kind, inner(negated=negated != (kind == "=>")), inner()
        if kind == "<=>":
            return kind, inner({}), inner({})
        if kind in ("inside", "always", "eventually", "inevitably"):
            return kind, inner()
        if kind in ("<>", "[]"):
            return kind, self.label(), inner()
        if kind in ("minfix", "maxfix"):
            name, arity = self.choice("XYZ"), self.choice((0, 0, 1, 2))
            body = [inner(variables | {name: (arity, negated)}) for _ in range(2)]
            return kind, name, tuple(self.sample(NAMES, arity)), (self.choice(("and", "or")), *body), self.names(arity)
        return kind, self.names(1)[0], inner()

    def split(self):
        """With simple sides, for which most splits are not tried."""
        whole = (self.choice(("|", "||")), *(self.formula(self.randrange(3), {}) for _ in range(2)))
        return self.choice((whole, ("inside", whole)))

    def congruent(self, term):
        """Reorders, regroups, renames bound names, widens scopes, and adds what counts for nothing."""
        fresh = f"n{self.randrange(10 ** 9)}"
        if term[0] == "par":
            parts = [self.congruent(part) for part in self.sample(term[1:], len(term) - 1)]
            if parts and parts[0][0] == "new":
                return ("new", fresh, ("par", substitute(parts[0][2], {parts[0][1]: fresh}), *parts[1:]))
            return ("par", ("par", *parts[:2]), *parts[2:])
        if term[0] == "new":
            return ("new", fresh, self.congruent(substitute(term[2], {term[1]: fresh})))
        if term[0] == "sum":
            branches = self.sample(term[1:], len(term) - 1)
            term = ("sum", *((*branch[:3], self.congruent(branch[3])) for branch in branches))
        return self.choice((term, ("par", NIL, term), ("new", fresh, term)))


def modal_formula(generator, depth, variables):
    if depth == 0:
        again = ("variable", generator.choice(variables), ())
        return again if generator.random() < 0.8 else ("<>", SENDS[2], ("true",))
    kind = generator.choice(("minfix", "maxfix") + ("and", "or", "<>", "[]", "<>", "[]") * bool(variables))
    if kind in ("and", "or"):
        return kind, *(modal_formula(generator, depth - 1, variables) for _ in range(2))
    if kind in ("<>", "[]"):
        label = generator.choice(SENDS[:2] + [(("!",), None, None)])
        return kind, label, modal_formula(generator, depth - 1, variables)
    inner = [*(variables if generator.random() < 0.8 else []), f"X{depth}"]
    sides = [(generator.choice(("<>", "[]")), label, modal_formula(generator, depth - 1, inner)) for label in SENDS[:2]]
    return kind, inner[-1], (), (generator.choice(("and", "or")), *sides), ()


def satisfying(formula, graph, sets):
    """The vertices at which a modal formula holds, by iteration over sets."""
    kind, *parts = formula
    if kind in ("true", "variable"):
        return set(graph) if kind == "true" else sets[parts[0]]
    if kind in ("and", "or"):
        return (set.intersection if kind == "and" else set.union)(*(satisfying(p, graph, sets) for p in parts))
    if kind in ("<>", "[]"):
        targets, test = satisfying(parts[1], graph, sets), any if kind == "<>" else all
        return {v for v in graph if test(to in targets for by, to in graph[v] if parts[0][1] in (None, by))}
    current = set(graph) if kind == "maxfix" else set()
    while (following := satisfying(parts[2], graph, sets | {parts[0]: current})) != current:
        current = following
    return current


class RandomChecks(ProgramTest):
    def results(self, text):
        return self.answer("check", self.write("random.slmc", text))["results"]

    def test_verdicts_are_those_of_the_naive_evaluator(self):
        verdicts = []
        for seed in range(25 * SCALE):
            generator = Generator(seed)
            definitions = generator.system()
            calculus = Calculus(definitions)
            formulas = [generator.formula(generator.randint(2, 4), {}) for _ in range(20)]
            formulas += [generator.split() for _ in range(8)]
            cases = [(each, calculus.check("Main", each, 300)) for each in formulas]
            cases = [(formula_text(each), "pass" if holds else "fail") for each, holds in cases if holds is not None]
            checks = "".join(f"check Main |= {text};\n" for text, _ in cases)
            rewritten = {name: (names, generator.congruent(body)) for name, (names, body) in definitions.items()}
            original = definitions_text(definitions)
            text = original + checks + definitions_text(rewritten) + checks
            results = self.results(text + original + "parameter max_threads 3;\n" + checks)
            self.assertEqual(len(results), 3 * len(cases))
            for index, result in enumerate(results):
                formula, expected = cases[index % len(cases)]
                where = f"seed {seed}, check {index + 1}: {formula}\n{text}"
                # With too few threads allowed, an answer may be missing, but not wrong.
                self.assertIn(result["verdict"], [expected] + ["unknown"] * (index >= 2 * len(cases)), where)
                if result["verdict"] != "unknown":
                    story = result["witness" if expected == "pass" else "counterexample"]["story"]
                    self.assertNotIn("could not be worked out", story[-1]["text"], where)
            verdicts += [expected for _, expected in cases]
        self.assertGreater(min(verdicts.count("pass"), verdicts.count("fail")), 100 * SCALE)

    def test_alternating_fixpoints_on_larger_graphs(self):
        for seed in range(12 * SCALE):
            generator = random.Random(seed)
            size = generator.choice((8, 30, 80))
            graph = {v: [(generator.choice("aaabbbc"), generator.randrange(size))
                         for _ in range(generator.randint(2, 4))] for v in range(size)}
            text = definitions_text({
                f"V{v}": ((), ("sum", *(("!", by, (), ("call", f"V{to}", ())) for by, to in edges)))
                for v, edges in graph.items()})
            expected = []
            for formula in (modal_formula(generator, 3, []) for _ in range(8)):
                holding = satisfying(formula, graph, {})
                for vertex in generator.sample(range(size), 4):
                    text += f"check V{vertex} |= {formula_text(formula)};\n"
                    expected.append("pass" if vertex in holding else "fail")
            results = self.results(text)
            self.assertEqual([result["verdict"] for result in results], expected, f"seed {seed}")
            self.assertNotIn("could not be worked out", str(results), f"seed {seed}")


if __name__ == "__main__":
    unittest.main()
