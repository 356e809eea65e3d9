"""Runs the program with each call of a kind failing in turn; see tests/unit/faults/."""

import errno
import itertools
import os
import subprocess
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from support.program import BUILD, ProgramTest

ERRORS = {"allocation": errno.ENOMEM, "open": errno.EIO, "read": errno.EIO, "write": errno.ENOSPC}


@dataclass
class Outcome:
    kind: str
    nth: int
    status: int
    struck: bool
    stdout: bytes
    messages: list[str]

    @property
    def errors(self) -> list[str]:
        return [line for line in self.messages if not line.startswith("proctape: warning: ")]

    def warns_beyond(self, clean: "Outcome") -> bool:
        return bool(set(self.messages) - set(self.errors) - set(clean.messages))

    def __str__(self) -> str:
        return "\n".join([f"{self.kind} {self.nth} failed: status {self.status}", *self.messages])


class FaultyProgram:
    def __init__(self, test: ProgramTest, *arguments: object) -> None:
        self.scratch = test.scratch
        self.server = subprocess.Popen(
            [BUILD / "tests/unit/faults/proctape_with_faults", *map(str, arguments)],
            cwd=test.scratch,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        test.addCleanup(self.server.communicate)

    def run(self, kind: str = "nothing", nth: int = 0) -> Outcome:
        assert self.server.stdin and self.server.stdout
        print(kind, nth, file=self.server.stdin, flush=True)
        status, struck = map(int, self.server.stdout.readline().split())
        output = self.scratch / "stdout"
        stdout = output.read_bytes() if output.is_file() else b""  # it may lead to a terminal
        messages = (self.scratch / "stderr").read_text().splitlines()
        return Outcome(kind, nth, status, bool(struck), stdout, messages)

    def sweep(
        self, reset: Callable[[], object] = lambda: None, kinds: Iterable[str] = ERRORS
    ) -> Iterator[Outcome]:
        """Every failure. Each ends with status 0, or with 3 and one error that has the cause."""
        for kind in kinds:
            error = ERRORS[kind]
            for nth in itertools.count(1):
                reset()
                outcome = self.run(kind, nth)
                if outcome.status == 0 and not outcome.struck:
                    assert nth > 1, f"no {kind} was intercepted"
                    break
                assert outcome.status in (0, 3), outcome
                assert len(outcome.errors) == (outcome.status == 3), outcome
                assert all(os.strerror(error) in line for line in outcome.errors), outcome
                yield outcome
