"""State machines of plain UML, each a model whose runs were worked out from doc/reference/imported-models.md."""
from diagrams import PLAIN
from imported import Row, TableTest


def machine(name, text, expected, script="", **more):
    return Row(name, "signal go stop next a b c\nmachine Top\n" + text, expected, script, tool=PLAIN, **more)


class PlainUml(TableTest):
    def test_regions(self):
        two = "initial I in P/0\ninitial J in P/1\nstate L in P/0\nstate R in P/1\nI -> L\nJ -> R\n"
        joined = (
            two + "state L2 in P/0\nstate R2 in P/1\njoin K\n* -> P\nL -> L2 on go\nR -> R2 on next\n"
            "L2 -> K do {a();}\nR2 -> K do {b();}\n"
        )
        self.check(
            [
                machine(
                    "both regions, in any order",
                    two + "* -> P\nL -> L on go do {a();}\nR -> R on go do {b();}",
                    "a b | b a",
                    "go",
                ),
                machine("a conflict", two + "* -> P\nL -> L on go do {a();}\nR -> Q on go do {b();}", "a | b", "go"),
                machine("a fork", two + "state L2 in P/0\nfork F\n* -> F\nF -> L2\nF -> R", "@P @L2 @R", shown="@"),
                machine("a join waits for all", joined + "K -> Q do {c();}", " | a", "go"),
                machine("a join", joined + "K -> Q do {c();}", "a b c | b a c", "next go"),
                machine(
                    "a join with a trigger",
                    joined + "K -> Q on stop do {c();}",
                    "a@1 b@1 c@1 | b@1 a@1 c@1",
                    "go stop next tock stop",
                ),
                machine(
                    "a join after a pseudostate",
                    "join K\n* -> K\nK -> S on after{1} do {a();}",
                    None,
                    says=("has a trigger",),
                ),
                machine(
                    "completion",
                    two + "final X in P/0\nfinal Y in P/1\n* -> P\nL -> X on go\nR -> Y on next\n" "P -> Q do {a();}",
                    "a@1",
                    "go tock next",
                ),
                machine("the end", "final X\n* -> S\nS -> X on go do {a();}", "a", "go"),
                machine(
                    "a submachine, twice",
                    "state P runs Sub\nstate Q runs Sub\n* -> P\nP -> Q do {b();}\nmachine Sub\n"
                    "final X\n* -> S\nS -> X on go do {a();}",
                    "a b a",
                    "go go go",
                ),
                machine(
                    "two machines",
                    "* -> S\nS -> S on go do {a();}\nS -> S on b do {c();}\nmachine Other\n* -> S\n"
                    "S -> S on a do {b();}",
                    "a Other!b c",
                    "go",
                    shown="!",
                ),
                machine(
                    "a choice with no way on",
                    "attribute int n {0}\nchoice C\n* -> C\nC -> S if {n > 0}",
                    "no transition leads on from choice 'C'",
                ),
            ]
        )

    def test_deferral(self):
        sender = "\nmachine Sender\n* -> S\nS -> T on go do {c();}"
        self.check(
            [
                machine(
                    "until the state changes",
                    "state S defer c\n* -> S\nS -> T on next\nT -> T on c do {a();}" + sender,
                    "a",
                    "go next",
                ),
                machine(
                    "an inner state overrides an outer transition",
                    "state S in P defer c\nstate T in P\ninitial I in P\nI -> S\n* -> P\nS -> T on next do {b();}\n"
                    "P -> Q on c do {a();}" + sender,
                    "b a",
                    "go next",
                ),
            ]
        )

    def test_time(self):
        inside = "state S in P%s\nstate T in P\ninitial I in P\nI -> S\n* -> P\n"
        start = ("is counted from the start",)
        self.check(
            [
                machine(
                    "after starts again on entry",
                    "* -> S\nS -> S on go\nS -> T on after{2} do {a();}",
                    "a@3",
                    "tock go",
                ),
                machine(
                    "but not on an internal transition",
                    "* -> S\nS -> S internal on go\nS -> T on after{2} do {a();}",
                    "a@2",
                    "tock go",
                ),
                machine(
                    "nested", inside % "" + "S -> T on after{2} do {a();}\nP -> Q on after{3} do {b();}", "a@2 b@3"
                ),
                machine(
                    "nested, without names",
                    "state P named {}\n"
                    + inside % " named {}"
                    + "S -> S on after{2} do {a();}\nP -> Q on after{3} do {b();}",
                    "a@2 b@3",
                ),
                machine(
                    "a false guard spends it",
                    "attribute int n {0}\n* -> S\nS -> T on after{1} if {n > 0} do {a();}\n"
                    "S -> S internal on go do {n = 1;}",
                    "",
                    "tock tock go",
                ),
                machine(
                    "computed, in a region",
                    "attribute int n {1}\n" + inside % "" + "state R in P/1\ninitial J in P/1\n"
                    "J -> R\nS -> T on go do {n = 3;}\nT -> S on after{n} do {a();}",
                    "a@4",
                    "tock go",
                ),
                machine("units", "* -> S\nS -> T on after{500ms} do {a();}\nT -> U on after{1s} do {b();}", "a@1 b@3"),
                machine("at", "* -> S\nS -> T on go\nT -> U on at{3} do {a();}", "a@3", "tock go", says=start),
                machine(
                    "at, too late", "* -> S\nS -> T on go\nT -> U on at{1} do {a();}", "", "tock tock go", says=start
                ),
                machine(
                    "a change outside",
                    "attribute int heat\n* -> S\nS -> T on when{heat > 3} do {a();}",
                    " | a | a@1",
                    says=("may occur at any time",),
                    last_tock=1,
                ),
                machine(
                    "a change",
                    "attribute int n {0}\n* -> S\nS -> S internal on go do {n = 1;}\n"
                    "S -> T on when{n == 1} do {a();}",
                    "a@1",
                    "tock go",
                ),
            ]
        )

    def test_the_notation_of_the_paper(self):
        model = "* -> S\n{go >< t1}: S -> T\n{I(2, t1 + 1).next}: T -> U do {a();}\n{I(4, t1)}: T -> U do {b();}"
        self.check(
            [
                machine("within the interval", model, "a@3", "tock go tock tock next"),
                machine("at its end", model, "a@3", "go tock tock tock next"),
                machine("before it", model, "", "go next"),
                machine("the timeout", model, "b@5", "tock go"),
                machine("no such marker", "* -> S\n{I(2, t9)}: S -> T", None, says=("sets the marker 't9'",)),
            ]
        )
