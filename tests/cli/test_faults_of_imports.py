"""Each call fails in turn while a log is read twice, and a saved trace taken out of an archive."""

import gzip
import json

from support.archives import tar_of
from support.fake_tracefs import line
from support.faults import FaultyProgram
from support.log_test import LogTest
from support.made_logs import oom_report, prefixed, ps_aux

KILL = prefixed("[Sun Mar  1 10:00:30 2026] ", oom_report(31, "hog"))


class Imports(LogTest):
    def sweep(self, content: bytes) -> None:
        program = FaultyProgram(self, "replay", self.write(content), "--format=json", "-q")
        clean = program.run()
        self.assertEqual((clean.status, clean.errors), (0, []))
        self.assertIn(b'"type":"kill"', clean.stdout)
        self.assertIn(b'"pid":7,', clean.stdout)
        for outcome in program.sweep():
            if outcome.status == 0 and not outcome.warns_beyond(clean):
                self.assertEqual(outcome.stdout, clean.stdout, outcome)

    def test_a_log_of_tables_and_kills(self) -> None:
        sample = "Sun Mar  1 10:00:00 UTC 2026\n" + ps_aux((7, 100, "app"))
        self.sweep(gzip.compress((sample + ("-" * 999 + "\n") * 200 + KILL).encode()))

    def test_a_trace_and_a_log_in_an_archive(self) -> None:
        trace = json.dumps(
            {"systemTraceEvents": line("app", 7, 1, "rss_stat: member=1 size=4096B")}
        )
        self.sweep(tar_of([("a.json", trace.encode()), ("oom.log", KILL.encode())]))
