"""Structure, the run-time's services and the options, each on a model whose runs were worked out from
doc/reference/imported-models.md."""
from diagrams import PAPYRUS_RT, RTIST, xmi
from imported import TableTest, capsule, expand

ECHO = """
capsule Echo
port p takes ask sends yes(int v)
* -> S
S -> S on p.ask do {p.yes(getIndex()).send();}
"""
ASKER = "timer t\nport p takes yes(int v) sends ask\nS -> S on p.yes do {A;}\n"
PAIR = ASKER + "part e Echo\nconnect p e.p\n* -> S do {%s}\n" + ECHO
# The worker passes on what it takes, in order.
RELAY = """
port p takes m n sends m n
part w Worker
connect p w.p
* -> S
S -> T on env.go do {%s}
T -> T on p.m do {A;}
T -> T on p.n do {B;}
capsule Worker
port p takes m n sends m n
* -> S
S -> S on p.m do {p.m().send();}
S -> S on p.n do {p.n().send();}
"""
FAN = (
    """
port p[%d] takes yes(int v) sends ask
part e[%d] Echo
connect p e.p
* -> S do {%s}
S -> S on p.yes do {if (v != msg->sapIndex0()) C; else if (v == 0) A; else B;}
"""
    + ECHO
)
WAITER = """
capsule Waiter
port p takes m sends m
* -> S
S -> T on p.rtBound do {p.m().send();}
T -> U on p.m
"""
HOST = (
    """
frame f
port p[2] takes m sends m
part w[2] Waiter %s
connect p w.p
* -> S
%s
S -> S on p.rtBound do {if (msg->sapIndex0() == 0) A; else B;}
S -> S on p.m do {C;}
"""
    + WAITER
)
TWO_WAITERS = (
    """
frame f
part v Waiter optional
part w Waiter optional
connect v.p w.p
* -> S do {f.incarnate(v);}
S -> T on env.go do {f.incarnate(w);}
"""
    + WAITER
)
DEFERRER = """
port p takes m n sends m n
part w Worker
connect p w.p
* -> S
S -> S on p.* do {msg->defer();}
S -> T on env.go do {%s}
T -> T on p.m do {A;}
T -> T on p.n do {B;}
capsule Worker
timer t
port p takes m n sends m n
* -> S do {p.m().send(); t.informIn(1s);}
S -> S on t.timeout do {p.n().send(%s);}
"""
CALLER = """
port p[%d] takes yes(int v) sends ask
part e[%d] Echo
connect p e.p
* -> S
S -> S on env.go do {
    RTMessage r[2]; int n = p.ask().invoke(r);
    if (n == 0) C;
    if (n == 2) B;
    if (n > 0 && *(int *)r[0].getData() == 0) A;}
"""
SINGLE = "--scheduler single --latency 0"


class Structure(TableTest):
    def test_ports(self):
        self.check(
            [
                capsule(
                    "send goes to every index", FAN % (2, 2, "p.ask().send();"), "a b | b a", options="--latency 0"
                ),
                capsule("a wide broadcast", FAN % (5, 5, "p.ask().send();"), "a b b b b", options=SINGLE),
                capsule("sendAt goes to one", FAN % (2, 2, "p.ask().sendAt(1);"), "b", options=SINGLE),
                capsule("an index on the port", FAN % (2, 2, "p[0].ask().send();"), "a", options=SINGLE),
                capsule(
                    "no such index",
                    FAN % (2, 2, "if (!p.ask().sendAt(2)) C;"),
                    " loses p.ask at no such index c",
                    shown="loses",
                    options=SINGLE,
                ),
                capsule(
                    "an unknown index",
                    FAN % (2, 2, "p.ask().sendAt(WHICH);"),
                    "a | b | ",
                    options=SINGLE,
                    says=("so it may be any",),
                ),
                capsule("an index that is not bound", FAN % (3, 1, "p.ask().send();"), "a", options=SINGLE),
                capsule(
                    "unconnected",
                    "port q sends m uses nobody\n* -> S do {if (!q.m().send()) A;}",
                    "q!m a",
                    shown="q!",
                    says=("'q'",),
                ),
                capsule(
                    "a relay",
                    ASKER + "part b Box\nconnect p b.p\n* -> S do {p.ask().send();}\n"
                    "capsule Box\nport p takes ask sends yes(int v)\npart e Echo\nconnect p e.p" + ECHO,
                    "a",
                    options=SINGLE,
                ),
                capsule(
                    "a service, once its provider has started",
                    ASKER.replace("sends ask", "sends ask uses echo") + "part e Echo\n"
                    "* -> S do {if (!p.ask().send()) B;}\nS -> S on env.go do {p.ask().send();}"
                    + ECHO.replace("(int v)\n", "(int v) provides echo\n"),
                    "b a",
                    "go",
                    options=SINGLE,
                ),
                capsule(
                    "an optional part",
                    ASKER + "frame f\npart e Echo optional\nconnect p e.p\n* -> S\n"
                    "S -> S on env.go do {if (f.incarnate(e).isValid()) B; p.ask().send();}" + ECHO,
                    "b a a",
                    "go go",
                    options="--latency 0 --queue 2",
                ),
            ]
        )

    def test_incarnating_by_a_type_descriptor(self):
        model = ASKER + "frame f\npart e Echo optional\nconnect p e.p\n"
        model += "* -> S do {f.incarnate(e, RTType_Echo); p.ask().send();}"
        self.check([capsule("descriptor", model + ECHO, "a", options=SINGLE)])

    def test_the_data_of_an_incarnation_is_unknown(self):
        model = """
            frame f
            part w Worker optional
            * -> S do {int k = 3; f.incarnate(w, Worker, &k, &RTType_int);}
            capsule Worker
            port p takes m(int v)
            choice K
            * -> K
            K -> Yes if {*(int *)rtdata == 3}
            K -> No
            Yes -> K on p.m
            """
        self.check([capsule("data", model, "w@Yes | w@No", shown="@(Yes|No)", options=SINGLE, says=("incarnation",))])

    def test_else_with_a_comment(self):
        model = "choice K\n* -> K\nK -> S if {else // otherwise\n} do {B;}\nK -> S if {false} do {A;}"
        self.check([capsule("else", model, "b")])

    def test_binding(self):
        self.check(
            [
                capsule("fixed parts", HOST % ("", ""), "a b c c", options=SINGLE),
                capsule(
                    "optional parts",
                    HOST % ("optional", "S -> S on env.go do {f.incarnate(w);}"),
                    "a c b@1 c@1",
                    "go tock go",
                    options=SINGLE,
                ),
                capsule("once both ends are there", TWO_WAITERS, "w@U@1 v@U@1", "tock go", shown="@U", options=SINGLE),
            ]
        )

    def test_a_guarded_twin_of_a_trigger_ranks_first(self):
        self.check(
            [capsule("twin", "* -> S\nS -> S on env.go do {A;}\nS -> S on env.go env.go{true} do {B;}", "b", "go")]
        )

    def test_the_script_reads_like_the_diagram(self):
        self.write(
            "model.uml",
            xmi(
                expand(
                    """
            capsule Top
            part left Lamp
            part controller Lamp
            capsule Lamp
            timer t
            state Off entry {t.informIn(1s);}
            * -> Off
            light: Off -> On on t.timeout
            """
                )
            ),
        )
        text = self.fcva("import", "model.uml", status=0).stdout
        for once in (
            "\nLamp_Off(self) =",
            "\nLamp_On(self) =",
            "D(0).fire_Lamp_light.self",
            "component left =",
            "component controller =",
        ):
            self.assertEqual(text.count(once), 1, once)
        self.assertEqual(self.fcva("import", "model.uml", status=0).stdout, text)


class Messages(TableTest):
    def test_queues(self):
        both = "p.m().send(); p.n().send(%s);"
        self.check(
            [
                capsule("in order", RELAY % both % "", "a b", "go", options="--latency 0"),
                capsule("priority", RELAY % both % "PRIORITY_HIGH", "b a", "go", options=SINGLE),
                capsule(
                    "priority, in a race", RELAY % both % "PRIORITY_HIGH", "a b | b a", "go", options="--latency 0"
                ),
                capsule(
                    "overflow",
                    RELAY % both % "",
                    "w: its queue overflows (see --queue and --scheduler)",
                    "go",
                    options="--queue 1 --latency 1",
                ),
                capsule("rendezvous", RELAY % "p.m().send();", "a", "go", options="--queue 0"),
                capsule("a rendezvous can block", RELAY % both % "", "!", "go", options="--queue 0"),
                capsule("latency", PAIR % "p.ask().send();", "a@2 | a@3 | a@4", options="--latency 1..2"),
                capsule("latency without timers", PAIR % "p.ask().send();", "a | a@1 | a@2"),
                capsule("latency with timers", PAIR % "p.ask().send(); t.informIn(1s);", "a"),
                capsule(
                    "latency of one capsule", PAIR % "p.ask().send(); t.informIn(1s);", "a@2", block="latency e : 2s"
                ),
                capsule(
                    "execution time",
                    PAIR % "p.ask().send(); t.informIn(1s);",
                    "a@1 | a@2",
                    block="takes e.S->S : 1s..2s",
                ),
                capsule(
                    "a lost message", PAIR % "p.ask().send();", "a | ", block="may lose e.p", options="--latency 0"
                ),
                capsule("a crash", PAIR % "p.ask().send();", "a | ", block="may crash e", options="--latency 0"),
            ]
        )

    def test_defer_and_recall(self):
        self.check(
            [
                capsule(
                    name,
                    DEFERRER % (code, priority),
                    expected,
                    "tock tock go",
                    options="--scheduler single",
                    tool=tool,
                    says=says,
                )
                for name, code, priority, expected, tool, *says in [
                    ("a change of state recalls nothing", "", "", "", PAPYRUS_RT),
                    ("the oldest", "p.recall();", "", "a@2", PAPYRUS_RT),
                    ("all, in order", "p.recallAll();", "", "a@2 b@2", PAPYRUS_RT),
                    ("all, to the front", "p.recallAllFront();", "", "a@2 b@2", RTIST),
                    ("all, reversed", "p.recallAllFront();", "", "b@2 a@2", PAPYRUS_RT, "reverses"),
                    ("one to the front", "p.recall(); p.recallFront();", "", "b@2 a@2", PAPYRUS_RT),
                    ("by name", "p.n().recall();", "", "b@2", RTIST),
                    ("whatever the name", "p.n().recall();", "", "a@2", PAPYRUS_RT, "of every name"),
                    ("purged", "p.m().purge(); p.recallAll();", "", "b@2", RTIST),
                    ("all purged", "p.m().purge(); p.recallAll();", "", "", PAPYRUS_RT, "of every name"),
                    ("purged at an index", "p.m().purgeAt(0); p.recallAll();", "", "b@2", PAPYRUS_RT),
                    ("at another index", "p.recallAllAt(1, false);", "", "", PAPYRUS_RT),
                    ("with its priority", "p.recallAll();", "PRIORITY_HIGH", "b@2 a@2", PAPYRUS_RT),
                ]
            ]
        )
        self.check(
            [
                capsule(
                    "in the entry of an inner state",
                    """
            state Inner in Outer entry {msg->defer();}
            initial I in Outer
            I -> Inner
            * -> S
            S -> Outer on env.go
            S -> Inner on env.stop
            Outer -> T on env.stop do {env.recall();}
            """,
                    " defers env.go",
                    "go",
                    shown="defers",
                    options="--queue 1",
                )
            ]
        )

    def test_invoke(self):
        for options in ("--latency 0", "--latency 0 --scheduler free", SINGLE):
            self.check(
                [
                    capsule(
                        "a reply",
                        CALLER % (1, 1) + ECHO.replace("send()", "reply()"),
                        "a",
                        "go",
                        options=options,
                        tool=RTIST,
                        says=("a reply that has not come",),
                    ),
                    capsule(
                        "two replies",
                        CALLER % (2, 2) + ECHO.replace("send()", "reply()"),
                        "b a",
                        "go",
                        options=options,
                        tool=RTIST,
                        says=("a reply that has not come",),
                    ),
                    capsule(
                        "no reply",
                        CALLER % (1, 1) + ECHO.replace("p.yes(getIndex()).send();", ""),
                        "c",
                        "go",
                        options=options,
                        tool=RTIST,
                    ),
                ]
            )


class Timers(TableTest):
    def test_timers(self):
        def timed(name, start, expected, more="", **options):
            return capsule(
                name,
                f"timer t\ntimer u\nattribute UMLRTTimerId id\nattribute UMLRTTimerId other\n"
                f"* -> S do {{{start}}}\nS -> S on t.timeout do {{A;}}\n{more}",
                expected,
                **options,
            )

        cancel = "S -> S on u.timeout do {t.cancelTimer(id);}"
        self.check(
            [
                timed("once", "t.informIn(2s); u.informIn(1s);", "a@2"),
                timed("periodic", "t.informEvery(3s); u.informIn(1s);", "a@3 a@6"),
                timed("a second does not replace the first", "id = t.informIn(1s); id = t.informIn(2s);", "a@1 a@2"),
                timed(
                    "outlives its state",
                    "t.informIn(2s); u.informIn(1s);",
                    "b@2",
                    "S -> T on u.timeout\nT -> T on t.timeout do {B;}",
                ),
                timed("in the order set", "u.informIn(1s); t.informIn(1s);", "b@1 a@1", "S -> S on u.timeout do {B;}"),
                timed("cancelled", "id = t.informEvery(2s); u.informIn(5s);", "a@2 a@4", cancel),
                timed(
                    "cancelled by a copy",
                    "other = t.informIn(2s); id = other; other = t.informIn(3s); u.informIn(1s);",
                    "a@3",
                    cancel,
                ),
                timed(
                    "started in a conditional",
                    "id = rand() % 2 ? t.informIn(2s) : t.informIn(3s); u.informIn(1s);",
                    "",
                    cancel,
                ),
                timed("Papyrus-RT may deliver what is due", "u.informIn(1s); id = t.informIn(1s);", "a@1 | ", cancel),
                timed("RTist takes it back", "id = t.informIn(1s); sleep(2); t.cancelTimer(id);", "", tool=RTIST),
                timed("a computed delay", "t.informIn(UMLRTTimespec(1 + rand() % 2, 0));", "a@1 | a@2"),
                timed("nanoseconds", "t.informIn(1500ms); t.informIn(1s);", "a@2 a@3"),
                timed(
                    "std::chrono", "t.informIn(std::chrono::milliseconds(500)); t.informIn(1s);", "a@1 a@2", tool=RTIST
                ),
                timed(
                    "data",
                    "int v = 2; u.informIn(1s, &v);",
                    "b@1",
                    "S -> S on u.timeout do {if (*(int *)rtdata == 2) B;}",
                    tool=RTIST,
                ),
                timed("sleep delays a timeout", "t.informIn(1s); sleep(3); B;", "b@3 a@3"),
                timed("latency", "t.informIn(1s);", "a@1 | a@2", options="--latency 0..1s"),
                timed(
                    "too many",
                    "t.informIn(1s); t.informIn(1s);",
                    "more than 1 timers or timeouts on one port (see --timers)",
                    options="--timers 1",
                ),
                timed("a finer tick", "t.informIn(1s);", "a@2", options="--tick 500ms"),
                timed(
                    "a coarser tick",
                    "t.informIn(1500ms);",
                    "a@1 | a@2",
                    options="--tick 1s",
                    says=("does not fit the tick",),
                ),
                timed("10 ms beside 60 s", "t.informIn(10ms); u.informIn(60s);", "a@1"),
            ]
        )
