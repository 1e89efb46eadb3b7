"""The pi-calculus and its spatial logic: the rules one by one, reasons, limits and errors."""
import unittest

from program import ROOT, ProgramTest

MODELS = ROOT / "models/mobile"
GROWS = "defproc G = tau.(G | a!());"


class Slmc(ProgramTest):
    def check(self, text, *options):
        return self.answer("check", self.write("model.slmc", text), *options, "--timeout", "120")

    def verdicts(self, text, *options):
        return [result["verdict"] for result in self.check(text, *options)["results"]]

    def story(self, text):
        result = self.check(text)["results"][0]
        run = result.get("counterexample") or result["witness"]
        return run, [line["text"] for line in run["story"]]

    def test_rules(self):
        rows = [
            ("P = a!() | b!()", "true or true and false", "fail"),
            ("P = a!() | b!()", "exists x. @x and @x", "fail"),
            ("P = new a in a!() | a?()", "2 and [] false", "pass"),
            ("P = I(a,b) and I(x,y) = x!().I(x,y)", "@b", "fail"),
            ("P = new g in (Q | g?()) and Q = g!()", "<> true", "fail"),
            ("P = Q(h) and Q(g) = tau.R and R = g!()", "<> <g!> true", "pass"),
            ("P = Q(a) and Q(x) = tau.(Q(b) | x!())", "<> <a!> true", "pass"),
            ("P = new k in [k!=pub].ok!()", "<> <ok!> 0", "pass"),
            ("P = a?(x,y).[x!=y].[x!=a].[y!=a].0", "<a?> eventually 0", "pass"),
            ("P = new k,m in c!(k,m)", "<c!(x,x)> true", "fail"),
            ("P = new k in c!(k,k).k?()", "<c!(_,x)> <x?> 0", "pass"),
            ("P = select { tau.R; tau.Q; p!() } and Q = tau.R and R = select { tau.Q; p!() }",
             "maxfix X.(<> X and <p!> true)", "fail"),
            ("P = H(a) and H(x) = new n in x!(n).H(n)", "maxfix X.(<!> X)", "pass"),
            ("P = select { tau.P; tau.ok!() }", "eventually <ok!> 0", "pass"),
            ("P = select { tau.P; tau.ok!() }", "inevitably <ok!> 0", "fail"),
            ("P = select { tau.0; tau.ok!() }", "inevitably <ok!> 0", "fail"),
            ("P = select { a!().P; b!().P }", "maxfix X. minfix Y. (<a!> X or <b!> Y)", "pass"),
            ("P = select { a!().P; b!().P }", "maxfix X. minfix Y. ([a!] X and [b!] Y)", "fail"),
            ("P = tau!().new?(in).select!(in)", "<tau!> <new?(true)> (<select!(true)> 0 and true == true)", "pass"),
            ("P = " + " | ".join(["a!()"] * 70), "70 and (>63 | 6) and not (64 | >6) and (<69 || <1)", "fail"),
            ("P = " + " | ".join(["a!()"] * 70), "70 and (>63 | 6) and not (64 | >6) and (<70 || <2)", "pass"),
        ]
        text = "".join(f"defproc {process}; check P |= {formula};\n" for process, formula, _ in rows)
        self.assertEqual(list(zip(rows, self.verdicts(text))), [(row, row[2]) for row in rows])

    def test_properties_are_macros_that_capture_no_argument(self):
        text = """defproc P = a!();
            defprop other(y) = exists x. x != y;  check P |= exists x. other(x);
            defprop all(A) = forall a. A;         check P |= all(@a);
            defprop old = true; defprop user = old; defprop old = false;  check P |= user and not old;
            defprop inevitably(A) = not A;        check P |= inevitably(false);
            defprop sends = <x!> true;            check P |= exists x. sends;"""
        self.assertEqual(self.verdicts(text), ["pass"] * 5)
        self.assertIn("'x' is not the global name here", self.fcva("check", "model.slmc").stderr)

    def test_states_are_counted_up_to_symmetry(self):
        # Each node may come to point at any node. These are the numbers of partial functions on unlabelled points.
        for nodes, states in enumerate([2, 6, 16, 45, 121, 338], 1):
            text = f"""defproc Self(p,me) = p!(me).Self(p,me);
                defproc Node(p) = new me in (Self(p,me) | p?(it).[me!=me].it!());
                defproc All = new p in ({" | ".join(["Node(p)"] * nodes)});"""
            self.assertEqual(self.check(text, "--count")["states"], states)

    def test_congruent_continuations_are_one_state(self):
        text = """defproc P = select {
            tau.[a!=a].new x,y in (x!(y) | 0 | select { y?(u).u!(); tau });
            tau.Q(a,a);
            tau.new unused in [a!=a].(new w in (select { tau.0; w?(v).v!() } | new z in z!(w))) }
            and Q(m,n) = [m!=n].new x,y in (select { y?(u).u!(); tau } | x!(y));"""
        self.assertEqual(self.check(text + "check P |= true;", "--count")["states"], 2)

    def test_splits_that_cannot_matter_are_not_tried(self):
        text = f"defproc N = new x in (x!() | x?().a!()); defproc P = {' | '.join(['N'] * 60)};"
        self.assertEqual(self.verdicts(text + "check P |= not @a | not @a; check P |= inside (@b | <> true);"),
                         ["fail", "fail"])

    def test_a_growing_system_is_unknown_unless_a_finite_part_decides(self):
        formulas = ["eventually 5", "always <100", "always <> true", "(always <> true) or eventually 30",
                    "always eventually 3", "always (<> true or <a!> true)"]
        results = self.check(GROWS, *formulas)["results"]
        self.assertEqual([r["verdict"] for r in results], ["pass", "fail", "unknown", "pass", "unknown", "unknown"])
        self.assertIn("max_threads", results[2]["reason"])
        limited = "parameter max_threads 9; check G |= eventually 9; check G |= eventually 10;"
        self.assertEqual(self.verdicts(GROWS + limited), ["pass", "unknown"])

    def test_limits_give_unknown(self):
        doubling = "defproc P0 = a!();" + "".join(f"defproc P{i + 1} = P{i} | P{i};" for i in range(60))
        self.assertEqual(self.verdicts(doubling + "defproc Q = tau.P60; check P60 |= 0; check Q |= <> >0;"),
                         ["unknown"] * 2)
        wide = "defproc W = select {" + "; ".join(f"tau.(W | a{i}!())" for i in range(12)) + "};"
        result = self.check(wide, "always <> true", "--memory", "2M")["results"][0]
        self.assertEqual((result["verdict"], result["reason"]), ("unknown", "out of memory"))

    def test_the_reason_is_the_run_and_then_the_names_and_the_split(self):
        run, story = self.story("""defproc Writer(c) = c!(); defproc Late(c) = select { tau.Late(c); tau.Writer(c) };
            defproc P = new pipe in (Writer(pipe) | Late(pipe));
            check P |= always not hidden x. (<x!> 0 | <x!> 0);""")
        self.assertEqual(run["trace"], ["tau in Late"])
        self.assertEqual(story[2:5], ["`hidden x. (<x!> 0 | <x!> 0)` holds for x = pipe, which is private",
                                      "`(<x!> 0 | <x!> 0)` holds by this split:", "on the left: Writer(pipe)"])

    def test_a_loop_is_one_that_the_fixpoints_allow(self):
        run, _ = self.story("""defproc P = select { b!().P; b!().Q } and Q = select { b!().P; a!().P };
            check P |= maxfix X. minfix Y. (<b!> Y or <a!> X);""")
        self.assertIn("a!() from Q to the outside", run["trace"][run["loop_start"]:])

    def test_the_examples(self):
        for name, verdicts in ("ring", ["pass"] * 4), ("handover", ["pass"] * 2), ("handover_faulty", ["pass", "fail"]):
            self.assertEqual([r["verdict"] for r in self.answer("check", MODELS / f"{name}.slmc")["results"]], verdicts)

    def test_commands(self):
        self.write("lib/nodes.slmc", "defproc P = a!(); check P |= 1;")
        text = """\ufefftrace off; parameter show_time on; list procs; help; pd;; cd "lib";\r
            load "nodes.slmc"; show P; check P |= show_fail 2; clear; defproc pi Ä(ö) = 0; check Ä(ü) |= void;
            quit; anything"""
        self.assertEqual(self.verdicts(text), ["pass", "fail", "pass"])
        self.assertEqual(self.verdicts(text, "--assert", "2"), ["fail"])
        self.assertEqual(self.verdicts(text, "1", "Ä(a) |= 1"), ["pass", "fail"])

    def test_errors_have_a_place_and_a_hint(self):
        doubling = "defprop p0 = 1;" + "".join(f"defprop p{i + 1} = p{i} and p{i};" for i in range(40))
        rows = [
            ("defproc Q = a!() + b!();", "a choice is written select"),
            ("defproc Q = a!;", "write the brackets"),
            ("defproc Q = R | a!() and R = Q;", "calls itself before it takes a step"),
            ("defproc Queue = tau.Queu;", "did you mean 'Queue'"),
            ("defproc Q = P(a);", "takes 0 arguments, but is given 1"),
            ("defproc Q = a?(x,x);", "bound twice"),
            ("defproc cc Q = 0;", "Conversation Calculus"),
            ("check P |= maxfix X. not X;", "odd number of negations"),
            ("defprop no(A) = A => false; check P |= maxfix X. no(X);", "odd number of negations"),
            ("check P |= maxfix X. (X <=> true);", "under `<=>`"),
            ("check P |= minfix X(a). X(a);", "stands in brackets"),
            ("check P |= X;", "no fixpoint variable"),
            ("check P |= true", "ends with `;`"),
            ('load "model.slmc";', "loads itself"),
            ("check P |= " + "not " * 600 + "true;", "nested more than 500"),
            ("check P |= " + " and ".join(["1"] * 2000) + ";", "nested more than 1000"),
            ("check P |= " + " and ".join(f"@n{i}" for i in range(300)) + ";", "more than 256 names"),
            (doubling + "check P |= p40;", "more than 200000 parts"),
        ]
        for text, message in rows:
            with self.subTest(message):
                errors = self.fcva("check", self.write("model.slmc", "defproc P = 0;\n" + text), status=2).stderr
                self.assertIn("model.slmc:2:", errors)
                self.assertIn(message, errors)


if __name__ == "__main__":
    unittest.main()
