"""`record` following made-up logs. tests/external has the kernel's own."""

import json
import os
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

from support.fake_cgroups import MIB, kmsg, member, oom_report
from support.fake_proc import write_proc
from support.program import PROCTAPE, Line, ProgramTest
from support.recording import of_type, record_steps

PROCESSES = [member(10, "api", "/app"), member(11, "neighbour", "/private")]
EARLYOOM = 'May  1 10:00:00 host earlyoom[5]: sending SIGTERM to process {} uid 0 "{}": '
EARLYOOM += 'oom_score 900, VmRSS 60 MiB, cmdline "x"\n'


class LogTest(ProgramTest):
    OPTION = "--kernel-log=log"

    def logging(self, text: bytes) -> Callable[[Path], None]:
        def step(root: Path) -> None:
            write_proc(root, PROCESSES)
            with open(self.scratch / "log", "ab") as log:
                log.write(text)

        return step

    def kills(self, texts: list[bytes], *options: str, before: bytes = b"") -> list[Line]:
        (self.scratch / "log").write_bytes(before)
        record_steps(self, [self.logging(x) for x in [b"", *texts]], self.OPTION, *options)
        return of_type(self.export("run.tar.zst"), "kill")

    def stored(self) -> bytes:
        return subprocess.check_output(["zstd", "-dc", self.scratch / "run.tar.zst"])


class KernelLog(LogTest):
    def test_only_reports_of_kills_since_the_start_are_stored(self) -> None:
        report = kmsg("usb 1-1: private stick", *oom_report(10, "api", "/app"), "audit: private")
        [kill] = self.kills([report], "--no-machine", before=kmsg(*oom_report(9, "earlier", "/a")))
        self.assertEqual(
            [kill[key] for key in ("pid", "name", "killer", "limit_cgroup", "limit_bytes")],
            [10, "api", "oom", "/app", 64 * MIB],
        )
        for text in b"earlier", b"stick", b"audit", b"Hardware name":
            self.assertNotIn(text, self.stored())

    def test_a_report_may_arrive_in_any_parts(self) -> None:
        report = kmsg(*oom_report(10, "api", "/app"))
        [kill] = self.kills([report[at : at + 97] for at in range(0, len(report), 97)])
        self.assertEqual((kill["limit_bytes"], kill["anon_bytes"]), (64 * MIB, 60 * MIB))

    def test_a_program_cannot_write_a_kill(self) -> None:
        self.assertEqual(self.kills([kmsg(*oom_report(10, "api", "/app"), facility=1)]), [])

    def test_a_selection_keeps_others_out(self) -> None:
        theirs = kmsg(*oom_report(11, "neighbour", "/private"))
        ours = kmsg(*oom_report(10, "api", "/app", (12, "bystander")))
        for option in "--pid=10", "--name=api":
            kills = self.kills([theirs, ours], option)
            self.assertEqual([x["name"] for x in kills if x["name"] != "?"], ["api"])
            for text in b"neighbour", b"private", b"bystander":
                self.assertNotIn(text, self.stored())
            report = self.proctape("report", "run.tar.zst", "--json").stdout
            self.assertEqual([x["pid"] for x in json.loads(report)["kills"]], [10])

    def test_redaction_keeps_the_kill_and_not_the_paths(self) -> None:
        path = "/app/secret\\x2dé"
        report = oom_report(10, "a/b", path)
        report.insert(-1, "oom-kill:constraint=CONSTRAINT_MEMCG,nodemask=(null),cpuset=secret")
        report += [f"Tasks in {path} are going to be killed due to memory.oom.group set"]
        kills = self.kills([kmsg(*report)], "--redact")
        self.assertNotIn(b"secret", self.stored())
        lines = self.export("run.tar.zst")
        [alias] = {x["cgroup"] for x in of_type(lines, "process") if x["pid"] == 10}
        self.assertEqual([(x["name"], x["limit_bytes"]) for x in kills], [("a/b", 64 * MIB)])
        self.assertRegex(kills[0]["limit_cgroup"], rf"^{alias}/\w+$")

    def test_a_kill_is_stored_without_waiting_for_a_sample(self) -> None:
        write_proc(self.scratch / "proc", PROCESSES)
        os.mkfifo(self.scratch / "log")
        command = [PROCTAPE, "record", "-q", "--proc-root=proc", self.OPTION, "--interval=1h"]
        snapshot = self.scratch / "run.tar"

        def wait_for(entry: bytes) -> None:
            deadline = time.monotonic() + 60
            while not (snapshot.exists() and entry in snapshot.read_bytes()):
                self.assertLess(time.monotonic(), deadline, entry)
                time.sleep(0.01)

        with subprocess.Popen([*command, "-s", snapshot], cwd=self.scratch) as record:
            try:
                wait_for(b"000000/frame")
                (self.scratch / "log").write_bytes(kmsg(*oom_report(10, "api", "/app")))
                wait_for(b"000001/frame")
            finally:
                record.terminate()
        self.assertEqual([x["pid"] for x in of_type(self.export(snapshot), "kill")], [10])

    def test_a_log_that_was_named_must_be_there(self) -> None:
        for option in "--kernel-log", "--killer-log":
            done = self.proctape("record", "-s", "run.tar", "--count=1", option, "none", status=3)
            self.assertIn(b"cannot read none: No such file", done.stderr)
        self.proctape("record", "--kernel-log=x", "--no-kernel-log", status=2)
        self.proctape("record", "--killer-log=x", "--redact", status=2)


class KillerLog(LogTest):
    OPTION = "--killer-log=log"

    def test_each_killer(self) -> None:
        texts = [
            "May  1 10:00:00 host sshd[7]: Accepted key for somebody\n",
            EARLYOOM.format(10, "api"),
            "May  1 10:00:00 host systemd-oomd[6]: Killed /app due to memory pressure for / being "
            "70.00% > 60.00% for > 20s with reclaim activity\n",
            "05-01 10:00:00.000 9 9 I lowmemorykiller: Kill 'mail' (12), uid 10001, "
            "oom_score_adj 900 to free 5000kB rss, 0kB swap; reason: min watermark is breached\n",
        ]
        kills = self.kills([x.encode() for x in texts])
        self.assertEqual(
            [(x["killer"], x["pid"] or x["cgroup"]) for x in kills],
            [("earlyoom", 10), ("oomd", "/app"), ("low_memory", 12)],
        )
        self.assertNotIn(b"somebody", self.stored())

    def test_what_is_no_kill(self) -> None:
        dry = EARLYOOM.format(10, "api") + "dryrun, not actually sending any signal\n"
        kernels = "".join(f"kernel: {x}\n" for x in oom_report(10, "api", "/app"))
        self.assertEqual(self.kills([dry.encode(), kernels.encode()]), [])

    def test_a_selection_keeps_others_out(self) -> None:
        text = EARLYOOM.format(11, "neighbour") + EARLYOOM.format(10, "api")
        self.assertEqual([x["name"] for x in self.kills([text.encode()], "--pid=10")], ["api"])
        self.assertNotIn(b"neighbour", self.stored())

    def test_it_follows_rotation(self) -> None:
        log = self.scratch / "log"
        log.write_text("old\n" * 99)

        def truncate(root: Path) -> None:
            log.write_text(EARLYOOM.format(10, "a longer name"))

        def replace(root: Path) -> None:
            log.rename(self.scratch / "log.1")
            log.write_text("new\n" * 99 + EARLYOOM.format(11, "neighbour"))

        record_steps(self, [self.logging(b""), truncate, replace], self.OPTION)
        self.assertEqual([x["pid"] for x in of_type(self.export("run.tar.zst"), "kill")], [10, 11])
