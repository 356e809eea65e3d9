#include "cli/read_moment.h"

#include "cli/playback.h"
#include "cli/window_options.h"

#include <inttypes.h>
#include <stdio.h>

int read_moment(const struct arguments *arguments, size_t count, struct moment *moment)
{
    struct failure failure = {0};
    struct frame_consumer frames = moment_consumer(moment);
    struct playback playback = {.inputs = arguments->operands.items,
                                .input_count = count,
                                .failure = &failure,
                                .frames = &frames};
    if (window_options_filter_given(arguments))
        playback.sink = moment_narrowing_sink(moment);
    return playback_run(arguments, &playback);
}

struct moment_text moment_text_of(const struct moment *moment)
{
    const struct frame *frame = &moment->frame;
    struct moment_text words;
    struct extent_text when = extent_format_date(time_signed(frame->realtime_ns));
    if (!frame->realtime_ns)
        snprintf(when.text, sizeof when.text, "%.2fs", (double)frame->start_ns / NS_PER_S);
    if (moment->manifest.foreign) // its frames have no numbers that the user could know
        snprintf(words.text, sizeof words.text, "the sample at %s", when.text);
    else
        snprintf(words.text, sizeof words.text, "frame %" PRIu64 " (%s)", frame->number, when.text);
    return words;
}
