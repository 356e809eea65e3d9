// The few best of many, best first. Of equals, the one offered first ranks higher.
#pragma once

#include "base/macros.h"

#include <stddef.h>
#include <stdint.h>

#define TOP_LIST_PLACES 5

// Starts zeroed.
struct top_list {
    struct {
        const void *item;
        int64_t score;
    } places[TOP_LIST_PLACES];
    size_t count;
};

// It takes a score above 0 to get a place.
static inline void top_list_offer(struct top_list *top_list, const void *item, int64_t score)
{
    if (score <= top_list->places[TOP_LIST_PLACES - 1].score)
        return;
    top_list->count = MIN(top_list->count + 1, TOP_LIST_PLACES);
    size_t rank = top_list->count - 1;
    for (; rank > 0 && score > top_list->places[rank - 1].score; rank--)
        top_list->places[rank] = top_list->places[rank - 1];
    top_list->places[rank].item = item;
    top_list->places[rank].score = score;
}
