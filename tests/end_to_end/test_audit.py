"""Alters a report in turn, as a careful forger would, and expects `fcva audit` to notice."""
import hashlib
import re
import subprocess
from pathlib import Path

from forgery import ForgeryTest, result
from program import FCVA, ROOT

MODEL = """
channel req, ack, work, log
Server = req >< t -> I(1, t) -> D(0).work -> D(3, t).ack -> Server
Client = I(2) -> D(0).req -> ack -> D(1).log -> Client
component server = Server inputs {req} outputs {ack} labels {work}
component client = Client inputs {ack} outputs {req} labels {log}
"""
REQUIREMENTS = """
component server {
  guarantee Reply: AG (req -> AF[0,3] ack)
  guarantee Hasty: AG (req -> AF[0,2] ack)
}
component client {
  assume Served: AG (req -> AF[0,3] ack)
  guarantee Logs: AG (req -> AF[0,4] log)
}
system {
  require Alive: deadlock free
  require Possible: EF log
}
"""


def condition(report, name):
    return next(item for item in report["side_conditions"] if item["name"] == name)


class AuditTest(ForgeryTest):
    def verify(self, model=MODEL, requirements=REQUIREMENTS, *options):
        self.fcva("verify", self.write("model.cspt", model), self.write("model.cctl", requirements),
                  "--report", "original", *options)

    def test_an_honest_report_holds_and_says_what_was_not_checked(self):
        for options in [], ["--whole"]:
            self.verify(MODEL, REQUIREMENTS, *options)
            held, unchecked = ("\n".join(self.checks("original", 0, status)) for status in ("holds", "unchecked"))
            for subject in "report.html", "Reply: pass", "Hasty: fail", "Logs: pass", "Alive: pass", "timelock-free":
                self.assertIn(subject, held)
            self.assertIn("translation", unchecked)
            self.assertIn("Possible: pass", held)
            self.assertEqual(self.answer("audit", "original")["verdicts"], {"confirmed": 6, "total": 6})
            self.assertTrue(self.fcva("audit", "original").stdout.startswith("Verdicts confirmed: 6 of 6"))

    def test_an_imported_model(self):
        crossing = ROOT / "models" / "crossing"
        self.fcva("verify", crossing / "crossing_faulty.uml", crossing / "crossing.cctl", "--report", "original",
                  status=1)
        self.assertIn("the import", "\n".join(self.checks("original", 0, "unchecked")))

        def generated_model(report, folder):
            with (folder / "generated/model.cspt").open("a") as file:
                file.write("Extra = STOP\n")
            report["assumptions"].pop()
            report["model"]["tick"]["text"] = "1 h"

        self.assert_caught(generated_model, r"(?s)assumptions.*generated/model.cspt.*as the import does")

    def test_altered_verdicts(self):
        self.verify()

        def failure_to_pass(report, _):
            result(report, "Hasty")["verdict"] = "pass"

        def with_a_borrowed_proof(report, _):
            result(report, "Hasty").update(verdict="pass", proof=result(report, "Reply")["proof"], counterexample=None)

        def with_a_forged_obligation(report, _):
            hasty = result(report, "Hasty")
            hasty["verdict"] = "pass"
            del hasty["counterexample"]
            forged = hasty["proof"]["obligations"][0]
            report["obligations"][forged].update(verdict="pass", states=10 ** 9)
            report["certificates"].append({"obligation": forged, "omitted": "it is too large"})

        def pass_to_failure(report, _):
            result(report, "Reply").update(verdict="fail", counterexample=result(report, "Hasty")["counterexample"])

        def failure_to_unknown(report, _):
            result(report, "Hasty")["verdict"] = "unknown"

        def local_verdict(report, _):
            result(report, "Hasty")["local"] = "pass"

        def dropped_result(report, _):
            report["results"].remove(result(report, "Hasty"))

        def invented_run(report, _):
            run = result(report, "Hasty")["counterexample"]
            run["steps"] = [step for step in run["steps"] if step["kind"] != "timeout"]

        self.assert_caught(failure_to_pass, "Hasty: pass")
        self.assert_caught(with_a_borrowed_proof, "Hasty: pass: it does not follow")
        self.assert_caught(with_a_forged_obligation, "Hasty: the report marks it as confirmed")
        self.assert_caught(pass_to_failure, "Reply: fail: .* does not break")
        self.assert_caught(failure_to_unknown, "Hasty: unknown")
        self.assert_caught(local_verdict, "Hasty alone")
        self.assert_caught(dropped_result, "Hasty: the report does not state")
        self.assert_caught(invented_run, "cannot happen")

    def test_altered_files(self):
        self.verify()

        def replacing(path, old, new):
            def replace(_, folder):
                text = (folder / path).read_text()
                self.assertIn(old, text)
                (folder / path).write_text(text.replace(old, new))
            return replace

        def unlisted(report, folder):
            (folder / "inputs/more.cspt").write_text("Spare = STOP\n")
            replacing("inputs/model.cspt", "channel", 'include "more.cspt"\nchannel')(report, folder)

        def outside(report, _):
            report["files"].append({"path": "../model.cspt", "sha256": hashlib.sha256(MODEL.encode()).hexdigest()})

        self.assert_caught(replacing("report.html", "Hasty", "Tasty"), "recorded hash", rehash=False)
        self.assert_caught(replacing("report.html", "Hasty", "Tasty"), "report.html: it is not what")
        self.assert_caught(unlisted, "more.cspt: the model reads this file")
        self.assert_caught(outside, "missing", rehash=False)
        self.assert_caught(replacing("inputs/model.cspt", "D(3, t)", "D(4, t)"), "obligation")
        self.assert_caught(replacing("inputs/model.cspt", "Server =", "Server"), "cannot be loaded")
        self.assert_caught(replacing("inputs/model.cctl", "[0,4]", "[0,1]"), "Logs")
        self.assert_caught(replacing("generated/specifications.cspt", "Untimed", "Untimed "), "specifications")
        self.assert_caught(replacing("junit.xml", "Hasty", "Tasty"), "junit.xml")

    def test_an_altered_matrix(self):
        self.verify(MODEL, REQUIREMENTS.replace("Hasty:", 'Hasty "R1 Quick":'), "--trace",
                    self.write("list.csv", "ID,Text\nR1,Quick\nR2,Other\n"))

        def covered(report, _):
            report["traceability"]["requirements"][0]["status"] = "covered"

        self.assertIn("traceability", "\n".join(self.checks("original", 0, "holds")))
        self.assert_caught(covered, "traceability: it is not what")
        self.assert_caught(lambda report, _: report["traceability"]["requirements"].pop(), "traceability")

    def test_altered_arguments(self):
        self.verify()

        def dropped_obligation(report, _):
            report["obligations"].pop(result(report, "Reply")["proof"]["obligations"][0])

        def dropped_from_its_proof(report, _):
            result(report, "Served")["proof"]["obligations"] = []

        def dropped_assumption(report, _):
            report["obligations"][result(report, "Logs")["proof"]["obligations"][0]]["assuming"] = []

        def smaller_scope(report, _):
            report["obligations"][condition(report, "timelock-free")["proof"]["obligations"][0]]["components"].pop()

        def dropped_condition(report, _):
            report["side_conditions"].remove(condition(report, "labels-disjoint"))

        self.assert_caught(dropped_obligation, "Reply: pass")
        self.assert_caught(dropped_from_its_proof, "Logs: pass")
        self.assert_caught(dropped_assumption, "Logs: pass")
        self.assert_caught(smaller_scope, "timelock-free")
        self.assert_caught(dropped_condition, "labels-disjoint")

    def test_altered_side_conditions(self):
        self.verify("channel a\nP = D(1).a -> P\ncomponent p = P outputs {a}\ncomponent q = a -> STOP outputs {a}\n",
                    "system { require Time: timelock free }")
        self.assertIn("time cannot pass", "\n".join(self.checks("original", 0, "holds")))
        for name in "outputs-disjoint", "timelock-free":
            self.assert_caught(lambda report, _: condition(report, name).update(holds=True), name)
        self.assert_caught(lambda report, _: report.update(composable=True), "composable")

    def test_a_circular_argument(self):
        """Each side keeps its promise only if the other does, and neither does."""
        self.verify("channel a, b\nP = a -> D(0).b -> P\nQ = b -> D(0).a -> Q\n"
                    "component p = P inputs {a} outputs {b}\ncomponent q = Q inputs {b} outputs {a}\n",
                    "component p { assume A: AF[0,2] a  guarantee GB: AF[0,2] b }\n"
                    "component q { assume B: AF[0,2] b  guarantee GA: AF[0,2] a }\n")

        def circle(report, _):
            for name, premise in ("A", "GA"), ("B", "GB"):
                number = len(report["obligations"])
                report["obligations"].append({"id": number, "kind": "traces", "claim": name, "verdict": "pass",
                                              "components": [], "assuming": [premise]})
                report["certificates"].append({"obligation": number, "omitted": ""})
                local = next(item["id"] for item in report["obligations"] if item.get("claim") == premise)
                result(report, name).update(verdict="pass", proof={"obligations": [number]}, counterexample=None)
                result(report, premise).update(verdict="pass", proof={"obligations": [local]}, counterexample=None)

        self.assert_caught(circle, "GA: pass: it does not follow")

    def test_what_has_no_certificate_is_not_counted(self):
        model = self.write("model.cspt", "channel a\nP(n) = a -> P((n + 1) % 30000)\ncomponent p = P(0) outputs {a}\n")
        arguments = "verify", model, self.write("model.cctl", "system { require Time: timelock free }")
        self.fcva(*arguments, status=0)
        # The verdict now comes from the cache, and the memory is enough for the search but not for the checker.
        for memory in "12M", "16M", "24M", "32M":
            results = self.answer(*arguments, "--report", "original", "--memory", memory).get("results")
            if results and results[0]["verdict"] == "pass":
                break
        self.assertIs(results[0]["confirmed"], False)
        self.assertIn("out of memory", results[0]["not_confirmed"])
        self.assertIn("Time: pass", "\n".join(self.checks("original", 3, "unchecked")))
        self.assertEqual(self.answer("audit", "original")["verdicts"], {"confirmed": 0, "total": 1})

    def test_it_links_no_search_compiler_or_reduction(self):
        archive = Path(FCVA).parent / "libfcva.a"
        linked = subprocess.run(["ld", "-r", "-t", "-t", "-u", "audit_folder", archive, "-o", self.folder / "audit.o"],
                                capture_output=True, text=True, check=True).stdout
        self.assertIn("cspt/reference/rules.o", linked)
        search = "refine|verify|cspt/compile|cspt/machine|cctl2cspt/direct|fcva/verify|fcva/certify"
        self.assertEqual(re.findall(rf"objects/(?:{search})/\S*", linked), [])

    def test_a_folder_that_is_no_report(self):
        self.assertIn("report.json", self.fcva("audit", self.folder, status=2).stderr)
