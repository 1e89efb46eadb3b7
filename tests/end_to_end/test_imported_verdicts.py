"""Verdicts on imported models where a plausible translation would pass wrongly, or lose behaviour without a word."""
from diagrams import PAPYRUS_RT, PLAIN, RTIST, code, element, rule, xmi
from imported import expand
from program import ProgramTest

MACHINE = "signal go stop a\nmachine M\nattribute int n {0}\n"
CAPSULE = "capsule Top\nport env takes go sends a\n"
COMPOSITE = "state O\ninitial i in O\nstate S in O\nstate T in O\n* -> O\ni -> S\n"


class VerdictTest(ProgramTest):
    tool = PAPYRUS_RT

    def outcome(self, model, claim, block="", edits=(), options=()):
        """`edits` are replacements in the XMI."""
        text = xmi(expand(model), self.tool)
        for old, new in edits:
            self.assertIn(old, text)
            text = text.replace(old, new)
        requirements = f"model {{\n{block}\n}}\nsystem {{ require R: {claim} }}"
        files = self.write("model.uml", text), self.write("model.cctl", requirements)
        return self.answer("verify", *files, "--threads", 1, "--no-cache", *options)

    def gives(self, verdict, *arguments, **more):
        answer = self.outcome(*arguments, **more)
        self.assertEqual([each["verdict"] for each in answer.get("results", [])], [verdict], answer.get("errors"))

    def says(self, field, text, *arguments, **more):
        answer = self.outcome(*arguments, **more)
        self.assertIn(text, str(answer.get(field)))


class Steps(VerdictTest):
    tool = PLAIN
    SETS = MACHINE + "* -> S\nS -> S internal on go do {n = 1;}\n"

    def test_attributes_show_before_a_change_event_or_a_completion(self):
        self.gives("fail", self.SETS + "S -> T on when{n == 1} do {n = 0;}", "AG !(M.n == 1)")
        self.gives("fail", MACHINE + "* -> S\nS -> T on go do {n = 1;}\nT -> S do {n = 0;}", "AG !(M.n == 1)")

    def test_changes_that_occur_together_come_in_any_order(self):
        self.gives("pass", self.SETS + "S -> T on when{n == 1}\nS -> U on when{n > 0}", "EF M@T & EF M@U")

    def test_one_change_fires_one_transition(self):
        rivals = "attribute int k {0}\nS -> S on when{n == 1} if {k == 0} do {k = 1;}\nS -> T on when{n == 1} if {k}"
        self.gives("pass", self.SETS + rivals, "AG !M@T")

    def test_a_change_in_the_step_that_enters_the_state_counts(self):
        self.gives("fail", MACHINE + "* -> S\nS -> T on go do {n = 1;}\nT -> U on when{n == 1}", "AG !M@U")
        self.gives("fail", MACHINE + "state S entry {n = 1;}\n* -> S\nS -> U on when{n == 1}", "AG !M@U")

    def test_an_earlier_change_does_not(self):
        earlier = "* -> S\nS -> W on go do {n = 1;}\nW -> T on after{1}\nT -> U on when{n == 1}"
        self.gives("pass", MACHINE + earlier, "AG !M@U")

    def test_a_change_that_a_completion_undoes_counts(self):
        undone = "S -> T on go do {n = 1;}\nT -> S do {n = 0;}\nO -> U on when{n == 1}"
        self.gives("fail", MACHINE + COMPOSITE + undone, "AG !M@U")

    def test_a_terminated_machine_is_in_no_state(self):
        self.gives("fail", MACHINE + COMPOSITE + "terminate X in O\nS -> X on go", "AG (M@O -> AG M@O)")


class ModelBlock(VerdictTest):
    WORKERS = """
        capsule Top
        part w[2] Worker
        part v Worker
        capsule Worker
        attribute int k {0}
        start: * -> S do {k = 1;}
        """
    HEIR = """
        capsule Top
        part heir Heir
        capsule Base
        attribute int k {1}
        operation int f() {return 0;}
        * -> S do {k += f();}
        capsule Heir
        extends Base
        capsule Unused
        attribute int k {1}
        """

    def test_a_replacement_reaches_no_other_instance(self):
        block = 'replace w.start.effect with "k = 2;"\nreplace w[0].start.effect with "k = 3;"'
        self.gives("pass", self.WORKERS, "AF (w[0].k == 3) & AF (w[1].k == 2) & AF (v.k == 1)", block)

    def test_a_line_that_a_later_one_undoes_is_an_error(self):
        for line in ('replace %s.k with "1"', "latency %s : 0..1ms", "range %s.k : 0..3"):
            self.says("errors", "a later line", self.WORKERS, "deadlock free", f"{line % 'w[0]'}\n{line % 'w'}")

    def test_a_class_stands_for_its_heirs(self):
        self.gives("pass", self.HEIR, "AG (heir.k == 2)", 'replace Base.k with "2"')
        self.gives("pass", self.HEIR, "AF (heir.k == 3)", 'replace Base.f with "return 2;"')
        self.gives("fail", self.HEIR, "AG !heir.crash", "may crash Base")

    def test_what_an_heir_overrides_stays(self):
        model = self.HEIR.replace("extends Base", "extends Base\noperation int f() {return 1;}")
        self.gives("pass", model, "AF (heir.k == 2)", 'replace Base.f with "return 2;"')
        model = model.replace("return 1;", "return Base::f() + 1;")
        self.gives("pass", model, "AF (heir.k == 4)", 'replace Base.f with "return 2;"')

    def test_a_replacement_in_an_unused_capsule_is_an_error(self):
        self.says("errors", "names no code that runs", self.HEIR, "deadlock free", 'replace Unused.k with "2"')

    def test_sizes_follow_a_replaced_constant(self):
        model = "capsule Top\npart host Host\ncapsule Host\nattribute static readonly int N {2}\n* -> S\npart w[2] W\n"
        model += "capsule W\n* -> S"
        edits = [('"uml:LiteralInteger" value="2"', '"uml:LiteralString" value="N"')]
        self.gives("pass", model, "AF host.w[2]@S", 'replace Host.N with "3"', edits)
        self.says("errors", "replace Host.N", model, "deadlock free", 'replace host.N with "3"', edits)

    def test_an_instance_cannot_incarnate_another_class(self):
        model = self.HEIR.replace("* -> S", "frame frame\npart w Unused optional\nstart: * -> S")
        block = 'replace heir.start.effect with "frame.incarnate(w);"'
        self.says("errors", "replace Heir.start.effect", model, "deadlock free", block)

    def test_a_replaced_else_is_a_guard_like_any(self):
        self.tool = PLAIN
        model = MACHINE + "choice C\n* -> C\nC -> S if {n == 0}\nother: C -> T if {else}"
        self.gives("fail", model, "AG !M@T", 'replace M.other.guard with "n < 1"')

    def test_a_latency_must_delay_something(self):
        self.says("errors", "names no capsule that", CAPSULE + "* -> S", "deadlock free", "latency Top : 1ms")
        self.tool = PLAIN
        model = MACHINE + "* -> S do {a();}\nmachine N\n* -> S\nS -> T on a"
        self.gives("pass", model, "AG[0,0] !N@T & AF[1,2] N@T", "latency N : 1..2")


def applied(stereotype, **properties):
    """The edit that applies a stereotype."""
    return [("</xmi:XMI>", element(f"RT:{stereotype}", **properties) + "</xmi:XMI>")]


class Stereotypes(VerdictTest):
    def test_a_global_attribute_is_shared(self):
        model = "capsule Top\npart w[2] W\ncapsule W\nattribute int n {0}\nchoice C\n* -> C do {n++;}\n"
        model += "C -> Second if {n == 2}\nC -> First"
        edits = applied("AttributeProperties", base_Property="W.n", kind="Global")
        self.gives("fail", model, "AG !w[1]@Second", edits=edits)

    def test_the_members_of_a_union_overlap(self):
        model = CAPSULE + "attribute U u\n* -> S do {u.x = 0; u.y = 1; if (u.x == 1) A;}\n"
        model += "class U\nattribute int x\nattribute int y"
        edits = applied("PassiveClassProperties", base_Class="U", kind="Union")
        self.gives("fail", model, "AG !Top.env!a", edits=edits)

    def test_a_second_guard_of_a_trigger_is_refused(self):
        edits = [("<trigger ", rule("second", "false", constrainedElement="Top.transition1.0") + "<trigger ")]
        self.says("errors", "several guards", CAPSULE + "* -> S\nS -> T on env.go{true}", "EF Top@T", edits=edits)


class PlainStructure(VerdictTest):
    tool = PLAIN
    TWO = MACHINE + "* -> S\nS -> T on stop\nT -> S on go do {stop();}\nmachine N\n* -> S\nS -> T on go if {k == 1}"
    # Both machines become behaviours of a class K with an attribute k.
    OWNED = [
        (
            '<packagedElement xmi:type="uml:StateMachine" xmi:id="M"',
            '<packagedElement xmi:type="uml:Class" xmi:id="K" name="K">'
            '<ownedAttribute name="k" type="int" default="0"/>'
            '<ownedBehavior xmi:type="uml:StateMachine" xmi:id="M"',
        ),
        ("</region>\n</packagedElement>\n<packagedElement", "</region></ownedBehavior><ownedBehavior"),
        ("</region>\n</packagedElement>", "</region></ownedBehavior></packagedElement>"),
    ]
    SEND = element("node", uml="SendSignalAction", key="send", signal="a")

    def assumes(self, text, edits=(), options=()):
        self.says("model", text, self.TWO, "deadlock free", edits=edits, options=options)

    def test_machines_that_are_left_out_are_an_assumption(self):
        self.assumes("that --top leaves out", options=["--top", "M"])

    def test_a_line_about_the_owning_class_reaches_its_machines(self):
        self.gives("fail", self.TWO, "AG !N@T", 'replace K.k with "1"', self.OWNED)

    def with_effect(self, *children, uml="Activity", **attributes):
        model = MACHINE + "operation void run() {a();}\n* -> S do {X}"
        return model, "AG !M!a", "", [(code("effect", "X"), element("effect", *children, uml=uml, **attributes))]

    def test_an_activity_is_followed_or_refused(self):
        def flow(guard):
            written = code("guard", guard, "OpaqueExpression")
            edge = element("edge", written, uml="ControlFlow", source="i", target="send")
            return self.with_effect(element("node", uml="InitialNode", key="i"), self.SEND, edge)

        self.gives("fail", *flow("true"))
        self.says("errors", "a guarded flow", *flow("n > 0"))
        self.says("errors", "not in one row", *self.with_effect(element("structuredNode", self.SEND, key="group")))

    def test_an_empty_behaviour_stands_for_its_operation(self):
        self.gives("fail", *self.with_effect(uml="OpaqueBehavior", specification="M.run()"))


class Services(VerdictTest):
    PEERS = """
        capsule Client
        port p takes m uses clock
        * -> S
        S -> Served on p.m
        capsule Server
        timer t
        port p[3] sends m provides clock
        * -> S do {t.informIn(2s);}
        S -> T on t.timeout do {p.m().sendAt(0);}
        """
    PARTS = "part client Client\npart server Server\n"

    def test_an_optional_client_comes_after_the_fixed_ones(self):
        host = "capsule Top\nframe f\npart x Client optional\npart y Client optional\n" + self.PARTS
        host += "* -> S do {f.incarnate(y); f.incarnate(x);}" + self.PEERS
        self.gives("pass", host, "AF client@Served", options=["--scheduler", "single"])
        self.says("side_conditions", "ahead of a client", host, "AF client@Served")

    def test_in_rtist_the_call_that_registers_decides_the_name_and_the_role(self):
        peers = self.PEERS.replace("provides clock", "uses other").replace("t.inf", 'p.registerSPP("clock"); t.inf')
        self.tool = RTIST
        self.gives("fail", "capsule Top\n" + self.PARTS + peers, "AG !client@Served")

    def test_a_provider_outside_the_system_is_an_assumption(self):
        self.says("model", "provides the service 'clock'", self.PEERS, "deadlock free", options=["--top", "Client"])

    def test_binding_to_an_optional_part_without_a_machine_waits_for_it(self):
        model = "capsule Top\nframe f\nport p takes m\npart w W optional\nconnect p w.p\n* -> S\n"
        model += "S -> S on p.m do {f.incarnate(w);}\nS -> T on p.rtBound\ncapsule W\nport p sends m"
        self.gives("pass", model, "AG !Top@T")
        self.gives("pass", model.replace("* -> S", "* -> S do {f.incarnate(w);}"), "AF Top@T")

    def test_a_dropped_message_goes_to_unexpected_message(self):
        self.tool = RTIST
        model = CAPSULE + "operation void unexpectedMessage() {RTActor::unexpectedMessage(); A;}\n* -> S\n"
        model += "S -> T on env.go"
        self.gives("pass", model, "EF Top.env!a & AG (Top.dropped -> AF[0,0] Top.env!a)")

    def test_other_hooks_run_or_are_refused(self):
        model = CAPSULE + "operation void logMsg() {A;}\n* -> S"
        self.gives("pass", model, "EF Top.env!a & AG (Top.env?go -> AF[0,0] Top.env!a)")
        self.tool = RTIST
        self.says("errors", "calls this operation", model.replace("logMsg", "enterStateV"), "deadlock free")


class Names(VerdictTest):
    def test_a_counter_does_not_hide_an_event(self):
        model = CAPSULE + "attribute int dropped {0}\n* -> S"
        self.gives("fail", model, "AG !Top.dropped")
        self.gives("pass", model, "AG (Top.dropped == 0)")
        self.says("warnings", "not the event", model.replace("int", "bool"), "AG !Top.dropped")

    def test_a_path_that_ends_like_a_literal_is_none(self):
        model = "enum Mode Off On\nenum Lamp On Off\n" + CAPSULE + "attribute Mode mode {Mode::On}\n* -> S"
        self.gives("pass", model, "AG (Top.mode == Mode.On)")
        self.says("errors", "is no attribute", model.replace("Lamp On", "Lamp Up"), "AG (Top.mode == other.On)")

    def test_a_nested_twin_of_a_state_is_pointed_out(self):
        model = CAPSULE + COMPOSITE + "state Outer named S\nO -> Outer on env.go"
        self.says("warnings", "and not O.S", model, "EF Top@S")


class OutsideValues(VerdictTest):
    MODEL = "capsule Top\nport env takes v(%s x)\n* -> S\nS -> T on env.v if {%s}"

    def test_they_may_lie_beyond_the_scripts_integers(self):
        for case in [("long", "x > 3000000000"), ("long", "x < -3000000000"), ("unsigned int", "x == 0xDEADBEEF")]:
            self.gives("fail", self.MODEL % case, "AG !Top@T")
        self.says("errors", "is not known", self.MODEL % ("long", "true"), "AG !Top.env?v(x > 3000000000)")


class Characters(VerdictTest):
    def test_a_plain_char_is_assumed_to_be_ascii_only_in_a_requirement(self):
        sent = "capsule Top\nport env takes go(char c) sends a\n* -> S\nS -> T on env.go if {c < 0}"
        read = CAPSULE + "* -> S\nS -> S on env.go do {char c = read(); if (c < 0) A;}"
        self.gives("fail", sent, "AG !Top@T")
        self.gives("fail", read, "AG !Top.env!a")
        self.says("model", "assumed to lie in 0..127", sent.replace("c < 0", "c == 1"), "AG !Top.env?go(c == 2)")
        self.gives("fail", sent.replace("char", "int8_t"), "AG !Top@T")
