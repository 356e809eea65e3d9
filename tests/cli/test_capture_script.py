"""capture/proctape-capture.sh, with each set of tools and no other program in reach."""

import os
import re
import shutil
import signal
import subprocess

from support.archives import members_of_tar
from support.fake_cgroups import cgroup_paths, cgroup_values, v1_files, v2_files, write_cgroup
from support.fake_proc import FakeProcess, write_proc
from support.program import TESTS, ProgramTest, values

SCRIPT = TESTS.parent / "capture/proctape-capture.sh"
TOOLS = "cat cp grep head mkdir mktemp od printf rm sleep tail tar wc".split()
ODD_CGROUPS = ["/-r", "/-r/a b\\x2d*", "/.hidden", "/$(x)", "/" + "long" * 60]
NAMESPACE = ["unshare", "--map-root-user", "--pid", "--fork", "--mount-proc", "--kill-child"]


def located(program: str) -> str:
    path = shutil.which(program)
    assert path, f"{program} is not installed"
    return path


class CaptureScriptTest(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        (self.scratch / "tmp").mkdir()
        self.environment = {"PATH": os.environ["PATH"], "TMPDIR": "tmp"}

    def capture_live(self, shell: str, box: str | None) -> None:
        if subprocess.run([*NAMESPACE, "true"], capture_output=True).returncode:
            self.skipTest("PID namespaces are not permitted here")
        (self.scratch / "bin").mkdir()
        for tool in TOOLS:
            (self.scratch / "bin" / tool).symlink_to(located(box or tool))
        (self.scratch / "bin/sh").symlink_to(located(shell))
        for path in ODD_CGROUPS:
            write_cgroup(self.scratch / "cgroups", path, v2_files(len(path)))
        inside = f'{located("sleep")} 99 & PATH=$PWD/bin; sh "$0" -n 2 -i 0.1 -m -t -f -o'
        inside += " -c cgroups/fs/cgroup"
        done = subprocess.run(
            [*NAMESPACE, "sh", "-c", inside, SCRIPT],
            cwd=self.scratch,
            env=self.environment,
            capture_output=True,
        )
        self.assertEqual((done.returncode, done.stderr), (0, b""))
        self.assertEqual(list((self.scratch / "tmp").iterdir()), [])

        files = {path.partition("/")[2]: data for path, data in members_of_tar(done.stdout)}
        sizes = os.sysconf("SC_PAGE_SIZE"), os.sysconf("SC_CLK_TCK")
        self.assertEqual(files["000001/getconf.txt"], b"PAGESIZE %d\nCLK_TCK %d\n" % sizes)
        self.assertIn(b"Pss:", files["000001/proc/2/smaps_rollup"])
        self.assertIn(b"(sleep)", files["000001/proc/2/task/2/stat"])
        (self.scratch / "run.tar").write_bytes(done.stdout)
        listing = subprocess.run(["tar", "-tf", "-"], input=done.stdout, capture_output=True)
        self.assertEqual((listing.returncode, listing.stderr), (0, b""))

        lines = self.export("run.tar")
        self.assertEqual(len({line["ts_ns"] for line in lines}), 2)
        self.assertIn([located("sleep"), "99"], [line.get("cmdline") for line in lines])
        self.assertIn("/dev/null", [line.get("path") for line in lines if line.get("pid") == 2])
        self.assertGreater(values(lines, 2, "mem.rss")[0], 0)
        self.assertIn(b"read_bytes:", files["000001/proc/2/io"])
        self.assertIn(b"TCP:", files["000001/proc/net/sockstat"])
        self.assertEqual(cgroup_paths(lines), sorted(ODD_CGROUPS))
        for path in ODD_CGROUPS:
            self.assertEqual(cgroup_values(lines, path, "usage"), [len(path)])

    def test_dash_and_coreutils(self) -> None:
        self.capture_live("dash", None)

    def test_busybox(self) -> None:
        self.capture_live("busybox", "busybox")

    def test_toybox(self) -> None:
        self.capture_live("dash", "toybox")  # Debian's toybox has no shell

    def test_mksh_and_toybox_as_on_android(self) -> None:
        self.capture_live("mksh", "toybox")

    def test_a_signal_ends_the_archive_in_good_order(self) -> None:
        write_proc(self.scratch / "proc", [FakeProcess(7, anon_kb=9)], uptime_s=3)
        command = ["sh", str(SCRIPT), "-n", "9999", "-i", "0.05", "-r", "proc"]
        with subprocess.Popen(
            command,
            cwd=self.scratch,
            env=self.environment,
            stdout=subprocess.PIPE,
            start_new_session=True,
        ) as script:
            assert script.stdout
            archive = script.stdout.read(512)
            os.killpg(script.pid, signal.SIGTERM)
            archive += script.stdout.read()
        self.assertEqual(script.returncode, 0)
        (self.scratch / "run.tar").write_bytes(archive)
        self.assertEqual(values(self.export("run.tar"), 7, "mem.rss.anon"), [9 * 1024])
        self.assertEqual(list((self.scratch / "tmp").iterdir()), [])

    def test_appended_runs_stay_apart(self) -> None:
        for size in 1, 2:
            write_proc(self.scratch / "proc", [FakeProcess(7, anon_kb=size)], uptime_s=size)
            command = ["sh", "-c", 'sh "$0" -r proc >> run.tar', str(SCRIPT)]
            subprocess.run(command, cwd=self.scratch, env=self.environment, check=True)
        self.assertEqual(values(self.export("run.tar"), 7, "mem.rss.anon"), [1024, 2048])

    def test_cgroups_of_version_1(self) -> None:
        write_proc(self.scratch / "proc", [FakeProcess(7)], uptime_s=3)
        mount = write_cgroup(self.scratch / "sys", "/", v1_files(900))
        write_cgroup(self.scratch / "sys", "/app", v1_files(400, limit=4096))
        for options, limits in (["-c", mount], [4096]), ([], []):
            command = ["sh", "-c", 'sh "$0" -r proc "$@" > run.tar', SCRIPT, *options]
            subprocess.run(command, cwd=self.scratch, env=self.environment, check=True)
            self.assertEqual(cgroup_values(self.export("run.tar"), "/app", "limit"), limits)

    def test_it_names_every_file_of_a_cgroup(self) -> None:
        table = (TESTS.parent / "frame/file_kinds.c").read_text()
        names = set(re.findall(r'CGROUP\("(memory\.[^"]+)"', table))
        self.assertEqual(set(re.findall(r"\bmemory\.[a-z_.]+", SCRIPT.read_text())), names)

    def test_wrong_usage(self) -> None:
        for arguments in ["-n", "0"], ["-n", "x"], ["-i", "soon"], ["-z"], ["run.tar"]:
            done = subprocess.run(["sh", SCRIPT, *arguments], capture_output=True)
            self.assertEqual((done.returncode, done.stdout), (2, b""), arguments)
