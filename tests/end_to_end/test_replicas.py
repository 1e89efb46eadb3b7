"""`verify --any`, against plain checks at concrete sizes."""
import os
import random

from program import ROOT, ProgramTest
from replicated import WATCHER, random_protocol, random_watcher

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
SCALE = int(os.environ.get("FCVA_TEST_SCALE", 1))
SENDS = "([] k : diff(Ids, {i}) @ send.i.k -> P(i))"


class Replicas(ProgramTest):
    def results(self, *arguments):
        return {result["name"]: result for result in self.answer("verify", *arguments, "--threads", 1)["results"]}

    def verdicts(self, *arguments):
        return {name: result["verdict"] for name, result in self.results(*arguments).items()}

    def nodes(self, behaviour, formula, *options):
        self.write("m.cspt", NODES.format(behaviour=behaviour))
        self.write("m.cctl", f"system {{ require R: {formula} }}")
        return self.results("m.cspt", "m.cctl", *options)["R"]

    def test_forwarding_and_its_interaction(self):
        for second, forwarded in (("false", "pass"), ("true", "fail")):
            model = [*TELEPHONE, "--set", f"Second={second}"]
            results = self.results(*model, "--any", "N")
            general = {name: result["verdict"] for name, result in results.items()}
            self.assertEqual(general, {"Forwarded": forwarded, "Silent": "pass", "Time": "pass"})
            # Five users take millions of states.
            for users in (3, 4, 5) if SCALE > 1 else (3, 4):
                self.assertEqual(self.verdicts(*model, "--set", f"N={users}"), general)
        failed = results["Forwarded"]
        self.assertEqual(failed["size"], 3)
        self.assertIn("attempt.0.0", failed["counterexample"]["trace"])

    def test_the_database_managers_and_a_site_that_acknowledges_too_early(self):
        self.assertEqual(set(self.verdicts(*DDBM, "--any", "N").values()), {"pass"})
        hasty = DDBM[0].read_text().replace("performed.i -> ack.s.i -> collect.s",
                                            "ack.s.i -> collect.s -> performed.i")
        self.assertEqual(self.verdicts(self.write("hasty.cspt", hasty), DDBM[1], "--any", "N")["Consistent"], "fail")

    def test_a_fault_that_needs_many_replicas_is_no_pass(self):
        behaviour = f"P(i) = {SENDS} [] " + " -> ".join(
            f"send?{name}:diff(Ids, {{{', '.join('iabcd'[:count])}}})!i" for count, name in enumerate("abcde", 1))
        behaviour += " -> alarm.i -> STOP"
        self.assertEqual(self.nodes(behaviour, "AG !alarm.0", "--set", "N=4")["verdict"], "pass")
        self.assertEqual(self.nodes(behaviour, "AG !alarm.0", "--any", "N")["size"], 6)

    def test_a_process_that_could_remember_any_number_is_no_pass(self):
        counter = "\nCount(n) = if n == 7 then alarm -> STOP else probe?j -> get.j -> Count(n + 1)"
        for behaviour, mention, size in [
            ("P = Seen [| {|get, probe|} |] Count(0)\n"
             "Seen = get?j -> (Seen \\ {probe.j}) [] probe?j -> (Seen |~| STOP)" + counter, "more than 12", 7),
            ("datatype T = A.{0, 1}\nchannel c : T.Ids\nP = (c.A?n?j -> j > 20 & alarm -> STOP) \\ {|c|}", "dots", 22),
            ("datatype T = A\nchannel c : T.Ids\nV = A.2\nP = [] e : {c.V} @ e -> STOP", "several fields", None),
            ("channel c : Ids.Ids\nF(c.x) = STOP\nP = [] e : {|c|} @ F(e)", "several fields", None),
            ("P = [] j : Ids @ tock -> (get.j -> STOP |~| STOP)", "any number of processes", None),
            ("P = [] j : Ids, e : {tock} @ e -> (get.j -> STOP |~| STOP)", "any number of processes", None),
        ]:
            with self.subTest(behaviour=behaviour):
                files = (self.write("m.cspt", WATCHER.format(behaviour=behaviour)),
                         self.write("m.cctl", "system { require R: AG !alarm }"))
                self.assertIn(mention, self.results(*files, "--any", "N")["R"]["reason"])
                if size:
                    self.assertEqual(self.verdicts(*files, "--set", f"N={size}"), {"R": "fail"})

    def test_the_threshold_leaves_more_replicas_free_than_a_claim_can_bind(self):
        # Otherwise the bound ones could be taken for the others, and a count of the free ones be passed.
        self.write("m.cspt", "N = 3\nIds = {0..N-1}\nchannel go : Ids\ncomponent it = STOP labels {| go |}\n")
        self.write("m.cctl", "system { require R: forall a : Ids, b : Ids, c : Ids . AG !{go.a, go.b, go.c} }")
        self.assertIn("N = 2 to 7 ", self.results("m.cspt", "m.cctl", "--any", "N")["R"]["proof"]["text"])

    def test_what_breaks_a_condition_is_named_and_unknown(self):
        for behaviour, formula, mention in [
            ("P(i) = i > 8 & alarm.i -> STOP", "AG !alarm", "only compared for equality (m.cspt:5:8)"),
            ("P(i) = i + 1 == 9 & alarm.i -> STOP", "AG !alarm", "only compared for equality"),
            ("P(i) = N == 9 & alarm.i -> STOP", "AG !alarm", "number of identities"),
            ("P(i) = card(Ids) == 9 & alarm.i -> STOP", "AG !alarm", "only compared for equality"),
            ("P(i) = Q(i, {})\nQ(i, s) = send?j:diff(Ids, {i})!i -> Q(i, union(s, {j}))", "AG !alarm",
             "set of identities"),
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

    def test_sizes_that_lack_a_named_identity_count_too(self):
        result = self.nodes("P(i) = not member(6, Ids) & alarm.i -> STOP", "AG !alarm.0", "--any", "N")
        self.assertEqual((result["verdict"], result["size"]), ("fail", 2))
        result = self.nodes("P(i) = STOP", "AG !alarm.4", "--any", "N", "--set", "N=6")
        self.assertEqual(result["notes"], ["Holds for every N from 5 on."])

    def compare(self, seeds, generate, sizes):
        """A pass must hold at each of the sizes, and a failure at its own."""
        seen = set()
        for seed in range(seeds * SCALE):
            model, formulas = generate(random.Random(seed))
            lines = "".join(f"require R{i}: {formula}\n" for i, formula in enumerate(formulas))
            files = self.write("m.cspt", model), self.write("m.cctl", f"system {{\n{lines}}}\n"), "--no-cache"
            general = self.results(*files, "--any", "N", "--memory", "64M")
            seen |= {result["verdict"] for result in general.values()}
            wanted = {(size, name): result["verdict"] for name, result in general.items()
                      for size in {"pass": sizes, "fail": [result.get("size")], "unknown": []}[result["verdict"]]}
            concrete = {size: self.verdicts(*files, "--whole", "--set", f"N={size}")
                        for size in sorted({size for size, _ in wanted})}
            self.assertEqual({(size, name): concrete[size][name] for size, name in wanted}, wanted,
                             f"seed {seed}:\n{model}\n{lines}")
        self.assertEqual(seen, {"pass", "fail", "unknown"})

    def test_random_protocols_agree_with_concrete_sizes(self):
        self.compare(5, random_protocol, (2, 3, 4))

    def test_random_watchers_agree_with_sizes_past_the_threshold(self):
        self.compare(30, random_watcher, (2, 3, 14))
