#!/usr/bin/env bash
# prove [--since COMMIT | FILE[:FUNCTION,...]...]  prove the parsers safe: all, changed or named
set -euo pipefail
. scripts/common.sh

LIST=scripts/proof/files.txt
WORK=build/proof
# Z3 stops at a count of steps, which no load on the machine changes. The time is a backstop.
MAX_STEPS=10000000
MAX_SECONDS=300

# The words after FILE in the list.
words_of() {
    awk -v file="$1" '$1 == file { $1 = ""; print $0 " " }' "$LIST"
}

is_proved() {
    [[ $(words_of "$1") == *" proved "* ]]
}

# The functions that FILE defines. clang-format puts their opening braces, and no other, first.
functions_of() {
    awk '/^[a-z].*\(/ { name = $0; sub(/\(.*/, "", name); sub(/.*[ *]/, "", name) }
         /^\{/ { print name }' "$1"
}

check_list() {
    local file
    for file in $(find parsers -name '*.[ch]' | sort); do
        if [[ $file == *.c || -n $(functions_of "$file") ]] && [ -z "$(words_of "$file")" ]; then
            die "$file is not in $LIST"
        fi
    done
    while read -r file; do
        [ -f "$file" ] || die "$file is in $LIST, but does not exist"
        is_proved "$file" && continue
        [ "$(words_of "$file")" = " unproved " ] || die "$file is neither proved nor unproved"
        # Callers would rely on a contract that nothing has checked.
        if grep -qs '[/*]@' "$file" "${file%.?}.h"; then
            die "$file has contracts, but $LIST has it as unproved"
        fi
    done < <(awk '/^[a-z]/ { print $1 }' "$LIST")
}

# FILE, the headers that it includes, and the proved sources behind those. With a callee's body in
# sight, WP checks at each call what its memory model assumed when it proved that callee.
sources_of() {
    local found=$1 before='' header
    while [ "$found" != "$before" ]; do
        before=$found
        # shellcheck disable=SC2086 # a list of paths
        found=$(for header in $(gcc -MM -I. $found | grep -o '[a-z_0-9/]*\.[ch]\b'); do
            echo "$header"
            if is_proved "${header%.?}.c"; then echo "${header%.?}.c"; fi
        done | sort -u)
    done
    echo "$found"
}

has_changed() {
    # shellcheck disable=SC2046 # a list of paths
    ! git diff --quiet "$2" -- scripts/prove.sh scripts/proof $(sources_of "$1")
}

prove_file() {
    local file=${1%%:*} functions options=() proved total
    local unit=$WORK/${file//\//_}
    is_proved "$file" || die "$LIST does not have $file as proved"
    functions=$(functions_of "$file" | paste -sd ,)
    [[ $1 != *:* ]] || functions=${1#*:}
    [[ $(words_of "$file") == *" wraps "* ]] ||
        options+=(-warn-unsigned-overflow -warn-signed-downcast)
    [[ $(words_of "$file") != *" initialised "* ]] || options+=(-rte-initialized "$functions")
    { echo scripts/proof/builtins.h && sources_of "$file"; } | sed 's/.*/#include "&"/' >"$unit.c"

    frama-c -c11 -machdep "${PROVE_MACHINE:-gcc_x86_64}" -no-frama-c-stdlib \
        -cpp-extra-args="-nostdinc -I. -Iscripts/proof -I$(frama-c -print-share-path)/libc" \
        "$unit.c" -wp -wp-rte -wp-definitions-terminate -wp-fct "$functions" "${options[@]}" \
        -wp-model Typed+ref -wp-check-memory-model -wp-no-init-const \
        -wp-prover z3 -wp-steps "$MAX_STEPS" -wp-timeout "$MAX_SECONDS" -wp-par 1 \
        >"$unit.log" 2>&1 || die "$file: Frama-C failed: $(tail -n 20 "$unit.log")"

    # Frama-C succeeds whatever it could prove.
    read -r proved total < <(awk '/Proved goals:/ { print $4, $6 }' "$unit.log") ||
        die "$file: nothing was proved; see $unit.log"
    if [ "$proved" != "$total" ]; then
        grep ' Goal ' "$unit.log" | grep -v ': Valid' >&2 || true
        die "$file: $((total - proved)) of $total goals are not proved; see $unit.log"
    fi
    echo "$file: $total goals"
}

if [ "${1:-}" = --unit ]; then
    prove_file "$2"
    exit
fi

need_packages gcc frama-c-base why3 z3
check_list
files=("$@")
if [ $# = 0 ] || [ "$1" = --since ]; then
    [ $# = 0 ] || git rev-parse --quiet --verify "${2:-}^{commit}" >/dev/null ||
        die "--since takes a commit"
    files=()
    while read -r file; do
        if [ $# = 0 ] || has_changed "$file" "$2"; then files+=("$file"); fi
    done < <(awk '/^[a-z]/ && $2 == "proved" { print $1 }' "$LIST")
fi

mkdir -p "$WORK"
export WHY3CONFIG=$PWD/$WORK/why3.conf
export OCAMLRUNPARAM=s=4M,o=300 # Frama-C collects its garbage less often
why3 config detect >/dev/null 2>&1
echo "${files[@]}" | xargs -r -n 1 -P "${PROVE_JOBS:-$(nproc)}" "$0" --unit |
    awk -v unproved="$(grep -c '^[a-z].* unproved$' "$LIST")" '
        { print; fflush(); goals += $2 }
        END { printf "%d goals proved in %d files; %d files are listed as unproved\n",
                     goals, NR, unproved }' || die "the proof failed"
