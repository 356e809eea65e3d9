// The report as one HTML file that needs nothing else.
#pragma once

#include "base/output.h"
#include "report/journal/journal.h"
#include "report/summary/summary.h"

// The journal is that of the summary's history.
MUST_CHECK int page_write(const struct summary *summary, const struct journal *journal,
                          struct output output);

// Only the JSON within it, which is all that depends on the input.
MUST_CHECK int page_write_data(const struct summary *summary, const struct journal *journal,
                               struct output output);
