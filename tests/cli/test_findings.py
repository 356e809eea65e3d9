"""The sentences that open a report, and the groups and gaps that they rest on."""

import json
import os
import subprocess
from typing import Any

from support.fake_history import HOSTILE_NAMES, smaps
from support.made_machine import Machine
from support.made_snapshot import SECOND, START_S
from support.program import ProgramTest


class Findings(ProgramTest):
    def findings(self, *inputs: object, **environment: str) -> list[dict[str, Any]]:
        """Leaves the JSON in self.report, and the text's lines in self.lines."""
        env = {**os.environ, "TZ": "UTC", "COLUMNS": "80", **environment}
        self.lines = self.proctape("report", *inputs, env=env).stdout.decode().splitlines()
        self.report = json.loads(self.proctape("report", *inputs, "--json", env=env).stdout)
        return self.report["findings"]

    def of(self, machine: Machine, **environment: str) -> list[dict[str, Any]]:
        machine.write(self.scratch / "in.tar")
        return self.findings("in.tar", **environment)

    def test_a_busy_machine_with_nothing_wrong_gets_one_line(self) -> None:
        machine = Machine(has_log=True)
        machine.cgroup("/build", 500000)
        for step in range(40):
            machine.start(100 + step, "cc1", 20000 + 9000 * (step * 7 % 11), "/build")
            if step >= 3:
                machine.end(97 + step)
            machine.sample()
        self.assertEqual(self.of(machine), [])
        self.assertRegex(self.lines[0], "^All is well")
        self.assertEqual(self.lines[1], "")

    def test_a_kill_has_its_time_on_the_local_clock_and_a_command_that_runs(self) -> None:
        machine = Machine(has_log=True)
        machine.cgroup("/system.slice/it's.service", 65536)
        machine.start(20, "api", 60000, "/system.slice/it's.service")
        machine.sample(3)
        machine.kill(20, "/system.slice/it's.service")
        machine.sample()
        (kill,) = self.of(machine, TZ="XYZ-2")
        # The made-up clock is 1700000000 s ahead of the uptime.
        self.assertEqual(
            (kill["kind"], kill["pid"], kill["at_s"], kill["date"]),
            ("kill", 20, 3, "2023-11-14T22:30:03Z"),
        )
        self.assertIn("2023-11-15 00:30:03 XYZ (3.0 s in), when it's.service", kill["text"])
        self.assertTrue(kill["text"].startswith(self.lines[0]))
        words = subprocess.check_output(["bash", "-c", f"printf '%s\\n' {kill['command']}"])
        self.assertEqual(
            words.decode().split(),
            "proctape top in.tar --at 2s --cgroup /system.slice/it's.service".split(),
        )

    def test_a_name_in_a_command_is_one_word(self) -> None:
        for name in *HOSTILE_NAMES, b"$(touch x)", b"a b';c":
            machine = Machine()
            process = machine.start(20, "leaker", 0)
            process.name = name
            for step in range(15):
                process.anon_kb = 10000 * (step + 1)
                machine.sample()
            (leak,) = self.of(machine)
            script = f"set -- {leak['command']}; printf %s \"${{@: -1}}\""
            self.assertEqual(subprocess.check_output(["bash", "-c", script]), name)
            self.assertNotRegex("".join(self.lines), "[\0-\x1f\x7f-\x9f\u202e]")

    def test_a_restart_loop_leads_its_kills(self) -> None:
        machine = Machine(has_log=True)
        machine.cgroup("/queue", 32768)
        machine.sample()
        for pid in range(20, 25):
            machine.start(pid, "worker", 30000, "/queue")
            machine.sample(2)
            machine.kill(pid, "/queue")
        machine.sample()
        loop, kills = self.of(machine)
        self.assertEqual((loop["kind"], loop["group"]), ("restart_loop", "/queue"))
        self.assertIn("worker was killed 5 times", kills["text"])
        (queue,) = [x for x in self.report["groups"] if x["name"] == "/queue"]
        figures = [queue[key] for key in "kind restarts process_count peak_kb limit_kb".split()]
        self.assertEqual(figures, ["cgroup", 4, 5, 30000, 32768])

    def test_a_stall_names_the_one_that_grew_beside_the_largest(self) -> None:
        machine = Machine()
        slow = machine.cgroup("/slow")
        slow.high_kb = 50 * 1024
        machine.start(20, "editor", 35 * 1024, "/slow")
        machine.sample(2)
        machine.start(21, "browser", 16 * 1024, "/slow")
        for _ in range(6):
            machine.sample()
            slow.stalled_us += 900000
        (finding,) = self.of(machine)
        self.assertIn("had grown was browser (pid 21), by 16.0 MiB", finding["text"])

    def test_the_balance_of_a_selection_ends_with_its_processes(self) -> None:
        machine = Machine()
        machine.processes.clear()
        job = machine.start(20, "job", 0)
        for job.anon_kb in 1024, 11264:
            machine.sample()
        machine.end(20)
        machine.sample()
        machine.write(self.scratch / "in.tar", selection="name job")
        self.findings("in.tar")
        self.assertIn("Of +10.0 MiB while they ran, the chosen", " ".join(self.lines))

    def test_a_limit_is_given_one_time_at_which_it_is_full(self) -> None:
        machine = Machine()
        leakers = {machine.start(pid, f"leak{pid}", 1000).pid: pid * 100 for pid in (20, 10)}
        for _ in range(20):
            for pid, step_kb in leakers.items():
                machine.processes[pid][0].anon_kb += step_kb
            machine.sample()
        forecasts = [(x["name"], "is full" in x["text"]) for x in self.of(machine)]
        self.assertEqual(forecasts, [("leak20", True), ("leak10", False)])

    def test_the_balance_names_each_kind_and_the_swap_of_its_moment(self) -> None:
        machine = Machine()
        for mebibytes, swapped in (0, 0), (100, 40), (0, 5):
            meminfo = {"MemTotal": 1024, "MemAvailable": 900 - 2 * mebibytes + swapped}
            meminfo |= {"Shmem": mebibytes, "SUnreclaim": mebibytes}
            meminfo |= {"SwapTotal": 64, "SwapFree": 64 - swapped}
            text = "".join(f"{key}: {1024 * value} kB\n" for key, value in meminfo.items())
            machine.files["proc/meminfo"] = text.encode()
            machine.sample()
        self.of(machine)
        text = " ".join(" ".join(self.lines).split())
        self.assertIn("Swap in use changed by +40.0 MiB up to the peak", text)
        self.assertIn("tmpfs +100.0 MiB, and unreclaimable slab +100.0 MiB; 0 B is", text)

    def test_a_cgroup_that_is_held_at_its_high_mark(self) -> None:
        for stalled_us, kinds in (900000, ["throttled"]), (10000, []):
            machine = Machine()
            slow = machine.cgroup("/slow")
            slow.high_kb = 24576
            machine.start(20, "indexer", 25000, "/slow")
            for _ in range(11):
                machine.sample()
                slow.stalled_us += stalled_us
            findings = self.of(machine)
            self.assertEqual([x["kind"] for x in findings], kinds)
            stalls = [x["stalled_s"] for x in self.report["groups"] if x["name"] == "/slow"]
            self.assertEqual(stalls, [stalled_us / 1e5])
            for finding in findings:
                self.assertRegex(finding["text"], r"/slow .* 24.0 MiB.* 9.0 s .*indexer")

    def test_a_gap_and_a_stuck_process(self) -> None:
        machine = Machine()
        machine.start(20, "frozen", 5000)
        machine.sample(2)
        machine.now_s += 9
        machine.notes.append("gap disk_full")
        for _ in range(8):
            machine.notes.append(f"stuck proc/20/cmdline {(START_S + 11) * SECOND}")
            machine.sample()
            del machine.frames[-1].files["proc/20/cmdline"]
        stuck, gap = self.of(machine)
        self.assertEqual((stuck["kind"], stuck["name"], stuck["at_s"]), ("stuck", "frozen", 11))
        self.assertRegex(gap["text"], "no samples for 10.0 s.*the disk was full")
        gaps = [{"from_s": 1, "to_s": 11, "cause": "disk_full"}]
        self.assertEqual(self.report["recording"]["gaps"], gaps)

    def test_the_last_minutes_before_a_reboot(self) -> None:
        before, after = Machine(), Machine()
        hog = before.start(20, "hog", 0)
        for kb in range(50000, 1000001, 50000):
            hog.anon_kb = kb
            before.sample()
        after.now_s = 100
        after.sample(2)
        before.write(self.scratch / "a.tar")
        after.write(self.scratch / "b.tar", boot_id="two", recording_ns=(START_S + 100) * SECOND)
        reboot, leak = self.findings("a.tar", "b.tar")
        self.assertIn("It ran until the reboot.", leak["text"])
        self.assertEqual((reboot["kind"], reboot["name"]), ("reboot", "hog"))
        self.assertIn("It was short of memory", reboot["text"])
        self.assertEqual([x["cause"] for x in self.report["recording"]["gaps"]], ["reboot"])
        self.assertEqual(self.report["kills"], [])
        self.assertEqual(self.report["processes"][0]["fate"], "lost_in_reboot")

    def test_forty_like_workers_are_one_row_and_one_finding(self) -> None:
        machine = Machine()
        workers = [machine.start(100 + i, "worker", 0) for i in range(40)]
        for step in range(15):
            for worker in workers:
                worker.anon_kb = 5000 + 500 * step + worker.pid
            machine.sample()
        self.assertEqual([x["kind"] for x in self.of(machine)], ["leak"])
        self.assertEqual(sum(x.startswith("  worker x40 ") for x in self.lines), 2)
        self.assertFalse([x for x in self.lines if x.startswith("  worker  ")])

    def test_growth_that_is_no_leak_is_explained(self) -> None:
        machine = Machine()
        runtime = machine.start(20, "runtime", 0)
        for step in range(16):
            runtime.anon_kb = 5000 + 2048 * step
            lazy = b"Anonymous: %d kB\nLazyFree: %d kB\n" % (runtime.anon_kb, 2048 * step)
            runtime.extra["smaps_rollup"] = smaps({b"[rollup]": runtime.rss_kb}) + lazy
            machine.sample()
        machine.write(self.scratch / "in.tar", pss="all")
        self.assertEqual(self.findings("in.tar"), [])
        text = " ".join(" ".join(self.lines).split())
        self.assertRegex(text, r"runtime \(pid 20\) grew by 30.0 MiB, but in .* MADV_FREE")

    def test_names_use_the_width_of_the_terminal(self) -> None:
        machine = Machine()
        machine.start(20, "server", 9000).arguments += [b"--option=" + b"x" * 90, b"--last"]
        machine.sample(2)
        for columns, is_whole in ("80", False), ("160", True):
            self.of(machine, COLUMNS=columns)
            self.assertIs("--last" in "".join(self.lines), is_whole)
            self.assertLessEqual(max(map(len, self.lines)), int(columns))
