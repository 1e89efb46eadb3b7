"""The simulator's action code: the few forms in `Code.run`, over numbers that are never negative."""
import functools
import re
from collections import namedtuple

NORMAL, HIGH = 4, 3


class Timer(namedtuple("Timer", "left port period name aliases delay", defaults=(frozenset(), None))):
    """`name` is the variable with its id. In Papyrus-RT, `aliases` hold ids that may be its too, and timers with the
    same `delay` keep their order."""

    def after(self, time):
        return self._replace(left=self.left + time)


@functools.cache
def compiled(text):
    return compile(text.removeprefix("return ").rstrip(";").replace("&&", " and ").replace("||", " or "), "", "eval")


class Code:
    """Part of a step, which has `values`, `payload`, `message` and `emit(label, action, argument)`."""

    def value(self, text):
        return text in (None, "else") or eval(compiled(text), self.values | self.payload)

    def run(self, text):
        for statement in (text or "").split(";")[:-1]:
            condition, statement = re.fullmatch(r"\s*(?:if \((.*?)\) )?(.*)", statement).groups()
            if not self.value(condition):
                continue
            if match := re.fullmatch(r"(\w+)\.(\w+)\((.*)\)\.send\((.*)\)", statement):
                port, message, payload, priority = match.groups()
                self.emit(
                    f".{port}!{message}",
                    "send",
                    (HIGH if priority else NORMAL, port, message, self.value(payload) if payload else None),
                )
            elif match := re.fullmatch(r"(?:(\w+) = )?(\w+)\.(inform\w+)\(\w+\((\d), 0\)\)", statement):
                name, port, method, delay = match.groups()
                self.emit(
                    f".{port}.{method}", "set", Timer(int(delay), port, int(delay) * (method != "informIn"), name)
                )
            elif match := re.fullmatch(r"\w+\.cancelTimer\((\w+)\)", statement):
                self.emit(" cancels a timer", "cancel", match[1])
            elif match := re.fullmatch(r"(\w+)\.recall(All)?(Front)?\(\)", statement):
                self.emit(" recalls", "recall", match.groups())
            elif statement == "msg->defer()":
                self.emit(" defers", "defer", self.message)
            else:
                name, expression = statement.split(" = ")
                self.values[name] = self.value(expression)
