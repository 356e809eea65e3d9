#!/usr/bin/env bash
# test [NAME...]      every test, or those named, under ASan and UBSan
set -euo pipefail
. scripts/common.sh

need_packages "${TEST_PACKAGES[@]}"
build sanitize -Dtests=enabled -Db_sanitize=address,undefined -Db_lundef=false -Doptimization=1 \
    -Dc_args=-fno-sanitize-recover=all
meson test -C build/sanitize --no-rebuild --print-errorlogs "$@"
report_skips build/sanitize/meson-logs/testlog.txt
