"""Kills, device memory, selections and clocks in ftrace events."""

import json
from dataclasses import replace

from support.fake_proc import FakeProcess
from support.fake_tracefs import format_file, line
from support.made_snapshot import SECOND, START_S, TRACE_TEXT, Frame, of_processes, write_snapshot
from support.program import Line, ProgramTest, values
from support.recording import of_type

Step = tuple[int, str]

FROM_KERNEL, FROM_USER = 128, 0


def text_of(*steps: Step, start_s: float = START_S + 0.1) -> bytes:
    lines = [line(f"task{tid}", tid, start_s + i / 1000, x) for i, (tid, x) in enumerate(steps)]
    return "".join(lines).encode()


def sends(tid: int, pid: int, code: int, number: int = 9) -> Step:
    return tid, f"signal_generate: sig={number} errno=0 code={code} comm=app pid={pid} grp=1 res=0"


def marks(tid: int, pid: int) -> Step:
    return tid, f"mark_victim: pid={pid}"


def grows(tid: int, size: int) -> Step:
    return tid, f"rss_stat: mm_id={tid} curr=1 member=1 size={size}B"


def forks(tid: int, child: int, flags: str = "1200000") -> Step:
    return tid, f"task_newtask: pid={child} comm=born clone_flags={flags} oom_score_adj=0"


class Events(ProgramTest):
    def lines(self, *steps: Step) -> list[Line]:
        (self.scratch / "trace").write_bytes(text_of(*steps))
        return self.export("trace")

    def kills(self, *steps: Step, keys: str = "pid killer confirmed") -> list[list[object]]:
        return [[x.get(k) for k in keys.split()] for x in of_type(self.lines(*steps), "kill")]

    def test_a_victim_has_the_name_that_it_died_with(self) -> None:
        renames = 5, "task_rename: pid=5 oldcomm=app newcomm=later oom_score_adj=0"
        self.lines(grows(5, 8192), renames, sends(3, 5, FROM_USER))
        report = json.loads(self.proctape("report", "trace", "--json").stdout)
        self.assertEqual([x["name"] for x in report["kills"]], ["later"])

    def test_a_mark_is_confirmed_by_its_own_threads_sigkill(self) -> None:
        self.assertEqual(self.kills(sends(3, 5, FROM_KERNEL), marks(3, 5)), [[5, "oom", True]])
        to_a_thread = forks(5, 6, "3d0f00"), sends(3, 6, FROM_KERNEL), marks(3, 6)
        self.assertEqual(self.kills(*to_a_thread), [[5, "oom", True]])
        for others in [], [sends(4, 5, FROM_KERNEL)], [sends(3, 6, FROM_KERNEL)]:
            self.assertEqual(self.kills(*others, marks(3, 5)), [[5, "oom", False]])

    def test_a_mark_after_a_users_sigkill_is_not_the_oom_killers_doing(self) -> None:
        found = self.kills(sends(3, 5, FROM_USER), marks(5, 5), keys="killer confirmed by_pid")
        self.assertEqual(found, [["signal", True, 3], ["oom", False, None]])
        self.assertEqual(self.kills(sends(3, 5, FROM_USER, number=15)), [])

    def test_only_an_event_that_names_victims_lets_a_kills_budget_pass(self) -> None:
        for event, status in ("oom/mark_victim", 0), ("ras/memory_failure_event", 2):
            layout = format_file(event.split("/")[1], 7, ("int pid", 4, 1)).encode()
            files = of_processes(FakeProcess(5, b"app", [b"app"]))
            files[f"sys/kernel/tracing/events/{event}/format"] = layout
            path = write_snapshot(self.scratch / "run.tar", [Frame(0, files)], ftrace=event)
            self.proctape("check", path, "--budget", "*:kills<=0", status=status)

    def test_each_of_lmkds_markers_is_one_kill(self) -> None:
        forms = ["C|3|kill_one_process|5", "B|3|lmk,5,3,900,0", "N|3|lowmemorykiller|lmk,5,3,900"]
        for texts in *([x] for x in forms), forms:
            steps = [(3, f"tracing_mark_write: {x}") for x in texts]
            found = self.kills(grows(5, 4096), *steps, keys="pid name killer rss_bytes")
            self.assertEqual(found, [[5, "task5", "low_memory", 4096]])
        found = self.kills((3, f"tracing_mark_write: {forms[1]}"), keys="reason")
        self.assertEqual(found, [["low memory and swap"]])
        for text in "C|3|kill_one_process|0", "B|3|lmk,many", "B|3|film,5,3,900":
            self.assertEqual(self.kills((3, f"tracing_mark_write: {text}")), [])

    def test_a_wakeup_is_on_the_woken_thread(self) -> None:
        lines = self.lines((3, "sched_waking: comm=sleeper pid=5 prio=120 target_cpu=000"))
        found = [(x["tid"], x["name"], x["waker_tid"]) for x in of_type(lines, "wakeup")]
        self.assertEqual(found, [(5, "sleeper", 3)])

    def test_gpu_memory_goes_to_the_events_pid_and_sums_over_gpus(self) -> None:
        totals = [(0, 5, 100), (1, 5, 20), (0, 0, 900), (0, 77, 1), (0, 5, 0)]
        steps = [(3, "gpu_mem_total: gpu_id=%d pid=%d size=%d" % x) for x in totals]
        heap = 3, "dma_heap_stat: inode=7 len=-4096B total_allocated=8192B"
        ion = 3, "ion_stat: buffer_id=7 len=4096B total_allocated=4096B"
        lines = self.lines(grows(5, 1), *steps, heap, ion)
        self.assertEqual(values(lines, 5, "mem.gpu.total"), [100, 120, 20])
        self.assertEqual({x["pid"] for x in lines if x.get("counter") == "mem.gpu.total"}, {5})
        names = "mem.gpu.machine", "mem.dma_heap", "mem.ion"
        self.assertEqual([values(lines, None, x) for x in names], [[900], [8192], [4096]])

    def test_gpu_memory_reaches_the_report(self) -> None:
        self.lines(grows(5, 4096), (3, f"gpu_mem_total: gpu_id=0 pid=5 size={30 << 20}"))
        report = json.loads(self.proctape("report", "trace", "--json").stdout)
        self.assertEqual([x["peak_gpu_kb"] for x in report["processes"] if x["pid"] == 5], [30720])


class Recordings(ProgramTest):
    def test_events_move_to_the_clock_of_a_time_namespace(self) -> None:
        for offset_s in 600, -600:
            events = {TRACE_TEXT: text_of(grows(5, 1), start_s=START_S + 0.5 - offset_s)}
            frames = [Frame(0, of_processes(FakeProcess(5))), Frame(1, events)]
            path = self.scratch / "run.tar"
            write_snapshot(path, frames, ftrace="memory", boottime_offset_ns=offset_s * SECOND)
            lines = [x for x in self.export(path) if "ftrace" == x.get("source") or "event" in x]
            self.assertEqual([x["ts_ns"] for x in lines], [(2 * START_S + 1) * SECOND // 2] * 2)

    def answers(self, selection: str) -> tuple[set[int], list[int]]:
        """Process 5 is selected, and forks 6. The stranger 8 forks 9, and is killed."""
        chosen = FakeProcess(5, b"chosen", [b"chosen"], ppid=2, extra={"cgroup": b"0::/a/b\n"})
        stranger = replace(chosen, pid=8, name=b"other", arguments=[b"other"], ppid=1)
        stranger.extra = {"cgroup": b"0::/ab\n"}
        kill = sends(8, 8, FROM_KERNEL), marks(8, 8)
        steps = forks(5, 6), grows(6, 1 << 20), forks(8, 9), grows(9, 9 << 20), grows(8, 90 << 20)
        frames = [
            Frame(0, of_processes(chosen)),
            Frame(0.5, {TRACE_TEXT: text_of(*steps, *kill)}, kind="extra"),
            Frame(0.6, of_processes(replace(stranger, utime_ticks=5000)), kind="extra"),
            Frame(1, {}, ["gone proc/8"]),
        ]
        path = self.scratch / "run.tar"
        write_snapshot(path, frames, ftrace="memory", selection=selection, recorder_pid=2)
        self.proctape("check", path, "--budget", "*:rss<=5M")
        report = json.loads(self.proctape("report", path, "--json").stdout)
        return {x["pid"] for x in report["processes"]}, report["kills"]

    def test_a_selection_keeps_strangers_out_of_the_answers(self) -> None:
        expected = {"pid 5": {5}, "name cho*": {5}, "command chosen": {5, 6}, "cgroup /a": {5, 6}}
        for selection, pids in expected.items():
            with self.subTest(selection):
                self.assertEqual(self.answers(selection), (pids, []))
