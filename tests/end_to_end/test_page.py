"""report.html in headless Chromium."""
import base64
from urllib.parse import unquote

from browser import Browser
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
        self.each(
            "#requirements input[type=search]",
            "[e.value = 'req-3', e.dispatchEvent(new Event('input', {bubbles: true}))]",
        )
        self.assertEqual(self.each(".result:not([hidden]) > summary b", "e.textContent"), ["Closes"])
        self.browser.evaluate("new Promise((done) => { onhashchange = () => done(); location.hash = '#result-1'; })")
        self.assertEqual(self.each("#result-1", "e.open && !e.hidden"), [True])
