"""Recordings that a test steers, with no reliance on timing."""

import errno
import json
import os
import signal
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from support.fake_proc import FakeProcess, write_proc
from support.program import BUILD, PROCTAPE, RECORD, Line, ProgramTest

PUPPET = BUILD / "tests/workloads/puppet"
CPU_TIMES = b"cpu  10 0 20 300\ncpu0 10 0 20 300\n"

Step = list[FakeProcess] | Callable[[Path], object]


def record_steps(
    test: ProgramTest, steps: Sequence[Step], *options: object, wrapper: Sequence[str] = ()
) -> str:
    """Records one sample of a folder after each step, checks the replay, and returns the summary.

    A sample starts by reading proc/stat, so a FIFO there holds it back until the step is done.
    """
    root = test.scratch / "proc"
    root.mkdir(exist_ok=True)
    gate = root / "stat"
    os.mkfifo(gate)
    command = [*wrapper, PROCTAPE, "record", "--proc-root", root, "--interval", "10ms", *options]
    command += ["--count", len(steps), "-s", "run.tar.zst", "-o", "live.pftrace", "--force"]
    with subprocess.Popen(list(map(str, command)), cwd=test.scratch, stderr=subprocess.PIPE) as run:
        for step in steps:
            writer = open_once_read(gate, run)
            step(root) if callable(step) else write_proc(root, step)
            gate.unlink()
            os.mkfifo(gate)
            os.write(writer, CPU_TIMES)
            os.close(writer)
        summary = run.communicate()[1].decode()
    gate.unlink()
    test.assertEqual(run.returncode, 0, summary)
    assert_replays(test)
    return summary


def open_once_read(fifo: Path, reader: subprocess.Popen[bytes]) -> int:
    while reader.poll() is None:
        try:
            return os.open(fifo, os.O_WRONLY | os.O_NONBLOCK)
        except OSError as error:
            if error.errno != errno.ENXIO:
                raise
            time.sleep(0.002)
    raise AssertionError(reader.communicate()[1].decode())


def assert_replays(
    test: ProgramTest, snapshot: str = "run.tar.zst", live: str = "live.pftrace"
) -> None:
    again = test.proctape("replay", snapshot, "--verify").stdout
    test.assertEqual(again, (test.scratch / live).read_bytes())


def by_sample(lines: list[Line]) -> list[list[Line]]:
    """The lines that follow each `sample` line."""
    samples: list[list[Line]] = []
    for line in lines:
        if line["type"] == "sample":
            samples.append([])
        else:
            samples[-1].append(line)
    return samples


def counters(lines: list[Line], pid: int | None) -> dict[str, int]:
    return {x["counter"]: x["value"] for x in lines if "counter" in x and x["pid"] == pid}


def of_type(lines: list[Line], kind: str) -> list[Line]:
    return [line for line in lines if line["type"] == kind]


def add_up(state: dict[int, dict[str, Any]], line: Line) -> None:
    """Applies a line to what a reader knows of each process."""
    if line["type"] == "gone":
        del state[line["pid"]]
    elif line["type"] == "process":
        state.setdefault(line["pid"], {}).update(line)
    elif line["type"] == "counter" and line["pid"] is not None:
        state[line["pid"]][line["counter"]] = line["value"]


def wait_until_asleep(pid: int) -> None:
    while any(
        " R " in stat.read_text(errors="replace")
        for stat in Path(f"/proc/{pid}/task").glob("*/stat")
    ):
        time.sleep(0.002)


class Puppet:
    """tests/workloads/puppet.c"""

    def __init__(self, test: ProgramTest, *arguments: str, **options: Any) -> None:
        self.process = subprocess.Popen(
            [PUPPET, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
            **options,
        )
        test.addCleanup(self.close)
        self.pid = self.answer()

    def answer(self) -> int:
        assert self.process.stdout
        value = int(self.process.stdout.readline())
        wait_until_asleep(self.process.pid)
        return value

    def tell(self, command: str | bytes) -> int:
        assert self.process.stdin
        self.process.stdin.write(os.fsencode(command) + b"\n")
        self.process.stdin.flush()
        return self.answer()

    def close(self) -> None:
        try:
            os.killpg(self.process.pid, signal.SIGKILL)
        except ProcessLookupError:
            pass
        self.process.communicate()


class LiveView:
    """`record | replay --format json`, with no key frame after the first."""

    def __init__(self, test: ProgramTest, *options: object, wrapper: Sequence[object] = ()) -> None:
        command = [
            *map(str, wrapper),
            PROCTAPE,
            *RECORD,
            "-q",
            "-s",
            "-",
            "--interval=20ms",
            "--keyframe-every=999999",
        ]
        self.record = subprocess.Popen(
            [*command, *map(str, options)], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
        self.replay = subprocess.Popen(
            [PROCTAPE, "replay", "-", "--format", "json"],
            stdin=self.record.stdout,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        assert self.record.stdout
        self.record.stdout.close()
        test.addCleanup(self.close)
        self.state: dict[int, dict[str, Any]] = {}
        self.lines: list[Line] = []

    def next_sample(self) -> dict[int, dict[str, Any]]:
        """What is known once the first sample that starts after this call is in."""
        assert self.replay.stdout
        now_ns = time.clock_gettime_ns(time.CLOCK_BOOTTIME)
        started = False
        for text in self.replay.stdout:
            line = json.loads(text)
            if line["type"] == "sample":
                if started:
                    return self.state
                started = line["ts_ns"] > now_ns
            self.lines.append(line)
            add_up(self.state, line)
        raise AssertionError("the recording ended")

    def close(self) -> None:
        self.record.terminate()
        self.replay.communicate()
        self.record.wait()


def kernel_kb(pid: int | str, key: str) -> int:
    lines = Path(f"/proc/{pid}/status").read_bytes().split(b"\n")
    return next(int(line.split()[1]) for line in lines if line.startswith(key.encode() + b":"))
