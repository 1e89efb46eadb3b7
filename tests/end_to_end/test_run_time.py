"""The rules of doc/reference/run-time.md that random runs cannot show: what must not happen, and what must be said."""
from diagrams import PLAIN, RTIST, xmi
from imported import Row, TableTest, capsule, expand

SINGLE = "--scheduler single --latency 0"
IDS = "timer t\ntimer u\nattribute UMLRTTimerId id\nS -> S on u.timeout do {B;}\n"
STALE = "may hold the id of a timer that is over"
SLEEPER = """
timer t
part w Sleeper
* -> S do {t.informIn(2s);}
S -> S on t.timeout do {A;}
capsule Sleeper
timer t
* -> S do {%s}
S -> S on t.timeout do {sleep(3);}
"""
WORKER = """
frame f
port p sends m takes done
part w Worker optional
connect p w.p
S -> S on p.done do {A;}
* -> S do {%s}
capsule Worker
port p takes m sends done
* -> S
S -> S on p.m do {p.done().send();}
"""
LOOP = "port o sends m n\nport i takes m n\nconnect o i\nS -> S on i.m do {A;}\nS -> S on i.n do {B;}\n* -> S do {%s}"


class Threads(TableTest):
    def test_a_step_that_takes_time(self):
        later = SLEEPER % "t.informIn(1s);"
        self.check(
            [
                capsule("may hold up any capsule", later, "a@2 | a@3 | a@4"),
                capsule("does on one thread", later, "a@4", options="--scheduler single"),
                capsule("does not on a thread of its own", later, "a@2", options="--scheduler free"),
                capsule("may hold up a start", SLEEPER % "sleep(1);", "a@2 | a@3"),
            ]
        )
        self.write("Top.controllers", "Top = Main\nTop.w = Other\n")
        self.check([capsule("as deployed", later, "a@2")])

    def test_one_thread_starts_parts_by_name(self):
        model = "part z W\npart y W\n* -> S\ncapsule W\n* -> S"
        self.check(
            [
                capsule("Papyrus-RT", model, "y@S z@S", shown="[yz]@", options=SINGLE),
                capsule("RTist", model, "y@S z@S | z@S y@S", shown="[yz]@", options=SINGLE, tool=RTIST),
            ]
        )


class Timers(TableTest):
    def test_ids(self):
        def expired(name, code, expected, **more):
            text = IDS + f"* -> S do {{id = t.informIn(1s);}}\nS -> T on t.timeout do {{{code}}}\n"
            text += "T -> T on u.timeout do {B;}"
            return capsule(name, text, expected, **more)

        self.check(
            [
                expired("cancelling before the next start", "t.cancelTimer(id); u.informIn(1s);", "b@2"),
                expired("cancelling after it", "u.informIn(1s); t.cancelTimer(id);", "b@2 | ", says=(STALE,)),
                expired("forgotten in time", "id = UMLRTTimerId(); u.informIn(1s); t.cancelTimer(id);", "b@2"),
                expired("RTist has no stale ids", "u.informIn(1s); t.cancelTimer(id);", "b@2", tool=RTIST),
                expired("valid for good", "if (id.isValid()) A;", "a@1"),
                expired("valid until its timeout", "if (!id.isValid()) A;", "a@1", tool=RTIST),
            ]
        )

    def test_an_id_that_another_capsule_may_have_is_a_fault(self):
        model = expand(
            """
            capsule Top
            timer t
            attribute UMLRTTimerId id
            part w Worker
            * -> S do {id = t.informIn(1s); t.informIn(%ds);}
            S -> T on t.timeout
            T -> U on t.timeout do {t.cancelTimer(id);}
            capsule Worker
            timer t
            * -> S do {t.informIn(3s);}
            S -> T on t.timeout do {t.informIn(9s);}
            """
        )
        for delay, options, verdict in (2, [], "pass"), (4, [], "fail"), (4, ["--scheduler", "free"], "pass"):
            answer = self.answer("verify", self.write("m.uml", xmi(model % delay)), "--threads", 1, *options)
            self.assertEqual({each["name"]: each["verdict"] for each in answer["results"]}["Bounds"], verdict)

    def test_order_and_time(self):
        def timed(name, code, expected, **more):
            return capsule(name, IDS + f"* -> S do {{{code}}}\nS -> S on t.timeout do {{A;}}", expected, **more)

        now = "UMLRTTimespec now; UMLRTTimespec::getclock(now); "
        any_time = {"says": ("not plainly now plus a delay",), "last_tock": 2}
        self.check(
            [
                timed("overdue, in order", "t.informIn(2s); u.informIn(1s); sleep(5);", "b@5 a@5"),
                timed("an unknown priority", "t.informIn(2s, URGENT); u.informIn(1s); sleep(2);", "b@2 a@2 | a@2 b@2"),
                timed("a tie", "t.informIn(2s); sleep(1); u.informIn(1s);", "a@2 b@2 | b@2 a@2"),
                timed(
                    "a backlog may survive",
                    "id = t.informEvery(1s); sleep(2); t.cancelTimer(id);",
                    " | a@2 | a@2 a@2",
                ),
                timed("informAt", now + "t.informAt(now + 2s); u.informIn(1s);", "b@1 a@2"),
                timed("in steps", now + "now += 1s; now = now + 2s; t.informAt(now); u.informIn(1s);", "b@1 a@3"),
                timed("by its seconds", now + "now.tv_sec += 2; t.informAt(now); u.informIn(1s);", "b@1 a@2"),
                timed("informAt after a sleep", now + "sleep(1); t.informAt(now + 2s);", "a@1 | a@2 | ", **any_time),
                timed("informAt of twice now", now + "t.informAt(now + now);", "a | a@1 | a@2 | ", **any_time),
                timed("informAt of a date", "t.informAt(2s);", "a | a@1 | a@2 | ", **any_time),
                timed(
                    "informAt with std::chrono",
                    "std::chrono::system_clock::time_point due = std::chrono::system_clock::now() + "
                    "std::chrono::seconds(2); t.informAt(due); u.informIn(1s);",
                    "b@1 a@2",
                    tool=RTIST,
                ),
            ]
        )


class Frame(TableTest):
    def test_incarnation(self):
        urgent = "f.incarnate(w); p.m().send(%s);"
        self.check(
            [
                capsule("too early", WORKER % "if (!p.m().send()) B; f.incarnate(w);", "b", options="--latency 0"),
                capsule("in time", WORKER % "f.incarnate(w); if (!p.m().send()) B;", "a", options="--latency 0"),
                capsule("overtaken", WORKER % urgent % "PRIORITY_HIGH", "", options=SINGLE),
                capsule("kept", WORKER % urgent % "High", "a", options=SINGLE, tool=RTIST),
                capsule(
                    "isBoundAt",
                    WORKER % "if (p.isBoundAt(0)) C; f.incarnate(w); if (p.isBoundAt(0)) B;",
                    "b",
                    tool=RTIST,
                ),
                capsule(
                    "at an index",
                    "frame f\npart w[2] W optional\n* -> S do {f.incarnate(w, nullptr, nullptr, nullptr, 1);}\n"
                    "capsule W\n* -> S",
                    "w[1]@S",
                    shown="]@",
                    options="--latency 0",
                ),
            ]
        )


class Endings(TableTest):
    def test_endings(self):
        code = "o.m().send(); context()->abort(); C; o.n().send();"
        self.check(
            [
                capsule("Papyrus-RT handles what is ahead", LOOP % code, "c a", options="--latency 0 --queue 3"),
                capsule("RTist ends the step", LOOP % code, "c", options="--latency 0", tool=RTIST),
                capsule("exit does not", LOOP % "exit(0); C;", ""),
                capsule("invoke", LOOP % "o.m().invoke(0); C;", "", says=("does not implement",)),
            ]
        )


class Pools(TableTest):
    def test_signals_cross(self):
        model = "signal a b c\nmachine Top\n* -> S do {b();}\nS -> T on a do {c();}\n"
        model += "machine M\n* -> S do {a();}\nS -> T on b"
        self.check([Row("sending never blocks", model, "b c", tool=PLAIN)])
