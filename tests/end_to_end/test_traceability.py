"""`verify --trace`, and runs saved as logs."""
import json
import zipfile

from diagrams import xmi
from program import ROOT, ProgramTest

MODEL = """channel req, ack, idle
Server = req -> D(2).ack -> Server
component server = Server inputs {req, idle} outputs {ack}
"""
CLAIMS = """system {
  require Reply "REQ-1: Each request is answered,  “soon”.": whenever req then ack within 2
  require Quick "[REQ-12] Each request is answered at once": whenever req then ack within 1
  require Both "REQ-1.2, 7": deadlock free
  require Idle "req-3": whenever idle then ack within 1
  query Worst "REQ-4 Délai; measured": max delay from req to ack
  require Stray "REQ-100 Not in the list": timelock free
}"""
LIST = [
    ("REQ-1", 'Each request is answered, "soon"', "covered", ["Reply"], []),
    ("REQ-12", "Each request is answered within a tick", "failing", ["Quick"], ["Quick"]),
    ("REQ-1.2", "It never stops", "covered", ["Both"], []),
    ("7", "It goes on", "covered", ["Both"], []),
    ("REQ-3", "Idling is acknowledged", "vacuous", ["Idle"], []),
    ("REQ-4", "Délai; measured", "measured", ["Worst"], []),
    ("REQ-5", "It is <b>blue</b>", "uncovered", [], []),
]


def table(separator, header=("ID", "Text")):
    rows = [header] + [(key, '"' + text.replace('"', '""') + '"') for key, text, *_ in LIST]
    return "".join(separator.join(row) + "\n" for row in rows)


def reqif():
    objects = "".join(
        f"""<SPEC-OBJECT IDENTIFIER="_{key}"><VALUES>
        <ATTRIBUTE-VALUE-XHTML><DEFINITION><ATTRIBUTE-DEFINITION-XHTML-REF>t</ATTRIBUTE-DEFINITION-XHTML-REF>
        </DEFINITION><THE-VALUE><x:div>{text.replace("<", "&lt;").replace(" ", "<x:br/>", 1)}</x:div></THE-VALUE>
        </ATTRIBUTE-VALUE-XHTML><ATTRIBUTE-VALUE-STRING THE-VALUE="{key}"><DEFINITION>
        <ATTRIBUTE-DEFINITION-STRING-REF>i</ATTRIBUTE-DEFINITION-STRING-REF></DEFINITION></ATTRIBUTE-VALUE-STRING>
        </VALUES></SPEC-OBJECT>"""
        for key, text, *_ in LIST
    )
    return f"""<REQ-IF xmlns="http://www.omg.org/spec/ReqIF/20110401/reqif.xsd" xmlns:x="http://www.w3.org/1999/xhtml">
    <CORE-CONTENT><REQ-IF-CONTENT><SPEC-TYPES><SPEC-OBJECT-TYPE><SPEC-ATTRIBUTES>
    <ATTRIBUTE-DEFINITION-STRING IDENTIFIER="i" LONG-NAME="ReqIF.ForeignID"/>
    <ATTRIBUTE-DEFINITION-STRING IDENTIFIER="h" LONG-NAME="ReqIF.ChapterName"/>
    <ATTRIBUTE-DEFINITION-XHTML IDENTIFIER="t" LONG-NAME="ReqIF.Text"/></SPEC-ATTRIBUTES></SPEC-OBJECT-TYPE>
    </SPEC-TYPES><SPEC-OBJECTS><SPEC-OBJECT LONG-NAME="1"><VALUES><ATTRIBUTE-VALUE-STRING THE-VALUE="Timing">
    <DEFINITION><ATTRIBUTE-DEFINITION-STRING-REF>h</ATTRIBUTE-DEFINITION-STRING-REF></DEFINITION>
    </ATTRIBUTE-VALUE-STRING></VALUES></SPEC-OBJECT>{objects}</SPEC-OBJECTS></REQ-IF-CONTENT></CORE-CONTENT></REQ-IF>"""


class Lists(ProgramTest):
    def trace(self, name, *options, status=1):
        self.write("m.cspt", MODEL)
        self.write("m.cctl", CLAIMS)
        return self.answer("verify", "m.cspt", "m.cctl", "--trace", name, *options, status=status)

    def test_each_form_gives_the_same_matrix(self):
        saved = "\ufeffServer requirements, v2;;\n\n" + table(";", ("Req. ID", "Description")).replace("\n", ";\n;;\n")
        files = {
            "plain.csv": table(","),
            "excel.CSV": saved.replace("\n", "\r\n"),
            "pages.tsv": table("\t").replace("REQ-3", "ID\tText\nREQ-3").replace("never stops", "never\n\nstops"),
            "more.csv": "".join("x," + line for line in table(",").splitlines(True)).replace("x", "No.", 1),
            "list.reqif": reqif(),
        }
        for name, text in files.items():
            self.write(name, text)
        with zipfile.ZipFile(self.folder / "list.reqifz", "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("picture.png", "")
            archive.writestr("inner/List.ReqIF", reqif())
        for name in [*files, "list.reqifz"]:
            with self.subTest(name):
                answer = self.trace(name)
                rows = [tuple(row[key] for key in ("id", "text", "status", "claims", "drifted"))
                        for row in answer["traceability"]["requirements"]]
                self.assertEqual(rows, LIST)
                self.assertEqual(answer["traceability"]["unlisted"], [{"claim": "Stray", "id": "REQ-100"}])
                self.assertEqual(answer["warnings"], [])

    def test_what_is_unclear_is_named(self):
        for name, content, words, line in [
            ("a.csv", "REQ-1,Words\n", "no row names", 1),
            ("a.csv", "\nID,UID,Text\n", "both 'ID' and 'UID'", 2),
            ("a.csv", "ID,Text\nA,one\n\na,two\n", "second requirement 'a'", 4),
            ("a.csv", "ID,Text\nA,one, and more\n", "more cells", 2),
            ("a.csv", 'ID,Text\nA,"one\nB,two\n', "never closed", 2),
            ("a.csv", "ID,Text\nA,délai\n".encode("cp1252"), "not UTF-8", 2),
            ("a.csv", "ID,Text\n", "lists no requirement", None),
            ("a.reqif", reqif()[:400], "not ReqIF", 5),
            ("a.reqifz", "text", "cannot read *.reqif", None),
        ]:
            with self.subTest(content):
                error = self.trace(self.write(name, content), status=2)["errors"][0]
                self.assertIn(words, error["message"])
                self.assertEqual(error.get("line"), line)

    def test_the_report_keeps_the_list(self):
        self.trace(self.write("lists/m.csv", table(",")), "--report", "out")
        report = json.loads((self.folder / "out/report.json").read_text())
        self.assertEqual(report["traceability"]["file"], "inputs/m.csv")
        self.assertIn("--trace inputs/m.csv", report["command"])
        self.assertIn("It is &lt;b&gt;blue", (self.folder / "out/report.html").read_text())
        self.fcva("audit", "out", status=0)


class SavedRuns(ProgramTest):
    def logs_follow(self, model, claims):
        """Gives the text of each log."""
        self.fcva("verify", model, claims, "--witnesses", "--report", "out", status=1)
        logs = {path.name: path for path in (self.folder / "out/logs").iterdir()}
        for path in logs.values():
            answer = self.answer("conform", model, path, claims)["conformance"]
            self.assertEqual(answer["verdict"], "follows", path.read_text())
        return {name: path.read_text() for name, path in logs.items()}

    def test_of_a_script(self):
        logs = self.logs_follow(self.write("m.cspt", MODEL), self.write("m.cctl", CLAIMS))
        self.assertIn("0\treq\n", logs["2-Quick-counterexample.log"])

    def test_of_an_imported_model(self):
        self.assertTrue(self.logs_follow(ROOT / "models/crossing/crossing_faulty.uml",
                                         ROOT / "models/crossing/crossing.cctl"))
        answer = self.answer("conform", ROOT / "models/crossing/crossing_faulty.uml",
                             next((self.folder / "out/logs").glob("*Safe-counterexample.log")),
                             ROOT / "models/crossing/crossing.cctl", status=1)["conformance"]
        self.assertIn(("Safe", "broken"), [(claim["name"], claim["verdict"]) for claim in answer["requirements"]])

    def test_with_payloads_and_odd_names(self):
        model = "capsule Top\nport my_env takes go(int n,double x) sends done\n* -> A\n" \
                "A -> B on my_env.go if {return n == 3 && x > 2.5;}"
        logs = self.logs_follow(self.write("m.uml", xmi(model).replace('name="my_env"', 'name="my env"')),
                                self.write("m.cctl", "system { require Stays: never Top@B }"))
        self.assertIn('\tTop."my env"?go(n = 3)\n', logs["1-Stays-counterexample.log"])
