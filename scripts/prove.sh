#!/usr/bin/env bash
# prove [--changed | FILE[:FUNCTION,...]...]  prove the parsers safe: all, changed or named
set -euo pipefail
. scripts/common.sh
export LC_ALL=C # the order of files is part of a hash

LIST=scripts/proof/files.txt
PROVED=scripts/proof/proved.txt
DRIVERS=scripts/proof/drivers
WORK=build/proof
MACHINE=${PROVE_MACHINE:-gcc_x86_64}
# Z3 stops at a count of steps, which no load on the machine changes. The time is a backstop.
MAX_STEPS=10000000
MAX_SECONDS=300

listed_files() {
    awk '/^[a-z]/ { print $1 }' "$LIST"
}

# is_listed FILE [WORD]
is_listed() {
    grep -qE "^$1( .*)?${2:+ $2( .*)?}\$" "$LIST"
}

# The functions that FILE defines. clang-format puts their opening braces, and no other, first.
functions_of() {
    awk '/^[A-Za-z].*\(/ { name = $0; sub(/\(.*/, "", name); sub(/.*[ *]/, "", name) }
         /^\{/ { print name }' "$1"
}

check_list() {
    local file
    for file in $(find parsers -name '*.[ch]' | sort); do
        [[ $file == *.c || -n $(functions_of "$file") ]] || continue
        is_listed "$file" || die "$file is not in $LIST"
    done
    for file in $(listed_files); do
        [ -f "$file" ] || die "$file is in $LIST, but does not exist"
    done
}

# The listed files whose headers DRIVER includes itself.
files_driven_by() {
    local header file
    while read -r header; do
        for file in "$header" "${header%.?}.c"; do
            if is_listed "$file"; then echo "$file"; fi
        done
    done < <(sed -n 's/^#include "\(.*\)"/\1/p' "$1")
}

words_in() {
    grep -rhoE --include='*.[ch]' '\w+' "$@" | sort -u
}

# Only a driver's own call gives a function any arguments, and looks at its outputs.
check_drivers() {
    local driver driven missing
    driven=$(for driver in "$DRIVERS"/*.c; do files_driven_by "$driver"; done)
    missing=$(listed_files | grep -vxF "$driven") &&
        die "no file in $DRIVERS includes the header of:" "$missing"
    missing=$(comm -12 <(words_in --exclude-dir={build,dist,fuzz,parsers,scripts,tests} .) \
        <(find parsers -name '*.h' -exec sed -nE 's/^\w[^(=]*\b(\w+)\(.*/\1/p' {} + | sort -u) |
        grep -vxF "$(words_in "$DRIVERS")") && die "no file in $DRIVERS calls:" "$missing"
    return 0
}

# FILE, the headers that it includes, and the listed sources behind those. With a callee's body in
# sight, WP checks at each call what its memory model assumed when it proved that callee.
sources_of() {
    local found=$1 before='' header
    while [ "$found" != "$before" ]; do
        before=$found
        # shellcheck disable=SC2086 # a list of paths
        found=$(for header in $(gcc -MM -I. $found | grep -o '[a-z_0-9/]*\.[ch]\b'); do
            echo "$header"
            if is_listed "${header%.?}.c"; then echo "${header%.?}.c"; fi
        done | sort -u)
    done
    echo "$found"
}

# Of all that the proof of FILE depends on, but for the provers themselves.
hash_of() {
    # shellcheck disable=SC2046 # a list of paths
    {
        echo "$MACHINE"
        awk -v file="$1" '$1 == file { $1 = $1; print }' "$LIST"
        sha256sum scripts/prove.sh scripts/proof/*.h $(sources_of "$1")
    } | sha256sum | cut -c 1-32
}

# note_proved FILE HASH
note_proved() {
    (
        flock 3
        {
            echo "# Written by ./dev prove: for each file, a hash of what its last proof read."
            { cat "$PROVED" && echo "$2 $1" && listed_files; } |
                awk 'NF == 2 { hash[$2] = $1 } NF == 1 && $1 in hash { print hash[$1], $1 }'
        } >"$WORK/proved.txt"
        mv "$WORK/proved.txt" "$PROVED"
    ) 3>"$WORK/proved.lock"
}

prove_file() {
    local file=${1%%:*} functions options=() proved total
    local unit=$WORK/${file//\//_}
    is_listed "$file" || die "$file is not in $LIST"
    functions=$(functions_of "$file" | paste -sd ,)
    [[ $1 != *:* ]] || functions=${1#*:}
    is_listed "$file" wraps || options+=(-warn-unsigned-overflow -warn-signed-downcast)
    ! is_listed "$file" initialised || options+=(-rte-initialized "$functions")
    { echo scripts/proof/builtins.h && sources_of "$file"; } | sed 's/.*/#include "&"/' >"$unit.c"

    frama-c -c11 -machdep "$MACHINE" -no-frama-c-stdlib \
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

run_driver() {
    local unit=$WORK/${1//\//_} file name count=0
    # shellcheck disable=SC2046 # a list of paths
    scripts/proof/eva/run.sh "$unit" "$1" $(sources_of "$1" | grep '^parsers/.*\.c$')

    # Code that Eva finds no way into raises no alarm.
    for name in $(functions_of "$1"); do
        grep -qE "^  $name: ([0-9]+) stmts out of \\1 " "$unit.log" ||
            die "$1: a part of $name is never reached; see $unit.log"
    done
    for file in $(files_driven_by "$1"); do
        # Frama-C numbers static functions of the same name, and lists the unreached by file.
        ! grep -F "$file>:" "$unit.log" >&2 || die "$1: these functions are never reached"
        for name in $(functions_of "$file"); do
            grep -qE "^  $name(_[0-9]+)?: [0-9]+ stmts" "$unit.log" ||
                die "$1: $name in $file is never reached"
            count=$((count + 1))
        done
    done
    echo "$1: $count functions"
}

if [ "${1:-}" = --unit ]; then
    if [[ $2 == "$DRIVERS"/* ]]; then
        run_driver "$2"
    elif [[ $2 == *:* || -n ${CI:-}${PROVE_MACHINE:-} ]]; then
        # The list is of whole files on the usual machine, and CI leaves the tree as it is.
        prove_file "$2"
    else
        is_listed "$2" || die "$2 is not in $LIST"
        hash=$(hash_of "$2") # first, since a file may be edited during its proof
        prove_file "$2"
        note_proved "$2" "$hash"
    fi
    exit
fi

need_packages gcc frama-c-base why3 z3
check_list
check_drivers
[ -f "$PROVED" ] || touch "$PROVED"
files=("$@")
if [ $# = 0 ] || [ "$*" = --changed ]; then
    files=("$DRIVERS"/*.c)
    for file in $(listed_files); do
        if [ $# = 0 ] || ! grep -qxF "$(hash_of "$file") $file" "$PROVED"; then files+=("$file"); fi
    done
fi

mkdir -p "$WORK"
export WHY3CONFIG=$PWD/$WORK/why3.conf
export OCAMLRUNPARAM=s=4M,o=300 # Frama-C collects its garbage less often
why3 config detect >/dev/null 2>&1
echo "${files[@]}" | xargs -r -n 1 -P "${PROVE_JOBS:-$(nproc)}" "$0" --unit |
    awk '{ print; fflush(); sum[$3] += $2; units[$3]++ }
         END { printf "WP: %d goals in %d files. Eva: %d functions, from %d drivers.\n",
                      sum["goals"], units["goals"], sum["functions"], units["functions"] }' ||
    die "the proof failed"
