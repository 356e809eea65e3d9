"""Anybody's archive or folder of /proc files, and text traces."""

import gzip
import os
import random
import subprocess
import tarfile

from support.archives import DATE_S, Members, tar_of, under, zip_of
from support.fake_proc import FakeProcess, write_files
from support.fake_tracefs import line
from support.ftrace_checks import events
from support.program import Line, ProgramTest, values


def root(*processes: FakeProcess, uptime_s: int | None = None) -> Members:
    members = [x for p in processes for x in under(f"{p.pid}/", list(p.files().items()))]
    return members + ([("uptime", b"%d.00 1.00\n" % uptime_s)] if uptime_s else [])


def trace_text(*times_s: int) -> bytes:
    row = "          worker-7       [000] ..... %d.000000: rss_stat: member=1 size=%dB\n"
    return ("# tracer: nop\n" + "".join(row % (s, s * 4096) for s in times_s)).encode()


class ForeignTest(ProgramTest):
    def export_bytes(self, *archives: bytes, status: int = 0) -> list[Line]:
        names = {f"input{i}": archive for i, archive in enumerate(archives)}
        write_files(self.scratch, names)
        return self.export(*names, status=status)

    def assert_refused(self, archive: bytes, cause: str) -> None:
        (self.scratch / "input").write_bytes(archive)
        done = self.proctape("replay", "input", "-o", "out", status=3)
        self.assertRegex(done.stderr.decode(), f"\\Aproctape: [^\n]*input[^\n]*{cause}[^\n]*\n\\Z")
        self.assertFalse((self.scratch / "out").exists())

    def test_every_container_prefix_and_order_gives_one_result(self) -> None:
        members = root(FakeProcess(7, anon_kb=11), FakeProcess(80), uptime_s=5)
        write_files(self.scratch / "folder", dict(members))
        expected = self.export("folder")
        self.assertEqual(values(expected, 7, "mem.rss.anon"), [11 * 1024])
        self.assertEqual({x["ts_ns"] for x in expected}, {5 * 10**9})

        shuffled = random.Random(1).sample(members, len(members))
        noise = [("proc/sys/kernel/version", b"#1\n"), ("sys/block/0/stat", b"1 2\n")]
        noise += under("proc/7/root/proc/", root(FakeProcess(1)))
        zstd = subprocess.run("zstd", input=tar_of(members), capture_output=True, check=True)
        for archive in (
            zstd.stdout,
            tar_of(under("./proc/", shuffled), "gz"),
            tar_of(under("/tmp/" + "deep/" * 40 + "proc//", shuffled), "xz"),
            tar_of(under("sos-1/", under("proc/", members) + noise), "bz2"),
            tar_of(under("réseau/3/", members + [("cmdline", b"quiet\n")])),
            zip_of(under("réseau/proc/", shuffled)),
        ):
            self.assertEqual(self.export_bytes(archive), expected)

    def test_hard_links_and_sparse_files(self) -> None:
        process = FakeProcess(7, oom_score_adj=5, arguments=[b"a", *[b""] * 20000, b"z"])
        write_files(self.scratch / "proc", dict(root(process, uptime_s=5)))
        expected = self.export("proc")
        os.link(self.scratch / "proc/7/oom_score_adj", self.scratch / "proc/7/oom_adj")
        subprocess.run(["fallocate", "-d", self.scratch / "proc/7/cmdline"], check=True)
        command = ["tar", "-cS", "--sort=name", "proc", "proc/7/stat"]
        done = subprocess.run(command, cwd=self.scratch, capture_output=True, check=True)
        self.assertEqual(self.export_bytes(done.stdout), expected)

    def test_roots_are_samples_in_order_of_time(self) -> None:
        samples = [
            root(FakeProcess(7, anon_kb=3), uptime_s=30),
            root(FakeProcess(7, anon_kb=1), FakeProcess(8), uptime_s=10),
            root(FakeProcess(7, anon_kb=1), FakeProcess(8), uptime_s=20),
        ]
        lines = self.export_bytes(*map(tar_of, samples))
        self.assertEqual(values(lines, 7, "mem.rss.anon"), [1024, 3072])
        self.assertEqual([x["ts_ns"] for x in lines if x.get("pid") == 8][-1], 30 * 10**9)
        for layout in "{}/proc/", "{}/":
            together = [x for i, s in enumerate(samples) for x in under(layout.format(i), s)]
            self.assertEqual(self.export_bytes(tar_of(together)), lines)

    def test_a_root_named_by_a_number_keeps_the_machines_stat(self) -> None:
        members = root(FakeProcess(7), uptime_s=5) + [("stat", b"cpu  1 2 3 4\ncpu0 1 2 3 4\n")]
        lines = self.export_bytes(tar_of(under("12/", members)))
        self.assertEqual({x["pid"] for x in lines if "counter" in x}, {7, None})

    def test_dates_are_utc_and_do_not_mix_with_uptimes(self) -> None:
        members = root(FakeProcess(7))
        for archive in tar_of(members), zip_of(members):
            command = ["replay", "-", "--format", "csv"]
            done = self.proctape(*command, input=archive, env={**os.environ, "TZ": "XYZ-9"})
            self.assertIn(b"\n%d000000000," % DATE_S, done.stdout)
        mixed = under("a/", members) + under("b/", root(FakeProcess(7), uptime_s=5))
        self.assert_refused(
            tar_of(mixed), "b/ has an uptime file, and input: a/ has only file dates"
        )

    def test_page_size_and_tick_rate(self) -> None:
        process = FakeProcess(7, utime_ticks=50, anon_kb=400, file_kb=0)
        members = [("proc/7/stat", process.stat())]
        settings = [("getconf.txt", b"PAGESIZE 16384\nCLK_TCK 250\n")]
        write_files(self.scratch, {"plain": tar_of(members), "told": tar_of(members + settings)})
        for inputs, page_bytes, ticks_per_s in (
            (["plain"], 4096, 100),
            (["told"], 16384, 250),
            (["told", "--page-size", "64k", "--clock-ticks", 1000], 65536, 1000),
        ):
            lines = self.export(*inputs)
            self.assertEqual(values(lines, 7, "mem.rss"), [100 * page_bytes])
            self.assertEqual(values(lines, 7, "runtime.user_ns"), [50 * 10**9 // ticks_per_s])

    def test_smemcap_gives_the_owner_and_memory(self) -> None:
        user = 4321 if os.geteuid() == 0 else os.geteuid()
        with subprocess.Popen(["sleep", "60"], user=user) as sleeper:
            archive = subprocess.run("smemcap", capture_output=True, check=True).stdout
            sleeper.kill()
        lines = [x for x in self.export_bytes(archive) if x.get("pid") == sleeper.pid]
        self.assertEqual((lines[0]["name"], lines[0]["uid"]), ("sleep", user))
        self.assertGreater(values(lines, sleeper.pid, "mem.smaps.pss")[0], 0)
        self.assertGreater(values(lines, sleeper.pid, "mem.rss")[0], 0)

    def test_the_live_proc(self) -> None:
        self.assertGreater(values(self.export("/proc"), os.getpid(), "mem.rss")[0], 0)

    def test_a_cut_archive_gives_what_is_whole_and_invents_no_exit(self) -> None:
        first = under("a/", root(FakeProcess(7), FakeProcess(8), uptime_s=10)[::-1])
        second = under("b/", root(FakeProcess(8), FakeProcess(7, anon_kb=5), uptime_s=20)[::-1])
        archive = tar_of(first + second)
        lines = self.export_bytes(archive[: archive.index(b"b/8/") + 513], status=3)
        self.assertEqual(values(lines, 7, "mem.rss.anon"), [1000 * 1024, 5 * 1024])
        self.assertEqual({x["ts_ns"] for x in lines if x.get("pid") == 8}, {10 * 10**9})

    def test_text_traces_alone_in_a_tree_and_between_samples(self) -> None:
        text = trace_text(*range(1, 30000))
        expected = self.proctape("replay", "-", "-o", "-", input=text).stdout
        for archive in gzip.compress(text[:-1], 1), tar_of(
            [("t/trace.gz", gzip.compress(text, 1))]
        ):
            self.assertEqual(
                self.proctape("replay", "-", "-o", "-", input=archive).stdout, expected
            )

        samples = [tar_of(root(FakeProcess(7, anon_kb=s), uptime_s=s)) for s in (2, 4)]
        lines = self.export_bytes(trace_text(1, 3, 5), *samples)
        self.assertEqual(values(lines, 7, "mem.rss.anon"), [4096, 2048, 3 * 4096, 4096, 5 * 4096])

    def test_a_cut_text_trace_gives_only_whole_lines(self) -> None:
        packed = gzip.compress(trace_text(*range(1, 9000)), 1)
        sizes = values(self.export_bytes(packed[:-5000], status=3), 7, "mem.rss.anon")
        self.assertGreater(len(sizes), 1000)
        self.assertEqual(sizes, [s * 4096 for s in range(1, len(sizes) + 1)])

    def test_gzip_is_checked(self) -> None:
        for content in trace_text(*range(1, 9000)), tar_of(root(FakeProcess(7, anon_kb=8192))):
            expected = self.export_bytes(content)
            stored = gzip.compress(content, 0)
            halves = gzip.compress(content[:700]) + gzip.compress(content[700:])
            for whole in stored + bytes(9999), stored + b"\r\n", halves, gzip.compress(stored):
                self.assertEqual(self.export_bytes(whole), expected)
            for cause, broken in {
                "damaged: bad gzip data": stored.replace(b"8192", b"9192", 1),
                "cut short": stored[:-3],
            }.items():
                done = self.proctape("replay", "-", "-o", "-", input=broken, status=3)
                self.assertRegex(
                    done.stderr.decode(), f"\\Aproctape: standard input is {cause}\n\\Z"
                )

    def test_a_damaged_gzipped_file_costs_only_itself(self) -> None:
        members = root(FakeProcess(7), uptime_s=5)
        packed = gzip.compress(FakeProcess(8).status(), 0)
        for broken in packed[:-20], packed.replace(b"VmRSS", b"VmRSs"):
            archive = tar_of([("8/status.gz", broken), *members])
            self.assertEqual(
                self.export_bytes(archive, status=3), self.export_bytes(tar_of(members))
            )
            done = self.proctape("replay", "-", "-o", "-", input=archive, status=3)
            self.assertRegex(done.stderr, b"8/status.gz is (cut short|damaged)")

    def warnings_for(self, content: bytes) -> str:
        (self.scratch / "input").write_bytes(content)
        return self.proctape("replay", "input", "-q", "-o", "-").stderr.decode()

    def test_a_whole_last_line_needs_no_newline(self) -> None:
        for body, is_certain in {
            "rss_stat: member=1 size=8192B": True,
            "sched_process_free: comm=a pid=5 prio=120": True,
            "sched_waking: comm=a pid=5 prio=120 target_cpu=001": True,
            "oom_score_adj_update: pid=5 comm=a oom_score_adj=-900": True,
            "rss_stat_throttled: mm_id=9 curr=1 member=1 size=524288": False,
            "tracing_mark_write: B|5|frame 12": False,
            "tracing_mark_write: E|5": False,
        }.items():
            text = line("a", 5, 1, body).encode()
            self.assertEqual(self.warnings_for(text[:-1]).count("no newline"), not is_certain, body)
            self.assertEqual(self.export("input"), self.export_bytes(text))

    def test_no_cut_of_the_last_line_gives_a_false_number(self) -> None:
        def numbers(lines: list[Line]) -> list[object]:
            fields = [x for event in events(lines) for x in event["fields"].items()]
            return [x for x in fields if isinstance(x[1], int) or "|7" in x[1]]

        for body in (
            "rss_stat: member=1 size=40960B",
            "rss_stat_throttled: member=1 size=524288",
            "oom_score_adj_update: pid=5 comm=a oom_score_adj=1000",
            "sched_waking: comm=a pid=5 prio=120 target_cpu=012",
            "tracing_mark_write: C|5|queue|789",
            "novel: a=345",
        ):
            text = trace_text(1) + line("a", 5, 2, body).encode()
            true_numbers = numbers(self.export_bytes(text))
            for cut in range(2, 9):
                self.assertNotEqual(self.warnings_for(text[:-cut]), "", text[:-cut])
                for number in numbers(self.export("input")):
                    self.assertIn(number, true_numbers)

    def test_an_archive_that_starts_again_is_a_series(self) -> None:
        samples = [
            root(FakeProcess(7, anon_kb=1), FakeProcess(8), uptime_s=1),
            root(FakeProcess(7, anon_kb=2), FakeProcess(6), uptime_s=2),
            root(FakeProcess(7, anon_kb=3), uptime_s=3),
        ]
        expected = self.export_bytes(*map(tar_of, samples))
        self.assertEqual(values(expected, 7, "mem.rss.anon"), [1024, 2048, 3072])
        packed = [[(path + ".gz", gzip.compress(data)) for path, data in x] for x in samples]
        for i, sample in enumerate(samples):
            write_files(self.scratch / f"{i}/proc", dict(sample))
            command = ["tar", "-rf", "appended.tar", "--sort=name", "-C", str(i), "proc"]
            subprocess.run(command, cwd=self.scratch, check=True)
        for archive in (
            (self.scratch / "appended.tar").read_bytes(),
            b"".join(map(tar_of, samples)),
            b"".join(tar_of(sample, "gz") for sample in samples),
            b"".join(map(tar_of, packed)),
        ):
            self.assertEqual(self.warnings_for(archive), "")
            self.assertEqual(self.export("input"), expected)

    def test_any_other_repeated_path_is_told_and_the_last_stands(self) -> None:
        old, new = (root(FakeProcess(7, anon_kb=s), FakeProcess(8), uptime_s=5) for s in (1, 2))
        expected = self.export_bytes(tar_of(new))
        for members in old + new[1:], new[:3] + new[:1] + new[3:]:
            self.assertRegex(self.warnings_for(tar_of(members)), r"holds 7/\w+ more than once")
            self.assertEqual(self.export("input"), expected)

    def test_a_text_trace_is_found_under_its_usual_names(self) -> None:
        expected = self.export_bytes(trace_text(1, 2))
        for members in (
            [("trace.txt", trace_text(1, 2)), ("strace.txt", b"exit(0) = ?\n")],
            [("logs/boot.trace.gz", gzip.compress(trace_text(1, 2)))],
            [("atrace.txt", b"capturing trace... done\nTRACE:\n" + trace_text(1, 2))],
        ):
            self.assertEqual(self.warnings_for(zip_of(members)), "")
            self.assertEqual(self.export("input"), expected)
        both = tar_of([("a.trace", trace_text(2)), ("b.trace", trace_text(1))])
        self.assertEqual(values(self.export_bytes(both), 7, "mem.rss.anon"), [4096, 8192])

    def test_parts_that_are_not_read_are_named(self) -> None:
        members = under("proc/", root(FakeProcess(7)))
        self.assertEqual(self.warnings_for(tar_of(members)), "")
        after = under("proc.after/", root(FakeProcess(7)))
        self.assertIn("proc.after/ is not read", self.warnings_for(tar_of(members + after)))
        copies = [("trace", trace_text(1)), ("trace.txt", trace_text(1))]
        self.assertIn("trace.txt is not read", self.warnings_for(tar_of(copies)))
        self.assertEqual(len(events(self.export("input"))), 1)
        self.assert_refused(zip_of([("events.txt", trace_text(1))]), "must be called trace")

    def test_an_sos_report(self) -> None:
        process = FakeProcess(7, anon_kb=11)
        files = {
            "version.txt": b"sos report: 4.12.0\n",
            "proc/7/status": process.status(),
            "proc/7/oom_score_adj": b"5\n",
            "proc/meminfo": b"MemTotal: 4 kB\n",
            "proc/driver/nvidia/version": b"NVRM\n",
            "sos_commands/host/uptime": b" 10:00:00 up 3 days,  1 user\n",
            "sys/devices/system/node/node0/meminfo": b"Node 0 MemTotal: 2 kB\n",
            "sys/kernel/debug/tracing/trace": trace_text(),
            "sys/kernel/debug/tracing/saved_cmdlines": b"7 other\n",
            "sys/module/zfs/version": b"2.1\n",
        }
        self.assertEqual(self.warnings_for(tar_of(under("sos-1/", list(files.items())), "xz")), "")
        lines = self.export("input")
        self.assertEqual({x["ts_ns"] for x in lines}, {DATE_S * 10**9})
        self.assertEqual(values(lines, 7, "mem.rss.anon"), [11 * 1024])
        self.assertEqual(values(lines, 7, "oom_score_adj"), [5])

    def test_unsupported_formats_are_named(self) -> None:
        latency = b"# tracer: nop\n#\n  sh-7    0d..1  123us+: sched_switch: x\n"
        self.assert_refused(latency, "latency format")
        archive = bytearray(zip_of(root(FakeProcess(7))))
        archive[6] |= 1  # the first member's flag for encryption
        self.assert_refused(bytes(archive), "is encrypted")

    def test_each_bad_input_gets_one_message(self) -> None:
        members = root(FakeProcess(7))
        self.assert_refused(b"", "is empty")
        self.assert_refused(tar_of([]), "is empty")
        self.assert_refused(b"\xff\xd8\xff\xe0\0\x10JFIF" + bytes(range(256)) * 9, "is not a")
        self.assert_refused(
            self.proctape("replay", "-", "-o", "-", input=tar_of(members)).stdout, "is not a"
        )
        self.assert_refused(tar_of([("notes.txt", b"x"), ("trace", b"x\n")]), "holds no")
        self.assert_refused(tar_of([(path, b"") for path, _ in members]), "empty files.*capture")
        self.assert_refused(tar_of(members, "xz")[:80], "cut short")
        self.assert_refused(tar_of(members, "bz2")[:40] + b"x" * 999, "(damaged|cut short)")
        self.assert_refused(trace_text(), "no events")
        self.assert_refused(trace_text(1).decode().encode("utf-16"), "UTF-16")
        self.assert_refused(tar_of([("per_cpu/cpu0/trace_pipe_raw", b"x")]), "header_page")
        done = self.proctape("replay", "absent", "-o", "-", status=3)
        self.assertIn(b"absent: No such file", done.stderr)

    def test_an_oversized_file_is_refused_from_its_header(self) -> None:
        header = tarfile.TarInfo("proc/7/status")
        header.size = 4 << 30
        self.assert_refused(header.tobuf(), "proc/7/status is larger than the limit of 4")
        write_files(self.scratch, {"proc/7/status": b""})
        os.truncate(self.scratch / "proc/7/status", header.size)
        done = self.proctape("replay", "proc", "-o", "-", status=3)
        self.assertIn(b"proc/7/status is larger", done.stderr)

    def test_no_file_of_an_input_folder_is_overwritten(self) -> None:
        write_files(self.scratch / "in", {"trace": trace_text(1), "old.pftrace": b"old"})
        done = self.proctape("replay", "in/", "-o", "./in/trace", status=2)
        self.assertIn(b"never overwritten", done.stderr)
        self.assertEqual((self.scratch / "in/trace").read_bytes(), trace_text(1))
        self.proctape("replay", "in", "-o", "in/old.pftrace")

    def test_no_program_is_started(self) -> None:
        for name in "lzop", "lrzip", "grzip", "lz4":
            write_files(self.scratch, {name: b"#!/bin/sh\n: > started\n"})
            (self.scratch / name).chmod(0o755)
        environment = {**os.environ, "PATH": str(self.scratch)}
        for magic in b"\x89LZO\0\r\n\x1a\n", b"LRZI\0\6", b"GRZipII\0\2\4:)", b'\4"M\x18d@\xa7':
            self.proctape(
                "replay", "-", "-o", "-", input=magic + b"x" * 99, env=environment, status=3
            )
        self.assertFalse((self.scratch / "started").exists())

    def test_a_large_archive_leaves_nothing_in_the_temporary_folder(self) -> None:
        archive = tar_of(
            root(*[FakeProcess(pid, arguments=[b"x" * 99999]) for pid in range(1, 30)])
        )
        command = ["replay", "-", "-o", "-"]
        environment = {**os.environ, "TMPDIR": str(self.scratch / "spool")}
        done = self.proctape(*command, input=archive, env=environment, status=3)
        self.assertIn(b"set TMPDIR", done.stderr)
        (self.scratch / "spool").mkdir()
        done = self.proctape(*command, input=archive, env=environment)
        self.assertEqual(done.stdout.count(b"x" * 99999), 29)
        self.assertEqual(list((self.scratch / "spool").iterdir()), [])
