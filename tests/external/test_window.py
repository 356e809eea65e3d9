"""A window's trace in Perfetto, and exec on other kernels."""

import os
import shutil
from pathlib import Path

from external.tools import ExternalTest
from support.fake_history import Sample, named
from support.program import TESTS
from support.timed_snapshot import NS, Recording, proc_files

RSS = """
    select p.name, c.ts, cast(c.value as int) from counter c
    join process_counter_track t on c.track_id = t.id join process p using (upid)
    where t.name = 'mem.rss.anon' order by p.pid, c.ts
"""


class Window(ExternalTest):
    def test_one_that_begins_between_key_frames_has_every_name_and_value(self) -> None:
        samples = [
            Sample([named(1, "init", ppid=0), named(7, "app", anon_kb=100 + 4 * i)])
            for i in range(12)
        ]
        Recording(list(map(proc_files, samples))).write(self.scratch / "run.tar.zst")
        self.proctape("replay", "run.tar.zst", "--from=7s", "--to=8s", "-o", "trace")
        self.assert_imports_cleanly("trace")
        found = {(name, int(ts) // NS, int(x) // 1024) for name, ts, x in self.query("trace", RSS)}
        init, app = "/usr/bin/init", "/usr/bin/app"
        self.assertEqual(found, {(init, 1007, 1000), (app, 1007, 128), (app, 1008, 132)})

    def test_the_kill_of_a_traced_recording_keeps_its_victim(self) -> None:
        window = "--from=kill-1s", "--to=kill+1s"
        self.proctape("replay", TESTS / "golden/kill.tar.zst", *window, "-o", "trace")
        self.assert_imports_cleanly("trace")
        self.assertEqual(self.query("trace", "select name from process where pid = 155"), [["api"]])


class Exec(ExternalTest):
    def test_as_root_and_as_nobody_on_both_kernels(self) -> None:
        """These guests have no overlayfs, so ps also lists itself."""
        shutil.copy(Path(os.environ["PROCTAPE_DIST"], "proctape-amd64"), self.scratch / "proctape")
        sample = Sample([named(1, "init", ppid=0), named(7, "app"), named(30, "db")])
        Recording([proc_files(sample)]).write(self.scratch / "run.tar")
        run = "/work/proctape exec /work/run.tar -q --at 0 -- ps -o pid,comm | xargs"
        script = "chmod -R a+rX /work; mkdir -p /etc; echo nobody:x:99:99::/:/bin/sh >> /etc/passwd"
        for kernel in "6.1", "6.12":
            output = self.run_in_guest(f"{script}; {run}; su nobody -c '{run}'", kernel=kernel)
            self.assertEqual(output.count("1 init 7 app 30 db"), 2, output)
