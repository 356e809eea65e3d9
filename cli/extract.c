#include "moment/extract.h"

#include "cli/arguments.h"
#include "cli/message.h"

#include <inttypes.h>

static const struct option_spec options[] = {
    {"frame", 0, "N", "the frame, numbered as in the snapshot's folders"},
    {"directory", 'C', "DIR", "where to write proc/ and sys/; it is made if need be"},
    {0},
};

static void warn(void *context, const char *message)
{
    (void)context;
    message_warning("%s", message);
}

static int run(const struct arguments *arguments)
{
    const char *folder = arguments_text(arguments, "directory");
    uint64_t frame = 0;
    if (arguments->operands.count == 0)
        return usage_error(arguments, "no SNAPSHOT given");
    if (!arguments_has(arguments, "frame"))
        return usage_error(arguments, "say which frame with --frame N");
    if (!folder || !*folder)
        return usage_error(arguments, "say where to write with -C DIR");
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

const struct command extract_command = {
    .name = "extract",
    .summary = "Write the whole /proc tree as it stood at one frame",
    .usage = "SNAPSHOT... --frame N -C DIR",
    .details =
        "DIR must not hold proc/ or sys/ yet. Links such as exe become files that hold their\n"
        "target. Give several segments to search them all.\n",
    .examples = "proctape extract run.tar.zst --frame 42 -C then\n",
    .options = options,
    .run = run,
};
