import json

from support.fake_history import Sample, named, smaps, with_watermark, write_history
from support.fake_proc import write_proc
from support.fake_tracefs import line
from support.program import ProgramTest


def server_sample(i: int) -> Sample:
    """Sample `i` of 11, a second apart."""
    server = named(1, "server-a", anon_kb=10240 + 1024 * i, utime_ticks=5000 + 20 * i)
    server.threads, server.swap_kb = (9, 2048) if i == 4 else (2, 0)
    server.extra["smaps_rollup"] = smaps({b"[rollup]": 8192 if i == 6 else 4096})
    spiky = with_watermark(named(2, "server-b"), 1200 if i < 3 else 300 * 1024)
    links = {f"1/fd/{fd}": "/dev/null" for fd in range(20 if i == 5 else 3)}
    return Sample([server, spiky], links=links)


class CheckTest(ProgramTest):
    def check(self, status: int, *budgets: str) -> str:
        options = [word for budget in budgets for word in ("--budget", budget)]
        done = self.proctape("check", "in.tar", *options, status=status)
        return (done.stdout + done.stderr).decode()

    def write(self, *samples: Sample) -> None:
        write_history(self.scratch / "in.tar", samples, interval_s=1)

    def test_each_metric_at_its_limit_and_just_over(self) -> None:
        self.write(*map(server_sample, range(11)))
        for budget, kept, broken, message in [
            ("server*:rss", "300M", "307199k", "300.0 MiB in server-b (pid 2) at 3.0 s, between"),
            ("server-a:pss", "8M", "8191k", "8.0 MiB in server-a (pid 1) at 6.0 s"),
            ("server*:swap", "2M", "1M", "2.0 MiB in server-a (pid 1) at 4.0 s"),
            ("server-a:fds", "20", "19", "20 in server-a (pid 1) at 5.0 s"),
            ("server*:threads", "9", "8", "9 in server-a (pid 1) at 4.0 s"),
            ("server*:cpu", "2s", "1990ms", "2.0 s in server-a (pid 1) at 10.0 s"),
            ("server*:cpu", "20%", "19%", "20.0% in server-a"),
            ("server*:cpu", "20.1%", "19.9%", "over by 0.1%"),
            ("server*:growth", "61M/min", "1000k/s", "1.0 MiB/s in server-a"),
        ]:
            with self.subTest(budget):
                self.assertIn(f"ok      {budget}<={kept}", self.check(0, f"{budget}<={kept}"))
                self.assertIn(message, self.check(1, f"{budget}<={broken}"))

    def test_what_cannot_be_checked_is_no_pass(self) -> None:
        self.write(*map(server_sample, range(3)))
        self.assertIn(
            "matches 'sever*'; the largest is named 'server-a'", self.check(2, "sever*:rss<=1G")
        )
        self.assertIn("record with --pss", self.check(2, "server-b:pss<=1G"))
        self.assertIn("not recorded for server-b", self.check(2, "server*:fds<=100"))
        self.assertIn("not recorded for 1 more", self.check(0, "*:fds<=100"))
        self.assertIn("BROKEN", self.check(2, "*:rss<=1k", "sever*:rss<=1G"))

        self.write(Sample([named(1, "app")], has_machine=False))
        for metric in "pss", "fds", "cpu", "growth", "kills":
            self.assertIn(f"{metric} not recorded", self.check(2, f"*:{metric}<=0"))

    def test_kills_that_only_the_machine_counted(self) -> None:
        safe = named(1, "safe")
        before = Sample([safe, named(2, "hog", anon_kb=1900000), named(3, "bystander")])
        self.write(before, before)
        self.check(0, "*:kills<=0", "hog:kills<=0")

        self.write(before, before, Sample([safe], oom_kills=1))
        self.check(0, "safe:kills<=0", "*:kills<=1")
        self.assertIn("killed hog (pid 2) at 2.0 s, the likely", self.check(1, "hog:kills<=0"))
        self.assertIn("--ftrace memory", self.check(2, "bystander:kills<=0"))

        self.write(Sample([safe]), Sample([safe], oom_kills=1))
        self.assertIn("killed an unknown process at 1.0 s", self.check(1, "*:kills<=0"))
        self.check(2, "safe:kills<=0")  # the victim may be another of that name

    def test_a_victim_may_take_seconds_to_die(self) -> None:
        both = [named(1, "safe"), named(2, "hog", anon_kb=1900000)]
        self.write(Sample(both), *[Sample(both, oom_kills=1)] * 4, Sample(both[:1], oom_kills=1))
        self.assertIn("killed hog (pid 2) at 1.0 s", self.check(1, "hog:kills<=0"))

    def test_a_low_memory_kill_in_a_text_trace(self) -> None:
        events = [
            ("safe", 5, 1.0, "rss_stat: mm_id=1 curr=1 member=1 size=1048576B"),
            ("app", 8, 2.0, "rss_stat: mm_id=2 curr=1 member=1 size=52428800B"),
            ("kswapd0", 3, 4.0, "lowmemory_kill: app (8), page cache 1kB (limit 2kB), free -3Kb"),
        ]
        (self.scratch / "trace").write_text("".join(line(*event) for event in events))
        (kill,) = json.loads(self.proctape("report", "trace", "--json").stdout)["kills"]
        self.assertEqual(
            [kill[key] for key in ("killer", "pid", "name", "size_kb", "at_s", "traced")],
            ["low_memory", 8, "app", 51200, 3, True],
        )
        text = self.proctape("report", "trace").stdout.decode()
        self.assertRegex(text, r"app +8 +50.0 MiB +3.0 s +low_memory")
        done = self.proctape("check", "trace", "--budget", "app:kills<=0", status=1)
        self.assertIn(b"killed app (pid 8) at 3.0 s", done.stdout)
        self.proctape("check", "trace", "--budget", "safe:kills<=0")

    def test_a_name_that_matched_nothing_is_not_called_a_missing_option(self) -> None:
        write_proc(self.scratch / "proc", [named(1, "python3", "server.py")])
        options = ["--proc-root", "proc", "--count", 1, "--maps", "server", "--pss", "db,\x1b[2J"]
        self.proctape("record", *options, "-s", "in.tar")
        text = self.proctape("report", "in.tar").stdout.decode()
        self.assertIn("--maps server matched no process.", text)
        self.assertIn("--pss db,... matched no process.", text)
        self.assertIn("Not recorded: descriptors (--fds).", text)

    def test_an_abbreviated_option_is_refused_and_spelled_out(self) -> None:
        self.write(Sample([named(1, "app")]))
        for words in ["--bud", "*:rss<=1G"], ["--bud=*:rss<=1G"]:
            done = self.proctape("check", "in.tar", *words, status=2)
            self.assertIn(b"did you mean --budget?", done.stderr)
        self.proctape("check", "in.tar", "--budget=*:rss<=1G", "-qb", "*:rss<=1G", "--quiet")

    def test_wrong_budgets_are_refused_before_the_input_is_read(self) -> None:
        self.assertIn("no --budget", self.check(2))
        self.assertIn("such as 200M", self.check(2, "app:rss<=lots"))
