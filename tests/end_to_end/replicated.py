"""Random models with N replicas, each with formulas. Some misuse identities in ways that show only at a large N."""
WATCHER = """N = 3
Ids = {{0..N-1}}
channel get, probe : Ids
channel alarm
{behaviour}
component watcher = P labels {{| get, probe, alarm |}}
"""
PROTOCOL = """N = 3
Ids = {{0..N-1}}
channel send : Ids.Ids
channel ask, grant, alarm : Ids
channel all
{behaviour}
component node(i : Ids) = Node0(i, i)
  inputs union({{grant.i, all}}, {{send.j.i | j <- diff(Ids, {{i}})}})
  outputs union({{ask.i}}, {{send.i.j | j <- diff(Ids, {{i}})}}) labels {{alarm.i}}
component hub = Hub0(0) inputs {{| ask |}} outputs {{| grant, all |}}
"""


def random_protocol(chance):
    """Nodes that talk to each other and to a hub, with deadlines, a broadcast and termination."""
    def timing():
        return chance.choice([""] * 7 + ["I(1)."] * 2 + ["D(1)."])

    def node_step():
        guard = chance.choice(["true", "true", "true", "k == j", "k != j", "k == 0", "j != i"])
        target = chance.choice([f"Node{chance.randrange(2)}(i, {chance.choice('ijk')})"] * 9 + ["SKIP"])
        if chance.randrange(3) == 0:
            return f"([] k : diff(Ids, {{i}}) @ {guard} & {timing()}send.{chance.choice(['i.k', 'k.i'])} -> {target})"
        prefix = chance.choice(["I(1)", "D(0).alarm.i",
                                *(timing() + e for e in ("alarm.i", "ask.i", "grant.i", "all"))])
        return f"(let k = i within {guard} & {prefix} -> {target})"

    def hub_step():
        prefix, held = chance.choice([("ask?k", "k"), ("ask?k", "j"), (timing() + "grant.j", "j"), ("grant?k", "k"),
                                      (timing() + "all", "j"), ("I(1)", "j")])
        return f"{prefix} -> Hub{chance.randrange(2)}({held})"

    def formula():
        one, other = (chance.choice(["ask.a", "grant.a", "alarm.a", "grant.b", "alarm.b", "alarm.0", "all", "grant",
                                     "alarm", "send.a", "send.a.b", "send.b.a"]) for _ in range(2))
        return "forall a : Ids . forall b : diff(Ids, {a}) . " + chance.choice([
            f"AG !{one}", f"A[!{one} W {other}]", f"AG [{one}] A[!{one} W {other}]", f"AG ({one} -> AF[0,1] {other})",
            f"AG [{one}] AG[0,0] !{other}", f"AG [{one}] [{other}] false", f"AF[0,2] {one}"])

    behaviour = "".join(f"Node{n}(i, j) = {node_step()} [] {node_step()}\nHub{n}(j) = {hub_step()} [] {hub_step()}\n"
                        for n in range(2))
    return PROTOCOL.format(behaviour=behaviour), [formula() for _ in range(4)]


def random_watcher(chance):
    """One component, so that a large N is cheap, which raises an alarm if it meets enough different identities."""
    def misuse(one):
        return chance.choice([f"{one} > 11", f"{one} + 1 == 13", "card(Ids) > 12", "N > 12", f"Big({one})",
                              f"member({one}, {{12..20}})", f"#<x | x <- seq(Ids), x != {one}> > 11",
                              f"({one}, 0) > (11, 0)"])

    def condition(names):
        one, other = chance.choice(names), chance.choice(names)
        return chance.choice(["true", f"{one} != {other}", f"{one} != 1",
                              f"not empty(diff(Ids, {{{', '.join(names)}}}))",
                              f"empty({{x | x <- Ids, y <- Ids, x != y, x != {one}, y != {one}}})"])

    def process(names, depth):
        if depth == 0:
            guard = misuse(chance.choice(names)) if chance.randrange(2) else f"{condition(names)} & {condition(names)}"
            return f"{guard} & alarm -> STOP"
        name = f"v{depth}"
        fresh = f"diff(Ids, {{{', '.join(names)}}})" if chance.randrange(4) else "Ids"
        kept = [held for held in names if chance.randrange(4)][-2:]
        rest = f"({process(kept + [name], depth - 1)})"
        return chance.choice([
            f"get?{name}:{fresh} -> {rest}", f"([] {name} : {fresh} @ I(1) -> {rest})",
            f"(probe?{name}:{fresh} -> {rest}) \\ {{| probe |}}", f"(I(1) -> SKIP) ; (get?{name}:{fresh} -> {rest})",
            f"(probe?_ -> STOP) /\\ (get?{name}:{fresh} -> {rest})",
            f"(get?{name}:{fresh} -> {rest}) [| {{| get |}} |] (get?_ -> get?_ -> get?_ -> STOP)"])

    behaviour = f"Big(x) = x * 2 > 23\nP = get?v -> ({process(['v'], chance.randrange(3))})"
    return WATCHER.format(behaviour=behaviour), ["AG !alarm", "AG[0,0] !alarm", "forall a : Ids . A[!alarm W get.a]"]
