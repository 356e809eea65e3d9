"""Gives the program logs as text."""

import json
import os
from collections import ChainMap
from typing import Any

from support.program import Line, ProgramTest

CHANGED_S = 1772409600  # 2026-03-02 00:00 UTC
IN_UTC = ChainMap({"TZ": "UTC"}, os.environ)


class LogTest(ProgramTest):
    warnings = ""

    def write(self, text: str | bytes, name: str = "log", changed_s: int = CHANGED_S) -> str:
        path = self.scratch / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        os.utime(path, (changed_s, changed_s))
        return name

    def output(self, *arguments: object, status: int = 0) -> bytes:
        done = self.proctape(*arguments, status=status, env=IN_UTC)
        self.warnings = done.stderr.decode()
        return done.stdout

    def report(self, text: str | bytes, *options: object) -> Any:
        return json.loads(self.output("report", self.write(text), "--json", *options))

    def lines(self, text: str | bytes, *options: object) -> list[Line]:
        output = self.output("replay", self.write(text), "--format", "json", *options)
        return [json.loads(line) for line in output.splitlines()]

    def refusal(self, text: str | bytes) -> str:
        self.assertEqual(self.output("report", self.write(text), status=3), b"")
        return self.warnings
