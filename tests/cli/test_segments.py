"""record --keep, and replay of what it leaves. The retention rules have unit tests."""

import os
import re
import subprocess
from pathlib import Path

from support.fake_proc import FakeProcess, write_proc
from support.namespace import in_pid_namespace
from support.program import PROCTAPE, ProgramTest
from support.recording import kernel_kb, of_type


class SegmentsTest(ProgramTest):
    def record(self, *options: object, name: str = "run.tar.zst") -> list[str]:
        write_proc(self.scratch / "proc", [FakeProcess(1), FakeProcess(2)])
        self.proctape(
            *["record", "--proc-root", "proc", "--interval", "10ms", "--keyframe-every", 2],
            *["-s", name, "-o", "live.pftrace", *options],
        )
        self.live = (self.scratch / "live.pftrace").read_bytes()
        return sorted(path.name for path in self.scratch.glob("run.*"))

    def test_joined_segments_equal_the_live_trace(self) -> None:
        names = self.record("--keep", "64kB", "--count", 6, name="run.tar")
        self.assertEqual(names, ["run.000001.tar", "run.000002.tar", "run.000003.tar"])
        piped = b"".join((self.scratch / name).read_bytes() for name in names)
        for inputs in names, names[::-1], ["-"]:
            done = self.proctape("replay", *inputs, "-o", "-", "--verify", "-q", input=piped)
            self.assertEqual((done.stdout, done.stderr), (self.live, b""))

        done = self.proctape("replay", names[0], names[2], "-o", "-", "--verify")
        self.assertIn(b"frames 2 to 3 are missing", done.stderr)
        done = self.proctape("replay", names[0], names[0], "-o", "-", status=3)
        self.assertIn(b"begins before the first ends", done.stderr)

    def test_old_segments_go_and_the_rest_is_a_true_end(self) -> None:
        names = self.record("--keep", "60ms", "--count", 30)
        self.assertNotIn("run.000001.tar.zst", names)
        trace = self.proctape("replay", *names, "-o", "-", "--verify").stdout
        self.assertTrue(trace and self.live.endswith(trace))

    def test_a_run_of_one_sample_counts_as_an_interval(self) -> None:
        for _ in range(6):
            names = self.record("--keep", "30ms", "--count", 1)
        self.assertEqual(names, [f"run.00000{i}.tar.zst" for i in (3, 4, 5, 6)])

    def small_disk(self) -> tuple[Path, list[str]]:
        write_proc(self.scratch / "proc", [FakeProcess(1), FakeProcess(2)])
        disk = self.scratch / "disk"
        disk.mkdir()
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=512k", "none", disk], check=True)
        self.addCleanup(subprocess.run, ["umount", disk], check=True)
        command = "record -q --proc-root proc --interval 10ms --keyframe-every 2 -s disk/run.tar"
        return disk, command.split()

    @in_pid_namespace
    def test_a_disk_smaller_than_asked_keeps_what_fits(self) -> None:
        disk, command = self.small_disk()
        for keep in "1G", "1h":
            done = self.proctape(*command, "--keep", keep, "--count", 120)
            self.assertEqual(done.stderr.count(b"disk is nearly full"), 1)
            self.assertGreater(sum(path.stat().st_size for path in disk.iterdir()), 256 * 1024)
            last = of_type(self.export(*disk.iterdir()), "sample")[-1]
            self.assertEqual(last["frame"], 119)

    @in_pid_namespace
    def test_a_small_disk_keeps_the_last_moments_of_a_crash(self) -> None:
        disk, command = self.small_disk()
        self.proctape(*command, "--keep=1h", "--count=120")
        *older, crashed = sorted(disk.iterdir())
        os.truncate(crashed, crashed.read_bytes().index(b"proctape/end"))
        self.proctape(*command, "--keep=1h", "--count=120")
        self.assertEqual([path.exists() for path in (older[0], crashed)], [False, True])

    @in_pid_namespace
    def test_a_restart_works_on_a_disk_that_is_full(self) -> None:
        disk, command = self.small_disk()
        self.proctape(*command, "--keep=1h", "--count=120")
        with self.assertRaises(OSError):
            (disk / "filler").write_bytes(bytes(512 * 1024))
        self.proctape(*command, "--keep=1h", "--count=20")

    def test_under_a_quota_only_the_oldest_segment_makes_way(self) -> None:
        for _ in range(4):
            before = self.record("--keep", "1h", "--count", 1)
        command = ["strace", "-o", "/dev/null", "-E", "ASAN_OPTIONS=detect_leaks=0"]
        command += ["-P", str(self.scratch / "run.000005.tar.zst")]
        command += ["-e", "inject=write:error=EDQUOT:when=1..6", PROCTAPE, "record", "--keep=1h"]
        command += ["--proc-root=proc", "--interval=10ms", "--count=10", "-s", "run.tar.zst"]
        done = subprocess.run(command, cwd=self.scratch, capture_output=True)
        self.assertEqual(done.returncode, 0, done.stderr)
        left = sorted(path.name for path in self.scratch.glob("run.*"))
        self.assertEqual(left, [*before[1:], "run.000005.tar.zst"])
        self.assertGreater(len(of_type(self.export(left[-1]), "sample")), 1)

    def test_a_zstd_frame_begins_at_each_key_frame(self) -> None:
        self.record("--keyframe-every", 13, "--count", 40)
        packed = (self.scratch / "run.tar.zst").read_bytes()
        starts = [
            subprocess.run(["zstd", "-dc"], input=packed[at.start() :], capture_output=True).stdout
            for at in re.finditer(re.escape(b"\x28\xb5\x2f\xfd"), packed)
        ]
        folders = [start.split(b"/")[1][:6] for start in starts]
        self.assertEqual(folders, [b"manife", b"000013", b"000026", b"000039", b"end\0\0\0"])

    def test_the_recorders_memory_is_flat_from_the_start(self) -> None:
        """A key frame is 100 kB here, so a window that filled gradually would gain 2 MiB."""
        write_proc(self.scratch / "proc", [FakeProcess(1, arguments=[b"x" * 100_000])])
        command = [PROCTAPE, *"record -q --proc-root proc --interval 10ms".split()]
        command += "--keyframe-every 1 -s run.tar.zst --keep 2s -o -".split()
        # AddressSanitizer would hold on to all that is freed.
        environment = {
            **os.environ,
            "ASAN_OPTIONS": "quarantine_size_mb=0:thread_local_quarantine_size_kb=0",
        }
        with subprocess.Popen(
            command, cwd=self.scratch, stdout=subprocess.PIPE, env=environment
        ) as recorder:
            assert recorder.stdout
            sizes_kb = []
            for _ in range(64):
                recorder.stdout.read(100_000)
                sizes_kb.append(kernel_kb(recorder.pid, "RssAnon"))
            recorder.terminate()
            recorder.communicate()
        self.assertGreater(len(list(self.scratch.glob("run.*"))), 1)
        self.assertLess(max(sizes_kb[3:]) - min(sizes_kb[3:]), 768, sizes_kb)

    def test_a_restart_joins_a_torn_segment_and_a_blank_one(self) -> None:
        self.record("--keep", "1h", "--count", 3, name="run.tar")
        torn = self.scratch / "run.000001.tar"
        content = torn.read_bytes()
        torn.write_bytes(content[: content.index(b"proctape/000002/frame")])
        first = self.proctape("replay", torn, "-o", "-").stdout
        (self.scratch / "run.000002.tar").touch()

        names = self.record("--keep", "1h", "--count", 3, name="run.tar")
        self.assertEqual(names[-1], "run.000003.tar")
        done = self.proctape("replay", *names, "-o", "-", "--verify")
        self.assertTrue(done.stdout.startswith(first) and done.stdout.endswith(self.live))
        self.assertIn(b"restart", done.stdout[len(first) : -len(self.live)])  # the gap's cause
        for warning in b"000001.tar lacks its end", b"000002.tar is empty", b"restarted at":
            self.assertIn(warning, done.stderr)

    def test_segments_with_other_options_join(self) -> None:
        for options in [], ["--threads"], [], ["--fds"]:
            names = self.record("--keep", "1h", "--count", 1, *options)
        done = self.proctape("replay", *names, "-o", "-", "--verify")
        self.assertIn(b"all 4 frames match", done.stderr)
        self.assertEqual(len(of_type(self.export(*names), "sample")), 4)

    def test_sync_covers_each_frame_and_the_folder(self) -> None:
        write_proc(self.scratch / "proc", [FakeProcess(1)])
        command = ["strace", "-y", "-e", "trace=fsync,fdatasync", PROCTAPE, "record", "--sync"]
        command += ["--proc-root", "proc", "--interval", "10ms", "--count", "3", "-s", "run.tar"]
        # LeakSanitizer cannot run under strace.
        environment = {**os.environ, "ASAN_OPTIONS": "detect_leaks=0"}
        done = subprocess.run(command, cwd=self.scratch, capture_output=True, env=environment)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertEqual(done.stderr.count(b"run.tar>)"), 3 + 1)
        self.assertEqual(done.stderr.count(self.scratch.name.encode() + b">)"), 1)
