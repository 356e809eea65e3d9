#!/usr/bin/env bash
# coverage            what the fuzz corpora alone reach; the lines are in build/coverage/html/
set -euo pipefail
. scripts/common.sh

# A name, the least percentages of lines and of branches, and the files.
AREAS=(
    "parsers 95 90 parsers/"
    "engine 90 0 engine/"
    "reader 90 0 (frame/|archive/|import/|snapshot/(read|format)/)"
)

need_packages gcovr
CC=gcc configure coverage -Db_coverage=true -Doptimization=0
folder=build/coverage
mapfile -t harnesses < <(basename -s .c fuzz/fuzz_*.c)
ninja --quiet -C $folder "${harnesses[@]/#/fuzz/}"

find $folder -name '*.gcda' -delete
for harness in "${harnesses[@]}"; do
    "$folder/fuzz/$harness" "corpora/${harness#fuzz_}" >$folder/corpus.log 2>&1 ||
        die "$harness failed: $(tail -n 5 $folder/corpus.log)"
done
mkdir -p $folder/html
gcovr -j "$(nproc)" --filter '(parsers|engine|frame|archive|snapshot|import)/' --json $folder/coverage.json \
    --html-details $folder/html/index.html $folder

failed=0
for area in "${AREAS[@]}"; do
    read -r name lines branches files <<<"$area"
    echo "$name, at least $lines% of lines and $branches% of branches:"
    gcovr --add-tracefile $folder/coverage.json --filter "$files" --output "$folder/$name.txt" \
        --print-summary --fail-under-line "$lines" --fail-under-branch "$branches" 2>&1 |
        sed '/^functions/d; s/^/  /' || failed=1
done
[ $failed = 0 ] || die "the corpora reach too little"
