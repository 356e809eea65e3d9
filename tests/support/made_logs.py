"""Logs in the shapes that their programs write, with figures that the tests choose."""

PS_HEADER = "USER         PID %CPU %MEM    VSZ   RSS TTY      STAT START   TIME COMMAND\n"


def ps_aux(*rows: tuple[int, int, str]) -> str:
    """Each row is a pid, its RSS in kB, and its command line."""
    return PS_HEADER + "".join(
        f"www-data {pid:7}  0.5  1.0 {kb * 2:6} {kb:5} ?        Ssl  Mar01   0:07 {command}\n"
        for pid, kb, command in rows
    )


def top(clock: str, *rows: tuple[int, str, str], tasks: int = 0) -> str:
    """Each row is a pid, the text under RES, and a name."""
    return (
        f"top - {clock} up 3 days,  2:11,  1 user,  load average: 0.10, 0.20, 0.30\n"
        f"Tasks: {tasks or len(rows):3} total,   1 running,   2 sleeping,   0 stopped,   0 zombie\n"
        "%Cpu(s):  1.0 us,  0.5 sy,  0.0 ni, 98.5 id,  0.0 wa,  0.0 hi,  0.0 si,  0.0 st\n"
        "MiB Mem :   4000.5 total,   1000.0 free,   2500.5 used,    500.0 buff/cache\n"
        "MiB Swap:    100.0 total,     75.0 free,     25.0 used.   1400.5 avail Mem \n\n"
        "    PID USER      PR  NI    VIRT    RES    SHR S  %CPU  %MEM     TIME+ COMMAND\n"
    ) + "".join(
        f"{pid:7} app       20   0   10.5g {res:>6}   1024 S   0.0   0.1   0:01.50 {name}\n"
        for pid, res, name in rows
    )


def status(pid: int, name: str, rss_kb: int) -> str:
    return (
        f"Name:\t{name}\nUmask:\t0022\nState:\tS (sleeping)\nTgid:\t{pid}\nPid:\t{pid}\nPPid:\t1\n"
        f"TracerPid:\t0\nUid:\t0\t0\t0\t0\nVmSize:\t{rss_kb * 2:8} kB\nVmRSS:\t{rss_kb:8} kB\n"
        f"RssAnon:\t{rss_kb:8} kB\nRssFile:\t       0 kB\nRssShmem:\t       0 kB\nThreads:\t2\n"
        "SigQ:\t0/100\nCpus_allowed_list:\t0-1\nvoluntary_ctxt_switches:\t1700000000\n"
    )


def meminfo(free_kb: int) -> str:
    return (
        f"MemTotal:        4000000 kB\nMemFree:        {free_kb:8} kB\n"
        f"MemAvailable:   {free_kb:8} kB\nActive(anon):       1000 kB\nHugePages_Total:       0\n"
    )


def smaps(heap_kb: int) -> str:
    def mapping(start: int, kb: int, rest: str, anon_kb: int) -> str:
        return (
            f"{start:08x}-{start + kb * 1024:08x} {rest}\nSize: {kb:18} kB\nRss: {kb:19} kB\n"
            f"Pss: {kb:19} kB\nPrivate_Dirty: {anon_kb:9} kB\nAnonymous: {anon_kb:13} kB\n"
            "VmFlags: rd mr\n"
        )

    return mapping(0x400000, 800, "r-xp 00000000 08:01 55   /usr/bin/server", 0) + mapping(
        0x1000000, heap_kb, "rw-p 00000000 00:00 0    [heap]", heap_kb
    )


def oom_report(pid: int, name: str, cgroup: str = "", page_kb: int = 4) -> list[str]:
    """As Linux 6.1 words it. The victim has 96,000 kB anonymous; `web`, which asked, 6,400 kB."""
    lines = [
        "web invoked oom-killer: gfp_mask=0xcc0(GFP_KERNEL), order=0, oom_score_adj=0",
        "CPU: 1 PID: 20 Comm: web Not tainted 6.1.0 #1",
        "Call Trace:",
        " dump_header+0x4a/0x211",
    ]
    if cgroup:
        lines += [
            "memory: usage 102400kB, limit 102400kB, failcnt 9",
            "swap: usage 0kB, limit 0kB, failcnt 0",
            f"Memory cgroup stats for {cgroup}:",
            "anon 104857600",
            "shmem 0",
        ]
    else:
        lines += [
            "Mem-Info:",
            f"active_anon:0 inactive_anon:{102400 // page_kb} isolated_anon:0",
            f" mapped:0 shmem:{64000 // page_kb} pagetables:10",
            "Free swap  = 0kB",
            "Total swap = 0kB",
            f"{256000 // page_kb} pages RAM",
        ]
    lines += [
        "Tasks state (memory values in pages):",
        "[  pid  ]   uid  tgid total_vm      rss pgtables_bytes swapents oom_score_adj name",
    ]
    for task, kb, comm in (20, 6400, "web"), (pid, 96000, name):
        pages = kb // page_kb
        lines += [f"[{task:7}]     0 {task:5} {pages * 2:8} {pages:8}    65536        0  0 {comm}"]
    scope = f"oom_memcg={cgroup}" if cgroup else "global_oom"
    return lines + [
        f"oom-kill:constraint=CONSTRAINT_{'MEMCG' if cgroup else 'NONE'},nodemask=(null),cpuset=/,"
        f"mems_allowed=0,{scope},task_memcg={cgroup}/app,task={name},pid={pid},uid=0",
        f"{'Memory cgroup out' if cgroup else 'Out'} of memory: Killed process {pid} ({name}) "
        "total-vm:192000kB, anon-rss:96000kB, file-rss:0kB, shmem-rss:0kB, UID:0 pgtables:64kB "
        "oom_score_adj:0",
    ]


def prefixed(prefix: str, lines: list[str], end: str = "\n") -> str:
    return "".join(prefix + line + end for line in lines)
