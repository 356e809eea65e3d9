#!/usr/bin/env bash
# plant-bugs [--quick | NAME...]  plants the bugs of scripts/bugs.txt in a copy; the tests must catch it
set -euo pipefail
. scripts/common.sh

BUGS=$PWD/scripts/bugs.txt
COPY=build/plant-bugs
BUILD=build/sanitize
LOG=$PWD/$COPY.log
# For CI: one each for a fuzz corpus, a unit test and an end-to-end test.
QUICK=(page-bound-dropped reused-pid-inherits checksum-unchecked)
# What the end-to-end tests start. Meson builds the other tests as they are named.
PROGRAMS=(cli/proctape tests/unit/faults/proctape_with_{faults,small_limits}
    tests/workloads/{puppet,leaky_shop})

compile() {
    ninja -C $BUILD "${PROGRAMS[@]}" >"$LOG" 2>&1
}

# Runs TEST or TEST:CASE, else every test, and prints the first that fails. A timeout is no catch.
first_failure() {
    [[ ${1:-} != *:* ]] || set -- "${1%:*}" --test-args="-k ${1#*:}"
    meson test -C $BUILD --maxfail 1 "$@" >"$LOG" 2>&1 && return
    sed -nE 's/^ *[0-9]+\/[0-9]+ +[^ ]+ \/ ([^ ]+) +FAIL .*/\1/p' "$LOG" | sed -n 1p | grep . ||
        die "the tests did not run to a verdict; see $LOG"
}

require_sound() {
    local test failed
    compile || die "the unmodified copy does not compile; see $LOG"
    for test; do
        failed=$(first_failure "$test")
        [ -z "$failed" ] || die "the unmodified copy fails $test; see $LOG"
    done
}

try_bug() {
    local name=$1 file=$2 old=$3 new=$4 likely=$5 text catcher
    text=$(<"$file")
    printf '%s\n' "${text%%"$old"*}$new${text#*"$old"}" >"$file"
    compile || die "$name does not compile; see $LOG"
    catcher=$(first_failure "$likely")
    [ -n "$catcher" ] || catcher=$(first_failure)
    printf '%s\n' "$text" >"$file"

    if [ -z "$catcher" ]; then
        printf '%-28s %-32s SURVIVED\n' "$name" "$file"
        survivors=$((survivors + 1))
        return
    fi
    [ "$catcher" = "${likely%:*}" ] || require_sound "$catcher"
    printf '%-28s %-32s caught by %s\n' "$name" "$file" "$catcher"
}

require_applies() {
    local name=$1 file=$2 old=$3 text
    text=$(<"$file")
    [[ $text == *"$old"* && $text != *"$old"*"$old"* ]] ||
        die "$name: $file does not have this exactly once: $old"
}

# Whichever are planted, every bug must still apply.
[ "${1:-}" != --quick ] || set -- "${QUICK[@]}"
bugs=()
likely_tests=()
while read -r name file likely && read -r _ old && read -r _ new; do
    require_applies "$name" "$file" "$old"
    if [ $# = 0 ] || [[ " $* " == *" $name "* ]]; then
        bugs+=("$name" "$file" "$old" "$new" "$likely")
        [[ " ${likely_tests[*]} " == *" $likely "* ]] || likely_tests+=("$likely")
    fi
done < <(grep -v '^\(#\|$\)' "$BUGS")
count=$((${#bugs[@]} / 5))
[ $# = 0 ] || [ $# = $count ] || die "not all of these are in $BUGS: $*"

need_packages "${TEST_PACKAGES[@]}" rsync
enter_copy $COPY
configure sanitize -Dtests=enabled -Db_sanitize=address,undefined -Db_lundef=false \
    -Doptimization=0 -Ddebug=false -Dc_args=-fno-sanitize-recover=all
require_sound "${likely_tests[@]}"
survivors=0
for ((i = 0; i < ${#bugs[@]}; i += 5)); do
    try_bug "${bugs[@]:i:5}"
done
echo "$((count - survivors)) of $count bugs caught"
[ $survivors = 0 ]
