// Files that hold a trace as its tool saved it. Each is unpacked to the spool as a tracefs tree,
// and then read as any archive of one is.
#pragma once

#include "import/formats.h"

bool trace_dat_probe(struct slice head);
MUST_CHECK int trace_dat_unpack(const struct unpacking *to);

bool systrace_html_probe(struct slice head);
MUST_CHECK int systrace_html_unpack(const struct unpacking *to);

bool systrace_json_probe(struct slice head);
MUST_CHECK int systrace_json_unpack(const struct unpacking *to);

bool atrace_probe(struct slice head);
MUST_CHECK int atrace_unpack(const struct unpacking *to);
