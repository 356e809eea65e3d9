"""Reading large logs, beside `grep -c` on the same file. The argument is the program."""

import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from measure import Command, Table, Usage, run

ROUNDS = 3
SYSLOG_BYTES = 10**9
KILL = (
    "Mar  1 10:00:00 box kernel: [ 4554.988270] Out of memory: Killed process 4242 (hog) "
    "total-vm:192000kB, anon-rss:96000kB, file-rss:0kB, shmem-rss:0kB, UID:0 pgtables:64kB\n"
)
MESSAGES = [
    "sshd[{n}]: Accepted publickey for deploy from 192.0.2.{m} port {n} ssh2: ED25519 SHA256:{x}",
    "systemd[1]: Started session-{n}.scope - Session {n} of User deploy.",
    "systemd[1]: run-docker-runtime-{x}.mount: Deactivated successfully.",
    "systemd[1]: job-{n}.service: Main process exited, code=killed, status=15/TERM",
    "CRON[{n}]: (root) CMD (command -v debian-sa1 > /dev/null && debian-sa1 1 1)",
    "kernel: [{n}.{m:06}] [UFW BLOCK] IN=eth0 OUT= SRC=192.0.2.{m} LEN=40 PROTO=TCP SPT={n}",
    'dockerd[{n}]: level=info msg="ignoring event" container={x} module=libcontainerd',
    "app[{n}]: request {x} took {m} ms, memory in use {n} kB, process pool is idle",
]


def write_syslog(path: Path) -> None:
    chance = random.Random(1)
    block = "".join(
        f"Mar  1 09:{i // 60 % 60:02}:{i % 60:02} box "
        + chance.choice(MESSAGES).format(
            n=chance.randrange(65536), m=chance.randrange(255), x=chance.randbytes(16).hex()
        )
        + "\n"
        for i in range(100000)
    ).encode()
    count = -(-SYSLOG_BYTES // len(block))
    with path.open("wb") as file:
        for i in range(count):
            file.write(block + (KILL.encode() if i == count // 2 else b""))


def write_ps_log(path: Path, samples: int) -> None:
    with path.open("w") as file:
        for i in range(samples):
            file.write(f"{1772359200 + i * 60}\n")
            file.write("USER PID %CPU %MEM VSZ RSS TTY STAT START TIME COMMAND\n")
            for pid in range(1, 501):
                kb = 9000 + (i * pid) % 4096
                file.write(f"app {pid} 0.0 0.1 90000 {kb} ? Ss Mar01 0:07 /usr/bin/job{pid} -x\n")


def best(command: Command) -> Usage:
    return min((run(command) for _ in range(ROUNDS)), key=lambda usage: usage.cpu_s)


def main() -> None:
    program = sys.argv[1]
    with tempfile.TemporaryDirectory() as scratch:
        log = Path(scratch) / "log"
        write_syslog(log)
        report = json.loads(subprocess.check_output([program, "report", "--json", log]))
        if [kill["pid"] for kill in report["kills"]] != [4242]:
            sys.exit("the kill was not found")
        # With its output on /dev/null, grep stops at the first match.
        grep = best(["sh", "-c", 'grep -c "Killed process" "$0" > "$0.count"', log])
        ours = best([program, "report", log])
        ratio = ours.cpu_s / grep.cpu_s
        table = Table("1 GB of syslog with one kill", "CPU s", "anonymous MiB", "at most 3 times")
        table.row("`grep -c 'Killed process'`", f"{grep.cpu_s:.2f}", "", "")
        verdict = f"{ratio:.1f} times: " + ("met" if ratio <= 3 else "**missed**")
        table.row("`report`", f"{ours.cpu_s:.2f}", f"{ours.peak_anon_kb / 1024:.1f}", verdict)

        table = Table("`report` on `ps aux` of 500 processes", "CPU s", "anonymous MiB")
        for samples in 360, 1440:
            write_ps_log(log, samples)
            ours = best([program, "report", log])
            table.row(f"{samples} samples", f"{ours.cpu_s:.2f}", f"{ours.peak_anon_kb / 1024:.1f}")


if __name__ == "__main__":
    main()
