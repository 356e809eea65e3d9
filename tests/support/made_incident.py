"""One made-up recording with all that level 1 added, for the tests of each output."""

from dataclasses import replace

from support.fake_proc import FakeProcess
from support.made_snapshot import START_S, Frame, of_cgroup, of_processes

MIB = 1 << 20
BOX = b"/pods/=box,1"
IO = b"rchar: 11\nwchar: 12\nsyscr: 1\nsyscw: 2\nread_bytes: %d\nwrite_bytes: 8192\n"
SMAPS = (
    b"10000-30000 rw-p 00000000 00:00 0    [heap]\nRss: 96 kB\nPss: 80 kB\nPss_Dirty: 64 kB\n"
    b"Shared_Clean: 32 kB\nShared_Dirty: 0 kB\nPrivate_Clean: 0 kB\nPrivate_Dirty: 64 kB\n"
    b"Anonymous: 60 kB\nLazyFree: 24 kB\nSwap: 4 kB\nSwapPss: 2 kB\nLocked: 0 kB\n"
)
KILL_REPORT = [
    "hog invoked oom-killer: gfp_mask=0xcc0(GFP_KERNEL), order=0, oom_score_adj=0",
    "memory: usage 65536kB, limit 65536kB, failcnt 9",
    "oom-kill:constraint=CONSTRAINT_MEMCG,nodemask=(null),cpuset=/,mems_allowed=0,"
    f"oom_memcg={BOX.decode()},task_memcg={BOX.decode()},task=hog,pid=20,uid=1000",
    "Memory cgroup out of memory: Killed process 20 (hog) total-vm:100000kB, anon-rss:64000kB, "
    "file-rss:200kB, shmem-rss:0kB, UID:1000 pgtables:48kB oom_score_adj:0",
]
OPTIONS = {"io": 1, "cgroups": 1, "kernel_log": 1, "maps": "hog", "pss": "hog"}


def hog(anon_kb: int, huge_kb: int, read_bytes: int) -> FakeProcess:
    process = FakeProcess(20, b"hog", [b"hog"], anon_kb=anon_kb)
    status = process.status().replace(
        b"Threads:", b"VmPTE:\t48 kB\nHugetlbPages:\t%d kB\nThreads:" % huge_kb
    )
    files = {"status": status, "io": IO % read_bytes, "smaps": SMAPS, "cgroup": b"0::%s\n" % BOX}
    return replace(process, extra=files)


def box(usage: int, limit: object, kills: int, stalled_us: int) -> dict[str, bytes]:
    return of_cgroup(
        1,
        BOX,
        memory_current=usage,
        memory_max=limit,
        memory_stat=f"anon {usage - MIB}\nfile {MIB}\ninactive_file {MIB}",
        memory_events=f"low 0\nhigh 0\nmax 0\noom {kills}\noom_kill {kills}",
        memory_pressure=f"some avg10=0.00 avg60=0.00 avg300=0.00 total={stalled_us}",
    )


def frames() -> list[Frame]:
    """`hog` grows to its cgroup's limit and is killed. The limit is lifted, samples are missing
    from 3 s to 9 s, and the cgroup goes. Nothing changes in the last sample."""
    kill_us = round((START_S + 1.5) * 10**6)
    log = "".join(f"3,{70 + i},{kill_us},-;{x}\n" for i, x in enumerate(KILL_REPORT)).encode()
    init = FakeProcess(1, b"init", [b"init"], ppid=0)
    return [
        Frame(0, of_processes(init, hog(8000, 0, 0)) | box(10 * MIB, 64 * MIB, 0, 0)),
        Frame(1, of_processes(hog(60000, 2048, 4096)) | box(62 * MIB, 64 * MIB, 0, 700)),
        Frame(2, box(2 * MIB, 64 * MIB, 1, 900) | {"dev/kmsg": log}, ["gone proc/20"]),
        Frame(3, box(2 * MIB, "max", 1, 900)),
        Frame(9, {}, ["gap disk_full", "gone cgroup/1"]),
        Frame(10),
    ]
