"""Measures proctape beside its peers, in one run. `./dev bench` starts it in a PID namespace."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

from measure import Command, Table, process_count, run, status_kb, system_calls, workload

SAMPLES = 120  # two whole key-frame periods, start-up included
INTERVAL_MS = 100
ROUNDS = 3


@dataclass
class Cost:
    microseconds: float  # of CPU, per process per sample
    peak_anon_mib: float


@dataclass
class Bench:
    build: Path
    scratch: Path
    targets: list[tuple[str, str, str, bool]] = field(default_factory=list)

    @property
    def program(self) -> Path:
        return self.build / "cli/proctape"

    @property
    def snapshot(self) -> Path:
        return self.scratch / "run.tar.zst"

    def record(self, *options: object, samples: int = SAMPLES, ms: int = INTERVAL_MS) -> Command:
        outputs = ["-s", self.snapshot, "-o", self.scratch / "run.pftrace", "--force", "--quiet"]
        return [
            self.program,
            "record",
            "--no-kernel-log",
            *outputs,
            f"--interval={ms}ms",
            f"--count={samples}",
            *options,
        ]

    def peer(self, method: str, samples: int = SAMPLES // 4, ms: int = INTERVAL_MS) -> Command:
        return [self.build / "bench/scan_peer", method, samples, ms]

    def crowd(self, count: int, busy: int = 0) -> Command:
        return [self.build / "bench/crowd", count, busy, INTERVAL_MS]

    def target(self, work: str, wanted: str, measured: str, met: bool) -> None:
        self.targets.append((work, wanted, measured, met))

    def faster(self, work: str, ours: Cost, baseline: Cost, times: float) -> None:
        ratio = baseline.microseconds / ours.microseconds
        self.target(
            work, f"{times}× less CPU than the baseline", f"{ratio:.2f}× less", ratio >= times
        )

    def small(self, processes: int, cost: Cost, mib: int) -> None:
        measured = f"{cost.peak_anon_mib:.2f} MiB"
        work = f"anonymous memory at {processes:,} processes"
        self.target(work, f"under {mib} MiB", measured, cost.peak_anon_mib < mib)


def compare(methods: dict[str, tuple[Command, int]], rounds: int = ROUNDS) -> dict[str, Cost]:
    """Takes turns, so that all methods meet the same machine, and keeps each one's median."""
    processes = process_count()
    usages = [{name: run(command) for name, (command, _) in methods.items()} for _ in range(rounds)]
    return {
        name: Cost(
            statistics.median(usage[name].cpu_s for usage in usages) * 1e6 / processes / samples,
            max(usage[name].peak_anon_kb for usage in usages) / 1024,
        )
        for name, (_, samples) in methods.items()
    }


def show(title: str, costs: dict[str, Cost]) -> None:
    table = Table(title, "CPU µs per process per sample", "of the baseline", "anonymous MiB")
    for name, cost in costs.items():
        share = cost.microseconds / costs["baseline"].microseconds
        table.row(name, f"{cost.microseconds:.1f}", f"{share:.2f}", f"{cost.peak_anon_mib:.1f}")


def beside_floors(bench: Bench) -> dict[str, tuple[Command, int]]:
    """The last one leaves its snapshot."""
    return {
        "baseline": (bench.peer("baseline"), SAMPLES // 4),
        "the CPU clock alone": (bench.peer("clock", SAMPLES // 2), SAMPLES // 2),
        "the gate alone": (bench.peer("gate", SAMPLES // 2), SAMPLES // 2),
        "proctape --light": (bench.record("--light"), SAMPLES),
        "proctape": (bench.record(), SAMPLES),
    }


def judge(bench: Bench, work: str, costs: dict[str, Cost], times: int) -> None:
    show(work, costs)
    bench.faster(work, costs["proctape"], costs["baseline"], times)
    bench.faster("its floor, the gate alone", costs["the gate alone"], costs["baseline"], times)
    bench.faster("the same with `--light`", costs["proctape --light"], costs["baseline"], times)


def idle(bench: Bench) -> None:
    with workload(*bench.crowd(1000)):
        exact = {"proctape --exact": (bench.record("--exact", samples=60), 60)}
        costs = compare(exact | beside_floors(bench))
        per_sample = bench.snapshot.stat().st_size / SAMPLES / process_count()
    judge(bench, "1,000 idle processes", costs, 11)
    bench.faster("`--exact`", costs["proctape --exact"], costs["baseline"], 1.2)
    bench.small(1000, costs["proctape"], 3)
    bench.target(
        "snapshot bytes per process per sample", "under 3", f"{per_sample:.2f}", per_sample < 3
    )


def busy(bench: Bench) -> None:
    with workload(*bench.crowd(1000, busy=100)):
        costs = compare(beside_floors(bench))
    judge(bench, "a tenth of them running", costs, 6)


def peers(bench: Bench) -> None:
    """pidstat and atop cannot sample faster than once a second, so here nothing does."""
    count = 10
    atop_log = bench.scratch / "atop.raw"
    with workload(*bench.crowd(1000)):
        costs = compare(
            {
                "baseline": (bench.peer("baseline", count, 1000), count),
                "top -b": (["top", "-b", "-d", 1, "-n", count], count),
                "pidstat -r -u -p ALL": (["pidstat", "-r", "-u", "-p", "ALL", 1, count - 1], count),
                "atop -w": (["env", "ATOPACCT=", "atop", "-w", atop_log, 1, count], count),
                "libproc2": (bench.peer("libproc2", count, 1000), count),
                "proctape, its first 10 samples": (bench.record(samples=count, ms=1000), count),
                "proctape, 60 samples": (bench.record(samples=60, ms=1000), 60),
            },
            rounds=1,
        )
    show("1,000 idle processes, once a second", costs)


def calls(bench: Bench) -> None:
    with workload(*bench.crowd(1000)):
        table = Table("1,000 idle processes", "system calls per process per sample")
        commands = {
            "baseline": bench.peer("baseline", 60, 10),
            "proctape --exact": bench.record("--exact", samples=60, ms=10),
            "proctape": bench.record(samples=60, ms=10),
            "proctape --light": bench.record("--light", samples=60, ms=10),
        }
        for name, command in commands.items():
            table.row(name, f"{system_calls(command, bench.scratch) / 60 / process_count():.2f}")


def scale(bench: Bench) -> None:
    costs = {}
    for count in (1000, 10000):
        with workload(*bench.crowd(count)):
            costs[count] = compare({"": (bench.record(samples=60, ms=500), 60)}, rounds=1)[""]
    ratio = costs[10000].microseconds / costs[1000].microseconds
    wanted = "at most 1.5× the cost per process of 1,000"
    bench.target("10,000 processes", wanted, f"{ratio:.2f}×", ratio <= 1.5)
    bench.small(10000, costs[10000], 32)


def pinned(bench: Bench) -> None:
    """The kernel memory that goes when the recorder's descriptors close."""
    with workload(*bench.crowd(5000)):
        with subprocess.Popen(list(map(str, bench.record(samples=6, ms=1000)))) as recorder:
            time.sleep(4)
            held = len(os.listdir(f"/proc/{recorder.pid}/fd"))
            before_kb = status_kb("", "Slab", "meminfo")
        time.sleep(1)
        freed_kb = before_kb - status_kb("", "Slab", "meminfo")
    Table("descriptors held for 5,000 idle processes", "slab KiB freed on closing, for each").row(
        held, f"{freed_kb / held:.1f}"
    )


def replay(bench: Bench) -> None:
    with workload(*bench.crowd(1000)):
        run(bench.record("--keyframe-every=1", samples=60, ms=10))
    commands: dict[str, Command] = {
        "bsdtar -xO": ["bsdtar", "-xOf", bench.snapshot],
        "proctape replay": [bench.program, "replay", bench.snapshot, "-o", bench.scratch / "again"],
    }
    rounds = [{name: run(command).cpu_s for name, command in commands.items()} for _ in range(5)]
    seconds = {name: statistics.median(each[name] for each in rounds) for name in commands}
    table = Table("60 key frames of 1,000 processes", "CPU s")
    for name, cpu_s in seconds.items():
        table.row(name, f"{cpu_s:.2f}")
    ratio = seconds["proctape replay"] / seconds["bsdtar -xO"]
    bench.target("replay", "at most 1.5× the CPU of `bsdtar -xO`", f"{ratio:.2f}×", ratio <= 1.5)


def pages(bench: Bench) -> None:
    fixture = Path(__file__).parent.parent / "tests/fixtures/ftrace/amd64-6.1"
    printed = subprocess.check_output([bench.build / "bench/page_decode", fixture], text=True)
    figures = {line.split()[0]: float(line.split()[1]) for line in printed.splitlines()}
    table = Table("decoding ftrace pages", "CPU ns per event")
    for name in ("libtraceevent", "proctape"):
        table.row(name, figures[name])
    ratio = figures["libtraceevent"] / figures["proctape"]
    wanted = "faster than libtraceevent; aim for 2×"
    bench.target("decoding ftrace pages", wanted, f"{ratio:.2f}× faster", ratio > 1)


def window(bench: Bench) -> None:
    released = os.environ.get("PROCTAPE_RELEASED")
    command = [sys.executable, str(Path(__file__).with_name("window.py")), str(bench.build)]
    subprocess.run([*command, *(["--released", released] if released else [])], check=True)


def growth(bench: Bench) -> None:
    print(flush=True)
    script = Path(__file__).with_name("growth.py")
    subprocess.run([sys.executable, script, bench.program], check=True)


def logs(bench: Bench) -> None:
    print(flush=True)
    subprocess.run([sys.executable, Path(__file__).with_name("logs.py"), bench.program], check=True)


def soak(bench: Bench) -> None:
    """100,000 samples under constant churn. It takes 17 minutes, so it runs only when named."""
    command = [bench.program, "record", "-s", bench.snapshot, "--keep=30s", "--interval=10ms"]
    command += ["--count=100000", "--no-kernel-log", "--threads", "--fds"]
    table = Table("minutes", "anonymous KiB", "descriptors")
    with workload(bench.build / "bench/crowd", "churn"):
        with subprocess.Popen(list(map(str, command))) as recorder:
            for minutes in range(1, 1000, 2):
                try:
                    recorder.wait(60 if minutes == 1 else 120)
                    break
                except subprocess.TimeoutExpired:
                    held = len(os.listdir(f"/proc/{recorder.pid}/fd"))
                    table.row(minutes, status_kb(recorder.pid, "RssAnon"), held)


def main() -> None:
    parts = {
        part.__name__: part
        for part in (
            idle,
            busy,
            scale,
            replay,
            pages,
            peers,
            calls,
            pinned,
            growth,
            logs,
            window,
            soak,
        )
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("part", choices=parts, nargs="+")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(arguments.build.resolve(), Path(scratch))
        for name in arguments.part:
            parts[name](bench)
    if bench.targets:
        table = Table("work", "target", "measured", "")
        for work, wanted, measured, met in bench.targets:
            table.row(work, wanted, measured, "met" if met else "**missed**")


if __name__ == "__main__":
    main()
