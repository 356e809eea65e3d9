# shellcheck shell=bash
# Prints the dictionary of the fuzz harness $1: corpora/$1.dict, and for the harness that reads
# archives every name and part of a path in the table of file kinds.
set -euo pipefail

[ ! -f "corpora/$1.dict" ] || cat "corpora/$1.dict"
[ "$1" = archive ] || exit 0
grep -v '^#include' frame/file_kinds.c | grep -o '"[^"]*"' | sed 's/%[pne]/"\n"/g' |
    grep -v '^"/\?"$' | sort -u
