"""A made-up machine that keeps its counters as the kernel does, and is sampled into a snapshot."""

from dataclasses import dataclass
from pathlib import Path

from support.fake_history import named
from support.fake_proc import FakeProcess
from support.made_snapshot import START_S, Files, Frame, of_processes, write_snapshot

TOTAL_KB = 1024 * 1024


@dataclass
class Cgroup:
    number: int
    limit_kb: int | None
    high_kb: int | None = None
    shmem_kb: int = 0
    unseen_peak_kb: int = 0
    stalled_us: int = 0
    ooms: int = 0  # these three are its own, without those of the cgroups inside
    kills: int = 0
    group_kills: int = 0
    oomd_ooms: int = 0


def is_within(path: str, outer: str) -> bool:
    return f"{path}/".startswith(f"{outer}/")


class Machine:
    def __init__(self, has_log: bool = False, version: int = 2) -> None:
        self.has_log, self.version = has_log, version
        self.processes: dict[int, tuple[FakeProcess, str]] = {}
        self.cgroups: dict[str, Cgroup] = {}
        self.kills = 0
        self.frames: list[Frame] = []
        self.now_s = 0.0
        self.files: Files = {}  # these two go into the next frame
        self.notes: list[str] = []
        self.records = 0
        self.start(1, "init", 2000)

    def cgroup(self, path: str, limit_kb: int | None = None) -> Cgroup:
        number = 1 + max((x.number for x in self.cgroups.values()), default=0)
        self.cgroups[path] = Cgroup(number, limit_kb)
        return self.cgroups[path]

    def start(self, pid: int, name: str, anon_kb: int, cgroup: str = "/") -> FakeProcess:
        ticks = round((START_S + self.now_s - 0.5) * 100) if self.frames else 500
        line = f"0::{cgroup}\n" if self.version == 2 else f"4:memory:{cgroup}\n"
        process = named(pid, name, anon_kb=anon_kb, ppid=int(pid > 1), start_ticks=ticks)
        process.extra["cgroup"] = line.encode()
        self.processes[pid] = process, cgroup
        return process

    def end(self, *pids: int) -> None:
        for pid in pids:
            del self.processes[pid]
            self.notes.append(f"gone proc/{pid}")

    def remove(self, path: str) -> None:
        self.notes.append(f"gone cgroup/{self.cgroups[path].number}")
        self.cgroups[path].number *= -1

    def log(self, *lines: str) -> None:
        for text in lines if self.has_log else ():
            self.records += 1
            record = f"3,{self.records},{round((START_S + self.now_s) * 1e6)},-;{text}\n"
            self.files["dev/kmsg"] = self.files.get("dev/kmsg", b"") + record.encode()

    def kill(self, pid: int, at_limit_of: str | None = None) -> None:
        """By the kernel's OOM killer, for the machine or a cgroup."""
        process, path = self.processes[pid]
        name = process.name.decode()
        self.log(f"{name} invoked oom-killer: gfp_mask=0xcc0(GFP_KERNEL), order=0, oom_score_adj=0")
        constraint, where, why = "NONE", "global_oom", "Out of memory"
        if at_limit_of:
            limit_kb = self.cgroups[at_limit_of].limit_kb
            self.cgroups[at_limit_of].ooms += 1
            self.log(f"memory: usage {limit_kb}kB, limit {limit_kb}kB, failcnt 9")
            constraint, where = "MEMCG", f"oom_memcg={at_limit_of}"
            why = "Memory cgroup out of memory"
        self.log(
            f"oom-kill:constraint=CONSTRAINT_{constraint},nodemask=(null),cpuset=/,mems_allowed=0,"
            f"{where},task_memcg={path},task={name},pid={pid},uid=1000",
            f"{why}: Killed process {pid} ({name}) total-vm:100000kB, anon-rss:{process.anon_kb}kB,"
            " file-rss:200kB, shmem-rss:0kB, UID:1000 pgtables:48kB oom_score_adj:0",
        )
        self.count_kill(path)
        self.end(pid)

    def count_kill(self, path: str) -> None:
        self.kills += 1
        if path in self.cgroups:
            self.cgroups[path].kills += 1

    def wait_for(
        self, pid: int, status: int = 0, peak_kb: int = 0, by_us: bool = False, cpu_ms: int = 0
    ) -> None:
        """It was the recorder's COMMAND."""
        words = {"pid": pid, "wait_status": status, "signalled": int(by_us), "max_rss_kb": peak_kb}
        words |= {"inherited_rss_kb": 3000, "user_us": 1000 * cpu_ms, "system_us": 0}
        self.files["measured/command"] = "".join(f"{k} {v}\n" for k, v in words.items()).encode()
        if pid in self.processes:
            self.end(pid)

    def cgroup_files(self, path: str, cgroup: Cgroup) -> dict[str, object]:
        inside = [x for inner, x in self.cgroups.items() if is_within(inner, path)]
        anon = 1024 * sum(x.anon_kb for x, at in self.processes.values() if is_within(at, path))
        shmem = 1024 * sum(x.shmem_kb for x in inside)
        if self.version == 1:
            return {
                "memory.usage_in_bytes": anon + shmem,
                "memory.limit_in_bytes": 1024 * (cgroup.limit_kb or 2**53 - 4),
                "memory.stat": f"total_rss {anon}\ntotal_cache {shmem}\ntotal_inactive_file 0",
                "memory.failcnt": 9 * cgroup.ooms,
                "memory.oom_control": f"oom_kill_disable 0\nunder_oom 0\noom_kill {cgroup.kills}",
            }

        def events(of: list[Cgroup]) -> str:
            high = sum(x.stalled_us // 1000 for x in of if x.high_kb)
            ooms, kills = sum(x.ooms for x in of), sum(x.kills for x in of)
            groups = sum(x.group_kills for x in of)
            return f"high {high}\nmax {ooms}\noom {ooms}\noom_kill {kills}\noom_group_kill {groups}"

        return {
            "memory.current": anon + shmem,
            "memory.peak": max(anon + shmem, 1024 * cgroup.unseen_peak_kb),
            "memory.max": 1024 * cgroup.limit_kb if cgroup.limit_kb else "max",
            "memory.high": 1024 * cgroup.high_kb if cgroup.high_kb else "max",
            "memory.stat": f"anon {anon}\nfile {shmem}\nshmem {shmem}\ninactive_file 0",
            "memory.events": events(inside),
            "memory.events.local": events([cgroup]),
            "memory.pressure": f"some avg10=0.00 avg60=0.00 avg300=0.00 total={cgroup.stalled_us}",
            "user.oomd_ooms": cgroup.oomd_ooms,
        }

    def sample(self, count: int = 1, interval_s: float = 1) -> None:
        for _ in range(count):
            processes = [process for process, _ in self.processes.values()]
            files = of_processes(*processes)
            shmem_kb = sum(x.shmem_kb for x in self.cgroups.values())
            free_kb = TOTAL_KB - sum(x.anon_kb for x in processes) - shmem_kb
            meminfo = {"MemTotal": TOTAL_KB, "MemAvailable": free_kb, "Shmem": shmem_kb}
            files["proc/meminfo"] = "".join(f"{k}: {v} kB\n" for k, v in meminfo.items()).encode()
            files["proc/vmstat"] = b"oom_kill %d\n" % self.kills
            for path, cgroup in self.cgroups.items():
                if cgroup.number < 0:
                    continue
                for name, text in {"path": path, **self.cgroup_files(path, cgroup)}.items():
                    files[f"cgroup/{cgroup.number}/{name}"] = f"{text}\n".encode()
            self.frames.append(Frame(self.now_s, files | self.files, self.notes))
            self.files, self.notes = {}, []
            self.now_s += interval_s

    def write(self, path: Path, **manifest: object) -> Path:
        usual = {"machine": 1, "cgroups": 1, "kernel_log": int(self.has_log)}
        return write_snapshot(path, self.frames, **{**usual, **manifest})
