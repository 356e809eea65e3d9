"""`record` on made-up cgroup folders. tests/external has the real ones."""

import os
import re
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

from support.archives import members_of_tar
from support.fake_cgroups import MIB, cgroup_paths, cgroup_values, member
from support.fake_cgroups import v1_files, v2_files, write_cgroup
from support.fake_proc import FakeProcess, write_proc
from support.program import Line, ProgramTest
from support.recording import by_sample, of_type, record_steps

Changes = dict[str, dict[str, bytes] | None]  # None removes it


class Cgroups(ProgramTest):
    def step(self, cgroups: Changes, *processes: FakeProcess) -> Callable[[Path], None]:
        def write(root: Path) -> None:
            write_proc(root, list(processes))
            for path, files in cgroups.items():
                if files:
                    write_cgroup(self.scratch / "sys", path, files)
                else:
                    shutil.rmtree(self.scratch / f"sys/fs/cgroup{path}")

        return write

    def record(
        self, steps: list[Callable[[Path], None]], *options: str, mount: str = ""
    ) -> list[Line]:
        shutil.rmtree(self.scratch / "sys", ignore_errors=True)
        (self.scratch / "sys/fs/cgroup" / mount).mkdir(parents=True)
        record_steps(self, steps, "--sys-root=sys", *options)
        return self.export("run.tar.zst")

    def stored(self) -> bytes:
        return subprocess.check_output(["zstd", "-dc", self.scratch / "run.tar.zst"])

    def test_both_versions_give_the_same_figures(self) -> None:
        for files, mount in (v2_files, ""), (v1_files, "memory"):
            with self.subTest(files.__name__):
                steps = [
                    self.step({"/": files(99 * MIB), "/app": files(8 * MIB, 64 * MIB)}),
                    self.step({}),
                    self.step({"/app": files(16 * MIB, 32 * MIB, oom_kills=1)}),
                ]
                lines = self.record(steps, mount=mount)
                self.assertEqual(cgroup_values(lines, "/app", "usage"), [8 * MIB, 16 * MIB])
                self.assertEqual(cgroup_values(lines, "/app", "working_set"), [6 * MIB, 12 * MIB])
                self.assertEqual(cgroup_values(lines, "/app", "limit"), [64 * MIB, 32 * MIB])
                self.assertEqual(cgroup_values(lines, "/", "limit"), [])

    def test_what_did_not_change_is_stored_only_at_key_frames(self) -> None:
        steps = [self.step({"/app": v2_files(MIB)}), self.step({}), self.step({})]
        self.record(steps, "--keyframe-every=2")
        paths = [path for path, _ in members_of_tar(self.stored()) if "/cgroup/" in path]
        frames = [path.split("/")[1] for path in paths]
        self.assertEqual(frames, ["000000"] * 6 + ["000002"] * 6)

    def test_cgroups_come_and_go(self) -> None:
        steps = [
            self.step({"/old": v2_files(MIB)}),
            self.step({"/new": v2_files(2 * MIB), "/new/inner": v2_files(MIB), "/old": None}),
            self.step({"/old": v2_files(3 * MIB)}),
        ]
        samples = by_sample(self.record(steps))
        self.assertEqual(
            [cgroup_paths(x) for x in samples], [["/old"], ["/new", "/new/inner"], ["/old"]]
        )
        self.assertEqual([x["cgroup"] for x in of_type(samples[1], "cgroup_gone")], ["/old"])
        self.assertEqual(cgroup_values(samples[2], "/old", "usage"), [3 * MIB])

    def test_a_selection_takes_its_cgroups_and_their_ancestors(self) -> None:
        paths = ["/pod", "/pod/api", "/pod/api/helper", "/pod/log", "/other"]
        tree: Changes = {path: v2_files(MIB) for path in paths}
        step = self.step(tree, member(10, "api", "/pod/api"), member(11, "job", "/other"))
        for option, expected in (
            ("--name=api", paths[:2]),
            ("--pid=11", ["/other"]),
            ("--cgroup=pod/api/", paths[:3]),
            ("--no-cgroups", []),
        ):
            self.assertEqual(cgroup_paths(self.record([step], option)), expected, option)

    def test_a_path_does_not_lead_out_of_the_mount(self) -> None:
        def step(root: Path) -> None:
            write_proc(root, [member(10, "api", "/../outside"), member(11, "api", "/a/../../b")])
            for path in "/../outside", "/a", "/../b":
                write_cgroup(self.scratch / "sys", path, v2_files(MIB))

        self.assertEqual(cgroup_paths(self.record([step], "--name=api")), [])

    def test_names_stay_out_of_the_archive_paths(self) -> None:
        long = "/" + "x" * 255
        paths = sorted(["/a b\\x2d\x1b[2J'\"é", "/...", "/-rf", long, long * 2])
        lines = self.record([self.step({path: v2_files(MIB) for path in paths})])
        self.assertEqual(cgroup_paths(lines), paths)
        for path, _ in members_of_tar(self.stored()):
            self.assertRegex(path, r"^[\w./]{1,60}$")

    def test_a_malformed_file_costs_only_itself(self) -> None:
        lines = self.record([self.step({"/app": {**v2_files(MIB, MIB), "memory.stat": b"\xff"}})])
        self.assertEqual(cgroup_values(lines, "/app", "limit"), [MIB])
        self.assertEqual(cgroup_values(lines, "/app", "anon"), [])
        self.assertIn(b"1 malformed file", self.proctape("replay", "run.tar.zst").stderr)

    def test_the_attribute_of_systemd_oomd_tells_of_a_kill(self) -> None:
        def count(number: int) -> Callable[[Path], None]:
            def write(root: Path) -> None:
                folder = write_cgroup(self.scratch / "sys", "/app", v2_files(MIB))
                try:
                    os.setxattr(folder, "user.oomd_ooms", b"%d" % number)
                except OSError:  # beside a plain folder, a file of that name does as well
                    (folder / "user.oomd_ooms").write_bytes(b"%d" % number)

            return write

        samples = by_sample(self.record([count(3), count(3), count(4)]))
        kills = [[(x["killer"], x["cgroup"]) for x in of_type(one, "kill")] for one in samples]
        self.assertEqual(kills, [[], [], [("oomd", "/app")]])

    def test_redaction_keeps_the_tree_and_not_its_names(self) -> None:
        unit = "/system.slice/secret.service"
        tree: Changes = {path: v2_files(MIB) for path in ("/system.slice", unit, f"{unit}/secret")}
        step = self.step(tree, member(10, "api", f"{unit}/secret"))
        lines = self.record([step, step], "--redact", "--keyframe-every=1")
        self.assertNotIn(b"secret", self.stored())
        top, service, inner = cgroup_paths(lines)
        self.assertEqual(top, "/system.slice")
        self.assertRegex(service, r"^/system\.slice/\w+\.service$")
        self.assertRegex(inner, rf"^{re.escape(service)}/\w+$")
        self.assertEqual({x["cgroup"] for x in of_type(lines, "process")}, {inner})
