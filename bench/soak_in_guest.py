"""Records a guest of 512 MiB that swaps, runs out of memory and forks without pause."""

import argparse
import json
import re
import shutil
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from measure import Table

HERE = Path(__file__).resolve().parent


def show(program: Path, out: Path) -> None:
    segments = sorted(out.glob("run.*.tar.zst"))
    report = json.loads(subprocess.check_output([program, "report", "--json", *segments]))
    export = subprocess.check_output([program, "replay", "--format=json", *segments], text=True)
    lines = [json.loads(line) for line in export.splitlines()]
    times = [line["ts_ns"] for line in lines if line["type"] == "sample"]
    gaps = Counter(gap["cause"] for gap in report["recording"]["gaps"])
    logged = set(map(int, re.findall(r"Killed process (\d+)", (out / "dmesg").read_text())))
    named = {kill["pid"] for kill in report["kills"]}
    sleepers = {x["pid"] for x in lines if x["type"] == "process" and "--member" in x["cmdline"]}
    gone = {line["pid"] for line in lines if line["type"] == "gone"}
    vmstat = dict(line.split() for line in (out / "vmstat").read_text().splitlines())
    readings = [list(map(int, line.split())) for line in (out / "readings").open()]
    anon_kb, swap_kb, faults, descriptors = zip(*readings)

    table = Table("in the soak", "measured")
    table.row("samples", f"{len(times)} in {(times[-1] - times[0]) / 1e9:.0f} s")
    table.row("pages swapped out, and in", f"{int(vmstat['pswpout']):,}; {int(vmstat['pswpin']):,}")
    table.row("processes seen to end", f"{len(gone):,}")
    longest_s = max(after - before for before, after in zip(times, times[1:])) / 1e9
    table.row("longest time between samples", f"{longest_s:.1f} s")
    table.row("gaps", ", ".join(f"{count} `{cause}`" for cause, count in gaps.items()) or "none")
    table.row(
        "kills: logged, named, wrongly", f"{len(logged)}; {len(named)}; {len(named - logged)}"
    )
    table.row(
        "steady processes wrongly gone", f"{len(sleepers & gone - logged)} of {len(sleepers)}"
    )
    table.row("anonymous KiB: first, most, last", f"{anon_kb[0]}; {max(anon_kb)}; {anon_kb[-1]}")
    table.row("most KiB in swap", max(swap_kb))
    table.row("major faults after the first reading", faults[-1] - faults[0])
    table.row("descriptors", f"{min(descriptors)} to {max(descriptors)}")
    table.row("segments", f"{len(segments)}, {sum(x.stat().st_size for x in segments) >> 10} KiB")
    table.row("exit status", (out / "status").read_text().strip())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kit", type=Path, help="as for ./dev external")
    parser.add_argument("program", type=Path, help="a static proctape for amd64")
    parser.add_argument("--minutes", type=int, default=10)
    parser.add_argument("--kernel", default="6.12")
    parser.add_argument("--keep", type=Path, help="leave the recording in this folder")
    arguments = parser.parse_args()
    seconds = arguments.minutes * 60
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        shutil.copy(arguments.program, work / "proctape")
        shutil.copy(HERE / "soak_in_guest.sh", work)
        sources = {"crowd": "crowd.c", "brief-spike": "../tests/workloads/brief_spike.c"}
        for name, source in sources.items():
            subprocess.run(["cc", "-O2", "-static", HERE / source, "-o", work / name], check=True)
        guest = [arguments.kit / "tools/run-in-guest", "--kernel", arguments.kernel]
        guest += ["--memory", "512", "--timeout", str(seconds * 2 + 300), work]
        subprocess.run([*guest, f"sh soak_in_guest.sh {seconds} >out/guest 2>&1"], check=True)
        if arguments.keep:
            shutil.copytree(work / "out", arguments.keep, dirs_exist_ok=True)
        show(work / "proctape", work / "out")


if __name__ == "__main__":
    main()
