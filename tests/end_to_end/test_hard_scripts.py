"""Scripts that a plain breadth-first search, one assertion after another, would leave undecided."""
from program import ProgramTest

ENDLESS = """channel up
Count(n) = up -> Count(n + 1)
count(n) = if n == 0 then 0 else card({x | x <- {1..9999}, x % n == 0}) + count(n - 1)
assert RUN({up}) [T= Count(0)
assert STOP [T= count(99999) > 0 & STOP
assert STOP [T= Count(0)
assert STOP [T= STOP
"""

# Each way to pair off all the players ends in the loop, behind levels of many millions of states.
PAIRS = """Who = {0..35}
channel pair : Who.Who
channel spin
Mine(i) = {pair.a.b | a <- Who, b <- Who, a < b, a == i or b == i}
Paired = spin -> Paired
Hall = || i : Who @ [union(Mine(i), {spin})] [] e : Mine(i) @ e -> Paired
assert Hall \\ Events :[divergence free]
"""


class HardScripts(ProgramTest):
    def test_assertions_that_do_not_end_leave_time_for_the_others(self):
        self.write("a.csp", ENDLESS)
        results = self.answer("refine", "a.csp", "--timeout", "1.5", "--threads", "1", status=1)["results"]
        self.assertEqual([(result["verdict"], result.get("reason")) for result in results],
                         [("unknown", "out of time")] * 2 + [("fail", None), ("pass", None)])

    def test_a_deep_run_is_found_and_marked(self):
        run = self.answer("refine", self.write("a.csp", PAIRS), status=1)["results"][0]["counterexample"]
        self.assertEqual((run["kind"], run["loop_start"], run["perhaps_not_shortest"]), ("divergence", 18, True))

    def test_a_revival_names_its_offer_and_its_event(self):
        self.write("a.csp", "channel a\nassert (a -> STOP) [> STOP [V= a -> STOP\n")
        run = self.answer("refine", "a.csp", status=1)["results"][0]["counterexample"]
        self.assertEqual((run["kind"], run["offered"], run["event"]), ("revival", ["a"], "a"))
        self.assertIn("offers a and refuses as much", self.fcva("refine", "a.csp", status=1).stdout)
