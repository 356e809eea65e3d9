"""The Perfetto importer, the QEMU guest and the public samples, which live outside the project."""

import csv
import io
import os
import subprocess
from pathlib import Path

from support.program import ProgramTest

KIT = Path(os.environ["PROCTAPE_KIT"])
SAMPLES = KIT / "samples"

IMPORTER_ERRORS = """
    select name, value from stats
    where value > 0 and (severity != 'info' or name glob '*_errors' or name glob '*_skipped*')
"""


class ExternalTest(ProgramTest):
    def query(self, trace: Path | str, sql: str) -> list[list[str]]:
        """The rows of a query, without the header."""
        command = [KIT / "tools/perfetto-sql", self.scratch / trace, sql]
        done = subprocess.run(command, capture_output=True, text=True, timeout=300)
        self.assertEqual(done.returncode, 0, done.stderr)
        return list(csv.reader(io.StringIO(done.stdout)))[1:]

    def assert_imports_cleanly(self, trace: Path | str) -> None:
        self.assertEqual(self.query(trace, IMPORTER_ERRORS), [])

    def run_in_guest(self, script: str, arch: str = "amd64", kernel: str = "6.1") -> str:
        """Runs a script on a copy of the scratch folder. What it leaves in out/ comes back."""
        command = [KIT / "tools/run-in-guest", "--arch", arch, "--kernel", kernel]
        command += ["--timeout", "600", self.scratch, script]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout + done.stderr
