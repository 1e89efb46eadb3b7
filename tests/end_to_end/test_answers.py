"""What verify does so that its answer is of use as it stands: queues as long as needed, one claim at a time, rest
that is meant, one block for all that stops an import, and a terminal that shows the cause."""
import re

from diagrams import PLAIN, xmi
from imported import expand
from verifying import VerifyTest, respects_bounds

PAIR = """
    capsule Top
    part source Source
    part sink Sink
    connect source.p sink.p
    capsule Sink
    port p takes item
    * -> S
    take: S -> S on p.item
    capsule Source
    port p sends item
    timer t
"""
BURSTS = PAIR + "* -> S do {t.informEvery(1s);}\nS -> S on t.timeout do {for (int i = 0; i < %d; i++) p.item().send();}"
STEADY = BURSTS % 1
TESTERS = """
    capsule Top
    part tester[2] Tester
    capsule Tester
    timer t
    attribute int n {0}
    * -> Waiting do {t.informIn(1s);}
    Waiting -> Done on t.timeout do {n = rand() % 2;}
"""
# The gate drops the second request, and a clock ticks beside it.
GATE = """
    capsule Top
    part client Client
    part gate Gate
    part clock Clock
    connect client.p gate.p
    capsule Client
    port p sends ask takes answer
    timer t
    * -> S do {t.informEvery(20s);}
    S -> S on t.timeout do {p.ask().send();}
    S -> S on p.answer
    capsule Gate
    port p takes ask sends answer
    * -> Open
    Open -> Shut on p.ask do {p.answer().send();}
    capsule Clock
    timer t
    * -> S do {t.informEvery(1s);}
    S -> S on t.timeout
"""
CONTRACT = """
    component sink { guarantee Calm: never dropped }
    component source {
      guarantee Early: AF[0,1s] p!item
      guarantee Never: never p!item
    }
    system { require Live: deadlock free }
"""


def verdicts(answer):
    return {result["name"]: result.get("verdict") for result in answer["results"]}


class AnswerTest(VerifyTest):
    def verify(self, model, *more, **options):
        return super().verify(expand(model), *more, **options)

    def terminal(self, model, requirements="model {}", *options, status=None):
        files = self.write("model.uml", xmi(expand(model))), self.write("model.cctl", requirements)
        done = self.fcva("verify", *files, "--threads", 1, "--no-cache", *options, status=status)
        return done.stderr + done.stdout


class Queues(AnswerTest):
    def test_a_queue_has_the_places_that_a_burst_needs(self):
        for burst, places in (8, 8), (9, 16), (40, 64):
            answer = self.verify(BURSTS % burst)
            self.assertEqual(set(verdicts(answer).values()), {"pass"})
            self.assertEqual(answer["model"]["options"]["queue"], places)

    def test_a_given_length_stays(self):
        self.assertEqual(verdicts(self.verify(BURSTS % 9, options=["--queue", 8]))["Bounds"], "fail")

    def test_a_report_records_the_places(self):
        self.terminal(BURSTS % 9, "model {}", "--report", "out", status=0)
        self.assertIn("--queue 16", (self.folder / "out/report.json").read_text())
        self.fcva("audit", "out", status=0)

    def test_only_endless_growth_fails(self):
        answer = self.verify(STEADY, "model { takes sink.take : 2s }", ["--scheduler", "free"])
        self.assertEqual(verdicts(answer), {"Deadlock": "pass", "Timelock": "fail", "Bounds": "fail"})
        self.assertEqual(answer["model"]["options"]["queue"], 8)
        self.assertIn("grows without end", answer["results"][2]["counterexample"]["explanation"][0])

    def test_an_assumption_can_bound_the_growth(self):
        model = PAIR.replace("part sink", "port env takes go\npart sink")
        model = model.replace("connect", "connect env source.e\nconnect")
        model += "port e takes go\n* -> S\nS -> S on e.go do {p.item().send();p.item().send();p.item().send();}"
        self.assertFalse(respects_bounds(self.verify(model)))
        few = "AG [source.e?go] AG [source.e?go] AG [source.e?go] AG [source.e?go] AG !source.e?go"
        answer = self.verify(model, f"system {{ assume Few: {few}\nrequire Time: timelock free }}")
        self.assertEqual((respects_bounds(answer), answer["model"]["options"]["queue"]), (True, 16))

    def test_deadlock_is_decided_before_a_fault(self):
        model = "capsule Top\ntimer t\nattribute int n {0}\n* -> S do {t.informIn(1s);}\nS -> T on t.timeout do {%s}"
        faulty, either = "assert(n == 1);", "if (rand() % 2) assert(n == 1);"
        live = "system { require Live: deadlock free }"
        result = self.verify(model % faulty, live)["results"][0]
        self.assertEqual((result["verdict"], result["before_fault"]), ("pass", True))
        self.assertIn("UP TO THE FAULT", self.terminal(model % faulty, live, status=3))
        self.assertEqual(verdicts(self.verify(model % either, live)), {"Live": "fail"})


class Only(AnswerTest):
    def test_a_claim(self):
        self.assertEqual(verdicts(self.verify(STEADY, CONTRACT, ["--only", "Early"])), {"Early": "pass"})
        self.assertEqual(verdicts(self.verify(STEADY, options=["--only", "Bounds"])), {"Bounds": "pass"})

    def test_a_component_whatever_overflows_elsewhere(self):
        slow = CONTRACT + "model { takes sink.take : 2s }"
        answer = self.verify(STEADY, slow, ["--only", "source", "--scheduler", "free"])
        self.assertEqual(verdicts(answer), {"Early": None, "Never": None})
        self.assertEqual([result["local"] for result in answer["results"]], ["pass", "fail"])
        self.terminal(STEADY, slow, "--only", "source", status=1)
        self.terminal(STEADY, slow, "--only", "sink", status=0)

    def test_a_fault_of_its_own_is_no_pass(self):
        model = "capsule Top\nport p takes go\nattribute int n {0}\n* -> S\nS -> T on p.go do {assert(n == 1);}"
        text = self.terminal(model, "component Top { guarantee Stays: never @T }", "--only", "Top", status=3)
        self.assertIn("a bound of its own", text)

    def test_time_that_stops_is_no_pass(self):
        script = """channel req, ack, x
            P = req -> D(%d).x -> ack -> P
            component s = (P [| {x} |] %s) inputs {req} outputs {ack, x}"""
        for delay in 1, 10**9:
            claims = self.write("s.cctl", f"component s {{ guarantee G: AG (req -> AF[0,{delay}] (x | ack)) }}")
            for partner, local in ("STOP", "unknown"), ("RUN({x})", "pass"):
                model = self.write("s.cspt", script % (delay, partner))
                answer = self.answer("verify", model, claims, "--only", "s", "--threads", 1, "--no-cache")
                self.assertEqual(answer["results"][0]["local"], local)

    def test_an_assumption_that_is_left_out(self):
        model = "capsule Top\nport p takes go\n* -> S\nS -> T on p.go\nT -> T on p.go"
        claims = """component Top { assume Comes: AF p?go
            guarantee Gets: AF @T
            guarantee May: EG @S | EG !@T
            guarantee Order: p?go precedes @T }"""
        answer = self.verify(model, claims, ["--only", "Top", "--tick", "1s"])
        self.assertEqual([result["local"] for result in answer["results"]], ["unknown", "unknown", "pass"])

    def test_what_it_refuses(self):
        self.assertIn("did you mean 'Early'", self.terminal(STEADY, CONTRACT, "--only", "Erly", status=2))
        self.assertIn("does not go with", self.terminal(STEADY, CONTRACT, "--only", "Live", "--report", "r", status=2))


class Rest(AnswerTest):
    def deadlock(self, model, block, **options):
        return self.verify(model, f"model {{\n{block}\n}}", **options)["results"][0]

    def test_conditions(self):
        for block, verdict in {
            "may rest tester@Done": "pass",
            "may rest true": "pass",
            "may rest !tester@Waiting": "pass",
            "may rest !tester@Done\nmay rest tester@Done\nmay crash tester[0]": "fail",
            "may rest tester[0]@Waiting": "fail",
            "may rest not (tester[0]@Waiting or tester[1]@Waiting)": "pass",
            "may rest tester@Done & tester[1].n == 1": "fail",
            "may rest tester[1].n == 1\nmay rest !(tester[1].n != 0) && tester@Done": "pass",
            "may rest tester@Done\nmay crash tester[0]": "fail",
        }.items():
            with self.subTest(block):
                self.assertEqual(self.deadlock(TESTERS, block)["verdict"], verdict)

    def test_the_suggested_line_works(self):
        said = self.deadlock(TESTERS, "")["counterexample"]["explanation"][0]
        line = re.fullmatch(r"The system comes to rest\..* model \{ (may rest .*) \}", said)[1]
        self.assertEqual(set(line[len("may rest ") :].split(" & ")), {"tester[0]@Done", "tester[1]@Done"})
        self.assertEqual(self.deadlock(TESTERS, line)["verdict"], "pass")

    def test_ending_stays_no_deadlock(self):
        ending = "machine M\nfinal F\n* -> S\nS -> F on after{1}\nS -> T on after{1}"
        self.assertEqual(self.deadlock(ending, "may rest M@T", tool=PLAIN)["verdict"], "pass")
        self.assertEqual(self.deadlock(ending, "may rest M@S", tool=PLAIN)["verdict"], "fail")
        self.assertEqual(self.deadlock(TESTERS + "state Done entry {exit(0);}", "may rest false")["verdict"], "pass")

    def test_mistakes(self):
        for line, said in {
            "may rest": "cannot be read",
            "may rest tester@Don": "did you mean 'Done'",
            "may rest tester[0].t?timeout": "is no state",
            "may rest tester@Done &": "is no state",
            "may rest nobody@Done": "no instance",
        }.items():
            self.assertIn(said, self.terminal(TESTERS, f"model {{\n{line}\n}}", status=2))


class Messages(AnswerTest):
    def test_one_run_gives_one_block(self):
        model = """
            capsule Top
            port p[2] sends a
            timer t
            * -> S
            one: S -> T on t.timeout do {hand(this);}
            state S entry {t.informIn(1s);}
            state T entry {t.informIn(1s);}
            two: T -> S on t.timeout do {p.a().send(LEVEL);}
        """
        text = self.terminal(model, status=2)
        lines = re.search(r"would settle them all:\n +model \{(.*?)\n +\}", text, re.S)[1]
        self.assertEqual(re.findall(r"replace Top\.(\w+)\.effect", lines), ["one", "two"])
        self.terminal(model, "model {%s\n}" % lines.replace("...", ""), status=0)

    def test_like_warnings_are_counted(self):
        model = "capsule Top\nport p takes go\n* -> S0\n" + "".join(
            f"S{k} -> S{(k + 1) % 9} on p.go do {{blink{k}();}}\n" for k in range(9)
        )
        text = self.terminal(model)
        self.assertEqual(text.count("outside code is assumed"), 3)
        self.assertIn("6 more warnings like these", text)
        self.assertEqual(self.terminal(model, "model {}", "--verbose").count("outside code is assumed"), 9)

    def test_a_run_shows_its_cause_and_no_bystander(self):
        claim = "system { require Served: AG (client.p!ask -> AF[0,30s] client.p?answer) }"
        run = self.terminal(GATE, claim, status=1).split("Warnings about")[0]
        self.assertIn("gate drops p?ask", run)
        self.assertNotIn("clock.t?timeout", run)
        self.assertRegex(run, r"unrelated: \d+ steps of clock")
        self.assertIn("clock.t?timeout", self.terminal(GATE, claim, "--verbose"))

    def test_folding_keeps_what_happens_once(self):
        model = """
            capsule Top
            port env sends warn
            timer t
            attribute int n {0}
            * -> S do {t.informEvery(1s);}
            S -> S on t.timeout if {return n < 90;} do {if (++n == 45) env.warn().send();}
            S -> Bad on t.timeout if {return n == 90;}
        """
        run = self.terminal(model, "system { require Good: never Top@Bad }", status=1).split("Warnings about")[0]
        self.assertIn("45 s | Top.env!warn", run)
        self.assertLess(len(run.splitlines()), 40)

    def test_a_guess_reads_the_right_way_round(self):
        model = """
            capsule Top
            port env takes go sends a
            * -> S
            S -> S on env.go do {try { risky(); } catch (...) { A; }}
        """
        self.assertRegex(self.terminal(model, "system { require Quiet: never Top.env!a }"), r"risky\(\) throws = true")

    def test_a_loop_in_no_time_is_shown_as_one(self):
        model = """
            capsule Top
            part a Echo
            part b Echo
            connect a.out b.in
            connect b.out a.in
            capsule Echo
            port out sends ping
            port in takes ping
            * -> S do {out.ping().send();}
            S -> S on in.ping do {out.ping().send();}
        """
        run = self.verify(model, options=["--latency", 0])["results"][1]["counterexample"]
        loop = {step["about"]["name"] for step in run["steps"][run["loop_start"] :] if "about" in step}
        self.assertLessEqual({"a.out!ping", "b.in?ping", "b.out!ping", "a.in?ping"}, loop)
        self.assertIn("with no time passing", self.terminal(model, "model {}", "--latency", 0, "--report", "out"))
        self.fcva("audit", "out", status=0)

    def test_an_unknown_says_what_grew(self):
        model = """
            capsule Top
            part meter[3] Meter
            capsule Meter
            port p takes go sends a
            timer t
            attribute int sum {0}
            * -> S do {t.informEvery(1s);}
            S -> S on t.timeout do {sum = (sum * 3 + rand() % 3) % 60000; if (sum == 7) p.a().send();}
        """
        answer = self.verify(model, "system { require Calm: AG EF meter[0]@S }", ["--memory", "12M"])
        self.assertEqual(answer["results"][0]["verdict"], "unknown")
        self.assertIn("range Meter.sum : LOW..HIGH", answer["results"][0]["reason"])
        self.assertIn("replicate Top.meter : 2", answer["results"][0]["reason"])


class TimerLines(AnswerTest):
    MODEL = """
        capsule Top
        part a A
        capsule A
        timer t
        timer u
        * -> S do {int r = rand() % 9; t.informIn(UMLRTTimespec(r, 0)); u.informIn(UMLRTTimespec(0, 500));}
        S -> S on t.timeout u.timeout
    """

    def test_a_line_gives_a_duration_or_its_limits(self):
        for block, t, u in [("timer a.t : 3s\ntimer A.u : 1s", "3s,3s", "1s,1s"),
                            ("timer Top : 2s..5s", "2s,5s", "2s,2s"),
                            ("timer Top : 2s..5s\ntimer a.u : 7s", "2s,5s", "7s,7s")]:
            self.expect(self.MODEL, {f"AF[{t}] a.t?timeout": "pass", f"AF[{u}] a.u?timeout": "pass"}, block)
        self.expect(self.MODEL, {"AF[2s,4s] a.t?timeout": "fail"}, "timer Top : 2s..5s")
        self.assertIn("names no timing port", self.terminal(self.MODEL, "model { timer a.v : 1s }", status=2))


class Lines(AnswerTest):
    def test_a_number_that_each_stage_changes_needs_no_limit(self):
        model = """
            capsule Top
            port out sends item(int n)
            part first Stage
            part second Stage
            connect out first.from
            connect first.to second.from
            * -> S do {out.item(100).send();}
            capsule Stage
            port from takes item(int n)
            port to sends item(int n)
            * -> S
            S -> S on from.item do {to.item(n - 1).send();}
        """
        self.expect(model, {"AF second.from?item(n == 99)": "pass"})
        self.fcva("verify", "model.uml", "model.cctl", "--threads", 1, "--report", "out", status=0)
        self.assertFalse([path for path in (self.folder / "out").rglob("*.cspt") if "fault_" in path.read_text()])
