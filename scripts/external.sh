#!/usr/bin/env bash
# external KIT [NAME...]  checks with the Perfetto importer, QEMU guests and samples kept in KIT
set -euo pipefail
. scripts/common.sh

[ $# -gt 0 ] || die "usage: ./dev external KIT [NAME...]"
PROCTAPE_KIT=$(cd "${DEV_CALLER_DIR:-.}" && realpath -m "$1")
shift
if [ ! -x "$PROCTAPE_KIT/tools/perfetto-sql" ]; then
    echo "SKIPPED: the Perfetto, guest, browser and public-sample checks; no kit in $PROCTAPE_KIT"
    exit 0
fi

need_packages "${TEST_PACKAGES[@]}" qemu-system-x86 qemu-system-arm cpio chromium
need_from_conda duckdb duckdb-cli || true # its test says that it was skipped
command -v node >/dev/null || need_packages nodejs
scripts/dist.sh amd64 arm64 armhf
build_strict

export PROCTAPE_KIT PYTHONDONTWRITEBYTECODE=1
export PROCTAPE_BUILD=$PWD/build/strict PROCTAPE_DIST=$PWD/dist
export PROCTAPE=$PROCTAPE_BUILD/cli/proctape
tests=(discover -s external -t .)
[ $# = 0 ] || tests=("${@/#/external.test_}")
(cd tests && python3 -m unittest "${tests[@]}" -v) 2>&1 | tee build/external.log
report_skips build/external.log
