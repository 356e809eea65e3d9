#include "cli/read_history.h"

#include "cli/playback.h"

static void set_origin(void *history, uint64_t origin_ns, int64_t shift_ns)
{
    history_set_origin(history, origin_ns, shift_ns);
}

int read_history(const struct arguments *arguments, const char *const *paths, size_t count,
                 struct sink sink, struct history *history)
{
    struct failure failure = {0};
    struct playback playback = {.inputs = paths,
                                .input_count = count,
                                .sink = sink,
                                .failure = &failure,
                                .set_origin = set_origin,
                                .context = history};
    int status = playback_run(arguments, &playback);
    history->stats = playback.stats;
    history->is_damaged = status != EXIT_DONE;
    history->lacks_end = playback.lacks_end;
    return status;
}
