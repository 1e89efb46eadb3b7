"""What a user adds to an imported model, by options and the model block, and what verify says with no requirements."""
from diagrams import PAPYRUS_RT, xmi
from verifying import VerifyTest, respects_bounds

SERVICE = """
    capsule Top
    part client Client
    part server Server
    connect client.p server.p
    capsule Client
    port p sends ask(int n) takes answer
    timer t
    attribute int count {0}
    * -> Idle do {t.informEvery(UMLRTTimespec(0, 10000000));}
    Idle -> Waiting on t.timeout do {count = (count + 1) % 3; p.ask(count).send();}
    Waiting -> Idle on p.answer
    capsule Server
    port p takes ask(int n) sends answer
    * -> Ready
    serve: Ready -> Ready on p.ask do {digitalWrite(Motor, n); p.answer().send();}
"""
ANSWERED = "AG (client.p!ask -> AF[0,0] client.p?answer)"
FASTEST, SLOWEST = (f"{end} delay from client.p!ask to client.p?answer" for end in ("min", "max"))


class ModelBlock(VerifyTest):
    def test_names_of_payloads_and_attributes(self):
        self.expect(
            SERVICE,
            {
                ANSWERED: "pass",
                "AG (server.p?ask(n == 2) -> client.count != 0)": "pass",
                "AG !server.p?ask(n == 2)": "fail",
                "AG (client.count < 2)": "fail",
            },
        )

    def test_names_of_replicas_and_port_indices(self):
        self.expect(
            """
            enum Mode Off On
            capsule Top
            part hub Hub
            part lamp[2] Lamp
            connect hub.out lamp.p
            capsule Hub
            port out[2] sends go(Mode m)
            * -> A do {out.go(On).sendAt(1);}
            capsule Lamp
            port p takes go(Mode m)
            attribute Mode mode {Off}
            * -> Dark
            Dark -> Lit on p.go do {mode = m;}
            """,
            {
                "AG !hub.out[0]!go": "pass",
                "AG !hub.out[1]!go(m == On)": "fail",
                "AG !lamp.p?go": "fail",
                "AG !lamp[0]@Lit": "pass",
                "AG (lamp[0].mode == Off)": "pass",
                "AF lamp[1].mode == On": "pass",
                "forall i : {0..1} . AG (lamp[i].mode == On -> lamp[i]@Lit)": "pass",
                "forall i : {0..1} . AG !hub.out[i]!go": "fail",
            },
        )

    def test_takes_by_each_name_of_a_transition(self):
        for name in ("server.serve", "Server.serve", "server.Ready->Ready", "server.Ready.ask", "server.Ready.p.ask"):
            self.expect(SERVICE, {FASTEST: 2, SLOWEST: 3}, f"takes {name} : 2ms..3ms")

    def test_latency_of_one_instance(self):
        self.expect(SERVICE, {FASTEST: 1, SLOWEST: 2}, "latency server : 1ms..2ms")

    def test_replace_over_several_lines(self):
        self.expect(
            SERVICE,
            {ANSWERED: "fail", "AG !server.p!answer": "fail"},
            'replace server.serve.effect with\n "if (n != 0) // all but one"\n "p.answer().send();"',
        )

    def test_observe(self):
        self.expect(
            SERVICE,
            {
                "AG (client.p!ask(n == 2) -> AF[0,0] server.motor.level(level == 2))": "pass",
                "AG !server.motor.2": "fail",
                "AG !server.motor.7": "pass",
            },
            "observe digitalWrite(Motor, level) as motor.level",
        )

    def test_the_assumptions_say_what_is_not_covered(self):
        for model, tool, block, text in [
            (SERVICE, PAPYRUS_RT, "", "Every assignment to threads is covered"),
            (SERVICE, PAPYRUS_RT, "takes server : 1ms", "has a processor when it needs one"),
        ]:
            answer = self.verify(model, f"model {{\n{block}\n}}\nsystem {{ require Live: deadlock free }}", tool=tool)
            self.assertIn(text, str(answer))

    def test_a_long_count_that_ends_is_no_overflow(self):
        for start, step in [
            ("n = 120;", "if (n > 0) n--; else n = 120;"),
            ("n = 120;", "if (--n == 0) n = 120;"),
            ("most = 100; n = 0;", "if (++n >= most) n = 0;"),
        ]:
            model = f"""
                capsule Top
                port env takes go sends a
                attribute int n
                attribute int most
                * -> S do {{{start}}}
                S -> S on env.go do {{{step} if (n == 1) env.a().send();}}
                """
            self.assertTrue(respects_bounds(self.verify(model)), step)

    def test_a_rendezvous_has_no_latency(self):
        answer = self.verify(SERVICE, options=("--queue", 0, "--latency", "0..1ms"))
        self.assertIn("a latency delays only timeouts", str(answer))

    def test_crash(self):
        self.expect(
            SERVICE,
            {ANSWERED: "fail", "AG (server.crash -> AG !(server@Ready | server.p!answer))": "pass"},
            "may crash server",
        )

    def test_loss(self):
        self.expect(
            SERVICE,
            {
                ANSWERED: "fail",
                "AG (server.p?ask -> AF[0,0] client.p?answer)": "pass",
                "AG !client.lost": "fail",
                "AG !server.lost": "pass",
            },
            "may lose client.p.ask",
        )

    def test_a_range_bounds_an_unknown_value(self):
        self.expect(
            SERVICE.replace("(count + 1) % 3", "sensor()"),
            {"AG !server.p?ask(n == 5)": "fail", "AG !server.p?ask(n == 6)": "pass"},
            "range client.count : 0..5",
        )

    def test_a_range_is_checked_and_not_assumed(self):
        for high, holds in ((1, False), (2, True)):
            answer = self.verify(
                SERVICE, f"model {{ range client.count : 0..{high} }}\n" "system { require R: AG (client.count >= 0) }"
            )
            self.assertIs(respects_bounds(answer), holds)

    def test_a_line_that_does_nothing_is_an_error(self):
        self.write("model.uml", xmi(SERVICE))
        for line, message in (
            ("takes server.sleep : 1ms", "names no transition"),
            ("may crash sever", "'server'"),
            ("takes server.serve : 3", "has no unit"),
            ("range client.count : 3..1", "write it like"),
            ('replace server.Ready.effekt with ""', "names no code"),
            ("may fail server", "no such"),
            ("may lose server.p.ask", "names no port"),
            ("observe beep() as beep", "names no call"),
        ):
            self.write("model.cctl", f"model {{\n{line}\n}}")
            self.assertIn(message, self.fcva("import", "model.uml", "model.cctl", status=2).stderr)


TWO_TIMERS = """
    capsule Top
    timer fast
    timer slow
    * -> A do {fast.informEvery(UMLRTTimespec(0, %d)); slow.informIn(UMLRTTimespec(60, 0));}
    A -> A internal on fast.timeout
    A -> B on slow.timeout
"""


class Options(VerifyTest):
    def test_latency(self):
        self.expect(SERVICE, {FASTEST: 2, SLOWEST: 4}, options=["--latency", "1ms..2ms"])

    def test_without_queues_a_send_is_a_take(self):
        self.expect(SERVICE, {"AG (client.p!ask -> server.p?ask)": "pass"}, options=["--queue", 0])
        self.expect(SERVICE, {"AG (client.p!ask -> server.p?ask)": "fail"})

    def test_one_scheduler_ends_a_step_before_the_next(self):
        for scheduler, verdict in (("single", "pass"), ("free", "fail")):
            self.expect(SERVICE, {"AG (server.p?ask -> client@Waiting)": verdict}, options=["--scheduler", scheduler])

    def test_timers(self):
        model = "capsule Top\n timer t\n * -> A do {%s}" % ("t.informIn(UMLRTTimespec(1, 0));" * 2)
        for timers, holds in ((1, False), (2, True)):
            self.assertIs(respects_bounds(self.verify(model, options=["--timers", timers])), holds)

    def test_ten_milliseconds_beside_a_minute(self):
        self.expect(TWO_TIMERS % 10_000_000, {"max delay from Top@A to Top@B": 6000})

    def test_a_tick_makes_intervals(self):
        self.expect(
            "capsule Top\n timer t\n * -> A do {t.informIn(UMLRTTimespec(2, 1));}\n A -> B on t.timeout",
            {"min delay from Top@A to Top@B": 2, "max delay from Top@A to Top@B": 3},
            options=["--tick", "1s"],
        )

    def test_bad_values(self):
        self.write("model.uml", xmi(SERVICE))
        for option, value in (
            ("--queue", "-1"),
            ("--timers", "0"),
            ("--latency", "2ms..1ms"),
            ("--tick", "0"),
            ("--scheduler", "fair"),
        ):
            self.assertIn(option, self.fcva("import", "model.uml", option, value, status=2).stderr)


TICKER = """
    capsule Ticker
    port p sends tick
    timer t
    * -> On do {t.informEvery(UMLRTTimespec(1, 0));}
    On -> On on t.timeout do {p.tick().send();}
"""


class Findings(VerifyTest):
    def findings(self, model, **options):
        return {(each["message"], "counterexample" in each) for each in self.verify(model, **options)["findings"]}

    def listeners(self, machine):
        return self.findings(
            "capsule Top\n part ticker Ticker\n part ear Ear\n connect ticker.p ear.p"
            + TICKER
            + "capsule Ear\n port p takes tick tack\n * -> A\n"
            + machine
        )

    def test_a_sound_model_has_none(self):
        self.assertEqual(self.findings(SERVICE), set())

    def test_a_capsule_gets_stuck(self):
        self.assertEqual(
            self.listeners("A -> B on p.tick\n B -> C on p.tack\n C -> A on p.tick"),
            {
                ("ear can take a message that triggers nothing, and drop it.", True),
                ("ear never reaches its state C.", False),
                ("ear never takes its transition t2.", False),
                ("ear can get stuck for good while other capsules go on.", True),
            },
        )

    def test_a_capsule_never_starts(self):
        self.assertIn(
            ("ear is stuck for good in its first state while other capsules go on.", True),
            self.listeners("A -> B on p.tack\n B -> A on p.tick"),
        )

    def test_capsules_halt_beside_an_unrelated_one(self):
        model = SERVICE.replace("p.answer().send();", "").replace("part server", "part ticker Ticker\n part server")
        found = self.findings(model + TICKER)
        self.assertIn(("client can get stuck for good while other capsules go on.", True), found)
        self.assertEqual([message for message, _ in found if message.startswith(("server", "ticker"))], [])

    def test_what_no_instance_does_is_said_once(self):
        self.assertEqual(
            self.findings("capsule Top\n part w[3] Worker\ncapsule Worker\n * -> A\n state B"),
            {("No Worker ever reaches its state B.", False)},
        )

    def test_a_limit_is_owned_up_to(self):
        found = self.findings(SERVICE.replace("% 3", "% 3; p.ask(0).send()"), options=["--queue", 1])
        self.assertTrue(any("may have been missed" in message for message, _ in found), found)
