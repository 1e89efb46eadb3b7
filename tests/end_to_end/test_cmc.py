"""COWS services: the rules one by one, errors, and seeded random services against the structural rules."""
import os
import random
import unittest

from cows import NIL, offers, steps, unique
from program import ROOT, ProgramTest

SCALE = int(os.environ.get("FCVA_TEST_SCALE", "1"))
EAR = "Ear = * [X] w.say?<X>"
RULES = """Abstractions { Action $p.$o<$*> -> talk($p,$o,$*)  State $o! -> invoke($o)  State $o? -> receive($o) }"""


def message_text(message, mark):
    def text(part):
        return f"({text(part[1])} = {text(part[2])})" if isinstance(part, tuple) else str(part)

    return f"{message[0]}.{message[1]}{mark}<{','.join(map(text, message[2:]))}>"


def service_text(term):
    if term[0] == "par":
        return "(" + " | ".join(map(service_text, term[1:])) + ")" if term[1:] else "nil"
    if term[0] == "choice":
        return "(" + " + ".join(f"{message_text(pattern, '?')}. {service_text(s)}" for pattern, s in term[1:]) + ")"
    if term[0] == "invoke":
        return message_text(term[1], "!")
    if term[0] == "kill":
        return f"kill({term[1]})"
    if term[0] == "declare":
        return f"[{term[2]}{'#' * (term[1] == 'private')}] {service_text(term[3])}"
    return ("* %s" if term[0] == "*" else "{ %s }") % service_text(term[1])


class Generator(random.Random):
    def message(self, scope, is_pattern):
        variables = sorted(scope & {"X", "Y"})
        names = ["p", "p", *sorted(scope & {"n"})]
        partner = self.choice(names if is_pattern or self.random() < 0.8 else names + variables)
        arguments = [self.choice([1, *names[1:], *variables * 2]) for _ in range(self.choice((1, 1, 1, 2)))]
        if len(arguments) == 2 and is_pattern and arguments[0] == arguments[1]:
            arguments[1] = 1
        elif len(arguments) == 2 and not is_pattern and self.random() < 0.3:
            arguments = [("=", *arguments)]
        return partner, self.choice("ooq"), *arguments

    def service(self, depth, scope, may_repeat=2):
        kind = self.choice(["invoke", "invoke", "choice", "nil"] + ["kill"] * len(scope & {"j", "k"}) if depth <= 0 else
                           "par par par invoke choice choice declare declare declare block *".split())
        if kind == "invoke":
            return kind, self.message(scope, False)
        if kind == "choice":
            return kind, *((self.message(scope, True), self.service(depth - 1, scope) if depth > 0 else NIL)
                           for _ in range(self.choice((1, 1, 2))))
        if kind == "kill":
            return kind, self.choice(sorted(scope & {"j", "k"}))
        if kind == "declare":
            sort, word = self.choice([("open", "X"), ("open", "Y"), ("private", "n"), ("label", "j"), ("label", "k")])
            return kind, sort, word, self.service(depth - self.randrange(2), scope | {word}, may_repeat)
        if kind == "block" or (kind == "*" and may_repeat):
            return kind, self.service(depth - 1, scope, may_repeat - (kind == "*"))
        return NIL if kind == "nil" else ("par", *(self.service(depth - 1, scope, may_repeat) for _ in range(2)))

    def system(self):
        inner = ("declare", "label", "k", ("par", *(self.service(2, {"X", "k"}) for _ in range(3))))
        return "declare", "open", "X", ("par", inner, *(self.service(3, {"X"}) for _ in range(3)))


def action(message):
    """A private name is written as `*`, since its number is the checker's own."""
    return "tau" if message is None else f"talk({','.join('*' if '#' in str(v) else str(v) for v in message)})"


def fits(message, example):
    if None in (message, example):
        return message == example
    return len(message) == len(example) and all("#" in str(e) or e == m for m, e in zip(message, example))


def description(term):
    """Exactly which steps and labels a state has."""
    ready = sorted({action(message) for message, _ in steps(term)})
    offered = offers(term)
    labels = [f"{'' if (kind, o) in offered else 'not '}{kind}({o})" for kind in ("invoke", "receive") for o in "oq"]
    others = f"[not ({' or '.join(ready or ['false'])})] false"
    return "(" + " and ".join([f"(<{each}> true)" for each in ready] + labels + [others]) + ")"


class Cmc(ProgramTest):
    def check(self, text, *arguments):
        return self.answer("check", self.write("model.cows", text), "--timeout", "120", *arguments)

    def holds(self, text, *formulas):
        verdicts = [result["verdict"] for result in self.check(text, *formulas)["results"]]
        self.assertEqual(list(zip(formulas, verdicts)), [(formula, "pass") for formula in formulas], text)

    def test_random_services_behave_as_the_structural_rules_say(self):
        followed = 0
        for seed in range(120 * SCALE):
            generator = Generator(seed)
            system = generator.system()
            states, trace, formulas = [unique(system)], [], []
            while len(trace) < 5 and len(states) < 12:
                described = sorted(set(map(description, states)))
                formulas += ["".join(f"<{each}> " for each in trace) + each for each in described]
                formulas.append("".join(f"[{each}] " for each in trace) + f"({' or '.join(described)})")
                moves = [move for state in states for move in steps(state)]
                if not moves:
                    break
                chosen = generator.choice(moves)[0]
                trace.append(action(chosen))
                states = [rest for message, rest in moves if fits(message, chosen)]
            followed += len(trace)
            if trace:
                with self.subTest(seed=seed):
                    self.holds(f"let in {service_text(system)} end {RULES}", *formulas)
        self.assertGreater(followed, 120 * SCALE)

    def test_a_value_reaches_the_whole_scope_of_its_variable(self):
        self.holds(f"let {EAR} in [X] (p.o?<X> | w.say!<X + 1> | p.q?<X>) | p.o!<1> | p.q!<2,2> | Ear end",
                   "<o(1)> <say(2)> FINAL", "[say] false")

    def test_the_best_match_wins_even_while_it_waits_for_a_kill(self):
        self.holds("let in [k] (kill(k) | p.o?<1>) | [X] p.o?<X> | p.o!<1> end", "[o] false", "<tau> <o(1)> FINAL")

    def test_a_kill_spares_blocks_beside_it_also_under_replication(self):
        service = "[k] (* ({ w.say!<kept> } | w.say!<lost>) | { w.say!<inner> | { w.say!<deep> } | kill(k) })"
        self.holds(f"let {EAR} in {service} | Ear end", "[say] false",
                   "AX {tau} <say(kept)> <say(kept)> <say(deep)> true", "not EF {say(lost) or say(inner)} true")

    def test_two_copies_can_talk_and_have_names_of_their_own(self):
        self.holds(f"let {EAR} in * [n#][X] (p.o!<n> | p.o?<X>. w.say!<X = n>) | Ear end",
                   "<o> <say(true)> true", "<o> <say(false)> true")

    def test_private_names_correlate_and_their_numbers_are_used_again(self):
        text = """let Client = * p.go?<>. [id#] (s.ask!<id> | c.tell?<id>. p.go!<>)
            in p.go!<> | Client | * [I] s.ask?<I>. c.tell!<I> end"""
        self.holds(text, "AG [ask($id)] AX {tell(%id)} true")
        self.assertEqual(self.check(text, "--count")["states"], 3)

    def test_states_ignore_order_numbering_and_whole_copies(self):
        session = "[k][X] (p.o?<X>. kill(k) | { q.o!<X> })"
        self.assertEqual(self.check(f"let S = {session} in S | S | S | S | * p.o!<1> end", "--count")["states"], 15)
        self.assertEqual(self.check("let in * p.o!<> | * p.o?<>. (p.o!<> | {nil}) end", "--count")["states"], 1)

    def test_a_definition_sees_the_declarations_around_its_use(self):
        self.holds("let Stop = kill(k)  Send(V) = [X] (p.o!<V,n> | p.q?<X>) in"
                   " [k][n#][X] ({Send(X)} | {p.r?<X>} | Stop) | p.r!<-5> | [A][B] p.o?<A,B> end",
                   "<tau> <r(-5)> <o(-5,*)> true", "not EF {o(*,n)} true")

    def test_a_finite_part_of_an_infinite_model_decides(self):
        self.holds("let in p.o!<0> | * [N] p.o?<N>. p.o!<N + 1> end", "EF {o(500)} true")

    def test_the_example(self):
        for name, verdicts in ("booking", ["pass"] * 4), ("booking_faulty", ["pass", "pass", "fail", "pass"]):
            folder = ROOT / "models/booking"
            results = self.answer("check", folder / f"{name}.cows", "--formulas", folder / "booking.uctl")["results"]
            self.assertEqual([result["verdict"] for result in results], verdicts)

    def test_errors_have_a_place_and_a_hint(self):
        doubling = "A0 = p.o!<> " + "".join(f"A{i + 1} = A{i} | A{i} " for i in range(40))
        rows = [
            ("in p.o!<X>", "'X' is not declared"),
            ("in [X] X.o?<>", "of a receive is a variable"),
            ("in [X] p.o?<X,X>", "occurs twice"),
            ("in [X] p.o?<X + 1>", "may be an expression"),
            ("in [n] p.o!<n>", "declared as [n#]"),
            ("in kill(k)", "no kill label"),
            ("in p.o!<>. nil", "no continuation"),
            ("in p.o?<> + p.o!<>", "must be a receive"),
            ("A = p.o?<>. A in A", "is recursive"),
            ("Shop = nil in Shopp", "did you mean 'Shop'"),
            ("A(X) = nil in A", "takes 1 argument"),
            ("in p.o!<a + 1>", "only integers"),
            ("in p.o!<2147483647 + 1>", "does not fit"),
            ("in " + "(" * 600, "nested more than 500"),
            ("in " + "*" * 9 + "nil", "nest more than 8"),
            (doubling + "in A40", "more than 200000 parts"),
        ]
        for text, message in rows:
            with self.subTest(message):
                errors = self.fcva("check", self.write("m.cows", f"let\n{text} end"), "--count", status=2).stderr
                self.assertIn("m.cows:2:", errors)
                self.assertIn(message, errors)


if __name__ == "__main__":
    unittest.main()
