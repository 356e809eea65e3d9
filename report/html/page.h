// The report as one HTML file that needs nothing else.
#pragma once

#include "base/output.h"
#include "report/summary/summary.h"

MUST_CHECK int page_write(const struct summary *summary, struct output output);
