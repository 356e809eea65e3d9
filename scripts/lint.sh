#!/usr/bin/env bash
# lint                formatting, static checks, and gcc and clang with -Werror
set -euo pipefail
. scripts/common.sh

need_packages clang clang-format clang-tidy shellcheck black flake8 mypy eslint libcmocka-dev \
    libtraceevent-dev libproc2-dev

# The project's files with one of these endings.
sources() {
    local ending
    for ending; do
        find . \( -name .git -o -path ./build -o -path ./dist -o -path ./corpora \) -prune -o \
            -type f -name "*$ending" -print
    done | sort
}

step() {
    echo "lint: $*"
}

step clang-format
sources .c .h | xargs clang-format --dry-run -Werror

step shellcheck
sources .sh .bash | xargs shellcheck -x dev .ci/run packaging/debian/prerm

step actionlint
if need_from_conda actionlint actionlint; then
    actionlint .github/workflows/*.yml
else
    echo "SKIPPED: actionlint is not installed, and neither is micromamba, which would install it"
fi

step eslint
NODE_PATH=/usr/share/nodejs eslint --format unix report/html

step python
sources .py | xargs black --quiet --diff --check --line-length 100
sources .py | xargs flake8
sources .py | grep -v '^./tests/' | xargs mypy --strict --cache-dir build/mypy

step purity
if grep -rnE --include='*.[ch]' \
    '(^|[^.>_[:alnum:]])(f?open|openat|p?read|f?write|clock_gettime|time|sysconf|getenv)\(' parsers engine ||
    grep -rnE --include='*.[ch]' \
        '\b([mc]alloc|realloc|sscanf|ato[il]|strto[a-z]+|strcpy|sprintf)\(|<ctype.h>' parsers; then
    die "parsers/ and engine/ do no I/O, and parsers/ neither allocates nor scans with libc"
fi
# Numbers and order must be the same in every locale. A terminal's character set is another matter.
if sources .c .h | xargs grep -n '\bsetlocale(' | grep -v 'setlocale(LC_CTYPE,'; then
    die "setlocale is for LC_CTYPE alone"
fi

benchmarks=(bench/{crowd,day,scan_peer,page_decode})
step "gcc -Werror"
build_strict
flock build/strict.lock ninja --quiet -C build/strict "${benchmarks[@]}"

step "clang -Werror"
# Unlike gcc's, its warnings do not depend on the optimiser.
CC=clang build lint-clang -Dwerror=true -Ddebug=false -Doptimization=0 -Dtests=enabled
ninja --quiet -C build/lint-clang "${benchmarks[@]}"

step clang-tidy
# One file a run: given several, version 14 reports va_lists that are fine.
sources .c | xargs -n 1 -P "$(nproc)" clang-tidy --quiet -p build/lint-clang \
    --extra-arg-before="-I$PWD/include" \
    2> >(grep -v 'warnings\? generated' >&2)
step "all clean"
