#include "engine/ftrace/tracing.h"

#include "engine/ftrace/streams.h"

#include <stdlib.h>

// A file waits for its frame to close, since pages may come before the formats that explain them.
struct held_file {
    enum file_kind kind;
    uint32_t cpu;
    size_t offset;
    struct slice bytes;                   // has only its size until the frame closes
    const struct event_type *likely_type; // of a format, by its path
};

struct tracing {
    struct tracing_context context;
    LIST(struct held_file) held;
    struct buffer held_bytes;
    size_t held_formats;
    // Our own recordings have only the formats of what they trace.
    bool has_kill_format;
    bool has_free_format;
    LIST(struct cpu_statistics) statistics;
    struct catalog catalog;
    struct text_stream text;
    struct dispatch dispatch;
};

struct tracing *tracing_new(struct tracing_context context)
{
    struct tracing *tracing = calloc(1, sizeof *tracing);
    if (tracing) {
        tracing->context = context;
        dispatch_init(&tracing->dispatch, &tracing->context);
    }
    return tracing;
}

void tracing_free(struct tracing *tracing)
{
    if (!tracing)
        return;
    free(tracing->held.items);
    buffer_done(&tracing->held_bytes);
    free(tracing->statistics.items);
    catalog_clear(&tracing->catalog);
    text_stream_reset(&tracing->text);
    dispatch_done(&tracing->dispatch);
    free(tracing);
}

static int check_file(const struct file_id *id, struct slice bytes, struct parse_error *error)
{
    if (id->number >= LIMIT_CPUS) {
        *error = (struct parse_error){"a CPU number past LIMIT_CPUS", 0};
        return -EINVAL;
    }
    switch (id->kind) {
    case FILE_FTRACE_HEADER_PAGE:
        return page_layout_parse(bytes, &(struct page_layout){0}, error);
    case FILE_FTRACE_FORMAT:
        return event_format_parse(bytes, &(struct event_format){0}, error);
    case FILE_FTRACE_STATS:
        return cpu_stats_parse(bytes, &(struct cpu_stats){0}, error);
    default:
        return 0;
    }
}

int tracing_file(struct tracing *tracing, const struct file_id *id, struct slice bytes,
                 struct parse_error *error)
{
    struct failure *failure = tracing->context.failure;
    if (bytes.size > LIMIT_FRAME_FTRACE_BYTES - tracing->held_bytes.size)
        return failure_set(failure, -E2BIG,
                           "a frame has over %llu MiB of ftrace data (LIMIT_FRAME_FTRACE_BYTES)",
                           LIMIT_FRAME_FTRACE_BYTES / MIB);
    if (id->kind == FILE_FTRACE_FORMAT && ++tracing->held_formats > LIMIT_EVENT_TYPES)
        return failure_set(failure, -E2BIG, "a frame has over %d event formats (LIMIT_EVENT_TYPES)",
                           LIMIT_EVENT_TYPES);

    struct held_file file = {
        id->kind, (uint32_t)id->number, tracing->held_bytes.size, {.size = bytes.size}, NULL};
    if (id->kind == FILE_FTRACE_FORMAT)
        file.likely_type = event_type_of_vendor(id->event);
    int result = check_file(id, bytes, error);
    if (result < 0 || bytes.size == 0)
        return result;
    if (id->kind == FILE_FTRACE_FORMAT && !tracing->context.manifest->foreign) {
        tracing->has_free_format |= slice_ends_with(id->event, SLICE("/sched_process_free"));
        tracing->has_kill_format |= slice_ends_with(id->event, SLICE("/mark_victim")) ||
                                    slice_ends_with(id->event, SLICE("/lowmemory_kill"));
    }
    result = buffer_append(&tracing->held_bytes, bytes);
    return result < 0 ? result : LIST_PUSH(&tracing->held, file);
}

// The kinds are numbered so that what explains events comes before them.
static int compare_files(const void *left, const void *right)
{
    const struct held_file *a = left;
    const struct held_file *b = right;
    if (a->kind != b->kind)
        return a->kind < b->kind ? -1 : 1;
    if (a->cpu != b->cpu)
        return a->cpu < b->cpu ? -1 : 1;
    return slice_compare(a->bytes, b->bytes);
}

static int add_statistics(struct tracing *tracing, const struct held_file *file)
{
    struct cpu_statistics statistics = {.cpu = file->cpu};
    struct parse_error error;
    int result = cpu_stats_parse(file->bytes, &statistics.stats, &error);
    return result < 0 ? result : LIST_PUSH(&tracing->statistics, statistics);
}

static int use_file(struct tracing *tracing, const struct held_file *file)
{
    switch (file->kind) {
    case FILE_FTRACE_HEADER_PAGE:
        catalog_set_layout(&tracing->catalog, file->bytes, tracing->context.manifest->big_endian);
        return 0;
    case FILE_FTRACE_FORMAT:
        return catalog_add_format(&tracing->catalog, file->bytes, file->likely_type,
                                  tracing->context.manifest->trace_level);
    case FILE_FTRACE_PRINTK_FORMATS:
        return catalog_set_strings(&tracing->catalog, file->bytes);
    case FILE_FTRACE_SAVED_CMDLINES:
        return task_names_add_saved_cmdlines(&tracing->dispatch.task_names, file->bytes);
    case FILE_FTRACE_SAVED_TGIDS:
        return task_names_add_saved_tgids(&tracing->dispatch.task_names, file->bytes);
    case FILE_FTRACE_STATS:
        return add_statistics(tracing, file);
    case FILE_FTRACE_PAGES:
        return pages_dispatch(&tracing->catalog, file->cpu, file->bytes, &tracing->dispatch);
    default:
        return text_stream_dispatch(&tracing->text, file->bytes, &tracing->dispatch);
    }
}

static int use_held_files(struct tracing *tracing)
{
    struct held_file *files = tracing->held.items;
    for (size_t i = 0; i < tracing->held.count; i++)
        files[i].bytes.data = tracing->held_bytes.data + files[i].offset;
    if (tracing->held.count > 1)
        qsort(files, tracing->held.count, sizeof *files, compare_files);

    int result = 0;
    for (size_t i = 0; i < tracing->held.count && result == 0; i++)
        result = use_file(tracing, &files[i]);
    return result;
}

// Somebody else's statistics were read when their trace was over.
static int dispatch_statistics(struct tracing *tracing, const struct frame *frame)
{
    struct ftrace_batch batch = {
        .statistics = tracing->statistics.items,
        .statistics_count = tracing->statistics.count,
        .statistics_open_the_trace = frame->number == 0 && !tracing->context.manifest->foreign,
    };
    return dispatch_batch(&tracing->dispatch, batch);
}

int tracing_commit(struct tracing *tracing, const struct frame_changes *sample)
{
    if (sample->frame->kind == FRAME_KEY) {
        catalog_clear(&tracing->catalog);
        tracing->context.totals->bad_lines += text_stream_reset(&tracing->text);
    }
    int result = dispatch_begin_frame(&tracing->dispatch, sample);
    if (result == 0)
        result = use_held_files(tracing);
    if (result == 0)
        result = dispatch_statistics(tracing, sample->frame);
    if (result == 0)
        result = dispatch_end_frame(&tracing->dispatch);
    tracing_abort(tracing);
    return result;
}

void tracing_abort(struct tracing *tracing)
{
    tracing->held.count = 0;
    tracing->held_bytes.size = 0;
    tracing->held_formats = 0;
    tracing->statistics.count = 0;
    dispatch_discard(&tracing->dispatch);
}

int tracing_finish(struct tracing *tracing)
{
    tracing->context.totals->bad_lines += text_stream_reset(&tracing->text);
    return tracker_advance(&tracing->dispatch.tracker, WATERMARK_ALL);
}

int tracing_restart(struct tracing *tracing)
{
    struct tracker *tracker = &tracing->dispatch.tracker;
    int result = tracker_advance(tracker, WATERMARK_ALL);
    tracker_done(tracker);
    tracker_init(tracker, &tracing->context, &tracing->dispatch.task_names);
    return result;
}

void tracing_describe(const struct tracing *tracing, struct frame_changes *sample)
{
    const struct manifest *manifest = tracing->context.manifest;
    bool is_tracing = manifest->ftrace[0]; // a later segment may be without
    if ((is_tracing && tracing->has_kill_format) ||
        (manifest->foreign && tracing->context.totals->kills > 0))
        sample->kill_sources |= 1U << KILL_SOURCE_FTRACE;
    sample->traces_ends = is_tracing && tracing->has_free_format;
}

struct demands tracing_demands(const struct tracing *tracing)
{
    const struct demand_list *demands = &tracing->dispatch.demands;
    return (struct demands){demands->list.items, demands->list.count};
}
