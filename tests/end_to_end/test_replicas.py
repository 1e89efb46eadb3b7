"""`verify --any`, against plain checks at concrete sizes."""
import os
import random

from program import ROOT, ProgramTest

TELEPHONE = [ROOT / "models/telephone/telephone.cspt", ROOT / "models/telephone/telephone.cctl"]
DDBM = [ROOT / "models/ddbm/any_sites.cspt", ROOT / "models/ddbm/any_sites.cctl"]
NODES = """N = 3
Ids = {{0..N-1}}
channel send : Ids.Ids
channel alarm : Ids
{behaviour}
component node(i : Ids) = P(i)
  inputs {{send.j.i | j <- diff(Ids, {{i}})}} outputs {{send.i.j | j <- diff(Ids, {{i}})}} labels {{alarm.i}}
"""
SENDS = "([] k : diff(Ids, {i}) @ send.i.k -> P(i))"


class Replicas(ProgramTest):
    def results(self, *arguments):
        return {result["name"]: result for result in self.answer("verify", *arguments)["results"]}

    def verdicts(self, *arguments):
        return {name: result["verdict"] for name, result in self.results(*arguments).items()}

    def nodes(self, behaviour, formula, *options):
        self.write("m.cspt", NODES.format(behaviour=behaviour))
        self.write("m.cctl", f"system {{ require R: {formula} }}")
        return self.results("m.cspt", "m.cctl", *options)["R"]

    def test_forwarding_and_its_interaction(self):
        for second, forwarded in (("false", "pass"), ("true", "fail")):
            model = [*TELEPHONE, "--set", f"Second={second}"]
            general = self.verdicts(*model, "--any", "N")
            self.assertEqual(general, {"Forwarded": forwarded, "Silent": "pass", "Time": "pass"})
            for users in (3, 4, 5):
                self.assertEqual(self.verdicts(*model, "--set", f"N={users}"), general)
        failed = self.results(*model, "--any", "N")["Forwarded"]
        self.assertEqual(failed["size"], 3)
        self.assertIn("attempt.0.0", failed["counterexample"]["trace"])

    def test_the_database_managers_and_a_site_that_acknowledges_too_early(self):
        self.assertEqual(set(self.verdicts(*DDBM, "--any", "N").values()), {"pass"})
        hasty = DDBM[0].read_text().replace("performed.i -> ack.s.i -> collect.s", "ack.s.i -> collect.s -> performed.i")
        self.assertEqual(self.verdicts(self.write("hasty.cspt", hasty), DDBM[1], "--any", "N")["Consistent"], "fail")

    def test_a_fault_that_needs_many_replicas_is_no_pass(self):
        behaviour = f"P(i) = {SENDS} [] " + " -> ".join(
            f"send?{name}:diff(Ids, {{{', '.join('iabcd'[:count])}}})!i" for count, name in enumerate("abcde", 1))
        behaviour += " -> alarm.i -> STOP"
        self.assertEqual(self.nodes(behaviour, "AG !alarm.0", "--set", "N=4")["verdict"], "pass")
        self.assertEqual(self.nodes(behaviour, "AG !alarm.0", "--any", "N")["verdict"], "unknown")

    def test_what_breaks_a_condition_is_named_and_unknown(self):
        for behaviour, formula, mention in [
            ("P(i) = i > 8 & alarm.i -> STOP", "AG !alarm", "only compared for equality (m.cspt:5:8)"),
            ("P(i) = i + 1 == 9 & alarm.i -> STOP", "AG !alarm", "only compared for equality"),
            ("P(i) = N == 9 & alarm.i -> STOP", "AG !alarm", "number of identities"),
            ("P(i) = card(Ids) == 9 & alarm.i -> STOP", "AG !alarm", "only compared for equality"),
            ("P(i) = Q(i, {})\nQ(i, s) = send?j:diff(Ids, {i})!i -> Q(i, union(s, {j}))", "AG !alarm", "set of identities"),
            ("P(i) = Q(<i>)\nQ(s) = STOP", "AG !alarm", "only compared for equality"),
            ("P(i) = ||| j : diff(Ids, {i}) @ send.j.i -> STOP", "AG !alarm", "any number of processes"),
            ("P(i) = alarm.i -> STOP", "AG !{alarm.i | i <- Ids, i > 8}", "only compared for equality (m.cctl:1:"),
            ("P(i) = I(8) -> alarm.i -> STOP", "AG[0,N] !alarm", "number of identities"),
            ("P(i) = I(8) -> alarm.i -> STOP", "forall i : Ids . AG[i] !alarm", "identity"),
            ("P(i) = STOP", "AG (forall i : Ids . !alarm.i)", "start of its formula"),
            ("P(i) = D(0).alarm.i -> STOP", "AF alarm.0", "finite traces"),
            ("P(i) = send?j:diff(Ids, {i})!i -> D(1).send.i.j -> STOP", "AG !alarm.0", "timelock"),
        ]:
            with self.subTest(behaviour=behaviour, formula=formula):
                result = self.nodes(behaviour, formula, "--any", "N")
                self.assertEqual(result["verdict"], "unknown")
                self.assertIn(mention, result["reason"])

    def test_a_named_identity_is_kept(self):
        result = self.nodes("P(i) = i == 6 & alarm.i -> STOP", "AG !alarm", "--any", "N")
        self.assertEqual((result["verdict"], result["size"]), ("fail", 7))

    def test_random_protocols_agree_with_concrete_sizes(self):
        seen = set()
        for seed in range(30 * int(os.environ.get("FCVA_TEST_SCALE", 1))):
            chance = random.Random(seed)

            def step():
                target = f"Q{chance.randrange(2)}(i, {chance.choice('ijk')})"
                guard = chance.choice(["true", "true", "k == j", "k != j", "k == 0", "j != i"])
                return chance.choice([f"([] k : diff(Ids, {{i}}) @ {guard} & send.{pair} -> {target})" for pair in ("i.k", "k.i")]
                                     + [f"(let k = i within {guard} & {prefix} -> {target})" for prefix in ("alarm.i", "I(1)")])
            behaviour = "P(i) = Q0(i, i)\n" + "".join(f"Q{n}(i, j) = {step()} [] {step()}\n" for n in range(2))
            formula = chance.choice(["AG !alarm.1", "forall a : Ids . A[!alarm.a W {| send.a |}]",
                                     "AG (send.0.1 -> AG[0,0] !alarm.1)",
                                     "forall a : Ids . forall b : Ids . AG [send.a.b] A[!send.a.b W send.b.a]"])
            general = self.nodes(behaviour, formula, "--any", "N")
            seen.add(general["verdict"])
            for size in {"pass": (2, 3, 4), "fail": (general.get("size"),), "unknown": ()}[general["verdict"]]:
                concrete = self.nodes(behaviour, formula, "--whole", "--set", f"N={size}")
                self.assertEqual(concrete["verdict"], general["verdict"], f"seed {seed}, N={size}")
        self.assertLessEqual({"pass", "fail"}, seen)
