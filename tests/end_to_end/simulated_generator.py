"""One step of Papyrus-RT, by way of a flat machine that is made in the passes of its generator. The importer never
flattens, so this checks what it has concluded from them."""
import functools
import itertools
from dataclasses import dataclass, field

from simulated_steps import BasicStep, Unfit

UNVISITED = "unvisited"


@dataclass(eq=False)
class Node:
    """A composite state has `edges`; the others have None."""

    kind: str
    name: str
    owner: object
    options: dict = field(default_factory=dict)
    edges: list = None
    members: list = field(default_factory=list)

    def having(self, *kinds):
        return [each for each in self.members if each.kind in kinds]

    def depth(self):
        return self.owner.depth() + 1 if self.owner else 0


@dataclass(eq=False)
class Edge:
    """`chain` lists (method of Step, arguments...). `shown` is the event of its firing."""

    source: Node
    target: Node
    chain: list
    shown: str = None
    triggers: list = ()
    guard: object = None
    is_internal: bool = False
    depth: int = 0


def near(node):
    """The edges that may touch the node."""
    holders = [node.owner, node.owner.owner if node.kind in ("entry", "exit", "history") else None, node]
    return [edge for holder in holders if holder for edge in holder.edges or ()]


def incoming(node):
    return [edge for edge in near(node) if edge.target is node]


def outgoing(node):
    return [edge for edge in near(node) if edge.source is node]


def add_edge(holder, *fields, **more):
    holder.edges.append(Edge(*fields, **{"depth": holder.depth()} | more))


def move_actions(state):
    for edge in state.owner.edges:
        ends = [state] + state.having("entry", "exit")
        if edge.target in ends and not edge.is_internal:
            edge.chain += [("show", state), ("run", state.options.get("entry"))]
        if edge.source in ends and not edge.is_internal:
            edge.chain.insert(0, ("run", state.options.get("exit")))


def replace_history(state):
    history = state.having("history")[0]
    dead = [point for point in state.having("entry", "exit") if not outgoing(point)]
    for edge in [edge for node in [state] + dead for edge in incoming(node) if not edge.is_internal]:
        edge.target = history
    state.edges = [edge for edge in state.edges if edge.source is not history]
    state.members = [each for each in state.members if each not in dead]
    choice = Node("choice", "", state)
    for edge in incoming(history):
        edge.target = choice
    for inner in state.having("state"):
        if inner.edges is None:
            add_edge(state, choice, inner, [], guard=(state, inner))
        else:
            add_edge(state, choice, inner.having("history")[0], [("show", inner)], guard=(state, inner))
    if initials := [edge for point in state.having("initial") for edge in outgoing(point)]:
        state.edges.remove(initials[0])
        add_edge(state, choice, initials[0].target, initials[0].chain, initials[0].shown, guard=(state, UNVISITED))
    else:
        state.members.append(boundary := Node("state", None, state))
        for last in (UNVISITED, boundary):
            add_edge(state, choice, boundary, [], guard=(state, last))


def save_history(state):
    for point in state.having("exit"):
        nodes = [point]
        for edge in (edge for node in nodes for edge in incoming(node)):
            if edge.source.kind in ("state", "exit"):
                edge.chain.append(("save", state, edge.source if edge.source.kind == "state" else edge.source.owner))
            elif edge.source not in nodes:
                nodes.append(edge.source)


def copy_group_transitions(state):
    for edge in outgoing(state):
        if not edge.is_internal:
            edge.source = Node("exit", "", state)
            state.members.append(edge.source)
    for point in [point for point in state.having("exit") if not incoming(point)]:
        edges = outgoing(point)
        for inner, edge in itertools.product(state.having("state"), edges):
            add_edge(state, inner, point, [("save", state, inner)], edges[0].shown, edge.triggers, edge.guard)
        for edge in edges:
            edge.shown, edge.triggers, edge.guard = None, (), None


def flatten(state, internal):
    move_actions(state)
    if state.edges is None:
        for edge in internal:
            add_edge(state.owner, state, state, list(edge.chain), edge.shown, edge.triggers, edge.guard, True)
            state.owner.edges[-1].depth = edge.depth
        return
    own = [edge for edge in state.edges if edge.is_internal]
    state.edges = [edge for edge in state.edges if not edge.is_internal]
    replace_history(state)
    save_history(state)
    copy_group_transitions(state)
    for inner in state.having("state"):
        flatten(inner, internal + own)


@functools.cache
def flat(machine):
    """The top state."""
    nodes = {None: Node("state", None, None, edges=[])}
    for vertex in machine.vertices.values():
        owner = nodes[vertex.region[0]]
        nodes[vertex] = Node(vertex.kind, vertex.name, owner, vertex.options)
        owner.members.append(nodes[vertex])
        owner.edges = []
    for transition in machine.transitions:
        holder = nodes[machine.holder(transition)]
        holder.edges = holder.edges or []
        ends = nodes[transition.source], nodes[transition.target]
        guard = None if transition.guard == "else" else transition.guard
        chain, is_internal = [("run", transition.effect)], transition.kind == "internal"
        add_edge(holder, *ends, chain, f" fires {transition.name}", transition.triggers, guard, is_internal)
    for node in list(nodes.values())[1:]:
        if node.edges is not None and not node.having("history"):
            node.members.append(Node("history", "", node))
    for state in nodes[None].having("state"):
        flatten(state, [])
    return nodes[None]


class GeneratedStep(BasicStep):
    def show(self, state):
        if state.name:
            self.emit(f"@{state.name}")

    def save(self, state, inner):
        self.history[state] = inner

    def holds(self, guard):
        if isinstance(guard, tuple):
            return self.history.get(guard[0], UNVISITED) is guard[1]
        return self.value(guard)

    def follow(self, edge):
        for _ in range(100):
            if edge.shown:
                self.emit(edge.shown)
            for method, *arguments in edge.chain:
                getattr(self, method)(*arguments)
            if edge.target.kind == "state":
                self.active = {None: edge.target}
                return
            ways = outgoing(edge.target)
            if edge.target.kind == "choice":
                ways = [way for way in sorted(ways, key=lambda way: way.guard is None) if self.holds(way.guard)]
            if not ways:
                self.active = {}
                return
            edge = ways[0]
        raise Unfit

    def fill(self, _):
        self.follow(outgoing(flat(self.machine).having("initial")[0])[0])

    def receive(self, port, name):
        edges = outgoing(self.active[None]) if self.active else []
        named = [edge for edge in edges if any(event == f"{port}.{name}" for event, _ in edge.triggers)]
        case = named or [edge for edge in edges if any(event == f"{port}.*" for event, _ in edge.triggers)][-1:]
        case.sort(key=lambda edge: -edge.depth)
        guarded = [edge for edge in case if edge.guard or any(guard for _, guard in edge.triggers)]
        for edge in guarded + [edge for edge in case if edge not in guarded][:1]:
            for event, guard in edge.triggers:
                is_tried = event.endswith(".*") or (named and event.endswith(f".{name}"))
                if is_tried and self.value(guard) and self.value(edge.guard):
                    self.follow(edge)
                    return True
        return False
