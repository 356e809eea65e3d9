"""What level 1 added to the JSON and CSV exports, and that level 0 has none of it."""

import csv
import io
import json
from dataclasses import replace

from support import made_incident
from support.fake_proc import FakeProcess
from support.made_incident import BOX, MIB
from support.made_snapshot import SECOND, START_S, Frame, of_cgroup, of_processes, write_snapshot
from support.program import Line, ProgramTest, values
from support.recording import of_type


def at(seconds: float) -> int:
    return round((START_S + seconds) * SECOND)


def of_path(lines: list[Line], path: bytes, counter: str) -> list[int]:
    return values([x for x in lines if x.get("cgroup") == path.decode()], None, counter)


class Incident(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        self.frames = made_incident.frames()
        self.path = write_snapshot(self.scratch / "run.tar", self.frames, **made_incident.OPTIONS)

    def test_the_counters_of_a_process(self) -> None:
        lines = self.export(self.path)
        expected = {
            "io.read_bytes": [0, 4096],
            "io.write_bytes": [8192],
            "io.rchar": [11],
            "io.wchar": [12],
            "io.cancelled_write_bytes": [],
            "mem.page_tables": [48 << 10],
            "mem.hugetlb": [2 * MIB],
            "mem.smaps.lazy_free": [24 << 10],
        }
        self.assertEqual({name: values(lines, 20, name) for name in expected}, expected)

    def test_a_cgroup_from_its_first_sample_to_its_end(self) -> None:
        lines = self.export(self.path)
        expected = {
            "cgroup.usage": [10 * MIB, 62 * MIB, 2 * MIB],
            "cgroup.working_set": [9 * MIB, 61 * MIB, MIB],
            "cgroup.limit": [64 * MIB],
            "cgroup.events.oom_kill": [1],
            "cgroup.events.high": [],
            "cgroup.pressure.some": [700000, 900000],
        }
        self.assertEqual({name: of_path(lines, BOX, name) for name in expected}, expected)
        turns = [x for x in lines if x["type"] in ("cgroup", "unset", "cgroup_gone")]
        self.assertEqual(
            [(x["type"], x["ts_ns"], x["cgroup"], x.get("limit")) for x in turns],
            [
                ("cgroup", at(0), BOX.decode(), None),
                ("unset", at(3), BOX.decode(), "cgroup.limit"),
                ("cgroup_gone", at(9), BOX.decode(), None),
            ],
        )

    def test_the_kill(self) -> None:
        [kill] = of_type(self.export(self.path), "kill")
        expected = {"pid": 20, "name": "hog", "killer": "oom", "confirmed": True}
        expected |= {"limit_cgroup": BOX.decode(), "limit_bytes": 64 * MIB}
        expected |= {"anon_bytes": 64000 << 10, "ts_ns": at(2)}
        self.assertEqual({key: kill.get(key) for key in expected}, expected)

    def test_csv_has_the_same_rows_and_keeps_a_path_as_text(self) -> None:
        text = self.proctape("replay", self.path, "--format", "csv").stdout.decode()
        rows = list(csv.DictReader(io.StringIO(text)))
        self.assertEqual(
            [(x["name"], x["counter"], x["value"]) for x in rows if x["counter"] != "gap"],
            [
                (x["name"] or "", x.get("counter", x.get("limit")), str(x.get("value", "")))
                for x in self.export(self.path)
                if x["type"] in ("counter", "unset")
            ],
        )
        self.assertEqual({x["name"] for x in rows if x["source"] == "cgroup"}, {BOX.decode()})

    def test_the_gap_is_in_every_export(self) -> None:
        self.assertEqual(
            of_type(self.export(self.path), "gap"),
            [{"type": "gap", "ts_ns": at(3), "end_ns": at(9), "cause": "disk_full"}],
        )
        table = self.proctape("replay", self.path, "--format", "csv").stdout
        self.assertIn(b"\n%d,,disk_full,gap,%d,,,recorder\n" % (at(3), 6 * SECOND), table)
        dump = json.loads(self.proctape("replay", self.path, "--format", "atrace-json").stdout)
        self.assertEqual(
            [(x["ts"], x["after_gap"]) for x in dump["snapshots"] if "after_gap" in x],
            [("1009000", "disk_full")],
        )
        self.assertIn(b"disk_full", self.proctape("replay", self.path, "-o", "-").stdout)


class Levels(ProgramTest):
    def segment(self, number: int, level: int | None) -> str:
        files = of_processes(made_incident.hog(1000 * number, 2048, 0))
        frames = [Frame(2 * number, files), Frame(2 * number + 1)]
        path = self.scratch / f"run.{number:06}.tar"
        write_snapshot(path, frames, 2 * number - 2, segment=number, trace_level=level)
        return path.name

    def test_segments_of_two_levels_join_and_each_keeps_its_bytes(self) -> None:
        for levels in (None, 1), (1, None):
            names = [self.segment(number, level) for number, level in enumerate(levels, 1)]
            for form in "perfetto", "json":
                apart = [self.proctape("replay", x, "--format", form).stdout for x in names]
                joined = self.proctape("replay", *names, "--format", form).stdout
                self.assertEqual(joined, b"".join(apart))
                self.assertEqual([b"mem.hugetlb" in x for x in apart], [x == 1 for x in levels])

    def test_a_damaged_line_that_level_0_never_read_costs_only_itself(self) -> None:
        process = made_incident.hog(1000, 2048, 0)
        process.extra["status"] = process.extra["status"].replace(b"\t48 kB", b"\tmany")
        write_snapshot(self.scratch / "run.tar", [Frame(0, of_processes(process))])
        lines = self.export("run.tar")
        found = [values(lines, 20, f"mem.{x}") for x in ("rss.anon", "page_tables", "hugetlb")]
        self.assertEqual(found, [[1000 << 10], [], [2 * MIB]])


class Changes(ProgramTest):
    def lines(self, *frames: Frame) -> list[Line]:
        return self.export(write_snapshot(self.scratch / "run.tar", frames))

    def test_a_sparse_counter_says_when_it_is_0_again(self) -> None:
        steps = [of_processes(made_incident.hog(1, kb, 0)) for kb in (0, 4, 0, 0)]
        for kind in "delta", "key":
            lines = self.lines(*[Frame(i, files, kind=kind) for i, files in enumerate(steps)])
            self.assertEqual(values(lines, 20, "mem.hugetlb"), [4096, 0])

    def test_a_file_that_comes_back_after_another_is_read_again(self) -> None:
        small, large = (of_processes(made_incident.hog(kb, 0, 0)) for kb in (1, 2))
        for files in small, large:
            files["proc/20/status"] += b"voluntary_ctxt_switches:\t1\n"
        damaged = {"proc/20/status": b"?", "proc/20/stat": b"?"}
        steps = small, large, small, small, damaged, small
        lines = self.lines(*[Frame(i, files) for i, files in enumerate(steps)])
        self.assertEqual(values(lines, 20, "mem.rss.anon"), [1024, 2048, 1024, 1024])

    def test_lines_of_meminfo_that_move_grow_or_go(self) -> None:
        texts = [
            b"MemFree: 1 kB\nCached: 2 kB\nShmem: 3 kB",
            b"MemFree: 100 kB\nCached: 2 kB\nShmem: 3 kB and more",
            b"MemFree: 100 kB\nCached: 2 kB\nShmem: 3 kB\n",
            b"MemFree: 1 kB\nCached: 2 kB\nShmem: 3 kB\n",
            b"Cached: 2 kB\nShmem: 30 kB\n",
        ]
        lines = self.lines(
            *[Frame(i, {"proc/meminfo": x}, kind="key") for i, x in enumerate(texts)]
        )
        found = [[x >> 10 for x in values(lines, None, y)] for y in ("MemFree", "Cached", "Shmem")]
        self.assertEqual(found, [[1, 100, 1], [2, 2, 2, 2], [3, 3, 3, 30]])

    def test_a_zombie_shows_how_it_ended(self) -> None:
        zombie = FakeProcess(7, state="Z", has_memory=False)
        for status, expected in (9, {"signal": 9}), (3 << 8, {"exit_code": 3}), (0, {}):
            stat = zombie.stat().removesuffix(b" 0\n") + b" %d\n" % status
            lines = self.lines(Frame(0, of_processes(replace(zombie, extra={"stat": stat}))))
            [line] = of_type(lines, "process")
            found = {key: line[key] for key in ("signal", "exit_code") if key in line}
            self.assertEqual((line["zombie"], found), (True, expected))

    def test_version_1_gives_the_same_counters(self) -> None:
        files = of_cgroup(1, b"/a", memory_stat="rss 1\ntotal_rss 5\ntotal_inactive_file 2")
        files["cgroup/1/memory.usage_in_bytes"] = b"9\n"
        files["cgroup/1/memory.limit_in_bytes"] = b"9223372036854771712\n"
        lines = self.lines(Frame(0, files))
        names = ["usage", "working_set", "anon", "limit"]
        self.assertEqual([of_path(lines, b"/a", f"cgroup.{x}") for x in names], [[9], [7], [5], []])
        self.assertEqual(of_type(lines, "cgroup")[0]["version"], 1)

    def test_a_shortage_in_a_key_frame_ends_nothing_and_lifts_no_limit(self) -> None:
        files = of_processes(FakeProcess(7)) | of_cgroup(1, b"/a", memory_max=4096)
        files["measured/tmpfs"] = b"8192 65536 /run\n"
        notes = ["error proc/7/stat 23", "error cgroup/1/memory.max 12", "error measured/tmpfs 24"]
        lines = self.lines(Frame(0, files), Frame(1, of_cgroup(1, b"/a"), notes, "key"))
        self.assertEqual(values(lines, 7, "mem.rss.anon"), [1000 << 10] * 2)
        self.assertEqual(of_path(lines, b"/a", "cgroup.limit"), [4096] * 2)
        self.assertEqual(values(lines, None, "tmpfs.used"), [8192] * 2)
        self.assertEqual(of_type(lines, "gone") + of_type(lines, "unset"), [])
