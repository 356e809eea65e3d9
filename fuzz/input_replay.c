#include "fuzz/input_replay.h"

#include "fuzz/every_output.h"
#include "fuzz/frame_watcher.h"
#include "fuzz/harness.h"
#include "import/classify.h"
#include "import/input.h"
#include "import/inputs_state.h"

#include <locale.h>

#define SHORT_READ_BYTES 333
#define OUT_OF_REACH 1

// Otherwise libc reads the files of a locale for each input, and of the time zone for each date.
static void settle_libc(void)
{
    static locale_t utf8;
    if (utf8)
        return;
    utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    REQUIRE(setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", 1) == 0);
}

static void require_message(void *context, const char *message)
{
    (void)context;
    REQUIRE(message[0]);
}

static void require_progress(void *context, uint64_t done_bytes, uint64_t total_bytes)
{
    (void)context;
    REQUIRE(done_bytes <= total_bytes);
}

static ssize_t read_short(void *rest, void *data, size_t size)
{
    return source_read_slice(rest, data, MIN(size, SHORT_READ_BYTES));
}

static bool may_be_log_or_saved_trace(const struct gather_rules *rules, struct slice path)
{
    return classify_is_named_like_a_log(path) ||
           (rules->is_last_resort(path) && rules->max_bytes(path) == 0);
}

static bool is_in_reach(const struct inputs *opened, enum reach reach)
{
    if (reach == REACH_ANY_INPUT || !opened->first_foreign)
        return true;
    for (size_t i = 0; i < opened->spool.files.count; i++)
        if (may_be_log_or_saved_trace(opened->reading.rules,
                                      slice_of(opened->spool.files.items[i].path)))
            return false;
    return opened->first_foreign->kind != INPUT_BARE;
}

// Gives 0, OUT_OF_REACH or a negative errno, as does replay.
static int read_input(const struct replayed *input, bool in_short_reads,
                      const struct frame_consumer *consumer, struct failure *failure)
{
    struct input_options options = {.warn = require_message, .progress = require_progress};
    struct slice rest = input->piped;
    struct source source = {in_short_reads ? read_short : source_read_slice, &rest};
    CLEANUP(inputs_close) struct inputs *opened = NULL;
    int result = input->paths
                     ? inputs_open(input->paths, input->path_count, &options, failure, &opened)
                     : inputs_open_source(source, "input", &options, failure, &opened);
    if (result < 0)
        return result;
    return is_in_reach(opened, input->reach) ? inputs_play(opened, consumer) : OUT_OF_REACH;
}

static int replay(const struct replayed *input, bool in_short_reads, struct outputs *outputs)
{
    struct frame_watcher watcher = {.engine = outputs_consumer(outputs)};
    struct frame_consumer consumer = frame_watcher_consumer(&watcher);
    int result = read_input(input, in_short_reads, &consumer, outputs_failure(outputs));
    outputs_finish(outputs, MIN(result, 0));
    frame_watcher_finish(&watcher);
    return result;
}

static void check_outputs(const struct replayed *input, int result, const struct outputs *all)
{
    outputs_check_syntax(all);
    struct outputs *trace = outputs_new(NULL);
    int again = replay(input, true, trace);
    if (result == 0)
        REQUIRE(again == 0 && slice_equals(outputs_product(all, PRODUCT_TRACE),
                                           outputs_product(trace, PRODUCT_TRACE)));
    outputs_free(trace);
}

bool input_replay(const struct replayed *input, bool every_output)
{
    settle_libc();
    struct outputs *outputs = outputs_new(every_output ? &(struct sink){0} : NULL);
    int result = replay(input, false, outputs);
    if (every_output)
        check_outputs(input, result, outputs);
    outputs_free(outputs);
    return result != OUT_OF_REACH;
}
