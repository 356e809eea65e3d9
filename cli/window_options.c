#include "cli/window_options.h"

#include "cli/message.h"
#include "parsers/cursor.h"

void window_options_done(struct window_options *options)
{
    filter_done(&options->filter);
}

static const char *first_given(const struct arguments *arguments, const char *const names[3])
{
    for (size_t i = 0; i < 3; i++)
        if (arguments_has(arguments, names[i]))
            return names[i];
    return NULL;
}

const char *window_options_filter_given(const struct arguments *arguments)
{
    return first_given(arguments, (const char *[]){"pid", "name", "cgroup"});
}

const char *window_options_given(const struct arguments *arguments)
{
    const char *name = first_given(arguments, (const char *[]){"from", "to", "at"});
    return name ? name : window_options_filter_given(arguments);
}

static bool read_time(const struct arguments *arguments, const char *name, struct given_time *time)
{
    struct failure failure = {0};
    time->text = arguments_text(arguments, name);
    if (!time->text || time_spec_parse(time->text, &time->spec, &failure) == 0)
        return true;
    usage_error(arguments, "--%s %s: %s", name, time->text, failure.message);
    return false;
}

// A list is taken as pidof and pgrep print it.
static int add_pids(struct filter *filter, const char *text)
{
    struct cursor c = cursor_of(slice_of(text));
    int result;
    do {
        uint64_t pid;
        if (!cursor_unsigned(&c, INT32_MAX, &pid) || pid == 0)
            return -EINVAL;
        result = filter_add_pid(filter, (int32_t)pid);
        cursor_char(&c, ',');
        cursor_space(&c);
    } while (result == 0 && !cursor_at_end(&c));
    return result;
}

static int read_filter(const struct arguments *arguments, struct filter *filter)
{
    static const struct {
        const char *name;
        int (*add)(struct filter *filter, const char *text);
        const char *expected;
    } conditions[] = {
        {"pid", add_pids, "a process id"},
        {"name", filter_add_name, "a name or a glob"},
        {"cgroup", filter_add_cgroup, "a cgroup's path"},
    };
    for (size_t i = 0; i < COUNT_OF(conditions); i++) {
        size_t position = 0;
        for (const char *text; (text = arguments_next(arguments, conditions[i].name, &position));) {
            int result = *text ? conditions[i].add(filter, text) : -EINVAL;
            if (result == -EINVAL)
                return usage_error(arguments, "--%s %s: expected %s", conditions[i].name, text,
                                   conditions[i].expected);
            if (result < 0)
                return message_errno(result);
        }
    }
    return EXIT_DONE;
}

int window_options_read(const struct arguments *arguments, struct window_options *options)
{
    struct window_request *request = &options->request;
    request->filter = &options->filter;
    bool at_is_ours = !command_has_own_option(arguments->command, "at");
    if (!read_time(arguments, "from", &request->from) ||
        !read_time(arguments, "to", &request->to) ||
        (at_is_ours && !read_time(arguments, "at", &request->at)))
        return EXIT_USAGE;
    if (request->at.text && (request->from.text || request->to.text))
        return usage_error(arguments, "--at is one sample, and does not go with --from or --to");
    return read_filter(arguments, &options->filter);
}
