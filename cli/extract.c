#include "moment/extract.h"

#include "cli/message.h"
#include "cli/read_moment.h"
#include "cli/window_options.h"

#include <inttypes.h>

static const struct option_spec options[] = {
    {"frame", 0, "N", "the frame, numbered as in the snapshot's folders"},
    {"directory", 'C', "DIR", "where to write proc/ and the rest; it is made if need be"},
    {0},
};

static void warn(void *context, const char *message)
{
    (void)context;
    message_warning("%s", message);
}

static int extract_by_number(const struct arguments *arguments, const char *folder)
{
    const char *other = window_options_given(arguments);
    if (other)
        return usage_error(arguments, "--frame does not go with --%s", other);
    uint64_t frame = 0;
    if (!arguments_count(arguments, "frame", 0, INT64_MAX, &frame))
        return EXIT_USAGE;

    struct failure failure = {0};
    uint64_t files = 0;
    int result =
        extract_frame(arguments->operands.items, arguments->operands.count,
                      &(struct input_options){.warn = warn}, frame, folder, &failure, &files);
    if (result < 0)
        return message_failure(&failure, result);
    message_info("wrote the %" PRIu64 " files of frame %" PRIu64 " to %s", files, frame, folder);
    return EXIT_DONE;
}

static int extract_by_time(const struct arguments *arguments, const char *folder)
{
    CLEANUP(moment_done) struct moment moment = {0};
    int status = read_moment(arguments, arguments->operands.count, &moment);
    if (status != EXIT_DONE)
        return status;

    struct failure failure = {0};
    uint64_t files = 0;
    int result = extract_tree(&moment.tree, folder, &failure, &files);
    if (result < 0)
        return message_failure(&failure, result);
    message_info("wrote the %" PRIu64 " files of %s to %s", files, moment_text_of(&moment).text,
                 folder);
    return EXIT_DONE;
}

static int run(const struct arguments *arguments)
{
    const char *folder = arguments_text(arguments, "directory");
    bool has_number = arguments_has(arguments, "frame");
    if (!has_number && !arguments_has(arguments, "at"))
        return usage_error(arguments, "say which moment with --at TIME or --frame N");
    if (!folder || !*folder)
        return usage_error(arguments, "say where to write with -C DIR");
    return has_number ? extract_by_number(arguments, folder) : extract_by_time(arguments, folder);
}

const struct command extract_command = {
    .name = "extract",
    .summary = "Write the whole /proc tree as it stood at one moment",
    .usage = "INPUT... --at TIME|--frame N -C DIR",
    .details =
        "DIR must not hold proc/ or sys/ yet. Links such as exe become files that hold their\n"
        "target. Give several segments to search them all.\n",
    .examples = "proctape extract run.tar.zst --at 03:12 -C then\n"
                "proctape extract run.tar.zst --frame 42 -C then\n",
    .options = options,
    .reads_input = true,
    .reads_one_moment = true,
    .run = run,
};
