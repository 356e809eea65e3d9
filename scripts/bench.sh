#!/usr/bin/env bash
# bench [PART...]     the benchmarks of docs/performance.md
set -euo pipefail
. scripts/common.sh

need_packages python3 util-linux procps sysstat atop strace libarchive-tools libproc2-dev \
    libtraceevent-dev time zstd
build bench -Dtests=disabled
ninja --quiet -C build/bench bench/crowd bench/day bench/scan_peer bench/page_decode

isolate=(unshare --pid --fork --mount-proc --kill-child)
[ "$(id -u)" = 0 ] || isolate+=(--map-root-user)
[ $# -gt 0 ] || set -- idle busy scale replay pages peers calls pinned growth logs window
PYTHONDONTWRITEBYTECODE=1 "${isolate[@]}" python3 bench/bench.py build/bench "$@"
