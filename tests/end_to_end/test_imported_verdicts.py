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


class ModelBlock(VerdictTest):
    WORKERS = """
        capsule Top
        part w[2] Worker
        part v Worker
        capsule Worker
        attribute int k {0}
        start: * -> S do {k = 1;}
        """
    HEIR = """
        capsule Top
        part heir Heir
        capsule Base
        attribute int k {1}
        operation int f() {return 0;}
        * -> S do {k += f();}
        capsule Heir
        extends Base
        capsule Unused
        attribute int k {1}
        """

    def test_a_replacement_reaches_no_other_instance(self):
        block = 'replace w.start.effect with "k = 2;"\nreplace w[0].start.effect with "k = 3;"'
        self.gives("pass", self.WORKERS, "AF (w[0].k == 3) & AF (w[1].k == 2) & AF (v.k == 1)", block)

    def test_a_line_that_a_later_one_undoes_is_an_error(self):
        for line in ('replace %s.k with "1"', "latency %s : 0..1ms", "range %s.k : 0..3"):
            self.says("errors", "a later line", self.WORKERS, "deadlock free", f"{line % 'w[0]'}\n{line % 'w'}")

    def test_a_class_stands_for_its_heirs(self):
        self.gives("pass", self.HEIR, "AG (heir.k == 2)", 'replace Base.k with "2"')
        self.gives("pass", self.HEIR, "AF (heir.k == 3)", 'replace Base.f with "return 2;"')
        self.gives("fail", self.HEIR, "AG !heir.crash", "may crash Base")

    def test_what_an_heir_overrides_stays(self):
        model = self.HEIR.replace("extends Base", "extends Base\noperation int f() {return 1;}")
        self.gives("pass", model, "AF (heir.k == 2)", 'replace Base.f with "return 2;"')

    def test_a_replacement_in_an_unused_capsule_is_an_error(self):
        self.says("errors", "names no code that runs", self.HEIR, "deadlock free", 'replace Unused.k with "2"')

    def test_sizes_follow_a_replaced_constant(self):
        model = "capsule Top\npart host Host\ncapsule Host\nattribute static readonly int N {2}\n* -> S\npart w[2] W\n"
        model += "capsule W\n* -> S"
        edits = [('"uml:LiteralInteger" value="2"', '"uml:LiteralString" value="N"')]
        self.gives("pass", model, "AF host.w[2]@S", 'replace Host.N with "3"', edits)
        self.says("errors", "replace Host.N", model, "deadlock free", 'replace host.N with "3"', edits)

    def test_an_instance_cannot_incarnate_another_class(self):
        model = self.HEIR.replace("* -> S", "frame frame\npart w Unused optional\nstart: * -> S")
        block = 'replace heir.start.effect with "frame.incarnate(w);"'
        self.says("errors", "replace Heir.start.effect", model, "deadlock free", block)

    def test_a_replaced_else_is_a_guard_like_any(self):
        self.tool = PLAIN
        model = MACHINE + "choice C\n* -> C\nC -> S if {n == 0}\nother: C -> T if {else}"
        self.gives("fail", model, "AG !M@T", 'replace M.other.guard with "n < 1"')

    def test_latency_between_plain_machines_is_owned_up_to(self):
        self.tool = PLAIN
        self.says("model", "the latency delays only", MACHINE + "* -> S", "deadlock free", "latency M : 1..2")
