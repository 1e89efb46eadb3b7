"""The manual says what the program does."""
import re
import shutil
import subprocess
from pathlib import Path

from program import FCVA, ROOT, ProgramTest

PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("doc/**/*.md")), *sorted(ROOT.glob("models/**/*.md"))]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def steps_of(page):
    """Each file that the reader is told to save and each command, as shell text, with the output that is shown."""
    saving = r"Save this as\s`(?P<name>[^`]+)`:\n\n```\w*\n(?P<text>(?:.*\n)*?)```"
    typing = r"^    \$ (?P<command>.*)\n(?P<shown>(?:\n?    (?!\$ ).*\n)*)"
    for step in re.finditer(f"{saving}|{typing}", page.read_text(), re.M):
        if step["name"]:
            yield f"cat > {step['name']} <<'END'\n{step['text']}END", []
        else:
            yield step["command"], [line[4:] for line in step["shown"].splitlines()]


def fits(shown, output):
    """A line `...` stands for any lines, and `...` within a line for any text."""
    lines, places = output.splitlines(), {0}
    for wanted in shown:
        if wanted == "...":
            places = set(range(min(places, default=len(lines) + 1), len(lines) + 1))
        else:
            pattern = ".*".join(map(re.escape, wanted.split("...")))
            places = {place + 1 for place in places if place < len(lines) and re.fullmatch(pattern, lines[place])}
    return len(lines) in places


class Manual(ProgramTest):
    def follow(self, pattern, fewest_steps):
        """Does what those pages of the guide say, in order and in one shell."""
        steps = [step for page in sorted(ROOT.glob(f"doc/guide/{pattern}")) for step in steps_of(page)]
        self.assertGreaterEqual(len(steps), fewest_steps)
        (self.folder / "build").symlink_to(Path(FCVA).parent)
        shutil.copytree(ROOT / "models", self.folder / "models")
        done = subprocess.run(
            ["sh", "-c", "".join(f"{command}\necho '<end>'\n" for command, _ in steps)],
            cwd=self.folder,
            env=self.environment | {"HOME": str(self.folder)},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=True,
        )
        self.assertNotRegex(done.stdout, "Sanitizer|error:")
        for (command, shown), output in zip(steps, done.stdout.split("<end>\n")[:-1], strict=True):
            with self.subTest(command=command):
                self.assertTrue(fits(shown, output), output)

    def test_the_guide_runs_as_written(self):
        self.follow("[0-9]*.md", 35)

    def test_the_page_for_users_of_fdr_runs_as_written(self):
        self.follow("from-fdr.md", 7)

    def test_the_page_on_other_languages_runs_as_written(self):
        self.follow("other-languages.md", 6)

    def test_the_readme_lists_every_page(self):
        readme = (ROOT / "README.md").read_text()
        pages = [str(page.relative_to(ROOT)) for page in ROOT.glob("doc/**/*.md")]
        self.assertEqual([page for page in pages if f"]({page})" not in readme], [])

    def test_links_lead_somewhere(self):
        for page in PAGES:
            prose = re.sub(r"^    .*|`[^`]*`", "", page.read_text(), flags=re.M)
            for path, anchor in re.findall(r"\]\(([^):#]*)#?([^):]*)\)", prose):
                with self.subTest(page=page.name, link=path, anchor=anchor):
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(target))
