"""A made-up history as a snapshot, in one call."""

from collections.abc import Iterable
from pathlib import Path

from support.fake_history import Sample
from support.timed_snapshot import DATE_S, Recording, proc_files


def write_snapshot(
    path: Path,
    samples: Iterable[Sample],
    interval_s: int = 1,
    date_s: int = DATE_S,
    **manifest: object,
) -> Path:
    files = [proc_files(sample) for sample in samples]
    return Recording(
        files, date_s=date_s, interval_s=interval_s, keyframe_every=60, manifest=manifest
    ).write(path)


def in_cgroup(path: str) -> dict[str, bytes]:
    """For a FakeProcess's `extra`."""
    return {"cgroup": f"0::{path}\n".encode()}
