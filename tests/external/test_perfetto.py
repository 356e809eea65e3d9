"""What the real Perfetto importer makes of our traces."""

import json
import os
import tarfile
from dataclasses import replace

from external.tools import SAMPLES, ExternalTest
from support.fake_proc import FakeProcess, write_files
from support.recording import PUPPET, Puppet, add_up, assert_replays, kernel_kb, record_steps

COUNTERS = """
    select p.pid, t.name, cast(c.value as int) from counter c
    join process_counter_track t on t.id = c.track_id join process p using (upid) order by c.ts
"""
PROCESSES = """
    select p.pid, parent.pid, p.uid, p.cmdline from process p
    left join process parent on parent.upid = p.parent_upid where p.name is not null
"""
TRACKS = {
    "vm_size_kb": "mem.virt",
    "vm_rss_kb": "mem.rss",
    "rss_anon_kb": "mem.rss.anon",
    "rss_file_kb": "mem.rss.file",
    "rss_shmem_kb": "mem.rss.shmem",
    "vm_swap_kb": "mem.swap",
    "vm_locked_kb": "mem.locked",
    "vm_hwm_kb": "mem.rss.watermark",
    "smr_pss_kb": "mem.smaps.pss",
    "oom_score_adj": "oom_score_adj",
    "runtime_user_mode": "runtime.user_ns",
    "runtime_kernel_mode": "runtime.kernel_ns",
}


class Cases(ExternalTest):
    def test_every_case_has_its_expected_values(self) -> None:
        with tarfile.open(SAMPLES / "cases.tar.gz") as archive:
            archive.extractall(self.scratch)
        cases = sorted((self.scratch / "cases").iterdir())
        self.assertGreater(len(cases), 20)
        traces = b""
        expected_counters = {}
        for case in cases:
            options = [
                "--count=1",
                "--pss=all",
                "-s",
                "run.tar.zst",
                "-o",
                "live.pftrace",
                "--force",
            ]
            self.proctape("record", "--proc-root", case / "proc", *options)
            assert_replays(self)
            traces += (self.scratch / "live.pftrace").read_bytes()
            state: dict[int, dict[str, object]] = {}
            for line in self.export("run.tar.zst"):
                add_up(state, line)
            for pid, fields in json.loads((case / "expected.json").read_text())[
                "processes"
            ].items():
                seen = state.get(int(pid), {})
                with self.subTest(case=case.name, pid=pid):
                    for field in fields.pop("absent", []):
                        self.assertNotIn(TRACKS.get(field, field), seen)
                    for field, value in fields.items():
                        value = value * 1024 if field.endswith("_kb") else value
                        self.assertEqual(
                            seen[TRACKS.get(field, field)], value[1:] if field == "nspid" else value
                        )
                        if field in TRACKS:
                            expected_counters[pid, TRACKS[field]] = str(value)

        # No two cases share a pid, so one import serves them all.
        (self.scratch / "all.pftrace").write_bytes(traces)
        self.assert_imports_cleanly("all.pftrace")
        imported = {(pid, name): value for pid, name, value in self.query("all.pftrace", COUNTERS)}
        self.assertEqual({key: imported.get(key) for key in expected_counters}, expected_counters)


class Import(ExternalTest):
    def test_a_live_process_has_its_name_and_the_kernels_values(self) -> None:
        puppet = Puppet(self, "argument")
        puppet.tell("grow 32")
        puppet.tell("thread helper")
        script = "for i in 1 2 3 4 5; do sleep 0.1; done"
        options = [
            "--interval=50ms",
            "--keyframe-every=4",
            "--threads",
            "--fds",
            "--pss=all",
            "--maps=puppet",
        ]
        self.proctape(
            "record",
            "-o",
            "live.pftrace",
            f"--pid={puppet.pid}",
            *options,
            "--",
            "sh",
            "-c",
            script,
        )
        self.assert_imports_cleanly("live.pftrace")

        pid = str(puppet.pid)
        identity = [pid, str(os.getpid()), str(os.getuid()), f"{PUPPET} argument"]
        self.assertIn(identity, self.query("live.pftrace", PROCESSES))
        last = {
            name: int(value)
            for owner, name, value in self.query("live.pftrace", COUNTERS)
            if owner == pid
        }
        self.assertEqual(last["mem.rss.anon"], kernel_kb(pid, "RssAnon") * 1024)
        self.assertEqual((last["threads"], last["fds"]), (2, len(os.listdir(f"/proc/{pid}/fd"))))
        [[helpers, largest, total]] = self.query(
            "live.pftrace",
            """select
            (select count(*) from thread where name = 'helper'),
            (select max(private_dirty_kb) from profiler_smaps),
            (select cast(max(value) as int) from counter c
             join counter_track t on t.id = c.track_id where name = 'MemTotal')""",
        )
        self.assertEqual(int(helpers), 1)
        self.assertGreaterEqual(int(largest), 32 * 1024)
        self.assertEqual(int(total), os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGESIZE"))

    def test_a_reused_pid_is_a_new_process(self) -> None:
        old = FakeProcess(10, arguments=[b"old"], anon_kb=1)
        new = replace(old, arguments=[b"new"], anon_kb=2, start_ticks=900)
        for steps in ([[old], [new], [new]], [[old], [], [new]], [[old], [old], [new]]):
            record_steps(self, steps, "--keyframe-every=2")
            self.assertEqual(
                self.query(
                    "live.pftrace",
                    """
                select p.name, min(c.value) / 1024, max(c.value) / 1024 from counter c
                join process_counter_track t on t.id = c.track_id join process p using (upid)
                where t.name = 'mem.rss.anon' group by upid order by upid""",
                ),
                [["old", "0", "1"], ["new", "2", "2"]],
            )
        self.assert_imports_cleanly("live.pftrace")

    def test_time_in_state_and_pressure_have_tracks(self) -> None:
        files = {
            "task/11/stat": FakeProcess(11, name=b"render").stat(),
            "task/11/time_in_state": b"cpu0\n100 0\ncpu4\n300 25\n",
        }
        write_files(
            self.scratch / "proc",
            {
                "vmstat": b"oom_kill 3\n",
                "pressure/io": b"some avg10=0.00 avg60=0.00 avg300=0.00 total=7\n",
            },
        )
        record_steps(
            self, [[FakeProcess(10, extra=files)]] * 2, "--time-in-state", "--keyframe-every=1"
        )
        self.assert_imports_cleanly("live.pftrace")
        self.assertEqual(
            self.query(
                "live.pftrace",
                """
            select distinct ifnull(th.name, ''), t.name, cast(c.value as int) from counter c
            join counter_track t on t.id = c.track_id
            left join thread_counter_track tt on tt.id = t.id left join thread th using (utid)
            where tt.id is not null or t.name in ('oom_kill', 'psi.io.some') order by 2""",
            ),
            [
                ["", "oom_kill", "3"],
                ["", "psi.io.some", "7000"],
                ["render", "time_in_state.cpu4.300", "250000000"],
            ],
        )
