"""What the tests of imported models share: writing a model, and reading its automaton back."""
import os
import re

from diagrams import PAPYRUS_RT, xmi
from program import ProgramTest

# Multiplies the number of random cases.
SCALE = int(os.environ.get("FCVA_TEST_SCALE", "1"))


class ImportTest(ProgramTest):
    def export(self, model, tool=PAPYRUS_RT, options=(), requirements=None, status=0):
        self.write("model.uml", xmi(model, tool))
        extra = ["--with", self.write("model.cctl", requirements)] if requirements else []
        return self.fcva("export", "model.uml", "--to", "aut", "--threads", 1, "--timeout", 20, *extra, *options,
                         status=status)


def read_automaton(text, rename=str):
    """For each state, a list of (label, state). An internal step has the label None."""
    heading, *lines = text.splitlines()
    edges = [[] for _ in range(int(re.fullmatch(r"des \(0, \d+, (\d+)\)", heading)[1]))]
    for line in lines:
        source, label, target = re.fullmatch(r'\((\d+), "?(.*?)"?, (\d+)\)', line).groups()
        edges[int(source)].append((None if label in ("tau", "i") else rename(label), int(target)))
    return edges


def moves(edges, states):
    """For each label, the states that it leads to from these, after any internal steps."""
    found, reached, seen = {}, list(states), set(states)
    for state in reached:
        for label, target in edges[state]:
            if label is not None:
                found.setdefault(label, set()).add(target)
            elif target not in seen:
                seen.add(target)
                reached.append(target)
    return {label: frozenset(targets) for label, targets in found.items()}


def difference(left, right):
    """A shortest trace after which the automata offer different events, with what only each offers; or None."""
    agenda = [((), frozenset([0]), frozenset([0]))]
    seen = set()
    for trace, *pair in agenda:
        ours, theirs = moves(left, pair[0]), moves(right, pair[1])
        if ours.keys() != theirs.keys():
            return trace, ours.keys() - theirs.keys(), theirs.keys() - ours.keys()
        for label in ours:
            if (ours[label], theirs[label]) not in seen:
                seen.add((ours[label], theirs[label]))
                agenda.append((trace + (label,), ours[label], theirs[label]))
    return None
