"""The answers for real kernels' files, against what their workload is known to have done."""

import json

from external.tools import SAMPLES, ExternalTest


class KernelReportTest(ExternalTest):
    def test_the_victim_and_the_peak_between_samples(self) -> None:
        kernels = sorted(path.parent for path in SAMPLES.glob("kernels/*/proc.tar.gz"))
        self.assertTrue(kernels)
        for kernel in kernels:
            for names in ["tracing"], ["tracing/trace.gz"], ["proc.tar.gz", "tracing"]:
                inputs = [kernel / name for name in names]
                with self.subTest(inputs):
                    report = json.loads(self.proctape("report", *inputs, "--json").stdout)
                    kill, signalled = report["kills"]
                    # The shell ends it with kill -9, after it has renamed itself.
                    self.assertEqual(
                        (signalled["name"], signalled["killer"]), ("ns-init", "signal")
                    )
                    self.assertEqual((kill["name"], kill["traced"]), ("oom-victim", True))
                    self.assertAlmostEqual(kill["size_kb"], 1300, delta=500)
                    self.assertEqual(kill["holders"][0]["name"], "memory")
                    self.assertEqual(report["recording"]["leak_count"], 0)
                    # It touched 13 MiB, and had freed 6 by the time /proc was copied.
                    self.proctape("check", *inputs, "-b", "memory:rss<=14M")
                    self.proctape("check", *inputs, "-b", "memory:rss<=12M", status=1)
