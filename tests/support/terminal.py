"""A real terminal: tmux, on a socket of the test's own."""

import itertools
import os
import re
import subprocess
import time
from collections.abc import Callable

from support.program import PROCTAPE, ProgramTest

PATIENCE_S = 60
NUMBERS = itertools.count()


class Terminal:
    """Runs a shell command, in which $PROCTAPE is the program. The screen outlasts it."""

    def __init__(self, test: ProgramTest, command: str, **environment: str) -> None:
        self.test = test
        socket = test.scratch / f"tmux-{next(NUMBERS)}"
        self.command = ["tmux", "-u", "-f", "/dev/null", "-S", str(socket)]
        self.environment = {
            **{x: y for x, y in os.environ.items() if x not in ("COLUMNS", "LINES", "TMUX")},
            **{"PROCTAPE": PROCTAPE, "LC_ALL": "C.UTF-8", "TZ": "UTC", "SHELL": "/bin/sh"},
            **environment,
        }
        script = f'{command}; echo "status $?"; read -r line'
        self.tmux("new-session", "-d", "-x", "80", "-y", "24", "-c", str(test.scratch), script)
        test.addCleanup(self.close)

    def close(self) -> None:
        subprocess.run([*self.command, "kill-server"], capture_output=True)

    def tmux(self, *arguments: str) -> str:
        command = [*self.command, *arguments]
        return subprocess.check_output(command, env=self.environment, encoding="utf-8")

    def press(self, *keys: str) -> None:
        """By tmux's names for them; any other word is typed."""
        for key in keys:
            self.tmux("send-keys", "--", key)

    def resize(self, columns: int, lines: int) -> None:
        self.tmux("resize-window", "-x", str(columns), "-y", str(lines))

    def ask(self, variable: str) -> str:
        return self.tmux("display-message", "-p", f"#{{{variable}}}").strip()

    def wait_until(self, holds: Callable[[str], object]) -> str:
        deadline = time.monotonic() + PATIENCE_S
        while not holds(screen := self.tmux("capture-pane", "-p")):
            self.test.assertLess(time.monotonic(), deadline, f"the screen stays:\n{screen}")
            time.sleep(0.03)
        return screen

    def wait_for(self, *patterns: str, without: str = "(?!)") -> str:
        """Gives the screen once it has every pattern."""
        return self.wait_until(
            lambda screen: all(re.search(pattern, screen, re.MULTILINE) for pattern in patterns)
            and not re.search(without, screen, re.MULTILINE)
        )
