"""XMI files as a user brings them: each tool's dialect, hostile files, and the easy ways to misread a model."""
import shutil
import socket

from diagrams import xmi
from verifying import VerifyTest, respects_bounds
from program import ROOT

DIALECTS = ROOT / "tests" / "umlrt-import" / "dialects"
MODELS = [
    "papyrus_rt.uml",
    "rtist.emx",
    "papyrus.uml",
    "magicdraw.mdxml",
    "enterprise_architect.xmi",
    "visual_paradigm.xmi",
    "staruml.xmi",
    "modelio.xmi",
]
LONE = "capsule Top\n * -> A"


class Files(VerifyTest):
    def test_each_dialect_gives_the_same_script_every_time_and_a_starter_that_loads(self):
        for name in MODELS:
            with self.subTest(name):
                self.fcva("import", DIALECTS / name, "-o", "model.cspt", status=0)
                self.fcva("lint", "model.cspt", status=0)
                self.write("starter.cctl", self.fcva("import", DIALECTS / name, "--requirements", status=0).stdout)
                again = self.fcva("import", DIALECTS / name, "starter.cctl", status=0)
                self.assertEqual(again.stdout, (self.folder / "model.cspt").read_text())

    def test_line_ends_and_encodings_change_nothing(self):
        text = xmi("capsule Top\n * -> Größe")
        wanted = self.fcva("import", self.write("model.uml", text), status=0).stdout
        declared = '<?xml version="1.0" encoding="{}"?>\n'.format
        for content in (
            text.replace("\n", "\r\n").encode(),
            text.encode("utf-8-sig"),
            (declared("UTF-16") + text).encode("utf-16"),
            (declared("ISO-8859-1") + text).encode("latin-1"),
        ):
            self.assertEqual(self.fcva("import", self.write("model.uml", content), status=0).stdout, wanted)

    def test_a_missing_base_capsule_is_an_error(self):
        shutil.copytree(DIALECTS, self.folder / "copy", ignore=shutil.ignore_patterns("rtist_base.emx"))
        self.assertRegex(self.fcva("import", "copy/rtist.emx", status=2).stderr, "error: .*rtist_base.emx")

    def test_a_base_in_a_tools_library_may_be_missing_unless_it_is_a_capsules(self):
        base = '<generalization><general href="platform:/plugin/x/L.emx#_1?L/Base?"/></generalization><ownedBehavior'
        for model, status in ((LONE, 2), (LONE.replace("capsule", "class"), 0)):
            self.fcva("import", self.write("model.uml", xmi(model).replace("<ownedBehavior", base)), status=status)

    def test_a_model_may_hold_its_own_copy_of_the_timing_protocol(self):
        text = xmi("capsule Top\n port t takes timeout\n * -> A do {t().informIn(UMLRTTimespec(2, 0));}")
        text = text.replace('xmi:id="Top.t.protocol"', 'xmi:id="Top.t.protocol" name="UMLRTTimerProtocol"')
        self.assertIn("One tock is 2 s", self.fcva("import", self.write("model.uml", text), status=0).stdout)

    def test_the_top_capsule_is_asked_for(self):
        self.write("model.uml", xmi("capsule One\n * -> A\ncapsule Two\n * -> B"))
        self.assertIn("--top one of: One, Two", self.fcva("import", "model.uml", status=2).stderr)
        self.assertIn("enter_Two_B", self.fcva("import", "model.uml", "--top", "Two", status=0).stdout)

    def test_one_scheduler_against_the_models_threads_is_a_warning(self):
        for scheduler, warns in (("single", True), ("free", False)):
            done = self.fcva("import", DIALECTS / "papyrus_rt.uml", "--scheduler", scheduler, status=0)
            self.assertEqual("on different threads" in done.stderr, warns)

    def test_guesses_about_time_events_are_told(self):
        self.assertIn("so it may be either", self.fcva("import", DIALECTS / "magicdraw.mdxml", status=0).stderr)
        mixed = (DIALECTS / "papyrus.uml").read_text().replace("1.5 min", "90")
        self.assertIn("has no unit", self.fcva("import", self.write("mixed.uml", mixed), status=2).stderr)

    def test_entities_are_refused(self):
        self.write("secret.txt", "hunter2")
        laughs = "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10}">' for n in range(1, 12))
        for subset in (
            '<!ENTITY e0 "ha">' + laughs,
            '<!ENTITY e11 SYSTEM "secret.txt">',
            '<!ENTITY % p SYSTEM "secret.txt"> %p;',
        ):
            text = f"<!DOCTYPE x [{subset}]>\n" + xmi(LONE).replace("</uml:Model>", "&e11;</uml:Model>")
            done = self.fcva("import", self.write("model.uml", text), status=2)
            self.assertIn("it declares an entity", done.stderr)
            self.assertNotIn("hunter2", done.stderr)

    def test_no_address_is_fetched(self):
        with socket.create_server(("127.0.0.1", 0)) as server:
            address = f"http://127.0.0.1:{server.getsockname()[1]}"
            inside = (
                f'<packagedElement href="{address}/part.uml#a"/><i:include href="{address}/more.xml" '
                'xmlns:i="http://www.w3.org/2001/XInclude"/></uml:Model>'
            )
            text = f'<!DOCTYPE x SYSTEM "{address}/x.dtd">\n' + xmi(LONE).replace("</uml:Model>", inside)
            self.fcva("import", self.write("model.uml", text))
            server.setblocking(False)
            self.assertRaises(BlockingIOError, server.accept)

    def test_other_files_are_named_for_what_they_are(self):
        for content, message in (
            ("", "cannot read the file as XML"),
            (b"PK\3\4", "zip archive"),
            (xmi(LONE)[:200], "cut off"),
            ('<XMI xmi.version="1.1"/>', "XMI 1"),
            ("<html/>", "no UML model"),
        ):
            self.assertIn(message, self.fcva("import", self.write("model.uml", content), status=2).stderr)


PAIR = """
    capsule Top
    part a Sender
    part b Receiver
    connect a.p b.p
    capsule Sender
    port p sends x y z
    * -> S do {%s}
    capsule Receiver
    port p takes x y z
    * -> A
    A -> X on p.x
    A -> Y on p.y
"""


class Misreadings(VerifyTest):
    def test_timers_outlive_states_repeat_and_count_nanoseconds(self):
        self.expect(
            """
            capsule Top
            timer once
            timer often
            * -> A do {once.informIn(UMLRTTimespec(0, 5000)); often.informEvery(UMLRTTimespec(0, 2000));}
            A -> B on often.timeout
            B -> C on often.timeout
            C -> D on once.timeout
            """,
            {
                "min delay from Top@A to Top@C": 4,
                "max delay from Top@A to Top@D": 5,
                "AG (Top@A -> AF[0,4us] Top@D)": "fail",
                "AG (Top@A -> AF[0,5us] Top@D)": "pass",
            },
        )

    def test_a_send_does_not_wait_and_an_unexpected_message_is_dropped(self):
        self.expect(
            PAIR % "p.z().send(); p.x().send();",
            {"AF[0,2] b@X": "pass", "AG !b.dropped": "fail", "AG (a@S -> !b@A)": "fail"},
            options=["--latency", "0..1"],
        )

    def test_a_full_queue_is_reported(self):
        for places, holds in ((2, False), (3, True)):
            answer = self.verify(PAIR % ("p.z().send();" * 3), options=["--queue", places])
            self.assertIs(respects_bounds(answer), holds)

    def test_priorities_count(self):
        self.expect(
            PAIR % "p.x().send(); p.y().send(PRIORITY_HIGH);",
            {"AG !b@X": "pass", "AG !b@Y": "fail"},
            options=["--scheduler", "single"],
        )

    def test_sends_are_parsed_and_not_searched_for(self):
        self.expect(
            PAIR % '/* p.x().send(); */ puts("p.x().send();"); if (p.y().send()) {} // p.x().send();',
            {"AG !a.p!x": "pass", "AF[0,1] b@Y": "pass"},
            options=["--latency", "0..1"],
        )

    def test_a_composite_state_resumes_and_a_self_transition_enters_again(self):
        self.expect(
            """
            capsule Top
            port p takes next leave back again sends entered
            state Outer
            initial Start in Outer
            state First in Outer
            state Second in Outer entry {p.entered().send();}
            * -> Outer
            Start -> First
            First -> Second on p.next
            Second -> Second on p.again
            Outer -> Away on p.leave
            Away -> Outer on p.back
            """,
            {
                "AG (Top@Second -> AG !Top@First)": "pass",
                "AG (Top@Second & Top.p?again -> AF[0,0] Top.p!entered)": "pass",
            },
        )

    def test_guards_come_first_and_each_trigger_has_its_own(self):
        self.expect(
            """
            capsule Top
            port p takes x y z
            * -> A
            A -> Hidden on p.x
            A -> Guarded on p.x if {return true;}
            A -> Either on p.y{false} p.z
            """,
            {
                "AG !Top@Hidden": "pass",
                "AG !Top@Guarded": "fail",
                "AG !Top@Either": "fail",
                "AG (Top@A & Top.p?y -> AF[0,0] Top.dropped)": "pass",
            },
        )

    def test_a_rule_that_is_no_guard_guards_nothing(self):
        text = xmi("capsule Top\n port p takes x\n * -> A\n A -> B on p.x if {false}")
        self.write("model.uml", text.replace(' guard="Top.transition1.guard"', ""))
        answer = self.answer("verify", "model.uml")
        self.assertIn("guards nothing", answer["warnings"][0]["message"])
        self.assertNotIn("unreachable-state", [finding["kind"] for finding in answer["findings"]])

    def test_a_guard_that_is_only_a_name_still_guards(self):
        text = xmi("signal go\nmachine M\n * -> A\n A -> B on go if {ready}").replace("<body>ready</body>", "")
        text = text.replace("<specification", '<specification name="ready"')
        self.assertIn("unknown value (ready)", self.fcva("import", self.write("model.uml", text), status=0).stderr)

    def test_a_counter_that_grows_for_ever_is_reported(self):
        answer = self.verify(
            """
            capsule Top
            timer t
            attribute int n {0}
            * -> A do {t.informEvery(UMLRTTimespec(1, 0));}
            A -> A on t.timeout do {n++;}
            """,
            "system { require Small: AG (Top.n >= 0) }",
        )
        self.assertNotEqual(answer["results"][0]["verdict"], "pass")
        self.assertIs(respects_bounds(answer), False)

    def test_an_optional_part_starts_when_it_is_incarnated(self):
        self.expect(
            """
            capsule Top
            timer t
            frame f
            part late Worker optional
            * -> A do {t.informIn(UMLRTTimespec(3, 0));}
            A -> B on t.timeout do {f.incarnate(late);}
            capsule Worker
            * -> Working
            """,
            {"AG[0,2s] !late@Working": "pass", "AF[0,3s] late@Working": "pass"},
        )
