#!/usr/bin/env python3
"""Three of the models beside this file as timed automata in TChecker's format. The label to look for is `bad`.

    automata.py fischer|csma|trains N K
"""
import sys
from collections import defaultdict
from collections.abc import Callable, Sequence

# Source, event and target; then bounds on the automaton's clock, as in ">=3", and perhaps "reset".
Edge = tuple[str, ...]
Scaled = Callable[[int], int]


class Network:
    """Events of one name synchronise in all the automata that have them, as in CSP."""

    def __init__(self) -> None:
        self.clocks: list[str] = []
        self.lines: list[str] = []
        self.holders: dict[str, list[str]] = defaultdict(list)

    def add(self, name: str, first: str, edges: Sequence[Edge], invariants: dict[str, int] | None = None) -> None:
        """An automaton with invariants has one clock."""
        clock = f"x{name}"
        self.clocks += [clock] if invariants else []
        self.lines.append(f"process:{name}")
        for place in dict.fromkeys([first] + [end for edge in edges for end in (edge[0], edge[2])]):
            notes = ["initial:"] * (place == first) + ["labels:bad"] * (place == "bad")
            notes += [f"invariant:{clock}<={invariants[place]}"] if invariants and place in invariants else []
            self.lines.append(f"location:{name}:{place}{{{' : '.join(notes)}}}")
        for source, event, target, *rest in edges:
            guard = "&&".join(clock + word for word in rest if word != "reset")
            notes = [f"provided:{guard}"] * bool(guard) + [f"do:{clock}=0"] * ("reset" in rest)
            self.lines.append(f"edge:{name}:{source}:{target}:{event}{{{' : '.join(notes)}}}")
        for event in dict.fromkeys(edge[1] for edge in edges):
            self.holders[event].append(name)

    def text(self) -> str:
        shared = ["sync:" + ":".join(f"{name}@{event}" for name in names)
                  for event, names in self.holders.items() if len(names) > 1]
        return "\n".join(["system:s", *(f"event:{event}" for event in self.holders),
                          *(f"clock:1:{clock}" for clock in self.clocks), *self.lines, *shared]) + "\n"


def one_at_a_time(net: Network, ids: range, enter: str) -> None:
    net.add("Watch", "empty", [edge for i in ids for edge in (
        ("empty", f"{enter}{i}", "taken"), ("taken", f"leave{i}", "empty"), ("taken", f"{enter}{i}", "bad"))])


def fischer(net: Network, ids: range, scaled: Scaled) -> None:
    slept = f">={scaled(3)}"
    for i in ids:
        net.add(f"User{i}", "idle", [
            ("idle", f"look{i}", "write", "reset"), ("write", f"claim{i}", "sleep", "reset"),
            ("inside", f"leave{i}", "idle"), ("sleep", f"enter{i}", "inside", slept),
            ("sleep", f"retry{i}", "idle", slept)], {"write": scaled(2)})
    edges: list[Edge] = [("free", f"look{i}", "free") for i in ids]
    edges += [(f"v{i}", f"enter{i}", f"v{i}") for i in ids]
    for value in ["free"] + [f"v{i}" for i in ids]:
        edges += [edge for i in ids for edge in ((value, f"claim{i}", f"v{i}"), (value, f"leave{i}", "free"))]
        edges += [(value, f"retry{i}", value) for i in ids if value != f"v{i}"]
    net.add("Lock", "free", edges)
    one_at_a_time(net, ids, "enter")


def csma(net: Network, ids: range, scaled: Scaled) -> None:
    travel, frame = scaled(2), scaled(20)
    bus: list[Edge] = [("collision", "jam", "idle")]
    for i in ids:
        edges: list[Edge] = [("wait", "jam", "wait"), ("send", f"end{i}", "wait", f">={frame}"),
                             ("send", "jam", "retry", "reset"), ("retry", "jam", "retry", "reset")]
        for place in ("wait", "retry"):
            edges += [(place, f"begin{i}", "send", "reset"), (place, f"busy{i}", "retry", "reset")]
        net.add(f"Station{i}", "wait", edges, {"send": frame, "retry": 2 * travel})
        bus += [("idle", f"begin{i}", "active", "reset"), ("active", f"end{i}", "idle"),
                ("active", f"busy{i}", "active", f">={travel}"),
                ("active", f"begin{i}", "collision", f"<={travel}", "reset"), ("collision", f"end{i}", "bad")]
    net.add("Bus", "idle", bus, {"collision": travel})


def trains(net: Network, ids: range, scaled: Scaled) -> None:
    """The gate's queue is a count, and a place for each train."""
    behind = ids[1:]
    for i in ids:
        net.add(f"Train{i}", "far", [
            ("far", f"clear{i}", "near", "reset"), *(("far", f"held{i}_{k}", "braking", "reset") for k in behind),
            *((place, f"cross{i}", "on", f">={scaled(10)}", "reset") for place in ("near", "braking")),
            ("braking", f"stop{i}", "stopped"), ("stopped", f"go{i}", "starting", "reset"),
            ("starting", f"cross{i}", "on", f">={scaled(7)}", "reset"), ("on", f"leave{i}", "far", f">={scaled(3)}")],
            {"near": scaled(20), "braking": scaled(8), "starting": scaled(15), "on": scaled(5)})
        net.add(f"Place{i}", "out", [
            ("out", f"clear{i}", "p0"), ("p0", f"go{i}", "p0"), ("p0", f"leave{i}", "out"),
            *(("out", f"held{i}_{k}", f"p{k}") for k in behind), *(("out", f"leave{j}", "out") for j in ids if j != i),
            *((f"p{k}", f"leave{j}", f"p{k - 1}") for k in behind for j in ids if j != i)])
    net.add("Gate", "n0", [*(("n0", f"clear{i}", "n1") for i in ids),
                           *((f"n{k}", f"held{i}_{k}", f"n{k + 1}") for i in ids for k in behind),
                           *((f"n{k + 1}", f"leave{i}", f"n{k}") for i in ids for k in ids)])
    one_at_a_time(net, ids, "cross")


def main(model: str, size: str, scale: str) -> None:
    net = Network()
    {"fischer": fischer, "csma": csma, "trains": trains}[model](net, range(int(size)), lambda a: a * int(scale) + 1)
    print(net.text(), end="")


if __name__ == "__main__":
    main(*sys.argv[1:])
