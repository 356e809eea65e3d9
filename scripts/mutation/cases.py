"""The test suite as single cases, each of which can be run alone and within limits."""
import contextlib
import hashlib
import importlib
import json
import os
import pwd
import re
import resource
import select
import signal
import sys
import tempfile
import unittest
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

SLOW_SUITES = re.compile(r"faults.*|limits|packaging|capture_script")
SANITIZER_OPTIONS = {
    "ASAN_OPTIONS": "symbolize=0:hard_rss_limit_mb=2048",
    "UBSAN_OPTIONS": "symbolize=0",
}
MOST_FILE_BYTES = 1 << 30
MOST_WAITING_S = 120


@dataclass
class Case:
    name: str
    digest: str  # of the test's source
    program: str  # that the flips are linked into
    environment: dict[str, str]
    command: list[str] | None = None
    python_test: unittest.TestCase | None = None


@dataclass
class Outcome:
    passed: bool
    failed: bool  # neither, if it was still waiting: that may be a busy machine
    cpu_s: float


def digest_of(*paths: str) -> str:
    return hashlib.sha256(b"".join(Path(path).read_bytes() for path in paths)).hexdigest()


def flattened(suite: unittest.TestSuite) -> Iterator[unittest.TestCase]:
    for test in suite:
        yield from flattened(test) if isinstance(test, unittest.TestSuite) else [test]


def python_cases(test: dict[str, Any]) -> Iterator[Case]:
    """Imported here once, since that takes longer than most cases do."""
    os.environ.update(test["env"])
    if test["workdir"] not in sys.path:
        sys.path.insert(0, test["workdir"])
    module = importlib.import_module(test["cmd"][-1])
    digest = digest_of(str(module.__file__))
    for case in flattened(unittest.defaultTestLoader.loadTestsFromModule(module)):
        yield Case(case.id(), digest, test["env"]["PROCTAPE"], {}, python_test=case)


def compiled_cases(test: dict[str, Any], sources: list[str]) -> Iterator[Case]:
    scenes = [x for x in test["cmd"] if x.endswith(".scene")]
    digest = digest_of(*sources, *scenes)
    pattern = r"(?m)^= (.*)" if scenes else r"cmocka_unit_test\w*\(\s*(\w+)"
    names = re.findall(pattern, Path((scenes or sources)[0]).read_text())
    for name in names or ["*"]:
        environment = test["env"] | {"PROCTAPE_TEST_CASE": name}
        yield Case(f"{test['name']}.{name}", digest, test["cmd"][0], environment, test["cmd"])


def list_cases(build: Path) -> list[Case]:
    targets = json.loads((build / "meson-info/intro-targets.json").read_text())
    parts = {target["filename"][0]: target["target_sources"] for target in targets}
    cases: list[Case] = []
    for test in json.loads((build / "meson-info/intro-tests.json").read_text()):
        if SLOW_SUITES.fullmatch(test["name"]):
            continue
        if "unittest" in test["cmd"]:
            cases += python_cases(test)
        else:
            cases += compiled_cases(test, parts[test["cmd"][0]][0]["sources"])
    return cases


def confine(scratch: str, most_cpu_s: int) -> None:
    """A flipped program may loop, or write or remove the wrong file. So it is never root."""
    os.setsid()
    if os.getuid() == 0:
        nobody = pwd.getpwnam("nobody")
        os.chown(scratch, nobody.pw_uid, nobody.pw_gid)
        os.setgroups([])
        os.setgid(nobody.pw_gid)
        os.setuid(nobody.pw_uid)
    os.chdir(scratch)
    os.environ.update(HOME=scratch, TMPDIR=scratch)
    tempfile.tempdir = scratch
    resource.setrlimit(resource.RLIMIT_CPU, (most_cpu_s, most_cpu_s))
    resource.setrlimit(resource.RLIMIT_FSIZE, (MOST_FILE_BYTES, MOST_FILE_BYTES))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    for fd in range(3):
        os.dup2(os.open(os.devnull, os.O_RDWR), fd)


def become(case: Case, environment: dict[str, str], scratch: str, most_cpu_s: int) -> NoReturn:
    status = 1
    try:
        confine(scratch, most_cpu_s)
        os.environ.update(SANITIZER_OPTIONS | case.environment | environment)
        if case.command:
            os.execv(case.command[0], case.command)
        assert case.python_test
        result = unittest.TestResult()
        result.failfast = True
        unittest.TestSuite([case.python_test]).run(result)
        status = int(not result.wasSuccessful())
    finally:
        os._exit(status)


def run(case: Case, environment: dict[str, str], most_cpu_s: int) -> Outcome:
    with tempfile.TemporaryDirectory(prefix="flip-", ignore_cleanup_errors=True) as scratch:
        pid = os.fork()
        if pid == 0:
            become(case, environment, scratch, most_cpu_s)
        handle = os.pidfd_open(pid)
        try:
            has_ended = bool(select.select([handle], [], [], MOST_WAITING_S)[0])
        finally:
            os.close(handle)
            with contextlib.suppress(ProcessLookupError):
                os.killpg(pid, signal.SIGKILL)
        _, status, usage = os.wait4(pid, 0)
    return Outcome(status == 0, has_ended and status != 0, usage.ru_utime + usage.ru_stime)
