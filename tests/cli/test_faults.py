"""Each allocation, open, read and write fails in turn. Sanitizers watch for crashes and leaks."""

import json
import shutil
from pathlib import Path

from support.archives import members_of_folder, tar_of
from support.fake_proc import FakeProcess, write_files, write_proc
from support.fake_tracefs import Kernel, format_file, line
from support.faults import FaultyProgram, Outcome
from support.ftrace_checks import events
from support.namespace import in_pid_namespace
from support.program import RECORD, ProgramTest
from support.recording import Puppet

EVERYTHING = "--threads --fds --gpu --time-in-state --pss all --maps worker --pss-budget 1h".split()
SMAPS = b"1000-3000 rw-p 00000000 00:00 0    [heap]\nRss: 8 kB\nPss: 4 kB\n"
RSS_STAT = format_file("rss_stat", 1, ("int member", 4, 1), ("long size", 8, 1))
DMABUF = b"pos:\t0\nino:\t5\nsize:\t4096\nexp_name:\tsystem\n"


def write_machine(folder: Path, anon_kb: int = 1000) -> None:
    worker = FakeProcess(7, threads=2, inner_pids=[1], anon_kb=anon_kb)
    worker.extra = {
        "cgroup": b"0::/work\n",
        "smaps": SMAPS,
        "smaps_rollup": SMAPS,
        "fdinfo/3": DMABUF,
        "task/8/stat": FakeProcess(8).stat(),
        "task/8/status": FakeProcess(8, tgid=7).status(),
        "task/8/time_in_state": b"cpu0\n300000 5\n",
    }
    root = write_proc(folder / "proc", [worker], uptime_s=anon_kb / 10)
    (root / "7/fd").mkdir()
    (root / "7/fd/3").symlink_to("/dmabuf:buffer")
    write_files(root, {"meminfo": b"MemTotal: 9000 kB\n", "stat": b"cpu  1 2 3 4\ncpu0 1 2 3 4\n"})
    cpu = {"possible": b"0\n", "cpu0/cpufreq/scaling_available_frequencies": b"300000 \n"}
    write_files(folder / "sys/devices/system/cpu", cpu)


def rss_page(kernel: Kernel, lost: int | None = None) -> bytes:
    record = kernel.record(RSS_STAT, 7, member=1, size=4096)
    return kernel.page(10**9, kernel.data(record), lost=lost)


def write_tracefs(folder: Path) -> None:
    """One instance, prepared for the program's mkdir, with one rss_stat event waiting in it."""
    kernel = Kernel()
    settings = "free_buffer tracing_on trace_clock buffer_size_kb options/disable_on_free"
    settings += " options/overwrite events/kmem/rss_stat/enable"
    files = dict.fromkeys(settings.split(), b"")
    files["events/kmem/rss_stat/format"] = RSS_STAT.encode()
    files["per_cpu/cpu0/stats"] = b"entries: 0\noverrun: 0\n"
    shutil.rmtree(folder, ignore_errors=True)
    write_files(kernel.write(folder / "instances/prepared", [], rss_page(kernel)), files)


def untimed(json_lines: bytes) -> list[dict[str, object]]:
    lines = [json.loads(text) for text in json_lines.splitlines()]
    return [
        {**x, "ts_ns": 0} for x in lines if x["type"] not in ("sample", "manifest", "recording")
    ]


class Recording(ProgramTest):
    def sweep(self, snapshot: str, *options: object, is_steady: bool = True) -> None:
        out = self.scratch / "out"
        record = FaultyProgram(
            self, *RECORD, "-q", "--count=2", "--interval=10ms", "-o", "out/live", *options
        )
        replay = FaultyProgram(self, "replay", snapshot)
        export = FaultyProgram(self, "replay", snapshot, "--format=json")

        def reset() -> None:
            shutil.rmtree(out, ignore_errors=True)
            out.mkdir()
            if "--ftrace=memory" in options:
                write_tracefs(self.scratch / "sys/kernel/tracing")

        reset()
        clean = record.run()
        self.assertEqual(clean.status, 0, clean)
        expected = untimed(export.run().stdout)
        self.assertIn("mem.rss", [x.get("counter") for x in expected])
        for outcome in record.sweep(reset):
            live = (out / "live").read_bytes() if (out / "live").exists() else b""
            if not (self.scratch / snapshot).exists():
                self.assertEqual((outcome.status, live), (3, b""), outcome)
                continue
            again = replay.run()
            self.assertEqual((again.status, again.stdout[: len(live)]), (0, live), outcome)
            if outcome.status == 0:
                self.assertEqual(again.stdout, live, outcome)
            if outcome.status == 0 and not outcome.warns_beyond(clean):
                lines = untimed(export.run().stdout)
                self.assertEqual(events(lines, "rss_stat"), events(expected, "rss_stat"), outcome)
                if is_steady:
                    self.assertEqual(lines, expected, outcome)

    def test_a_folder_with_every_option(self) -> None:
        write_machine(self.scratch)
        roots = ["--proc-root=proc", "--sys-root=sys"]
        self.sweep("out/run.tar.zst", "-s", "out/run.tar.zst", "--sync", *roots, *EVERYTHING)

    def test_redacted_segments(self) -> None:
        write_proc(self.scratch / "proc", [FakeProcess(7)])
        options = ["--proc-root=proc", "--redact", "--name=worker", "--keep=1h", "--no-machine"]
        self.sweep("out/run.000001.tar", "-s", "out/run.tar", *options)

    def test_ftrace(self) -> None:
        write_proc(self.scratch / "proc", [FakeProcess(7)])
        options = ["--proc-root=proc", "--sys-root=sys", "--ftrace=memory", "--no-machine"]
        self.sweep("out/run.tar", "-s", "out/run.tar", *options, is_steady=False)
        self.assertEqual(len(events(self.export("out/run.tar"), "rss_stat")), 1)

    @in_pid_namespace
    def test_the_live_proc(self) -> None:
        options = ["--pid", Puppet(self).pid, "--no-machine"]
        self.sweep("out/run.tar", "-s", "out/run.tar", *options, is_steady=False)


class Reading(ProgramTest):
    def record(self) -> str:
        write_machine(self.scratch)
        options = ["--proc-root=proc", "--sys-root=sys", "--count=2", "--interval=10ms"]
        self.proctape("record", "-s", "run.tar.zst", "-o", "live", *options, *EVERYTHING)
        return "run.tar.zst"

    def sweep(self, *arguments: object, is_stream: bool = False) -> None:
        program = FaultyProgram(self, *arguments, "-q")
        clean = program.run()
        self.assertEqual((clean.status, clean.errors), (0, []))
        self.assertTrue(clean.stdout)
        for outcome in program.sweep():
            self.assert_honest(outcome, clean)
            if is_stream:
                self.assertTrue(clean.stdout.startswith(outcome.stdout), outcome)

    def assert_honest(self, outcome: Outcome, clean: Outcome) -> None:
        if outcome.status == 0 and not outcome.warns_beyond(clean):
            self.assertEqual(outcome.stdout, clean.stdout, outcome)

    def test_perfetto(self) -> None:
        self.sweep("replay", self.record(), "--verify", is_stream=True)

    def test_json(self) -> None:
        self.sweep("replay", self.record(), "--format=json", is_stream=True)

    def test_csv(self) -> None:
        self.sweep("replay", self.record(), "--format=csv", is_stream=True)

    def test_atrace_json(self) -> None:
        self.sweep("replay", self.record(), "--format=atrace-json")

    def test_report(self) -> None:
        self.sweep("report", self.record(), "--html=report.html")

    def test_top(self) -> None:
        self.sweep("top", self.record(), "--batch", "--at=0s", "--group=cgroup", "--all")

    def test_top_live(self) -> None:
        write_machine(self.scratch)
        options = ["--proc-root=proc", "--interval=10ms", "--no-kernel-log"]
        for outcome in FaultyProgram(self, "top", "--batch", *options).sweep():
            if outcome.status == 0:
                self.assertIn(b"COMMAND", outcome.stdout, outcome)

    def test_diff_of_folders(self) -> None:
        for name, anon_kb in [("before", 1000), ("after", 2000)]:
            write_proc(self.scratch / name, [FakeProcess(7, anon_kb=anon_kb)])
        self.sweep("diff", "before", "after")

    def test_check(self) -> None:
        self.sweep("check", write_proc(self.scratch / "proc", [FakeProcess(7)]), "-b", "*:rss<=1G")

    def test_extract(self) -> None:
        program = FaultyProgram(self, "extract", self.record(), "--frame=1", "-C", "out", "-q")
        self.assertEqual(program.run().status, 0)
        expected = members_of_folder(self.scratch / "out")
        for outcome in program.sweep(lambda: shutil.rmtree(self.scratch / "out", True)):
            if outcome.status == 0:
                self.assertEqual(members_of_folder(self.scratch / "out"), expected, outcome)

    def write_traces(self) -> str:
        """Somebody's archive of /proc, ftrace pages and a text trace."""
        kernel, tree = Kernel(), self.scratch / "tree"
        kernel.write(tree / "sys/kernel/tracing", [RSS_STAT], rss_page(kernel, lost=3))
        write_proc(tree / "proc", [FakeProcess(7)], uptime_s=0.5)
        events = [
            "task_newtask: pid=9 comm=child clone_flags=11 oom_score_adj=0",
            "rss_stat: mm_id=5 curr=1 member=1 size=8192B",
            "mark_victim: pid=9",
            "custom: size=1",
        ]
        text = "".join(line("worker", 7, 2 + i, event) for i, event in enumerate(events))
        (self.scratch / "trace.txt").write_text(text)
        (self.scratch / "tree.tgz").write_bytes(tar_of(members_of_folder(tree), "gz"))
        return "tree.tgz"

    def test_foreign_ftrace_to_perfetto(self) -> None:
        self.sweep("replay", self.write_traces(), "trace.txt")

    def test_foreign_ftrace_to_a_report(self) -> None:
        self.sweep("report", self.write_traces(), "trace.txt", "--json")
