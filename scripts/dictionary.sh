# shellcheck shell=bash
# Prints the dictionary of the fuzz harness $1: corpora/$1.dict, and for a whole-path harness the
# words of what lies behind it.
set -euo pipefail

[ ! -f "corpora/$1.dict" ] || cat "corpora/$1.dict"
case $1 in
archive) # every name and part of a path in the table of file kinds
    grep -v '^#include' frame/file_kinds.c | grep -o '"[^"]*"' | sed 's/%[pne]/"\n"/g' |
        grep -v '^"/\?"$' | sort -u
    ;;
any_input) sort -u corpora/{archive,ftrace_text,kill_log,sample_log}.dict ;;
esac
