"""Kills in anybody's log, and files that are refused by name."""

import gzip
import json
import lzma
import textwrap
from typing import Any

from support.archives import tar_of, zip_of
from support.log_test import CHANGED_S, LogTest
from support.made_logs import meminfo, oom_report, prefixed, status
from support.program import values

SYSLOG = "Mar  1 10:00:00 box kernel: "
CHATTER = "Mar  1 09:00:00 box cron[5]: (root) CMD (true)\n"


def kills(report: Any, *fields: str) -> list[tuple[Any, ...]]:
    return [tuple(x[field] for field in fields or ("pid", "name")) for x in report["kills"]]


class KernelTest(LogTest):
    def test_every_prefix_gives_the_same_answer(self) -> None:
        lines = oom_report(31, "a (b) c", "/pod")
        entries = [
            json.dumps(
                {"__REALTIME_TIMESTAMP": "1772359200000000", "_TRANSPORT": "kernel", "MESSAGE": x}
            )
            for x in lines
        ]
        for log in [
            prefixed("", lines),
            prefixed("[  455.498827] ", lines),
            prefixed("[  455.498827][ T20] ", lines, "\r\n"),
            prefixed("<3>[  455.498827] ", lines),
            prefixed("[So Mär  1 10:00:00 2026] ", lines),
            prefixed("kern  :err   : [  455.498827] ", lines),
            prefixed("3,77,455498827,-;", lines),
            prefixed(SYSLOG, lines),
            prefixed("2026-03-01T10:00:00.123456+01:00 box kernel: [  455.498827] ", lines),
            prefixed("03-01 10:00:00.123     0     0 E kernel  : ", lines),
            prefixed("03-01 10:00:00.123     0     0 E         : ", lines),
            prefixed("03-01 10:00:00.123 W/        (    0): ", lines),
            prefixed("> ", lines, "\n>\n"),
            prefixed("\033[32m[  455.498827] \033[0m", lines),
            prefixed("[  455.498827] ", lines, " "),
            prefixed("[  455.498827] ", lines, ""),
            prefixed("[  455.498827] ", lines, "<br>").replace("  ", "&nbsp; "),
            prefixed("", entries),
            prefixed("_TRANSPORT=kernel\nMESSAGE=", lines),
            prefixed('{\n\t"MESSAGE" : "', lines, '",\n}\n'),
            prefixed('  {\n    "pri": 3,\n    "msg": "', lines, '"\n  },\n'),
            CHATTER * 5000 + prefixed(SYSLOG, lines, "\n" + CHATTER) + CHATTER * 5000,
        ]:
            with self.subTest(log[:60]):
                report = self.report(log)
                self.assertEqual(
                    kills(report, "pid", "name", "cgroup", "limit_kb", "anon_kb"),
                    [(31, "a (b) c", "/pod", 102400, 96000)],
                )
                sizes = {x["name"]: x["peak_rss_kb"] for x in report["processes"]}
                self.assertEqual((sizes, self.warnings), ({"web": 6400, "a (b) c": 96000}, ""))

    def test_a_wrapped_path_is_taken_from_where_it_is_whole(self) -> None:
        for path in "/pod/\nab", "/pod/a\nb", "/pod/ab":
            log = f"Task in /pod/ab/c killed as a result of limit of {path}\n"
            for cgroup in "/pod/ab", "/pod/ab/c":
                log += f"Memory cgroup stats for {cgroup}: cache:0KB rss:9KB\n"
            log += "Killed process 31 (hog) total-vm:9kB\n"
            self.assertEqual(kills(self.report(log), "cgroup"), [("/pod/ab",)])

    def test_workers_hold_no_more_than_the_machine_had_in_processes(self) -> None:
        """Each of 20 has 96,000 kB, mostly the same pages."""
        lines = oom_report(31, "hog")
        at = next(i for i, x in enumerate(lines) if x.startswith("[     31]"))
        lines[at:at] = [lines[at].replace("31", str(pid)) for pid in range(40, 59)]
        log = prefixed(SYSLOG, lines).replace("Total swap = 0kB", "Total swap = 200000kB")
        log = log.replace(" mapped:0", " active_file:0 inactive_file:0 mapped:0")
        report = self.report(log)
        [group] = [x for x in report["groups"] if x["name"] == "hog"]
        # The anonymous lists include the shared memory, which is also the whole page cache.
        self.assertEqual((group["process_count"], group["peak_kb"]), (20, 102400 + 200000))
        log = log.replace("200000kB", "400000kB")
        self.assertIn("swap included", self.report(log)["findings"][0]["text"])

    def test_the_page_size_is_worked_out(self) -> None:
        for page_kb in 4, 16, 64:
            lines = self.lines(prefixed(SYSLOG, oom_report(31, "hog", page_kb=page_kb)))
            self.assertEqual(values(lines, 20, "mem.rss"), [6400 * 1024])
            self.assertEqual(values(lines, None, "Shmem"), [64000 * 1024])

    def test_several_kills_are_samples_and_a_copy_counts_once(self) -> None:
        first = prefixed("Mar  1 10:00:00 box kernel: [  100.000000] ", oom_report(31, "hog"))
        second = prefixed("Mar  1 10:05:00 box kernel: [  400.000000] ", oom_report(32, "hog"))
        self.assertEqual(kills(self.report(first + second), "pid", "at_s"), [(31, 0), (32, 300)])
        dmesg = self.write(prefixed("[  100.000000] ", oom_report(31, "hog")), "dmesg")
        report = json.loads(self.output("report", "--json", self.write(second + first), dmesg))
        self.assertEqual(kills(report, "pid", "at_s"), [(31, 0), (32, 300)])

    def test_two_kills_in_one_second_keep_its_date(self) -> None:
        log = prefixed(SYSLOG + "[  100.100000] ", oom_report(31, "hog"))
        log += prefixed(SYSLOG + "[  100.900000] ", oom_report(32, "hog"))
        self.assertEqual(kills(self.report(log), "date"), [("2026-03-01T10:00:00Z",)] * 2)

    def test_a_line_of_any_length_costs_only_itself(self) -> None:
        log = CHATTER + "x" * 2**24 + "\n" + prefixed(SYSLOG, oom_report(31, "hog"))
        self.assertEqual(kills(self.report(log)), [(31, "hog")])

    def test_a_kill_alone_does_not_take_the_cgroup_before_it(self) -> None:
        lines = oom_report(31, "hog", "/pod") + oom_report(32, "other")[-1:]
        report = self.report(prefixed(SYSLOG, lines))
        self.assertEqual(kills(report, "pid", "cgroup"), [(31, "/pod"), (32, None)])

    def test_a_cut_report_gives_what_it_has(self) -> None:
        lines = oom_report(31, "hog")
        report = self.report(prefixed(SYSLOG, lines[:-2]))
        self.assertEqual((kills(report), len(report["processes"])), ([], 2))
        self.assertIn("cut off before naming a victim", self.warnings)
        for start in range(len(lines)):
            self.assertEqual(kills(self.report(prefixed(SYSLOG, lines[start:]))), [(31, "hog")])

    def test_a_line_that_mail_has_wrapped(self) -> None:
        for width in range(66, 130, 7):
            lines = textwrap.wrap(SYSLOG + oom_report(31, "hog")[-1], width, break_on_hyphens=False)
            report = self.report(prefixed("> > ", lines))
            self.assertEqual(kills(report, "pid", "name", "anon_kb"), [(31, "hog", 96000)])

    def test_a_clue_is_found_at_any_offset(self) -> None:
        kill = SYSLOG + oom_report(31, "hog")[-1].partition(", file-rss")[0] + "\n"
        for padding in range(8):
            log = CHATTER * 6000 + "x" * padding + "\n" + kill
            self.assertEqual(kills(self.report(log)), [(31, "hog")])

    def test_what_only_looks_like_a_kill_is_none(self) -> None:
        for line in [
            "box app[9]: " + oom_report(31, "hog")[-1],
            "box systemd[1]: a.service: Killing process 31 (hog) with signal SIGKILL.",
            "box earlyoom[9]: sending SIGTERM when mem avail <= 10.00% and swap free <= 10.00%",
        ]:
            self.assertEqual(kills(self.report(f"{CHATTER}Mar  1 10:00:00 {line}\n")), [])
            self.assertIn("no kill", self.warnings)

    def test_every_command_takes_it_packed_from_a_pipe(self) -> None:
        log = prefixed(SYSLOG, oom_report(31, "hog")).encode()
        archives = zip_of([("dmesg", log)]), zip_of([("it died.txt", CHATTER.encode() * 99 + log)])
        for packed in log, gzip.compress(log), lzma.compress(log), *archives:
            self.assertIn(b"hog", self.proctape("report", "-", input=packed).stdout)
            self.proctape("check", "-", "--budget", "*:kills<=0", input=packed, status=1)
            self.assertIn(b"hog", self.proctape("replay", "-", "-o", "-", input=packed).stdout)
        self.output("check", self.write(CHATTER), "--budget", "*:kills<=0")

    def test_damage_costs_only_what_follows_it(self) -> None:
        log = prefixed(SYSLOG, oom_report(31, "hog")) + "".join(f"{i}\n" for i in range(99999))
        cut = self.write(gzip.compress(log.encode())[:-999])
        self.assertIn(b"hog", self.output("report", cut, status=3))
        self.assertIn("cut short", self.warnings)


class OtherKillersTest(LogTest):
    def test_each_killer(self) -> None:
        logcat = "03-01 10:00:00.123   400   400 I lowmemorykiller: "
        earlyoom = "Mar  1 10:00:00 box earlyoom[9]: "
        for prefix, text in [
            (logcat, "Kill 'a.b' (31), uid 1, oom_score_adj 9 to free 2048kB rss, 0kB swap"),
            (logcat, "Kill 'a.b' (31), uid 1, oom_adj 900 to free 2048kB; reason: low"),
            (logcat, "Killing 'a.b' (31), adj 900\n   to free 2048kB because cache"),
            (earlyoom, 'sending SIGTERM to process 31 uid 0 "a.b": badness 9, VmRSS 2 MiB'),
            (earlyoom, "Killing process: a.b, pid: 31, badness: 9, VmRSS: 2 MiB"),
        ]:
            with self.subTest(text):
                report = self.report(prefixed(prefix, text.split("\n")))
                killer = "earlyoom" if prefix == earlyoom else "low_memory"
                found = kills(report, "killer", "pid", "name", "size_kb")
                self.assertEqual(found, [(killer, 31, "a.b", 2048)])

    def test_a_bug_report_is_no_copy_of_meminfo(self) -> None:
        start = "=" * 56 + "\n== dumpstate: 2026-03-01 10:00:00\n" + meminfo(9) + "x\n" * 99999
        kill = "03-01 10:00:00.123 400 400 I lowmemorykiller: Kill 'a' (31), uid 1, oom_adj 9\n"
        self.assertEqual(kills(self.report(start + kill)), [(31, "a")])

    def test_logcat_may_count_from_the_boot(self) -> None:
        line = "   {}.500   579   579 I lowmemorykiller: Kill 'a' ({}), uid 1, oom_adj 9\n"
        report = self.report(line.format(100, 31) + line.format(250, 32))
        self.assertEqual(kills(report, "pid", "at_s"), [(31, 0), (32, 150)])

    def test_systemd_repeats_what_oomd_said(self) -> None:
        lines = [
            "systemd-oomd[9]: Killed /user.slice/a.scope due to memory pressure for /user.slice "
            "being 70.00% > 50.00% for > 20s with reclaim activity",
            "systemd[1]: a.scope: systemd-oomd killed 3 process(es) in this unit.",
        ]
        report = self.report(prefixed("Mar  1 10:00:00 box ", lines))
        self.assertEqual(kills(report, "killer", "name"), [("oomd", "a.scope")])

    def test_systemd_alone_tells_of_a_kill_without_a_name(self) -> None:
        for words in [
            "A process of this unit has been killed by the OOM killer.",
            "The kernel OOM killer killed some processes in this unit.",
        ]:
            echo = f"Mar  1 10:00:00 box systemd[1]: db.service: {words}\n"
            report = self.report(CHATTER * 5000 + echo)
            self.assertEqual(kills(report, "pid", "killer"), [(None, "oom")])
            self.assertRegex(report["findings"][0]["text"], "1 process in db.service")
            self.output("check", "log", "--budget", "*:kills<=0", status=1)
            both = self.report(prefixed(SYSLOG, oom_report(31, "hog")) + echo)
            self.assertEqual(kills(both), [(31, "hog")])

    def test_other_wordings_far_into_a_log(self) -> None:
        oomd = "systemd-oomd[9]: Killed /user.slice/a.scope "
        for line, killer, name in [
            (
                oomd + "due to swap used (95) / total (100) being more than 90.00%",
                "oomd",
                "a.scope",
            ),
            (oomd + "due to me>", "oomd", "a.scope"),
            (oomd + "du>", "oomd", "a.scope"),
            (
                "lmkd: Reclaim 'a' (31), uid 1, oom_score_adj 9, state 2 to free 9kB",
                "low_memory",
                "a",
            ),
            ("lmkd: Kill 'a' (31), uid 1,", "low_memory", "a"),
            ('earlyoom[9]: killing process 31 "a" with signal 15: badness 5', "earlyoom", "a"),
        ]:
            report = self.report(CHATTER * 5000 + f"Mar  1 10:00:00 box {line}\n")
            self.assertEqual(kills(report, "killer", "name"), [(killer, name)], line)
        for line in oomd[:-3] + ">", "app[9]: Killed /bin/job due to a timeout":
            self.assertEqual(kills(self.report(f"Mar  1 10:00:00 box {line}\n")), [], line)

    def test_what_only_hints_at_a_kill_is_not_passed_in_silence(self) -> None:
        for line in [
            "qemu[9]: [  1.000000] Out of memory: Killed process 31 (guest)",
            "systemd[1]: a.service: Failed with result 'oom-kill'.",
            "kernel: Out of memory: Killed process (redacted)",
        ]:
            report = self.report(CHATTER * 5000 + f"Mar  1 10:00:00 box {line}\n")
            self.assertEqual(kills(report), [])
            self.assertIn("1 of its lines speaks of a kill", self.warnings)

    def test_a_panic_is_no_cut_report(self) -> None:
        lines = [x for x in oom_report(31, "hog") if "(hog)" not in x and "task=" not in x]
        lines.append(
            "Kernel panic - not syncing: Out of memory: system-wide panic_on_oom is enabled"
        )
        self.assertEqual(kills(self.report(prefixed(SYSLOG, lines))), [])
        self.assertRegex(self.warnings, r"\A.*panicked for want of memory\n\Z")

    def test_a_dry_run_is_no_kill(self) -> None:
        lines = [
            'sending SIGTERM to process 31 uid 0 "a": badness 9, VmRSS 2 MiB',
            "dryrun, not actually sending any signal",
        ]
        self.assertEqual(
            kills(self.report(prefixed("Mar  1 10:00:00 box earlyoom[9]: ", lines))), []
        )


class SosTest(LogTest):
    def test_its_logs_are_read_with_its_proc(self) -> None:
        lines = oom_report(31, "hog")
        older = prefixed("Feb 27 10:00:00 box kernel: ", oom_report(30, "earlier"))
        files = {
            "proc/meminfo": meminfo(9).encode(),
            "proc/stat": b"cpu  1 1 1 1\nbtime %d\n" % (CHANGED_S - 14 * 3600 - 100),
            "proc/20/status": status(20, "web", 6400).encode(),
            "sos_commands/kernel/dmesg": prefixed("[  100.000000] ", lines).encode(),
            "sos_commands/logs/journalctl_--no-pager_--boot": prefixed(SYSLOG, lines).encode(),
            "var/log/messages-20260228.gz": gzip.compress(older.encode()),
            "usr/share/messages.txt.in": prefixed("", oom_report(99, "example")).encode(),
        }
        for path, content in files.items():
            self.write(content, "sos/" + path)
        report = json.loads(self.output("report", "--json", "sos"))
        self.assertEqual(kills(report, "name", "at_s"), [("earlier", 0), ("hog", 2 * 86400)])
        self.assertEqual((report["machine"]["total_kb"], self.warnings), (4000000, ""))
        packed = self.report(tar_of([("sos/" + path, x) for path, x in files.items()], "xz"))
        self.assertEqual(sorted(kills(packed)), [(30, "earlier"), (31, "hog")])


class NeighboursTest(LogTest):
    def test_each_is_refused_by_name_with_advice(self) -> None:
        for start, words in [
            (b"\n\x04\x40\x01\x50\x01" * 20, "Perfetto trace.*ui.perfetto.dev"),
            (b"\xef\xbe\xed\xfe" + bytes(99), "atop log.*atop -r"),
            (b"PERFILE2" + bytes(99), "perf.data.*perf report"),
            (b"\x7fELF\2\1\1" + bytes(9) + b"\4\0" + bytes(99), "core file.*gdb"),
            (b"JAVA PROFILE 1.0.2\0" + bytes(99), "heap dump"),
            (b'{"snapshot":{"meta":{"node_fields":[]}}}', "heap dump"),
            (b"LPKSHHRH" + bytes(99), "journal.*journalctl --file"),
            (prefixed(SYSLOG, oom_report(31, "hog"), "\r").encode(), "CR-only.*tr "),
            (CHATTER.encode("utf-16"), "UTF-16.*iconv"),
            (b"Dear all,\nit is slow.\n", "taken for text"),
            (bytes(range(256)), "taken for binary data"),
        ]:
            for content in start, gzip.compress(start):
                with self.subTest(words):
                    self.assertRegex(self.refusal(content), words)
