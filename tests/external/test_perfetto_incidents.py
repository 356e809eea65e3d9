"""What level 1 added to the trace, as the real Perfetto importer sees it."""

import re

from external.tools import SAMPLES, ExternalTest
from support import made_incident
from support.fake_proc import FakeProcess
from support.fake_tracefs import Kernel, format_file, line
from support.made_incident import BOX, MIB
from support.made_snapshot import SECOND, START_S, TRACE_TEXT, Frame, of_processes, write_snapshot

FORMATS = SAMPLES / "public/ftrace-formats"
COUNTERS = f"""
    select ifnull(p.name, ''), t.name, round(c.ts / 1e9 - {START_S}, 3), cast(c.value as int)
    from counter c join track t on t.id = c.track_id
    left join process_counter_track pt on pt.id = t.id left join process p using (upid)
    order by c.ts
"""

Course = list[tuple[float, int]]


class TraceTest(ExternalTest):
    def counters(self, *arguments: object) -> dict[tuple[str, str], Course]:
        """Replays to the file `trace`, and gives each track's values by process and name."""
        self.proctape("replay", *arguments, "-o", "trace")
        self.assert_imports_cleanly("trace")
        found: dict[tuple[str, str], Course] = {}
        for process, name, seconds, value in self.query("trace", COUNTERS):
            found.setdefault((process, name), []).append((float(seconds), int(value)))
        return found


class Incident(TraceTest):
    def setUp(self) -> None:
        super().setUp()
        write_snapshot(self.scratch / "run.tar", made_incident.frames(), **made_incident.OPTIONS)

    def test_memory_ends_with_its_owner_and_totals_do_not(self) -> None:
        found = self.counters("run.tar")
        box = BOX.decode()
        expected = {
            ("hog", "mem.rss.anon"): [(0, 8000 << 10), (1, 60000 << 10), (2, 0)],
            ("hog", "mem.hugetlb"): [(1, 2 * MIB), (2, 0)],
            ("hog", "mem.page_tables"): [(0, 48 << 10), (2, 0)],
            ("hog", "mem.smaps.lazy_free"): [(0, 24 << 10), (2, 0)],
            ("hog", "io.read_bytes"): [(0, 0), (1, 4096)],
            ("init", "mem.rss.anon"): [(0, 1000 << 10)],
            ("", f"{box} cgroup.usage"): [(0, 10 * MIB), (1, 62 * MIB), (2, 2 * MIB), (9, 0)],
            ("", f"{box} cgroup.limit"): [(0, 64 * MIB), (3, 0)],
            ("", f"{box} cgroup.pressure.some"): [(1, 700000), (2, 900000)],
        }
        self.assertEqual({key: found.get(key) for key in expected}, expected)
        # Nothing changes in the last sample, and the machine was not recorded.
        [[length]] = self.query("trace", "select end_ts - start_ts from trace_bounds")
        self.assertEqual(int(length), 10 * SECOND)

    def test_the_kill_the_gap_and_the_groups_of_tracks(self) -> None:
        self.counters("run.tar")
        slices = f"""
            select t.name, s.name, ts / {SECOND} - {START_S}, dur / {SECOND},
                extract_arg(arg_set_id, 'debug.limit_cgroup'),
                extract_arg(arg_set_id, 'debug.limit_bytes')
            from slice s join track t on t.id = s.track_id order by ts"""
        killed = "hog killed by the kernel's OOM killer"
        self.assertEqual(
            self.query("trace", slices),
            [
                ["kills", killed, "2", "0", BOX.decode(), str(64 * MIB)],
                ["gaps", "disk_full", "3", "6", "", ""],
            ],
        )
        parents = "select t.name, p.name from track t join track p on p.id = t.parent_id"
        found = dict(map(tuple, self.query("trace", parents)))
        self.assertEqual(found["faults.minor"], "details")
        self.assertEqual(found[f"{BOX.decode()} cgroup.limit"], f"cgroup {BOX.decode()}")
        rss = "private_clean_resident_kb + private_dirty_kb + shared_clean_resident_kb"
        mappings = self.query("trace", f"select distinct path, {rss} from profiler_smaps")
        self.assertEqual(mappings, [["[heap]", "96"]])

    def test_a_window_has_its_names_and_the_values_that_stood(self) -> None:
        found = self.counters("run.tar", "--from", "1s", "--to", "3s")
        self.assertEqual(found["init", "mem.rss.anon"], [(1, 1000 << 10)])
        self.assertEqual(found["hog", "mem.rss.anon"], [(1, 60000 << 10), (2, 0)])
        self.assertEqual(found["hog", "io.write_bytes"], [(1, 8192)])
        self.assertEqual(found["", f"{BOX.decode()} cgroup.limit"], [(1, 64 * MIB), (3, 0)])
        self.assertEqual([key for key in found if not key[1]], [])


class Events(TraceTest):
    def test_a_freed_process_is_not_brought_back_by_its_zeros(self) -> None:
        free = line("x", 3, START_S + 1.2, "sched_process_free: comm=worker pid=5 prio=120")
        layout = format_file("sched_process_free", 1).encode()
        formats = {"sys/kernel/tracing/events/sched/sched_process_free/format": layout}
        for gone_s in 1.1, 2:
            frames = [
                Frame(0, of_processes(FakeProcess(5)) | formats),
                Frame(1.3, {TRACE_TEXT: free.encode()}, kind="extra"),
                Frame(gone_s, {}, ["gone proc/5"]),
            ]
            frames.sort(key=lambda x: x.ns)
            path = write_snapshot(self.scratch / "run.tar", frames, ftrace="memory")
            found = self.counters(path)
            self.assertEqual(found["/usr/bin/worker", "mem.rss.anon"], [(0, 1024000), (1.2, 0)])
            ends = self.query("trace", "select end_ts from process where pid = 5")
            self.assertEqual(ends, [[str(START_S * SECOND + 1200000000)]])

    def test_vendors_markers_make_slices(self) -> None:
        kernel = Kernel()
        common = ("char type", 1, 0), ("int pid", 4, 1), ("int value", 4, 1)
        layouts = {
            x.parts[-3]: x.read_text()
            for x in sorted(FORMATS.glob("android_*/events/*/tracing_mark_write/format"))
        }
        self.assertEqual(set(layouts), {"dpu", "mdss"})
        for vendor, name in ("mali", "name"), ("g2d", "name"), ("lwis", "func_name"):
            text = (f"__data_loc char[] {name}", 4, 0)
            layouts[vendor] = format_file("tracing_mark_write", 0, *common, text)

        records = []
        folder = self.scratch / "tracing"
        for number, (vendor, layout) in enumerate(layouts.items(), 1):
            layout = re.sub(r"ID: \d+", f"ID: {number}", layout)
            (folder / f"events/{vendor}/tracing_mark_write").mkdir(parents=True)
            (folder / f"events/{vendor}/tracing_mark_write/format").write_text(layout)
            [name] = re.findall(r"char\[\] (\w+);", layout)
            for phase in "BE":
                fields = (
                    {"trace_begin": phase == "B"}
                    if "trace_begin" in layout
                    else {"type": ord(phase)}
                )
                record = kernel.record(layout, 5, pid=5, **{name: vendor.encode()}, **fields)
                records.append(kernel.data(record))
        self.counters(kernel.write(folder, [], kernel.page(SECOND, *records)))
        slices = self.query("trace", "select name, dur from slice order by ts")
        self.assertEqual(slices, [[vendor, "1000"] for vendor in layouts])

    def test_heap_totals_and_lmkds_kills_have_perfettos_tracks(self) -> None:
        bodies = [
            "dma_heap_stat: inode=7 len=4096B total_allocated=8192B",
            "ion_stat: buffer_id=7 len=4096B total_allocated=12288B",
            "tracing_mark_write: C|5|kill_one_process|5",
        ]
        text = "".join(line("app", 5, START_S + i, x) for i, x in enumerate(bodies))
        (self.scratch / "text").write_text(text)
        found = self.counters("text")
        self.assertEqual(found["", "mem.dma_heap"], [(0, 8192)])
        self.assertEqual(found["", "mem.ion"], [(1, 12288)])
        self.assertIn(["mem.lmk"], self.query("trace", "select name from slice"))
