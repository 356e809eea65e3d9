"""Real processes, with the kernel's own files as the reference."""

import os
import signal
import subprocess
import time
from pathlib import Path

from support.namespace import UNSHARE, in_pid_namespace, require_namespaces, set_next_pid
from support.program import PROCTAPE, RECORD, ProgramTest
from support.recording import (
    PUPPET,
    LiveView,
    Puppet,
    assert_replays,
    counters,
    kernel_kb,
    of_type,
    wait_until_asleep,
)

MIB = 1024 * 1024
STATUS_KEYS = {
    "mem.virt": "VmSize",
    "mem.rss": "VmRSS",
    "mem.rss.anon": "RssAnon",
    "mem.rss.file": "RssFile",
    "mem.rss.shmem": "RssShmem",
    "mem.swap": "VmSwap",
    "mem.locked": "VmLck",
    "mem.rss.watermark": "VmHWM",
}


class Following(ProgramTest):
    def test_counters_are_the_kernels(self) -> None:
        puppet = Puppet(self, "two words", "")
        view = LiveView(self, "--pid", puppet.pid)
        view.next_sample()
        puppet.tell("grow 24")
        puppet.tell("spin 50")
        state = view.next_sample()
        self.assertEqual(list(state), [puppet.pid])
        seen = state[puppet.pid]
        for counter, key in STATUS_KEYS.items():
            self.assertEqual(seen[counter], kernel_kb(puppet.pid, key) * 1024, counter)
        self.assertGreater(seen["mem.rss.anon"], 23 * MIB)
        columns = Path(f"/proc/{puppet.pid}/stat").read_text().split()
        tick_ns = 10**9 // os.sysconf("SC_CLK_TCK")
        self.assertEqual(seen["runtime.user_ns"], int(columns[13]) * tick_ns)
        self.assertEqual(seen["runtime.kernel_ns"], int(columns[14]) * tick_ns)
        self.assertEqual(seen["start_ns"], int(columns[21]) * tick_ns)
        self.assertEqual((seen["ppid"], seen["uid"]), (os.getpid(), os.getuid()))
        self.assertEqual(seen["cmdline"], [str(PUPPET), "two words"])

    def test_io_is_the_kernels(self) -> None:
        puppet = Puppet(self)
        view = LiveView(self, "--pid", puppet.pid, "--io")
        before = view.next_sample()[puppet.pid]["io.rchar"]
        puppet.tell("name ten")  # nine bytes, with the newline
        seen = view.next_sample()[puppet.pid]
        self.assertEqual(seen["io.rchar"], before + 9)
        self.assertIn(f"wchar: {seen['io.wchar']}\n", Path(f"/proc/{puppet.pid}/io").read_text())

    def test_rename_and_exec_are_reported(self) -> None:
        puppet = Puppet(self, "first")
        view = LiveView(self, "--pid", puppet.pid)
        view.next_sample()
        puppet.tell("exec again")  # the same name, and arguments of the same length
        self.assertEqual(view.next_sample()[puppet.pid]["cmdline"][1], "again")
        puppet.tell("name Web Content")
        self.assertEqual(view.next_sample()[puppet.pid]["name"], "Web Content")
        self.assertEqual(of_type(view.lines, "gone"), [])

    def test_names_select_and_deselect(self) -> None:
        name = f"pick-{os.getpid()}"
        puppet = Puppet(self)
        view = LiveView(self, "--name", name + "*")
        self.assertEqual(view.next_sample(), {})
        puppet.tell(f"name {name}x")
        self.assertEqual(list(view.next_sample()), [puppet.pid])
        puppet.tell("name other")
        self.assertEqual(view.next_sample(), {})

    def test_threads_and_descriptors(self) -> None:
        puppet = Puppet(self)
        view = LiveView(self, "--pid", puppet.pid, "--threads", "--fds")
        puppet.tell("thread worker 1")
        fd = puppet.tell("open /dev/null")
        view.next_sample()
        puppet.tell(f"close {fd}")
        self.assertEqual(puppet.tell("open /dev/zero"), fd)
        seen = view.next_sample()[puppet.pid]
        paths = [x["path"] for x in of_type(view.lines, "fd") if x["fd"] == fd]
        self.assertEqual(paths[-2:], ["/dev/null", "/dev/zero"])
        threads = {x["tid"]: x["name"] for x in of_type(view.lines, "thread")}
        self.assertEqual(sorted(threads), sorted(map(int, os.listdir(f"/proc/{puppet.pid}/task"))))
        self.assertEqual(sorted(threads.values()), ["puppet", "worker 1"])
        self.assertEqual(
            (seen["threads"], seen["fds"]), (2, len(os.listdir(f"/proc/{puppet.pid}/fd")))
        )
        self.assertEqual(seen["exe"], str(PUPPET.resolve()))

    def test_a_process_outlives_its_main_thread(self) -> None:
        puppet = Puppet(self, "argument")
        puppet.tell("leave")
        view = LiveView(self, "--pid", puppet.pid, "--pss", "all")
        view.next_sample()
        puppet.tell("grow 16")
        seen = view.next_sample()[puppet.pid]
        tid = max(set(map(int, os.listdir(f"/proc/{puppet.pid}/task"))) - {puppet.pid})
        self.assertEqual(seen["mem.rss"], kernel_kb(tid, "VmRSS") * 1024)
        self.assertEqual((seen["zombie"], seen["cmdline"][1]), (False, "argument"))
        self.assertIn("mem.smaps.pss", seen)
        os.kill(puppet.pid, signal.SIGKILL)
        os.waitid(os.P_PID, puppet.pid, os.WEXITED | os.WNOWAIT)
        seen = view.next_sample()[puppet.pid]
        self.assertEqual((seen["zombie"], seen["cmdline"][1]), (True, "argument"))

    def test_a_zombie_has_a_name_and_no_memory(self) -> None:
        puppet = Puppet(self)
        os.kill(puppet.pid, signal.SIGKILL)
        os.waitid(os.P_PID, puppet.pid, os.WEXITED | os.WNOWAIT)
        seen = LiveView(self, "--pid", puppet.pid).next_sample()[puppet.pid]
        self.assertEqual((seen["name"], seen["cmdline"], seen["zombie"]), ("puppet", [], True))
        self.assertEqual([key for key in seen if key.startswith("mem.")], [])

    def test_every_namespace_level_is_reported(self) -> None:
        require_namespaces(self)
        command = [*UNSHARE, *UNSHARE[:5], PUPPET, "innermost"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as nested:
            assert nested.stdout
            nested.stdout.readline()
            state = LiveView(self, "--name", "puppet").next_sample()
        [seen] = [x for x in state.values() if x["cmdline"][1:] == ["innermost"]]
        self.assertEqual(seen["nspid"], [2, 1])

    @in_pid_namespace
    def test_everything_under_churn_replays(self) -> None:
        script = "while :; do sleep 0.03 & /bin/true; wait; done"
        churn = subprocess.Popen(["sh", "-c", script])
        options = ["--threads", "--fds", "--gpu", "--time-in-state", "--pss=all", "--maps=sh"]
        options += ["--interval=10ms", "--count=60", "--keyframe-every=7", "--pss-interval=50ms"]
        done = self.proctape("record", "-s", "run.tar.zst", "-o", "live.pftrace", *options)
        churn.kill()
        churn.wait()
        assert_replays(self)
        self.assertEqual(
            done.stderr.count(b"time_in_state"), not os.path.exists("/proc/1/time_in_state")
        )
        self.assertNotIn(b"malformed", done.stderr)
        lines = self.export("run.tar.zst")
        self.assertGreater(len(of_type(lines, "gone")), 3)
        [recorder] = {x["pid"] for x in of_type(lines, "process") if x["name"] == "proctape"}
        self.assertIn("mem.smaps.pss", counters(lines, 1))
        self.assertNotIn("mem.smaps.pss", counters(lines, recorder))


class Gate(ProgramTest):
    """What happens to a sleeping process from outside shows at the very next sample."""

    def watch(self, pid: int, *options: str) -> LiveView:
        wait_until_asleep(pid)
        view = LiveView(self, *options)
        self.assertIn(pid, view.next_sample())
        view.next_sample()
        return view

    def mapped_file(self, puppet: Puppet) -> Path:
        path = self.scratch / "mapped"
        path.write_bytes(bytes(8 * MIB))
        self.assertGreater(puppet.tell(f"map {path}"), 0)
        return path

    def assert_shrank(self, view: LiveView, pid: int, before: int) -> None:
        now = view.next_sample()[pid]["mem.rss"]
        self.assertEqual(now, kernel_kb(pid, "VmRSS") * 1024)
        self.assertLess(now, before - 4 * MIB)

    def test_a_truncated_mapping(self) -> None:
        puppet = Puppet(self)
        path = self.mapped_file(puppet)
        view = self.watch(puppet.pid)
        before = view.state[puppet.pid]["mem.rss"]
        os.truncate(path, 0)
        self.assert_shrank(view, puppet.pid, before)

    def test_a_truncation_too_small_for_vmstat_to_show(self) -> None:
        puppet = Puppet(self)
        path = self.mapped_file(puppet)
        view = self.watch(puppet.pid)
        for pages in range(1, 6):
            os.truncate(path, 8 * MIB - pages * 4096)
            rss = view.next_sample()[puppet.pid]["mem.rss"]
            self.assertEqual(rss, kernel_kb(puppet.pid, "VmRSS") * 1024)

    def test_an_adjustment_by_any_of_its_paths(self) -> None:
        puppet = Puppet(self)
        view = self.watch(puppet.pid)
        Path(f"/proc/{puppet.pid}/task/{puppet.pid}/oom_score_adj").write_text("654")
        self.assertEqual(view.next_sample()[puppet.pid]["oom_score_adj"], 654)
        Path(f"/proc/{puppet.pid}/oom_adj").write_text("15")
        self.assertEqual(view.next_sample()[puppet.pid]["oom_score_adj"], 1000)

    @in_pid_namespace
    def test_light_sees_an_adjustment_without_reading_it_at_each_sample(self) -> None:
        puppet = Puppet(self)
        for options in ["--no-machine"], ["--max-held=0"], []:
            view = self.watch(puppet.pid, "--light", *options)
            wanted = view.state[puppet.pid]["oom_score_adj"] + 100
            Path(f"/proc/{puppet.pid}/oom_score_adj").write_text(str(wanted))
            self.assertEqual(view.next_sample()[puppet.pid]["oom_score_adj"], wanted)
        command = ["strace", "-y", "-e", "trace=pread64", "-E", "ASAN_OPTIONS=detect_leaks=0"]
        command += [PROCTAPE, *RECORD, "-o", "/dev/null", "--count=5", "--interval=10ms", "--light"]
        calls = subprocess.run(command, check=True, capture_output=True, text=True).stderr
        self.assertEqual(calls.count(f"/proc/{puppet.pid}/oom_score_adj>"), 1)

    def test_a_process_that_was_busy_until_now(self) -> None:
        puppet = Puppet(self)
        path = self.mapped_file(puppet)
        view = self.watch(puppet.pid)
        puppet.tell("spin 400")
        before = view.next_sample()[puppet.pid]["mem.rss"]
        os.truncate(path, 0)
        self.assert_shrank(view, puppet.pid, before)

    def test_reclaim(self) -> None:
        puppet = Puppet(self)
        self.mapped_file(puppet)
        sleeper = puppet.tell("share sleeper")
        view = self.watch(sleeper)
        before = view.state[sleeper]["mem.rss"]
        if (
            puppet.tell(f"pageout {sleeper}") < 0
            or kernel_kb(sleeper, "VmRSS") * 1024 > before - 5 * MIB
        ):
            self.skipTest("process_madvise could not reclaim here; the guest tests cover it")
        self.assert_shrank(view, sleeper, before)

    def test_death_before_reaping(self) -> None:
        puppet = Puppet(self)
        view = self.watch(puppet.pid)
        os.kill(puppet.pid, signal.SIGKILL)
        os.waitid(os.P_PID, puppet.pid, os.WEXITED | os.WNOWAIT)
        seen = view.next_sample()[puppet.pid]
        self.assertEqual((seen["zombie"], seen["cmdline"]), (True, [str(PUPPET)]))

    def test_a_new_oom_score_adj(self) -> None:
        puppet = Puppet(self)
        view = self.watch(puppet.pid)
        Path(f"/proc/{puppet.pid}/oom_score_adj").write_text("987")
        self.assertEqual(view.next_sample()[puppet.pid]["oom_score_adj"], 987)

    @in_pid_namespace
    def test_a_new_parent(self) -> None:
        for options in ([], ["--name", "orphan"], ["--pid"]):
            with self.subTest(options):
                parent = Puppet(self)
                orphan = parent.tell("fork orphan")
                wait_until_asleep(orphan)
                view = LiveView(self, *options, *[orphan][: options == ["--pid"]])
                view.next_sample()
                self.assertEqual(view.next_sample()[orphan]["ppid"], parent.pid)
                os.kill(parent.pid, signal.SIGKILL)
                os.waitid(os.P_PID, parent.pid, os.WEXITED | os.WNOWAIT)
                self.assertEqual(view.next_sample()[orphan]["ppid"], 1)

    @in_pid_namespace
    def test_death_and_pid_reuse(self) -> None:
        for options in ([], ["--exact"], ["--max-held=0"]):
            with self.subTest(options):
                old = Puppet(self, "old")
                old.tell("grow 8")
                view = LiveView(self, *options)
                first = dict(view.next_sample()[old.pid])
                time.sleep(0.02)  # start times count in ticks
                view.record.send_signal(signal.SIGSTOP)  # no sample sees the pid unused
                old.close()
                set_next_pid(old.pid)
                new = Puppet(self, "new")
                view.record.send_signal(signal.SIGCONT)
                self.assertEqual(new.pid, old.pid)
                second = view.next_sample()[new.pid]
                self.assertEqual(second["cmdline"][1], "new")
                self.assertGreater(second["start_ns"], first["start_ns"])
                self.assertEqual(second["mem.rss"], kernel_kb(new.pid, "VmRSS") * 1024)
                self.assertIn(old.pid, [x["pid"] for x in of_type(view.lines, "gone")])
                new.close()
                self.assertNotIn(new.pid, view.next_sample())

    def test_gated_and_exact_agree_on_a_stopped_workload(self) -> None:
        puppets = [Puppet(self) for _ in range(3)]
        chosen = [f"--pid={puppet.pid}" for puppet in puppets]
        gated = LiveView(self, *chosen)
        gated.next_sample()
        for size, puppet in enumerate(puppets, 1):
            puppet.tell(f"grow {size}")
            puppet.tell("spin 20")
            os.kill(puppet.pid, signal.SIGSTOP)
            os.waitpid(puppet.pid, os.WUNTRACED)
        states = [gated.next_sample(), LiveView(self, "--exact", *chosen).next_sample()]
        for state in states:
            for process in state.values():
                del process["ts_ns"]
        self.assertEqual(len(states[0]), 3)
        self.assertEqual(states[0], states[1])

    @in_pid_namespace
    def test_a_sleeping_process_is_not_read(self) -> None:
        puppet = Puppet(self)
        for option, expected in (("--force", 1), ("--exact", 5)):
            command = [
                "strace",
                "-y",
                "-e",
                "trace=read,pread64",
                "-o",
                "calls",
                PROCTAPE,
                *RECORD,
            ]
            command += ["-q", "-o", "/dev/null", "--count=5", "--interval=10ms", option]
            subprocess.run(
                command,
                cwd=self.scratch,
                check=True,
                env={**os.environ, "ASAN_OPTIONS": "detect_leaks=0"},
            )
            calls = (self.scratch / "calls").read_text()
            self.assertEqual(calls.count(f"/proc/{puppet.pid}/status>"), expected)

    def test_it_is_off_for_another_namespaces_proc(self) -> None:
        """Inside, the pids of the outer /proc would name other CPU clocks, or none."""
        require_namespaces(self)
        puppet = Puppet(self)
        inside = [word for word in UNSHARE if word != "--mount-proc"]
        command = [
            *inside,
            "strace",
            "-e",
            "trace=clock_gettime",
            "-o",
            "calls",
            PROCTAPE,
            *RECORD,
            "-q",
        ]
        command += ["-s", "run.tar", "--count=3", "--interval=10ms", f"--pid={puppet.pid}"]
        subprocess.run(
            command,
            cwd=self.scratch,
            check=True,
            env={**os.environ, "ASAN_OPTIONS": "detect_leaks=0"},
        )
        self.assertNotIn("clock_gettime(0x", (self.scratch / "calls").read_text())
        self.assertEqual(
            counters(self.export("run.tar"), puppet.pid)["mem.rss"],
            kernel_kb(puppet.pid, "VmRSS") * 1024,
        )


class Listing(ProgramTest):
    """Once a recording has settled, a fork makes it list only the newest pids."""

    def settle(self, view: LiveView) -> None:
        while view.next_sample() and span_s(view) < 1.2:
            pass

    @in_pid_namespace
    def test_every_new_process_shows_at_the_next_sample(self) -> None:
        puppet = Puppet(self)
        view = LiveView(self)
        self.settle(view)
        for count in 1, 1, 70:
            puppet.tell("thread worker")
            born = {puppet.tell("fork sleeper") for _ in range(count)}
            self.assertLessEqual(born, set(view.next_sample()))
        listed = {int(name) for name in os.listdir("/proc") if name.isdigit()}
        self.assertEqual(set(view.next_sample()), listed)

    @in_pid_namespace
    def test_pids_that_wrap_round_hide_nothing(self) -> None:
        puppet = Puppet(self)
        set_next_pid(int(Path("/proc/sys/kernel/pid_max").read_text()) - 8)
        view = LiveView(self)
        self.settle(view)
        born = [puppet.tell("fork sleeper") for _ in range(10)]
        self.assertLess(born[-1], born[0])
        self.assertLessEqual(set(born), set(view.next_sample()))
        self.assertIn(puppet.tell("fork sleeper"), view.next_sample())

    @in_pid_namespace
    def test_old_processes_are_not_listed_again(self) -> None:
        puppet = Puppet(self)
        old = [puppet.tell("fork sleeper") for _ in range(10)]
        calls = self.scratch / "calls"
        strace = ["strace", "-v", "-e", "trace=getdents64", "-E", "ASAN_OPTIONS=detect_leaks=0"]
        view = LiveView(self, wrapper=[*strace, "-D", "-o", calls])
        self.settle(view)
        before = len(calls.read_text())
        new = puppet.tell("fork sleeper")
        self.assertIn(new, view.next_sample())
        self.assertIn(f'd_name="{new}"', calls.read_text()[before:])
        self.assertNotIn(f'd_name="{old[0]}"', calls.read_text()[before:])


def span_s(view: LiveView) -> float:
    """From the second sample, which starts after the first listing however long that took."""
    times = [x["ts_ns"] for x in of_type(view.lines, "sample")[1:]]
    return (times[-1] - times[0]) / 1e9 if times else 0
