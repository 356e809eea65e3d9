"""Traces as trace-cmd, systrace and atrace save them. Each holds the events of a real kernel."""

import gzip
import json
import re
import subprocess
import zlib
from typing import Any

from support.archives import tar_of, zip_of
from support.fake_proc import FakeProcess
from support.ftrace_checks import as_in_text, events
from support.program import TESTS, Line, ProgramTest
from support.trace_files import TraceDat, old_systrace_page, systrace_page

PAGES = TESTS / "fixtures/ftrace/amd64-6.1"
TEXT = gzip.open(TESTS / "fixtures/ftrace/amd64-6.1.txt.gz").read()
GROWTH = b"""# tracer: nop
    RenderThread-702   [001] .... 100.000100: rss_stat: member=1 size=8192B
    RenderThread-702   [001] .... 100.000200: rss_stat: member=1 size=16384B
"""
PROCESS_DUMP = b"""PROCESS DUMP
USER   PID  PPID  VSZ  RSS WCHAN  PC S NAME         COMM
u0_a1  700     1 1000  100 0       0 S com.example  example
USER   PID   TID CMD
u0_a1  700   700 example
u0_a1  700   702 RenderThread
"""


class TraceFileTest(ProgramTest):
    def lines_of(self, content: bytes) -> list[Line]:
        """What a file gives, with no warning; and the same through a pipe, compressed."""
        (self.scratch / "input").write_bytes(content)
        done = self.proctape("replay", "input", "--format=json", "-q")
        self.assertEqual(done.stderr, b"")
        piped = self.proctape("replay", "-", "--format=json", input=gzip.compress(content, 1))
        self.assertEqual(piped.stdout, done.stdout)
        return [json.loads(line) for line in done.stdout.splitlines()]

    def assert_refused(self, content: bytes, words: str) -> list[Line]:
        done = self.proctape("replay", "-", "--format=json", input=content, status=3)
        self.assertIn(words, done.stderr.decode())
        return [json.loads(line) for line in done.stdout.splitlines()]


class TraceCmd(TraceFileTest):
    def setUp(self) -> None:
        super().setUp()
        self.dat = TraceDat.of_tracefs(PAGES)
        self.expected = as_in_text(self.lines_of(TEXT))

    def trace_cmd(self, *words: str) -> bytes:
        (self.scratch / "trace.dat").write_bytes(self.dat.version_6())
        done = subprocess.run(["trace-cmd", *words], cwd=self.scratch, capture_output=True)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def converted(self, compression: str) -> bytes:
        self.trace_cmd("convert", "--file-version=7", f"--compression={compression}", "-o", "7.dat")
        return (self.scratch / "7.dat").read_bytes()

    def move_cpu_1_to_an_instance(self) -> None:
        self.dat.instances["mine"] = {1: self.dat.instances[""].pop(1)}

    def test_each_version_gives_the_events_of_the_kernels_text(self) -> None:
        for has_instance in False, True:
            if has_instance:
                self.move_cpu_1_to_an_instance()
            files = {"6": self.dat.version_6(), "zlib": self.dat.version_7_zlib()}
            files |= {name: self.converted(name) for name in ["none", "zstd"]}
            for name, content in files.items():
                with self.subTest(name, has_instance=has_instance):
                    self.assertEqual(as_in_text(self.lines_of(content)), self.expected)

    def test_the_byte_order_of_the_container(self) -> None:
        self.dat.order = ">"
        for content in self.dat.version_6(), self.dat.version_7_zlib():
            self.assertEqual(as_in_text(self.lines_of(content)), self.expected)

    def test_its_report_gives_them_too(self) -> None:
        def comparable(found: list[tuple[Any, ...]], plugins: bool) -> list[tuple[Any, ...]]:
            """The plugin drops the mark of preemption, and its table swaps Z and X."""
            states = {"R+": "R", "Z": "X"} if plugins else {}
            kept = []
            for *event, fields in found:
                if fields and "prev_state" in fields:
                    state = fields["prev_state"]
                    fields = fields | {"prev_state": states.get(state, state)}
                if event[-1].startswith("sched_") or event[-1] in ("rss_stat", "print"):
                    kept.append((*event, fields))
                else:
                    kept.append((*event, None))
            return kept

        self.move_cpu_1_to_an_instance()
        for options in [], ["-N"], ["-t"]:
            with self.subTest(options):
                found = as_in_text(self.lines_of(self.trace_cmd("report", *options)))
                plugins = options != ["-N"]
                self.assertEqual(comparable(found, plugins), comparable(self.expected, plugins))

    def test_dropped_events_are_counted(self) -> None:
        text = b"version = 6\nCPU 1 is empty\ncpus=2\nCPU:0 [57 EVENTS DROPPED]\n"
        text += b"mine: CPU:0 [3 EVENTS DROPPED]\n"
        text += b"  sh-7  [000]  1.5: sched_wakeup:         a:b:9 [120] success=1 CPU:003\n"
        done = self.proctape("replay", "-", "--format=json", input=text)
        self.assertRegex(done.stderr, rb"\b60\b")
        (event,) = events([json.loads(line) for line in done.stdout.splitlines()], "sched_wakeup")
        fields = {"comm": "a:b", "pid": 9, "prio": 120, "success": 1, "target_cpu": 3}
        self.assertEqual(event["fields"], fields)

    def test_a_cut_file_gives_its_whole_pages(self) -> None:
        found = as_in_text(self.assert_refused(self.dat.version_6()[:-5000], "cut short"))
        self.assertEqual(found, self.expected[: len(found)])
        self.assertTrue(len(self.expected) / 2 < len(found) < len(self.expected))

    def test_damage_is_named(self) -> None:
        packed = self.dat.version_7_zlib()
        self.assert_refused(packed[: len(packed) // 2], "cut short")
        self.assert_refused(packed[:90] + b"\xff" * 9 + packed[99:], "bad zlib data")
        self.assert_refused(self.dat.version_7_zlib(loops=True), "overlap")
        self.assert_refused(packed.replace(b"tracing7", b"tracing8"), "version 8")
        self.assert_refused(packed.replace(b"zlib", b"lzma"), "compressed with lzma")
        latency = self.dat.version_6().replace(b"flyrecord", b"latency  ")
        self.assert_refused(latency, "latency tracer")


class Packed(TraceFileTest):
    JSON = json.dumps({"traceEvents": [], "systemTraceEvents": GROWTH.decode()}).encode()

    def test_an_archive_gives_what_its_trace_does(self) -> None:
        for name, content in [
            ("out/trace.dat", TraceDat.of_tracefs(PAGES).version_6()),
            ("a.html", systrace_page(GROWTH)),
            ("a.json", self.JSON),
            ("a.trace", b"TRACE:\n" + zlib.compress(GROWTH)),
        ]:
            expected = self.lines_of(content)
            self.assertTrue(events(expected, "rss_stat"))
            members = [("README.txt", b"See"), (name, content), ("z.json", b"{}")]
            for archive in tar_of(members), zip_of(members):
                self.assertEqual(self.lines_of(archive), expected, name)

    def test_one_beside_proc_files_is_named(self) -> None:
        process = ("proc/7/stat", FakeProcess(7).stat())
        for member, is_named in [
            (("run.dat", TraceDat.of_tracefs(PAGES).version_6()), True),
            (("out/trace.html", systrace_page(GROWTH)), True),
            (("other.dat", b"no trace"), False),
            (("cut.dat", gzip.compress(GROWTH)[:30]), False),
        ]:
            for members in [member, process], [process, member]:
                done = self.proctape("report", "--json", "-", input=tar_of(members))
                self.assertEqual([x["pid"] for x in json.loads(done.stdout)["processes"]], [7])
                self.assertEqual(f"{member[0]} is not read".encode() in done.stderr, is_named)

    def test_one_in_a_folder_is_read_alone_and_named_beside_proc_files(self) -> None:
        folder = self.scratch / "attached"
        folder.mkdir()
        content = TraceDat.of_tracefs(PAGES).version_6()
        (folder / "run.dat").write_bytes(content)
        done = self.proctape("replay", folder, "--format=json", "-q")
        self.assertEqual(list(map(json.loads, done.stdout.splitlines())), self.lines_of(content))
        (folder / "proc/7").mkdir(parents=True)
        (folder / "proc/7/stat").write_bytes(FakeProcess(7).stat())
        self.assertIn(b"run.dat is not read", self.proctape("report", folder).stderr)

    def test_a_log_beside_it_is_read_and_other_traces_are_named(self) -> None:
        kill = b"[  100.000300] Out of memory: Killed process 31 (hog) total-vm:9kB\n"
        members = [("a.json", b'{"traceEvents":[]}'), ("b.json", self.JSON), ("c.json", self.JSON)]
        (self.scratch / "input").write_bytes(tar_of([*members, ("oom.log", kill)]))
        for window in [], ["--to=kill"]:
            done = self.proctape("report", "--json", "input", *window)
            report = json.loads(done.stdout)
            self.assertEqual([x["pid"] for x in report["kills"] + report["processes"]], [31, 702])
        warnings = self.proctape("report", "input").stderr
        self.assertRegex(warnings, rb"a.json is .* no ftrace text.*\n.*c.json is not read")


class Android(TraceFileTest):
    def test_each_wrapping_gives_the_events_of_the_text(self) -> None:
        text = TEXT.decode(errors="replace").encode()
        packed = b"TRACE:\n" + zlib.compress(text)
        self.assertIn(b"\n", packed[9:])
        wrapped = {
            "page": systrace_page(b'{"traceEvents": []}', text, viewer_bytes=3_000_000),
            "page with CRLF": systrace_page(text).replace(b"\n", b"\r\n"),
            "old page": old_systrace_page(text),
            "JSON": json.dumps({"traceEvents": [], "systemTraceEvents": text.decode()}).encode(),
            "atrace -z": packed,
            "atrace -z over adb": b"capturing trace... done\n" + packed,
            "atrace -z over an old adb": packed.replace(b"\n", b"\r\n"),
            "the same from Windows": packed.replace(b"\n", b"\r\r\n"),
        }
        expected = events(self.lines_of(text))
        for name, content in wrapped.items():
            with self.subTest(name):
                self.assertEqual(events(self.lines_of(content)), expected)

    def test_carriage_returns_at_the_end_of_a_block(self) -> None:
        # Stored uncompressed, lines of these lengths put an LF at every offset of a block's end.
        for length in range(3):
            text = b"#" * length + b"#\r\n" * 60_000 + GROWTH
            content = b"TRACE:\n" + zlib.compress(b"# tracer: nop\n" + text, 0)
            self.assertEqual(len(events(self.lines_of(content.replace(b"\n", b"\r\r\n")))), 2)

    def test_text_cut_from_an_old_page(self) -> None:
        cut = GROWTH.replace(b"\n", b"\\n\\\n")
        self.assertEqual(events(self.lines_of(cut)), events(self.lines_of(GROWTH)))

    def test_the_process_dump_gives_threads_their_processes(self) -> None:
        members = {"androidProcessDump": PROCESS_DUMP, "systemTraceEvents": GROWTH.rstrip()}
        as_json = json.dumps({key: value.decode() for key, value in members.items()}).encode()
        for content in systrace_page(PROCESS_DUMP, b"CGROUP DUMP\n", GROWTH), as_json:
            sizes = [x for x in self.lines_of(content) if x.get("counter") == "mem.rss.anon"]
            self.assertEqual([(x["pid"], x["value"]) for x in sizes], [(700, 8192), (700, 16384)])

    def test_markers_whose_function_has_a_suffix(self) -> None:
        row = b"  app-640 [000] .... 100.%06d: tracing_mark_write%b\n"
        endings = [b".llvm.123456789: B|640|a: b", b".cfi: C|640|queue|5", b"$1f: E|640", b":||"]
        text = b"".join(row % pair for pair in enumerate(endings))
        found = [x["fields"]["buf"] for x in events(self.lines_of(text), "print")]
        self.assertEqual(found, ["B|640|a: b", "C|640|queue|5", "E|640", "||"])

    def test_what_holds_no_trace_or_is_cut(self) -> None:
        self.assert_refused(systrace_page(b"{}"), "holds no ftrace text")
        self.assert_refused(b'{"traceEvents": [{"ph": "X"}]}', "no ftrace text")
        self.assert_refused(b'{"systemTraceEvents": "# tracer', "cut short or damaged")
        page = systrace_page(GROWTH)
        cut = page[: re.search(b"16384", page).end() - 2]
        self.assertEqual(len(events(self.assert_refused(cut, "cut short"))), 1)
        packed = b"TRACE:\n" + zlib.compress(TEXT)
        self.assertTrue(events(self.assert_refused(packed[:-900], "cut short")))
        self.assert_refused(packed[:-4] + b"1234", "bad zlib data")
