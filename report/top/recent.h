// A row's memory over the last samples, small enough to stand beside it.
#pragma once

#include "report/journal/journal.h"
#include "report/top/canvas.h"

#define RECENT_BARS 12
#define RECENT_SAMPLES_PER_BAR 5

struct recent {
    int64_t bars[RECENT_BARS]; // the highest value in each, or ROW_UNKNOWN; the last ends now
    int64_t low;               // ROW_UNKNOWN if there is no value
    int64_t high;
    uint64_t length_ns; // from the first value to now
};

// Up to the sample `number`. It moves the cursor.
MUST_CHECK int recent_read(struct journal_cursor *cursor, uint64_t number, uint64_t id,
                           struct recent *recent);

// RECENT_BARS columns, scaled from the lowest value to the highest.
void recent_draw(const struct recent *recent, struct canvas *canvas);
