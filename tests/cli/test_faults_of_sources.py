"""Each call fails in turn while cgroups, logs, tmpfs use and open files are read."""

import contextlib
import json
import os
import shutil
import subprocess
from collections.abc import Callable

from support.archives import members_of_folder, tar_of
from support.fake_cgroups import MIB, kmsg, member, oom_report, v1_files, v2_files, write_cgroup
from support.fake_proc import write_files, write_proc
from support.fake_tracefs import Kernel, format_file
from support.faults import FaultyProgram
from support.ftrace_checks import events
from support.namespace import in_pid_namespace
from support.program import RECORD, ProgramTest
from support.recording import of_type

Fact = tuple[object, ...]
FROM_FOLDERS = ["record", "--proc-root=proc", "--sys-root=sys", "--no-machine"]


def facts(json_lines: bytes) -> set[Fact]:
    """What is said of kills and of cgroups."""
    lines = [json.loads(text) for text in json_lines.splitlines()]
    keys = "type", "pid", "counter", "value", "limit_bytes"
    counters = [x for x in of_type(lines, "counter") if x["source"] == "cgroup"]
    return {tuple(map(x.get, keys)) for x in counters + of_type(lines, "kill")}


class Sources(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        write_proc(self.scratch / "proc", [member(10, "api", "/app")], uptime_s=5)

    def pipe_of(self, name: str, text: bytes) -> Callable[[], None]:
        """Gives what fills it anew."""
        os.mkfifo(self.scratch / name)
        pipe = os.open(self.scratch / name, os.O_RDWR | os.O_NONBLOCK)
        self.addCleanup(os.close, pipe)

        def refill() -> None:
            with contextlib.suppress(BlockingIOError):
                os.read(pipe, MIB)
            os.write(pipe, text)

        return refill

    def sweep(self, *options: object, refills: list[Callable[[], None]]) -> set[Fact]:
        """A failure may cost a file, but makes nothing up, and loses no kill in silence."""
        outputs = ["-q", "--count=2", "--interval=10ms", "-s", "run.tar", "--force"]
        record = FaultyProgram(self, *FROM_FOLDERS, *outputs, *options)
        export = FaultyProgram(self, "replay", "run.tar", "--format=json")

        def reset() -> None:
            for refill in refills:
                refill()

        reset()
        self.assertEqual(record.run().status, 0)
        expected = facts(export.run().stdout)
        for outcome in record.sweep(reset):
            if outcome.status != 0:
                continue
            found = facts(export.run().stdout)
            self.assertEqual({x for x in expected - found if x[0] == "kill"}, set(), outcome)
            if outcome.kind == "allocation":
                self.assertEqual({x for x in expected - found if x[2] == "cgroup.usage"}, set())
            self.assertEqual(found - expected, set(), outcome)
        return expected

    def test_version_2_and_both_logs(self) -> None:
        write_cgroup(self.scratch / "sys", "/app", v2_files(MIB, 64 * MIB))
        killer = b'earlyoom[5]: sending SIGTERM to process 12 uid 0 "job": badness 9, VmRSS 6 MiB\n'
        refills = [
            self.pipe_of("kmsg", kmsg(*oom_report(11, "worker", "/app"))),
            self.pipe_of("log", killer),
        ]
        found = self.sweep("--kernel-log=kmsg", "--killer-log=log", refills=refills)
        self.assertEqual({x[1] for x in found if x[0] == "kill"}, {11, 12})
        self.assertIn(("counter", None, "cgroup.limit", 64 * MIB, None), found)

    def test_version_1_chosen_and_redacted(self) -> None:
        for path in "/", "/app":
            write_cgroup(self.scratch / "sys", path, v1_files(MIB, 64 * MIB))
        refill = self.pipe_of("kmsg", kmsg(*oom_report(10, "api", "/app", (12, "other"))))
        found = self.sweep("--kernel-log=kmsg", "--redact", "--cgroup=/app", refills=[refill])
        self.assertIn(("kill", 10, None, None, 64 * MIB), found)

    def test_cgroups_in_an_archive(self) -> None:
        write_cgroup(self.scratch / "sys", "/app", v2_files(MIB, 64 * MIB))
        (self.scratch / "foreign.tar").write_bytes(tar_of(members_of_folder(self.scratch)))
        export = FaultyProgram(self, "replay", "foreign.tar", "--format=json")
        clean = export.run()
        self.assertIn(("counter", None, "cgroup.usage", MIB, None), facts(clean.stdout))
        for outcome in export.sweep():
            if outcome.status == 0:
                self.assertEqual(outcome.stdout, clean.stdout, outcome)

    @in_pid_namespace
    def test_tmpfs_use_and_open_files(self) -> None:
        memfd = os.memfd_create("cache")
        os.write(memfd, bytes(MIB))
        holder = subprocess.Popen(["sleep", "9999"], stdin=memfd)
        self.addCleanup(holder.wait)
        self.addCleanup(holder.kill)
        options = ["-q", "--count=2", "--interval=10ms", "--fds", "--pid", holder.pid]
        record = FaultyProgram(self, *RECORD, *options, "--no-cgroups", "-s", "run", "--force")
        export = FaultyProgram(self, "replay", "run", "--format=json")
        sizes = set()
        for outcome in record.sweep():
            lines = export.run().stdout.splitlines() if outcome.status == 0 else []
            sizes |= {json.loads(x)["value"] for x in lines if b'.memfd"' in x}
        self.assertEqual(sizes - {0}, {MIB})


class RedactedEvents(ProgramTest):
    """Here too, since only the program with faults can be given a made-up tracefs instance."""

    def test_only_the_events_of_the_sets_keep_their_fields(self) -> None:
        kernel = Kernel()
        rss_stat = format_file("rss_stat", 1, ("int member", 4, 1), ("long size", 8, 1))
        intruder = format_file("open", 2, ("char path[16]", 16, 0))
        page = kernel.page(
            10**9,
            kernel.data(kernel.record(intruder, 7, path=b"/secret")),
            kernel.data(kernel.record(rss_stat, 7, member=1, size=4096)),
        )
        settings = "free_buffer tracing_on trace_clock buffer_size_kb options/disable_on_free"
        settings += " options/overwrite options/markers events/kmem/rss_stat/enable"
        files = dict.fromkeys(settings.split(), b"")
        files["events/kmem/rss_stat/format"] = rss_stat.encode()
        files["per_cpu/cpu0/stats"] = b"entries: 0\n"
        write_proc(self.scratch / "proc", [member(7, "api", "/")])
        tracing = self.scratch / "sys/kernel/tracing"
        for options in [], ["--redact"]:
            shutil.rmtree(tracing, ignore_errors=True)
            write_files(kernel.write(tracing / "instances/prepared", [], page), files)
            words = [*FROM_FOLDERS, "--ftrace=memory", "--count=1", "-s", "run.tar", "--force"]
            self.assertEqual(FaultyProgram(self, *words, *options).run().status, 0)
            self.assertEqual(b"secret" in (self.scratch / "run.tar").read_bytes(), not options)
            self.assertEqual(len(events(self.export("run.tar"), "rss_stat")), 1)
