#include "import/traces/unpacking.h"

#include "parsers/ftrace/systrace.h"

#include <stdarg.h>
#include <stdio.h>

#define BLOCK_BYTES (64 * KIB)

int unpacking_add(const struct unpacking *to, struct slice bytes, const char *path_format, ...)
{
    char path[2 * FILE_PATH_SIZE];
    va_list values;
    va_start(values, path_format);
    vsnprintf(path, sizeof path, path_format, values);
    va_end(values);
    struct member member = {.type = MEMBER_FILE, .path = slice_of(path)};
    int result = spool_add(to->spool, SLICE(""), &member);
    return result < 0 ? result : spool_append(to->spool, bytes);
}

int unpacking_read(const struct unpacking *to, struct buffer *bytes)
{
    int result = buffer_reserve(bytes, BLOCK_BYTES);
    if (result < 0)
        return result;
    ssize_t count = to->source.read(to->source.context, bytes->data + bytes->size, BLOCK_BYTES);
    if (count <= 0)
        return (int)count;
    bytes->size += (size_t)count;
    return 1;
}

int unpacking_add_threads(const struct unpacking *to, struct slice process_dump)
{
    CLEANUP(buffer_done) struct buffer tgids = {0};
    CLEANUP(buffer_done) struct buffer names = {0};
    struct cursor text = cursor_of(process_dump);
    bool in_threads = false;
    int result = 0;
    for (struct cursor line; result == 0 && cursor_line(&text, &line);) {
        struct systrace_thread thread;
        if (!systrace_thread_parse(line, &in_threads, &thread))
            continue;
        result = buffer_printf(&tgids, "%d %d\n", thread.tid, thread.pid);
        if (result == 0)
            result = buffer_printf(&names, "%d %.*s\n", thread.tid, (int)thread.name.size,
                                   thread.name.data);
    }
    if (result == 0)
        result = unpacking_add(to, buffer_slice(&tgids), "saved_tgids");
    return result < 0 ? result : unpacking_add(to, buffer_slice(&names), "saved_cmdlines");
}
