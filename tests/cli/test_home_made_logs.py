"""Logs of ps, top, pidstat and cat, and single files of /proc."""

import gzip
import json
import lzma

from support.archives import zip_of
from support.log_test import CHANGED_S, IN_UTC, LogTest
from support.made_logs import PS_HEADER, meminfo, ps_aux, smaps, status, top
from support.program import values

TEN_S = CHANGED_S - 14 * 3600  # 2026-03-01 10:00 UTC


def date(minute: int) -> str:
    return f"Sun Mar  1 10:{minute:02}:00 UTC 2026\n"


class SampleTest(LogTest):
    def series(
        self, text: str | bytes, *options: str, pid: int | None = 7, counter: str = "mem.rss"
    ) -> list[tuple[int, int]]:
        """Seconds since ten o'clock, and kB."""
        return [
            (x["ts_ns"] // 10**9 - (0 if options else TEN_S), x["value"] // 1024)
            for x in self.lines(text, *options)
            if x.get("counter") == counter and x["pid"] == pid
        ]

    def ended(self, text: str) -> list[int]:
        return [x["pid"] for x in self.report(text)["processes"] if x["fate"] != "running"]


class TablesTest(SampleTest):
    def test_a_leak_is_found_by_every_command(self) -> None:
        log = "".join(
            date(i) + ps_aux((7, 50000 + i * 9000, "/bin/app -x"), (8, 900, "-bash"))
            for i in range(30)
        )
        report = self.report(log)
        self.assertEqual([x["name"] for x in report["processes"] if x["leaks"]], ["app"])
        self.output("check", "log", "--budget", "app:rss<=100M", status=1)
        self.output("check", "log", "--budget", "bash:rss<=1M")
        self.assertIn(b"+254.9 MiB", self.output("diff", "log"))
        zipped = zip_of([("README.txt", b"See"), ("ps.log", log.encode())])
        for packed in gzip.compress(log.encode()), lzma.compress(log.encode()), zipped:
            piped = json.loads(self.proctape("report", "-", "--json", input=packed).stdout)
            self.assertEqual(piped["processes"], report["processes"])

    def test_commas_line_ends_and_blank_lines_change_nothing(self) -> None:
        log = top("10:00:00", (7, "1.5g", "app")) + top("10:01:00", (7, "2.25g", "app"))
        self.assertEqual(self.series(log), [(0, 1572864), (60, 2359296)])
        self.assertEqual(values(self.lines(log), None, "MemAvailable"), [1400.5 * 2**20])
        for changed in (
            log.replace(".", ","),
            log.replace("\n", "\r\n"),
            log.replace("\n", "\n\n"),
            "\ufeff" + log.rstrip(),
            log.replace("    PID", "\033[7m    PID").replace("COMMAND", "COMMAND\033(B\033[m"),
        ):
            self.assertEqual(self.lines(changed), self.lines(log))

    def test_rows_of_other_tools(self) -> None:
        for header, row, name, kb in [
            ("PID USER VSZ RSS STAT COMMAND", "7 root 90m 12m S < {app} sh x", "app", 12288),
            ("PID^^^VSZ^VSZRW RSS (SHR) STACK COMMAND", "7 9 9 1.5g 0 9 a", "a", 1572864),
            ("PID VIRT RES SHR S[%CPU] TIME+ ARGS", "7 1G 968K 0 S 0.0 0:00.1 a.b", "a.b", 968),
            ("USER PID VSIZE RSS WCHAN PC NAME", "u0 7 900 500 ffff 0000 S a.b", "a.b", 500),
            ("PID STARTED RSS CMD", "7 Mar 01 500 sshd: me [priv]", "sshd", 500),
            ("PID VSS RSS PCY UID Name", "7 900K 500K  root /bin/a", "a", 500),
            ("PID VSS RSS PCY UID Name", "7 900K 500K fg root /bin/a", "a", 500),
            ("COMMAND PID RSS", "Web Content 7 500", "Web Content", 500),
            ("PID CMD RSS", "7 /bin/sleep 100 200 500", "sleep", 500),
            ("PID RSS COMMAND", "7 500  |   \\_ /bin/app 1", "app", 500),
        ]:
            with self.subTest(header):
                [process] = self.report(f"{header}\n{row}\n")["processes"]
                self.assertEqual((process["name"], process["peak_rss_kb"]), (name, kb))

    def test_top_in_german_and_french(self) -> None:
        log = top("10:00:00", (7, "1.5g", "Web Content")) + top("10:01:00", (8, "9", "b"), tasks=5)
        english = "Tasks|Mem |Swap|total|free|used|buff/cache|avail|USER|TIME+|COMMAND"
        for words in [
            "Tasks|Spch |Swap|gesamt|frei|belegt|Puff/Cache|verfü|BENUTZER|ZEIT+|BEFEHL",
            "Tâches|Mem |Éch |total|libr|util|tamp/cache|dispo|UTIL.|TEMPS+|COM.",
        ]:
            changed = log
            for old, new in zip(english.split("|"), words.split("|")):
                changed = changed.replace(old, new)
            self.assertEqual(self.lines(changed), self.lines(log))

    def test_a_size_that_lost_digits_is_unknown(self) -> None:
        self.assertEqual(self.series(top("10:00:00", (7, "12345+", "app"))), [])

    def test_a_damaged_row_costs_only_itself(self) -> None:
        log = ps_aux((5, 10, "a"), (6, 22, "b"), (7, 33, "c")).replace(" 22 ", " 2#2 ")
        self.assertEqual({x["pid"] for x in self.report(log)["processes"]}, {5, 7})
        self.assertIn("1 of its rows", self.warnings)

    def test_rows_that_grep_took_out(self) -> None:
        log = "".join(date(i) + ps_aux((7, 100 + i, "app"))[len(PS_HEADER) :] for i in range(2))
        self.assertEqual(self.series(log), [(0, 100), (60, 101)])

    def test_two_tables_under_one_date_are_one_sample(self) -> None:
        log = "".join(date(i) + ps_aux((7, 100 + i, "app")) * 2 for i in range(2))
        self.assertEqual(self.series(log), [(0, 100), (60, 101)])

    def test_who_has_ended(self) -> None:
        a, b, c, d = (7, 900, "a"), (5, 500, "b"), (9, 400, "c"), (6, 600, "d")
        self.assertEqual(self.ended(date(0) + ps_aux(b, a, c) + date(1) + ps_aux(b, a)), [9])
        # Sorted by size and cut by head: b has only fallen out, but a would still be in.
        self.assertEqual(self.ended(date(0) + ps_aux(a, b) + date(1) + ps_aux(a, d)), [])
        self.assertEqual(self.ended(date(0) + ps_aux(a, b) + date(1) + ps_aux(d, b)), [7])
        whole = top("10:00:00", (7, "9", "a"), (8, "9", "b"))
        self.assertEqual(self.ended(whole + top("10:01:00", (7, "9", "a"))), [8])
        self.assertEqual(self.ended(whole + top("10:01:00", (7, "9", "a"), tasks=2)), [])

    def test_what_a_table_cannot_tell_is_said(self) -> None:
        self.report("  PID USER       VSZ STAT COMMAND\n    7 root      1500 S    init\n")
        self.assertIn("no resident sizes", self.warnings)
        threads = top("10:00:00", (7, "9", "a"), (8, "9", "a")).replace("Tasks", "Threads")
        self.assertIn("top -H", self.refusal(threads))
        self.assertIn("no row with an RSS", self.refusal("PID TTY TIME CMD\n7 ? 00:00:01 sh\n"))


class WithKillsTest(SampleTest):
    KILL = "Out of memory: Killed process 7 (app) total-vm:9000kB, anon-rss:4000kB, file-rss:0kB\n"

    def log(self, prefix: str, minute: int) -> str:
        """Longer than the start by which a file is told, with the kill in that minute."""
        idle = [(100 + i, 50, "idle") for i in range(100)]
        return "".join(
            date(i)
            + (prefix + "Call Trace:\n" + prefix + self.KILL) * (i > minute)
            + ps_aux(*[(7, 100 + i, "app")] * (i <= minute), *idle)
            for i in range(30)
        )

    def test_both_are_read_wherever_the_kill_stands(self) -> None:
        for minute in 1, 27:
            for form in "[Sun Mar  1 10:{:02}:30 2026] ", "2026-03-01T10:{:02}:30Z box kernel: ":
                log = self.log(form.format(minute), minute)
                self.assertEqual(self.series(log), [(60 * i, 100 + i) for i in range(minute + 1)])
                report = self.report(log)
                found = [(x["pid"], x["anon_kb"], x["at_s"]) for x in report["kills"]]
                self.assertEqual((found, self.warnings), ([(7, 4000, 60 * minute + 30)], ""))
                for packed in gzip.compress(log.encode()), zip_of([("a.log", log.encode())]):
                    self.assertEqual(self.report(packed)["processes"], report["processes"])
                    piped = self.proctape("report", "-", "--json", input=packed, env=IN_UTC)
                    self.assertEqual(len(json.loads(piped.stdout)["kills"]), 1)
                    self.assertEqual(len(json.loads(piped.stdout)["processes"]), 101)

    def test_growth_is_not_said_to_be_unknown(self) -> None:
        report = self.report(self.log("Mar  1 10:27:30 box kernel: ", 27))
        self.assertNotIn("only the moments", str(report["blind_spots"]))

    def test_a_kill_without_a_date_stands_alone(self) -> None:
        report = self.report(self.log("[  100.000000] ", 27))
        self.assertEqual(([x["pid"] for x in report["kills"]], report["processes"]), ([7], []))
        self.assertIn("only its kills are read", self.warnings)

    def test_a_table_after_a_long_dmesg_is_not_passed_over_in_silence(self) -> None:
        dmesg = "[    1.000000] Main PID 1 is up\n" * 4000 + "[  100.000000] " + self.KILL
        for rest in "", "PID TTY TIME CMD\n", ps_aux((8, 500, "web")):
            self.assertEqual([x["pid"] for x in self.report(dmesg + rest)["kills"]], [7])
            self.assertEqual("tables of processes are not read" in self.warnings, "RSS" in rest)

    def test_one_table_beside_dmesg(self) -> None:
        report = self.report("[  100.000000] " + self.KILL + ps_aux((8, 500, "web")))
        self.assertEqual([x["pid"] for x in report["kills"] + report["processes"]], [7, 8])

    def test_a_command_line_is_no_kill(self) -> None:
        for log in ps_aux((8, 500, "grep " + self.KILL)), "PID RSS CMD\n8 500 echo " + self.KILL:
            report = self.report(log)
            self.assertEqual((report["kills"], len(report["processes"])), ([], 1))
            self.assertEqual(self.warnings, "")

    def test_a_cut_pipe_gives_what_came_before(self) -> None:
        log = gzip.compress(self.log("Mar  1 10:01:30 box kernel: ", 1).encode(), 0)
        done = self.proctape("report", "-", "--json", input=log[:-20000], status=3)
        self.assertIn(b"cut short", done.stderr)
        report = json.loads(done.stdout)
        self.assertEqual((len(report["kills"]), len(report["processes"])), (1, 101))


class TimesTest(SampleTest):
    def steps(self, *times: str) -> list[int]:
        log = "".join(f"{x}\n" + ps_aux((7, 100 + i, "app")) for i, x in enumerate(times))
        return [seconds for seconds, _ in self.series(log)]

    def test_the_forms_of_date(self) -> None:
        for form in [
            "Sun Mar  1 10:0{}:00 AM UTC 2026",
            "So 1. Mär 10:0{}:00 UTC 2026",
            "Sun, 01 Mar 2026 11:0{}:00 +0100",
            "2026-03-01T10:0{}:00+00:00",
            "===== 2026-03-01 10:0{}:00 =====",
            "Date: 2026/03/01 10:0{}:00",
            "2026年  3月  1日 日曜日 10:0{}:00 UTC",
            "10:0{}:00",
        ]:
            with self.subTest(form):
                self.assertEqual(self.steps(form.format(0), form.format(2)), [0, 120])
        self.assertEqual(self.steps(str(TEN_S), f"{TEN_S + 5}.25"), [0, 5])

    def test_midnight_and_a_clock_that_is_set_back(self) -> None:
        first, second = self.steps("23:59:50", "00:00:10")
        self.assertEqual((second - first, self.warnings), (20, ""))
        first, second = self.steps("01/02/2026 23:59:50", "02/02/2026 00:00:10")
        self.assertEqual(second - first, 20)
        self.assertEqual(self.steps("10:00:00", "10:00:30", "09:01:00"), [0, 30, 60])
        self.assertIn("goes back", self.warnings)

    def test_without_times_the_interval_is_asked_for(self) -> None:
        for sample in (lambda kb: ps_aux((7, kb, "app"))), (lambda kb: status(7, "app", kb)):
            log = "".join(map(sample, [100, 200, 300]))
            self.assertIn("--interval", self.refusal(log))
            self.assertIn("--interval", self.refusal(date(0) + log))
            self.assertEqual(self.series(log, "--interval", "5s"), [(0, 100), (5, 200), (10, 300)])

    def test_a_start_time_is_no_date(self) -> None:
        table = "UID PID PPID C STIME TTY TIME CMD\nroot 1 0 0 Feb27 ? 00:00:07 init\n"
        log = "".join(date(i) + table + status(7, "app", 100 + i) for i in range(2))
        self.assertEqual(self.series(log), [(0, 100), (60, 101)])

    def test_a_date_after_its_sample(self) -> None:
        log = "".join(status(7, "app", 100 + i) + date(i) for i in range(3))
        self.assertEqual(self.series(log), [(0, 100), (60, 101), (120, 102)])

    def test_a_time_before_each_line(self) -> None:
        for sample in (lambda kb: ps_aux((7, kb, "app"))), (lambda kb: status(7, "app", kb)):
            log = "".join(
                f"2026-03-01 10:00:0{i} {line}\n"
                for i in range(3)
                for line in sample(100 + i).splitlines()
            )
            self.assertEqual(self.series(log), [(0, 100), (1, 101), (2, 102)])

    def test_pidstat(self) -> None:
        header = "{} UID PID minflt/s majflt/s VSZ RSS %MEM Command\n"
        row = "{}     0     7      0,00      0,00    9000   {}   0,01  app\n"
        log = "Linux 6.1.0 (box) \t03/01/2026 \t_x86_64_\t(2 CPU)\n\n" + header.format(
            "11:59:58 AM"
        )
        log += row.format("11:59:59 AM", 100) + row.format("12:00:00 PM", 200)
        log += header.format("Average:") + row.format("Average:", 150)
        self.assertEqual(self.series(log), [(7199, 100), (7200, 200)])


class CopiesTest(SampleTest):
    def test_a_loop_of_several_files(self) -> None:
        log = "".join(
            date(i) + meminfo(1000 - i) + status(7, "a b", 100 + i) + smaps(8) + status(8, "c", 5)
            for i in range(2)
        )
        log += date(2) + meminfo(5) + status(7, "a b", 300) + "cat: /proc/8/status: No such file\n"
        log += date(3)
        self.assertEqual(self.series(log), [(0, 100), (60, 101), (120, 300)])
        self.assertEqual(
            self.series(log, pid=None, counter="MemFree"), [(0, 1000), (60, 999), (120, 5)]
        )
        self.assertEqual(self.series(log, counter="mem.smaps.pss")[0], (0, 808))
        self.assertEqual(self.ended(log), [8])
        self.assertEqual(self.lines(log.replace("\t", "    ")), self.lines(log))

    def test_one_line_of_each_sample(self) -> None:
        for between in "\n", " ":
            log = "".join(f"{date(i).strip()}{between}VmRSS: {100 + i} kB\n" for i in range(2))
            self.assertEqual(self.series(log, pid=2**22), [(0, 100), (60, 101)])

    def test_two_smaps_show_the_mapping_that_grew(self) -> None:
        # The order is that of the command line, whatever the dates.
        before = self.write(smaps(1024), "before.smaps", CHANGED_S + 9)
        text = self.output("diff", before, self.write(smaps(9216), "after.smaps")).decode()
        self.assertRegex(text, r"\[heap\].*\+8\.0 MiB")
        self.assertIn("server", text)

    def test_a_file_without_a_pid_is_shown_with_none(self) -> None:
        for command in ["report"], ["top", "--batch"], ["diff", self.write(smaps(8), "b")]:
            self.assertNotIn(b"4194304", self.output(*command, self.write(smaps(400))))

    def test_an_smaps_is_named_only_after_a_program(self) -> None:
        for path, name in [
            ("/usr/bin/a (deleted)", "a"),
            ("/lib/libc.so.6", ""),
            ("/memfd:jit-cache (deleted)", ""),
        ]:
            [process] = self.report(smaps(8).replace("/usr/bin/server", path))["processes"]
            self.assertEqual(process["name"], name)

    def test_single_files_are_of_one_machine(self) -> None:
        files = [self.write(status(pid, "app", 100), f"{pid}.txt") for pid in (7, 8)]
        report = json.loads(self.output("report", "--json", *files, self.write(meminfo(9))))
        self.assertEqual(
            [(x["pid"], x["fate"]) for x in report["processes"]], [(7, "running"), (8, "running")]
        )
        self.assertEqual(report["machine"]["total_kb"], 4000000)

    def test_the_meminfo_of_linux_2_4(self) -> None:
        old = "   total:  used:  free:\nMem:  4096000000 1 2\nSwap: 0 0 0\n" + meminfo(77)
        self.assertEqual(values(self.lines(old), None, "MemFree"), [77 * 1024])
        self.write(old, "root/proc/meminfo")
        self.assertEqual(values(self.export("root"), None, "MemFree"), [77 * 1024])
        self.assertEqual(len(values(self.lines(old * 2, "--interval", "1"), None, "MemTotal")), 1)

    def test_a_cut_log_gives_no_cut_number(self) -> None:
        log = date(0) + status(7, "app", 12345) + date(1) + status(7, "app", 23456)
        for size in range(log.rindex("Name"), len(log), 7):
            self.assertLessEqual(set(self.series(log[:size])), {(0, 12345), (60, 23456)})
            self.assertEqual(self.ended(log[:size]), [])
