#include "import/foreign.h"

#include "base/input_limits.h"
#include "import/archived_traces.h"
#include "import/cgroup_trees.h"
#include "import/formats.h"
#include "import/kill_logs.h"
#include "import/listed.h"
#include "import/roots.h"
#include "import/sample_stream.h"
#include "import/streams.h"

#include <inttypes.h>
#include <stdlib.h>

#define DEFAULT_TICKS_PER_S 100
#define DEFAULT_PAGE_BYTES 4096

// The first two are of an input that is no archive.
struct bare_input {
    struct import_file *file;
    const struct import_format *format;
    bool has_logs; // of an archive that has nothing else
};

struct foreign {
    struct import import;
    struct streams streams;
    LIST(struct import_stream *) samples; // played together, by time
    struct import_stream *kills;
    size_t last_resorts;
    size_t count;
    struct bare_input bare[];
};

static void foreign_free(struct foreign *foreign)
{
    for (size_t i = 0; i < foreign->count; i++)
        import_file_close(&foreign->bare[i].file);
    for (size_t i = 0; i < foreign->samples.count; i++)
        foreign->samples.items[i]->free(foreign->samples.items[i]);
    free(foreign->samples.items);
    if (foreign->kills)
        foreign->kills->free(foreign->kills);
    if (foreign->import.lone_listed)
        listed_done(foreign->import.lone_listed);
    free(foreign->import.lone_listed);
    streams_done(&foreign->streams);
    kill_logs_free(foreign->import.kill_logs);
    tree_index_done(&foreign->import.tree_index);
    buffer_done(&foreign->import.bytes);
    free(foreign);
}

static int unpack(struct import *import, struct spool *spool, struct opened_input *input,
                  struct bare_input *bare)
{
    input->kind = INPUT_SPOOLED;
    input->files.first = spool->files.count;
    struct unpacking to = {import->reading, spool, import_file_source(bare->file), input->name};
    int result = import_file_explain(import, bare->file, bare->format->unpack(&to));
    import_file_close(&bare->file);
    if (result == -EBADMSG)
        input->damage = result;
    if (result == 0 || result == -EBADMSG)
        result = spool_settle(spool, input->files.first);
    input->files.end = spool->files.count;
    return result;
}

static int probe(struct import *import, struct spool *spool, struct opened_input *input,
                 struct bare_input *bare)
{
    int result = import_file_open(import, input, NULL, &bare->file);
    if (result < 0)
        return result;
    bare->format = import_format_of(import_file_head(bare->file));
    if (bare->format->advice)
        return failure_set(import->reading->failure, -EINVAL,
                           "%s is %s, and is not an input that proctape reads; %s", input->name,
                           bare->format->name, bare->format->advice);
    return bare->format->unpack ? unpack(import, spool, input, bare) : 0;
}

// Takes what a call to open a stream gave.
static int add_stream(struct foreign *foreign, const struct opened_input *input,
                      struct import_stream *stream, int result)
{
    if (!stream || stream->give_chunk)
        return streams_add(&foreign->import, &foreign->streams, input, stream, result);
    if (result == 0)
        result = LIST_PUSH(&foreign->samples, stream);
    if (result < 0)
        stream->free(stream);
    return result;
}

static int open_bare(struct foreign *foreign, struct bare_input *bare)
{
    const struct opened_input *input = bare->file->input;
    struct import_stream *stream = NULL;
    int result = bare->format->open(&foreign->import, &bare->file, &stream);
    import_file_close(&bare->file);
    return add_stream(foreign, input, stream, result);
}

// As in an sos report.
static int search_archived_log(struct import *import, const struct tree *tree)
{
    CLEANUP(import_file_close) struct import_file *file = NULL;
    int result = import_file_open(import, tree->input, tree->files->file, &file);
    if (result == 0)
        return kill_log_open(import, &file, NULL);
    if (result == -EBADMSG)
        import->damage = result;
    return result == -EBADMSG ? 0 : result;
}

static bool is_of_use(const struct foreign *foreign, const struct opened_input *input)
{
    const struct streams *streams = &foreign->streams;
    const struct tree_index *tree_index = &foreign->import.tree_index;
    for (size_t i = 0; i < tree_index->trees.count; i++) {
        const struct tree *tree = &tree_index->trees.items[i];
        if (tree->input == input && (tree->kind == TREE_PROC ||
                                     (tree->kind == TREE_LOG && foreign->import.kill_logs &&
                                      foreign->import.kill_logs->has_log) ||
                                     (streams->has_layout && tree_file(tree, FILE_FTRACE_FORMAT))))
            return true;
    }
    return streams_come_from(streams, input);
}

// An archive that has nothing else is read as if its logs had been given.
static int open_last_resorts(struct foreign *foreign, const struct opened_input *input,
                             struct bare_input *bare)
{
    struct import *import = &foreign->import;
    int result = 0;
    for (size_t i = input->files.first; i < input->files.end && result == 0; i++) {
        const struct spooled *member = &import->spool->files.items[i];
        if (member->type != MEMBER_FILE ||
            !import->reading->rules->is_last_resort(slice_of(member->path)) ||
            import->reading->rules->max_bytes(slice_of(member->path)) > 0)
            continue;
        if (++foreign->last_resorts > LIMIT_FOREIGN_TRACES)
            return failure_set(import->reading->failure, -E2BIG,
                               "%s: there are more than the limit of %d logs", input->name,
                               LIMIT_FOREIGN_TRACES);
        CLEANUP(import_file_close) struct import_file *file = NULL;
        if ((result = import_file_open(import, input, member, &file)) < 0)
            break;
        const struct import_format *format = import_format_of(import_file_head(file));
        struct import_stream *stream = NULL;
        if (format->open && format->open != text_stream_open) // traces go by their names
            result = format->open(import, &file, &stream);
        bare->has_logs |= stream || (import->kill_logs && import->kill_logs->has_log);
        result = add_stream(foreign, input, stream, result);
    }
    return result;
}

static int open_streams(struct foreign *foreign, const struct opened_input *inputs)
{
    struct import *import = &foreign->import;
    struct import_stream *roots = NULL;
    int result = root_stream_open(import, &roots);
    result = add_stream(foreign, NULL, roots, result);
    if (result == 0)
        result = streams_add_trees(import, &foreign->streams);
    for (size_t i = 0; i < import->tree_index.trees.count && result == 0; i++)
        if (import->tree_index.trees.items[i].kind == TREE_LOG)
            result = search_archived_log(import, &import->tree_index.trees.items[i]);
    for (size_t i = 0; i < foreign->count && result == 0; i++)
        if (foreign->bare[i].file)
            result = open_bare(foreign, &foreign->bare[i]);
        else if (inputs[i].has_unpacked_trace || !is_of_use(foreign, &inputs[i]))
            result = open_last_resorts(foreign, &inputs[i], &foreign->bare[i]);
    streams_sort(&foreign->streams);
    if (result == 0 && import->kill_logs)
        result = kill_stream_open(import, &foreign->kills);
    uint64_t last_ns = NEVER_NS;
    for (size_t i = 0; i < foreign->samples.count && result == 0; i++)
        sample_stream_place(foreign->samples.items[i], &last_ns);
    return result;
}

// A format's own reader refuses what is of no use.
static int check_inputs(const struct foreign *foreign, const struct opened_input *inputs)
{
    for (size_t i = 0; i < foreign->count; i++) {
        const struct import_format *format = foreign->bare[i].format;
        if (inputs[i].kind == INPUT_BARE || foreign->bare[i].has_logs ||
            is_of_use(foreign, &inputs[i]))
            continue;
        if (format)
            return failure_set(foreign->import.reading->failure, -EINVAL, "%s is %s with no events",
                               inputs[i].name, format->name);
        return failure_set(
            foreign->import.reading->failure, -EINVAL,
            "%s holds no snapshot, no /proc files and no ftrace events (a text "
            "trace inside it must be called trace, *trace.txt or *.trace, a log "
            "dmesg*, messages* or the like, or in an archive *.log or *.txt, a saved "
            "trace in an archive *.dat, *.html or *.json, and archives inside it "
            "are not opened)",
            inputs[i].name);
    }
    return 0;
}

static uint64_t first_known(uint64_t option, uint64_t found, uint64_t usual)
{
    if (option)
        return option;
    return found ? found : usual;
}

static int give_manifest(struct import *import, const char *first_name)
{
    const struct input_options *options = import->reading->options;
    struct manifest *manifest = &import->manifest;
    manifest->ticks_per_s =
        first_known(options->ticks_per_s, manifest->ticks_per_s, DEFAULT_TICKS_PER_S);
    manifest->page_bytes =
        first_known(options->page_bytes, manifest->page_bytes, DEFAULT_PAGE_BYTES);
    manifest->page_bytes_guessed &= options->page_bytes == 0;
    if (manifest->page_bytes_guessed && manifest->page_bytes != DEFAULT_PAGE_BYTES)
        read_context_warn(import->reading,
                          "%s does not tell the size of a page, and %" PRIu64 " KiB is a guess; "
                          "--page-size sets it",
                          first_name, manifest->page_bytes / 1024);
    manifest->time_in_state_cache = DEFAULT_TIME_IN_STATE_CACHE;
    manifest->machine = manifest->threads = manifest->fds = true;
    manifest->time_in_state = manifest->gpu = manifest->foreign = true;
    const struct frame_consumer *consumer = import->reading->consumer;
    return consumer->manifest(consumer->context, manifest);
}

// At one time, a kill comes before what the inputs say next, and they keep their order.
static struct import_stream *next_samples(const struct foreign *foreign)
{
    struct import_stream *next = foreign->kills ? foreign->kills : foreign->samples.items[0];
    for (size_t i = 0; i < foreign->samples.count; i++)
        if (foreign->samples.items[i]->next_ns < next->next_ns)
            next = foreign->samples.items[i];
    return next;
}

static int play_in_order(struct foreign *foreign)
{
    struct import *import = &foreign->import;
    struct streams *streams = &foreign->streams;
    int result = streams_give_tables(import, streams);
    while (result == 0) {
        struct import_stream *samples = next_samples(foreign);
        uint64_t events_ns = streams_next_ns(streams);
        if (samples->next_ns == NEVER_NS && events_ns == NEVER_NS)
            break;
        if (samples->next_ns <= events_ns)
            result = samples->play_sample(samples, streams_watermark_ns(streams));
        else if (import->frames == 0)
            result = import_commit(import, (struct frame){.start_ns = events_ns});
        else
            result = streams_play(import, streams, samples->next_ns);
    }
    // Logs without a kill are one empty sample.
    if (result == 0 && import->frames == 0 && import->kill_logs)
        result = kill_logs_play_nothing(import);
    return result;
}

int foreign_play(const struct read_context *reading, struct spool *spool,
                 struct opened_input *inputs, size_t count)
{
    struct foreign *foreign = calloc(1, sizeof *foreign + count * sizeof *foreign->bare);
    if (!foreign)
        return -ENOMEM;
    foreign->count = count;
    struct import *import = &foreign->import;
    import->reading = reading;
    import->spool = spool;
    import->inputs = inputs;
    import->last_root_ns = NEVER_NS;
    int result = 0;
    for (size_t i = 0; i < count && result == 0; i++)
        if (inputs[i].kind == INPUT_BARE)
            result = probe(import, spool, &inputs[i], &foreign->bare[i]);
        else
            result = archived_trace_unpack(import, spool, &inputs[i]);
    if (result == 0)
        result = tree_index_take(&import->tree_index, reading, spool, inputs, count);
    if (result == 0)
        result = cgroup_trees_number(&import->tree_index);
    if (result == 0)
        result = open_streams(foreign, inputs);
    if (result == 0)
        result = check_inputs(foreign, inputs);
    if (result == 0)
        result = give_manifest(import, inputs->name);
    if (result == 0 && (result = play_in_order(foreign)) < 0)
        reading->consumer->abort(reading->consumer->context);
    if (result == 0)
        result = import->damage;
    foreign_free(foreign);
    return result;
}
