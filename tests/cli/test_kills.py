"""The rules of evidence: who is named as killed, at whose limit, and what filled it."""

import json
import os
import random
from itertools import product
from typing import Any

from support.fake_tracefs import line
from support.made_machine import Machine
from support.made_snapshot import START_S, TRACE_TEXT
from support.program import ProgramTest

LIMIT_KB = 65536


def container(**options: Any) -> Machine:
    """`api` is near the limit of /app, and a larger `batch` is outside."""
    machine = Machine(**options)
    machine.cgroup("/app", LIMIT_KB)
    machine.start(20, "api", 60000, "/app")
    machine.start(30, "batch", 300000)
    return machine


def trace(machine: Machine, tid: int, text: str) -> None:
    event = line("task", tid, START_S + machine.now_s - 0.5, text).encode()
    machine.files[TRACE_TEXT] = machine.files.get(TRACE_TEXT, b"") + event


class KillTest(ProgramTest):
    def kills(self, machine: Machine, keys: str = "name", **manifest: object) -> list[list[Any]]:
        """After the machine has been sampled for some time more."""
        machine.sample(8)
        machine.write(self.scratch / "in.tar", **manifest)
        return self.read("in.tar", keys)

    def read(self, path: str, keys: str) -> list[list[Any]]:
        self.report = json.loads(self.proctape("report", path, "--json").stdout)
        self.fates = {x["name"]: x["fate"] for x in self.report["processes"]}
        self.said = " ".join(x["text"] for x in self.report["findings"])
        return [[x.get(key) for key in keys.split()] for x in self.report["kills"]]


class AtALimit(KillTest):
    def test_the_victim_is_in_the_cgroup_that_counted_it(self) -> None:
        for has_log, version in product((True, False), (1, 2)):
            with self.subTest(has_log=has_log, version=version):
                machine = container(has_log=has_log, version=version)
                machine.sample(3)
                machine.kill(20, "/app")
                machine.end(30)
                kills = self.kills(machine, "killer name pid cgroup limit_kb anon_kb certain at_s")
                self.assertEqual(kills, [["oom", "api", 20, "/app", LIMIT_KB, 60000, has_log, 3]])
                self.assertEqual(self.fates["api"], "killed" if has_log else "probably_killed")
                self.assertEqual(self.fates["batch"], "exited")
                self.assertEqual(self.report["recording"]["kill_count"], 1)
                self.assertIn("cgroup /app reached its limit of 64.0 MiB", self.said)
                self.assertNotIn("batch", self.said)

    def test_the_limit_is_a_parents_and_the_cgroup_goes_at_once(self) -> None:
        machine = Machine()
        machine.cgroup("/pod", LIMIT_KB)
        machine.cgroup("/pod/web", 4 * LIMIT_KB)
        machine.cgroup("/pod/side")
        machine.start(20, "web", 30000, "/pod/web")
        machine.start(21, "side", 33000, "/pod/side")
        machine.sample(3)
        machine.kill(20, "/pod")
        machine.remove("/pod/web")
        machine.end(21)  # its own counter is still there, and has not risen
        self.assertEqual(self.kills(machine, "name cgroup limit_kb"), [["web", "/pod", LIMIT_KB]])

    def test_the_machine_runs_out_and_the_victim_has_a_limit_of_its_own(self) -> None:
        for has_log in True, False:
            machine = Machine(has_log)
            machine.cgroup("/app", 2**21)
            machine.start(20, "api", 1000000, "/app")
            machine.sample(3)
            machine.kill(20)
            kills = self.kills(machine, "name scope cgroup limit_kb")
            self.assertEqual(kills, [["api", "machine", None, None]])

    def test_two_kills_close_together(self) -> None:
        for has_log, samples_between, second in product((True, False), (0, 1), ("/app", "/b")):
            with self.subTest(has_log=has_log, samples_between=samples_between, second=second):
                machine = container(has_log=has_log)
                machine.cgroup("/b", LIMIT_KB)
                machine.processes[20][0].anon_kb = 35000 if second == "/app" else 60000
                machine.start(21, "twin", 30000 if second == "/app" else 60000, second)
                machine.sample(3)
                machine.kill(20, "/app")
                machine.processes[21][0].anon_kb += 4000
                machine.sample(samples_between)
                machine.kill(21, second)
                machine.end(30)
                kills = sorted(self.kills(machine, "name cgroup"))
                self.assertEqual(kills, [["api", "/app"], ["twin", second]])

    def test_a_steady_victim_of_a_file_that_filled_the_limit_at_once(self) -> None:
        machine = container()
        machine.processes[20][0].anon_kb = 15000
        machine.sample(3)
        machine.cgroups["/app"].shmem_kb = LIMIT_KB - 15000
        machine.kill(20, "/app")
        self.assertEqual(self.kills(machine, "name cgroup"), [["api", "/app"]])

    def test_a_group_kill_counts_its_first_victim_twice(self) -> None:
        machine = container()
        machine.start(21, "helper", 900, "/app")
        machine.sample(3)
        machine.count_kill("/app")
        machine.cgroups["/app"].group_kills += 1
        machine.kill(20, "/app")
        machine.count_kill("/app")
        machine.end(21, 30)
        self.assertEqual(
            self.kills(machine, "name whole_cgroup"), [["api", True], ["helper", True]]
        )
        self.assertEqual(self.report["recording"]["kill_count"], 2)

    def test_a_victim_on_a_busy_machine_takes_some_samples_to_die(self) -> None:
        for neighbour_kb, name in (1000, "api"), (35000, None):
            machine = container()
            machine.processes[20][0].anon_kb = 63000 - neighbour_kb
            machine.start(21, "neighbour", neighbour_kb, "/app")
            machine.sample(10, 0.2)
            machine.cgroups["/app"].ooms += 1
            machine.count_kill("/app")
            machine.sample(4, 0.2)
            machine.end(20)
            machine.sample(4, 0.2)
            self.assertEqual(self.kills(machine), [[name]])

    def test_a_kill_from_before_the_recording_is_none(self) -> None:
        for version in 1, 2:
            machine = container(version=version)
            machine.count_kill("/app")
            machine.sample()
            machine.end(20)
            self.assertEqual(self.kills(machine), [])
            self.assertEqual((self.fates["api"], self.report["findings"]), ("exited", []))

    def test_a_container_that_is_made_and_killed_between_two_samples(self) -> None:
        machine = container()
        machine.sample(3)
        machine.notes.append(f"created cgroup/{machine.cgroup('/brief', 1024).number}")
        machine.count_kill("/brief")
        machine.cgroups["/brief"].ooms += 1
        machine.end(30)
        self.assertEqual(self.kills(machine, "name cgroup limit_kb"), [[None, "/brief", 1024]])

    def test_the_cause_may_be_another_process_or_none(self) -> None:
        for is_file in False, True:
            machine = container(has_log=True)
            machine.processes[20][0].anon_kb = 35000
            agent = machine.start(21, "agent", 100, "/app")
            for step in range(15):
                agent.anon_kb = 100 if is_file else 2000 * step
                machine.cgroups["/app"].shmem_kb = 2000 * step * is_file
                machine.sample()
            machine.kill(20, "/app")
            ((victim, cause),) = self.kills(machine, "name cause")
            expected = ("shmem", None) if is_file else ("processes", "agent")
            self.assertEqual((victim, (cause["kind"], cause.get("name"))), ("api", expected))
            self.assertEqual(cause["size_kb"], 28000)
            self.assertIn(
                "tmpfs" if is_file else "gone to agent", self.report["findings"][0]["text"]
            )


class NoInnocentIsNamed(KillTest):
    def assert_nameless(self, machine: Machine) -> None:
        self.assertEqual(self.kills(machine, "name pid count"), [[None, None, 1]])
        self.assertLessEqual(set(self.fates.values()), {"running", "exited"})
        self.assertIn("the kernel's log was not recorded", self.said)

    def test_only_the_machine_counted_it_and_the_machine_had_room(self) -> None:
        machine = Machine()
        machine.start(30, "batch", 300000)
        machine.sample(3)
        machine.count_kill("/unrecorded")
        machine.end(30)
        self.assert_nameless(machine)

    def test_the_shell_of_a_victim_that_no_sample_saw(self) -> None:
        machine = container()
        machine.processes[20][0].anon_kb = 300
        machine.sample(3)
        machine.kill(20, "/app")
        self.assert_nameless(machine)

    def test_a_steady_job_that_ends_as_a_larger_one_dies_unseen(self) -> None:
        machine = container()
        machine.processes[20][0].anon_kb = 28000  # which leaves 37,536 for the victim
        machine.processes[20][0].oom_score_adj = 999  # as in any pod
        machine.sample(3)
        machine.start(21, "unseen", 37000, "/app")
        machine.kill(21, "/app")
        machine.notes.pop()
        machine.end(20)
        self.assert_nameless(machine)

    def test_two_alike_vanish_and_one_was_killed(self) -> None:
        machine = container()
        machine.processes[20][0].anon_kb = 32000
        machine.start(21, "twin", 31000, "/app")
        machine.sample(3)
        machine.kill(21, "/app")
        machine.end(20)
        self.assert_nameless(machine)

    def test_one_that_vanished_long_after(self) -> None:
        machine = container()
        machine.sample(3)
        machine.count_kill("/app")
        machine.sample(4)
        machine.end(20)
        self.assert_nameless(machine)

    def test_a_mark_that_no_counter_bears_out(self) -> None:
        machine = container()
        machine.sample(3)
        trace(machine, 20, "mark_victim: pid=20")
        machine.end(20)
        self.assertEqual(self.kills(machine, ftrace="oom/mark_victim"), [])
        self.assertEqual(self.fates["api"], "exited")

    def test_the_logs_pid_is_another_processes_in_our_namespace(self) -> None:
        machine = container(has_log=True)
        machine.sample(3)
        machine.kill(20, "/app")
        machine.files["dev/kmsg"] = (
            machine.files["dev/kmsg"].replace(b"=20,", b"=30,").replace(b" 20 (", b" 30 (")
        )
        kills = self.kills(machine, "name pid outer_pid", inner_pid_namespace=1)
        self.assertEqual((kills, self.fates["batch"]), ([["api", 20, 30]], "running"))

    def test_a_stranger_stays_out_of_a_selection(self) -> None:
        for has_log in True, False:
            machine = container(has_log=has_log)
            machine.cgroup("/other", LIMIT_KB)
            machine.sample(3)
            machine.start(40, "?", 60000, "/other")
            machine.kill(40, "/other")
            machine.notes.clear()
            machine.end(30)
            self.assertEqual(self.kills(machine, selection="pid 1,20,30"), [])
            self.proctape("check", "in.tar", "-b", "*:kills<=0")


class Sources(KillTest):
    def test_all_that_tell_of_one_kill_make_one_entry(self) -> None:
        for has_log in True, False:
            machine = container(has_log=has_log)
            machine.sample(3)
            trace(machine, 20, "mark_victim: pid=20")
            machine.kill(20, "/app")
            machine.wait_for(20, status=9)
            ((killer, cgroup, sources),) = self.kills(machine, "killer cgroup sources")
            expected = {"ftrace", "wait_status"} | ({"kernel_log"} if has_log else set())
            self.assertEqual((killer, cgroup, set(sources)), ("oom", "/app", expected))
            self.assertEqual(self.fates["api"], "killed")

    def test_a_descendant_that_no_sample_saw(self) -> None:
        """The recorder stores "?" for a victim that it does not find in the selection."""
        for stored, peak_kb, pids in ("convert", 0, [[21]]), ("?", 60300, [[21]]), ("?", 9000, []):
            machine = Machine(has_log=True)
            machine.start(20, "make", 900)
            machine.sample(2)
            machine.start(21, stored, 60000)
            machine.kill(21)
            machine.notes.clear()
            machine.sample(9)
            machine.wait_for(20, status=2 << 8, peak_kb=peak_kb)
            self.assertEqual(self.kills(machine, "pid", selection="command make"), pids)
            self.proctape("check", "in.tar", "-b", "*:kills<=0", status=len(pids))

    def test_a_counter_alone_leaves_open_whether_it_was_a_descendant(self) -> None:
        machine = container()
        machine.processes[20][0].ppid = 9
        machine.sample(2)
        machine.count_kill("/app")
        self.assertEqual(self.kills(machine, selection="command api", recorder_pid=9), [])
        self.assertEqual([x["kind"] for x in self.report["findings"]], ["doubt"])
        self.proctape("check", "in.tar", "-b", "*:kills<=0", status=2)

    def test_a_container_that_reads_the_log_but_cannot_match_its_pids(self) -> None:
        machine = container(has_log=True)
        machine.sample(3)
        machine.kill(20, "/app")
        machine.files["dev/kmsg"] = machine.files["dev/kmsg"].replace(b"api", b"?")
        kills = self.kills(machine, "name cgroup", selection="command api", inner_pid_namespace=1)
        self.assertEqual(kills, [["api", "/app"]])

    def test_the_limit_is_counted_some_samples_before_the_kill(self) -> None:
        machine = container()
        machine.sample(2)
        machine.cgroups["/app"].ooms += 1
        machine.sample(2)
        machine.count_kill("/app")
        machine.end(20)
        self.assertEqual(self.kills(machine, "name cgroup"), [["api", "/app"]])

    def test_a_victim_in_a_pid_namespace_peaks_at_the_size_in_the_log(self) -> None:
        machine = container(has_log=True)
        machine.sample(3)
        machine.processes[20][0].anon_kb = 65000
        machine.kill(20, "/app")
        self.assertEqual(self.kills(machine, "outer_pid", inner_pid_namespace=1), [[20]])
        peaks = {x["name"]: x["peak_rss_kb"] for x in self.report["processes"]}
        self.assertEqual(peaks["api"], 65200)

    def test_the_limit_was_counted_before_the_first_sample(self) -> None:
        machine = container()
        machine.cgroups["/app"].ooms = 1
        machine.sample(3)
        machine.count_kill("/app")
        machine.end(20)
        self.assertEqual(self.kills(machine, "name scope cgroup"), [["api", "cgroup", "/app"]])

    def test_a_victim_that_ran_another_program_since_the_last_sample(self) -> None:
        machine = container(has_log=True)
        machine.sample(3)
        machine.processes[20][0].name = b"convert"
        machine.kill(20, "/app")
        self.assertEqual((self.kills(machine), self.fates["convert"]), ([["convert"]], "killed"))
        self.assertNotIn("api", self.fates)

    def test_a_signal_is_no_kill_for_memory(self) -> None:
        machine = container()
        machine.sample(3)
        machine.wait_for(20, status=9)
        self.assertEqual(self.kills(machine, "killer name signal"), [["signal", "api", 9]])
        self.assertEqual(self.report["recording"]["kill_count"], 0)
        self.assertIn("It was not the kernel's OOM killer", self.said)
        self.proctape("check", "in.tar", "-b", "*:kills<=0", "-b", "api:kills<=0")

    def test_a_signal_from_the_recorder_is_no_kill(self) -> None:
        machine = container()
        machine.sample(3)
        machine.wait_for(20, status=15, by_us=True)
        self.assertEqual((self.kills(machine), self.fates["api"]), ([], "exited"))
        self.assertEqual([x["signal"] for x in self.report["processes"] if "signal" in x], [15])

    def test_systemd_oomd_takes_every_process_of_a_cgroup(self) -> None:
        machine = container()
        machine.start(21, "helper", 900, "/app")
        machine.sample(3)
        machine.cgroups["/app"].oomd_ooms += 1
        machine.end(20, 21, 30)
        self.assertEqual(self.kills(machine, "killer name"), [["oomd", "api"], ["oomd", "helper"]])
        self.assertEqual((self.fates["api"], self.fates["batch"]), ("killed", "exited"))
        self.assertIn("which chose cgroup /app", self.said)


def busy_machine(seed: int) -> tuple[Machine, dict[int, str]]:
    """Jobs come and go in four containers, and now and then one fills a limit. Also gives the limit
    at which each pid was killed. The kernel takes the largest, which may have been seen or not."""
    chance = random.Random(seed)
    machine = Machine(has_log=seed % 3 == 0, version=1 if seed % 4 == 1 else 2)
    limits = {"/a": "/a", "/b": "/b", "/pod/x": "/pod", "/pod/y": "/pod"}
    for path in "/a", "/b", "/pod", "/pod/x", "/pod/y":
        machine.cgroup(path, LIMIT_KB if path in limits.values() else None)
    machine.count_kill("/a")
    killed: dict[int, str] = {}
    hogs: dict[int, str] = {}
    machine.sample()
    for pid in range(100, 250, 3):
        jobs = [x for x in machine.processes if x % 3 == 1 and x > 1]
        machine.end(*chance.sample(jobs, min(len(jobs), chance.choice([0, 1, 2]))))
        path = chance.choice([*limits, "/"])
        machine.start(pid, f"job{pid}", chance.randrange(100, 90000 if path == "/" else 6000), path)
        for hog, limit in list(hogs.items()):
            machine.processes[hog][0].anon_kb += 15000
            if machine.processes[hog][0].anon_kb > 56000:
                machine.kill(hog, limit)
                killed[hog] = hogs.pop(hog)
        path = chance.choice(list(limits))
        if chance.random() < 0.5 and limits[path] not in hogs.values():
            is_unseen = chance.random() < 0.2
            machine.start(pid + 1, f"hog{pid + 1}", 60000 if is_unseen else 8000, path)
            if is_unseen:
                machine.kill(pid + 1, limits[path])
                machine.notes.pop()
            (killed if is_unseen else hogs)[pid + 1] = limits[path]
        machine.sample()
    return machine, killed


class BusyMachines(KillTest):
    def test_every_kill_is_counted_once_and_no_other_process_is_named(self) -> None:
        named = total = 0
        for seed in range(int(os.environ.get("PROCTAPE_SEEDS", "8"))):
            with self.subTest(seed):
                machine, killed = busy_machine(seed)
                kills = self.kills(machine, "pid cgroup count")
                self.assertEqual(sum(count for _, _, count in kills), len(killed))
                self.assertEqual(sorted(x for _, x, _ in kills), sorted(killed.values()))
                victims = {pid: cgroup for pid, cgroup, _ in kills if pid}
                self.assertLessEqual(victims.items(), killed.items())
                self.assertTrue(victims == killed or not machine.has_log)
                named, total = named + len(victims), total + len(killed)
        print(f"{named} of {total} victims were named")
        self.assertGreater(named, total * 0.7)


MACHINE_LOG = """\
[ 900.000001] cron invoked oom-killer: gfp_mask=0x140cca(GFP_HIGHUSER_MOVABLE), order=0, oom_score_adj=0
[ 900.000002] CPU: 0 PID: 77 Comm: cron Not tainted 6.1.0 #1
[ 900.000003] Mem-Info:
[ 900.000004] active_anon:10 inactive_anon:230000 isolated_anon:0
               active_file:0 inactive_file:10 isolated_file:0
               slab_reclaimable:100 slab_unreclaimable:2560
               mapped:5 shmem:179200 pagetables:256
               free:3000 free_pcp:0 free_cma:0
[ 900.000005] Free swap  = 0kB
[ 900.000006] Total swap = 0kB
[ 900.000007] 262144 pages RAM
[ 900.000008] 0 pages reserved
[ 900.000009] Tasks state (memory values in pages):
[ 900.000010] [  pid  ]   uid  tgid total_vm      rss pgtables_bytes swapents oom_score_adj name
[ 900.000011] [     77]     0    77     1000      200    45056        0             0 cron
[ 900.000012] [     88]     0    88    60000    51200   450560        0             0 db
[ 900.000013] oom-kill:constraint=CONSTRAINT_NONE,nodemask=(null),cpuset=/,mems_allowed=0,global_oom,task_memcg=/,task=db,pid=88,uid=0
[ 900.000014] Out of memory: Killed process 88 (db) total-vm:240000kB, anon-rss:204800kB, file-rss:0kB, shmem-rss:0kB, UID:0 pgtables:440kB oom_score_adj:0
"""  # noqa: E501


class BareLogs(KillTest):
    def of_log(self, text: str, keys: str = "name") -> list[list[Any]]:
        (self.scratch / "log").write_text(text)
        return self.read("log", keys)

    def test_who_died_who_asked_and_what_held_the_memory(self) -> None:
        ((name, asker, cause, memory),) = self.of_log(MACHINE_LOG, "name asker cause memory_kb")
        self.assertEqual((name, asker), ("db", {"pid": 77, "name": "cron"}))
        self.assertEqual(cause, {"kind": "shmem", "size_kb": 179200 * 4})
        self.assertEqual(memory["SUnreclaim"], 2560 * 4)
        text = " ".join(self.proctape("report", "log").stdout.decode().split())
        self.assertRegex(text, r"^db \(pid 88\) was killed .* ran out of its 1.0 GiB.* tmpfs: 700")
        self.assertRegex(text, r"came from cron \(pid 77\).*unreclaimable slab 10.0 MiB.*no swap")
        self.proctape("check", "log", "-b", "db:kills<=0", status=1)

    def test_a_kill_that_stands_alone_is_given_no_cause(self) -> None:
        self.assertEqual(self.of_log(MACHINE_LOG.splitlines()[-1], "name cause"), [["db", None]])
        self.proctape("check", "log", "-b", "db:kills<=0", status=1)

    def test_kills_past_the_last_that_is_listed_are_counted(self) -> None:
        kill = MACHINE_LOG.splitlines()[-1].split("] ")[1]
        names = ["db"] * 1030 + ["late"]
        lines = [kill.replace("88 (db)", f"{i} ({x})") for i, x in enumerate(names, 100)]
        self.assertEqual(len(self.of_log("\n".join(lines) + "\n")), 1024)
        self.assertEqual(self.report["recording"]["kill_count"], 1031)
        self.assertRegex(self.said, "killed at least 1024 times.* 7 more kills")
        self.proctape("check", "log", "-b", "db:kills<=1025", status=2)
        self.proctape("check", "log", "-b", "*:kills<=1030", status=1)

    def test_killers_in_user_space(self) -> None:
        lines = [
            'Dec 26 03:00:01 box earlyoom[5]: sending SIGTERM to process 41 uid 9 "web": '
            "badness 900, VmRSS 700 MiB",
            "Dec 26 03:10:01 box systemd-oomd[6]: Killed /user.slice/a.scope due to memory "
            "pressure for /user.slice being 60.00% > 50.00% for > 20s with reclaim activity",
            "Dec 26 03:20:01 box lowmemorykiller: Kill 'com.example' (43), uid 10001, "
            "oom_score_adj 900 to free 5000kB rss, 0kB swap; reason: low watermark is breached",
        ]
        self.assertEqual(
            self.of_log("\n".join(lines) + "\n", "killer pid victim_cgroup"),
            [
                ["earlyoom", 41, None],
                ["oomd", None, "/user.slice/a.scope"],
                ["low_memory", 43, None],
            ],
        )
        self.assertNotIn("ran out", self.said)

    def test_an_input_that_cannot_answer_says_so_first(self) -> None:
        quiet_log = "".join(f"[   {i}.000000] usb 1-{i}: new device\n" for i in range(10, 20))
        wakeup = line("a", 1, 1.0, "sched_waking: comm=b pid=5 prio=120 target_cpu=000")
        for text, words in (quiet_log, b"This log tells of no kill"), (wakeup, b"no memory events"):
            self.assertEqual(self.of_log(text), [])
            self.assertEqual([x["kind"] for x in self.report["findings"]], ["no_evidence"])
            self.assertIn(words, self.proctape("report", "log").stdout.splitlines()[0])
