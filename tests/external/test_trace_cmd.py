"""Debian's trace-cmd, recording on a real kernel."""

import re
import shutil
import subprocess

from external.tools import SAMPLES, ExternalTest
from support.ftrace_checks import as_in_text, events

SCRIPT = """
ln -s /work/lib /lib64
export LD_LIBRARY_PATH=/lib64
./trace-cmd start -e kmem:rss_stat -e task -e signal -e sched:sched_switch -e sched:sched_wakeup
echo 'B|7|draw' >/sys/kernel/tracing/trace_marker
seq 20000 | sort >/dev/null
./trace-cmd stop
cat /sys/kernel/tracing/trace >out/kernel.txt
./trace-cmd extract -o out/trace.dat
"""


class TraceCmd(ExternalTest):
    def test_the_file_its_report_and_the_kernels_text_agree(self) -> None:
        program = shutil.copy(shutil.which("trace-cmd"), self.scratch)
        (self.scratch / "lib").mkdir()
        for library in re.findall(r"(/\S+) \(0x", subprocess.getoutput(f"ldd {program}")):
            shutil.copy(library, self.scratch / "lib")
        self.run_in_guest(SCRIPT, kernel="6.12")

        def trace_cmd(*words: str) -> bytes:
            return subprocess.check_output(["trace-cmd", *words], cwd=self.scratch / "out")

        trace_cmd("convert", "--file-version=6", "-o", "6.dat")
        (self.scratch / "out/report.txt").write_bytes(trace_cmd("report", "-N"))
        (self.scratch / "out/plugins.txt").write_bytes(trace_cmd("report"))

        def comparable(name: str, *left_out: str) -> list[object]:
            return [
                (*event, {key: value for key, value in fields.items() if key not in left_out})
                for *event, fields in as_in_text(self.export(f"out/{name}"))
            ]

        expected = comparable("kernel.txt")
        written = re.search(r"written: (\d+)/", (self.scratch / "out/kernel.txt").read_text())
        self.assertEqual(len(expected), int(written[1]))
        for name in "trace.dat", "6.dat", "report.txt":
            self.assertEqual(comparable(name), expected, name)
        self.assertEqual(*(comparable(x, "prev_state") for x in ["plugins.txt", "kernel.txt"]))
        self.proctape("replay", "out/trace.dat", "-o", "dat.pftrace")
        slices = self.query("dat.pftrace", "select name from slice where name not glob 'signal_*'")
        self.assertEqual(slices, [["draw"]])

    def test_the_cases_from_public_reports(self) -> None:
        done = self.proctape("replay", SAMPLES / "reports/trace-cmd-report/trace.txt", "-qo", "t")
        self.assertEqual(done.stderr, b"")
        lines = self.export(SAMPLES / "reports/trace-cmd-report/trace.txt")
        self.assertEqual(len(events(lines, "sched_switch")), 2)
        (kill,) = [x for x in lines if x["type"] == "kill"]
        self.assertEqual((kill["pid"], kill["name"]), (700, "hog"))

        lines = self.export(SAMPLES / "reports/marker-llvm-suffix/trace.txt")
        markers = [x["fields"]["buf"] for x in events(lines, "print")]
        self.assertEqual(markers, ["B|640|draw", "C|640|queue|5", "E|640"])
