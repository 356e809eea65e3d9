#include "frame/file_id.h"

#include "parsers/cursor.h"

#define MAX_EVENT_BYTES 160

static size_t put_number(int32_t number, char *text)
{
    size_t size = 1;
    for (int32_t rest = number; rest >= 10; rest /= 10)
        size++;
    for (size_t i = size; i > 0; number /= 10)
        text[--i] = (char)('0' + number % 10);
    return size;
}

size_t file_id_format(const struct file_id *id, char path[FILE_PATH_SIZE])
{
    size_t size = 0;
    for (const char *pattern = file_kinds[id->kind].pattern; *pattern; pattern++) {
        if (*pattern != '%')
            path[size++] = *pattern;
        else if (*++pattern != 'e')
            size += put_number(*pattern == 'p' ? id->pid : id->number, path + size);
        else
            for (size_t i = 0; i < id->event.size && i < MAX_EVENT_BYTES; i++)
                path[size++] = id->event.data[i];
    }
    path[size] = '\0';
    return size;
}

// Only as the kernel spells it, so that one file has one path.
static bool take_number(struct slice path, size_t *at, int32_t *number)
{
    struct cursor c = cursor_at(path, *at);
    uint64_t value;
    if (!cursor_unsigned(&c, INT32_MAX, &value) || (path.data[*at] == '0' && c.at > *at + 1))
        return false;
    *at = c.at;
    *number = (int32_t)value;
    return true;
}

static bool take_word(struct slice path, size_t *at)
{
    size_t start = *at;
    while (*at < path.size && path.data[*at] != '/' && path.data[*at] > ' ' &&
           path.data[*at] <= '~')
        ++*at;
    return *at > start && path.data[start] != '.';
}

static bool take_event(struct slice path, size_t *at, struct slice *event)
{
    size_t start = *at;
    if (!take_word(path, at) || *at == path.size || path.data[(*at)++] != '/' ||
        !take_word(path, at))
        return false;
    *event = (struct slice){path.data + start, *at - start};
    return event->size <= MAX_EVENT_BYTES;
}

static bool matches(const char *pattern, struct slice path, struct file_id *id)
{
    size_t at = 0;
    for (bool matched; *pattern; pattern++) {
        if (*pattern != '%')
            matched = at < path.size && path.data[at++] == *pattern;
        else if (*++pattern == 'e')
            matched = take_event(path, &at, &id->event);
        else
            matched = take_number(path, &at, *pattern == 'p' ? &id->pid : &id->number);
        if (!matched)
            return false;
    }
    return at == path.size;
}

bool file_id_parse_as(enum file_kind kind, struct slice folder, struct slice rest,
                      struct file_id *id)
{
    struct slice pattern = {file_kinds[kind].pattern, file_kinds[kind].pattern_size};
    struct file_id found = {.kind = kind};
    if (!slice_starts_with(pattern, folder) || !matches(pattern.data + folder.size, rest, &found))
        return false;
    *id = found;
    return true;
}

// Backwards, up to a slash or a number. Each pattern has a folder, and none ends in %e.
static bool may_end_like(const char *pattern_end, struct slice path)
{
    for (size_t at = path.size; at > 0 && pattern_end[-1] != '/'; at--, pattern_end--) {
        char byte = path.data[at - 1];
        if (byte != pattern_end[-1])
            return byte_is_digit(byte) && pattern_end[-2] == '%';
    }
    return true;
}

enum file_kind file_kind_ending_like(struct slice path, enum file_kind kind)
{
    while (kind < FILE_KIND_COUNT &&
           !may_end_like(file_kinds[kind].pattern + file_kinds[kind].pattern_size, path))
        kind++;
    return kind;
}

bool file_id_parse_under(struct slice folder, struct slice rest, struct file_id *id)
{
    for (enum file_kind kind = 0; (kind = file_kind_ending_like(rest, kind)) < FILE_KIND_COUNT;
         kind++)
        if (file_id_parse_as(kind, folder, rest, id))
            return true;
    return false;
}

bool file_id_parse(struct slice path, struct file_id *id)
{
    return file_id_parse_under(SLICE(""), path, id);
}
