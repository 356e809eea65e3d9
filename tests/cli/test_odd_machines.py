"""Machines whose files mislead: each gives a right answer or a stated doubt."""

import json
import os
from dataclasses import replace
from typing import Any

from support.fake_proc import FakeProcess, write_files, write_proc
from support.program import ProgramTest, values

GIB_KB = 2**20


def meminfo(**figures: int) -> bytes:
    return "".join(f"{key}: {kb} kB\n" for key, kb in figures.items()).encode()


class UptimeTest(ProgramTest):
    def replay(
        self, uptimes: list[int], ticks: list[int], date_step_s: int = 0
    ) -> tuple[list[tuple[int, int]], str]:
        """The process has 1 KiB in the first root, 2 in the next: (seconds, KiB), and warnings."""
        for i, (uptime_s, utime) in enumerate(zip(uptimes, ticks)):
            process = FakeProcess(7, anon_kb=i + 1, utime_ticks=utime)
            root = write_proc(self.scratch / "in" / str(i) / "proc", [process], uptime_s)
            for path in root.rglob("*"):
                os.utime(path, (0, 1700000000 + i * date_step_s))
        done = self.proctape("replay", "in", "--format", "json")
        lines = [json.loads(line) for line in done.stdout.splitlines()]
        anon = [x for x in lines if x.get("counter") == "mem.rss.anon"]
        return [(x["ts_ns"] // 10**9, x["value"] // 1024) for x in anon], done.stderr.decode()

    def test_uptime_that_starts_again_keeps_the_order(self) -> None:
        series, warnings = self.replay([41, 46, 0, 5], [0, 100, 200, 300])
        self.assertEqual(series, [(41, 1), (46, 2), (51, 3), (56, 4)])
        self.assertIn("uptime goes back in in/2/proc", warnings)

    def test_file_dates_give_the_step_at_which_it_starts_again(self) -> None:
        series, _ = self.replay([900, 3, 63], [0, 1, 2], date_step_s=60)
        self.assertEqual(series, [(900, 1), (960, 2), (1020, 3)])

    def test_roots_that_are_only_misplaced_are_sorted_in_silence(self) -> None:
        series, warnings = self.replay([30, 10, 20], [300, 100, 200])
        self.assertEqual((series, warnings), ([(10, 2), (20, 3), (30, 1)], ""))

    def test_without_a_witness_the_doubt_is_stated(self) -> None:
        series, warnings = self.replay([30, 10, 20], [0, 0, 0])
        self.assertEqual(series, [(10, 2), (20, 3), (30, 1)])
        self.assertIn("wrong if it started again", warnings)

    def test_uptime_that_stands_still_gives_way_to_dates(self) -> None:
        series, warnings = self.replay([8, 8, 8], [0, 1, 2], date_step_s=30)
        self.assertEqual(series, [(8, 1), (38, 2), (68, 3)])
        self.assertIn("stands still", warnings)

    def test_with_no_clock_at_all_no_time_is_made_up(self) -> None:
        series, warnings = self.replay([8, 8, 8], [0, 1, 2])
        self.assertEqual(series, [(8, 1), (8, 2), (8, 3)])
        self.assertIn("no rate", warnings)


class PageSizeTest(ProgramTest):
    def test_other_files_tell_it(self) -> None:
        for page_kb in 4, 16, 64:
            # FakeProcess counts stat's pages as 4 KiB each.
            process = FakeProcess(7, size_kb=1001 * page_kb, anon_kb=100 * page_kb, file_kb=0)
            stat = replace(process, anon_kb=400).stat()
            rollup = b"1000-2000 ---p 00000000 00:00 0 [rollup]\nRss: %d kB\n" % (102 * page_kb)
            others = [replace(process, pid=20 + i, size_kb=(901 + i) * page_kb) for i in range(8)]
            tells = {
                "statm": {"7/statm": b"1001 100 0 1 0 50 0\n"},
                "status": {"8/stat": b"8" + stat[1:], "8/status": replace(process, pid=8).status()},
                "smaps": {"8/stat": b"8" + stat[1:], "8/smaps_rollup": rollup},
                "vmstat": {
                    "meminfo": meminfo(MemTotal=GIB_KB, MemFree=5000 * page_kb),
                    "vmstat": b"nr_free_pages 5010\n",
                },
                "sizes": {f"{x.pid}/stat": x.stat() for x in others},
            }
            for name, files in tells.items():
                with self.subTest(page_kb=page_kb, told_by=name):
                    root = self.scratch / f"{name}{page_kb}"
                    write_files(root / "proc", {"7/stat": stat, **files})
                    self.assertEqual(values(self.export(root), 7, "mem.rss"), [102400 * page_kb])

    def test_one_round_size_tells_nothing(self) -> None:
        process = FakeProcess(7, size_kb=64 * 1001, anon_kb=400, file_kb=0)
        files = {f"{pid}/stat": replace(process, pid=pid).stat() for pid in range(7, 27)}
        write_files(self.scratch / "proc", files)
        self.assertEqual(values(self.export("proc"), 7, "mem.rss"), [409600])


class AvailableTest(ProgramTest):
    def machine(self, **figures: int) -> Any:
        root = write_proc(self.scratch / "proc", [FakeProcess(7)], 10)
        (root / "meminfo").write_bytes(meminfo(MemTotal=4 * GIB_KB, **figures))
        return json.loads(self.proctape("report", root, "--json").stdout)["machine"]

    def test_a_senseless_figure_gives_way_to_free_memory_and_the_cache(self) -> None:
        for available in {}, {"MemAvailable": 0}, {"MemAvailable": 64 * GIB_KB}:
            machine = self.machine(MemFree=2 * GIB_KB, Cached=GIB_KB, **available)
            self.assertEqual(machine["used_peak_kb"], GIB_KB, available)

    def test_a_full_machine_does_have_none(self) -> None:
        machine = self.machine(MemFree=20000, Cached=10000, MemAvailable=0)
        self.assertEqual(machine["used_peak_kb"], 4 * GIB_KB)
