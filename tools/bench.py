#!/usr/bin/env python3
"""Runs fcva beside SPIN and Rumur on the models in models/bench, and prints Markdown tables.

Times are wall-clock times of whole processes, without the peers' compilation. The exit status is 1 if a run fails
or reports a wrong number of states.
"""
import argparse
import csv
import json
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import geometric_mean

MODELS = Path(__file__).resolve().parents[1] / "models" / "bench"
SIZES = ("small", "medium", "large")
PEERS = ("spin-bfs", "spin-dfs", "spin-multicore", "rumur")
SPIN_FLAGS: dict[str, list[str]] = {
    "spin-bfs": ["-DBFS"], "spin-dfs": [], "spin-multicore": ["-DMEMLIM=8000", "-DVMAX=48", "-DPMAX=2", "-DQMAX=2"]}
# A depth-first search of the other models goes nearly as deep as they have states.
SHALLOW_MODELS = ("fischer", "ddbm", "oneway8")
SHALLOW_DEPTH = 20000


class Failure(Exception):
    """A run that gave no usable answer."""


@dataclass(frozen=True)
class Case:
    model: str
    size: str
    n: int | None
    states: int
    transitions: int
    assertions: tuple[int, ...]  # those that one run of a peer covers
    script: Path
    promela: Path | None = None
    murphi: Path | None = None
    peer_extra_states: int = 0  # in which the peer's model sets up its data

    @property
    def name(self) -> str:
        return self.model if self.n is None else f"{self.model} {self.n}"


@dataclass(frozen=True)
class Run:
    tool: str
    threads: int
    seconds: float
    peak_bytes: int
    searches: int = 1


@dataclass
class Measured:
    case: Case
    runs: list[Run] = field(default_factory=list)
    reduced: Run | None = None

    def fastest(self, tools: Iterable[str], most_threads: int) -> Run | None:
        fitting = [run for run in self.runs if run.tool in tools and run.threads <= most_threads]
        return min(fitting, key=lambda run: run.seconds) if fitting else None

    def ours(self, threads: int) -> Run:
        return next(run for run in self.runs if run.tool == "fcva" and run.threads == threads)


def bench_cases(sizes: Sequence[str], models: Sequence[str] | None) -> list[Case]:
    with open(MODELS / "sizes.tsv", newline="") as table:
        rows = [row for row in csv.DictReader(table, delimiter="\t") if not models or row["model"] in models]
    return [Case(row["model"], size, int(row["N"]), int(row["states"]), int(row["transitions"]),
                 tuple(map(int, row["assertions"].split())),
                 *(MODELS / f"{row['model']}.{ending}" for ending in ("csp", "pml", "m")))
            for size in sizes for row in rows if row["size"] == size]


def train_cases(folder: Path, sizes: Sequence[str]) -> list[Case]:
    def find(name: str) -> Path:
        path = next(folder.resolve().rglob(name), None)
        if path is None:
            sys.exit(f"there is no {name} under {folder}")
        return path

    cases = [Case("oneway8", "trains", None, 1636546, 7134233, (1,), find("fdr4_oneway8.txt"),
                  find("spin_oneway8.pml"), peer_extra_states=1)]
    if "large" in sizes:
        cases.append(Case("cyclic8", "trains", None, 159374352, 810710977, (1,), find("fdr4_cyclic8.txt")))
    return cases


def execute(command: Sequence[object], folder: Path) -> str:
    words = list(map(str, command))
    done = subprocess.run(words, cwd=folder, capture_output=True, text=True, errors="replace")
    if done.returncode != 0:
        raise Failure(f"{' '.join(words)} ended with status {done.returncode}: {(done.stdout + done.stderr)[-300:]}")
    return done.stdout


class Bench:
    def __init__(self, fcva: Path, repeats: int, folder: Path) -> None:
        self.fcva, self.repeats, self.folder = fcva.resolve(), repeats, folder

    def measure(self, command: Sequence[object], verify: Callable[[str], None]) -> tuple[float, int]:
        """The least time, and the most resident memory. GNU time keeps this interpreter's out of that."""
        seconds, peaks = [], []
        for _ in range(self.repeats):
            start = time.perf_counter()
            output = execute(["time", "--format=%M", "--output=peak", *command], self.folder)
            seconds.append(time.perf_counter() - start)
            peaks.append(1024 * int((self.folder / "peak").read_text()))
            verify(output)
        return min(seconds), max(peaks)

    def run_fcva(self, case: Case, threads: int, reduce: bool = False) -> Run:
        def verify(output: str) -> None:
            result = json.loads(output)["results"][0]
            if result["verdict"] != "pass" or not (reduce or result["states"] == case.states):
                raise Failure(f"{result['verdict']} with {result['states']} states, not {case.states}")

        options = ["--json", "--threads", threads, *([] if reduce else ["--no-reduce"]),
                   *([] if case.n is None else ["--set", f"N={case.n}"])]
        parts = [self.measure([self.fcva, "refine", case.script, "--assert", index, *options], verify)
                 for index in case.assertions]
        return Run("fcva", threads, sum(seconds for seconds, _ in parts), max(peak for _, peak in parts), len(parts))

    def run_peer(self, tool: str, case: Case, threads: int) -> Run:
        is_spin = tool in SPIN_FLAGS
        command = self.build_spin(tool, case, threads) if is_spin else self.build_rumur(case, threads)
        states = case.states + case.peer_extra_states

        def verify(output: str) -> None:
            found = re.search(r"(\S+) states, (?:stored|\d+ rules fired)", output)
            if not found or float(found[1]) != states or ("errors: 0" if is_spin else "No error") not in output:
                raise Failure(f"{found[1] if found else 'no'} states, not {states}, or an error")

        return Run(tool, threads, *self.measure(command, verify))

    def build_spin(self, tool: str, case: Case, threads: int) -> list[str]:
        assert case.promela is not None
        shutil.copy(MODELS / "each.inc", self.folder)
        model = re.sub(r"^\s*ltl \w+\s*\{[^}]*\}", "", case.promela.read_text(errors="replace"), flags=re.M)
        (self.folder / "model.pml").write_text(model)
        execute(["spin", *([] if case.n is None else [f"-DN={case.n}"]), "-a", "model.pml"], self.folder)
        flags = [*SPIN_FLAGS[tool], *([f"-DNCORE={threads}"] if tool == "spin-multicore" else [])]
        execute(["gcc", "-O2", "-DSAFETY", "-DNOREDUCE", *flags, "-o", "pan", "pan.c"], self.folder)
        depth = SHALLOW_DEPTH if case.model in SHALLOW_MODELS else case.states
        return ["./pan", "-n", f"-w{case.states.bit_length()}", *([] if tool == "spin-bfs" else [f"-m{depth}"])]

    def build_rumur(self, case: Case, threads: int) -> list[str]:
        assert case.murphi is not None
        (self.folder / "model.m").write_text(re.sub(r"const N: \d+;", f"const N: {case.n};", case.murphi.read_text()))
        execute(["rumur", "--threads", threads, "--deadlock-detection", "stuck", "--counterexample-trace", "off",
                 "--set-capacity", 16 << case.states.bit_length(), "-o", "verifier.c", "model.m"], self.folder)
        execute(["gcc", "-std=c11", "-O3", "-march=native", "-mcx16", "-o", "verifier", "verifier.c", "-lpthread"],
                self.folder)
        return ["./verifier"]


def planned_runs(case: Case, peers: Sequence[str], threads: Sequence[int]) -> list[tuple[str, int]]:
    """The train model is only there to be compared on one core."""
    most = max(threads)
    can_run = {"spin-bfs": case.promela, "spin-dfs": case.promela,
               "spin-multicore": case.murphi and most > 1, "rumur": case.murphi}
    return [("fcva", count) for count in threads] + [
        (peer, 1 if peer in ("spin-bfs", "spin-dfs") else most) for peer in peers if can_run[peer]]


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_head(*titles: str) -> None:
    print()
    print_row(*titles)
    print_row(*["---"] * len(titles))


def measure_case(bench: Bench, case: Case, peers: Sequence[str], threads: Sequence[int]) -> tuple[Measured, bool]:
    measured, complete = Measured(case), True
    for tool, count in planned_runs(case, peers, threads):
        try:
            run = bench.run_fcva(case, count) if tool == "fcva" else bench.run_peer(tool, case, count)
        except Failure as failure:
            if tool == "fcva":
                raise
            print(f"{case.name}, {tool}: {failure}", file=sys.stderr)
            complete = False
            continue
        measured.runs.append(run)
        print_row(case.name, f"{case.states:,}", tool, count, f"{run.seconds:.3f}",
                  *(f"{run.searches * amount / run.seconds / 1e6:.1f}" for amount in (case.states, case.transitions)),
                  f"{run.peak_bytes / 1e6:.0f}", f"{run.peak_bytes / case.states:.1f}")
    measured.reduced = bench.run_fcva(case, max(threads), reduce=True)
    return measured, complete


def ratios(measured: Measured, threads: Sequence[int]) -> list[float | None]:
    def over(other: Run | None, ours: Run | None) -> float | None:
        return other.seconds / ours.seconds if other and ours else None

    most = max(threads)
    alone, together = measured.ours(1) if 1 in threads else None, measured.ours(most)
    return [over(measured.fastest(SPIN_FLAGS, 1), alone), over(measured.fastest(PEERS, most), together),
            over(alone, together) if most > 1 else None, over(together, measured.reduced)]


def print_ratios(results: Sequence[Measured], threads: Sequence[int]) -> None:
    def shown(values: Iterable[float | None]) -> list[str]:
        return ["" if value is None else f"{value:.2f}" for value in values]

    most = max(threads)
    print_head("times as fast", "than SPIN, 1 thread", f"than the best peer, {most} threads",
               f"{most} threads than 1", "with reductions")
    for size in dict.fromkeys(measured.case.size for measured in results):
        rows = {measured.case.name: ratios(measured, threads) for measured in results if measured.case.size == size}
        for name, row in rows.items():
            print_row(name, *shown(row))
        if size != "trains":
            print_row(f"**{size}, geometric mean**",
                      *shown(None if None in column else geometric_mean(column) for column in zip(*rows.values())))
    rates = {measured.case.name: measured.case.transitions / measured.ours(most).seconds for measured in results}
    if {"cyclic8", "phils 11"} <= rates.keys():
        print(f"\nTransitions a second, cyclic8 over phils 11: {rates['cyclic8'] / rates['phils 11']:.2f}")


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fcva", type=Path, default=Path("build/fcva"), help="the program to measure")
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=["medium"], help="default: medium")
    parser.add_argument("--models", nargs="+", choices=sorted(path.stem for path in MODELS.glob("*.csp")),
                        help="default: all")
    parser.add_argument("--threads", nargs="+", type=int, default=[1, 2],
                        help="for fcva; the parallel peers get the largest (default: 1 2)")
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=PEERS, help="default: all")
    parser.add_argument("--repeats", type=int, default=1, help="run each this often, and take the least time")
    parser.add_argument("--trains", type=Path, metavar="FOLDER",
                        help="a copy of ISTI-FMT/TrainSchedulingModels: adds oneway8, and cyclic8 to the large size")
    options = parser.parse_args()
    if min(options.repeats, *options.threads) < 1:
        parser.error("threads and repeats must be at least 1")
    return options


def main() -> int:
    options = parse_options()
    cases = bench_cases(options.sizes, options.models)
    if options.trains:
        cases += train_cases(options.trains, options.sizes)
    print_head("model", "states", "tool", "threads", "seconds", "million states a second",
               "million transitions a second", "MB", "bytes a state")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(options.fcva, options.repeats, Path(folder))
        try:
            outcomes = [measure_case(bench, case, options.peers, options.threads) for case in cases]
        except Failure as failure:
            print(f"fcva: {failure}", file=sys.stderr)
            return 1
    print_ratios([measured for measured, _ in outcomes], options.threads)
    return 0 if all(complete for _, complete in outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
