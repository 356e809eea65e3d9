#!/usr/bin/env bash
# run.sh FOLDER DRIVER SOURCE...  runs Eva, and fails on a value that may be uninitialised
set -euo pipefail
. scripts/common.sh

EVA=scripts/proof/eva
# Eva goes on as if what it warns of does not happen. Of these, WP proves that it does not.
PROVED_BY_WP='out of bounds (read|write)|accessing out of bounds index|division by zero'
PROVED_BY_WP+='|invalid [LR]HS operand for (left )?shift|pointer subtraction'

work=$1
driver=$2
shift
machine=${PROVE_MACHINE:-gcc_x86_64}
libc=$(frama-c -print-share-path)/libc

# Without comments, and so without WP's contracts.
preprocess() {
    local stand_ins=(-include "$EVA/stand_ins.h")
    case $driver:$1 in
    */scanners.c:* | *:parsers/cursor.c | *:parsers/logs/scan.c) stand_ins=() ;;
    esac
    gcc -E -nostdinc -I. -Iscripts/proof -I"$libc" -D__FRAMAC__ "-D__FC_MACHDEP_${machine^^}" \
        -include scripts/proof/builtins.h "${stand_ins[@]}" "$1" |
        awk -f "$EVA/prepare.awk" "$driver" -
}

# The results that say whether an output was written, which Eva is to keep apart.
results_of() {
    awk '/^[a-z_].*\(/ { head = $0; sub(/\(.*/, "", head); name = head; sub(/.*[ *]/, "", name) }
         !/^\{/ || name ~ /^(main|moves|memcmp|cursor_peek)$/ { next }
         head ~ /_Bool|char \*/ { print name ":0" }
         head ~ /(^| )int / { print name ":-22:0" }
         head ~ /enum (text_item_kind|line_role) / { print name ":0:1:2:3" }' "$@" |
        sort -u | paste -sd ,
}

rm -rf "$work"
mkdir -p "$work"
for source in "$EVA"/{model,stand_ins}.c "$@"; do
    preprocess "$source" >"$work/${source//\//_}.i"
done

frama-c -no-autoload-plugins -load-module frama-c-eva,frama-c-inout,frama-c-metrics,frama-c-scope \
    -c11 -machdep "$machine" -aggressive-merging "$work"/*.i "$EVA/checks.c" \
    -kernel-warn-key typing:incompatible-types-call=inactive \
    -no-warn-signed-overflow -no-warn-invalid-bool -no-warn-pointer-downcast \
    -eva -eva-slevel 5000 -eva-split-return-function "$(results_of "$work"/*.i)" \
    -eva-widening-delay 1 -eva-widening-period 1 -eva-no-builtins-auto \
    -eva-undefined-pointer-comparison-propagate-all -eva-warn-undefined-pointer-comparison none \
    -eva-no-remove-redundant-alarms -eva-warn-key signed-overflow=inactive \
    -eva-print-callstacks -eva-no-print -eva-msg-key=-initial-state,-summary \
    -then -metrics-eva-cover \
    >"$work.log" 2>&1 || die "$driver: Frama-C failed: $(tail -n 20 "$work.log")"

if sed -z 's/ *\n  */ /g' "$work.log" | grep -E 'Warning|Error' |
    grep -vE "Warning: ($PROVED_BY_WP)" >&2; then
    die "$driver: a value may be uninitialised; see $work.log"
fi
