"""The recorder on a machine in trouble. tests/external has the same on real kernels."""

import os
import signal
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from support.fake_proc import FakeProcess, write_proc
from support.namespace import in_pid_namespace
from support.program import PROCTAPE, RECORD, Line, ProgramTest
from support.recording import LiveView, Puppet, of_type

STRACE = ["strace", "-f", "-o", "/dev/null", "-E", "ASAN_OPTIONS=detect_leaks=0"]


class TroubleTest(ProgramTest):
    def start(self, *options: object, wrapper: Sequence[str] = ()) -> subprocess.Popen[bytes]:
        command = [*wrapper, PROCTAPE, *RECORD, "-q", "--interval=10ms", *map(str, options)]
        recorder = subprocess.Popen(command, cwd=self.scratch, stderr=subprocess.PIPE)
        self.addCleanup(recorder.communicate)
        self.addCleanup(recorder.kill)
        return recorder

    def wait_until(self, recorder: subprocess.Popen[bytes], holds: Callable[[], object]) -> None:
        while not holds():
            self.assertIsNone(recorder.poll())
            time.sleep(0.01)

    def stop(self, recorder: subprocess.Popen[bytes]) -> None:
        recorder.terminate()
        self.assertEqual(recorder.wait(), 0)


def causes(lines: list[Line]) -> list[str]:
    return [gap["cause"] for gap in of_type(lines, "gap")]


class Stuck(TroubleTest):
    @in_pid_namespace
    def test_a_read_that_hangs_holds_up_no_other(self) -> None:
        """Of the arguments that are read together, the first, a middle or the last hangs."""
        puppets = [Puppet(self, f"number-{number}") for number in range(15)]
        chosen = [f"--pid={puppet.pid}" for puppet in puppets]
        for index, option in (0, "--force"), (5, "--force"), (14, "--force"), (5, "--pss=all"):
            stuck = puppets[index].pid
            delay = ["-P", f"/proc/{stuck}/cmdline", "-e", "inject=pread64:delay_enter=1s:when=1"]
            options = ["-s", "run.tar", "--force", "--duration=2s", option, *chosen]
            self.assertEqual(self.start(*options, wrapper=STRACE + delay).wait(), 0)

            lines = self.export("run.tar")
            named = [line for line in of_type(lines, "process")[::-1] if line["cmdline"]]
            self.assertEqual(
                {(line["pid"], line["cmdline"][1]) for line in named},
                {(puppet.pid, f"number-{number}") for number, puppet in enumerate(puppets)},
            )
            # strace stops every read for a moment, so others too may come a sample late.
            first_ns = {line["pid"]: line["ts_ns"] for line in named}
            self.assertGreater(first_ns.pop(stuck), max(first_ns.values()))
            self.assertIn(stuck, {line["pid"] for line in of_type(lines, "stuck")})


class Shortage(TroubleTest):
    @in_pid_namespace
    def test_a_failed_read_is_no_death(self) -> None:
        puppet = Puppet(self)
        for error in "ENFILE", "ENOMEM":
            fault = ["-P", "/proc", "-P", f"/proc/{puppet.pid}"]
            fault += ["-e", f"inject=openat:error={error}:when=30..150"]
            options = ["-s", f"{error}.tar", "--keep=1h", "--keyframe-every=3", "--max-held=0"]
            recorder = self.start(*options, "--count=40", wrapper=STRACE + fault)
            self.assertEqual(recorder.wait(), 0)
            lines = self.export(*self.scratch.glob(f"{error}.*"))
            self.assertEqual(len(of_type(lines, "sample")), 40)
            self.assertNotIn(puppet.pid, [line["pid"] for line in of_type(lines, "gone")])
            self.assertEqual(causes(lines).count("no_resources"), 1)

    @in_pid_namespace
    def test_a_disk_that_another_fills_costs_a_gap_and_nothing_else(self) -> None:
        disk = self.scratch / "disk"
        disk.mkdir()
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=4M", "none", disk], check=True)
        self.addCleanup(subprocess.run, ["umount", "-l", disk], check=True)
        job = "until [ -e done ]; do sleep 0.1; done; exit 7"
        options = [
            "-s",
            "disk/run.tar.zst",
            "--keep=1M",
            "--keyframe-every=2",
            "--",
            "sh",
            "-c",
            job,
        ]
        recorder = self.start(*options)
        self.wait_until(recorder, (disk / "run.000002.tar.zst").exists)
        with self.assertRaises(OSError):
            (disk / "filler").write_bytes(bytes(4 << 20))
        assert recorder.stderr
        self.assertIn(b"the disk is full", recorder.stderr.readline())
        time.sleep(0.3)
        (disk / "filler").unlink()
        (self.scratch / "done").touch()
        self.assertEqual(recorder.wait(), 7)
        lines = self.export(*disk.iterdir())
        self.assertEqual(of_type(lines, "sample")[0]["frame"], 0)
        self.assertEqual(causes(lines).count("disk_full"), 1)


class Gaps(TroubleTest):
    def test_being_stopped_is_told_from_a_blocked_output(self) -> None:
        puppet = Puppet(self)
        view = LiveView(self, "--pid", puppet.pid)
        view.next_sample()
        view.record.send_signal(signal.SIGSTOP)
        time.sleep(0.4)
        view.record.send_signal(signal.SIGCONT)
        view.next_sample()
        self.assertIn("stopped", causes(view.lines))

        delay = ["-P", str(self.scratch / "run.tar"), "-e", "inject=write:delay_enter=2s:when=1"]
        options = ["-s", "run.tar", "--count=3", "--pid", puppet.pid]
        self.assertEqual(self.start(*options, wrapper=STRACE + delay).wait(), 0)
        self.assertEqual(causes(self.export("run.tar"))[0], "slow_output")


class Kills(TroubleTest):
    def count_kills(self, kills: int) -> None:
        (self.scratch / "vmstat").write_text(f"oom_kill {kills}\n")
        (self.scratch / "vmstat").rename(self.scratch / "proc/vmstat")

    def segments(self) -> list[Path]:
        return sorted(self.scratch.glob("run.*"))

    def pass_segments(self, recorder: subprocess.Popen[bytes], count: int) -> None:
        def newest() -> int:
            return max((int(path.name.split(".")[1]) for path in self.segments()), default=0)

        wanted = newest() + count
        self.wait_until(recorder, lambda: newest() >= wanted)

    def kills_left(self) -> set[int]:
        return {x["value"] for x in self.export(*self.segments()) if x.get("counter") == "oom_kill"}

    def setUp(self) -> None:
        super().setUp()
        write_proc(self.scratch / "proc", [FakeProcess(1)])
        self.options = ["--proc-root=proc", "-s", "run.tar", "--keyframe-every=2", "--keep=40ms"]
        self.count_kills(5)

    def test_a_kill_outlives_rotation_and_a_restart(self) -> None:
        recorder = self.start(*self.options)
        self.pass_segments(recorder, 8)
        self.count_kills(6)
        self.pass_segments(recorder, 12)
        self.stop(recorder)
        self.assertEqual(self.kills_left(), {5, 6})
        self.assertNotIn("run.000001.tar", [path.name for path in self.segments()])
        spared = self.segments()[1]

        self.assertEqual(self.start(*self.options, "--count=24").wait(), 0)
        self.assertTrue(spared.exists())

    def test_kills_fill_no_more_than_a_third_of_the_size(self) -> None:
        cap = 600_000
        recorder = self.start(*self.options, f"--max-size={cap}B")
        for kills in range(6, 36):
            self.pass_segments(recorder, 1)
            self.count_kills(kills)
        self.pass_segments(recorder, 3)
        last_with_kill = self.segments()[-1]
        self.pass_segments(recorder, 12)
        self.stop(recorder)
        spared = sum(path.stat().st_size for path in self.segments() if path <= last_with_kill)
        self.assertTrue(cap / 5 < spared <= cap / 3, spared)
        self.assertNotIn(6, self.kills_left())
        self.assertIn(34, self.kills_left())


class Priority(TroubleTest):
    def test_the_command_gets_neither_priority_nor_locked_memory(self) -> None:
        if subprocess.run(["nice", "-n", "-20", "true"], capture_output=True).stderr:
            self.skipTest("raising a priority takes root")
        if os.getpriority(os.PRIO_PROCESS, 0) > 0:
            self.skipTest("a recorder that was started with nice leaves its priority alone")
        puppet = Puppet(self)
        view = LiveView(self, "--pid", puppet.pid, "--", "sleep", "600")
        [command] = set(view.next_sample()) - {puppet.pid}

        def standing(pid: int) -> tuple[int, int]:
            return os.sched_getscheduler(pid), os.getpriority(os.PRIO_PROCESS, pid)

        self.assertEqual(standing(command), standing(os.getpid()))
        self.assertNotEqual(standing(view.record.pid), standing(os.getpid()))
        self.assertEqual(view.state[command]["mem.locked"], 0)
