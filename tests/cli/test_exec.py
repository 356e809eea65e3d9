"""proctape exec, with the tools that people would run."""

import os
import re
import shutil
import signal
import subprocess
import time
from collections.abc import Sequence
from dataclasses import replace

from support.archives import tar_of
from support.fake_history import TOTAL_KB, Sample, named, smaps, write_history
from support.made_machine import Machine
from support.namespace import in_pid_namespace, require_namespaces
from support.program import PROCTAPE, RECORD, ProgramTest
from support.recording import Puppet, kernel_kb
from support.timed_snapshot import Recording, proc_files

NOBODY = 65534
AS_NOBODY = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]


class ExecTest(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        require_namespaces(self)
        init = named(1, "init", ppid=0, uid=0)
        first = named(2, "early", uid=0)
        hog = named(40, "hog", "--greedy", uid=NOBODY, utime_ticks=6100, size_kb=2000000)
        samples = [
            Sample([init, first, replace(hog, anon_kb=kb, extra={"smaps": smaps({b"[heap]": kb})})])
            for kb in (1000, 500000, 1900000)
        ]
        samples.append(Sample([init, first], oom_kills=1))
        Recording(list(map(proc_files, samples))).write(self.scratch / "run.tar")

    def output(self, *command: object, at: str = "kill", options: Sequence[str] = ()) -> str:
        if not shutil.which(str(command[0])):
            self.skipTest(f"{command[0]} is not installed")
        environment = {**os.environ, "LC_ALL": "C", "TZ": "UTC0", "COLUMNS": "200"}
        arguments = ["run.tar", "--at", at, *options, "--", *command]
        return self.proctape("exec", *arguments, env=environment).stdout.decode()

    def rows(self, *command: object, at: str = "kill") -> list[list[str]]:
        return [line.split() for line in self.output(*command, at=at).splitlines()]

    def test_ps(self) -> None:
        for at, rss_kb in ("1s", "500200"), ("kill", "1900200"):
            hog = next(row for row in self.rows("ps", "aux", at=at) if row[1] == "40")
            self.assertEqual(
                hog[4:6] + hog[9:], ["2000000", rss_kb, "1:01", "/usr/bin/hog", "--greedy"]
            )
        # It began 5 s after the boot, and that was 1000 s before 03:00.
        started = self.output("sh", "-c", "true; ps -o etimes=,lstart= -p 40; true")
        self.assertEqual(started.split(), "997 Sat Dec 26 02:43:25 2026".split())

    def test_at_the_kill_the_victim_still_has_its_memory(self) -> None:
        """The sample that reads of the kill may find the victim on its way out."""
        for has_memory in False, True:
            machine = Machine(has_log=True)
            victim = machine.start(40, "hog", 900000)
            machine.sample(3)
            machine.kill(40)
            machine.notes.clear()
            machine.processes[40] = replace(victim, anon_kb=4000, has_memory=has_memory), "/"
            machine.sample()
            machine.end(40)
            machine.sample(2)
            machine.write(self.scratch / "run.tar")
            with self.subTest(has_memory=has_memory):
                self.assertEqual(self.rows("ps", "-o", "rss=", "-p", 40), [["900200"]])

    def test_a_time_in_a_gap_is_pointed_out(self) -> None:
        machine = Machine()
        machine.sample(2, interval_s=60)
        machine.write(self.scratch / "run.tar")
        for at, warning in ("50s", b"in a gap: the last sample before it is 50"), ("3s", b"^$"):
            done = self.proctape("extract", "run.tar", "--at", at, "-C", at, "--quiet")
            self.assertRegex(done.stderr, warning)

    def test_only_the_moment_is_listed_and_in_order(self) -> None:
        if " /proc overlay " not in self.output("cat", "/proc/mounts"):
            self.skipTest("this system does not allow an overlay mount")
        self.assertEqual(self.output("sh", "-c", "ps -eo pid= | cat").split(), ["1", "2", "40"])
        self.assertEqual(self.output("ps", "-eo", "pid=", at="-0s").split(), ["1", "2"])
        self.assertEqual(self.output("ps", "-eo", "pid=", options=["--name=hog"]).split(), ["40"])
        self.assertEqual(self.output("pstree", "-Ap"), "init(1)-+-early(2)\n        `-hog(40)\n")

    def test_free_and_pgrep(self) -> None:
        memory = self.rows("free")[1]
        self.assertEqual((int(memory[1]), int(memory[-1])), (TOTAL_KB, TOTAL_KB - 2002000))
        self.assertEqual(self.rows("pgrep", "-l", "early|hog"), [["2", "early"], ["40", "hog"]])

    def test_top(self) -> None:
        rows = self.rows("top", "-bn1")
        self.assertIn("up 16 min,", " ".join(rows[0]))
        hog = next(row for row in rows if row[:1] == ["40"])
        self.assertEqual((hog[5], hog[6], hog[9:]), ("1.8g", "200", ["90.6", "1:01.00", "hog"]))

    def test_busybox(self) -> None:
        self.assertIn(["40", "/usr/bin/hog", "--greedy"], self.rows("busybox", "ps", "-opid,args"))

    def test_smem(self) -> None:
        self.assertIn(["40", "1900000", "1900000"], self.rows("smem", "-Hc", "pid uss pss"))

    @in_pid_namespace
    def test_derived_files_are_what_the_kernel_would_give(self) -> None:
        pid = Puppet(self).pid
        options = ["--count=1", f"--pid={pid}", "--threads", "--maps=puppet"]
        self.proctape(*RECORD, "-s", "run.tar", "--force", *options)
        for name in "statm", "comm", "maps", f"task/{pid}/comm", f"task/{pid}/cmdline":
            with open(f"/proc/{pid}/{name}") as real:
                expected, derived = real.read(), self.output("cat", real.name, at="0")
            if name == "statm":  # whose resident sizes newer kernels round by CPU
                pages = kernel_kb(pid, "VmRSS") * 1024 // os.sysconf("SC_PAGESIZE")
                self.assertEqual(derived.split()[1], str(pages))
                expected, derived = (re.sub(r" \d+ \d+", "", x, 1) for x in (expected, derived))
            self.assertEqual(derived, expected, name)
        link = f"/proc/{pid}/exe"
        self.assertEqual(self.output("readlink", link, at="0"), os.readlink(link) + "\n")

    def test_it_works_without_root(self) -> None:
        self.scratch.chmod(0o755)
        program = shutil.copy(PROCTAPE, self.scratch)
        script = "id -u; ps -o rss= -p 40; grep CapEff /proc/self/status"
        command = [program, "exec", "run.tar", "--at=kill", "--", "sh", "-c", script]
        done = subprocess.run(
            [*(AS_NOBODY if os.geteuid() == 0 else []), *command],
            cwd=self.scratch,
            capture_output=True,
            text=True,
        )
        expected = [str(os.geteuid() or NOBODY), "1900200", "CapEff:", "0" * 16]
        self.assertEqual(done.stdout.split(), expected, done.stderr)
        self.assertIn("without root, every process's folder is yours", done.stderr)

    def test_root_gives_each_folder_to_its_user(self) -> None:
        if os.geteuid() != 0:
            self.skipTest("only root can give files away")
        self.assertEqual(self.output("stat", "-c%u", "/proc/1", "/proc/40"), f"0\n{NOBODY}\n")

    def test_where_namespaces_are_not_allowed_it_says_so(self) -> None:
        """The limit is that of a user namespace of the test's own."""
        script = 'echo 0 > /proc/sys/user/max_mnt_namespaces && exec "$@"'
        command = ["unshare", "--map-root-user", "sh", "-c", script, "sh", PROCTAPE, "exec"]
        done = subprocess.run(
            [*command, "run.tar", "--at=0", "--", "true"], cwd=self.scratch, capture_output=True
        )
        self.assertEqual(done.returncode, 3, done.stderr)
        self.assertRegex(done.stderr, rb"cannot make a private mount .* user namespaces.* extract")

    def test_the_status_and_the_streams_are_the_commands(self) -> None:
        for command, status in [
            (["sh", "-c", "exit 42"], 42),
            (["sh", "-c", "kill -KILL $$"], 137),
            (["./missing"], 127),
            (["./run.tar"], 126),
            (["touch", "/proc/new"], 1),
        ]:
            self.proctape("exec", "run.tar", "--at=0", "--", *command, status=status)
        done = self.proctape("exec", "run.tar", "--at=0", "--", "cat", "/dev/stdin", input=b"hello")
        self.assertEqual(done.stdout, b"hello")
        for words in (
            "run.tar -- true",
            "run.tar --at=0",
            "--at=0 -- true",
            "run.tar --at=9 -- true",
        ):
            self.proctape("exec", *words.split(), status=2)

    @in_pid_namespace
    def test_a_recorded_pid_is_not_a_living_one_and_nothing_stays(self) -> None:
        puppet = Puppet(self)
        self.proctape(*RECORD, "-s", "run.tar", "--force", "--count=1")
        with open("/proc/mounts") as mounts:
            before = mounts.read(), sorted(os.listdir("/proc")), os.listdir(self.scratch)
        self.output("sh", "-c", f"sleep 999 & kill -KILL {puppet.pid}; true", at="0")
        self.assertIsNone(puppet.process.poll())
        with open("/proc/mounts") as mounts:
            after = mounts.read(), sorted(os.listdir("/proc")), os.listdir(self.scratch)
        self.assertEqual(after, before)

    def test_a_signal_reaches_the_command(self) -> None:
        script = "trap 'exit 9' TERM; touch ready; sleep 99 & wait"
        command = [PROCTAPE, "exec", "run.tar", "-q", "--at=0", "--", "sh", "-c", script]
        with subprocess.Popen(command, cwd=self.scratch) as running:
            while running.poll() is None and not (self.scratch / "ready").exists():
                time.sleep(0.01)
            running.send_signal(signal.SIGTERM)
        self.assertEqual(running.returncode, 9)

    def test_foreign_input(self) -> None:
        samples = [Sample([named(7, "app", anon_kb=kb)]) for kb in (1000, 2000)]
        write_history(self.scratch / "run.tar", samples, 5)
        self.assertEqual(self.output("ps", "-o", "rss=", "-p", 7, at="5s").split(), ["2200"])
        line = b"app-7 [000] .... 1.000000: mark_victim: pid=7\n"
        (self.scratch / "run.tar").write_bytes(tar_of([("trace", line)]))
        done = subprocess.run(
            [PROCTAPE, "exec", "run.tar", "--at=0", "--", "true"],
            cwd=self.scratch,
            capture_output=True,
        )
        self.assertEqual(done.returncode, 3, done.stderr)
        self.assertIn(b"has no files of /proc", done.stderr)
