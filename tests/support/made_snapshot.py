"""Snapshots made by docs/snapshot-format.md alone, with what a recorder cannot be made to meet."""

import ctypes
import ctypes.util
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from support.archives import Members, tar_of
from support.fake_proc import FakeProcess

SECOND = 10**9
START_S = 1000
TRACE_TEXT = "sys/kernel/tracing/trace"

XXH3 = ctypes.CDLL(ctypes.util.find_library("xxhash")).XXH3_64bits_withSeed
XXH3.argtypes = [ctypes.c_char_p, ctypes.c_size_t, ctypes.c_uint64]
XXH3.restype = ctypes.c_uint64

Files = dict[str, bytes]


@dataclass
class Frame:
    at_s: float  # after START_S
    files: Files = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    kind: str = "delta"  # the first is always a key frame

    @property
    def ns(self) -> int:
        return round((START_S + self.at_s) * SECOND)


def of_processes(*processes: FakeProcess) -> Files:
    return {f"proc/{x.pid}/{name}": data for x in processes for name, data in x.files().items()}


def of_cgroup(number: int, path: bytes, **files: object) -> Files:
    """`memory_max=5` gives memory.max."""
    named = {name.replace("_", "."): f"{text}\n".encode() for name, text in files.items()}
    return {f"cgroup/{number}/{name}": x for name, x in {"path": path + b"\n", **named}.items()}


def xxh3(data: bytes, seed: int = 0) -> int:
    return int(XXH3(data, len(data), seed))


def sealed(keys: dict[str, object], notes: Sequence[str] = ()) -> bytes:
    text = "".join(f"{x}\n" for x in [*(f"{k} {v}" for k, v in keys.items()), *notes]).encode()
    return text + b"checksum %016x\n" % xxh3(text)


def write_snapshot(
    path: Path, frames: Sequence[Frame], first_frame: int = 0, **manifest: object
) -> Path:
    """At level 1 unless `manifest` says otherwise. A key that is given as None is left out."""
    keys = {"format": 1, "ticks_per_s": 100, "page_bytes": 4096, "word_bytes": 8, "cpus": 1}
    usual = {"boot_id": "one", "interval_ns": SECOND, "keyframe_every": 60, "trace_level": 1}
    place = {"recording_ns": START_S * SECOND, "start_ns": frames[0].ns, "first_frame": first_frame}
    given = {k: v for k, v in {**keys, **usual, **place, **manifest}.items() if v is not None}
    members: Members = [("proctape/manifest", sealed(given))]
    for number, frame in enumerate(frames, first_frame):
        total = sum(xxh3(name.encode(), xxh3(data)) for name, data in frame.files.items())
        entry = {
            "kind": "key" if number == first_frame else frame.kind,
            "number": number,
            "start_ns": frame.ns,
            "end_ns": frame.ns + SECOND // 1000,
            "realtime_ns": frame.ns + 1700000000 * SECOND,
            "watermark_ns": frame.ns,
            "recording_ns": given["recording_ns"],
            "files_checksum": f"{total % 2**64:016x}",
        }
        files = {**frame.files, "frame": sealed(entry, frame.notes)}
        members += [(f"proctape/{number:06}/{name}", data) for name, data in files.items()]
    end: dict[str, object] = {"next_frame": first_frame + len(frames)}
    members.append(("proctape/end", sealed({**end, "last_start_ns": frames[-1].ns})))
    path.write_bytes(tar_of(members))
    return path
