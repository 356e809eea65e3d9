"""Cgroups in foreign input: sys/fs/cgroup beside a /proc."""

import random
from pathlib import Path

from support.archives import members_of_folder, tar_of, under, zip_of
from support.fake_cgroups import MIB, cgroup_paths, cgroup_values, member
from support.fake_cgroups import v1_files, v2_files, write_cgroup
from support.fake_proc import write_files, write_proc
from support.program import ProgramTest
from support.recording import by_sample, of_type


class ForeignCgroups(ProgramTest):
    def sample(self, number: int, cgroups: dict[str, dict[str, bytes]]) -> Path:
        folder = self.scratch / f"run/{number}"
        write_proc(folder / "proc", [member(10, "api", "/app")], uptime_s=number)
        for path, files in cgroups.items():
            write_cgroup(folder / "sys", path, files)
        return folder

    def test_a_cgroup_is_the_same_one_in_every_sample(self) -> None:
        self.sample(1, {"/app": v2_files(MIB, 64 * MIB), "/a": v2_files(MIB)})
        self.sample(2, {"/app": v2_files(2 * MIB, 64 * MIB)})
        self.sample(3, {"/app": v2_files(3 * MIB, 64 * MIB), "/7": v2_files(MIB)})
        lines = self.export("run")
        self.assertEqual(cgroup_values(lines, "/app", "usage"), [MIB, 2 * MIB, 3 * MIB])
        self.assertEqual(cgroup_values(lines, "/app", "limit"), [64 * MIB])
        self.assertEqual([cgroup_paths(x) for x in by_sample(lines)], [["/a", "/app"], [], ["/7"]])
        self.assertEqual([x["cgroup"] for x in of_type(lines, "cgroup_gone")], ["/a"])

        members = members_of_folder(self.scratch / "run")
        random.Random(1).shuffle(members)
        for archive in tar_of(under("sosreport-host/", members)), zip_of(members):
            (self.scratch / "archive").write_bytes(archive)
            self.assertEqual(self.export("archive"), lines)

    def test_a_machine_with_both_versions(self) -> None:
        folder = self.sample(1, {"/": v1_files(9 * MIB), "/memory": v1_files(MIB, 2 * MIB)})
        others = {"unified/app/memory.pressure": b"", "memory2/app/memory.stat": b"anon 1\n"}
        write_files(folder / "sys/fs/cgroup", others)
        lines = self.export("run")
        self.assertEqual(cgroup_paths(lines), ["/", "/memory"])
        self.assertEqual(cgroup_values(lines, "/memory", "limit"), [2 * MIB])

    def test_folders_without_a_usage_are_no_cgroups(self) -> None:
        empty = dict.fromkeys(v2_files(0), b"")
        self.sample(1, {"/": {"memory.stat": b"anon 1\n"}, "/empty": empty, "/app": v2_files(MIB)})
        self.assertEqual(cgroup_paths(self.export("run")), ["/app"])

    def test_a_name_is_only_a_name(self) -> None:
        paths = ["/proc/1", "/sys/fs/cgroup/x", "/dmesg", "/a b\x1b[2J", "/memory"]
        self.sample(1, {path: {**v2_files(MIB), "status": b"Name: x\n"} for path in paths})
        lines = self.export("run")
        self.assertEqual(cgroup_paths(lines), sorted(paths))
        self.assertEqual([x["pid"] for x in of_type(lines, "process")], [10])
