"""Flips operators in a copy of the source, one at a time, and counts those that tests catch."""
import argparse
import json
import os
import random
import shlex
import subprocess
import sys
from pathlib import Path

from mutation.cases import Case, list_cases
from mutation.flips import Flip, Source
from mutation.survey import survey
from mutation.trials import Trials, build_programs

FOLDERS = "parsers engine history report/findings snapshot frame archive import".split()
LEAST_PERCENT_CAUGHT = 90
COPY = Path("build/mutate")
BUILD = Path("build/switched")
OPTIONS = ["-Dtests=enabled", "-Db_sanitize=address,undefined", "-Db_lundef=false"]
OPTIONS += ["-Doptimization=0", "-Ddebug=false", "-Dc_args=-fno-sanitize-recover=all"]


def enter_copy() -> dict[Path, Source]:
    """Unchanged files keep their dates, so a second run builds little."""
    paths = sorted(path for folder in FOLDERS for path in Path(folder).rglob("*.c"))
    sources = {path: Source(path, path.read_text()) for path in paths}
    left_out = [f"--exclude=/{name}" for name in ["build", "dist", ".git", *sources]]
    COPY.mkdir(parents=True, exist_ok=True)
    subprocess.run(["rsync", "-rlp", "--checksum", "--delete", *left_out, ".", COPY], check=True)
    os.chdir(COPY)
    for path, source in sources.items():
        if not path.exists() or path.read_text() != source.rewritten:
            path.write_text(source.rewritten)
    return sources


def configure() -> list[Case]:
    # Meson lists the tests in tests/cli/ only when it configures.
    again = ["--reconfigure"] if (BUILD / "build.ninja").exists() else []
    command = ["meson", "setup", *again, str(BUILD), *OPTIONS]
    tools = {"CC": "ccache gcc", "CC_LD": "mold"}
    subprocess.run(command, env=os.environ | tools, stdout=subprocess.DEVNULL, check=True)
    return list_cases(BUILD)


def compiles(flip: Flip, source: Source) -> bool:
    if flip.operator not in ("+", "-"):
        return True
    entries = json.loads((BUILD / "compile_commands.json").read_text())
    words = shlex.split(next(x for x in entries if x["file"] == f"../../{flip.path}")["command"])
    command = ["gcc", "-fsyntax-only", *(x for x in words if x[:2] in ("-I", "-D")), "-xc", "-"]
    text = flip.applied_to(source.text).encode()
    return subprocess.run(command, input=text, cwd=BUILD, capture_output=True).returncode == 0


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev mutate", description=__doc__)
    add = parser.add_argument
    add("--seed", type=int, default=1)
    add("--count", type=int, default=100)
    add("--only", type=int, action="append", metavar="ID", help="try this flip; may be repeated")
    add("--seconds", type=float, default=30, help="the CPU time after which a flip has survived")
    add("--reuse", action="store_true", help="keep what is known of the reach of unchanged tests")
    add("paths", nargs="*", default=FOLDERS, help="files or folders within the default ones")
    return parser.parse_intermixed_args()


def main() -> int:
    options = parse_options()
    sources = enter_copy()
    cases = configure()
    build_programs(BUILD)
    trials = Trials(BUILD, cases, survey(cases, BUILD / "survey.pickle", options.reuse))

    chosen = [x for x in sources if any(map(x.is_relative_to, options.paths))]
    flips = [flip for path in chosen for flip in sources[path].flips]
    random.Random(options.seed).shuffle(flips)
    tried = caught = 0
    for flip in flips:
        if options.only and flip.id not in options.only or not compiles(flip, sources[flip.path]):
            continue
        case = trials.catcher(flip, sources[flip.path], options.seconds)
        print(f"caught   {flip}  ({case.name})" if case else f"SURVIVED {flip}", flush=True)
        tried += 1
        caught += case is not None
        if tried == options.count:
            break
    print(f"{caught} of {tried} flips caught, of {len(flips)}, with seed {options.seed}")
    return int(tried == 0 or 100 * caught < LEAST_PERCENT_CAUGHT * tried)


if __name__ == "__main__":
    sys.exit(main())
