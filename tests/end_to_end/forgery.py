"""Alters a report as a careful forger would, with the hashes recomputed."""
import hashlib
import json
import shutil

from program import ProgramTest


def result(report, name):
    return next(item for item in report["results"] if item["name"] == name)


class ForgeryTest(ProgramTest):
    """The honest report is in the folder "original"."""

    def checks(self, folder, status, wanted):
        checks = self.answer("audit", folder, status=status)["checks"]
        return [f"{check['subject']}: {check['detail']}" for check in checks if check["status"] == wanted]

    def assert_caught(self, alter, mention, rehash=True):
        """`alter` changes the report or the folder. The mention must come from more than the derived files."""
        folder = self.folder / "altered"
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(self.folder / "original", folder)
        report = json.loads((folder / "report.json").read_text())
        alter(report, folder)
        for entry in report["inputs"] + report["files"] if rehash else []:
            entry["sha256"] = hashlib.sha256((folder / entry["path"]).read_bytes()).hexdigest()
        (folder / "report.json").write_text(json.dumps(report))
        with self.subTest(alter.__name__):
            self.assertRegex("\n".join(self.checks(folder, 1, "broken")), mention)
