"""Exporting explicit machines, comparing .aut files, and exploring by hand."""
import json
import os
import pty
import random
import re
import subprocess
from xml.etree import ElementTree

from program import FCVA, ROOT, ProgramTest

SERVER = """channel req, ack, work
Server = req >< t -> I(1, t) -> D(0).work -> D(3, t).ack -> Server
Client = I(2) -> D(0).req -> ack -> Client
component server = Server inputs {req} outputs {ack} labels {work}
component client = Client inputs {ack} outputs {req}
assert Server [T= req -> ack -> STOP
"""


class Aut(ProgramTest):
    def test_random_machines_compare_as_their_scripts_do(self):
        for seed in range(25):
            chance = random.Random(seed)
            lines = ["channel a, b, h"]
            for name in "SI":
                for state in range(3):
                    steps = [f"{chance.choice('aabh')} -> {name}{chance.randrange(3)}"
                             for _ in range(chance.randrange(4))]
                    lines.append(f"{name}{state} = " + (" [] ".join(steps) or "STOP"))
            lines += [f"assert S0 \\ {{h}} [{model}= I0 \\ {{h}}" for model in ("T", "F", "FD")]
            self.write("pair.csp", "\n".join(lines))
            for name in "SI":
                self.fcva("export", "pair.csp", f"{name}0 \\ {{h}}", "-o", f"{name}.aut", status=0)
            verdicts = [[result["verdict"] for result in self.answer("refine", *files)["results"]]
                        for files in (["pair.csp"], ["S.aut", "I.aut"])]
            self.assertEqual(*verdicts, f"seed {seed}")

    def test_other_tools_spellings(self):
        self.write("plain.aut", 'des (0, 1, 2)\n(0, "send(1, 2)", 1)\n')
        self.write("other.aut", '\ufeffdes(2,2,3)\r\n\r\n(2, i, 0) \r\n(0,send(1, 2),1)')
        for files in (["plain.aut", "other.aut"], ["other.aut", "plain.aut"]):
            self.assertEqual(len(self.answer("refine", *files, "--model", "FD", status=0)["results"]), 1)

    def test_faulty_files(self):
        self.write("good.aut", "des (0, 0, 1)\n")
        for text, mention in [("", "bad.aut:1:1"), ("des (0, 2, 2)\n(0, a, 1)\n", "cut off"),
                              ("des (0, 1, 2)\n(0, a, 2)\n", "no state 2"), ('des (0, 1, 2)\n(0, "a', "bad.aut:2:")]:
            self.write("bad.aut", text)
            self.assertIn(mention, self.fcva("refine", "good.aut", "bad.aut", status=2).stderr)


class Observing(ProgramTest):
    def labels(self, *arguments):
        drawing = self.fcva("export", *arguments, "--to", "dot", status=0).stdout
        return re.findall(r'label="?([^",\]]*(?:, [^"]*)?)', drawing)

    def test_tocks_fold_into_intervals(self):
        self.write("s.cspt", SERVER)
        labels = self.labels("s.cspt", "--observe", "req, ack")
        self.assertIn("ack [1, 3]", labels)
        self.assertIn("req [2, 2]", labels)
        self.assertFalse([label for label in labels if "work" in label or "tock" in label])

    def test_concealing_makes_nothing_urgent(self):
        self.write("p.cspt", "channel w, a\nP = w -> D(0).a -> STOP\n")
        self.write("waits.aut", 'des (0, 1, 1)\n(0, "tock", 0)\n')
        self.fcva("export", "p.cspt", "P", "--observe", "a", "-o", "concealed.aut", status=0)
        self.fcva("export", "p.cspt", "P \\ {w}", "-o", "hidden.aut", status=0)
        self.fcva("refine", "concealed.aut", "waits.aut", "--model", "T", status=0)
        self.fcva("refine", "hidden.aut", "waits.aut", "--model", "T", status=1)

    def test_an_imported_component_in_the_modellers_names(self):
        model = ROOT / "models/crossing/crossing.uml"
        labels = " ".join(self.labels(model, "--observe", "gate.command?lower, gate.command!closed"))
        self.assertIn("gate.command!closed [", labels)
        # What the gate ignores while it is lowering does not break up those ten seconds.
        self.assertIn("gate.command?raise [0 s, 10 s]", self.labels(model, "gate", "--observe", "gate.command"))
        self.assertIn("gate.command?lower",
                      self.fcva("export", model, "--observe", "gate.command?lowr", status=2).stderr)

    def test_text_stays_text_in_a_drawing(self):
        self.write("p.csp", 'channel say : {"<b>&amp; \\\\N é"}\nP = say?x -> STOP\n')
        shown = self.answer("refine", self.write("q.csp", 'include "p.csp"\nassert STOP [T= P'))
        drawing = ElementTree.fromstring(self.fcva("export", "p.csp", "P", "--to", "svg", status=0).stdout)
        self.assertIn(shown["results"][0]["counterexample"]["trace"][0],
                      [element.text for element in drawing.iter("{http://www.w3.org/2000/svg}text")])


class Exploring(ProgramTest):
    def explore(self, lines, *arguments, status=0):
        self.write("s.cspt", SERVER)
        answer = json.loads(self.fcva("explore", "s.cspt", *arguments, "--json", stdin=lines, status=status).stdout)
        return answer["run"]["trace"], [entry["output"] for entry in answer["transcript"][1:]]

    def test_stepping_waiting_and_going_back(self):
        trace, outputs = self.explore("wait 2\r\nreq\nwait\nstate\nwork\nback 2\nforward\nlist\nquit\nback\n")
        self.assertEqual(trace, ["tock", "tock", "req", "tock"])
        self.assertRegex(outputs[3], r"server is in Server \[t = 1\] at s.cspt:2:")
        self.assertRegex(outputs[7], r"At time 3.*\n +1 +work")

    def test_what_cannot_happen_is_refused(self):
        trace, _ = self.explore("ack\nwait 5\n99\nback 99\n", status=2)
        self.assertEqual(trace, ["tock", "tock"])

    def test_a_formula_is_decided_where_one_stands(self):
        self.write("s.cctl", "prop busy = from req to ack\n")
        _, outputs = self.explore("check busy\nwait 2\nreq\ncheck busy & AF[0,3] ack\ncheck AF[0,2] ack\n",
                                  "--with", "s.cctl")
        self.assertEqual([outputs[index].split()[0] for index in (0, 3, 4)], ["fail", "pass", "fail"])

    def test_replaying(self):
        self.assertEqual(self.explore("replay 1\n", "Server")[0], ["req", "ack"])
        self.write("s.cctl", "system { require Quick: AG (req -> AF[0,2] ack) }\n")
        failed = self.answer("verify", "s.cspt", "s.cctl", "--report", "out", status=1)["results"][0]
        self.assertEqual(self.explore("replay out Quick\n")[0], failed["counterexample"]["trace"])

    def test_a_replay_ends_in_the_deadlock_and_not_in_a_run_with_the_same_steps(self):
        self.write("d.csp", "channel a, b\nQ = b -> Q\nP = a -> (Q |~| STOP)\nassert P :[deadlock free]\n")
        self.write("d.json", self.fcva("refine", "d.csp", "--json", status=1).stdout)
        for line in ("replay 1", "replay d.json"):
            self.assertIn("nothing can happen", self.fcva("explore", "d.csp", "P", stdin=line, status=0).stdout)

    def test_an_imported_model_in_the_modellers_names_and_units(self):
        model, requirements = (ROOT / "models/crossing" / name for name in ("crossing_faulty.uml", "crossing.cctl"))
        self.write("a.json", self.fcva("verify", model, requirements, "--json", status=1).stdout)
        lines = "settle\nwait 3s\nsettle\nstate\ncheck controller@Warning & !controller@Idle\nreplay a.json Safe\nstate"
        answer = json.loads(self.fcva("explore", model, "--json", stdin=lines, status=0).stdout)
        outputs = [entry["output"] for entry in answer["transcript"][1:]]
        self.assertIn("At time 3 s", outputs[1])
        self.assertEqual(set(re.findall(r"\w+@\w+", outputs[3])),
                         {"track@Approaching", "controller@Warning", "gate@Open"})
        self.assertRegex(outputs[4], "^pass")
        self.assertIn("track@OnCrossing", outputs[6])
        self.assertNotIn("gate@Closed", outputs[6])

    def test_a_terminal_has_a_prompt_and_completion(self):
        self.write("s.cspt", SERVER)
        screen, terminal = pty.openpty()
        with subprocess.Popen([FCVA, "explore", "s.cspt"], cwd=self.folder, stdin=terminal, stdout=terminal,
                              stderr=terminal, env=self.environment | {"TERM": "xterm"}) as running:
            os.close(terminal)
            for awaited, typed in [(b"fcva> ", b"sta\t\n"), (b"client is in Client", b"quit\n")]:
                shown = b""
                while awaited not in shown:
                    shown += os.read(screen, 4096)
                os.write(screen, typed)
        os.close(screen)
        self.assertEqual(running.returncode, 0)
