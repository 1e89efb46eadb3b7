"""An imported model means nanoseconds, whatever ticks it is searched on."""
import collections
import random
import re

from diagrams import PAPYRUS_RT, PLAIN, RTIST, xmi
from imported import SCALE, expand
from verifying import VerifyTest

PRESSES = expand(
    """capsule Top
    port env takes press
    timer t
    attribute int n {0}
    * -> Run do {t.informEvery(3s);}
    Run -> Run internal on t.timeout do {n = 0;}
    Run -> Run internal on env.press if {return n < 2;} do {n++;}
    Run -> Overrun on env.press if {return n >= 2;}
    Overrun -> Overrun on env.press t.timeout"""
)
# Only timeouts that fall due together can come in either order, and so lead to Met.
PHASES = expand(
    """capsule Top
    port env takes go
    timer t
    timer u
    * -> Idle do {t.informEvery(1s);}
    Idle -> A on env.go do {u.informEvery(1s);}
    A -> T on t.timeout
    A -> U on u.timeout
    T -> U on u.timeout
    U -> T on t.timeout
    T -> Met on t.timeout
    U -> Met on u.timeout"""
)
RELAY = """capsule A
    port p sends ping
    * -> Done do {p.ping().send();}
    capsule B
    port p takes ping
    * -> Wait
    Wait -> Got on p.ping
    capsule Top
    part a A
    part b B
    connect a.p b.p"""
CHAIN = expand(
    """capsule A
    port p sends ping
    timer t
    * -> Idle do {t.informIn(1s);}
    Idle -> Done on t.timeout do {p.ping().send();}
    capsule R
    port i takes ping
    port o sends ping
    * -> Wait
    Wait -> Wait on i.ping do {o.ping().send();}
    capsule B
    port p takes ping
    * -> Wait
    Wait -> Got on p.ping
    capsule Top
    part a A
    part r R
    part b B
    connect a.p r.i
    connect r.o b.p"""
)
PROMPT = """system { require Prompt: AG (a.t?timeout -> AF[0,10ms] b@Got)
    require Can: EF b@Got
    require Wrong: never b@Got }"""
HOUR = expand(
    """capsule Top
    timer t
    timer u
    * -> Early do {t.informIn(UMLRTTimespec(0, 3000)); u.informIn(3600s);}
    Early -> Waiting on t.timeout
    Waiting -> Late on u.timeout"""
)
PARTS = 4  # nanoseconds in the divisor of a random model


def verdicts(answer):
    return {result["name"]: result.get("value_text", result["verdict"]) for result in answer["results"]}


def random_case(chance):
    """A diagram and requirements, in which `<3>` stands for three times the divisor."""

    def time(least=1):
        return f"<{chance.randint(least, 2)}>"

    lines = ["capsule Top", "port env takes go sends a b", "timer t", "timer u"]
    lines.append(f"* -> S0 do {{t.informEvery({time()});}}")
    for state in range(3):
        start = f"u.informIn({time()});" * (state == 0)
        lines.append(f"S{state} -> S{state + 1} on {'env.go' if state == 0 else 'u.timeout'} do {{{start}}}")
    lines[-1] = f"S2 -> S{chance.choice([0, 0, 3])} on {chance.choice(['env.go', 't.timeout'])} do {{env.b().send();}}"
    lines += [f"S{state} -> S{state} internal on t.timeout do {{env.a().send();}}" for state in (0, 1)]
    lines.append(f"S3 -> S{chance.choice([0, 3])} on t.timeout")

    def atom():
        return chance.choice(["Top.env?go", "Top.env!a", "Top.env!b", "Top.u?timeout", "Top@S0", "Top@S1", "Top@S2"])

    def bound():
        low = chance.randint(0, 1)
        return f"[<{low}>,<{low + chance.randint(0, 2)}>]"

    shapes = [
        lambda: f"AG ({atom()} -> AF{bound()} {atom()})",
        lambda: f"AG ({atom()} -> AG{bound()} !{atom()})",
        lambda: f"AG ({atom()} -> A[!{atom()} {chance.choice('UWR')}{bound()} {atom()}])",
        lambda: f"AG ({atom()} -> (AF{bound()} {atom()} | AF{bound()} {atom()}))",
        lambda: f"AG ({atom()} -> EF{chance.choice(['', bound()])} {atom()})",
        lambda: f"EF ({atom()} & {chance.choice('AE')}G{bound()} !{atom()})",
        lambda: f"AG ({atom()} -> AX[{time()}] !Top@S1)",
        lambda: f"Top@S{chance.randint(1, 2)} lasts at {chance.choice(['least', 'most'])} {time()}",
    ]
    claims = [f"require R{index}: {shape()}" for index, shape in enumerate(chance.sample(shapes, 5))]
    claims += [f"query Q: {chance.choice(['min', 'max'])} delay from Top.env?go to {atom()}"]
    claims += [f"assume Slow: AG [Top.env?go] AG[0,{time()}] !Top.env?go"] * (chance.random() < 0.3)
    return "\n".join(lines), "system {\n" + "\n".join(claims) + "\nrequire Live: deadlock free\n}"


class Ticks(VerifyTest):
    def test_the_environment_acts_between_ticks(self):
        for gap, verdict, tick in ("1s", "fail", "500 ms"), ("2s", "pass", "1 s"), ("1500ms", "pass", "1500 ms"):
            claims = f"""system {{ assume Slow: AG [Top.env?press] AG[0,{gap}] !Top.env?press
                require Safe: never Top@Overrun }}"""
            answer = self.verify(PRESSES, claims)
            self.assertEqual(verdicts(answer)["Safe"], verdict)
            self.assertEqual(answer["model"]["tick"]["text"], tick)
        answer = self.verify(PRESSES, claims, ["--tick", "500ms"])
        self.assertEqual(verdicts(answer)["Safe"], "pass")
        self.assertIn("multiples of 500 ms", " ".join(answer["model"]["assumptions"]))

    def test_a_component_alone_has_inputs_between_ticks(self):
        for gap, local in ("1s", "fail"), ("2s", "pass"), ("1500ms", "pass"):
            claims = f"""component Top {{ assume Slow: AG [env?press] AG[0,{gap}] !env?press
                guarantee Safe: never @Overrun }}"""
            self.assertEqual(self.verify(PRESSES, claims, ["--only", "Top"])["results"][0]["local"], local)

    def test_assumptions_can_contradict_each_other_between_ticks_only(self):
        # Only presses between whole seconds lead to Late. One just before its alarm leaves no time for the answer.
        model = expand(
            """capsule Top
            port env takes press sends alarm
            timer t
            timer u
            attribute int n {0}
            * -> Run do {t.informIn(3s);}
            Run -> Run internal on env.press if {return n < 2;} do {n++;}
            Run -> Late on env.press if {return n >= 2;} do {u.informIn(2s);}
            Run -> Done on t.timeout
            Late -> Late internal on env.press t.timeout
            Late -> Done on u.timeout do {env.alarm().send();}
            Done -> Done internal on env.press t.timeout"""
        )
        claims = """system { assume Slow: AG [Top.env?press] AG[0,1s] !Top.env?press
            assume Prompt: AG (Top.env!alarm -> AF[0,1s] Top.env?press)
            require Time: timelock free }"""
        for options, verdict in ([], "fail"), (["--tick", "500ms"], "fail"), (["--tick", "1s"], "pass"):
            self.assertEqual(verdicts(self.verify(model, claims, options))["Time"], verdict)
        self.assertEqual(verdicts(self.verify(model, claims.replace("AF[0,1s]", "AF[0,2s]")))["Time"], "pass")
        alone = claims.replace("system", "component Top").replace("Top.", "")
        alone = alone.replace("require Time: timelock free", "guarantee Soon: AG (@Late -> AF[0,2s] @Done)")
        for deadline, local in ("1s", "unknown"), ("2s", "pass"):
            answer = self.verify(model, alone.replace("AF[0,1s]", f"AF[0,{deadline}]"), ["--only", "Top"])
            self.assertEqual([each["local"] for each in answer["results"] if each["name"] == "Soon"], [local])

    def test_an_assumption_that_asks_more_between_ticks_proves_no_progress_and_no_delay(self):
        # On ticks of 4 ns a press every 8 ns meets Often. Seen from 5 ns after a press, none is in the window.
        model = """capsule Top
            port env takes press
            timer t
            * -> Run do {t.informEvery(UMLRTTimespec(0, 8));}
            Run -> Run internal on env.press t.timeout"""
        often = "system { assume Often: AG AF[4ns,8ns] Top.env?press\n"
        slow = "assume Slow: AG [Top.env?press] (AG[0,4ns] !Top.env?press & AF[8ns,8ns] Top.env?press)\n"
        for claim in (
            slow + "require R: timelock free }",
            slow + "require R: deadlock free }",
            "query R: max delay from Top.t?timeout to Top.env?press }",
        ):
            found, exact, coarse = (verdicts(self.verify(model, often + claim, options))["R"]
                                    for options in ([], ["--tick", "1ns"], ["--tick", "4ns"]))
            self.assertNotEqual(coarse, exact, claim)
            self.assertIn(found, (exact, "unknown"), claim)

    def test_timers_can_be_out_of_phase(self):
        self.expect(PHASES, {"AG EF Top@Met": "fail", "EF Top@Met": "pass"})
        self.expect(PHASES, {"AG EF Top@Met": "pass"}, options=["--tick", "1s"])

    def test_a_window_can_be_missed_on_both_sides(self):
        claim = "AG (Top.env?go -> AF[1s,1s] Top.t?timeout)"
        self.expect(PHASES, {claim: "fail"})
        self.expect(PHASES, {claim: "pass"}, options=["--tick", "1s"])

    def test_a_quotient_is_not_rounded(self):
        self.expect(PRESSES, {"AG[0,15s / 6] !Top.t?timeout": "pass"})

    def test_time_without_units_is_divided_too(self):
        model = "signal go\nmachine M\n* -> A\nA -> B on go\nA -> C on after{2}\nB -> D on after{1}"
        claims = "system { assume Late: AG[0,0] !M?go\n require Slow: AX[2] !M@D\n require Early: AG[0,1] !M@C }"
        # After a `go` at 0.5, the machine is in D before the time becomes 2.
        answer = self.verify(model, claims, tool=PLAIN)
        self.assertEqual(verdicts(answer), {"Late": "assumed", "Slow": "fail", "Early": "pass"})
        self.assertEqual(answer["model"]["tick"], {"units": 0.5, "text": "0.5"})

    def test_no_requirement_decides_the_latency(self):
        claims = """system { require Soon: AF[0,1h] b@Got
            require Ever: AF b@Got
            query Q: max delay from a.p!ping to b@Got }"""
        answer = self.verify(RELAY, claims)
        self.assertEqual(verdicts(answer), {"Soon": "unknown", "Ever": "pass", "Q": "unknown"})
        self.assertIn("--latency", answer["results"][0]["reason"])
        answer = self.verify(RELAY, claims, ["--latency", "0..30min"])
        self.assertEqual(verdicts(answer), {"Soon": "pass", "Ever": "pass", "Q": "1800 s"})

    def test_random_machines_have_the_verdicts_of_nanoseconds(self):
        seen = collections.Counter()
        for seed in range(8 * SCALE):
            chance = random.Random(seed)
            model, claims = random_case(chance)
            tool = chance.choice([PAPYRUS_RT, RTIST])
            spelling = "UMLRTTimespec" if tool == PAPYRUS_RT else "RTTimespec"

            def found(unit, more="", options=()):
                code = re.sub(r"<(\d)>", lambda match: f"{spelling}(0, {int(match[1]) * unit})", model)
                bounds = re.sub(r"<(\d)>", lambda match: f"{int(match[1]) * unit}ns", claims)
                return verdicts(self.verify(code, bounds + more, options, tool))

            with self.subTest(seed=seed, model=model, claims=claims):
                exact = found(PARTS, options=["--tick", "1ns"])
                unrelated = found(PARTS, "\nsystem { require Other: AG[0,2ns] true }")
                larger = {name: text.replace(" us", " ns") for name, text in found(1000 * PARTS).items()}
                for others in found(PARTS), unrelated, larger:
                    decided = {name: others[name] for name in exact if others[name] != "unknown"}
                    self.assertEqual(decided, {name: exact[name] for name in decided})
                seen.update(larger.values())
        self.assertGreater(min(seen["pass"], seen["fail"]), seen["unknown"])


class Clocks(VerifyTest):
    def test_a_latency_is_the_same_counted_and_on_a_clock(self):
        delays = [f"{kind} delay from a.t?timeout to b@Got" for kind in ("min", "max")]
        for latency, least, most in ("1s..3s", 2, 6), ("2s..6s", 4, 12):
            self.expect(CHAIN, dict(zip(delays, (least, most))), options=["--latency", latency])

    def test_each_timeout_of_a_late_timer_has_its_own_latency(self):
        states = "".join(f"S{state} -> S{state + 1} on t.timeout\n" for state in range(3))
        model = expand("capsule Top\ntimer t\n* -> S0 do {t.informEvery(2s);}\n" + states)
        delays = {f"max delay from Top@S0 to Top@S{count}": 2 * count + 5 for count in (1, 2, 3)}
        self.expect(model, delays | {"min delay from Top@S0 to Top@S3": 6}, options=["--latency", "0..5s"])

    def test_a_timer_of_unknown_delay_may_come_at_any_time(self):
        model = expand(
            """capsule Top
            port env takes stop
            timer t
            attribute UMLRTTimerId id
            * -> Armed do {id = t.informIn(UMLRTTimespec(setting(), 0));}
            Armed -> Ringing on t.timeout
            Armed -> Off on env.stop do {if (t.cancelTimer(id)) {}}
            Off -> Late on t.timeout"""
        )
        claims = dict.fromkeys(["AG[0,0] !Top@Ringing", "Top@Armed lasts at most 2s", "never Top@Late"], "fail")
        self.expect(model, claims | {"AG (Top@Ringing -> AG !Top.t?timeout)": "pass"})


class Margins(VerifyTest):
    def margins(self, model, claims, *options):
        answer = self.verify(model, claims, ["--margin", "--timeout", 60, *options])
        return {result["name"]: result.get("margin") for result in answer["results"]}

    def test_three_steps_share_a_deadline(self):
        found = self.margins(CHAIN, PROMPT)
        self.assertEqual([found["Prompt"][key]["nanoseconds"] for key in ("holds_at", "fails_at")], [3330000, 3340000])
        self.assertEqual((found["Prompt"]["fails"], found["Can"], found["Wrong"]), ("Prompt", None, None))
        last = found["Prompt"]["counterexample"]["steps"][-1]
        self.assertGreater((last["time"] + last.get("repeat", 0)) * found["Prompt"]["tick"]["nanoseconds"], 10**7)

    def test_a_step_may_act_at_its_start_and_at_its_end(self):
        model = expand(
            "capsule Top\nport env sends a b\ntimer t\n* -> S do {t.informIn(1s);}\nS -> T on t.timeout do {A; B;}"
        )
        claims = """system { require Close: AG (Top.env!a -> AF[0,20ms] Top.env!b)
            require Once: AG (Top.env!a -> AF[0,0] Top.env!b)
            require Order: Top.env!a precedes Top.env!b }"""
        found = self.margins(model, claims)
        self.assertEqual([found[name]["holds_at"]["text"] for name in ("Close", "Once")], ["20 ms", "0 s"])
        self.assertNotIn("fails_at", found["Order"])

    def test_a_full_queue_ends_the_margin(self):
        model = expand("capsule Top\ntimer t\n* -> S do {t.informEvery(4ms);}\nS -> S internal on t.timeout")
        found = self.margins(model, "system { require Stays: AG (Top.t?timeout -> Top@S) }", "--tick", "1ms")["Stays"]
        self.assertEqual((found["holds_at"]["text"], found["fails"]), ("4 ms", "bounds-respected"))

    def test_the_terminal_and_the_report_show_it(self):
        files = self.write("model.uml", xmi(CHAIN)), self.write("model.cctl", PROMPT)
        done = self.fcva("verify", *files, "--margin", "--tick", "1ms", "--report", "out", "--no-cache", status=1)
        sentence = "It holds while every step takes up to 3 ms. With steps of 4 ms, it fails."
        self.assertIn(sentence, done.stdout)
        self.assertIn(sentence, (self.folder / "out" / "report.html").read_text())


class LongDurations(VerifyTest):
    def setUp(self):
        super().setUp()
        self.write("model.uml", xmi(HOUR))

    def test_the_explorer_waits_in_one_step(self):
        done = self.fcva("explore", "model.uml", stdin="settle\nwait 3us\nsettle\nwait 2h\nsettle\ntrace\n")
        self.assertRegex(done.stdout, r"3600 s \| Top.u\?timeout")

    def test_the_explorer_replays_a_long_run(self):
        self.write("model.cctl", "system { require Quiet: never Top@Late }")
        done = self.fcva("verify", "model.uml", "model.cctl", "--json", "--no-cache", "--timeout", 60, status=1)
        self.write("answer.json", done.stdout)
        done = self.fcva("explore", "model.uml", "--with", "model.cctl", stdin="replay answer.json\n", status=0)
        self.assertIn("At time 3600 s", done.stdout)

    def test_what_needs_a_state_for_each_tick_says_so(self):
        self.assertIn("--tick '1 s'", self.fcva("export", "model.uml", "--to", "aut", status=2).stderr)
        self.fcva("export", "model.uml", "--to", "aut", "--tick", "1 s", status=0)
        self.write("run.log", "3us Top.t?timeout\n")
        self.fcva("conform", "model.uml", "run.log", status=0)
        self.write("run.log", "3us Top.t?timeout\n3600s Top.u?timeout\n")
        self.assertIn("--tick '1 s'", self.fcva("conform", "model.uml", "run.log", status=3).stdout)
        self.fcva("conform", "model.uml", "run.log", "--tick", "1 s", status=0)
