"""The query of docs/fleets.md, in DuckDB, over the reports of a thousand made-up devices."""

import json
import random
import re
import shutil
import statistics
import subprocess
import unittest
from collections import Counter, defaultdict

from support.fake_history import Sample, named
from support.fake_snapshot import write_snapshot
from support.program import TESTS, ProgramTest

DUCKDB = shutil.which("duckdb")
DEVICES = 1000
SAMPLES = 14
INTERVAL_S = 60
KERNELS = ["5.10.209", "6.1.75", "6.6.30", None]
# On each kernel, the share of devices where the program leaks.
RISKS = {
    "camera": [0.02, 0.7, 0.05, 0.1],
    'it\'s, "sync"': [0.2, 0.2, 0.2, 0.2],
    "launcher": [0, 0, 0, 0],
}


@unittest.skipUnless(DUCKDB, "duckdb is not installed")
class FleetTest(ProgramTest):
    def report(self, device: int, kernel: str | None, leaks: list[tuple[str, int]], count: int):
        """Each process grows by so many KiB a sample."""
        samples = [
            Sample([named(10 + n, x, anon_kb=20000 + kb * i) for n, (x, kb) in enumerate(leaks)])
            for i in range(count)
        ]
        manifest = {"kernel_release": kernel} if kernel else {}
        write_snapshot(self.scratch / "in.tar", samples, INTERVAL_S, **manifest)
        report = self.proctape("report", "in.tar", "--json").stdout
        self.assertEqual(report.count(b"\n"), 1)  # as Spark needs it
        (self.scratch / f"reports/{device}.json").write_bytes(report)

    def test_it_ranks_leaks_by_program_and_kernel(self) -> None:
        (self.scratch / "reports").mkdir()
        dice = random.Random(1)
        watched: Counter[tuple[str, str | None]] = Counter()
        leaking: Counter[tuple[str, str | None]] = Counter()
        rates = defaultdict(list)
        for device in range(DEVICES):
            which = dice.randrange(len(KERNELS))
            leaks = [
                (name, dice.randint(1, 5) * 1024 if dice.random() < risks[which] else 0)
                for name, risks in RISKS.items()
                for _ in range(dice.choice([0, 1, 1, 2]))
            ]
            is_judged = dice.random() > 0.05
            self.report(device, KERNELS[which], leaks, SAMPLES if is_judged else 3)
            if is_judged:
                watched.update({(name, KERNELS[which]) for name, _ in leaks})
                leaking.update({(name, KERNELS[which]) for name, kb in leaks if kb})
                for name, kb in leaks:
                    rates[name, KERNELS[which]] += [kb / 1024 * 3600 / INTERVAL_S] if kb else []

        (query,) = re.findall(r"(?s)```sql\n(.*?)```", (TESTS / "../docs/fleets.md").read_text())
        answer = subprocess.check_output(
            [str(DUCKDB), "-json", "-bail"], input=query, text=True, cwd=self.scratch
        )
        rows = [tuple(row.values()) for row in json.loads(answer)]
        expected = [(*x, leaking[x], watched[x], statistics.median(rates[x])) for x in leaking]
        self.assertCountEqual(rows, expected)
        self.assertEqual([row[2] for row in rows], sorted(leaking.values(), reverse=True))
        self.assertEqual(rows[0][:2], ("camera", "6.1.75"))
