"""Made-up snapshots, as docs/snapshot-format.md has them: with a wall clock, a boot, a kernel."""

import ctypes
import io
import tarfile
from collections.abc import Iterable
from pathlib import Path

from support.fake_history import Sample

NS = 10**9
START_UNIX_S = 1798254000  # 2026-12-26 03:00:00 UTC
KEYFRAME_EVERY = 60

XXH3 = ctypes.CDLL("libxxhash.so.0").XXH3_64bits_withSeed
XXH3.argtypes = [ctypes.c_char_p, ctypes.c_size_t, ctypes.c_uint64]
XXH3.restype = ctypes.c_uint64


def xxh3(data: bytes, seed: int = 0) -> int:
    return int(XXH3(data, len(data), seed))


def sealed(fields: dict[str, object], notes: Iterable[str] = ()) -> bytes:
    lines = [*(f"{key} {value}" for key, value in fields.items()), *notes]
    text = "".join(f"{line}\n" for line in lines).encode()
    return text + b"checksum %016x\n" % xxh3(text)


def write_snapshot(
    path: Path,
    samples: Iterable[Sample],
    interval_s: int = 1,
    unix_s: int = START_UNIX_S,
    **manifest: object,
) -> Path:
    """The first sample is at 1000 s of uptime, and at `unix_s` by the wall clock."""
    start_ns = 1000 * NS
    identity = {"recording_ns": start_ns, "start_ns": start_ns, "boot_id": "boot-1", "host": "box"}
    machine = {"ticks_per_s": 100, "page_bytes": 4096, "word_bytes": 8, "cpus": 2, "machine": 1}
    options = {"interval_ns": interval_s * NS, "keyframe_every": KEYFRAME_EVERY}
    with tarfile.open(path, "w", format=tarfile.USTAR_FORMAT) as archive:

        def add(name: str, data: bytes) -> None:
            entry = tarfile.TarInfo(f"proctape/{name}")
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))

        add("manifest", sealed({"format": 1, **identity, **machine, **options, **manifest}))
        before: dict[str, bytes] = {}
        pids: set[int] = set()
        for number, sample in enumerate(samples):
            is_key = number % KEYFRAME_EVERY == 0
            files = sample.files()
            checksum = 0
            for name, data in files.items():
                if is_key or before.get(name) != data:
                    add(f"{number:06}/proc/{name}", data)
                    checksum += xxh3(f"proc/{name}".encode(), xxh3(data))
            now_ns = start_ns + number * interval_s * NS
            frame: dict[str, object] = {
                "kind": "key" if is_key else "delta",
                "number": number,
                "start_ns": now_ns,
                "end_ns": now_ns,
                "realtime_ns": unix_s * NS + now_ns - start_ns,
                "recording_ns": start_ns,
                "files_checksum": f"{checksum % 2**64:016x}",
            }
            living = {process.pid for process in sample.processes}
            gone = [] if is_key else [f"gone proc/{pid}" for pid in sorted(pids - living)]
            add(f"{number:06}/frame", sealed(frame, gone))
            before, pids = files, living
        add("end", sealed({"next_frame": number + 1, "last_start_ns": now_ns, "continued": 0}))
    return path


def in_cgroup(path: str) -> dict[str, bytes]:
    """For a FakeProcess's `extra`."""
    return {"cgroup": f"0::{path}\n".encode()}
