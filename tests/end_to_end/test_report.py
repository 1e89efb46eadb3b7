"""The report's folder and formats, and comparing two reports."""
import hashlib
import json
import os
import re
import shlex
import subprocess
from xml.etree import ElementTree

import jsonschema
import yaml
from diagrams import PLAIN, xmi
from program import FCVA, ROOT, ProgramTest

MARKUP = "REQ-7 </script><img src=x onerror=alert(1)> &amp; \"q\" 'a' \\N {x}: # ]]> ąé 再生 \u2028\x01"
MODEL = """channel req, ack, never
include "parts/server.cspt"
Client = I(2) -> D(0).req -> ack -> Client
component server = Server inputs {req, never} outputs {ack}
component client = Client inputs {ack} outputs {req}
"""
QUOTED = '"' + MARKUP.replace("\\", "\\\\").replace('"', '\\"') + '"'
REQUIREMENTS = f"""component server {{
  assume Calm: AG [req] AG[0,1] !req
  guarantee Reply {QUOTED}: AG (req -> AF[0,3] ack)
}}
system {{
  assume Quiet: AG !never
  require Quick {QUOTED}: AG (req -> AF[0,2] ack)
  query Worst: max delay from req to ack
}}
"""


class ReportTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("parts/server.cspt", "Limit = 3\nServer = req -> D(Limit).ack -> Server\n")
        self.write("m.cspt", MODEL)
        self.write("it's <b>.cctl", REQUIREMENTS)

    def report(self, name, *options, status=1):
        self.fcva("verify", "m.cspt", "it's <b>.cctl", "--report", name, *options, status=status)
        return self.folder / name

    def crossing_with_markup(self):
        """The faulty crossing, with markup in the name of a state."""
        name = ElementTree.tostring(ElementTree.Element("a", name="<i>&\"'\\N再生"), encoding="unicode")[3:-3]
        text = (ROOT / "models/crossing/crossing_faulty.uml").read_text()
        self.assertIn('name="Lowering"', text)
        self.write("c.uml", text.replace('name="Lowering"', name))
        self.fcva("verify", "c.uml", ROOT / "models/crossing/crossing.cctl", "--report", "crossing", status=1)
        return self.folder / "crossing"


def contents(folder):
    return {
        str(path.relative_to(folder)): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file() and path.name != "timings.json"
    }


def without_other_fields(schema):
    """Readers must allow for new fields, but we must describe all that we write."""
    describes_in_part = "role" in schema.get("properties", {}) or "sha256" in schema.get("properties", {})
    return schema | {"additionalProperties": False} if "properties" in schema and not describes_in_part else schema


class Formats(ReportTest):
    def test_the_json_fits_its_schema_and_vouches_for_every_file(self):
        schema = json.loads((ROOT / "doc/report.schema.json").read_text(), object_hook=without_other_fields)
        for folder in (self.report("out"), self.crossing_with_markup()):
            files = contents(folder)
            report = json.loads(files.pop("report.json"))
            del files[".gitattributes"]
            jsonschema.validate(report, schema)
            self.assertEqual(
                {entry["path"]: entry["sha256"] for entry in report["inputs"] + report["files"]},
                {path: hashlib.sha256(content).hexdigest() for path, content in files.items()},
            )

    def test_the_recorded_command_gives_the_same_bytes(self):
        first = self.report("out", "--set", "Limit=3", "--threads", 1)
        expected = contents(first)
        self.folder = first
        self.fcva(*shlex.split(json.loads(expected["report.json"])["command"])[1:], status=1)
        self.assertEqual(contents(first / "again"), expected)

    def test_junit(self):
        suite = ElementTree.parse(self.report("out") / "junit.xml").find("testsuite")
        self.assertEqual([suite.get(key) for key in ("tests", "failures", "errors", "skipped")], ["5", "1", "0", "1"])
        cases = {case.get("name"): case for case in suite}
        self.assertIn("req", cases["Quick REQ-7"].find("failure").text)
        self.assertIsNone(cases["Reply REQ-7"].find("failure"))
        self.assertIn(MARKUP[:-1], cases["Reply REQ-7"].find("system-out").text)

    def check_argument(self, folder):
        """The rules that gsn2x checks."""
        elements = yaml.safe_load((folder / "argument.gsn.yaml").read_text())
        del elements["module"]
        reached = set()

        def visit(name, above):
            self.assertNotIn(name, above)
            element = elements[name]
            reached.update([name], element.get("inContextOf", []))
            if name.startswith(("G", "S")) and not name.startswith("Sn"):
                self.assertNotEqual("supportedBy" in element, "undeveloped" in element, name)
            for below in element.get("supportedBy", []):
                visit(below, above | {name})

        visit("G_Model", set())
        self.assertEqual(reached, set(elements))
        for number, result in enumerate(json.loads((folder / "report.json").read_text())["results"], 1):
            if result["verdict"] != "assumed":
                self.assertEqual("supportedBy" in elements[f"G_{number}"], result["verdict"] == "pass")
        return elements

    def test_only_what_passed_is_a_supported_goal(self):
        elements = self.check_argument(self.report("out"))
        self.assertIn(MARKUP, elements["G_2"]["text"])
        self.assertIn("NOT shown", elements["G_Model"]["text"])
        self.assertIn(
            "meets every", self.check_argument(self.report("good", "--set", "Limit=2", status=0))["G_Model"]["text"]
        )

    def test_contracts_in_a_circle_give_no_circle_of_support(self):
        self.write(
            "m.cspt",
            "channel x, y\ncomponent l = y -> x -> STOP inputs {y} outputs {x}\n"
            "component r = x -> y -> STOP inputs {x} outputs {y}\n",
        )
        self.write(
            "it's <b>.cctl",
            "component l { assume A: AG !y\n guarantee G: AG !x }\n"
            "component r { assume B: AG !x\n guarantee H: AG !y }\n",
        )
        self.assertTrue([name for name in self.check_argument(self.report("out", status=0)) if name.startswith("J")])

    def test_control_characters_do_not_reach_the_terminal(self):
        self.write("r.cctl", 'system { require R "a\x1b[2Kb\x9bc\x08": AG !req }')
        self.assertIn("a\ufffd[2Kb\ufffdc\ufffd", self.fcva("verify", "m.cspt", "r.cctl", status=1).stdout)
        self.write("r.cctl", "system { \x1b[2K }")
        self.assertNotIn("\x1b", self.fcva("verify", "m.cspt", "r.cctl", status=2).stderr)


class Claims(ReportTest):
    """No file says more than the verdicts do."""

    def check_conclusion(self, folder, standing, *phrases):
        page = (folder / "report.html").read_text()
        found, headline = re.search(r'class="verdict (\w+)"><h2>(.*?)</h2>', page).groups()
        root = yaml.safe_load((folder / "argument.gsn.yaml").read_text())["G_Model"]["text"]
        self.assertEqual(found, standing)
        for phrase in phrases:
            self.assertIn(phrase, headline)
            self.assertIn(phrase, root)

    def test_settings_and_assumptions(self):
        self.check_conclusion(self.report("out", "--set", "Limit=2", status=0), "pass", "with Limit=2", "if its env")

    def test_no_requirements(self):
        self.fcva("verify", "m.cspt", "--report", "out", status=0)
        self.check_conclusion(self.folder / "out", "pass", "No requirements were given")

    def test_what_is_vacuous(self):
        self.write("m.cspt", "channel a, b\nP = a -> D(1).a -> STOP\ncomponent p = P inputs {a} outputs {b}\n")
        self.write("it's <b>.cctl", "system { require R: AG (b -> AF[0,1] a)\n query Q: max delay from b to a }")
        folder = self.report("out", status=0)
        self.check_conclusion(folder, "unknown", "1 of the passes is vacuous")
        suite = ElementTree.parse(folder / "junit.xml").find("testsuite")
        self.assertEqual((suite.get("skipped"), len(suite.findall("*/skipped"))), ("2", 2))

    def test_any_number(self):
        model = ROOT / "models/ddbm/any_sites"
        self.fcva("verify", f"{model}.cspt", f"{model}.cctl", "--any", "N", "--set", "N=5", "--report", "out", status=0)
        self.check_conclusion(self.folder / "out", "pass", "requirement for every N from 2 on")
        self.assertNotIn("checked alone", (self.folder / "out/report.html").read_text())

    def machine(self, *lines):
        self.write("m.uml", xmi("\n".join(["signal go", "machine M", "* -> A", *lines]), PLAIN))
        self.fcva("verify", "m.uml", "--report", "out")
        return (self.folder / "out/report.html").read_text().split('id="architecture"')[1].split("</section>")[0]

    def test_what_lies_inside_or_behind_an_unreached_state_is_marked_too(self):
        drawing = self.machine(
            "state Lost", "state Inner in Lost", "initial First in Lost", "First -> Inner",
            "A -> A on go", "Lost -> A after{7}",
        )  # fmt: skip
        marked = re.findall(r'fill="#b3261e">([^<]*)</text>', drawing)
        self.assertEqual({"Lost", "Inner"}, {"A", "Lost", "Inner"} & set(marked))
        self.assertTrue(any("7" in text for text in marked), marked)
        self.assertFalse(any("go" in text for text in marked), marked)
        self.assertNotIn("not completed", drawing)

    def test_what_no_replica_reaches_is_marked(self):
        self.write("m.uml", xmi("capsule Top\npart w[2] Worker\ncapsule Worker\n* -> A\nstate Lost"))
        self.fcva("verify", "m.uml", "--report", "out")
        self.assertIn('fill="#b3261e">Lost<', (self.folder / "out/report.html").read_text())

    def test_a_search_for_unreached_states_that_was_not_made(self):
        self.assertIn("not completed", self.machine("A -> B", "B -> A", "state Lost"))


class Folder(ReportTest):
    def test_an_earlier_report_is_replaced_and_other_files_stay(self):
        self.crossing_with_markup()
        notes = self.write("crossing/notes.txt", "mine")
        replaced = contents(self.report("crossing"))
        self.assertEqual(replaced.pop("notes.txt"), notes.read_bytes())
        self.assertEqual(replaced, contents(self.report("deep/er/fresh")))

    def test_nothing_of_the_users_is_lost(self):
        for path in ("a/inputs/mine.txt", "b/report.html", "c"):
            mine = self.write(path, "mine")
            self.report(path[0], status=2)
            self.assertEqual(mine.read_text(), "mine")

    def test_an_edit_in_a_report_is_not_lost(self):
        for index, name in enumerate(("report.html", "report.json", "timings.json", "generated/specifications.cspt")):
            edited = self.report(f"out{index}") / name
            text = edited.read_text() + ("\n" if name == "report.json" else "mine")
            edited.write_text(text)
            self.report(f"out{index}", status=2)
            self.assertEqual(edited.read_text(), text)

    def test_a_starter_replaces_no_file(self):
        self.write("m.uml", xmi("capsule Top\n* -> A"))
        self.fcva("import", "m.uml", "--requirements", "-o", "m.cctl", status=0)
        mine = self.write("m.cctl", "-- mine")
        self.assertIn("exists", self.fcva("import", "m.uml", "--requirements", "-o", "m.cctl", status=2).stderr)
        self.assertEqual(mine.read_text(), "-- mine")
        self.assertIn("no requirement", self.fcva("verify", "m.uml", "m.cctl", status=2).stderr)

    def test_what_a_killed_run_left_goes(self):
        self.write("out/.fcva-a1B2c3/new/report.html", "half")
        mine = self.write("out/.fcva-config/notes", "mine")
        self.assertEqual([path.name for path in self.report("out").glob(".fcva*")], [mine.parent.name])
        self.assertTrue(mine.exists())

    def test_a_closed_pipe_leaves_the_report(self):
        self.write("m.uml", xmi("capsule Top\nport env takes go\n* -> A\nA -> A on env.go"))
        reader, writer = os.pipe()
        os.close(reader)
        done = subprocess.run([FCVA, "verify", "m.uml", "--no-cache", "--report", "out"], cwd=self.folder,
                              stdout=writer, stderr=writer)
        os.close(writer)
        self.assertEqual((done.returncode, (self.folder / "out/report.html").exists()), (0, True))

    def test_bad_input_leaves_the_earlier_report(self):
        before = contents(self.report("out"))
        self.assertEqual(contents(self.report("out", "--set", "Absent=1", status=2)), before)
        self.assertIn("from an earlier run", self.fcva("verify", "absent.cspt", "--report", "out", status=2).stderr)
        self.assertFalse(self.report("none", "--set", "Absent=1", status=2).exists())


class Differences(ReportTest):
    def test_what_changed(self):
        self.report("old")
        self.assertIn("0 differences", self.fcva("diff", "old", "old/report.json", status=0).stdout)
        self.write("parts/server.cspt", "Server = req -> D(2).ack -> Server\n")
        self.write("it's <b>.cctl", REQUIREMENTS.replace("assume Quiet: AG !never", ""))
        self.report("new", status=0)
        answer = self.answer("diff", "old", "new", status=1)
        self.assertEqual(
            answer["verdicts"],
            [
                {"name": "Quiet", "old": "assumed", "new": None},
                {"name": "Quick", "old": "fail", "new": "pass"},
                {"name": "Worst", "old": "3", "new": "2"},
            ],
        )
        self.assertEqual([change["name"] for change in answer["assumptions"]], ["Quiet: AG !never"])
        self.assertEqual(
            [change["name"] for change in answer["inputs"]], ["inputs/parts/server.cspt", "inputs/it's <b>.cctl"]
        )

    def test_what_is_no_report(self):
        for text, mention in [
            ('{"format": 1,\n', "r.json:2:"),
            ("[]", "not a report"),
            ('{"format": 2}', "later format"),
        ]:
            self.write("r.json", text)
            self.assertIn(mention, self.fcva("diff", "r.json", "r.json", status=2).stderr)
