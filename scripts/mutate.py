"""Flips operators in the current folder's source, one at a time, and counts those that tests catch.

Run it through ./dev mutate, which gives it a copy to change.
"""
import argparse
import json
import random
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

FOLDERS = ["parsers", "engine", "history", "snapshot"]
FLIPS = {
    "<": "<=",
    "<=": "<",
    ">": ">=",
    ">=": ">",
    "==": "!=",
    "!=": "==",
    "&&": "||",
    "||": "&&",
    "+": "-",
    "-": "+",
}
LEAST_PERCENT_CAUGHT = 90
# A flip can make a loop endless. A test has hung once it takes this many times its usual time.
HANG_FACTOR = 10
LEAST_HANG_S = 10

# The formatter puts spaces around binary operators alone. The rest is matched to pass over it.
TOKEN = re.compile(
    r"""//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|^\#[^\n]*|assert\([^;]*;"""
    r"|(?<= )(?P<operator>" + "|".join(map(re.escape, FLIPS)) + r")(?=\s)",
    re.S | re.M,
)


@dataclass
class Flip:
    path: Path
    offset: int
    operator: str

    def applied_to(self, text: str) -> str:
        before, after = text[: self.offset], text[self.offset :]
        return before + after.replace(self.operator, FLIPS[self.operator], 1)

    def describe(self, text: str) -> str:
        line = text.count("\n", 0, self.offset)
        flipped = self.applied_to(text).split("\n")[line].strip()
        return f"{self.path}:{line + 1}: {self.operator} to {FLIPS[self.operator]} in: {flipped}"


@dataclass
class Test:
    name: str
    seconds: float
    limit_s: float


def possible_flips(folders: list[str]) -> list[Flip]:
    return [
        Flip(path, match.start(), match["operator"])
        for folder in folders
        for path in sorted(Path(folder).rglob("*.c"))
        for match in TOKEN.finditer(path.read_text())
        if match["operator"]
    ]


def succeeds(*command: str) -> bool:
    return subprocess.run(command, capture_output=True).returncode == 0


def time_tests(build: str) -> list[Test]:
    """The tests of the unchanged source, quickest first."""
    if not succeeds("meson", "test", "-C", build):
        sys.exit(f"the unchanged source fails; see {Path(build).resolve()}/meson-logs/testlog.txt")
    listed = json.loads(Path(build, "meson-info/intro-tests.json").read_text())
    limits = {test["name"]: test["timeout"] for test in listed}
    tests = []
    for line in Path(build, "meson-logs/testlog.json").read_text().splitlines():
        result = json.loads(line)
        name = result["name"].split(" / ")[-1]
        tests.append(Test(name, result["duration"], limits[name]))
    return sorted(tests, key=lambda test: test.seconds)


def first_failure(build: str, tests: list[Test]) -> str | None:
    for test in tests:
        scale = max(LEAST_HANG_S, test.seconds * HANG_FACTOR) / test.limit_s
        command = ["meson", "test", "-C", build, "--no-rebuild", "-t", str(scale), test.name]
        # Twice, so that a test which fails by chance is no catch.
        if not succeeds(*command) and not succeeds(*command):
            return test.name
    return None


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev mutate", description=__doc__)
    parser.add_argument("build", help=argparse.SUPPRESS)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("folders", nargs="*", default=FOLDERS)
    options = parser.parse_intermixed_args()

    flips = possible_flips(options.folders)
    random.Random(options.seed).shuffle(flips)
    tests = time_tests(options.build)
    tried = caught = 0
    for flip in flips:
        text = flip.path.read_text()
        try:
            flip.path.write_text(flip.applied_to(text))
            if not succeeds("ninja", "-C", options.build):
                continue
            catcher = first_failure(options.build, tests)
        finally:
            flip.path.write_text(text)
        print(f"caught by {catcher}" if catcher else "SURVIVED", flip.describe(text), flush=True)
        tried += 1
        caught += catcher is not None
        if tried == options.count:
            break
    print(f"{caught} of {tried} flips caught, with seed {options.seed}")
    return int(tried == 0 or 100 * caught < LEAST_PERCENT_CAUGHT * tried)


if __name__ == "__main__":
    sys.exit(main())
