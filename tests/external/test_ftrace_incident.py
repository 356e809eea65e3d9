"""A kill at a cgroup's limit under --ftrace, beside a stranger and in a time namespace."""

import json
import os
import shutil
import subprocess

from external.tools import ExternalTest
from support.ftrace_checks import events
from support.program import TESTS, values
from support.recording import assert_replays, of_type

LIMIT_BYTES = 40 << 20
AHEAD_S = 5000

SCRIPT = rf"""
grep -q cgroup2 /proc/mounts || mount -t cgroup2 none /sys/fs/cgroup
echo +memory >/sys/fs/cgroup/cgroup.subtree_control
mkdir /sys/fs/cgroup/app; echo {LIMIT_BYTES} >/sys/fs/cgroup/app/memory.max
head -c 1 /dev/random >/dev/null
cp leaky_shop stranger; mkfifo go
(read -r _ <go; exec ./stranger) &
./ahead_in_time {AHEAD_S} ./proctape record -s out/run.tar.zst -o out/live.pftrace --io \
    --ftrace memory --interval 500ms --keyframe-every 8 -- sh -c '
        echo >go; echo $$ >/sys/fs/cgroup/app/cgroup.procs; sleep 2
        ./leaky_shop --until-killed; sleep 2'
"""


class Incident(ExternalTest):
    def test_on_linux_6_12(self) -> None:
        shutil.copy(f"{os.environ['PROCTAPE_DIST']}/proctape-amd64", self.scratch / "proctape")
        for name in "leaky_shop", "ahead_in_time":
            command = ["cc", "-static", "-D_GNU_SOURCE", f"{TESTS}/workloads/{name}.c", "-o", name]
            subprocess.run(command, cwd=self.scratch, check=True)
        self.run_in_guest(SCRIPT, kernel="6.12")
        assert_replays(self, "out/run.tar.zst", "out/live.pftrace")
        self.assert_imports_cleanly("out/live.pftrace")

        lines = self.export("out/run.tar.zst")
        samples = [x["ts_ns"] for x in of_type(lines, "sample")]
        [mark, *_] = events(lines, "mark_victim")
        self.assertTrue(AHEAD_S * 10**9 < samples[0] < mark["ts_ns"] < samples[-1])
        [kill], [again] = of_type(lines, "kill"), of_type(lines, "kill_evidence")
        kills = {(x["source"], x["name"], x["confirmed"]) for x in (kill, again)}
        self.assertEqual(kills, {(x, "leaky_shop", True) for x in ("ftrace", "kernel_log")})
        self.assertEqual(set(values(lines, None, "cgroup.limit")), {LIMIT_BYTES})

        self.assertIn("cache", {x["fields"]["newcomm"] for x in events(lines, "task_rename")})
        report = json.loads(self.proctape("report", "out/run.tar.zst", "--json").stdout)
        names = {x["name"] for x in report["processes"]}
        self.assertEqual(names - {"sh", "sleep"}, {"leaky_shop"})
        self.assertEqual([x["name"] for x in report["kills"]], ["leaky_shop"])
        self.proctape("check", "out/run.tar.zst", "--budget", "*:rss<=50M")
