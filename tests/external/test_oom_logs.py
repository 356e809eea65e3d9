"""Public OOM logs against their model-labelled answers."""

import gzip
import json

from external.tools import SAMPLES, ExternalTest
from support.program import values

LOGS = SAMPLES / "public/oom-logs"


class OomLogsTest(ExternalTest):
    def test_each_log_gives_its_kills_and_its_task_table(self) -> None:
        answers = json.loads((LOGS / "expected.json").read_text())
        self.assertGreaterEqual(len(answers), 11)
        for name, expected in answers.items():
            text = (LOGS / name).read_bytes()
            for content in text, gzip.compress(text.replace(b"\n", b"\r\n")):
                with self.subTest(name):
                    done = self.proctape("report", "-", "--json", input=content)
                    report = json.loads(done.stdout)
                    fields = "pid", "name", "cgroup", "limit_kb", "anon_kb"
                    kills = [{field: x[field] for field in fields} for x in report["kills"]]
                    self.assertEqual(kills, expected["kills"])
                    self.assertEqual(len(report["processes"]), expected["processes"])
                    largest = max(report["processes"], key=lambda x: x["peak_rss_kb"])
                    self.assertEqual(largest["name"], expected["largest"])

    def test_their_traces_load_in_perfetto(self) -> None:
        for name in "shirnia-two-kills.log", "oomanalyser-proxmox-cgroup-oom.log":
            self.proctape("replay", LOGS / name, "-o", name)
            self.assert_imports_cleanly(name)


# The dd asks for more than its cgroup has, and the sleep dies with it.
GROUP_KILL = """
mkdir -p /cg && mount -t cgroup2 none /cg && echo +memory > /cg/cgroup.subtree_control
mkdir /cg/pod && echo 32M > /cg/pod/memory.max && echo 1 > /cg/pod/memory.oom.group
sh -c 'echo $$ > /cg/pod/cgroup.procs; sleep 99 & echo $! $$ > out/pids; sleep 1
       grep VmSize /proc/$!/status > out/size; exec dd if=/dev/zero of=/dev/null bs=200M count=1'
sleep 3; dmesg > out/dmesg; dmesg -r > out/raw; timeout 2 cat /dev/kmsg > out/kmsg; true
"""


class RealKernelTest(ExternalTest):
    def test_a_group_kill_with_16_kib_pages(self) -> None:
        self.run_in_guest(GROUP_KILL, "arm64-16k", "6.12")
        out = self.scratch / "out"
        sleep, dd = map(int, (out / "pids").read_text().split())
        size_kb = int((out / "size").read_text().split()[1])
        for log in "dmesg", "raw", "kmsg":
            with self.subTest(log):
                kills = json.loads(self.proctape("report", out / log, "--json").stdout)["kills"]
                self.assertCountEqual(
                    [(x["pid"], x["name"], x["cgroup"], x["limit_kb"]) for x in kills],
                    [(dd, "dd", "/pod", 32768), (sleep, "sleep", "/pod", 32768)],
                )
                lines = self.export(out / log)
                self.assertEqual(values(lines, sleep, "mem.virt"), [size_kb * 1024])
