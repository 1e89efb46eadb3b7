"""Counting replicas gives the verdicts of the unreduced whole, whether the replicas are alike or only nearly so."""
import collections
import os
import random

from program import ROOT
from verifying import VerifyTest

SCALE = int(os.environ.get("FCVA_TEST_SCALE", 1))
# Each of these seeds gives a wrong verdict if one of the conditions is dropped.
TELLING_NETWORKS = {4, 16}
TELLING_SCRIPTS = {0, 4, 9, 14, 102}
DEMO = ROOT / "models" / "ddbm"
WHO = "msg->sapIndex0_"


def timer(seconds, verb="In"):
    return f"t.inform{verb}(UMLRTTimespec({seconds}, 0));"


def hub_machine(chance, count):
    """It asks all clients or some, and collects their answers. It may remember one, or have a favourite."""
    favourite = chance.randrange(count)
    each = f"for (int i = 0; i < {count}; i++)"
    ask = chance.choice(
        ["p.ask().send();"] * 4
        + [
            f"{each} if (i != last) p.ask().sendAt(i);",
            f"p.ask().sendAt(rand() % {count});",
            f"p.ask().send(); p.ack().sendAt({favourite});",
        ]
    )
    reply = chance.choice(["", "", f"p.ack().sendAt({WHO});", f"last = {WHO};", "p.ack().sendAt(last);"])
    wanted = chance.choice([count, count, count - 1, 1])
    odd = chance.choice(
        ["on p.no", f"on p.no if {{got == {chance.randrange(count)}}}", f"on p.yes if {{{WHO} == last && got == 1}}"]
        + [f"on p.yes if {{{WHO} == {favourite} && got == {chance.randrange(count)}}}"]
    )
    return [
        f"* -> Idle do {{{timer(3, 'Every')}}}",
        f"Idle -> Asking on t.timeout do {{got = 0; {ask}}}",
        f"Asking -> Odd {odd}",
        f"Asking -> Asking internal on p.yes if {{got < {wanted - 1}}} do {{got++; {reply}}}",
        f"Asking -> Idle on p.yes if {{got == {wanted - 1}}} do {{{reply}}}",
        *chance.choice([[], ["Asking -> Idle on t.timeout"]]),
        "Odd -> Idle on t.timeout",
    ]


def client_machine(chance):
    """It answers at once or later, and may be told something meanwhile."""
    yes, no = "p.yes().send();", "p.no().send();"
    answer = chance.choice([yes] * 3 + [f"if (rand() % 2) {yes} else {no}", f"if (rand() % 2) {yes}", yes + no])
    delay = chance.choice([None, None, 1, 3, "1 + rand() % 2"])
    told = chance.choice(["", "", "", no, yes])
    if delay is None:
        work = [f"Ready -> Ready internal on p.ask do {{{answer}}}"]
    else:
        work = [f"Ready -> Busy on p.ask do {{{timer(delay)}}}", f"Busy -> Ready on t.timeout do {{{answer}}}"]
    work += [f"Ready -> Told on p.ack do {{{told}}}", "Told -> Ready on p.ask", "Busy -> Told on p.ack"]
    return ["* -> Ready", *work]


def nearly(chance, machine):
    """The same ports, states and transitions, with one difference in what they do."""
    changes = [("p.yes()", "p.no()"), ("(1,", "(2,"), ("(3,", "(2,"), ("if (rand() % 2)", "if (rand() % 1)")]
    old, new = chance.choice([change for change in changes if any(change[0] in line for line in machine)])
    return [line.replace(old, new) for line in machine]


def claims(chance, count, client):
    first, second = chance.sample(range(count), 2)
    time = chance.randint(0, 3)
    return [
        "never hub@Odd",
        f"AG (hub@Asking -> AF[0s,{time}s] !hub@Asking)",
        f"hub.p[{first}]?yes precedes hub.p[{second}]?yes",
        f"AG (hub.p[{first}]!ask -> AF[0s,{time}s] hub.p[{first}]?yes)",
        *(f"AG ({client(i)}.p?ask -> AF[0s,{time}s] {client(i)}.p!yes)" for i in (first, second)),
        f"never {client(second)}@Told",
        f"never {client(first)}.dropped",
        "never hub.dropped",
        f"AG (hub.p?no -> AG[0s,{time}s] !hub.p?yes)",
        f"AG ({client(first)}.p!yes -> AG[0s,0s] !{client(second)}.p?ask)",
        "deadlock free",
        "AG (hub@Asking -> AF hub@Idle)",
        f"AG (hub.p[{first}]!ask -> AF hub.p[{first}]?yes)",
    ]


def network(chance):
    """A diagram, its requirements and its options."""
    count = 3
    machine = client_machine(chance)
    machines = {"Client": machine}
    if chance.random() < 0.4:
        machines["Other"], odd = nearly(chance, machine), chance.randrange(count)
        parts = [f"part c{i} {'Other' if i == odd else 'Client'}" for i in range(count)]
        parts += [f"connect hub.p c{i}.p" for i in range(count)]
        client = "c{}".format
    else:
        parts, client = [f"part c[{count}] Client", "connect hub.p c.p"], "c[{}]".format
    diagram = ["capsule Top", "part hub Hub", *parts]
    diagram += ["capsule Hub", f"port p[{count}] takes yes no sends ask ack", "timer t"]
    diagram += ["attribute int got {0}", "attribute int last {0}", *hub_machine(chance, count)]
    for name, lines in machines.items():
        diagram += [f"capsule {name}", "port p takes ask ack sends yes no", "timer t", *lines]
    lines = [f"require C{i}: {claim}" for i, claim in enumerate(claims(chance, count, client))]
    lines.append("query Worst: max delay from hub.p!ask to hub.t?timeout | hub.p?yes")
    options = ["--queue", chance.choice([2, 3, 6, 6, 8]), "--tick", "1s", "--timers", 2]
    options += ["--scheduler", chance.choice(["free", "free", "any"])]
    return "\n".join(diagram) + "\n", "system {\n" + "\n".join(lines) + "\n}\n", options


def automaton(chance, name, steps):
    """Three states, each a choice of steps. A step has a place for the name of the state that follows."""
    choices = [[chance.choice(steps) for _ in range(chance.randint(1, 2))] for _ in range(3)]
    choices = [[step.replace("@", f"{name}{chance.randrange(3)}") for step in choice] for choice in choices]
    return [f"{name}{state}(i) = ({') [] ('.join(choice)})" for state, choice in enumerate(choices)]


def script(chance):
    """A family that shakes hands with a hub. A member may differ, or speak to another."""
    odd = chance.randrange(3)
    client = ["ack.i -> @(i)", "req.i -> @(i)", "I(1) -> @(i)", "I(2) -> @(i)", "D(1).req.i -> @(i)"]
    client += ["I(1) -> D(0).work.i -> @(i)", "ack.i -> D(0).work.i -> @(i)", "D(0).work.i -> @(i)"]
    client += chance.choice([[], [], [f"I(1) -> (if i == {odd} then I(1) -> @(i) else D(0).work.i -> @(i))"] * 2])
    gossip = chance.random() < 0.2
    client += ["I(1) -> tell.i -> @(i)", "tell.((i + 1) % 3) -> D(0).work.i -> @(i)"] * 2 * gossip
    hub = ["req?j -> @(j)", "req?j -> @(i)", "ack.i -> @(i)", "I(1) -> D(1).ack.i -> @(i)", "ack?j -> @(i)"]
    hub += ["I(1) -> @(i)", f"req?j -> (if j == {chance.choice(['i', odd])} then D(0).bell -> @(j) else @(i))"]
    lines = ["channel req, ack, work, tell : {0..2}", "channel bell", "component hub = H0(0)"]
    lines += ["  inputs {| req |} outputs {| ack |} labels {bell}", "component c(i : {0..2}) = C0(i)"]
    lines += [f"  inputs {{ack.i{', tell.((i + 1) % 3)' * gossip}}}", f"  outputs {{req.i{', tell.i' * gossip}}}"]
    lines += ["  labels {work.i}"]
    first, second = chance.sample(range(3), 2)
    time = chance.randint(0, 3)
    formulas = ["never bell", f"req.{first} precedes req.{second}", f"AG (req -> AF[0,{time}] ack)", "deadlock free"]
    formulas += [f"AG[0,{time}] !work.{i}" for i in range(3)] + [f"AG [work] AG[0,{time}] !work"]
    formulas += [f"AG (req.{i} -> AF[0,{time}] ack.{i})" for i in (first, second)]
    formulas += ["AG AF work", "AG (req -> A[!bell U ack])"]
    requirements = "".join(f"require C{i}: {formula}\n" for i, formula in enumerate(formulas))
    lines += automaton(chance, "C", client) + automaton(chance, "H", hub)
    return "\n".join(lines) + "\n", f"system {{\n{requirements}}}\n"


def outcomes(answer):
    """Once a side condition is broken, the two routes may give up at different points."""
    conditions = {condition["name"]: condition["holds"] for condition in answer["side_conditions"]}
    if not all(conditions.values()):
        return conditions
    return conditions | {result["name"]: (result["verdict"], result.get("value")) for result in answer["results"]}


def by_symmetry(answer):
    return [each["verdict"] for each in answer["obligations"] if each["by"] == "symmetry"]


class RandomNetworks(VerifyTest):
    def imported(self, seed, route):
        diagram, requirements, options = network(random.Random(seed))
        return self.verify(diagram, requirements, options + route)

    def scripted(self, seed, route):
        model, requirements = script(random.Random(seed))
        files = self.write("m.cspt", model), self.write("m.cctl", requirements)
        return self.answer("verify", *files, "--threads", 1, "--no-cache", *route)

    def compare(self, kind, seeds):
        seen = collections.Counter()
        for seed in seeds:
            with self.subTest(seed=seed):
                counted = kind(seed, ["--symmetry", 1])
                self.assertEqual(outcomes(counted), outcomes(kind(seed, ["--whole", "--no-reduce"])))
                seen.update(by_symmetry(counted))
        self.assertGreater(min(seen["pass"], seen["fail"]), len(seeds) // 2)

    def test_imported_networks(self):
        self.compare(self.imported, {*TELLING_NETWORKS, *range(3 * SCALE)})

    def test_families_of_a_script(self):
        self.compare(self.scripted, {*TELLING_SCRIPTS, *range(12 * SCALE)})


class Conditions(VerifyTest):
    """Each claim fails, and would pass if the search dropped one condition that random networks seldom meet."""

    def check(self, verify):
        for route in ["--symmetry", 1], ["--whole", "--no-reduce"]:
            self.assertEqual(verify(route)["results"][0]["verdict"], "fail", route)

    def imported(self, lines, claims, *options):
        requirements = "".join(f"require C{i}: {claim}\n" for i, claim in enumerate(claims))
        self.check(lambda route: self.verify("\n".join(lines), f"system {{\n{requirements}}}", [*options, *route]))

    def scripted(self, lines, claim):
        model = self.write("m.cspt", "\n".join(["channel work, bell", "channel req : {0..2}", *lines]))
        requirements = self.write("m.cctl", f"system {{ require C: {claim} }}")
        self.check(lambda route: self.answer("verify", model, requirements, "--no-cache", *route))

    def test_a_reader_that_went_first_would_hide_an_overflow(self):
        lines = ["capsule Top", "part a A", "part b B", "connect a.p b.p"]
        lines += ["capsule A", "port p takes m", "* -> S", "S -> S internal on p.m"]
        lines += ["capsule B", "port p sends m", "* -> S do {p.m().send(); p.m().send(); p.m().send();}"]
        self.imported(lines, ["timelock free"], "--queue", 2, "--tick", "1s", "--latency", "0s..0s")

    def test_one_sender_may_overtake_another(self):
        lines = ["capsule Top", "part r R", "part x X", "part y Y", "connect r.i x.o", "connect r.i y.o"]
        lines += ["connect x.k y.k", "capsule R", "port i[2] takes m n", "* -> S", "S -> M on i.m", "S -> N on i.n"]
        lines += ["capsule X", "port o sends m n", "port k sends go", "* -> S do {o.m().send(); k.go().send();}"]
        lines += ["capsule Y", "port o sends m n", "port k takes go", "* -> S", "S -> T on k.go do {o.n().send();}"]
        self.imported(lines, ["never r@N", "x.o!m precedes y.o!n"], "--tick", "1s", "--latency", "0s..0s")

    def test_the_order_of_observed_steps_is_kept(self):
        lines = ["component a = D(0).work -> STOP labels {work}", "component b = D(0).bell -> STOP labels {bell}"]
        self.scripted(lines, "work precedes bell")

    def test_a_step_that_may_wait_is_not_forced(self):
        self.scripted(["component a = work -> STOP labels {work}"], "AF[0,1] work")

    def test_a_cycle_does_not_put_off_other_steps(self):
        lines = ["A = D(0).work -> A", "component a = A labels {work}", "component b = bell -> STOP labels {bell}"]
        self.scripted(lines, "never bell")

    def test_replicas_need_the_same_partners(self):
        lines = ["component c(i : {0..2}) = req.i -> STOP outputs {req.i}"]
        lines += ["component hub = req?i : {0, 1} -> STOP inputs {req.0, req.1}"]
        lines += ["component other = req.2 -> D(0).bell -> STOP inputs {req.2} labels {bell}"]
        self.scripted(lines, "never bell")


class Large(VerifyTest):
    def hub(self, count, last, period=3):
        lines = ["capsule Top", "part hub Hub", f"part c[{count}] Client", "connect hub.p c.p"]
        lines += ["capsule Hub", f"port p[{count}] takes yes sends ask ack", "timer t", "attribute int got {0}"]
        lines += [f"* -> Idle do {{{timer(period, 'Every')}}}", "Idle -> Asking on t.timeout do {p.ask().send();}"]
        lines += [f"Asking -> Odd on p.yes if {{got == {count - 1} && {WHO} == {last}}}"]
        lines += [f"Asking -> Asking internal on p.yes if {{got < {count - 1}}} do {{got++; p.ack().sendAt({WHO});}}"]
        lines += [f"Asking -> Idle on p.yes if {{got == {count - 1}}} do {{got = 0;}}"]
        lines += ["capsule Client", "port p takes ask ack sends yes", "* -> Ready", "Ready -> Ready internal on p.ack"]
        return "\n".join([*lines, "Ready -> Ready internal on p.ask do {p.yes().send();}"])

    def test_a_hub_with_a_long_period(self):
        claims = "require Soon: AG (hub@Asking -> AF[0,1s] hub@Idle)\nrequire Again: AG AF hub@Asking"
        self.assertEqual(by_symmetry(self.verify(self.hub(30, 30, 500), f"system {{\n{claims}\n}}")), ["pass"] * 4)

    def test_a_run_is_given_to_the_favourite(self):
        (result,) = self.verify(self.hub(20, 7), "system { require R: never hub@Odd }")["results"]
        names = [step.get("about", {}).get("name", "") for step in result["counterexample"]["steps"]]
        taken = [name for name in names if "?yes" in name]
        self.assertEqual((len(taken), taken[-1]), (20, "hub.p[7]?yes"))

    def demo(self, deadline, status):
        text = (DEMO / "ddbm.cctl").read_text().replace("SITES = 5", "SITES = 10").replace("b = 12ms", deadline)
        answer = self.answer("verify", DEMO / "ddbm.uml", self.write("r.cctl", text), "--no-cache", status=status)
        return {result["name"]: result.get("value", result["verdict"]) for result in answer["results"]}

    def test_the_demo_with_ten_sites(self):
        self.assertEqual(self.demo("b = 12ms", 0)["UpdateTime"], 12)
        faulty = self.demo("b = 8ms", 1)
        self.assertEqual((faulty["InTime"], faulty["ControlConfirms(7)"]), ("fail", "fail"))
