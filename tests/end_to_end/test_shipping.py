"""Installing, and the archive and the package."""
import os
import subprocess
import tarfile
import unittest
from pathlib import Path

from program import FCVA, ROOT, ProgramTest


@unittest.skipUnless(Path(FCVA) == ROOT / "build/fcva", "only the release build is shipped")
class Shipping(ProgramTest):
    def make(self, *arguments):
        alone = {name: value for name, value in os.environ.items() if not name.startswith(("MAKE", "MFLAGS"))}
        subprocess.run(
            ["make", "-s", "-o", "build/fcva", *arguments], cwd=ROOT, env=alone, check=True, capture_output=True
        )

    def check_installed(self, prefix):
        models = prefix / "share/doc/fcva/models/ddbm"
        done = subprocess.run(
            [prefix / "bin/fcva", "verify", models / "ddbm.uml", models / "ddbm.cctl", "--report", "out"],
            cwd=self.folder,
            env=self.environment,
            capture_output=True,
            text=True,
        )
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        self.assertIn("makeSteppable", (self.folder / "out/report.html").read_text())
        self.assertTrue(list(prefix.glob("share/man/man1/fcva.1*")))
        self.assertTrue((prefix / "share/bash-completion/completions/fcva").is_file())

    def test_install_and_uninstall(self):
        place = [f"DESTDIR={self.folder}/stage dir", "PREFIX=/opt/fcva"]
        self.make("install", *place)
        self.check_installed(self.folder / "stage dir/opt/fcva")
        self.make("uninstall", *place)
        self.assertEqual([path for path in (self.folder / "stage dir").rglob("*") if path.is_file()], [])

    def test_the_package(self):
        self.make("deb")
        package = max((ROOT / "build").glob("fcva_*.deb"), key=os.path.getmtime)
        self.assertIn("libxml2", subprocess.check_output(["dpkg-deb", "--field", package, "Depends"], text=True))
        subprocess.run(["dpkg-deb", "--extract", package, self.folder / "root"], check=True)
        self.check_installed(self.folder / "root/usr")

    def test_the_archive_has_all_that_the_build_reads(self):
        self.make("dist")
        with tarfile.open(max((ROOT / "build").glob("fcva-*.tar.gz"), key=os.path.getmtime)) as archive:
            archive.extractall(self.folder)
        plans = [
            subprocess.check_output(
                ["make", "--dry-run", "--always-make", "--no-print-directory", "-j1", "all"], cwd=folder
            )
            for folder in (ROOT, next(self.folder.glob("fcva-*")))
        ]
        self.assertEqual(*plans)
