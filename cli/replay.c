#include "base/quantity.h"
#include "cli/losses.h"
#include "cli/message.h"
#include "cli/output_file.h"
#include "cli/playback.h"
#include "cli/trace_checksum.h"
#include "cli/window_options.h"
#include "export/atrace_json.h"
#include "export/csv.h"
#include "export/json_lines.h"
#include "proto/perfetto.h"

#include <inttypes.h>
#include <unistd.h>

enum format {
    FORMAT_PERFETTO,
    FORMAT_JSON,
    FORMAT_CSV,
    FORMAT_ATRACE_JSON,
    FORMAT_COUNT
};

static const char *const format_names[FORMAT_COUNT] = {"perfetto", "json", "csv", "atrace-json"};

struct verification {
    uint64_t matched;
    uint64_t unchecked;
    uint64_t different;
    uint64_t first_different;
};

struct replay {
    struct output_file file;
    bool from_pipe;
    bool verify;
    struct trace_checksum checksum;
    struct verification verification;
    struct perfetto *perfetto;
    struct json_lines lines;
    struct csv *csv;
    struct atrace_json *atrace_json;
};

static void replay_done(struct replay *replay)
{
    perfetto_free(replay->perfetto);
    json_free(replay->lines.json);
    csv_free(replay->csv);
    atrace_json_free(replay->atrace_json);
    trace_checksum_done(&replay->checksum);
    output_file_done(&replay->file);
}

// Without --format, a file named .json, .jsonl or .csv gets what its name says.
static enum format choose_format(const char *name, const char *path)
{
    const char *ending = path ? strrchr(path, '.') : NULL;
    if (!name && ending && (!strcmp(ending, ".json") || !strcmp(ending, ".jsonl")))
        return FORMAT_JSON;
    if (!name)
        return ending && !strcmp(ending, ".csv") ? FORMAT_CSV : FORMAT_PERFETTO;
    enum format format = 0;
    while (format < FORMAT_COUNT && strcmp(format_names[format], name) != 0)
        format++;
    return format;
}

// --verify compares the Perfetto trace, so that is made even when it is not the output.
static int make_trace(struct replay *replay, bool is_output)
{
    struct output output = is_output ? output_file_output(&replay->file) : (struct output){0};
    if (replay->verify && trace_checksum_init(&replay->checksum, output) < 0)
        return -ENOMEM;
    replay->perfetto =
        replay->verify ? trace_checksum_new_perfetto(&replay->checksum) : perfetto_new(output);
    return replay->perfetto ? 0 : -ENOMEM;
}

// The sink has no context if memory ran out.
static struct sink make_sink(struct replay *replay, enum format format)
{
    struct output output = output_file_output(&replay->file);
    switch (format) {
    case FORMAT_JSON:
        replay->lines.json = json_new(output);
        return json_lines_sink(&replay->lines);
    case FORMAT_CSV:
        replay->csv = csv_new(output);
        return csv_sink(replay->csv);
    case FORMAT_ATRACE_JSON:
        replay->atrace_json = atrace_json_new(output);
        return atrace_json_sink(replay->atrace_json);
    default:
        return perfetto_sink(replay->perfetto);
    }
}

static int frame_done(void *context, const struct frame *frame)
{
    struct replay *replay = context;
    struct verification *verification = &replay->verification;
    if (replay->verify) {
        uint64_t checksum = trace_checksum_take(&replay->checksum);
        if (!frame->has_trace_checksum)
            verification->unchecked++;
        else if (checksum == frame->trace_checksum)
            verification->matched++;
        else if (verification->different++ == 0)
            verification->first_different = frame->number;
    }
    // What comes down a pipe may be live, and somebody may be watching.
    return replay->from_pipe ? output_file_flush(&replay->file) : 0;
}

static int conclude_verification(const struct verification *verification)
{
    uint64_t frames = verification->matched + verification->unchecked + verification->different;
    if (verification->different > 0) {
        message_error("not verified: %" PRIu64 " of %" PRIu64 " frames differ from the live trace, "
                      "starting with frame %" PRIu64,
                      verification->different, frames, verification->first_different);
        return EXIT_NO;
    }
    if (verification->unchecked > 0 || frames == 0) {
        message_error("not verified: %" PRIu64 " of %" PRIu64 " frames have no checksum of a live "
                      "trace; only a recording made with both -s and -o has them",
                      verification->unchecked, frames);
        return EXIT_NO;
    }
    message_info("verified: all %" PRIu64 " frames match the live trace", frames);
    return EXIT_DONE;
}

static int run(const struct arguments *arguments)
{
    const char *path = arguments_text(arguments, "output");
    const char *format_name = arguments_text(arguments, "format");
    enum format format = choose_format(format_name, path);
    if (format == FORMAT_COUNT)
        return usage_error(arguments, "--format %s: expected perfetto, json, csv or atrace-json",
                           format_name);

    const char *narrower = window_options_given(arguments);
    if (narrower && arguments_has(arguments, "verify"))
        return usage_error(
            arguments, "--verify compares the whole trace, and does not go with --%s", narrower);

    struct failure failure = {0};
    CLEANUP(replay_done)
    struct replay replay = {.file = OUTPUT_FILE_INIT, .verify = arguments_has(arguments, "verify")};
    struct playback playback = {.inputs = arguments->operands.items,
                                .input_count = arguments->operands.count,
                                .failure = &failure,
                                .takes_one_boot = true,
                                .frame_done = frame_done,
                                .context = &replay};
    replay.from_pipe = strcmp(playback.inputs[0], "-") == 0;
    // At a terminal, --verify alone asks only for the verdict.
    if (replay.verify && !path && !format_name && isatty(STDOUT_FILENO))
        path = "/dev/null";
    int status = output_file_prepare(&replay.file, path,
                                     format == FORMAT_PERFETTO ? OUTPUT_BINARY : OUTPUT_TEXT,
                                     playback.inputs, playback.input_count, &failure);
    if (status != EXIT_DONE)
        return status;

    if ((format == FORMAT_PERFETTO || replay.verify) &&
        make_trace(&replay, format == FORMAT_PERFETTO) < 0)
        return message_errno(-ENOMEM);
    playback.sink = make_sink(&replay, format);
    if (!playback.sink.context)
        return message_errno(-ENOMEM);
    struct sink trace_sink = perfetto_sink(replay.perfetto);
    if (replay.verify && format != FORMAT_PERFETTO)
        playback.second_sink = &trace_sink;

    status = playback_run(arguments, &playback);
    int result =
        status == EXIT_DONE || playback.stats.frames > 0 ? output_file_close(&replay.file) : 0;
    if (status != EXIT_DONE)
        return status;
    if (result < 0)
        return message_failure(&failure, result);
    if (replay.file.path && isatty(STDERR_FILENO))
        message_info("%" PRIu64 " sample%s of %" PRIu64 " process%s; wrote %s (%s)",
                     playback.stats.samples, plural(playback.stats.samples, "s"),
                     playback.stats.processes, plural(playback.stats.processes, "es"), path,
                     quantity_format_size((int64_t)replay.file.bytes_written).text);
    return replay.verify ? conclude_verification(&replay.verification) : EXIT_DONE;
}

const struct command replay_command = {
    .name = "replay",
    .summary = "Turn a snapshot, or any capture of /proc or ftrace, into a trace",
    .usage = "INPUT... [OPTION]...",
    .options =
        (const struct option_spec[]){
            {"output", 'o', "FILE", "write here, not to standard output"},
            {"format", 0, "FORMAT",
             "perfetto, json, csv or atrace-json (by FILE's ending, else perfetto)"},
            {"verify", 0, NULL, "check that the trace is the one that was written live"},
            {0},
        },
    .details =
        "An INPUT is a snapshot, its segments, an archive or folder of /proc or tracefs files,\n"
        "a trace, a log, or - for standard input. The output holds one boot.\n"
        "Open the trace at https://ui.perfetto.dev.\n",
    .examples = "proctape replay run.tar.zst -o run.pftrace\n"
                "proctape replay run.*.tar.zst --format csv > counters.csv\n"
                "ssh device proctape record -s - | proctape replay - -o run.pftrace\n",
    .reads_input = true,
    .run = run,
};
