"""report.html in headless Chromium."""
import base64
import re
import subprocess
from urllib.parse import unquote

from browser import Browser
from diagrams import xmi
from test_report import MARKUP, ReportTest


class Page(ReportTest):
    @classmethod
    def setUpClass(cls):
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def open(self, folder, **size):
        self.browser.open(folder / "report.html", **size)
        self.addCleanup(lambda: self.assertEqual(self.browser.problems, []))

    def each(self, selector, expression):
        return self.browser.evaluate(f"[...document.querySelectorAll({selector!r})].map((e) => {expression})")

    def search(self, text):
        self.each("#requirements input[type=search]",
                  f"[e.value = {text!r}, e.dispatchEvent(new Event('input', {{bubbles: true}}))]")

    def navigate(self, action):
        self.browser.evaluate("new Promise((done) => { onhashchange = () => requestAnimationFrame(() => "
                              f"requestAnimationFrame(() => done())); {action}; }})")

    def printed(self):
        """The text of the page on A4, and its smallest font in points."""
        pdf = self.browser.call("Page.printToPDF", paperWidth=8.27, paperHeight=11.69)["data"]
        xml = subprocess.run(["pdftohtml", "-xml", "-stdout", "-i", "-noroundcoord", "-zoom", "3", "-",
                              self.folder / "unused"], input=base64.b64decode(pdf), capture_output=True, check=True)
        sizes = re.findall(r'<fontspec [^>]*size="([\d.]+)"', xml.stdout.decode())
        return " ".join(re.sub("<[^>]*>", "", xml.stdout.decode()).split()), min(map(float, sizes)) / 3

    def smallest_font(self):
        """In pixels, of all that can be unfolded on screen."""
        self.each("details", "e.open = true")
        scale = "(e.getScreenCTM ? e.getScreenCTM().a : 1)"
        return min(self.each("main *", "e.checkVisibility() && [...e.childNodes].some((n) => n.data?.trim()) ? "
                                       f"parseFloat(getComputedStyle(e).fontSize) * {scale} : 99"))

    def check_links(self, folder):
        identifiers = self.each("[id]", "e.id")
        self.assertEqual(len(identifiers), len(set(identifiers)))
        links = self.each("a", "e.getAttribute('href') || e.getAttribute('xlink:href')")
        self.assertGreater(len(links), 30)
        for link in links:
            self.assertTrue(
                link[1:] in identifiers if link.startswith("#") else (folder / unquote(link)).is_file(), link
            )

    def test_a_script_with_markup_in_its_texts(self):
        folder = self.report("out")
        self.open(folder)
        self.check_links(folder)
        self.assertIn("does not meet", self.each("h2", "e.textContent")[0])
        self.assertEqual(self.each("img, b > b", "e.outerHTML"), [])
        self.assertIn(MARKUP[:-1], self.each("#result-2 summary", "e.textContent")[0])

        self.each("#result-4 button.end", "e.click()")
        self.assertEqual(
            sorted(
                self.each("#result-4 .card", "[e.querySelector('.now').textContent, e.querySelectorAll('.lit').length]")
            ),
            [[" Client", 1], [" Server", 1]],
        )
        self.assertGreater(len(base64.b64decode(self.browser.call("Page.printToPDF")["data"])), 10000)

    def test_stepping_lights_up_an_imported_models_states(self):
        folder = self.crossing_with_markup()
        self.open(folder)
        self.check_links(folder)
        self.assertEqual(self.each("i", "e.outerHTML"), [])
        run = "#result-4 .run"
        seen = []
        for _ in self.each(f"{run} .step", "1"):
            self.each(f"{run} button.next", "e.click()")
            seen.append(self.each(f"{run} .lit", "e.textContent.trim()"))
        self.assertTrue(any("<i>&\"'\\N再生" in states for states in seen), seen)
        self.assertEqual(max(map(len, seen)), 3, "one state of each machine at a time")
        self.each(f"{run} button.start", "e.click()")
        self.assertEqual(self.each(f"{run} .lit, {run} .current", "1"), [])

    def test_filtering_and_following_a_link(self):
        self.open(self.crossing_with_markup(), width=380)
        self.assertLessEqual(self.browser.evaluate("document.documentElement.scrollWidth"), 380)
        self.search("no such thing")
        self.assertEqual(self.each("#requirements .filter output", "e.textContent"), ["Nothing matches."])
        self.search(" req-3 ")
        self.assertEqual(self.each(".result:not(.filtered) > summary b", "e.textContent"), ["Closes"])
        self.navigate("location.hash = '#result-1'")
        self.assertEqual(self.each("#result-1", "e.open && e.checkVisibility()"), [True])

    def test_back_returns_to_the_link(self):
        self.open(self.crossing_with_markup(), height=600)
        link = "document.querySelector('.goals a[href^=\"#check\"]')"
        before = self.browser.evaluate(f"{link}.scrollIntoView({{block: 'center'}}), "
                                       f"{link}.getBoundingClientRect().top")
        self.navigate(f"{link}.click()")
        self.each("details.result", "e.open = true")
        self.navigate("history.back()")
        self.assertAlmostEqual(self.browser.evaluate(f"{link}.getBoundingClientRect().top"), before, delta=2)

    def test_the_first_screen_says_what_fails_in_its_own_words(self):
        self.open(self.crossing_with_markup(), width=390, height=720)
        text, bottom = self.each(".headlines li", "[e.textContent, e.getBoundingClientRect().bottom]")[0]
        self.assertRegex(text, "REQ-1 The gate is closed .* fails")
        self.assertLess(bottom, 720)

    def test_each_step_and_its_machine_are_in_view(self):
        folder = self.crossing_with_markup()
        hit = """((node) => { const box = node.getBoundingClientRect();
            return document.elementsFromPoint(box.left + Math.min(box.width, 40) / 2, box.top + box.height / 2)
                .some((found) => node.closest('svg') === found) && document.elementFromPoint(
                    box.left + 2, box.top + box.height / 2).closest('svg') === node.closest('svg'); })"""
        for width, height in ((1280, 800), (390, 720)):
            self.open(folder, width=width, height=height)
            seen = self.each("#result-4 .step", f"""(e.closest('figure').dispatchEvent(
                new KeyboardEvent('keydown', {{key: 'ArrowRight'}})),
                [e.classList.contains('current') && {hit}([...e.querySelectorAll('text')].pop()),
                 ...[...e.closest('figure').querySelectorAll('.acting .lit')].map({hit}),
                 e.closest('figure').querySelector('.firing') !== null])""")
            self.assertEqual([index for index, checks in enumerate(seen) if not all(checks[:-1])], [])
            self.assertTrue(any(checks[-1] for checks in seen), "a transition is lit")
            self.assertGreaterEqual(self.smallest_font(), 11)

    def test_a_print_is_whole_and_legible(self):
        self.open(self.crossing_with_markup())
        self.search("req-3")
        text, smallest = self.printed()
        self.assertIn("require Safe, of system", text)
        self.assertIn("detectors!approach", text)
        self.assertGreaterEqual(smallest, 7)

    def test_replicas_share_a_row_and_names_lead_to_their_definitions(self):
        self.write("m.uml", xmi("capsule Top\npart w[40] Worker\ncapsule Worker\nport env takes go\n"
                                "* -> Idle\nIdle -> Busy on env.go"))
        self.write("m.cctl", "prop busy = @Busy\ncomponent w[i] {\nprop asked = env?go\n"
                             "guarantee Asked: asked precedes busy }\nsystem { require Time: timelock free }")
        self.fcva("verify", "m.uml", "m.cctl", "--report", "out", status=0)
        self.open(self.folder / "out")
        self.check_links(self.folder / "out")
        self.assertEqual(self.each(".result > summary b", "e.textContent"), ["Time", "Asked × 40"])
        self.assertEqual(self.each(".claim a", "document.querySelector(e.hash + ' code').textContent"),
                         ["prop asked = env?go", "prop busy = @Busy"])
        self.assertEqual(len(self.each(".component", "1")), 1)
        self.assertGreaterEqual(self.printed()[1], 7)
