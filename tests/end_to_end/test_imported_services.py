"""Random models that mix all the services, run on controllers.py under a random deployment: the imported model must
have each run, and must not have it once it is edited."""
import collections
import random

from controllers import Program
from diagrams import xmi
from imported import SCALE
from program import ProgramTest

STRUCTURE = {
    "Top": "frame f\npart v V\npart w W optional\nconnect p v.p\nconnect q w.p\nconnect v.q w.q\n",
    "V": "",
    "W": "",
}


def action(chance, name, ports, features):
    port, kind = chance.choice(ports), chance.choice(features)
    priority = chance.choice(["", "", "", "PRIORITY_HIGH", "PRIORITY_LOW"])
    time = f"UMLRTTimespec({chance.randint(1, 3)}, 0){', ' * bool(priority)}{priority}"
    holder, timer = chance.choice(["one", "two"]), chance.choice("tu")
    if kind == "timer":
        forms = [f"{holder} = {timer}.informIn({time});"] * 4 + [f"{holder} = {timer}.informEvery({time});"]
        return chance.choice(forms + [f"UMLRTTimespec::getclock(now); {holder} = {timer}.informAt(now + {time});"])
    if kind == "cancel":
        return f"t.cancelTimer({holder});"
    if kind == "defer":
        methods = ["recall", "recallAll", "recallFront", "recallAllFront", "a().recall", "purge"]
        return f"{chance.choice(ports).replace('o', 'i')}.{chance.choice(methods)}();"
    if kind == "sleep":
        return f"sleep({chance.randint(1, 2)});"
    if kind == "abort" and chance.random() < 0.3:
        return "context()->abort();"
    if kind == "register" and name == "V":
        return 's.registerSAP("clock");'
    if name == "Top" and chance.random() < 0.2:
        return "f.incarnate(w);"
    return f"{port}.{chance.choice('ab')}().send({priority});"


def capsule(chance, name, features, provider):
    roles = {"o": "", "i": "", "p": "", "q": ""}
    roles |= {"s": " uses clock"} if name == "V" else {"s": " provides clock"} if name == provider else {}
    lines = [f"capsule {name}", STRUCTURE[name], "timer t\ntimer u\nconnect o i\nattribute int n {0}"]
    lines += ["attribute UMLRTTimerId one\nattribute UMLRTTimerId two\nattribute UMLRTTimespec now"]
    lines += [f"port {port} takes a b sends a b{role}" for port, role in roles.items()]
    ports = [port for port in roles if port != "i"]
    triggers = [f"{port}.{message}" for port in roles if port != "o" for message in "ab"] + ["t.timeout", "u.timeout"]
    triggers += [f"{port}.rtBound" for port in ports[1:] if "bound" in features and chance.random() < 0.5]

    def code(most):
        return " ".join(action(chance, name, ports, features) for _ in range(chance.randint(1, most)))

    lines.append(f"* -> A do {{{code(4)} {'f.incarnate(w);' * (name == 'Top' and chance.random() < 0.5)} {code(2)}}}")
    for state in "AB":
        for trigger in triggers:
            head = f"{state} -> {chance.choice('AB')} on {trigger}"
            if "defer" in features and state == "A" and trigger[-2] == "." and chance.random() < 0.3:
                lines.append(f"{head} do {{msg->defer();}}")
            elif chance.random() < 0.8:
                lines.append(f"{head} if {{return n < 4;}} do {{n++; {code(3)}}}")
    return "\n".join(lines) + "\n"


def draw(chance):
    features = ["send"] * 3 + ["timer"] * 2
    features += [each for each in ("cancel", "defer", "sleep", "abort", "register", "bound") if chance.random() < 0.5]
    provider = chance.choice(["Top", "W"])
    # A stale id is a fault where other capsules have timers, so in half of these models only one capsule has.
    alone = chance.choice(list(STRUCTURE)) if "cancel" in features and chance.random() < 0.5 else None
    untimed = [each for each in features if each not in ("timer", "cancel")]
    return "".join(
        capsule(chance, name, features if alone in (None, name) else untimed, provider) for name in STRUCTURE
    )


class RandomPrograms(ProgramTest):
    def follow(self, log, options):
        self.write("run.log", "\n".join(log) + "\n")
        answer = self.answer("conform", "m.uml", "run.log", "--tick", "1s", "--latency", "0s", *options)
        self.assertEqual(answer.get("errors", []), [])
        return answer["conformance"]

    def test_every_run_is_one_of_the_model(self):
        seen = collections.Counter()
        for seed in range(20 * SCALE):
            chance = random.Random(seed)
            model = draw(chance)
            mode = chance.choice(["any", "deployed", "single"])
            # With no deployment, the order of arrival is assumed where one sender is on the thread and one is not.
            numbers = {"single": [0, 0, 0], "any": chance.choice([[0, 0, 0], [0, 1, 2]])}
            threads = dict(zip(("Top", "v", "w"), numbers.get(mode, chance.choices([0, 1], k=3))))
            log = Program(model, threads).run(chance, 24, 8)
            self.write("m.uml", xmi(model))
            lines = [f"{'Top.' * (name != 'Top')}{name} = Thread{number}\n" for name, number in threads.items()]
            deployment = self.write("Top.controllers", "".join(lines))
            if mode != "deployed":
                deployment.unlink()
            options = ["--scheduler", "single"] * (mode == "single")
            if not any("@" in line for line in log):
                continue
            with self.subTest(seed=seed):
                answer = self.follow(log, options)
                is_run = answer["verdict"] == "follows" or "fault" in answer
                self.assertTrue(is_run, f"{mode} {threads} {answer}\n{log}\n{model}")
                seen[answer["verdict"]] += 1
                if answer["verdict"] == "follows" and seed % 2:
                    seen["edit", self.follow(["0s Top.t?timeout"] + log, options)["verdict"]] += 1
        self.assertGreater(seen["follows"], 10 * SCALE, seen)
        self.assertEqual(seen["edit", "follows"], 0)
