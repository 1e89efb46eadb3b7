#!/usr/bin/env python3
"""Runs fcva beside SPIN and Rumur on the models in models/bench, and prints Markdown tables.

The model "verify" stands for two runs of `fcva verify` on imported models, which have no peers.

Times are those of whole processes, without the peers' compilation. Only the fastest of SPIN's searches matters, so a
search is stopped once it has lost, and ">" marks the figures that are then only bounds. The exit status is 1 if a
run fails or reports a wrong number of states.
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
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import geometric_mean

MODELS = Path(__file__).resolve().parents[1] / "models" / "bench"
DEMO = MODELS.parent / "ddbm"
SIZES = ("small", "medium", "large")
PEERS = ("rumur", "spin-bfs", "spin-dfs", "spin-multicore")
SPIN_FLAGS: dict[str, list[str]] = {
    "spin-bfs": ["-DBFS"], "spin-dfs": [], "spin-multicore": ["-DMEMLIM=8000", "-DVMAX=48", "-DPMAX=2", "-DQMAX=2"]}
# A depth-first search of the other models goes nearly as deep as they have states.
SHALLOW_MODELS = ("fischer", "ddbm", "oneway8")
SHALLOW_DEPTH = 20000
TIMED_OUT = 124  # the exit status of timeout(1)


class Failure(Exception):
    """A run that gave no usable answer."""


@dataclass(frozen=True)
class Case:
    model: str
    size: str
    n: int | None
    states: int
    transitions: int
    assertions: tuple[int, ...]  # those that one run of a peer covers; none for the whole script in one process
    script: Path
    promela: Path | None = None
    murphi: Path | None = None
    peer_extra_states: int = 0  # in which the peer's model sets up its data

    @property
    def name(self) -> str:
        sized = self.model if self.n is None else f"{self.model} {self.n}"
        return sized if self.assertions else f"{sized}, whole script"


@dataclass(frozen=True)
class Run:
    tool: str
    threads: int
    seconds: float
    cpu_seconds: float
    peak_bytes: int
    finished: bool = True
    searches: int = 1


@dataclass(frozen=True)
class Ratio:
    value: float
    exact: bool = True  # or else a lower bound

    def __str__(self) -> str:
        return f"{'' if self.exact else '> '}{self.value:.2f}"


Target = tuple[str, Ratio | None, str, float]  # what is measured, the figure if this run has it, and the bound


@dataclass
class Measured:
    case: Case
    runs: list[Run] = field(default_factory=list)
    reduced: Run | None = None
    complete: bool = True  # no peer has failed

    def fastest(self, tools: Iterable[str], most_threads: int) -> Run | None:
        fitting = [run for run in self.runs if run.tool in tools and run.threads <= most_threads]
        return min(fitting, key=lambda run: run.seconds) if fitting else None

    def ours(self, threads: int) -> Run:
        return next(run for run in self.runs if run.tool == "fcva" and run.threads == threads)


def bench_cases(sizes: Sequence[str], models: Sequence[str] | None) -> list[Case]:
    with open(MODELS / "sizes.tsv", newline="") as table:
        rows = [row for row in csv.DictReader(table, delimiter="\t") if not models or row["model"] in models]
    cases = [Case(row["model"], size, int(row["N"]), int(row["states"]), int(row["transitions"]),
                  tuple(map(int, row["assertions"].split())), MODELS / f"{row['model']}.csp",
                  MODELS / f"{row['model']}.pml", MODELS / f"{row['model']}.m")
             for size in sizes for row in rows if row["size"] == size]
    return cases + [replace(case, size="other", assertions=(), promela=None, murphi=None)
                    for case in cases if case.name == "buffers 16"]


def train_cases(folder: Path, sizes: Sequence[str]) -> list[Case]:
    def find(name: str) -> Path:
        path = next(folder.resolve().rglob(name), None)
        if path is None:
            sys.exit(f"there is no {name} under {folder}")
        return path

    cases = [Case("oneway8", "other", None, 1636546, 7134233, (1,), find("fdr4_oneway8.txt"),
                  find("spin_oneway8.pml"), peer_extra_states=1),
             Case("cyclic4", "other", None, 20320, 67408, (1,), find("fdr4_cyclic4.txt"))]
    if "large" in sizes:
        cases.append(Case("cyclic8", "other", None, 159374352, 810710977, (1,), find("fdr4_cyclic8.txt")))
    return cases


def execute(command: Sequence[object], folder: Path) -> str | None:
    """The output, or None if timeout(1) has stopped the command."""
    words = list(map(str, command))
    done = subprocess.run(words, cwd=folder, capture_output=True, text=True, errors="replace")
    if done.returncode not in (0, TIMED_OUT):
        raise Failure(f"{' '.join(words)} ended with status {done.returncode}: {(done.stdout + done.stderr)[-300:]}")
    return done.stdout if done.returncode == 0 else None


class Bench:
    def __init__(self, fcva: Path, repeats: int, folder: Path) -> None:
        self.fcva, self.repeats, self.folder = fcva.resolve(), repeats, folder

    def measure(self, tool: str, threads: int, command: Sequence[object], verify: Callable[[str], None],
                limit: float | None = None) -> Run:
        """The fastest of the repeats. GNU time keeps this interpreter out of the figures."""
        def once() -> Run:
            # An interrupt lets SPIN give back its shared memory.
            stopper = [] if limit is None else ["timeout", "--signal=INT", "--kill-after=60", f"{limit:.3f}"]
            start = time.perf_counter()
            output = execute(["time", "--quiet", "--format=%U %S %M", "--output=usage", *stopper, *command],
                             self.folder)
            seconds = time.perf_counter() - start
            user, system, kilobytes = map(float, (self.folder / "usage").read_text().split())
            if output is not None:
                verify(output)
            return Run(tool, threads, seconds, user + system, int(1024 * kilobytes), finished=output is not None)

        return min((once() for _ in range(self.repeats)), key=lambda run: run.seconds)

    def run_fcva(self, case: Case, threads: int, reduce: bool = False) -> Run:
        def verify(output: str) -> None:
            for result in json.loads(output)["results"]:
                if result["verdict"] != "pass" or not (reduce or result["states"] == case.states):
                    raise Failure(f"{result['verdict']} with {result['states']} states, not {case.states}")

        options = ["--json", "--threads", threads, *([] if reduce else ["--no-reduce"]),
                   *([] if case.n is None else ["--set", f"N={case.n}"])]
        choices = [["--assert", str(index)] for index in case.assertions] or [[]]
        parts = [self.measure("fcva", threads, [self.fcva, "refine", case.script, *choice, *options], verify)
                 for choice in choices]
        return Run("fcva", threads, sum(part.seconds for part in parts), sum(part.cpu_seconds for part in parts),
                   max(part.peak_bytes for part in parts), searches=len(parts))

    def run_peer(self, tool: str, case: Case, threads: int, limit: float | None) -> Run:
        is_spin = tool in SPIN_FLAGS
        command = self.build_spin(tool, case, threads) if is_spin else self.build_rumur(case, threads)
        states = case.states + case.peer_extra_states

        def verify(output: str) -> None:
            found = re.search(r"(\S+) states, (?:stored|\d+ rules fired)", output)
            if not found or float(found[1]) != states or ("errors: 0" if is_spin else "No error") not in output:
                raise Failure(f"{found[1] if found else 'no'} states, not {states}, or an error")

        return self.measure(tool, threads, command, verify, limit)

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


def planned_peers(case: Case, peers: Sequence[str], threads: int, earlier: Sequence[Measured]) -> list[tuple[str, int]]:
    """The train model is compared on one core. A large model gets only the search of SPIN that won at medium size."""
    can_run = {"spin-bfs": case.promela, "spin-dfs": case.promela,
               "spin-multicore": case.murphi and threads > 1, "rumur": case.murphi}
    for other in earlier:
        winner = other.fastest(SPIN_FLAGS, threads)
        if winner and (case.size, other.case.size, other.case.model) == ("large", "medium", case.model):
            peers = [peer for peer in peers if peer in ("rumur", winner.tool)]
    return [(peer, 1 if peer in ("spin-bfs", "spin-dfs") else threads)
            for peer in PEERS if peer in peers and can_run[peer]]


def time_limit(measured: Measured, tool: str, options: argparse.Namespace) -> float | None:
    """The time after which a search of SPIN has nothing more to show. Rumur always runs to the end."""
    if tool == "rumur":
        return None
    most = max(options.threads)
    rival = measured.fastest(SPIN_FLAGS, most)
    limits = [rival.seconds] if rival else []
    if measured.case.size == "large" and options.patience > 0:
        limits.append(options.patience * measured.ours(most).seconds)
    return min(limits, default=None)


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_head(*titles: str) -> None:
    print()
    print_row(*titles)
    print_row(*["---"] * len(titles))


def print_run(case: Case, run: Run) -> None:
    rates = [f"{run.searches * amount / run.seconds / 1e6:.1f}" if case.assertions else ""
             for amount in (case.states, case.transitions)]
    figures = [f"{run.seconds:.3f}", f"{run.cpu_seconds:.2f}", *rates, f"{run.peak_bytes / 1e6:.0f}",
               f"{run.peak_bytes / case.states:.1f}"]
    print_row(case.name, f"{case.states:,}", run.tool, run.threads,
              *(figures if run.finished else [f"> {run.seconds:.3f}", *[""] * (len(figures) - 1)]))


def measure_case(bench: Bench, case: Case, options: argparse.Namespace, earlier: Sequence[Measured]) -> Measured:
    most = max(options.threads)
    measured = Measured(case)
    for threads in options.threads:
        measured.runs.append(bench.run_fcva(case, threads))
        print_run(case, measured.runs[-1])
    measured.reduced = bench.run_fcva(case, most, reduce=True)
    for tool, threads in planned_peers(case, options.peers, most, earlier):
        try:
            measured.runs.append(bench.run_peer(tool, case, threads, time_limit(measured, tool, options)))
            print_run(case, measured.runs[-1])
        except Failure as failure:
            print(f"{case.name}, {tool}: {failure}", file=sys.stderr)
            measured.complete = False
    return measured


def ratios(measured: Measured, threads: Sequence[int]) -> dict[str, Ratio | None]:
    def over(other: Run | None, ours: Run | None) -> Ratio | None:
        return Ratio(other.seconds / ours.seconds, other.finished) if other and ours else None

    most = max(threads)
    alone, together = measured.ours(1) if 1 in threads else None, measured.ours(most)
    return {"spin": over(measured.fastest(SPIN_FLAGS, 1), alone),
            "rumur": over(measured.fastest(["rumur"], most), together),
            "peers": over(measured.fastest(PEERS, most), together),
            "threads": over(alone, together) if most > 1 else None,
            "reductions": over(together, measured.reduced)}


def combine(values: Sequence[Ratio | None], how: Callable[[Iterable[float]], float]) -> Ratio | None:
    known = [value for value in values if value is not None]
    if not values or len(known) < len(values):
        return None
    result = how(value.value for value in known)
    return Ratio(result, all(value.exact for value in known) or Ratio(result) in known)


def print_ratios(results: Sequence[Measured], threads: Sequence[int]) -> None:
    def shown(values: Iterable[Ratio | None]) -> list[str]:
        return [str(value or "") for value in values]

    most = max(threads)
    print_head("times as fast", "than SPIN, 1 thread each", f"than Rumur, {most} threads each",
               f"than the fastest peer, {most} threads", f"{most} threads than 1", "with reductions than without")
    for size in dict.fromkeys(measured.case.size for measured in results):
        rows = {measured.case.name: list(ratios(measured, threads).values())
                for measured in results if measured.case.size == size}
        for name, row in rows.items():
            print_row(name, *shown(row))
        if size in SIZES:
            print_row(f"**{size}, geometric mean**",
                      *shown(combine(column, geometric_mean) for column in zip(*rows.values())))


def targets(results: Sequence[Measured], threads: Sequence[int]) -> Iterator[Target]:
    def summary(column: str, group: str, how: Callable[[Iterable[float]], float] = min) -> Ratio | None:
        return combine([ratios(measured, threads)[column] for measured in results
                        if group in (measured.case.size, measured.case.name)], how)

    most = max(threads)
    named = {measured.case.name: measured for measured in results}
    for size in ("medium", "large"):
        yield f"{size} models against the fastest peer, geometric mean", summary("peers", size, geometric_mean), "≥", 8
        yield f"{size} models against the fastest peer, the worst", summary("peers", size), "≥", 4
    yield "medium models against SPIN on 1 thread, the worst", summary("spin", "medium"), "≥", 3
    yield "oneway8 against SPIN on 1 thread", summary("spin", "oneway8"), "≥", 5
    yield (f"large models, {most} threads against 1, geometric mean",
           summary("threads", "large", geometric_mean), "≥", 1.4)
    for name in ("buffers 16", "buffers 16, whole script"):
        yield f"{name}, with reductions against without", summary("reductions", name), "≥", 10
    yield ("large models, bytes a state, the worst",
           combine([Ratio(measured.ours(most).peak_bytes / measured.case.states)
                    for measured in results if measured.case.size == "large"], max), "≤", 16)
    if "cyclic4" in named:
        yield "cyclic4, seconds", Ratio(named["cyclic4"].ours(most).seconds), "≤", 2
    if {"cyclic8", "phils 11"} <= named.keys():
        cyclic, phils = (named[name].case.transitions / named[name].ours(most).seconds
                         for name in ("cyclic8", "phils 11"))
        yield "cyclic8, GB", Ratio(named["cyclic8"].ours(most).peak_bytes / 1e9), "≤", 3
        yield "cyclic8 against phils 11, transitions a second", Ratio(cyclic / phils), "≥", 0.5


def measure_verify(bench: Bench, name: str, arguments: Sequence[object], threads: int) -> tuple[Run, int]:
    """The run, and the most states that a result needed."""
    states = 0

    def verify(output: str) -> None:
        nonlocal states
        states = max(result["states"] for result in json.loads(output)["results"])

    command = [bench.fcva, "verify", *arguments, "--json", "--no-cache", "--threads", threads]
    run = bench.measure("fcva", threads, command, verify)
    print_row(name, f"{states:,}", threads, f"{run.seconds:.3f}", f"{run.cpu_seconds:.2f}",
              f"{run.peak_bytes / 1e6:.0f}")
    return run, states


def verify_targets(bench: Bench, threads: Sequence[int]) -> list[Target]:
    print_head("fcva verify", "states", "threads", "seconds", "CPU seconds", "MB")
    phils = bench.run_fcva(bench_cases(["medium"], ["phils"])[0], 1)
    demo, _ = measure_verify(bench, "ddbm.uml", [DEMO / "ddbm.uml", DEMO / "ddbm.cctl"], 1)
    unreduced = [MODELS / "conveyor.uml", "--whole", "--no-reduce"]
    runs = [measure_verify(bench, "conveyor.uml, unreduced", unreduced, count) for count in sorted({1, *threads})]
    (alone, states), (together, _) = runs[0], runs[-1]
    return [("ddbm.uml against phils 9, CPU time", Ratio(demo.cpu_seconds / phils.cpu_seconds), "≤", 8),
            ("conveyor.uml, million states a second", Ratio(states / alone.seconds / 1e6), "≥", 2),
            ("conveyor.uml, bytes a state", Ratio(alone.peak_bytes / states), "≤", 100),
            (f"conveyor.uml, {together.threads} threads against 1",
             Ratio(alone.seconds / together.seconds) if together.threads > 1 else None, "≥", 1.2)]


def print_targets(figures: Iterable[Target]) -> None:
    print_head("figure", "measured", "target", "met")
    for name, figure, relation, bound in figures:
        if figure is not None:
            met = figure.value >= bound if relation == "≥" else figure.value <= bound
            print_row(name, figure, f"{relation} {bound}", "yes" if met else "no" if figure.exact else "undecided")


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fcva", type=Path, default=Path("build/fcva"), help="the program to measure")
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=["medium", "large"], help="default: medium large")
    parser.add_argument("--models", nargs="+", help="default: all",
                        choices=[*sorted(path.stem for path in MODELS.glob("*.csp")), "verify"])
    parser.add_argument("--threads", nargs="+", type=int, default=[1, 2],
                        help="for fcva; the parallel peers get the largest (default: 1 2)")
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=PEERS, help="default: all")
    parser.add_argument("--repeats", type=int, default=1, help="run each this often, and take the least time")
    parser.add_argument("--patience", type=float, default=12, metavar="FACTOR",
                        help="stop SPIN on a large model at this multiple of fcva's time; 0 for never (default: 12)")
    parser.add_argument("--trains", type=Path, metavar="FOLDER",
                        help="a copy of ISTI-FMT/TrainSchedulingModels: adds oneway8, cyclic4 and (large) cyclic8")
    options = parser.parse_args()
    if min(options.repeats, *options.threads) < 1:
        parser.error("threads and repeats must be at least 1")
    return options


def main() -> int:
    options = parse_options()
    cases = bench_cases(options.sizes, options.models)
    if options.trains:
        cases += train_cases(options.trains, options.sizes)
    print_head("model", "states", "tool", "threads", "seconds", "CPU seconds", "million states a second",
               "million transitions a second", "MB", "bytes a state")
    results: list[Measured] = []
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(options.fcva, options.repeats, Path(folder))
        try:
            for case in cases:
                results.append(measure_case(bench, case, options, results))
            others = verify_targets(bench, options.threads) if "verify" in (options.models or ["verify"]) else []
        except Failure as failure:
            print(f"fcva: {failure}", file=sys.stderr)
            return 1
    print_ratios(results, options.threads)
    print_targets([*targets(results, options.threads), *others])
    return 0 if all(measured.complete for measured in results) else 1


if __name__ == "__main__":
    sys.exit(main())
