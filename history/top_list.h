// The few best of many, best first. Of equals, the one offered first ranks higher.
#pragma once

#include "base/macros.h"

#include <stddef.h>
#include <stdint.h>

#define PODIUM_PLACES 5

// Starts zeroed.
struct podium {
    struct {
        const void *item;
        int64_t score;
    } places[PODIUM_PLACES];
    size_t count;
};

// It takes a score above 0 to get a place.
static inline void podium_offer(struct podium *podium, const void *item, int64_t score)
{
    if (score <= podium->places[PODIUM_PLACES - 1].score)
        return;
    podium->count = MIN(podium->count + 1, PODIUM_PLACES);
    size_t rank = podium->count - 1;
    for (; rank > 0 && score > podium->places[rank - 1].score; rank--)
        podium->places[rank] = podium->places[rank - 1];
    podium->places[rank].item = item;
    podium->places[rank].score = score;
}
