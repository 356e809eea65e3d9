"""What `record` learns from system calls: COMMAND's outcome, tmpfs use, and open files' sizes."""

import os
import signal
import subprocess
import sys
import time

from support.archives import members_of_tar
from support.fake_cgroups import MIB
from support.namespace import in_pid_namespace
from support.program import ProgramTest

FILL = f"{sys.executable} -c 'x = b\"a\" * (80 << 20)'"


class Measured(ProgramTest):
    def record(self, *options: object, status: int = 0) -> dict[str, bytes]:
        """The last bytes of each file."""
        self.proctape("record", "-s", "run.tar", "--force", *options, status=status)
        members = members_of_tar((self.scratch / "run.tar").read_bytes())
        return {path.split("/", 2)[-1]: data for path, data in members}

    def outcome(self, script: str, *options: str, status: int = 0) -> dict[str, int]:
        files = self.record("--interval=1h", *options, "--", "sh", "-c", script, status=status)
        lines = files["measured/command"].decode().splitlines()
        return {key: int(value) for key, value in map(str.split, lines)}

    def test_the_wait_status(self) -> None:
        for script, status, expected in ("exit 7", 7, 7 << 8), ("kill -9 $$", 137, signal.SIGKILL):
            outcome = self.outcome(f"echo $$ >pid; {script}", status=status)
            self.assertEqual((outcome["wait_status"], outcome["signalled"]), (expected, 0))
            self.assertEqual(outcome["pid"], int((self.scratch / "pid").read_text()))

    def test_our_own_signal_is_marked(self) -> None:
        outcome = self.outcome("exec sleep 99", "--count=1")
        self.assertEqual((outcome["wait_status"], outcome["signalled"]), (signal.SIGTERM, 1))

    def test_the_peak_of_a_descendant_that_no_sample_saw(self) -> None:
        orphan = f"({FILL} & echo $! >pid); while [ -e /proc/$(cat pid) ]; do sleep 0.02; done"
        for script in f"{FILL}; true", orphan:
            self.assertIn(self.outcome(script)["max_rss_kb"] // 1024, range(80, 120), script)

    def test_the_peak_from_before_exec_is_told_apart(self) -> None:
        ballast = b"a" * (80 << 20)  # the recorder inherits this figure, and COMMAND must not
        outcome = self.outcome("true")
        self.assertLess(outcome["max_rss_kb"], len(ballast) // 1024 // 2)
        self.assertLessEqual(outcome["max_rss_kb"], max(outcome["inherited_rss_kb"], 4096))

    def mount_tmpfs(self, name: str) -> str:
        folder = self.scratch / name
        folder.mkdir()
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=8M", "none", folder], check=True)
        self.addCleanup(subprocess.run, ["umount", "--lazy", folder], check=True)
        return str(folder)

    @in_pid_namespace
    def test_tmpfs_use(self) -> None:
        folder = self.mount_tmpfs("secret place")
        fill = ["--exact", "--", "sh", "-c", f'head -c {3 * MIB} /dev/zero >"$0/file"', folder]
        lines = self.record(*fill)["measured/tmpfs"].decode().splitlines()
        self.assertIn(f"{3 * MIB} {8 * MIB} " + folder.replace(" ", "\\040"), lines)
        redacted = self.record("--redact", "--count=1")["measured/tmpfs"]
        self.assertIn(b"%d %d /" % (3 * MIB, 8 * MIB), redacted)
        self.assertNotIn(b"secret", redacted)
        self.assertNotIn("measured/tmpfs", self.record("--no-machine", "--count=1"))

    @in_pid_namespace
    def test_open_files_that_are_in_no_rss(self) -> None:
        flags = os.O_RDWR | os.O_CREAT
        memfd = os.memfd_create("cache")
        in_tmpfs = os.open(self.mount_tmpfs("memory") + "/file", flags)
        program = os.open(sys.executable, os.O_RDONLY)
        os.write(memfd, bytes(2 * MIB))
        os.ftruncate(memfd, 99 * MIB)  # a hole takes no memory
        os.write(in_tmpfs, bytes(MIB))
        files = self.record("--fds", "--pid=1", "--count=1")
        for fd, start in (memfd, f"memfd {2 * MIB}"), (in_tmpfs, f"tmpfs {MIB}"):
            file = os.fstat(fd)
            expected = f"{start} {file.st_dev} {file.st_ino}\n"
            self.assertEqual(files[f"measured/1/fd/{fd}"].decode(), expected)
        self.assertNotIn(f"measured/1/fd/{program}", files)
        self.assertNotIn(f"measured/1/fd/{memfd}", self.record("--pid=1", "--count=1"))

    @in_pid_namespace
    def test_another_fills_a_sleeper_s_file(self) -> None:
        memfd = os.memfd_create("cache")
        with subprocess.Popen(["sleep", "99"], pass_fds=[memfd]) as sleeper:
            fill = f"sleep 0.2; head -c {MIB} /dev/zero >/proc/{sleeper.pid}/fd/{memfd}"
            files = self.record("--fds", "--pid", sleeper.pid, "--", "sh", "-c", fill)
            sleeper.kill()
        self.assertEqual(files[f"measured/{sleeper.pid}/fd/{memfd}"].split()[1], b"%d" % MIB)

    def test_uptime_load_and_sockets(self) -> None:
        before = time.clock_gettime(time.CLOCK_BOOTTIME)
        files = self.record("--count=1", "--pid", os.getpid())
        uptime = float(files["proc/uptime"].split()[0])
        self.assertTrue(before - 0.02 <= uptime <= time.clock_gettime(time.CLOCK_BOOTTIME))
        self.assertRegex(files["proc/loadavg"], rb"^([\d.]+ ){3}\d+/\d+ \d+\n")
        self.assertIn(b"TCP: inuse", files["proc/net/sockstat"])
