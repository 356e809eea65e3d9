"""Sleepers that are moved between real cgroups, in QEMU, with no key frame to catch them."""

import os
import re
import shutil

from external.test_cgroups import VERSIONS
from external.tools import ExternalTest
from support.recording import of_type

SCRIPT = """
move() { echo $1 >$top/$2/cgroup.procs; echo moved $1 /$2; }
for name in from to empty $(seq 20); do mkdir $top/$name; done
for i in $(seq 44); do sleep 600 & pids="$pids $!"; done
set -- $pids
first=$1; move $1 from; shift
for i in $(seq 10); do move $1 to; shift; done
for pid; do move $pid from; last=$pid; done
sleep 2
./proctape record -q -s out/run.tar -o out/live --interval 200ms --keyframe-every 9999 &
recorder=$!
until [ -s out/live ]; do sleep 0.1; done
settle() { sleep 2; echo settled $(cut -d ' ' -f 1 /proc/uptime); sleep 1; }
sleep 1

# Before and after those that were there, and alone.
move $first to; move $last to; move $1 empty; shift
settle
# More newcomers than are probed.
for i in $(seq 10); do move $1 empty; shift; done
settle
# Into more cgroups than are listed between two samples.
kill -STOP $recorder
for name in $(seq 20); do move $1 $name; shift; done
kill -CONT $recorder
settle
kill $recorder; wait $recorder
"""


class CgroupMoves(ExternalTest):
    def check(self, version: int, kernel: str) -> None:
        shutil.copy(f"{os.environ['PROCTAPE_DIST']}/proctape-amd64", self.scratch / "proctape")
        (self.scratch / "script").write_text(VERSIONS[version] + SCRIPT)
        output = self.run_in_guest("sh script", kernel=kernel)
        processes = of_type(self.export("out/run.tar"), "process")
        steps = re.findall(r"(.*?)^settled (\S+)", output, re.M | re.S)
        self.assertEqual(len(steps), 3)
        wanted: dict[int, str] = {}
        for moves, uptime_s in steps:
            wanted |= {int(pid): path for pid, path in re.findall(r"moved (\d+) (\S+)", moves)}
            seen = {x["pid"]: x["cgroup"] for x in processes if x["ts_ns"] < float(uptime_s) * 1e9}
            self.assertEqual({pid: seen[pid] for pid in wanted}, wanted)
        self.assertEqual(len(wanted), 44)

    def test_version_2(self) -> None:
        self.check(2, "6.12")

    def test_version_1_beside_version_2(self) -> None:
        self.check(1, "6.1")
