"""Each call fails in turn while `top` has a terminal, which it must leave as it found it."""

import os
import select
import termios
import threading
from unittest import mock

from support.fake_history import Sample, named
from support.fake_proc import FakeProcess, write_proc
from support.fake_snapshot import in_cgroup, write_snapshot
from support.faults import FaultyProgram
from support.program import ProgramTest

# What xterm takes to enter and to leave its second screen.
ENTER, LEAVE = b"\033[?1049h", b"\033[?1049l"
MARK = b"<end of the run>"


class InATerminal(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        self.outside, self.inside = os.openpty()
        self.addCleanup(os.close, self.outside)
        self.addCleanup(os.close, self.inside)
        for stream in "stdin", "stdout":
            (self.scratch / stream).symlink_to(os.ttyname(self.inside))
        modes = termios.tcgetattr(self.inside)
        modes[3] &= ~termios.ECHO  # keys are typed ahead
        termios.tcsetattr(self.inside, termios.TCSANOW, modes)
        self.shown = b""
        self.collector = threading.Thread()

    def collect_until_the_mark(self) -> None:
        self.shown = b""
        while not self.shown.endswith(MARK) and select.select([self.outside], [], [], 120)[0]:
            self.shown += os.read(self.outside, 65536)

    def start_run(self, keys: bytes) -> None:
        termios.tcflush(self.inside, termios.TCIFLUSH)
        os.write(self.outside, keys)
        self.collector = threading.Thread(target=self.collect_until_the_mark)
        self.collector.start()

    def end_run(self) -> bytes:
        os.write(self.inside, MARK)
        self.collector.join()
        return self.shown

    def sweep(self, keys: bytes, *arguments: object) -> None:
        with mock.patch.dict(os.environ, TERM="xterm", LINES="12", COLUMNS="80"):
            program = FaultyProgram(self, "top", *arguments)
        modes = termios.tcgetattr(self.inside)
        failures_on_screen = 0

        def reset() -> None:
            if self.collector.is_alive():
                self.end_run()
            self.start_run(keys)

        try:
            for outcome in program.sweep(reset, ["allocation", "open", "read"]):  # ncurses writes
                shown = self.end_run()
                self.assertEqual(termios.tcgetattr(self.inside), modes, outcome)
                self.assertEqual(shown.count(ENTER), shown.count(LEAVE), outcome)
                self.assertTrue(outcome.status == 3 or b"worker" in shown, outcome)
                failures_on_screen += outcome.status == 3 and ENTER in shown
        finally:
            if self.collector.is_alive():
                self.end_run()
        self.assertGreater(failures_on_screen, 0)

    def test_a_recording(self) -> None:
        worker = named(7, "worker", anon_kb=1900000, extra=in_cgroup("/jobs"))
        samples = [Sample([worker]), Sample([named(8, "worker")], oom_kills=1)]
        path = write_snapshot(self.scratch / "run.tar", samples)
        self.sweep(b"TtfGa/work\nbkill\nl\n? q", path)

    def test_live(self) -> None:
        write_proc(self.scratch / "proc", [FakeProcess(7)])
        self.sweep(b"gq", "--proc-root=proc", "--interval=1h", "--no-kernel-log")
