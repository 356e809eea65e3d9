"""The page in real Chromium. With PROCTAPE_PICTURES=DIR, it leaves pictures of it there."""

import json
import math
import os
import re
import shutil
import tempfile
import unittest
from itertools import combinations
from pathlib import Path
from typing import Any, Iterable

from external.browser import Browser
from support.fake_history import (
    HOSTILE_NAMES,
    Sample,
    hostile_samples,
    named,
    smaps,
    with_watermark,
    write_history,
)
from support.fake_snapshot import in_cgroup, write_snapshot
from support.program import ProgramTest
from support.timed_snapshot import DATE_S

CHROMIUM = shutil.which("chromium")
LONG_PATH = "/opt/" + "very-long-folder-name/" * 12 + "arena.bin"
MACHINE = "document.querySelector('#machine .plot')"
OPENED = "document.querySelector('#processes .plot')"


def bad_afternoon(i: int) -> Sample:
    """Sample `i` of 360, ten seconds apart."""
    heap_kb = 90000 + 700 * i + 5000 * (i % 24)
    heap = {"smaps": smaps({LONG_PATH.encode(): heap_kb}), **in_cgroup("/shop/api")}
    processes = [
        named(412, "api-server", "-v" * 300, "--port", "8080", anon_kb=heap_kb, extra=heap),
        named(530, "uploader", "--spool", "/var/spool", threads=4 + i // 9, utime_ticks=7 * i),
        named(288, "database", anon_kb=int(420000 * (1 - math.exp(-i / 20))), utime_ticks=200 * i),
        with_watermark(named(377, "backup", anon_kb=30000), 31000 if i < 130 else 240000),
        *(
            named(700 + n, "web", anon_kb=1024, file_kb=0, extra=in_cgroup("/web"))
            for n in range(31)
        ),
    ]
    if i < 270:
        growth_kb = 4500 * max(0, i - 90)
        processes.append(named(655, "thumbnailer", "--watch", "/srv", anon_kb=40000 + growth_kb))
    return Sample(processes, kernel_kb=380000, oom_kills=int(i >= 270))


def luminance(css_color: str) -> float:
    """As WCAG defines it."""
    channels = [int(number) / 255 for number in re.findall(r"\d+", css_color)]
    linear = [x / 12.92 if x <= 0.04045 else ((x + 0.055) / 1.055) ** 2.4 for x in channels]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


def overlap(a: dict[str, float], b: dict[str, float]) -> bool:
    sides = ("left", "right"), ("top", "bottom")
    return all(a[low] < b[high] and b[low] < a[high] for low, high in sides)


@unittest.skipUnless(CHROMIUM, "chromium is not installed")
class PageTest(ProgramTest):
    browser: Browser

    @classmethod
    def setUpClass(cls) -> None:
        profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        cls.addClassCleanup(profile.cleanup)
        cls.browser = Browser(str(CHROMIUM), Path(profile.name))
        cls.addClassCleanup(cls.browser.close)
        cls.browser.call("Emulation.setTimezoneOverride", timezoneId="Asia/Kolkata")  # UTC+5:30

    def write(self, samples: Iterable[Sample], *more: str, interval_s: int = 10) -> None:
        write_snapshot(self.scratch / "in.tar", samples, interval_s, maps="api-server")
        self.proctape("report", "in.tar", *more, "--html", "page.html")

    def open(self, name: str, width: int = 1100, height: int = 800, scheme: str = "light") -> None:
        self.browser.open(self.scratch / "page.html", width, height, scheme)
        if folder := os.environ.get("PROCTAPE_PICTURES"):
            self.browser.screenshot(Path(folder) / f"{name}.png")
        self.assert_sound()

    def assert_sound(self) -> None:
        """Every page has no error, no request, no sideways scroll and no label on another."""
        self.browser.settle()
        for event in "Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded":
            self.assertEqual(self.browser.seen(event), [])
        requests = [x["request"]["url"] for x in self.browser.seen("Network.requestWillBeSent")]
        self.assertEqual(requests, [(self.scratch / "page.html").as_uri()])
        self.assertTrue(self.browser.evaluate("document.documentElement.scrollWidth <= innerWidth"))
        labels = self.each(
            ".dygraph-axis-label",
            "{const r = new Range(); r.selectNodeContents(node);"
            " return r.getBoundingClientRect().toJSON()}",
        ) + self.each(".mark span", "node.getBoundingClientRect().toJSON()")
        self.assertEqual([pair for pair in combinations(labels, 2) if overlap(*pair)], [])

    def each(self, selector: str, script: str) -> list[Any]:
        return self.browser.evaluate(
            f"[...document.querySelectorAll('{selector}')].map(node => {script})"
        )

    def texts(self, selector: str) -> list[str]:
        return self.each(selector, "node.textContent")

    def names(self, section: str = "processes") -> list[str]:
        return self.texts(f"#{section} .subject td:first-child")

    def click(self, selector: str, text: str) -> None:
        index = self.texts(selector).index(text)
        self.browser.click(f"document.querySelectorAll('{selector}')[{index}]")

    def filter(self, text: str) -> list[str]:
        self.browser.evaluate("document.querySelector('#processes input').select()")
        self.browser.call("Input.insertText", text=text)
        return self.names()

    def place(self, plot: str, share: float) -> dict[str, float]:
        """That far along a chart's time axis."""
        return self.browser.place(f"{plot}.querySelector('.layer')", share)

    def test_findings_lead_and_every_row_has_a_chart(self) -> None:
        self.write(map(bad_afternoon, range(360)))
        self.open("report")
        findings = self.report_json()["findings"]
        self.assertEqual(self.texts(".sentence"), [x["text"] for x in findings])
        self.assertEqual(self.texts("h1"), ["1 kill, 3 suspected leaks"])
        self.assertRegex(self.texts("#machine .kill")[0], "^thumbnailer .*killed")
        self.assertIn("all memory 2 GiB", self.texts("#machine figcaption")[0])

        entries = self.texts(".finding:first-of-type .entry")
        self.assertEqual(entries[0], f"thumbnailer (pid 655) {(40200 + 4500 * 179) / 1024:.1f} MiB")
        self.assertEqual(entries[-1], "all memory 2 GiB")

        self.click("#processes button", "Show all 36")
        self.each("#processes .subject", "node.click()")
        self.assert_sound()
        self.assertEqual(
            self.each("#processes .details", "!!node.querySelector('canvas')"), [True] * 36
        )
        self.assertEqual(self.texts("#processes .peak"), ["234.4 MiB between samples"])
        self.assertIn(LONG_PATH, self.texts(".mapping")[0])
        self.assertEqual(self.each(".mapping", "node.scrollWidth <= node.clientWidth"), [True])

    def report_json(self) -> dict[str, Any]:
        return json.loads(self.proctape("report", "in.tar", "--json").stdout)

    def test_the_tables_sort_and_filter(self) -> None:
        self.write(map(bad_afternoon, range(360)))
        self.open("tables")
        self.click("#processes th button", "RSS")
        self.assertEqual(self.names()[:4], ["thumbnailer", "api-server", "database", "backup"])
        self.click("#processes th button", "RSS")
        self.assertEqual(self.names()[0], "web")
        for text in "--port 8080", "/shop/api", "arena.bin", "412":
            self.assertEqual(self.filter(text), ["api-server"])
        self.assertEqual(self.filter("killed"), ["thumbnailer"])

    def test_groups_have_totals_and_are_stacked(self) -> None:
        self.write(map(bad_afternoon, range(360)))
        self.open("groups")
        row = self.each("#groups .subject", "[...node.children].map(x => x.textContent)")
        self.assertEqual(
            row[self.names("groups").index("/web")][self.texts("#groups th").index("Total")],
            "31 MiB",
        )
        self.browser.hover(self.place("document.querySelector('#stack .plot')", 0.5))
        self.assertIn("/web 31 MiB", self.texts("#stack .entry"))
        self.browser.evaluate("document.querySelector('#stack select').focus()")
        self.browser.press("ArrowDown")
        self.assert_sound()
        self.assertIn("web 31 MiB", self.texts("#stack .entry"))

    def test_a_spike_in_a_long_recording(self) -> None:
        def sample(i: int) -> Sample:
            kb = 77824 if i == 9000 else 16896 + (i * 7919 % 13) * 20
            return Sample([named(7, "app", anon_kb=kb, file_kb=0)], has_machine=False)

        self.write(map(sample, range(20000)), interval_s=1)
        self.open("spike")
        self.click("#processes td button", "app")
        self.browser.hover(self.place(OPENED, 0.25))
        about = r"^RSS about 16.[5-7] MiB \(16.5 MiB to 16.7 MiB within"
        self.assertRegex(self.texts("#processes .entry")[0], about)

        for _ in range(3):
            start, end = self.browser.evaluate("[view.from, view.to]")
            share = (9000.5 - start) / (end - start)
            self.browser.drag(self.place(OPENED, share - 0.05), self.place(OPENED, share + 0.05))
        self.assert_sound()
        start, end = self.browser.evaluate("[view.from, view.to]")
        for second, expected in (8999.5, "16."), (9000.5, "RSS 76 MiB"), (9001.5, "16."):
            self.browser.hover(self.place(OPENED, (second - start) / (end - start)))
            self.assertIn(expected, self.texts("#processes .entry")[0])
        self.assertRegex(self.texts("#processes .when")[0], r"^11:00:01\.")  # 05:30:01 UTC

    def test_keyboard_and_touch_move_every_chart(self) -> None:
        self.write(map(bad_afternoon, range(360)))
        self.open("keys", 400)
        self.browser.evaluate(f"{MACHINE}.focus()")
        self.browser.press("Home", "ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft")
        self.assertEqual(set(self.texts(".when")), {"08:30:20"})
        used_kb = bad_afternoon(2).kernel_kb + sum(x.anon_kb for x in bad_afternoon(2).processes)
        self.assertEqual(self.texts("#machine .entry")[0], f"in use {used_kb / 1024:.1f} MiB")
        self.browser.press("+", "+")
        self.assertIn("14 min 57 s", self.texts("#range")[0])
        axes = self.each(".plot", "[...node.querySelectorAll('.dygraph-axis-label-x')].length")
        self.assertEqual(len(set(axes)), 1)

        self.browser.press("0")
        self.browser.tap(self.place(MACHINE, 0.5))
        self.assertRegex(self.texts("#machine .when")[0], "^(08:59|09:00)")
        self.browser.swipe(self.place(MACHINE, 0.5), self.place(MACHINE, 0.75))
        self.assertRegex(self.texts("#range")[0], "1[45] min")
        self.assert_sound()

    def test_a_reboot_is_a_gap(self) -> None:
        later = [Sample([named(1, "fresh")])] * 30
        write_snapshot(self.scratch / "up.tar", later, 10, DATE_S + 600, boot_id="boot-2")
        self.write(map(bad_afternoon, range(30)), "up.tar")
        self.open("reboot")
        self.assertEqual(self.texts("#machine .reboot"), ["reboot, 5 min 10 s"])
        self.assertRegex(" ".join(self.texts(".sentence")), r"reboot.*database \(pid 288\)")
        self.browser.hover(self.place(MACHINE, 0.5))
        self.assertRegex(self.texts("#machine figcaption")[0], "^08:37:..reboot$")
        self.browser.hover(self.place(MACHINE, 0.9))
        self.assertEqual(self.texts("#machine .entry")[0], "in use 98.6 MiB")

    def test_a_reboot_is_named_beside_a_kill(self) -> None:
        write_snapshot(self.scratch / "up.tar", [Sample([])] * 3, 10, DATE_S + 600, boot_id="two")
        hog = named(9, "hog", anon_kb=1900000)
        self.write([Sample([hog])] * 3 + [Sample([], oom_kills=1)], "up.tar")
        self.open("reboot-after-kill")
        self.assertEqual(self.texts("#machine .kill"), ["hog probably killed"])
        self.assertEqual(self.texts("#machine .reboot"), ["reboot, 9 min 30 s"])

    def test_one_sample_is_drawn_as_bars(self) -> None:
        self.write([Sample([named(n, f"p{n}", anon_kb=n * 102400, file_kb=0) for n in (1, 4)])])
        self.open("bars")
        self.assertEqual(self.texts("#stack strong")[:2], ["400 MiB", "100 MiB"])
        widths = self.each("#stack .key", "node.getBoundingClientRect().width")
        self.assertAlmostEqual(widths[0] / widths[1], 4, places=1)
        self.assertEqual(self.texts(".plot, #range"), [])

    def test_a_window_keeps_its_clock(self) -> None:
        self.write(map(bad_afternoon, range(360)), "--from", "30m", "--to", "40m")
        self.open("window")
        self.assertIn("09:00:00 to 09:10:00", self.texts("#range")[0])

    def test_damage_is_said_first(self) -> None:
        path = write_snapshot(self.scratch / "in.tar", map(bad_afternoon, range(30)))
        path.write_bytes(path.read_bytes().replace(b"number 20\n", b"number 21\n"))
        self.proctape("report", "in.tar", "--html", "page.html", status=3)
        self.open("damaged")
        self.assertIn("damaged", self.browser.evaluate("document.body.innerText").split("\n")[0])

    def test_light_dark_and_narrow(self) -> None:
        self.write(map(bad_afternoon, range(360)))
        for scheme, width in ("light", 1100), ("dark", 1100), ("dark", 360):
            self.open(f"{scheme}-{width}", width, 1600, scheme)
            paper, *inks = map(
                luminance,
                self.browser.evaluate(
                    "[getComputedStyle(document.body).backgroundColor, ...['h1', '.faint', '.bad']"
                    ".map(name => getComputedStyle(document.querySelector(name)).color)]"
                ),
            )
            self.assertEqual(paper < 0.5, scheme == "dark")
            for ink in inks:
                self.assertGreater((max(ink, paper) + 0.05) / (min(ink, paper) + 0.05), 4.5)

    def test_names_stay_text(self) -> None:
        write_history(self.scratch / "in.tar", hostile_samples())
        self.proctape("report", "in.tar", "--html", "page.html")
        self.open("hostile", 360, 1600)
        self.each(".subject", "node.click()")
        self.assert_sound()
        self.assertEqual(len(self.names()), len(HOSTILE_NAMES))
        for name in "</script><b>", "<!--<script>", "two\\x0alines\\x0d", "\\u202eevil\\u009b":
            self.assertIn(name, self.names())
        self.assertEqual(self.texts("b, [onload]"), [])
        self.assertEqual(len(self.texts("script")), 3)

    def test_the_policy_stops_any_other_script(self) -> None:
        self.write([Sample([named(1, "app")], has_machine=False)])
        self.open("one-sample")
        self.assertIn("Permission is hereby granted", self.texts("footer pre")[0])
        page = self.scratch / "page.html"
        page.write_text(page.read_text() + "<script>document.title = 'ran'</script>")
        self.browser.open(page, 800, 600, "light")
        self.assertEqual(self.browser.evaluate("document.title"), "proctape report")
