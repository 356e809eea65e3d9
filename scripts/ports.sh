#!/usr/bin/env bash
# ports               compile against musl, and build and use the program without its sampler
set -euo pipefail
. scripts/common.sh

# Debian has no library built for musl, so only the parsers are linked with it and run.
check_musl() {
    local work=build/musl header harness count=0
    local flags=(-std=gnu11 -Wall -Wextra -Werror -D_GNU_SOURCE -DPROCTAPE_VERSION_STRING='"0"'
        -I. -Iinclude -I"$1" -I"$1/proto" -I"$1/report/html" -isystem "$work/include")
    rm -rf $work
    mkdir -p $work/include
    for header in archive{,_entry}.h jansson{,_config}.h utf8proc.h xxhash.h z{lib,conf}.h \
        zstd{,_errors}.h protobuf-c {,n}curses.h ncurses_dll.h unctrl.h term.h linux asm-generic \
        "$(gcc -print-multiarch)/asm"; do
        ln -s "/usr/include/$header" $work/include/
    done
    find archive base cli engine export frame history import lib moment parsers proto report \
        sampler snapshot -name '*.c' -print0 |
        xargs -0 -n 20 -P "$(nproc)" musl-gcc -fsyntax-only "${flags[@]}"

    local parsers
    mapfile -t parsers < <(find parsers -name '*.c')
    musl-gcc "${flags[@]}" -r -o $work/parsers.o "${parsers[@]}" fuzz/run_corpus.c base/{io,buffer}.c
    for harness in fuzz/fuzz_*.c; do
        grep '^#include "' "$harness" | grep -qv -e '"parsers/' -e '"fuzz/harness.h' && continue
        musl-gcc "${flags[@]}" -static -o $work/harness "$harness" $work/parsers.o
        $work/harness "corpora/$(basename -s .c "${harness#*_}")" >$work/log 2>&1 ||
            die "$harness fails with musl: $(tail -n 3 $work/log)"
        count=$((count + 1))
    done
    echo "musl: every source compiles, and $count harnesses pass on their corpora"
}

check_without_sampler() {
    local program=$1/cli/proctape trace
    ! nm "$program" | grep -wE 'epoll_wait|timerfd_create|signalfd|prctl|unshare|mount' ||
        die "the program without a sampler makes those calls of Linux"
    for trace in tests/golden/*.pftrace; do
        "$program" replay -q "${trace%pftrace}"*tar.zst -o - | cmp - "$trace"
        "$program" report -q "${trace%pftrace}"*tar.zst >/dev/null
    done
    echo "without a sampler: the golden snapshots replay to their traces"
}

need_packages musl-tools
build no-sampler -Dsampler=disabled -Doptimization=0 -Ddebug=false -Dwerror=true
check_without_sampler build/no-sampler
build_release # for the headers that meson writes
check_musl build/release
