"""Made-up cgroup folders, and the kernel's reports of kills in them."""

from pathlib import Path

from support.fake_proc import FakeProcess, write_files
from support.program import Line

MIB = 1024 * 1024


def v2_files(usage: int, limit: int | None = None, oom_kills: int = 0) -> dict[str, bytes]:
    stat = f"anon {usage // 2}\nfile {usage // 2}\nshmem 0\ninactive_file {usage // 4}\n"
    texts = {
        "memory.current": f"{usage}\n",
        "memory.max": f"{limit or 'max'}\n",
        "memory.high": "max\n",
        "memory.stat": stat,
        "memory.events": f"low 0\nhigh 0\nmax 0\noom {oom_kills}\noom_kill {oom_kills}\n",
    }
    return {name: text.encode() for name, text in texts.items()}


def v1_files(usage: int, limit: int | None = None, oom_kills: int = 0) -> dict[str, bytes]:
    stat = f"total_cache {usage // 2}\ntotal_rss {usage // 2}\ntotal_inactive_file {usage // 4}\n"
    texts = {
        "memory.usage_in_bytes": f"{usage}\n",
        "memory.limit_in_bytes": f"{limit or 2**63 - 4096}\n",
        "memory.stat": stat,
        "memory.oom_control": f"oom_kill_disable 0\nunder_oom 0\noom_kill {oom_kills}\n",
    }
    return {name: text.encode() for name, text in texts.items()}


def write_cgroup(sys: Path, path: str, files: dict[str, bytes]) -> Path:
    """Writes it where its version is mounted."""
    mount = "fs/cgroup/memory" if "memory.usage_in_bytes" in files else "fs/cgroup"
    folder = sys / (mount + path)
    write_files(folder, files)
    return folder


def member(pid: int, name: str, cgroup: str) -> FakeProcess:
    program = name.encode()
    return FakeProcess(pid, program, [program], extra={"cgroup": f"0::{cgroup}\n".encode()})


def cgroup_values(lines: list[Line], path: str, counter: str) -> list[int]:
    wanted = (path, f"cgroup.{counter}")
    return [x["value"] for x in lines if (x.get("cgroup"), x.get("counter")) == wanted]


def cgroup_paths(lines: list[Line]) -> list[str]:
    return sorted({x["cgroup"] for x in lines if x["type"] == "cgroup"})


def kmsg(*messages: str, facility: int = 0) -> bytes:
    """Records of /dev/kmsg."""
    text = ""
    for number, message in enumerate(messages):
        escaped = "".join(
            chr(x) if 32 <= x < 127 and x != ord("\\") else f"\\x{x:02x}" for x in message.encode()
        )
        text += f"{facility * 8 + 6},{number},{9000000 + number},-;{escaped}\n"
    return text.encode()


def oom_report(pid: int, name: str, cgroup: str, *others: tuple[int, str]) -> list[str]:
    """A kill at a cgroup's limit of 64 MiB, of a process with 60 MiB."""
    rows = [f"[{p:7}]     0 {p:5}    16000    15360   172032        0  0 {n}" for p, n in others]
    cpuset = cgroup.rpartition("/")[2]
    return [
        f"{name} invoked oom-killer: gfp_mask=0xcc0(GFP_KERNEL), order=0, oom_score_adj=0",
        f"CPU: 1 PID: {pid} Comm: {name} Not tainted 6.1.0 #1 secret-builder",
        "Hardware name: secret board",
        "memory: usage 65536kB, limit 65536kB, failcnt 21",
        f"Memory cgroup stats for {cgroup}:",
        "anon 62914560\nfile 0",
        "[  pid  ]   uid  tgid total_vm      rss pgtables_bytes swapents oom_score_adj name",
        *rows,
        f"[{pid:7}]     0 {pid:5}    16000    15360   172032        0             0 {name}",
        f"oom-kill:constraint=CONSTRAINT_MEMCG,nodemask=(null),cpuset={cpuset},mems_allowed=0,"
        f"oom_memcg={cgroup},task_memcg={cgroup},task={name},pid={pid},uid=0",
        f"Memory cgroup out of memory: Killed process {pid} ({name}) total-vm:64000kB, "
        "anon-rss:61440kB, file-rss:0kB, shmem-rss:0kB, UID:0 pgtables:168kB oom_score_adj:0",
    ]
