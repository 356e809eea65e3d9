// The floor of a series: at each time, the least that it will ever be again. What lies above the
// floor is given back later, so spikes, noise and the teeth of a sawtooth do not show in it.
#pragma once

#include "history/series.h"

// The time over which a series was watched.
struct time_span {
    uint64_t start_ns;
    uint64_t end_ns;
    uint64_t samples;         // 0 if every change was seen, as with ftrace
    uint64_t longest_miss_ns; // by which two samples were further apart than usual
};

// The last moment at a level. Times are seconds from the start of the watch.
struct corner {
    double time;
    double level;
    double fall;       // from the highest value since the corner before
    double tooth_time; // how long the series had been well above this level
};

struct floor {
    struct corner corners[2 * SERIES_POINTS]; // rising
    size_t count;
};

// The floor from one corner to a later one.
struct stretch {
    const struct series *series;
    struct time_span span;
    const struct floor *floor;
    const struct corner *first;
    const struct corner *last;
    double length;
    double growth;
};

double time_span_interval_s(struct time_span span); // between samples
uint64_t time_span_time_ns(struct time_span span, double seconds);

// The last moments of a series have no future to correct them, so there are ways to read them.
enum ending {
    ENDING_AS_IS,
    ENDING_BEFORE_SPIKE,    // without a value that they alone have
    ENDING_BEFORE_TEARDOWN, // at their highest: a program that is about to exit may free all
    ENDING_COUNT
};

// The series has 2 to SERIES_POINTS points.
void floor_trace(const struct series *series, struct time_span span, enum ending ending,
                 struct floor *floor);

// The last corner that is not part of an unfinished tooth, whose rise says nothing yet.
size_t floor_last_settled(const struct floor *floor);

// The first corner at or after a time, else the last.
size_t floor_corner_at(const struct floor *floor, double time);

// On straight lines between the corners, which make a slope of a staircase.
double floor_smoothed_at(const struct floor *floor, double time);

// The least value in each of equal parts of `length` seconds, and returns how many parts there
// are: `most`, or one for each sample.
size_t floor_take_lows(const struct series *series, struct time_span span, double start,
                       double length, size_t most, double *lows);
