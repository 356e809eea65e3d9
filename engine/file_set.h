// Which files of a process, a thread or the machine the engine holds. A frame's kind and notes
// come after its files, so "forget what earlier frames held" means "keep only what is fresh".
#pragma once

#include "frame/file_id.h"

#define ALL_FILES UINT64_MAX

struct file_set {
    uint64_t held;
    uint64_t fresh; // arrived in the open frame
};

// A file that did not parse replaces the one before it all the same.
static inline void file_set_arrive(struct file_set *set, enum file_kind kind, bool usable)
{
    set->fresh |= file_kind_bit(kind);
    set->held = usable ? set->held | file_kind_bit(kind) : set->held & ~file_kind_bit(kind);
}

static inline void file_set_forget(struct file_set *set, uint64_t kinds)
{
    set->held &= set->fresh | ~kinds;
}

static inline bool file_set_has(const struct file_set *set, enum file_kind kind)
{
    return set->held & file_kind_bit(kind);
}
