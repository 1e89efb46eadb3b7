"""Reports that earlier releases wrote still open, and nothing true in them is called wrong."""
import json
import shutil
import subprocess

from program import ROOT, ProgramTest

STORED = ROOT / "tests" / "stored"


class StoredTest(ProgramTest):
    def audit(self, folder):
        done = self.fcva("audit", folder, "--json")
        answer = json.loads(done.stdout)
        return done.returncode, {check["subject"]: check for check in answer["checks"]}, answer

    def copy(self, name, change=lambda text: text, file="report.json"):
        folder = self.folder / "copy"
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(STORED / name, folder)
        (folder / file).write_text(change((folder / file).read_text()))
        return folder

    def test_the_first_release(self):
        for report in sorted(STORED.glob("0.1.0/*")):
            with self.subTest(report.name):
                status, checks, _ = self.audit(report)
                self.assertEqual([check for check in checks.values() if check["status"] == "broken"], [])
                self.assertEqual(status, 0 if report.name == "circular" else 3)
                self.assertTrue(any(name.endswith(": pass") and check["status"] == "holds"
                                    for name, check in checks.items()))
                self.assertIn("only fcva 0.1.0", checks["report.html"]["detail"])
                self.fcva("diff", report, report, status=0)

    def test_reports_with_certificates_of_format_2(self):
        """They are read as a later release would read them, which makes other pages and other imports."""
        for report in sorted(STORED.glob("0.2.0/*")):
            with self.subTest(report.name):
                status, _, answer = self.audit(self.copy(report, lambda text: text.replace('"0.2.0"', '"0.2.0-kept"')))
                self.assertEqual(status, 0)
                self.assertGreater(answer["verdicts"]["confirmed"], 5)

    def test_a_forged_pass_is_still_wrong(self):
        forged = self.copy("0.1.0/crossing_faulty", lambda text: text.replace('"fail"', '"pass"'))
        self.assertEqual(self.audit(forged)[0], 1)

    def test_passes_that_must_be_run_again(self):
        recall = "must be run again"
        imported, script = STORED / "0.1.0/crossing", STORED / "0.1.0/circular"
        self.assertIn("importer", self.audit(imported)[1]["the passes must be run again"]["detail"])
        self.assertIn(recall, self.fcva("diff", imported, script, status=1).stderr)
        passing = self.copy("0.1.0/circular", lambda text: text.replace('"verdict": "fail"', '"verdict": "pass"'))
        self.assertNotIn(recall, self.fcva("diff", passing, passing, status=0).stderr)
        (passing / "timings.json").write_text('{"reused": ["SendsX"]}')
        self.assertIn("cache", self.fcva("diff", passing, passing, status=0).stderr)

    def test_a_reworded_assumption_is_one_change(self):
        old = STORED / "0.1.0/crossing"
        self.fcva("verify", old / "inputs/crossing.uml", old / "inputs/crossing.cctl", "--report", "new", status=0)
        changes = self.answer("diff", old, "new", status=1)["assumptions"]
        self.assertEqual([change for change in changes if change["new"] is None], [])
        self.assertIn("model:queues", [change["id"] for change in changes])
        for assumption in json.loads((self.folder / "new/report.json").read_text())["assumptions"]:
            self.assertRegex(assumption["id"], r"^model:[a-z-]+$", "a new modelling choice needs a topic")

    def test_git_keeps_the_bytes(self):
        def git(*words):
            subprocess.run(["git", "-c", "core.autocrlf=true", *words], cwd=self.folder, check=True,
                           capture_output=True)

        inputs = STORED / "0.1.0/circular/inputs"
        self.fcva("verify", inputs / "circular.cspt", inputs / "circular.cctl", "--report", "kept", status=1)
        git("init")
        git("add", "kept")
        git("checkout-index", "--all", "--prefix=out/")
        self.assertEqual(self.audit("out/kept")[0], 0)
        (self.folder / "kept/.gitattributes").write_text("mine\n")
        self.fcva("verify", inputs / "circular.cspt", inputs / "circular.cctl", "--report", "kept", status=1)
        self.assertEqual((self.folder / "kept/.gitattributes").read_text(), "mine\n")
