"""What the tests of imported models share: writing a model, and reading its automaton back."""
import functools
import os
import re
from dataclasses import dataclass

from diagrams import PAPYRUS_RT, xmi
from program import ProgramTest

# Multiplies the number of random cases.
SCALE = int(os.environ.get("FCVA_TEST_SCALE", "1"))
PAIR = "class Pair\nattribute int x {0}\noperation void set() {x = 1;}\n"
OUTSIDE, EITHER_WAY, ANY = "outside code is assumed", "may go either way", "so it may be any"
COUNTER, WAITS = "is assumed never to overflow", "may take any time"
INPUT = re.compile(r"\w+(\.env\?|\?(go|stop|next))")
FAULT = re.compile(
    r"leaves its range|overflows|more than \d+ timers|by zero|lies outside|no transition|negative|assertion"
    r"|not caught|null pointer|never ends|ahead of a client"
)


class ImportTest(ProgramTest):
    def export(self, model, tool=PAPYRUS_RT, options=(), requirements=None, status=0):
        self.write("model.uml", xmi(model, tool))
        extra = ["--with", self.write("model.cctl", requirements)] if requirements else []
        return self.fcva(
            "export", "model.uml", "--to", "aut", "--threads", 1, "--timeout", 20, *extra, *options, status=status
        )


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


def runs(edges, script, shown, last_tock):
    """Every run under the script, as the events that match `shown`, with `@time` unless that is 0. Each word of the
    script is a tock, or the input to give once the system is at rest. A run in which time stops ends with `!`."""

    @functools.cache
    def tails(states, given, now):
        offers = moves(edges, states)
        is_idle = "tock" in offers
        word = script[given] if given < len(script) else "tock"
        steps = [(label, given, now) for label in offers if label != "tock" and not INPUT.match(label)]
        if is_idle and word != "tock":
            steps += [
                (label, given + 1, now)
                for label in offers
                if INPUT.match(label) and f"?{word}" in label.replace(" ", "")
            ]
        elif is_idle and now < last_tock:
            steps.append(("tock", min(given + 1, len(script)), now + 1))
        found = (
            set() if steps and not (is_idle and now == last_tock) else {() if is_idle or "tick" in offers else ("!",)}
        )
        for label, *place in steps:
            name = re.sub(r"^Top\b(\.env!|: |\.|!)?|^\w+\.env!", "", label) + f"@{now}" * (now > 0)
            if FAULT.search(label):
                found.add((name,))
            else:
                found |= {(name,) * bool(re.search(shown, label)) + tail for tail in tails(offers[label], *place)}
        return found

    return {" ".join(run) for run in tails(frozenset([0]), 0, 0)}


@dataclass
class Row:
    """`expected` lists the runs, with ` | ` between them; or is None if the model must be refused. Each warning or
    error must hold one of the texts in `says`, and each of those must be said."""

    name: str
    model: str
    expected: str
    script: str = ""
    says: tuple = ()
    tool: str = PAPYRUS_RT
    options: str = ""
    block: str = ""
    shown: str = ""
    last_tock: int = 8


def expand(text):
    """A, B and C stand for sending a, b and c to the environment, and `2s` for that time."""
    text = re.sub(r"\b([ABC]);", lambda match: f"env.{match[1].lower()}().send();", text)
    return re.sub(
        r"\b(\d+)(m?)s\b",
        lambda match: "UMLRTTimespec({}, {})".format(
            *divmod(int(match[1]) * (10**6 if match[2] else 10**9), 10**9)
        ),
        text,
    )


def capsule(name, text, expected, script="", **more):
    return Row(name, expand("capsule Top\nport env takes go stop sends a b c\n" + text), expected, script, **more)


def action(name, code, expected, members="", script="go", **more):
    """The code runs on each `go`."""
    return capsule(name, f"* -> S\nact: S -> S on env.go do {{{code}}}\n{members}", expected, script, **more)


class TableTest(ImportTest):
    def check(self, rows):
        for row in rows:
            with self.subTest(row.name):
                options = row.options.split()
                options += [word for bound in ("--queue", "--timers") if bound not in options for word in (bound, 2)]
                done = self.export(
                    row.model,
                    row.tool,
                    options,
                    row.block and f"model {{\n{row.block}\n}}",
                    status=2 if row.expected is None else 0,
                )
                said = re.findall(r"(?:warning|error): (.*)", done.stderr)
                self.assertEqual([text for text in row.says if not any(text in each for each in said)], [], said)
                self.assertEqual([each for each in said if not any(text in each for text in row.says)], [])
                if row.expected is not None:
                    shown = r"\.env!|^Top!" + f"|{row.shown}" * bool(row.shown)
                    self.assertEqual(
                        runs(read_automaton(done.stdout), row.script.split(), shown, row.last_tock),
                        set(row.expected.split(" | ")),
                    )
