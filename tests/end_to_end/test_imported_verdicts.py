"""Verdicts on imported models where a plausible translation would pass wrongly, or lose behaviour without a word."""
from diagrams import PAPYRUS_RT, PLAIN, RTIST, xmi
from imported import expand
from program import ProgramTest

MACHINE = "signal go stop a\nmachine M\nattribute int n {0}\n"
CAPSULE = "capsule Top\nport env takes go sends a\n"
COMPOSITE = "state O\ninitial i in O\nstate S in O\nstate T in O\n* -> O\ni -> S\n"


class VerdictTest(ProgramTest):
    tool = PAPYRUS_RT

    def outcome(self, model, claim, block="", edits=(), options=()):
        """`edits` are replacements in the XMI."""
        text = xmi(expand(model), self.tool)
        for old, new in edits:
            self.assertIn(old, text)
            text = text.replace(old, new)
        requirements = f"model {{\n{block}\n}}\nsystem {{ require R: {claim} }}"
        files = self.write("model.uml", text), self.write("model.cctl", requirements)
        return self.answer("verify", *files, "--threads", 1, "--no-cache", *options)

    def gives(self, verdict, *arguments, **more):
        answer = self.outcome(*arguments, **more)
        self.assertEqual([each["verdict"] for each in answer.get("results", [])], [verdict], answer.get("errors"))

    def says(self, field, text, *arguments, **more):
        answer = self.outcome(*arguments, **more)
        self.assertIn(text, str(answer.get(field)))


class Steps(VerdictTest):
    tool = PLAIN
    SETS = MACHINE + "* -> S\nS -> S internal on go do {n = 1;}\n"

    def test_attributes_show_before_a_change_event_or_a_completion(self):
        self.gives("fail", self.SETS + "S -> T on when{n == 1} do {n = 0;}", "AG !(M.n == 1)")
        self.gives("fail", MACHINE + "* -> S\nS -> T on go do {n = 1;}\nT -> S do {n = 0;}", "AG !(M.n == 1)")

    def test_changes_that_occur_together_come_in_any_order(self):
        self.gives("pass", self.SETS + "S -> T on when{n == 1}\nS -> U on when{n > 0}", "EF M@T & EF M@U")

    def test_one_change_fires_one_transition(self):
        rivals = "attribute int k {0}\nS -> S on when{n == 1} if {k == 0} do {k = 1;}\nS -> T on when{n == 1} if {k}"
        self.gives("pass", self.SETS + rivals, "AG !M@T")

    def test_a_change_in_the_step_that_enters_the_state_counts(self):
        self.gives("fail", MACHINE + "* -> S\nS -> T on go do {n = 1;}\nT -> U on when{n == 1}", "AG !M@U")
        self.gives("fail", MACHINE + "state S entry {n = 1;}\n* -> S\nS -> U on when{n == 1}", "AG !M@U")

    def test_an_earlier_change_does_not(self):
        self.gives("pass", self.SETS + "S -> T on stop\nT -> U on when{n == 1}", "AG !M@U")

    def test_a_change_that_a_completion_undoes_counts(self):
        undone = "S -> T on go do {n = 1;}\nT -> S do {n = 0;}\nO -> U on when{n == 1}"
        self.gives("fail", MACHINE + COMPOSITE + undone, "AG !M@U")

    def test_a_terminated_machine_is_in_no_state(self):
        self.gives("fail", MACHINE + COMPOSITE + "terminate X in O\nS -> X on go", "AG (M@O -> AG M@O)")
