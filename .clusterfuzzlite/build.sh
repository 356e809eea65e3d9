#!/usr/bin/env bash
# Builds the harnesses into $OUT for ClusterFuzzLite and OSS-Fuzz, with the compiler, flags and
# engine that they name in the environment.
set -euo pipefail

build=$WORK/build-$SANITIZER
mapfile -t names < <(basename -s .c fuzz/fuzz_*.c)

# Engines are C++. They run in another image, so the libraries go with the harnesses.
link="$LIB_FUZZING_ENGINE --driver-mode=g++ $CXXFLAGS"
link+=" -Wl,--disable-new-dtags,-rpath,\$ORIGIN/lib"
# With this macro the costly checks take turns (fuzz/turns.h). One build gives each input them all.
[ "$SANITIZER" != undefined ] || CFLAGS+=" -UFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION"
rm -rf "$build"
meson setup "$build" --buildtype=plain -Db_lundef=false -Dtests=auto -Dfuzzer="$link"
ninja -C "$build" "${names[@]/#/fuzz/}"

mkdir -p "$OUT/lib"
for name in "${names[@]}"; do
    mapfile -t libraries < <(ldd "$build/fuzz/$name" |
        awk '$2 == "=>" && $1 !~ /^lib(c|m|dl|rt|pthread|resolv|gcc_s|stdc\+\+)\.so/ { print $3 }')
    # These write to memory behind MemorySanitizer's back, and have no stand-in.
    [[ $SANITIZER != memory || ! ${libraries[*]} =~ libarchive|libprotobuf ]] || continue

    [ ${#libraries[@]} = 0 ] || cp -L "${libraries[@]}" "$OUT/lib/"
    cp "$build/fuzz/$name" "$OUT/"
    corpus=corpora/${name#fuzz_}
    rm -f "$OUT/${name}_seed_corpus.zip"
    zip -qj "$OUT/${name}_seed_corpus.zip" "$corpus"/*
    dictionary=$(bash scripts/dictionary.sh "${name#fuzz_}")
    [ -z "$dictionary" ] || echo "$dictionary" >"$OUT/$name.dict"
done
