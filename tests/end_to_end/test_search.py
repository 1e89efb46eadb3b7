"""The search as a user meets it: counts, threads, limits and ranks."""
import csv
import json
import resource
import subprocess
import sys
import unittest
from pathlib import Path

from program import FCVA, ROOT, ProgramTest

BENCH = ROOT / "models" / "bench"
SANITIZED = Path(FCVA).parent.name in ("asan", "tsan")
MPIRUN = ["mpirun", "--oversubscribe", "--allow-run-as-root", "--bind-to", "none", "--mca", "pml", "ob1",
          "--mca", "btl", "self,vader", "--mca", "oob_tcp_if_include", "lo", "-x", "ASAN_OPTIONS=detect_leaks=0"]

WIDE = """channel a : {0..59}
P(i) = a.i -> a.i -> P(i)
assert STOP :[divergence free]
assert ||| i : {0..59} @ P(i) :[deadlock free]
assert STOP :[divergence free]
"""

# Many runs of the same length lead to each failure, through levels that are wide enough to be shared.
FAILURES = """N = 9
channel up, down : {0..N-1}
channel all, spin
CELL(i) = up.i -> (up.i -> (all -> STOP [] down.i -> CELL(i)))
CELLS = [| {all} |] i : {0..N-1} @ CELL(i)
SPIN = spin -> SPIN
assert RUN({| up, down |}) [T= CELLS
assert CELLS \\ {up.0, up.1} :[deadlock free [F]]
assert (CELLS [| {all} |] all -> SPIN) \\ {spin} :[divergence free]
assert CHAOS(Events) [FD= CELLS \\ {| up |}
"""

# Nothing but its partner bounds the counter, so its states are numbered as threads come to them.
ON_DEMAND = """channel step : {1..5}
channel check
COUNT(n) = step?k -> COUNT(5 * n + k) [] n % 97 == 0 & n > 12000 & check -> STOP
LIMIT(left) = left > 0 & step?k -> LIMIT(left - 1)
assert RUN({| step |}) [T= COUNT(0) [| {| step |} |] LIMIT(7)
assert COUNT(0) [T= LIMIT(6)
"""


def results(answer, *without):
    return [{key: value for key, value in result.items() if key not in without} for result in answer["results"]]


class Searching(ProgramTest):
    def test_the_benchmark_models_have_their_known_sizes(self):
        with open(BENCH / "sizes.tsv", newline="") as table:
            rows = [row for row in csv.DictReader(table, delimiter="\t") if row["size"] == "small"]
        self.assertEqual(len(rows), 6)
        for row in rows:
            found = self.answer("refine", BENCH / f"{row['model']}.csp", "--set", f"N={row['N']}", "--no-reduce")
            for index in row["assertions"].split():
                result = found["results"][int(index) - 1]
                self.assertEqual((result["verdict"], result["states"], result["transitions"]),
                                 ("pass", int(row["states"]), int(row["transitions"])), row["model"])

    def test_threads_change_nothing(self):
        for script, verdicts in ((FAILURES, ["fail", "fail", "fail", "pass"]), (ON_DEMAND, ["fail", "pass"])):
            self.write("a.csp", script)
            one, many = (self.answer("refine", "a.csp", "--no-reduce", "--threads", count) for count in (1, 5))
            self.assertEqual([result["verdict"] for result in one["results"]], verdicts)
            self.assertEqual(results(one, "seconds"), results(many, "seconds"))

    def test_the_shortest_trace_counts_no_hidden_events(self):
        self.write("a.csp", "channel a, h\nassert (a -> STOP [] h -> h -> h -> STOP) \\ {h} :[deadlock free]\n")
        self.assertEqual(self.answer("refine", "a.csp", "--no-reduce")["results"][0]["counterexample"]["trace"], [])

    def test_a_failure_is_found_before_endless_hidden_work(self):
        self.write("a.csp", "channel a, h\nP(n) = h -> P(n + 1)\nassert STOP [T= (P(0) ||| a -> STOP) \\ {h}\n")
        self.assertEqual(self.answer("refine", "a.csp")["results"][0]["counterexample"]["trace"], ["a"])

    def expect_out_of_memory(self, answer):
        self.assertEqual([result["verdict"] for result in answer["results"]], ["pass", "unknown", "pass"])
        self.assertIn("memory", answer["results"][1]["reason"])
        self.assertGreater(answer["results"][1]["states"], 10000)

    def test_the_memory_limit_ends_one_check(self):
        self.write("a.csp", WIDE)
        self.expect_out_of_memory(self.answer("refine", "a.csp", "--no-reduce", "--memory", "8M", status=3))

    @unittest.skipIf(SANITIZED, "a sanitizer's shadow memory counts against the limit")
    def test_a_failed_allocation_ends_one_check(self):
        self.write("a.csp", WIDE)
        done = subprocess.run([FCVA, "refine", "a.csp", "--no-reduce", "--json"], cwd=self.folder, capture_output=True,
                              preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (200 << 20, 200 << 20)))
        self.assertEqual(done.returncode, 3, done.stderr)
        self.expect_out_of_memory(json.loads(done.stdout))

    @unittest.skipIf(SANITIZED, "it only reads the program's output")
    def test_the_benchmark_script_prints_its_tables(self):
        printed = subprocess.run([sys.executable, ROOT / "tools" / "bench.py", "--fcva", FCVA, "--sizes", "small",
                                  "--models", "phils", "--peers"], capture_output=True, text=True, check=True).stdout
        self.assertIn("| phils 5 | 2,164 | fcva | 2 |", printed)
        self.assertIn("small, geometric mean", printed)
        self.assertIn("| figure | measured | target | met |", printed)


class Ranks(ProgramTest):
    def together(self, ranks, *arguments, status):
        done = subprocess.run([*MPIRUN, "-n", str(ranks), FCVA, *arguments, "--json"], cwd=self.folder,
                              env=self.environment, stdin=subprocess.DEVNULL, capture_output=True, text=True,
                              timeout=300)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return json.loads(done.stdout)

    def test_ranks_split_the_states_and_agree_with_one_process(self):
        self.write("a.csp", FAILURES)
        alone = self.answer("refine", "a.csp", "--no-reduce")
        for ranks in (2, 4):
            split = self.together(ranks, "refine", "a.csp", "--no-reduce", "--threads", "1", status=1)
            self.assertEqual(results(split, "seconds", "rank_states"), results(alone, "seconds"))
            for result in split["results"]:
                self.assertEqual(sum(result["rank_states"]), result["states"])
                for states in result["rank_states"]:
                    self.assertAlmostEqual(states * ranks / result["states"], 1, delta=0.05)

    def test_ranks_share_out_the_obligations(self):
        crossing = ROOT / "models" / "crossing"
        arguments = ["verify", crossing / "crossing_faulty.uml", crossing / "crossing.cctl", "--no-cache"]
        alone, shared = self.answer(*arguments, status=1), self.together(3, *arguments, status=1)
        self.assertEqual(*([(result["name"], result["verdict"], result.get("counterexample"))
                            for result in answer["results"]] for answer in (shared, alone)))

    def test_a_limit_stops_every_rank(self):
        self.write("a.csp", WIDE)
        split = self.together(2, "refine", "a.csp", "--no-reduce", "--memory", "8M", status=3)
        self.assertEqual([result["verdict"] for result in split["results"]], ["pass", "unknown", "pass"])
