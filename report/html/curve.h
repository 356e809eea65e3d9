// A value over time, for a chart. When there are too many points, it merges the neighbours that
// differ least for the shortest time, so a brief spike keeps its own time and height.
#pragma once

#include "base/buffer.h"
#include "export/json.h"

// It holds until the next point.
struct curve_point {
    uint64_t ts_ns;
    int64_t value; // of a merged point, that of its longer part
    int64_t low;
    int64_t high;
};

// Starts zeroed.
struct curve {
    LIST(struct curve_point) points;
    int64_t last;
};

void curve_done(struct curve *curve);

// Times do not go back. `max_points` is 4 or more.
MUST_CHECK int curve_add(struct curve *curve, size_t max_points, uint64_t ts_ns, int64_t value);
MUST_CHECK int curve_reduce(struct curve *curve, size_t max_points);

int64_t curve_peak(const struct curve *curve);

// Writes "points": each is [ms after the one before, change of value], and a merged one also has
// how far it reaches below and above its value. Values are divided by `unit`.
void curve_write_json(const struct curve *curve, struct json *json, uint64_t origin_ns,
                      int64_t unit);

// The length of that, near enough, with KiB as the unit.
size_t curve_json_bytes(const struct curve *curve);
