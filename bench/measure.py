"""Runs workloads and measures programs. Costs are CPU time, so a busy machine matters less."""

import os
import signal
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[object]


@dataclass
class Usage:
    cpu_s: float
    peak_anon_kb: int


def status_kb(pid: int | str, key: str, file: str = "status") -> int:
    """A line of /proc/PID/status, or 0 once the process has exited."""
    for line in Path(f"/proc/{pid}/{file}").read_text().splitlines():
        if line.startswith(key + ":"):
            return int(line.split()[1])
    return 0


def run(command: Command) -> Usage:
    """Runs a command to its end, with its output discarded."""
    words = [str(word) for word in command]
    child = subprocess.Popen(words, stdout=subprocess.DEVNULL)
    peak_kb = 0
    while True:
        pid, status, usage = os.wait4(child.pid, os.WNOHANG)
        if pid:
            break
        peak_kb = max(peak_kb, status_kb(child.pid, "RssAnon"))
        time.sleep(0.05)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode != 0:
        raise subprocess.CalledProcessError(child.returncode, words)
    return Usage(usage.ru_utime + usage.ru_stime, peak_kb)


def system_calls(command: Command, scratch: Path) -> int:
    summary = scratch / "strace.txt"
    run(["strace", "-f", "-c", "-U", "calls", "-o", summary, *command])
    return int(summary.read_text().splitlines()[-1].split()[0])


def process_count() -> int:
    return sum(name.isdigit() for name in os.listdir("/proc"))


@contextmanager
def workload(*command: object) -> Iterator[None]:
    """Starts bench/crowd and waits until all of it is running. We are the namespace's init."""
    words = [str(word) for word in command]
    with subprocess.Popen(words, stdout=subprocess.PIPE, start_new_session=True) as leader:
        assert leader.stdout is not None
        leader.stdout.read()
        try:
            yield
        finally:
            os.killpg(leader.pid, signal.SIGKILL)
    try:
        while True:
            os.wait()
    except ChildProcessError:
        pass


class Table:
    """Prints Markdown rows as they are measured."""

    def __init__(self, *headings: str) -> None:
        print()
        self.row(*headings)
        self.row(*["---"] * len(headings))

    def row(self, *cells: object) -> None:
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)
