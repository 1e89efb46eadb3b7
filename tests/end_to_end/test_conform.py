"""`fcva conform`: logs against models, and random logs against a follower that knows only the automaton."""
import random

from diagrams import xmi
from imported import SCALE, read_automaton
from program import ProgramTest

LAMP = """capsule Top
port env takes on(int level) off sends lit
timer t
attribute int count {0}
state Lit
state Dim in Lit
state Bright in Lit
initial start in Lit
* -> Dark
start -> Dim
Dark -> Lit on env.on if {return level > 0;} do {t.informIn(UMLRTTimespec(2, 0)); env.lit().send(); count = 1;}
Dim -> Bright on t.timeout
Bright -> Dark on env.off"""


class ConformTest(ProgramTest):
    def follow(self, log, *more, model=LAMP, status=None):
        self.write("m.uml", xmi(model))
        self.write("run.log", log.replace("; ", "\n") if isinstance(log, str) else log)
        answer = self.answer("conform", "m.uml", "run.log", *more, status=status)
        return answer.get("conformance") or answer["errors"][0]

    def stops(self, log, *more, **how):
        """The line at which the log departs, or None."""
        answer = self.follow(log, *more, **how)
        return None if answer["verdict"] == "follows" else answer["stops_at"]["line"]


class Lines(ConformTest):
    def test_rows(self):
        for log, line in [
            ("Top.env?on; Top@Dim; Top.t?timeout; Top@Lit.Bright; Top.env?off; Top@Dark", None),
            ("Top.env?off; Top@Dark; Top@Dark", None),
            ("Top@Dark; Top.env?on; Top@Bright", 3),
            ("Top.env?on; Top@Lit", 2),  # not the innermost
            ("Top.env?on(level = 1); Top@Dark", 2),  # the step has begun, so its end counts
            ("Top.env?on(level == 0); Top@Dark; Top.env?on(level = 7); Top@Dim", None),
            ("Top.env?on; Top.t?timeout; Top.t?timeout", 3),
            ("Top.env!lit; Top.env!lit", None),  # takes are not listed
            ("Top.env?on; Top.env!lit; Top.env!lit", 3),
            ("Top.env?on(level = 1); Top.t?timeout; Top.env?off; Top.env?on; Top.env!lit", 2),  # a send is missing
            ("Top.env?on(level = 1); Top.count == 1", None),
            ("Top.env?on(level = 1); Top.count == 0", 2),
            ("Top@Dim; Top@Bright; Top@Dark; Top@Bright", None),
            ("Top@Dim; Top@Dark", 2),  # with no takes, each state is listed
            ("Top@Bright", 1),
        ]:
            with self.subTest(log):
                self.assertEqual(self.stops(log), line)

    def test_a_departure_says_what_was_allowed(self):
        self.assertEqual(self.follow("Top.env?on(level = 1); Top@Bright", status=1)["allowed"], ["Top@Dim"])
        self.assertEqual(self.follow("Top.t?timeout", status=1)["allowed"][0], "Top.env?off")
        self.assertIn("run.log:1: Top.t?timeout", self.fcva("conform", "m.uml", "run.log", status=1).stdout)

    def test_a_file_as_it_is_saved(self):
        log = "\ufeff-- é\r\n\r\n [0.5 s]\tTop.env?on -- now\r\n2500ms: Top.t?timeout\r\nTop@Bright"
        self.assertEqual(self.follow(log.encode(), status=0)["followed"], 3)

    def test_bad_input(self):
        for log, words in [
            ("-- nothing", "no event"),
            ("Top.env?on; Top.env?of", "no message 'of'"),
            ("Top.env?on(3)", "which parameter"),
            ("1,5s Top.env?on", "not a time"),
            ("1s Top.env?on; 3 Top.t?timeout", "others have none"),
            ("1 Top.env?on", "no unit"),
            ("AG Top@Dim", "not one event"),
        ]:
            with self.subTest(log):
                error = self.follow(log, status=2)
                self.assertIn(words, error["message"])
                self.assertEqual(error["file"], "run.log")

    def test_a_fault_ends_the_following(self):
        model = "capsule Top\nport env takes go sends big\nattribute int n {2}\n* -> A\n" \
                "A -> A on env.go do {n--; if (6 / n > 3) env.big().send();}"
        answer = self.follow("Top.env?go; Top@A; Top.env?go; Top@A; Top.env?go", model=model, status=0)
        self.assertEqual((answer["verdict"], answer["fault"]["line"]), ("fault", 4))
        self.assertIn("by zero", self.fcva("conform", "m.uml", "run.log", status=0).stdout)

    def test_a_long_log_in_little_memory(self):
        self.write("m.cspt", "channel a, b\nP(n) = a -> P(n + 1)\ncomponent p = P(0) outputs {a, b}\n")
        self.write("run.log", "a\n" * 30000 + "b\n")
        answer = self.answer("conform", "m.cspt", "run.log", "--memory", "40M", status=1)["conformance"]
        self.assertEqual(answer["stops_at"]["line"], 30001)
        self.assertEqual(self.fcva("conform", "m.cspt", "run.log", "--memory", "200K").returncode, 3)


class Times(ConformTest):
    def test_rows(self):
        for log, tolerance, line in [
            ("0.3s Top.env?on; 2.3s Top.t?timeout", "0", None),
            ("0.3s Top.env?on; 2.300001s Top.t?timeout", "0", 2),
            ("0.3s Top.env?on; 2.32s Top.t?timeout", "10ms", None),
            ("0.3s Top.env?on; 2.321s Top.t?timeout", "10ms", 2),
            ("0.3s Top.env?on; 2.279s Top.t?timeout", "10ms", 2),
            ("1s Top.env?on(level = 1); Top@Dim; 4s Top.env?off", "0", 3),  # the timeout is missing
            ("1000h Top.env?on; 3600002s Top.t?timeout; Top.env?off", "0", None),
        ]:
            with self.subTest(log, tolerance=tolerance):
                self.assertEqual(self.stops(log, "--tolerance", tolerance), line)

    def test_the_right_time_is_told(self):
        self.assertEqual(self.follow("0s Top.env?on; 1s Top.t?timeout")["possible_from"], "2 s")


class Requirements(ConformTest):
    def judged(self, log, status):
        self.write("m.cctl", """system {
            require Dull: never Top@Bright
            require Soon: whenever Top.env!lit then Top.env?off within 3s
            require Order: Top.env?on precedes Top.t?timeout
            require Alive: deadlock free }""")
        return {
            result["name"]: result["broken_at"]["line"] if result["verdict"] == "broken" else result["verdict"]
            for result in self.follow(log, "m.cctl", status=status)["requirements"]
        }

    def test_those_that_the_log_breaks_are_named(self):
        kept = {"Dull": "kept", "Soon": "kept", "Order": "kept", "Alive": "skipped"}
        self.assertEqual(self.judged("0s Top.env?on; Top@Dim", 0), kept)
        self.assertEqual(self.judged("0s Top.env?on; 2s Top.t?timeout; 3s Top.env?off", 1), kept | {"Dull": 3})
        self.assertEqual(self.judged("0s Top.env?on; 2s Top.t?timeout; 4s Top.env?off", 1)["Soon"], 3)

    def test_also_where_it_has_left_the_model(self):
        judged = self.judged("Top.env?off; Top.t?timeout; Top@Bright", 1)
        self.assertEqual((judged["Order"], judged["Dull"], judged["Soon"]), (2, 3, "kept"))


def first_departure(edges, log, is_logged):
    """The same question, put to an explicit automaton. A line is (label, earliest tock, latest tock)."""
    timed = log[0][1] is not None
    here = {(0, 0)}
    for number, (wanted, low, high) in enumerate(log, 1):
        reached, after = list(here), set()
        for state, time in reached:
            for label, target in edges[state]:
                step = (target, time + (timed and label == "tock"))
                if label == wanted and (not timed or low <= time <= high):
                    after.add(step)
                if not is_logged(label) and step not in here and (not timed or step[1] <= high):
                    here.add(step)
                    reached.append(step)
        if not (here := after):
            return number
    return None


def walk(chance, edges, length):
    """The visible events of a random run, with their times."""
    state, time, run = 0, 0, []
    for _ in range(length):
        if edges[state]:
            label, state = chance.choice(edges[state])
            time += label == "tock"
            run += [(label, time)] * (label not in (None, "tock"))
    return run


class RandomLogs(ConformTest):
    def automaton(self, *arguments):
        return read_automaton(self.fcva("export", *arguments, "--to", "aut", status=0).stdout)

    def test_times_between_tocks_are_judged_as_on_a_finer_grid(self):
        fine, seen = 4, set()
        for seed in range(25 * SCALE):
            chance = random.Random(seed)
            lines = ["channel a, b, c\nK = 1\ncomponent p = P0 outputs {a, b, c}"]
            for i in range(3):
                arms = [f"{event} -> {chance.choice(['', 'I(K) -> ', 'I(2 * K) -> '])}"
                        f"{chance.choice(['', 'D(K).c -> ', 'D(0).c -> '])}P{chance.randrange(3)}"
                        for event in "ab"[: chance.randint(1, 2)]]
                lines.append(f"P{i} = " + " [] ".join(arms))
            self.write("m.cspt", "\n".join(lines) + "\n")
            edges = self.automaton("m.cspt", "--set", f"K={fine}")
            for slack in range(3):
                run = [(label, max(0, time + chance.choice([0] * 6 + [-3, -1, 1, 3])))
                       for label, time in walk(chance, edges, 40)]
                if not run:
                    continue
                self.write("run.log", "".join(f"{time / fine} {label}\n" for label, time in run))
                labels = {label for label, _ in run}
                line = first_departure(edges, [(a, t - slack, t + slack) for a, t in run], labels.__contains__)
                answer = self.answer("conform", "m.cspt", "run.log", "--tolerance", slack / fine)["conformance"]
                self.assertEqual(answer.get("stops_at", {}).get("line"), line, f"seed {seed}, slack {slack}")
                seen.add(line is None)
        self.assertEqual(seen, {True, False})

    def test_the_takes_of_imported_networks(self):
        seen = set()
        for seed in range(6 * SCALE):
            chance = random.Random(seed)
            model = "capsule Top\npart x X\npart y Y\nconnect x.o y.i\nconnect y.o x.i\n"
            for name in "XY":
                model += f"capsule {name}\nport o sends m n\nport i takes m n\ntimer t\n"
                model += "* -> A do {t.informIn(UMLRTTimespec(1, 0)); o.m().send();}\n"
                for source in "AB":
                    for trigger in ("i.m", "i.n", "t.timeout"):
                        effect = chance.choice(["o.m().send();", "o.n().send();", "o.n().send();", ""])
                        model += f"{source} -> {chance.choice('AB')} on {trigger} do {{{effect}}}\n"
            self.write("m.uml", xmi(model))
            edges = self.automaton("m.uml")
            for edit in range(4):
                run = [label for label, _ in walk(chance, edges, 80) if "?" in label]
                if edit > 1:
                    run[chance.randrange(len(run))] = chance.choice(run)
                line = first_departure(edges, [(a, None, None) for a in run], lambda a: a is not None and "?" in a)
                self.assertEqual(self.stops("; ".join(run), model=model), line, f"seed {seed}: {run}")
                seen.add(line is None)
        self.assertEqual(seen, {True, False})
