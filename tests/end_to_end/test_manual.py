"""The manual says what the program does."""
import re
import subprocess
from pathlib import Path

from program import FCVA, ROOT, ProgramTest

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("doc/*.md")), *sorted(ROOT.glob("models/**/*.md"))]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


class Manual(ProgramTest):
    def test_the_tutorial_runs_as_written(self):
        text = (ROOT / "doc/tutorial.md").read_text()
        steps = re.findall(r"^    \$ (.*)\n((?:    (?!\$ ).*\n)*)", text, re.M)
        self.assertGreater(len(steps), 6)
        (self.folder / "build").symlink_to(Path(FCVA).parent)
        (self.folder / "models").symlink_to(ROOT / "models")
        script = "".join(f"{command}\necho '<end>'\n" for command, _ in steps)
        done = subprocess.run(
            ["sh", "-c", script],
            cwd=self.folder,
            env=self.environment | {"HOME": str(self.folder)},
            capture_output=True,
            text=True,
            check=True,
        )
        self.assertEqual(done.stderr, "")
        for (command, shown), output in zip(steps, done.stdout.split("<end>\n")):
            lines = [line[4:] for line in shown.splitlines()]
            pattern = "".join(
                r"(?:.*\n)*?" if line == "..." else ".*".join(map(re.escape, line.split("..."))) + r"\n"
                for line in lines
            )
            self.assertTrue(re.fullmatch(pattern, output), f"{command}\n{output}")

    def test_links_lead_somewhere(self):
        for page in PAGES:
            prose = re.sub(r"^    .*|`[^`]*`", "", page.read_text(), flags=re.M)
            for path, anchor in re.findall(r"\]\(([^):#]*)#?([^):]*)\)", prose):
                with self.subTest(page=page.name, link=path, anchor=anchor):
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(target))
