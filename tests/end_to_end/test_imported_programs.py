"""Random action code computes the same once imported as when g++ compiles it. The programs do nothing undefined."""
import itertools
import random
import re
import subprocess

from imported import SCALE, ImportTest, moves, read_automaton

ARGUMENTS = list(itertools.product(range(-2, 3), range(-1, 2)))
ATTRIBUTES = {
    "x": ("int", 1),
    "y": ("int", -2),
    "u": ("unsigned", 3),
    "c": ("unsigned char", 7),
    "h": ("short", -5),
    "w": ("long", 0),
    "on": ("bool", 0),
}
MODEL = """
class Pair
attribute int left {{0}}
attribute int right {{0}}
capsule Top
port env takes go(int p, int q) again
preface {{void show(long); void mark(long);}}
{attributes}
attribute int cells[3] {{0}}
attribute Pair pair
operation int twist(int n) {{{twist}}}
* -> Idle
Idle -> Busy on env.go do {{{first}}}
Busy -> Done on env.again do {{{second}}}
"""
RANGES = "range Top.env.go.p : -2..2\nrange Top.env.go.q : -1..1\n"
# The reports that stop a run early although the compiled program goes on.
STOP = re.compile(r"overflows|\(inferred")


class Program:
    def __init__(self, chance):
        self.chance, self.numbers = chance, itertools.count()
        self.may_call = False
        self.twist = f"{self.statement(['n'], 1)} if ({self.value(['n'], 1)}) return n / 2; return {self.small(['n'])};"
        self.may_call = True
        self.first = f"x = p; y = q; {self.block(['p', 'q'], 2, 3)} show(x);"
        self.second = self.block([], 2, 2) + " mark(99);"
        shown = ("y", "u % 7", "c", "h % 9", "on", "cells[1]", "pair.left")
        self.second += "".join(f" show({name});" for name in shown)

    def index(self, names):
        return self.chance.choice(["0", "2", f"({self.value(names, 1)}) & 1", "x < 0 ? 0 : 2"])

    def place(self, names):
        return self.chance.choice(["x", "y", "x", "y", "w", "pair.left", f"cells[{self.index(names)}]"])

    def value(self, names, depth):
        pick = self.chance.choice
        if depth == 0 or self.chance.random() < 0.15:
            return pick(
                names * 2
                + [
                    "x",
                    "y",
                    "x",
                    "y",
                    "w",
                    "c",
                    "h",
                    "on",
                    "pair.left",
                    "cells[1]",
                    "1",
                    "2",
                    "3",
                    "(-3)",
                    pick(["u", "2u", "0", "1L", "'\\n'"]),
                ]
            )
        left, right = self.value(names, depth - 1), self.value(names, depth - 1)
        return "({})".format(
            pick(
                [
                    f"{left} {pick('+-*&|^')} {right}",
                    f"{left} {pick('+-')} {right}",
                    f"{left} {pick(['<', '<=', '>', '>=', '==', '!=', '&&', '||'])} {right}",
                    f"{left} {pick('/%')} {pick(['2', '3', '-2'])}",
                    f"{right} != 0 ? {left} {pick('/%')} {right} : 5",
                    f"{right} && {left} / {right} > 0",
                    f"{pick('-!~')}{left}",
                    f"{left} >> ({right} & 3)",
                    f"({left} & 3) << ({right} & 1)",
                    f"({pick(['int', 'bool', 'long', 'unsigned', 'uint8_t', 'int8_t', 'short'])}){left}",
                    f"{self.value(names, 0)} ? {left} : {right}",
                    f"cells[({left} & 1) + 1]",
                ]
            )
        )

    def small(self, names):
        return f"(int){self.value(names, 2)} % {self.chance.choice([4, 5, 7])}"

    def test(self, names):
        """Its side effects are all sequenced."""
        effects = ["x++ > 0", "--y", "(y = x % 3)", "(on = !on)", "(x += 2, x < y)"] + ["twist(y) > 0"] * self.may_call
        plain = [f"{name} {sign} {self.chance.randint(-1, 1)}" for name in names + ["x", "y"] for sign in ("<", "==")]
        left, right = (
            self.chance.choice([self.value(names, 2), self.chance.choice(effects), self.chance.choice(plain)])
            for _ in range(2)
        )
        return self.chance.choice([left, f"{left} && {right}", f"{left} || {right}", f"!({left}) ? {right} : x"])

    def block(self, names, depth, count, in_loop=False):
        statements = [self.statement(names, depth, in_loop) for _ in range(self.chance.randint(1, count))]
        return " ".join(statements + [f"mark({next(self.numbers)});"] * (self.chance.random() < 0.6))

    def statement(self, names, depth, in_loop=False):
        pick = self.chance.choice
        if depth == 0 or self.chance.random() < 0.4:
            return pick(
                [
                    f"{self.place(names)} = {self.small(names)};",
                    f"show({self.small(names)});",
                    f"show({self.small(names)});",
                    f"{self.place(names)} {pick('+-^')}= {self.small(names)};",
                    f"{self.place(names)} {pick('/%')}= 2;",
                    f"{self.place(names)}{pick(['++', '--'])};",
                    f"{pick('uch')} {pick(['', '-', '+'])}= {self.value(names, 1)};",
                    f"on = {self.value(names, 2)};",
                ]
                + [f"{{ int got = twist({self.small(names)}); y = got; }}"] * self.may_call
                + [f"if ({self.test(names)}) {pick(['break', 'continue'])};"] * in_loop * 2
            )
        local, bound = f"k{next(self.numbers)}", pick(["2", "3", "(x & 1)"])

        def body(more=(), is_loop=in_loop):
            return self.block(names + list(more), depth - 1, 2, is_loop)

        def cases():
            labels = self.chance.sample(["case 0", "case 1", "case -1", "case 2", "default"], 3)
            return " ".join(f"{label}: {{ {body()} }} {pick(['', 'break;'])}" for label in labels)

        return pick(
            [
                lambda: f"if ({self.test(names)}) {{ {body()} }}",
                lambda: f"if ({self.test(names)}) {{ {body()} }} else {{ {body()} }}",
                lambda: f"for (int {local} = 0; {local} < {bound}; {local}++) {{ {body([local], True)} }}",
                lambda: f"{{ int {local} = {self.small(names)}; while ({local}-- > 2) {{ {body([local], True)} }} }}",
                lambda: f"{{ int {local} = 0; do {{ {body([local], True)} }} while (++{local} < 2); }}",
                lambda: f"switch ({self.small(names)}) {{ {cases()} }}",
                lambda: f"{{ int {local} = {self.small(names)}; {body([local])} show({local}); }}",
                lambda: f"{{ int *{local} = &{pick('xy')}; *{local} = {self.small(names)}; {body()} show(*{local}); }}",
            ]
        )()

    def model(self):
        attributes = "\n".join(f"attribute {type} {name} {{{value}}}" for name, (type, value) in ATTRIBUTES.items())
        return MODEL.format(attributes=attributes, twist=self.twist, first=self.first, second=self.second)

    def functions(self, number):
        return (
            f"#define twist twist{number}\nstatic int twist(int n) {{ {self.twist} }}\n"
            f"static void run{number}(int p, int q) {{ {self.first} {self.second} }}\n#undef twist\n"
        )


def c_source(programs):
    """Prints a line of calls for each program and each pair of arguments."""
    reset = "".join(f"{name} = {value}; " for name, (_, value) in ATTRIBUTES.items())
    return (
        "#include <stdint.h>\n#include <stdio.h>\n"
        + "".join(f"static {type} {name};\n" for name, (type, _) in ATTRIBUTES.items())
        + "static int cells[3];\nstatic struct { int left; } pair;\n"
        + "".join(f'static void {name}(long v) {{ printf("{name}=%ld ", v); }}\n' for name in ("show", "mark"))
        + "".join(program.functions(number) for number, program in enumerate(programs))
        + "static void (*const runs[])(int, int) = {"
        + ", ".join(f"run{n}" for n in range(len(programs)))
        + "};\n"
        f"int main(void) {{ for (int n = 0; n < {len(programs)}; n++)\n"
        "  for (int p = -2; p <= 2; p++) for (int q = -1; q <= 1; q++) {\n"
        f'    {reset}cells[0] = cells[1] = cells[2] = pair.left = 0; runs[n](p, q); puts(""); }} }}\n'
    )


def run_of(edges, p, q):
    """The values in the only run with these arguments, and whether it stops early."""
    states, values, inputs = {0}, [], ["go", "again"]
    while True:
        offers = moves(edges, states)
        if "tock" in offers and not inputs:
            return values, False
        wanted = f"Top.env?{inputs.pop(0)}" if "tock" in offers else ""
        [label] = [
            label
            for label in offers
            if label.startswith(wanted)
            and all(int(value) == {"p": p, "q": q}[name] for name, value in re.findall(r"\b([pq]) = (-?\d+)", label))
        ]
        if STOP.search(label):
            return values, True
        values += [int({"true": 1, "false": 0}.get(value, value)) for value in re.findall(r"\(v = (.*)\)", label)]
        states = offers[label]


def allows(edges, values):
    """Whether some run has these values, or stops early on the way."""
    states = {0}
    for value in values:
        offers = moves(edges, states)
        if f"Top.seen.v(v = {value})" not in offers:
            return any(map(STOP.search, offers))
        states = offers[f"Top.seen.v(v = {value})"]
    return True


class RandomPrograms(ImportTest):
    def compare(self, count, function, ranges, agrees):
        """Observes the calls of one function. `agrees` tells whether the run was followed to its end."""
        programs = [Program(random.Random(f"{function}{ranges}{seed}")) for seed in range(count * SCALE)]
        source = self.write("programs.cc", c_source(programs))
        subprocess.run(["g++", "-w", "-fwrapv", "-o", "programs", source], cwd=self.folder, check=True)
        lines = iter(
            subprocess.run([self.folder / "programs"], capture_output=True, text=True, check=True).stdout.splitlines()
        )
        followed = 0
        for program in programs:
            expected = [[int(value) for value in re.findall(function + r"=(\S+)", next(lines))] for _ in ARGUMENTS]
            with self.subTest(program.model()):
                done = self.export(
                    program.model(), requirements=f"model {{\n{ranges}observe {function}(v) as seen.v\n}}", status=None
                )
                if "combinations of values" not in done.stderr:
                    self.assertEqual(done.returncode, 0, done.stderr)
                    followed += agrees(done.stdout, expected)
        self.assertGreater(followed, len(programs) * len(ARGUMENTS) * 0.7)

    def is_equal(self, text, expected):
        edges = read_automaton(text)
        found = [run_of(edges, *arguments) for arguments in ARGUMENTS]
        self.assertEqual(
            [values for values, _ in found],
            [wanted[: len(values)] if stops else wanted for (values, stops), wanted in zip(found, expected)],
        )
        return sum(not stops for _, stops in found)

    def test_values(self):
        self.compare(20, "show", RANGES, self.is_equal)

    def test_paths_once_sliced(self):
        self.compare(20, "mark", RANGES, self.is_equal)

    def test_unknown_arguments_lose_no_path(self):
        def is_included(text, expected):
            edges = read_automaton(text, lambda label: label if "seen" in label or STOP.search(label) else None)
            self.assertEqual([values for values in expected if not allows(edges, values)], [])
            return len(expected)

        self.compare(20, "mark", "", is_included)
