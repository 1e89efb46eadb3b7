"""UML models in a few lines of text, and the XMI that Papyrus-RT, RTist or Papyrus would write for them.

    enum Mode Off Slow Fast
    signal go(int v) stop                   plain UML only
    capsule Top                             or `machine M`, or a passive `class C`; what follows belongs to it
    extends Base                            for its attributes and operations
    port p[2] takes go(int v) sends done    then maybe `provides NAME` or `uses NAME`
    timer t
    frame f
    part a[2] Worker optional               or `plugin`
    connect a.p q
    preface {const int N = 2;}
    attribute static int x[3] {0}           or `readonly`
    operation int twice(int n) {return 2 * n;}   a constructor's initialiser list may follow: {: x(n)}
    operation virtual void run() {}         or `static`
    state A in Outer/1 entry {...} exit {...} does {...} defer go runs Submachine
    choice C in Outer                       also junction, history, shallow, entry, exit, fork, join, final, initial
    name: A -> B internal on p.go{guard} p.* after{2} if {guard} do {effect}

`Outer/1` is the second region of Outer. A vertex that is not declared is a state at the top, and `*` is the initial
pseudostate there. In Papyrus-RT an internal transition is kept in a region of its own state, or if it says `beside`
in the region around that. A port with a trigger for rtBound asks for it, unless its name starts with `silent`.
"""
import functools
import re
from dataclasses import dataclass, field
from xml.sax.saxutils import escape, quoteattr

PAPYRUS_RT, RTIST, PLAIN = "Papyrus-RT", "RTist", "plain"
PSEUDOSTATES = {"history": "deepHistory", "shallow": "shallowHistory", "entry": "entryPoint", "exit": "exitPoint"}
LIBRARY = "pathmap://UMLRTRTSLIB/UMLRT-RTS.uml#"
SERVICES = {"timer": "_MxQZgGXsEeS_4daqvwyFrg", "frame": "_TWVjwGtVEeSCmtGQ-V4nzg"}
EVENTS = {"timeout": "_IaEO8HDxEeSwWKwNKw1iAA", "rtBound": "_PQtAwOzeEeSRtqCWFwOf8g",
          "rtUnbound": "_R-s4EOzeEeSRtqCWFwOf8g"}


@dataclass(eq=False)
class Vertex:
    kind: str
    name: str
    region: tuple = (None, 0)  # the state around it, or on whose border it lies, and which of its regions
    options: dict = field(default_factory=dict)


@dataclass(eq=False)
class Transition:
    name: str
    source: Vertex
    target: Vertex
    kind: str
    triggers: list  # of (event, guard or time or None)
    guard: str
    effect: str
    is_beside: bool = False


@dataclass(eq=False)
class Class:
    kind: str
    name: str
    members: list = field(default_factory=list)  # of lists of words
    vertices: dict = field(default_factory=dict)
    transitions: list = field(default_factory=list)

    def vertex(self, name):
        return self.vertices.setdefault(name, Vertex("initial" if name == "*" else "state", name))

    @functools.cache
    def regions(self, state):
        """The regions of a state, or of the machine if it is None."""
        return sorted(
            {
                vertex.region
                for vertex in self.vertices.values()
                if vertex.region[0] is state and vertex.kind not in ("entry", "exit")
            },
            key=lambda r: r[1],
        )

    @staticmethod
    def holder(transition):
        """The state in whose region Papyrus-RT's editor keeps the transition, or None."""

        def outwards(state):
            return [state] + (outwards(state.region[0]) if state else [])

        source, target = transition.source, transition.target
        if transition.kind == "internal" or transition.is_beside:
            return source.region[0] if transition.is_beside else source
        is_inward = transition.kind == "local" or (target.kind == "exit" and target.region[0] is source)
        sources = outwards(source)[(source.kind != "state" or not is_inward) + (source.kind == "exit") :]
        is_outward = transition.kind == "local" or source is not target
        targets = outwards(target)[(target.kind != "state" or not is_outward) + (target.kind == "entry") :]
        return next((state for state in sources if state in targets), None)


def lines_of(text):
    """The words of each line. Brackets keep blanks and line ends within a word."""
    line, word, depth = [], "", 0
    for character in text + "\n":
        depth += (character in "({") - (character in ")}")
        if depth > 0 or not character.isspace():
            word += character
            continue
        line, word = line + [word] * bool(word), ""
        if character == "\n" and line:
            yield line
            line = []


def read_transition(owner, words):
    name = words.pop(0)[:-1] if words[0].endswith(":") else f"t{len(owner.transitions)}"
    source, _, target, *rest = words
    code = {key: rest[rest.index(key) + 1][1:-1] if key in rest else None for key in ("if", "do")}
    triggers = [
        re.fullmatch(r"([^{]+)(?:\{(.*)\})?", word).groups()
        for word in rest
        if word not in ("on", "if", "do", "internal", "local", "beside") and word[0] != "{"
    ]
    kind = rest[0] if rest[:1] in (["internal"], ["local"]) else "external"
    ends = owner.vertex(source), owner.vertex(target)
    return Transition(name.strip("{}"), *ends, kind, triggers, code["if"], code["do"], "beside" in rest)


def read(text):
    """The classes, and the lines that stand outside any."""
    classes, others = [], []
    for words in lines_of(text):
        if words[0] in ("capsule", "machine", "class"):
            classes.append(Class(*words))
        elif words[0] in ("enum", "signal"):
            others.append(words)
        elif "->" in words:
            classes[-1].transitions.append(read_transition(classes[-1], words))
        elif words[0] in ("port", "timer", "frame", "part", "connect", "attribute", "operation", "extends", "preface"):
            classes[-1].members.append(words)
        else:
            options = {key: value[1:-1] if value[0] == "{" else value for key, value in zip(words[2::2], words[3::2])}
            parent, _, index = options.get("in", "").partition("/")
            region = (classes[-1].vertex(parent) if parent else None, int(index or 0))
            classes[-1].vertices[words[1]] = Vertex(words[0], words[1], region, options)
    return classes, others


def element(tag, *children, uml=None, key=None, **attributes):
    attributes = {"xmi:type": uml and f"uml:{uml}", "xmi:id": key} | attributes
    written = "".join(f" {name}={quoteattr(str(value))}" for name, value in attributes.items() if value is not None)
    return f"<{tag}{written}>{''.join(children)}</{tag}>\n"


def code(tag, text, uml="OpaqueBehavior", key=None):
    return (
        "" if text is None else element(tag, f"<language>C++</language><body>{escape(text)}</body>", uml=uml, key=key)
    )


def rule(key, text, **attributes):
    return (
        ""
        if text is None
        else element("ownedRule", code("specification", text, "OpaqueExpression"), key=key, **attributes)
    )


def sized(word):
    name, count = re.fullmatch(r"(\w+)(?:\[(\d+)\])?", word).groups()
    return name, element("upperValue", uml="LiteralInteger", value=count) if count else ""


class Writer:
    def __init__(self, text, tool):
        self.classes, self.others = read(text)
        self.tool = tool
        self.packaged, self.stereotypes = [], []
        self.types = {owner.name for owner in self.classes} | {words[1] for words in self.others if words[0] == "enum"}

    def package(self, uml, key, *children, name=None, **attributes):
        self.packaged.append(element("packagedElement", *children, uml=uml, key=key, name=name or key, **attributes))
        return key

    def stereotype(self, name, **attributes):
        self.stereotypes.append(element(f"RT:{name}", **attributes))

    def type(self, name):
        if name not in self.types:
            self.types.add(self.package("PrimitiveType", name.replace(" ", "-"), name=name).replace("-", " "))
        return name.replace(" ", "-")

    def signature(self, word, tag="ownedParameter"):
        name, _, listed = word.rstrip(")").partition("(")
        return name, [
            element(tag, name=own.lstrip("&"), type=self.type(type), direction="inout" if "&" in own else None)
            for type, _, own in (item.strip().rpartition(" ") for item in listed.split(",") if item)
        ]

    def protocol(self, key, words):
        interfaces, direction = {"takes": "", "sends": ""}, None
        for word in words:
            if word in ("takes", "sends", "provides", "uses"):
                direction = word
            elif direction in interfaces:
                name, parameters = self.signature(word)
                interfaces[direction] += element(
                    "ownedOperation", *parameters, key=f"{key}.{direction}.{name}", name=name
                )
                if direction == "takes":
                    self.package("CallEvent", f"{key}.{name}", operation=f"{key}.takes.{name}")
        self.package("AnyReceiveEvent", f"{key}.*", name="*")
        self.package(
            "Package",
            f"{key}.package",
            element("packagedElement", uml="Collaboration", key=f"{key}.protocol"),
            *(
                element("packagedElement", operations, uml="Interface", key=f"{key}.{direction}")
                for direction, operations in interfaces.items()
            ),
        )
        self.stereotype("Protocol", base_Collaboration=f"{key}.protocol")
        self.stereotype("RTMessageSet", base_Interface=f"{key}.takes")
        self.stereotype("RTMessageSet", base_Interface=f"{key}.sends", rtMsgKind="out")
        return f"{key}.protocol"

    def port(self, owner, kind, word, *words):
        name, size = sized(word)
        key = f"{owner.name}.{name}"
        is_wired = words[-2:-1] not in (("provides",), ("uses",))
        properties = {}
        if not is_wired:
            is_provider = str(words[-2] == "provides").lower()
            properties |= {"isWired": "false", "registrationOverride": words[-1], "isPublish": is_provider}
            if f"{name}.registerS" in repr(owner):
                properties["registration"] = "application"
        is_awaited = any(event == f"{name}.rtBound" for each in owner.transitions for event, _ in each.triggers)
        if is_awaited and not name.startswith("silent"):
            properties["isNotification"] = "true"
        if properties:
            self.stereotype("RTPort", base_Port=key, **properties)
        is_inner = (
            not is_wired or owner.vertices and any(line[0] == "connect" and name in line for line in owner.members)
        )
        return element(
            "ownedAttribute",
            size,
            element("type", href=LIBRARY + SERVICES[kind]) if kind != "port" else "",
            uml="Port",
            key=key,
            name=name,
            type=self.protocol(key, words) if kind == "port" else None,
            isBehavior=str(bool(owner.vertices)).lower(),
            isService="false" if is_inner else None,
        )

    def part(self, owner, word, type, optional=None):
        name, size = sized(word)
        self.stereotype("CapsulePart", base_Property=f"{owner.name}.{name}")
        return element(
            "ownedAttribute",
            size,
            element("lowerValue", uml="LiteralInteger") if optional else "",
            key=f"{owner.name}.{name}",
            name=name,
            type=type,
            aggregation="shared" if optional == "plugin" else "composite",
        )

    def connect(self, owner, *ends):
        types = {sized(words[1])[0]: words[2] for words in owner.members if words[0] == "part"} | {"": owner.name}
        return element(
            "ownedConnector",
            *(
                element("end", role=f"{types[part]}.{port}", partWithPort=f"{owner.name}.{part}" if part else None)
                for part, _, port in (end.rpartition(".") for end in ends)
            ),
            key=f"{owner.name}.{'-'.join(ends)}",
        )

    def attribute(self, owner, *words):
        initial = words[-1][1:-1] if words[-1][0] == "{" else None
        *type, word = (word for word in words if word[0] != "{" and word not in ("static", "readonly"))
        name, size = sized(word)
        return element(
            "ownedAttribute",
            size,
            code("defaultValue", initial, "OpaqueExpression"),
            name=name,
            key=f"{owner.name}.{name}",
            type=self.type(" ".join(type)),
            isStatic=str("static" in words).lower(),
            isReadOnly=str("readonly" in words).lower(),
        )

    def preface(self, owner, text):
        self.stereotype("ClassProperties", base_Class=owner.name, implementationPreface=text[1:-1])
        return ""

    def extends(self, owner, base):
        return element("generalization", key=f"{owner.name}.extends", general=base)

    def operation(self, owner, *words):
        is_marked = words[0] in ("static", "virtual")
        result, signature, body, initialisers = (*words[is_marked:], None, None)[:4]
        name, parameters = self.signature(signature)
        key = f"{owner.name}.{signature.replace(' ', '-')}"
        returned = element("ownedParameter", key=f"{key}.result", direction="return", type=self.type(result))
        if result.endswith("&"):
            native = result.replace("-", " ")
            self.stereotype("GeneralParameterProperties", base_Parameter=f"{key}.result", nativeType=native)
        if words[0] == "virtual" and self.tool == RTIST:
            self.stereotype("GeneralOperationProperties", base_Operation=key, polymorphic="true")
        elif words[0] == "virtual":
            self.stereotype("Virtual", base_Operation=key)
        if initialisers:
            tag, name_in_tool = (
                ("GeneralOperationProperties", "constructorInitializer")
                if self.tool == RTIST
                else ("ConstInit", "initialisation")
            )
            self.stereotype(tag, base_Operation=key, **{name_in_tool: initialisers[1:-1]})
        return element(
            "ownedOperation",
            *parameters,
            returned,
            key=key,
            name=name,
            method=body and f"{key}.body",
            isStatic=str(words[0] == "static").lower(),
        ) + code("ownedBehavior", body and body[1:-1], key=f"{key}.body")

    def trigger(self, owner, key, event, text):
        if event in ("after", "at"):
            when = element("when", code("expr", text, "OpaqueExpression"))
            return element(
                "trigger", event=self.package("TimeEvent", key, when, isRelative=str(event == "after").lower())
            )
        if event == "when":
            condition = code("changeExpression", text, "OpaqueExpression")
            return element("trigger", event=self.package("ChangeEvent", key, condition))
        port, _, message = event.rpartition(".")
        return rule(f"{key}.guard", text, constrainedElement=key) + element(
            "trigger",
            element("event", href=LIBRARY + EVENTS[message]) if message in EVENTS else "",
            key=key,
            event=None if message in EVENTS else f"{owner.name}.{event}" if port else f"on.{event}",
            port=f"{owner.name}.{port}" if port else None,
        )

    def transition(self, owner, transition):
        key = f"{owner.name}.transition{owner.transitions.index(transition)}"
        return element(
            "transition",
            rule(f"{key}.guard", transition.guard),
            code("effect", transition.effect),
            *(self.trigger(owner, f"{key}.{index}", *trigger) for index, trigger in enumerate(transition.triggers)),
            key=key,
            name=transition.name,
            kind=transition.kind,
            guard=transition.guard and f"{key}.guard",
            source=f"{owner.name}:{transition.source.name}",
            target=f"{owner.name}:{transition.target.name}",
        )

    def vertex(self, owner, vertex, tag="subvertex"):
        key, options = f"{owner.name}:{vertex.name}", vertex.options
        if vertex.kind not in ("state", "final"):
            return element(
                tag, uml="Pseudostate", key=key, name=vertex.name, kind=PSEUDOSTATES.get(vertex.kind, vertex.kind)
            )
        return element(
            tag,
            code("entry", options.get("entry")),
            code("exit", options.get("exit")),
            code("doActivity", options.get("does")),
            element("deferrableTrigger", event=f"on.{options['defer']}") if "defer" in options else "",
            self.inside(owner, vertex),
            uml="State" if vertex.kind == "state" else "FinalState",
            key=key,
            name=options.get("named", vertex.name),
            submachine=options.get("runs"),
        )

    def inside(self, owner, state):
        points = [vertex for vertex in owner.vertices.values() if vertex.kind in ("entry", "exit")]
        holder = owner.holder if self.tool == PAPYRUS_RT else lambda _: None
        held = [each for each in owner.transitions if holder(each) is state]
        return "".join(
            self.vertex(owner, point, "connectionPoint") for point in points if point.region[0] is state
        ) + "".join(
            element(
                "region",
                *(
                    self.vertex(owner, vertex)
                    for vertex in owner.vertices.values()
                    if vertex.region == region and vertex not in points
                ),
                *(self.transition(owner, each) for each in held if region[1] == 0),
                key=f"{owner.name}:{state and state.name}/{region[1]}",
            )
            for region in owner.regions(state) or [(state, 0)] * bool(held)
        )

    def write_class(self, owner):
        members = [
            self.port(owner, kind, *words) if kind in ("port", *SERVICES) else getattr(self, kind)(owner, *words)
            for kind, *words in owner.members
        ]
        if owner.kind == "machine":
            self.package("StateMachine", owner.name, *members, self.inside(owner, None))
            return
        if owner.vertices:
            members.append(element("ownedBehavior", self.inside(owner, None), uml="StateMachine", key=f"{owner.name}:"))
        self.package("Class", owner.name, *members)
        if owner.kind == "capsule":
            self.stereotype("Capsule", base_Class=owner.name)

    def document(self):
        for kind, *words in self.others:
            if kind == "enum":
                self.package("Enumeration", words[0], *(element("ownedLiteral", name=name) for name in words[1:]))
            for name, parameters in (self.signature(word, "ownedAttribute") for word in words if kind == "signal"):
                self.package("SignalEvent", f"on.{name}", signal=self.package("Signal", name, *parameters))
        for owner in self.classes:
            self.write_class(owner)
        version, profile = (
            ("3.0.0", "http:///schemas/UMLRealTime/_any/119")
            if self.tool == RTIST
            else ("5.0.0", "http://www.eclipse.org/papyrus/umlrt")
        )
        return element(
            "xmi:XMI",
            element("uml:Model", *self.packaged, key="model", name="Model"),
            *self.stereotypes,
            **{
                "xmlns:xmi": "http://www.omg.org/XMI",
                "xmlns:RT": profile,
                "xmlns:uml": f"http://www.eclipse.org/uml2/{version}/UML",
            },
        )


def xmi(text, tool=PAPYRUS_RT):
    return Writer(text, tool).document()
