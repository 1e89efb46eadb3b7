"""Runs the built program as a user would."""
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FCVA = os.environ.get("FCVA", str(ROOT / "build" / "fcva"))


class ProgramTest(unittest.TestCase):
    """Each test has a scratch folder, which is the program's working folder and holds its cache."""

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        self.environment = os.environ | {"XDG_CACHE_HOME": str(self.folder / "cache")}

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def fcva(self, *arguments, status=None, stdin=""):
        done = subprocess.run(
            [FCVA, *map(str, arguments)],
            cwd=self.folder,
            env=self.environment,
            input=stdin,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=300,
        )
        self.assertNotIn("Sanitizer", done.stderr)
        self.assertNotIn("runtime error:", done.stderr)
        self.assertIn(done.returncode, range(4) if status is None else [status], done.stdout + done.stderr)
        return done

    def answer(self, *arguments, status=None):
        return json.loads(self.fcva(*arguments, "--json", status=status).stdout)
