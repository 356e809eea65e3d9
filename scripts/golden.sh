#!/usr/bin/env bash
# golden              write the expected outputs in tests/golden again, from their snapshots
set -euo pipefail
PROCTAPE_REWRITE_GOLDEN=1 exec scripts/test.sh golden
