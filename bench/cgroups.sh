#!/bin/sh
# usage: cgroups.sh PROGRAM RELEASED
# What 500 idle cgroups cost PROGRAM, beside what 500 idle processes cost the RELEASED program.
# It makes cgroups, so run it as root in a virtual machine that has version 2 mounted.
set -eu

count=500 samples=120 top=/sys/fs/cgroup/proctape-bench

# Fields 14 to 17 of stat: its own time, then that of the children that it has waited for.
ticks() {
    cut -d ' ' -f "$2" "/proc/$1/stat" | { read -r user system && echo $((user + system)); }
}

# As the init of a PID namespace: measure NAME SLEEPERS PROGRAM [OPTION]...
# Prints the CPU time of what follows the first sample, which takes in two key frames.
if [ "$1" = measure ]; then
    name=$2 sleepers=$3 program=$4
    shift 4
    for _ in $(seq "$sleepers"); do sleep 9999 & done
    : >"$name.ready"
    until [ -e "${name%/*}/processes.ready" ]; do sleep 1; done
    # A subshell, so that only the recorder counts among its children.
    (
        "$program" record -q -s "$name.tar.zst" -o "$name.trace" --interval 500ms \
            --count $((samples + 1)) "$@" &
        echo $! >"$name.pid"
        wait
        : >"$name.done"
        exec sleep 9999
    ) &
    parent=$!
    until [ -s "$name.trace" ]; do sleep 0.2; done
    first=$(ticks "$(cat "$name.pid")" 14,15)
    until [ -e "$name.done" ]; do sleep 5; done
    echo $(($(ticks $parent 16,17) - first)) >"$name"
    exit
fi

work=$(mktemp -d)
trap 'rmdir $top/*/ $top; rm -r "$work"' EXIT
echo +memory >/sys/fs/cgroup/cgroup.subtree_control
mkdir $top
echo +memory >$top/cgroup.subtree_control
(cd $top && seq $count | xargs mkdir)

# All at once, so that they meet the same machine.
start() {
    name=$1
    shift
    unshare -p -f --mount-proc sh "$0" measure "$work/$name" "$@" &
}
start cgroups 0 "$1"
start no-cgroups 0 "$1" --no-cgroups
start processes $count "$2"
start no-processes 0 "$2"
wait

cgroups=$(($(cat "$work/cgroups") - $(cat "$work/no-cgroups")))
processes=$(($(cat "$work/processes") - $(cat "$work/no-processes")))
echo "CPU time of $samples samples, in clock ticks: $count idle cgroups add $cgroups;" \
    "$count idle processes add $processes to the released program"
[ $cgroups -le $processes ]
