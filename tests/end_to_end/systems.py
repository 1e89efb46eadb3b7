"""Systems of any size, as (model, requirements). A requirement's comment says what is expected of it."""


def ring(size, deaf=None, laps=True):
    """One token circles nodes that each have a heartbeat. The deaf node never takes the token again."""
    model, requirements = [], []
    for i in range(size):
        before = (i - 1) % size
        model += [f"channel pass{i}, beat{i}",
                  f"Idle{i} = pass{before} -> Hold{i}",
                  f"Hold{i} = * >< t -> D(1, t + 1).pass{i} -> {'STOP' if i == deaf else f'Idle{i}'}",
                  f"Beat{i} = * >< t -> D(1, t + 2).beat{i} -> Beat{i}",
                  f"component node{i} = {'Idle' if i else 'Hold'}{i} ||| Beat{i} "
                  f"inputs {{pass{before}}} outputs {{pass{i}}} labels {{beat{i}}}"]
        expected = "pass method=compositional vacuous=false" if deaf is None else "unknown"
        requirements.append(f"component node{i} {{ guarantee Passes{i}: AG (pass{before} -> AF[1,2] pass{i}) }}"
                            f"  -- expect {expected} local=pass")
    verdict, last = "pass" if deaf is None else "fail", size - 1
    requirements += ["system {", f"require Time: timelock free  -- expect {verdict} method=reduced-system",
                     f"require Live: deadlock free  -- expect {verdict} method=reduced-system"]
    if laps and deaf is None:
        requirements += [f"require Lap: AG (pass0 -> AF[{last},{2 * last}] pass{last})  -- expect pass",
                         f"require FastLap: AG (pass0 -> AF[0,{2 * last - 1}] pass{last})  -- expect fail"]
    return "\n".join(model) + "\n", "\n".join(requirements) + "\n}\n"


def cells(size):
    """Pairs of a controller and a valve that share nothing but the clock."""
    model, requirements = [], []
    composed = "-- expect pass method=compositional"
    for i in range(size):
        model += [f"channel open{i}, done{i}",
                  f"Control{i} = * >< t -> D({1 + i % 3}, t + {3 + i % 5}).open{i} -> done{i} -> Control{i}",
                  f"Valve{i} = open{i} >< t -> Moving{i}",
                  f"Moving{i} = open{i} -> Moving{i} [] D(1, t + 1).done{i} -> Valve{i}",
                  f"component control{i} = Control{i} inputs {{done{i}}} outputs {{open{i}}}",
                  f"component valve{i} = Valve{i} inputs {{open{i}}} outputs {{done{i}}}"]
        rests = f"AG (open{i} -> AG[1,2] !open{i})"
        requirements += [f"component control{i} {{ guarantee Rests{i}: {rests} }}  {composed}",
                         f"component valve{i} {{", f"assume Paced{i}: {rests}  {composed}",
                         f"guarantee Opens{i}: AG (open{i} -> AF[1,2] done{i})  {composed}", "}"]
    requirements += ["system {", "require Time: timelock free  -- expect pass",
                     "require Live: deadlock free  -- expect pass", "}"]
    return "\n".join(model) + "\n", "\n".join(requirements) + "\n"


def gearbox(size, jammed=False):
    """A chain of cogs that turn whenever two are ready, so that 2 ** size states occur."""
    model = f"""N = {size}
        channel mesh : {{0..N}}
        Cog(i) = mesh.i -> mesh.(i + 1) -> Cog(i)
        component cog(i : {{0..N-1}}) = Cog(i) inputs {{mesh.i}} outputs {{mesh.(i + 1)}}
        component source = RUN({{mesh.0}}) outputs {{mesh.0}}
        component sink = {'mesh.N -> STOP' if jammed else 'RUN({mesh.N})'} inputs {{mesh.N}}
        """
    verdict = "fail" if jammed else "pass"
    return model, f"""system {{
        require Live: deadlock free  -- expect {verdict} method=reduced-system
        require Again: AG EF mesh.N  -- expect {verdict} method=reduced-system
        require Fair: AG AF mesh.N  -- expect fail method=reduced-system
        }}
        """


def conveyor(size, odd=None, handing=""):
    """A diagram of stages that hand each item on after 2 ms, and that each dither on a timer of their own.

    Only the source paces the items, so no neighbourhood bounds a queue unless the contracts pass that rate on.
    The stage `odd` runs the code `handing` in place of its one send.
    """
    stage = """capsule {name}
        port in takes item
        port out sends item
        timer work
        timer chore
        * -> Running do {{chore.informIn(UMLRTTimespec(0, 1000000));}}
        Running -> Running internal on in.item do {{work.informIn(UMLRTTimespec(0, 2000000));}}
        Running -> Running internal on work.timeout do {{{handing}}}
        Running -> Running internal on chore.timeout do {{
            if (rand() % 2) chore.informIn(UMLRTTimespec(0, 1000000)); else chore.informIn(UMLRTTimespec(0, 2000000));}}
        """
    diagram = ["capsule Top", "part source Source"]
    rate = "AG [{0}] AG[0ms,3ms] !{0}"
    requirements = [f"component source {{ guarantee Paces: {rate.format('out!item')} }}"]
    for i in range(size):
        diagram += [f"part stage{i} {'Odd' if i == odd else 'Stage'}",
                    f"connect {f'stage{i - 1}' if i else 'source'}.out stage{i}.in"]
        requirements.append(f"component stage{i} {{ assume Paced{i}: {rate.format('in?item')}\n"
                            f"  guarantee Paces{i}: {rate.format('out!item')} }}")
    diagram += [stage.format(name="Stage", handing="out.item().send();"), stage.format(name="Odd", handing=handing)]
    diagram += ["""capsule Source
        port out sends item
        timer pace
        * -> Running do {pace.informEvery(UMLRTTimespec(0, 4000000));}
        Running -> Running internal on pace.timeout do {if (rand() % 2) out.item().send();}"""]
    requirements.append("system { require Time: timelock free\n  require Live: deadlock free }")
    return "\n".join(diagram) + "\n", "\n".join(requirements) + "\n"
