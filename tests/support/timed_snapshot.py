"""Made-up recordings as the recorder stores them: in key frames and deltas, zstd and segments."""

import subprocess
import tarfile
from dataclasses import dataclass, field
from pathlib import Path

from support.fake_history import Sample
from support.made_snapshot import Files, sealed, xxh3

NS = 10**9
DATE_S = 1798254000  # 2026-12-26 03:00:00 UTC


def member(path: str, data: bytes) -> bytes:
    header = tarfile.TarInfo("proctape/" + path)
    header.size = len(data)
    return header.tobuf(tarfile.USTAR_FORMAT) + data + bytes(-len(data) % 512)


def proc_files(sample: Sample) -> Files:
    return {"proc/" + path: data for path, data in sample.files().items()}


def what_is_gone(before: Files, now: Files) -> list[str]:
    folders = {"/".join(path.split("/")[:2]) for path in now}
    gone = {("/".join(path.split("/")[:2]), path) for path in before if path not in now}
    return sorted({path if folder in folders else folder for folder, path in gone})


@dataclass
class Recording:
    """One run of the recorder: the files that stand at each sample."""

    samples: list[Files]
    start_s: int = 1000
    date_s: int = DATE_S
    interval_s: int = 1
    keyframe_every: int = 5
    manifest: dict[str, object] = field(default_factory=dict)
    clock_steps_s: dict[int, int] = field(default_factory=dict)  # from that sample on

    def ts_ns(self, number: int) -> int:
        return (self.start_s + number * self.interval_s) * NS

    def frame(self, number: int) -> bytes:
        now, is_key = self.samples[number], number % self.keyframe_every == 0
        before = {} if is_key else self.samples[number - 1]
        files = {path: data for path, data in now.items() if before.get(path) != data}
        total = sum(xxh3(path.encode(), xxh3(data)) for path, data in files.items())
        step_s = sum(step for first, step in self.clock_steps_s.items() if first <= number)
        fields = {
            "kind": "key" if is_key else "delta",
            "number": number,
            "start_ns": self.ts_ns(number),
            "end_ns": self.ts_ns(number) + 1000,
            "realtime_ns": (self.date_s + step_s + number * self.interval_s) * NS,
            "recording_ns": self.ts_ns(0),
            "files_checksum": f"{total % 2**64:016x}",
        }
        notes = ["gone " + path for path in what_is_gone(before, now)]
        stored = b"".join(member(f"{number:06}/{path}", data) for path, data in files.items())
        return stored + member(f"{number:06}/frame", sealed(fields, notes))

    def write(self, path: Path, frames: range | None = None, segment: int = 0) -> Path:
        """Each key frame begins a zstd frame, unless the name ends in .tar."""
        frames = frames or range(len(self.samples))
        manifest = {
            "format": 1,
            "host": "box",
            "boot_id": "first",
            "ticks_per_s": 100,
            "page_bytes": 4096,
            "cpus": 1,
            "interval_ns": self.interval_s * NS,
            "keyframe_every": self.keyframe_every,
            "machine": 1,
            "trace_level": 1,
            "recording_ns": self.ts_ns(0),
            "segment": segment,
            "start_ns": self.ts_ns(frames.start),
            "first_frame": frames.start,
            **self.manifest,
        }
        parts = [member("manifest", sealed(manifest))]
        for number in frames:
            if number % self.keyframe_every == 0 and number > frames.start:
                parts.append(b"")
            parts[-1] += self.frame(number)
        end: dict[str, object] = {
            "next_frame": frames.stop,
            "last_start_ns": self.ts_ns(frames.stop - 1),
            "continued": int(frames.stop < len(self.samples)),
        }
        parts.append(member("end", sealed(end)) + bytes(1024))
        if path.suffix != ".tar":
            parts = [subprocess.check_output(["zstd", "-1"], input=part) for part in parts]
        path.write_bytes(b"".join(parts))
        return path

    def write_segments(self, folder: Path, length: int, first: int = 1) -> list[Path]:
        count = len(self.samples)
        return [
            self.write(folder / f"run.{n:06}.tar.zst", range(i, min(i + length, count)), n)
            for n, i in enumerate(range(0, count, length), first)
        ]
