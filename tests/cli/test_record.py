"""`record` as a command: its timer, signals, COMMAND, outputs and refusals."""

import os
import pty
import resource
import shutil
import signal
import subprocess
import time

from support.fake_proc import FakeProcess, write_proc
from support.namespace import in_pid_namespace
from support.program import PROCTAPE, RECORD, ProgramTest
from support.recording import LiveView, Puppet, assert_replays, of_type, record_steps

NOBODY = 65534


class Timer(ProgramTest):
    def test_samples_stay_on_the_grid(self) -> None:
        """An overrun skips ticks; they are counted, and tick numbers still tell the time."""
        steps = [[], lambda root: time.sleep(0.1), [], [], []]
        summary = record_steps(self, steps)
        samples = of_type(self.export("run.tar.zst"), "sample")
        self.assertGreaterEqual(samples[2]["skipped_ticks"], 9)
        self.assertGreaterEqual(samples[1]["end_ns"] - samples[1]["ts_ns"], 100_000_000)
        skipped = sum(sample["skipped_ticks"] for sample in samples)
        self.assertIn(f"{skipped} skipped ticks", summary)
        self.assertIn("own CPU time", summary)

    def test_a_duration_ends_with_a_sample(self) -> None:
        self.proctape("record", "-s", "run.tar", "--interval=1h", "--duration=50ms", "--pid=1")
        first, last = of_type(self.export("run.tar"), "sample")
        self.assertGreater(last["ts_ns"], first["ts_ns"])

    def test_each_signal_stops_it_cleanly(self) -> None:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            with self.subTest(number):
                trace = self.scratch / f"{number}.pftrace"
                command = [PROCTAPE, *RECORD, "-s", f"{number}.tar", "-o", trace, "--interval=1h"]
                with subprocess.Popen(
                    command,
                    cwd=self.scratch,
                    stderr=subprocess.PIPE,
                    preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
                ) as run:
                    while run.poll() is None and not (trace.exists() and trace.stat().st_size):
                        time.sleep(0.01)
                    run.send_signal(number)
                    self.assertIn(b"1 sample of", run.communicate()[1])
                self.assertEqual(run.returncode, 0)
                listing = subprocess.check_output(["tar", "tf", f"{number}.tar"], cwd=self.scratch)
                self.assertEqual(listing.split()[-1], b"proctape/end")

    def test_a_signal_ends_it_even_when_its_output_is_blocked(self) -> None:
        os.mkfifo(self.scratch / "unread")
        script = "trap 'kill $!; echo told; exit' TERM; sleep 60 & echo; wait"
        command = [PROCTAPE, *RECORD, "-o", "unread", "--", "sh", "-c", script]
        with subprocess.Popen(
            command, cwd=self.scratch, stdout=subprocess.PIPE, stderr=subprocess.PIPE
        ) as run:
            assert run.stdout
            run.stdout.readline()
            run.terminate()
            from_command, errors = run.communicate()
        self.assertIn(b"blocked", errors)
        self.assertEqual(from_command, b"told\n")
        self.assertEqual(run.returncode, 3)


class Command(ProgramTest):
    def record(
        self, script: str, *options: str, status: int = 0
    ) -> subprocess.CompletedProcess[bytes]:
        return self.proctape(
            "record", "--interval=10ms", *options, "--", "sh", "-c", script, status=status
        )

    def test_its_status_is_ours(self) -> None:
        self.record("exit 7", "-s", "a.tar", status=7)
        self.record("kill -9 $$", "-s", "b.tar", status=137)
        done = self.proctape("record", "-s", "c.tar", "--", "./missing", status=127)
        self.assertIn(b"cannot run ./missing: No such file", done.stderr)
        self.assertFalse((self.scratch / "c.tar").exists())

    def test_descendants_are_followed_even_as_orphans(self) -> None:
        Puppet(self)
        self.record("(sleep 0.61 &); sleep 0.62", "-s", "run.tar")
        seen = of_type(self.export("run.tar"), "process")
        self.assertEqual({x["name"] for x in seen}, {"sh", "sleep"})
        self.assertLessEqual({"0.61", "0.62"}, {x["cmdline"][-1] for x in seen if x["cmdline"]})

    @in_pid_namespace
    def test_the_jobs_of_a_shell_that_became_us_are_not_descendants(self) -> None:
        """The job waits for COMMAND, then leaves us an orphan that was there before."""
        os.mkfifo(self.scratch / "go")
        os.mkfifo(self.scratch / "ready")
        script = "(sleep 91 & echo >ready; read _ <go; sleep 0.1) & read _ <ready; sleep 92 & "
        script += 'exec "$0" record --no-kernel-log -q -s run.tar --interval=10ms'
        script += ' -- sh -c "echo >go; sleep 0.5"'
        subprocess.run(["sh", "-c", script, PROCTAPE], cwd=self.scratch, check=True)
        seen = {
            x["cmdline"][-1] for x in of_type(self.export("run.tar"), "process") if x["cmdline"]
        }
        self.assertIn("echo >go; sleep 0.5", seen)
        self.assertLessEqual(seen, {"echo >go; sleep 0.5", "0.5"})

    def test_its_output_stays_out_of_ours(self) -> None:
        done = self.record("echo noise", "-s", "/dev/fd/1", "-o", "live.pftrace")
        self.assertIn(b"noise\n", done.stderr)
        again = self.proctape("replay", "-", "--verify", input=done.stdout).stdout
        self.assertEqual(again, (self.scratch / "live.pftrace").read_bytes())

    def test_it_inherits_nothing_of_ours(self) -> None:
        script = "ulimit -Sn; cat /proc/self/oom_score_adj; "
        script += "grep '^Sig[BI]' /proc/self/status; ls /proc/self/fd"

        def lower_limit() -> None:
            resource.setrlimit(
                resource.RLIMIT_NOFILE, (200, resource.getrlimit(resource.RLIMIT_NOFILE)[1])
            )

        direct = subprocess.check_output(["sh", "-c", script], preexec_fn=lower_limit)
        done = self.proctape(
            "record", "-s", "run.tar", "--", "sh", "-c", script, preexec_fn=lower_limit
        )
        self.assertEqual(done.stdout, direct)

    def test_a_slow_exit_is_waited_for(self) -> None:
        script = "trap 'sleep 2.2; exit 7' TERM; kill $PPID; while :; do sleep 0.1; done"
        self.assertIn(
            b"waiting for the command", self.record(script, "-s", "run.tar", status=7).stderr
        )

    def test_a_mistyped_one_leaves_an_older_trace(self) -> None:
        (self.scratch / "old").write_bytes(b"older trace")
        self.proctape("record", "-o", "old", "--", "./missing", status=127)
        self.assertEqual((self.scratch / "old").read_bytes(), b"older trace")

    def test_a_limit_ends_it_too(self) -> None:
        pid = int(
            self.record(
                "echo $$; sleep 0.1; exec sleep 100", "-s", "run.tar", "--duration=500ms"
            ).stdout
        )
        self.assertRaises(ProcessLookupError, os.kill, pid, 0)


class Outputs(ProgramTest):
    def test_the_default_is_a_dated_private_snapshot(self) -> None:
        self.proctape("record", "--count=1")
        [snapshot] = self.scratch.iterdir()
        self.assertRegex(snapshot.name, r"^proctape-\d{8}-\d{6}\.tar\.zst$")
        self.assertEqual(snapshot.stat().st_mode & 0o777, 0o600)

    def test_nothing_precious_is_overwritten(self) -> None:
        self.proctape("record", "-s", "run.tar.zst", "--count=1")
        before = (self.scratch / "run.tar.zst").read_bytes()
        os.link(self.scratch / "run.tar.zst", self.scratch / "alias")
        self.assertIn(b"--force", self.proctape("record", "-s", "run.tar.zst", status=3).stderr)
        self.proctape("record", "-o", "run.tar.zst", status=3)
        self.proctape("replay", "run.tar.zst", "-o", "alias", status=2)
        self.assertEqual((self.scratch / "run.tar.zst").read_bytes(), before)
        self.proctape("record", "-s", "new.tar", "-o", "./new.tar", status=3)
        self.proctape("record", "-s", "run.tar.zst", "-o", "live.pftrace", "--count=1", "--force")
        assert_replays(self)

    def test_failures_name_the_file_and_the_cause(self) -> None:
        cases = {
            ("-s", "no/run.tar"): b"no/run.tar: No such file",
            ("-s", "run.tar", "-o", "no/trace"): b"no/trace: No such file",
            ("-o", "/dev/full"): b"/dev/full: No space left",
            ("--proc-root", "nowhere"): b"nowhere: No such file",
            ("--pid", "2147483647"): b"no process 2147483647",
        }
        for options, message in cases.items():
            with self.subTest(options):
                errors = self.proctape("record", "--count=1", *options, status=3).stderr
                self.assertIn(message, errors)
                self.assertEqual(errors.count(b"\n"), 1)
                self.assertEqual(list(self.scratch.iterdir()), [])

    def test_messages_never_land_in_the_snapshot(self) -> None:
        """With no standard descriptors, the snapshot could become standard error."""
        write_proc(self.scratch / "proc", [FakeProcess(1)])
        (self.scratch / "proc/1/task/1").mkdir(parents=True)  # its missing file gives a warning
        options = ["--proc-root=proc", "--time-in-state", "--count=2", "--interval=10ms"]
        self.proctape("record", "-s", "run.tar", *options, preexec_fn=lambda: os.closerange(0, 3))
        self.assertEqual(len(of_type(self.export("run.tar"), "sample")), 2)

    def test_wrong_usage(self) -> None:
        cases = [
            "--interval=9ms",
            "--interval=soon",
            "--count=0",
            "--count=1 --duration=1s",
            "--pid=x",
            "-s - -o -",
            "-s - -o /dev/stdout",
            "--keep=10",
            "--keep=1m -o trace",
            "--keyframe-every=0",
            "stray",
            "--pss=",
            "--redact --ftrace=sched/sched_process_exec",
            "--threads=yes",
            "--interval",
        ]
        for options in cases:
            with self.subTest(options):
                self.assertIn(b"--help", self.proctape("record", *options.split(), status=2).stderr)

    def test_a_terminal_gets_progress_but_no_binary(self) -> None:
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        for option in ("-s", "-o"):
            self.assertIn(
                b"terminal", self.proctape("record", option, "-", stdout=theirs, status=2).stderr
            )
        command = [PROCTAPE, *RECORD, "-o", "/dev/null", "--interval=20ms"]
        with subprocess.Popen(command, stderr=theirs) as run:
            os.close(theirs)
            shown = b""
            while b"samples" not in shown:
                shown += os.read(ours, 1000)
            run.terminate()
        self.assertIn(b"\rrecording: ", shown)
        piped = self.proctape("record", "-o", "/dev/null", "--interval=20ms", "--duration=600ms")
        self.assertNotIn(b"\r", piped.stderr)


class Privilege(ProgramTest):
    @in_pid_namespace
    def test_a_machine_out_of_open_files_is_still_recorded(self) -> None:
        command = ["strace", "-o", "/dev/null", "-E", "ASAN_OPTIONS=detect_leaks=0"]
        command += ["-P", "/proc", "-e", "inject=openat:error=ENFILE:when=20..40"]
        command += [PROCTAPE, *RECORD, "-s", "run.tar", "--count=12", "--interval=10ms"]
        done = subprocess.run(command, cwd=self.scratch, capture_output=True)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertIn(b"Too many open files in system", done.stderr)
        self.assertEqual(len(of_type(self.export("run.tar"), "sample")), 12)

    def test_without_root_it_says_what_was_denied(self) -> None:
        program = shutil.copy(PROCTAPE, self.scratch)
        self.scratch.chmod(0o777)
        user = NOBODY if os.geteuid() == 0 else None
        if user is None and os.stat("/proc/1").st_uid == os.geteuid():
            self.skipTest("there is no other user's process to be refused")
        command = [program, *RECORD, "-s", "run.tar", "--count=1", "--fds", "--pss=all", "--pid=1"]
        done = subprocess.run(command, cwd=self.scratch, user=user, capture_output=True)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertRegex(done.stderr, rb"not allowed to read: .*smaps_rollup \(1\)")
        self.assertIn("mem.rss", [line.get("counter") for line in self.export("run.tar")])
        command += ["-q", "--force", "--time-in-state", "--maps=absent"]
        done = subprocess.run(command, cwd=self.scratch, user=user, capture_output=True)
        self.assertEqual((done.returncode, done.stderr), (0, b""))

    @in_pid_namespace
    def test_held_descriptors_are_not_recorded(self) -> None:
        puppet = Puppet(self)
        for _ in range(30):
            puppet.tell("fork sleeper")
        view = LiveView(self, "--fds")
        view.next_sample()
        own = view.next_sample()[view.record.pid]
        self.assertGreater(len(os.listdir(f"/proc/{view.record.pid}/fd")), 60)
        self.assertLess(own["fds"], 20)
        self.assertEqual([x for x in of_type(view.lines, "fd") if x["path"].endswith("statm")], [])

    @in_pid_namespace
    def test_held_descriptors_are_bounded(self) -> None:
        puppet = Puppet(self)
        sleepers = [puppet.tell("fork sleeper") for _ in range(60)]
        view = LiveView(self, "--max-held=20")
        self.assertLessEqual(set(sleepers), set(view.next_sample()))
        self.assertLess(len(os.listdir(f"/proc/{view.record.pid}/fd")), 20 + 12)
        self.proctape(
            "record",
            "-s",
            "run.tar",
            "--count=3",
            "--interval=10ms",
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64)),
        )
        self.assertLessEqual(
            set(sleepers), {x["pid"] for x in of_type(self.export("run.tar"), "process")}
        )
