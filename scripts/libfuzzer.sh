#!/usr/bin/env bash
# libfuzzer SANITIZER [SECONDS]  build as ClusterFuzzLite does, and run each harness on its seeds
set -euo pipefail
. scripts/common.sh

[ $# -gt 0 ] || die "usage: ./dev libfuzzer address|undefined|memory [SECONDS]"
need_packages "${BUILD_PACKAGES[@]}" clang libclang-rt-dev g++ zip unzip

export SANITIZER=$1 WORK=$PWD/build/libfuzzer CC=clang CXX=clang++
export OUT=$WORK/out-$SANITIZER LIB_FUZZING_ENGINE=-fsanitize=fuzzer
export CFLAGS="-O1 -fno-omit-frame-pointer -gline-tables-only -fsanitize=$SANITIZER,fuzzer-no-link"
CFLAGS+=" -fno-sanitize-recover=all -DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION"
export CXXFLAGS=$CFLAGS
length=-runs=0
[ $# = 1 ] || length=-max_total_time=$2

rm -rf "$OUT"
mkdir -p "$OUT"
log=$(.clusterfuzzlite/build.sh 2>&1) || die "$log"
cd "$OUT"
count=0
for seeds in *_seed_corpus.zip; do
    name=${seeds%_seed_corpus.zip} dictionary=()
    [ ! -f "$name.dict" ] || dictionary=(-dict="$name.dict")
    unzip -q "$seeds" -d "$name.corpus"
    "./$name" "$length" "${dictionary[@]}" "$name.corpus" >"$name.log" 2>&1 ||
        die "$name failed in $OUT: $(tail -n 40 "$name.log")"
    count=$((count + 1))
done
echo "$count harnesses pass under the $SANITIZER sanitizer"
