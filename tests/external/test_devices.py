"""The static programs on real kernels, in QEMU."""

import json
import os
import shutil
import subprocess

from external.tools import ExternalTest
from support.program import TESTS, values
from support.recording import assert_replays, of_type

DIST = os.environ["PROCTAPE_DIST"]
MIB = 1024 * 1024

EVERYTHING = """
    ./proctape record -s out/run.tar.zst -o out/live.pftrace --interval 200ms --keyframe-every 5 \\
        --threads --fds --gpu --time-in-state --pss all --maps checkout --ftrace memory,sched \\
        -- ./leaky_shop &&
    ./proctape replay golden.tar.zst -o out/golden.pftrace --verify
"""

# The puppet pages its sleeping child out to zram, and swapoff then brings the pages back.
SWAP = """
    modprobe zram && echo 64M >/sys/block/zram0/disksize && mkswap /dev/zram0 && swapon /dev/zram0
    mkfifo commands answers
    ./puppet <commands >answers &
    exec 3>commands 4<answers
    read -r pid <&4
    tell() { echo "$*" >&3; read -r answer <&4; }
    sample() { size=$(wc -c <trace); while [ $(wc -c <trace) = $size ]; do sleep 0.1; done; }
    note() { sample; sample; grep -E 'VmRSS|VmSwap' /proc/$sleeper/status; }
    tell grow 16; tell share sleeper; sleeper=$answer
    : >trace
    ./proctape record -s out/swap.tar -o trace --interval 100ms --keyframe-every 9999 & recorder=$!
    echo "sleeper: $sleeper"; note
    tell pageout $sleeper; note
    swapoff /dev/zram0; note
    kill $recorder; wait $recorder
"""

# The kernel may kill again before the victim's memory is back: a sleeper then, and not the shell.
OUT_OF_MEMORY = """
    for _ in 1 2 3 4; do sleep 600 & echo 100 >/proc/$!/oom_score_adj; done
    ./proctape record -s out/run.tar.zst --keep 3s --keyframe-every 10 --interval 100ms --sync \\
        --ftrace kmem/rss_stat,oom/mark_victim & recorder=$!
    sleep 2
    echo "protection: $(cat /proc/$recorder/oom_score_adj)"
    ./leaky_shop --until-killed
    echo "victim status: $?"
    sleep 1; kill -9 $recorder
"""

FLIGHT = "./proctape record -s out/run.tar.zst --keep 1s --keyframe-every 2 --interval 100ms"


class Devices(ExternalTest):
    def prepare(self, arch: str, triplet: str, *workloads: str) -> None:
        shutil.copy(f"{DIST}/proctape-{arch}", self.scratch / "proctape")
        for name in workloads:
            source = TESTS / f"workloads/{name}.c"
            command = [
                f"{triplet}-gcc",
                "-static",
                "-O2",
                "-D_GNU_SOURCE",
                source,
                "-o",
                self.scratch / name,
            ]
            subprocess.run(command, check=True)

    def check_both_ways(self, guest: str, kernel: str, page_bytes: int) -> None:
        """The guest's recording replays on the host, and a golden one in the guest."""
        shutil.copy(TESTS / "golden/ftrace.tar.zst", self.scratch / "golden.tar.zst")
        self.run_in_guest(EVERYTHING, guest, kernel)
        assert_replays(self, "out/run.tar.zst", "out/live.pftrace")
        self.assertEqual(
            (self.scratch / "out/golden.pftrace").read_bytes(),
            (TESTS / "golden/ftrace.pftrace").read_bytes(),
        )
        self.assert_imports_cleanly("out/live.pftrace")
        lines = self.export("out/run.tar.zst")
        [pid] = {x["pid"] for x in of_type(lines, "process") if x["name"] == "checkout"}
        sizes = values(lines, pid, "mem.rss.anon")
        self.assertAlmostEqual(max(sizes), 25 * MIB, delta=2 * MIB)  # 100 steps of 256 KiB
        self.assertEqual({size % page_bytes for size in sizes}, {0})

    def test_arm64_with_16_kib_pages(self) -> None:
        self.prepare("arm64", "aarch64-linux-gnu", "leaky_shop")
        self.check_both_ways("arm64-16k", "6.12", 16384)

    def test_armhf(self) -> None:
        self.prepare("armhf", "arm-linux-gnueabihf", "leaky_shop")
        self.check_both_ways("armhf", "6.1", 4096)

    def test_the_gate_sees_reclaim_and_swap(self) -> None:
        self.prepare("amd64", "x86_64-linux-gnu", "puppet")
        rows = [line.split() for line in self.run_in_guest(SWAP).splitlines() if line]
        [sleeper] = [int(row[1]) for row in rows if row[0] == "sleeper:"]
        lines = self.export("out/swap.tar")
        for key, counter in (("VmRSS:", "mem.rss"), ("VmSwap:", "mem.swap")):
            kernel = [int(row[1]) * 1024 for row in rows if row[0] == key]
            self.assertGreater(abs(kernel[1] - kernel[0]), 15 * MIB)
            seen = values(lines, sleeper, counter)
            self.assertEqual([seen[0], seen[-1]], [kernel[0], kernel[2]])
            self.assertIn(kernel[1], seen)

    def test_a_flight_recording_holds_an_oom_victims_last_moments(self) -> None:
        self.prepare("amd64", "x86_64-linux-gnu", "leaky_shop")
        printed = self.run_in_guest(OUT_OF_MEMORY)
        self.assertIn("protection: -1000", printed)
        self.assertIn("victim status: 137", printed)
        segments = sorted(self.scratch.glob("out/run.*.tar.zst"))
        self.assertNotIn("run.000001.tar.zst", [segment.name for segment in segments])
        lines = self.export(*segments)
        kill, *bystanders = of_type(lines, "kill")
        victims = ["leaky_shop"] + ["sleep"] * len(bystanders)
        self.assertEqual([x["name"] for x in [kill, *bystanders]], victims)
        sampled = [x for x in lines if x.get("source") == "proc"]
        self.assertGreater(max(values(sampled, kill["pid"], "mem.rss")), 0.8 * kill["rss_bytes"])
        self.assertGreater(kill["rss_bytes"], 700 * MIB)
        self.assertEqual(values(lines, None, "oom_kill")[-1], len(victims))
        report = json.loads(self.proctape("report", "--json", *segments).stdout)
        self.assertEqual([x["name"] for x in report["kills"]], victims)

    def test_what_a_crash_left_outlasts_a_reboot(self) -> None:
        self.prepare("amd64", "x86_64-linux-gnu")
        crash = "until [ -s out/run.000004.tar.zst ]; do sleep 0.1; done; kill -9 $!"
        self.run_in_guest(f"{FLIGHT} & {crash}")
        left = sorted((self.scratch / "out").rename(self.scratch / "before").iterdir())
        self.run_in_guest(f"cp before/* out; {FLIGHT} --count 40")

        segments = sorted(self.scratch.glob("out/*"))
        kept = [segment for segment in segments if segment.name <= left[-1].name]
        self.assertEqual(self.export(*kept), self.export(*left))
        refusal = self.proctape("replay", *segments, "-o", "joined", status=3).stderr.decode()
        self.assertRegex(refusal, "2 different boots.*--from.*boot 1 is .*boot 2 is ")
