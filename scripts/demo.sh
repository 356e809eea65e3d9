#!/usr/bin/env bash
# demo                record a small leaking workload, replay it, and find the leak
set -euo pipefail
. scripts/common.sh

show() {
    printf '\n$ %s\n' "$*"
    "$@"
}

echo "Building..."
build_release
PATH=$PWD/build/release/cli:$PWD/build/release/tests/workloads:$PATH
rm -rf build/demo
mkdir build/demo
cd build/demo

show proctape record --no-kernel-log -s run.tar.zst -o live.pftrace --interval 100ms -- leaky_shop
show proctape replay run.tar.zst -o again.pftrace --verify
show cmp live.pftrace again.pftrace
echo "The traces are identical. Open build/demo/live.pftrace at https://ui.perfetto.dev."
show proctape report run.tar.zst
printf '\nThe program is build/release/cli/proctape. For a kill, try it on %s.\n' \
    tests/golden/cgroup.tar.zst
