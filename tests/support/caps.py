"""Runs programs under a cap on memory and CPU time, so that growing without bound fails a test."""

import os
import resource
import subprocess
from pathlib import Path
from typing import Any

from support.program import PROCTAPE, ProgramTest

CAP_CPU_S = 30
HAS_ADDRESS_SANITIZER = b"__asan_init" in Path(PROCTAPE).read_bytes()


class CappedTest(ProgramTest):
    cap_mib = 512

    def caps(self) -> dict[str, Any]:
        """Options for subprocess.run. The sanitizer maps terabytes, so it is left to count RSS."""

        def set_limits() -> None:
            resource.setrlimit(resource.RLIMIT_CPU, (CAP_CPU_S, CAP_CPU_S))
            if not HAS_ADDRESS_SANITIZER:
                resource.setrlimit(resource.RLIMIT_AS, (self.cap_mib << 20, self.cap_mib << 20))

        options = f"hard_rss_limit_mb={self.cap_mib}:max_allocation_size_mb={self.cap_mib}"
        options += ":quarantine_size_mb=16:" + os.environ.get("ASAN_OPTIONS", "")
        return {"preexec_fn": set_limits, "env": {**os.environ, "ASAN_OPTIONS": options}}

    def run_capped(
        self, *command: object, input: bytes = b""
    ) -> subprocess.CompletedProcess[bytes]:
        words = list(map(str, command))
        return subprocess.run(
            words, cwd=self.scratch, input=input, capture_output=True, **self.caps()
        )

    def proctape(self, *arguments: object, **options: Any) -> subprocess.CompletedProcess[bytes]:
        return super().proctape(*arguments, **self.caps(), **options)
