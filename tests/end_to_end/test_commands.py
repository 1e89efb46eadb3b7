"""The command line: usage, diagnostics, statuses and outputs."""
import os
import pty
import signal
import subprocess

from program import FCVA, ProgramTest

GOOD = "channel a\nP = a -> P\nassert P :[deadlock free]\n"
ENDLESS = GOOD + "Q(n) = a -> Q(n + 1)\nassert Q(0) :[deadlock free]\n"


class Usage(ProgramTest):
    def test_help_and_version(self):
        self.assertRegex(self.fcva("--version", status=0).stdout, r"^fcva \d+\.\d+\.\d+\n$")
        self.assertIn("verify MODEL", self.fcva("--help", status=0).stdout)
        self.assertIn("--report DIR", self.fcva("verify", "--help", status=0).stdout)
        self.assertNotIn("--report", self.fcva("help", "refine", status=0).stdout)

    def test_bad_usage_says_how_to_mend_it_and_still_answers_in_json(self):
        self.write("a.csp", GOOD)
        for arguments, mention in [
            (["verfy"], "did you mean 'verify'"),
            (["refine"], "too few arguments"),
            (["refine", "a.csp", "--report", "x"], "--report"),
            (["refine", "a.csp", "--assert", "2"], "no assertion 2"),
            (["refine", "a.csp", "--threads", "0"], "from 1 to"),
            (["refine", "a.csp", "--memory", "lots"], "500M"),
            (["refine", "a.csp", "--timeout", "nan"], "seconds"),
            (["refine", "absent.csp"], "absent.csp: error: cannot read"),
            (["refine", "."], "not a file"),
            (["export", "a.csp", "P", "--to", "png"], "cspm|aut|dot|svg"),
        ]:
            with self.subTest(arguments):
                done = self.fcva(*arguments, status=2)
                self.assertIn(mention, done.stderr)
                self.assertEqual(done.stdout, "")
                self.assertTrue(self.answer(*arguments, status=2)["errors"])

    def test_an_error_has_its_place_and_a_caret(self):
        self.write("typo.csp", "channel a\r\nLoop = a -> Lopo\r\n")
        self.assertIn("typo.csp:2:13: error", self.fcva("lint", "typo.csp", status=2).stderr)
        self.assertIn("    Loop = a -> Lopo\n                ^^^^\n", self.fcva("lint", "typo.csp").stderr)
        error = self.answer("lint", "typo.csp")["errors"][0]
        self.assertEqual((error["file"], error["line"], error["column"]), ("typo.csp", 2, 13))

    def test_bash_completes_commands_options_and_choices(self):
        script = self.fcva("completion", status=0).stdout
        for words, expected in [
            ("fcva ver", "verify"),
            ("fcva verify --rep", "--report"),
            ("fcva export --to s", "svg"),
        ]:
            ask = f'COMP_WORDS=({words}); COMP_CWORD={len(words.split()) - 1}; _fcva; echo "${{COMPREPLY[@]}}"'
            self.assertEqual(subprocess.check_output(["bash", "-c", script + ask], text=True).strip(), expected)


class Refining(ProgramTest):
    def test_verdicts_lead_and_negation_counts(self):
        self.write("a.csp", GOOD + "assert STOP [T= P\nassert not STOP [T= P\nassert not P [T= P\nprint 1 + 2\n")
        lines = self.fcva("refine", "a.csp", status=1).stdout.splitlines()
        self.assertEqual([line.split()[0] for line in lines[:5]], ["pass", "fail", "pass", "fail", "print"])
        answer = self.answer("refine", "a.csp")
        self.assertEqual(answer["results"][1]["counterexample"]["trace"], ["a"])
        self.assertEqual(answer["prints"], [{"expression": "1 + 2", "value": "3"}])
        self.assertEqual(len(self.answer("refine", "a.csp", "--assert", 3, status=0)["results"]), 1)

    def test_a_refusal_says_what_was_offered_and_needed_and_who_stands_where(self):
        self.write(
            "a.csp",
            "channel a, b, c, h\nLeft = h -> a -> Rest\nRest = b -> STOP\nRight = h -> STOP\n"
            "assert a -> (b -> STOP [] c -> STOP) [F= (Left [| {h} |] Right) \\ {h}\n",
        )
        shown = self.fcva("refine", "a.csp", status=1).stdout
        for mention in ["(h, hidden)", "only {b}", "needs all of {b, c}", "Left is in Rest at a.csp:3:", "after h, a"]:
            self.assertIn(mention, shown)

    def test_a_print_that_meets_a_limit_is_unknown(self):
        self.write("big.csp", "print card({x | x <- {0..100000000}})\nassert STOP [T= STOP\n")
        answer = self.answer("refine", "big.csp", "--memory", "20M", status=3)
        self.assertIn("memory", answer["reason"])
        self.assertEqual(answer["results"][0]["verdict"], "pass")

    def test_eval(self):
        self.write("a.csp", "N = 2\nsquares = <x * x | x <- <1..N>>\n")
        self.assertEqual(self.fcva("eval", "a.csp", "squares", "--set", "N=3", status=0).stdout, "<1, 4, 9>\n")
        self.fcva("eval", "a.csp", "1 / 0", status=2)

    def test_an_interrupt_keeps_the_results_so_far(self):
        self.write("a.csp", ENDLESS)
        with subprocess.Popen(
            [FCVA, "refine", "a.csp"], cwd=self.folder, env=self.environment, stdout=subprocess.PIPE, text=True
        ) as running:
            self.assertTrue(running.stdout.readline().startswith("pass"))
            for _ in range(20):  # as timeout(1) does, which signals the process and then its group
                running.send_signal(signal.SIGINT)
            rest = running.stdout.read()
        self.assertEqual(running.returncode, 3)
        self.assertIn("interrupted", rest)

    def on_terminal(self, until, **environment):
        """What a terminal shows of an endless check, up to the point where `until` appears."""
        self.write("a.csp", ENDLESS)
        screen, terminal = pty.openpty()
        shown = b""
        with subprocess.Popen(
            [FCVA, "refine", "a.csp", "--timeout", "60"],
            cwd=self.folder,
            stdout=terminal,
            stderr=terminal,
            env=self.environment | environment,
        ) as running:
            os.close(terminal)
            while until not in shown:
                shown += os.read(screen, 4096)
            running.kill()
        os.close(screen)
        return shown

    def test_progress_and_colour_are_for_terminals(self):
        shown = self.on_terminal(b"\033[K", NO_COLOR="")
        self.assertIn(b"\033[32mpass", shown)
        self.assertRegex(shown, rb"states, [\d,]+ a second, depth \d+")
        self.assertNotIn(b"\033[32m", self.on_terminal(b"deadlock", NO_COLOR="1"))
        done = self.fcva("refine", "a.csp", "--timeout", "0.6", status=3)
        self.assertNotIn("\033", done.stdout + done.stderr)


class Outputs(ProgramTest):
    def test_a_failure_leaves_the_file_and_an_input_is_never_replaced(self):
        source, old = self.write("a.csp", GOOD), self.write("old.aut", "earlier")
        self.fcva("export", "a.csp", "Absent", "-o", "old.aut", status=2)
        self.assertEqual(old.read_text(), "earlier")
        self.assertIn("an input", self.fcva("export", "a.csp", "P", "-o", "./a.csp", status=2).stderr)
        self.assertEqual(source.read_text(), GOOD)
        self.fcva("export", "a.csp", "P", "-o", "absent/p.aut", status=2)

    def test_a_link_is_written_through(self):
        self.write("a.csp", GOOD)
        target = self.write("target", "")
        (self.folder / "link.aut").symlink_to(target)
        self.fcva("export", "a.csp", "P", "-o", "link.aut", status=0)
        self.assertEqual(target.read_text(), 'des (0, 1, 1)\n(0, "a", 0)\n')
