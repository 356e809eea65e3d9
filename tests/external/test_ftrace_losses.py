"""Two ways to lose events that no counter of the kernel's shows, on real kernels."""

import os
import shutil
import subprocess
from pathlib import Path

from external.tools import ExternalTest
from support.ftrace_checks import events
from support.program import TESTS, Line
from support.recording import of_type

SCRIPT = r"""
T=/sys/kernel/tracing
TRIGGER='hist:keys=mm_id,member:bucket=size/0x80000:onchange($bucket)'\
'.rss_stat_throttled(mm_id,curr,member,size)'
RECORD="./proctape record --interval 500ms --ftrace memory"
head -c 1 /dev/random >/dev/null

./in-time-namespace 100000 $RECORD -s out/ahead.tar.zst -o out/ahead.pftrace -- ./brief-spike 16

echo 'rss_stat_throttled unsigned int mm_id; unsigned int curr; int member; long size' \
    >>$T/synthetic_events
echo "$TRIGGER" >>$T/events/kmem/rss_stat/trigger
for name in borrowed removed returned; do cp brief-spike $name; done
$RECORD -s out/trigger.tar.zst 2>out/trigger.log &
recorder=$!
until [ -s out/trigger.tar.zst ]; do usleep 20000; done
follow() {
    until [ "$(grep -c ^hist $T/instances/proctape-$recorder/events/kmem/rss_stat/trigger)" = $1 ]
    do usleep 20000; done
}
./borrowed 16
echo "!$TRIGGER" >>$T/events/kmem/rss_stat/trigger
follow 1
./removed 16
echo "$TRIGGER" >>$T/events/kmem/rss_stat/trigger
follow 0
./returned 16
kill $recorder
wait $recorder
"""


class Losses(ExternalTest):
    def test_linux_6_1(self) -> None:
        self.check("6.1")

    def test_linux_6_12(self) -> None:
        self.check("6.12")

    def check(self, kernel: str) -> None:
        if "PROCTAPE_DIST" not in os.environ:
            self.skipTest("PROCTAPE_DIST does not name the folder that `./dev dist` makes")
        shutil.copy(Path(os.environ["PROCTAPE_DIST"], "proctape-amd64"), self.scratch / "proctape")
        for name in "brief_spike", "in_time_namespace":
            program = self.scratch / name.replace("_", "-")
            source = TESTS / f"workloads/{name}.c"
            subprocess.run(["cc", "-static", source, "-o", program], check=True)
        (self.scratch / "script").write_text(SCRIPT)
        self.run_in_guest("sh script", kernel=kernel)
        with self.subTest("a time namespace"):
            self.check_time_namespace(self.export("out/ahead.tar.zst"))
        with self.subTest("a borrowed trigger"):
            self.check_trigger(self.export("out/trigger.tar.zst"))

    def check_time_namespace(self, lines: list[Line]) -> None:
        samples = [line["ts_ns"] for line in of_type(lines, "sample")]
        self.assertGreater(samples[0], 100_000 * 10**9)
        spike = [x["ts_ns"] for x in events(lines, "rss_stat") if x["fields"]["size"] >= 8 << 20]
        self.assertTrue(spike and samples[0] < min(spike) and max(spike) < samples[-1], spike)
        peak = """select c.ts from counter c join process_counter_track t on t.id = c.track_id
                  where t.name = 'mem.rss.anon' and c.value > 16e6 limit 1"""
        [[ts]] = self.query("out/ahead.pftrace", peak)
        self.assertTrue(samples[0] < int(ts) < samples[-1])

    def check_trigger(self, lines: list[Line]) -> None:
        """Each spike crosses each step of 512 KiB once on its way up: never, or twice, is wrong."""
        steps = [
            x["fields"]["size"] >> 19
            for x in events(lines, "rss_stat_throttled")
            if x["fields"]["member"] == 1
        ]
        rises = [now for before, now in zip(steps, steps[1:]) if 20 <= now < 24 and now >= before]
        self.assertEqual(rises, [20, 21, 22, 23] * 3)
        causes = [gap["cause"] for gap in of_type(lines, "gap")]
        self.assertEqual(causes.count("throttle_removed"), 1)
        self.assertIn("events are missing", (self.scratch / "out/trigger.log").read_text())
