#include "parsers/measured.h"

#include "parsers/cursor.h"
#include "parsers/machine.h"

const char open_file_words[OPEN_FILE_KIND_COUNT][16] = {
    [OPEN_MEMFD] = "memfd",
    [OPEN_TMPFS] = "tmpfs",
    [OPEN_DELETED] = "deleted",
};

// The highest values still fit as bytes and nanoseconds.
const struct outcome_key outcome_keys[OUTCOME_FIELD_COUNT] = {
    [OUTCOME_PID] = {"pid", INT32_MAX},
    [OUTCOME_WAIT_STATUS] = {"wait_status", UINT16_MAX},
    [OUTCOME_SIGNALLED] = {"signalled", 1},
    [OUTCOME_MAX_RSS_KB] = {"max_rss_kb", INT64_MAX / KIB},
    [OUTCOME_INHERITED_RSS_KB] = {"inherited_rss_kb", INT64_MAX / KIB},
    [OUTCOME_USER_US] = {"user_us", INT64_MAX / NS_PER_US},
    [OUTCOME_SYSTEM_US] = {"system_us", INT64_MAX / NS_PER_US},
};

/*@ requires sound(*line);
    assigns line->at, *bytes;
    ensures sound(*line); */
static bool take_size(struct cursor *line, int64_t *bytes)
{
    return cursor_signed(line, 0, INT64_MAX, bytes) && cursor_char(line, ' ');
}

int tmpfs_use_next(struct slice input, size_t *offset, struct tmpfs_use *out,
                   struct parse_error *error)
{
    struct cursor c = cursor_at(input, *offset);
    struct cursor line;
    struct cursor path;
    struct tmpfs_use use;
    if (cursor_at_end(&c))
        return 0;
    if (!cursor_until(&c, '\n', &line))
        return cursor_fail(&c, "line", error);
    if (!take_size(&line, &use.used_bytes) || !take_size(&line, &use.size_bytes))
        return cursor_fail(&line, "size", error);
    if (cursor_peek(&line) != '/')
        return cursor_fail(&line, "path", error);
    use.path = cursor_rest(cursor_until(&line, ' ', &path) ? &path : &line);
    *offset = c.at;
    *out = use;
    return 1;
}

int open_file_parse(struct slice input, struct open_file *out, struct parse_error *error)
{
    struct cursor c = cursor_of(input);
    struct open_file file = {0};
    /*@ loop invariant 0 <= file.kind <= OPEN_FILE_KIND_COUNT;
        loop invariant sound(c);
        loop assigns file.kind, c.at;
        loop variant OPEN_FILE_KIND_COUNT - file.kind; */
    while (file.kind < OPEN_FILE_KIND_COUNT &&
           !cursor_literal(&c, SLICE_IN(open_file_words[file.kind])))
        file.kind++;
    if (file.kind == OPEN_FILE_KIND_COUNT || !cursor_char(&c, ' '))
        return cursor_fail(&c, "kind", error);
    if (!take_size(&c, &file.allocated_bytes))
        return cursor_fail(&c, "size", error);
    if (!cursor_unsigned(&c, UINT64_MAX, &file.device) || !cursor_char(&c, ' ') ||
        !cursor_unsigned(&c, UINT64_MAX, &file.inode) ||
        !(cursor_char(&c, '\n') || cursor_char(&c, ' ')))
        return cursor_fail(&c, "inode", error);
    *out = file;
    return 0;
}

int wait_outcome_parse(struct slice input, struct wait_outcome *out, struct parse_error *error)
{
    struct wait_outcome outcome = {0};
    uint64_t seen = 0;
    size_t offset = 0;
    struct keyed_value line;
    int result;
    /*@ loop invariant offset <= input.size;
        loop assigns offset, line, *error, result, outcome, seen;
        loop variant input.size - offset; */
    while ((result = keyed_value_next(input, &offset, &line, error)) > 0) {
        /*@ loop invariant 0 <= field <= OUTCOME_FIELD_COUNT;
            loop assigns field, outcome, seen;
            loop variant OUTCOME_FIELD_COUNT - field; */
        for (enum outcome_field field = 0; field < OUTCOME_FIELD_COUNT; field++) {
            if (slice_equals(line.key, SLICE_IN(outcome_keys[field].key)) &&
                line.value <= (uint64_t)outcome_keys[field].most) {
                outcome.values[field] = (int64_t)line.value;
                seen |= BIT(field);
            }
        }
    }
    if (result < 0)
        return result;
    struct cursor end = cursor_at(input, offset);
    /*@ loop invariant 0 <= field <= OUTCOME_FIELD_COUNT;
        loop assigns field;
        loop variant OUTCOME_FIELD_COUNT - field; */
    for (enum outcome_field field = 0; field < OUTCOME_FIELD_COUNT; field++)
        if (!(seen & BIT(field)))
            return cursor_fail(&end, outcome_keys[field].key, error);
    *out = outcome;
    return 0;
}
