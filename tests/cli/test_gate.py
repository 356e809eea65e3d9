"""What check and diff add for CI: resource usage, totals, cgroups, baselines, JSON and JUnit."""

import json
import re
import subprocess
import sys
from typing import Any
from xml.etree import ElementTree

from support.made_machine import Machine
from support.namespace import in_pid_namespace
from support.program import PROCTAPE, TESTS, ProgramTest

MIB = 1024  # in kB
STATUSES = {"ok": 0, "broken": 1, "undecided": 2}


class Gate(ProgramTest):
    def run_of(self, name: str, peak_kb: int = 0, **sizes_kb: list[int]) -> str:
        """The first process is the command. A size of 0 is a sample without that process."""
        machine = Machine()
        machine.processes.clear()
        for sizes in zip(*sizes_kb.values()):
            for pid, (program, kb) in enumerate(zip(sizes_kb, sizes), 20):
                if kb and pid not in machine.processes:
                    machine.start(pid, program, kb).file_kb = 0
                elif kb:
                    machine.processes[pid][0].anon_kb = kb
                elif pid in machine.processes:
                    machine.end(pid)
            machine.sample()
        machine.wait_for(20, peak_kb=peak_kb)
        machine.sample()
        machine.write(self.scratch / name, selection="command job")
        return name

    def assert_status(self, status: str, rule: str, *words: str) -> dict[str, Any]:
        done = self.proctape("check", *words, "-b", rule, "--json", status=STATUSES[status])
        (budget,) = json.loads(done.stdout)["budgets"]
        self.assertEqual((budget["rule"], budget["status"]), (rule, status))
        return budget

    @in_pid_namespace
    def test_a_real_peak_that_no_sample_sees(self) -> None:
        for megabytes, status in (1, "ok"), (300, "broken"):
            program = [sys.executable, "-c", f"x = b'a' * ({megabytes} << 20)"]
            self.proctape("record", "-s", f"{megabytes}.tar", "--interval", "1h", "--", *program)
            budget = self.assert_status(status, "*:rss<=100M", f"{megabytes}.tar")
        self.assertTrue(300 * MIB < budget["value"] < 340 * MIB, budget)

    def test_whose_peak_the_resource_usage_is(self) -> None:
        unseen = self.run_of("unseen.tar", 300 * MIB, job=[5000, 5000], helper=[9000, 9000])
        self.assert_status("broken", "*:rss<=100M", unseen)
        self.assert_status("broken", "*:total<=100M", unseen)
        self.assert_status("ok", "job:rss<=300M", unseen)
        self.assertIn("300.0 MiB", self.assert_status("undecided", "job:rss<=100M", unseen)["text"])
        self.assertIn(b"peaked at 300.0 MiB", self.proctape("report", unseen).stdout)

        explained = self.run_of("other.tar", 300 * MIB, job=[5000, 5000], ld=[9000, 295 * MIB])
        self.assert_status("ok", "job:rss<=100M", explained)
        self.assert_status("broken", "*:rss<=298M", explained)
        ramp = self.run_of("ramp.tar", 300 * MIB, sh=[900, 900], job=[5000, 200 * MIB])
        self.assert_status("broken", "job:rss<=250M", ramp)

    def test_what_the_command_had_before_exec_is_the_recorders(self) -> None:
        self.assert_status("ok", "*:rss<=1M", self.run_of("in.tar", 3000, job=[500, 500]))

    def test_a_total_is_of_one_moment(self) -> None:
        apart = self.run_of(
            "a.tar", w1=[40 * MIB, 10 * MIB], w2=[10 * MIB, 40 * MIB], x=[99999] * 2
        )
        self.assertEqual(self.assert_status("ok", "w*:total<=50M", apart)["value"], 50 * MIB)
        self.assert_status("broken", "w*:total<=49M", apart)
        self.assert_status("undecided", "v*:total<=1G", apart)

    def test_a_total_of_workers_that_the_samples_missed(self) -> None:
        missed = self.run_of("missed.tar", 60 * MIB, sh=[900], w1=[900], w2=[900])
        self.assert_status("undecided", "*:total<=100M", missed)
        self.assert_status("ok", "*:total<=180M", missed)
        seen = self.run_of("seen.tar", 60 * MIB, sh=[900], w1=[59 * MIB], w2=[900])
        self.assert_status("ok", "*:total<=100M", seen)

    def test_cpu_time_that_no_recorded_process_used(self) -> None:
        machine = Machine()
        machine.start(20, "sh", 900)
        machine.sample(3)
        machine.wait_for(20, cpu_ms=90000)
        machine.sample()
        machine.write(self.scratch / "in.tar", selection="command sh", interval_ns=10**9)
        self.assert_status("undecided", "*:cpu<=0.5s", "in.tar")
        self.assert_status("ok", "sh:cpu<=0.5s", "in.tar")
        self.assert_status("ok", "*:cpu<=2s", "in.tar")  # one that used more would be in a sample

    def test_starting_up_is_no_growth(self) -> None:
        for count in range(1, 5):
            sizes = [0, 100, *[200 * MIB] * count, 0]
            run = self.run_of(f"{count}.tar", sh=[900] * len(sizes), job=sizes)
            self.assert_status("ok", "*:growth<=1M/s", run)
            self.assert_status("undecided" if count == 1 else "ok", "job:growth<=1M/s", run)
        leak = self.run_of("leak.tar", sh=[900] * 6, job=[2 * MIB * x for x in range(6)])
        self.assert_status("broken", "*:growth<=1M/s", leak)

    @in_pid_namespace
    def test_a_command_that_is_over_at_once(self) -> None:
        self.proctape("record", "--no-kernel-log", "-s", "in.tar", "--", "true")
        self.assert_status("ok", "*:rss<=1G", "in.tar")

    def test_the_size_of_a_victim_is_its_peak(self) -> None:
        machine = Machine(has_log=True)
        job = machine.start(20, "job", 10 * MIB)
        machine.sample(2)
        job.anon_kb = 900 * MIB
        machine.kill(20)
        machine.sample()
        machine.write(self.scratch / "in.tar")
        budget = self.assert_status("broken", "job:rss<=100M", "in.tar")
        self.assertEqual(budget["value"], 900 * MIB + 200)  # the log's anon-rss and file-rss

    def test_the_memory_of_each_cgroup(self) -> None:
        machine = Machine()
        for pid, name in enumerate(["app-a.service", "app-b.service", "db.service"], 1):
            machine.cgroup(f"/system.slice/{name}")
            machine.start(20 + pid, "server", 100 * MIB * pid, f"/system.slice/{name}")
        machine.start(30, "unseen", 1000, "/unrecorded")
        machine.sample(2)
        machine.cgroups["/system.slice/db.service"].unseen_peak_kb = 900 * MIB
        machine.sample()
        machine.write(self.scratch / "in.tar")
        self.assert_status("ok", "/system.slice/app*:memory<=200M", "in.tar")
        worst = self.assert_status("broken", "/system.slice/app*:memory<=199M", "in.tar")["worst"]
        self.assertEqual([x["value"] for x in worst], [200 * MIB, 100 * MIB])
        self.assert_status("ok", "app-a.service:memory<=100M", "in.tar")
        for rule in "db.service:memory<=500M", "/unrecorded:memory<=1G", "/none:memory<=1G":
            self.assert_status("undecided", rule, "in.tar")

    def test_against_a_baseline(self) -> None:
        old = "--baseline", self.run_of("old.tar", job=[100 * MIB, 1000])
        new = self.run_of("new.tar", job=[120 * MIB, 1000], fresh=[1000, 1000])
        for kept, broken in ("+20%", "+19.9%"), ("+20M", "+19M"), ("120M", "119M"):
            self.assert_status("ok", f"job:rss<={kept}", new, *old)
            self.assert_status("broken", f"job:rss<={broken}", new, *old)
        budget = self.assert_status("broken", "*:total<=+10%", new, *old)
        self.assertEqual((budget["baseline"], budget["limit"]), (100 * MIB, 110 * MIB))
        self.assert_status("undecided", "fresh:rss<=+10%", new, *old)
        self.assertIn(
            b"--baseline", self.proctape("check", new, "-b", "*:rss<=+1M", status=2).stderr
        )
        self.proctape("check", new, "-b", "*:rss<=+1M", "--baseline", "missing.tar", status=3)

    def test_a_baseline_is_not_at_the_mercy_of_its_samples(self) -> None:
        old = "--baseline", self.run_of("old.tar", 300 * MIB, job=[1000, 160 * MIB])
        new = self.run_of("new.tar", 301 * MIB, job=[1000, 290 * MIB])
        self.assert_status("ok", "job:rss<=+5%", new, *old)
        # The baseline's peak may have been the job's or not.
        vague = "--baseline", self.run_of("vague.tar", 400 * MIB, job=[900, 900], sh=[999, 999])
        self.assert_status("undecided", "job:rss<=+5%", new, *vague)

    def test_junit(self) -> None:
        name = '<&"\x1b\uffff>'
        run = self.run_of("in.tar", **{name: [9000, 9000]})
        rules = ["*:rss<=1G", "*:rss<=1M", "<x>:rss<=1G"]
        options = [word for rule in rules for word in ("-b", rule)]
        done = self.proctape("check", run, *options, "--junit", "out.xml", status=2)
        self.assertIn(b"BROKEN", done.stdout)
        (suite,) = ElementTree.parse(self.scratch / "out.xml").getroot()
        self.assertEqual([suite.get(x) for x in ("tests", "failures", "errors")], ["3", "1", "1"])
        self.assertEqual([case.get("name") for case in suite], rules)
        self.assertEqual([case[0].tag for case in suite], ["system-out", "failure", "error"])
        self.assertIn('<&"\\x1b', suite[1][0].text or "")
        for target in run, "old.tar":
            self.run_of("old.tar", job=[1])
            self.proctape(
                "check", run, *options, "--baseline", "old.tar", "--junit", target, status=2
            )
            self.proctape("report", target)

    def test_diff_shows_a_peak_although_both_runs_end_alike(self) -> None:
        old, new = (
            self.run_of(f"{x}.tar", job=[9000, 30 * x, *[9000] * 4], cc=[0, 8 * x, *[0] * 4])
            for x in (MIB, 10 * MIB)
        )
        diff = json.loads(self.proctape("diff", old, new, "--json").stdout)
        (job,) = diff["processes"]
        self.assertEqual(
            (job["peak_rss_before_kb"], job["peak_rss_after_kb"]), (30 * MIB, 300 * MIB)
        )
        self.assertEqual(job["change"], "unchanged")
        self.assertEqual(
            [
                (x["kind"], x["name"], x["peak_before_kb"], x["peak_after_kb"])
                for x in diff["groups"]
            ],
            [("name", "job", 30 * MIB, 300 * MIB), ("name", "cc", 8 * MIB, 80 * MIB)],
        )
        text = self.proctape("diff", old, new).stdout.decode()
        self.assertRegex(text, r"Peaks.*\n +job +\+270.0 MiB +30.0 MiB +300.0 MiB\n +cc +\+72.0")

    def test_diff_pairs_the_commands_and_leaves_out_the_cgroups_of_others(self) -> None:
        for size_kb in 9000, 90000:
            machine = Machine()
            machine.cgroup("/ci").shmem_kb = 5 * size_kb
            machine.cgroup("/ci/job")
            machine.start(20, "job", size_kb, "/ci/job").arguments.append(b"%d" % size_kb)
            machine.start(21, "other", 500).arguments.append(b"%d" % size_kb)
            machine.sample(2)
            machine.wait_for(20)
            machine.end(1, 21)
            machine.sample()
            machine.write(self.scratch / f"{size_kb}.tar", selection="command job")
        diff = json.loads(self.proctape("diff", "9000.tar", "90000.tar", "--json").stdout)
        changes = {(x["name"], x["change"]) for x in diff["processes"] if x["pid"] > 1}
        self.assertEqual(changes, {("job", "grew"), ("other", "appeared"), ("other", "vanished")})
        self.assertEqual([x["name"] for x in diff["groups"] if x["kind"] == "cgroup"], ["/ci/job"])

    @in_pid_namespace
    def test_the_recipe_in_the_docs_compares_a_branch_with_main(self) -> None:
        page = (TESTS.parent / "docs/ci.md").read_text()
        steps = re.findall(r"run: \|\n((?: {10}.*\n)+)", page)
        script = "".join(x for x in steps if "proctape record" in x or "proctape check" in x)
        script = f'proctape() {{ {PROCTAPE} "$@"; }}\n' + script
        script = script.replace("proctape record", "proctape record --no-kernel-log")
        for branch_mb, status in (100, 0), (150, 1):
            for folder, megabytes in ("main", 100), ("branch", branch_mb):
                job = self.scratch / folder / "run-workload"
                job.parent.mkdir(exist_ok=True)
                code = f"import time\nx = b'a' * ({megabytes} << 20)\ntime.sleep(0.5)\n"
                job.write_text(f"#!{sys.executable}\n{code}")
                job.chmod(0o755)
            for old in self.scratch.glob("*.tar.zst"):
                old.unlink()
            done = subprocess.run(
                ["bash", "-eo", "pipefail", "-c", script],
                cwd=self.scratch,
                env={"GITHUB_STEP_SUMMARY": str(self.scratch / "summary")},
                capture_output=True,
            )
            self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        self.assertIn("BROKEN", (self.scratch / "summary").read_text())
