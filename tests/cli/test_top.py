"""`proctape top`, printed with --batch and in tmux."""

import os
import re
import shutil
import signal
import unicodedata
import unittest

from support.fake_history import HOSTILE_NAMES, Sample, hostile_samples, named, write_history
from support.fake_proc import write_proc
from support.fake_snapshot import in_cgroup, write_snapshot
from support.program import ProgramTest
from support.terminal import Terminal
from support.timed_snapshot import DATE_S

SAMPLES = 100
KILLED_AT = 80


def shop(i: int) -> Sample:
    """Ten seconds apart. `resizer` grows by 20 MiB a sample until the machine is full."""
    plain = {"file_kb": 0, "extra": in_cgroup("/shop/web")}
    processes = [
        named(200 + n, "web", f"--slot={n}", anon_kb=1024 * (10 + n), utime_ticks=100 * i, **plain)
        for n in range(3)
    ]
    plain["extra"] = in_cgroup("/shop/db")
    processes.append(named(100, "db", anon_kb=300 * 1024, utime_ticks=500 * i, **plain))
    if i < KILLED_AT:
        plain["extra"] = in_cgroup("/jobs")
        processes.append(named(300, "resizer", anon_kb=20480 * (i + 1), **plain))
    return Sample(processes, kernel_kb=20000, oom_kills=int(i >= KILLED_AT))


def table(screen: str) -> list[dict[str, str]]:
    """The rows below the head, by column. The last column is `name`."""
    lines = screen.splitlines()
    at = next(i for i, line in enumerate(lines) if re.search(r"%CPU|RSS|MEMORY", line[:45]))
    titles = [x.rstrip("v^") for x in lines[at].split(" with ")[0].split()[:-1]] + ["name"]
    rows = [line.split(None, len(titles) - 1) for line in lines[at + 1 :]]
    return [dict(zip(titles, row)) for row in rows if len(row) == len(titles)]


def width(line: str) -> int:
    return sum(2 if unicodedata.east_asian_width(x) in "WF" else 1 for x in line)


class ShopTest(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        write_snapshot(self.scratch / "shop.tar", map(shop, range(SAMPLES)), interval_s=10)


class BatchTest(ShopTest):
    def top(self, *arguments: object, status: int = 0, zone: str = "UTC", **options) -> str:
        env = {**os.environ, "TZ": zone, "COLUMNS": "80", "LINES": "24"}
        done = self.proctape("top", "--batch", *arguments, status=status, env=env, **options)
        return done.stdout.decode() + (done.stderr.decode() if status else "")

    def test_a_moment_has_the_recorded_values(self) -> None:
        screen = self.top("shop.tar", "--at", "205s")
        self.assertIn("2026-12-26 03:03:20  +3 min 20 s  sample 21 of 100", screen)
        self.assertEqual(
            [(x["PID"], x["%CPU"], x["RSS"], x["GROWTH"], x["name"]) for x in table(screen)],
            [
                ("300", "0.0", "420.0M", "+20.0M", "resizer"),
                ("100", "50.0", "300.0M", "0", "db"),
                *[(f"20{n}", "10.0", f"1{n}.0M", "0", f"web --slot={n}") for n in (2, 1, 0)],
            ],
        )
        self.assertEqual(self.top("shop.tar", "--at", "03:03:25"), screen)
        piped = self.top("-", "--at", "205s", input=(self.scratch / "shop.tar").read_bytes())
        self.assertEqual(table(piped), table(screen))
        self.assertIn("04:03:20", self.top("shop.tar", "--at", "04:03:25", zone="CET-1"))

    def test_the_last_sample_and_the_one_before_the_kill(self) -> None:
        self.assertEqual(table(self.top("shop.tar"))[0]["name"], "db")
        self.assertEqual(table(self.top("shop.tar", "--at", "peak"))[0]["RSS"], "1.6G")
        self.assertEqual(table(self.top("shop.tar", "--at", "kill"))[0]["name"], "resizer")

    def test_groups_sum_their_processes(self) -> None:
        def figures(kind: str) -> dict[str, tuple[str, ...]]:
            rows = table(self.top("shop.tar", "--group", kind))
            return {x["name"]: (x["PROCS"], x["%CPU"], x["MEMORY"]) for x in rows}

        self.assertEqual(figures("cgroup")["+ /shop"], ("4", "80.0", "333.0M"))
        self.assertEqual(figures("cgroup")["+ /shop/web"], ("3", "30.0", "33.0M"))
        self.assertEqual(
            figures("name"), {"db": ("1", "50.0", "300.0M"), "+ web": ("3", "30.0", "33.0M")}
        )

    def test_sorting_and_selection(self) -> None:
        rows = table(self.top("shop.tar", "--at", "1m", "--sort", "cpu"))
        self.assertEqual([x["PID"] for x in rows], ["100", "202", "201", "200", "300"])
        self.assertEqual(len(table(self.top("shop.tar", "--name", "web"))), 3)

    def test_mistakes_are_named(self) -> None:
        self.assertIn("03:16:30", self.top("shop.tar", "--at", "5h", status=2))
        self.assertIn("window", self.top("shop.tar", "--to", "1m", "--at", "kill", status=2))
        self.assertIn("growth", self.top("shop.tar", "--sort", "size", status=2))
        self.assertIn("cgroup", self.top("shop.tar", "--group", "user", status=2))
        self.assertIn("INPUT", self.top("--at", "kill", status=2))
        self.assertIn("INPUT", self.top("shop.tar", "--no-kernel-log", status=2))

    def test_one_screen_unless_all_is_asked_for(self) -> None:
        crowd = Sample([named(1 + n, f"p{n}", "x" * 200) for n in range(60)])
        write_snapshot(self.scratch / "crowd.tar", [crowd] * 2)
        lines = self.top("crowd.tar").splitlines()
        self.assertEqual((len(lines), max(map(len, lines))), (24, 80))
        self.assertIn(f"and {60 - len(table(chr(10).join(lines[:-1])))} more", lines[-1])
        self.assertEqual(len(table(self.top("crowd.tar", "--all"))), 60)

    def test_names_stay_text(self) -> None:
        write_history(self.scratch / "in.tar", hostile_samples())
        screen = self.top("in.tar", "--at", "0s")
        self.assertEqual(len(table(screen)), len(HOSTILE_NAMES))
        self.assertNotRegex(screen, "[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]")
        self.assertIn(r"\x1b[2J", screen)
        self.assertLessEqual(max(map(width, screen.splitlines())), 80)

    def test_a_damaged_input_shows_what_came_before(self) -> None:
        path = self.scratch / "shop.tar"
        path.write_bytes(path.read_bytes().replace(b"number 50\n", b"number 51\n"))
        self.assertRegex(self.top("shop.tar", status=3), "(?s)sample 50 of 50.*damaged.*COMMAND")

    def test_live(self) -> None:
        write_proc(self.scratch / "proc", shop(4).processes)
        live = "--proc-root", "proc", "--interval", "10ms", "--no-kernel-log"
        self.assertEqual(table(self.top(*live))[1]["RSS"], "100.0M")
        self.assertEqual([x["%CPU"] for x in table(self.top(*live, "--pid", "100"))], ["0.0"])


@unittest.skipUnless(shutil.which("tmux"), "tmux is not installed")
class TerminalTest(ShopTest):
    def start(self, command: str = "$PROCTAPE top shop.tar", **environment: str) -> Terminal:
        terminal = Terminal(self, command, **environment)
        terminal.wait_for("q quit")
        return terminal

    def test_going_through_time(self) -> None:
        terminal = self.start("cat shop.tar | $PROCTAPE top - --at 205s")
        for keys, expected in [
            (["t"], r"03:03:30 .* sample 22 of 100[\s\S]* 440.0M .* resizer"),
            (["Left", "T"], "sample 20 of"),
            (["]"], "03:04:10"),
            (["b", "03:10", "Enter"], "sample 61 of"),
            (["b", "-30s", "Enter"], "sample 97 of"),
            (["b", "yesterday", "Enter"], r"sample 97 of[\s\S]*expected a time"),
            (["r", "T"], r"sample 1 of[\s\S]*This is the first sample"),
            (["Z"], "sample 100 of"),
        ]:
            terminal.press(*keys)
            terminal.wait_for(expected)

    def test_findings_lead_to_their_moment_and_their_process(self) -> None:
        terminal = self.start()
        terminal.press("F")
        terminal.wait_for(f"sample {KILLED_AT} of", "Finding .*", r"1.6G .* resizer +▁.*█$")
        terminal.press("l")
        terminal.wait_for(r"^1\. [\s\S]*resizer", without="COMMAND")

    def test_groups_sorting_and_the_filter(self) -> None:
        terminal = self.start()
        for keys, present, absent in [
            (["p"], r"NAME[\s\S]* \+ web", "--slot"),
            (["Down", "Enter"], r" - web.*\n.*slot=2\n.*slot=1\n.*slot=0$", r"\+ web"),
            (["N"], r"slot=0\n.*slot=1\n.*slot=2$", "MEMORYv"),
            (["R"], r"slot=2\n.*slot=1\n.*slot=0$", r"PID\^"),
            (["/", "SLOT=1", "Enter"], r" - web.*\n.*slot=1$", "slot=[02]| db"),
            (["=", "G"], r"CGROUP[\s\S]* \+ /shop/db", "with"),
            (["?"], r"next and previous finding[\s\S]* q +quit", "CGROUP"),
            (["x"], "CGROUP", "next and previous"),
        ]:
            terminal.press(*keys)
            terminal.wait_for(present, without=absent)

    def test_it_follows_a_resize(self) -> None:
        terminal = self.start()
        terminal.resize(140, 30)
        terminal.wait_for("^[-!]{139}#$", "UID", r"\A(.*\n){29}\? keys")
        terminal.resize(4, 2)
        terminal.wait_for(r"\A2\.\.\.\n")
        terminal.resize(40, 10)
        terminal.wait_for("300.0M.* db", r"\A(.*\n){9}\? keys", without="UID")

    def test_a_reboot_is_a_gap(self) -> None:
        later = [Sample([named(100, "fresh")])] * 5
        write_snapshot(self.scratch / "up.tar", later, 10, DATE_S + 1200, boot_id="boot-2")
        terminal = self.start("$PROCTAPE top shop.tar up.tar --at 03:18")
        terminal.wait_for("03:16:30 .* sample 100 of 105", " db", without="fresh")
        terminal.wait_for("in a gap: this sample is 1 min 30 s earlier")
        terminal.press("t")
        terminal.wait_for("03:20:00", "No samples for 3 min 30 s.*reboot", "fresh", without=" db")
        terminal.press("l")
        terminal.wait_for(r"(?s)reboot.*1.7\sGiB\sto\s352.5\sMiB")

    def test_the_terminal_is_restored_however_it_ends(self) -> None:
        program = "sh -c 'echo $$ >pid; ulimit -c 0; exec $PROCTAPE top shop.tar'"
        command = f"trap : INT; echo before; stty -g >a; {program}; s=$?; stty -g >b; (exit $s)"
        for ending in "q", "C-c", signal.SIGTERM, signal.SIGHUP, signal.SIGABRT, signal.SIGSEGV:
            with self.subTest(ending):
                terminal = self.start(command)
                if isinstance(ending, str):
                    terminal.press(ending)
                else:
                    os.kill(int((self.scratch / "pid").read_text()), ending)
                status = (
                    {"q": 0, "C-c": 130}.get(ending) if isinstance(ending, str) else 128 + ending
                )
                terminal.wait_for("^before", f"status {status}$", without="COMMAND")
                self.assertEqual((self.scratch / "a").read_text(), (self.scratch / "b").read_text())
                flags = "alternate_on", "cursor_flag", "keypad_cursor_flag"
                self.assertEqual([terminal.ask(flag) for flag in flags], ["0", "1", "0"])

    def test_it_can_be_suspended(self) -> None:
        terminal = self.start("set -m; $PROCTAPE top shop.tar; echo stopped; read -r line; fg")
        terminal.press("C-z")
        terminal.wait_for("^stopped", without="COMMAND")
        terminal.press("Enter")
        terminal.wait_for("sample 100 of")
        terminal.press("Left")
        terminal.wait_for("sample 99 of")

    def test_without_terminfo_and_without_utf8(self) -> None:
        terminal = self.start("TERM=no-such-terminal $PROCTAPE top shop.tar", LC_ALL="C")
        terminal.press("Left", "F")
        self.assertTrue(terminal.wait_for(r"resizer +_.*#$").isascii())

    def test_a_terminal_that_cannot_do_it(self) -> None:
        Terminal(self, "TERM=dumb $PROCTAPE top shop.tar").wait_for("--batch", "status 3")

    def test_names_stay_text(self) -> None:
        write_history(self.scratch / "in.tar", hostile_samples())
        terminal = self.start("$PROCTAPE top in.tar --at 0s")
        terminal.wait_for(r"\\x1b\[2J", r"two\\x0alines", "漢字漢字漢", r"\\u202eevil")
        self.assertNotEqual(terminal.ask("pane_title"), "x")

    def test_live_it_pauses_and_goes_back(self) -> None:
        write_proc(self.scratch / "proc", shop(0).processes)
        terminal = self.start("$PROCTAPE top --proc-root proc --interval 50ms --no-kernel-log")
        terminal.wait_for("live", "resizer")
        (self.scratch / "proc/300").rename(self.scratch / "gone")
        terminal.wait_for("4 processes", " db", without="20.0M")
        terminal.press("r")
        terminal.wait_for("sample 1 of .* paused", "20.0M .* resizer")
        terminal.press("z")
        terminal.wait_for("live", "4 processes")
