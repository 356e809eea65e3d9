"""proctape parse."""

import json
import os
import re
from typing import Any

from support.program import TESTS, ProgramTest

FIXTURES = TESTS / "fixtures/parsers/amd64-6.12"

FORMAT = b"""name: sample
ID: 7
format:
\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;
\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;

\tfield:char comm[16];\toffset:8;\tsize:16;\tsigned:1;

print fmt: "%s", REC->comm
"""

HEADER_PAGE = b"""\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;
\tfield: local_t commit;\toffset:8;\tsize:4;\tsigned:1;
\tfield: char data;\toffset:12;\tsize:4084;\tsigned:0;
"""


class ParseTest(ProgramTest):
    def parse(self, kind: str, content: bytes) -> Any:
        return json.loads(self.proctape("parse", kind, "-", input=content).stdout)

    def refusal(self, kind: str, content: bytes) -> str:
        (self.scratch / "file").write_bytes(content)
        done = self.proctape("parse", kind, "file", status=3)
        self.assertEqual(done.stdout, b"")
        return done.stderr.decode()

    def test_describes_this_process_as_the_system_does(self) -> None:
        status, stat = (
            json.loads(self.proctape("parse", kind, f"/proc/{os.getpid()}/{kind}").stdout)
            for kind in ("status", "stat")
        )
        self.assertEqual((status["pid"], status["uid"]), (os.getpid(), os.getuid()))
        self.assertEqual((stat["ppid"], stat["name"]), (os.getppid(), status["name"]))

    def test_replaces_bytes_that_are_not_utf8(self) -> None:
        parsed = self.parse("cmdline", b'caf\xc3\xa9\0\xff"\x1b\0')
        self.assertEqual(parsed, {"cmdline": ["café", '\ufffd"\x1b']})

    def test_reads_tracefs_files(self) -> None:
        event = self.parse("format", FORMAT)
        self.assertEqual((event["name"], event["id"]), ("sample", 7))
        comm = {"name": "comm", "shape": "array", "offset": 8, "size": 16, "length": 16}
        self.assertEqual({key: event["fields"][-1][key] for key in comm}, comm)
        layout = {"page_bytes": 4096, "commit_offset": 8, "word_bytes": 4, "data_offset": 12}
        self.assertEqual(self.parse("header_page", HEADER_PAGE), layout)
        self.assertEqual(
            self.parse("stats", b"entries: 3\noverrun: 4\n"), {"entries": 3, "overrun": 4}
        )

    def test_names_the_file_the_field_and_the_offset(self) -> None:
        message = self.refusal("status", b"Name:\ta\nVmRSS:\tmany kB\n")
        self.assertRegex(message, r"file: .* VmRSS at byte 15\n")

    def test_names_the_likely_cause(self) -> None:
        status = (FIXTURES / "status").read_bytes()
        for content, cause in [
            (b"", "empty"),
            (status[: status.index(b" kB", status.index(b"VmRSS")) - 1], "cut short"),
            (status.decode().encode("utf-16"), "UTF-16"),
            (b"cat: /proc/1/status: No such process\n", "error message"),
            (status.replace(b"\n", b"\r"), "CR alone"),
            ((FIXTURES / "cpu_times").read_bytes(), "cpu_times"),
        ]:
            self.assertIn(cause, self.refusal("status", content))

    def test_prints_nothing_of_a_file_that_goes_wrong_late(self) -> None:
        self.assertIn("ticks", self.refusal("time_in_state", b"300 1\n" * 9000 + b"300 x\n"))

    def test_refuses_a_file_past_its_limit(self) -> None:
        done = self.proctape("parse", "status", "/dev/zero", status=3)
        self.assertRegex(done.stderr, rb"/dev/zero: .*limit of 4(\.0)? MiB")

    def test_names_a_file_that_cannot_be_read(self) -> None:
        for path, cause in [("missing", b"No such file"), (".", b"Is a directory")]:
            self.assertIn(cause, self.proctape("parse", "stat", path, status=3).stderr)

    def test_reports_a_full_disk(self) -> None:
        with open("/dev/full", "wb") as full:
            done = self.proctape("parse", "stat", FIXTURES / "stat", stdout=full, status=3)
        self.assertIn(b"No space left", done.stderr)

    def test_lists_the_kinds(self) -> None:
        message = self.proctape("parse", "staus", "file", status=2).stderr.decode()
        self.assertIn("did you mean 'status'", message)
        kinds = re.findall(r"(?:are|,) ([\w.]+)", message)
        listing = self.proctape("parse", "--kinds").stdout.decode()
        paths = dict(row.split() for row in listing.splitlines())
        self.assertEqual(list(paths), kinds)
        self.assertEqual(paths["smaps_rollup"], "proc/PID/smaps_rollup")
        self.assertEqual(paths["cpu_times"], "proc/stat")

    def test_reads_io(self) -> None:
        content = b"rchar: 18446744073709551615\nfuture: x\r\nwrite_bytes: 4096\r\n"
        self.assertEqual(self.parse("io", content), {"rchar": 2**64 - 1, "write_bytes": 4096})
        for bad in (b"rchar: 12", b"rchar: -1\n", b"rchar: 1\nrchar: 1\n", b"cat: denied\n"):
            self.assertIn("rchar", self.refusal("io", bad))

    def test_reads_a_cgroups_files(self) -> None:
        self.assertEqual(self.parse("memory.current", b"8192\n"), {"value": 8192})
        self.assertEqual(self.parse("memory.max", b"max\n"), {"value": None})
        self.assertEqual(self.parse("memory.events", b"max 3\noom 1\n"), {"max": 3, "oom": 1})

    def test_a_fault_in_a_later_field_costs_only_that_field(self) -> None:
        status = b"Name:\ta\nVmRSS:\t8 kB\nVmPTE:\t%s\nHugetlbPages:\t2048 kB\nThreads:\t1\n"
        rest = {"name": "a", "vm_rss_kb": 8, "hugetlb_kb": 2048, "threads": 1}
        self.assertEqual(self.parse("status", status % b"44 kB"), {**rest, "vm_pte_kb": 44})
        self.assertEqual(self.parse("status", status % b"many"), rest)
        rollup = b"1000-2000 ---p 00000000 00:00 0 [rollup]\nRss: 8 kB\nLazyFree: %s kB\n"
        self.assertEqual(len(self.parse("smaps_rollup", rollup % b"4")), 2)
        self.assertEqual(list(self.parse("smaps_rollup", rollup % b"-4").values()), [8])

    def test_needs_a_kind_and_a_file(self) -> None:
        self.assertIn(b"KIND", self.proctape("parse", "/proc/1/stat", status=2).stderr)
