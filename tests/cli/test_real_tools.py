"""Logs that the real ps, top and pidstat write of one process, held to that process's own files."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

from support.program import ProgramTest, values

HOLDER = """
import ctypes, sys
ctypes.CDLL(None).prctl(15, b"holder", 0, 0, 0)
for line in sys.stdin:
    held = b"x" * (int(line) << 20)
    print(flush=True)
"""

# Each prints one sample of $P, and the fraction by which its rounding may be off.
COMMANDS = [
    ("ps aux", 0.0),
    ("ps auxf", 0.0),
    ("ps aux --sort=-rss", 0.0),
    ("ps aux | grep -w $P", 0.0),
    ("ps -eF", 0.0),
    ("ps -ef; ps -e; vmstat -t; cat /proc/$P/status", 0.0),
    ("ps -ely", 0.0),
    ("ps -eLF", 0.0),
    ("ps -eo pid,ppid,cmd,%mem,%cpu,rss", 0.0),
    ("ps -eo comm,pid,lstart,rss,args", 0.0),
    ("ps -eo pid,rss,comm,args", 0.0),
    ("ps -eo pid,args,lstart,rss", 0.0),
    ("ps -o pid,rss -p $P", 0.0),
    ("top -bn1", 0.0),
    ("top -bn1 -c -w 200 -E g -e m", 0.01),
    ("top -bn1 | grep -w $P", 0.0),
    ("busybox ps -o pid,user,vsz,rss,stat,comm,args", 0.04),
    ("toybox ps -A -o PID,PPID,VSZ,RSS,S,NAME", 0.0),
    ("toybox top -bn1", 0.04),
    ("pidstat -r", 0.0),
    ("pidstat -r -u -d -l", 0.0),
    ("pidstat -r -t -p $P", 0.0),
    ("pidstat -rh --human", 0.01),
    ("pidstat -rH -U", 0.0),
    ("cat /proc/$P/status", 0.0),
    ("cat /proc/meminfo /proc/$P/status /proc/$P/smaps_rollup; free; uptime", 0.0),
    ("grep -H Vm /proc/$P/status", 0.0),
    ("head -99 /proc/$P/status /proc/self/status", 0.0),
]


class RealToolsTest(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        for tool in "ps", "top", "pidstat", "busybox", "toybox":
            if not shutil.which(tool):
                self.skipTest(f"{tool} is not installed")
        self.holder = subprocess.Popen(
            [sys.executable, "-c", HOLDER], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self.addCleanup(self.holder.communicate)

    def hold(self, mib: int) -> int:
        """The RSS in bytes, as the kernel gives it."""
        assert self.holder.stdin and self.holder.stdout
        self.holder.stdin.write(b"%d\n" % mib)
        self.holder.stdin.flush()
        self.holder.stdout.readline()
        status = Path(f"/proc/{self.holder.pid}/status").read_text()
        return int(re.findall(r"VmRSS:\s*(\d+)", status)[0]) * 1024

    def shell(self, command: str) -> bytes:
        script = f"P={self.holder.pid}; {command}"
        return subprocess.run(["sh", "-c", script], capture_output=True, check=True).stdout

    def test_each_gives_the_kernels_figure(self) -> None:
        logs = {command: b"" for command, _ in COMMANDS}
        expected = []
        for minute, mib in enumerate([20, 60]):
            expected.append(self.hold(mib))
            for command in logs:
                date = f"date -d '2026-03-01 10:0{minute}'"
                logs[command] += self.shell(f"{date}; {command}")
        for command, rounding in COMMANDS:
            with self.subTest(command):
                (self.scratch / "log").write_bytes(logs[command])
                lines = self.export("log")
                found = values(lines, self.holder.pid, "mem.rss")
                self.assertEqual(len(found), 2)
                for value, rss in zip(found, expected):
                    # stat, which some read, lags behind status by a few pages for each CPU.
                    self.assertAlmostEqual(value, rss, delta=rss * rounding + 2**20)
                if "pidstat" not in command:
                    times = sorted({x["ts_ns"] for x in lines if "counter" in x})
                    self.assertEqual([x - times[0] for x in times], [0, 60 * 10**9])

    def test_tools_that_repeat_by_themselves(self) -> None:
        self.hold(20)
        total_kb = int(Path("/proc/meminfo").read_text().split()[1])
        for command, options in [
            ("top -b -n3 -d0.1", []),
            ("pidstat -r -p $P 1 3", []),
            ("busybox top -b -n3 -d0.1", ["--interval", "1s"]),
            ("toybox top -b -n3 -d0.1", ["--interval", "1s"]),
        ]:
            with self.subTest(command):
                done = self.proctape("report", "-", "--json", *options, input=self.shell(command))
                report = json.loads(done.stdout)
                self.assertEqual(report["recording"]["samples"], 3)
                self.assertIn(self.holder.pid, [x["pid"] for x in report["processes"]])
                if "top" in command:
                    self.assertAlmostEqual(
                        report["machine"]["total_kb"], total_kb, delta=total_kb / 20
                    )
