"""Verifies a model that is written in the notation of diagrams.py."""
from diagrams import PAPYRUS_RT, xmi
from program import ProgramTest


def respects_bounds(answer):
    return next(each["holds"] for each in answer["side_conditions"] if each["name"] == "bounds-respected")


class VerifyTest(ProgramTest):
    def verify(self, model, requirements=None, options=(), tool=PAPYRUS_RT):
        files = [self.write("model.uml", xmi(model, tool))]
        if requirements:
            files.append(self.write("model.cctl", requirements))
        answer = self.answer("verify", *files, "--threads", 1, "--no-cache", *options)
        self.assertFalse(answer.get("errors"))
        return answer

    def expect(self, model, outcomes, block="", options=()):
        """`outcomes` has a verdict for each formula, and a number of ticks for each query."""
        claims = "".join(
            f"{'require' if isinstance(outcome, str) else 'query'} C{index}: {claim}\n"
            for index, (claim, outcome) in enumerate(outcomes.items())
        )
        answer = self.verify(model, f"model {{\n{block}\n}}\nsystem {{\n{claims}}}", options)
        found = [result.get("value", result.get("verdict")) for result in answer["results"]]
        self.assertEqual(dict(zip(outcomes, found)), outcomes)
