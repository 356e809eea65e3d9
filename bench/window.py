"""Times the report of a day of 500 processes, and of its last ten minutes, from one file, from
segments and from a pipe. With --released, that program's report of the day is timed beside it."""

import argparse
import resource
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from measure import Table

DAY_SAMPLES = 86400
WINDOW_SHARE = 1 / 30
RELEASE_SHARE = 1 / 3


@dataclass
class Cost:
    wall_s: float
    cpu_s: float


def cost_of(rounds: int, *command: object) -> Cost:
    """The least of each."""
    walls, cpus = [], []
    for _ in range(rounds):
        before, start_s = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
        subprocess.run(list(map(str, command)), stdout=subprocess.DEVNULL, check=True)
        walls.append(time.monotonic() - start_s)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        cpus.append(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
    return Cost(min(walls), min(cpus))


def show(table: Table, work: str, cost: Cost, peer: Cost | None = None, most: float = 0) -> None:
    share = verdict = ""
    if peer:
        share = f"1/{peer.wall_s / cost.wall_s:.1f} (CPU 1/{peer.cpu_s / cost.cpu_s:.1f})"
    if peer and most:
        is_met = cost.wall_s <= most * peer.wall_s
        verdict = f"1/{1 / most:.0f}: " + ("met" if is_met else "**missed**")
    table.row(work, f"{cost.wall_s:.3f}", f"{cost.cpu_s:.3f}", share, verdict)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="without sanitizers, and with bench/day built")
    parser.add_argument("--released", type=Path, help="the program of version 0.1.0")
    parser.add_argument("--samples", type=int, default=DAY_SAMPLES)
    parser.add_argument("--rounds", type=int, default=2)
    arguments = parser.parse_args()
    program, rounds = arguments.build / "cli/proctape", arguments.rounds
    table = Table("report of", "seconds", "CPU seconds", "share", "target")
    with tempfile.TemporaryDirectory() as scratch:
        day = Path(scratch, "day.tar.zst")
        make = [arguments.build / "bench/day", day, str(arguments.samples)]
        subprocess.run(make, check=True)
        subprocess.run([*make, "segments"], check=True)
        segments = sorted(Path(scratch).glob("day.*.tar.zst"))

        released = None
        if arguments.released:
            released = cost_of(rounds, arguments.released, "report", day)
            show(table, "the day, by the release", released)
        whole = cost_of(rounds, program, "report", day)
        show(table, "the day", whole, released, RELEASE_SHARE)
        for name, inputs in ("one file", [day]), (f"{len(segments)} segments", segments):
            part = cost_of(rounds, program, "report", *inputs, "--from=-10m")
            show(table, f"the last ten minutes, from {name}", part, whole, WINDOW_SHARE)
        page = Path(scratch, "day.html")
        drawn = cost_of(rounds, program, "report", day, "--html", page)
        show(table, f"the day, with a page of {page.stat().st_size / 1e6:.1f} MB", drawn, whole)
        show(table, "the day, as `top --batch`", cost_of(rounds, program, "top", day, "-b"), whole)
        script = 'cat "$1" | "$0" report - --from="$2"'
        piped = cost_of(rounds, "sh", "-c", script, program, day, f"{arguments.samples - 601}s")
        show(table, "the same from a pipe, by skipping", piped, whole)


if __name__ == "__main__":
    main()
