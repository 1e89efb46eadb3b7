"""Large constants from end to end. The engines are compared with each other in the C tests."""
import json
import random
import re

import test_ticks
from imported import SCALE
from program import ROOT, ProgramTest
from verifying import VerifyTest

TIMED = ROOT / "models" / "bench" / "timed"
HOUR = 3600 * 10**9
SERVER = f"""
channel req, ack, beat, late
Hour = {HOUR}
Server = req >< t -> D(Hour, t + 5).ack -> Server
component server = Server inputs {{req}} outputs {{ack}}
"""


class ZonesTest(ProgramTest):
    def results(self, *arguments):
        return {result["name"]: result for result in self.answer(*arguments)["results"]}

    def test_the_benchmarks_pass_and_their_faulty_twins_fail(self):
        for model in ("fischer", "csma", "trains", "watchdogs"):
            for faulty in ("false", "true"):
                with self.subTest(model=model, faulty=faulty):
                    first = self.answer("refine", TIMED / f"{model}.cspt", "--assert", 1, "--set", "K=1000000",
                                        "--set", "Odd=1", "--set", f"Faulty={faulty}")["results"][0]
                    self.assertEqual((first["verdict"], first["by"]), ("fail" if faulty == "true" else "pass", "zones"))
                    self.assertLess(first["states"], 2000)

    def test_bounds_and_delays_are_exact_to_the_unit(self):
        self.write("m.cspt", SERVER)
        self.write("m.cctl", """
            component server { guarantee Reply: AG (req -> AF[0,Hour + 5] ack) }
            system {
              require Hasty: AG (req -> AF[0,Hour + 4] ack)
              require Window: AG (req -> AF[5,Hour + 5] ack)
              require Ends: AG (req -> AF ack)
              require Asked: AF req
              require Quick: EF (req & EF[0,4] ack)
              query Worst: max delay from req to ack
              query Best: min delay from req to ack
            }""")
        results = self.results("verify", "m.cspt", "m.cctl")
        self.assertEqual({name: result.get("value", result["verdict"]) for name, result in results.items()},
                         {"Reply": "pass", "Hasty": "fail", "Window": "pass", "Ends": "pass", "Asked": "fail",
                          "Quick": "fail", "Worst": HOUR + 5, "Best": 5})
        self.assertEqual(results["Reply"]["local"], "pass")
        run = results["Hasty"]["counterexample"]
        self.assertEqual((run["trace"], run["steps"][-1]["repeat"]), (["req", "tock"], HOUR + 5))
        self.assertIn(f"is broken at {HOUR + 5}", run["explanation"][0])
        self.assertIn("loop_start", results["Asked"]["counterexample"])

    def test_a_repeated_stretch_is_folded_and_the_audit_reads_it_back(self):
        self.write("m.cspt", "channel beat, late\nPulse = * >< t -> D(0, t + 7).beat -> Pulse\n"
                             "Fuse = * >< t -> D(0, t + 9000).late -> STOP\n"
                             "component pulse = Pulse labels {beat}\ncomponent fuse = Fuse labels {late}\n")
        self.write("m.cctl", "system { require Early: never late }")
        shown = self.fcva("verify", "m.cspt", "m.cctl", "--report", "out", status=1).stdout
        self.assertIn("and so on every 7, 1,284 times", shown)
        stored = self.folder / "out" / "report.json"
        report = json.loads(stored.read_text())
        steps = report["results"][0]["counterexample"]["steps"]
        self.assertEqual((len(steps), steps[-1]["time"]), (5, 9000))
        self.assertIn("the run is real", self.fcva("audit", "out", "--verbose").stdout)
        steps[2]["repeat"] += 1
        stored.write_text(json.dumps(report))
        self.assertIn("its run is no evidence", self.fcva("audit", "out", status=1).stdout)

    def test_a_refusal_after_a_long_wait_says_what_was_needed(self):
        self.write("m.cspt", SERVER + "assert (req -> ack -> STOP) [F= req -> I(Hour).ack -> STOP\n")
        run = self.answer("refine", "m.cspt", status=1)["results"][0]["counterexample"]
        self.assertEqual((run["kind"], run["offered"], run["needed"]), ("refusal", ["tock"], [["ack", "tock"]]))

    def test_a_model_that_sees_more_than_failures_stays_on_ticks(self):
        self.write("m.cspt", "channel a, b\nS = WAIT(100) ; ((a -> STOP [] b -> STOP) |~| STOP)\n"
                             "P = WAIT(100) ; a -> STOP\nassert S [F= P\nassert S [V= P\nassert S [R= P\n")
        results = self.answer("refine", "m.cspt")["results"]
        self.assertEqual([(result["verdict"], result.get("by")) for result in results],
                         [("pass", "zones"), ("fail", None), ("fail", None)])

    def test_an_error_behind_a_long_wait_is_reported(self):
        self.write("m.cspt", SERVER + "P(n) = I(Hour) -> (1 / n > 0) & req -> P(n - 1)\n"
                                      "assert P(1) :[timelock free]\n")
        self.assertIn("division by zero", self.fcva("refine", "m.cspt", status=2).stderr)

    def test_an_event_outside_the_alphabet_behind_a_long_wait_is_reported(self):
        self.write("m.cspt", SERVER + "component fuse = I(Hour) -> late -> STOP labels {beat}\n")
        self.assertIn("'late', which is not among its events", self.fcva("verify", "m.cspt", status=2).stderr)

    def test_timers_that_drift_do_not_cost_their_hyperperiod(self):
        answer = self.answer("verify", TIMED / "three_rates.uml", TIMED / "three_rates.cctl", status=0)
        self.assertTrue(any("zones_kept_apart" in obligation for obligation in answer["obligations"]))
        self.assertLess(max(result["states"] for result in answer["results"]), 50000)


class ImportedTest(VerifyTest):
    def test_zones_agree_with_ticks_on_random_machines(self):
        on_zones = 0
        for seed in range(4 * SCALE):
            model, claims = test_ticks.random_case(random.Random(seed))
            model = re.sub(r"<(\d)>", lambda match: f"UMLRTTimespec(0, {33 * int(match[1])})", model)
            claims = re.sub(r"<(\d)>", lambda match: f"{33 * int(match[1]) - (match[1] == '1')}ns", claims)
            zones, ticks = (self.verify(model, claims, ["--tick", "1ns", "--whole", *more])
                            for more in ([], ["--no-reduce"]))
            self.assertEqual(test_ticks.verdicts(zones), test_ticks.verdicts(ticks), f"seed {seed}")
            on_zones += sum(obligation["by"] == "zones" for obligation in zones["obligations"])
        self.assertGreater(on_zones, 8)
