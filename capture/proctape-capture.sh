#!/bin/sh
# Captures /proc with a POSIX shell and the tools of coreutils, busybox or toybox.
# 'proctape replay run.tar' reads the result.
#
# A plain tar of /proc holds only empty files, so each sample is copied to a temporary folder and
# sent from there before the next is taken.

usage() {
    cat <<'END'
usage: sh proctape-capture.sh [-n COUNT] [-i SECONDS] [-m] [-t] [-f] [-o] [-r DIR] [-c DIR] > run.tar
  -n COUNT    samples to take (1)
  -i SECONDS  pause between them (1)
  -m          also smaps_rollup, or smaps where there is none, for PSS; this is slow
  -t          also threads
  -f          also descriptors
  -o          also bytes read and written
  -r DIR      read DIR in place of /proc
  -c DIR      read the cgroups in DIR, not where they are mounted; '' for none
END
}

fail() {
    echo "proctape-capture: $2" >&2
    exit "$1"
}

count=1 pause=1 proc=/proc with_memory='' with_threads='' with_fds='' with_io=''
cgroups='' cgroups_given='' cgroups_top=''
while getopts n:i:mtfor:c:h option; do
    case $option in
    n) count=$OPTARG ;;
    i) pause=${OPTARG%s} ;;
    m) with_memory=yes ;;
    t) with_threads=yes ;;
    f) with_fds=yes ;;
    o) with_io=yes ;;
    r) proc=$OPTARG ;;
    c) cgroups=$OPTARG cgroups_given=yes ;;
    h) usage && exit ;;
    *) usage >&2 && exit 2 ;;
    esac
done
shift $((OPTIND - 1))
[ $# -eq 0 ] || fail 2 "unexpected argument '$1'; the archive goes to standard output"
case $count in '' | 0* | *[!0-9]*) fail 2 "COUNT must be a number from 1 up, not '$count'" ;; esac
case $pause in '' | . | *.*.* | *[!0-9.]*) fail 2 "SECONDS must be a number, not '$pause'" ;; esac
[ ! -t 1 ] || fail 2 "not writing an archive to a terminal; add '> run.tar'"
case $cgroups in '' | /*) ;; *) cgroups=$PWD/$cgroups ;; esac
[ -z "$cgroups" ] || [ -d "$cgroups" ] || fail 3 "cannot read $cgroups"
cd "$proc" 2>/dev/null || fail 3 "cannot read $proc"

# Command lines may hold secrets.
umask 077
work=''
for place in "${TMPDIR:-/tmp}" /data/local/tmp /dev/shm /tmp "$OLDPWD"; do
    case $place in /*) ;; *) place=$OLDPWD/$place ;; esac
    work=$(mktemp -d "$place/proctape.XXXXXX" 2>/dev/null) && break
done
[ -n "$work" ] || fail 3 "no folder to work in; set TMPDIR"
trap 'rm -rf "$work"' EXIT
trap 'exit 3' PIPE
stopping=''
trap 'stopping=yes' HUP INT TERM

# The value for a key of the auxiliary vector, which is where getconf would find it.
auxiliary_value() {
    key=$1
    # The fifth byte of an ELF file is 1 for 32-bit words and 2 for 64-bit ones.
    class=$(od -An -tu1 -j4 -N1 /proc/self/exe) || return
    # shellcheck disable=SC2046 # one word a number
    set -- $(od -An -v -tu$((class * 4)) /proc/self/auxv)
    while [ $# -ge 2 ]; do
        [ "$1" != "$key" ] || { echo "$2" && return; }
        shift 2
    done
    return 1
}
page_size=$(getconf PAGESIZE 2>/dev/null || auxiliary_value 6 2>/dev/null)
tick_rate=$(getconf CLK_TCK 2>/dev/null || auxiliary_value 17 2>/dev/null)

# Copies those of the named files in folder $1 that exist. Tasks come and go, and some files are
# not ours to read, so a failure is normal.
copy() {
    from=$1 to=$2
    shift 2
    for name; do
        shift
        [ ! -e "$from/$name" ] || set -- "$@" "$from/$name"
    done
    [ $# -gt 0 ] || return 0
    [ -d "$to" ] || mkdir -p "$to"
    cp "$@" "$to"
}

copy_process() {
    copy "$1" "$root/$1" stat status cmdline oom_score_adj oom_score cgroup \
        ${with_memory:+"$memory_file"} ${with_io:+io}
    [ -z "$with_threads" ] || for task in "$1"/task/[0-9]*; do
        copy "$task" "$root/$task" stat status time_in_state
    done
    [ -z "$with_fds" ] || { mkdir "$root/$1/fd" && cp -P "$1"/fd/* "$root/$1/fd"; }
    [ -z "$with_fds" ] || cp -P "$1/exe" "$root/$1"
}

# On a machine with both versions, the first has the memory controller. In a container the mount's
# top may be some inner cgroup; one above our cgroup namespace has no path that we could know.
find_cgroups() {
    while read -r _ _ _ top point rest; do
        case $top in /.. | /../*) continue ;; esac
        case ,${rest##* }, in *,memory,*) controller=memory ;; *) controller='' ;; esac
        case "$rest $controller" in
        *' - cgroup '*' memory') cgroups=$point cgroups_top=$top && break ;;
        *' - cgroup2 '*) [ -n "$cgroups" ] || cgroups=$point cgroups_top=$top ;;
        esac
    done </proc/self/mountinfo
    cgroups=$(printf %b "$cgroups") cgroups_top=$(printf %b "${cgroups_top%/}")
}
[ -n "$cgroups_given" ] || [ "$proc" != /proc ] || find_cgroups 2>/dev/null
cgroup_usage=memory.current cgroups_place=sys/fs/cgroup$cgroups_top
if [ -e "$cgroups/memory.usage_in_bytes" ]; then
    cgroup_usage=memory.usage_in_bytes cgroups_place=sys/fs/cgroup/memory$cgroups_top
fi

# Copies cgroup folder $1 to $2, and then its children that have the memory controller.
copy_cgroup() {
    copy "$1" "$2" memory.stat memory.current memory.peak memory.max memory.high \
        memory.swap.current memory.swap.max memory.oom.group memory.events memory.events.local \
        memory.pressure memory.usage_in_bytes memory.max_usage_in_bytes memory.limit_in_bytes \
        memory.failcnt memory.memsw.limit_in_bytes memory.kmem.usage_in_bytes \
        memory.kmem.tcp.usage_in_bytes memory.oom_control
    for usage in "$1"/*/"$cgroup_usage" "$1"/.[!.]*/"$cgroup_usage" "$1"/..?*/"$cgroup_usage"; do
        child=${usage%/*}
        [ -n "$stopping" ] || [ ! -e "$usage" ] || [ -L "$child" ] ||
            copy_cgroup "$child" "$2/${child##*/}"
    done
}

memory_file=smaps
for rollup in [0-9]*/smaps_rollup; do
    [ ! -e "$rollup" ] || memory_file=smaps_rollup
done

take_sample() {
    root=$work/$1/proc
    mkdir -p "$root" || return
    {
        copy . "$root" uptime version meminfo vmstat stat loadavg
        copy net "$root/net" sockstat
        copy pressure "$root/pressure" cpu io memory
        for pid in [0-9]*; do
            [ -n "$stopping" ] || copy_process "$pid"
        done
        [ -z "$cgroups" ] || copy_cgroup "$cgroups" "$work/$1/$cgroups_place"
    } 2>/dev/null
    # Last, so that it fails if the folder has filled up and the sample lacks processes.
    printf 'PAGESIZE %s\nCLK_TCK %s\n' "$page_size" "$tick_rate" >"$work/$1/getconf.txt"
}

# Each tar ends in its own number of zero blocks. Without them, the samples make one archive.
send_sample() (
    trap '' HUP INT TERM
    cd "$work" || exit
    if [ -d "$1/sys" ]; then sys=$1/sys; else sys=''; fi
    tar -cf sample.tar "$1/proc" ${sys:+"$sys"} "$1/getconf.txt" && size=$(wc -c <sample.tar) || exit
    padding=0
    until tail -c $((padding + 512)) sample.tar 2>/dev/null | head -c 8 | grep -q PAGESIZE; do
        padding=$((padding + 512))
        [ "$padding" -lt $((size)) ] || exit
    done
    head -c $((size - padding)) sample.tar && rm -rf sample.tar "$1"
)

taken=0
while [ "$taken" -lt "$count" ]; do
    [ "$taken" -eq 0 ] || sleep "$pause" || [ -n "$stopping" ] || fail 2 "cannot sleep for $pause s"
    # The working folder's random ending keeps apart runs that are appended to one archive.
    sample=capture-${work##*.}/$(printf %06d "$taken")
    take_sample "$sample" || [ -n "$stopping" ] || fail 3 "cannot write in $work; set TMPDIR"
    [ -z "$stopping" ] || break
    send_sample "$sample" || fail 3 "cannot write the archive"
    taken=$((taken + 1))
done
head -c 1024 /dev/zero || fail 3 "cannot write the archive"
