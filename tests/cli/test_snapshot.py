"""Our own snapshots: as tar sees them, packed again, damaged, and left by a kill."""

import random
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

from support.archives import Members, members_of_folder, members_of_tar, tar_of, under, zip_of
from support.fake_proc import FakeProcess, write_proc
from support.program import PROCTAPE, ProgramTest

RECORD = ["record", "--proc-root", "proc", "--interval", "10ms", "--keyframe-every", "3"]


class SnapshotTest(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        self.processes = [FakeProcess(pid, anon_kb=pid) for pid in (1, 20, 300)]
        write_proc(self.scratch / "proc", self.processes)

    def record(self, name: str = "run.tar") -> Members:
        self.proctape(*RECORD, "--count", 5, "-s", name, "-o", "live.pftrace", "--force")
        self.live = (self.scratch / "live.pftrace").read_bytes()
        return members_of_tar(self.unzstd(name))

    def unzstd(self, name: str) -> bytes:
        command = ["zstd", "-dcf", self.scratch / name]
        return subprocess.run(command, capture_output=True).stdout

    def replay(self, archive: bytes, status: int = 0) -> subprocess.CompletedProcess[bytes]:
        return self.proctape("replay", "-", "-o", "-", "-q", input=archive, status=status)

    def assert_replays(self, archive: bytes) -> None:
        done = self.replay(archive)
        self.assertEqual((done.stdout, done.stderr), (self.live, b""))

    def test_both_tars_unpack_it_and_the_folder_replays(self) -> None:
        members = self.record("run.tar.zst")
        self.assertEqual((self.scratch / "run.tar.zst").stat().st_mode & 0o777, 0o600)
        self.assertEqual((members[0][0], members[-1][0]), ("proctape/manifest", "proctape/end"))
        self.assertIn(("proctape/000003/proc/20/status", self.processes[1].status()), members)
        for tar in "tar", "bsdtar":
            (self.scratch / tar).mkdir()
            command = [tar, "-xf", "run.tar.zst", "-C", tar]
            done = subprocess.run(command, cwd=self.scratch, capture_output=True)
            self.assertEqual((done.returncode, done.stderr), (0, b""))
            self.assertCountEqual(members_of_folder(self.scratch / tar), members)
        for folder in "tar", "tar/proctape":
            done = self.proctape("replay", folder, "-o", "-", "--verify")
            self.assertEqual(done.stdout, self.live)

    def test_it_replays_in_any_order_prefix_and_container(self) -> None:
        members = self.record()
        shuffle = random.Random(1).sample
        self.assert_replays(tar_of(under("./bug 12/", shuffle(members, len(members))), "gz"))
        self.assert_replays(zip_of(under("données/", sorted(members))))
        self.assert_replays(zip_of(members))
        for in_order in range(1, len(members), 4):
            rest = members[in_order:]
            self.assert_replays(tar_of(members[:in_order] + shuffle(rest, len(rest))))

    def test_unknown_entries_are_skipped(self) -> None:
        members = self.record()
        members[0] = (members[0][0], members[0][1] + b"comment for the bug\n")
        strays = ["README", "proctape/notes", "proctape/000000/proc/1/wchan", "proctape/000004/.DS"]
        self.assert_replays(tar_of(members[:2] + [(x, b"stray") for x in strays] + members[2:]))

    def test_a_later_key_frame_gives_a_true_end(self) -> None:
        members = [x for x in self.record() if not "proctape/000000" < x[0] < "proctape/000003"]
        done = self.replay(tar_of(members))
        self.assertTrue(done.stdout and self.live.endswith(done.stdout))
        self.assertIn(b"lacks its frames before 3", done.stderr)

    def test_damage_gives_the_frames_before_it(self) -> None:
        members = self.record()
        cut = self.replay(tar_of([x for x in members if x[0][9:] < "000003"]), 3)
        self.assertIn(b"no proctape/manifest", cut.stderr)
        before = self.replay(tar_of(members[:1] + [x for x in members if x[0][9:] < "000003"]))
        self.assertIn(b"lacks its end", before.stderr)

        target = "proctape/000003/proc/20/status"
        for damaged in (
            [
                (path, content.replace(b"20", b"21") if path == target else content)
                for path, content in members
            ],
            [
                (path.replace(target, target.replace("20", "21")), content)
                for path, content in members
            ],
            [(path, content) for path, content in members if path != target],
        ):
            done = self.replay(tar_of(damaged), status=3)
            self.assertEqual(done.stdout, before.stdout)
            self.assertIn(b"damaged: frame 3 does not match its checksum", done.stderr)

    def test_a_newer_format_is_refused_by_name(self) -> None:
        done = self.replay(tar_of([("proctape/manifest", b"format 2\n")]), status=3)
        self.assertIn(b"snapshot format 2", done.stderr)

    def kill_and_replay(self, number: int) -> None:
        name = f"{number}.tar" + (".zst" if number % 2 else "")
        trace = self.scratch / f"{number}.pftrace"
        command = [PROCTAPE, *RECORD, "-q", "-s", name, "-o", str(trace)]
        with subprocess.Popen(command, cwd=self.scratch) as recorder:
            while not (trace.exists() and trace.stat().st_size) and recorder.poll() is None:
                time.sleep(0.002)
            time.sleep(random.Random(number).uniform(0, 0.04))
            recorder.kill()
        done = self.proctape("replay", name, "-o", "-", "--verify")
        frames = sum(path.endswith("/frame") for path, _ in members_of_tar(self.unzstd(name)))
        self.assertIn(b"it has %d whole frame" % frames, done.stderr)
        # A frame's part of the live trace is written once the frame is finished.
        self.assertTrue(done.stdout.startswith(trace.read_bytes()))

    def test_200_kills_lose_no_finished_frame(self) -> None:
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(self.kill_and_replay, range(200)))
