"""--from, --to, --at, --pid, --name and --cgroup, and inputs of several boots."""

import json
import os
import random
import resource
import subprocess
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from support.archives import members_of_tar, tar_of
from support.fake_history import Sample, named, write_history
from support.fake_proc import FakeProcess
from support.timed_snapshot import DATE_S, NS, Recording, proc_files
from support.fake_tracefs import line as trace_line
from support.made_snapshot import TRACE_TEXT, Frame, of_processes, write_snapshot
from support.program import PROCTAPE, TESTS, Line, ProgramTest
from support.recording import add_up, by_sample, of_type, open_once_read

SEEDS = range(6)
BERLIN = "CET-1CEST,M3.5.0,M10.5.0/3"

State = dict[int, dict[str, Any]]


def random_samples(rng: random.Random, count: int) -> list[Sample]:
    """Processes come, go, change their names and take a pid again; most change rarely."""
    living: dict[int, FakeProcess] = {}
    samples = []
    for number in range(count):
        for pid in range(10, 18):
            draw, old = rng.random(), living.get(pid)
            if old is None and (draw < 0.3 or number == 0):
                living[pid] = named(pid, rng.choice(["web", "db"]), start_ticks=500 + number)
            elif old and draw < 0.06 and pid > 10:
                del living[pid]
            elif old and draw < 0.1:
                living[pid] = replace(old, name=b"renamed%d" % number)
            elif old and draw < 0.4:
                ticks = old.utime_ticks + rng.randrange(50)
                living[pid] = replace(old, anon_kb=rng.randrange(1, 9999) * 4, utime_ticks=ticks)
        samples.append(Sample([living[pid] for pid in sorted(living)]))
    return samples


def states(lines: list[Line]) -> dict[int, State]:
    """What a reader of the export knows after each sample, by its time."""
    state: State = {}
    result = {}
    for sample, group in zip(of_type(lines, "sample"), by_sample(lines)):
        for line in group:
            add_up(state, {key: value for key, value in line.items() if key != "ts_ns"})
        result[sample["ts_ns"]] = {pid: dict(known) for pid, known in state.items()}
    return result


def steady(count: int) -> list[Sample]:
    """One process, whose size tells the sample's number."""
    return [Sample([named(10, "app", anon_kb=1000 + 4 * i)]) for i in range(count)]


def recording_of(samples: list[Sample], **options: Any) -> Recording:
    return Recording([proc_files(sample) for sample in samples], **options)


class WindowCase(ProgramTest):
    def lines(self, *arguments: object, zone: str = "UTC0", **options: Any) -> list[Line]:
        options["env"] = {**os.environ, "TZ": zone}
        done = self.proctape("replay", *arguments, "--format=json", **options)
        return [json.loads(line) for line in done.stdout.splitlines()]

    def frames(self, *arguments: object, **options: Any) -> list[int]:
        return [line["frame"] for line in of_type(self.lines(*arguments, **options), "sample")]

    def refusal(self, *arguments: object, zone: str = "UTC0") -> str:
        done = self.proctape("report", *arguments, status=2, env={**os.environ, "TZ": zone})
        self.assertEqual(done.stdout, b"")
        return done.stderr.decode()

    def report(self, *arguments: object) -> Any:
        return json.loads(self.proctape("report", *arguments, "--json").stdout)


class PropertyTest(WindowCase):
    def test_a_windows_values_are_those_of_the_whole(self) -> None:
        for seed in SEEDS:
            rng = random.Random(seed)
            period = rng.randrange(1, 9)
            samples = random_samples(rng, 40)
            recording = recording_of(samples, keyframe_every=period)
            packed = recording.write(self.scratch / "one.tar.zst")
            plain = recording.write(self.scratch / "one.tar")
            members = members_of_tar(plain.read_bytes())
            (self.scratch / "mixed.tgz").write_bytes(
                tar_of(rng.sample(members, len(members)), "gz")
            )
            forms: list[Sequence[object]] = [
                [packed],
                [plain],
                ["-"],
                ["mixed.tgz"],
                recording.write_segments(self.scratch, 2 * period),
                [write_history(self.scratch / "foreign.tar", samples, 1)],
            ]
            for inputs in forms:
                piped = packed.read_bytes() if inputs == ["-"] else b""
                whole = states(self.lines(*inputs, input=piped))
                for _ in range(3):
                    first, last = sorted(rng.choices(range(40), k=2))
                    start = rng.choice([f"{first}s", f"-{39 - first}s", f"{max(first - 0.5, 0)}"])
                    end = rng.choice([f"{last}s", f"-{39 - last}s", f"{last}.5"])
                    with self.subTest(seed=seed, inputs=inputs[0], start=start, end=end):
                        part = states(
                            self.lines(*inputs, "--from", start, "--to", end, input=piped)
                        )
                        times = map(recording.ts_ns, range(first, last + 1))
                        self.assertEqual(part, {ts_ns: whole[ts_ns] for ts_ns in times})
                        sizes = {pid: x["mem.rss"] for pid, x in part[min(part)].items()}
                        self.assertEqual(
                            sizes, {x.pid: x.rss_kb * 1024 for x in samples[first].processes}
                        )

    def test_a_filter_keeps_the_values_of_what_it_lets_through(self) -> None:
        for seed in SEEDS:
            rng = random.Random(seed)
            path = recording_of(random_samples(rng, 30)).write(self.scratch / "run.tar")
            pids = rng.sample(range(10, 18), 3)
            part = states(self.lines(path, "--pid", pids[0], "--pid", f"{pids[1]},{pids[2]}"))
            expected = {
                ts_ns: {pid: known for pid, known in state.items() if pid in pids}
                for ts_ns, state in states(self.lines(path)).items()
            }
            self.assertEqual(part, expected, seed)


class TimeTest(WindowCase):
    def write(self, count: int = 30, **options: Any) -> None:
        recording_of(steady(count), **options).write(self.scratch / "run.tar")

    def test_every_form_of_time(self) -> None:
        self.write(interval_s=60)
        for time, zone, frame in [
            ("0", "UTC0", 0),
            ("90s", "UTC0", 1),
            ("12m59s", "UTC0", 12),
            ("-10m", "UTC0", 19),
            ("-0s", "UTC0", 29),
            ("03:12", "UTC0", 12),
            ("3:12:59", "UTC0", 12),
            ("04:12", BERLIN, 12),
            ("22:12", "EST5", 12),
            ("03:12Z", BERLIN, 12),
            ("2026-12-26 04:12", BERLIN, 12),
            ("2026-12-26T08:42:00.5+05:30", "EST5", 12),
            ("2026-12-25t22:12:00-0500", BERLIN, 12),
            ("peak", "UTC0", 29),
            ("peak-90s", "UTC0", 27),
        ]:
            with self.subTest(time=time, zone=zone):
                self.assertEqual(self.frames("run.tar", "--at", time, zone=zone), [frame])
        self.assertEqual(self.frames("run.tar", "--from=02:00", "--to=03:02"), [0, 1, 2])

    def test_a_time_that_matches_nothing_gives_the_span(self) -> None:
        self.write()
        span = "0s to 29s (2026-12-26 03:00:00 +00:00 to 2026-12-26 03:00:29 +00:00)"
        for words in (
            "--at=31s",
            "--at=-30s",
            "--at=04:00",
            "--at=kill",
            "--from=30s",
            "--to=2020-01-01",
            "--from=5s --to=4s",
            "--from=5.1s --to=5.9s",
        ):
            self.assertIn(span, self.refusal("run.tar", *words.split()), words)
        for text in "", "soon", "24:00", "03:60", "2026-02-30 03:00", "kill5m", "03:12 Mars":
            self.assertIn("expected a time such as", self.refusal("run.tar", "--at=" + text))
        self.assertIn("does not go with", self.refusal("run.tar", "--at=1s", "--to=2s"))

    def test_a_time_of_day_that_comes_twice_is_refused_with_both_dates(self) -> None:
        self.write(interval_s=3600)
        message = self.refusal("run.tar", "--at=04:00")
        self.assertIn("'2026-12-26 04:00:00 +00:00' or '2026-12-27 04:00:00 +00:00'", message)
        self.assertEqual(self.frames("run.tar", "--at=2026-12-27 04:00:00 +00:00"), [25])
        self.assertEqual(self.frames("run.tar", "--at=13:00"), [10])

    def test_the_hour_that_the_end_of_summer_time_repeats(self) -> None:
        self.write(interval_s=600, date_s=1792886400)  # 2026-10-25 00:00 UTC
        message = self.refusal("run.tar", "--at=02:30", zone=BERLIN)
        self.assertIn("'2026-10-25 02:30:00 +02:00' or '2026-10-25 02:30:00 +01:00'", message)
        self.assertEqual(self.frames("run.tar", "--at=03:30", zone=BERLIN), [15])

    def test_the_wall_clock_is_followed_when_it_is_set(self) -> None:
        self.write(clock_steps_s={10: 3600})
        self.assertEqual(self.frames("run.tar", "--at=03:00:07"), [7])
        self.assertEqual(self.frames("run.tar", "--at=04:00:20"), [20])

    def test_kill_is_the_last_sample_that_has_the_victim(self) -> None:
        samples = [Sample([named(10, "app"), named(11, "hog", anon_kb=1900000)])] * 12
        samples += [Sample([named(10, "app")], oom_kills=1)] * 20
        path = recording_of(samples).write(self.scratch / "run.tar.zst")
        self.assertEqual(self.frames(path, "--at=kill"), [11])
        self.assertEqual(self.frames("-", "--at=kill", input=path.read_bytes()), [11])
        self.assertEqual(self.frames(path, "--from=kill-2s", "--to=kill"), [9, 10, 11, 12])
        kills = self.report(path, "--from=kill", "--to=kill+5s")["kills"]
        self.assertEqual([(x["pid"], x["at_s"]) for x in kills], [(11, 12)])
        self.assertEqual(self.report(path, "--from=kill+2s")["kills"], [])

    def test_a_report_of_the_kernels_just_before_the_window_is_not_called_lost(self) -> None:
        path = TESTS / "golden/cgroup.tar.zst"
        (kill,) = self.report(path)["kills"]
        findings = self.report(path, f"--from={kill['at_s'] + 0.02:.3f}s")["findings"]
        self.assertIn("kernel's log is outside the window", findings[0]["text"])


class CommandsTest(WindowCase):
    def setUp(self) -> None:
        super().setUp()

        def member(pid: int, name: str, cgroup: bytes, kb: int) -> FakeProcess:
            return named(pid, name, anon_kb=kb, file_kb=0, extra={"cgroup": b"0::%s\n" % cgroup})

        samples = [
            Sample(
                [
                    member(10, "web", b"/app/web", 90000 if i == 3 else 1000 + 4 * i),
                    member(11, "db", b"/app/db", 2000),
                    member(12, "cron", b"/apple", 3000),
                ]
            )
            for i in range(30)
        ]
        recording_of(samples).write(self.scratch / "run.tar.zst")

    def test_filters_add_up(self) -> None:
        for words, pids in [
            ("--name=w*", [10]),
            ("--name=w* --pid=12", [10, 12]),
            ("--cgroup=/app", [10, 11]),
            ("--cgroup=/sys/fs/cgroup/app/db/", [11]),
        ]:
            listed = self.report("run.tar.zst", *words.split())["processes"]
            self.assertEqual(sorted(x["pid"] for x in listed), pids, words)
        done = self.proctape("report", "run.tar.zst", "--name=nobody")
        self.assertIn(b"no process matches name nobody", done.stderr)

    def test_check_and_diff_see_only_the_window(self) -> None:
        self.proctape("check", "run.tar.zst", "-b", "web:rss<=2M", status=1)
        self.proctape("check", "run.tar.zst", "-b", "web:rss<=2M", "--from=4s")
        done = self.proctape("diff", "run.tar.zst", "--from=7s", "--to=21s", "--json")
        web = next(x for x in json.loads(done.stdout)["processes"] if x["pid"] == 10)
        self.assertEqual((web["rss_before_kb"], web["rss_after_kb"]), (1028, 1084))

    def test_a_windows_trace_has_the_names(self) -> None:
        trace = self.proctape("replay", "run.tar.zst", "--from=7s", "--to=8s").stdout
        for name in b"web", b"db", b"cron":
            self.assertIn(b"/usr/bin/" + name, trace)
        self.proctape("replay", "run.tar.zst", "--from=7s", "--verify", status=2)

    def test_what_lies_outside_is_not_read(self) -> None:
        path = recording_of(steady(40)).write(self.scratch / "hurt.tar")
        path.write_bytes(path.read_bytes().replace(b"number 7\n", b"number 8\n"))
        self.proctape("report", path, status=3)
        self.assertEqual(self.frames(path, "--from=-2s"), [37, 38, 39])
        self.assertEqual(self.frames(path, "--to=2s"), [0, 1, 2])


class EventsTest(WindowCase):
    def assert_same_events(self, path: object, rng: random.Random) -> None:
        whole = self.lines(path)
        events = of_type(whole, "event")
        self.assertGreater(len(events), 5)
        start_ns = min(x["ts_ns"] for x in of_type(whole, "sample") or events)
        offsets_ms = sorted({max(x["ts_ns"] - start_ns, 0) // 10**6 for x in events})
        for _ in range(8):
            first, last = sorted(rng.sample(offsets_ms, 2))
            part = self.lines(path, f"--from={first}ms", f"--to={last + 1}ms")
            low, high = start_ns + first * 10**6, start_ns + (last + 1) * 10**6
            expected = [x for x in events if low <= x["ts_ns"] <= high]
            self.assertEqual(of_type(part, "event"), expected, (first, last))

    def test_events_that_were_written_later_than_they_happened(self) -> None:
        self.assert_same_events(TESTS / "golden/kill.tar.zst", random.Random(1))

    def test_a_text_trace(self) -> None:
        marks = [
            trace_line("app", 7, 5 + i / 4, f"tracing_mark_write: C|7|n|{i}") for i in range(40)
        ]
        (self.scratch / "trace").write_text("".join(marks))
        self.assert_same_events("trace", random.Random(2))
        piped = self.lines("-", "--from=2s", "--to=3s", input="".join(marks).encode())
        self.assertEqual(
            [x["ts_ns"] for x in of_type(piped, "event")], [*range(7 * NS, 8 * NS + 1, NS // 4)]
        )

    def test_kills_in_a_log_keep_their_times(self) -> None:
        sizes = "total-vm:8kB, anon-rss:4kB, file-rss:0kB, shmem-rss:0kB"
        log = "".join(
            f"[{500 + 100 * i}.000000] Out of memory: Killed process {7 + i} (app) {sizes}\n"
            for i in range(4)
        ).encode()
        (self.scratch / "dmesg").write_bytes(log)
        for words, kills in [
            ("--from=50s --to=200s", [(8, 100), (9, 200)]),
            ("--from=100s", [(8, 100), (9, 200), (10, 300)]),
            ("--to=kill", [(7, 0)]),
            ("--at=-0s", [(10, 300)]),
            ("--at=kill --pid=9", [(9, 200)]),
        ]:
            for path in "dmesg", "-":
                done = self.proctape("report", path, "--json", *words.split(), input=log)
                found = [(x["pid"], x["at_s"]) for x in json.loads(done.stdout)["kills"]]
                self.assertEqual(found, kills, (words, path))
        self.proctape("report", "-", "--from=301s", input=log, status=2)

    def test_a_log_of_ps_by_its_dates_or_by_an_interval(self) -> None:
        tables = [f"PID RSS COMMAND\n5 {100 + i} app\n6 7 db\n" for i in range(5)]
        dated = "".join(f"2026-12-26 03:1{i}:00\n{table}" for i, table in enumerate(tables))
        for text, words in (dated, ["--at=03:12"]), (
            "".join(tables),
            ["--interval=5s", "--at=11s"],
        ):
            lines = self.lines("-", *words, "--name=app", zone=BERLIN, input=text.encode())
            sizes = [(x["pid"], x["value"]) for x in lines if x.get("counter") == "mem.rss"]
            self.assertEqual(sizes, [(5, 102 * 1024)], words)

    def test_a_window_that_opens_between_samples_has_what_stood_then(self) -> None:
        frames = [
            Frame(0, of_processes(named(7, "app", anon_kb=1000))),
            Frame(5, of_processes(named(7, "app", anon_kb=2000)), kind="extra"),
            Frame(10, of_processes(named(7, "app", anon_kb=3000))),
        ]
        lines = self.lines(write_snapshot(self.scratch / "run.tar", frames), "--from=2s")
        sizes = [
            (x["ts_ns"] // NS, x["value"]) for x in lines if x.get("counter") == "mem.rss.anon"
        ]
        self.assertEqual(sizes, [(1002, 1000 << 10), (1005, 2000 << 10), (1010, 3000 << 10)])

    def test_a_report_says_that_earlier_rss_events_are_unknown(self) -> None:
        event = "rss_stat: mm_id=5 curr=1 member=1 size=8192B"
        frames = [
            Frame(i, {TRACE_TEXT: trace_line("app", 7, 1000 + i, event).encode()}) for i in range(4)
        ]
        path = write_snapshot(self.scratch / "run.tar", frames, ftrace="memory")
        late, early = (self.proctape("report", path, x) for x in ("--from=2s", "--to=2s"))
        self.assertIn(b"before the window", late.stderr)
        self.assertIn(b"before the window", late.stdout)
        self.assertNotIn(b"before the window", early.stderr + early.stdout)

    def test_a_stranger_that_was_read_before_the_window_stays_one(self) -> None:
        chosen, child = named(5, "chosen", ppid=2), named(6, "child", ppid=5)
        frames = [
            Frame(0, of_processes(chosen)),
            Frame(0.5, of_processes(child, named(8, "other", anon_kb=90000)), kind="extra"),
            *(Frame(i) for i in (1, 2, 3)),
        ]
        path = self.scratch / "run.tar"
        write_snapshot(path, frames, ftrace="memory", selection="command chosen", recorder_pid=2)
        for window in [], ["--from=2s"]:
            report = json.loads(self.proctape("report", path, "--json", *window).stdout)
            self.assertEqual({x["pid"] for x in report["processes"]}, {5, 6}, window)
            self.proctape("check", path, "--budget", "*:rss<=5M", *window)

    def test_missing_rss_events_are_no_gap_in_the_samples(self) -> None:
        frames = [Frame(i, of_processes(named(7, "app"))) for i in range(5)]
        frames[2].notes = ["gap throttle_removed"]
        frames[4].notes = ["gap starved", "gap throttle_removed"]
        path = write_snapshot(self.scratch / "run.tar", frames)
        report = json.loads(self.proctape("report", path, "--json").stdout)
        self.assertEqual(
            report["recording"]["gaps"], [{"from_s": 3, "to_s": 4, "cause": "starved"}]
        )
        self.assertIn("Some rss_stat events", " ".join(report["blind_spots"]))


class LongRecordingTest(WindowCase):
    """Past its first frames, a file is read on a second thread. A pipe never is."""

    def setUp(self) -> None:
        super().setUp()
        recording = recording_of(random_samples(random.Random(7), 900), keyframe_every=100)
        self.whole = recording.write(self.scratch / "run.tar").read_bytes()

    def assert_as_from_a_pipe(self, content: bytes, status: int) -> bytes:
        (self.scratch / "standard input").write_bytes(content)
        piped = self.proctape("replay", "-", status=status, input=content)
        done = self.proctape("replay", "standard input", status=status)
        self.assertEqual((done.stdout, done.stderr), (piped.stdout, piped.stderr))
        return done.stderr

    def test_whole_cut_and_damaged(self) -> None:
        self.assertEqual(self.assert_as_from_a_pipe(self.whole, 0), b"")
        cut = self.whole[: self.whole.index(b"proctape/000800/frame")]
        self.assertIn(b"it has 800 whole frames", self.assert_as_from_a_pipe(cut, 0))
        damaged = self.whole.replace(b"number 700\n", b"number 701\n")
        self.assertIn(b"damaged: frame 700", self.assert_as_from_a_pipe(damaged, 3))

    def test_an_output_that_fails_late_is_the_one_error(self) -> None:
        size = len(self.proctape("replay", "run.tar", "--format=json").stdout) // 2
        (self.scratch / "run.tar").write_bytes(self.whole.replace(b"number 899", b"number 999"))
        done = self.proctape(
            *["replay", "run.tar", "-o", "out.json"],
            status=3,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)),
        )
        self.assertRegex(done.stderr, rb"\Aproctape: .*out.json: File too large\n\Z")


class RotationTest(WindowCase):
    def setUp(self) -> None:
        super().setUp()
        self.paths = recording_of(steady(15)).write_segments(self.scratch, 5)

    def test_a_segment_that_went_after_the_listing_is_left_out(self) -> None:
        self.paths[0].unlink()
        self.assertEqual(self.frames(*self.paths), list(range(5, 15)))
        self.assertIn(b"run.000001", self.proctape("report", *self.paths).stderr)
        self.paths[2].unlink()
        self.proctape("report", *self.paths, status=3)

    def test_a_segment_that_goes_while_it_waits_its_turn_is_read(self) -> None:
        """The last input is a FIFO, so the others have been opened once that is."""
        last = self.paths[2].read_bytes()
        self.paths[2].unlink()
        os.mkfifo(self.paths[2])
        command = [PROCTAPE, "replay", "--format=json", *map(str, self.paths)]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as reading:
            writer = open_once_read(self.paths[2], reading)
            self.paths[0].unlink()
            self.paths[1].unlink()
            os.write(writer, last)
            os.close(writer)
            self.assertEqual(reading.communicate()[0].count(b'"type":"sample"'), 15)
        self.assertEqual(reading.returncode, 0)


class BootsTest(WindowCase):
    def setUp(self) -> None:
        super().setUp()
        after = [Sample([named(10, "other", anon_kb=5000)])] * 10
        later = recording_of(
            after, start_s=20, date_s=DATE_S + 100, manifest={"boot_id": "second", "threads": 1}
        )
        self.paths = later.write_segments(self.scratch, 5, first=3)
        self.paths += recording_of(steady(10)).write_segments(self.scratch, 5)

    def test_a_report_shows_the_reboot_as_a_gap(self) -> None:
        report = self.report(*self.paths)
        self.assertEqual(sorted(x["name"] for x in report["processes"]), ["app", "other"])
        self.assertEqual(report["kills"], [])
        self.assertEqual(report["recording"]["duration_s"], 109)
        report = self.report(*self.paths, "--from=03:01:42")
        self.assertEqual([x["name"] for x in report["processes"]], ["other"])

    def test_a_trace_holds_the_boot_that_a_window_chooses(self) -> None:
        done = self.proctape("replay", *self.paths, status=3)
        self.assertRegex(done.stderr.decode(), r"boot 1 is 0s to 9s .* boot 2 is 100s to 109s")
        self.assertEqual(done.stdout, b"")
        for window, start_s in ("--to=9s", 1000), ("--from=50s", 20):
            times = [x["ts_ns"] for x in of_type(self.lines(*self.paths, window), "sample")]
            self.assertEqual(times, [(start_s + i) * NS for i in range(10)])

    def test_two_machines_are_not_joined(self) -> None:
        other = recording_of(steady(3), manifest={"boot_id": "third", "host": "other"})
        done = self.proctape("report", *self.paths, other.write(self.scratch / "o.tar"), status=3)
        self.assertIn(b"they are of two machines", done.stderr)
