// Every subject as it stood at one sample.
#pragma once

#include "base/buffer.h"
#include "base/idmap.h"
#include "report/journal/fields.h"

#define ROW_UNKNOWN (-1)
#define MACHINE_ROW_ID 0

struct row {
    uint64_t id;
    uint64_t changed_at;           // the number of the last sample that changed a field or a text
    uint64_t seen_at;              // for whoever writes the journal
    int64_t fields[FIELD_COUNT];   // each 0 or more, or ROW_UNKNOWN
    int64_t previous[FIELD_COUNT]; // before that sample
    struct buffer texts[ROW_TEXT_COUNT];
};

// Starts zeroed.
struct instant {
    uint64_t number; // of the sample, from 1; 0 before the first
    uint64_t ts_ns;
    uint64_t realtime_ns; // 0 if unknown
    uint64_t previous_ns; // of the sample before; 0 if there was none
    struct idmap rows;    // struct row, by id
};

void instant_done(struct instant *instant);

// The row, which is added if need be. NULL when out of memory.
struct row *instant_obtain_row(struct instant *instant, uint64_t id);
void instant_remove_row(struct instant *instant, struct row *row);

// Call it before a change to the row.
void instant_touch_row(const struct instant *instant, struct row *row);

// Of a field, since the sample before. False unless both samples have it.
bool instant_change(const struct instant *instant, const struct row *row, enum row_field field,
                    int64_t *change);

static inline const struct row *instant_row(const struct instant *instant, uint64_t id)
{
    return idmap_find(&instant->rows, id);
}

static inline struct slice row_text(const struct row *row, enum row_text text)
{
    return buffer_slice(&row->texts[text]);
}
