"""Scripts as files: includes, encodings, and the export to plain CSPM."""
from program import ProgramTest

SERVER = """channel req, ack : {0..N}
N = 1
Server = req?x >< t -> D(N, t).ack!x -> Server
component server = Server inputs {| req |} outputs {| ack |}
assert Server :[timelock free]
assert Server :[has trace [T]]: <req.0, tock, tock>
"""


class LanguageTest(ProgramTest):
    def verdicts(self, *arguments):
        return [result["verdict"] for result in self.answer("refine", *arguments)["results"]]

    def test_an_include_is_sought_beside_the_top_file_first(self):
        self.write("top/parts/first.csp", 'include "value.csp"\ninclude "near.csp"')
        self.write("top/value.csp", "x = 1")
        self.write("top/parts/value.csp", "x = 2")
        self.write("top/parts/near.csp", "y = 10")
        top = self.write("top/main.csp", 'module M exports include "parts/first.csp" endmodule')
        self.assertEqual(self.fcva("eval", top, "M::x + M::y", status=0).stdout, "11\n")

    def test_a_cycle_of_includes_is_refused_at_its_place(self):
        self.write("b.csp", '\ninclude "./a.csp"')
        errors = self.fcva("lint", self.write("a.csp", 'include "b.csp"'), status=2).stderr
        self.assertIn("b.csp:2:9: error: './a.csp' includes itself", errors)

    def test_errors_in_an_included_file_do_not_hide_later_ones(self):
        self.write("b.csp", "P = ->")
        errors = self.fcva("lint", self.write("a.csp", 'include "b.csp"\nQ = )'), status=2).stderr
        self.assertIn("b.csp:1:5: error", errors)
        self.assertIn("a.csp:2:5: error", errors)

    def test_files_as_windows_saves_them(self):
        saved = b"\xef\xbb\xbf-- caf\xe9\r\n" + SERVER.replace("\n", "\r\n").encode()
        self.assertEqual(self.verdicts(self.write("saved.cspt", saved)), ["pass", "fail"])
        self.assertIn("UTF-8", self.fcva("lint", self.write("wide.cspt", SERVER.encode("utf-16")), status=2).stderr)

    def test_what_only_tunes_fdr_changes_no_verdict(self):
        script = self.write("tuned.csp", "channel a\ntransparent lazy_compile\nP = lazy_compile(a -> P, {a})\n"
                            "assert P :[deadlock free] :[static]\nassert STOP [T= P :[partial order reduce]\n")
        self.assertEqual(self.verdicts(script), ["pass", "fail"])
        self.assertIn("'static' only tunes", self.fcva("lint", script, status=0).stderr)

    def test_a_builtin_of_our_own_definition_draws_one_warning(self):
        uses = {"deter": "(STOP)", "trace_watchdog": "(STOP, {a}, b)", "failure_watchdog": "(STOP, {a}, b)",
                "WEAK_BUFFER": "(1, a, {})", "SIGNAL_BUFFER": "(1, a, b, {})"}
        header = "channel a, b\nexternal deter, trace_watchdog, failure_watchdog\n"
        for name, arguments in uses.items():
            script = self.write("used.csp", f"{header}P = {name}{arguments} [] {name}{arguments}")
            errors = self.fcva("lint", script, status=0).stderr
            self.assertEqual(errors.count("warning:"), 1)
            self.assertIn(f"used.csp:3:5: warning: fcva's definition of '{name}' has not been compared", errors)
        own = self.write("own.csp", header + "WEAK_BUFFER(n) = STOP\nP = WEAK_BUFFER(1)")
        self.assertNotIn("warning:", self.fcva("lint", own, status=0).stderr)

    def test_an_export_spells_out_builtins_of_our_own_definition(self):
        model = self.write("watched.cspt", """channel a, b, bark
external deter, failure_watchdog
Untimed {
  S = a -> S |~| b -> S
  Watched(P) = P [| {a, b} |] failure_watchdog(S, {a, b}, bark)
  Good = Watched(deter(S))
  Bad = Watched(a -> STOP)
}
assert Good :[deadlock free]
assert Bad :[deadlock free]
assert WEAK_BUFFER(1, bark, {(a, b)}) :[has trace]: <a, tock, a, tock, bark>
assert SIGNAL_BUFFER(1, bark, bark, {(a, b)}) :[has trace]: <a, a>
""")
        self.fcva("export", model, "--to", "cspm", "-o", "plain.csp", status=0)
        for script in model, "plain.csp":
            self.assertEqual(self.verdicts(script), ["pass", "fail", "pass", "fail"])

    def test_an_export_keeps_verdicts_and_settings(self):
        model = self.write("server.cspt", SERVER)
        for settings, expected in ([], ["pass", "fail"]), (["--set", "N=2"], ["pass", "pass"]):
            self.fcva("export", model, "--to", "cspm", "-o", "plain.csp", *settings, status=0)
            self.assertEqual(self.verdicts("plain.csp"), expected)

    def test_an_exported_process_keeps_its_name(self):
        plain = self.fcva("export", self.write("server.cspt", SERVER), "Server", "--to", "cspm", status=0).stdout
        checks = "assert Server :[has trace]: <req.1, tock, ack.1>\nassert Server :[has trace]: <req.1, ack.0>"
        self.assertEqual(self.verdicts(self.write("plain.csp", plain + checks)), ["pass", "fail"])
