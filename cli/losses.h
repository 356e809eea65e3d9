#pragma once

#include "engine/stats.h"

// Warns of everything that a recording or a replay could not read or use.
void losses_warn(const struct engine_stats *stats);

// Its two halves: what we were not allowed to read, and what was unreadable, malformed or lost.
void losses_warn_of_denials(const struct engine_stats *stats);
void losses_warn_of_damage(const struct engine_stats *stats);

static inline const char *plural(uint64_t count, const char *ending)
{
    return count == 1 ? "" : ending;
}
