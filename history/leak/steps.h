// A series without the one or two allocations, or frees, that dwarf its other changes.
#pragma once

#include "history/leak/floor.h"

// Writes as many points as the series has, 2 to SERIES_POINTS, as if those steps had not been
// taken. False if it has none.
bool steps_remove(const struct series *series, struct time_span span, struct series_point *out);

// The least change that stands out from the usual ones. A lesser one may be left of a step.
double steps_least_size(const struct series *series);
