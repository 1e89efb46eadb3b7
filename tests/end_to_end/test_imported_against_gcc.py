"""The rows of C++ in the other tests say what real C++ does: g++ compiles them all as one program, and what each
prints must be among the runs that its row expects."""
import re
import subprocess

import test_imported_abstractions
import test_imported_actions
import test_imported_cpp
from diagrams import read
from program import ProgramTest

TABLES = (test_imported_cpp.Cpp, test_imported_actions.Exact, test_imported_abstractions.Abstracted)
PRELUDE = r"""
#include <atomic>
#include <cassert>
#include <climits>
#include <cstring>
#include <fstream>
#include <functional>
#include <iostream>
#include <sstream>
#include <utility>
typedef char *String;
struct Signal { const char *name; bool send() { return fprintf(stderr, "%s ", name); } };
struct { Signal a() { return {"a"}; } Signal b() { return {"b"}; } Signal c() { return {"c"}; } } env;
const int M = 0;
int sensor() { return 1; }
"""
# What only a run-time or a missing header defines, and what the model writes more freely than C++.
NOT_ALONE = re.compile(
    r"UMLRT|RTT|RTM|RTActor|rt(data|port)|msg->|CALLSUPER|exit\(|(?<![\w:])::K|extern |Top\W.*Top\W|#ifdef|operatorint"
    r"|\b(LIMIT|LENGTH|High|Outside|Limits|Motor|Pointer|kept|list\)|file >>|read\(|work\(|add\()|= 1}$|\{1, 2\}$"
    r"|Base\(1, 2\)|p << 1;|p\(\); if|advance",
    re.M,
)


def collect_rows():
    rows = []
    for table in TABLES:
        collector = type("Collector", (table,), {"check": lambda _, more: rows.extend(more)})()
        for name in dir(table):
            if name.startswith("test_") and "check" in code_names(table, name):
                getattr(collector, name)()
    return rows


def code_names(table, name):
    names = getattr(table, name).__code__.co_names
    return names + ("check",) * ("expect" in names)


def attribute(words):
    first = words.pop()[1:-1] if words[-1][0] == "{" else None
    declaration = " ".join(words).replace("readonly", "const").replace("static", "static inline")
    if first is None or "[" not in words[-1] or first[0] == '"':
        return declaration + (f" = {first};" if first else ";")
    return declaration + " = {" + ", ".join([first] * int(re.search(r"\[(\d+)", words[-1])[1])) + "};"


def operation(owner, words):
    """Its declaration and its definition."""
    mark = words.pop(0) if words[0] in ("static", "virtual") else ""
    result, signature, body, initialisers = (*words, "{}")[:4]
    result = "" if signature.split("(")[0].lstrip("~") == owner else result.replace("-", " ")
    initialisers = re.sub("^(?=[^:])", ": ", initialisers[1:-1])
    return f"{mark} {result} {signature};", f"{result} {owner}::{signature} {initialisers} {body}"


def source_of(number, row):
    classes, enumerations = read(row.model)
    text = [f"enum {words[1]} {{{', '.join(words[2:])}}};" for words in enumerations]
    text += [f"struct {owner.name};" for owner in classes]
    bodies, done = [], set()

    def define(owner):
        done.add(owner.name)
        for other in classes:
            if other.name not in done and any(other.name in line[:-1] + line[1:2] for line in owner.members):
                define(other)
        members, bases = [], [line[1] for line in owner.members if line[0] == "extends"]
        for kind, *words in owner.members:
            if kind == "attribute":
                members.append(attribute(words))
            elif kind == "operation":
                declaration, body = operation(owner.name, words)
                members.append(declaration)
                bodies.append(body)
            elif kind == "preface":
                text.append(words[0][1:-1])
        # The tools give each class a default constructor.
        if re.search(rf" {owner.name}\(\w", " ".join(members)) and f" {owner.name}()" not in " ".join(members):
            members.append(f"{owner.name}() = default;")
        members += ["void act();"] * (owner is classes[0])
        text.append(f"struct {owner.name} {':' * bool(bases)} {', '.join(bases)} {{ {' '.join(members)} }};")

    for owner in classes:
        if owner.name not in done:
            define(owner)
    bodies.append(f"void Top::act() {{ {classes[0].transitions[1].effect} }}")
    run = "void run() { static Top top; " + "top.act(); " * len(row.script.split()) + "}"
    undone = [f"#undef {name}" for name in re.findall(r"#define (\w+)", row.model)]
    return "\n".join([f"namespace row{number} {{", *text, *bodies, run, "}", *undone, ""])


def stands_alone(row):
    """Whether it is one action in plain C++, with no fault."""
    classes, _ = read(row.model)
    return (
        re.fullmatch("[abc |]*", row.expected or "-")
        and re.fullmatch("go( go)*", row.script)
        and not row.block
        and [each.name for owner in classes for each in owner.transitions][1:] == ["act"]
        and row.model.count("preface") < 2
        and not NOT_ALONE.search(row.model)
    )


class AgainstGcc(ProgramTest):
    def test_rows(self):
        rows = list({row.model: row for row in collect_rows() if stands_alone(row)}.values())
        calls = "".join(f'row{number}::run(); fputs("\\n", stderr);\n' for number in range(len(rows)))
        source = PRELUDE + "".join(map(source_of, range(len(rows)), rows)) + f"int main() {{ {calls} }}"
        compiled = subprocess.run(
            ["g++", "-std=c++17", "-w", "-o", self.folder / "rows", self.write("rows.cc", source)],
            capture_output=True,
            text=True,
        )
        self.assertEqual(compiled.returncode, 0, compiled.stderr)
        done = subprocess.run([self.folder / "rows"], cwd=self.folder, capture_output=True, check=True)
        for row, line in zip(rows, done.stderr.decode().splitlines(), strict=True):
            with self.subTest(row.name):
                self.assertIn(line.strip(), [run.strip() for run in row.expected.split("|")])
        self.assertGreater(len(rows), 200)
