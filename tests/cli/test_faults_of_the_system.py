"""Recordings on a machine that is out of disk or descriptors, hides processes, or reuses pids."""

import errno
import os
import resource
import shutil
import subprocess
import time
from pathlib import Path

from support.fake_proc import FakeProcess, write_proc
from support.namespace import in_pid_namespace, set_next_pid
from support.program import PROCTAPE, RECORD, ProgramTest
from support.recording import PUPPET, LiveView, assert_replays, of_type

NOBODY = 65534
FROM_FOLDER = ["record", "-q", "--proc-root=proc", "--interval=10ms", "--keyframe-every=1"]


class Shortages(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        write_proc(self.scratch / "proc", [FakeProcess(pid) for pid in range(1, 4)])

    def assert_one_error(self, stderr: bytes, error: int, name: str = "") -> None:
        self.assertRegex(stderr.decode(), rf"\Aproctape: .*{name}.*{os.strerror(error)}\n\Z")

    @in_pid_namespace
    def test_a_full_disk_keeps_every_finished_frame(self) -> None:
        disk = self.scratch / "disk"
        disk.mkdir()
        for name, size in [("run.tar", "64k"), ("run.tar.zst", "4k")]:
            subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={size}", "none", disk], check=True)
            try:
                done = self.proctape(*FROM_FOLDER, "-s", disk / name, "-o", "live", status=3)
                again = self.proctape("replay", disk / name, "--verify")
            finally:
                subprocess.run(["umount", disk], check=True)
            self.assert_one_error(done.stderr, errno.ENOSPC, name)
            self.assertIn(b"lacks its end", again.stderr)
            self.assertTrue(again.stdout)
            self.assertEqual(again.stdout, (self.scratch / "live").read_bytes())

    def test_a_closed_pipe_is_an_error_for_the_recorder(self) -> None:
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        for option in ["-s", "-o"]:
            done = self.proctape(*FROM_FOLDER, option, "-", stdout=writer, status=3)
            self.assert_one_error(done.stderr, errno.EPIPE, "standard output")

    @in_pid_namespace
    def test_too_few_descriptors_are_an_error_and_never_a_gap(self) -> None:
        command = [PROCTAPE, *RECORD, "-q", "--count=2", "--interval=10ms", "--threads", "--fds"]
        command += ["-s", "run.tar.zst", "-o", "live.pftrace", "--force"]
        for most in range(6, 20):
            done = subprocess.run(
                command,
                cwd=self.scratch,
                capture_output=True,
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (most, most)),
            )
            if done.returncode == 0:
                break
            self.assertEqual(done.returncode, 3, done.stderr)
            self.assert_one_error(done.stderr, errno.EMFILE)
        self.assertGreater(most, 6)
        self.assertEqual((done.returncode, done.stderr), (0, b""))
        assert_replays(self)
        self.assertEqual(len({x["pid"] for x in of_type(self.export("run.tar.zst"), "process")}), 2)


class Hostile(ProgramTest):
    @in_pid_namespace
    def test_hidepid_is_reported(self) -> None:
        if Path("/proc/self/uid_map").read_text().split()[2] == "1":
            self.skipTest("becoming another user takes root")
        self.scratch.chmod(0o777)
        program = shutil.copy(PROCTAPE, self.scratch)
        for mode, words in [(1, b"permission denied"), (2, b"hidepid")]:
            subprocess.run(["mount", "-o", f"remount,hidepid={mode}", "/proc"], check=True)
            snapshot = self.scratch / f"{mode}.tar"
            done = subprocess.run(
                [program, *RECORD, "--count=2", "--interval=10ms", "-s", snapshot],
                capture_output=True,
                user=NOBODY,
                group=NOBODY,
                extra_groups=[],
            )
            self.assertEqual(done.returncode, 0, done.stderr)
            self.assertIn(words, done.stderr)
            seen = of_type(self.export(snapshot), "process")
            self.assertEqual({x["uid"] for x in seen}, {NOBODY})

    @in_pid_namespace
    def test_a_storm_on_four_pids_never_mixes_two_processes(self) -> None:
        """Each process has a name and arguments with its serial number."""
        view = LiveView(self, "--name", "storm*", "--interval=10ms")
        view.next_sample()
        alive: dict[int, subprocess.Popen[bytes]] = {}
        started = {}
        for serial in range(240):
            pid = 1000 + serial % 4
            if pid in alive:
                alive[pid].kill()
                alive[pid].communicate()
            link = self.scratch / f"storm{serial}"
            link.symlink_to(PUPPET)
            set_next_pid(pid)
            alive[pid] = subprocess.Popen(
                [link.name], executable=link, stdin=subprocess.PIPE, stdout=subprocess.PIPE
            )
            self.assertEqual(alive[pid].pid, pid)
            ticks = int(Path(f"/proc/{pid}/stat").read_text().split()[21])
            started[link.name] = (pid, ticks * 10**9 // os.sysconf("SC_CLK_TCK"))
            time.sleep(0.005)  # so that four births span a tick of the start time
            if serial % 20 == 0:
                view.next_sample()
        last = {pid: state["name"] for pid, state in view.next_sample().items()}
        self.assertEqual(last, {1000 + i: f"storm{236 + i}" for i in range(4)})
        for child in alive.values():
            child.kill()
            child.communicate()

        announced = [x for x in of_type(view.lines, "process") if x["name"] in started]
        self.assertGreater(len({x["name"] for x in announced}), 40)
        for process in announced:
            self.assertEqual((process["pid"], process["start_ns"]), started[process["name"]])
            self.assertIn(process["cmdline"], ([process["name"]], []))
