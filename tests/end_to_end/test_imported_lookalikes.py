"""Code and diagrams that look like something simpler, where that reading would pass wrongly."""
from xml.sax.saxutils import escape

import test_imported_verdicts as verdicts
from diagrams import PLAIN, RTIST, code, element

CAPSULE = "capsule Top\nport env takes go sends a b\nattribute int n {0}\n"
MODE = "enum Mode Off On\n"
NEVER = "AG !Top.env!a"
ANSWERS = "AG (Top.env?go -> AF[0,0] Top.env!b)"


def on_go(effect, members=""):
    return f"{CAPSULE}* -> S\nS -> S on env.go do {{{effect}}}\n{members}"


class Code(verdicts.VerdictTest):
    tool = RTIST

    def test_a_lent_buffer_changes_with_its_string(self):
        for lent in ("s.c_str()", 'n ? "x" : s.c_str()'):
            self.gives("fail", on_go(f'std::string s = "a"; const char *p = {lent}; s = "b"; if (*p == 98) A;'), NEVER)
        self.gives("pass", on_go('std::string s = "a"; const char *p = s.c_str(); if (*p == 98) A;'), NEVER)

    def test_the_library_may_hand_a_pointer_back(self):
        end = "char b[4] = \"12\"; char *e; strtol(b, &e, 10); b[2] = 1; *e = 2; if (b[2] == 2) A;"
        pair = "int k; auto p = std::make_pair(&k, 1); k = 1; *p.first = 2; if (k == 2) A;"
        for text in (end, pair):
            self.gives("fail", on_go(text), NEVER)

    def test_common_libraries_wait(self):
        for call in ("zmq_recv(q, 0, 0, 0);", "curl_easy_perform(q);", "vTaskSuspend(NULL);", "ros::spin();",
                     "mq_send(q, 0, 0, 0);", "sendfile(1, 2, 0, 9);", "fcntl(1, F_SETLKW, q);", "semTake(q, 9);",
                     "vTaskDelete(NULL);"):
            self.gives("fail", on_go(f"{call} B;"), ANSWERS)
        self.gives("pass", on_go("fcntl(1, F_SETFL, 0); B;"), ANSWERS)
        self.says("errors", "which code runs next", on_go("ExitThread(0); B;"), ANSWERS)

    def test_what_is_promoted(self):
        for value, result in (("+k", 256), ("k++", 0), ("n ? k : k", 0), ("std::max(k, k)", 0)):
            self.gives("pass", on_go(f"uint8_t k = 255; auto w = {value}; w++; if (w != {result}) A;"), NEVER)
        self.gives("pass", on_go("int k = 1; const int &c = +k; k = 4; if (c != 1) A;"), NEVER)

    def test_nan_fails_every_comparison(self):
        tests = "if (!(x > 0) && !(x <= 0)) A;"
        choice = "attribute double z\nchoice K\n* -> S\nK -> S if {z > 0} do {B;}\nK -> S if {z <= 0} do {B;}\n"
        for value in ("0.0 / 0.0", "sqrt(-1.0)", "NAN", "1e308 * 10 * 0"):
            self.gives("fail", on_go(f"double x = {value}; {tests}"), NEVER)
        self.gives("pass", on_go(f"double x = sensor() / 2.0; {tests}"), NEVER)
        root = CAPSULE + choice + "S -> K on env.go do {z = sqrt(-1.0);}"
        self.gives("unknown", root, ANSWERS)
        self.says("side_conditions", "no transition", root, ANSWERS)
        self.gives("pass", CAPSULE + choice + "S -> K on env.go do {z = sensor();}", ANSWERS)

    def test_a_number_that_is_cast_need_be_no_literal(self):
        for value, verdict in (("(Mode)f()", "fail"), ("Mode(f())", "fail"), ("f()", "pass")):
            self.gives(verdict, MODE + on_go(f"Mode m = {value}; if (m != Off && m != On) A;"), NEVER)

    def test_calls_that_end_the_program(self):
        for text in ("raise(9);", "kill(getpid(), 9);", 'errx(1, "x");'):
            self.gives("fail", on_go(text + " B;"), ANSWERS)
        self.gives("unknown", on_go("std::string s; s.substr(3); B;"), ANSWERS)

    def test_the_locks_of_the_run_times_and_sleeps_of_other_libraries_wait(self):
        for text in "m.take();", "m.enter();", "m.timedwait(0);", "UMLRTGuard g(m);", "Util::sleep(1);", "osDelay(1);":
            self.gives("fail", on_go(text + " B;", "attribute UMLRTMutex m"), ANSWERS)
        self.gives("pass", on_go("m.take(); B;", "attribute Basket m"), ANSWERS)

    def test_outside_code_may_have_a_name_of_the_library(self):
        for text, declared in [("if (move(3) == 0) A;", ""), ("terminate(); A;", ""),
                               ("distance(1, n); if (n) A;", "preface {void distance(int sensor, int &result);}")]:
            self.gives("fail", on_go(text, declared), NEVER)
        self.gives("pass", on_go("std::terminate(); A;"), NEVER)

    def test_an_enumeration_may_have_operators(self):
        either = "inline Mode operator|(Mode a, Mode) {return a;}"
        for own, declared in (MODE, ""), ("", "enum Mode {Off, On};"):
            members = f"preface {{{declared} {either} const int K = 1;}}"
            self.gives("fail", own + on_go("if ((Off | On) == Off) A;", members), NEVER)
            self.gives("pass", own + on_go("if ((n | 2) != 2 || Off == On) A;", members), NEVER)
        adds = "attribute Mode m {On}\npreface {inline void operator+=(Mode &m, int) {m = Off;}}"
        self.gives("fail", MODE + on_go("m += 0; if (m == Off) A;", adds), NEVER)

    def test_positions_that_the_library_checks(self):
        for text in 'std::string s = "a"; s.erase(%d);', "std::bitset<2> b; b.test(%d);", "div(1, 2 - %d);":
            self.gives("unknown", on_go(text % 2 + " B;"), ANSWERS)
            self.gives("pass", on_go(text % 1 + " B;"), ANSWERS)
        self.gives("pass", on_go('std::string s = "a"; s.erase(s.begin()); B;'), ANSWERS)
        self.gives("unknown", on_go("std::variant<int, char> v = f(); std::get<int>(v); B;"), ANSWERS)

    def test_what_is_assumed_of_the_libraries_is_listed(self):
        for text in "within the buffers", "pointers are valid", "32 bits":
            self.says("model", text, on_go('char b[2]; sprintf(b, "%s", getenv("X"));'), NEVER)

    def test_more_calls_that_wait(self):
        for text in "rate.sleep();", "delayMs(5);", "std::jthread t(work);", "RTTcpSocket s; s.read(0, 2);":
            self.gives("fail", on_go(text + " B;"), ANSWERS)
        self.gives("pass", on_go("setDelay(5); B;"), ANSWERS)

    def test_a_byte_is_not_taken_to_be_signed(self):
        self.gives("unknown", on_go("byte b = 200; if (b > 100) A;"), NEVER)

    def test_a_nested_label_is_refused(self):
        for label in ("case 1: if (n) { case 2: A; }", "case 1: break;\n#ifdef X\ncase 2: A;\n#endif\n"):
            self.says("errors", "a case label", on_go(f"switch (n + 2) {{ {label} }}"), NEVER)

    def test_operands_that_may_interleave_are_refused(self):
        count = "operation int next() {return n = (n + 1) % 4;}"
        self.says("errors", "between the calls", on_go("if (std::max(next(), next()) + next()) A;", count), NEVER)

    def test_an_observer_misses_no_call(self):
        hidden = "attribute H* h\nclass H\noperation void g() {f(3);}"
        for text, members in (("auto g = [] { f(3); }; g();", ""), ("auto g = f; g(3);", ""), ("h->g();", hidden)):
            self.says("errors", "is observed", on_go("f(2); " + text, members), "AG !Top.e.3", "observe f(x) as e.x")
        alias = on_go("m.f(2); auto &k = m; k.f(3);", "attribute Motor m")
        self.says("errors", "may be the observed", alias, "AG !Top.e.3", "observe m.f(x) as e.x")

    def test_a_report_holds_the_headers(self):
        self.write("limits_of_n.h", "const int K = 2;")
        model = on_go("if (K != 2) A;", 'preface {#include "limits_of_n.h"\n}')
        self.outcome(model, NEVER, options=("--report", "report"))
        self.assertEqual((self.folder / "report/inputs/limits_of_n.h").read_text(), "const int K = 2;")


class OtherLanguages(verdicts.VerdictTest):
    tool = PLAIN

    def guard(self, verdict, language, guard):
        edit = f"C++</language><body>{escape(guard)}", f"{language}</language><body>{escape(guard)}"
        self.gives(verdict, verdicts.MACHINE + f"* -> S\nS -> T on go if {{{guard}}}", "AG !M@T", edits=[edit])

    def test_what_they_read_otherwise_is_unknown(self):
        for guard in ("7 / 2 > 3", "-7 % 2 == 1", "3 > 2 > 1", "not n == 5", "n // 2 == 0", "n & 1 == 0"):
            self.guard("fail", "Python", guard)
        self.guard("pass", "Python", "n + 1 > 1")
        self.guard("pass", "Java", "7 / 2 > 3")
        self.guard("fail", "Lua", "n")
        self.guard("fail", "MATLAB", "~(n + 1) == 0")
        self.guard("pass", "Python", "n or n")

    def sets_one(self, verdict, language, effect):
        model = verdicts.MACHINE + "attribute C u\nattribute C w\n* -> S\nS -> T on go do {x}\nT -> U if {n == 1}\n"
        edit = "C++</language><body>x<", f"{language}</language><body>{escape(effect)}<"
        self.gives(verdict, model + "class C\nattribute int z {0}", "AG !M@U", edits=[edit])

    def test_actions_that_they_read_otherwise(self):
        for language, effect in [("", "n <- 1"), ("", "n + 1"), ("Python", "n, k = 1, 2"), ("Python", "n = 1; ++n"),
                                 ("JavaScript", "n = (0 || 5) - 4"), ("Ruby", "n = 0 ? 1 : 2")]:
            self.sets_one("fail", language, effect)
        self.sets_one("pass", "Python", "n = 2")

    def test_only_the_common_forms_are_read(self):
        for language, effect in [("", "set n = 1"), ("", "start\nn = 1"), ("VBScript", "N = 1"), ("OCL", "n = 010 - 9"),
                                 ("Perl", "n = -1 % 2;"), ("Python 3", "n = -1 % 2"), ("", "abort(); n = 1;"),
                                 ("Python", "# if 0\nn = 1\n# endif"), ("Java", "int k = 1; swap(n, k); n = k;"),
                                 ("Alf", "int v[] = {1, 0}; n = v[1];"), ("C#", "byte b = 200; if (b > 9) n = 1;")]:
            self.sets_one("fail", language, effect)
        for language, effect in [("Kotlin", "n = n * 2 + 2; n++"), ("", "if (n % 2 == 0) { n = 2; } // even"),
                                 ("Java", "for (int i = 0; i < 4; ++i) n += i / 2;")]:
            self.sets_one("pass", language, effect)

    def test_precedence_boxes_and_loose_types(self):
        self.guard("fail", "Smalltalk", "n + 1 * 2 + 1 * 2 == 6")
        self.guard("pass", "Smalltalk", "n * 2 + 1 == 6")
        self.sets_one("fail", "Java", "Integer i = 1000; Integer k = 1000; if (i != k) n = 1;")
        text = "attribute String m {\"a\"}\n* -> S\nS -> T on go if {m != \"a\"}"
        for language, verdict in ("Java", "fail"), ("C#", "pass"):
            edit = "C++</language><body>m !=", f"{language}</language><body>m !="
            self.gives(verdict, verdicts.MACHINE + text, "AG !M@T", edits=[edit])

    def test_an_attribute_need_not_cut_its_value_down(self):
        model = verdicts.MACHINE + "attribute Real r {0.5}\nattribute Boolean f {false}\nattribute uint8_t c {0}\n"
        model += "attribute C u\noperation void set(int k) {n = k;}\n* -> S\nS -> T on go do {x}\nT -> U if {!f}\n"
        model += "class C\nattribute int z {0}"

        def saying(effect):
            return [("C++</language><body>x<", f"JavaScript</language><body>{escape(effect)}<")]

        for effect in ("n = 0.5", "n = r", "f = 1 + 1", "f = n", "n /= 2", "var h = 0.5; n = h;", "n = abs(r)",
                       "c -= 1", "u.z = 0.5", "set(0.5)", "if (n === 0) n = Math.random()", "++f", "f |= 2",
                       "n = (n > 0) + 0.5", "f = n == 0 && 2", "n = 1 +\n0.5", "n, k = 0.5, 1", "n = pow(2, -1)"):
            self.says("errors", "outside its type", model, "AG !M@U", edits=saying(effect))
        self.gives("pass", model, "AG !M@U", edits=saying("f = r > 0"))
        self.gives("fail", model, "AG !M@U", edits=saying("n = Math.floor(r / 2)"))

    def test_nor_need_a_result_or_an_initial_value(self):
        for member in "attribute int k {0.5}", "operation int h() {return 0.5;}\nattribute int k {h()}":
            model = verdicts.MACHINE + member + "\n* -> S\nS -> U if {k > 0}"
            self.says("errors", "outside its type", model, "AG !M@U", edits=[("C++", "JavaScript")])

    def test_a_sign_may_start_a_statement(self):
        for language, verdict in ("Python", "fail"), ("Groovy", "fail"), ("Java", "pass"):
            self.sets_one(verdict, language, "n = 1\n-1;")

    def test_a_phrase_may_give_an_object_a_second_name(self):
        model = verdicts.MACHINE + "attribute C u\nattribute C w\n* -> S\nS -> T on go do {x}\n"
        model += "T -> U do {u.z = 0; w.z = 1; n = u.z;}\nU -> V if {n == 1}\nclass C\nattribute int z {0}"
        for phrase, verdict in ("u := w", "fail"), ("u.z := 2", "pass"):
            self.gives(verdict, model, "AG !M@V", edits=[("C++</language><body>x<", f"Ada</language><body>{phrase}<")])

    def test_each_action_of_an_activity_keeps_its_language(self):
        model = verdicts.MACHINE + "* -> S\nS -> T on go do {x}\nT -> U if {n == 1}"
        for language, verdict in ("Python", "fail"), ("C++", "pass"):
            first = code("node", "n = 0;", "OpaqueAction", "first")
            second = code("node", "n = -1 % 2;", "OpaqueAction", "second").replace("C++", language)
            flow = element("edge", uml="ControlFlow", source="first", target="second")
            edit = code("effect", "x"), element("effect", first, second, flow, uml="Activity")
            self.gives(verdict, model, "AG !M@U", edits=[edit])

    def test_an_activity_with_no_action_stands_for_its_name(self):
        model = verdicts.MACHINE + "* -> S\nS -> T on go do {x}\nT -> U if {n == 1}"
        start = element("node", uml="InitialNode", key="start")
        for name, verdict in ("n = 1", "fail"), ("n = 2", "pass"):
            edit = code("effect", "x"), element("effect", start, uml="Activity", name=name)
            self.gives(verdict, model, "AG !M@U", edits=[edit])

    def test_rtist_refuses_them(self):
        self.tool = RTIST
        edits = [("C++</language><body>n = 1;", "Java</language><body>n = 1;")]
        self.says("errors", "ignore body", on_go("n = 1;"), "AG Top.n == 0", edits=edits)
        self.gives("pass", on_go("n = 1;"), "AG Top.n == 0", "ignore body", edits=edits)

    def test_their_sleeps_and_exits(self):
        model = verdicts.MACHINE + "* -> S\nS -> T on go do {x}\nT -> S"
        for effect in ("time.sleep(2)", "input()", "Console.ReadLine();", "System.in.read();", "wait 5 s", "quit()",
                       "Environment.Exit(0);", "throw new Error();", "beep()", "open the door"):
            edit = "<language>C++</language><body>x<", f"<body>{effect}<"
            verdict = "pass" if effect in ("beep()", "open the door") else "fail"
            self.gives(verdict, model, "AG (M?go -> AF[0,0] M@T)", edits=[edit])

    def test_a_literal_that_is_only_named(self):
        edits = [('"uml:OpaqueExpression"><language>C++</language><body>0</body>', '"uml:LiteralInteger" name="7">')]
        model = verdicts.MACHINE + "* -> S\nS -> U if {n == 7}"
        self.says("errors", "is named '7'", model, "AG !M@U", edits=edits)
        self.gives("pass", model, "AG !M@U", "ignore name", edits=edits)

    def test_a_list_of_values_is_no_condition(self):
        self.guard("fail", "", "not (n == 1 or 2)")
        self.guard("pass", "English", "n == 1 or n == 2")

    def test_a_phrase_in_an_operation_may_change_anything(self):
        edits = [("C++</language><body>x<", "Ada</language><body>n := 1; q := 1; return 0;<")]
        for test in "n", "q":
            model = f"operation int f(int &q) {{x}}\n* -> S do {{int q = 0; f(q); n = {test};}}\nS -> U if {{n == 1}}"
            self.gives("fail", verdicts.MACHINE + model, "AG !M@U", edits=edits)

    def test_a_number_in_xml_is_not_octal(self):
        edit = '"uml:OpaqueExpression"><language>C++</language><body>0</body>', '"uml:LiteralInteger" value="010">'
        for guard, verdict in ("n == 10", "fail"), ("n != 10", "pass"):
            self.gives(verdict, verdicts.MACHINE + f"* -> S\nS -> U if {{{guard}}}", "AG !M@U", edits=[edit])

    def test_a_choice_of_times_is_no_boolean(self):
        edit = "<language>C++</language><body>2 or 3", "<body>2 or 3"
        self.says("errors", "is unknown", verdicts.MACHINE + "* -> S\nS -> T on after{2 or 3}", "AF M@T", edits=[edit])

    def test_an_object_that_is_assigned_is_shared(self):
        for language, verdict in ("Java", "fail"), ("C#", "fail"), ("cpp", "pass"):
            self.sets_one(verdict, language, "u = w; u.z = 1; n = w.z;")
        self.sets_one("fail", "Java", "int a[] = {0}; int b[] = a; b[0] = 1; n = a[0];")


class Generator(verdicts.VerdictTest):
    def test_a_local_transition_beside_a_simple_state_enters_it_again(self):
        model = CAPSULE + "state S entry {if (n) A; n = 1;}\n* -> S\nS -> S local %s on env.go"
        self.gives("fail", model % "beside", NEVER)
        self.gives("pass", model % "", NEVER)

    def test_an_own_exit_point_comes_before_an_inherited_one(self):
        states = "state O\ninitial i in O\nstate X in O\n"
        base = f"capsule Base\nport env takes go sends a b\n{states}exit p in O\n* -> O\ni -> X\n"
        model = f"{base}p -> O on env.go do {{B;}}\ncapsule Top\nextends Base\nstate O\nexit q in O\n"
        edits = [
            ('xmi:id="Top:"', 'xmi:id="Top:" extendedStateMachine="Base:"'),
            ('xmi:id="Top:None/0"', 'xmi:id="Top:None/0" extendedRegion="Base:None/0"'),
            ('xmi:id="Top:O"', 'xmi:id="Top:O" redefinedState="Base:O"'),
            ('"Top.env.go" port="Top.env"', '"Base.env.go" port="Base.env"'),
        ]
        self.gives("fail", model + "q -> O on env.go do {A;}", NEVER, edits=edits)
