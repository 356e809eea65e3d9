#include "sampler/redact/paths.h"

#include "parsers/cgroup.h"
#include "parsers/cgroup_memory.h"
#include "parsers/logs/kill_line.h"
#include "parsers/measured.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>

static int append_path_line(struct aliases *aliases, struct slice path, struct buffer *out)
{
    int result = aliases_append_path(aliases, path, out);
    return result < 0 ? result : buffer_append(out, SLICE("\n"));
}

int redact_cgroup_list(struct aliases *aliases, struct slice bytes, struct buffer *out)
{
    struct slice path;
    struct parse_error error;
    if (cgroup_parse(bytes, &path, &error) < 0 || path.size == 0)
        return 0;
    int result = buffer_append(out, SLICE("0::"));
    return result < 0 ? result : append_path_line(aliases, path, out);
}

int redact_cgroup_path(struct aliases *aliases, struct slice bytes, struct buffer *out)
{
    struct slice path;
    struct parse_error error;
    return cgroup_path_parse(bytes, &path, &error) < 0 ? 0 : append_path_line(aliases, path, out);
}

int redact_tmpfs_use(struct aliases *aliases, struct slice bytes, struct buffer *out)
{
    int result = 0;
    size_t offset = 0;
    struct parse_error error;
    for (struct tmpfs_use use; result == 0 && tmpfs_use_next(bytes, &offset, &use, &error) > 0;) {
        result = buffer_printf(out, "%" PRId64 " %" PRId64 " ", use.used_bytes, use.size_bytes);
        if (result == 0)
            result = append_path_line(aliases, use.path, out);
    }
    return result;
}

// A part of a line of the log.
struct span {
    struct slice text;
    bool is_path; // else a task's name, which stays
};

static int compare_spans(const void *a, const void *b)
{
    return ORDER_OF((uintptr_t)((const struct span *)a)->text.data,
                    (uintptr_t)((const struct span *)b)->text.data);
}

// -EINVAL if it may hold a path that the parser did not find.
static int append_plain(const char *start, const char *end, struct buffer *out)
{
    if (start > end || memchr(start, '/', (size_t)(end - start)))
        return -EINVAL;
    return buffer_append(out, (struct slice){start, (size_t)(end - start)});
}

static int append_span(struct aliases *aliases, struct span span, struct buffer *out)
{
    char path[PATH_MAX];
    if (!span.is_path)
        return buffer_append(out, span.text);
    return aliases_append_path(
        aliases, (struct slice){path, log_unescape(span.text, path, sizeof path)}, out);
}

static int append_record(struct aliases *aliases, struct cursor record, struct buffer *out)
{
    struct kill_line line;
    if (!kill_line_parse(record, &line) || !line.log.is_record || line.kind > KILL_LINE_TO_FREE ||
        (line.kind == KILL_LINE_SUMMARY && line.pid == 0)) // cut, perhaps within a name
        return -EINVAL;
    // The kernel's build string follows.
    if (line.kind == KILL_LINE_ASKER)
        record.end = line.rest.at;
    struct span spans[] = {
        {line.name, false}, {line.cgroup, true}, {line.victim_cgroup, true}, {line.cpuset, true}};
    qsort(spans, COUNT_OF(spans), sizeof *spans, compare_spans);
    struct slice text = cursor_rest(&record);
    const char *at = text.data;
    for (size_t i = 0; i < COUNT_OF(spans); i++) {
        if (spans[i].text.size == 0)
            continue;
        int result = append_plain(at, spans[i].text.data, out);
        if (result < 0 || (result = append_span(aliases, spans[i], out)) < 0)
            return result;
        at = spans[i].text.data + spans[i].text.size;
    }
    int result = append_plain(at, text.data + text.size, out);
    return result < 0 ? result : buffer_append(out, SLICE("\n"));
}

int redact_kernel_log(struct aliases *aliases, struct slice bytes, struct buffer *out)
{
    struct cursor lines = cursor_of(bytes);
    for (struct cursor record; cursor_line(&lines, &record);) {
        size_t size = out->size;
        int result = append_record(aliases, record, out);
        if (result == -EINVAL)
            out->size = size;
        else if (result < 0)
            return result;
    }
    return 0;
}
