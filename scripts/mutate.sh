#!/usr/bin/env bash
# mutate [--seed N] [--count N] [PATH...]  flips operators in a copy, one at a time; tests must notice
set -euo pipefail
. scripts/common.sh

need_packages "${BUILD_PACKAGES[@]}" "${TEST_PACKAGES[@]}" rsync ccache mold
exec python3 -B scripts/mutate.py "$@"
