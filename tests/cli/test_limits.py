"""Each limit of base/input_limits.h: input at it works, and input past it is refused by name.

Every run is under a cap on memory and CPU time.
"""

import json
import re
import struct
import subprocess
import tarfile
from collections.abc import Callable
from pathlib import Path

from support.archives import Members, members_of_tar, tar_of
from support.caps import CappedTest
from support.fake_cgroups import MIB, cgroup_paths, v2_files, write_cgroup
from support.fake_proc import FakeProcess, write_proc
from support.fake_tracefs import Kernel, format_file, line
from support.made_logs import oom_report, prefixed, ps_aux
from support.namespace import in_pid_namespace
from support.program import BUILD, PROCTAPE, RECORD, TESTS, ProgramTest, values
from support.timed_snapshot import Recording
from support.trace_files import TraceDat

UNITS = {"KIB": 2**10, "MIB": 2**20, "GIB": 2**30, "": 1}
SMALL_PROGRAM = BUILD / "tests/unit/faults/proctape_with_small_limits"
TRACEFS = "sys/kernel/tracing/"
PROCESS = [("proc/7/stat", FakeProcess(7).stat())]
TICK = format_file("tick", 1, ("int count", 4, 1))


def read_limits(header: Path) -> dict[str, int]:
    found = re.findall(r"#define LIMIT_(\w+) \(?(\d+)(?: \* (\w+))?", header.read_text())
    return {name: int(number) * UNITS[unit] for name, number, unit in found}


LIMITS = read_limits(TESTS.parent / "base/input_limits.h")
SMALL = read_limits(TESTS / "unit/faults/small_limits.h")


def mappings(count: int) -> bytes:
    text = b"%x000-%x000 rw-p 0 00:00 0\nPss: 4 kB\n"
    return b"".join(text % (i + 1, i + 2) for i in range(count))


def tracefs(*formats: str, kernel: Kernel = Kernel(), cpus: int = 1) -> Members:
    page = kernel.page(1, kernel.data(kernel.record(formats[0], 7)))
    members = [("events/header_page", kernel.header_page().encode())]
    members += [(f"events/a/e{i}/format", text.encode()) for i, text in enumerate(formats)]
    members += [(f"per_cpu/cpu{cpu}/trace_pipe_raw", page) for cpu in range(cpus)]
    return [(TRACEFS + path, content) for path, content in members]


class Manual(ProgramTest):
    def test_the_table_has_every_limit_with_its_value(self) -> None:
        page = (TESTS.parent / "docs/robustness.md").read_text()
        rows = re.findall(r"^\| `([A-Z_]+)` \| ([\d,]+) ?(\w*) \|", page, re.MULTILINE)
        stated = {name: int(n.replace(",", "")) * UNITS[unit.upper()] for name, n, unit in rows}
        self.assertEqual(stated, LIMITS)

    def test_every_limit_is_tried_here(self) -> None:
        named = set(re.findall(r'"([A-Z_]+)"', Path(__file__).read_text()))
        self.assertEqual(set(LIMITS) - named, set())


class LimitTest(CappedTest):
    def replay(self, *inputs: bytes, program: Path | str = PROCTAPE) -> tuple[int, str]:
        paths = [self.scratch / f"input{i}" for i in range(len(inputs))]
        for path, content in zip(paths, inputs):
            path.write_bytes(content)
        done = self.run_capped(program, "replay", *paths, "-o", "/dev/null")
        return done.returncode, done.stderr.decode()

    def assert_limit(
        self, name: str, make: Callable[[int], Members], words: str, status: int = 3
    ) -> None:
        """A status of 0 is for a limit that costs only the file or line that passes it."""
        most, program = (SMALL[name], SMALL_PROGRAM) if name in SMALL else (LIMITS[name], PROCTAPE)
        self.assertEqual(self.replay(tar_of(make(most)), program=program), (0, ""))
        outcome, message = self.replay(tar_of(make(most + 1)), program=program)
        self.assertEqual(outcome, status, message)
        self.assertRegex(message, words.format(most))

    def snapshot(self, name: str = "run.tar", processes: list[FakeProcess] | None = None) -> bytes:
        root = write_proc(self.scratch / "proc", processes or [FakeProcess(7)])
        self.proctape("record", "--proc-root", root, "--count=1", "-s", name)
        return (self.scratch / name).read_bytes()


class Caps(LimitTest):
    def test_the_cap_on_memory_stops_a_job_that_needs_more(self) -> None:
        folder = write_proc(
            self.scratch / "p", [FakeProcess(7, extra={"smaps": mappings(2**18)})]
        )
        self.assertEqual(self.run_capped(PROCTAPE, "replay", folder, "-o", "a").returncode, 0)
        self.cap_mib = 32
        self.assertNotEqual(self.run_capped(PROCTAPE, "replay", folder, "-o", "b").returncode, 0)


class Recorded(LimitTest):
    def record(self, *options: str) -> str:
        command = [*RECORD, "--count=1", "-s", "run.tar", "--force", *options]
        done = self.run_capped(SMALL_PROGRAM, *command)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stderr.decode()

    def test_cgroups_past_the_limit_are_left_out(self) -> None:
        write_proc(self.scratch / "proc", [FakeProcess(7)])
        most = SMALL["CGROUPS"] - 1  # the top is one
        for count in most, most + 1:
            for number in range(count):
                write_cgroup(self.scratch / "sys", f"/{number}", v2_files(MIB))
            message = self.record("--proc-root=proc", "--sys-root=sys")
            self.assertEqual("cgroups; the rest were left out" in message, count > most)
            self.assertEqual(len(cgroup_paths(self.export("run.tar"))), most)

    @in_pid_namespace
    def test_a_long_list_of_mounts_costs_only_the_use_of_tmpfs(self) -> None:
        folder = self.scratch.joinpath(*["x" * 250] * 15)
        folder.mkdir(parents=True)
        for size, is_over in (0, False), (SMALL["MOUNTINFO_BYTES"], True):
            while not folder.is_mount() or len(Path("/proc/1/mountinfo").read_bytes()) <= size:
                subprocess.run(
                    ["mount", "-t", "tmpfs", "-o", "size=1M", "none", folder], check=True
                )
                self.addCleanup(subprocess.run, ["umount", folder], check=True)
            self.assertEqual("list of mounts was larger than the limit" in self.record(), is_over)
            paths = [path for path, _ in members_of_tar((self.scratch / "run.tar").read_bytes())]
            self.assertEqual("proctape/000000/measured/tmpfs" in paths, not is_over)
            self.assertIn("proctape/000000/proc/1/status", paths)


class Sizes(LimitTest):
    def test_an_entry_is_refused_from_its_header(self) -> None:
        """The archive ends with the header, so none of the file can have been read."""
        manifest = tar_of(members_of_tar(self.snapshot())[:1]).rstrip(b"\0")
        manifest += bytes(-len(manifest) % 512)
        for path, name, shown in [
            ("000000/proc/7/stat", "SMALL_FILE_BYTES", "64(.0)? KiB"),
            ("000000/proc/7/status", "STATUS_BYTES", "4(.0)? MiB"),
            ("000000/proc/7/cmdline", "CMDLINE_BYTES", "8(.0)? MiB"),
            ("000000/proc/stat", "TABLE_FILE_BYTES", "4(.0)? MiB"),
            ("000000/proc/7/smaps", "SMAPS_BYTES", "1(.0)? GiB"),
            (f"000000/{TRACEFS}trace", "FTRACE_CHUNK_BYTES", "64(.0)? MiB"),
            ("000000/frame", "FRAME_ENTRY_BYTES", "256(.0)? MiB"),
            ("manifest", "MANIFEST_BYTES", "64(.0)? KiB"),
        ]:
            header = tarfile.TarInfo("proctape/" + path)
            for header.size in [LIMITS[name] + 1, 4 * 2**30]:
                status, message = self.replay(
                    (b"" if path == "manifest" else manifest) + header.tobuf()
                )
                self.assertEqual(status, 3, path)
                self.assertRegex(message, f"{path} is larger than the limit of {shown}")

    def test_a_recording_leaves_out_only_the_oversized_file(self) -> None:
        large = FakeProcess(7, arguments=[b"x" * LIMITS["CMDLINE_BYTES"]])
        self.snapshot(processes=[large])
        self.assertRegex(self.proctape("replay", "run.tar").stderr, b"cmdline: .*limit of 8")
        self.assertEqual(values(self.export("run.tar"), 7, "mem.rss"), [large.rss_kb * 1024])

    def test_a_status_with_65536_groups(self) -> None:
        process = FakeProcess(7)
        groups = b"Groups:\t" + b"4000000000 " * 65536 + b"\nNSpid:"
        process.extra["status"] = process.status().replace(b"NSpid:", groups).ljust(722_000, b"\n")
        self.snapshot(processes=[process])
        self.assertEqual(values(self.export("run.tar"), 7, "mem.rss.anon"), [1000 * 1024])

    def test_262144_mappings(self) -> None:
        root = write_proc(
            self.scratch / "proc", [FakeProcess(7, extra={"smaps": mappings(2**18)})]
        )
        self.proctape("record", "--proc-root", root, "--count=1", "--maps=worker", "-s", "run.tar")
        rows = self.proctape("replay", "run.tar", "--format=csv").stdout.decode().splitlines()
        (pss,) = [row for row in rows if ",mem.smaps.pss," in row]
        self.assertIn(str(2**18 * 4096), pss.split(","))

    def test_a_frame(self) -> None:
        large = self.snapshot(processes=[FakeProcess(7, arguments=[b"x" * SMALL["FRAME_BYTES"]])])
        self.assertEqual(self.replay(large), (0, ""))
        status, message = self.replay(large, program=SMALL_PROGRAM)
        self.assertEqual(status, 3)
        self.assertRegex(message, r"frame 0 is larger than the limit of 1(.0)? MiB")

    def test_the_ftrace_data_of_a_frame(self) -> None:
        table = (TRACEFS + "saved_tgids", b"7 7\n" * (SMALL["FRAME_FTRACE_BYTES"] // 4))
        self.assertEqual(self.replay(tar_of([*tracefs(TICK), table])), (0, ""))
        status, message = self.replay(tar_of([*tracefs(TICK), table]), program=SMALL_PROGRAM)
        self.assertEqual(status, 3)
        self.assertIn("over 1 MiB of ftrace data", message)

    def test_the_zstd_window(self) -> None:
        def compressed(log: int) -> bytes:
            command = ["zstd", "-1", f"--zstd=wlog={log}"]
            return subprocess.check_output(command, input=tar_of(PROCESS))

        self.assertEqual(self.replay(compressed(LIMITS["ZSTD_WINDOW_LOG"])), (0, ""))
        status, message = self.replay(compressed(LIMITS["ZSTD_WINDOW_LOG"] + 1))
        self.assertEqual(status, 3)
        self.assertRegex(message, "zstd window past the limit of 128")

    def test_sparse_holes(self) -> None:
        root = write_proc(self.scratch / "proc", [FakeProcess(7)])
        with open(root / "7/smaps", "wb") as smaps:
            smaps.truncate(LIMITS["SPARSE_BYTES"] + 4096)
        archive = subprocess.check_output(["tar", "-cS", "proc"], cwd=self.scratch)
        if len(archive) > LIMITS["SPARSE_BYTES"]:
            self.skipTest("this file system has no sparse files")
        status, message = self.replay(archive)
        self.assertEqual(status, 3)
        self.assertRegex(message, "holes past the limit of 64")

    def test_a_page(self) -> None:
        self.assert_limit(
            "FTRACE_PAGE_BYTES",
            lambda size: tracefs(TICK, kernel=Kernel(page_bytes=size)),
            "header_page",
        )

    def test_a_line(self) -> None:
        def trace(size: int) -> Members:
            marker = line("app", 7, 1, "tracing_mark_write: ").rstrip("\n")
            return [("trace", (marker + "ok\n" + marker.ljust(size, "x") + "\n").encode())]

        self.assert_limit("TRACE_LINE_BYTES", trace, "1 bad trace line", status=0)


class LogsAndSavedTraces(LimitTest):
    KILL = "Out of memory: Killed process {} (hog) total-vm:9kB, anon-rss:8kB, file-rss:0kB\n"

    def report(self, text: str, program: Path | str = SMALL_PROGRAM) -> tuple[list[int], int, str]:
        """The victims, the number of processes and the warnings."""
        done = self.run_capped(program, "report", "--json", "-", input=text.encode())
        self.assertEqual(done.returncode, 0, done.stderr)
        report = json.loads(done.stdout)
        return [x["pid"] for x in report["kills"]], len(report["processes"]), done.stderr.decode()

    def test_a_line_of_a_log_loses_only_its_end(self) -> None:
        for size, victims in (LIMITS["LOG_LINE_BYTES"] - 99, [1, 2]), (2**23, [2]):
            log = "x" * size + " " + self.KILL.format(1) + self.KILL.format(2)
            self.assertEqual(self.report(log, PROCTAPE), (victims, 0, ""))

    def test_a_long_report_keeps_its_victim(self) -> None:
        def log(size: int) -> str:
            lines = oom_report(31, "hog")
            return prefixed("", lines[:-3] + lines[-4:-3] * (size // len(lines[-4])) + lines[-3:])

        self.assertEqual(self.report(log(SMALL["KILL_REPORT_BYTES"] // 3)), ([31], 2, ""))
        victims, processes, warning = self.report(log(SMALL["KILL_REPORT_BYTES"]))
        self.assertEqual((victims, processes), ([31], 1))
        self.assertRegex(warning, "too long for the limit of 64(.0)? KiB")

    def test_reports_of_kills(self) -> None:
        self.assert_limit(
            "KILL_REPORTS",
            lambda n: [("dmesg", "".join(map(self.KILL.format, range(1, n + 1))).encode())],
            "limit of {} reports",
        )

    def test_a_sample(self) -> None:
        def log(size: int) -> bytes:
            return ps_aux(*[(pid, 9, "a " + "x" * (size // 8)) for pid in range(1, 9)]).encode()

        most = SMALL["LOG_SAMPLE_BYTES"]
        self.assertEqual(self.replay(log(most - 2048), program=SMALL_PROGRAM), (0, ""))
        status, message = self.replay(log(most), program=SMALL_PROGRAM)
        self.assertEqual(status, 3)
        self.assertIn(f"one sample is larger than the limit of {most} bytes", message)

    def test_a_systrace_in_json(self) -> None:
        trace = json.dumps({"systemTraceEvents": line("app", 7, 1, "tick: n=1")}).encode()
        trace = trace.ljust(SMALL["SYSTRACE_JSON_BYTES"])
        self.assertEqual(self.replay(trace, program=SMALL_PROGRAM), (0, ""))
        status, message = self.replay(trace + b" ", program=SMALL_PROGRAM)
        self.assertEqual(status, 3)
        self.assertRegex(message, "larger than the limit of 1(.0)? MiB for JSON")

    def test_a_chunk_of_a_trace_dat_is_refused_from_its_header(self) -> None:
        dat = TraceDat.of_tracefs(TESTS / "fixtures/ftrace/amd64-6.1")
        file = dat.version_7_zlib()
        plain_size = struct.pack("<I", len(dat.parts()[0]))
        for more, words in (0, "is damaged"), (1, "larger than the limit of 64(.0)? MiB"):
            claimed = struct.pack("<I", LIMITS["TRACE_TABLES_BYTES"] + more)
            status, message = self.replay(file.replace(plain_size, claimed, 1))
            self.assertEqual(status, 3)
            self.assertRegex(message, words)


class Counts(LimitTest):
    def test_processes(self) -> None:
        self.assert_limit(
            "PROCESSES",
            lambda n: [(f"proc/{i + 1}/stat", FakeProcess(i + 1).stat()) for i in range(n)],
            "more than {} processes",
        )

    def test_cgroups(self) -> None:
        """A frame may bring a whole new set beside the old one."""
        for more, status in (0, 0), (1, 3):
            numbers = range(1, 2 * SMALL["CGROUPS"] + more + 1)
            files = {f"cgroup/{n}/path": b"/%d\n" % n for n in numbers}
            path = Recording([files]).write(self.scratch / "run.tar")
            outcome, message = self.replay(path.read_bytes(), program=SMALL_PROGRAM)
            self.assertEqual(outcome, status, message)
        self.assertIn(f"more than {SMALL['CGROUPS']} cgroups", message)

    def test_tasks_past_the_limit_lose_no_event(self) -> None:
        pids = range(1, 2 * LIMITS["TRACKED_TASKS"] + 9)
        text = "".join(line("app", pid, pid, "tick: n=1") for pid in pids)
        done = self.run_capped(PROCTAPE, "replay", "-", "--format=json", input=text.encode())
        self.assertEqual((done.returncode, done.stdout.count(b'"tick"')), (0, len(pids)))

    def test_threads(self) -> None:
        self.assert_limit(
            "THREADS",
            lambda n: PROCESS + [(f"proc/7/task/{i + 7}/comm", b"t\n") for i in range(n)],
            "more than {} threads",
        )

    def test_descriptors(self) -> None:
        self.assert_limit(
            "DESCRIPTORS",
            lambda n: PROCESS + [(f"proc/7/fd/{i}", b"/dev/null") for i in range(n)],
            "more than {} descriptors",
        )

    def test_mappings(self) -> None:
        self.assert_limit(
            "MAPPINGS", lambda n: [*PROCESS, ("proc/7/smaps", mappings(n))], "more than {} mappings"
        )

    def test_cpus(self) -> None:
        path = "sys/devices/system/cpu/cpu{}/cpufreq/scaling_available_frequencies"
        self.assert_limit("CPUS", lambda n: [*PROCESS, (path.format(n - 1), b"1\n")], "{} CPUs")
        self.assert_limit("CPUS", lambda n: tracefs(TICK, cpus=n), "{} CPUs")

    def test_frequencies(self) -> None:
        def times(count: int) -> Members:
            text = b"".join(b"%d 0\n" % (i + 1) for i in range(count))
            return [*PROCESS, ("proc/7/time_in_state", text)]

        self.assert_limit("FREQUENCIES", times, "more than {} frequencies")

    def test_namespace_levels(self) -> None:
        self.assert_limit(
            "NAMESPACE_LEVELS",
            lambda n: [
                *PROCESS,
                ("proc/7/status", FakeProcess(7, inner_pids=[1] * (n - 1)).status()),
            ],
            "more levels than the kernel has",
            status=0,
        )

    def test_event_types(self) -> None:
        self.assert_limit(
            "EVENT_TYPES",
            lambda n: tracefs(*[format_file(f"e{i}", i + 1) for i in range(n)]),
            "over {} event formats",
        )

    def test_event_fields(self) -> None:
        def event(count: int) -> Members:
            return tracefs(format_file("e", 1, *[(f"int f{i}", 4, 1) for i in range(count - 4)]))

        self.assert_limit("EVENT_FIELDS", event, "LIMIT_EVENT_FIELDS", status=0)

    def test_spooled_files(self) -> None:
        self.assert_limit(
            "SPOOLED_FILES",
            lambda n: [(f"{i}/proc/7/stat", PROCESS[0][1]) for i in range(n)],
            "limit of {} files",
        )

    def test_foreign_traces(self) -> None:
        self.assert_limit(
            "FOREIGN_TRACES",
            lambda n: [
                (f"{i}/trace", line("app", 7, i + 1, "tick: n=1").encode()) for i in range(n)
            ],
            "limit of {} ftrace traces",
        )

    def test_snapshots(self) -> None:
        snapshots = [self.snapshot(f"{i}.tar") for i in range(SMALL["SNAPSHOTS"] + 1)]
        self.assertEqual(self.replay(*snapshots[:-1], program=SMALL_PROGRAM)[0], 0)
        status, message = self.replay(*snapshots, program=SMALL_PROGRAM)
        self.assertEqual(status, 3)
        self.assertIn(f"limit of {SMALL['SNAPSHOTS']} snapshots", message)

    def test_the_time_in_state_cache(self) -> None:
        most = LIMITS["TIME_IN_STATE_CACHE"]
        done = self.proctape("record", "--time-in-state-cache", most + 1, status=2)
        self.assertIn(str(most).encode(), done.stderr)

    def test_pending_events_are_let_through_and_not_lost(self) -> None:
        sizes = [4096 * (i + 1) for i in range(3 * SMALL["PENDING_EVENTS"])]
        text = "".join(line("app", 7, size, f"rss_stat: member=1 size={size}B") for size in sizes)
        done = self.run_capped(SMALL_PROGRAM, "replay", "-", "--format=csv", input=text.encode())
        rows = done.stdout.decode().splitlines()
        column = rows[0].split(",").index("value")
        anon = [int(row.split(",")[column]) for row in rows if ",mem.rss.anon," in row]
        self.assertEqual(anon, sizes)
