"""Nothing in an XMI file is skipped unread: it is translated, cannot matter, or stops the import by its name."""
import io
import random
import re
import zipfile
from xml.etree import ElementTree

from diagrams import PAPYRUS_RT, PLAIN, RTIST, code, element, rule, sized, xmi
from imported import SCALE
from program import ROOT, ProgramTest

DIALECTS = ROOT / "tests" / "umlrt-import" / "dialects"
CAPSULE = """
    class Pair
    attribute int y {0}
    capsule Top
    port env takes go(int v) sends done
    attribute int x {0}
    attribute Pair pair
    operation void set() {x = 1;}
    * -> Idle
    act: Idle -> Busy on env.go if {x == 0} do {set();}
"""
MACHINE = "signal go stop\nmachine M\nattribute int x {0}\n* -> Idle\nact: Idle -> Busy on go do {EFFECT}\n"
ARCHITECT = ("<uml:Model", '<xmi:Documentation exporter="Enterprise Architect"/><uml:Model')


def inside(key, *children):
    return rf'(xmi:id="{re.escape(key)}"[^>]*>)', r"\1" + "".join(children)


def setting(key, **attributes):
    return rf'(xmi:id="{re.escape(key)}")', r"\1" + "".join(f' {name}="{value}"' for name, value in attributes.items())


def applied(stereotype, key, **properties):
    return "</xmi:XMI>", element(f"RT:{stereotype}", base_Element=key, **properties) + "</xmi:XMI>"


def effect(*children, uml="Activity", **attributes):
    return re.escape(code("effect", "EFFECT")), element("effect", *children, uml=uml, **attributes)


def packaged(uml, key, *children, **attributes):
    return element("packagedElement", *children, uml=uml, key=key, **({"name": key} | attributes))


def added(*elements):
    return inside("model", *elements)


def chain(*nodes):
    """Nodes of an activity, each as its type, children and attributes, joined by control flows."""
    return [element("node", *node[1], uml=node[0], key=f"n{at}", **node[2]) for at, node in enumerate(nodes)] + [
        element("edge", uml="ControlFlow", source=f"n{at - 1}", target=f"n{at}") for at in range(1, len(nodes))
    ]


class ReadingTest(ProgramTest):
    def files(self, model, tool, edits, block="", claim="timelock free"):
        """Each edit is a pattern, and what takes the place of its first match."""
        text = xmi(model, tool)
        for pattern, new in edits:
            text, count = re.subn(pattern, new, text, count=1)
            self.assertEqual(count, 1, pattern)
        requirements = f"model {{\n{block}\n}}\nsystem {{ require R: {claim} }}"
        return self.write("model.uml", text), self.write("model.cctl", requirements)

    def verdict(self, model, tool, edits, claim, block=""):
        answer = self.answer("verify", *self.files(model, tool, edits, block, claim), "--threads", 1, "--no-cache")
        self.assertFalse(answer.get("errors"))
        return answer["results"][0]["verdict"]

    def refusal(self, model, tool, edits, block=""):
        return self.fcva("import", *self.files(model, tool, edits, block), status=2).stderr

    def stops_until_ignored(self, name, model, tool, *edits):
        with self.subTest(name):
            self.assertEqual(re.findall(r"model \{ ignore (.*) \}", self.refusal(model, tool, edits)), [name])
            self.fcva("import", *self.files(model, tool, edits, f"ignore {name}"), status=0)


class Unread(ReadingTest):
    def test_what_is_not_understood_stops_the_import(self):
        transition = "Top.transition1"
        for name, *edits in [
            ("onTick", inside("Top:Idle", '<onTick body="x = 1;"/>')),
            ("activity", setting("Top:Idle", activity="Top.set()")),
            ("kind", (r'(name="act") kind="external"', r'\1 kind="sideways"')),
            ("target", ('target="Top:Busy"', 'target="Top:Busy Top:Idle"')),
            ("outgoing", setting("Top:Idle", outgoing="lost")),
            ("entry", inside("Top:Idle", "<entry>x = 2;<language>C++</language></entry>")),
            ("body", ("<body>set", "<language>C++</language><body>x = 2;</body><body>set")),
            ("isStatic", (r'isStatic="false"', 'isStatic="maybe"')),
            ("entry", inside("Top:Idle", "<entry>x = 2;</entry>")),
            ("node", inside("Top:Idle", element("entry", element("node", uml="OpaqueAction"), uml="Activity"))),
            ("body", ("C..</language><body>set", "Java</language><body>set")),
            ("DurationConstraint", added(packaged("DurationConstraint", "d", constrainedElement=transition))),
            ("method", inside("Top", element("ownedReception", name="r", method="Top.set().body"))),
            ("ownedBehavior", inside("Top", element("ownedBehavior", uml="StateMachine", key="second"))),
            ("templateBinding", inside("Pair", "<templateBinding/>")),
            ("urgent", setting("Top.env.takes.go", urgent="true")),
            ("Atomic", applied("Atomic", transition)),
            ("Timed.deadline", applied("Timed", "Top.env.go", deadline="5")),
            ("AttributeProperties.kind", applied("AttributeProperties", "Pair.y", kind="PerThread")),
            ("RTPort.isLossy", applied("RTPort", "Top.env", isLossy="true")),
            ("generateStateMachine", applied("CapsuleProperties", "Top", generateStateMachine="false")),
            ("implementationEnding", applied("CapsuleProperties", "Top", implementationEnding="#define x y")),
        ]:
            self.stops_until_ignored(name, CAPSULE, PAPYRUS_RT, *edits)

    def test_the_same_in_plain_uml(self):
        choice = MACHINE + "choice C\nBusy -> C on go\nC -> Idle on stop"
        self.stops_until_ignored("trigger", choice, PLAIN)
        self.stops_until_ignored("trigger", MACHINE, PLAIN, ('<trigger [^>]*"on.go"', "<trigger"))
        self.stops_until_ignored("Signal.name", MACHINE + "Busy -> Idle on stop", PLAIN, ('name="stop"', 'name="go"'))
        self.stops_until_ignored("entry", MACHINE + "final F", PLAIN, inside("M:F", code("entry", "x = 1;")))
        self.stops_until_ignored("postcondition", MACHINE, PLAIN, effect(element("postcondition", body="x = 1")))
        self.stops_until_ignored("State.name", MACHINE, PLAIN, ('name="Busy"', 'name="entry / x = 1"'))
        extended = '<xmi:Extension><modelExtension><upperValue value="3"/></modelExtension></xmi:Extension>'
        self.stops_until_ignored("Extension.upperValue", MACHINE, PLAIN, inside("M.x", extended))
        foreign = "</xmi:XMI>", '<o:Capsule xmlns:o="urn:other" base_Class="M"/></xmi:XMI>'
        self.stops_until_ignored("Capsule", MACHINE, PLAIN, foreign)
        inner = MACHINE + "state S runs N\nmachine N\nattribute int z {0}\n* -> A"
        self.stops_until_ignored("ownedAttribute", inner, PLAIN)

    def test_what_cannot_matter_changes_nothing(self):
        wanted = self.fcva("import", *self.files(CAPSULE, PAPYRUS_RT, []), status=0).stdout
        edits = [
            inside("Top", element("ownedComment", "<body>x = 2;</body>"), rule("invariant", "x < 5")),
            inside("Top", element("ownedBehavior", element("lifeline"), uml="Interaction")),
            inside("Top", element("nestedClassifier", "<unheardOf/>", uml="Class", key="Unused", name="Unused")),
            inside("Top", element("ownedReception", name="r"), element("interfaceRealization", supplier="Pair")),
            inside("Top:Idle", '<eAnnotations source="x"><any/></eAnnotations>', code("stateInvariant", "x == 0")),
            setting("Top:Idle", visibility="private", isSimple="true", outgoing="Top.transition1"),
            setting("Top.x", isUnique="false", isDerived="true", isID="true"),
            applied("Block", "Top", isEncapsulated="true"),
            applied("AttributeProperties", "Top.x", volatile="true", kind="MutableMember", type=""),
        ]
        self.assertEqual(self.fcva("import", *self.files(CAPSULE, PAPYRUS_RT, edits), status=0).stdout, wanted)

    def test_a_class_counts_once_code_names_it(self):
        model = "class Tools\noperation static int one() {return 1;}\ncapsule Top\n* -> S do {%s}"
        edit = inside("Tools", "<novel/>")
        self.fcva("import", *self.files(model % "", PAPYRUS_RT, [edit]), status=0)
        self.stops_until_ignored("novel", model % "Tools::one();", PAPYRUS_RT, edit)

    def test_one_run_tells_all_and_a_needless_line_is_an_error(self):
        edits = [setting("Top:Idle", a="1"), setting("Top:Busy", a="2", b="3")]
        said = self.refusal(CAPSULE, PAPYRUS_RT, edits)
        self.assertIn("state 'Idle' has 'a' = 1, which is not understood (and 1 more like it)", said)
        self.assertRegex(said, r"model \{\s+ignore a\s+ignore b\s+\}")
        self.assertIn("names no unread feature", self.refusal(CAPSULE, PAPYRUS_RT, [], "ignore a"))

    def test_a_new_feature_on_any_element_that_matters_is_noticed(self):
        """By a second route: an element matters if the script changes once it is gone."""
        chance, mattered = random.Random(11), 0

        def script(tree):
            tree.write(self.folder / "model.xmi")
            done = self.fcva("import", "model.xmi")
            return done.returncode, done.stdout, done.stderr

        for name in ("papyrus_rt.uml", "papyrus.uml", "magicdraw.mdxml", "enterprise_architect.xmi", "staruml.xmi"):
            original = script(ElementTree.parse(DIALECTS / name))
            self.assertEqual(original[0], 0)
            for _ in range(10 * SCALE):
                tree = ElementTree.parse(DIALECTS / name)
                notes = [each for each in tree.iter() if re.search("Extension|eAnnotations|Documentation", each.tag)]
                aside = {each for note in notes for each in note.iter()}
                parent, child = chance.choice([(each, child) for each in tree.iter() for child in each])
                holds_classes = re.search("Model|Package", child.tag + str(child.attrib))
                if child in aside or holds_classes or "href" in child.attrib or "idref" in str(child.attrib):
                    continue
                child.set("novel", "1")
                is_noticed = "novel'" in script(tree)[2]
                parent.remove(child)
                if script(tree)[1] != original[1]:
                    mattered += 1
                    self.assertTrue(is_noticed, (name, child.tag, child.attrib))
        self.assertGreater(mattered, 10)


class Translated(ReadingTest):
    def test_properties_of_the_generators(self):
        twins = "capsule Top\npart w[2] W\ncapsule W\nattribute int n {0}\nchoice C\n* -> C do {n++;}\n"
        twins += "C -> Bad if {n == 2}\nC -> Good"
        shared = applied("GeneralAttributeProperties", "W.n", attributeKind="global")
        self.assertEqual(self.verdict(twins, RTIST, [], "never w[1]@Bad"), "pass")
        self.assertEqual(self.verdict(twins, RTIST, [shared], "never w[1]@Bad"), "fail")

    def test_what_the_generator_makes_of_an_attribute(self):
        model = "capsule Top\nattribute int x {1 + 1}\nchoice C\n* -> C\nC -> Bad if {x * 2 != 4}\nC -> Good"
        self.assertEqual(self.verdict(model, PAPYRUS_RT, [], "never Top@Bad"), "pass")
        for properties in ({"kind": "Define"}, {"kind": "Global"}, {"size": "1"}):
            edits = [applied("AttributeProperties", "Top.x", **properties)]
            self.assertEqual(self.verdict(model, PAPYRUS_RT, edits, "never Top@Bad"), "fail", properties)
        edits = [applied("Typedef", "int", definition="bool")]
        self.assertEqual(self.verdict(model, PAPYRUS_RT, edits, "never Top@Bad"), "fail")

    def test_code_sees_the_headers_that_its_class_includes(self):
        model = "class Tools\ncapsule Top\nattribute int x {0}\n* -> S do {BUMP();}\n"
        macro = applied("PassiveClassProperties", "Tools", headerPreface="#define BUMP() x++")
        uses = added(packaged("Usage", "uses", client="Top", supplier="Tools"))
        self.assertEqual(self.verdict(model, PAPYRUS_RT, [macro, uses], "AF Top.x == 1"), "pass")
        self.assertEqual(self.verdict(model + "attribute Tools t", PAPYRUS_RT, [macro], "AF Top.x == 1"), "pass")

    def test_objects_that_the_model_does_not_tell_all_about_are_unknown(self):
        model = "class P\nattribute int y {0}\n%s\ncapsule Top\nattribute P p\nchoice C\n* -> C\n"
        model += "C -> Bad if {p.y == 1}\nC -> Good"
        for name, more, edits, verdict in [
            ("a record", "", [], "pass"),
            ("with a machine", "* -> S do {y = 1;}", [], "fail"),
            ("written by hand", "", [applied("GeneralClassProperties", "P", generateClass="false")], "fail"),
            ("shared", "", [setting("Top.p", aggregation="shared")], "fail"),
        ]:
            with self.subTest(name):
                self.assertEqual(self.verdict(model % more, RTIST, edits, "never Top@Bad"), verdict)

    def test_a_trigger_after_a_pseudostate_drops_no_transition(self):
        for trigger in ("<trigger/>", '<trigger event="Top.env.go"/>'):
            edits = [inside("Top.transition0", trigger)]
            self.assertEqual(self.verdict(CAPSULE, PAPYRUS_RT, edits, "never Top@Busy"), "fail")

    def test_papyrus_rt_takes_a_foreign_message_by_its_number(self):
        model = "capsule Top\nport p takes a b\nport q takes b c\n* -> S\nS -> T on p.b"
        edits = [('port="Top.p"', 'port="Top.q"')]
        self.assertEqual(self.verdict(model, PAPYRUS_RT, edits, "AG (Top.q?c -> AF Top@T)"), "pass")
        self.assertIn("takes 'c' for it", self.fcva("import", *self.files(model, PAPYRUS_RT, edits)).stderr)
        self.assertNotIn("takes 'c' for it", self.fcva("import", *self.files(model, RTIST, edits)).stderr)

    def test_papyrus_rt_wants_a_stereotype_on_the_guard_of_a_trigger(self):
        model = "capsule Top\nport p takes a\n* -> S\nS -> T on p.a{false}"
        profile, mark = applied("RTStateMachine", "Top:"), applied("RTGuard", "Top.transition1.0.guard")
        self.assertEqual(self.verdict(model, PAPYRUS_RT, [profile, mark], "never Top@T"), "pass")
        self.assertEqual(self.verdict(model, PAPYRUS_RT, [profile], "never Top@T"), "fail")

    def test_a_single_equals_sign_compares_outside_c(self):
        model = "signal go\nmachine M\nattribute int x {0}\n* -> S\nS -> T on go if {x = 0}"
        edits = [(r"C\+\+(</language><body>x = 0)", r"OCL\1")]
        self.assertEqual(self.verdict(model, PLAIN, edits, "never M@T"), "fail")

    def test_activities(self):
        def value(tag, text):
            return element(tag, code("value", text, "OpaqueExpression"), uml="ValuePin")

        called = added(packaged("OpaqueBehavior", "Work", "<body>x = 5;</body>"))
        call = ("CallBehaviorAction", [], {"behavior": "Work"})
        assign = ("AddStructuralFeatureValueAction", [value("value", "x + 2")], {"structuralFeature": "M.x"})
        self.assertEqual(self.verdict(MACHINE, PLAIN, [called, effect(*chain(call, assign))], "AG M.x != 7"), "fail")
        self.assertEqual(self.verdict(MACHINE, PLAIN, [called, effect(*chain(assign, call))], "AG M.x != 7"), "pass")
        endless = added(packaged("Activity", "Work", element("node", uml="CallBehaviorAction", behavior="Work")))
        self.assertIn("calls itself", self.refusal(MACHINE, PLAIN, [endless, effect(*chain(call))]))
        later = ("CallBehaviorAction", [], {"behavior": "Work", "isSynchronous": "false"})
        self.stops_until_ignored("isSynchronous", MACHINE, PLAIN, called, effect(*chain(later)))
        ring = element("edge", uml="ControlFlow", source="n1", target="n0")
        apart = element("node", uml="OpaqueAction", key="alone", name="x = 1")
        self.stops_until_ignored("node", MACHINE, PLAIN, called, effect(*chain(call, call), ring, apart))
        edits = [called, effect(*chain(call, ("DecisionNode", [], {"decisionInput": "Work"})))]
        self.assertEqual(self.verdict(MACHINE, PLAIN, edits, "AG M.x == 0", "ignore node"), "pass")
        block = 'ignore node\nreplace M.act.effect with "x = 1;"'
        self.assertEqual(self.verdict(MACHINE, PLAIN, edits, "AG M.x == 0", block), "fail")

    def test_the_actions_of_enterprise_architect(self):
        notes = (
            '<xmi:Extension><elements><element xmi:idref="M:Busy"><operations><operation xmi:idref="o" name="run">'
            '<behaviour value="x = 5;"/></operation></operations></element></elements></xmi:Extension></xmi:XMI>'
        )
        condition = element("bodyCondition", element("specification", body="x = 5;"))
        for operation, *edits in [
            (element("ownedOperation", key="o", name="x = 5;"),),
            (element("ownedOperation", condition, key="o", name="run"),),
            (element("ownedOperation", key="o", name="run"), ("</xmi:XMI>", notes)),
        ]:
            edits += [ARCHITECT, inside("M:Busy", element("entry", operation, uml="Behavior"))]
            self.assertEqual(self.verdict(MACHINE, PLAIN, edits, "AG M.x != 5"), "fail")
        self.stops_until_ignored("operations", MACHINE, PLAIN, ARCHITECT, ("</xmi:XMI>", notes))

    def test_the_triggers_of_enterprise_architect(self):
        outside = ('signal="go">', '><signal name="far" xmi:idref="elsewhere"/>')
        self.assertEqual(self.verdict(MACHINE, PLAIN, [ARCHITECT, outside], "never M?far"), "fail")
        branch = MACHINE + "choice C\nBusy -> C on stop\nC -> Done"
        blank = inside("M.transition3", '<trigger name=" "><event xmi:type="uml:Event"/></trigger>')
        self.assertEqual(self.verdict(branch, PLAIN, [ARCHITECT, blank], "never M@Done"), "fail")
        names = setting("M.transition1.0", name="lift"), setting("M.transition2.0", name="surge")
        self.stops_until_ignored("Trigger.name", MACHINE + "Busy -> Idle on go", PLAIN, ARCHITECT, *names)


def port(owner, name, **attributes):
    return element("ownedAttribute", uml="Port", key=f"{owner}.{name}", name=name, **attributes)


def part(owner, word, type, aggregation="composite"):
    name, size = sized(word)
    return element("ownedAttribute", size, key=f"{owner}.{name}", name=name, type=type, aggregation=aggregation)


def connector(*ends):
    return element("ownedConnector", *(element("end", role=role, partWithPort=holder) for holder, role in ends))


class Structure(ReadingTest):
    """Plain UML. A Switch sends `flip` once, and a Lamp lights up on it."""

    MODEL = "signal flip\nclass Switch\n* -> S do {%s}\nclass Lamp\nattribute int n {0}\n* -> Dark\nDark -> Lit on flip"
    LAMPS = part("Room", "switch", "Switch"), part("Room", "left", "Lamp"), part("Room", "right", "Lamp")
    PORTS = inside("Switch", port("Switch", "out")), inside("Lamp", port("Lamp", "a"), port("Lamp", "b"))
    WIRE = connector(("Room.switch", "Switch.out"), ("Room.left", "Lamp.a"))

    def lit(self, action, *edits, lamps=("left", "right")):
        model = self.MODEL % action
        return [lamp for lamp in lamps if self.verdict(model, PLAIN, edits, f"AF {lamp}@Lit") == "pass"]

    def room(self, *members):
        return added(packaged("Class", "Room", *members))

    def test_each_part_runs_and_signals_follow_connectors(self):
        wired = (*self.PORTS, self.room(*self.LAMPS, self.WIRE))
        self.assertEqual(self.lit("out.flip();", *wired), ["left"])
        self.assertEqual(self.lit("flip();", *wired), ["left", "right"])
        self.assertEqual(self.lit("right.flip();", *wired), ["right"])
        send = element("node", uml="SendSignalAction", signal="flip", onPort="Switch.out")
        self.assertEqual(self.lit("EFFECT", effect(send), *wired), ["left"])

    def test_a_trigger_takes_signals_only_on_its_ports(self):
        for name, lit in (("a", ["left"]), ("b", [])):
            edits = *self.PORTS, self.room(*self.LAMPS, self.WIRE), setting("Lamp.transition1.0", port=f"Lamp.{name}")
            self.assertEqual(self.lit("out.flip();", *edits), lit)
        both = self.MODEL % "" + "\nDark -> Broken on flip"
        self.stops_until_ignored("port", both, PLAIN, *self.PORTS, setting("Lamp.transition1.0", port="Lamp.a"))

    def test_the_parts_of_a_class_share_its_static_attributes(self):
        model = "class Lamp\nattribute static int n {0}\nchoice C\n* -> C do {n++;}\nC -> Second if {n == 2}\n"
        edits = [self.room(*self.LAMPS[1:])]
        self.assertEqual(self.verdict(model + "C -> First if {else}", PLAIN, edits, "never left@Second"), "fail")

    def test_a_port_relays_into_a_part(self):
        inner = connector((None, "Box.in"), ("Box.bulb", "Lamp.a"))
        box = packaged("Class", "Box", port("Box", "in"), part("Box", "bulb[2]", "Lamp"), inner)
        wire = connector(("Room.switch", "Switch.out"), ("Room.box", "Box.in"))
        edits = *self.PORTS, added(box), self.room(*self.LAMPS[:2], part("Room", "box", "Box"), wire)
        lamps = "left", "box.bulb[0]", "box.bulb[1]"
        self.assertEqual(self.lit("out.flip();", *edits, lamps=lamps), list(lamps[1:]))

    def test_a_reference_leads_where_the_structure_says(self):
        peer = inside("Switch", part("Switch", "peer", "Lamp", None))
        link = connector((None, "Room.switch"), (None, "Room.right"))
        self.assertEqual(self.lit("peer.flip();", peer, self.room(*self.LAMPS, link)), ["right"])
        self.stops_until_ignored("target", self.MODEL % "peer.flip();", PLAIN, peer, self.room(*self.LAMPS))
        self.stops_until_ignored("peer.n", self.MODEL % "peer.n = 1;", PLAIN, peer)

    def test_what_the_structure_leaves_open_is_refused(self):
        many = part("Room", "lamp[9]", "Lamp").replace('"9"', '"*"')
        self.stops_until_ignored("upperValue", self.MODEL % "", PLAIN, self.room(many))
        box = added(packaged("Class", "Box", part("Box", "bulb", "Lamp")))
        deep = connector(("Room.switch", "Switch.out"), ("Box.bulb", "Lamp.a"))
        room = self.room(self.LAMPS[0], part("Room", "box", "Box"), deep)
        self.stops_until_ignored("partWithPort", self.MODEL % "out.flip();", PLAIN, *self.PORTS, box, room)
        vertices = element("subvertex", uml="Pseudostate", key="i"), element("subvertex", uml="State", key="s")
        second = element("region", *vertices, element("transition", code("effect", "n = 1;"), source="i", target="s"))
        edit = inside("Lamp", element("ownedBehavior", second, uml="StateMachine", key="Other", name="Other"))
        self.stops_until_ignored("n", self.MODEL % "" + " if {n == 1}", PLAIN, edit)


class Lines(ReadingTest):
    CROWD = "capsule Top\npart w[3] W\ncapsule W\nattribute int n {0}\n* -> S"

    def test_set_gives_an_attribute_its_first_value(self):
        block = "set W.n = 2\nset w[1].n = 3 + 4"
        self.assertEqual(self.verdict(self.CROWD, PAPYRUS_RT, [], "AG (w[0].n == 2 & w[1].n == 7)", block), "pass")
        self.assertIn("'W' has no attribute 'S.entry'", self.refusal(self.CROWD, PAPYRUS_RT, [], "set W.S.entry = 1"))

    def test_replicate_changes_a_count(self):
        files = self.files(self.CROWD, PAPYRUS_RT, [], "replicate Top.w : 5")
        script = self.fcva("import", *files, "--requirements", status=0)
        self.assertEqual(max(re.findall(r"w\[(\d)\]", script.stdout)), "4")
        self.assertIn("no part or port", self.refusal(self.CROWD, PAPYRUS_RT, [], "replicate w : 5"))

    def test_what_has_no_name_goes_by_its_kind(self):
        model = "machine M\nfinal F named {}\nchoice C\n* -> C\n{}: C -> F\n{}: C -> F do {go();}\nsignal go"
        edits = [('name="C"', ""), ('name="\\*"', "")]
        starter = self.fcva("import", self.files(model, PLAIN, edits)[0], "--requirements", status=0).stdout
        self.assertNotRegex(starter, "M:|M.transition")
        self.assertEqual(self.verdict(model, PLAIN, edits, "AF M@final"), "pass")
        for number, verdict in ((1, "fail"), (2, "pass")):
            block = f'replace M.choice.transition_{number}.effect with ";"'
            self.assertEqual(self.verdict(model + "\nF2 -> F2 do {go();}", PLAIN, edits, "never M!go", block), verdict)


class Files(ReadingTest):
    def test_an_archive_of_magicdraw(self):
        text = (DIALECTS / "magicdraw.mdxml").read_bytes()
        wanted = self.fcva("import", self.write("a.mdxml", text), status=0).stdout.replace("a.mdxml", "a.mdzip")
        modern = "com.nomagic.magicdraw.uml_model."
        for members, status in [
            ({modern + "model": text, modern + "shared_model": b"<x/>", "other.xml": b"<x/>"}, 0),
            ({"a.mdxml": text}, 0),
            ({modern + "model": text, modern + "shared_model": text}, 2),
            ({"notes.txt": b""}, 2),
        ]:
            packed = io.BytesIO()
            with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
                for name, content in members.items():
                    archive.writestr(name, content)
            done = self.fcva("import", self.write("a.mdzip", packed.getvalue()), status=status)
            self.assertEqual(done.stdout, wanted if status == 0 else "")

    def test_a_long_attribute_is_read_and_deep_nesting_is_refused(self):
        comment = inside("Top", element("ownedComment", body="x" * 11_000_000))
        self.fcva("import", *self.files(CAPSULE, PAPYRUS_RT, [comment]), status=0)
        self.assertIn("256 deep", self.refusal(CAPSULE, PAPYRUS_RT, [inside("Top", "<a>" * 100000)]))

    def test_a_message_shows_the_code_at_its_line(self):
        model = "capsule Top\nattribute int x {0}\n* -> S do {x = 1;\nif (x < 2) x = = 2;}"
        instruction = "^", '<?signature <a><b/></a>?>\n'
        quoted = "<body>(x = 1;\n)if .x &lt; (.*?)</body>", r"<body><![CDATA[\1if (x < \2]]></body>"
        for edits in ([instruction], [instruction, quoted]):
            said = self.refusal(model, RTIST, edits)
            line = (self.folder / "model.uml").read_text().partition("= =")[0].count("\n")
            self.assertRegex(said, rf"model.uml:{line + 1}:\d+: error: .*\n    if \(x < 2\) x = = 2;\n {{19}}\^\n")
        self.assertNotIn("<", self.refusal(CAPSULE, PAPYRUS_RT, [setting("Top:Idle", novel="1")]))

    def test_a_missing_library_is_one_error(self):
        model = "capsule Top\nport p takes x\nport q takes x\n* -> S\nS -> T on p.x q.x"
        edits = [(f'type="Top.{name}.protocol"', f'type="lib.emx#{name}"') for name in "pq"]
        self.assertEqual(re.findall("error: .*(lib.emx)|error", self.refusal(model, RTIST, edits)), ["lib.emx"])


class Builds(ReadingTest):
    MODEL = "capsule One\n* -> A\ncapsule Two\nattribute int n {LIMIT}\n* -> B"
    TOP = "let tc = TCF.define(TCF.CPP_TRANSFORM);\ntc.topCapsule = 'platform:/resource/P/model.emx#Two';\n"

    def test_the_top_capsule_and_the_macros_come_from_the_configuration(self):
        self.write("lib.tcjs", "tc.commonPreface = `\n#define LIMIT 4\n`;")
        for script, verdict in [
            ("tc.commonPreface = '// limits\\n#define LIMIT 4'; // tc.commonPreface = '';", "pass"),
            ('tc.compileArguments = "-O2 -DLIMIT=4"', "pass"),
            ("tc.prerequisites = ['lib.tcjs',];", "pass"),
            ("tc.compileArguments = '-DLIMIT=5';", "fail"),
        ]:
            with self.subTest(script):
                self.write("top.tcjs", self.TOP + script)
                self.assertEqual(self.verdict(self.MODEL, RTIST, [], "AG Two.n == 4"), verdict)

    def test_what_a_script_computes_is_not_known(self):
        for script in ("if (a) tc.threads = [];", "tc.threads = []; tc.threads.push(t);", "tc.threads = [].concat(t);"):
            self.write("top.tcjs", self.TOP + script)
            self.assertIn("computes 'threads'", self.fcva("import", *self.files(self.MODEL, RTIST, [])).stderr)

    def test_a_line_of_controllers_that_the_generator_ignores_is_a_warning(self):
        self.write("Top.controllers", "# threads\nTop.w[0] : A\nW B\nTop.w = C\n")
        said = self.fcva("import", *self.files(Lines.CROWD, PAPYRUS_RT, []), status=0).stderr
        self.assertEqual(re.findall(r"Top.controllers:(\d+):1: warning: this line names no instance", said), ["4"])
