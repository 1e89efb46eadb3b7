#!/usr/bin/env python3
"""Fails if source folders call each other in a cycle, as the symbols of their objects show.

    tools/call_cycles.py KNOWN OBJECTS_FOLDER OBJECT...

A file that lies beside subfolders counts by itself, since it may be either their entrance or a piece that they share.
KNOWN has a line "CALLER -> CALLEE" for each link that is left out, and comments that begin with "#".
"""
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterable
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

Calls = dict[str, dict[str, list[str]]]  # by caller and callee, the uses that lead from one to the other


def read_calls(root: Path, objects: Iterable[str]) -> Calls:
    listing = subprocess.run(["nm", "--extern-only", "--portability", "--print-file-name", *objects],
                             capture_output=True, text=True, check=True).stdout
    homes: dict[str, Path] = {}
    uses: list[tuple[Path, str]] = []
    for line in listing.splitlines():
        name, symbol, kind = line.split()[:3]
        path = Path(name.rstrip(":")).relative_to(root)
        if kind == "U":
            uses.append((path, symbol))
        else:
            homes[symbol] = path
    branching = {path.parent.parent for path in homes.values()}

    def unit_of(path: Path) -> str:
        return str(path.with_suffix(".c") if path.parent in branching else path.parent)

    calls: Calls = defaultdict(lambda: defaultdict(list))
    for path, symbol in uses:
        if symbol in homes and unit_of(homes[symbol]) != unit_of(path):
            calls[unit_of(path)][unit_of(homes[symbol])].append(f"{path.stem}.c uses {symbol}")
    return calls


def find_cycle(calls: Calls) -> list[tuple[str, str]]:
    """The caller and callee of each link of some cycle, or nothing."""
    try:
        TopologicalSorter(calls).prepare()
    except CycleError as error:
        return list(zip(error.args[1][1:], error.args[1]))[::-1]
    return []


def main() -> int:
    calls = read_calls(Path(sys.argv[2]), sys.argv[3:])
    for caller, callee in re.findall(r"^(\S+) -> (\S+)$", Path(sys.argv[1]).read_text(), re.M):
        calls[caller].pop(callee, None)
    found = False
    while cycle := find_cycle(calls):
        found = True
        print("a cycle of calls:")
        for caller, callee in cycle:
            uses = calls[caller][callee]
            print(f"  {caller} -> {callee}: {', '.join(uses[:6])}{f', and {len(uses) - 6} more' * (len(uses) > 6)}")
        caller, callee = min(cycle, key=lambda link: len(calls[link[0]][link[1]]))
        del calls[caller][callee]
    return int(found)


if __name__ == "__main__":
    sys.exit(main())
