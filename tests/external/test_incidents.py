"""The kit's incidents, each staged in a guest of its own and held to its expected answer.

The scripts take turns between the kernels. PROCTAPE_KERNELS="6.1 6.12" runs each on both,
and PROCTAPE_EVERY=N only every Nth.
"""

import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from external.tools import KIT, ExternalTest
from support.program import PROCTAPE

KERNELS = ["6.1", "6.12"]


class Incidents(ExternalTest):
    def stage(self, script: Path, kernel: str) -> tuple[int, str]:
        kept = self.scratch / kernel
        command = [KIT / "incidents/run", PROCTAPE, "--kernel", kernel, "--keep", kept, script]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
        files = [kept / script.stem / name for name in ("log", "report.txt")]
        shown = "".join(file.read_text(errors="replace") for file in files if file.exists())
        return done.returncode, done.stdout + done.stderr + shown

    def assert_all_right(self, folder: Path) -> None:
        scripts = sorted(folder.glob("*.sh"))[:: int(os.environ.get("PROCTAPE_EVERY", 1))]
        self.assertTrue(scripts)
        chosen = os.environ.get("PROCTAPE_KERNELS", "").split()
        runs = [
            (script, kernel)
            for number, script in enumerate(scripts)
            for kernel in chosen or [KERNELS[number % len(KERNELS)]]
        ]
        # A guest takes one CPU, and its incident runs by the wall clock.
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            results = list(pool.map(lambda run: self.stage(*run), runs))
        for (script, kernel), (status, output) in zip(runs, results):
            with self.subTest(script.stem, kernel=kernel):
                self.assertEqual(status, 0, output)

    def test_the_answers(self) -> None:
        self.assert_all_right(KIT / "incidents/answers")

    def test_other_kills_of_those_kinds(self) -> None:
        self.assert_all_right(Path(__file__).parent / "incidents")

    def test_the_recorder(self) -> None:
        self.assert_all_right(KIT / "incidents/recorder")
