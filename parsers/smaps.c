#include "parsers/smaps.h"

#include "parsers/cursor.h"
#include "parsers/error_text.h"

const struct smaps_field_info smaps_fields[SMAPS_FIELD_COUNT] = {
    [SMAPS_RSS] = {"Rss", "rss_kb"},
    [SMAPS_PSS] = {"Pss", "pss_kb"},
    [SMAPS_PSS_ANON] = {"Pss_Anon", "pss_anon_kb"},
    [SMAPS_PSS_FILE] = {"Pss_File", "pss_file_kb"},
    [SMAPS_PSS_SHMEM] = {"Pss_Shmem", "pss_shmem_kb"},
    [SMAPS_SWAP] = {"Swap", "swap_kb"},
    [SMAPS_SWAP_PSS] = {"SwapPss", "swap_pss_kb"},
    [SMAPS_PRIVATE_CLEAN] = {"Private_Clean", "private_clean_kb"},
    [SMAPS_PRIVATE_DIRTY] = {"Private_Dirty", "private_dirty_kb"},
    [SMAPS_SHARED_CLEAN] = {"Shared_Clean", "shared_clean_kb"},
    [SMAPS_SHARED_DIRTY] = {"Shared_Dirty", "shared_dirty_kb"},
    [SMAPS_LOCKED] = {"Locked", "locked_kb"},
    [SMAPS_ANONYMOUS] = {"Anonymous", "anonymous_kb"},
    [SMAPS_PSS_DIRTY] = {"Pss_Dirty", "pss_dirty_kb"},
    [SMAPS_LAZY_FREE] = {"LazyFree", "lazy_free_kb"},
};

/*@ requires sound(line);
    assigns \nothing; */
static bool is_header(struct cursor line)
{
    uint64_t start;
    return cursor_hex(&line, &start) && cursor_char(&line, '-');
}

/*@ requires sound(*line) && \valid(permissions + (0 .. 4));
    assigns line->at, permissions[0 .. 4];
    ensures advanced(\old(*line), *line); */
static bool read_permissions(struct cursor *line, char permissions[5])
{
    static const char allowed[4][3] = {"r-", "w-", "x-", "ps"};
    /*@ loop invariant 0 <= i <= 4;
        loop invariant advanced(\at(*line, Pre), *line);
        loop assigns i, line->at, permissions[0 .. 4];
        loop variant 4 - i; */
    for (size_t i = 0; i < COUNT_OF(allowed); i++) {
        permissions[i] = allowed[i][cursor_peek(line) != allowed[i][0]];
        if (!cursor_char(line, permissions[i]))
            return false;
    }
    permissions[4] = '\0';
    return true;
}

// Leaves `line` at the path.
/*@ requires sound(*line);
    assigns line->at, *mapping, *error;
    ensures advanced(\old(*line), *line); */
static int read_header(struct cursor *line, struct smaps_mapping *mapping,
                       struct parse_error *error)
{
    uint64_t unused;
    if (!cursor_hex(line, &mapping->start) || !cursor_char(line, '-') ||
        !cursor_hex(line, &mapping->end) || mapping->end < mapping->start)
        return cursor_fail(line, "address range", error);
    if (!cursor_blanks(line) || !read_permissions(line, mapping->permissions))
        return cursor_fail(line, "permissions", error);
    if (!cursor_blanks(line) || !cursor_hex(line, &unused))
        return cursor_fail(line, "offset", error);
    if (!cursor_blanks(line) || !cursor_hex(line, &unused) || !cursor_char(line, ':') ||
        !cursor_hex(line, &unused))
        return cursor_fail(line, "device", error);
    if (!cursor_blanks(line) || !cursor_unsigned(line, UINT64_MAX, &unused) ||
        !(cursor_blanks(line) || cursor_at_end(line)))
        return cursor_fail(line, "inode", error);
    cursor_space(line);
    return 0;
}

// The next line shows how lines end, and so which carriage returns are the path's own.
/*@ requires sound(path) && sound(after) && path.data == after.data && path.end <= after.at;
    assigns \nothing; */
static struct slice whole_path(struct cursor path, struct cursor after)
{
    size_t next_line_at = after.at;
    struct cursor next;
    if (!cursor_at_end(&path) && cursor_whole_line(&after, &next) &&
        after.at - next.end < next_line_at - path.end)
        path.end = next_line_at - (after.at - next.end);
    return cursor_rest(&path);
}

// A mapping ends in VmFlags, or on old kernels in a size.
/*@ requires sound(line);
    assigns \nothing; */
static bool may_be_last(struct cursor line)
{
    return slice_ends_with(cursor_rest(&line), SLICE("kB")) ||
           cursor_literal(&line, SLICE("VmFlags:"));
}

/*@ requires sound(line);
    assigns *usage, *error; */
static int read_usage(struct cursor line, struct smaps_usage *usage, struct parse_error *error)
{
#pragma GCC unroll 16
    /*@ loop invariant 0 <= field <= SMAPS_FIELD_COUNT;
        loop invariant sound(line);
        loop assigns field, line.at;
        loop variant SMAPS_FIELD_COUNT - field; */
    for (unsigned field = 0; field < SMAPS_FIELD_COUNT; field++) {
        if (!cursor_key(&line, smaps_fields[field].key, sizeof smaps_fields[field].key))
            continue;
        cursor_blanks(&line);
        uint64_t kb;
        if ((usage->present & BIT(field)) || !cursor_kb(&line, &kb))
            return field < SMAPS_FIRST_LENIENT ? cursor_fail(&line, smaps_fields[field].key, error)
                                               : 0;
        usage->kb[field] = kb;
        usage->present |= 1U << field;
        return 0;
    }
    // A process that exits half-way leaves the reader's complaint after the last mapping.
    bool is_key = cursor_peek(&line) >= 'A' && cursor_peek(&line) <= 'Z';
    return !is_key && is_error_text(cursor_rest(&line)) ? cursor_fail(&line, "line", error) : 0;
}

int smaps_next(struct slice input, size_t *offset, struct smaps_mapping *out,
               struct parse_error *error)
{
    struct cursor c = cursor_text(input, *offset);
    struct smaps_mapping mapping = {0};
    struct cursor line;
    if (!cursor_filled_line(&c, &line))
        return 0;
    if (read_header(&line, &mapping, error) < 0)
        return -EINVAL;
    if (cursor_at_end(&c) && !slice_ends_with(input, SLICE("\n")))
        return cursor_fail(&c, "path", error);
    mapping.path = whole_path(line, c);

    size_t end = c.at;
    /*@ loop invariant sound(c);
        loop invariant *offset < end <= c.at;
        loop assigns c.at, line, end, mapping.usage, *error;
        loop variant c.end - c.at; */
    for (; cursor_filled_line(&c, &line) && !is_header(line); end = c.at) {
        if (read_usage(line, &mapping.usage, error) < 0)
            return -EINVAL;
        if (line.end == input.size && !may_be_last(line))
            return cursor_fail(&c, "line", error);
    }
    *offset = end;
    *out = mapping;
    return 1;
}

int smaps_total(struct slice input, struct smaps_usage *out, struct parse_error *error)
{
    struct smaps_usage total = {0};
    struct smaps_mapping mapping;
    size_t offset = 0;
    uint32_t overflowed = 0;
    int result;
    /*@ loop invariant offset <= input.size;
        loop assigns offset, mapping, *error, result, total, overflowed;
        loop variant input.size - offset; */
    while ((result = smaps_next(input, &offset, &mapping, error)) > 0) {
        total.present |= mapping.usage.present;
        /*@ loop invariant 0 <= i <= SMAPS_FIELD_COUNT;
            loop assigns i, total, overflowed;
            loop variant SMAPS_FIELD_COUNT - i; */
        for (size_t i = 0; i < SMAPS_FIELD_COUNT; i++) {
            if (!__builtin_add_overflow(total.kb[i], mapping.usage.kb[i], &total.kb[i]))
                continue;
            if (i < SMAPS_FIRST_LENIENT) {
                *error = (struct parse_error){smaps_fields[i].key, offset};
                return -EINVAL;
            }
            overflowed |= 1U << i;
        }
    }
    total.present &= ~overflowed;
    if (result == 0)
        *out = total;
    return result;
}
