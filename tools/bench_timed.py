#!/usr/bin/env python3
"""Runs fcva on the models in models/bench/timed, beside TChecker if it is given, and prints Markdown tables.

Each run is a whole process on one thread, and the ratios are of CPU time. The exit status is 1 if a run fails.
"""
import argparse
import json
import re
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean

from bench import MODELS, Bench, Failure, Ratio, Run, Target, execute, print_head, print_row, print_targets

TIMED = MODELS / "timed"
SCALE = 1000
COMPARED = (("fischer", 8), ("csma", 8), ("trains", 5))
# GNU time counts in hundredths of a second.
LEAST_SECONDS = 0.01


def measure(bench: Bench, name: str, tool: str, command: list[object]) -> Run:
    zones = 0

    def verify(output: str) -> None:
        nonlocal zones
        if tool == "fcva":
            results = json.loads(output)["results"]
            holds, zones = all(result["verdict"] == "pass" for result in results), results[0]["states"]
        else:
            stored = re.search(r"STORED_STATES (\d+)", output)
            holds, zones = "REACHABLE false" in output, int(stored[1]) if stored else 0
        if not holds:
            raise Failure(f"{name} does not pass in {tool}")

    run = bench.measure(tool, 1, command, verify)
    print_row(name, tool, f"{zones:,}", f"{run.cpu_seconds:.2f}", f"{run.peak_bytes / 1e6:.0f}")
    return run


def run_fcva(bench: Bench, model: str, size: int) -> Run:
    settings = [word for setting in (f"N={size}", f"K={SCALE}", "Odd=1") for word in ("--set", setting)]
    return measure(bench, f"{model} {size}", "fcva",
                   [bench.fcva, "refine", TIMED / f"{model}.cspt", "--assert", 1, "--json", "--threads", 1, *settings])


def run_tchecker(bench: Bench, program: Path, model: str, size: int) -> Run:
    automata = execute([sys.executable, TIMED / "automata.py", model, size, SCALE], bench.folder)
    (bench.folder / "model.tck").write_text(automata or "")
    return measure(bench, f"{model} {size}", "TChecker",
                   [program.resolve(), "-a", "covreach", "-s", "bfs", "-l", "bad", "model.tck"])


def targets(bench: Bench, tchecker: Path | None) -> list[Target]:
    ratios = []
    for model, size in COMPARED:
        ours = run_fcva(bench, model, size)
        if tchecker is not None:
            ratios.append(run_tchecker(bench, tchecker, model, size).cpu_seconds / max(ours.cpu_seconds, LEAST_SECONDS))
    run_fcva(bench, "watchdogs", 2)
    files = [TIMED / "three_rates.uml", TIMED / "three_rates.cctl"]
    rates = measure(bench, files[0].name, "fcva",
                    [bench.fcva, "verify", *files, "--json", "--no-cache", "--threads", 1])
    return [("against TChecker, geometric mean", Ratio(geometric_mean(ratios)) if ratios else None, "≥", 5),
            ("against TChecker, the worst", Ratio(min(ratios)) if ratios else None, "≥", 2),
            ("three_rates.uml, CPU seconds", Ratio(rates.cpu_seconds), "≤", 2)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fcva", type=Path, default=Path("build/fcva"), help="the program to measure")
    parser.add_argument("--tchecker", type=Path, metavar="TCK-REACH", help="TChecker's program tck-reach")
    parser.add_argument("--repeats", type=int, default=3, help="run each this often, and take the least time")
    options = parser.parse_args()
    if options.repeats < 1:
        parser.error("repeats must be at least 1")
    print_head("model", "tool", "zones", "CPU seconds", "MB")
    with tempfile.TemporaryDirectory() as folder:
        try:
            print_targets(targets(Bench(options.fcva, options.repeats, Path(folder)), options.tchecker))
        except Failure as failure:
            print(failure, file=sys.stderr)
            return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
