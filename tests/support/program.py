"""Runs the built program as a user would."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

PROCTAPE = os.environ["PROCTAPE"]
BUILD = Path(os.environ["PROCTAPE_BUILD"])
TESTS = Path(__file__).resolve().parent.parent

# The kernel's log belongs to the machine that runs the tests.
RECORD = ["record", "--no-kernel-log"]

Line = dict[str, Any]


class ProgramTest(unittest.TestCase):
    """Gives each test a scratch folder, which is also the program's working directory."""

    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory(prefix="proctape-test-")
        self.addCleanup(scratch.cleanup)
        self.scratch = Path(scratch.name)

    def proctape(
        self, *arguments: object, status: int = 0, **options: Any
    ) -> subprocess.CompletedProcess[bytes]:
        """Runs the program and checks its exit status."""
        command = [PROCTAPE, *map(str, arguments)]
        if command[1:2] == ["record"] and not any(x.startswith("--kernel-log") for x in command):
            command[1:2] = RECORD
        if "input" not in options:
            options.setdefault("stdin", subprocess.DEVNULL)
        options.setdefault("stdout", subprocess.PIPE)
        done = subprocess.run(
            command, cwd=self.scratch, stderr=subprocess.PIPE, timeout=120, **options
        )
        self.assertEqual(done.returncode, status, done.stderr.decode(errors="replace"))
        return done

    def export(self, *inputs: object, status: int = 0) -> list[Line]:
        """The lines of `replay --format json`."""
        output = self.proctape("replay", *inputs, "--format", "json", status=status).stdout
        return [json.loads(line) for line in output.split(b"\n") if line]


def values(lines: list[Line], pid: int | None, counter: str) -> list[int]:
    """One counter's values, in the order they were reported."""
    return [x["value"] for x in lines if x.get("counter") == counter and x["pid"] == pid]
