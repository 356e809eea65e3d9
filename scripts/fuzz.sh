#!/usr/bin/env bash
# fuzz SECONDS [NAME...]  CPU-seconds of AFL++ on each harness named, or all; --merge keeps finds
set -euo pipefail
. scripts/common.sh

MAX_INPUT_BYTES=65536
MAX_ARCHIVE_BYTES=10240 # one record of tar; a script of that size makes archives of a megabyte
MAX_CORPORA_BYTES=3000000
MAX_FINDS=150 # kept for one harness
HANG_MS=5000
BATCH_INPUTS=200 # checked by one process
TICKS_PER_S=$(getconf CLK_TCK)

usage() {
    echo "usage: ./dev fuzz SECONDS [NAME...]    fuzz, keeping each queue in build/fuzz/NAME" >&2
    echo "       ./dev fuzz --merge [NAME...]    add the queue's new coverage to corpora/NAME" >&2
    echo "NAME is one of:" "${all_names[@]}" >&2
    exit 2
}

# AFL++ would otherwise ask for root to change the core dump pattern and the CPU governor.
export AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES=1 AFL_SKIP_CPUFREQ=1 AFL_NO_UI=1
export AFL_QUIET=1 AFL_FORKSRV_INIT_TMOUT=60000
export AFL_TRY_AFFINITY=1 # waking the harness on another core costs more than a short run does
export FUZZ_EVERY_CHECK=1 # checks take turns only while AFL++ fuzzes; see fuzz/turns.h
ulimit -c 0

# AFL++'s own options for ASan, which it leaves out if any are given, and two for speed: freed
# memory is held back for some runs, not for thousands, and is then used again.
FUZZING_ASAN_OPTIONS=abort_on_error=1:symbolize=0:detect_leaks=0:malloc_context_size=0
FUZZING_ASAN_OPTIONS+=:allocator_may_return_null=1:detect_odr_violation=0
FUZZING_ASAN_OPTIONS+=:handle_segv=0:handle_sigbus=0:handle_abort=0:handle_sigfpe=0:handle_sigill=0
FUZZING_ASAN_OPTIONS+=:quarantine_size_mb=2:allocator_release_to_os_interval_ms=-1

# Only on request: Debian 12's AFL++ starts the plain harness in place of CmpLog's, and so spends
# the time but solves nothing.
uses_cmplog() {
    [ "$mode" != --merge ] && [ -n "${FUZZ_CMPLOG:-}" ]
}

# One build detects faults. CmpLog needs another, which logs comparisons for AFL++ to solve.
build_harnesses() {
    need_packages afl++ clang libclang-rt-dev procps
    local options=(-Dtests=auto -Dfuzzer=-fsanitize=fuzzer -Db_lundef=false -Ddebug=true)
    local targets=("${@/#/fuzz/fuzz_}")
    # UBSan's calls to report would keep small functions from being inlined, so it traps.
    CC=afl-clang-fast configure afl "${options[@]}" -Db_sanitize=address,undefined \
        -Doptimization=2 -Dc_args=-fsanitize-trap=undefined
    ninja --quiet -C build/afl "${targets[@]}"
    uses_cmplog || return 0
    CC=afl-clang-fast configure afl-cmplog "${options[@]}"
    AFL_LLVM_CMPLOG=1 ninja --quiet -C build/afl-cmplog "${targets[@]}"
}

show_finding() {
    local name=$1 input=$2
    echo "FAILED $name: $input"
    od -A d -c "$input" | sed -n 1,40p
    echo "All of it, in base64: $(base64 -w 0 "$input")"
    ASAN_OPTIONS=handle_sigill=1:handle_sigtrap=1 timeout 20 "build/afl/fuzz/fuzz_$name" "$input" \
        2>&1 | sed -n 1,30p || true
    echo "Reproduce with: FUZZ_EVERY_CHECK=1 build/afl/fuzz/fuzz_$name '$input'"
    echo "Copy it to corpora/$name/. An illegal instruction or a trap is undefined behaviour,"
    echo "which './dev libfuzzer undefined' then names."
}

check_batch() {
    local name=$1 input
    shift
    timeout 300 "build/afl/fuzz/fuzz_$name" "$@" >/dev/null 2>&1 && return
    for input; do
        timeout 20 "build/afl/fuzz/fuzz_$name" "$input" >/dev/null 2>&1 && continue
        show_finding "$name" "$input"
        return 1
    done
    echo "FAILED $name: its inputs pass one at a time, but not together"
    return 1
}

# Gives each input every check of its harness, and looks for leaks.
check_inputs() {
    local name=$1 first
    for ((first = 2; first <= $#; first += BATCH_INPUTS)); do
        check_batch "$name" "${@:first:BATCH_INPUTS}" || return
    done
}

# Copies inputs into a folder, named by their content.
collect() {
    local folder=$1 hash input
    shift
    mkdir -p "$folder"
    [ $# -eq 0 ] || sha1sum "$@" | while read -r hash input; do
        [ -e "$folder/found-${hash::12}" ] || cp "$input" "$folder/found-${hash::12}"
    done
}

# A process and all below it.
family_of() {
    local child
    echo "$1"
    for child in $(pgrep -P "$1"); do
        family_of "$child"
    done
}

# The CPU time of some processes and of their ended children. `time` would miss the harness, which
# AFL++ kills and does not wait for.
cpu_ticks() {
    local pid stat ticks=0
    for pid; do
        read -ra stat 2>/dev/null <"/proc/$pid/stat" || continue
        ticks=$((ticks + stat[13] + stat[14] + stat[15] + stat[16]))
    done
    echo "$ticks"
}

# Stops AFL++ after so many CPU-seconds of fuzzing, which begins when it first writes its
# statistics. Gives its status, and sets `ticks` to what it used in all.
stop_after() {
    local pid=$1 left=$(($2 * TICKS_PER_S)) name=$3 before family member status=0
    local -A seen=()
    ticks=0
    while [ "$left" -gt 0 ]; do
        sleep $((left > 30 * TICKS_PER_S ? 5 : 1))
        kill -0 "$pid" 2>/dev/null || break
        before=$ticks
        mapfile -t family < <(family_of "$pid")
        ticks=$(cpu_ticks "${family[@]}")
        [ ! -e "build/fuzz/$name/out/default/fuzzer_stats" ] || left=$((left - (ticks - before)))
        for member in "${family[@]}"; do seen[$member]=1; done
    done
    kill "$pid" 2>/dev/null || true
    wait "$pid" || status=$?
    # It leaves CmpLog's harness stopped and bound to a core, which later runs would then avoid.
    for member in "${!seen[@]}"; do
        [ "$(ps -o args= -p "$member")" != "build/afl-cmplog/fuzz/fuzz_$name" ] ||
            kill -KILL "$member" || true
    done
    return "$status"
}

fuzz_one() {
    local name=$1 seconds=$2 work=build/fuzz/$1 input aids=() ticks most_bytes=$MAX_INPUT_BYTES
    # Start from the corpus, the last run's queue, and its findings, which must now pass.
    collect "$work/seeds" "$work"/out/default/{queue,crashes,hangs}/id*
    rm -rf "$work/out" "$work/in"
    # AFL++ passes over a starting input that crashes.
    check_inputs "$name" corpora/"$name"/* "$work"/seeds/* || return
    cp -r "$work/seeds" "$work/in"
    cp corpora/"$name"/* "$work/in"

    bash scripts/dictionary.sh "$name" >"$work/dictionary"
    [ ! -s "$work/dictionary" ] || aids+=(-x "$work/dictionary")
    [ "$name" != archive ] || most_bytes=$MAX_ARCHIVE_BYTES
    ! uses_cmplog || aids+=(-c "build/afl-cmplog/fuzz/fuzz_$name")
    # Its three processes wake one another for each run. As a batch, none cuts in on its waker.
    ASAN_OPTIONS=$FUZZING_ASAN_OPTIONS AFL_BENCH_UNTIL_CRASH=1 AFL_FAST_CAL=1 \
        env -u FUZZ_EVERY_CHECK chrt --batch 0 afl-fuzz -p explore -i "$work/in" -o "$work/out" \
        -t "$HANG_MS" -G "$most_bytes" "${aids[@]}" -- "build/afl/fuzz/fuzz_$name" \
        >"$work/log" 2>&1 &
    if ! stop_after $! "$seconds" "$name"; then
        echo "FAILED $name: AFL++ stopped; the end of $work/log:"
        tail -n 15 "$work/log"
        return 1
    fi
    for input in "$work"/out/default/{crashes,hangs}/id*; do
        show_finding "$name" "$input"
        return 1
    done
    check_inputs "$name" "$work"/out/default/queue/id*,src:* || return
    awk -v name="$name" -v ticks="$ticks" -v ticks_per_s="$TICKS_PER_S" '{ stat[$1] = $3 } END {
        seconds = ticks / ticks_per_s
        printf "ok %-16s %10d runs in %4.0f CPU-s, %6d a CPU-s, %5d edges, %4d inputs\n", name,
            stat["execs_done"], seconds, stat["execs_done"] / seconds,
            stat["edges_found"], stat["corpus_count"] }' "$work/out/default/fuzzer_stats"
}

fuzz_all() {
    local seconds=$1 name failed=0 running=0
    shift
    for name; do
        if [ $((running++)) -ge "$(nproc)" ]; then
            wait -n || failed=1
            running=$((running - 1))
        fi
        # Each report is printed whole, so that two do not mix.
        (
            report=$(fuzz_one "$name" "$seconds") && status=0 || status=$?
            echo "$report"
            exit "$status"
        ) &
    done
    while [ $((running--)) -gt 0 ]; do
        wait -n || failed=1
    done
    return "$failed"
}

# Inputs with a name of their own are seeds and past findings, and always stay. Those named found-*
# are chosen anew: the smallest that reach an edge that none before them does.
merge_one() {
    local name=$1 work=build/fuzz/$1/merge input
    rm -rf "$work"
    mkdir -p "$work/edges"
    collect "$work/in" build/fuzz/"$name"/{seeds/*,out/default/queue/id*} corpora/"$name"/found-*
    find "corpora/$name" -type f ! -name 'found-*' -exec cp -t "$work/in" {} +
    afl-showmap -q -e -t "$HANG_MS" -i "$work/in" -o "$work/edges" \
        -- "build/afl/fuzz/fuzz_$name" >/dev/null
    find "corpora/$name" -name 'found-*' -delete
    find "$work/in" -type f \( -name 'found-*' -printf '%s %f\n' -o -printf '0 %f\n' \) | sort -n |
        awk -v edges="$work/edges" -v most="$MAX_FINDS" '{
            is_new = 0
            while ((getline edge < (edges "/" $2)) > 0)
                if (!seen[edge]++) is_new = 1
            close(edges "/" $2)
            if (is_new && $2 ~ /^found-/ && kept++ < most) print $2
        }' | while read -r input; do cp "$work/in/$input" "corpora/$name/"; done
    echo "$name: $(find "corpora/$name" -type f | wc -l) inputs"
}

merge_all() {
    local name bytes
    for name; do
        merge_one "$name"
    done
    bytes=$(find corpora -type f -exec cat {} + | wc -c)
    echo "corpora/ holds $bytes bytes"
    [ "$bytes" -le "$MAX_CORPORA_BYTES" ] || die "that is over the limit of $MAX_CORPORA_BYTES"
}

shopt -s nullglob
mapfile -t all_names < <(basename -s .c fuzz/fuzz_*.c | cut -d _ -f 2-)
[[ ${1:-} =~ ^([1-9][0-9]*|--merge)$ ]] || usage
mode=$1
shift
[ $# -gt 0 ] || set -- "${all_names[@]}"
for name; do
    [ -f "fuzz/fuzz_$name.c" ] || usage
done
build_harnesses "$@"
if [ "$mode" = --merge ]; then
    merge_all "$@"
else
    fuzz_all "$mode" "$@"
fi
