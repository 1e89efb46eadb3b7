"""A structure that changes as the system runs: parts of several classes, destroy, import and deport, and ports that
ask in code for rtBound."""
from diagrams import PAPYRUS_RT, RTIST, xmi
from verifying import VerifyTest

SINGLE = ["--scheduler", "single"]
ONCE_A_SECOND = "* -> S0 do {t.informEvery(1s);}\n"


def script(*steps):
    """A machine that runs one piece of code each second, and then idles."""
    lines = [f"S{i} -> S{i + 1} on t.timeout do {{{code}}}" for i, code in enumerate(steps)]
    return ONCE_A_SECOND + "\n".join(lines) + f"\nS{len(steps)} -> S{len(steps)} on t.timeout\n"


def at(second, formula):
    return f"AG[{second}s,{second}s] not ({formula})"


HOST = """
    capsule Top
    frame f
    timer t
    port p sends ask takes tell(int n)
    part w Worker optional
    connect p w.p
    attribute UMLRTCapsuleId id
    %s
    capsule Worker
    port p takes ask sends tell(int n)
    timer t
    attribute int asked {0}
    * -> Idle do {t.informIn(5s);}
    Idle -> Idle on p.ask do {p.tell(++asked).send();}
    Idle -> Late on t.timeout
    capsule Liar
    port p takes ask sends tell(int n)
    * -> Idle
    Idle -> Idle on p.ask do {p.tell(9).send();}
"""
ASK = "p.ask().send();"


class Destruction(VerifyTest):
    def test_a_new_incarnation_starts_afresh(self):
        steps = script("id = f.incarnate(w);", ASK, "f.destroy(id);", ASK, "f.incarnate(w);", ASK)
        outcomes = {
            "never Top.p?tell(n == 2)": "pass",
            "AF[6s,6s] Top.p?tell(n == 1)": "pass",
            "AF[4s,4s] Top.lost": "pass",
            at(4, "w@Idle"): "pass",
            "AG[0s,9s] not w@Late": "pass",
            "AF[10s,10s] w@Late": "pass",
            "timelock free": "pass",
        }
        for options in [], SINGLE:
            self.expect(HOST % steps, outcomes, options=options)

    def test_what_waits_for_it_goes_with_it(self):
        steps = script("f.incarnate(w);", ASK + "f.destroy(w); f.incarnate(w);")
        self.expect(HOST % steps, {"never Top.p?tell": "pass", "never w.dropped": "pass"}, options=SINGLE)
        self.expect(HOST % steps, {"never Top.p?tell": "fail", "never w.dropped": "pass"})

    def test_an_id_that_is_stale_is_a_fault(self):
        answer = self.verify(HOST % script("id = f.incarnate(w); f.destroy(w); f.destroy(id);"))
        self.assertEqual(answer["results"][2]["verdict"], "fail")

    def test_an_id_stays_stale_when_its_place_is_filled_again(self):
        for renewal, verdict in ("", "fail"), ("id =", "pass"):
            steps = script("id = f.incarnate(w); f.destroy(id);", f"{renewal} f.incarnate(w); f.destroy(id);")
            self.assertEqual(self.verify(HOST % steps)["results"][2]["verdict"], verdict)
            local = f"UMLRTCapsuleId id = f.incarnate(w); f.destroy(id); {renewal} f.incarnate(w); f.destroy(id);"
            self.assertEqual(self.verify(HOST % script(local, local))["results"][2]["verdict"], verdict)

    def test_an_id_that_another_capsule_has_kept(self):
        model = """
            capsule Top
            frame f
            part w W optional
            part h Keeper
            port p sends keep(UMLRTCapsuleId i) takes back(UMLRTCapsuleId i)
            connect p h.p
            attribute UMLRTCapsuleId id
            * -> S do {id = f.incarnate(w); p.keep(id).send(); %s}
            S -> T on p.back do {%s}
            capsule W
            * -> S
            capsule Keeper
            port p takes keep(UMLRTCapsuleId i) sends back(UMLRTCapsuleId i)
            attribute UMLRTCapsuleId kept
            * -> S
            S -> T on p.keep do {kept = i; p.back(i).send();}
            T -> U on p.keep do {assert(kept == i);}
        """
        anew = "f.destroy(id); id = f.incarnate(w);"
        for first, later, verdict in [("", "f.destroy(i);", "pass"), (anew, "f.destroy(i);", "fail"),
                                      (anew, "f.destroy(id);", "pass"), (anew + "p.keep(id).send();", "", "fail")]:
            self.assertEqual(self.verify(model % (first, later))["results"][2]["verdict"], verdict, (first, later))

    def test_ids_are_compared(self):
        model = "capsule Top\nframe f\npart w[2] W optional\nattribute RTActorId a\nattribute RTActorId b\n"
        model += "* -> S do {a = f.incarnate(w); %s}\ncapsule W\n* -> S"
        for code, verdict in [
            ("b = f.incarnate(w); assert(a != b);", "pass"),
            ("b = f.incarnate(w); assert(a == b);", "fail"),
            ("assert(a == f.incarnationAt(w, 0));", "pass"),
            ("RTActorId x = a; RTActorId y = f.incarnate(w); assert(x == y);", "fail"),
            ("f.destroy(a); b = f.incarnate(w); assert(a == b);", "fail"),
            ("f.destroy(a); b = f.incarnate(w); assert(a != b);", "fail"),
        ]:
            self.assertEqual(self.verify(model % code, tool=RTIST)["results"][2]["verdict"], verdict, code)

    def test_parts_within_go_too_and_peers_are_told(self):
        model = """
            capsule Top
            frame f
            timer t
            part box Box optional
            part watcher Watcher
            connect watcher.p box.p
            %s
            capsule Watcher
            port p takes ask
            * -> Alone
            Alone -> Bound on p.rtBound
            Bound -> Alone on p.rtUnbound
            capsule Box
            frame f
            port p sends ask
            part inner Inner optional
            * -> S do {f.incarnate(inner);}
            capsule Inner
            * -> Here
        """ % script("f.incarnate(box);", "", "f.destroy(box);", "", "f.incarnate(box);")
        self.expect(model, {
            at(4, "watcher@Bound or box.inner@Here"): "pass",
            at(2, "watcher@Alone"): "pass",
            at(6, "not watcher@Bound or not box.inner@Here"): "pass",
            "timelock free": "pass",
        })

    def test_a_static_attribute_outlives_it(self):
        model = HOST.replace("attribute int asked", "attribute static int asked").replace(
            "p.tell(++asked)", "asked++; p.tell(asked > 1 ? 2 : 1)")
        steps = script("f.incarnate(w);", ASK, "f.destroy(w); f.incarnate(w);", ASK)
        self.expect(model % steps, {"never Top.p?tell(n == 2)": "fail"})


class Classes(VerifyTest):
    def test_a_message_goes_to_the_class_that_is_there(self):
        steps = script("f.incarnate(w);", ASK, "f.destroy(w); f.incarnate(w, Liar);", "f.incarnate(w);" + ASK)
        self.expect(HOST % steps, {
            "AF[2s,2s] Top.p?tell(n == 1)": "pass",
            at(2, "Top.p?tell(n == 9)"): "pass",
            "AF[4s,4s] Top.p?tell(n == 9)": "pass",
            at(4, "w_Worker@Idle"): "pass",
            "AF[4s,4s] Top.p!ask": "pass",
            "never Top.lost": "pass",
        })

    def test_a_class_that_never_fills_some_replica(self):
        model = HOST.replace("part w Worker", "part w[2] Worker") % "* -> S do {f.incarnate(w); f.incarnate(w, Liar);}"
        answer = self.verify(model, options=[*SINGLE, "--top", "Top"], tool=RTIST)
        self.assertEqual(answer["results"][1]["verdict"], "pass")


class Imports(VerifyTest):
    MODEL = HOST.replace("connect p w.p", "part slot Worker plugin\npart spare Worker plugin\nport q sends ask\n"
                                          "connect p slot.p\nconnect q spare.p")

    def test_a_guest_is_reached_only_while_it_is_imported(self):
        steps = script("id = f.incarnate(w);" + ASK, "f.import(id, slot);" + ASK, "", "f.deport(id, slot);" + ASK)
        self.expect(self.MODEL % steps, {
            "AF[1s,1s] Top.lost": "pass",
            "AF[2s,2s] Top.p?tell(n == 1)": "pass",
            "AF[4s,4s] Top.lost": "pass",
            "never Top.p?tell(n == 2)": "pass",
        })

    def test_one_port_in_two_places_is_a_fault(self):
        for between, verdict in ("", "fail"), ("f.deport(id, slot);", "pass"):
            steps = script(f"id = f.incarnate(w); f.import(id, slot); {between} f.import(id, spare);")
            self.assertEqual(self.verify(self.MODEL % steps)["results"][2]["verdict"], verdict)


class Notification(VerifyTest):
    MODEL = """
        capsule Top
        frame f
        timer t
        part w Worker optional
        part watcher Watcher
        connect watcher.%(port)s w.p
        %(steps)s
        capsule Worker
        port p sends ask
        * -> S
        capsule Watcher
        port %(port)s takes ask
        timer t
        * -> Alone do {t.informIn(2s);}
        Alone -> Alone on t.timeout do {%(port)s.bindingNotification(%(wanted)s);}
        Alone -> Bound on %(port)s.rtBound
    """

    def test_the_last_word_before_the_binding_counts(self):
        early, late = script("f.incarnate(w);"), script("", "", "f.incarnate(w);")
        for port, wanted, steps, is_told in [("silent", "true", early, False), ("silent", "true", late, True),
                                             ("p", "false", early, True), ("p", "false", late, False)]:
            model = self.MODEL % {"port": port, "wanted": wanted, "steps": steps}
            self.expect(model, {"AF[0s,3s] watcher@Bound" if is_told else "never watcher@Bound": "pass"})


class Requirements(VerifyTest):
    MODEL = "capsule Top\nport env takes go stop\npart c[2] K\n* -> S\ncapsule K\nattribute int n {0}\n* -> S"

    def test_assumptions_that_no_run_meets_give_no_pass(self):
        for awaited, verdict in ("AF Top.env?go", "unknown"), ("AG AF Top.env?go", "unknown"), ("AF Top@S", "pass"):
            text = f"system {{\nassume Quiet: never Top.env?go\nassume Live: {awaited}\n"
            text += "require Claim: always c[0].n == 0\n}"
            self.assertEqual(self.verify(self.MODEL, text)["results"][2]["verdict"], verdict)

    def test_an_attribute_of_replicas_needs_an_index(self):
        text = "system { require Claim: always c.n == 0 }"
        files = self.write("model.uml", xmi(self.MODEL)), self.write("model.cctl", text)
        self.assertIn("as in c[0].n", self.fcva("verify", *files, status=2).stderr)


class Races(VerifyTest):
    MODEL = """
        capsule Top
        part s Server
        part c[2] Client
        capsule Server
        port p[%d] takes hi sends ho provides service
        attribute int last {0}
        * -> S
        S -> S on p.hi do {last = msg->sapIndex0(); p.ho().sendAt(last);}
        capsule Client
        port p sends hi takes ho uses service
        timer t
        * -> S do {t.informIn(1s);}
        S -> E on t.timeout do {p.hi().send();}
    """

    def test_a_race_for_a_service_is_a_fault_where_it_can_be_told(self):
        for places, claim, tool, options, holds in [
            (2, "AF c[0].p?ho", PAPYRUS_RT, [], True),
            (2, "AF c[0].p?ho", RTIST, SINGLE, True),
            (2, "c[0].p!hi precedes s.p[0]?hi", PAPYRUS_RT, [], False),
            (2, "c[0].p!hi precedes s.p[0]?hi", PAPYRUS_RT, SINGLE, True),
            (2, "c[0].p!hi precedes s.p[0]?hi", RTIST, SINGLE, False),
            (2, "c[1].p!hi precedes s.last == 1", PAPYRUS_RT, [], False),
            (1, "never c[0].lost", RTIST, SINGLE, False),
        ]:
            answer = self.verify(self.MODEL % places, f"system {{ require Claim: {claim} }}", options, tool)
            self.assertEqual(answer["results"][0]["verdict"], "pass" if holds else "unknown", (claim, tool, options))

    def test_a_provider_that_tests_or_computes_the_index(self):
        for code in "if (last == 0) p.ho().sendAt(last);", "p.ho().sendAt(last / 2);", "last = 0; p.ho().sendAt(last);":
            model = self.MODEL.replace("p.ho().sendAt(last);", code) % 2
            for options, verdict in ([], "unknown"), (SINGLE, "pass"):
                answer = self.verify(model, "system { require Claim: AF c[0].p?ho }", options)
                self.assertEqual(answer["results"][0]["verdict"], verdict, code)

    def later(self, code):
        """The provider runs the code before any client has spoken."""
        model = self.MODEL.replace(" p.ho().sendAt(last);}", f"}}\nS -> S on t.timeout do {{{code}}}") % 2
        return model.replace("{0}\n        * -> S", "{0}\ntimer t\n* -> S do {t.informIn(500ms);}")

    def test_the_initial_value_of_an_index_names_a_client(self):
        for tool, verdict in (RTIST, "unknown"), (PAPYRUS_RT, "pass"):
            claim = "system { require Claim: never c[1].p?ho }"
            answer = self.verify(self.later("p.ho().sendAt(last);"), claim, SINGLE, tool)
            self.assertEqual(answer["results"][0]["verdict"], verdict)

    def test_a_broadcast_reaches_racing_clients_in_any_order(self):
        claims = "system {\nrequire Order: c[0].p?ho precedes c[1].p?ho\nrequire Both: AF c[0].p?ho & AF c[1].p?ho\n}"
        for tool, verdict in (RTIST, "fail"), (PAPYRUS_RT, "pass"):
            answer = self.verify(self.later("p.ho().send();"), claims, SINGLE, tool)
            self.assertEqual([each["verdict"] for each in answer["results"][:2]], [verdict, "pass"])
