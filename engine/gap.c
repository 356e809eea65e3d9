#include "engine/gap.h"

#include <string.h>

// A recorder notes no shorter one.
#define LEAST_GAP_NS (250 * NS_PER_MS)

static void suspect(struct gap_finder *finder, enum gap_cause cause)
{
    // Missing samples matter more than missing events.
    if (!finder->is_pending || (finder->cause != GAP_REBOOT && cause != GAP_THROTTLE_REMOVED))
        finder->cause = cause;
    finder->is_pending = true;
}

void gap_finder_take_manifest(struct gap_finder *finder, const struct manifest *before,
                              const struct manifest *now)
{
    if (before->boot_id[0] && now->boot_id[0] && strcmp(before->boot_id, now->boot_id) != 0)
        suspect(finder, GAP_REBOOT);
}

bool gap_finder_take_frame(struct gap_finder *finder, const struct manifest *manifest,
                           const struct frame *frame, struct gap *gap)
{
    // Level 0 has no notes of gaps.
    if (manifest->trace_level == 0 && frame->skipped_ticks > 0 &&
        frame->start_ns >= finder->sample_ns + LEAST_GAP_NS)
        suspect(finder, GAP_UNKNOWN);
    if (!manifest->foreign && finder->has_sample && frame->number != finder->next_number)
        suspect(finder, frame->number < finder->next_number ? GAP_RESTART : GAP_MISSING_FRAMES);
    for (size_t i = 0; i < frame->note_count; i++)
        if (frame->notes[i].kind == NOTE_GAP)
            suspect(finder, frame->notes[i].value < GAP_CAUSE_COUNT
                                ? (enum gap_cause)frame->notes[i].value
                                : GAP_UNKNOWN);
    finder->next_number = frame->number + 1;
    if (frame->kind == FRAME_EXTRA)
        return false;

    bool found = finder->is_pending && finder->has_sample;
    *gap = (struct gap){finder->sample_ns, frame->start_ns, finder->cause};
    finder->is_pending = false;
    finder->has_sample = true;
    finder->sample_ns = frame->start_ns;
    return found;
}
