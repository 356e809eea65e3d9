#!/usr/bin/env bash
# ports               build and use the program without its sampler; compile for musl, macOS, FreeBSD
set -euo pipefail
. scripts/common.sh

LIBRARY_HEADERS=(archive{,_entry}.h jansson{,_config}.h utf8proc.h xxhash.h z{lib,conf}.h
    zstd{,_errors}.h protobuf-c)

# Empties the folder WORK, and sets `flags` to compile with the headers that meson wrote in BUILD,
# and with those named and no other of this system's.
prepare() {
    local work=$1 build=$2 header
    shift 2
    flags=(-std=gnu11 -Wall -Wextra -Werror -D_GNU_SOURCE -DPROCTAPE_VERSION_STRING='"0"'
        -I. -Iinclude -I"$build" -I"$build/proto" -I"$build/report/html" -isystem "$work/include")
    rm -rf "$work"
    mkdir -p "$work/include"
    for header; do
        ln -s "/usr/include/$header" "$work/include/"
    done
}

# Debian has no library built for musl, so only the parsers are linked with it and run.
check_musl() {
    local work=build/musl flags harness count=0
    prepare $work "$1" "${LIBRARY_HEADERS[@]}" {,n}curses.h ncurses_dll.h unctrl.h term.h linux \
        asm-generic "$(gcc -print-multiarch)/asm"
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

# The sources of BUILD but the library's, for TARGET, against the C library headers that Zig ships.
check_system() {
    local build=$1 target=$2 flags folder zig_lib
    shift 2
    zig_lib=$(zig env | sed -n 's/.*lib_dir = "\(.*\)".*/\1/p')
    prepare build/other-system "$build" "${LIBRARY_HEADERS[@]}"
    for folder; do
        flags+=(-isystem "$zig_lib/libc/include/$folder")
    done
    sed -n 's|.*"file": "\.\./\.\./\(.*\.c\)".*|\1|p' "$build/compile_commands.json" | grep -v ^lib/ |
        xargs -n 50 -P "$(nproc)" clang -target "$target" -nostdlibinc -fsyntax-only "${flags[@]}" \
            -DWITHOUT_SAMPLER -DLACKS_{FDATASYNC,MEMRCHR,STRVERSCMP} -include base/missing_libc.h
    echo "$target: the program without a sampler compiles"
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

need_packages musl-tools clang
build no-sampler -Dsampler=disabled -Doptimization=0 -Ddebug=false -Dwerror=true
check_without_sampler build/no-sampler
if need_from_conda zig zig; then
    check_system build/no-sampler arm64-apple-macos13 any-macos-any
    check_system build/no-sampler x86_64-unknown-freebsd14 x86_64-freebsd-none generic-freebsd
else
    echo "SKIPPED: macOS and FreeBSD, whose headers come with Zig 0.15; micromamba would install it"
fi
build_release # for the headers that meson writes
check_musl build/release
