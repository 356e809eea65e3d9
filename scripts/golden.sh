#!/usr/bin/env bash
# golden              write the expected outputs in tests/golden, and docs/metrics.md, again
set -euo pipefail
PROCTAPE_REWRITE_GOLDEN=1 exec scripts/test.sh golden metrics
