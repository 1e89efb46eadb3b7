"""Systems of several capsules or machines, and the libraries' surprises: what must be possible, or be refused."""
from diagrams import PAPYRUS_RT, PLAIN, RTIST, element, xmi
from imported import EITHER_WAY, OUTSIDE, PAIR, WAITS, TableTest, action, capsule, read_automaton, runs
from test_xmi_reading import ARCHITECT, ReadingTest, added, applied, inside, packaged, part, port, setting

ECHO = "capsule W\nport p takes m sends done\n* -> S\nS -> S on p.m do {p.done().send();}\n"
CLIENT = """
    capsule Top
    port s takes m provides clock
    part k K
    * -> S
    S -> Served on s.m
    capsule K
    port s sends m uses clock
    timer t
    * -> S do {t.informIn(UMLRTTimespec(1, 0));}
    S -> T on t.timeout do {s.m().send(); %s}
"""
AUTOMATIC = ' registration="application"', ""


class Code(TableTest):
    def test_the_names_that_the_generators_give_a_capsule(self):
        members = "attribute int n {0}\noperation void f() {B;}"
        self.check(
            action(name, f"{name}::n = 1; {name}::f(); if (n) {name}::env.a().send();", "b a", members, tool=tool)
            for name, tool in [("Capsule_Top", PAPYRUS_RT), ("Top_Actor", RTIST)]
        )

    def test_the_run_time_is_no_outside_code(self):
        self.check(
            [
                action("slot", "slot->controller->abort(); A;", "a | a a", script="go go"),
                action("fatal", 'FATAL("x"); A;', " | a", says=("",)),
                action("thread", "Worker->abort(); A;", "a | a a", script="go go", says=("",), tool=RTIST),
                action("static", "UMLRTController::enqueueAbortAllControllers();", None, says=("no translation", "")),
                action("wired", 'if (!env.registerSAP("x")) A;', "a"),
            ]
        )

    def test_the_standard_library_throws(self):
        beyond = "std::out_of_range is not caught"
        self.check(
            [
                action("digits", 'std::stoi("12"); A;', "a"),
                action("no digits", "std::stoi(text); A;", f"a | std::invalid_argument is not caught | {beyond}",
                       says=(EITHER_WAY,)),
                action("caught", "try {std::stoi(text); A;} catch (std::logic_error &e) {B;}", "a | b", says=("",)),
                action("container", "std::vector<int> v; v.at(0); A;", f"a | {beyond}", says=(EITHER_WAY, OUTSIDE)),
                action("within", 'std::string s = "ab"; s.at(1); s.substr(2); A;', "a"),
                action("caught beyond", 'std::string s = "x"; try {s.substr(4); A;} catch (...) {B;}', "b"),
                action("caught at", 'std::string s = "x"; try {std::cout << s.at(4); A;} catch (...) {B;}', "b"),
                action("at the end", 'std::string s = "ab"; s.at(2); A;', beyond),
            ]
        )

    def test_futures_wait(self):
        self.check(
            action(text, text + " A;", " | a | a@1", says=(WAITS, ""), last_tock=1)
            for text in ["std::future<int> f = start(); f.get();", "std::async(work);", "p.get_future().get();"]
        )

    def test_null_pointers(self):
        null = "the null pointer 'p' is followed"
        rows = [
            ("Pair *p = NULL; p->set();", null),
            ("int *p = 0; *p = 1;", null),
            ("Pair *q = 0; Pair *p = q; q = make(); p[0].x = 1;", null),
            ("Pair *p = make(); p = nullptr; (*p).x = 1;", null),
            ("Pair *p = NULL; if (p) p->set(); if (p != NULL && p->x) B;", "a"),
            ("Pair *p = NULL; if (!p) p = make(); p->set();", "a"),
            ("Pair *p = NULL; find(&p); p->set();", "a"),
        ]
        self.check(action(text, f"work(); {text} A;", ends, PAIR, says=(OUTSIDE, "")) for text, ends in rows)

    def test_a_loop_that_is_endless_for_some_values(self):
        fault = "a loop in the effect of transition 'act' in 'Top' never ends, or not within 20000 rounds"
        self.check(
            action(loop, loop + " n = 1; A;", f"a {fault}", "attribute int n {0}", script="go go")
            for loop in ["while (n == 1) {}", "int k = n; while (k != 0) k = 3 - k;"]
        )
        loops = ["for (int i = 0; i < 5; i++) i = 0;", "for (uint8_t i = 0; i < 300; i++) {}"]
        self.check(action(loop, loop + " A;", fault) for loop in loops)
        halving = "int k = n; while (k != 0) k /= 2; n = 9; A;"
        self.check([action("ends", halving, "a a", "attribute int n {0}", script="go go")])

    def test_an_incarnation_that_the_structure_does_not_know_of(self):
        model = "frame f\npart w W optional\n* -> S do {%s}\n" + ECHO
        self.check(
            capsule(text, model % text, None, says=("structure is not read", "stays empty"))
            for text in ["auto &r = w; f.incarnate(r);", "f.incarnate(Top::w);"]
        )

    def test_a_message_that_the_protocol_of_its_receiver_lacks(self):
        model = "port o sends m n\nport i takes m\nconnect o i\n* -> S do {o.n().send();}\nS -> S on i.* do {A;}"
        self.check([capsule("wildcard", model, None, says=("whose protocol lacks it", "cannot receive"))])


class Capsules(ReadingTest):
    def test_any_sender_may_share_the_thread_of_the_receiver(self):
        sender = "capsule %s\nport o sends m n\n* -> S do {o.%s().send();}\n"
        model = "capsule Top\nport i[2] takes m n\npart x X\npart y Y\nconnect i x.o\nconnect i y.o\n* -> S\n"
        model += "S -> M on i.m\nS -> N on i.n\n" + sender % ("X", "m") + sender % ("Y", "n")
        paths = self.files(model, PAPYRUS_RT, [], claim="AG (x.o!m -> AF y.o!n)")
        script = self.fcva("export", paths[0], "--with", paths[1], "--to", "aut", status=0).stdout
        self.assertIn("x.o!m y.o!n @N", runs(read_automaton(script), [], r"\.o!|Top@[MN]", 2))

    def test_a_cause_is_not_overtaken(self):
        model = "capsule Top\nport i[2] takes m n\npart x X\npart y Y\nconnect i x.o\nconnect i y.o\n"
        model += "connect x.k y.k\n* -> S\nS -> M on i.m\nS -> N on i.n\n"
        model += "capsule X\nport o sends m n\nport k sends go\n* -> S do {o.m().send(); k.go().send();}\n"
        model += "capsule Y\nport o sends m n\nport k takes go\n* -> S\nS -> T on k.go do {o.n().send();}\n"
        for tool in PAPYRUS_RT, RTIST:
            for claim in "AG !Top@N", "AG (y.o!n -> AF Top@M)":
                self.assertEqual(self.verdict(model, tool, [], claim, "may rest x@S & y@T"), "pass")

    def test_two_receivers_may_disagree_on_the_order(self):
        """Top takes n before m, and z takes m before n. No order of the four sends gives that."""
        model = "capsule Top\nport i[2] takes m n\nport r takes m\npart x X\npart y Y\npart z Z\nconnect r z.r\n"
        model += "connect i x.o\nconnect i y.o\nconnect z.i x.p\nconnect z.i y.p\n"
        model += "* -> S\nS -> M on i.m\nS -> N on i.n\nN -> Both on r.m\n"
        model += "capsule X\nport o sends m n\nport p sends m n\n* -> S do {o.m().send(); p.m().send();}\n"
        model += "capsule Y\nport o sends m n\nport p sends m n\n* -> S do {p.n().send(); o.n().send();}\n"
        model += "capsule Z\nport i[2] takes m n\nport r sends m\n* -> S\nS -> N on i.n\n"
        model += "S -> M on i.m do {r.m().send();}\n"
        self.assertEqual(self.verdict(model, PAPYRUS_RT, [], "AG !Top@Both"), "fail")

    def test_a_port_that_registers_by_itself(self):
        claim = "AF Top@Served"
        self.assertEqual(self.verdict(CLIENT % 's.registerSAP("clock");', PAPYRUS_RT, [AUTOMATIC], claim), "pass")
        self.assertEqual(self.verdict(CLIENT % 's.registerSAP("clock");', PAPYRUS_RT, [], claim), "fail")

    def test_what_would_not_be_bound_as_drawn(self):
        for text, says, *edits in [
            ('s.registerSAP("other");', "moves it to another service", AUTOMATIC),
            ('s.registerSPP("other");', "of the other kind"),
            ('auto &r = s; r.registerSAP("clock");', "structure is not read"),
            ("", "their protocols differ", setting("K.s.protocol", name="Other")),
            ("", "must be conjugated", ('type="K.s.protocol"', 'type="Top.s.protocol"')),
            ("", "is replicated", inside("K.s", element("upperValue", uml="LiteralInteger", value=2))),
        ]:
            self.assertIn(says, self.refusal(CLIENT % text, PAPYRUS_RT, edits))
        box = "capsule Top\nport p sends m\npart b Box\nconnect p b.q\n* -> S\n"
        box += "capsule Box\nport q takes m\npart w W\nconnect q w.p\n* -> S\n" + ECHO
        served = r'(xmi:id="Box.q"[^>]*) isService="false"', r"\1"
        self.assertIn("inside and outside", self.refusal(box, PAPYRUS_RT, [served]))

    def test_a_race_for_the_last_place_of_a_service(self):
        model = (CLIENT % "").replace("part k K", "part k[2] K")
        self.assertIn("ahead of a client", self.fcva("verify", self.files(model, PAPYRUS_RT, [])[0], status=1).stdout)

    def test_an_escape_among_the_controllers(self):
        self.write("Top.controllers", "Top = Main\nTop.k = \\\n  Main\n")
        self.assertIn("backslash", self.refusal(CLIENT % "", PAPYRUS_RT, []))

    def test_a_constructor_that_would_not_run(self):
        model = "capsule Top\npart x X\n* -> S\ncapsule X\noperation void X() {exit(1);}"
        self.stops_until_ignored("X", model, RTIST)

    def test_an_initial_value_that_would_not_be_computed(self):
        model = "capsule Top\npart x X\n* -> S\ncapsule X\noperation int f() {exit(1);}\nattribute int n {%s}"
        for text in ["(exit(1), 0)", "f()"]:
            self.stops_until_ignored("n", model % text, PAPYRUS_RT)
        self.assertEqual(self.verdict(model % "abs(2)", PAPYRUS_RT, [], "AF Top@S"), "pass")

    def test_an_observed_argument_that_may_match(self):
        model = "capsule Top\nattribute Pin pin\noperation void off(Pin p) {put(p, 0);}\n* -> S do {put(Motor, 1); %s}"
        for text, verdict in [("int p = Motor; put(p, 0);", "fail"), ("off(Motor);", "fail"), ("put(3, 0);", "fail"),
                              ("put(pin, 0);", "fail"), ("put(Led, 0);", "pass"), ("put(Pins::Motor, 0);", "fail"),
                              ("io::put(Motor, 0);", "fail"), ("put<int>(Motor, 0);", "fail"),
                              ("put(Motor, 0, true);", "fail"), ("put(Motor, 1, 0);", "pass")]:
            block = "observe put(Motor, level) as motor.level"
            self.assertEqual(self.verdict(model % text, PAPYRUS_RT, [], "AG !Top.motor.0", block), verdict, text)

    def test_an_observed_call_in_another_form(self):
        model, block = "capsule Top\n* -> S do {d[0].set(true); %s}", "observe d[0].set(v) as e.v"
        for text, says in [("d[f()].set(0);", "may be the observed"), ("get().set(0);", "may be the observed"),
                           ("d[0].set(2);", "a boolean in one call"), ("d[0].set();", "leaves out 'v'")]:
            self.assertIn(says, self.refusal(model % text, PAPYRUS_RT, [], block))
        self.assertEqual(self.verdict(model % "d[1].set(0);", PAPYRUS_RT, [], "AG !Top.e(!v)", block), "pass")

    def test_a_connector_to_the_own_port_of_a_replica(self):
        model = "capsule Top\npart b[2] Box\nport p[2] sends m\nconnect p b.q\n* -> S do {p.m().send();}\n"
        model += "capsule Box\nport q takes m\npart w W\nconnect q w.p\n"
        model += "capsule W\nport p takes m\n* -> S\nS -> D on p.m"
        for tool in PAPYRUS_RT, RTIST:
            self.assertEqual(self.verdict(model, tool, [], "AF b[0].w@D"), "pass")
            warnings = self.fcva("lint", self.write("drawn.uml", xmi(model, tool))).stderr
            self.assertEqual("checked as drawn" in warnings, tool == PAPYRUS_RT)

    def test_a_crash_before_the_first_state(self):
        self.assertEqual(self.verdict("capsule Top\n* -> S", PAPYRUS_RT, [], "AF Top@S", "may crash Top"), "fail")

    def test_a_pointer_that_is_followed_before_it_is_set(self):
        model = PAIR + "capsule Top\nport env takes go\nattribute Pair p\n* -> S do {%s}\nS -> S on env.go do {%s}"
        for first, later, fails in [("", "p->set(); p = make();", True), ("p = make();", "p->set();", False),
                                    ("", "p->set();", False)]:
            path = self.files(model % (first, later), PAPYRUS_RT, [applied("Ptr", "Top.p")])[0]
            self.assertEqual("null pointer" in self.fcva("export", path, "--to", "aut", status=0).stdout, fails)


def wire(key, lamp, **more):
    ends = [("Switch.out", "Room.switch"), ("Lamp.in", f"Room.{lamp}")]
    return element("ownedConnector", *(element("end", role=r, partWithPort=p) for r, p in ends), key=key, **more)


class Machines(ReadingTest):
    MODEL = "signal flip\nclass Switch\n* -> S do {%s}\nclass Lamp\nattribute int n {0}\n* -> Dark\nDark -> Lit on flip"
    PORTS = [inside("Switch", port("Switch", "out")), inside("Lamp", port("Lamp", "in", isBehavior="true"))]

    def room(self, aggregation="composite"):
        roles = [("switch", "Switch"), ("left", "Lamp"), ("right", "Lamp")]
        parts = (part("Room", name, type, aggregation) for name, type in roles)
        return self.PORTS + [added(packaged("Class", "Room", *parts, wire("wire", "left")))]

    def lit(self, text, *edits):
        claims = {lamp: f"AF {lamp}@Lit" for lamp in ("left", "right")}
        return [k for k, claim in claims.items() if self.verdict(self.MODEL % text, PLAIN, edits, claim) == "pass"]

    def test_a_way_is_followed_or_refused(self):
        self.assertEqual(self.lit("this->out.flip();", *self.room()), ["left"])
        for text in ["out[0].flip();", "getOut().flip();", "itsLamp->GEN(flip);"]:
            self.assertIn("no port or part that is known", self.refusal(self.MODEL % text, PLAIN, self.room()))

    def test_a_redefined_connector_is_gone(self):
        rewired = wire("rewired", "right", redefinedConnector="wire")
        heir = added(packaged("Class", "Hall", element("generalization", general="Room"), rewired))
        self.assertEqual(self.lit("out.flip();", *self.room(), heir), ["right"])

    def test_objects_that_would_not_run_as_drawn(self):
        model = self.MODEL % "flip();"

        def hall(*children, **more):
            lamp = element("ownedAttribute", *children, name="l", type="Lamp", aggregation="composite", **more)
            return added(packaged("Class", "Hall", lamp))

        self.stops_until_ignored("lowerValue", model, PLAIN, hall(element("lowerValue", uml="LiteralInteger")))
        self.assertEqual(self.verdict(model, PLAIN, [hall(upper=2, lower=2)], "AF l[1]@Lit"), "pass")
        self.stops_until_ignored("aggregation", model, PLAIN, *self.room("none"))
        self.stops_until_ignored("generalization", model + "\nclass Neon\nextends Lamp\noperation void f() {}", PLAIN)
        holder = inside("Room", part("Room", "l", "Lamp"))
        self.stops_until_ignored("Room", model + "\nclass Room\noperation void Room() {l.n = 1;}", PLAIN, holder)
        for text in ["reset(l);", "l.setN(1);"]:
            self.stops_until_ignored("l", model + "\nclass Room\n* -> S do {%s}" % text, PLAIN, holder)

    def test_an_association_with_two_objects(self):
        two = [element(tag, uml="LiteralInteger", value=2) for tag in ("lowerValue", "upperValue")]
        lamps = element("ownedAttribute", *two, key="lamps", name="lamps", type="Lamp", aggregation="shared")
        self.stops_until_ignored("aggregation", self.MODEL % "flip();", PLAIN, added(packaged("Class", "Hall", lamps)))

    def test_a_signal_from_code_and_from_the_border(self):
        ends = element("end", role="Room.wall"), element("end", role="Lamp.in", partWithPort="Room.left")
        border = inside("Room", port("Room", "wall"), element("ownedConnector", *ends, key="relay"))
        edits = *self.room(), border, setting("Lamp.transition1.0", port="Lamp.in")
        self.stops_until_ignored("wall", self.MODEL % "out.flip();", PLAIN, *edits)
        self.assertEqual(self.verdict(self.MODEL % "", PLAIN, edits, "AG !left@Lit"), "fail")

    def test_a_caller_waits(self):
        model = "signal ask\nclass Caller\n* -> S do {ask();}\nS -> Done\nclass Callee\noperation void ask()\n* -> S\n"
        model += "S -> T on ask"
        called = '"uml:SignalEvent"([^>]*) signal="ask"', r'"uml:CallEvent"\1 operation="Callee.ask()"'
        self.assertEqual(self.verdict(model, PLAIN, [], "AF[0,0] Caller@Done"), "pass")
        self.assertEqual(self.verdict(model, PLAIN, [called], "AF[0,0] Caller@Done"), "fail")

    def test_a_name_that_only_one_trigger_has_as_a_parameter(self):
        model = "signal x(int v) y\nmachine M\nattribute int v {3}\n* -> S do {x(1); y();}\nS -> T on x\n"
        self.assertEqual(self.verdict(model + "T -> Lit on x y if {v == 3}", PLAIN, [], "AG !M@Lit"), "fail")

    def test_a_label_in_the_wrong_place(self):
        model = "signal go\nmachine M\nattribute int x {0}\n* -> S\nS -> T on go"
        for name in ["go [x == 1]", "go / x = 1"]:
            self.stops_until_ignored("Trigger.name", model, PLAIN, setting("M.transition1.0", name=name))
        label = '<connector xmi:idref="M.transition1"><extendedProperties privatedata2="x == 1"/></connector>'
        extension = "</xmi:XMI>", element("xmi:Extension", element("connectors", label)) + "</xmi:XMI>"
        self.stops_until_ignored("extendedProperties", model, PLAIN, ARCHITECT, extension)
        for name, key, held in [
            ("extendedProperties", "M.transition1", '<labels mt="go /x = 1"/>'),
            ("extendedProperties", "M.transition1", '<labels mt="go [x / 2 == 1]"/>'),
            ("connectors", "absent", '<source xmi:idref="M:S"/><properties ea_type="StateFlow"/>'),
        ]:
            listed = f'<connectors><connector xmi:idref="{key}">{held}</connector></connectors>'
            extension = "</xmi:XMI>", f"<xmi:Extension>{listed}</xmi:Extension></xmi:XMI>"
            self.stops_until_ignored(name, model, PLAIN, ARCHITECT, extension)
