"""Each call fails in turn while a window is sought, and while exec builds its /proc."""

import shutil

from support.archives import members_of_folder
from support.fake_history import Sample, named
from support.faults import FaultyProgram
from support.namespace import require_namespaces
from support.program import ProgramTest
from support.timed_snapshot import DATE_S, Recording, proc_files


def recording(count: int, **manifest: object) -> Recording:
    samples = [Sample([named(7, "app", anon_kb=4 * i)], has_machine=False) for i in range(count)]
    return Recording(list(map(proc_files, samples)), keyframe_every=2, manifest=manifest)


class Seeking(ProgramTest):
    def sweep(self, command: str, *arguments: object) -> bytes:
        """A failure never moves the window in silence."""
        program = FaultyProgram(self, command, "-q", *arguments)
        clean = program.run()
        self.assertEqual((clean.status, clean.errors), (0, []))
        for outcome in program.sweep():
            if outcome.status == 0:
                self.assertEqual(outcome.stdout, clean.stdout, outcome)
        return clean.stdout

    def test_the_end_of_a_file(self) -> None:
        path = recording(6).write(self.scratch / "run.tar.zst")
        lines = self.sweep("replay", path, "--from=-2s", "--name=app", "--format=json")
        self.assertEqual(lines.count(b'"type":"sample"'), 3)

    def test_the_wall_clock_in_segments_of_two_boots(self) -> None:
        later = recording(2, boot_id="second")
        later.date_s = DATE_S + 60
        paths = recording(4).write_segments(self.scratch, 2)
        paths += later.write_segments(self.scratch, 2, first=3)
        lines = self.sweep("replay", *paths, "--at=2026-12-26T03:00:03Z", "--format=json")
        self.assertIn(b'"frame":3,', lines)

    def test_extract_at_the_kill(self) -> None:
        samples = [Sample([named(7, "hog", anon_kb=1900000)]), Sample([], oom_kills=1)]
        path = Recording(list(map(proc_files, samples))).write(self.scratch / "run.tar")
        program = FaultyProgram(self, "extract", path, "--at=kill", "-C", "out", "-q")
        expected = sorted(proc_files(samples[0]).items())
        for outcome in program.sweep(lambda: shutil.rmtree(self.scratch / "out", True)):
            if outcome.status == 0:
                self.assertEqual(members_of_folder(self.scratch / "out"), expected, outcome)

    def test_exec(self) -> None:
        require_namespaces(self)
        path = recording(2).write(self.scratch / "run.tar")
        statm = self.sweep("exec", path, "--at=1s", "--", "cat", "/proc/7/statm")
        self.assertEqual(statm.split()[1], b"51")
