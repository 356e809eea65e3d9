#!/usr/bin/env bash
# mutate [--seed N] [--count N] [FOLDER...]  flips operators in a copy, one at a time; tests must notice
set -euo pipefail
. scripts/common.sh

need_packages "${TEST_PACKAGES[@]}" rsync
enter_copy build/mutate
configure plain -Dtests=enabled -Doptimization=0 -Ddebug=false
exec python3 scripts/mutate.py build/plain "$@"
