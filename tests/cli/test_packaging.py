"""What is installed beside the program: the libraries, the header, the manual page, the bash
completion and the systemd unit."""

import os
import re
import shlex
import shutil
import signal
import subprocess
import time
from pathlib import Path

from support.program import BUILD, PROCTAPE, TESTS, ProgramTest

SOURCE = TESTS.parent
HEADER = SOURCE / "include/proctape/proctape.h"


class ToolTest(ProgramTest):
    def tool(self, *command: object, **environment: str) -> str:
        """The output of a tool that must succeed without a complaint."""
        if not shutil.which(str(command[0])):
            self.skipTest(f"{command[0]} is not installed")
        done = subprocess.run(
            list(map(str, command)),
            cwd=self.scratch,
            env=os.environ | environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return done.stdout

    def commands(self) -> dict[str, str]:
        """The help of each command that cli/command.h declares."""
        header = (SOURCE / "cli/command.h").read_text()
        names = re.findall(r"extern const struct command (\w+)_command;", header)
        self.assertIn("record", names)
        return {name: self.tool(PROCTAPE, name, "--help") for name in names}


class Library(ToolTest):
    def setUp(self) -> None:
        super().setUp()
        self.listed = set(re.findall(r"(proctape_\w+);", (SOURCE / "lib/proctape.map").read_text()))

    def symbols(self, *arguments: object) -> list[tuple[str, str]]:
        lines = self.tool("nm", "--defined-only", "--portability", *arguments).splitlines()
        return [(line.split()[0], line.split()[1]) for line in lines if not line.endswith(":")]

    def test_the_header_declares_the_listed_functions(self) -> None:
        self.assertEqual(set(re.findall(r"\b(proctape_\w+)\(", HEADER.read_text())), self.listed)

    def test_the_shared_library_exports_them_with_a_version_and_nothing_else(self) -> None:
        symbols = self.symbols("--dynamic", BUILD / "lib/libproctape.so.0")
        exported = {name.split("@@PROCTAPE_")[0] for name, kind in symbols if kind != "A"}
        self.assertEqual(exported, self.listed)
        self.assertFalse(self.listed & {name for name, _ in symbols})

    def test_the_static_library_keeps_its_other_names_local(self) -> None:
        archive = BUILD / "lib/libproctape.a"
        self.assertEqual({name for name, _ in self.symbols("--extern-only", archive)}, self.listed)
        self.assertLessEqual(
            {("buffer_append", "t"), ("stat_parse", "t")}, {*self.symbols(archive)}
        )

    def test_the_header_is_strict_c99_and_cplusplus(self) -> None:
        source = self.scratch / "user.c"
        source.write_text(
            f'#include "{HEADER}"\n#include "{HEADER}"\n'
            "int main(void) { return !proctape_version(); }\n"
        )
        for compiler, standard in ("cc", "c99"), ("c++", "c++98"), ("c++", "c++20"):
            strict = f"-std={standard}", "-pedantic-errors", "-Wall", "-Wextra", "-Wshadow"
            self.tool(compiler, *strict, "-c", source)
            self.assertRegex(self.tool("nm", "-u", "user.o"), r"(?m)U proctape_version$")


class Manual(ToolTest):
    def test_it_formats_cleanly_and_says_all_that_help_does(self) -> None:
        source = BUILD / "packaging/proctape.1"
        page = self.tool("man", "--warnings=w", "-l", source, MANWIDTH="80", LC_ALL="C.UTF-8")
        self.assertIn(self.tool(PROCTAPE, "--version").strip(), page)
        for name, help_text in self.commands().items():
            section = re.split(r"\n {0,3}\S", page.split(f"\n   {name}\n")[1])[0]
            for line in help_text.replace("Usage:", "").replace("Options:", "").splitlines():
                self.assertIn("".join(line.split()), "".join(section.split()))


class Completion(ToolTest):
    def complete(self, *words: str) -> list[str]:
        """What is offered for the last word; a request to readline shows as <option>."""
        script = """
            . "$0"
            compopt() { echo "<$2>"; }
            COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
            "$(complete -p proctape | cut -d' ' -f3)" "$1" "${@: -1}" "${@: -2:1}"
            printf '%s\\n' "${COMPREPLY[@]}"
        """
        source = SOURCE / "packaging/proctape.bash"
        return self.tool("bash", "-c", script, source, PROCTAPE, *words).split()

    def test_every_command_and_option(self) -> None:
        commands = self.commands()
        self.assertCountEqual(self.complete(""), commands)
        self.assertCountEqual(self.complete("help", ""), commands)
        self.assertEqual(self.complete("--v"), ["--version"])
        for name, help_text in commands.items():
            table = help_text.split("Options:\n")[1].split("\n\n")[0]
            options = re.findall(r"(?m)^ +(?:-\w, )?(--\S+)", table)
            self.assertEqual(self.complete(name, "--"), options)
        self.assertEqual(self.complete("record", "--exact", "--dur"), ["--duration"])
        self.assertEqual(self.complete("mistyped", "--"), [])

    def test_formats_and_kinds_are_the_programs(self) -> None:
        stated = re.findall(r"--format FORMAT +([^(\n]*)", self.commands()["replay"])[0]
        self.assertEqual(
            self.complete("replay", "--format", ""), re.split(", | or ", stated.strip())
        )
        self.assertEqual(self.complete("replay", "--format", "=", "c"), ["csv"])
        self.assertCountEqual(self.complete("parse", "stat"), ["stat", "statm", "stats", "status"])
        kinds = self.complete("parse", "")
        refusal = self.proctape("parse", "", "-", status=2).stderr.decode()
        self.assertEqual(kinds, re.findall(r"kinds are (.*) \(", refusal)[0].split(", "))

    def test_values(self) -> None:
        for words in ("record", "-s"), ("replay",), ("parse", "stat"), ("record", "--", "ls"):
            self.assertEqual(self.complete(*words, ""), ["<default>"])
        self.assertEqual(self.complete("extract", "-C", ""), ["<dirnames>"])
        self.assertEqual(self.complete("record", "--count", ""), [])
        self.assertIn(str(os.getpid()), self.complete("record", "--pid", ""))
        self.assertIn("bash", self.complete("record", "--name", "ba"))
        self.assertIn("apps", self.complete("record", "--pss", "a"))
        self.assertIn("sleep", self.complete("record", "--", "slee"))
        self.assertIn("sleep", self.complete("exec", "run.tar", "--at", "0", "--", "slee"))
        self.assertEqual(self.complete("report", "--from", "k"), ["kill"])


class Unit(ToolTest):
    def setUp(self) -> None:
        super().setUp()
        text = (BUILD / "packaging/proctape.service").read_text()
        self.unit, count = re.subn(r'(?<=ExecStart=")/.*proctape(?=")', lambda _: PROCTAPE, text)
        self.assertEqual(count, 1)

    def test_systemd_accepts_it(self) -> None:
        (self.scratch / "proctape.service").write_text(self.unit)
        self.tool("systemd-analyze", "verify", "--man=no", "./proctape.service")

    def run_until_it_writes(self, segment: Path) -> None:
        settings = dict(re.findall(r"(?m)^(\w+)=(.*)", self.unit))
        line = settings["ExecStart"].replace("/var/lib/proctape", shlex.quote(str(self.scratch)))
        script = f"{settings['Environment']}; exec {line} --no-kernel-log"
        with subprocess.Popen(["sh", "-c", script], stderr=subprocess.DEVNULL) as service:
            while service.poll() is None and not (segment.exists() and segment.stat().st_size):
                time.sleep(0.02)
            service.send_signal(signal.SIGTERM)
        self.assertEqual(service.returncode, 0)

    def test_its_command_records_stops_and_starts_again(self) -> None:
        segments = [self.scratch / f"run.00000{number}.tar.zst" for number in (1, 2)]
        for segment in segments:
            self.run_until_it_writes(segment)
        self.assertIn(os.getpid(), {line.get("pid") for line in self.export(*segments)})
