"""Which flips could matter to which test case, from one run of each case with nothing flipped."""
import os
import pickle
import re
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from mutation.cases import Case, run
from mutation.flips import MARK_BYTES

MOST_CPU_S = 60


@dataclass
class Reach:
    digest: str
    cpu_s: float
    marks: dict[int, int]  # by a flip's id modulo MARK_BYTES


def measure(case: Case) -> Reach:
    with tempfile.NamedTemporaryFile(prefix="flip-marks-") as file:
        file.truncate(MARK_BYTES)
        os.chmod(file.name, 0o666)
        outcome = run(case, {"FLIP_MARKS": file.name}, MOST_CPU_S)
        marks = {x.start(): x[0][0] for x in re.finditer(rb"[^\0]", file.read())}
    if not outcome.passed:
        print(f"left out, since it fails with nothing flipped: {case.name}", file=sys.stderr)
    return Reach(case.digest, outcome.cpu_s, marks if outcome.passed else {})


def survey(cases: list[Case], saved: Path, reuse: bool) -> dict[str, Reach]:
    known: dict[str, Reach] = pickle.loads(saved.read_bytes()) if reuse and saved.exists() else {}
    try:
        for case in cases:
            if case.name not in known or known[case.name].digest != case.digest:
                known[case.name] = measure(case)
    finally:
        saved.write_bytes(pickle.dumps(known))
    return known
