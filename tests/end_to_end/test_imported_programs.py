"""Random action code computes the same once imported as when the C compiler compiles it. The programs keep to what
C and C++ share, and do nothing undefined."""
import itertools
import random
import re
import subprocess

from imported import SCALE, ImportTest, moves, read_automaton

ARGUMENTS = list(itertools.product(range(-2, 3), range(-1, 2)))
ATTRIBUTES = {"x": ("int", 1), "y": ("int", -2), "u": ("unsigned", 3), "c": ("unsigned char", 7), "w": ("long", 0),
              "on": ("bool", 0)}
MODEL = """
class Pair
attribute int left {{0}}
attribute int right {{0}}
capsule Top
port env takes go(int p, int q) again
{attributes}
attribute int cells[3] {{0}}
attribute Pair pair
operation int twist(int n) {{{twist}}}
* -> Idle
Idle -> Busy on env.go do {{{first}}}
Busy -> Done on env.again do {{{second}}}
"""
REQUIREMENTS = "model {\n range Top.env.go.p : -2..2\n range Top.env.go.q : -1..1\n observe show(v) as shown.v\n}\n"


class Program:
    def __init__(self, chance):
        self.chance, self.numbers = chance, itertools.count()
        self.may_call = False
        self.twist = f"{self.statement(['n'], 1)} if ({self.value(['n'], 1)}) return n / 2; return {self.small(['n'])};"
        self.may_call = True
        self.first = f"x = p; y = q; {self.block(['p', 'q'], 2, 3)} show(x);"
        self.second = self.block([], 2, 2) + " show(y); show(u); show(c); show(on); show(cells[1]); show(pair.left);"

    def index(self, names):
        return self.chance.choice(["0", "2", f"({self.value(names, 1)}) & 1", "x < 0 ? 0 : 2"])

    def place(self, names):
        return self.chance.choice(["x", "y", "x", "y", "w", "pair.left", f"cells[{self.index(names)}]"])

    def value(self, names, depth):
        pick = self.chance.choice
        if depth == 0 or self.chance.random() < 0.15:
            return pick(names * 2 + ["x", "y", "x", "y", "w", "c", "on", "pair.left", "cells[1]", "1", "2", "3", "(-3)",
                                     pick(["u", "2u", "0", "1L", "'\\n'"])])
        left, right = self.value(names, depth - 1), self.value(names, depth - 1)
        return "({})".format(pick([
            f"{left} {pick('+-*&|^')} {right}", f"{left} {pick('+-')} {right}",
            f"{left} {pick(['<', '<=', '>', '>=', '==', '!=', '&&', '||'])} {right}",
            f"{left} {pick('/%')} {pick(['2', '3', '-2'])}", f"{right} != 0 ? {left} {pick('/%')} {right} : 5",
            f"{right} && {left} / {right} > 0", f"{pick('-!~')}{left}", f"{left} >> ({right} & 3)",
            f"({left} & 3) << ({right} & 1)", f"({pick(['int', 'bool', 'long', 'unsigned'])}){left}",
            f"{self.value(names, 0)} ? {left} : {right}", f"cells[({left} & 1) + 1]"]))

    def small(self, names):
        return f"(int){self.value(names, 2)} % {self.chance.choice([4, 5, 7])}"

    def test(self, names):
        """Its side effects are all sequenced."""
        effects = ["x++ > 0", "--y", "(y = x % 3)", "(on = !on)", "(x += 2, x < y)"] + ["twist(y) > 0"] * self.may_call
        left, right = (self.chance.choice([self.value(names, 2), self.chance.choice(effects)]) for _ in range(2))
        return self.chance.choice([left, f"{left} && {right}", f"{left} || {right}", f"!({left}) ? {right} : x"])

    def block(self, names, depth, count, in_loop=False):
        return " ".join(self.statement(names, depth, in_loop) for _ in range(self.chance.randint(1, count)))

    def statement(self, names, depth, in_loop=False):
        pick = self.chance.choice
        if depth == 0 or self.chance.random() < 0.4:
            return pick([f"{self.place(names)} = {self.small(names)};", f"show({self.small(names)});",
                         f"show({self.small(names)});", f"{self.place(names)} {pick('+-^')}= {self.small(names)};",
                         f"{self.place(names)} {pick('/%')}= 2;", f"{self.place(names)}{pick(['++', '--'])};",
                         f"{pick('uc')} = {self.value(names, 1)} & 7;", f"on = {self.value(names, 2)};"] +
                        [f"{{ int got = twist({self.small(names)}); y = got; }}"] * self.may_call +
                        [f"if ({self.test(names)}) {pick(['break', 'continue'])};"] * in_loop * 2)
        local = f"k{next(self.numbers)}"

        def body(more=(), is_loop=in_loop):
            return self.block(names + list(more), depth - 1, 2, is_loop)

        def cases():
            labels = self.chance.sample(["case 0", "case 1", "case -1", "case 2", "default"], 3)
            return " ".join(f"{label}: {{ {body()} }} {pick(['', 'break;'])}" for label in labels)

        return pick([
            lambda: f"if ({self.test(names)}) {{ {body()} }}",
            lambda: f"if ({self.test(names)}) {{ {body()} }} else {{ {body()} }}",
            lambda: f"for (int {local} = 0; {local} < {pick(['2', '3', '(x & 1)'])}; {local}++) {{ {body([local], True)} }}",
            lambda: f"{{ int {local} = {self.small(names)}; while ({local}-- > 2) {{ {body([local], True)} }} }}",
            lambda: f"{{ int {local} = 0; do {{ {body([local], True)} }} while (++{local} < 2); }}",
            lambda: f"switch ({self.small(names)}) {{ {cases()} }}",
            lambda: f"{{ int {local} = {self.small(names)}; {body([local])} show({local}); }}",
            lambda: f"{{ int *{local} = &{pick('xy')}; *{local} = {self.small(names)}; {body()} show(*{local}); }}"])()

    def model(self):
        attributes = "\n".join(f"attribute {type} {name} {{{value}}}" for name, (type, value) in ATTRIBUTES.items())
        return MODEL.format(attributes=attributes, twist=self.twist, first=self.first, second=self.second)

    def functions(self, number):
        return (f"#define twist twist{number}\nstatic int twist(int n) {{ {self.twist} }}\n"
                f"static void run{number}(int p, int q) {{ {self.first} {self.second} }}\n#undef twist\n")


def c_source(programs):
    """Prints a line of shown values for each program and each pair of arguments."""
    reset = "".join(f"{name} = {value}; " for name, (_, value) in ATTRIBUTES.items())
    return ("#include <stdbool.h>\n#include <stdio.h>\n" +
            "".join(f"static {type} {name};\n" for name, (type, _) in ATTRIBUTES.items()) +
            'static int cells[3];\nstatic struct { int left; } pair;\nstatic void show(long v) { printf("%ld ", v); }\n' +
            "".join(program.functions(number) for number, program in enumerate(programs)) +
            "static void (*const runs[])(int, int) = {" + ", ".join(f"run{n}" for n in range(len(programs))) + "};\n"
            f"int main(void) {{ for (int n = 0; n < {len(programs)}; n++)\n"
            "  for (int p = -2; p <= 2; p++) for (int q = -1; q <= 1; q++) {\n"
            f"    {reset}cells[0] = cells[1] = cells[2] = pair.left = 0; runs[n](p, q); puts(\"\"); }} }}\n")


class RandomPrograms(ImportTest):
    def shown(self, edges, p, q):
        """The values that one run shows, and the fault that ends it or None."""
        states, values, inputs = {0}, [], ["go", "again"]
        while True:
            offers = moves(edges, states)
            if "tock" in offers and not inputs:
                return values, None
            wanted = f"Top.env?{inputs.pop(0)}" if "tock" in offers else ""
            [label] = [label for label in offers if label.startswith(wanted) and
                       all(int(value) == {"p": p, "q": q}[name] for name, value in re.findall(r"\b([pq]) = (-?\d+)", label))]
            if label.startswith("Top: "):
                return values, label
            values += [int({"true": 1, "false": 0}.get(value, value)) for value in re.findall(r"\(v = (.*)\)", label)]
            states = offers[label]

    def test_against_the_compiler(self):
        programs = [Program(random.Random(seed)) for seed in range(40 * SCALE)]
        subprocess.run(["cc", "-w", "-o", "programs", self.write("programs.c", c_source(programs))], cwd=self.folder,
                       check=True)
        lines = iter(subprocess.run([self.folder / "programs"], capture_output=True, text=True, check=True)
                     .stdout.splitlines())
        faults = []
        for seed, program in enumerate(programs):
            expected = [[int(word) for word in next(lines).split()] for _ in ARGUMENTS]
            with self.subTest(seed=seed):
                done = self.export(program.model(), requirements=REQUIREMENTS, status=None)
                if "combinations of values" in done.stderr:
                    faults += ARGUMENTS
                    continue
                self.assertEqual(done.returncode, 0, done.stderr)
                edges = read_automaton(done.stdout)
                for arguments, wanted in zip(ARGUMENTS, expected):
                    values, fault = self.shown(edges, *arguments)
                    self.assertEqual(values, wanted[:len(values)] if fault else wanted, f"{arguments}{program.model()}")
                    if fault:
                        self.assertRegex(fault, r"as unsigned|\(inferred", program.model())
                        faults.append(fault)
        self.assertLess(len(faults), len(programs) * len(ARGUMENTS) / 4)
