"""Where the dialects' state machines differ, each on a model whose runs were worked out from the generator's source,
RTist's manual, or PSSM and UML 2.5."""
from diagrams import PLAIN, RTIST
from imported import Row, TableTest, capsule

# P is active with X in it, and Y beside X.
NESTED = "state X in P\nstate Y in P\ninitial I in P\nI -> X\n* -> P\n"
UNEXPECTED = "operation void unexpectedMessage() {C;}\n"
# P is active with L in one region and R in the other.
TWO = "initial I in P/0\ninitial J in P/1\nI -> L\nJ -> R\n* -> P\n"
REGIONS = "state L in P/0\nstate R in P/1\n" + TWO


def machine(name, text, expected, script="", **more):
    return Row(name, "signal go stop next a b c\nmachine Top\n" + text, expected, script, tool=PLAIN, **more)


def warned(name, text, expected, script, *says, **more):
    return capsule(name, text, expected, script, says=says, **more)


class PapyrusRt(TableTest):
    def test_the_order_of_transitions(self):
        inner, deeper = NESTED + "X -> Y on env.go do {A;}\n", "although that lies deeper"
        self.check(
            [
                warned("inner first", inner + "P -> Q on env.go do {B;}", "a", "go"),
                warned("guarded first", inner + "P -> Q on env.go if {true} do {B;}", "b", "go", deeper),
                warned(
                    "internal last",
                    NESTED + "X -> X internal on env.go do {A;}\nP -> Q on env.go do {B;}",
                    "b",
                    "go",
                    deeper,
                ),
                warned("named first", NESTED + "X -> Y on env.* do {A;}\nP -> Q on env.go do {B;}", "b", "go", deeper),
                warned(
                    "the last wildcard", NESTED + "X -> Y on env.* do {A;}\nP -> Q on env.* do {B;}", "b", "go", deeper
                ),
                warned(
                    "nothing after a guard",
                    UNEXPECTED + "* -> S\nS -> T on env.go if {false} do {A;}\nS -> T on env.* do {B;}",
                    "",
                    "go",
                    "is not tried",
                ),
                warned("no transition at all", UNEXPECTED + "* -> S", "c", "go"),
                warned(
                    "kept in the region of its siblings",
                    NESTED + "Y -> Y internal beside on env.go do {A;}",
                    "a",
                    "go",
                    "states beside its own",
                ),
                warned(
                    "another port's trigger",
                    "port q takes m uses nobody\n* -> S\nS -> T on env.go{false} q.* do {A;}",
                    "a",
                    "go",
                    "whatever the guard there says",
                    "'q'",
                ),
            ]
        )

    def test_pseudostates(self):
        choice = "attribute int n {0}\nchoice K\n* -> S\nS -> K on env.go\n"
        self.check(
            [
                warned(
                    "a junction",
                    "junction J\n* -> J\nJ -> S if {false} do {A;}\nJ -> S do {B;}",
                    "a",
                    "",
                    "whatever its guard",
                    "in its place",
                ),
                warned(
                    "no branch",
                    UNEXPECTED + choice + "K -> S if {n > 0} do {A;}",
                    "",
                    "go go",
                    "ignores every message",
                ),
                warned(
                    "opposite guards",
                    choice + "K -> S if {return LEVEL > 0;} do {A;}\nK -> S if {return (LEVEL <= 0);} do {B;}",
                    "a | b",
                    "go",
                    "either way",
                ),
                warned("a dead end", choice + "S -> S on env.go do {A;}", "a", "go", "leads nowhere"),
                warned(
                    "two triggers on an exit point",
                    NESTED + "exit E in P\nE -> Q on env.go do {A;}\nE -> Q on env.stop do {B;}",
                    "a",
                    "stop",
                    "in its place",
                ),
                warned(
                    "a trigger on an entry point",
                    NESTED + "entry E in P\nE -> Y local on env.go do {A;}",
                    "",
                    "go",
                    "never fires",
                ),
                warned(
                    "local, but kept outside",
                    "state P exit {A;}\n" + NESTED + "P -> P local beside on env.go",
                    "a",
                    "go",
                    "although it is local",
                ),
                warned("a fork", "fork F\n* -> F\nF -> S", None, "", "cannot run"),
                warned("regions", REGIONS, None, "", "several regions"),
                warned("no start", "S -> T on env.go", None, "", "never starts"),
            ]
        )

    def test_history(self):
        moved = NESTED.replace("X in P", "X in P entry {A;}").replace("Y in P", "Y in P entry {B;}")
        moved += "X -> Y on env.go\n"
        self.check(
            [
                warned("saved on leaving", moved + "P -> P on env.stop", "a b b", "go stop"),
                warned(
                    "not from within", moved + "history H in P\nY -> H on env.stop", "a b a", "go stop", "last left"
                ),
                warned(
                    "an exit point that leads nowhere",
                    "state P exit {C;}\n" + moved + "exit E in P\nY -> E on env.stop",
                    "a b a",
                    "go stop",
                    "last left",
                    "leads nowhere",
                ),
                warned(
                    "the entry of a composite state is skipped",
                    "state O\nstate P in O entry {C;}\ninitial K in O\nK -> P\n"
                    + moved.replace("* -> P", "* -> O")
                    + "O -> O on env.stop",
                    "c a a",
                    "stop",
                    "skips its entry action",
                ),
                warned(
                    "spoilt by a way straight through",
                    moved.replace("* -> P", "* -> S")
                    + "entry N in P\nexit E in P\nS -> N on env.stop\nN -> E\nE -> P do {C;}",
                    "c",
                    "stop go",
                    "spoils its history",
                ),
            ]
        )


class Rtist(TableTest):
    def test_the_manual(self):
        states = "state P entry {C;} exit {C;}\n" + NESTED.replace("X in P", "X in P entry {A;} exit {B;}")
        self.check(
            [
                warned(name, text, expected, "go", *says, tool=RTIST)
                for name, text, expected, *says in [
                    ("a local self-transition", states + "entry N in P\nexit E in P\nN -> E on env.go", "c a b a"),
                    ("no way out", states + "exit E in P\nX -> E on env.go", "c a b a", "leads nowhere"),
                    ("inner first", NESTED + "X -> Y on env.* do {A;}\nP -> Q on env.go if {true} do {B;}", "a"),
                    (
                        "guards with effects, in any order",
                        "* -> S\nS -> T on env.go if {A; return false;}\nS -> T on env.go if {B; return true;}",
                        "a b | b",
                    ),
                    (
                        "else, where the other way is closed further on",
                        "junction J\njunction K\n* -> S\nS -> J on env.go\nJ -> K if {true}\nK -> T if {false}\n"
                        "J -> T if {else} do {A;}",
                        "a | ",
                    ),
                    ("an activity", "state S does {A;}\n* -> S", None, "has an activity"),
                ]
            ]
        )


class PlainUml(TableTest):
    def test_any_order(self):
        self.check(
            [
                machine("entered", "state L in P/0 entry {a();}\nstate R in P/1 entry {b();}\n" + TWO, "a b | b a"),
                machine(
                    "left, the source's region among them",
                    "state L in P/0 exit {a();}\nstate R in P/1 exit {b();}\n" + TWO + "L -> Q on go do {c();}",
                    "a b c | b a c",
                    "go",
                ),
                machine(
                    "steps interleave",
                    "state L in P/0 exit {a();}\nstate R in P/1\n"
                    + TWO
                    + "L -> L on go do {b();}\nR -> R on go do {c();}",
                    "c a b | a c b | a b c",
                    "go",
                ),
                machine(
                    "a fork's effects",
                    "state P entry {c();}\nstate L in P/0\nstate R in P/1\nfork F\n* -> F\nF -> L do {a();}\n"
                    "F -> R do {b();}",
                    "a b c | b a c | a c b | b c a",
                ),
                machine(
                    "a fork that is drawn over a region",
                    "state L in P/0\nstate R in P/1\nstate D in P/1 entry {a();}\ninitial J in P/1\nJ -> D\n"
                    "fork F in P/0\n* -> F\nF -> L\nF -> R do {b();}",
                    "b",
                ),
                machine(
                    "a change event and a signal",
                    "attribute int n {0}\n* -> S\nS -> S internal on go do {c(); n = 1;}\n"
                    "S -> T on when{n == 1} do {a();}\nS -> T on c do {b();}",
                    "c a | c b",
                    "go",
                ),
            ]
        )

    def test_both_standards(self):
        nested = "state P entry {c();}\n" + NESTED.replace("X in P", "X in P exit {b();}")
        self.check(
            [
                machine(
                    "an exit point joins",
                    REGIONS + "exit E in P/0\nL -> E on go do {a();}\nR -> E on next do {b();}\nE -> Q do {c();}",
                    "a b@1 c@1",
                    "go tock next",
                    says=("is a join",),
                ),
                machine(
                    "one trigger for all",
                    REGIONS + "join K\nL -> K do {a();}\nR -> K on go do {b();}\nK -> Q do {c();}",
                    "a b@1 c@1 | a@1 b@1 c@1 | b@1 a@1 c@1",
                    "tock go",
                ),
                machine(
                    "deferral across regions",
                    "state L in P/0 defer c\nstate R in P/1\n" + TWO + "R -> R on c do {a();}\n"
                    "machine Sender\n* -> S\nS -> T on go do {c();}",
                    "a | ",
                    "go",
                ),
                machine("to the state around", nested + "X -> P on go\nP -> Q do {a();}", "c b c | c b a", "go"),
                machine(
                    "to its own exit point",
                    nested + "exit E in P\nP -> E on go do {a();}\nE -> Q",
                    "c b a | c a b",
                    "go",
                ),
                machine(
                    "local, beside another region",
                    "state L in P/0\nstate R in P/1 exit {b();}\n" + TWO + "P -> L local on go do {a();}",
                    "b a | a",
                    "go",
                ),
                machine(
                    "a junction after an initial point",
                    "attribute int n {0}\nstate P entry {n = 1;}\nstate X in P\ninitial I in P\njunction J in P\n"
                    "* -> P\nI -> J\nJ -> X if {n == 0} do {a();}\nJ -> X if {n == 1} do {b();}",
                    "a | b",
                ),
            ]
        )

    def test_activities(self):
        self.check(
            [
                machine(
                    "at any speed, and then it completes",
                    "state S does {a();}\n* -> S\nS -> T do {b();}",
                    " | a b | a@1 b@1",
                    last_tock=1,
                ),
                machine(
                    "aborted anywhere",
                    "state S does {for (int i = 0; i < 2; i++) {a(); sleep(1);}}\n"
                    "* -> S\nS -> T on after{0s} do {b();}",
                    "b | a b | a a b",
                ),
            ]
        )

    def test_what_is_not_said(self):
        choice, anytime = "choice K\n* -> K\n", ("has a name but no trigger",)
        self.check(
            [
                machine("a label", "* -> S\n{pressed}: S -> T do {a();}", " | a | a@1", says=anytime, last_tock=1),
                machine("a mere name", "* -> S\nS_to_T: S -> T do {a();}\n{Transition 2}: T -> U do {b();}", "a b"),
                machine("an action in a label", "* -> S\n{go / n = 1}: S -> T", None, says=("action in its name",)),
                machine("a guard in a label", choice + "{[n > 0]}: K -> T", None, says=("condition in its name",)),
                machine("no guard is true", choice + "K -> S if {true} do {a();}\nK -> S do {b();}", "a | b"),
                machine(
                    "unknown guards may all fail",
                    choice + "K -> S if {hot} do {a();}\nK -> S if {cold} do {b();}",
                    "a | b | no transition leads on from choice 'K'",
                    says=("either way",),
                ),
                machine(
                    "opposite ones do not",
                    choice + "K -> S if {hot} do {a();}\nK -> S if {!hot} do {b();}",
                    "a | b",
                    says=("either way",),
                ),
                machine(
                    "a guard that assigns",
                    "attribute int n {0}\n* -> S\nS -> T on go if {n = 1}",
                    None,
                    says=("changes an attribute",),
                ),
                machine("no start", "S -> T on go", None, says=("never starts",)),
                machine("no start within", "state X in P\n* -> P\nP -> Q do {a();}", "a", says=("counts as finished",)),
                machine("history that nothing enters", NESTED + "history H in P", "", says=("by no transition",)),
                machine("a fork as a choice", "fork F\n* -> F\nF -> S\nF -> T", None, says=("different regions",)),
                machine(
                    "a join as a merge",
                    "join K\n* -> S\nS -> K\nT -> K\nK -> U",
                    "no transition leads on from choice 'K'",
                    says=("different regions",),
                ),
            ]
        )
