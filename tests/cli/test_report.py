import json
import os
import pty
import re
import unicodedata
from pathlib import Path
from typing import Any, Iterable

from support.fake_history import (
    HOSTILE_NAMES,
    Sample,
    hostile_samples,
    named,
    smaps,
    with_watermark,
    write_history,
)
from support.fake_proc import write_proc
from support.program import ProgramTest


def columns(line: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(character) == "W") for character in line)


def menagerie(i: int) -> Sample:
    """Sample `i` of 50, a tenth of a second apart."""
    heap = smaps({b"[heap]": 5000 + 200 * i, b"/lib/libc.so": 900})
    processes = [
        named(1, "idle", anon_kb=1500000, oom_score_adj=-1000),
        named(2, "saw", anon_kb=5000 + 3000 * (i % 8)),
        named(3, "ramp", anon_kb=5000 + 4000 * min(i, 15)),
        named(4, "step", anon_kb=5000 + 50000 * (i > 25)),
        named(5, "pagedout", anon_kb=90000 - 1000 * i, swap_kb=1000 * i),
        named(10, "steady", "--port", "80", anon_kb=5000 + 200 * i, extra={"smaps": heap}),
        named(11, "sawfloor", anon_kb=5000 + 300 * i + 2000 * (i % 8)),
        named(12, "swapper", anon_kb=20000 - 100 * i, swap_kb=500 * i),
        named(13, "mapper", file_kb=500 * i),
        named(14, "sharer", shmem_kb=600 * i, size_kb=10000 + 600 * i),
        named(15, "spawner", threads=1 + i),
        named(16, "opener"),
    ]
    if i < 35:
        processes.append(named(17, "victim", anon_kb=5000 + 7000 * i))
    links = {f"16/fd/{fd}": "/dev/null" for fd in range(3 + i)}
    return Sample(processes, oom_kills=int(i >= 35), links=links)


class ReportTest(ProgramTest):
    def report(self, samples: Iterable[Sample], interval_s: float = 0.1) -> dict[str, Any]:
        """The JSON, with its processes also by name; leaves the text in self.text."""
        write_history(self.scratch / "in.tar", samples, interval_s)
        self.text = self.proctape("report", "in.tar").stdout.decode()
        lines = self.text.splitlines()
        self.assertLessEqual(len(lines), 40, self.text)
        lines = [x for x in lines if not x.startswith("  Next: ")]  # a command is never broken
        self.assertLessEqual(max(map(columns, lines)), 80, self.text)
        report = json.loads(self.proctape("report", "in.tar", "--json").stdout)
        return {**report, "named": {x["name"]: x for x in report["processes"]}}

    def test_leaks_come_first_with_their_kind_and_rate(self) -> None:
        report = self.report(map(menagerie, range(50)))
        expected = {
            "victim": ("anon", 70000),
            "sharer": ("shmem", 6000),
            "swapper": ("swap", 4000),
            "sawfloor": ("anon", 3000),
            "steady": ("anon", 2000),
            "spawner": ("threads", 0),
            "opener": ("descriptors", 0),
        }
        self.assertEqual([x["leak"] for x in report["processes"]], [True] * 7 + [False] * 6)
        for name, (kind, rate) in expected.items():
            process = report["named"][name]
            self.assertEqual([leak["kind"] for leak in process["leaks"]], [kind], name)
            self.assertAlmostEqual(process["growth_kb_per_s"], rate, delta=rate / 20, msg=name)
        for name in "idle", "saw", "pagedout":
            self.assertEqual(report["named"][name]["growth_kb_per_s"], 0, name)
        self.assertAlmostEqual(report["named"]["opener"]["leaks"][0]["per_hour"], 36000, delta=50)
        grown = {"path": "[heap]", "before_kb": 5000, "after_kb": 14800, "change_kb": 9800}
        self.assertEqual(report["named"]["steady"]["mappings"], [grown])
        self.assertRegex(self.text, r"steady --port 80 +10 +\+9.6 MiB +2.0 MiB/s  anon\n +\[heap\]")

    def test_the_mappings_under_a_leak_are_of_its_time_and_kind(self) -> None:
        def sample(i: int) -> Sample:
            loaded_kb, leaked_kb, code_kb = 90000 * min(i, 10), 100 * i, 9000 * (i > 100)
            code = smaps({b"/lib/code.so": code_kb}, base=0x70000000)
            code = code.replace(b"Private_Clean", b"X").replace(b"Private_Dirty", b"Private_Clean")
            maps = smaps({b"[heap]": loaded_kb, b"[anon:leak]": leaked_kb}) + code
            figures = {"anon_kb": loaded_kb + leaked_kb, "file_kb": code_kb}
            return Sample([named(1, "app", **figures, extra={"smaps": maps})])

        app = self.report(map(sample, range(200)), interval_s=1)["named"]["app"]
        since = app["mappings_from_s"]
        self.assertTrue(10 <= since <= 60, since)
        grown = [(x["path"], x["change_kb"]) for x in app["mappings"]]
        self.assertEqual(grown, [("[anon:leak]", 100 * (199 - since))])

    def test_a_kill_without_ftrace_has_a_likely_victim_and_holders(self) -> None:
        report = self.report(map(menagerie, range(50)))
        (kill,) = report["kills"]
        self.assertEqual((kill["name"], kill["traced"], kill["at_s"]), ("victim", False, 3.5))
        self.assertEqual(kill["size_kb"], 5000 + 7000 * 34 + 200)
        self.assertEqual(kill["holders"][0], {"pid": 1, "name": "idle", "size_kb": 1500200})
        self.assertIn("victim (pid 17) was probably killed", self.text)
        self.assertEqual(
            (kill["killer"], report["named"]["victim"]["fate"]), ("oom", "probably_killed")
        )

    def test_a_peak_between_samples_counts_but_not_one_from_before(self) -> None:
        report = self.report(
            Sample(
                [
                    with_watermark(named(1, "old"), 500000),
                    with_watermark(named(2, "spiky"), 2000 if i < 2 else 300000),
                ]
            )
            for i in range(4)
        )
        old, spiky = report["named"]["old"], report["named"]["spiky"]
        self.assertEqual((old["peak_rss_kb"], old["earlier_peak_rss_kb"]), (1200, 500000))
        self.assertEqual((spiky["peak_rss_kb"], spiky["peak_at_s"]), (300000, 0.2))
        self.assertRegex(self.text, r"spiky +2 +293.0 MiB +200 ms  between samples")

    def test_cpu_is_what_was_used_in_the_recording(self) -> None:
        def sample(i: int) -> Sample:
            times = b"cpu0\n300000 %d\n1800000 %d\n" % (9000 + 10 * i, 1000 + 30 * i)
            files = {"task/2/time_in_state": times}
            busy = named(2, "busy", utime_ticks=10000 + 40 * i, extra=files)
            return Sample([named(1, "veteran", utime_ticks=999999), busy])

        report = self.report(map(sample, range(6)), interval_s=1)
        busy = report["named"]["busy"]
        self.assertEqual((busy["cpu_s"], busy["cpu_percent"]), (2, 40))
        self.assertEqual(report["named"]["veteran"]["cpu_s"], 0)
        self.assertEqual([x["cpu_s"] for x in busy["frequencies"]], [0.5, 1.5])
        self.assertIn("75% at 1800 MHz (cpu0), 25% at 300 MHz (cpu0)", self.text)

    def test_the_change_that_no_process_explains(self) -> None:
        machine = self.report(
            Sample([named(1, "app", anon_kb=1024 * i)], kernel_kb=10240 * i) for i in range(1, 4)
        )["machine"]
        self.assertEqual((machine["explained_kb"], machine["unexplained_kb"]), (2048, 20480))
        self.assertIn(
            "and unreclaimable slab +20.0 MiB; 0 B is unexplained", " ".join(self.text.split())
        )

    def test_a_zombie_keeps_its_name_and_figures(self) -> None:
        zombie = named(1, "job", state="Z", has_memory=False, utime_ticks=70)
        zombie.arguments = []
        report = self.report([Sample([named(1, "job", "-x")]), Sample([zombie])])
        (job,) = report["processes"]
        self.assertEqual(job["arguments"], ["/usr/bin/job", "-x"])
        self.assertEqual((job["fate"], job["last_rss_kb"], job["cpu_s"]), ("exited", 1200, 0.7))

    def test_one_sample_says_what_it_cannot_tell(self) -> None:
        report = self.report([Sample([named(1, "app", utime_ticks=250)], has_machine=False)])
        self.assertEqual((report["named"]["app"]["judged"], report["kills"]), (False, []))
        self.assertNotIn("kill_count", report["recording"])
        self.assertNotIn("No process was killed", self.text)
        self.assertRegex(self.text, r"Most CPU since start.*\n +app +1 +2.5 s")
        for spot in report["blind_spots"]:
            self.assertIn(spot, self.text)
        self.assertEqual({x.split(":")[0] for x in report["blind_spots"]} & {"Leaks"}, {"Leaks"})

    def test_names_stay_text(self) -> None:
        report = self.report(hostile_samples())
        self.assertEqual(set(report["named"]), {x.decode(errors="replace") for x in HOSTILE_NAMES})
        others = [
            self.proctape("diff", "in.tar").stdout.decode(),
            self.proctape("check", "in.tar", "--budget", "*:rss<=1", status=1).stdout.decode(),
        ]
        for text in self.text, *others:
            self.assertNotRegex(text, "[\0-\t\v-\x1f\x7f-\x9f\u202e]")
            self.assertIn("\\u202eevil\\u009b", text)

        page = self.proctape("report", "in.tar", "--html", "-").stdout.decode()
        self.assertEqual(page.count("</script>"), 3)
        (data,) = re.findall(r'<script id="data" type="application/json">([^<]*)</script>', page)
        self.assertEqual({x["name"] for x in json.loads(data)["processes"]}, set(report["named"]))

    def test_colour_is_for_terminals_that_want_it(self) -> None:
        write_history(self.scratch / "in.tar", [Sample([named(1, "app")])])
        for no_color, expected in ("", True), ("1", False):
            screen, terminal = pty.openpty()
            environment = {**os.environ, "TERM": "xterm", "NO_COLOR": no_color}
            self.proctape("report", "in.tar", stdout=terminal, env=environment)
            self.assertEqual(b"\x1b[" in os.read(screen, 65536), expected)
            os.close(screen)
            os.close(terminal)

    def record(self, *options: str) -> Path:
        write_proc(self.scratch / "proc", [named(1, "app")])
        words = "record --proc-root proc --count 3 --interval 10ms -s run.tar".split()
        self.proctape(*words, *options)
        return self.scratch / "run.tar"

    def test_every_answer_says_that_the_end_is_missing(self) -> None:
        snapshot = self.record()
        data = snapshot.read_bytes()
        for size, complete in (len(data), True), (data.index(b"proctape/end"), False):
            snapshot.write_bytes(data[:size])
            report = json.loads(self.proctape("report", snapshot, "--json").stdout)
            self.assertIs(report["recording"]["complete"], complete)
            self.assertIs("cut short" in report["blind_spots"][0], not complete)
            diff = json.loads(self.proctape("diff", snapshot, "--json").stdout)
            self.assertIs(diff["complete"], complete)
            check = self.proctape("check", snapshot, "-b", "*:rss<=1G").stdout
            self.assertIs(b"lacks its end" in check, not complete)

    def test_the_date_is_rfc_3339(self) -> None:
        report = json.loads(self.proctape("report", self.record(), "--json").stdout)
        self.assertRegex(report["recording"]["date"], r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$")

    def test_other_processes_memory_is_not_called_unexplained(self) -> None:
        (self.scratch / "proc").mkdir()
        (self.scratch / "proc/meminfo").write_bytes(Sample([]).files()["meminfo"])
        text = self.proctape("report", self.record("--name", "app")).stdout
        self.assertIn(b"Of 0 B, the chosen processes explain 0 B.\n", text)

    def test_code_that_is_paged_in_is_no_leak(self) -> None:
        report = self.report(Sample([named(1, "app", file_kb=9000 + 20 * i)]) for i in range(50))
        self.assertFalse(report["named"]["app"]["leak"])

    def test_a_recorders_held_descriptors_are_no_leak(self) -> None:
        def sample(i: int) -> Sample:
            links = {f"{pid}/fd/{fd}": "/proc/1/statm" for pid in (10, 11) for fd in range(1 + i)}
            return Sample([named(10, "proctape-arm64"), named(11, "other")], links=links)

        processes = self.report(map(sample, range(30)))["processes"]
        self.assertEqual([x["name"] for x in processes if x["leak"]], ["other"])

    def test_a_leaker_that_exited_is_said_to_have(self) -> None:
        def sample(i: int) -> Sample:
            return Sample([named(x, "job", anon_kb=900 * i) for x in (30, 52) if i < x])

        self.report(map(sample, range(51)))
        self.assertEqual(re.findall(r"It\s+exited\s+(\S+)", self.text), ["2.9"])

    def test_damage_gives_what_came_before_it_and_fails(self) -> None:
        snapshot = self.record()
        data = snapshot.read_bytes()
        at = data.index(b"proctape/000002")
        snapshot.write_bytes(data[:at] + b"X" + data[at + 1 :])
        self.assertIn(b"input is damaged", self.proctape("report", snapshot, status=3).stdout)
        self.proctape("diff", snapshot, status=3)
        self.assertEqual(self.proctape("check", snapshot, "-b", "*:rss<=1G", status=3).stdout, b"")

    def test_the_page_never_replaces_a_file_of_an_input_folder(self) -> None:
        text = "# tracer: nop\n  a-1 [000] ..... 1.000000: rss_stat: member=1 size=8192B\n"
        (self.scratch / "in").mkdir()
        (self.scratch / "in/trace").write_text(text)
        done = self.proctape("report", "in", "--html", "in/trace", status=2)
        self.assertIn(b"never overwritten", done.stderr)
        self.assertEqual((self.scratch / "in/trace").read_text(), text)
        self.proctape("report", "in", "--html", "in/page.html")

    def test_outputs_that_cannot_be_had(self) -> None:
        write_history(self.scratch / "in.tar", [Sample([named(1, "app")])])
        self.proctape("report", "in.tar", "--html", "in.tar", status=2)
        self.proctape("report", "in.tar", "--html", "-", "--json", status=2)
        done = self.proctape("report", "in.tar", "--html", "--json", status=2)
        self.assertIn(b"--html needs a value", done.stderr)
        done = self.proctape("report", "in.tar", "--html", "no/page.html", status=3)
        self.assertIn(b"no/page.html", done.stderr)
        self.proctape("report", "missing.tar", "--html", "page.html", status=3)
        self.assertFalse((self.scratch / "page.html").exists())
