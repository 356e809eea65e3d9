"""Made-up inputs in the shape of public bug reports. Each has its right result beside it."""

import json
from typing import Any

from external.tools import SAMPLES, ExternalTest

MIB_KB = 1024


class PublicReportsTest(ExternalTest):
    def report(self, case: str, *options: str) -> bytes:
        inputs = sorted(x for x in (SAMPLES / "reports" / case).iterdir() if x.stem != "expected")
        return self.proctape("report", *inputs, *options).stdout

    def json(self, case: str) -> Any:
        return json.loads(self.report(case, "--json"))

    def test_huge_pages_are_named(self) -> None:
        self.assertRegex(self.report("hugetlb"), rb"database.*6\.0 GiB of huge pages")

    def test_an_uptime_that_starts_again_keeps_the_order(self) -> None:
        [app] = self.json("lxcfs-uptime-resets")["processes"]
        self.assertEqual((app["first_rss_kb"], app["last_rss_kb"]), (104 * MIB_KB, 404 * MIB_KB))

    def test_freed_pages_are_no_leak(self) -> None:
        self.assertEqual(self.json("madv-free")["recording"]["leak_count"], 0)

    def test_no_available_memory_is_not_believed(self) -> None:
        used_kb = self.json("memavailable-zero")["machine"]["used_peak_kb"]
        self.assertAlmostEqual(used_kb, 768 * MIB_KB, delta=256 * MIB_KB)

    def test_the_limit_is_an_ancestors(self) -> None:
        [kill] = self.json("oom-cgroup-5.0")["kills"]
        found = [kill[x] for x in ("name", "pid", "anon_kb", "limit_kb", "cgroup")]
        self.assertEqual(found, ["hog", 966, 101000, 102400, "/pod"])

    def test_shared_buffers_count_once(self) -> None:
        self.assertIn(b"processes explain +1.5 GiB; 0 B is unex", self.report("shared-buffers"))

    def test_trace_cmds_text(self) -> None:
        [kill] = self.json("trace-cmd-report")["kills"]
        self.assertEqual((kill["name"], kill["pid"], kill["size_kb"]), ("hog", 700, 500 * MIB_KB))

    def test_markers_with_a_compilers_suffix(self) -> None:
        lines = self.export(SAMPLES / "reports/marker-llvm-suffix/trace.txt")
        self.assertEqual([x["event"] for x in lines if x["type"] == "event"], ["print"] * 3)
