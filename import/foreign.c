#include "import/foreign.h"

#include "import/roots.h"
#include "import/streams.h"

#include <stdlib.h>

#define DEFAULT_TICKS_PER_S 100
#define DEFAULT_PAGE_BYTES 4096

struct foreign {
    struct import import;
    struct roots roots;
    struct streams feeds;
};

static void foreign_free(struct foreign *foreign)
{
    streams_done(&foreign->feeds);
    free(foreign->roots.list.items);
    tree_index_done(&foreign->import.tree_index);
    buffer_done(&foreign->import.bytes);
    free(foreign);
}

static bool is_of_use(const struct foreign *foreign, const struct opened_input *input)
{
    const struct streams *feeds = &foreign->feeds;
    const struct tree_index *tree_index = &foreign->import.tree_index;
    for (size_t i = 0; i < tree_index->trees.count; i++) {
        const struct tree *tree = &tree_index->trees.items[i];
        if (tree->input == input &&
            (tree->kind == TREE_PROC || (feeds->has_layout && tree_file(tree, FILE_FTRACE_FORMAT))))
            return true;
    }
    return streams_come_from(feeds, input);
}

static int check_inputs(const struct foreign *foreign, const struct opened_input *inputs,
                        size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!is_of_use(foreign, &inputs[i]))
            return failure_set(foreign->import.reading->failure, -EINVAL,
                               inputs[i].kind == INPUT_BARE
                                   ? "%s is a text trace with no events"
                                   : "%s holds no snapshot, no /proc files and no ftrace events "
                                     "(a text trace inside it must be called trace, *trace.txt or "
                                     "*.trace, and archives "
                                     "inside it are not opened)",
                               inputs[i].name);
    return 0;
}

static uint64_t first_known(uint64_t option, uint64_t found, uint64_t usual)
{
    if (option)
        return option;
    return found ? found : usual;
}

static int give_manifest(struct import *import)
{
    const struct input_options *options = import->reading->options;
    struct manifest *manifest = &import->manifest;
    manifest->ticks_per_s =
        first_known(options->ticks_per_s, manifest->ticks_per_s, DEFAULT_TICKS_PER_S);
    manifest->page_bytes =
        first_known(options->page_bytes, manifest->page_bytes, DEFAULT_PAGE_BYTES);
    manifest->time_in_state_cache = DEFAULT_TIME_IN_STATE_CACHE;
    manifest->machine = manifest->threads = manifest->fds = true;
    manifest->time_in_state = manifest->gpu = manifest->foreign = true;
    const struct frame_consumer *consumer = import->reading->consumer;
    return consumer->manifest(consumer->context, manifest);
}

static int play_in_order(struct foreign *foreign)
{
    struct import *import = &foreign->import;
    struct streams *feeds = &foreign->feeds;
    int result = streams_give_tables(import, feeds);
    for (size_t played = 0; result == 0;) {
        const struct root *root =
            played < foreign->roots.list.count ? &foreign->roots.list.items[played] : NULL;
        uint64_t root_ns = root ? root->time_ns : NEVER_NS;
        uint64_t events_ns = streams_next_ns(feeds);
        if (root && root_ns <= events_ns) {
            result = root_play(import, root, streams_watermark_ns(feeds));
            played++;
        } else if (events_ns == NEVER_NS) {
            break;
        } else if (import->frames == 0) {
            result = import_commit(import, (struct frame){.start_ns = events_ns});
        } else {
            result = streams_play(import, feeds, root_ns);
        }
    }
    return result;
}

int foreign_play(const struct read_context *reading, const struct spool *spool,
                 const struct opened_input *inputs, size_t count)
{
    struct foreign *foreign = calloc(1, sizeof *foreign);
    if (!foreign)
        return -ENOMEM;
    struct import *import = &foreign->import;
    import->reading = reading;
    import->spool = spool;
    int result = tree_index_take(&import->tree_index, reading, spool, inputs, count);
    if (result == 0)
        result = roots_collect(import, &foreign->roots);
    if (result == 0)
        result = streams_collect(import, inputs, count, &foreign->feeds);
    if (result == 0)
        result = check_inputs(foreign, inputs, count);
    if (result == 0)
        result = give_manifest(import);
    if (result == 0 && (result = play_in_order(foreign)) < 0)
        reading->consumer->abort(reading->consumer->context);
    foreign_free(foreign);
    return result;
}
