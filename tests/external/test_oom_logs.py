"""Public OOM logs against their model-labelled answers."""

import gzip
import json

from external.tools import SAMPLES, ExternalTest

LOGS = SAMPLES / "public/oom-logs"


class OomLogsTest(ExternalTest):
    def test_each_log_gives_its_kills_and_its_task_table(self) -> None:
        answers = json.loads((LOGS / "expected.json").read_text())
        self.assertGreaterEqual(len(answers), 11)
        for name, expected in answers.items():
            text = (LOGS / name).read_bytes()
            for content in text, gzip.compress(text.replace(b"\n", b"\r\n")):
                with self.subTest(name):
                    done = self.proctape("report", "-", "--json", input=content)
                    report = json.loads(done.stdout)
                    fields = "pid", "name", "cgroup", "limit_kb", "anon_kb"
                    kills = [{field: x[field] for field in fields} for x in report["kills"]]
                    self.assertEqual(kills, expected["kills"])
                    self.assertEqual(len(report["processes"]), expected["processes"])
                    largest = max(report["processes"], key=lambda x: x["peak_rss_kb"])
                    self.assertEqual(largest["name"], expected["largest"])

    def test_their_traces_load_in_perfetto(self) -> None:
        for name in "shirnia-two-kills.log", "oomanalyser-proxmox-cgroup-oom.log":
            self.proctape("replay", LOGS / name, "-o", name)
            self.assert_imports_cleanly(name)
