"""`fcva verify` on components written in CSP+T."""
import re
import unittest
from concurrent.futures import ThreadPoolExecutor

import systems
from diagrams import xmi
from program import ROOT, ProgramTest

CASES = ROOT / "tests" / "cases"
DDBM = ROOT / "models" / "ddbm"


def by_name(answer):
    return {result["name"]: result for result in answer["results"]}


def case(name):
    return CASES / f"{name}.cspt", CASES / f"{name}.cctl"


class VerifyTest(ProgramTest):
    def files(self, model, requirements):
        return self.write("model.cspt", model), self.write("model.cctl", requirements)

    def expect(self, expectation, found, ignored=()):
        for item in expectation.split():
            key, _, value = item.rpartition("=")
            if key not in ignored:
                self.assertEqual(str(found.get(key or "verdict")).lower(), value, f"{item} in {str(found)[:600]}")

    def verify(self, model, requirements, *options):
        """Checks each `-- expect` comment in the requirements, and returns the answer."""
        answer = self.answer("verify", model, requirements, *options)
        text, results = requirements.read_text(), by_name(answer)
        facts = {c["name"]: c["holds"] for c in answer["side_conditions"]} | {"composable": answer["composable"]}
        for expectation in re.findall(r"^-- expect (.*)", text, re.M):
            self.expect(expectation, facts)
        expectations = re.findall(r"\b(?:assume|guarantee|require|query) (\w+).*-- expect (.*)", text)
        self.assertTrue(expectations)
        for name, expectation in expectations:
            self.expect(expectation, results[name], ["method"] if "--whole" in options else [])
        return answer


class Cases(VerifyTest):
    def test_each_case_by_both_routes(self):
        paths = [path for folder in ("core", "contracts", "logic") for path in sorted(CASES.glob(f"{folder}/*.cctl"))]
        self.assertGreater(len(paths), 15)
        for path in paths:
            for options in ([], ["--whole"]):
                with self.subTest(case=path.name, options=options):
                    self.verify(path.with_suffix(".cspt"), path, *options)

    def test_a_proof_names_what_it_rests_on(self):
        answer = self.answer("verify", *case("core/chain"), status=0)
        proofs = {name: result["proof"] for name, result in by_name(answer).items()}
        self.assertEqual(
            {name: (proof["rule"], proof["claims"]) for name, proof in proofs.items()},
            {
                "SendsX": ("projection", []),
                "GetsX": ("contracts", ["SendsX"]),
                "SendsY": ("assume-guarantee", ["GetsX"]),
            },
        )
        obligation = answer["obligations"][proofs["SendsY"]["obligations"][0]]
        self.assertEqual((obligation["components"], obligation["assuming"]), (["relay"], ["GetsX"]))

    def test_a_missing_assumption_is_pointed_out(self):
        result = by_name(self.answer("verify", *case("core/missing_assumption"), status=1))["Exact"]
        self.assertEqual(result["local_counterexample"]["trace"].count("req"), 2)
        self.assertRegex(" ".join(result["notes"]), "lacks an assumption.*cannot go on with req at time 0")

    def test_a_run_shows_only_components(self):
        run = by_name(self.verify(*case("contracts/next_input")))["Dark"]["counterexample"]
        self.assertEqual([part["name"] for part in run["parts"]], ["lamp"])
        self.assertEqual([step["by"] for step in run["steps"]], [["lamp"], ["lamp"]])

    def test_a_timelock_says_who_waits_for_whom(self):
        result = by_name(self.answer("verify", *case("core/missed_deadline"), status=1))["Time"]
        self.assertEqual(
            result["counterexample"]["explanation"],
            ["sender lets no time pass until x happens, which receiver refuses."],
        )

    def test_without_requirements_it_checks_progress(self):
        results = by_name(self.answer("verify", case("core/mutual_wait")[0], status=1))
        self.assertEqual({name: r["verdict"] for name, r in results.items()}, {"Deadlock": "fail", "Timelock": "pass"})

    def test_events_outside_a_component_are_input_errors(self):
        model = "channel a, b\ncomponent p = a -> {} outputs {{a}}\ncomponent q = b -> STOP outputs {{b}}\n"
        done = self.fcva("verify", self.write("m.cspt", model.format("b -> STOP")), status=2)
        self.assertIn("m.cspt:2:11: error: component 'p' can perform 'b'", done.stderr)
        done = self.fcva("verify", *self.files(model.format("STOP"), "component p { guarantee G: AG !b }"), status=2)
        self.assertIn("model.cctl:1:32: error: 'G' mentions 'b'", done.stderr)

    def test_a_deadline_on_an_input_draws_a_warning(self):
        model = self.write("m.cspt", "channel a\nP = D(2).a -> P\ncomponent p = P inputs {a}\n")
        self.assertIn("deadline on its input 'a'", self.fcva("verify", model, status=0).stderr)

    def test_an_error_that_only_a_lone_component_reaches_is_none(self):
        self.verify(
            *self.files(
                """channel up
            channel show : {0..2}
            Count(n) = up -> D(0).show.n -> Count(n + 1)
            component counter = Count(0) inputs {up} outputs {| show |}
            component user = I(1) -> D(0).up -> I(1) -> D(0).up -> STOP outputs {up}
            """,
                "component counter { guarantee Low: AG !show.2 }  -- expect pass local=fail\n"
                "component counter { guarantee Soon: AG (up -> AF[0,0] show) }"
                "  -- expect pass local=unknown\n",
            )
        )

    def test_an_assumption_without_a_process_makes_failures_unknown(self):
        self.verify(
            *self.files(
                "channel a, b\nP = a -> D(1).b -> P\ncomponent p = P inputs {a} outputs {b}\n",
                """system {
            assume Busy: AG AF a  -- expect assumed
            require Needs: AG AF b  -- expect unknown
            require Anyway: AG (a -> AF[0,1] b)  -- expect pass
            }""",
            )
        )

    def test_progress_is_unknown_if_such_an_assumption_may_rule_it_out(self):
        for assumption, verdict in (("AG !a | AG !b", "unknown"), ("AG (a -> AF b)", "pass")):
            self.verify(
                *self.files(
                    "channel a, b\nP = a -> b -> P\ncomponent p = P inputs {a, b}\n",
                    f"system {{ assume Only: {assumption}\n" f"require Live: deadlock free }}  -- expect {verdict}",
                )
            )

    def test_claims_that_share_a_search_see_every_order_of_their_events(self):
        self.verify(
            *self.files(
                """channel a, b, c, done
            component p = D(0).a -> done -> STOP outputs {done} labels {a}
            component q = D(0).b -> D(0).c -> done -> STOP inputs {done} labels {b, c}
            """,
                """system {
            require AFirst: A[!b W a]  -- expect fail
            require BFirst: A[!a W b]  -- expect fail
            require ALast: A[!a W c]  -- expect fail
            require Ordered: A[!c W b]  -- expect pass method=reduced-system
            }""",
            )
        )

    def test_the_translation_gives_the_same_local_verdicts(self):
        for name in ("core/server", "core/chain", "contracts/environment", "logic/data"):
            with self.subTest(case=name):
                self.fcva("translate", *case(name), "-o", "checks.cspt", status=0)
                refined = self.answer("refine", "checks.cspt")["results"]
                results = self.answer("verify", *case(name))["results"]
                self.assertEqual(
                    [r["verdict"] for r in refined if "[F=" in r["name"]],
                    [r["local_failures"] for r in results if "local_failures" in r],
                )


class Scale(VerifyTest):
    def test_a_ring_and_its_deaf_twin(self):
        trace = by_name(self.verify(*self.files(*systems.ring(40))))["FastLap"]["counterexample"]["trace"]
        self.assertEqual(trace[trace.index("pass0") :].count("tock"), 78)
        self.assertIn("beat39", trace)
        self.verify(*self.files(*systems.ring(40, deaf=17)))

    def test_alike_cells_are_checked_once(self):
        answer = self.verify(*self.files(*systems.cells(30)))
        valves = [o for o in answer["obligations"] if o["kind"] == "failures" and o["claim"].startswith("Opens")]
        self.assertEqual([o.get("same_as") for o in valves], [None] + ["Opens0"] * 29)

    def test_a_chain_is_merged_step_by_step(self):
        for jammed in (False, True):
            self.verify(*self.files(*systems.gearbox(24, jammed)))

    def test_a_limit_leaves_the_results_so_far(self):
        model, requirements = self.files(*systems.ring(30))
        answer = self.answer(
            "verify", model, requirements, "--whole", "--no-reduce", "--memory", "30M", "--timeout", "2", status=3
        )
        result = by_name(answer)["Passes3"]
        self.assertEqual((result["local"], result["verdict"]), ("pass", "unknown"))
        self.assertIn("out of", result["reason"])


class Imported(VerifyTest):
    def answer_for(self, diagram, requirements, *options, status):
        return self.answer(
            "verify",
            self.write("model.uml", xmi(diagram)),
            self.write("model.cctl", requirements),
            "--top",
            "Top",
            "--timeout",
            60,
            *options,
            status=status,
        )

    def test_rate_guarantees_bound_the_queues(self):
        answer = self.answer_for(*systems.conveyor(24), status=0)
        bounds = [o for o in answer["obligations"] if o["kind"] == "bounds"]
        self.assertEqual(len(bounds), 49)
        self.assertLessEqual(max(len(o["components"]) for o in bounds), 5)
        self.assertTrue(any("Paces7" in o["assuming"] for o in bounds))
        self.assertEqual([o["by"] for o in answer["obligations"] if o["kind"] == "timelock"], ["receptiveness"])
        self.assertEqual(
            {
                o.get("same_as")
                for o in answer["obligations"]
                if o["kind"] == "failures" and o["claim"] not in ("Paces", "Paces0")
            },
            {"Paces0"},
        )

    def test_a_burst_overflows_the_next_queue(self):
        diagram, requirements = systems.conveyor(6, 3, "for (int i = 0; i < 9; i++) out.item().send();")
        requirements = requirements.replace("require Live: deadlock free", "")
        answer = self.answer_for(diagram, requirements, "--queue", 8, status=1)
        bounds = next(c for c in answer["side_conditions"] if c["name"] == "bounds-respected")
        self.assertIn("overflow", bounds["counterexample"]["trace"][-1])
        self.assertNotIn("pass", [result["verdict"] for result in answer["results"]])

    def test_messages_that_circle_in_zero_time_are_a_timelock(self):
        diagram, requirements = systems.conveyor(14)
        diagram = (
            diagram.replace(
                "part source Source",
                """part source Source
            part left Juggler
            part right Juggler
            connect stage13.out left.in
            connect left.toss right.grab
            connect right.toss left.grab""",
            )
            + """capsule Juggler
            port in takes item
            port grab takes ball
            port toss sends ball
            * -> Idle
            Idle -> Busy on in.item grab.ball do {toss.ball().send();}
            Busy -> Busy internal on grab.ball do {toss.ball().send();}
            """
        )
        answer = self.answer_for(diagram, requirements.replace("require Live: deadlock free", ""), status=1)
        self.assertEqual(by_name(answer)["Time"]["verdict"], "fail")

    def test_threads_change_nothing_in_an_imported_model(self):
        diagram, requirements = systems.conveyor(3)
        files = self.write("model.uml", xmi(diagram)), self.write("model.cctl", requirements)
        for options in ([], ["--whole", "--no-reduce"]):
            one, many = (self.answer("verify", *files, "--top", "Top", "--no-cache", "--threads", count, *options,
                                     status=0) for count in (1, 3))
            self.assertEqual(one, many)
        self.assertGreater(by_name(many)["Time"]["states"], 20000)

    def test_findings_come_from_the_cache_with_their_runs(self):
        diagram = """capsule Top
            timer t
            * -> Deaf do {t.informEvery(UMLRTTimespec(1, 0));}
            Lost -> Deaf on t.timeout"""
        first, again = (self.answer("verify", self.write("model.uml", xmi(diagram)))["findings"] for _ in range(2))
        self.assertEqual([(finding["kind"], "counterexample" in finding) for finding in first][:2],
                         [("dropped-message", True), ("unreachable-state", False)])
        self.assertEqual(first, again)

    def test_the_goals_of_the_demo_share_their_searches(self):
        answer = self.answer("verify", DDBM / "ddbm.uml", DDBM / "ddbm.cctl", "--no-cache", status=0)
        sizes = {o["states"] for o in answer["obligations"] if o["kind"] in ("bounds", "timelock", "deadlock")}
        self.assertEqual(len(sizes), 1)
        self.assertEqual([r["name"] for r in answer["results"] if "universal" in r and "witness" not in r], [])

    def test_only_the_neighbours_of_a_changed_capsule_are_checked_again(self):
        self.answer_for(*systems.conveyor(16, 6, "out.item().send();"), status=0)
        answer = self.answer_for(*systems.conveyor(16, 6, "if (rand() % 2) out.item().send();"), status=0)
        self.assertEqual({r["name"] for r in answer["results"] if not r["reused"]}, {"Paced6", "Paces6", "Time"})


class Cache(VerifyTest):
    def reused(self, *arguments):
        return {r["name"] for r in self.verify(*arguments)["results"] if r["reused"]}

    def test_only_what_changed_runs_again(self):
        model, requirements = systems.cells(3)
        files = self.files(model, requirements)
        self.assertEqual(self.reused(*files), set())
        everything = self.reused(*files)
        self.assertEqual(len(everything), 11)
        self.assertEqual(self.reused(*files, "--no-cache"), set())
        files = self.files("-- A comment.\n" + model.replace("D(2, t + 4).open1", "D(2, t + 9).open1"), requirements)
        self.assertEqual(everything - self.reused(*files), {"Rests1", "Time"})

    def test_damaged_entries_are_ignored(self):
        files = self.files(*systems.cells(2))
        first = self.verify(*files)
        entries = sorted((self.folder / "cache" / "fcva").iterdir())
        contents = [path.read_bytes() for path in entries]
        for index, path in enumerate(entries):
            own = contents[index]
            path.write_bytes([own[:-9], bytes([own[0] ^ 1]) + own[1:], contents[index - 1], b""][index % 4])
        self.assertEqual(self.verify(*files), first)

    def test_runs_at_once_share_a_cache(self):
        files = self.files(*systems.ring(8))
        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda _: self.verify(*files, "--threads", "1"), range(4)))
        self.assertEqual(len(self.reused(*files)), 11)
        self.assertRegex(" ".join(path.name for path in (self.folder / "cache" / "fcva").iterdir()), "^[0-9a-f ]+$")

    def test_termination_is_not_mistaken_for_idling(self):
        model = """channel x, y, z
            component a = x -> {} [] z -> {} outputs {{x, z}}
            component b = RUN({{y}}) inputs {{z}} outputs {{y}}
            subsystem s = {{a}}
            """
        for ends, verdict in ((["SKIP", "(SKIP ; STOP)"], "pass"), (["(SKIP ; STOP)", "SKIP"], "fail")):
            self.verify(
                *self.files(model.format(*ends), f"subsystem s {{ require Live: deadlock free }}  -- expect {verdict}")
            )

    def test_an_event_outside_an_alphabet_is_an_error_every_time(self):
        files = self.files(
            """channel up, over, stray
            Count(n) = up -> Count(n + 1) [] n == 2 & stray -> STOP
            component counter = Count(0) inputs {up} outputs {over}
            component user = up -> up -> STOP outputs {up}
            """,
            "system { require Low: AG !over }",
        )
        for _ in range(2):
            self.assertIn("can perform 'stray'", self.fcva("verify", *files, status=2).stderr)

    def test_an_infinite_component_is_known_by_its_definition(self):
        model = """channel up, over
            Limit = {}
            Other = {}
            Count(n) = up -> (if n == Limit then over -> STOP else Count(n + 1)) [] up -> Count(n + 9)
            component counter = Count(0) inputs {{up}} outputs {{over}}
            component user = up -> up -> STOP outputs {{up}}
            """
        for limit, other, verdict in ((2, 0, "pass reused=false"), (2, 1, "pass reused=true"), (1, 1, "fail")):
            self.verify(
                *self.files(model.format(limit, other), f"system {{ require Low: AG !over }}  -- expect {verdict}")
            )

    def test_results_depend_on_neither_threads_nor_cache(self):
        def plain(value):
            if isinstance(value, dict):
                return {key: plain(item) for key, item in value.items() if key not in ("reused", "seconds")}
            return [plain(item) for item in value] if isinstance(value, list) else value

        files = self.files(*systems.ring(6))
        first = plain(self.verify(*files, "--threads", "1"))
        self.assertEqual(plain(self.verify(*files, "--threads", "3")), first)
        self.assertEqual(plain(self.verify(*files, "--threads", "3", "--no-cache")), first)


class Sites(VerifyTest):
    TABLE = [f"{name}{suffix}(1)" for name in ("RUAC", "RUMM", "LUAC", "LUMM") for suffix in ("", "_always")]

    def test_the_formulas_of_the_paper_hold(self):
        results = by_name(self.answer("verify", DDBM / "sites.cspt", DDBM / "sites.cctl", status=0))
        for name in self.TABLE:
            self.expect("pass local=pass local_failures=pass method=compositional", results[name])
        self.expect("pass method=compositional", results["Site(1)"])

    def test_each_fails_in_the_faulty_twin(self):
        answer = self.answer("verify", DDBM / "sites_faulty.cspt", DDBM / "sites.cctl", "--set", "N=2", status=1)
        for name in self.TABLE:
            self.expect("fail local=fail", by_name(answer)[name])


class Status(ProgramTest):
    def test_an_unmet_side_condition_is_no_success(self):
        model = self.write("m.cspt", "channel a\ncomponent p = a -> STOP outputs {a}\n"
                                     "component q = a -> STOP outputs {a}\n")
        answer = self.answer("verify", model, self.write("m.cctl", "system { require R: timelock free }"), status=3)
        self.assertEqual([result["verdict"] for result in answer["results"]], ["pass"])


if __name__ == "__main__":
    unittest.main()
