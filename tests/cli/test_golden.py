"""Stored snapshots must give their stored outputs, in every later release.

`./dev golden` writes the expected files again. Only a corrected wrong value may change them.
"""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

from support.program import TESTS, ProgramTest

GOLDEN = TESTS / "golden"
SCHEMA = TESTS.parent / "proto"
EXPORTS = {"perfetto": "pftrace", "json": "jsonl", "csv": "csv", "atrace-json": "atrace.json"}
# Sentences for people, which a release may reword.
PROSE = {"blind_spots", "text"}


def readable(trace: bytes) -> bytes:
    command = ["protoc", "--decode=pb.Trace", "-I", SCHEMA / "ftrace", "-I", SCHEMA, "trace.proto"]
    decoded = subprocess.run(command, input=trace, capture_output=True, check=True).stdout
    packets = decoded.replace(b"\n}\n", b"\n}\0").split(b"\0")
    return b"".join(
        b" ".join(line.strip() for line in p.split(b"\n")) + b"\n" for p in packets if p
    )


def recordings() -> dict[str, list[Path]]:
    """Each recording's snapshot, or its segments."""
    found: dict[str, list[Path]] = {}
    for path in sorted(GOLDEN.glob("*.tar.zst")):
        found.setdefault(path.name.split(".")[0], []).append(path)
    assert len(found) >= 3
    return found


def lost_members(released: Any, present: Any, path: str = "") -> list[str]:
    """Where `present` lacks or changes what `released` has. It may have more members."""
    if isinstance(released, dict) and isinstance(present, dict):
        pairs = [(key, value, present.get(key, ...)) for key, value in released.items()]
    elif isinstance(released, list) and isinstance(present, list) and len(released) == len(present):
        pairs = [(index, *pair) for index, pair in enumerate(zip(released, present))]
    else:
        return [] if released == present else [f"{path}: {released!r} is now {present!r}"]
    return [
        lost
        for key, before, after in pairs
        if key not in PROSE or after is ...
        for lost in lost_members(before, after, f"{path}/{key}")
    ]


class Golden(ProgramTest):
    def output(self, *words: str | Path) -> bytes:
        return self.proctape(*words, env={**os.environ, "TZ": "Asia/Kathmandu"}).stdout

    def assert_stored(self, name: str, content: bytes) -> None:
        if os.environ.get("PROCTAPE_REWRITE_GOLDEN"):
            (GOLDEN / name).write_bytes(content)
        with self.subTest(name):
            stored = (GOLDEN / name).read_bytes()
            self.assertTrue(content == stored, "run ./dev golden and read the diff")

    def test_each_recording_replays_to_its_exports(self) -> None:
        for name, inputs in recordings().items():
            for form, ending in EXPORTS.items():
                content = self.output("replay", *inputs, "--format", form)
                self.assert_stored(f"{name}.{ending}", content)
            self.assert_stored(f"{name}.txt", readable((GOLDEN / f"{name}.pftrace").read_bytes()))
            # The checksums are those of the trace that the device wrote live.
            self.proctape("replay", *inputs, "--verify")

    def test_the_text_of_the_answers(self) -> None:
        for name, inputs in recordings().items():
            for command in ("report", "diff"):
                text = self.output(command, *inputs).replace(b"%s/" % bytes(GOLDEN), b"")
                self.assert_stored(f"{name}.{command}.txt", text)

    def test_the_answers_keep_every_released_member(self) -> None:
        for name, inputs in recordings().items():
            for command in ("report", "diff"):
                with self.subTest(f"{name} {command}"):
                    released = json.loads((GOLDEN / f"{name}.{command}.json").read_bytes())
                    present = json.loads(self.output(command, *inputs, "--json"))
                    self.assertEqual(lost_members(released, present), [])
