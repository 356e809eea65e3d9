#!/bin/sh
# usage: cgroups.sh PROGRAM RELEASED
# What 500 idle cgroups cost PROGRAM, beside what 500 idle processes cost the RELEASED program.
# It makes cgroups, so run it as root in a virtual machine that has version 2 mounted.
set -eu

program=$1 released=$2 count=500 samples=120 top=/sys/fs/cgroup/proctape-bench
work=$(mktemp -d)
sleepers=''

finish() {
    # shellcheck disable=SC2086 # one word a pid
    [ -z "$sleepers" ] || kill $sleepers
    [ ! -d $top ] || rmdir $top/*/ $top
    rm -r "$work"
}
trap finish EXIT

children_ticks() {
    read -r _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ user system _ </proc/$$/stat
    echo $((user + system))
}

# The least CPU time of three runs of program $1 with $2 samples, in clock ticks.
least_ticks() {
    least=''
    for _ in 1 2 3; do
        before=$(children_ticks)
        "$1" record -q --force -s "$work/run.tar.zst" -o "$work/trace" --interval 100ms --count "$2"
        used=$(($(children_ticks) - before))
        [ -n "$least" ] && [ "$least" -le $used ] || least=$used
    done
}

# What follows the first sample, with its two key frames.
measure() {
    least_ticks "$1" 1
    start=$least
    least_ticks "$1" $((samples + 1))
    least=$((least - start))
}

measure "$program"
no_cgroups=$least
measure "$released"
no_processes=$least

for _ in $(seq $count); do
    sleep 9999 &
    sleepers="$sleepers $!"
done
measure "$released"
processes=$((least - no_processes))
# shellcheck disable=SC2086 # one word a pid
kill $sleepers
sleepers=''
wait

echo +memory >/sys/fs/cgroup/cgroup.subtree_control
mkdir $top
echo +memory >$top/cgroup.subtree_control
(cd $top && seq $count | xargs mkdir)
measure "$program"
cgroups=$((least - no_cgroups))

echo "CPU time of $samples samples, in clock ticks: $count idle cgroups add $cgroups;" \
    "$count idle processes add $processes to the released program"
[ $cgroups -le $processes ]
