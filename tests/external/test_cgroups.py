"""Real cgroups and the real kernel's log, in QEMU."""

import itertools
import json
import os
import re
import shutil
from typing import Any

from external.tools import ExternalTest
from support.archives import members_of_tar
from support.fake_cgroups import MIB, cgroup_paths, cgroup_values
from support.program import TESTS, Line
from support.recording import assert_replays, of_type

COMMON = """
chmod 777 out; chmod 755 / .
echo nobody:x:99:99::/:/bin/sh >>/etc/passwd
inside() { sh -c 'echo $$ >"$0/cgroup.procs" && exec "$@"' "$top$@"; }
make() { mkdir $top$1; echo 32M >$top$1/$limit; }
await() { until [ -s $1 ]; do sleep 0.1; done; }
start() {
    name=$1; shift
    $as "exec ./proctape record -q -s out/$name.tar -o out/$name.pftrace $*" &
    recorders="$recorders $!"; await out/$name.pftrace
}
as='sh -c'
make /idle; make /early; inside /early tail /dev/zero
make /quiet; inside /quiet sh -c 'echo $$ >sleeper; exec sleep 600' & await sleeper

start all --interval 200ms --keyframe-every 3
start rare --interval 1h
start redacted --interval 200ms --redact --ftrace memory
start chosen --interval 200ms --cgroup /quiet
start neither --interval 200ms --no-cgroups --no-kernel-log
as='su nobody -c' start unprivileged --interval 200ms

echo 'Out of memory: Killed process 77 (forged) total-vm:9kB, anon-rss:9kB, file-rss:0kB' >/dev/kmsg
echo 48M >$top/quiet/$limit
make /secret; sleep 1
inside /secret sh -c 'echo victim $$; exec tail /dev/zero'
sleep 1; rmdir $top/secret
make /moved; cat sleeper >$top/moved/cgroup.procs
sleep 1; kill $recorders; wait $recorders
cat $top/quiet/$usage >out/usage
sh proctape-capture.sh >out/captured.tar
"""

VERSIONS = {
    2: """top=/sys/fs/cgroup limit=memory.max usage=memory.current
        mount -t cgroup2 none $top; echo +memory >$top/cgroup.subtree_control""",
    1: """top=/tmp/memcg limit=memory.limit_in_bytes usage=memory.usage_in_bytes
        mount -t cgroup2 none /sys/fs/cgroup; mkdir $top; mount -t cgroup -o memory none $top""",
}


class Cgroups(ExternalTest):
    def lines(self, name: str) -> list[Line]:
        assert_replays(self, f"out/{name}.tar", f"out/{name}.pftrace")
        return self.export(f"out/{name}.tar")

    def kills(self, name: str) -> list[tuple[Any, ...]]:
        kills = [x for x in self.lines(name) if x["type"] in ("kill", "kill_evidence")]
        logged = [x for x in kills if x["source"] == "kernel_log"]
        return [(x["pid"], x["name"], x["limit_cgroup"], x["limit_bytes"]) for x in logged]

    def stored(self, name: str) -> bytes:
        return (self.scratch / f"out/{name}.tar").read_bytes()

    def check(self, version: int, kernel: str) -> None:
        shutil.copy(f"{os.environ['PROCTAPE_DIST']}/proctape-amd64", self.scratch / "proctape")
        shutil.copy(TESTS.parent / "capture/proctape-capture.sh", self.scratch)
        (self.scratch / "out").mkdir()
        # As an argument, its words would be in every recording.
        (self.scratch / "script").write_text(VERSIONS[version] + COMMON)
        output = self.run_in_guest("sh script", kernel=kernel)
        [victim] = map(int, re.findall(r"^victim (\d+)", output, re.M))

        for name in "all", "rare":
            self.assertEqual(self.kills(name), [(victim, "tail", "/secret", 32 * MIB)], name)
            self.assertNotIn(b"forged", self.stored(name))
        for name in "all", "rare", "unprivileged":
            self.assertEqual(
                cgroup_values(self.lines(name), "/secret", "events.local.oom_kill")[-1], 1, name
            )

        lines = self.lines("all")
        limits = [limit for limit, _ in itertools.groupby(cgroup_values(lines, "/quiet", "limit"))]
        self.assertEqual(limits, [32 * MIB, 48 * MIB])
        # Key frames repeat the files of an idle cgroup without reading them.
        members = members_of_tar(self.stored("all"))
        folders = [path.removesuffix("path") for path, data in members if data == b"/idle\n"]
        files = [
            {path.removeprefix(folder): data for path, data in members if path.startswith(folder)}
            for folder in folders
        ]
        self.assertGreater(len(files), 3)
        self.assertEqual(files, files[:1] * len(files))
        self.assertEqual([x["cgroup"] for x in of_type(lines, "cgroup_gone")], ["/secret"])
        self.assertIn("/moved", [x["cgroup"] for x in of_type(lines, "process")])
        usage = int((self.scratch / "out/usage").read_text())
        for source in lines, self.export("out/captured.tar"):
            self.assertAlmostEqual(cgroup_values(source, "/quiet", "usage")[-1], usage, delta=MIB)

        self.assertEqual([x[:2] for x in self.kills("redacted")], [(victim, "tail")])
        for name in "redacted", "chosen":
            self.assertNotIn(b"secret", self.stored(name), name)
        self.assertNotIn(b"tail", self.stored("chosen"))
        report = json.loads(self.proctape("report", "out/chosen.tar", "--json").stdout)
        self.assertEqual(report["kills"], [])
        self.assertEqual((self.kills("neither"), cgroup_paths(self.lines("neither"))), ([], []))
        self.assertIn(b"kernel_log_error 1\n", self.stored("unprivileged"))

    def test_version_2(self) -> None:
        self.check(2, "6.12")

    def test_version_1_beside_version_2(self) -> None:
        self.check(1, "6.1")
