"""proctape extract."""

import subprocess
import time

from support.archives import members_of_folder, members_of_tar, tar_of
from support.fake_history import Sample, named
from support.fake_proc import FakeProcess, write_proc
from support.program import PROCTAPE, ProgramTest
from support.timed_snapshot import Recording, proc_files


class ExtractTest(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        self.proc = write_proc(self.scratch / "proc", [FakeProcess(1), FakeProcess(2)])
        self.record = ["record", "--proc-root", "proc", "--interval", "10ms", "-s", "run.tar"]

    def wait_for_frames(self, count: int) -> int:
        """Until the snapshot has that many more. Gives the number of the last."""
        path = self.scratch / "run.tar"
        seen: list[int] = []
        while not seen or seen[-1] < seen[0] + count:
            seen.append(path.read_bytes().count(b"/frame\0") if path.exists() else 0)
            time.sleep(0.005)
        return seen[-1] - 1

    def test_each_frame_gives_the_tree_as_it_stood(self) -> None:
        trees = {}
        command = [PROCTAPE, *self.record, "-q", "--keyframe-every", "100000"]
        with subprocess.Popen(command, cwd=self.scratch) as recorder:
            try:
                trees[self.wait_for_frames(1)] = members_of_folder(self.proc)
                (self.proc / "2").rename(self.scratch / "gone")
                (self.scratch / "new").write_bytes(FakeProcess(1, anon_kb=77).status())
                (self.scratch / "new").rename(self.proc / "1/status")
                trees[self.wait_for_frames(3)] = members_of_folder(self.proc)
            finally:
                recorder.terminate()
        for frame, tree in trees.items():
            self.proctape("extract", "run.tar", "--frame", frame, "-C", f"out/{frame}")
            self.assertEqual(members_of_folder(self.scratch / f"out/{frame}/proc"), tree)

    def test_it_never_writes_through_a_link_or_into_an_old_tree(self) -> None:
        self.proctape(*self.record, "--count", 1)
        (self.scratch / "elsewhere").mkdir()
        (self.scratch / "linked").mkdir()
        (self.scratch / "linked/proc").symlink_to("../elsewhere")
        self.proctape("extract", "run.tar", "--frame", 0, "-C", "old")
        for folder in "linked", "old":
            done = self.proctape("extract", "run.tar", "--frame", 0, "-C", folder, status=3)
            self.assertIn(f"{folder}/proc exists", done.stderr.decode())
        self.assertEqual(list((self.scratch / "elsewhere").iterdir()), [])

    def test_no_path_in_the_archive_leads_out(self) -> None:
        self.proctape(*self.record, "--count", 1)
        members = members_of_tar((self.scratch / "run.tar").read_bytes())
        members.insert(1, ("proctape/000000/proc/../../escaped", b"x"))
        self.proctape("extract", "-", "--frame", 0, "-C", "a/b", input=tar_of(members))
        self.assertEqual(list(self.scratch.rglob("escaped")), [])

    def test_missing_and_damaged_frames_write_nothing(self) -> None:
        self.proctape(*self.record, "--count", 3)
        done = self.proctape("extract", "run.tar", "--frame", 9, "-C", "out", status=3)
        self.assertIn(b"no frame 9 in run.tar, only frames 0 to 2", done.stderr)
        damaged = (self.scratch / "run.tar").read_bytes().replace(b"number 1", b"number 7")
        done = self.proctape("extract", "-", "--frame", 1, "-C", "out", input=damaged, status=3)
        self.assertIn(b"damaged: frame 1", done.stderr)
        done = self.proctape("extract", "proc", "--frame", 0, "-C", "out", status=3)
        self.assertIn(b"proc is not a proctape snapshot", done.stderr)
        self.assertFalse((self.scratch / "out").exists())
        self.proctape("extract", "-", "--frame", 0, "-C", "out", input=damaged)

    def test_a_time_gives_the_tree_of_the_last_sample_by_then(self) -> None:
        samples = [Sample([named(1, "a", anon_kb=4 * i), named(2 + i, "b")]) for i in range(9)]
        trees = [{**proc_files(x), "cgroup/1/path": b"/\n"} for x in samples]
        paths = Recording(trees, keyframe_every=2).write_segments(self.scratch, 4)
        self.proctape("extract", *paths, "--at=7.5s", "-C", "all")
        self.assertEqual(dict(members_of_folder(self.scratch / "all")), trees[7])
        self.proctape("extract", *paths, "--at=7.5s", "--name=b", "-C", "some")
        self.assertEqual([path.name for path in self.scratch.glob("some/proc/[0-9]*")], ["9"])
        self.proctape("extract", *paths, "--at=10s", "-C", "none", status=2)
        self.proctape("extract", *paths, "--at=1s", "--frame=1", "-C", "none", status=2)
        (self.scratch / "old/cgroup").mkdir(parents=True)
        done = self.proctape("extract", *paths, "--at=1s", "-C", "old", status=3)
        self.assertIn(b"old/cgroup exists", done.stderr)
        self.assertFalse((self.scratch / "old/proc").exists())

    def test_usage(self) -> None:
        self.proctape("extract", "--frame", 0, "-C", "out", status=2)
        self.proctape("extract", "run.tar", "-C", "out", status=2)
        self.proctape("extract", "run.tar", "--frame", 0, status=2)
        self.proctape("extract", "run.tar", "--frame", "x", "-C", "out", status=2)
